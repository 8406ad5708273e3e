use bco_core::set::L1Ball;
use bco_core::{Gradient, GradientLearner, LinearOracle, Stream, vector};
use bco_learners::{OgdRecipe, Schedule};

/// Plays random linear losses. Returns the sum of the gradients, of the losses and of the squared norms.
fn play(
    learner: &mut impl GradientLearner,
    stream: &mut Stream,
    rounds: u32,
) -> ([f64; 3], f64, f64) {
    let (mut gradient, mut total, mut paid, mut squares) = ([0.0; 3], [0.0; 3], 0.0, 0.0);
    for _ in 0..rounds {
        stream.fill_sphere(&mut gradient);
        gradient[0] += 0.3;
        paid += vector::dot(&gradient, learner.decision());
        squares += vector::dot(&gradient, &gradient);
        vector::add_scaled(&mut total, 1.0, &gradient);
        learner.observe_gradient(Gradient::Dense(&gradient)).unwrap();
    }
    (total, paid, squares)
}

#[test]
fn every_run_meets_the_descent_inequality_and_the_stated_bound() {
    for (seed, schedule) in (0..10).zip([Schedule::Fixed, Schedule::Decreasing].into_iter().cycle())
    {
        let (mut set, mut stream) = (L1Ball::new(3, 2.0).unwrap(), Stream::new(seed));
        let recipe = OgdRecipe { schedule, adaptive: false, ..OgdRecipe::new(set.clone(), 1.3) };
        let mut learner = recipe.build(500).unwrap();
        let (total, paid, squares) = play(&mut learner, &mut stream, 500);
        let mut best = [0.0; 3];
        set.minimise_linear(&total, &mut best);
        let (regret, step) = (paid - vector::dot(&total, &best), 4.0 / (1.3 * 500f64.sqrt()));
        assert!(regret <= recipe.regret_bound(500).value);
        assert!(
            schedule == Schedule::Decreasing
                || regret <= vector::dot(&best, &best) / (2.0 * step) + step * squares / 2.0
        );
        assert!(
            paid < 0.5 * vector::dot(&total, &best),
            "it must gain at least half of what the best point gains"
        );
    }
}

#[test]
fn a_bad_gradient_is_refused_and_changes_nothing() {
    let mut learner = OgdRecipe::new(L1Ball::new(2, 1.0).unwrap(), 1.0).build(10).unwrap();
    for bad in [
        Gradient::Dense(&[1.0]),
        Gradient::Dense(&[1.0, f64::NAN]),
        Gradient::Sparse(&[(0, 1.0), (2, 1.0)]),
    ] {
        assert!(learner.observe_gradient(bad).is_err());
        assert_eq!(learner.decision(), [0.0; 2]);
    }
}

#[test]
fn the_adaptive_step_meets_the_bound_of_the_gradients_seen_however_the_constant_is_overstated() {
    for seed in 0..10 {
        let (mut set, mut stream) = (L1Ball::new(3, 2.0).unwrap(), Stream::new(seed));
        let mut learner = OgdRecipe::new(set.clone(), 1e6).build(2_000).unwrap();
        learner.observe_gradient(Gradient::Dense(&[0.0; 3])).unwrap();
        let (total, paid, squares) = play(&mut learner, &mut stream, 2_000);
        let mut best = [0.0; 3];
        set.minimise_linear(&total, &mut best);
        let (bound, staying) = (1.77 * 4.0 * f64::sqrt(squares), -vector::dot(&total, &best));
        assert!(paid + staying <= bound && bound < staying * 0.5);
    }
}

#[test]
fn repeated_coordinates_of_a_sparse_gradient_add_up_in_the_adaptive_step() {
    let mut dense = OgdRecipe::new(L1Ball::new(2, 1.0).unwrap(), 1.0).build(10).unwrap();
    let mut sparse = dense.clone();
    for sign in [1.0, -1.0, 0.5] {
        dense.observe_gradient(Gradient::Dense(&[3.0 * sign, 1.0])).unwrap();
        sparse.observe_gradient(Gradient::Sparse(&[(0, sign), (1, 1.0), (0, 2.0 * sign)])).unwrap();
        assert!(vector::squared_distance(dense.decision(), sparse.decision()) < 1e-24);
    }
}
