use std::array::from_fn;
use std::iter::zip;

use bco_core::{
    ConvexSet, Derived, LOSS_LIMIT, Learner, LossRange, Recipe, RegretBound, Result, Stream, Turn,
    Validate, check, vector,
};
use serde::{Deserialize, Serialize};

use super::atoms::Atoms;
use super::grid::{Grid, Site};
use crate::distribution;

bco_core::with_parameters! {
    /// The kernel method (Bubeck, Eldan and Lee 2017) with a Gaussian core, on a grid of n points in at most
    /// three dimensions. **It is a heuristic with no guarantee**: it leaves out the paper's focus region,
    /// growing rate and restarts, and its grid does not get finer.
    ///
    /// It keeps exponential weights on the grid, with mean μ and covariance Σ plus one squared grid step. It
    /// draws a point y and a Gaussian Z of mean μ and covariance λΣ/(2 − λ), plays (1 − λ)Z + λy, and charges
    /// each point the loss in proportion to how likely it was to give that play. A loss below the declared
    /// range counts as its lower end. A round costs O(n).
    ///
    /// **It probes outside the set**, so the loss must be defined there; on a bounded domain wrap it in the
    /// Minkowski extension of `bco-reductions`.
    ///
    /// ```
    /// use bco_core::{Learner, LossRange, Recipe, set::BoxSet};
    /// use bco_learners::GridKernelRecipe;
    ///
    /// let recipe = GridKernelRecipe::new(BoxSet::cube(2, 0.0, 1.0)?, LossRange::UNIT);
    /// let mut learner = GridKernelRecipe { reach: Some(8), ..recipe }.build(10_000, 1)?;
    /// for _ in 0..10_000 {
    ///     let x = learner.decide(&());
    ///     let loss = (x[0] - 0.3).abs().max((x[1] - 0.8).abs());
    ///     learner.observe(loss)?;
    /// }
    /// assert!((learner.centre()[0] - 0.3).abs() < 0.1 && (learner.centre()[1] - 0.8).abs() < 0.1);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct GridKernelRecipe<S> {
        /// The decision set, of at most three dimensions.
        pub set: S,
        /// The range of the losses on the set.
        pub losses: LossRange,
    }
    parameters {
        /// Grid steps from the centre to the edge along each axis, for a million points at most. Default:
        /// 64, 16 or 6 in one, two or three dimensions.
        reach: Option<usize> = None,
        /// The drawn point's share λ of a play, above 0 and below 1. Default: 1/(2d).
        blend: Option<f64> = None,
        /// Learning rate η, for losses scaled to [0, 1]. Default: √(2·ln n/T).
        step: Option<f64> = None,
    }
}

impl<S: ConvexSet> GridKernelRecipe<S> {
    /// The default grid and tuning on `set`.
    pub fn new(set: S, losses: LossRange) -> Self {
        Self::with_defaults(set, losses)
    }

    fn reach(&self) -> usize {
        self.reach.unwrap_or(match self.set.free_dimension() {
            1 => 64,
            2 => 16,
            _ => 6,
        })
    }

    fn blend(&self) -> f64 {
        self.blend.unwrap_or(0.5 / self.set.free_dimension() as f64)
    }

    /// η, and the regret of exponential weights over λ, which is what a kernel's proof would give.
    fn tuning(&self, rounds: f64) -> (f64, f64) {
        let entropy = self.set.free_dimension() as f64 * (2.0 * self.reach() as f64).ln_1p();
        let step = self.step.unwrap_or((2.0 * entropy / rounds).sqrt());
        (step, (entropy / step + step * rounds / 2.0) / self.blend())
    }
}

impl<S: ConvexSet> Recipe for GridKernelRecipe<S> {
    type Learner = GridKernel;

    fn build(&self, horizon: u64, seed: u64) -> Result<GridKernel> {
        let grid = Grid::new(&mut self.set.clone(), self.reach())?;
        let mut learner = GridKernel {
            atoms: Atoms::new(grid.sites.len())?,
            grid,
            losses: self.losses,
            blend: check_blend(self.blend())?,
            step: 0.0,
            mean: Site::default(),
            spread: Triangle::default(),
            offset: Site::default(),
            centre: self.set.centre(),
            played: self.set.centre(),
            turn: Turn::default(),
            stream: Stream::new(seed),
        };
        self.restart(&mut learner, horizon).map(|()| learner)
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        let sites = Grid::most_sites(&self.set, self.reach())?;
        check_blend(self.blend())?;
        check::positive("step", self.tuning(check::horizon(horizon)?).0)?;
        Ok(sites.next_power_of_two() * size_of::<Site>() + Atoms::footprint(sites))
    }

    fn restart(&self, learner: &mut GridKernel, horizon: u64) -> Result<()> {
        learner.step = check::positive("step", self.tuning(check::horizon(horizon)?).0)?;
        learner.atoms.restart(learner.grid.sites.len())?;
        learner.refit();
        learner.turn = Turn::default();
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        RegretBound::proved(self.losses.width() * self.tuning(horizon as f64).1, 0.5)
            .provided(false)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let (step, _) = self.tuning(check::horizon(horizon)?);
        Ok(vec![("reach", self.reach() as f64), ("blend", self.blend()), ("step", step)])
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }
}

fn check_blend(blend: f64) -> Result<f64> {
    check::that("blend", blend, (1e-12..1.0).contains(&blend), "at least 1e-12 and below 1")
}

/// The lower triangle of a 3 by 3 matrix, by rows.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Triangle([Site; 3]);

impl Triangle {
    /// The Cholesky factor of the positive definite matrix with this lower triangle.
    fn factored(mut self) -> Self {
        for (row, column) in [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)] {
            let rest = self.0[row][column]
                - vector::dot(&self.0[row][..column], &self.0[column][..column]);
            self.0[row][column] =
                if row == column { rest.sqrt() } else { rest / self.0[column][column] };
        }
        self
    }

    fn apply(&self, site: Site) -> Site {
        from_fn(|row| vector::dot(&self.0[row][..=row], &site[..=row]))
    }

    #[inline]
    fn solve(&self, [a, b, c]: Site) -> Site {
        let [first, second, third] = self.0;
        let x = a / first[0];
        let y = (b - second[0] * x) / second[1];
        [x, y, (c - third[0] * x - third[1] * y) / third[2]]
    }
}

/// The learner of a [`GridKernelRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct GridKernel {
    grid: Grid,
    atoms: Atoms,
    losses: LossRange,
    blend: f64,
    step: f64,
    mean: Site,
    /// The factor of the covariance of a play, given the point drawn.
    spread: Triangle,
    /// The waiting play, less the mean.
    offset: Site,
    centre: Vec<f64>,
    played: Vec<f64>,
    turn: Turn,
    stream: Stream,
}

impl GridKernel {
    /// The mean μ of the weights: its estimate of the best decision.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    fn refit(&mut self) {
        let weighted = || zip(self.atoms.chances(), &self.grid.sites).filter(|(p, _)| **p > 0.0);
        let mean: Site = weighted()
            .fold(Site::default(), |sum, (p, site)| from_fn(|axis| sum[axis] + p * site[axis]));
        let mut covariance: [Site; 3] = from_fn(|row| from_fn(|column| f64::from(row == column)));
        for (chance, site) in weighted() {
            let gap: Site = from_fn(|axis| site[axis] - mean[axis]);
            zip(&mut covariance, gap)
                .for_each(|(row, along)| vector::add_scaled(row, chance * along, &gap));
        }
        let share = (1.0 - self.blend).powi(2) * self.blend / (2.0 - self.blend);
        vector::scale(covariance.as_flattened_mut(), share);
        (self.mean, self.spread) = (mean, Triangle(covariance).factored());
        self.grid.locate(mean, &mut self.centre);
    }
}

impl Learner for GridKernel {
    type Decision = [f64];
    type Context = ();
    const PROBES_OUTSIDE: bool = true;

    fn decide(&mut self, (): &()) -> &[f64] {
        if self.turn.open() {
            let drawn = self.grid.sites[distribution::draw(self.atoms.chances(), &mut self.stream)];
            let mut gaussian = Site::default();
            self.stream.fill_gaussian(&mut gaussian[..self.grid.dimension()]);
            let noise = self.spread.apply(gaussian);
            self.offset =
                from_fn(|axis| self.blend * (drawn[axis] - self.mean[axis]) + noise[axis]);
            self.grid.locate(from_fn(|axis| self.mean[axis] + self.offset[axis]), &mut self.played);
        }
        &self.played
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        // Outside the set, losses rightly pass the top of the range.
        let cost = self.step * self.losses.to_unit(loss).clamp(0.0, LOSS_LIMIT);
        // The drawn point's density is that of a Gaussian sample, so the mixture cannot underflow.
        self.atoms.charge(cost, |atom| {
            let site = self.grid.sites[atom];
            let noise =
                from_fn(|axis| self.offset[axis] - self.blend * (site[axis] - self.mean[axis]));
            let gaussian = self.spread.solve(noise);
            (-0.5 * vector::dot(&gaussian, &gaussian)).exp()
        });
        self.refit();
        Ok(())
    }
}

impl Validate for GridKernel {
    fn validate(&self) -> Result<()> {
        check::length("the grid", &self.grid.sites, self.atoms.chances().len())?;
        check::vector("the centre", &self.centre, self.grid.coordinates())?;
        check::vector("the decision", &self.played, self.grid.coordinates())?;
        for (axis, row) in self.spread.0.iter().enumerate() {
            check::vector("the spread", row, 3)?;
            check::positive("the spread along an axis", row[axis])?;
        }
        check::vector("the mean and the play", [self.mean, self.offset].as_flattened(), 6)?;
        check_blend(self.blend)?;
        check::positive("step", self.step).map(drop)
    }
}
bco_core::validate_on_load!(GridKernel);
