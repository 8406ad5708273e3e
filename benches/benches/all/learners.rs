//! A round of every learner, against an adversary that costs little.

use anyhow::Result;
use bco_adversaries::cost::HiddenSubset;
use bco_adversaries::{Adversary, Bernoulli, Examples, Lingering, Prediction, PredictionLoss};
use bco_benches::tracking;
use bco_core::set::BoxSet;
use bco_core::{ConvexProblem, LossRange, Recipe, Stream};
use bco_game::{Informed, Player, play};
use bco_learners::*;
use bco_memory::Memory;

use crate::harness::{HORIZON, Topic};

const UNIT: LossRange = LossRange::UNIT;

pub fn arms(topic: &mut Topic<'_>) {
    const SIZES: &[usize] = &[3, 100, 3_000, 100_000];
    on_arms(topic, "exp3", SIZES, |arms| Exp3Recipe::gain_form(arms, UNIT));
    on_arms(topic, "exp3-loss", SIZES, |arms| Exp3Recipe::loss_form(arms, UNIT));
    on_arms(topic, "exp3s", SIZES, |arms| Exp3SRecipe::new(arms, UNIT, 5));
    on_arms(topic, "tsallis-inf", SIZES, |arms| TsallisInfRecipe::new(arms, UNIT));
    on_arms(topic, "tsallis-switch", SIZES, |arms| TsallisSwitchRecipe::new(arms, UNIT, 1.0));
    on_arms(topic, "ucb", SIZES, |arms| UcbRecipe::new(arms, UNIT));
    on_arms(topic, "blum-mansour", &[3, 30, 300], |arms| {
        BlumMansourRecipe::new(Exp3Recipe::gain_form(arms, UNIT))
    });
    topic.recipe("uniform", 100, || {
        Ok((UniformRecipe::arms(100, UNIT)?, Bernoulli::with_gap(100, 0.1, 1)?))
    });
}

pub fn on_arms<R: Recipe<Learner: Player<Bernoulli>>>(
    topic: &mut Topic<'_>,
    name: &str,
    sizes: &[usize],
    recipe: impl Fn(usize) -> R,
) {
    for &arms in sizes {
        topic.recipe(name, arms, || Ok((recipe(arms), Bernoulli::with_gap(arms, 0.1, 1)?)));
    }
}

/// Sizes for a round that is linear in the dimension, and for one that is quadratic or worse.
const LONG: &[usize] = &[2, 10, 100, 1_000, 100_000];
const SQUARE: &[usize] = &[2, 10, 100, 1_000];

pub fn vectors(topic: &mut Topic<'_>) {
    in_cube(topic, "fkm", LONG, |problem| Ok(FkmRecipe::new(problem)));
    in_cube(topic, "gradu-4", LONG, |problem| Ok(GraduRecipe::new(problem, 4)));
    in_cube(topic, "gradu-400", &[2, 100], |problem| Ok(GraduRecipe::new(problem, 400)));
    in_cube(topic, "bandit-newton", SQUARE, |problem| Ok(BanditNewtonRecipe::new(problem)));
    in_cube(topic, "second-order", SQUARE, |problem| Ok(SecondOrderRecipe::new(problem)));
    in_cube(topic, "online-newton", SQUARE, |problem| Ok(OnlineNewtonRecipe::new(problem)));
    in_cube(topic, "scrible", SQUARE, |problem| {
        Ok(ScribleRecipe::new(problem.set, problem.losses)?)
    });
    in_cube(topic, "mcmahan-blum", &[2, 10, 100], |problem| {
        Ok(McMahanBlumRecipe::new(problem.set, problem.losses)?)
    });
    in_cube(topic, "line-kernel", &[1], |problem| Ok(LineKernelRecipe::new(problem)));
    in_cube(topic, "grid-kernel", &[1, 2], |problem| {
        Ok(GridKernelRecipe::new(problem.set, problem.losses))
    });
    for elements in [3, 100, 3_000] {
        topic.recipe("hazan-kale", elements, || {
            let cost = HiddenSubset::random(elements, 1.0, 1)?;
            let adversary = Lingering::new(cost, &Memory::none(), 0.0, 1)?;
            Ok((HazanKaleRecipe::new(elements, adversary.loss_range()), adversary))
        });
    }
}

pub fn in_cube<R: Recipe<Learner: Player<bco_adversaries::Tracking>>>(
    topic: &mut Topic<'_>,
    name: &str,
    sizes: &[usize],
    recipe: impl Fn(ConvexProblem<BoxSet>) -> Result<R>,
) {
    for &dimension in sizes {
        topic.recipe(name, dimension, || {
            let (problem, adversary) = tracking(dimension)?;
            Ok((recipe(problem)?, adversary))
        });
    }
}

pub fn informed(topic: &mut Topic<'_>) {
    for &dimension in LONG {
        let game = || tracking(dimension).map(|(problem, adversary)| (problem.set, adversary));
        topic.game("ogd", dimension, || {
            let (set, adversary) = game()?;
            let recipe = OgdRecipe { adaptive: false, ..OgdRecipe::new(set, 2.0) };
            Ok((Informed::new(recipe.build(HORIZON)?), adversary))
        });
        topic.game("kumar", dimension, || {
            let (set, adversary) = game()?;
            let recipe = KumarRecipe::new(set, Memory::discounted(0.5)?, 2.0);
            let recipe = KumarRecipe { adaptive: false, ..recipe };
            Ok((Informed::new(recipe.build(HORIZON)?), adversary))
        });
        topic.game("frank-wolfe", dimension, || {
            let (set, adversary) = game()?;
            Ok((Informed::new(FrankWolfeRecipe::new(set, 2.0).build(HORIZON)?), adversary))
        });
    }
}

pub fn predictors(topic: &mut Topic<'_>) {
    on_ratings(topic, "intercept-search", |models, memory| {
        InterceptSearchRecipe::new(models, memory).build(HORIZON, 1)
    });
    on_ratings(topic, "bandit-predictor", |models, memory| {
        BanditPredictorRecipe::new(models, memory).build(HORIZON, 1)
    });
    on_ratings(topic, "newton-predictor", |models, _| {
        NewtonPredictorRecipe::new(models).build().map(Informed::new)
    });
}

/// Passes over rows that have a constant and two other features.
fn on_ratings<P: Player<Prediction>>(
    topic: &mut Topic<'_>,
    name: &str,
    build: impl Fn(LinearModels, &Memory) -> bco_core::Result<P>,
) {
    const ROWS: usize = 10_000;
    for dimension in [100, 1_000_000] {
        topic.call(name, dimension, ROWS, || {
            let (mut examples, mut stream) = (Examples::new(dimension)?, Stream::new(1));
            for _ in 0..ROWS {
                let [user, item] = [(); 2].map(|()| 1 + stream.index(dimension - 1) as u32);
                examples.push(&[(0, 1.0), (user, 1.0), (item, 1.0)], 3.5 + stream.gaussian())?;
            }
            let (set, memory) = (BoxSet::cube(dimension, -10.0, 10.0)?, Memory::discounted(0.5)?);
            let rows = Prediction::new(&set, &memory, examples.into(), PredictionLoss::Squared)?;
            let mut player = build(LinearModels::new(set), &memory)?;
            Ok(move || play(&mut player, &mut rows.clone(), ROWS as u64).expect("the game goes on"))
        });
    }
}
