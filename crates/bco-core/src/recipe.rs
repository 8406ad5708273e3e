use serde::{Deserialize, Serialize};

use crate::{Error, Learner, LossRange, Result, check};

/// An algorithm and its problem, not yet tuned to a horizon.
///
/// A reduction holds the recipe of its base: it reads the regret bound to choose a batch size, then
/// builds the base for the number of batches. Reductions are recipes in turn, so they stack.
pub trait Recipe: Clone {
    /// What the recipe builds.
    type Learner: Learner;

    /// Builds the learner, tuned for `horizon` rounds. It may be played for longer.
    fn build(&self, horizon: u64, seed: u64) -> Result<Self::Learner>;

    /// The bytes of the learner's tables: what it holds, and needs while it is built, beyond a few vectors
    /// as long as a decision. By default it has none.
    ///
    /// A large learner is checked by this call alone, so a recipe that declares tables also refuses here
    /// the parameters that [`build`](Self::build) would, without building anything.
    fn footprint(&self, _horizon: u64) -> Result<usize> {
        Ok(0)
    }

    /// Starts a learner built by this recipe afresh for `horizon` rounds, without allocating.
    /// Its random stream carries on.
    fn restart(&self, learner: &mut Self::Learner, horizon: u64) -> Result<()>;

    /// The expected regret after `horizon` rounds, under the assumptions in the recipe's docs. By default
    /// nothing is claimed.
    fn regret_bound(&self, horizon: u64) -> RegretBound {
        RegretBound::trivial(self.loss_range(), horizon)
    }

    /// The step, probe, batch size and the like that it uses for `horizon` rounds, for the record. A
    /// reduction gives those of its base first.
    fn derived(&self, _horizon: u64) -> Result<Derived> {
        Ok(Derived::new())
    }

    /// The most decisions that a loss may depend on for the bound to hold as policy regret, if the recipe
    /// allows for a window.
    fn assumed_window(&self) -> Option<usize> {
        None
    }

    /// The range of losses that the tuning and the bound assume.
    fn loss_range(&self) -> LossRange;

    /// The losses that the learner takes. It refuses any other.
    fn accepted_losses(&self) -> LossRange {
        LossRange::ANY
    }

    /// The same recipe for losses that depend on the last `window` decisions.
    fn with_window(&self, window: usize) -> Result<Self> {
        Err(Error::refused(format!(
            "this learner assumes no memory and cannot take a window of {window} rounds; \
             wrap it in batching or random switching first"
        )))
    }
}

/// The names and values of the parameters that follow from a problem and a horizon.
pub type Derived = Vec<(&'static str, f64)>;

/// A bound on expected regret at one horizon T, and how it grows: like `T^exponent · (ln T)^log_power`.
///
/// The value follows any parameters that were overridden. The growth is that of the default tuning,
/// which changes with T; a step fixed by hand for all horizons loses it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RegretBound {
    /// The bound, in the units of the loss.
    pub value: f64,
    /// The power of T.
    pub exponent: f64,
    /// The power of ln T.
    pub log_power: f64,
    /// How often the sequences that the learner is compared with may change their decision.
    pub switches: u64,
    /// Whether a proof covers these parameters. If not, the value only guides a reduction's tuning.
    pub proved: bool,
}

impl RegretBound {
    /// A proved bound against constants, with no logarithmic factor.
    pub fn proved(value: f64, exponent: f64) -> Self {
        Self { value, exponent, log_power: 0.0, switches: 0, proved: true }
    }

    /// The bound that holds for any learner: the whole range lost in every round.
    pub fn trivial(range: LossRange, horizon: u64) -> Self {
        Self::proved(range.width() * horizon as f64, 1.0)
    }

    /// The same bound, marked as growing with this power of ln T too.
    pub fn with_log_power(self, log_power: f64) -> Self {
        Self { log_power, ..self }
    }

    /// The same bound, proved only if `condition` holds as well.
    pub fn provided(self, condition: bool) -> Self {
        Self { proved: self.proved && condition, ..self }
    }
}

/// What a learner is told about a convex problem in advance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ConvexProblem<S> {
    /// The decision set.
    pub set: S,
    /// The range of the losses on the set.
    pub losses: LossRange,
    /// How much a loss can change per unit of distance.
    pub lipschitz: f64,
}

impl<S> ConvexProblem<S> {
    /// A problem on `set`.
    pub fn new(set: S, losses: LossRange, lipschitz: f64) -> Result<Self> {
        check::positive("the Lipschitz constant", lipschitz)?;
        Ok(Self { set, losses, lipschitz })
    }
}
