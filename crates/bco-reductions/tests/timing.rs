//! What each reduction tells its base, and when.

use bco_core::set::BoxSet;
use bco_core::{Learner, LossRange, Recipe, RegretBound, Result, Stream, Turn};
use bco_memory::Memory;
use bco_reductions::{
    BatchingRecipe, DoublingRecipe, MinkowskiRecipe, RandomSwitchingRecipe, Timing,
    TruncationRecipe,
};

/// A base with regret `constant`·√J, which plays a script and writes down what it hears.
#[derive(Clone, Default)]
struct Spy {
    constant: f64,
    script: Vec<[f64; 2]>,
    horizons: Vec<u64>,
    heard: Vec<f64>,
    turn: Turn,
}

fn spy(constant: f64) -> Spy {
    Spy { constant, script: vec![[0.0; 2], [1.0; 2]], ..Spy::default() }
}

impl Recipe for Spy {
    type Learner = Self;

    fn build(&self, horizon: u64, _: u64) -> Result<Self> {
        Ok(Self { horizons: vec![horizon], ..self.clone() })
    }

    fn restart(&self, learner: &mut Self, horizon: u64) -> Result<()> {
        learner.horizons.push(horizon);
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        RegretBound::proved(self.constant * (horizon as f64).sqrt(), 0.5)
    }

    fn loss_range(&self) -> LossRange {
        LossRange::UNIT
    }
}

impl Learner for Spy {
    type Decision = [f64];
    type Context = ();

    fn decide(&mut self, (): &()) -> &[f64] {
        self.turn.open();
        &self.script[self.heard.len() % self.script.len()]
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY).map(|()| self.heard.push(loss))
    }
}

/// Plays with each round's number as its loss, and returns the rounds after which the decision changed.
fn play(learner: &mut impl Learner<Decision = [f64], Context = ()>, rounds: u32) -> Vec<f64> {
    let changes_after = |&round: &f64| {
        let before = learner.decide(&())[0];
        learner.observe(round).unwrap();
        learner.decide(&())[0] != before
    };
    (1..=rounds).map(f64::from).filter(changes_after).collect()
}

#[test]
fn a_batch_reports_its_mean_without_the_known_memory_and_a_partial_one_reports_nothing() {
    let mut known = BatchingRecipe { size: Some(5), ..BatchingRecipe::known(spy(1.0), 3) }
        .build(14, 0)
        .unwrap();
    assert_eq!(play(&mut known, 14), [5.0, 10.0]);
    assert_eq!((&known.base().heard, &known.base().horizons), (&vec![4.0, 9.0], &vec![2]));

    let mut unknown =
        BatchingRecipe { size: Some(5), window: 3, ..BatchingRecipe::unknown(spy(1.0)) }
            .build(14, 0)
            .unwrap();
    play(&mut unknown, 14);
    assert_eq!(unknown.base().heard, [3.0, 8.0]);
    assert!(
        BatchingRecipe { size: Some(2), ..BatchingRecipe::known(spy(1.0), 3) }
            .build(14, 0)
            .is_err()
    );
}

#[test]
fn the_known_batch_size_minimises_the_bound_and_the_unknown_one_is_the_theorems() {
    for (constant, window, horizon) in [(3.0, 2, 1_000_000), (0.5, 9, 50_000), (40.0, 30, 10_000)] {
        let leading = |size: u64| {
            constant * ((horizon * size) as f64).sqrt()
                + (horizon * (window - 1)) as f64 / size as f64
        };
        let best = (window..horizon).min_by(|&a, &b| leading(a).total_cmp(&leading(b))).unwrap();
        assert_eq!(
            BatchingRecipe::known(spy(constant), window as usize).size_for(horizon),
            Ok(best)
        );
    }
    assert_eq!(BatchingRecipe::known(spy(3.0), 1).size_for(1_000_000), Ok(1));
    assert_eq!(BatchingRecipe::unknown(spy(8.0)).size_for(1_000_000), Ok(25));
    assert_eq!(BatchingRecipe::unknown(spy(1e6)).size_for(1_000), Ok(1));

    let bound = BatchingRecipe::known(spy(3.0), 5).regret_bound(10u64.pow(12));
    assert!((bound.value / (1.89 * 4f64.cbrt() * 3e12f64.powf(2.0 / 3.0)) - 1.0).abs() < 1e-3);
    assert_eq!(bound.exponent, 2.0 / 3.0);
}

#[test]
fn a_base_that_claims_no_bound_is_batched_as_if_it_had_the_best() {
    let centre = bco_learners::ConstantRecipe::new(&0usize, LossRange::UNIT);
    let recipe = BatchingRecipe::known(centre, 5);
    assert_eq!(recipe.size_for(1_000_000), BatchingRecipe::known(spy(1.0), 5).size_for(1_000_000));
    assert_eq!(recipe.regret_bound(1_000_000).exponent, 1.0);
}

#[test]
fn repaired_switching_reports_the_last_round_of_a_geometric_hold_that_fills_the_window() {
    let recipe =
        RandomSwitchingRecipe { probability: Some(0.2), ..RandomSwitchingRecipe::new(spy(1.0), 4) };
    let mut learner = recipe.build(400_000, 1).unwrap();
    let ends = play(&mut learner, 400_000);
    assert_eq!(learner.base().heard, ends);
    let holds: Vec<f64> = ends.windows(2).map(|pair| pair[1] - pair[0]).collect();
    for (length, chance) in [(3.0, 0.0), (4.0, 0.2), (5.0, 0.16), (9.0, 0.2 * 0.8f64.powi(5))] {
        let share =
            holds.iter().filter(|&&hold| hold == length).count() as f64 / holds.len() as f64;
        assert!((share - chance).abs() <= 0.06 * chance, "holds of {length}: {share}");
    }
}

#[test]
fn printed_switching_reports_the_first_round_of_each_hold_and_claims_nothing() {
    let recipe = RandomSwitchingRecipe {
        timing: Timing::Printed,
        ..RandomSwitchingRecipe::new(spy(1.0), 4)
    };
    let mut learner = recipe.build(5_000, 1).unwrap();
    let starts: Vec<f64> =
        [0.0].into_iter().chain(play(&mut learner, 5_000)).map(|end| end + 1.0).collect();
    assert_eq!(learner.base().heard, starts[..starts.len() - 1]);
    assert_eq!(recipe.regret_bound(5_000), RegretBound::trivial(LossRange::UNIT, 5_000));
}

#[test]
fn the_default_coin_is_the_best_for_the_bound() {
    let probability = RandomSwitchingRecipe::new(spy(6.0), 4).probability_for(1_000_000).unwrap();
    assert!((probability - (6.0f64 / (2.0 * 3.0)).powf(2.0 / 3.0) / 100.0).abs() < 1e-12);
    assert_eq!(RandomSwitchingRecipe::new(spy(6.0), 1).probability_for(1_000_000), Ok(1.0));
}

#[test]
fn doubling_restarts_its_base_on_epochs_that_double_and_sums_their_bounds() {
    let recipe = DoublingRecipe { base: spy(1.0), first_epoch: 4 };
    let mut learner = recipe.build(1, 0).unwrap();
    play(&mut learner, 27);
    assert_eq!(learner.base().horizons, [4, 8, 16]);
    play(&mut learner, 1);
    assert_eq!(learner.base().horizons, [4, 8, 16, 32]);
    assert_eq!(recipe.regret_bound(28).value, 2.0 + 8f64.sqrt() + 4.0);
}

#[test]
fn doubling_refuses_at_once_a_base_that_a_later_epoch_could_not_build() {
    let batching = BatchingRecipe { size: Some(10), ..BatchingRecipe::known(spy(1.0), 1) };
    let recipe =
        DoublingRecipe::new(TruncationRecipe::new(batching, Memory::discounted(0.5).unwrap(), 1.0));
    assert!(recipe.build(100_000, 0).is_err());
    assert!(play(&mut recipe.build(100, 0).unwrap(), 10_000).len() > 990);
}

#[test]
fn stated_exponents_are_the_growth_of_the_stated_bounds() {
    fn holds(recipe: &impl Recipe) -> bool {
        let [short, long] =
            [1e12, 1e15].map(|horizon: f64| (recipe.regret_bound(horizon as u64), horizon.ln()));
        let growth =
            long.0.exponent * (long.1 - short.1) + long.0.log_power * (long.1 / short.1).ln();
        ((long.0.value / short.0.value).ln() - growth).abs() < 0.03
    }
    let set = BoxSet::cube(2, -1.0, 1.0).unwrap();
    let fkm = bco_learners::FkmRecipe::new(
        bco_core::ConvexProblem::new(set.clone(), LossRange::UNIT, 1.0).unwrap(),
    );
    let unproved =
        MinkowskiRecipe { lipschitz: Some(1.0), ..MinkowskiRecipe::new(fkm.clone(), set) };
    assert!(
        holds(&BatchingRecipe::known(fkm.clone(), 3)) && holds(&RandomSwitchingRecipe::new(fkm, 3))
    );
    assert!(holds(&RandomSwitchingRecipe::new(unproved, 1)));
    assert!(holds(&TruncationRecipe::new(
        BatchingRecipe::known(spy(1.0), 1),
        Memory::discounted(0.5).unwrap(),
        1.0
    )));
}

#[test]
fn truncation_gives_its_base_the_window_of_the_error_formula() {
    let base =
        RandomSwitchingRecipe { probability: Some(1.0), ..RandomSwitchingRecipe::new(spy(1.0), 1) };
    let recipe = TruncationRecipe {
        error: Some(3.0),
        ..TruncationRecipe::new(base, Memory::discounted(0.8).unwrap(), 2.0)
    };
    let window = ((2.0 * 10_000.0 / (3.0 * 0.6f64)).ln() / 1.25f64.ln()).ceil();
    assert_eq!(play(&mut recipe.build(10_000, 0).unwrap(), 100), [window, 2.0 * window]);
    assert!(!recipe.regret_bound(10_000).proved);
    assert!(TruncationRecipe::new(spy(1.0), Memory::none(), 1.0).build(10, 0).is_err());
}

#[test]
fn the_minkowski_extension_is_convex_agrees_inside_and_never_understates_the_loss() {
    let kinked = |x: &[f64]| ((x[0] - 2.9).abs() + (x[1] + 0.5).abs()) / 3.5;
    let set = BoxSet::new([(1.0, 3.0), (-1.0, 1.0)]).unwrap();
    let extension = |point: [f64; 2], lipschitz: Option<f64>| {
        let base = Spy { script: vec![point], ..spy(1.0) };
        let mut learner = MinkowskiRecipe { base, set: set.clone(), lipschitz, margin: Some(0.1) }
            .build(10, 0)
            .unwrap();
        let played = learner.decide(&()).to_vec();
        assert!((played[0] - 2.0).abs().max(played[1].abs()) < 0.9 + 1e-12);
        learner.observe(kinked(&played)).unwrap();
        let heard = learner.base().heard[0];
        assert!(if played == point { heard == kinked(&point) } else { heard > kinked(&played) });
        heard
    };
    let mut stream = Stream::new(1);
    for lipschitz in [None, Some(2f64.sqrt() / 3.5)].into_iter().cycle().take(10_000) {
        let [a, b] = [(); 2].map(|()| [2.0 + stream.gaussian(), stream.gaussian()]);
        let [at_a, at_b, between] = [a, b, [a[0].midpoint(b[0]), a[1].midpoint(b[1])]]
            .map(|point| extension(point, lipschitz));
        assert!(2.0 * between <= at_a + at_b + 1e-12);
    }
}

#[test]
fn without_the_window_the_bound_promises_no_more_than_the_range() {
    let unknown = BatchingRecipe::unknown(spy(1.0));
    let trivial = unknown.loss_range().width() * 1e5;
    assert!(unknown.regret_bound(100_000).value >= trivial);
    assert!(unknown.with_window(2).unwrap().regret_bound(100_000).value < trivial / 10.0);
}

#[test]
fn the_round_that_pays_a_price_is_kept_from_the_base() {
    let priced = |price, size| BatchingRecipe { price, size, ..BatchingRecipe::known(spy(1.0), 1) };
    let mut learner = priced(9.0, Some(3)).build(6, 0).unwrap();
    play(&mut learner, 6);
    assert_eq!(learner.base().heard, [2.5, 5.5]);
    assert_eq!(priced(9.0, None).loss_range().high(), 10.0);
    // Two batches of 3, each with a round dropped and a charge, and one that may be left unfinished.
    assert_eq!(priced(9.0, Some(3)).regret_bound(6).value, 3.0 * 2f64.sqrt() + 5.0 + 18.0);
    let sizes = [0.0, 1e-6, 9.0, 1e9].map(|price| priced(price, None).size_for(10_000).unwrap());
    assert_eq!(sizes, [1, 1, 450, 10_000]);
    assert!(priced(-1.0, None).build(6, 0).is_err());
}
