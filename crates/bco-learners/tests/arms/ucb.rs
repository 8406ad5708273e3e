use bco_core::{Learner, LossRange, Recipe, Stream};
use bco_learners::UcbRecipe;

use crate::mean_loss;

#[test]
fn it_plays_the_arm_with_the_highest_upper_bound_on_its_reward() {
    let recipe = UcbRecipe::new(4, LossRange::new(-1.0, 3.0).unwrap());
    let (mut learner, mut stream) = (recipe.build(1, 1).unwrap(), Stream::new(2));
    let (mut plays, mut rewards, mut regret) = ([0.0; 4], [0.0; 4], 0.0);
    for round in 0..5_000 {
        let bound = |arm: usize| {
            rewards[arm] / plays[arm] + f64::sqrt(2.0 * (round as f64).ln() / plays[arm])
        };
        let highest = (0..4).max_by(|&a, &b| bound(a).total_cmp(&bound(b))).unwrap();
        let arm = *learner.decide(&());
        assert_eq!(arm, if round < 4 { round } else { highest });
        let loss = mean_loss(arm, 2, 4) + 0.6 * (stream.uniform() - 0.5);
        learner.observe(4.0 * loss - 1.0).unwrap();
        (plays[arm], rewards[arm]) = (plays[arm] + 1.0, rewards[arm] + 1.0 - loss);
        regret += 4.0 * (mean_loss(arm, 2, 4) - 0.3);
    }
    assert!(regret < recipe.regret_bound(5_000).value);
}
