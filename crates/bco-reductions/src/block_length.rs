//! The trade-off behind every reduction that holds decisions.
//!
//! A base with regret C·J^q over J rounds, each stretched to a block of τ, loses C·T^q·τ^(1−q). Each
//! of the T/τ changes of decision spoils m more rounds.

use bco_core::{LossRange, Recipe, RegretBound, Result, check};

/// What the length of a block depends on in its base.
pub(crate) struct Base<F> {
    /// The regret bound for a number of blocks.
    pub bound: F,
    /// The width of the losses' range, which is the unit of every cost here.
    pub width: f64,
}

impl Base<()> {
    pub fn of(recipe: &impl Recipe) -> Base<impl Fn(u64) -> RegretBound> {
        Base { bound: |blocks| recipe.regret_bound(blocks), width: recipe.loss_range().width() }
    }
}

impl<F: Fn(u64) -> RegretBound> Base<F> {
    /// The block length τ at which C·T^q·τ^(1−q) equals `switch_cost(q)`·T/τ, at least `least` and at
    /// most the horizon.
    pub fn balanced(&self, horizon: u64, least: f64, switch_cost: impl Fn(f64) -> f64) -> f64 {
        let rounds = horizon as f64;
        let mut length = least;
        // C hides logarithms of the number of blocks, so it is read again at the length found.
        for _ in 0..3 {
            let blocks = (rounds / length).floor().max(1.0);
            let (constant, exponent) = match (self.bound)(blocks as u64) {
                // A base that claims nothing would get one endless block. The best possible rate serves better.
                RegretBound { exponent: 1.0.., .. } => (1.0, 0.5),
                RegretBound { value, exponent, .. } => {
                    (value / self.width / blocks.powf(exponent), exponent)
                }
            };
            let ideal = (switch_cost(exponent) / constant * rounds.powf(1.0 - exponent))
                .powf(1.0 / (2.0 - exponent));
            length = ideal.min(rounds).max(least);
        }
        length
    }

    /// The block length that minimises the bound when a change spoils `memory` rounds.
    pub fn optimal(&self, horizon: u64, least: f64, memory: f64) -> f64 {
        if memory == 0.0 {
            least
        } else {
            self.balanced(horizon, least, |exponent| memory / (1.0 - exponent))
        }
    }
}

/// The most that charges may add to the mean loss, as a share of the losses' range.
///
/// A charge is certain, whereas a base's bound is a worst case that few games approach. Balancing the two
/// alone would spend more on switching than not learning at all loses.
const CHARGE_SHARE: f64 = 0.02;

/// The default batch size for `horizon` rounds of `losses` that depend on the last `window` decisions, with
/// `price` charged on top for each change. `bound` gives the base's regret for a number of batches.
///
/// It minimises the bound on policy regret, but is long enough to fill the window, and to keep the charges
/// within 2% of the losses' range a round.
pub fn batch_size(
    bound: impl Fn(u64) -> RegretBound,
    losses: LossRange,
    horizon: u64,
    window: usize,
    price: f64,
) -> Result<u64> {
    let (rounds, window) = (check::horizon(horizon)?, check::window(window)? as f64);
    let charge = check::non_negative("price", price)? / losses.width();
    let least = (charge / CHARGE_SHARE).min(rounds).max(window);
    let base = Base { bound, width: losses.width() };
    Ok(base.optimal(horizon, least, window - 1.0 + charge).round() as u64)
}

/// The policy regret bound `value`, with the growth that balanced blocks give a base with this bound.
pub(crate) fn policy_bound(base: RegretBound, value: f64) -> RegretBound {
    let root = 2.0 - base.exponent;
    RegretBound { value, exponent: root.recip(), log_power: base.log_power / root, ..base }
}
