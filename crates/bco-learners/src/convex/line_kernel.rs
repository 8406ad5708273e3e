use bco_core::{
    ConvexProblem, ConvexSet, Derived, Learner, LossRange, Recipe, RegretBound, Result, Stream,
    Turn, Validate, check, vector,
};
use serde::{Deserialize, Serialize};

use super::atoms::{ATOM_LIMIT, Atoms};
use crate::basis::{Basis, extremes};
use crate::{distribution, scaling};

/// Room for this many is set aside, so that a restart for a longer horizon does not allocate.
const MOST_DEFAULT_ATOMS: usize = 4_096;

bco_core::with_parameters! {
    /// The kernel method in one dimension (Bubeck, Eldan and Lee 2017), on n evenly spaced atoms.
    ///
    /// It keeps exponential weights on the atoms, draws one, and plays uniformly between it and their mean.
    /// Each atom is charged the loss in proportion to how likely it was to give that play.
    ///
    /// Scale the segment and the declared range to [0, 1]. For convex L-Lipschitz losses fixed in advance,
    /// kinked or not, expected regret is at most 4√((1 + ln n)·T·ln n) + 3.5·LT/n. The default n = ⌈L√T⌉
    /// makes that O(√T·ln T); it is capped at 4096, which matters once T passes about 10⁹/L². A loss outside
    /// the range counts as its nearer end. A round costs O(n).
    ///
    /// ```
    /// use bco_core::{ConvexProblem, Learner, LossRange, Recipe, set::BoxSet};
    /// use bco_learners::LineKernelRecipe;
    ///
    /// let problem = ConvexProblem::new(BoxSet::cube(1, 0.0, 1.0)?, LossRange::UNIT, 1.0)?;
    /// let mut learner = LineKernelRecipe::new(problem).build(10_000, 1)?;
    /// for _ in 0..10_000 {
    ///     let loss = (learner.decide(&())[0] - 0.3).abs();
    ///     learner.observe(loss)?;
    /// }
    /// assert!((learner.centre()[0] - 0.3).abs() < 0.02);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct LineKernelRecipe<S> {
        /// The set, which must be a segment, the range of the losses and their Lipschitz constant.
        pub problem: ConvexProblem<S>,
    }
    parameters {
        /// The number n of points that carry weights, from 2 to a million. Default: L√T, at most 4096.
        atoms: Option<usize> = None,
        /// Learning rate η, for losses scaled to [0, 1]. Default: √(ln n/((1 + ln n)·T)).
        step: Option<f64> = None,
    }
}

impl<S: ConvexSet> LineKernelRecipe<S> {
    /// The worst-case tuning for `problem`.
    pub fn new(problem: ConvexProblem<S>) -> Self {
        Self::with_defaults(problem)
    }

    /// n, η and the regret on losses in [0, 1].
    fn tuning(&self, rounds: f64) -> (usize, f64, f64) {
        let ConvexProblem { set, losses, lipschitz } = &self.problem;
        let slope = lipschitz * set.diameter() / losses.width();
        let derived = ((slope * rounds.sqrt()).ceil() as usize).clamp(2, MOST_DEFAULT_ATOMS);
        let atoms = self.atoms.unwrap_or(derived);
        let entropy = (atoms as f64).ln();
        let variance = (1.0 + entropy) * rounds;
        let step = self.step.unwrap_or((entropy / variance).sqrt());
        (
            atoms,
            step,
            2.0 * (entropy / step + step * variance) + 3.5 * slope * rounds / atoms as f64,
        )
    }

    /// The most atoms that any horizon needs.
    fn capacity(&self) -> Result<usize> {
        let dimension = self.problem.set.free_dimension();
        check::count("the dimension for the kernel method on a line", dimension, 1, 1)?;
        check::count("atoms", self.atoms.unwrap_or(MOST_DEFAULT_ATOMS), 2, ATOM_LIMIT)
    }
}

impl<S: ConvexSet> Recipe for LineKernelRecipe<S> {
    type Learner = LineKernel;

    fn build(&self, horizon: u64, seed: u64) -> Result<LineKernel> {
        let (mut set, capacity) = (self.problem.set.clone(), self.capacity()?);
        let axes = Basis::of_hull(&set);
        let mut learner = LineKernel {
            ends: extremes(&mut set, &axes.0[0]),
            losses: self.problem.losses,
            step: 0.0,
            atoms: Atoms::new(capacity)?,
            mean: 0.5,
            position: 0.5,
            centre: set.centre(),
            played: set.centre(),
            turn: Turn::default(),
            stream: Stream::new(seed),
        };
        self.restart(&mut learner, horizon).map(|()| learner)
    }

    fn footprint(&self, horizon: u64) -> Result<usize> {
        let capacity = self.capacity()?;
        check::positive("step", self.tuning(check::horizon(horizon)?).1)?;
        Ok(Atoms::footprint(capacity))
    }

    fn restart(&self, learner: &mut LineKernel, horizon: u64) -> Result<()> {
        let (atoms, step, _) = self.tuning(check::horizon(horizon)?);
        (learner.step, learner.turn) = (check::positive("step", step)?, Turn::default());
        learner.atoms.restart(atoms)?;
        learner.recentre();
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let regret = self.problem.losses.width() * self.tuning(horizon as f64).2;
        RegretBound::proved(regret, 0.5).with_log_power(1.0)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let (atoms, step, _) = self.tuning(check::horizon(horizon)?);
        Ok(vec![("atoms", atoms as f64), ("step", step)])
    }

    fn loss_range(&self) -> LossRange {
        self.problem.losses
    }
}

/// The learner of a [`LineKernelRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct LineKernel {
    ends: [Vec<f64>; 2],
    losses: LossRange,
    step: f64,
    atoms: Atoms,
    /// The mean of the atoms and the waiting play, as positions from 0 to 1 along the segment.
    mean: f64,
    position: f64,
    centre: Vec<f64>,
    played: Vec<f64>,
    turn: Turn,
    stream: Stream,
}

/// The interval in which `atom` plays: from it to `mean`, and never shorter than the `spacing`.
#[inline]
fn interval(atom: usize, spacing: f64, mean: f64) -> (f64, f64) {
    let own = (atom as f64 + 0.5) * spacing;
    if (own - mean).abs() >= spacing {
        (own.min(mean), own.max(mean))
    } else if mean >= spacing {
        (mean - spacing, mean)
    } else {
        (mean, mean + spacing)
    }
}

fn place([start, end]: &[Vec<f64>; 2], position: f64, out: &mut [f64]) {
    vector::combine(out, start, end, |start, end| {
        (start + position * (end - start)).clamp(start.min(end), start.max(end))
    });
}

impl LineKernel {
    /// The mean of the atoms: its estimate of the best decision.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    fn spacing(&self) -> f64 {
        (self.atoms.chances().len() as f64).recip()
    }

    fn recentre(&mut self) {
        let moments =
            self.atoms.chances().iter().enumerate().map(|(atom, p)| p * (atom as f64 + 0.5));
        self.mean = moments.sum::<f64>() * self.spacing();
        place(&self.ends, self.mean, &mut self.centre);
    }
}

impl Learner for LineKernel {
    type Decision = [f64];
    type Context = ();

    fn decide(&mut self, (): &()) -> &[f64] {
        if self.turn.open() {
            let atom = distribution::draw(self.atoms.chances(), &mut self.stream);
            let (low, high) = interval(atom, self.spacing(), self.mean);
            self.position = (low + self.stream.uniform() * (high - low)).min(high);
            place(&self.ends, self.position, &mut self.played);
        }
        &self.played
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        let (spacing, mean, position) = (self.spacing(), self.mean, self.position);
        self.atoms.charge(self.step * scaling::to_unit(self.losses, loss), |atom| {
            let (low, high) = interval(atom, spacing, mean);
            f64::from((low..=high).contains(&position)) / (high - low)
        });
        self.recentre();
        Ok(())
    }
}

impl Validate for LineKernel {
    fn validate(&self) -> Result<()> {
        for point in [&self.ends[0], &self.ends[1], &self.centre, &self.played] {
            check::vector("each point of the state", point, self.centre.len())?;
        }
        check::fraction("the mean", self.mean)?;
        check::fraction("the position", self.position)?;
        check::positive("step", self.step).map(drop)
    }
}
bco_core::validate_on_load!(LineKernel);

#[cfg(test)]
mod tests {
    use bco_core::set::BoxSet;

    use super::*;

    /// Integrates over the play, one stretch between the ends of intervals at a time.
    #[test]
    fn each_atom_is_charged_the_mean_loss_over_its_interval() {
        const STEP: f64 = 0.01;
        let (loss, integral) = (|x: f64| 0.9 * x, |x: f64| 0.45 * x * x);
        let problem = ConvexProblem::new(BoxSet::cube(1, 0.0, 1.0).unwrap(), LossRange::UNIT, 1.0);
        let recipe =
            LineKernelRecipe { problem: problem.unwrap(), atoms: Some(9), step: Some(STEP) };
        let mut learner = recipe.build(1, 1).unwrap();
        for _ in 0..300 {
            let x = learner.decide(&())[0];
            learner.observe(loss(x)).unwrap();
        }
        let before = learner.atoms.chances();
        let intervals: Vec<_> =
            (0..9).map(|atom| interval(atom, 1.0 / 9.0, learner.mean)).collect();
        let mut cuts: Vec<f64> = intervals.iter().flat_map(|&(low, high)| [low, high]).collect();
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();

        let mut mean_charges = [0.0; 9];
        for stretch in cuts.windows(2) {
            let x = stretch[0].midpoint(stretch[1]);
            let covers = |atom: &usize| (intervals[*atom].0..intervals[*atom].1).contains(&x);
            let density = |atom: usize| before[atom] / (intervals[atom].1 - intervals[atom].0);
            let chance =
                (stretch[1] - stretch[0]) * (0..9).filter(covers).map(density).sum::<f64>();
            let mut after = learner.clone();
            after.decide(&());
            after.position = x;
            after.observe(loss(x)).unwrap();
            // An atom that could not have given the play is not charged, which fixes the scale.
            let fall = |atom: usize| (before[atom] / after.atoms.chances()[atom]).ln() / STEP;
            let spared = (0..9).find(|atom| !covers(atom)).unwrap();
            let charges: Vec<f64> = (0..9).map(|atom| fall(atom) - fall(spared)).collect();
            assert!((vector::dot(before, &charges) - loss(x)).abs() < 1e-10);
            vector::add_scaled(&mut mean_charges, chance, &charges);
        }
        for (charge, (low, high)) in mean_charges.into_iter().zip(intervals) {
            assert!((charge - (integral(high) - integral(low)) / (high - low)).abs() < 1e-10);
        }
    }
}
