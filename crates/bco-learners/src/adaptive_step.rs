use bco_core::{Gradient, Result, check, vector};
use serde::{Deserialize, Serialize};

use crate::step::Steps;

/// The step α/√(S₀ + Σ‖g‖²), over the gradients so far: AdaGrad with one step for all coordinates.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct AdaptiveStep {
    scale: f64,
    squares: f64,
    /// Zero between calls. A sparse gradient is summed here, since its coordinates may repeat.
    scratch: Vec<f64>,
}

impl AdaptiveStep {
    /// With α = `scale` and S₀ = `squares`.
    pub fn new(scale: f64, squares: f64, dimension: usize) -> Self {
        Self { scale, squares, scratch: vec![0.0; dimension] }
    }

    /// Counts `gradient`, and returns the step. It is zero until a gradient is not.
    #[inline]
    fn take(&mut self, gradient: Gradient<'_>) -> f64 {
        self.squares += match gradient {
            Gradient::Dense(slopes) => vector::dot(slopes, slopes),
            Gradient::Sparse(entries) => {
                gradient.add_to(&mut self.scratch, 1.0);
                let clear =
                    |&(index, _): &(u32, f64)| std::mem::take(&mut self.scratch[index as usize]);
                entries.iter().map(clear).map(|slope| slope * slope).sum()
            }
        };
        if self.squares > 0.0 { self.scale / self.squares.sqrt() } else { 0.0 }
    }

    pub fn check(&self, dimension: usize) -> Result<()> {
        check::positive("the step's scale", self.scale)?;
        check::that(
            "the sum of squared gradients",
            self.squares,
            self.squares >= 0.0,
            "zero or more",
        )?;
        check::vector("the step's scratch space", &self.scratch, dimension)
    }
}

/// How a full-information learner finds its steps.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum StepRule {
    Planned(Steps),
    Adaptive(AdaptiveStep),
}

impl StepRule {
    #[inline]
    pub fn take(&mut self, gradient: Gradient<'_>) -> f64 {
        match self {
            Self::Planned(steps) => steps.take(),
            Self::Adaptive(steps) => steps.take(gradient),
        }
    }

    pub fn check(&self, dimension: usize) -> Result<()> {
        if let Self::Adaptive(steps) = self { steps.check(dimension) } else { Ok(()) }
    }
}
