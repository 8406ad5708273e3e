use bco_core::set::DagPaths;
use bco_core::{Learner, LinearOracle, LossRange, Recipe, Stream, vector};
use bco_learners::{LazySpanner, McMahanBlumRecipe, Spanner};
use faer::Mat;

/// A finite set of points.
#[derive(Clone)]
struct Cloud(Vec<Vec<f64>>);

impl LinearOracle for Cloud {
    fn dimension(&self) -> usize {
        self.0[0].len()
    }

    fn minimise_linear(&mut self, cost: &[f64], out: &mut [f64]) {
        let best =
            self.0.iter().min_by(|a, b| vector::dot(a, cost).total_cmp(&vector::dot(b, cost)));
        out.copy_from_slice(best.unwrap());
    }
}

#[test]
fn every_point_is_a_small_combination_of_the_spanner_in_any_coordinates() {
    let mut stream = Stream::new(1);
    for (rank, dimension) in [(0, 2), (1, 1), (2, 5), (6, 6), (12, 12), (9, 20)].repeat(8) {
        let points = Mat::from_fn(rank, 60, |_, _| stream.gaussian().powi(3));
        let map = Mat::from_fn(dimension, rank, |row, _| {
            stream.gaussian() * 10.0_f64.powi(row as i32 % 4)
        });
        let moved = map * points;
        let shifted = moved.col_iter().map(|point| point.iter().map(|x| x + 7.0).collect());
        let mut cloud = Cloud(shifted.collect());
        let spanner = Spanner::new(&mut cloud).unwrap();
        assert_eq!(spanner.points().len(), rank + 1);
        assert!(spanner.points().iter().all(|point| cloud.0.contains(point)));
        for point in &cloud.0 {
            let (weights, mut rest) = (spanner.coefficients(point).unwrap(), point.clone());
            assert!(weights.iter().all(|weight| weight.abs() <= 2.0), "{weights:?}");
            assert!((vector::sum(&weights) - 1.0).abs() < 1e-8);
            for (weight, member) in weights.iter().zip(spanner.points()) {
                vector::add_scaled(&mut rest, -weight, member);
            }
            assert!(vector::norm(&rest) < 1e-6);
        }
    }
}

#[test]
fn the_mean_increment_is_the_loss_of_each_spanner_point() {
    const ROUNDS: u64 = 100_000;
    let cost = [0.3, -0.2, 0.1, 0.25, -0.3, 0.0, 0.2];
    let loss = |path: &[f64]| vector::dot(&cost, path) - 0.15;
    let recipe =
        McMahanBlumRecipe::new(DagPaths::grid(2, 3).unwrap(), LossRange::SIGNED_UNIT).unwrap();
    let recipe = McMahanBlumRecipe { exploration: Some(0.5), ..recipe };
    let mut learner = recipe.build(ROUNDS, 1).unwrap();
    for _ in 0..ROUNDS {
        let value = loss(learner.decide(&()));
        learner.observe(value).unwrap();
    }
    for (estimate, point) in learner.estimates().iter().zip(recipe.spanner.points()) {
        assert!((estimate / ROUNDS as f64 - loss(point)).abs() < 0.01);
    }
}

#[test]
fn a_set_too_large_or_not_finite_is_refused() {
    let refusal = |points| Spanner::new(&mut Cloud(points)).unwrap_err().to_string();
    assert!(refusal(vec![vec![0.0; 2_001]]).contains("from 1 to 2000"));
    assert!(refusal(vec![vec![0.0], vec![f64::INFINITY]]).contains("each side of the set"));
}

#[test]
fn a_lazy_spanner_gives_the_same_bound_and_plays() {
    // Node 4 is a dead end, and node 1 cannot be reached.
    let tangle = [(0, 2), (0, 2), (1, 2), (1, 3), (2, 3), (0, 3), (2, 4), (3, 5), (2, 5)];
    for paths in [DagPaths::new(6, tangle).unwrap(), DagPaths::grid(4, 5).unwrap()] {
        let (spanner, losses) = (LazySpanner::new(paths.free_dimension()), LossRange::UNIT);
        let eager = McMahanBlumRecipe::new(paths.clone(), losses).unwrap();
        let lazy =
            McMahanBlumRecipe { oracle: paths, spanner, losses, exploration: None, step: None };
        assert_eq!(lazy.regret_bound(10_000), eager.regret_bound(10_000));
        let mut learners = [lazy.build(10_000, 1).unwrap(), eager.build(10_000, 1).unwrap()];
        for _ in 0..100 {
            let plays = learners.each_mut().map(|learner| learner.decide(&()).to_vec());
            assert_eq!(plays[0], plays[1]);
            learners.iter_mut().for_each(|learner| learner.observe(plays[0][0]).unwrap());
        }
    }
}
