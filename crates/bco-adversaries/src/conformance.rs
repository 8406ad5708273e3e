//! The checks that every adversary must pass.
//!
//! ```
//! use bco_adversaries::{Bernoulli, conformance};
//!
//! conformance::check(&Bernoulli::with_gap(3, 0.2, 1)?, &[0, 1, 2])?;
//! # Ok::<(), bco_core::Error>(())
//! ```

use std::borrow::Borrow;
use std::iter::zip;

use bco_core::{Error, Result, Stream, check, vector};

use crate::{Adversary, Shape};

const HORIZON: u64 = 150;

/// Checks that `adversary`, which has not played yet, on random sequences of `decisions`:
///
/// - is replayed bit for bit by a clone made at any round;
/// - gives losses within its range, the same in blocks as round by round, and as `peek` foretells;
/// - forgets what lies beyond the window that it declares, and counts down the rounds that it has left;
/// - offers a `constant_loss` that equals the replay, and a `best_constant` that none of `decisions` beats.
///
/// The error names the first clause that is broken. Pass extreme decisions too, to test the range.
pub fn check<A: Adversary>(adversary: &A, decisions: &[impl Borrow<A::Decision>]) -> Result<()> {
    let mut subject = Subject::new(adversary, decisions)?;
    subject.replays()?;
    subject.takes_blocks()?;
    subject.forgets()?;
    subject.knows_constant_play()?;
    subject.knows_the_best_constant()
}

/// Runs [`check()`], and tests the gradient, the Lipschitz constant under constant play and the declared
/// shapes along segments between `points`.
pub fn check_vectors<A: Adversary<Decision = [f64]>>(
    adversary: &A,
    points: &[Vec<f64>],
) -> Result<()> {
    check(adversary, points)?;
    let mut subject = Subject::new(adversary, points)?;
    let mut copy = adversary.clone();
    for _ in 0..subject.rounds {
        let segment = Segment { from: subject.draw(), to: subject.draw(), slack: subject.slack };
        segment.has_shape(copy.peek_shape(), |point| copy.peek(point), "peek_shape")?;
        if copy.constant_loss(segment.from).is_some() {
            segment.fits_constant_offers(&mut copy)?;
        }
        copy.play(subject.draw());
    }
    let segment = Segment { from: subject.draw(), to: subject.draw(), slack: subject.slack };
    let mean = |point: &[f64]| subject.mean_constant_loss(point, subject.rounds);
    segment.has_shape(adversary.constant_shape(), mean, "constant_shape")
}

fn require(holds: bool, clause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::refused(clause)) }
}

struct Subject<'a, A: Adversary> {
    adversary: &'a A,
    decisions: Vec<&'a A::Decision>,
    rounds: u64,
    /// By how much two routes to one loss may differ.
    slack: f64,
    stream: Stream,
}

impl<'a, A: Adversary> Subject<'a, A> {
    fn new(adversary: &'a A, decisions: &'a [impl Borrow<A::Decision>]) -> Result<Self> {
        check::count("the number of decisions", decisions.len(), 2, check::DIMENSION_LIMIT)?;
        let rounds = adversary.rounds_left().unwrap_or(HORIZON).min(HORIZON);
        Ok(Self {
            adversary,
            decisions: decisions.iter().map(Borrow::borrow).collect(),
            rounds: check::within("the number of rounds left", rounds, 1, HORIZON)?,
            slack: 1e-10 * adversary.loss_range().magnitude(),
            stream: Stream::new(1),
        })
    }

    fn draw(&mut self) -> &'a A::Decision {
        self.decisions[self.stream.index(self.decisions.len())]
    }

    fn agree(&self, a: f64, b: f64, clause: &str) -> Result<()> {
        require((a - b).abs() <= self.slack, clause)
    }

    fn play(&self, copy: &mut A, decision: &A::Decision) -> Result<f64> {
        let loss = copy.play(decision);
        self.adversary.loss_range().check(loss).map(|()| loss)
    }

    fn replays(&mut self) -> Result<()> {
        let (mut straight, mut cloned) = (self.adversary.clone(), self.adversary.clone());
        for _ in 0..self.rounds {
            let decision = self.draw();
            let (foretold, left) = (straight.peek(decision), straight.rounds_left());
            let loss = self.play(&mut straight, decision)?;
            cloned = cloned.clone();
            require(cloned.play(decision) == loss, "a clone must replay the same losses")?;
            self.agree(foretold, loss, "peek must give the loss that play then gives")?;
            let counted = straight.rounds_left().map(|now| now.saturating_add(1)) == left;
            require(counted, "rounds_left must fall by one each round")?;
        }
        Ok(())
    }

    fn takes_blocks(&mut self) -> Result<()> {
        let (mut by_round, mut by_block) = (self.adversary.clone(), self.adversary.clone());
        let mut left = self.rounds as usize;
        while left > 0 {
            let (decision, mut losses) = (self.draw(), vec![0.0; self.stream.index(25).min(left)]);
            by_block.play_block(decision, &mut losses);
            left -= losses.len();
            for loss in losses {
                let single = self.play(&mut by_round, decision)?;
                self.agree(single, loss, "a block must equal its rounds played one by one")?;
            }
        }
        Ok(())
    }

    fn forgets(&mut self) -> Result<()> {
        let Some(window) = self.adversary.window() else { return Ok(()) };
        check::count("the declared window", window, 1, usize::MAX)?;
        for parted in 1..=self.rounds.saturating_sub(window as u64).min(30) {
            let (mut one, mut other) = (self.adversary.clone(), self.adversary.clone());
            for _ in 0..parted {
                one.play(self.draw());
                other.play(self.draw());
            }
            for shared in 1..=self.rounds - parted {
                let decision = self.draw();
                let losses = (one.play(decision), other.play(decision));
                if shared >= window as u64 {
                    self.agree(losses.0, losses.1, "a loss must ignore what is beyond the window")?;
                }
            }
        }
        Ok(())
    }

    fn knows_constant_play(&mut self) -> Result<()> {
        for decision in self.decisions.clone() {
            let (mut constant, mut varied) = (self.adversary.clone(), self.adversary.clone());
            for _ in 0..self.rounds {
                let loss = self.play(&mut constant, decision)?;
                let offered = varied.constant_loss(decision).unwrap_or(loss);
                self.agree(offered, loss, "constant_loss must equal the replay")?;
                varied.play(self.draw());
            }
        }
        Ok(())
    }

    fn mean_constant_loss(&self, decision: &A::Decision, rounds: u64) -> f64 {
        let mut copy = self.adversary.clone();
        (0..rounds).map(|_| copy.play(decision)).sum::<f64>() / rounds as f64
    }

    fn knows_the_best_constant(&self) -> Result<()> {
        for horizon in [1, 2, 3, HORIZON].map(|horizon| horizon.min(self.rounds)) {
            let Some(best) = self.adversary.best_constant(horizon) else { continue };
            let least = self.mean_constant_loss(best.borrow(), horizon) - self.slack;
            let unbeaten = |decision: &&_| least <= self.mean_constant_loss(decision, horizon);
            require(self.decisions.iter().all(unbeaten), "no decision may beat best_constant")?;
        }
        Ok(())
    }
}

struct Segment<'a> {
    from: &'a [f64],
    to: &'a [f64],
    slack: f64,
}

impl Segment<'_> {
    fn at(&self, share: f64) -> Vec<f64> {
        zip(self.from, self.to).map(|(from, to)| from + share * (to - from)).collect()
    }

    fn has_shape(&self, shape: Shape, loss: impl Fn(&[f64]) -> f64, offer: &str) -> Result<()> {
        if shape == Shape::Unknown {
            return Ok(());
        }
        let [a, b, c, d] = [0.0, 1.0, 2.0, 3.0].map(|thirds| loss(&self.at(thirds / 3.0)));
        let bends = [a - 2.0 * b + c, b - 2.0 * c + d];
        let holds = bends.iter().all(|&bend| bend >= -self.slack)
            && (shape < Shape::Quadratic || (bends[0] - bends[1]).abs() <= self.slack)
            && (shape < Shape::Affine || bends[0] <= self.slack);
        let shape = format!("{shape:?}").to_lowercase();
        require(holds, &format!("the loss is not {shape}, as its {offer} declares"))
    }

    fn fits_constant_offers<A: Adversary<Decision = [f64]>>(&self, copy: &mut A) -> Result<()> {
        // An uneven share, so that a kink at an end or at the middle is not hit.
        const SHARE: f64 = 0.3719;
        const STEP: f64 = 1e-5;
        let loss = |point: &[f64]| copy.constant_loss(point).unwrap_or(f64::NAN);
        self.has_shape(copy.constant_shape(), loss, "constant_shape")?;
        let slope = (loss(&self.at(SHARE + STEP)) - loss(&self.at(SHARE - STEP))) / (2.0 * STEP);
        let slack = self.slack / STEP;
        if let Some(lipschitz) = copy.lipschitz() {
            let steepest = lipschitz * vector::squared_distance(self.from, self.to).sqrt();
            require(slope.abs() <= steepest + slack, "lipschitz must bound the slope")?;
        }
        let Some(gradient) = copy.constant_gradient(&self.at(SHARE)) else { return Ok(()) };
        let mut dense = vec![0.0; self.from.len()];
        gradient.check(dense.len())?;
        gradient.add_to(&mut dense, 1.0);
        let offered = vector::dot(&dense, self.to) - vector::dot(&dense, self.from);
        require((offered - slope).abs() <= slack, "constant_gradient must be constant_loss's slope")
    }
}
