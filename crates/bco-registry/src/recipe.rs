use std::any::Any;
use std::sync::Arc;

use bco_core::{Derived, Error, Features, Learner, LossRange, Recipe, RegretBound, Result, Sees};
use bco_game::{Outcome, TrialError};
use bco_memory::Memory;

use crate::codec::CodecId;
use crate::learner::ErasedLearner;
use crate::{AnyLearner, PendingTrial, PlayerSource};

/// A recipe chosen at run time, for decisions of type `D`. Reductions stack on it like on any other.
pub struct AnyRecipe<D: ?Sized> {
    pub(crate) inner: Arc<dyn ErasedRecipe<D>>,
    pub(crate) codec: Option<CodecId>,
    pub(crate) uncharged: Option<Arc<Uncharged<D>>>,
}

/// The same recipe made for the game without its switching price, for a reduction that keeps that price
/// from its base.
pub(crate) struct Uncharged<D: ?Sized> {
    pub recipe: AnyRecipe<D>,
    pub price: f64,
    pub memory: Option<Memory>,
}

/// A [`Recipe`] that can be registered: its learner sees features or nothing, and both can be shared
/// between threads. Every such recipe has this trait.
pub trait SharedRecipe<D: ?Sized>:
    Recipe<Learner: Learner<Decision = D, Context: Sees<Features>> + Send + 'static>
    + Send
    + Sync
    + 'static
{
}

impl<D: ?Sized, R> SharedRecipe<D> for R where
    R: Recipe<Learner: Learner<Decision = D, Context: Sees<Features>> + Send + 'static>
        + Send
        + Sync
        + 'static
{
}

impl<D: ?Sized + ToOwned + 'static> AnyRecipe<D> {
    /// Hides the type of `recipe`.
    pub fn new(recipe: impl SharedRecipe<D>) -> Self {
        // Hidden twice, it would seem to probe outside the set, and cost a second indirect call.
        if let Some(hidden) = (&recipe as &dyn Any).downcast_ref::<Self>() {
            return hidden.clone();
        }
        Self { inner: Arc::new(recipe), codec: None, uncharged: None }
    }

    /// Whether its learner may play outside the set. One that wraps an [`AnyLearner`] may seem to.
    pub fn probes_outside(&self) -> bool {
        self.inner.probes_outside()
    }
}

impl<D: ?Sized> Clone for AnyRecipe<D> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), codec: self.codec, uncharged: self.uncharged.clone() }
    }
}

pub(crate) trait ErasedRecipe<D: ?Sized>: Any + Send + Sync {
    fn build(&self, horizon: u64, seed: u64) -> Result<Box<dyn ErasedLearner<D>>>;
    fn derived(&self, horizon: u64) -> Result<Derived>;
    fn footprint(&self, horizon: u64) -> Result<usize>;
    fn restart(&self, learner: &mut AnyLearner<D>, horizon: u64) -> Result<()>;
    fn regret_bound(&self, horizon: u64) -> RegretBound;
    fn assumed_window(&self) -> Option<usize>;
    fn probes_outside(&self) -> bool;
    fn ranges(&self) -> (LossRange, LossRange);
    fn with_window(&self, window: usize) -> Result<AnyRecipe<D>>;
    fn play(&self, trial: PendingTrial<'_, D>) -> Result<Outcome, TrialError>
    where
        D: ToOwned;
}

impl<D: ?Sized + ToOwned + 'static, R: SharedRecipe<D>> ErasedRecipe<D> for R {
    fn build(&self, horizon: u64, seed: u64) -> Result<Box<dyn ErasedLearner<D>>> {
        Ok(Box::new(Recipe::build(self, horizon, seed)?))
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        Recipe::derived(self, horizon)
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        Recipe::footprint(self, horizon)
    }

    fn restart(&self, learner: &mut AnyLearner<D>, horizon: u64) -> Result<()> {
        let learner: &mut dyn Any = &mut *learner.inner;
        let learner = learner
            .downcast_mut()
            .ok_or_else(|| Error::refused("another recipe built this learner"))?;
        Recipe::restart(self, learner, horizon)
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        Recipe::regret_bound(self, horizon)
    }

    fn assumed_window(&self) -> Option<usize> {
        Recipe::assumed_window(self)
    }

    fn probes_outside(&self) -> bool {
        R::Learner::PROBES_OUTSIDE
    }

    fn ranges(&self) -> (LossRange, LossRange) {
        (self.loss_range(), self.accepted_losses())
    }

    fn with_window(&self, window: usize) -> Result<AnyRecipe<D>> {
        Recipe::with_window(self, window).map(AnyRecipe::new)
    }

    // The game loop is compiled for the outermost learner, so only a base that is held pays for erasure.
    fn play(&self, trial: PendingTrial<'_, D>) -> Result<Outcome, TrialError> {
        trial.run(|horizon, seed| Recipe::build(self, horizon, seed))
    }
}

impl<D: ?Sized + 'static> Recipe for AnyRecipe<D> {
    type Learner = AnyLearner<D>;

    fn build(&self, horizon: u64, seed: u64) -> Result<AnyLearner<D>> {
        Ok(AnyLearner { inner: self.inner.build(horizon, seed)?, codec: self.codec })
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        self.inner.derived(horizon)
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        self.inner.footprint(horizon)
    }

    fn restart(&self, learner: &mut AnyLearner<D>, horizon: u64) -> Result<()> {
        self.inner.restart(learner, horizon)
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        self.inner.regret_bound(horizon)
    }

    fn assumed_window(&self) -> Option<usize> {
        self.inner.assumed_window()
    }

    fn loss_range(&self) -> LossRange {
        self.inner.ranges().0
    }

    fn accepted_losses(&self) -> LossRange {
        self.inner.ranges().1
    }

    fn with_window(&self, window: usize) -> Result<Self> {
        Ok(Self { codec: self.codec, ..self.inner.with_window(window)? })
    }
}

impl<D: ?Sized + ToOwned + 'static> PlayerSource<D> for AnyRecipe<D> {
    fn play(&self, trial: PendingTrial<'_, D>) -> Result<Outcome, TrialError> {
        self.inner.play(trial)
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        self.inner.footprint(horizon)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        self.inner.derived(horizon)
    }

    fn learner(&self, horizon: u64, seed: u64) -> Result<AnyLearner<D>> {
        Recipe::build(self, horizon, seed)
    }

    fn recipe(&self) -> Option<AnyRecipe<D>> {
        Some(self.clone())
    }
}
