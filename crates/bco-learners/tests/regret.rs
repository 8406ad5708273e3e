//! Measured regret against the stated bounds, and against a control that does not learn.

use bco_core::set::{AnySet, Ball, BoxSet, DagPaths, L1Ball, Polytope, Simplex};
use bco_core::{
    ConvexProblem, ConvexSet, Gradient, GradientLearner, Learner, LinearOracle, LossRange, Recipe,
    Stream, vector,
};
use bco_learners::{
    GridKernelRecipe, HazanKaleRecipe, KumarRecipe, LineKernelRecipe, McMahanBlumRecipe,
    OnlineNewtonRecipe, ScribleRecipe, SecondOrderRecipe, UniformRecipe,
};
use bco_memory::Memory;

trait Plays<D: ?Sized>: Recipe<Learner: Learner<Decision = D, Context = ()>> {}
impl<D: ?Sized, R: Recipe<Learner: Learner<Decision = D, Context = ()>>> Plays<D> for R {}

/// The total of `excess`, a loss whose least value is 0. The learner hears it plus noise from 0 to 0.2.
fn regret<D: ?Sized>(recipe: &impl Plays<D>, rounds: u64, excess: &impl Fn(&D) -> f64) -> f64 {
    let (mut learner, mut noise) = (recipe.build(rounds, 1).unwrap(), Stream::new(2));
    let mut round = || {
        let paid = excess(learner.decide(&()));
        learner.observe(paid + 0.2 * noise.uniform()).unwrap();
        paid
    };
    (0..rounds).map(|_| round()).sum()
}

/// The range that holds an excess from 0 to 1 and its noise.
fn range() -> LossRange {
    LossRange::new(0.0, 1.2).unwrap()
}

#[track_caller]
fn check<D: ?Sized>(
    recipe: &impl Plays<D>,
    control: &impl Plays<D>,
    rounds: u64,
    excess: impl Fn(&D) -> f64,
) {
    let (measured, idle) = (regret(recipe, rounds, &excess), regret(control, rounds, &excess));
    let bound = recipe.regret_bound(rounds).value;
    assert!(measured < bound.min(idle / 2.0), "{measured}, with bound {bound} and control {idle}");
}

/// An affine loss that runs from 0 to 1 over the set.
fn affine<O: LinearOracle>(set: &mut O) -> impl Fn(&[f64]) -> f64 + use<O> {
    let cost: Vec<f64> = (1..=set.dimension()).map(|index| (2.0 * index as f64).sin()).collect();
    let [least, most] = [1.0, -1.0].map(|sign| {
        let mut point = cost.clone();
        set.minimise_linear(&cost.iter().map(|entry| sign * entry).collect::<Vec<_>>(), &mut point);
        vector::dot(&cost, &point)
    });
    move |point| (vector::dot(&cost, point) - least) / (most - least)
}

fn triangle() -> Polytope {
    Polytope::new(&[([-1.0, 0.0], -2.0), ([1.0, -3.0], 0.0), ([1.0, 2.0], 9.0)]).unwrap()
}

#[test]
fn scrible_learns_on_each_of_its_sets() {
    let sets: [AnySet; 4] = [
        Ball::new(3, 5.0).unwrap().into(),
        BoxSet::new([(0.0, 0.1), (-3.0, 1.0)]).unwrap().into(),
        Simplex::new(3).unwrap().into(),
        triangle().into(),
    ];
    for mut set in sets {
        let recipe = ScribleRecipe::new(set.clone(), range()).unwrap();
        assert!(recipe.regret_bound(30_000).proved);
        check(&recipe, &UniformRecipe::points(set.clone(), range()), 30_000, affine(&mut set));
    }
    let refusal = ScribleRecipe::new(L1Ball::new(2, 1.0).unwrap(), range()).unwrap_err();
    assert!(refusal.to_string().contains("barrier"));
}

#[test]
fn mcmahan_blum_learns_paths_and_flat_or_round_sets() {
    fn on(mut set: impl LinearOracle + Clone) {
        let recipe = McMahanBlumRecipe::new(set.clone(), range()).unwrap();
        check(&recipe, &UniformRecipe::vertices(set.clone(), range()), 100_000, affine(&mut set));
    }
    on(DagPaths::grid(3, 3).unwrap());
    on(Simplex::new(4).unwrap());
    on(Ball::new(2, 3.0).unwrap());
    on(triangle());
}

#[test]
fn hazan_kale_learns_a_cut() {
    // The cut of a path, plus a pull of the first element in and the last out. {0, 1} is best.
    let excess = |members: &[bool]| {
        let cut = |edge: usize| f64::from(members[edge] != members[edge + 1]);
        (2.0 * (cut(0) + cut(2))
            + cut(1)
            + 3.0 * f64::from(!members[0])
            + 3.0 * f64::from(members[3])
            - 1.0)
            / 10.0
    };
    let control = UniformRecipe::subsets(4, range()).unwrap();
    check(&HazanKaleRecipe::new(4, range()), &control, 200_000, excess);
}

/// The distance to a point halfway to a vertex, as a problem and a loss.
fn kinked(mut set: AnySet) -> (ConvexProblem<AnySet>, impl Fn(&[f64]) -> f64) {
    let (mut target, slope) = (set.centre(), set.diameter().recip());
    set.minimise_linear(&[1.0, -0.5, 0.2][..set.dimension()], &mut target);
    vector::update(&mut target, &set.centre(), f64::midpoint);
    let problem = ConvexProblem::new(set, range(), slope).unwrap();
    (problem, move |point| slope * vector::squared_distance(point, &target).sqrt())
}

#[test]
fn the_kernel_method_finds_a_kink_on_any_segment() {
    for set in [BoxSet::cube(1, 2.0, 9.0).unwrap().into(), Simplex::new(2).unwrap().into()] {
        let (problem, excess) = kinked(set);
        let control = UniformRecipe::points(problem.set.clone(), range());
        check(&LineKernelRecipe::new(problem), &control, 20_000, excess);
    }
    let flat = LineKernelRecipe::new(kinked(triangle().into()).0);
    assert!(flat.build(1, 1).unwrap_err().to_string().contains("on a line"));
}

#[test]
fn the_methods_without_a_proof_say_so_and_still_find_a_kink() {
    for set in
        [Ball::new(1, 4.0).unwrap().into(), Simplex::new(3).unwrap().into(), triangle().into()]
    {
        let (problem, excess) = kinked(set);
        let control = UniformRecipe::points(problem.set.clone(), range());
        let grid = GridKernelRecipe {
            reach: Some(10),
            ..GridKernelRecipe::new(problem.set.clone(), range())
        };
        let (second, newton) =
            (SecondOrderRecipe::new(problem.clone()), OnlineNewtonRecipe::new(problem));
        check(&grid, &control, 20_000, &excess);
        // Its probes narrow so slowly that a shorter run is mostly spent on the first, wide ones.
        check(&second, &control, 500_000, &excess);
        check(&newton, &control, 50_000, &excess);
        let bounds = [grid.regret_bound(9), second.regret_bound(9), newton.regret_bound(9)];
        assert!(bounds.iter().all(|bound| !bound.proved));
    }
}

/// The loss is linear in the history, and weighs each lag by how much is left of it.
#[test]
fn kumar_keeps_policy_regret_under_its_bound() {
    const ROUNDS: u64 = 10_000;
    for (rho, adaptive) in [(0.0, false), (0.5, false), (0.9_f64, false), (0.0, true), (0.5, true)]
    {
        let memory = Memory::discounted(rho).unwrap();
        let recipe = KumarRecipe::new(BoxSet::cube(1, -1.0, 1.0).unwrap(), memory, 1.0);
        let recipe = KumarRecipe { adaptive, ..recipe };
        let (mut learner, mut stream) = (recipe.build(ROUNDS).unwrap(), Stream::new(1));
        let (mut history, mut constant_history, mut paid, mut slope_sum) = (0.0, 0.0, 0.0, 0.0);
        for _ in 0..ROUNDS {
            let cost = (1.0 - rho * rho).sqrt() * if stream.uniform() < 0.7 { 1.0 } else { -1.0 };
            history = rho * rho * history + learner.decision()[0];
            constant_history = rho * rho * constant_history + 1.0;
            paid += cost * history;
            slope_sum += cost * constant_history;
            learner.observe_gradient(Gradient::Dense(&[cost * constant_history])).unwrap();
        }
        let (regret, bound) = (paid + f64::abs(slope_sum), recipe.regret_bound(ROUNDS).value);
        assert!(regret < bound && bound < slope_sum / 2.0, "{regret} against {bound}");

        let rest = 1.0 - rho * rho;
        let capacity = rho * ((1.0 + rho * rho) / rest.powi(3)).sqrt();
        let stated = (2.0 * ROUNDS as f64 * (1.0 / rest + capacity / rest.sqrt())).sqrt();
        assert!(adaptive || (bound / stated - 1.0).abs() < 1e-9);
    }
}
