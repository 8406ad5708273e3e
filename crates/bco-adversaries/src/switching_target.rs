use std::sync::Arc;

use bco_core::{LossRange, Result, Stream, check};
use bco_memory::Memory;

use crate::Adversary;
use crate::fade::Fade;
use crate::noise::Noise;

/// Arms of which one, the target, costs nothing and the rest cost `gap`. At even intervals the target
/// moves to another arm, chosen at random.
///
/// Costs are paid over the following rounds and noise is added, as in [`Lingering`](crate::Lingering).
/// Following the target beats every constant, so this is the game for regret against switching sequences.
///
/// ```
/// use bco_adversaries::{Adversary, SwitchingTarget};
/// use bco_memory::Memory;
///
/// let mut adversary = SwitchingTarget::new(2, 1.0, 1, 100, &Memory::none(), 0.0, 7)?;
/// let total: f64 = (0..100).map(|_| adversary.play(&0)).sum();
/// assert_eq!(total, 50.0); // Each arm is the target for half of the game.
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct SwitchingTarget {
    arms: usize,
    gap: f64,
    /// The first round of each stretch, and its target. The last stretch never ends.
    stretches: Arc<[(u64, usize)]>,
    current: usize,
    fade: Fade,
}

impl SwitchingTarget {
    /// The target moves `switches` times within `horizon` rounds. `seed` draws targets and noise.
    pub fn new(
        arms: usize,
        gap: f64,
        switches: u64,
        horizon: u64,
        memory: &Memory,
        noise: f64,
        seed: u64,
    ) -> Result<Self> {
        check::count("the number of arms", arms, 2, check::DIMENSION_LIMIT)?;
        check::horizon(horizon)?;
        check::within("the number of switches", switches, 0, (horizon - 1).min(10_000_000))?;
        let costs = LossRange::new(0.0, check::positive("gap", gap)?)?;
        let fade = Fade::new(memory, costs, Noise::new(noise, seed)?)?;
        let mut stream = Stream::new(seed);
        let mut target = stream.index(arms);
        let stretches = (0..=switches).map(|index| {
            target = (target + 1 + stream.index(arms - 1)) % arms;
            ((u128::from(index) * u128::from(horizon) / u128::from(switches + 1)) as u64, target)
        });
        Ok(Self { arms, gap, stretches: stretches.collect(), current: 0, fade })
    }

    #[inline]
    fn cost(&self, arm: usize, target: usize) -> f64 {
        if arm < self.arms { self.gap * f64::from(arm != target) } else { f64::NAN }
    }

    #[inline]
    fn current_cost(&self, arm: usize) -> f64 {
        self.cost(arm, self.stretches[self.current].1)
    }

    #[inline]
    fn rounds_in_stretch(&self) -> u64 {
        self.stretches.get(self.current + 1).map_or(u64::MAX, |&(start, _)| start - self.fade.round)
    }

    #[inline]
    fn follow_target(&mut self) {
        self.current += usize::from(self.rounds_in_stretch() == 0);
    }
}

impl Adversary for SwitchingTarget {
    type Decision = usize;
    no_context!();

    #[inline]
    fn play(&mut self, &arm: &usize) -> f64 {
        let loss = self.fade.play(self.current_cost(arm));
        self.follow_target();
        loss
    }

    fn loss_range(&self) -> LossRange {
        self.fade.losses
    }

    fn play_block(&mut self, &arm: &usize, mut losses: &mut [f64]) {
        while !losses.is_empty() {
            let steady = self.rounds_in_stretch().min(losses.len() as u64) as usize;
            let (now, later) = losses.split_at_mut(steady);
            self.fade.play_block(self.current_cost(arm), now);
            self.follow_target();
            losses = later;
        }
    }

    #[inline]
    fn peek(&self, &arm: &usize) -> f64 {
        self.fade.peek(self.current_cost(arm))
    }

    fn spread(&self) -> f64 {
        self.gap
    }

    fn window(&self) -> Option<usize> {
        self.fade.window
    }

    fn constant_loss(&self, &arm: &usize) -> Option<f64> {
        let (mut loss, mut newer) = (self.fade.noise(), 0.0);
        for &(start, target) in self.stretches[..=self.current].iter().rev() {
            let since_start = self.fade.weight_of(self.fade.round + 1 - start);
            if since_start == newer {
                break;
            }
            loss += (since_start - newer) * self.cost(arm, target);
            newer = since_start;
        }
        Some(loss)
    }
}
