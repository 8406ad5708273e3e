//! Converts one knob between its own units and a strategy's coordinate, its *position*.

use super::knob::{Kind, Knob};
use crate::strategy::Axis;

/// A value played long ago may lie any distance from an edited range, or have no logarithm.
const POSITION_LIMIT: f64 = 100.0;

/// The values that a knob takes. Those of a discrete knob are counted by a whole *rank*.
#[derive(Debug, Clone)]
enum Grid {
    Continuous,
    Integers,
    /// Values are rounded to multiples of 1/`decimal`, so that three steps of 0.1 make 0.3.
    Steps {
        step: f64,
        decimal: Option<f64>,
    },
    List(Vec<f64>),
    Options,
}

#[derive(Debug, Clone)]
pub(super) struct Scale {
    /// The least and the greatest value that is played.
    pub low: f64,
    pub high: f64,
    is_log: bool,
    grid: Grid,
    warped_low: f64,
    half_width: f64,
}

impl Scale {
    pub fn new(knob: &Knob) -> Self {
        let grid = match &knob.kind {
            Kind::Range if knob.integer => Grid::Integers,
            Kind::Range => Grid::Continuous,
            &Kind::Step(step) => Grid::Steps { step, decimal: decimal_scale(knob, step) },
            Kind::List(numbers) => Grid::List(numbers.clone()),
            Kind::Choice(_) => Grid::Options,
        };
        let Knob { low, high, log: is_log, .. } = *knob;
        let mut scale = Self { low, high, is_log, grid, warped_low: 0.0, half_width: 0.0 };
        scale.high = scale.at_most(high).min(high);
        scale.warped_low = scale.warp(low);
        scale.half_width = (scale.warp(scale.high) - scale.warped_low) / 2.0;
        scale
    }

    pub fn axis(&self) -> Axis {
        match self.grid {
            Grid::Options => Axis::Choice { options: self.high as usize + 1 },
            _ => Axis::Number,
        }
    }

    pub fn is_continuous(&self) -> bool {
        matches!(self.grid, Grid::Continuous)
    }

    /// Whether it has values other than its two bounds, and those in an order.
    pub fn has_interior(&self) -> bool {
        self.is_continuous()
            || (self.axis() == Axis::Number && self.rank(self.high) - self.rank(self.low) > 1.5)
    }

    fn warp(&self, value: f64) -> f64 {
        match self.grid {
            Grid::List(_) => self.rank(value),
            _ if self.is_log => value.max(0.0).ln(),
            _ => value,
        }
    }

    /// Maps the range onto [−1, 1], and an option onto its index.
    pub fn position(&self, value: f64) -> f64 {
        if matches!(self.grid, Grid::Options) {
            return value;
        }
        let position = (self.warp(value) - self.warped_low) / self.half_width - 1.0;
        position.clamp(-POSITION_LIMIT, POSITION_LIMIT)
    }

    /// The inverse of [`position`](Self::position) within the bounds, which it meets exactly.
    pub fn unrounded(&self, position: f64) -> f64 {
        let (end, offset) =
            if position < 0.0 { (self.low, position + 1.0) } else { (self.high, position - 1.0) };
        let change = offset * self.half_width;
        let value = match self.grid {
            Grid::Options => position,
            Grid::List(_) => {
                let rank = (position + 1.0) * self.half_width;
                let below = self.at_rank(rank.floor());
                below + (rank - rank.floor()) * (self.at_rank(rank.ceil()) - below)
            }
            _ if self.is_log => end * change.exp(),
            _ => end + change,
        };
        // Unlike `clamp`, this turns NaN into a bound.
        value.max(self.low).min(self.high)
    }

    /// How fast the value grows with the position.
    pub fn slope(&self, value: f64) -> f64 {
        let per_warp = match &self.grid {
            Grid::List(numbers) => gap_around(numbers, value).1,
            _ if self.is_log => value,
            _ => 1.0,
        };
        per_warp * self.half_width
    }

    /// Between two values of a discrete knob it has a fraction.
    pub fn rank(&self, value: f64) -> f64 {
        match &self.grid {
            Grid::Steps { step, .. } => (value - self.low) / step,
            Grid::List(numbers) => {
                let (below, gap) = gap_around(numbers, value);
                below as f64 + (value - numbers[below]) / gap
            }
            _ => value,
        }
    }

    pub fn at_rank(&self, rank: f64) -> f64 {
        match &self.grid {
            Grid::Steps { step, decimal } => {
                let value = self.low + rank * step;
                // Adding zero turns −0 into 0.
                decimal.map_or(value, |decimal| (value * decimal).round() / decimal + 0.0)
            }
            Grid::List(numbers) => numbers[(rank as usize).min(numbers.len() - 1)],
            _ => rank,
        }
    }

    fn rounded(&self, value: f64, round: impl Fn(f64) -> f64) -> f64 {
        if self.is_continuous() { value } else { self.at_rank(round(self.rank(value))) }
    }

    pub fn nearest(&self, value: f64) -> f64 {
        self.rounded(value, f64::round).max(self.low).min(self.high)
    }

    pub fn at_most(&self, value: f64) -> f64 {
        self.rounded(value, |rank| (rank + 1e-9).floor())
    }

    pub fn at_least(&self, value: f64) -> f64 {
        self.rounded(value, |rank| (rank - 1e-9).ceil())
    }

    pub fn takes(&self, value: f64) -> bool {
        self.nearest(value) == value
    }

    /// Whether two values differ by no more than a trip to a position and back can change one.
    pub fn coincide(&self, a: f64, b: f64) -> bool {
        let tolerance = || match self.is_log {
            true => 1e-14 * a * (1.0 + self.warped_low.abs() + self.half_width),
            false => 1e-15 * (a.abs() + 4.0 * self.half_width),
        };
        self.is_continuous() && (a - b).abs() <= tolerance().min(1e-9 * self.slope(a))
    }

    /// See [`Domain::spacing`](crate::strategy::Domain::spacing).
    pub fn spacing(&self, position: f64) -> f64 {
        if self.is_continuous() {
            return 0.0;
        }
        let value = self.nearest(self.unrounded(position));
        let distance = |ranks: f64| {
            let neighbour = self.nearest(self.at_rank(self.rank(value).round() + ranks));
            (self.position(neighbour) - self.position(value)).abs()
        };
        distance(-1.0).max(distance(1.0))
    }
}

/// The index of the lower of the two listed numbers that are next to `value`, and their distance.
fn gap_around(numbers: &[f64], value: f64) -> (usize, f64) {
    let below = numbers.partition_point(|&number| number <= value).clamp(1, numbers.len() - 1) - 1;
    (below, numbers[below + 1] - numbers[below])
}

/// The least power of ten that makes the low bound and the step whole, while all stays exact.
fn decimal_scale(knob: &Knob, step: f64) -> Option<f64> {
    let size = knob.low.abs().max(knob.high.abs());
    std::iter::successors(Some(1.0), |scale| Some(10.0 * scale))
        .take_while(|&scale: &f64| scale <= 1e22 && scale * size <= 1e15)
        .find(|scale| {
            [knob.low, step].iter().all(|&value| (value * scale).round() / scale == value)
        })
}
