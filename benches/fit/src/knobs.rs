//! The knobs of a simulated system.

use std::iter::zip;

use bco_tuner::strategy::{Axis, Domain};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Knob {
    Continuous,
    /// So many evenly spaced values from −1 to 1.
    Levels(usize),
    Options(usize),
}

impl Knob {
    pub fn axis(self) -> Axis {
        if let Self::Options(options) = self { Axis::Choice { options } } else { Axis::Number }
    }

    pub fn spacing(self) -> f64 {
        if let Self::Levels(levels) = self { 2.0 / (levels - 1) as f64 } else { 0.0 }
    }

    pub fn nearest(self, at: f64) -> f64 {
        match self {
            Self::Continuous => at.clamp(-1.0, 1.0),
            Self::Levels(_) => {
                ((at.clamp(-1.0, 1.0) + 1.0) / self.spacing()).round() * self.spacing() - 1.0
            }
            Self::Options(_) => at,
        }
    }
}

pub(crate) struct Knobs<'a>(pub &'a [Knob]);

impl Domain for Knobs<'_> {
    fn project(&mut self, point: &mut [f64]) -> bool {
        zip(point, self.0).for_each(|(at, knob)| *at = knob.nearest(*at));
        true
    }

    fn spacing(&self, axis: usize, _: f64) -> f64 {
        self.0[axis].spacing()
    }
}
