use bco_core::{Derived, Learner, LossRange, Recipe, RegretBound, Result, Validate, check};
use serde::{Deserialize, Serialize};

bco_core::with_parameters! {
    /// The doubling trick, for an unknown horizon: start the base afresh on epochs that double in length.
    ///
    /// It uses the horizon that it is built with only to check that the base can be built for the epochs up to
    /// it; should a later restart be refused, the base carries on as it is. Its regret, standard or policy, is at most the sum of
    /// the base's bounds over the epochs begun, which for a bound of order T^q is 2^q/(1 − 2^(−q)) times that
    /// bound at worst. Each restart forgets what was learned.
    ///
    /// ```
    /// use bco_core::{ConvexProblem, Learner, LossRange, Recipe, set::Ball};
    /// use bco_learners::FkmRecipe;
    /// use bco_reductions::{BatchingRecipe, DoublingRecipe};
    ///
    /// let base = FkmRecipe::new(ConvexProblem::new(Ball::new(1, 1.0)?, LossRange::UNIT, 0.5)?);
    /// let mut learner = DoublingRecipe::new(BatchingRecipe::unknown(base)).build(1, 7)?;
    /// for _ in 0..60_000 {
    ///     let loss = (learner.decide(&())[0] + 1.0) / 2.0;
    ///     learner.observe(loss)?;
    /// }
    /// assert!(learner.decide(&())[0] < -0.3);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct DoublingRecipe<R> {
        /// The learner to wrap.
        pub base: R,
    }
    parameters {
        /// Rounds in the first epoch. Shorter ones end before anything is learned.
        first_epoch: u64 = 64,
    }
}

impl<R: Recipe> DoublingRecipe<R> {
    /// Epochs of 64, 128, 256, … rounds.
    pub fn new(base: R) -> Self {
        Self::with_defaults(base)
    }

    /// The first and the longest epoch within `horizon`.
    fn epochs(&self, horizon: u64) -> Result<(u64, u64)> {
        check::horizon(horizon)?;
        let first = check::within("the first epoch", self.first_epoch, 1, check::HORIZON_LIMIT)?;
        let mut longest = first;
        while longest - first + longest < horizon {
            longest = next_epoch(longest);
        }
        Ok((first, longest))
    }
}

fn next_epoch(length: u64) -> u64 {
    (2 * length).min(check::HORIZON_LIMIT)
}

impl<R: Recipe> Recipe for DoublingRecipe<R> {
    type Learner = Doubling<R, R::Learner>;

    fn build(&self, horizon: u64, seed: u64) -> Result<Self::Learner> {
        let (epoch, longest) = self.epochs(horizon)?;
        self.base.build(longest, seed)?;
        Ok(Doubling {
            recipe: self.base.clone(),
            base: self.base.build(epoch, seed)?,
            epoch,
            left: epoch,
        })
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        let (first, longest) = self.epochs(horizon)?;
        Ok(self.base.footprint(longest)?.max(self.base.footprint(first)?))
    }

    fn restart(&self, learner: &mut Self::Learner, _horizon: u64) -> Result<()> {
        self.base.restart(&mut learner.base, self.first_epoch)?;
        (learner.epoch, learner.left) = (self.first_epoch, self.first_epoch);
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let mut epoch = self.first_epoch.clamp(1, check::HORIZON_LIMIT);
        let (mut total, mut covered) = (self.base.regret_bound(epoch), epoch);
        while covered < horizon.min(check::HORIZON_LIMIT) {
            epoch = next_epoch(epoch);
            covered += epoch;
            let bound = self.base.regret_bound(epoch);
            total =
                RegretBound { value: total.value + bound.value, ..bound }.provided(total.proved);
        }
        total
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let (_, last) = self.epochs(horizon)?;
        Ok([self.base.derived(last)?, vec![("last_epoch", last as f64)]].concat())
    }

    fn assumed_window(&self) -> Option<usize> {
        self.base.assumed_window()
    }

    fn loss_range(&self) -> LossRange {
        self.base.loss_range()
    }

    fn accepted_losses(&self) -> LossRange {
        self.base.accepted_losses()
    }

    fn with_window(&self, window: usize) -> Result<Self> {
        Ok(Self { base: self.base.with_window(window)?, first_epoch: self.first_epoch })
    }
}

/// The learner of a [`DoublingRecipe`]: `L` is what the recipe `R` builds.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Doubling<R, L> {
    recipe: R,
    base: L,
    epoch: u64,
    left: u64,
}

impl<R, L> Doubling<R, L> {
    /// The learner of the current epoch.
    pub fn base(&self) -> &L {
        &self.base
    }
}

impl<R: Recipe<Learner = L>, L: Learner> Learner for Doubling<R, L> {
    type Decision = L::Decision;
    type Context = L::Context;
    const PROBES_OUTSIDE: bool = L::PROBES_OUTSIDE;

    #[inline]
    fn decide(&mut self, context: &L::Context) -> &L::Decision {
        self.base.decide(context)
    }

    #[inline]
    fn observe(&mut self, loss: f64) -> Result<()> {
        self.observe_block(&[loss])
    }

    #[inline]
    fn hold(&self) -> u64 {
        self.base.hold().min(self.left)
    }

    #[inline]
    fn observe_block(&mut self, losses: &[f64]) -> Result<()> {
        let rounds =
            check::within("the number of losses in a block", losses.len() as u64, 1, self.left)?;
        self.base.observe_block(losses)?;
        self.left -= rounds;
        if self.left == 0 {
            self.epoch = next_epoch(self.epoch);
            self.left = self.epoch;
            // The loss is already taken, so a refusal here must not look like a refusal of the loss.
            self.recipe.restart(&mut self.base, self.epoch).ok();
        }
        Ok(())
    }
}

impl<R, L> Validate for Doubling<R, L> {
    fn validate(&self) -> Result<()> {
        check::within("the epoch", self.epoch, 1, check::HORIZON_LIMIT)?;
        check::within("the rounds left in the epoch", self.left, 1, self.epoch).map(drop)
    }
}
bco_core::validate_on_load!(Doubling<R, L>);
