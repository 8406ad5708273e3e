use std::iter::zip;

use bco_core::{ConvexSet, Result, Validate, check, vector};
use serde::{Deserialize, Serialize};

use super::atoms::ATOM_LIMIT;
use crate::basis::{Basis, extremes};

/// A place in the hull of a set, in grid steps from its centre. Spare coordinates are zero.
pub(super) type Site = [f64; 3];

/// The points of a regular grid that lie in a set of at most three dimensions.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(super) struct Grid {
    origin: Vec<f64>,
    /// One step along each axis of the hull.
    steps: Vec<Vec<f64>>,
    pub sites: Vec<Site>,
}

pub(super) fn check_dimension(dimension: usize) -> Result<usize> {
    check::count("the dimension for the kernel method on a grid", dimension, 1, 3)
}

impl Grid {
    /// A grid with `reach` steps from the centre of `set` to its furthest point along each axis.
    pub fn new(set: &mut impl ConvexSet, reach: usize) -> Result<Self> {
        let count = Self::most_sites(set, reach)?;
        let (dimension, side) = (set.free_dimension(), 2 * reach + 1);
        let (origin, mut axes) = (set.centre(), Basis::of_hull(set));
        for axis in &mut axes.0 {
            let offset =
                |end: Vec<f64>| (vector::dot(axis, &end) - vector::dot(axis, &origin)).abs();
            let [back, forth] = extremes(set, axis).map(offset);
            vector::scale(axis, back.max(forth) / reach as f64);
        }

        let mut point = origin.clone();
        let mut grid = Self { origin, steps: axes.0, sites: Vec::new() };
        for index in 0..count {
            let mut site = Site::default();
            for (axis, coordinate) in site[..dimension].iter_mut().enumerate() {
                *coordinate = (index / side.pow(axis as u32) % side) as f64 - reach as f64;
            }
            grid.locate(site, &mut point);
            if set.gauge(&point) <= 1.0 + 1e-9 {
                grid.sites.push(site);
            }
        }
        grid.validated()
    }

    /// The sites of that grid if none falls outside the set.
    pub fn most_sites(set: &impl ConvexSet, reach: usize) -> Result<usize> {
        let dimension = check_dimension(set.free_dimension())?;
        let side = 2 * check::count("reach", reach, 1, ATOM_LIMIT)? + 1;
        check::count(
            "the number of grid points",
            side.saturating_pow(dimension as u32),
            1,
            ATOM_LIMIT,
        )
    }

    /// The number of axes.
    pub fn dimension(&self) -> usize {
        self.steps.len()
    }

    /// The number of coordinates of a point.
    pub fn coordinates(&self) -> usize {
        self.origin.len()
    }

    /// Sets `out` to the point at `site`.
    pub fn locate(&self, site: Site, out: &mut [f64]) {
        out.copy_from_slice(&self.origin);
        zip(site, &self.steps).for_each(|(count, step)| vector::add_scaled(out, count, step));
    }
}

impl Validate for Grid {
    fn validate(&self) -> Result<()> {
        check_dimension(self.dimension())?;
        check::vector("the grid", self.sites.as_flattened(), 3 * self.sites.len())?;
        (self.steps.iter().chain([&self.origin]))
            .try_for_each(|each| check::vector("each vector of the grid", each, self.coordinates()))
    }
}
bco_core::validate_on_load!(Grid);
