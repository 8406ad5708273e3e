use bco_adversaries::cost::{Bowl, Cost, HiddenSubset, Linear};
use bco_adversaries::*;
use bco_core::set::{Ball, BoxSet};
use bco_core::{LossRange, Recipe, Result, Stream};
use bco_learners::Exp3Recipe;
use bco_memory::Memory;

use crate::subsets;

fn losses<A: Adversary>(adversary: &A, decision: &A::Decision, rounds: usize) -> Vec<f64> {
    let mut losses = vec![0.0; rounds];
    adversary.clone().play_block(decision, &mut losses);
    losses
}

fn total<A: Adversary>(adversary: &A, decision: &A::Decision, rounds: usize) -> f64 {
    losses(adversary, decision, rounds).iter().sum()
}

#[test]
fn bernoulli_losses_have_their_chance_and_are_uncorrelated() -> Result<()> {
    let rounds = 100_000;
    let draws = losses(&Bernoulli::new(vec![0.3], 1)?, &0, rounds);
    let other_seed = losses(&Bernoulli::new(vec![0.3], 2)?, &0, rounds);
    let both =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / rounds as f64;
    // Four standard errors.
    assert!((both(&draws, &draws) - 0.3).abs() < 0.006);
    assert!((both(&draws, &draws[1..]) - 0.09).abs() < 0.005);
    assert!((both(&draws, &other_seed) - 0.09).abs() < 0.004);
    Ok(())
}

#[test]
fn a_lingering_loss_is_the_weighted_mean_of_past_costs() -> Result<()> {
    let cost = Linear::new(&BoxSet::cube(1, 1.0, 2.0)?, vec![3.0])?;
    let mut adversary = Lingering::new(cost, &Memory::truncated(0.5, 3)?, 0.0, 1)?;
    let (mut stream, mut past) = (Stream::new(1), vec![0.0, 0.0]);
    for _ in 0..20 {
        past.insert(0, 1.0 + stream.uniform());
        let expected = 3.0 * (4.0 * past[0] + 2.0 * past[1] + past[2]) / 7.0;
        assert!((adversary.play(&past[..1]) - expected).abs() < 1e-12);
    }
    // The least loss is in the first round, and the greatest needs a full window.
    let range = adversary.loss_range();
    assert!((range.low() - 12.0 / 7.0).abs() < 1e-7 && (range.high() - 6.0).abs() < 1e-7);
    Ok(())
}

#[test]
fn noise_fills_its_interval_evenly() -> Result<()> {
    let cost = HiddenSubset::new(vec![true], 1.0)?;
    let mut noise = losses(&Lingering::new(cost, &Memory::none(), 0.5, 1)?, &[true], 40_001);
    noise.sort_by(f64::total_cmp);
    for (quantile, expected) in noise.iter().step_by(10_000).zip([-0.5, -0.25, 0.0, 0.25, 0.5]) {
        assert!((quantile - expected).abs() < 0.01);
    }
    Ok(())
}

#[test]
fn a_bowl_reaches_its_gap_at_the_farthest_point() -> Result<()> {
    let (ball, cuboid) = (Ball::new(2, 2.0)?, BoxSet::new([(0.0, 1.0), (2.0, 5.0)])?);
    assert!((Bowl::kinked(&ball, vec![0.0, 0.5], 0.3)?.value(&[0.0, -2.0]) - 0.3).abs() < 1e-12);
    assert!(
        (Bowl::quadratic(&cuboid, vec![0.2, 4.0], 0.3)?.value(&[1.0, 2.0]) - 0.3).abs() < 1e-12
    );
    Ok(())
}

#[test]
fn a_hidden_subset_is_submodular_and_not_modular() -> Result<()> {
    let cost = HiddenSubset::new(vec![true, false, true, true, false], 1.0)?;
    let values: Vec<f64> = subsets(5).iter().map(|subset| cost.value(subset)).collect();
    let surplus = |pair: usize| {
        let (a, b) = (pair / 32, pair % 32);
        values[a] + values[b] - values[a | b] - values[a & b]
    };
    assert!((0..32 * 32).all(|pair| surplus(pair) > -1e-12));
    assert!((0..32 * 32).any(|pair| surplus(pair) > 0.1));
    Ok(())
}

#[test]
fn the_target_moves_as_often_as_asked() -> Result<()> {
    let adversary = SwitchingTarget::new(3, 1.0, 6, 100, &Memory::none(), 0.0, 4)?;
    let costs = [0, 1, 2].map(|arm| losses(&adversary, &arm, 120));
    let targets: Vec<_> =
        (0..120).map(|round| costs.iter().position(|arm| arm[round] == 0.0)).collect();
    let moves: Vec<_> = (1..120).filter(|&round| targets[round] != targets[round - 1]).collect();
    assert_eq!(moves, [14, 28, 42, 57, 71, 85]);
    Ok(())
}

#[test]
fn the_walks_other_arms_lose_the_gap_in_every_round() -> Result<()> {
    let scale = WalkScale::hardest(4, 4_096)?;
    assert_eq!(scale.step, 1.0 / 108.0);
    assert!((scale.gap - (4f64 / 4_096.0).powf(1.0 / 3.0) / 108.0).abs() < 1e-15);
    let adversary = WalkArms::new(4, scale, 1)?;
    let best = adversary.best_constant(4_096).unwrap();
    for arm in (0..4).filter(|&arm| arm != best) {
        let excess = total(&adversary, &arm, 4_096) - total(&adversary, &best, 4_096);
        assert!((excess - scale.gap * 4_096.0).abs() < 1e-8);
    }
    Ok(())
}

#[test]
fn the_walks_variance_counts_the_set_bits_of_the_round() -> Result<()> {
    let (scale, draws) = (WalkScale { gap: 0.0, step: 0.01 }, 2_000);
    let mut variances = [0.0; 16];
    for seed in 0..draws {
        for (variance, loss) in
            variances.iter_mut().zip(losses(&WalkArms::new(2, scale, seed)?, &0, 16))
        {
            *variance += ((loss - 0.5) / scale.step).powi(2) / draws as f64;
        }
    }
    for (variance, round) in variances.iter().zip(1u32..) {
        assert!((variance / f64::from(round.count_ones()) - 1.0).abs() < 0.13, "round {round}");
    }
    Ok(())
}

#[test]
fn the_trap_takes_the_likelier_part() -> Result<()> {
    for (first_moves, trapped) in [([0, 0, 1], 0), ([1, 0, 1], 1)] {
        let trap = FirstMoveTrap::likelier(|&arm: &usize| arm == 0, [&0, &1], &first_moves)?;
        assert_eq!([total(&trap, &trapped, 10), total(&trap, &(1 - trapped), 10)], [9.0, 0.0]);
        assert_eq!(trap.best_constant(10), Some(1 - trapped));
    }
    Ok(())
}

#[test]
fn a_constant_arm_is_cheap_against_the_mimic_of_the_loss_form_only() -> Result<()> {
    // At this rate the played arm's probability underflows after 15,000 rounds.
    let recipe = Exp3Recipe { rate: Some(0.05), ..Exp3Recipe::loss_form(3, LossRange::UNIT) };
    let played = losses(&Mimic::new(recipe.build(20_000, 0)?)?, &1, 20_000);
    for (round, loss) in played.iter().enumerate() {
        assert!((loss - 1.0 / (1.0 + 2.0 * (0.05 * round as f64).exp())).abs() < 1e-12);
    }
    let gain_form = Mimic::new(Exp3Recipe::gain_form(2, LossRange::UNIT).build(20_000, 0)?)?;
    assert!(total(&gain_form, &1, 20_000) > 0.9 * 20_000.0);
    Ok(())
}
