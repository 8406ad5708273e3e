//! No learner allocates in a round, bare or wrapped.

mod table;

use std::hint::black_box;

use bco_core::set::{BoxSet, TraceNormBall};
use bco_core::{ConvexSet, Gradient, GradientLearner, Learner, Sees, Stream};
use bco_learners::{
    FrankWolfeRecipe, HedgeRecipe, KumarRecipe, LinearModels, NewtonPredictorRecipe, OgdRecipe,
};
use bco_memory::Memory;
use table::{Check, Plays, Space};

/// Enough for several epochs of doubling, and for EXP3 to settle its weights.
const ROUNDS: u64 = 700;

fn without_allocating(mut round: impl FnMut()) -> Result<(), String> {
    // faer makes one buffer for each thread, at that thread's first matrix product.
    TraceNormBall::new(2, 2, 1.0).unwrap().project(&mut [3.0, 1.0, -2.0, 4.0]);
    match allocation_counter::measure(|| (0..ROUNDS).for_each(|_| round())).count_total {
        0 => Ok(()),
        count => Err(format!("{count} allocations in {ROUNDS} rounds")),
    }
}

struct NeverAllocates;

impl Check for NeverAllocates {
    fn run<D: Space>(recipe: &impl Plays<D::Decision>, _: D) -> Result<(), String> {
        // A clone has no spare capacity to hide growth in.
        let mut learner = recipe.build(ROUNDS, 1).unwrap().clone();
        let (range, mut stream) = (recipe.loss_range(), Stream::new(2));
        without_allocating(|| {
            black_box(learner.decide(Sees::see(table::SHOWN)));
            learner.observe(range.low() + range.width() * stream.uniform()).unwrap();
        })
    }
}

table::test_every_learner!(NeverAllocates);

#[test]
fn full_information_learners() {
    fn check(mut learner: impl GradientLearner) -> Result<(), String> {
        let (mut slopes, mut stream) = (learner.decision().to_vec(), Stream::new(1));
        without_allocating(|| {
            stream.fill_gaussian(&mut slopes);
            learner.observe_gradient(Gradient::Dense(&slopes)).unwrap();
            learner.observe_gradient(Gradient::Sparse(&[(0, 1.0)])).unwrap();
        })
    }
    for set in table::sets() {
        // Steps this long end outside the set, so the projection runs too.
        let step = Some(set.outer_radius());
        let ogd = OgdRecipe { step, ..OgdRecipe::new(set.clone(), 1.0) };
        let kumar = KumarRecipe::new(set.clone(), Memory::discounted(0.5).unwrap(), 1.0);
        assert_eq!(
            check(OgdRecipe::new(set.clone(), 1.0).build(ROUNDS).unwrap()),
            Ok(()),
            "{set:?}"
        );
        assert_eq!(check(kumar.build(ROUNDS).unwrap()), Ok(()), "{set:?}");
        assert_eq!(check(ogd.build(ROUNDS).unwrap()), Ok(()), "{set:?}");
        assert_eq!(check(KumarRecipe { step, ..kumar }.build(ROUNDS).unwrap()), Ok(()), "{set:?}");
        assert_eq!(
            check(FrankWolfeRecipe::new(set.clone(), 1.0).build(ROUNDS).unwrap()),
            Ok(()),
            "{set:?}"
        );
    }
    assert_eq!(
        check(HedgeRecipe::new(5, bco_core::LossRange::UNIT).build(ROUNDS).unwrap()),
        Ok(())
    );
    let models = LinearModels::new(BoxSet::cube(20, -1.0, 1.0).unwrap());
    assert_eq!(check(NewtonPredictorRecipe::new(models).build().unwrap()), Ok(()));
}

#[test]
fn the_counter_sees_an_allocation() {
    assert!(without_allocating(|| drop(black_box(vec![0.0; 3]))).is_err());
}
