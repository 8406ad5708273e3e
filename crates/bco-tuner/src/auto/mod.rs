//! The default learner. [`search`] is the algorithm, and each other module is one of its parts.
//!
//! Most constants were fitted together on random systems like those in `tests/systems`, then rounded.

mod belief;
mod bowl;
mod contrast;
mod echo;
mod fence;
mod hold;
mod lag;
mod noise;
mod pace;
mod pursuit;
mod recipe;
mod refuge;
mod region;
mod search;
mod survey;

use bco_core::{ConvexSet, Learner, LossRange, Result, Turn, Validate, check};
use bco_memory::Memory;
use serde::{Deserialize, Serialize};

use lag::Lag;
use pace::Pace;
pub use recipe::AutoRecipe;
use search::Search;

/// The most knobs, or coordinates of a decision, that can be tuned.
pub const KNOB_LIMIT: usize = 10_000;

/// A learner over any convex set that needs no step size, loss range, Lipschitz constant or horizon.
///
/// It is Thompson sampling on a local quadratic model that a Kalman filter keeps. Each decision is
/// held while the memory fades and is then measured, so what it finds is the best *lasting* one.
/// Its plays do not depend on the scale or offset of the losses, nor on the units of a box's sides.
///
/// No regret bound is proved for it. By construction it plays within the set, never measures within
/// a declared window of its own last move, and waits at least in proportion to the cube root of
/// the round, as in Theorem 2 of Arora, Dekel and Tewari (2012). Its regret is only measured: see
/// `docs/tuning.md`.
///
/// A hold costs O(d³) with up to 100 knobs, and O(d) with more. Other rounds cost O(1).
///
/// ```
/// use bco_core::{Learner, set::BoxSet};
/// use bco_memory::Memory;
/// use bco_tuner::Auto;
///
/// let memory = Memory::discounted(0.8)?;
/// let mut auto = Auto::new(BoxSet::new([(10.0, 30.0)])?, Some(&memory), None, 1)?;
/// let mut temperature = 15.0;
/// for _ in 0..500 {
///     temperature += 0.2 * (auto.decide(&())[0] - temperature);
///     auto.observe((temperature - 23.0).powi(2))?;
/// }
/// assert!((auto.best()[0] - 23.0).abs() < 0.1);
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Auto<S> {
    search: Search<S>,
    turn: Turn,
}

impl<S: ConvexSet> Auto<S> {
    /// A learner that starts at the centre of `set`.
    ///
    /// Without a `memory` it allows for a longer one as time goes on; [`Memory::none`] declares that
    /// there is none. With a `horizon` it probes less as that nears, and as before once it is past.
    pub fn new(set: S, memory: Option<&Memory>, horizon: Option<u64>, seed: u64) -> Result<Self> {
        let knobs = check_knobs(set.dimension())?;
        let pace = Pace::new(Lag::new(memory, knobs)?, horizon, knobs);
        Self { search: Search::new(set, pace, seed), turn: Turn::default() }.validated()
    }

    /// Starts from `point` instead, dropping anything learnt.
    pub fn starting_at(mut self, point: &[f64]) -> Result<Self> {
        self.check_point("the starting point", point)?;
        self.search.centre.copy_from_slice(point);
        self.search.region.locate(&mut self.search.centre);
        self.search.restart();
        self.search.decision.copy_from_slice(point);
        self.search.region.set.project(&mut self.search.decision);
        self.turn = Turn::default();
        Ok(self)
    }

    /// Ends the round like [`observe`](Learner::observe), when `applied` was in force in place of the
    /// decision, or there is no loss to report, or both.
    ///
    /// The point may lie outside the set. The wait for the memory to fade begins again whenever it changes.
    pub fn observe_at(&mut self, applied: &[f64], loss: Option<f64>) -> Result<()> {
        self.check_point("the applied point", applied)?;
        self.turn.close(loss.unwrap_or(0.0), LossRange::ANY)?;
        self.search.apply(Some(applied), loss.is_some());
        match loss {
            Some(loss) => self.search.observe(loss),
            None => self.search.pass(),
        }
        Ok(())
    }

    /// The best estimate of the best lasting decision. Plays are probes around it.
    pub fn best(&self) -> Vec<f64> {
        let mut best = self.search.centre.clone();
        self.search.region.clone().place(&mut best);
        best
    }

    /// The model's standard deviation for a coordinate of [`best`](Self::best). There is none until
    /// the loss has been seen to vary.
    ///
    /// # Panics
    ///
    /// If the set has no such coordinate.
    pub fn spread(&self, coordinate: usize) -> Option<f64> {
        let unit = self.search.region.units[coordinate];
        self.search.model().map(|bowl| bowl.confined_spread(coordinate) * unit)
    }

    /// Whether the loss has differed between decisions by more than its noise. A drift counts too.
    pub fn has_seen_effect(&self) -> bool {
        self.search.contrast.is_clear
    }

    /// The present decision, and a number that changes with each new one even if they are equal.
    pub(crate) fn proposal(&self) -> (&[f64], u64) {
        (&self.search.decision, self.search.pace.holds)
    }

    /// Declares the distance in half-widths between the values that each coordinate is rounded to.
    pub(crate) fn with_spacing(mut self, spacing: Vec<f64>) -> Self {
        self.search.bowl.spacing = spacing;
        self
    }

    /// How likely it is to be worth moving a coordinate between two positions, in half-widths.
    pub(crate) fn promise(&self, coordinate: usize, from: f64, to: f64) -> f64 {
        if self.search.refuge.is_replaying() {
            return 0.0;
        }
        let at = self.search.centre[coordinate];
        let margin =
            self.search.model().map_or(0.0, |bowl| bowl.margin(coordinate, from - at, to - at));
        let fence = &self.search.region.fence;
        let is_fenced_off = fence.limit(coordinate, to) != to;
        let patience = if is_fenced_off { fence.patience(coordinate) } else { 1.0 };
        (1.0 + margin.max(0.0).powi(2)).powi(-2) / patience
    }

    fn check_point(&self, name: &'static str, point: &[f64]) -> Result<()> {
        check::vector(name, point, self.search.centre.len())?;
        let mut far = point.iter().zip(self.search.region.bounds(1e3));
        far.try_for_each(|(&value, near)| {
            check::that(name, value, near.contains(&value), "within 500 widths of the set")
                .map(drop)
        })
    }
}

impl<S: ConvexSet> Learner for Auto<S> {
    type Decision = [f64];
    type Context = ();

    #[inline]
    fn decide(&mut self, _: &()) -> &[f64] {
        self.turn.open();
        &self.search.decision
    }

    #[inline]
    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        self.search.apply(None, true);
        self.search.observe(loss);
        Ok(())
    }
}

impl<S: ConvexSet> Validate for Auto<S> {
    fn validate(&self) -> Result<()> {
        check_knobs(self.search.region.set.dimension())?;
        self.search.check()
    }
}
bco_core::validate_on_load!(Auto<S>);

pub(crate) fn check_knobs(knobs: usize) -> Result<usize> {
    check::count("the number of knobs", knobs, 1, KNOB_LIMIT)
}

/// Refuses a counter so large that counting on could overflow.
pub(crate) fn check_count(count: u64) -> Result<()> {
    check::within("a count of rounds", count, 0, 2 * check::HORIZON_LIMIT).map(drop)
}
