use bco_core::{Gradient, GradientLearner, LossRange, vector};
use bco_learners::HedgeRecipe;

/// Charging the likeliest arms is the worst case, and comes near the bound.
#[test]
fn it_keeps_to_its_bound_against_an_adversary_that_charges_the_leaders() {
    let recipe = HedgeRecipe::new(4, LossRange::new(1.0, 4.0).unwrap());
    let (mut learner, mut totals, mut paid) = (recipe.build(5_000).unwrap(), [0.0; 4], 0.0);
    for _ in 0..5_000 {
        let chances = learner.decision();
        let mut order = [0, 1, 2, 3];
        order.sort_by(|&a, &b| chances[a].total_cmp(&chances[b]));
        let losses = [0, 1, 2, 3].map(|arm| if order[2..].contains(&arm) { 4.0 } else { 1.0 });
        paid += vector::dot(&losses, chances);
        vector::add_scaled(&mut totals, 1.0, &losses);
        learner.observe_gradient(Gradient::Dense(&losses)).unwrap();
    }
    let (regret, bound) =
        (paid - totals.into_iter().fold(f64::MAX, f64::min), recipe.regret_bound(5_000).value);
    assert!(0.4 * bound < regret && regret <= bound, "{regret} against {bound}");
    assert!((bound - 3.0 * (5_000.0 * 4f64.ln() / 2.0).sqrt()).abs() < 1e-9);
}
