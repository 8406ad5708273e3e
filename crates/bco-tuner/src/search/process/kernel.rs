//! The prior mean and covariance of a list of inputs. `docs/learner.md` gives the equations.

use std::iter::zip;
use std::ops::Range;

use bco_core::vector;

use super::frame::Frame;
use super::lanes::{LANES, Lanes, decay, lanes, matern, weighted_sum};
use super::terms::{HARMONICS, Terms};
use crate::search::buffer::Buffer;
use crate::search::evidence::{Layout, MANY_KNOBS, Row};
use crate::search::summary::Mean;
use crate::strategy::Axis;

/// The squared length of the vector that stands for an option.
const OPTION_WEIGHT: f64 = 0.25;

/// Where and when a value is measured or predicted.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub point: &'a [f64],
    /// Empty for the lasting value.
    pub lags: &'a [f64],
    pub context: &'a [f64],
    pub replica: usize,
    /// With a count of zero, any cycle is averaged out.
    pub time: Mean,
}

impl<'a> From<Row<'a>> for Site<'a> {
    fn from(row: Row<'a>) -> Self {
        let (replica, time) = (row.summary.replica, row.summary.time);
        Self { point: row.point(), lags: row.lags(), context: row.context(), replica, time }
    }
}

/// What the kernel needs of an input, besides its vectors.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Input {
    pub mean: f64,
    pub noise: f64,
    squared_norm: f64,
    /// The sum of the numeric knobs, and of their squares.
    sum: f64,
    bowl: f64,
    /// The rounds since the oldest row.
    time: f64,
    replica: f64,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Kernel {
    pub terms: Terms,
    numeric_knobs: usize,
    /// The factor on each knob and context, and the squared one on each choice among them.
    factors: Buffer<f64>,
    choice_weights: Buffer<f64>,

    pub inputs: Buffer<Input>,
    /// For each input in turn: its scaled numeric knobs and contexts, its options, and the features of its level.
    numbers: Buffer<f64>,
    choices: Buffer<f64>,
    features: Buffer<f64>,
    /// The vectors of up to sixteen inputs, transposed.
    batch: Buffer<Lanes>,
}

impl Kernel {
    /// The lengths of an input's numbers, options and features, at most.
    pub fn widths(layout: &Layout) -> [usize; 3] {
        let numbers = layout.axes().filter(|&axis| axis == Axis::Number).count();
        let lagged = layout.filters.min(1) * layout.knobs.len();
        [numbers, layout.axes().count() - numbers, 2 * HARMONICS + 1 + lagged]
    }

    pub fn with_capacity(layout: &Layout, inputs: usize) -> Self {
        let widths = Self::widths(layout);
        let [numbers, choices, features] =
            widths.map(|width| Buffer::with_capacity(inputs * width));
        Self {
            factors: Buffer::with_capacity(widths[0] + widths[1]),
            choice_weights: Buffer::with_capacity(widths[1]),
            inputs: Buffer::with_capacity(inputs),
            numbers,
            choices,
            features,
            batch: Buffer::with_capacity(widths.iter().sum()),
            ..Self::default()
        }
    }

    /// Takes new terms and a new frame, and drops the inputs.
    pub fn reset(&mut self, terms: Terms, frame: &Frame, layout: &Layout) {
        self.truncate(0);
        self.terms = terms;
        self.numeric_knobs = layout.knobs.iter().filter(|&&axis| axis == Axis::Number).count();
        self.factors.clear();
        self.factors
            .extend(zip(&frame.relevance, &frame.units).map(|(log, unit)| log.exp() / unit));
        self.choice_weights.clear();
        let choices = zip(layout.axes(), &*self.factors).filter(|(axis, _)| *axis != Axis::Number);
        self.choice_weights.extend(choices.map(|(_, factor)| OPTION_WEIGHT * factor * factor));
    }

    pub fn len(&self) -> usize {
        self.inputs.len()
    }

    pub fn truncate(&mut self, inputs: usize) {
        let length = self.len().max(1);
        for vectors in [&mut self.numbers, &mut self.choices, &mut self.features] {
            let width = vectors.len() / length;
            vectors.truncate(width * inputs);
        }
        self.inputs.truncate(inputs);
    }

    /// Adds the mean of `count` measurements as an input.
    pub fn push(&mut self, frame: &Frame, layout: &Layout, site: Site<'_>, count: f64) {
        let mut input = self.push_knobs(frame, layout, site);
        let (terms, knobs) = (&self.terms, site.point.len());
        input.squared_norm = input.bowl + self.choice_weights.iter().sum::<f64>();
        for (index, (axis, &at)) in zip(knobs.., zip(&layout.context, site.context)) {
            if *axis != Axis::Number {
                self.choices.push(if at.is_nan() { -1.0 } else { at });
                continue;
            }
            let standard = (at - frame.centre[index]) / frame.units[index];
            let standard = if at.is_nan() { 0.0 } else { standard.clamp(-1e3, 1e3) };
            let scaled = standard * frame.units[index] * self.factors[index];
            input.squared_norm += scaled * scaled;
            self.numbers.push(scaled);
        }
        input.time = site.time.value - frame.first_time;
        if terms.cycle > 0.0 {
            terms.push_waves(Mean { value: input.time, ..site.time }, &mut self.features);
        }
        if terms.warm_up > 0.0 {
            self.features.push(terms.warm_up_left(site.time));
        }
        if terms.lag_slope > 0.0 {
            let lag = |knob| site.lags.get(knobs + knob).unwrap_or(&0.0) * self.factors[knob];
            self.features.extend((0..knobs).map(|knob| terms.lag_slope * lag(knob)));
        }
        // The second part is what rounding may take from the input's variance.
        let noise =
            terms.noise / count + 1e-10 * (terms.constant + terms.bowl * input.bowl * input.bowl);
        self.inputs.push(Input { replica: site.replica as f64, noise, ..input });
    }

    /// Adds the point that the system feels, and returns the part of the input that depends on it alone.
    fn push_knobs(&mut self, frame: &Frame, layout: &Layout, site: Site<'_>) -> Input {
        let (first, knobs) = (self.numbers.len(), site.point.len());
        self.numbers.extend(zip(site.point, &frame.centre).map(|(at, centre)| at - centre));
        let offsets = &mut self.numbers[first..];
        for (lags, weight) in zip(site.lags.chunks_exact(knobs), self.terms.filter_weights) {
            vector::add_scaled(offsets, weight, lags);
        }
        vector::update(offsets, &self.factors[..knobs], |offset, factor| offset * factor);
        if self.numeric_knobs < knobs {
            for (knob, _) in
                layout.knobs.iter().enumerate().filter(|(_, axis)| **axis != Axis::Number)
            {
                self.choices.push(site.point[knob]);
                offsets[knob] = 0.0;
            }
        }
        let (sum, bowl) = (vector::sum(offsets), vector::dot(offsets, offsets));
        let coarse =
            vector::sum_by(offsets, &frame.coarseness, |offset, share| share * offset * offset);
        let outward = vector::dot(offsets, &frame.centre[..knobs]);
        if self.numeric_knobs < knobs {
            let mut kept = first;
            for knob in (0..knobs).filter(|&knob| layout.knobs[knob] == Axis::Number) {
                self.numbers[kept] = self.numbers[first + knob];
                kept += 1;
            }
            self.numbers.truncate(kept);
        }
        let mean = self.terms.curvature * (bowl - coarse) + 2.0 * self.terms.inward_pull * outward;
        Input { mean, sum, bowl, ..Input::default() }
    }

    /// Sets `out[i]` to the covariances of input i with each of `batch`, which has up to sixteen.
    pub fn covariances(&mut self, batch: Range<usize>, out: &mut [Lanes]) {
        let length = self.len();
        let member = |lane: usize| (batch.start + lane).min(batch.end - 1);
        self.batch.clear();
        let widths = [&self.numbers, &self.choices, &self.features].map(|vectors| {
            let width = vectors.len() / length;
            self.batch
                .extend((0..width).map(|axis| lanes(|lane| vectors[member(lane) * width + axis])));
            width
        });
        let field = |get: fn(&Input) -> f64| lanes(|lane| get(&self.inputs[member(lane)]));
        let norms = field(|input| input.squared_norm);
        let (sums, bowls) = (field(|input| input.sum), field(|input| input.bowl));
        let (times, replicas) = (field(|input| input.time), field(|input| input.replica));
        let (numbers, rest) = self.batch.split_at(widths[0]);
        let (choices, features) = rest.split_at(widths[1]);
        let terms = self.terms;

        vector::dispatch(
            LANES,
            #[inline(always)]
            || {
                for (index, (input, out)) in zip(&*self.inputs, out).enumerate() {
                    let own_numbers = &self.numbers[index * widths[0]..][..widths[0]];
                    let (own_knobs, own_context) = own_numbers.split_at(self.numeric_knobs);
                    let (of_knobs, squares) = products(own_knobs, numbers);
                    let mut of_rest = weighted_sum(own_context, &numbers[own_knobs.len()..]);
                    let own_choices =
                        zip(&self.choices[index * widths[1]..], &*self.choice_weights);
                    for ((&own, &weight), others) in zip(own_choices, choices) {
                        of_rest = lanes(|lane| of_rest[lane] + when(own == others[lane], weight));
                    }
                    let mut sum =
                        weighted_sum(&self.features[index * widths[2]..][..widths[2]], features);
                    for lane in 0..LANES {
                        let inner = of_knobs[lane] + of_rest[lane];
                        let squared = input.squared_norm + norms[lane] - 2.0 * inner;
                        let shape = inner * (1.0 + terms.interaction * inner)
                            + terms.common_slope * input.sum * sums[lane]
                            + terms.coupling * of_knobs[lane] * of_rest[lane]
                            + terms.separable * squares[lane]
                            + terms.bowl * input.bowl * bowls[lane]
                            + terms.matern * matern(terms.rate * squared.abs().sqrt());
                        sum[lane] += shape
                            + terms.constant
                            + when(input.replica == replicas[lane], terms.replica);
                    }
                    if terms.season > 0.0 {
                        let apart =
                            lanes(|lane| terms.season_rate * (input.time - times[lane]).abs());
                        let size = lanes(|lane| terms.season + terms.slope_season * of_knobs[lane]);
                        sum = lanes(|lane| sum[lane] + size[lane] * matern(apart[lane]));
                    }
                    *out = sum;
                }
            },
        );
    }

    /// Sets `out` to the gradient, in the knobs, of the last input's prior mean plus its covariances
    /// with the others times their `weights`.
    pub fn gradient(&self, frame: &Frame, layout: &Layout, weights: &[f64], out: &mut [f64]) {
        let (last, numeric, terms) = (self.len() - 1, self.numeric_knobs, &self.terms);
        let (width, choices) = (self.numbers.len() / self.len(), self.choice_weights.len());
        let numbers = |index: usize| self.numbers[index * width..][..width].split_at(numeric);
        let options = |index: usize| &self.choices[index * choices..][..choices];
        let (at, (own, own_context)) = (&self.inputs[last], numbers(last));
        out.fill(0.0);
        // The multiples of the point itself, and of a vector of ones.
        let (mut on_own, mut on_ones) = (0.0, 0.0);
        for (index, (input, weight)) in zip(&*self.inputs, weights).enumerate() {
            let (other, context) = numbers(index);
            let shared = zip(zip(options(index), options(last)), &*self.choice_weights);
            let shared: f64 = shared.map(|((a, b), &weight)| when(a == b, weight)).sum();
            let of_rest = vector::dot(context, own_context) + shared;
            let inner = vector::dot(other, own) + of_rest;
            let distance =
                terms.rate * (input.squared_norm + at.squared_norm - 2.0 * inner).abs().sqrt();
            let pull =
                terms.matern * terms.rate * terms.rate / 3.0 * (1.0 + distance) * decay(distance);
            let mut slope = 1.0;
            if terms.slope_season > 0.0 {
                slope +=
                    terms.slope_season * matern(terms.season_rate * (input.time - at.time).abs());
            }
            on_own += weight * (2.0 * terms.bowl * input.bowl - pull);
            on_ones += weight * terms.common_slope * input.sum;
            let on_other = weight
                * (slope + terms.coupling * of_rest + 2.0 * terms.interaction * inner + pull);
            let on_both = 2.0 * weight * terms.separable;
            for (out, (other, own)) in zip(&mut *out, zip(other, own)) {
                *out += other * (on_other + on_both * other * own);
            }
        }
        let mut place = numeric;
        for (knob, axis) in layout.knobs.iter().enumerate().rev() {
            out[knob] = if *axis == Axis::Number {
                place -= 1;
                let curvature = terms.curvature * (1.0 - frame.coarseness[knob]);
                let prior = 2.0 * (curvature * own[place] + terms.inward_pull * frame.centre[knob]);
                (out[place] + on_own * own[place] + on_ones + prior) * self.factors[knob]
            } else {
                0.0
            };
        }
    }
}

/// The sums of the products of `own` with each of `others`, and of their squares unless they are many.
#[inline(always)]
fn products(own: &[f64], others: &[Lanes]) -> (Lanes, Lanes) {
    let (mut inner, mut squares) = ([0.0; LANES], [0.0; LANES]);
    if own.len() > MANY_KNOBS {
        return (weighted_sum(own, others), squares);
    }
    for (&own, others) in zip(own, others) {
        let products = lanes(|lane| own * others[lane]);
        inner = lanes(|lane| inner[lane] + products[lane]);
        squares = lanes(|lane| squares[lane] + products[lane] * products[lane]);
    }
    (inner, squares)
}

#[inline(always)]
fn when(holds: bool, value: f64) -> f64 {
    if holds { value } else { 0.0 }
}
