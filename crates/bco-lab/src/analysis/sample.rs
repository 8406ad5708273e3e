use super::Estimate;

/// A statistic, with each draw's part in it. Series face the same draws, so these parts pair up.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Sample {
    pub value: f64,
    /// Numbers whose mean varies as the statistic does: for a mean, the draws' own values. There are none
    /// for a number that is not sampled.
    pub influences: Vec<f64>,
}

impl Sample {
    pub fn exact(value: f64) -> Self {
        Self { value, influences: Vec::new() }
    }

    /// The mean of `values`, if there are any.
    pub fn mean(values: impl Iterator<Item = f64>) -> Option<Self> {
        let influences: Vec<f64> = values.collect();
        Some(Self { value: Estimate::of(influences.iter().copied())?.value, influences })
    }

    /// `factor` times it, plus `offset`.
    pub fn affine(mut self, factor: f64, offset: f64) -> Self {
        self.influences.iter_mut().for_each(|influence| *influence *= factor);
        Self { value: factor * self.value + offset, ..self }
    }

    pub fn estimate(&self) -> Estimate {
        let sampled = Estimate::of(self.influences.iter().copied());
        Estimate { value: self.value, ..sampled.unwrap_or(Estimate::exact(0.0)) }
    }

    /// It less `other`: paired by draw if they have equally many, which removes the noise that they share.
    pub fn minus(&self, other: &Self) -> Estimate {
        let value = self.value - other.value;
        if self.influences.len() == other.influences.len() {
            let pairs = self.influences.iter().zip(&other.influences);
            return Self { value, influences: pairs.map(|(own, other)| own - other).collect() }
                .estimate();
        }
        // Pairing would drop the draws that only one of them has.
        let (own, other) = (self.estimate(), other.estimate());
        let noisy = [own, other].into_iter().filter(|side| side.stderr != Some(0.0));
        Estimate {
            value,
            stderr: own.stderr.zip(other.stderr).map(|(own, other)| own.hypot(other)),
            draws: noisy.map(|side| side.draws).min().unwrap_or(own.draws),
        }
    }
}
