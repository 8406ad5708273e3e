use std::str::FromStr;

use bco_core::matrix::Matrix;
use bco_core::{Error, Result, check};
use serde::{Deserialize, Serialize};

use crate::envelope::Envelope;
use crate::operators;

/// The rule by which decisions enter the history and fade.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Model {
    /// The history is the sequence (xₜ, ρxₜ₋₁, ρ²xₜ₋₂, …), cut after `window` entries if there is one.
    Fading {
        /// The discount ρ.
        rho: f64,
        /// How many decisions count, the current one included.
        window: Option<usize>,
    },
    /// The history is the sequence (xₜ, A₀xₜ₋₁, A₁A₀xₜ₋₂, …). The last operator serves every later lag.
    PerLag(Vec<Matrix>),
    /// The history is a vector that follows hₜ = Ahₜ₋₁ + Bxₜ from h₀ = 0.
    Linear {
        /// The matrix A.
        transition: Matrix,
        /// The matrix B.
        input: Matrix,
    },
}

/// A [`Model`] that is known to fade, with how fast it does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Model", into = "Model")]
pub struct Memory {
    model: Model,
    envelope: Envelope,
}

impl Memory {
    /// Only the current decision counts.
    pub fn none() -> Self {
        let envelope = Envelope { head: vec![1.0], cycle: Vec::new(), ratio: 0.0 };
        Self { model: Model::Fading { rho: 1.0, window: Some(1) }, envelope }
    }

    /// The last `window` decisions count in full. This is Cha's H, and m + 1 for Arora, Dekel and Tewari.
    pub fn window(window: usize) -> Result<Self> {
        Self::truncated(1.0, window)
    }

    /// Every decision counts, times `rho` for each round of its age.
    pub fn discounted(rho: f64) -> Result<Self> {
        Model::Fading { rho, window: None }.try_into()
    }

    /// Discounted memory that ends after `window` decisions.
    pub fn truncated(rho: f64, window: usize) -> Result<Self> {
        Model::Fading { rho, window: Some(window) }.try_into()
    }

    /// Cha's Assumptions 2 and 3: see [`Model::PerLag`]. The last operator must have a norm below 1.
    pub fn per_lag(operators: Vec<Matrix>) -> Result<Self> {
        Model::PerLag(operators).try_into()
    }

    /// The system h = Ah + Bx. The powers of A must tend to zero.
    pub fn linear(transition: Matrix, input: Matrix) -> Result<Self> {
        Model::Linear { transition, input }.try_into()
    }

    /// The rule itself.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The number of decisions that a loss can depend on, if that is finite.
    pub fn span(&self) -> Option<usize> {
        let Envelope { head, cycle, ratio } = &self.envelope;
        (*ratio == 0.0)
            .then(|| {
                head.len() + cycle.iter().rposition(|&gain| gain > 0.0).map_or(0, |last| last + 1)
            })
            .map(|span| span.max(1))
    }

    /// A bound on how much of a unit decision is left in the history after `lag` rounds.
    pub fn gain(&self, lag: usize) -> f64 {
        self.envelope.gain(lag)
    }

    /// The sum of [`gain`](Self::gain) over all lags: a bound on the norm of a
    /// [`HistorySum`](crate::HistorySum) of decisions of norm at most 1.
    pub fn total_gain(&self) -> f64 {
        self.envelope.tail_sum(0, 1)
    }

    /// A bound on how far the history moves when all but the last `window` decisions are dropped,
    /// for decisions of norm at most 1. With a window of 0 it bounds the history's norm.
    ///
    /// For a discount it is ρ^window/√(1 − ρ²).
    pub fn tail(&self, window: usize) -> f64 {
        let power = self.power();
        self.envelope.tail_sum(window, power).powf(1.0 / f64::from(power))
    }

    /// The shortest window whose [`tail`](Self::tail) is at most `error`.
    ///
    /// For L-Lipschitz losses and decisions of norm at most R, truncation then changes each loss by at
    /// most L·R·`error`; to bound the total over T rounds by E, pass E/(L·R·T).
    pub fn truncation_length(&self, error: f64) -> Result<usize> {
        check::non_negative("the truncation error", error)?;
        let (mut too_short, mut enough) = (0, 1);
        while self.tail(enough) > error {
            if enough == check::WINDOW_LIMIT {
                return Err(Error::refused(format!(
                    "the memory fades too slowly: an error of {error:e} needs a window of over {enough} rounds"
                )));
            }
            (too_short, enough) = (enough, (2 * enough).min(check::WINDOW_LIMIT));
        }
        while too_short + 1 < enough {
            let middle = too_short.midpoint(enough);
            if self.tail(middle) > error { too_short = middle } else { enough = middle }
        }
        Ok(enough)
    }

    /// The window that a learner should assume: the [truncation length](Self::truncation_length), but
    /// never 1 while there is any memory. With a window of 1 a learner changes its decision in every
    /// round, which is ruinous if changing has a cost of its own.
    pub fn window_within(&self, error: f64) -> Result<usize> {
        Ok(self.truncation_length(error)?.max(self.span().map_or(2, |span| span.min(2))))
    }

    /// The effective memory capacity of Kumar, Dean and Kleinberg (2023): if no decision is further
    /// than ν from the one before, the history is within ν times this of the history of constant play.
    ///
    /// It is their H₂ where the history is a sequence, and their H₁ for a linear system.
    pub fn capacity(&self) -> f64 {
        let power = self.power();
        self.envelope.lag_weighted_sum(power).powf(1.0 / f64::from(power))
    }

    /// Refuses decisions of a size that the model's matrices do not fit.
    pub fn check_dimension(&self, dimension: usize) -> Result<()> {
        check::dimension("dimension", dimension)?;
        match &self.model {
            Model::Fading { .. } => Ok(()),
            Model::PerLag(operators) => {
                operators[0].check_shape("each operator", dimension, dimension)
            }
            Model::Linear { input, .. } => {
                input.check_shape("the input matrix", input.rows(), dimension)
            }
        }
    }

    /// The lags of a sequence are orthogonal, so their squares add. Those of a linear system may align.
    fn power(&self) -> i32 {
        if matches!(self.model, Model::Linear { .. }) { 1 } else { 2 }
    }
}

impl TryFrom<Model> for Memory {
    type Error = Error;

    fn try_from(model: Model) -> Result<Self> {
        let envelope = match &model {
            &Model::Fading { rho, window: Some(window) } => {
                check::fraction("rho", rho)?;
                let head = (0..check::window(window)?).map(|lag| rho.powi(lag as i32)).collect();
                Envelope { head, cycle: Vec::new(), ratio: 0.0 }
            }
            &Model::Fading { rho, window: None } => {
                check::that(
                    "rho",
                    rho,
                    (0.0..1.0).contains(&rho),
                    "at least 0 and below 1, so that the memory fades",
                )?;
                Envelope { head: Vec::new(), cycle: vec![1.0], ratio: rho }
            }
            Model::PerLag(operators) => operators::per_lag_envelope(operators)?,
            Model::Linear { transition, input } => operators::linear_envelope(transition, input)?,
        };
        Ok(Self { model, envelope })
    }
}

impl From<Memory> for Model {
    fn from(memory: Memory) -> Self {
        memory.model
    }
}

/// Reads `discounted:RHO` or `window:H`.
impl FromStr for Memory {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once(':').map(|(kind, number)| (kind, number.trim())) {
            Some(("discounted", rho)) => Self::discounted(
                rho.parse().map_err(|_| Error::refused(format!("{rho:?} is not a number")))?,
            ),
            Some(("window", rounds)) => Self::window(
                rounds
                    .parse()
                    .map_err(|_| Error::refused("the window must be a whole number of rounds"))?,
            ),
            _ => Err(Error::refused("expected discounted:RHO or window:H")),
        }
    }
}
