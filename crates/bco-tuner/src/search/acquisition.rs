//! Finds the point of the trust region that scores least.
//!
//! The search needs nothing of the domain but its projection, so it serves steps, choices, relations
//! and any convex set alike.

use std::iter::zip;

use bco_core::{Stream, vector};

use super::buffer::Buffer;
use super::evidence::Evidence;
use super::model::{Criterion, Model};
use super::process::{LANES, Situation};
use crate::strategy::{Axis, Domain};

/// One step of a coarse knob, or a change of option, counts as at most this share of the radius.
const COARSE_STEP: f64 = 2.0 / 3.0;

/// What a search looks for, and where.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    pub situation: &'a Situation<'a>,
    pub criterion: Criterion,
    /// The trust region.
    pub centre: &'a [f64],
    pub radius: f64,
    pub generations: usize,
}

/// Scratch space for the search.
#[derive(Debug, Clone, Default)]
pub(super) struct Acquisition {
    /// Up to sixteen points, of which the first is the one that the others are compared with.
    points: Buffer<f64>,
    gradient: Buffer<f64>,
    direction: Buffer<f64>,
    /// The factor on each numeric knob's moves, so that a coarse one can move at all. It is zero for
    /// the other knobs.
    stretch: Buffer<f64>,
}

impl Acquisition {
    pub fn with_capacity(knobs: usize) -> Self {
        let [points, gradient, direction, stretch] =
            [LANES * knobs, knobs, knobs, knobs].map(Buffer::with_capacity);
        Self { points, gradient, direction, stretch }
    }

    /// Moves `best` to whichever scores least, of it and the points that were measured from `first_row` on.
    pub fn best_measured(
        &mut self,
        model: &mut Model,
        domain: &mut impl Domain,
        (situation, criterion): (&Situation<'_>, Criterion),
        first_row: usize,
        best: &mut [f64],
    ) {
        let mut rows = (first_row..model.evidence.len()).peekable();
        while rows.peek().is_some() {
            self.points.clear();
            self.points.extend_from_slice(best);
            while self.points.len() < LANES * best.len()
                && let Some(row) = rows.next().map(|index| model.evidence.row(index))
            {
                let at = self.points.len();
                self.points.extend_from_slice(row.point());
                if row.summary.loss.count == 0.0 || !domain.project(&mut self.points[at..]) {
                    self.points.truncate(at);
                }
            }
            let scores = model.scores(situation, &self.points, criterion);
            self.keep_best(&scores, scores[0], best);
        }
    }

    /// Moves `best` to the point after the first that scores least, if that is below `least`.
    fn keep_best(&self, scores: &[f64], mut least: f64, best: &mut [f64]) -> f64 {
        for (&score, point) in zip(scores, self.points.chunks_exact(best.len())).skip(1) {
            if score < least {
                least = score;
                best.copy_from_slice(point);
            }
        }
        least
    }

    /// Moves `best` to a point that scores less against it, by generations of random mutations. A
    /// `guess` joins the first generation.
    pub fn search(
        &mut self,
        model: &mut Model,
        domain: &mut impl Domain,
        goal: &Goal<'_>,
        stream: &mut Stream,
        guess: Option<&[f64]>,
        best: &mut [f64],
    ) {
        let (knobs, axes) = (best.len(), &model.evidence.layout.knobs);
        self.stretch.clear();
        self.stretch.extend((0..knobs).map(|knob| {
            let is_free = axes[knob] == Axis::Number && !domain.is_frozen(knob);
            let steps = || domain.spacing(knob, goal.centre[knob]) / (COARSE_STEP * goal.radius);
            if is_free { steps().max(1.0) } else { 0.0 }
        }));
        self.gradient.resize(knobs, 0.0);
        self.points.clear();
        self.points.extend_from_slice(best);
        if let Some(guess) = guess {
            self.points.extend_from_slice(guess);
            self.confine_last(axes, domain, goal);
            let scores = model.scores(goal.situation, &self.points, goal.criterion);
            self.keep_best(&scores, scores[0], best);
            self.points[..knobs].copy_from_slice(best);
        }

        let reach = (model.loss.unit() * (knobs as f64).sqrt()).min(goal.radius);
        let (mut least, mut staying) = (f64::INFINITY, f64::INFINITY);
        for generation in 0..goal.generations {
            // A probe's score has a local minimum near the reference, so its first generation must leave it.
            let is_wide = generation == 0 && goal.criterion.optimism > 0.0;
            model.loss.gradient(&model.evidence.layout, goal.situation, best, &mut self.gradient);
            self.points.truncate(knobs);
            for trial in 1..LANES {
                let length = reach * if is_wide { 0.15_f64 } else { 0.02 }.powf(stream.uniform());
                self.points.extend_from_slice(best);
                self.mutate_last(&model.evidence, trial, length, goal.radius, stream);
                self.confine_last(&model.evidence.layout.knobs, domain, goal);
            }
            let scores = model.scores(goal.situation, &self.points, goal.criterion);
            staying = scores[0];
            least = self.keep_best(
                &scores,
                if generation == 0 && !is_wide { staying } else { least },
                best,
            );
        }
        if staying <= least {
            best.copy_from_slice(&self.points[..knobs]);
        }
    }

    /// Moves the last point by about `length`, in one of five ways.
    fn mutate_last(
        &mut self,
        evidence: &Evidence,
        trial: usize,
        length: f64,
        radius: f64,
        stream: &mut Stream,
    ) {
        let knobs = self.stretch.len();
        let at = self.points.len() - knobs;
        let (earlier, point) = self.points.split_at_mut(at);
        let (reference, direction) = (&earlier[..knobs], &mut self.direction);
        direction.resize(knobs, 0.0);
        let length = match trial % 5 {
            // Downhill.
            0 => {
                direction.copy_from_slice(&self.gradient);
                -length
            }
            // Between two recent points, which have spread along the valleys.
            1 if evidence.len() > 2 => {
                let recent = evidence.len().min(2 * knobs + 8);
                let [a, b] = [(); 2]
                    .map(|()| evidence.row(evidence.len() - 1 - stream.index(recent)).point());
                vector::combine(direction, a, b, |a, b| a - b);
                length
            }
            // One knob alone.
            2 => {
                let (knob, sign) = (stream.index(knobs), stream.gaussian().signum());
                match (evidence.layout.knobs[knob], self.stretch[knob]) {
                    (Axis::Choice { options }, _) => point[knob] = stream.index(options) as f64,
                    (Axis::Number, stretch) if stretch > 1.0 => {
                        point[knob] += sign * stretch * COARSE_STEP * radius
                    }
                    (Axis::Number, _) => point[knob] += sign * radius * stream.uniform().powi(2),
                }
                return;
            }
            // Towards the reference, or away from it.
            3 if trial < 10 && point != reference => {
                let factor = (0.5 * stream.gaussian()).exp_m1();
                vector::combine(direction, point, reference, |at, from| factor * (at - from));
                vector::update(direction, &self.stretch, |step, stretch| step * stretch.min(1.0));
                return vector::add_scaled(point, 1.0, direction);
            }
            // At random.
            _ => {
                stream.fill_gaussian(direction);
                vector::update(direction, &self.stretch, |step, stretch| step * stretch);
                return vector::add_scaled(point, length / (knobs as f64).sqrt(), direction);
            }
        };
        vector::update(direction, &self.stretch, |step, stretch| step * stretch.min(1.0));
        let norm = vector::norm(direction);
        if norm.is_normal() {
            vector::add_scaled(point, length / norm, direction);
        }
    }

    /// Brings the last point into the trust region and the domain, or else drops it.
    fn confine_last(&mut self, axes: &[Axis], domain: &mut impl Domain, goal: &Goal<'_>) {
        let at = self.points.len() - axes.len();
        let (point, offset) = (&mut self.points[at..], &mut self.direction);
        offset.resize(axes.len(), 0.0);
        // The shares of the squared radius that the numbers and the choices take.
        let shares = |point: &[f64], offset: &mut [f64]| {
            vector::combine(offset, point, goal.centre, |at, centre| at - centre);
            let changed = zip(axes, &*offset)
                .filter(|&(axis, &offset)| *axis != Axis::Number && offset != 0.0)
                .count();
            vector::update(offset, &self.stretch, |offset, stretch| offset * stretch.min(1.0));
            let squares = vector::sum_by(offset, &self.stretch, |offset, stretch| {
                (offset / stretch.max(1.0)).powi(2)
            });
            (squares / (goal.radius * goal.radius), changed as f64 * COARSE_STEP * COARSE_STEP)
        };
        let (numbers, choices) = shares(point, offset);
        if numbers + choices > 1.0 && numbers > 0.0 {
            vector::add_scaled(point, ((1.0 - choices).max(0.0) / numbers).sqrt() - 1.0, offset);
        }
        // Rounding may take it a little outside.
        let is_near = |(numbers, choices): (f64, f64)| numbers + choices < 1.5;
        if !(domain.project(point) && is_near(shares(point, offset))) {
            self.points.truncate(at);
        }
    }
}
