use std::iter::zip;
use std::sync::Arc;

use bco_core::{Gradient, LossRange, Result, check, vector};

use crate::{Adversary, Recording, Shape};

/// Online portfolio selection (Cover 1991), with a proportional trading cost.
///
/// A decision b is a point of the simplex: the share of wealth in each asset. A row r holds a day's price
/// relatives, each a closing price over that of the day before. The loss is minus the logarithm of the day's
/// growth, (b·r)·(1 − c·τ), so the final wealth is e to minus the total loss.
///
/// The turnover τ = ½‖b − b̂‖₁ is the share of wealth that moves between assets, where b̂ is yesterday's
/// decision as yesterday's prices left it. So with a cost c the loss has memory, and is not convex even under
/// constant play, which trades every day. The first purchase is free.
///
/// ```
/// use bco_adversaries::{Adversary, Portfolio, Recording};
///
/// // Cash, and a stock that doubles and then halves.
/// let mut market = Portfolio::new(Recording::new(vec![1.0, 2.0, 1.0, 0.5], 2)?.into(), 0.0)?;
/// let total = market.play(&[0.5, 0.5]) + market.play(&[0.5, 0.5]);
/// assert!(((-total).exp() - 1.125).abs() < 1e-12);
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Portfolio {
    relatives: Arc<Recording>,
    cost: f64,
    day: usize,
    /// Yesterday's decision.
    previous: Vec<f64>,
    gradient: Vec<f64>,
    losses: LossRange,
    lipschitz: f64,
}

impl Portfolio {
    /// A market with these price `relatives`, in which the share `cost` of whatever moves from one asset to
    /// another is lost.
    pub fn new(relatives: Arc<Recording>, cost: f64) -> Result<Self> {
        check::that("cost", cost, (0.0..1.0).contains(&cost), "at least 0 and below 1")?;
        let ((least, most), assets) = (relatives.extremes(), relatives.columns());
        check::positive("each price relative", least)?;
        let (mut steepest, mut widest) = (0.0_f64, 1.0_f64);
        for row in relatives.values().chunks_exact(assets) {
            let (mean, worst) = (mean(row), row.iter().copied().fold(most, f64::min));
            let spread = vector::sum_by(row, row, |relative, _| (relative - mean).powi(2)).sqrt();
            (steepest, widest) =
                (steepest.max(spread / worst), widest.max((mean + spread) / worst));
        }
        let trading = cost / (1.0 - cost) * (assets as f64).sqrt() * (0.5 + widest);
        // Shares that sum to 1 only up to rounding may lose a hair more or less than any asset.
        const ROUNDING: f64 = 1e-9;
        Ok(Self {
            losses: LossRange::new(-most.ln() - ROUNDING, ROUNDING - (least * (1.0 - cost)).ln())?,
            lipschitz: steepest + trading + ROUNDING,
            previous: vec![0.0; assets],
            gradient: vec![0.0; assets],
            relatives,
            cost,
            day: 0,
        })
    }

    /// Yesterday's price relatives, if rebalancing from them costs anything.
    fn charged_relatives(&self) -> Option<&[f64]> {
        self.relatives.row(self.day.checked_sub(1).filter(|_| self.cost > 0.0)?)
    }

    fn loss_after(&self, previous: &[f64], shares: &[f64]) -> f64 {
        let Some(today) = self.relatives.row(self.day).filter(|row| row.len() == shares.len())
        else {
            return f64::NAN;
        };
        let traded =
            self.charged_relatives().map_or(0.0, |moves| turnover(previous, moves, shares));
        -(vector::dot(shares, today) * (1.0 - self.cost * traded)).ln()
    }
}

fn mean(values: &[f64]) -> f64 {
    vector::sum(values) / values.len() as f64
}

/// The share of wealth that moves when `previous`, grown by `relatives`, is rebalanced to `shares`.
fn turnover(previous: &[f64], relatives: &[f64], shares: &[f64]) -> f64 {
    let growth = vector::dot(previous, relatives);
    let drifted = zip(previous, relatives).map(|(share, relative)| share * relative / growth);
    zip(shares, drifted).map(|(wanted, held)| (wanted - held).abs()).sum::<f64>() / 2.0
}

impl Adversary for Portfolio {
    type Decision = [f64];
    no_context!();

    fn play(&mut self, shares: &[f64]) -> f64 {
        let loss = self.peek(shares);
        if shares.len() == self.previous.len() {
            self.previous.copy_from_slice(shares);
        }
        self.day += 1;
        loss
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn peek(&self, shares: &[f64]) -> f64 {
        self.loss_after(&self.previous, shares)
    }

    fn rounds_left(&self) -> Option<u64> {
        self.relatives.rounds_from(self.day)
    }

    fn window(&self) -> Option<usize> {
        Some(if self.cost > 0.0 { 2 } else { 1 })
    }

    fn lipschitz(&self) -> Option<f64> {
        Some(self.lipschitz)
    }

    fn constant_loss(&self, shares: &[f64]) -> Option<f64> {
        Some(self.loss_after(shares, shares))
    }

    fn constant_gradient(&mut self, shares: &[f64]) -> Option<Gradient<'_>> {
        let today = self.relatives.row(self.day).filter(|row| row.len() == shares.len())?;
        let (mut gradient, growth) =
            (std::mem::take(&mut self.gradient), vector::dot(shares, today));
        vector::update(&mut gradient, today, |_, relative| -relative / growth);
        if let Some(moves) = self.charged_relatives() {
            // τ = ½·Σ bᵢ·|1 − rᵢ/m|, where m = b·r.
            let growth = vector::dot(shares, moves);
            let weight = 0.5 * self.cost / (1.0 - self.cost * turnover(shares, moves, shares));
            let signed = |share, relative: f64| share * relative * (growth - relative).signum();
            let through_growth = vector::sum_by(shares, moves, signed) / (growth * growth);
            vector::update(&mut gradient, moves, |slope, relative| {
                slope + weight * ((1.0 - relative / growth).abs() + through_growth * relative)
            });
        }
        // The part that is common to all assets leads off the simplex, and would dwarf the rest.
        let common = mean(&gradient);
        vector::map(&mut gradient, |slope| slope - common);
        self.gradient = gradient;
        Some(Gradient::Dense(&self.gradient))
    }

    fn constant_shape(&self) -> Shape {
        if self.cost > 0.0 { Shape::Unknown } else { Shape::Convex }
    }

    fn peek_shape(&self) -> Shape {
        Shape::Convex
    }

    fn convex_relaxation(&self) -> Option<Self> {
        Some(Self { cost: 0.0, ..self.clone() })
    }
}
