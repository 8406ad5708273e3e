//! The origin and units of a process's inputs. They follow the data, but stay fixed between fits.

use std::iter::zip;

use bco_core::{Result, check};
use serde::{Deserialize, Serialize};

use crate::search::evidence::{Evidence, Layout};
use crate::search::summary::Mean;
use crate::strategy::Axis;

/// Finer probes than this would gain nothing that matters, and meet rounding errors.
const LEAST_UNIT: f64 = 1e-3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Frame {
    /// For each knob and then each context, the origin and the unit.
    pub centre: Vec<f64>,
    pub units: Vec<f64>,
    /// The logarithm of a fitted factor on each of them.
    pub relevance: Vec<f64>,
    /// The unit of the numeric knobs.
    pub unit: f64,
    /// For each knob, the distance between its neighbouring values, up to 1.
    pub coarseness: Vec<f64>,
    /// The time of the oldest row, and the rounds that the rows span.
    pub first_time: f64,
    pub duration: f64,
    /// Whether the rows have no two values that differ, so that nothing supports a slope or a bowl.
    pub is_flat: bool,
}

impl Frame {
    pub fn new(layout: &Layout) -> Self {
        let axes = layout.axes().count();
        Self {
            centre: vec![0.0; axes],
            units: vec![1.0; axes],
            relevance: vec![0.0; axes],
            unit: 1.0,
            coarseness: vec![0.0; layout.knobs.len()],
            first_time: 0.0,
            duration: 1.0,
            is_flat: false,
        }
    }

    pub fn check(&self, layout: &Layout) -> Result<()> {
        check::length("the knobs' steps", &self.coarseness, layout.knobs.len())?;
        [&self.centre, &self.units, &self.relevance].into_iter().try_for_each(|values| {
            check::length("the model's frame", values, layout.axes().count())
        })
    }

    /// Moves the origin to `centre`. The knobs' unit shrinks as the points gather, so that one prior
    /// serves at every scale.
    pub fn follow(&mut self, evidence: &Evidence, centre: &[f64], zoom: f64) {
        let (layout, knobs) = (&evidence.layout, centre.len());
        let mut squared = Mean::default();
        for row in evidence.rows() {
            let pairs = zip(&layout.knobs, zip(row.point(), centre));
            let numeric = pairs.filter(|(axis, _)| **axis == Axis::Number);
            let sum: f64 = numeric.map(|(_, (at, centre))| (at - centre).powi(2)).sum();
            // Staying at the centre is no sign that the points have gathered.
            if sum > 0.0 {
                squared.merge(Mean::of(sum));
            }
        }
        let spread = (squared.value / knobs as f64).sqrt();
        let is_spread_known = evidence.len() > knobs && spread > 0.0;
        self.unit = if is_spread_known { (zoom * spread).clamp(LEAST_UNIT, 1.0) } else { 1.0 };
        self.centre[..knobs].copy_from_slice(centre);
        for (index, axis) in layout.axes().enumerate() {
            self.units[index] = match (axis, index.checked_sub(knobs)) {
                (Axis::Choice { .. }, _) => 1.0,
                (Axis::Number, None) => self.unit,
                (Axis::Number, Some(context)) => {
                    let values = || evidence.rows().map(|row| row.context()[context]);
                    let mean = values().collect::<Mean>().value;
                    let deviation = values().map(|value| (value - mean).abs()).collect::<Mean>();
                    self.centre[index] = mean;
                    let units = [2.0 * deviation.value, mean.abs()];
                    units.into_iter().find(|unit| unit.is_normal()).unwrap_or(1.0)
                }
            };
        }
        let times = evidence.summaries.iter().map(|row| row.time.value);
        self.first_time = times.clone().reduce(f64::min).unwrap_or(0.0);
        self.duration = times.fold(self.first_time, f64::max) - self.first_time + 1.0;
    }
}
