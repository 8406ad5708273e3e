use bco_core::matrix::Factor;
use bco_core::set::NormScratch;
use bco_core::{
    Baseline, ConvexSet, Learner, LossRange, RegretBound, Result, Stream, Turn, Validate, check,
    vector,
};
use serde::{Deserialize, Serialize};

/// An update that would shrink the precision by more than this along some axis is skipped.
const LEAST_GROWTH: f64 = 0.5;
/// Noise alone makes the probes drift wider. They may grow to this many times their first size.
const PROBE_GROWTH_LIMIT: f64 = 4.0;

/// What sets the two methods apart.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Method {
    /// Plain Gaussian estimates, and no constraint.
    SecondOrder,
    /// Estimates reweighted to the surrogate's own Gaussian, and a centre kept in the set.
    OnlineNewton,
}

/// The parameters of a search, with the step in the units of the loss.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Tuning {
    pub method: Method,
    pub probe: f64,
    pub blend: f64,
    pub step: f64,
}

impl Tuning {
    /// The bytes of a search on `set`, or why it is refused.
    pub fn footprint(self, set: &impl ConvexSet) -> Result<usize> {
        Factor::footprint(set, self.validated()?.probe)
    }

    /// The part of the Hessian of the smoothed loss that the precision gains in a round.
    fn narrowing(&self) -> f64 {
        self.step * self.blend * if self.method == Method::SecondOrder { 0.25 } else { 0.5 }
    }

    /// A round's regret is about tr(ΣH), and ln det Σ⁻¹ gains `narrowing` times that, up to about d·ln T
    /// in all. No proof covers this estimate.
    pub fn regret_guide(&self, dimension: usize, horizon: u64) -> RegretBound {
        let regret = dimension as f64 * (horizon as f64).ln().max(1.0) / self.narrowing();
        RegretBound::proved(regret, 0.5).with_log_power(1.0).provided(false)
    }
}

impl Validate for Tuning {
    fn validate(&self) -> Result<()> {
        check::positive("probe", self.probe)?;
        check::positive_fraction("blend", self.blend)?;
        if self.method == Method::OnlineNewton {
            check::that("blend", self.blend, self.blend < 1.0, "below 1")?;
        }
        check::positive("step", self.step).map(drop)
    }
}

/// The learner of a [`SecondOrderRecipe`](crate::SecondOrderRecipe) or an
/// [`OnlineNewtonRecipe`](crate::OnlineNewtonRecipe): a Gaussian that moves and narrows by Newton steps.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct GaussianSearch<S> {
    set: S,
    tuning: Tuning,
    /// S, where the covariance is Σ = SSᵀ.
    factor: Factor,
    centre: Vec<f64>,
    /// The standard Gaussian W of the waiting play, and SW.
    gaussian: Vec<f64>,
    image: Vec<f64>,
    played: Vec<f64>,
    scratch: NormScratch,
    guarded: u64,
    baseline: Baseline,
    turn: Turn,
    stream: Stream,
}

impl<S: ConvexSet> GaussianSearch<S> {
    pub(super) fn new(set: &S, tuning: Tuning, baseline: Baseline, seed: u64) -> Result<Self> {
        Ok(Self {
            tuning: tuning.validated()?,
            factor: Factor::isotropic(set, tuning.probe)?,
            set: set.clone(),
            centre: set.centre(),
            gaussian: vec![0.0; set.dimension()],
            image: vec![0.0; set.dimension()],
            played: set.centre(),
            scratch: NormScratch::new(set.dimension()),
            guarded: 0,
            baseline,
            turn: Turn::default(),
            stream: Stream::new(seed),
        })
    }

    pub(super) fn restart(&mut self, tuning: Tuning, baseline: Baseline) -> Result<()> {
        self.tuning = tuning.validated()?;
        self.factor.reset(&self.set, tuning.probe);
        self.set.write_centre(&mut self.centre);
        (self.guarded, self.baseline, self.turn) = (0, baseline, Turn::default());
        Ok(())
    }

    /// The mean μ of its plays: its estimate of the best decision.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// The factor S of the covariance Σ = SSᵀ of its plays.
    pub fn factor(&self) -> &Factor {
        &self.factor
    }

    /// In how many rounds a guard dropped the update, or its Hessian part. Each one adds bias; many mean
    /// that the step is too large.
    pub fn guarded_rounds(&self) -> u64 {
        self.guarded
    }

    /// Decides on μ + SW for this W rather than a random one. Any part of it that leaves the set's
    /// affine hull is dropped.
    pub fn decide_with(&mut self, gaussian: &[f64]) -> Result<&[f64]> {
        check::vector("the Gaussian vector", gaussian, self.centre.len())?;
        check::non_negative("the length of the Gaussian vector", vector::norm(gaussian))?;
        self.turn.open();
        self.gaussian.copy_from_slice(gaussian);
        self.probe();
        Ok(&self.played)
    }

    fn probe(&mut self) {
        self.set.align(&mut self.gaussian);
        self.factor.matrix().apply(&self.gaussian, &mut self.image);
        vector::combine(&mut self.played, &self.centre, &self.image, |centre, image| {
            centre + image
        });
    }

    /// The step is −`pull`·ΣS⁻ᵀW, and the precision gains `weight`·S⁻ᵀ(`sharpness`·WWᵀ − I)S⁻¹.
    fn estimate(&self, residual: f64, length_squared: f64) -> (f64, f64, f64) {
        let (weighted, sharpness) = match self.tuning.method {
            Method::SecondOrder => (residual, 1.0),
            Method::OnlineNewton => {
                let sharpness = (1.0 - self.tuning.blend).powi(-2);
                let log_ratio = self.set.free_dimension() as f64 * sharpness.ln()
                    - (sharpness - 1.0) * length_squared;
                (residual * (log_ratio / 2.0).exp() * sharpness, sharpness)
            }
        };
        (self.tuning.step * weighted, self.tuning.narrowing() * weighted, sharpness)
    }

    /// Whether S would be too large once the precision grew by these factors across and along W.
    fn outgrows(&self, across: f64, along: f64, length_squared: f64) -> bool {
        let part = vector::dot(&self.image, &self.image) / length_squared.max(f64::MIN_POSITIVE);
        let norm_squared = (self.factor.norm().powi(2) - part) / across + part / along;
        norm_squared
            > self.set.free_dimension() as f64 * (PROBE_GROWTH_LIMIT * self.tuning.probe).powi(2)
    }
}

impl<S: ConvexSet> Learner for GaussianSearch<S> {
    type Decision = [f64];
    type Context = ();
    const PROBES_OUTSIDE: bool = true;

    fn decide(&mut self, (): &()) -> &[f64] {
        if self.turn.open() {
            self.stream.fill_gaussian(&mut self.gaussian);
            self.probe();
        }
        &self.played
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        let length_squared = vector::dot(&self.gaussian, &self.gaussian);
        let residual = self.baseline.absorb(loss);
        let (pull, weight, sharpness) = self.estimate(residual, length_squared);
        let across = 1.0 - weight;
        let along = across + weight * sharpness * length_squared;
        // The upper end refuses what only an absurd loss gives, where the factor's update would cancel.
        let is_safe = |growth| (LEAST_GROWTH..1e6).contains(&growth);
        if !(is_safe(across) && is_safe(along)) {
            self.guarded = self.guarded.saturating_add(1);
            return Ok(());
        }
        if self.outgrows(across, along, length_squared) {
            self.guarded = self.guarded.saturating_add(1);
            vector::add_scaled(&mut self.centre, -pull, &self.image);
        } else {
            self.factor.add_precision(weight * sharpness / across, &self.gaussian, &self.image);
            self.factor.scale(across.sqrt().recip());
            vector::add_scaled(&mut self.centre, -pull / along, &self.image);
        }
        if self.tuning.method == Method::OnlineNewton {
            self.set.project_in_norm(&mut self.centre, &self.factor, &mut self.scratch);
        }
        Ok(())
    }
}

impl<S: ConvexSet> Validate for GaussianSearch<S> {
    fn validate(&self) -> Result<()> {
        let dimension = self.set.dimension();
        self.tuning.validate()?;
        self.factor.matrix().check_shape("the factor", dimension, dimension)?;
        self.scratch.check(dimension)?;
        [&self.centre, &self.gaussian, &self.image, &self.played]
            .into_iter()
            .try_for_each(|state| check::vector("each vector of the state", state, dimension))
    }
}
bco_core::validate_on_load!(GaussianSearch<S>);
