//! Distributions that the families share.

use bco_core::Stream;

pub(crate) trait Draw {
    fn between(&mut self, low: f64, high: f64) -> f64;

    /// Uniform on a logarithmic scale.
    fn scale(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.between(0.0, 1.0) < chance
    }

    fn sign(&mut self) -> f64 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.between(0.0, options.len() as f64) as usize]
    }
}

impl Draw for Stream {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.uniform()
    }
}

/// A uniform unit vector.
pub(crate) fn direction(length: usize, stream: &mut Stream) -> Vec<f64> {
    let mut direction = vec![0.0; length];
    stream.fill_sphere(&mut direction);
    direction
}
