use std::any::Any;

use bco_core::{Error, Features, GradientLearner, Learner, Result, Sees};
use bco_game::{Experts, Informed};
use serde::{Deserialize, Serialize};

use crate::codec::CodecId;

/// The learner of an [`AnyRecipe`](crate::AnyRecipe).
///
/// It can be saved and loaded with serde if it and all that it wraps are built-in components.
pub struct AnyLearner<D: ?Sized> {
    pub(crate) inner: Box<dyn ErasedLearner<D>>,
    pub(crate) codec: Option<CodecId>,
}

pub(crate) trait ErasedLearner<D: ?Sized>: Any + Send {
    fn decide(&mut self, context: &Features) -> &D;
    fn observe(&mut self, loss: f64) -> Result<()>;
    fn hold(&self) -> u64;
    fn observe_block(&mut self, losses: &[f64]) -> Result<()>;

    fn observe_fully(&mut self, _feedback: &[f64]) -> Result<()> {
        Err(Error::refused("this is a bandit learner: tell it one number, the loss"))
    }
}

impl<L: Learner<Context: Sees<Features>> + Send + 'static> ErasedLearner<L::Decision> for L {
    fn decide(&mut self, context: &Features) -> &L::Decision {
        Learner::decide(self, Sees::see(context))
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        Learner::observe(self, loss)
    }

    fn hold(&self) -> u64 {
        Learner::hold(self)
    }

    fn observe_block(&mut self, losses: &[f64]) -> Result<()> {
        Learner::observe_block(self, losses)
    }
}

impl<D: ?Sized + 'static> Learner for AnyLearner<D> {
    type Decision = D;
    type Context = Features;
    /// The hidden learner may.
    const PROBES_OUTSIDE: bool = true;

    fn decide(&mut self, context: &Features) -> &D {
        self.inner.decide(context)
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.inner.observe(loss)
    }

    fn hold(&self) -> u64 {
        self.inner.hold()
    }

    fn observe_block(&mut self, losses: &[f64]) -> Result<()> {
        self.inner.observe_block(losses)
    }
}

/// A player that is told more than its loss.
pub(crate) trait FullyInformed<D: ?Sized> {
    /// What it is told, in words.
    const FEEDBACK: &str;

    fn decision(&self) -> &D;
    fn observe(&mut self, feedback: &[f64]) -> Result<()>;
}

impl<L: GradientLearner> FullyInformed<[f64]> for Informed<L> {
    const FEEDBACK: &str = "the gradient of the loss";

    fn decision(&self) -> &[f64] {
        self.learner().decision()
    }

    fn observe(&mut self, gradient: &[f64]) -> Result<()> {
        Informed::observe(self, gradient)
    }
}

impl<L: GradientLearner> FullyInformed<usize> for Experts<L> {
    const FEEDBACK: &str = "the loss of every arm";

    fn decision(&self) -> &usize {
        self.arm()
    }

    fn observe(&mut self, losses: &[f64]) -> Result<()> {
        Experts::observe(self, losses)
    }
}

/// Such a player outside a game, where it stands in for a learner and refuses a loss alone.
#[derive(Serialize, Deserialize)]
pub(crate) struct OutsideGame<P>(pub P);

impl<D: ?Sized, P: FullyInformed<D> + Send + 'static> ErasedLearner<D> for OutsideGame<P> {
    fn decide(&mut self, _: &Features) -> &D {
        self.0.decision()
    }

    fn observe(&mut self, _: f64) -> Result<()> {
        Err(Error::refused(format!("this learner needs full information: tell it {}", P::FEEDBACK)))
    }

    fn hold(&self) -> u64 {
        1
    }

    fn observe_block(&mut self, _: &[f64]) -> Result<()> {
        ErasedLearner::<D>::observe(self, f64::NAN)
    }

    fn observe_fully(&mut self, feedback: &[f64]) -> Result<()> {
        self.0.observe(feedback)
    }
}
