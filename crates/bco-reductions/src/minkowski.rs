use bco_core::{
    ConvexSet, Derived, LOSS_LIMIT, Learner, LossRange, Recipe, RegretBound, Result, Turn,
    Validate, check, vector,
};
use serde::{Deserialize, Serialize};

/// Enough to keep rounding from carrying a play outside.
const LEAST_MARGIN: f64 = 1e-12;

bco_core::with_parameters! {
    /// The Minkowski extension (Fokkema, van der Hoeven, Lattimore and Mayo 2024): keeps the plays of a
    /// learner that probes outside its set inside it.
    ///
    /// A point x that lies s > 1 times too far from the centre for the set shrunk by the margin ε is played
    /// at x/s. With the loss f measured from its least value, the base hears s·f(x/s) + c·(s − 1). That is
    /// convex in x whenever f is, and no less than the loss really paid, provided that c is at least f's
    /// slope along any ray from the centre. The paper takes c = 2/ε times the range's width, and the margin
    /// then costs up to εT in regret. For L-Lipschitz losses on a set of outer radius R, c = LR will do, which
    /// needs no margin and makes the base's feedback far less noisy.
    ///
    /// The base hears losses beyond their declared range and κ-convexity is lost, so the stated bound is a
    /// guide and not a proof.
    ///
    /// ```
    /// use bco_core::{ConvexProblem, Learner, LossRange, Recipe, set::BoxSet};
    /// use bco_learners::BanditNewtonRecipe;
    /// use bco_reductions::MinkowskiRecipe;
    ///
    /// let set = BoxSet::cube(2, 0.0, 1.0)?;
    /// let base = BanditNewtonRecipe::new(ConvexProblem::new(set.clone(), LossRange::UNIT, 1.0)?);
    /// let mut learner = MinkowskiRecipe::new(base, set).build(1_000, 1)?;
    /// for _ in 0..1_000 {
    ///     let x = learner.decide(&());
    ///     assert!(x.iter().all(|value| (0.0..=1.0).contains(value)));
    ///     let loss = x[0];
    ///     learner.observe(loss)?;
    /// }
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct MinkowskiRecipe<R, S> {
        /// The learner to wrap.
        pub base: R,
        /// The set in which every play must lie.
        pub set: S,
        /// L, if it is known.
        pub lipschitz: Option<f64>,
    }
    parameters {
        /// The share ε of the set that is given up, below ½. Default: next to nothing for Lipschitz losses,
        /// or else d²/√T capped at ¼.
        margin: Option<f64> = None,
    }
}

impl<R: Recipe, S: ConvexSet> MinkowskiRecipe<R, S> {
    /// Keeps the plays of `base` in `set`.
    pub fn new(base: R, set: S) -> Self {
        Self::with_defaults(base, set, None)
    }

    fn margin_for(&self, horizon: u64) -> f64 {
        let for_bounded_losses =
            ((self.set.free_dimension() as f64).powi(2) / (horizon as f64).sqrt()).min(0.25);
        self.margin.unwrap_or(if self.lipschitz.is_some() {
            LEAST_MARGIN
        } else {
            for_bounded_losses
        })
    }

    /// The margin ε and the slope c.
    fn parameters(&self, horizon: u64) -> Result<(f64, f64)> {
        let margin = check_margin(self.margin_for(horizon))?;
        let lipschitz = self
            .lipschitz
            .map_or(Ok(f64::INFINITY), |known| check::positive("the Lipschitz constant", known))?;
        Ok((
            margin,
            (2.0 * self.base.loss_range().width() / margin)
                .min(lipschitz * self.set.outer_radius()),
        ))
    }
}

fn check_margin(margin: f64) -> Result<f64> {
    check::that(
        "margin",
        margin,
        (LEAST_MARGIN..0.5).contains(&margin),
        "at least 1e-12 and below 0.5",
    )
}

impl<R: Recipe<Learner: Learner<Decision = [f64]>>, S: ConvexSet> Recipe for MinkowskiRecipe<R, S> {
    type Learner = Minkowski<R::Learner, S>;

    fn build(&self, horizon: u64, seed: u64) -> Result<Self::Learner> {
        let (margin, slope) = self.parameters(horizon)?;
        Minkowski {
            base: self.base.build(horizon, seed)?,
            set: self.set.clone(),
            centre: self.set.centre(),
            played: self.set.centre(),
            least_loss: self.loss_range().low(),
            margin,
            slope,
            excess: 0.0,
            turn: Turn::default(),
        }
        .validated()
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        self.parameters(horizon)?;
        self.base.footprint(horizon)
    }

    fn restart(&self, learner: &mut Self::Learner, horizon: u64) -> Result<()> {
        let parameters = self.parameters(horizon)?;
        self.base.restart(&mut learner.base, horizon)?;
        ((learner.margin, learner.slope), learner.turn) = (parameters, Turn::default());
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let base = self.base.regret_bound(horizon);
        let shrinking = self.margin_for(horizon) * self.loss_range().width() * horizon as f64;
        RegretBound { value: base.value + shrinking, proved: false, ..base }
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        Ok([self.base.derived(horizon)?, vec![("margin", self.parameters(horizon)?.0)]].concat())
    }

    fn loss_range(&self) -> LossRange {
        self.base.loss_range()
    }

    fn accepted_losses(&self) -> LossRange {
        self.base.accepted_losses()
    }

    fn with_window(&self, window: usize) -> Result<Self> {
        Ok(Self { base: self.base.with_window(window)?, set: self.set.clone(), ..*self })
    }
}

/// The learner of a [`MinkowskiRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Minkowski<L, S> {
    base: L,
    set: S,
    centre: Vec<f64>,
    played: Vec<f64>,
    least_loss: f64,
    margin: f64,
    slope: f64,
    /// s − 1 for the waiting decision.
    excess: f64,
    turn: Turn,
}

impl<L, S> Minkowski<L, S> {
    /// The learner inside.
    pub fn base(&self) -> &L {
        &self.base
    }
}

impl<L: Learner<Decision = [f64]>, S: ConvexSet> Learner for Minkowski<L, S> {
    type Decision = [f64];
    type Context = L::Context;

    #[inline]
    fn decide(&mut self, context: &L::Context) -> &[f64] {
        if self.turn.open() {
            let wanted = self.base.decide(context);
            let stretch = self.set.gauge(wanted) / (1.0 - self.margin);
            self.excess = (stretch - 1.0).max(0.0);
            if stretch > 1.0 {
                vector::combine(&mut self.played, &self.centre, wanted, |centre, far| {
                    centre + (far - centre) / stretch
                });
            } else {
                self.played.copy_from_slice(wanted);
            }
        }
        &self.played
    }

    #[inline]
    fn observe(&mut self, loss: f64) -> Result<()> {
        let mut turn = self.turn;
        turn.close(loss, LossRange::ANY)?;
        let slope = loss - self.least_loss + self.slope;
        // Saturating keeps the promise that every accepted loss is taken.
        self.base.observe((loss + self.excess * slope).clamp(-LOSS_LIMIT, LOSS_LIMIT))?;
        self.turn = turn;
        Ok(())
    }
}

impl<L, S: ConvexSet> Validate for Minkowski<L, S> {
    fn validate(&self) -> Result<()> {
        check::vector("the centre", &self.centre, self.set.dimension())?;
        check::vector("the decision", &self.played, self.set.dimension())?;
        check::that("the excess of the decision", self.excess, self.excess >= 0.0, "zero or more")?;
        check::vector("the least loss and the slope", &[self.least_loss, self.slope], 2)?;
        check_margin(self.margin).map(drop)
    }
}
bco_core::validate_on_load!(Minkowski<L, S>);
