//! Keeps the relations together with the knobs' steps and lists, by a depth-first search.

use std::collections::BTreeSet;
use std::iter::zip;

use bco_core::{Result, check};

use super::polytope::{Polytope, Row};
use super::relation::Relation;
use super::scale::Scale;

/// The most relations, and the most knobs that they may name.
pub const RELATION_LIMIT: usize = 100;
const RELATED_KNOB_LIMIT: usize = 1000;

/// How a search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Search {
    Found,
    Infeasible,
    GaveUp,
}

#[derive(Debug, Clone)]
pub(super) struct Constraints {
    /// The knob behind each coordinate of the polytope, and its scale.
    knobs: Vec<(usize, Scale)>,
    /// The discrete coordinates, coarsest first, so that finer ones can make up for their rounding.
    discrete: Vec<usize>,
    polytope: Polytope,
    /// How many more solves this search may use.
    budget: usize,
}

impl Constraints {
    pub fn new(relations: &[Relation], scales: &[Scale]) -> Result<Self> {
        check::count("the number of relations", relations.len(), 0, RELATION_LIMIT)?;
        let named: BTreeSet<usize> =
            relations.iter().flat_map(|relation| relation.terms.keys().copied()).collect();
        check::count("the number of knobs in relations", named.len(), 0, RELATED_KNOB_LIMIT)?;
        let knobs: Vec<_> = named.iter().map(|&knob| (knob, scales[knob].clone())).collect();

        let row = |Relation { terms, bound, is_equality }: &Relation| {
            let reach =
                |(&knob, a): (&usize, &f64)| a.abs() * (scales[knob].high - scales[knob].low);
            Row {
                coefficients: named.iter().map(|knob| *terms.get(knob).unwrap_or(&0.0)).collect(),
                bound: *bound,
                is_equality: *is_equality,
                least_size: 1e-3 * terms.iter().map(reach).fold(f64::INFINITY, f64::min),
            }
        };
        let rows: Vec<Row> = relations.iter().map(row).collect();
        let coarseness = |at: usize| {
            let Scale { low, high, .. } = knobs[at].1;
            let gap = (high - low) / (knobs[at].1.rank(high) - knobs[at].1.rank(low));
            rows.iter().map(|row| gap * row.coefficients[at].abs()).fold(0.0, f64::max)
        };
        let mut discrete: Vec<_> =
            (0..knobs.len()).filter(|&at| !knobs[at].1.is_continuous()).collect();
        discrete.sort_by(|&a, &b| coarseness(b).total_cmp(&coarseness(a)));
        Ok(Self { polytope: Polytope::new(rows, knobs.len()), knobs, discrete, budget: 0 })
    }

    pub fn names(&self, knob: usize) -> bool {
        self.knobs.binary_search_by_key(&knob, |&(knob, _)| knob).is_ok()
    }

    pub fn hold(&mut self, values: &[f64]) -> bool {
        zip(&self.knobs, &mut self.polytope.point).for_each(|((knob, _), at)| *at = values[*knob]);
        self.polytope.holds_nearly()
    }

    /// Moves the related knobs of `values` to a nearby setting within `bounds`. It may backtrack
    /// about `effort` times, and changes nothing unless it finds one.
    pub fn enforce(
        &mut self,
        values: &mut [f64],
        bounds: impl Fn(usize) -> (f64, f64),
        effort: usize,
    ) -> Search {
        let polytope = &mut self.polytope;
        for (at, (knob, scale)) in self.knobs.iter().enumerate() {
            let (low, high) = bounds(*knob);
            let value = values[*knob].max(scale.low).min(scale.high);
            // Distance is measured in positions. The floor keeps a log scale well conditioned.
            let slope = scale.slope(value).max(1e-3 * (scale.high - scale.low));
            (polytope.target[at], polytope.weights[at]) = (value, slope * slope);
            polytope.bounds[at] = (low, high);
            polytope.point[at] = scale.nearest(value).max(low).min(high);
        }
        self.budget = effort + 2 * self.discrete.len();
        if polytope.holds_exactly() || (polytope.solve() && self.round_from(0)) {
            zip(&self.knobs, &self.polytope.point).for_each(|((knob, _), &at)| values[*knob] = at);
            Search::Found
        } else if self.budget > 0 {
            Search::Infeasible
        } else {
            Search::GaveUp
        }
    }

    /// Fixes each discrete coordinate in turn, trying values outwards from its relaxed one.
    fn round_from(&mut self, depth: usize) -> bool {
        let Some(&at) = self.discrete.get(depth) else { return true };
        let (bounds, scale) = (self.polytope.bounds[at], &self.knobs[at].1);
        let relaxed = scale.rank(self.polytope.point[at]);
        let (least, most) = (scale.rank(bounds.0).round(), scale.rank(bounds.1).round());
        let (mut below, mut above) = (relaxed.floor(), relaxed.floor() + 1.0);
        while self.budget > 0 && (below >= least || above <= most) {
            let goes_down = above > most || (below >= least && relaxed - below <= above - relaxed);
            let (rank, outwards) = if goes_down { (&mut below, -1.0) } else { (&mut above, 1.0) };
            let value = self.knobs[at].1.at_rank(*rank).max(bounds.0).min(bounds.1);
            self.polytope.bounds[at] = (value, value);
            self.budget -= 1;
            if !self.polytope.solve() {
                // The relaxation is convex, so all further values on this side fail too.
                *rank = outwards * f64::INFINITY;
            } else if self.round_from(depth + 1) {
                return true;
            } else {
                *rank += outwards;
            }
        }
        self.polytope.bounds[at] = bounds;
        false
    }
}
