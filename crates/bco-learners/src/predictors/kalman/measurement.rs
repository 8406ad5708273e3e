/// A noisy reading of a score: `innovation` is `gain` times the error of the predicted score, plus noise
/// of variance 1.
#[derive(Debug, Clone, Copy)]
pub struct Measurement {
    pub gain: f64,
    pub innovation: f64,
}

impl Measurement {
    /// What each weight moves by for each unit of its covariance with the score, and the precision
    /// that the reading adds, when the predicted score has this variance.
    #[inline]
    pub fn weigh(self, variance: f64) -> (f64, f64) {
        let weight = self.gain / (1.0 + self.gain * self.gain * variance);
        (weight * self.innovation, weight * self.gain)
    }
}
