//! A learner with large tables is counted and checked, but not built, until it runs.

use crate::parse;

fn on_box(dimension: usize, learner: &str) -> String {
    format!(
        "horizon = 10\nset = {{ name = 'box', dimension = {dimension} }}\nadversary = 'bowl'\nlearner = {{ {learner} }}"
    )
}

#[test]
fn checking_counts_the_tables_without_allocating_them() {
    for (dimension, learner, least_bytes) in [
        (10_000, "name = 'bandit-newton'", 8e8),
        (10_000, "name = 'second-order', reductions = ['batching', 'doubling']", 8e8),
        (10_000, "name = 'online-newton', reductions = 'random-switching'", 8e8),
        (10_000, "name = 'newton-predictor', joint = 10000", 8e8),
        (10_000, "name = 'gradu', window = 10000", 1.6e9),
        (2_000, "name = 'mcmahan-blum'", 1.2e8),
        (2_000, "name = 'mcmahan-blum', reductions = 'batching', bound = true", 1.2e8),
    ] {
        let mut counted = 0.0;
        let check = || counted = parse(&on_box(dimension, learner)).unwrap().size().run_bytes;
        let allocated = allocation_counter::measure(check).bytes_max;
        assert!(
            (least_bytes..1.1 * least_bytes).contains(&counted) && allocated < 4_000_000,
            "{learner}: {counted}, {allocated}"
        );
    }
}

#[test]
fn a_mistake_in_a_large_learner_is_found_as_in_a_small_one() {
    for learner in [
        "name = 'bandit-newton', kappa = 0.5",
        "name = 'bandit-newton', probe = -1",
        "name = 'bandit-newton', step = 0, reductions = 'doubling'",
        "name = 'bandit-newton', reductions = { name = 'batching', size = 0 }",
        "name = 'bandit-newton', reductions = { name = 'minkowski', margin = 2 }",
        "name = 'bandit-newton', reductions = { name = 'random-switching', probability = 2 }",
        "name = 'bandit-newton', reductions = 'truncation'",
        "name = 'online-newton', blend = 1",
        "name = 'second-order', step = -1",
        "name = 'gradu', window = 100, probe = 5",
        "name = 'mcmahan-blum', exploration = 2",
        "name = 'newton-predictor', joint = 1000, unit = 0",
    ] {
        let [small, large] =
            [2, 2_000].map(|size| parse(&on_box(size, learner)).err().expect(learner).to_string());
        assert_eq!(small, large);
    }
    for (dimension, learner) in
        [(10_001, "name = 'bandit-newton'"), (2_001, "name = 'mcmahan-blum'")]
    {
        assert!(
            parse(&on_box(dimension, learner))
                .err()
                .expect(learner)
                .to_string()
                .contains("the dimension of a")
        );
    }
}
