//! Defaults against the best of a sweep, and bounds against what they assume.

use crate::{run, value};

#[test]
fn default_batching_comes_near_the_best_size_at_any_switching_price() {
    let sizes = [1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000];
    for (base, price) in ["tsallis-inf", "exp3"]
        .into_iter()
        .flat_map(|base| [0.001, 0.1, 1.0, 10.0, 100.0].map(|price| (base, price)))
    {
        let results = run(&format!(
            "horizon = 50000\nseeds = 12\nset = {{ name = 'arms', count = 5 }}\n\
             adversary = {{ name = 'bernoulli', gap = 0.1, wrappers = {{ name = 'switching-cost', price = {price} }} }}\n\
             [[learner]]\nlabel = 'default'\nname = '{base}'\nreductions = 'batching'\n\
             [[learner]]\nlabel = 'given'\nname = '{base}'\nreductions = {{ name = 'batching', size = {sizes:?} }}"
        ));
        let regret = |series: &str| value(&results, series, "policy_regret");
        let best = sizes
            .map(|size| regret(&format!("given size={size}")))
            .into_iter()
            .fold(f64::MAX, f64::min);
        assert!(
            regret("default") < 1.5 * best,
            "{base} at {price}: {} against {best}",
            regret("default")
        );
    }
}

#[test]
fn gradient_learners_come_near_their_best_step_where_the_lipschitz_constant_is_overstated() {
    for name in ["ogd", "kumar"] {
        let results = run(&format!(
            "horizon = 5000\nseeds = 2\nset = {{ name = 'ball', dimension = 6, radius = 1.5 }}\n\
             memory = {{ name = 'discounted', rho = 0.7 }}\n\
             adversary = {{ name = 'control', transition = [[1, 1], [0, 1]], input = [[0], [1]], feedback = [[0.42, 1.24]], persistence = 0.8 }}\n\
             learner = [{{ name = '{name}', adaptive = [true, false] }}, {{ name = '{name}', step = [0.001, 0.003, 0.01, 0.03], tuning_seeds = 1 }}]"
        ));
        let [adaptive, worst_case, tuned] = [" adaptive=true", " adaptive=false", ""]
            .map(|swept| value(&results, &format!("{name}{swept}"), "policy_regret"));
        assert!(
            adaptive < 2.0 * tuned && 5.0 * adaptive < worst_case,
            "{name}: {adaptive}, {tuned}, {worst_case}"
        );
    }
}

#[test]
fn a_bound_is_not_proved_for_a_longer_window_than_the_learner_allows_for() {
    let results = run(
        "horizon = 1000\nseeds = 2\nbound = true\nset = { name = 'arms', count = 2 }\n\
                       adversary = { name = 'myopic-trap', lag = 40 }\n\
                       learner = { name = 'exp3', label = 'it', reductions = [{ name = 'batching', known = false, window = [40, 41] }, 'doubling'] }",
    );
    let is_proved = |series| results.get(series, "regret_bound").is_some();
    assert_eq!([is_proved("it window=40"), is_proved("it window=41")], [false, true]);
}
