//! Every bandit learner, on several sets, bare and under every reduction that fits it.

use std::fmt::Debug;

use bco_core::set::{AnySet, Ball, BoxSet, DagPaths, L1Ball, Polytope, Simplex, TraceNormBall};
use bco_core::{
    Arms, ConvexProblem, ConvexSet, Domain, Features, Learner, LossRange, Recipe, Sees, Subsets,
};
use bco_learners::{
    AffineNewtonRecipe, BanditNewtonRecipe, BanditPredictorRecipe, BlumMansourRecipe,
    ConstantRecipe, Exp3Recipe, Exp3SRecipe, FkmRecipe, GraduRecipe, GridKernelRecipe,
    HazanKaleRecipe, InterceptSearchRecipe, LineKernelRecipe, LinearModels, McMahanBlumRecipe,
    OnlineNewtonRecipe, ScribleRecipe, SecondOrderRecipe, TsallisInfRecipe, TsallisSwitchRecipe,
    UcbRecipe, UniformRecipe,
};
use bco_memory::Memory;
use bco_reductions::{
    BatchingRecipe, DoublingRecipe, MinkowskiRecipe, RandomSwitchingRecipe, Timing,
    TruncationRecipe,
};
use bco_tuner::AutoRecipe;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What the learners that look at features are shown.
pub const SHOWN: &Features = &[(0, 1.0), (2, -0.5)];

pub trait Saved: Clone + Send + Serialize + DeserializeOwned {}
impl<T: Clone + Send + Serialize + DeserializeOwned> Saved for T {}

/// A recipe of learners that play decisions of the type `D`.
pub trait Plays<D: ?Sized>:
    Recipe<Learner: Learner<Decision = D, Context: Sees<Features>> + Saved> + Saved
{
}
impl<D: ?Sized, R: Recipe<Learner: Learner<Decision = D, Context: Sees<Features>> + Saved> + Saved>
    Plays<D> for R
{
}

pub trait Space: Domain<Decision: Debug + PartialEq + Serialize> + Clone + Debug {}
impl<D: Domain<Decision: Debug + PartialEq + Serialize> + Clone + Debug> Space for D {}

/// A test to put each row of the table to.
pub trait Check {
    /// Returns what went wrong, if anything did.
    fn run<D: Space>(recipe: &impl Plays<D::Decision>, domain: D) -> Result<(), String>;
}

fn row<C: Check, D: Space, R: Plays<D::Decision>>(recipe: &R, domain: &D) {
    if let Err(fault) = C::run(recipe, domain.clone()) {
        panic!("{} on {domain:?}: {fault}", std::any::type_name::<R>());
    }
}

fn truncated<R: Recipe>(base: R) -> TruncationRecipe<R> {
    TruncationRecipe::new(base, Memory::discounted(0.3).unwrap(), 1.0)
}

fn with_reductions<C: Check, D: Space>(base: impl Plays<D::Decision>, domain: &D) {
    let switching = RandomSwitchingRecipe::new(base.clone(), 2);
    let batching = BatchingRecipe::known(base.clone(), 3);
    row::<C, D, _>(&base, domain);
    row::<C, D, _>(&batching, domain);
    row::<C, D, _>(&BatchingRecipe::unknown(base.clone()), domain);
    row::<C, D, _>(&switching, domain);
    row::<C, D, _>(&RandomSwitchingRecipe { timing: Timing::Printed, ..switching.clone() }, domain);
    row::<C, D, _>(&truncated(switching), domain);
    row::<C, D, _>(&DoublingRecipe { first_epoch: 4, base }, domain);
    row::<C, D, _>(&DoublingRecipe { first_epoch: 4, base: batching }, domain);
}

/// Holding and doubling never look at the set, so a few sets are enough for them.
fn on_set<C: Check>(base: impl Plays<[f64]>, set: &AnySet) {
    match (set, set.free_dimension()) {
        (AnySet::Box(_), 1) | (AnySet::Simplex(_), 3) | (AnySet::Polytope(_), _) => {
            with_reductions::<C, _>(base, set);
        }
        _ => row::<C, _, _>(&base, set),
    }
}

/// For a learner that probes outside its set.
fn with_extension<C: Check>(base: impl Plays<[f64]>, set: &AnySet) {
    on_set::<C>(MinkowskiRecipe::new(base.clone(), set.clone()), set);
    on_set::<C>(base, set);
}

fn losses() -> LossRange {
    LossRange::new(-1.0, 3.0).unwrap()
}

pub fn sets() -> Vec<AnySet> {
    vec![
        BoxSet::cube(1, 0.1, 0.7).unwrap().into(),
        BoxSet::new([(-1.0, 9.0), (0.0, 0.5), (3.0, 4.0)]).unwrap().into(),
        Ball::new(17, 2.0).unwrap().into(),
        Simplex::new(2).unwrap().into(),
        Simplex::new(4).unwrap().into(),
        L1Ball::new(2, 0.5).unwrap().into(),
        TraceNormBall::new(2, 2, 1.0).unwrap().into(),
        Polytope::new(&[([-1.0, 0.0], -2.0), ([1.0, -3.0], 0.0), ([1.0, 2.0], 9.0)])
            .unwrap()
            .into(),
    ]
}

fn problems() -> impl Iterator<Item = (ConvexProblem<AnySet>, AnySet)> {
    sets().into_iter().map(|set| (ConvexProblem::new(set.clone(), losses(), 2.0).unwrap(), set))
}

pub fn arm_learners<C: Check>() {
    for arms in [1, 2, 5] {
        let domain = &Arms(arms);
        for exp3 in [Exp3Recipe::gain_form(arms, losses()), Exp3Recipe::loss_form(arms, losses())] {
            with_reductions::<C, _>(exp3.clone(), domain);
            if arms < 5 {
                with_reductions::<C, _>(BlumMansourRecipe::new(exp3), domain);
            }
        }
        with_reductions::<C, _>(Exp3SRecipe::new(arms, losses(), 2), domain);
        with_reductions::<C, _>(TsallisInfRecipe::new(arms, losses()), domain);
        with_reductions::<C, _>(TsallisInfRecipe::reduced_variance(arms, losses()), domain);
        with_reductions::<C, _>(TsallisSwitchRecipe::new(arms, losses(), 2.0), domain);
        with_reductions::<C, _>(UcbRecipe::new(arms, losses()), domain);
        row::<C, _, _>(&BlumMansourRecipe::new(TsallisInfRecipe::new(arms, losses())), domain);
    }
}

pub fn subset_learners<C: Check>() {
    for elements in [1, 2, 7] {
        with_reductions::<C, _>(HazanKaleRecipe::new(elements, losses()), &Subsets(elements));
    }
}

pub fn linear_learners<C: Check>() {
    for set in sets() {
        on_set::<C>(McMahanBlumRecipe::new(set.clone(), losses()).unwrap(), &set);
        if !matches!(set, AnySet::L1Ball(_) | AnySet::TraceNormBall(_)) {
            let recipe = ScribleRecipe::new(set.clone(), losses()).unwrap();
            row::<C, _, _>(&ScribleRecipe { step: Some(50.0), ..recipe.clone() }, &set);
            on_set::<C>(recipe, &set);
        }
    }
    for paths in [DagPaths::grid(1, 2).unwrap(), DagPaths::grid(3, 3).unwrap()] {
        with_reductions::<C, _>(McMahanBlumRecipe::new(paths.clone(), losses()).unwrap(), &paths);
    }
}

pub fn gradient_learners<C: Check>() {
    for (problem, set) in problems() {
        on_set::<C>(FkmRecipe::new(problem.clone()), &set);
        on_set::<C>(GraduRecipe::new(problem.clone(), 3), &set);
        row::<C, _, _>(&truncated(GraduRecipe::new(problem, 1)), &set);
    }
}

pub fn newton_learners<C: Check>() {
    for (problem, set) in problems() {
        with_extension::<C>(BanditNewtonRecipe::new(problem.clone()), &set);
        with_extension::<C>(AffineNewtonRecipe::new(set.clone(), losses(), 2, 1), &set);
        with_extension::<C>(SecondOrderRecipe::new(problem.clone()), &set);
        with_extension::<C>(OnlineNewtonRecipe::new(problem), &set);
    }
}

pub fn kernel_learners<C: Check>() {
    for (problem, set) in problems() {
        if set.free_dimension() == 1 {
            let recipe = LineKernelRecipe::new(problem);
            on_set::<C>(LineKernelRecipe { atoms: Some(9), ..recipe.clone() }, &set);
            // The default number of atoms grows with each epoch.
            row::<C, _, _>(&DoublingRecipe { first_epoch: 4, base: recipe }, &set);
        }
        if set.free_dimension() <= 3 {
            let recipe = GridKernelRecipe::new(set.clone(), losses());
            with_extension::<C>(GridKernelRecipe { reach: Some(1), ..recipe }, &set);
        }
    }
}

pub fn self_tuning_learners<C: Check>() {
    let memory = Memory::discounted(0.3).unwrap();
    for set in sets() {
        on_set::<C>(
            AutoRecipe { set: set.clone(), memory: Some(memory.clone()), losses: losses() },
            &set,
        );
    }
    let weights = BoxSet::cube(3, -2.0, 2.0).unwrap();
    let models = LinearModels::new(weights.clone());
    with_reductions::<C, _>(InterceptSearchRecipe::new(models.clone(), &memory), &weights);
    with_reductions::<C, _>(BanditPredictorRecipe::new(models, &memory), &weights);
}

pub fn controls<C: Check>() {
    for count in [1, 5] {
        with_reductions::<C, _>(UniformRecipe::arms(count, losses()).unwrap(), &Arms(count));
        row::<C, _, _>(&UniformRecipe::subsets(count, losses()).unwrap(), &Subsets(count));
    }
    for set in sets() {
        on_set::<C>(ConstantRecipe::new(&set.centre()[..], losses()), &set);
        row::<C, _, _>(&UniformRecipe::points(set.clone(), losses()), &set);
        row::<C, _, _>(&UniformRecipe::vertices(set.clone(), losses()), &set);
    }
    let paths = DagPaths::grid(3, 3).unwrap();
    row::<C, _, _>(&UniformRecipe::vertices(paths.clone(), losses()), &paths);
}

/// Makes one test of each family, so that they run in parallel.
macro_rules! test_every_learner {
    ($check:ty) => {
        table::test_every_learner!($check: arm_learners subset_learners linear_learners
            gradient_learners newton_learners kernel_learners self_tuning_learners controls);
    };
    ($check:ty: $($family:ident)+) => {
        $(#[test]
        fn $family() {
            table::$family::<$check>();
        })+
    };
}
pub(crate) use test_every_learner;
