//! What the models are fitted to: a bounded table in which consecutive rounds at one point are one row.

use std::iter::zip;

use bco_core::{Result, check};
use serde::{Deserialize, Serialize};

use super::buffer::Buffer;
use super::summary::{Event, Extent, Mean, Summary};
use crate::strategy::Axis;

/// With more knobs than this they share one curvature and one length scale, and memory is waited out
/// rather than modelled, so that a round's cost is linear in their number.
pub(super) const MANY_KNOBS: usize = 32;

/// Where a row's numbers lie: the point, its lag under each memory filter, the context, and then a
/// mean and a count for each metric.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Layout {
    pub knobs: Vec<Axis>,
    pub context: Vec<Axis>,
    /// The number of memory filters, which is three or none, and their discounts.
    pub filters: usize,
    pub discounts: [f64; 3],
    pub metrics: usize,
}

impl Layout {
    /// The knobs and then the contexts.
    pub fn axes(&self) -> impl Iterator<Item = Axis> {
        self.knobs.iter().chain(&self.context).copied()
    }

    pub fn has_many_knobs(&self) -> bool {
        self.knobs.len() > MANY_KNOBS
    }

    /// The most rows that are kept. More would cost time for little gain.
    pub fn capacity(&self) -> usize {
        if self.has_many_knobs() {
            128
        } else {
            (128 + 8 * self.knobs.len() + 64 * self.context.len()).min(256)
        }
    }

    pub fn context_at(&self) -> usize {
        (1 + self.filters) * self.knobs.len()
    }

    pub fn metrics_at(&self) -> usize {
        self.context_at() + self.context.len()
    }

    pub fn width(&self) -> usize {
        self.metrics_at() + 2 * self.metrics
    }

    /// The squared distance between two points. Two options are half a range apart.
    #[inline]
    pub fn squared_distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let gap = |(axis, (a, b)): (&Axis, (&f64, &f64))| match axis {
            Axis::Number => (a - b) * (a - b),
            Axis::Choice { .. } => f64::from(a != b),
        };
        zip(&self.knobs, zip(a, b)).map(gap).sum()
    }

    /// Adds the rounds of one row to another.
    pub fn merge(&self, (into, values): (&mut Summary, &mut [f64]), from: Row<'_>) {
        let share = from.summary.time.count / (into.time.count + from.summary.time.count);
        let (means, metrics) = values.split_at_mut(self.metrics_at());
        // Equal values stay as they are, which keeps the index of an option whole.
        zip(means, from.values).for_each(|(mean, new)| *mean += share * (new - *mean));
        for (index, pair) in metrics.chunks_exact_mut(2).enumerate() {
            let mut mean = Mean { value: pair[0], count: pair[1] };
            mean.merge(from.metric(index));
            pair.copy_from_slice(&[mean.value, mean.count]);
        }
        into.merge(from.summary);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub summary: &'a Summary,
    pub values: &'a [f64],
    pub layout: &'a Layout,
}

impl<'a> Row<'a> {
    pub fn point(self) -> &'a [f64] {
        &self.values[..self.layout.knobs.len()]
    }

    /// For each filter in turn, the filtered history less the point.
    pub fn lags(self) -> &'a [f64] {
        &self.values[self.layout.knobs.len()..self.layout.context_at()]
    }

    pub fn context(self) -> &'a [f64] {
        &self.values[self.layout.context_at()..self.layout.metrics_at()]
    }

    /// The squared distance to another row, for merging. It is not finite if they differ in an option,
    /// or in which contexts they have.
    fn separation(self, other: Self) -> f64 {
        let square = |axis: &Axis, gap: f64| {
            if *axis == Axis::Number || gap == 0.0 { gap * gap } else { f64::INFINITY }
        };
        // A context has no known range, so its gap is taken relative to its size.
        let context = zip(&self.layout.context, zip(self.context(), other.context()))
            .filter(|&(_, (&a, &b))| !is_same(&[a], &[b]))
            .map(|(axis, (a, b))| square(axis, 4.0 * (a - b) / (a.abs() + b.abs())));
        let knobs = zip(&self.layout.knobs, zip(self.point(), other.point()));
        knobs.map(|(axis, (a, b))| square(axis, a - b)).chain(context).sum()
    }

    pub fn metric(self, index: usize) -> Mean {
        let at = self.layout.metrics_at() + 2 * index;
        Mean { value: self.values[at], count: self.values[at + 1] }
    }
}

/// Equality up to the rounding of a point on its way to the knobs' units and back.
pub(super) fn is_same_point(a: &[f64], b: &[f64]) -> bool {
    zip(a, b).all(|(a, b)| (a - b).abs() < 1e-9)
}

/// Equality under which a missing value equals itself.
pub(super) fn is_same(a: &[f64], b: &[f64]) -> bool {
    zip(a, b).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Evidence {
    pub layout: Layout,
    pub capacity: usize,
    /// The number of rows with an ordinary loss, and the extent of those losses.
    pub loss_rows: usize,
    pub extent: Extent,
    /// The widest that the extent was before rows were dropped.
    pub widest: f64,
    /// Whether repeated dips have widened the extent, so that they are not set apart again in hindsight.
    pub has_accepted_dips: bool,
    merged_separation: f64,
    pub summaries: Buffer<Summary>,
    values: Buffer<f64>,
}

impl Evidence {
    pub fn new(layout: Layout) -> Self {
        let capacity = layout.capacity();
        let values = Buffer::with_capacity(capacity * layout.width());
        let (summaries, extent) = (Buffer::with_capacity(capacity), Extent::default());
        Self {
            layout,
            capacity,
            loss_rows: 0,
            extent,
            widest: 0.0,
            has_accepted_dips: false,
            merged_separation: 0.0,
            summaries,
            values,
        }
    }

    pub fn check(&self) -> Result<()> {
        let layout = &self.layout;
        check::count("the number of filters", layout.filters, layout.filters.min(1) * 3, 3)?;
        for axis in &layout.knobs {
            if let Axis::Choice { options } = *axis {
                check::count("the number of options", options, 1, usize::MAX)?;
            }
        }
        check::count("the most rows", self.capacity, layout.capacity(), layout.capacity())?;
        check::count("the number of rows", self.len(), 0, self.capacity)?;
        check::length("the rows", &self.values, self.len() * self.layout.width())
    }

    pub fn len(&self) -> usize {
        self.summaries.len()
    }

    pub fn row(&self, index: usize) -> Row<'_> {
        let width = self.layout.width();
        let values = &self.values[index * width..][..width];
        Row { summary: &self.summaries[index], values, layout: &self.layout }
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> + ExactSizeIterator + Clone {
        let layout = &self.layout;
        zip(&*self.summaries, self.values.chunks_exact(layout.width()))
            .map(move |(summary, values)| Row { summary, values, layout })
    }

    pub fn push(&mut self, summary: Summary, values: &[f64]) {
        self.summaries.push(summary);
        self.values.extend_from_slice(values);
        self.tally();
    }

    /// Merges two rows that lie close together, if any can be merged. The search for the closest pair is
    /// spared while the last row is as close to another as a pair that was merged before.
    pub fn merge_neighbours(&mut self) {
        let closest = |first_row: usize, mut most: f64| {
            let mut pair = None;
            for (later, row) in self.rows().enumerate().skip(first_row) {
                for (earlier, other) in self.rows().take(later).enumerate() {
                    // The plain distance is a lower bound that is quick to find, and rules out most pairs.
                    let gaps = zip(row.point(), other.point()).map(|(a, b)| (a - b) * (a - b));
                    if gaps.sum::<f64>() < most && row.separation(other) < most {
                        (most, pair) = (row.separation(other), Some((earlier, later)));
                    }
                }
            }
            Some((most, pair?))
        };
        let with_last = closest(self.len().saturating_sub(1), self.merged_separation.next_up());
        let Some((separation, (earlier, later))) = with_last.or_else(|| closest(0, f64::INFINITY))
        else {
            return;
        };
        self.merged_separation = self.merged_separation.max(separation);
        let (layout, width, summary) =
            (&self.layout, self.layout.width(), &self.summaries.remove(later));
        let (before, values) = self.values.split_at_mut(later * width);
        let into = (&mut self.summaries[earlier], &mut before[earlier * width..][..width]);
        layout.merge(into, Row { summary, values: &values[..width], layout });
        self.values.drain(later * width..(later + 1) * width);
        self.tally();
    }

    /// The widest range of the ordinary losses since the search began.
    pub fn range(&self) -> f64 {
        self.extent.width().max(self.widest)
    }

    /// A difference of losses that is too small to be worth acting on.
    pub fn negligible(&self) -> f64 {
        1e-3 * self.range()
    }

    /// The greatest difference that the rows have shown. There is none if all but one have the same
    /// loss: that one may be noise as well as an effect, and nothing in the rows can tell.
    pub fn shown_difference(&self) -> f64 {
        let rows_at =
            |loss| self.summaries.iter().filter(|row| row.loss.get() == Some(loss)).count();
        let ties = rows_at(self.extent.least).max(rows_at(self.extent.most));
        if ties + 1 == self.loss_rows { 0.0 } else { self.extent.width() }
    }

    /// Whether a row has measured `point`.
    pub fn has_measured(&self, point: &[f64]) -> bool {
        self.rows().any(|row| row.summary.loss.count > 0.0 && is_same_point(row.point(), point))
    }

    pub fn drop_oldest(&mut self, rows: usize) {
        self.widest = self.range();
        self.summaries.drain(..rows);
        self.values.drain(..rows * self.layout.width());
        self.tally();
    }

    /// The standard deviation of a round's noise, judged from consecutive rounds of the newer rows.
    pub fn jitter(&self) -> f64 {
        let mut jitter = Mean::default();
        self.summaries[self.len() / 2..].iter().for_each(|row| jitter.merge_squares(row.jitter));
        jitter.value / 2f64.sqrt()
    }

    /// Takes for ordinary losses the dips that lie near them, now that a streak has widened their extent.
    pub fn accept_dips(&mut self) {
        for row in self.summaries.iter_mut() {
            let dips = &mut row.events[Event::Dip as usize];
            if dips.get().is_some_and(|loss| self.extent.outlier(loss, 1.0).is_none()) {
                row.extent = row.extent.join(Extent::of(dips.value));
                row.loss.merge(std::mem::take(dips));
            }
        }
        self.has_accepted_dips = true;
        self.tally();
    }

    /// Recounts the rows with an ordinary loss, and their extent, after any change to the rows.
    pub fn tally(&mut self) {
        self.loss_rows = self.summaries.iter().filter(|row| row.loss.count > 0.0).count();
        self.extent =
            self.summaries.iter().fold(Extent::default(), |all, row| all.join(row.extent));
    }
}
