//! [`Auto`] as a [`Strategy`]. It ignores context and limits, and takes a choice for a whole number.

use std::iter::zip;

use bco_core::set::BoxSet;
use bco_core::{Learner, Result, Stream, child_seed};
use serde::{Deserialize, Serialize};

use super::{Axis, Domain, Interval, Outcome, Problem, Recommendation, Round, Strategy};
use crate::Auto;

/// The chance that a discrete knob tries a neighbour which may well be better.
const DITHER: f64 = 0.5;

/// [`Auto`] on the cube of positions.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Adapter {
    axes: Vec<Axis>,
    auto: Auto<BoxSet>,
    dither: Stream,
    /// The point that is being held, and the number of the proposal that it came from.
    target: (Vec<f64>, u64),
    asked: Vec<f64>,
}

fn to_cube(axes: &[Axis], point: &[f64]) -> Vec<f64> {
    let convert = |(axis, &at): (&Axis, &f64)| match *axis {
        Axis::Number => at,
        Axis::Choice { options } => (2.0 * at / (options - 1) as f64 - 1.0).min(3.0),
    };
    zip(axes, point).map(convert).collect()
}

fn from_cube(axes: &[Axis], domain: &mut impl Domain, point: &[f64]) -> Vec<f64> {
    let convert = |(axis, &at): (&Axis, &f64)| match *axis {
        Axis::Number => at,
        Axis::Choice { options } => (at + 1.0) / 2.0 * (options - 1) as f64,
    };
    let mut point: Vec<f64> = zip(axes, point).map(convert).collect();
    domain.project(&mut point);
    point
}

impl Adapter {
    fn spacing(&self, domain: &impl Domain, axis: usize, at: f64) -> f64 {
        match self.axes[axis] {
            Axis::Number => domain.spacing(axis, at),
            Axis::Choice { options } => 2.0 / (options - 1) as f64,
        }
    }

    fn retarget(&mut self, domain: &mut impl Domain) {
        let (proposal, number) = self.auto.proposal();
        let mut point = to_cube(&self.axes, &from_cube(&self.axes, domain, proposal));
        for (axis, at) in point.iter_mut().enumerate() {
            let spacing = self.spacing(domain, axis, *at);
            if spacing > 0.0 {
                let step = if self.dither.uniform() < 0.5 { -spacing } else { spacing };
                let is_at_end = *at * step.signum() > 1.0 - 1e-12;
                let neighbour = if is_at_end { *at - step } else { *at + step };
                if self.dither.uniform() < DITHER * self.auto.promise(axis, *at, neighbour) {
                    *at = neighbour;
                }
            }
        }
        self.target = (from_cube(&self.axes, domain, &point), number);
    }
}

impl Strategy for Adapter {
    const SNAPSHOT: &'static str = "adapter-1";

    fn new(problem: Problem) -> Result<Self> {
        let Problem { knobs: axes, start, earlier_best, memory, horizon, seed, .. } = problem;
        let start = earlier_best.unwrap_or(start);
        let auto = Auto::new(BoxSet::cube(axes.len(), -1.0, 1.0)?, memory.as_ref(), horizon, seed)?
            .starting_at(&to_cube(&axes, &start))?;
        let (dither, target) = (Stream::new(child_seed(seed, 0)), (start, auto.proposal().1));
        Ok(Self { axes, auto, dither, target, asked: Vec::new() })
    }

    fn propose(&mut self, domain: &mut impl Domain, round: Round<'_>, point: &mut [f64]) {
        if round.time == 0 {
            let spacing = (0..point.len()).map(|axis| self.spacing(domain, axis, 0.0)).collect();
            self.auto = self.auto.clone().with_spacing(spacing);
        }
        if self.auto.proposal().1 != self.target.1 {
            self.retarget(domain);
        }
        point.copy_from_slice(&self.target.0);
    }

    fn begin(&mut self, _: Round<'_>, point: &[f64]) {
        point.clone_into(&mut self.asked);
    }

    fn end(&mut self, _: u64, applied: &[f64], outcome: Outcome<'_>) {
        // A loss on the way to the target says little about the lasting loss anywhere.
        let is_on_the_way = self.auto.proposal().1 == self.target.1
            && applied == self.asked
            && zip(applied, &self.target.0).any(|(a, b)| (a - b).abs() > 1e-9);
        let loss = match outcome {
            Outcome::Measured { loss, .. } if !is_on_the_way => Some(loss),
            _ => None,
        };
        self.auto.decide(&());
        let observed = self.auto.observe_at(&to_cube(&self.axes, applied), loss);
        observed.expect("the tuner has checked the point and the loss");
    }

    fn recommend(&self, domain: &mut impl Domain, _: &[f64]) -> Recommendation {
        let best = from_cube(&self.axes, domain, &self.auto.best());
        let spread = (0..best.len()).map(|axis| self.auto.spread(axis)).collect();
        Recommendation { best, gain: None, further_gain: None, spread }
    }

    fn compare(&self, _: &[f64], _: &[f64], _: &[Vec<f64>]) -> Option<Vec<Interval>> {
        None
    }
}
