//! A strategy that learns nothing, and notes all that it is told.

use bco_core::{Result, Stream};
use bco_tuner::strategy::{Domain, Interval, Outcome, Problem, Recommendation, Round, Strategy};
use serde::{Deserialize, Serialize};

/// With this seed it proposes the top of every range after the first round, and otherwise random points.
pub const CLIMB: u64 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scripted {
    pub problem: Problem,
    /// A line for each call of `begin` and `end`.
    pub calls: Vec<String>,
    pub applied: Vec<Vec<f64>>,
    losses: Vec<(f64, Vec<f64>)>,
    stream: Stream,
}

fn around(estimate: f64, margin: f64) -> Interval {
    Interval { estimate, low: estimate - margin, high: estimate + margin }
}

impl Strategy for Scripted {
    const SNAPSHOT: &'static str = "scripted";

    fn new(problem: Problem) -> Result<Self> {
        let stream = Stream::new(problem.seed);
        Ok(Self { problem, calls: Vec::new(), applied: Vec::new(), losses: Vec::new(), stream })
    }

    fn propose(&mut self, domain: &mut impl Domain, round: Round<'_>, point: &mut [f64]) {
        match (round.time, self.problem.seed) {
            (0, _) => point.copy_from_slice(&self.problem.start),
            (_, CLIMB) => point.fill(1.0),
            _ => point.fill_with(|| 3.0 * self.stream.uniform() - 1.2),
        }
        domain.project(point);
    }

    fn begin(&mut self, Round { id, replica, time, context }: Round<'_>, _: &[f64]) {
        self.calls.push(format!("begin {} r{replica} t{time} {context:?}", id as i64));
    }

    fn end(&mut self, id: u64, applied: &[f64], outcome: Outcome<'_>) {
        self.applied.push(applied.into());
        self.calls.push(match outcome {
            Outcome::Measured { loss, metrics } => {
                self.losses.push((loss, applied.into()));
                format!("end {} {loss} {metrics:?}", id as i64)
            }
            other => format!("end {} {other:?}", id as i64),
        });
    }

    /// The point of the least loss, whose gain is its fall from the first loss, give or take 1.
    /// The last loss is taken as the further gain.
    fn recommend(&self, domain: &mut impl Domain, _: &[f64]) -> Recommendation {
        let least = self.losses.iter().min_by(|a, b| a.0.total_cmp(&b.0));
        let mut best = least.map_or(&self.problem.start, |(_, point)| point).clone();
        domain.project(&mut best);
        let gain = least.map(|(loss, _)| around(self.losses[0].0 - loss, 1.0));
        let further_gain = self.losses.last().map(|(loss, _)| loss.abs());
        Recommendation { spread: Some(vec![0.1; best.len()]), best, gain, further_gain }
    }

    /// The loss is taken to be the sum of the coordinates, give or take 0.25.
    fn compare(&self, _: &[f64], base: &[f64], points: &[Vec<f64>]) -> Option<Vec<Interval>> {
        let rise =
            |point: &Vec<f64>| around(point.iter().sum::<f64>() - base.iter().sum::<f64>(), 0.25);
        (!self.losses.is_empty()).then(|| points.iter().map(rise).collect())
    }
}
