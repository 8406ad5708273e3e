use bco_adversaries::cost::{Bowl, Cost, Linear};
use bco_adversaries::{
    Control, Disturbance, Driven, Lingering, Plant, Portfolio, Recording, Shape,
};
use bco_core::matrix::Matrix;
use bco_core::set::{Ball, BoxSet, DagPaths, L1Ball, Polytope, Simplex};
use bco_core::{ConvexSet, vector};
use bco_game::regret::*;
use bco_memory::Memory;

use crate::*;

const HORIZON: u64 = 12;

/// A cost that keeps its best decision to itself, and declares `shape`.
#[derive(Clone)]
struct Secret<C>(C, Shape);

impl<C: Cost<Decision = [f64]>> Cost for Secret<C> {
    type Decision = [f64];

    fn value(&self, point: &[f64]) -> f64 {
        self.0.value(point)
    }

    fn range(&self) -> LossRange {
        self.0.range()
    }

    fn write_gradient(&self, point: &[f64], gradient: &mut Vec<f64>) -> Option<()> {
        self.0.write_gradient(point, gradient)
    }

    fn shape(&self) -> Shape {
        self.1
    }
}

fn constant_total(adversary: &impl Adversary<Decision = [f64]>, point: &[f64]) -> f64 {
    last(&replay(adversary, &[point; HORIZON as usize]))
}

fn solve(adversary: &impl Adversary<Decision = [f64]>, decisions: &Decisions<[f64]>) -> Benchmark {
    unwatched(adversary, BestConstant::new(adversary, decisions, HORIZON).unwrap(), HORIZON)
}

/// The benchmark brackets `least`, which is known to within `error` from above, and the bracket is narrow.
#[track_caller]
fn assert_brackets(found: &Benchmark, adversary: &impl Adversary, least: f64, error: f64) {
    let (total, narrow) =
        (last(&found.totals), 1e-6 * adversary.loss_range().width() * HORIZON as f64);
    assert!(found.gap <= narrow * 1.001, "the gap is {}", found.gap);
    assert!(total - found.gap <= least + 1e-10, "{total} − {} is above {least}", found.gap);
    assert!(total >= least - error - 1e-10, "{total} is below {least}");
}

/// The least of `total` over a grid of spacing 0.02 on the square from −1 to 1.
fn least_on_grid(total: impl Fn(&[f64]) -> f64) -> f64 {
    let point = |steps: Vec<usize>| [0, 1].map(|axis| steps[axis] as f64 / 50.0 - 1.0);
    sequences(101, 2).map(|steps| total(&point(steps))).fold(f64::INFINITY, f64::min)
}

fn solves_hidden_closed_forms_on(set: impl ConvexSet + Send + Sync + 'static) -> Result<()> {
    let (memory, decisions) = (Memory::discounted(0.6)?, Decisions::convex(set.clone()));
    // Targets outside the set put the minimum on its boundary, at their projection.
    let around = Ball::new(set.dimension(), 3.0)?;
    for seed in 0..6 {
        let target = match seed % 2 {
            0 => Bowl::random_target(&set, seed),
            _ => Bowl::random_target(&around, seed),
        };
        let mut best = target.clone();
        set.clone().project(&mut best);
        for form in [Bowl::quadratic, Bowl::kinked] {
            let cost = Secret(form(&around, target.clone(), 1.0)?, Shape::Convex);
            let adversary = Lingering::new(cost, &memory, 0.5, seed)?;
            assert_brackets(
                &solve(&adversary, &decisions),
                &adversary,
                constant_total(&adversary, &best),
                0.0,
            );
        }
    }
    Ok(())
}

#[test]
fn the_solver_certifies_smooth_and_kinked_minima() -> Result<()> {
    for dimension in [1, 2, 6] {
        solves_hidden_closed_forms_on(Ball::new(dimension, 1.0)?)?;
        solves_hidden_closed_forms_on(BoxSet::cube(dimension, -0.2, 1.0)?)?;
        solves_hidden_closed_forms_on(Simplex::new(dimension + 1)?)?;
        solves_hidden_closed_forms_on(L1Ball::new(dimension, 1.0)?)?;
    }
    let faces = [([-1.0, 0.0], 0.5), ([0.0, -1.0], 0.5), ([1.0, 2.0], 1.0), ([1.0, -0.5], 1.0)];
    solves_hidden_closed_forms_on(Polytope::new(&faces)?)
}

/// Σ 4ⁱ·|xᵢ − targetᵢ|: narrow creases, at which descent stalls far from the minimum.
#[derive(Clone)]
struct Creases([f64; 4]);

impl Cost for Creases {
    type Decision = [f64];

    fn value(&self, point: &[f64]) -> f64 {
        (0..4).map(|axis| 4f64.powi(axis as i32) * (point[axis] - self.0[axis]).abs()).sum()
    }

    fn range(&self) -> LossRange {
        LossRange::new(0.0, 255.0).unwrap()
    }

    fn write_gradient(&self, point: &[f64], gradient: &mut Vec<f64>) -> Option<()> {
        let slope = |axis: usize| 4f64.powi(axis as i32).copysign(point[axis] - self.0[axis]);
        *gradient = (0..4).map(slope).collect();
        Some(())
    }

    fn shape(&self) -> Shape {
        Shape::Convex
    }
}

#[test]
fn the_solver_certifies_a_minimum_where_creases_meet_the_boundary() -> Result<()> {
    let adversary = Lingering::new(Creases([0.7, 1.5, -0.31, 0.12]), &Memory::window(2)?, 1.0, 1)?;
    let found = solve(&adversary, &Decisions::convex(BoxSet::cube(4, -1.0, 1.0)?));
    assert_brackets(&found, &adversary, constant_total(&adversary, &[0.7, 1.0, -0.31, 0.12]), 0.0);
    Ok(())
}

#[test]
fn the_best_path_equals_brute_force() -> Result<()> {
    let grid = DagPaths::grid(3, 3)?;
    // In an acyclic graph, the paths are the sets of edges that carry one unit from end to end.
    let is_path = |used: &Vec<usize>| {
        let mut surplus = [1, 0, 0, 0, 0, 0, 0, 0, -1];
        for (&(from, to), _) in grid.edges().iter().zip(used).filter(|&(_, &used)| used == 1) {
            surplus[from] -= 1;
            surplus[to] += 1;
        }
        surplus == [0; 9]
    };
    let as_vector = |used: Vec<usize>| used.iter().map(|&used| used as f64).collect();
    let paths: Vec<Vec<f64>> = sequences(2, 12).filter(is_path).map(as_vector).collect();
    assert_eq!(paths.len(), 6);
    let (decisions, memory) = (Decisions::oracle(grid.clone()), Memory::window(3)?);
    for seed in 0..5 {
        let cost = Linear::random(&grid, 0.5, seed)?;
        let known = Lingering::new(cost.clone(), &memory, 0.2, seed)?;
        let expected =
            lowest(paths.iter().map(|path| replay(&known, &[&path[..]; HORIZON as usize])));
        assert_exact(&solve(&known, &decisions), &expected);
        let hidden = Lingering::new(Secret(cost, Shape::Affine), &memory, 0.2, seed)?;
        assert_brackets(&solve(&hidden, &decisions), &hidden, last(&expected), 0.0);

        let run: Vec<_> = paths.iter().cycle().take(HORIZON as usize).cloned().collect();
        let least = last(&lowest(paths.iter().map(|path| substituted(&known, &run, path))));
        let found = watched(&known, BestSubstitute::new(&known, &decisions, HORIZON)?, &[run]);
        assert_brackets(&found, &known, least, 0.0);
    }
    Ok(())
}

#[test]
fn the_solver_certifies_a_smooth_minimum_in_many_dimensions() -> Result<()> {
    let set = BoxSet::cube(500, -1.0, 1.0)?;
    let target = Bowl::random_target(&set, 1);
    let cost = Secret(Bowl::quadratic(&set, target.clone(), 1.0)?, Shape::Convex);
    let adversary = Lingering::new(cost, &Memory::window(3)?, 0.5, 1)?;
    let found = solve(&adversary, &Decisions::convex(set));
    assert_brackets(&found, &adversary, constant_total(&adversary, &target), 0.0);
    Ok(())
}

#[test]
fn a_short_budget_widens_the_gap_and_keeps_it_true() -> Result<()> {
    let (set, target) = (Ball::new(3, 1.0)?, vec![0.3, -0.2, 0.5]);
    let cost = Secret(Bowl::kinked(&set, target.clone(), 1.0)?, Shape::Convex);
    let adversary = Lingering::new(cost, &Memory::none(), 5.0, 1)?;
    for passes in [1, 3, 10] {
        let comparator = BestConstant::new(&adversary, &Decisions::convex(set.clone()), HORIZON)?;
        let found = unwatched(&adversary, comparator.with_passes(passes)?, HORIZON);
        assert!(found.gap > 0.01);
        assert!(last(&found.totals) - found.gap <= constant_total(&adversary, &target) + 1e-10);
    }
    Ok(())
}

#[test]
fn without_declared_convexity_only_the_range_bounds_the_gap() -> Result<()> {
    let (set, target) = (Ball::new(2, 1.0)?, vec![0.3, -0.2]);
    let cost = Secret(Bowl::quadratic(&set, target.clone(), 1.0)?, Shape::Unknown);
    let adversary = Lingering::new(cost, &Memory::none(), 0.5, 1)?;
    let found = solve(&adversary, &Decisions::convex(set));
    assert!((last(&found.totals) - constant_total(&adversary, &target)).abs() < 1e-4);
    let floor = adversary.loss_range().low() * HORIZON as f64;
    assert!((last(&found.totals) - found.gap - floor).abs() < 1e-10);
    Ok(())
}

#[test]
fn an_oracle_alone_solves_a_linear_loss_and_brackets_a_curved_one() -> Result<()> {
    let (set, memory) = (BoxSet::cube(2, -1.0, 1.0)?, Memory::window(3)?);
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
    for seed in 0..4 {
        let adversary =
            Driven::new(&set, &memory, |states| Linear::random(states, 1.0, seed), 0.3, 1)?;
        let least =
            last(&lowest(corners.iter().map(|corner| vec![constant_total(&adversary, corner)])));
        assert_brackets(
            &solve(&adversary, &Decisions::oracle(set.clone())),
            &adversary,
            least,
            0.0,
        );
    }
    let cost = Secret(Bowl::quadratic(&set, vec![0.7, -0.6], 1.0)?, Shape::Convex);
    let adversary = Lingering::new(cost, &memory, 0.5, 1)?;
    let found = solve(&adversary, &Decisions::oracle(set));
    assert!((last(&found.totals) - constant_total(&adversary, &[1.0, -1.0])).abs() < 1e-10);
    assert!(last(&found.totals) - found.gap <= constant_total(&adversary, &[0.7, -0.6]));
    Ok(())
}

/// A quadratic in the last two decisions that changes from round to round, and offers no gradient.
fn quadratic_closure() -> FromHistory<[f64]> {
    let loss = |round, past: &[Vec<f64>], now: &[f64]| {
        let before = past.first().map_or(0.0, |point| point[0]);
        let wave = (round as f64).sin();
        (now[0] + 0.5 * now[1] - 0.4 * before - 0.3).powi(2)
            + (now[1] + wave * before + 0.2).powi(2)
    };
    FromHistory::windowed(2, LossRange::new(0.0, 10.0).unwrap(), loss)
        .unwrap()
        .with_shape(Shape::Quadratic)
}

fn control(set: &BoxSet) -> Result<Control> {
    let scalar = |value| Matrix::scaled_identity(1, value);
    let plant = Plant::new(scalar(0.9)?, scalar(1.0)?, &scalar(1.0)?, &scalar(0.2)?)?;
    Control::new(set, plant, scalar(0.6)?, Disturbance::Uniform { size: 1.0, persistence: 0.5 }, 1)
}

fn matches_the_grid(adversary: &impl Adversary<Decision = [f64]>, mut set: BoxSet) -> Result<()> {
    let decisions = Decisions::convex(set.clone());
    let least = least_on_grid(|point| constant_total(adversary, point));
    assert_brackets(&solve(adversary, &decisions), adversary, least, 0.01);

    let mut stream = Stream::new(1);
    let mut draw = || {
        let mut point = set.centre();
        set.draw_point(&mut stream, &mut point);
        point
    };
    let runs: Vec<Vec<_>> = (0..2).map(|_| (0..HORIZON).map(|_| draw()).collect()).collect();
    let least = least_on_grid(|point| {
        last(&mean(runs.iter().map(|run| substituted(adversary, run, point))))
    });
    let found = watched(adversary, BestSubstitute::new(adversary, &decisions, HORIZON)?, &runs);
    assert_brackets(&found, adversary, least, 0.01);
    Ok(())
}

#[test]
fn policy_and_standard_regret_on_vectors_match_a_grid() -> Result<()> {
    let set = BoxSet::cube(2, -1.0, 1.0)?;
    let linear = Lingering::new(Linear::random(&set, 1.0, 1)?, &Memory::window(2)?, 0.1, 1)?;
    matches_the_grid(&linear, set.clone())?;
    matches_the_grid(&quadratic_closure(), set.clone())?;
    matches_the_grid(&control(&set)?, set)
}

#[test]
fn maps_of_vectors_are_replayed_on_the_whole_history() -> Result<()> {
    let adversary = quadratic_closure();
    let run: Vec<_> = (0..HORIZON).map(|round| vec![(round as f64).cos(), 0.5]).collect();
    let scaled = |factor, point: &[f64]| {
        let mut point = point.to_vec();
        vector::scale(&mut point, factor);
        point
    };
    let factors = [1.0, 0.3, -0.5];
    let map = |factor| {
        std::sync::Arc::new(move |point: &[f64]| scaled(factor, point)) as Transformation<[f64]>
    };
    let comparator = BestTransformation::new(&adversary, factors.map(map).into(), HORIZON)?;
    let image = |factor| run.iter().map(|point| scaled(factor, point)).collect::<Vec<_>>();
    let expected = lowest(factors.into_iter().map(|factor| replay(&adversary, &image(factor))));
    assert_exact(&watched(&adversary, comparator, &[run]), &expected);
    Ok(())
}

#[test]
fn standard_regret_does_not_depend_on_where_the_set_lies_or_how_wide_it_is() -> Result<()> {
    let benchmark = |low: f64, width: f64| -> Result<f64> {
        let set = BoxSet::cube(2, low, low + width)?;
        let cost = Bowl::quadratic(&set, vec![low + 0.25 * width, low + 0.875 * width], 1.0)?;
        let adversary = Lingering::new(cost, &Memory::window(2)?, 0.0, 1)?;
        let mut standard = BestSubstitute::new(&adversary, &Decisions::convex(set.clone()), 100)?;
        let mut played = adversary.clone();
        standard.start_run(&adversary);
        for _ in 0..100 {
            bco_game::Observer::before_round(&mut standard, &played, set.centre().as_slice());
            played.play(&set.centre());
        }
        Comparator::<Lingering<Bowl>>::reach_checkpoint(&mut standard);
        Ok(standard.benchmark(&adversary, &Checkpoints::last(100)?)?.totals[0])
    };
    // At the target the newest half of each loss is zero, and the older half is the centre's.
    let expected =
        99.0 * 0.5 * (0.25f64.powi(2) + 0.375f64.powi(2)) / (0.75f64.powi(2) + 0.875f64.powi(2));
    for (low, width) in [(0.0, 1.0), (1e4, 1.0), (0.0, 1e8), (-1e-6, 1e-6)] {
        assert!((benchmark(low, width)? - expected).abs() < 1e-3, "from {low}, {width} wide");
    }
    Ok(())
}

/// The loss `value` of the mean of the last two decisions, with no gradient.
fn by_values(
    value: impl Fn(&[f64]) -> f64 + Send + Sync + 'static,
    shape: Shape,
) -> FromHistory<[f64]> {
    let loss = move |_, past: &[Vec<f64>], now: &[f64]| {
        let before = past.last().map_or(now, Vec::as_slice);
        value(&Vec::from_iter(now.iter().zip(before).map(|(now, before)| (now + before) / 2.0)))
    };
    FromHistory::windowed(2, LossRange::new(-10.0, 300.0).unwrap(), loss).unwrap().with_shape(shape)
}

/// The benchmark is within `tolerance` of the total of `best`, and its gap is true and within `tolerance` too.
#[track_caller]
fn assert_finds(
    adversary: &impl Adversary<Decision = [f64]>,
    decisions: Decisions<[f64]>,
    best: &[f64],
    tolerance: f64,
) {
    let (found, least) = (solve(adversary, &decisions), constant_total(adversary, best));
    let excess = last(&found.totals) - least;
    assert!(
        (-1e-9..=found.gap + 1e-9).contains(&excess) && found.gap <= tolerance,
        "{excess}, with a gap of {}",
        found.gap
    );
}

#[test]
fn a_convex_loss_needs_no_gradient() -> Result<()> {
    let cube = || BoxSet::cube(4, -1.0, 1.0).map(Decisions::convex);
    let exponential =
        |x: &[f64]| x.iter().zip([0.5, 1.0, 2.0, 9.0]).map(|(x, slope)| x.exp() - slope * x).sum();
    assert_finds(
        &by_values(exponential, Shape::Convex),
        cube()?,
        &[0.5f64.ln(), 0.0, 2f64.ln(), 1.0],
        0.01,
    );

    let creases = |x: &[f64]| Creases([0.7, 1.5, -0.31, 0.12]).value(x);
    assert_finds(&by_values(creases, Shape::Convex), cube()?, &[0.7, 1.0, -0.31, 0.12], 0.1);

    // It has no value outside the simplex, and its minimum is the softmax of the weights.
    let entropy =
        |x: &[f64]| x.iter().zip([1.0f64, 2.0, 5.0]).map(|(x, weight)| x * (x / weight).ln()).sum();
    assert_finds(
        &by_values(entropy, Shape::Convex),
        Decisions::convex(Simplex::new(3)?),
        &[0.125, 0.25, 0.625],
        0.01,
    );
    Ok(())
}

#[test]
fn a_loss_that_is_not_declared_convex_gets_no_certificate() -> Result<()> {
    let two_wells = |x: &[f64]| ((x[0] - 0.1).powi(2) + 1.0).min(40.0 * (x[0] + 0.6).powi(2));
    let found = solve(
        &by_values(two_wells, Shape::Unknown),
        &Decisions::convex(BoxSet::cube(1, -1.0, 1.0)?),
    );
    assert!(last(&found.totals) - found.gap <= 0.0);
    Ok(())
}

#[test]
fn the_best_constant_rebalancing_matches_a_grid() -> Result<()> {
    let mut stream = Stream::new(8);
    let swings = (0..HORIZON)
        .flat_map(|day| [1.0, if day % 2 == 0 { 1.8 } else { 0.6 } + 0.1 * stream.uniform()]);
    let relatives = std::sync::Arc::new(Recording::new(swings.collect(), 2)?);
    for cost in [0.0, 0.05] {
        let market = Portfolio::new(relatives.clone(), cost)?;
        let totals = (0..=1_000)
            .map(|step| f64::from(step) / 1e3)
            .map(|cash| constant_total(&market, &[cash, 1.0 - cash]));
        let (least, found) = (
            totals.fold(f64::INFINITY, f64::min),
            solve(&market, &Decisions::convex(Simplex::new(2)?)),
        );
        assert!(
            (last(&found.totals) - least).abs() < 1e-4 && last(&found.totals) - found.gap <= least
        );
    }
    Ok(())
}

#[test]
fn the_best_linear_feedback_matches_a_grid() -> Result<()> {
    let control = control(&BoxSet::cube(1, -1.0, 1.0)?)?;
    let feedback = control.linear_feedback()?;
    let totals = (0..2_000).map(|step| constant_total(&feedback, &[f64::from(step) / 1e3]));
    let found = unwatched(&control, BestLinearFeedback::new(&control, HORIZON)?, HORIZON);
    assert!((last(&found.totals) - totals.fold(f64::INFINITY, f64::min)).abs() < 1e-4);
    Ok(())
}

#[test]
fn a_loss_in_single_precision_is_still_minimised_and_its_gap_is_true() -> Result<()> {
    let valley = |x: &[f64]| {
        f64::from((10.0 * (x[0] - x[1]).powi(2) + 0.02 * (x[0] + x[1] - 1.0).powi(2) + 5.0) as f32)
    };
    let wide =
        |x: &[f64]| f64::from((x.iter().map(|x| (x - 0.5).powi(2)).sum::<f64>() / 150.0) as f32);
    for (adversary, dimension) in
        [(by_values(valley, Shape::Convex), 2), (by_values(wide, Shape::Convex), 150)]
    {
        let found = solve(&adversary, &Decisions::convex(BoxSet::cube(dimension, -1.0, 1.0)?));
        let excess = last(&found.totals) - constant_total(&adversary, &vec![0.5; dimension]);
        assert!(excess < 0.02 && excess <= found.gap, "{excess}, with a gap of {}", found.gap);
    }
    Ok(())
}
