use bco_core::{
    Derived, Learner, LossRange, Recipe, RegretBound, Result, Stream, Turn, Validate, check,
};
use serde::{Deserialize, Serialize};

use crate::scaling;

bco_core::with_parameters! {
    /// Bandit submodular minimisation (Hazan and Kale 2012).
    ///
    /// It runs gradient descent on the Lovász extension, over points x of the unit cube. Sorting x gives a
    /// chain of n + 1 nested sets. It plays the elements above a random threshold, or with probability δ a
    /// uniform set of the chain, and the loss moves the two coordinates on either side of the cut. The
    /// paper's coin, which picks one of the two, is averaged out: the mean is the same and the variance less.
    ///
    /// For submodular losses in the declared range, fixed in advance, the defaults have expected regret at
    /// most 3n·T^(2/3) times the range's width, once T ≥ n³. A loss outside the range counts as its nearer
    /// end. A round costs O(n), which is the size of a decision.
    ///
    /// ```
    /// use bco_core::{Learner, LossRange, Recipe};
    /// use bco_learners::HazanKaleRecipe;
    ///
    /// let mut learner = HazanKaleRecipe::new(3, LossRange::new(-2.0, 2.0)?).build(20_000, 1)?;
    /// for _ in 0..20_000 {
    ///     // Using either of the first two costs 1 in all, and each earns 1. The third only costs.
    ///     let used = learner.decide(&());
    ///     let [a, b, c] = [0, 1, 2].map(|element| f64::from(used[element]));
    ///     learner.observe(a.max(b) - a - b + c)?;
    /// }
    /// assert!(learner.centre()[0] > 0.9 && learner.centre()[2] < 0.1);
    /// # Ok::<(), bco_core::Error>(())
    /// ```
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct HazanKaleRecipe {
        /// n: the number of elements.
        pub elements: usize,
        /// The range of the losses.
        pub losses: LossRange,
    }
    parameters {
        /// The share δ of rounds that explore. Default: min(1, n·T^(−1/3)).
        exploration: Option<f64> = None,
        /// Step size η, for losses scaled to [−1, 1]. Default: 1/(4·T^(2/3)).
        step: Option<f64> = None,
    }
}

impl HazanKaleRecipe {
    /// The worst-case tuning for subsets of `elements` elements.
    pub fn new(elements: usize, losses: LossRange) -> Self {
        Self::with_defaults(elements, losses)
    }

    /// δ and η.
    fn rates(&self, rounds: f64) -> (f64, f64) {
        let exploration =
            self.exploration.unwrap_or((self.elements as f64 / rounds.cbrt()).min(1.0));
        (exploration, self.step.unwrap_or(0.25 / rounds.cbrt().powi(2)))
    }
}

fn check_rates((exploration, step): (f64, f64)) -> Result<(f64, f64)> {
    Ok((check::positive_fraction("exploration", exploration)?, check::positive("step", step)?))
}

impl Recipe for HazanKaleRecipe {
    type Learner = HazanKale;

    fn build(&self, horizon: u64, seed: u64) -> Result<HazanKale> {
        let (exploration, step) = check_rates(self.rates(check::horizon(horizon)?))?;
        let elements = check::dimension("elements", self.elements)?;
        Ok(HazanKale {
            losses: self.losses,
            exploration,
            step,
            centre: vec![0.5; elements],
            order: (0..elements).collect(),
            size: 0,
            members: vec![false; elements],
            turn: Turn::default(),
            stream: Stream::new(seed),
        })
    }

    fn restart(&self, learner: &mut HazanKale, horizon: u64) -> Result<()> {
        (learner.exploration, learner.step) = check_rates(self.rates(check::horizon(horizon)?))?;
        learner.centre.fill(0.5);
        learner.order.sort_unstable();
        learner.turn = Turn::default();
        Ok(())
    }

    fn regret_bound(&self, horizon: u64) -> RegretBound {
        let (rounds, elements) = (horizon as f64, self.elements as f64);
        let (exploration, step) = self.rates(rounds);
        let descent =
            elements / (4.0 * step) + 4.0 * step * elements.powi(2) * rounds / exploration;
        RegretBound::proved(self.losses.width() * (descent + exploration * rounds), 2.0 / 3.0)
    }

    fn derived(&self, horizon: u64) -> Result<Derived> {
        let (exploration, step) = self.rates(check::horizon(horizon)?);
        Ok(vec![("exploration", exploration), ("step", step)])
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }
}

/// The learner of a [`HazanKaleRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct HazanKale {
    losses: LossRange,
    exploration: f64,
    step: f64,
    centre: Vec<f64>,
    /// The elements by falling coordinate. Each set of the chain is a prefix.
    order: Vec<usize>,
    /// The number of members of the waiting set.
    size: usize,
    members: Vec<bool>,
    turn: Turn,
    stream: Stream,
}

impl HazanKale {
    /// The point x: each element's chance of being played, exploration aside.
    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// Decides on the set of the chain that has `size` members, rather than a random one.
    pub fn decide_size(&mut self, size: usize) -> Result<&[bool]> {
        check::count("the size of the set", size, 0, self.order.len())?;
        self.turn.open();
        self.choose(size);
        Ok(&self.members)
    }

    fn choose(&mut self, size: usize) {
        self.size = size;
        self.members.fill(false);
        self.order[..size].iter().for_each(|&element| self.members[element] = true);
    }

    /// Moves the coordinate at `place` of the order, which is then restored.
    fn shift(&mut self, place: usize, change: f64) {
        let element = self.order[place];
        let value = (self.centre[element] + change).clamp(0.0, 1.0);
        self.centre[element] = value;
        let higher = |&other: &usize| self.centre[other] > value;
        if change > 0.0 {
            let new_place = self.order[..place].partition_point(higher);
            self.order[new_place..=place].rotate_right(1);
        } else {
            let passed = self.order[place + 1..].partition_point(higher);
            self.order[place..=place + passed].rotate_left(1);
        }
    }
}

impl Learner for HazanKale {
    type Decision = [bool];
    type Context = ();

    fn decide(&mut self, (): &()) -> &[bool] {
        if self.turn.open() {
            let size = if self.stream.uniform() < self.exploration {
                self.stream.index(self.order.len() + 1)
            } else {
                let threshold = self.stream.uniform();
                self.order.partition_point(|&element| self.centre[element] > threshold)
            };
            self.choose(size);
        }
        &self.members
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        let last_in = self.size.checked_sub(1).map(|place| self.order[place]);
        let first_out = self.order.get(self.size).copied();
        let gap = last_in.map_or(1.0, |element| self.centre[element])
            - first_out.map_or(0.0, |element| self.centre[element]);
        let chance =
            (1.0 - self.exploration) * gap + self.exploration / (self.order.len() + 1) as f64;
        let pull =
            self.step * scaling::to_signed_unit(self.losses, loss) / chance.max(f64::MIN_POSITIVE);
        if last_in.is_some() {
            self.shift(self.size - 1, -pull);
        }
        // The first move may have carried the other element up by one place.
        let near = self.size.saturating_sub(1)..self.order.len();
        if let Some(place) = near.take(2).find(|&place| Some(self.order[place]) == first_out) {
            self.shift(place, pull);
        }
        Ok(())
    }
}

impl Validate for HazanKale {
    fn validate(&self) -> Result<()> {
        let elements = check::dimension("elements", self.centre.len())?;
        check_rates((self.exploration, self.step))?;
        check::length("the decision", &self.members, elements)?;
        check::length("the order", &self.order, elements)?;
        check::count("the size of the set", self.size, 0, elements)?;
        let (mut seen, mut ceiling) = (vec![false; elements], 1.0);
        for &element in &self.order {
            let value = self.centre[check::count("an element", element, 0, elements - 1)?];
            let fits =
                (0.0..=ceiling).contains(&value) && !std::mem::replace(&mut seen[element], true);
            ceiling = check::that(
                "each coordinate",
                value,
                fits,
                "listed once, in falling order from 1 to 0",
            )?;
        }
        Ok(())
    }
}
bco_core::validate_on_load!(HazanKale);
