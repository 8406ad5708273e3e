//! Chooses a process's hyperparameters by coordinate search on their posterior density.

use std::iter::zip;

use super::Process;
use super::hyperparameters::{FILTER_WEIGHTS, Hyperparameters, Name, Name::*, OFF, heavy_tailed};
use super::warp::Warp;
use crate::search::Mechanism;
use crate::search::evidence::{Evidence, MANY_KNOBS};
use crate::strategy::Axis;

/// The first trial moves a logarithm by this much.
pub(super) const STEP: f64 = 0.7;

/// Weights of the memory filters that coordinate search would not find its way to: a delay, a lag, a
/// long lag, a reversal, and no memory.
const MEMORIES: [[f64; 3]; 5] =
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.7, 1.0, 0.0], [0.0; 3]];

#[derive(Clone, Copy)]
enum Coordinate {
    Named(Name),
    Relevance(usize),
}

/// One pass over the hyperparameters.
pub(super) struct Sweep<'a> {
    pub process: &'a mut Process,
    pub evidence: &'a Evidence,
    /// The objective at the present hyperparameters.
    pub cost: f64,
    /// The rounds that the evidence spans, and those of a mean row.
    pub duration: f64,
    row_rounds: f64,
}

impl Process {
    /// Centres the model on `centre` and improves its hyperparameters.
    pub(super) fn fit(&mut self, evidence: &Evidence, centre: &[f64]) {
        (self.seen, self.unfitted) = (evidence.len(), 0);
        self.frame.follow(evidence, centre, self.constants.zoom);
        self.frame.coarseness.copy_from_slice(&self.coarseness);
        let mut values = std::mem::take(&mut self.scratch);
        values.clear();
        values.extend(evidence.rows().filter_map(|row| self.value(row).get()));
        // Early on, the differences between rounds are mostly those between points.
        let maturity = (evidence.len() as f64 / 40.0).min(1.0);
        // Later, or once most rows all but tie, an exact loss gets the noise that is not worth minding. Its warp
        // would otherwise flatten all but the best points, and with them the gain over the start.
        let has_converged =
            maturity == 1.0 && Warp::around(&mut values, 0.0).unit < 0.01 * evidence.negligible();
        let is_late = has_converged || 4 * evidence.len() >= 3 * evidence.capacity;
        let noise =
            (evidence.jitter() * maturity).max(if is_late { evidence.negligible() } else { 0.0 });
        self.warp = Warp::around(&mut values, if self.metric.is_none() { noise } else { 0.0 });
        let (rows, has_varied) = (values.len(), values.first() != values.last());
        (self.scratch, self.frame.is_flat) = (values, evidence.len() > rows.min(1) && !has_varied);

        let cost = self.cost(evidence);
        if rows > 2 && has_varied {
            let duration = self.frame.duration;
            // A log that comes all at once has had no earlier fits to build on.
            let sweeps = if self.is_fitted || rows < 10 { 1 } else { 4 };
            let row_rounds = (duration / rows as f64).max(1.0);
            let mut sweep = Sweep { process: self, evidence, cost, duration, row_rounds };
            (0..sweeps).for_each(|_| sweep.run());
            self.is_fitted = true;
            self.condition_afresh(evidence);
        }
        self.posterior.solve_weights();
    }

    /// The negative logarithm of the hyperparameters' posterior density, up to a constant.
    fn cost(&mut self, evidence: &Evidence) -> f64 {
        self.condition_afresh(evidence);
        let relevance = |log: &f64| heavy_tailed(log / self.constants.relevance_width);
        self.posterior.misfit() - self.log_jacobian
            + self.hyper.implausibility(&self.expected, &self.constants, self.frame.unit)
            + self.frame.relevance.iter().map(relevance).sum::<f64>()
    }
}

impl Sweep<'_> {
    fn run(&mut self) {
        let layout = &self.evidence.layout;
        self.fit_level();
        if self.process.hyper.optional_terms() > 0 {
            self.search(Noise, STEP);
        }
        [Knee, Curvature, Roughness, Length].into_iter().for_each(|name| self.search(name, STEP));
        if !layout.context.is_empty() || layout.knobs.iter().any(|&axis| axis != Axis::Number) {
            self.search(Coupling, STEP);
        }
        if layout.filters > 0 {
            self.fit_memory();
        }
        let axes = self.process.frame.relevance.len();
        if (2..=MANY_KNOBS).contains(&axes) {
            (0..axes).for_each(|axis| self.search_along(Coordinate::Relevance(axis), 0.5 * STEP));
        }
    }

    pub fn uses(&self, mechanism: Mechanism) -> bool {
        self.process.constants.uses(mechanism)
    }

    /// The logarithm of a mean row's noise, at about which an optional term is first tried.
    pub fn row_noise(&self) -> f64 {
        self.process.hyper[Noise] - 0.5 * self.row_rounds.ln()
    }

    /// Fits the noise, and turns each optional term on or off.
    fn fit_level(&mut self) {
        let (layout, rows) = (&self.evidence.layout, &self.evidence.summaries);
        let has_replicas = rows.iter().any(|row| row.replica != rows[0].replica);
        self.search(Disturbance, STEP);

        let noise = self.row_noise();
        let optional = [
            (ReplicaLevel, Mechanism::ReplicaLevel, has_replicas, noise),
            (Season, Mechanism::Season, true, noise + STEP),
            (LagSlope, Mechanism::LagSlope, layout.filters > 0, noise + 1.0),
        ];
        for (name, mechanism, applies, first_trial) in optional {
            // Until now the noise has had to explain the term, or else, if it is a trend, the knobs have.
            let (large, short, long) =
                (2.5 - self.process.hyper[Disturbance], 6.0 * self.row_rounds, 2.0 * self.duration);
            let trials: &[_] = match name {
                Season => &[(first_trial, short), (large, short), (large, long)],
                _ => &[(first_trial, short)],
            };
            let turn_on = |&(size, season_length): &(f64, f64)| {
                move |hyper: &mut Hyperparameters| {
                    (hyper[name], hyper[Noise]) = (size, hyper[Noise] - 0.3);
                    if name == Season {
                        hyper[SeasonLength] = season_length.ln();
                    }
                }
            };
            let is_on = if self.process.hyper.is_on(name) {
                !self.attempt(|hyper| hyper[name] = OFF)
            } else {
                applies
                    && self.uses(mechanism)
                    && self.process.len() > 4
                    && trials.iter().any(|trial| self.attempt(turn_on(trial)))
            };
            if is_on {
                self.search(name, STEP);
            }
        }
        if self.process.hyper.is_on(Season) {
            self.search(SeasonLength, 0.5 * STEP);
            self.search(SlopeDrift, STEP);
        }
        if self.uses(Mechanism::Cycle) {
            self.fit_cycle();
        }
    }

    fn fit_memory(&mut self) {
        for weights in
            MEMORIES.into_iter().take(if self.process.len() > 6 { MEMORIES.len() } else { 0 })
        {
            self.attempt(|hyper| {
                zip(FILTER_WEIGHTS, weights).for_each(|(name, weight)| hyper[name] = weight);
                (hyper[Carryover], hyper[Disturbance]) = (0.0, hyper[Disturbance] - 0.5 * STEP);
            });
        }
        if self.process.metric.is_none() && self.uses(Mechanism::Carryover) {
            self.search(Carryover, 0.2);
        }
        FILTER_WEIGHTS.into_iter().for_each(|name| self.search(name, 0.2));
    }

    fn change(&mut self, change: impl FnOnce(&mut Hyperparameters)) {
        change(&mut self.process.hyper);
        self.cost = self.process.cost(self.evidence);
    }

    /// Keeps a change if it lowers the cost.
    pub fn attempt(&mut self, change: impl FnOnce(&mut Hyperparameters)) -> bool {
        let old = (self.process.hyper, self.cost);
        self.change(change);
        let is_better = self.cost < old.1;
        if !is_better {
            (self.process.hyper, self.cost) = old;
        }
        is_better
    }

    pub fn search(&mut self, name: Name, step: f64) {
        self.search_along(Coordinate::Named(name), step);
    }

    fn slot(&mut self, coordinate: Coordinate) -> &mut f64 {
        match coordinate {
            Coordinate::Named(name) => &mut self.process.hyper[name],
            Coordinate::Relevance(axis) => &mut self.process.frame.relevance[axis],
        }
    }

    /// The values past which a model explains the rows by declaring the knobs meaningless.
    fn bounds(&self, coordinate: Coordinate) -> (f64, f64) {
        let around = |name, reach| {
            (self.process.expected[name] - reach, self.process.expected[name] + reach)
        };
        match coordinate {
            Coordinate::Named(Carryover) => (0.0, 0.9),
            Coordinate::Named(SlopeDrift) => (-30.0, around(SlopeDrift, STEP).1),
            Coordinate::Named(name @ (Curvature | Roughness | Length)) => around(name, 2.5),
            Coordinate::Named(name @ (FastWeight | MiddleWeight | SlowWeight)) => around(name, 1.5),
            // With ties at the least loss, ever more compression of the rest would fit ever better.
            Coordinate::Named(Knee) => (-3.0, 30.0),
            Coordinate::Named(_) => (-30.0, 30.0),
            Coordinate::Relevance(_) => (-3.0, 2.0),
        }
    }

    /// Tries a step each way and then the bottom of the parabola through the three costs, and goes on
    /// while that lies far off.
    fn search_along(&mut self, coordinate: Coordinate, step: f64) {
        const MOST_STEPS: f64 = 3.0;
        let (start, middle, (least, most)) =
            (*self.slot(coordinate), self.cost, self.bounds(coordinate));
        let mut best = start;
        let mut try_at = |sweep: &mut Self, steps: f64| {
            let value = (start + steps * step).min(most).max(least);
            if value == start {
                return middle;
            }
            *sweep.slot(coordinate) = value;
            let cost = sweep.process.cost(sweep.evidence);
            if cost < sweep.cost {
                (sweep.cost, best) = (cost, value);
            }
            cost
        };
        let (above, below) = (try_at(self, 1.0), try_at(self, -1.0));
        let (slope, curvature) = ((above - below) / 2.0, above + below - 2.0 * middle);
        let steps = (-slope / curvature.max(1e-9)).clamp(-MOST_STEPS, MOST_STEPS);
        if middle + steps * (slope + 0.5 * curvature * steps) < self.cost - 0.1 {
            try_at(self, steps);
        }
        *self.slot(coordinate) = best;
        if (best - start).abs() > (MOST_STEPS - 0.1) * step && self.cost < middle - 2.0 {
            self.search_along(coordinate, step);
        }
    }
}
