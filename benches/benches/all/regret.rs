//! A whole trial of a cheap learner under each kind of regret. The size is the horizon.

use std::sync::Arc;

use anyhow::Result;
use bco_adversaries::cost::Linear;
use bco_adversaries::{Adversary, Bernoulli, Driven, FromHistory, Shape, SwitchingCost};
use bco_benches::tracking;
use bco_core::set::Ball;
use bco_core::{Arms, LossRange, Recipe};
use bco_game::regret::*;
use bco_game::{Checkpoints, Player, Trial};
use bco_learners::{FkmRecipe, UniformRecipe};
use bco_memory::Memory;

use crate::harness::{Topic, gaussians};

const HORIZONS: [u64; 2] = [1_000, 100_000];

type Charged = SwitchingCost<Bernoulli>;

pub fn all(topic: &mut Topic<'_>) {
    for arms in [2, 6] {
        let (domain, name) = (Arms(arms), |kind| format!("{kind}-{arms}-arms"));
        let game = || {
            let adversary = Charged::new(Bernoulli::with_gap(arms, 0.1, 1)?, 0.5)?;
            Ok((UniformRecipe::arms(arms, adversary.loss_range())?, adversary))
        };
        trials(topic, &name("constant"), game, |adversary, horizon| {
            BestConstant::new(adversary, &Decisions::arms(domain)?, horizon)
        });
        trials(topic, &name("standard"), game, |adversary, horizon| {
            BestSubstitute::new(adversary, &Decisions::arms(domain)?, horizon)
        });
        trials(topic, &name("switching"), game, |adversary, horizon| {
            BestSwitching::new(adversary, &Decisions::arms(domain)?, horizon, 5)
        });
        trials(topic, &name("internal"), game, |adversary, horizon| {
            BestSwap::internal(adversary, domain, horizon)
        });
        trials(topic, &name("swap"), game, |adversary, horizon| {
            BestSwap::new(adversary, domain, horizon)
        });
        trials(topic, &name("phi"), game, |adversary, horizon| {
            let turn = |by| Arc::new(move |arm: &usize| (arm + by) % arms) as Transformation<usize>;
            BestTransformation::new(adversary, (0..arms).map(turn).collect(), horizon)
        });
    }

    let game = || tracking(10).map(|(problem, adversary)| (FkmRecipe::new(problem), adversary));
    trials(topic, "constant-closed-form", game, |adversary, horizon| {
        BestConstant::new(
            adversary,
            &Decisions::convex(bco_core::set::BoxSet::cube(10, -1.0, 1.0)?),
            horizon,
        )
    });

    let game = || {
        let (ball, cost) =
            (Ball::new(10, 1.0)?, |states: &Ball| Linear::new(states, gaussians(10, 1.0)));
        let adversary = Driven::new(&ball, &Memory::discounted(0.5)?, cost, 0.1, 1)?;
        Ok((UniformRecipe::points(ball, adversary.loss_range()), adversary))
    };
    trials(topic, "constant-solved", game, |adversary, horizon| {
        BestConstant::new(adversary, &Decisions::convex(Ball::new(10, 1.0)?), horizon)
    });

    let game = || {
        let loss = |_, _: &[Vec<f64>], point: &[f64]| point.iter().map(|x| (x - 0.2).powi(4)).sum();
        let adversary =
            FromHistory::windowed(1, LossRange::new(0.0, 3.0)?, loss)?.with_shape(Shape::Convex);
        Ok((UniformRecipe::points(Ball::new(3, 1.0)?, adversary.loss_range()), adversary))
    };
    trials(topic, "constant-without-gradient", game, |adversary, horizon| {
        BestConstant::new(adversary, &Decisions::convex(Ball::new(3, 1.0)?), horizon)
    });
}

fn trials<A: Adversary, R: Recipe<Learner: Player<A>>, C: Comparator<A>>(
    topic: &mut Topic<'_>,
    name: &str,
    game: impl Fn() -> Result<(R, A)>,
    comparator: impl Fn(&A, u64) -> bco_core::Result<C>,
) {
    for horizon in HORIZONS {
        topic.call(name, horizon, horizon as usize, || {
            let ((recipe, adversary), comparator) = (game()?, &comparator);
            let checkpoints = Checkpoints::even(horizon, 100)?;
            Ok(move || {
                let comparator = comparator(&adversary, horizon).expect("the regret is defined");
                Trial { adversary: &adversary, checkpoints: &checkpoints, repeats: 1 }
                    .run(|seed| recipe.build(horizon, seed), &mut [Box::new(comparator)], &mut ())
                    .expect("the trial ends")
            })
        });
    }
}
