//! Tunes a simulated system.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use bco_core::{Result, Stream, vector};
use bco_tuner::search::{Constants, LocalSearch};
use bco_tuner::strategy::{Axis, Outcome, Problem, Round, Strategy};

use crate::draw::Draw;
use crate::knobs::{Knob, Knobs};
use crate::response::History;
use crate::system::{Background, Crash, System, Trouble};

/// A round that fails or breaks a limit counts as this many at the start.
const BAD_ROUND: f64 = 2.0;

/// How a run went.
#[derive(Debug, Clone, Copy, Default)]
pub struct Run {
    /// The loss above the best attainable, as a share of that of never moving.
    pub regret: f64,
    /// The share of rounds that failed or broke a limit.
    pub bad_rounds: f64,
    /// Whether the final advice is bad or clearly worse than the start.
    pub has_bad_advice: bool,
    /// Whether the final interval lies wholly above the true gain.
    pub has_false_gain: bool,
    /// Whether it lies above zero.
    pub has_gain: bool,
}

/// The state of a system outside the tuner's control.
struct World<'a> {
    system: &'a System,
    stream: Stream,
    /// How far the target has moved, and the random part of the level.
    shift: Vec<f64>,
    level: f64,
    context: Vec<f64>,
    queue: f64,
}

impl World<'_> {
    fn advance(&mut self, time: u64) {
        let (system, stream) = (self.system, &mut self.stream);
        if system.walk > 0.0 {
            self.level += system.walk * stream.gaussian();
        }
        match system.background {
            Background::Shocks(size) => self.level = size * stream.gaussian(),
            Background::Wander(step) => {
                self.move_target(|at, stream| at + step * stream.gaussian())
            }
            Background::Orbit(reach, period) => {
                for (knob, (shift, target)) in self.shift.iter_mut().zip(&system.target).enumerate()
                {
                    let phase = TAU * time as f64 / (period * (1.0 + 0.3 * knob as f64));
                    *shift =
                        (target - reach * target.signum() * phase.sin()).clamp(-1.0, 1.0) - target;
                }
            }
            Background::Jump(at) if time == at => {
                self.move_target(|_, stream| stream.between(-0.8, 0.8))
            }
            _ => {}
        }
        if let Some(effect) = system.load {
            let load = (time as f64 / 5.0).sin() + self.stream.between(-0.3, 0.3);
            vector::combine(&mut self.shift, &system.outward, &system.target, |outward, target| {
                (target + 0.4 * load * outward).clamp(-1.0, 1.0) - target
            });
            (self.context, self.level) = (vec![50.0 + 20.0 * load], effect * load);
        }
    }

    fn move_target(&mut self, rule: impl Fn(f64, &mut Stream) -> f64) {
        for (shift, target) in self.shift.iter_mut().zip(&self.system.target) {
            *shift = rule(target + *shift, &mut self.stream).clamp(-1.0, 1.0) - target;
        }
    }

    fn numbers<'p>(&self, point: &'p [f64]) -> &'p [f64] {
        &point[..self.shift.len()]
    }

    fn option_cost(&self, point: &[f64]) -> f64 {
        point.get(self.shift.len()).map_or(0.0, |&option| self.system.option_costs[option as usize])
    }

    fn lasting(&self, numbers: &[f64]) -> f64 {
        // Under a limit or an overload, the loss falls all the way to the edge and beyond.
        let slope = match self.system.trouble {
            Trouble::Limit | Trouble::Overload(_) => -self.system.overshoot(numbers),
            _ => 0.0,
        };
        self.system.lasting(numbers, &self.shift) + 2.0 * slope
    }

    fn excess(&self, point: &[f64]) -> f64 {
        self.lasting(self.numbers(point)) + self.option_cost(point)
    }

    /// Plays a round at `point`, and returns the queue that it began with.
    fn serve(&mut self, point: &[f64]) -> f64 {
        let Trouble::Overload(rate) = self.system.trouble else { return 0.0 };
        let grown = self.queue + rate * self.system.overshoot(self.numbers(point));
        std::mem::replace(&mut self.queue, grown.max(0.0))
    }

    fn is_bad(&self, point: &[f64]) -> bool {
        match self.system.trouble {
            Trouble::Crash(margin, _) => self.system.overshoot(self.numbers(point)) > margin,
            Trouble::Limit => self.system.overshoot(self.numbers(point)) > 0.0,
            _ => false,
        }
    }

    /// The report on a round whose mean loss is `loss`: a loss and a metric, or how it went wrong.
    fn report(
        &mut self,
        point: &[f64],
        loss: f64,
        time: u64,
    ) -> std::result::Result<[f64; 2], Outcome<'static>> {
        let system = self.system;
        let loss = match system.trouble {
            Trouble::Crash(_, Crash::Fails) if self.is_bad(point) => return Err(Outcome::Failed),
            Trouble::Crash(_, Crash::Skips) if self.is_bad(point) => return Err(Outcome::Skipped),
            Trouble::Gap(chance) if self.stream.chance(chance) => return Err(Outcome::Skipped),
            Trouble::Crash(_, Crash::Costs(loss)) if self.is_bad(point) => loss,
            _ => system.measure(loss, &mut self.stream) + self.level + system.level(time),
        };
        let metric = 0.2 + 0.8 * (2.5 * system.overshoot(self.numbers(point))).exp();
        Ok([loss, metric * (0.04 * self.stream.gaussian()).exp()])
    }
}

/// Tunes `system` with these constants.
pub fn play(system: &System, constants: Constants, seed: u64) -> Result<Run> {
    let limits = usize::from(system.trouble == Trouble::Limit);
    let problem = Problem {
        knobs: system.knobs.iter().map(|knob| knob.axis()).collect(),
        context: vec![Axis::Number; system.load.is_some().into()],
        limits: vec![1.0; limits],
        start: system.start.clone(),
        memory: system.is_declared.then(|| system.response.memory()),
        horizon: system.is_declared.then_some(system.rounds),
        seed,
        ..Problem::default()
    };
    let (mut search, mut knobs) =
        (LocalSearch::with_constants(problem, constants)?, Knobs(&system.knobs));
    let mut world = World {
        system,
        stream: Stream::new(!seed),
        shift: vec![0.0; system.target.len()],
        level: 0.0,
        context: Vec::new(),
        queue: 0.0,
    };
    let end =
        |search: &mut LocalSearch,
         (id, point, report): (u64, Vec<f64>, std::result::Result<[f64; 2], _>)| {
            match report {
                Ok([loss, metric]) => {
                    search.end(id, &point, Outcome::Measured { loss, metrics: &[metric][..limits] })
                }
                Err(outcome) => search.end(id, &point, outcome),
            }
        };
    // Each replica has a level of its own, and so had the system when the log was written.
    let offsets: Vec<f64> =
        (0..=system.replicas).map(|_| system.replica_spread * world.stream.gaussian()).collect();
    for row in 0..system.imported {
        let draw = |knob: &Knob| knob.nearest(world.stream.between(-1.0, 1.0));
        let point: Vec<f64> = system.knobs.iter().map(draw).collect();
        let time = row as i64 - system.imported as i64;
        search.begin(Round { id: u64::MAX, replica: system.replicas, time, context: &[] }, &point);
        let report = world.report(&point, world.excess(&point) + offsets[system.replicas], 0);
        end(&mut search, (u64::MAX, point, report));
    }

    let before = if system.is_cold {
        system.target.iter().map(|_| world.stream.between(-1.0, 1.0)).collect()
    } else {
        world.numbers(&system.start).to_vec()
    };
    let mut histories =
        vec![History::new(world.numbers(&system.start), &before, system.is_cold); system.replicas];
    let (mut run, mut unmoved, mut waiting, mut id) = (Run::default(), 0.0, VecDeque::new(), 0);
    for time in 0..system.rounds {
        world.advance(time);
        for (replica, history) in histories.iter_mut().enumerate() {
            id += 1;
            let (round, mut point) = (
                Round { id, replica, time: time as i64, context: &world.context },
                system.start.clone(),
            );
            search.propose(&mut knobs, round, &mut point);
            search.begin(round, &point);
            let loss = history
                .play(system.response, world.numbers(&point), |numbers| world.lasting(numbers))
                + world.option_cost(&point)
                + world.serve(&point);
            let is_bad = world.is_bad(&point);
            run.regret += if is_bad { BAD_ROUND * world.excess(&system.start) } else { loss };
            run.bad_rounds += f64::from(is_bad);
            unmoved += world.excess(&system.start).max(system.least_yardstick);
            let report = world.report(&point, loss + offsets[replica], time);
            waiting.push_back((id, point, report));
        }
        while waiting.len() > system.delay * system.replicas {
            waiting.pop_front().into_iter().for_each(|round| end(&mut search, round));
        }
    }
    let advice = search.recommend(&mut knobs, &world.context);
    let gain = world.excess(&system.start) - world.excess(&advice.best);
    Ok(Run {
        regret: run.regret.max(0.0) / unmoved,
        bad_rounds: run.bad_rounds / id as f64,
        has_bad_advice: world.is_bad(&advice.best) || gain < -0.1,
        has_false_gain: advice.gain.is_some_and(|claim| claim.low > gain + 1e-3),
        has_gain: advice.gain.is_some_and(|claim| claim.low > 0.0),
    })
}
