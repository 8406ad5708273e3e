use bco_core::{Result, Validate, check, vector};
use serde::{Deserialize, Serialize};

use crate::distribution;

/// Every round visits every atom.
pub(super) const ATOM_LIMIT: usize = 1_000_000;
/// A weight of e⁻⁶⁰ is lost in the rounding of the sum, so it is not worth an exponential.
const NEGLIGIBLE_COST: f64 = 60.0;

/// Exponential weights on points, charged through a kernel: the core of the kernel methods.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(super) struct Atoms {
    /// How many entries of each list are in use. A restart may need more without allocating.
    count: usize,
    /// The step times the estimated total losses, less the least.
    costs: Vec<f64>,
    chances: Vec<f64>,
    densities: Vec<f64>,
}

impl Atoms {
    /// Equal weights on as many atoms as there will ever be.
    pub fn new(capacity: usize) -> Result<Self> {
        let zeros = vec![0.0; check::count("the number of atoms", capacity, 1, ATOM_LIMIT)?];
        let mut atoms =
            Self { count: 0, costs: zeros.clone(), chances: zeros.clone(), densities: zeros };
        atoms.restart(capacity).map(|()| atoms)
    }

    /// The bytes that so many atoms take.
    pub fn footprint(capacity: usize) -> usize {
        3 * capacity * size_of::<f64>()
    }

    pub fn restart(&mut self, count: usize) -> Result<()> {
        self.count = check::count("the number of atoms", count, 1, self.costs.len())?;
        self.costs[..count].fill(0.0);
        self.chances[..count].fill(1.0 / count as f64);
        Ok(())
    }

    #[inline]
    pub fn chances(&self) -> &[f64] {
        &self.chances[..self.count]
    }

    /// Charges each atom `cost` times how much likelier it was than the mixture to give the play.
    /// `density(atom)` is the density of the play under that atom, up to a common factor.
    #[inline]
    pub fn charge(&mut self, cost: f64, density: impl Fn(usize) -> f64) {
        let (costs, chances) = (&mut self.costs[..self.count], &mut self.chances[..self.count]);
        let densities = &mut self.densities[..self.count];
        densities.iter_mut().enumerate().for_each(|(atom, slot)| *slot = density(atom));
        let mixture = vector::dot(chances, densities).max(1e-100);
        vector::add_scaled(costs, cost / mixture, densities);
        distribution::measure_from_least(costs);
        vector::update(
            chances,
            costs,
            |_, cost| if cost < NEGLIGIBLE_COST { (-cost).exp() } else { 0.0 },
        );
        distribution::normalise(chances);
    }
}

impl Validate for Atoms {
    fn validate(&self) -> Result<()> {
        let capacity = self.costs.len();
        check::count("the number of atoms", self.count, 1, capacity)?;
        check::vector("the costs", &self.costs, capacity)?;
        check::length("the chances", &self.chances, capacity)?;
        check::length("the densities", &self.densities, capacity)?;
        distribution::check(self.chances(), self.count)
    }
}
bco_core::validate_on_load!(Atoms);
