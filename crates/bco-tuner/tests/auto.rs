//! The contract of `Auto`: conformance, invariance, and every kind of set.

use std::iter::zip;

use bco_core::set::{AnySet, Ball, BoxSet, L1Ball, Simplex, TraceNormBall};
use bco_core::{ConvexSet, Domain, Learner, LinearOracle, LossRange, Stream, conformance, vector};
use bco_memory::Memory;
use bco_tuner::{Auto, AutoRecipe, KNOB_LIMIT};

fn cube(knobs: usize) -> BoxSet {
    BoxSet::cube(knobs, -1.0, 1.0).unwrap()
}

fn sets() -> [AnySet; 6] {
    [
        cube(1).into(),
        BoxSet::new([(0.0, 0.5), (-2.0, 1.0), (0.1, 1.0)]).unwrap().into(),
        Ball::new(3, 1.0).unwrap().into(),
        Simplex::new(4).unwrap().into(),
        L1Ball::new(3, 1.0).unwrap().into(),
        TraceNormBall::new(2, 2, 1.0).unwrap().into(),
    ]
}

/// Plays `rounds`, each of which `loss` is given with its decision, and returns the decisions.
fn play<S: ConvexSet>(
    auto: &mut Auto<S>,
    rounds: u64,
    mut loss: impl FnMut(u64, &[f64]) -> f64,
) -> Vec<Vec<f64>> {
    let round = |round| {
        let decision = auto.decide(&()).to_vec();
        auto.observe(loss(round, &decision)).unwrap();
        decision
    };
    (0..rounds).map(round).collect()
}

fn memoryless<S: ConvexSet>(set: S, seed: u64) -> Auto<S> {
    Auto::new(set, Some(&Memory::none()), None, seed).unwrap()
}

#[test]
fn it_conforms() {
    let memories =
        [None, Memory::discounted(0.5).ok(), Some(Memory::none()), Memory::window(3).ok()];
    for (set, memory) in zip(sets().into_iter().chain([cube(101).into()]), memories.iter().cycle())
    {
        let recipe =
            AutoRecipe { set: set.clone(), memory: memory.clone(), losses: LossRange::UNIT };
        conformance::check(&recipe, set, &()).unwrap();
    }
}

#[test]
fn it_finds_the_projection_of_a_target_on_any_set() {
    for (mut set, seed) in
        sets().into_iter().flat_map(|set| (0..2).map(move |seed| (set.clone(), seed)))
    {
        let mut stream = Stream::new(seed);
        let mut target: Vec<f64> = (0..set.dimension()).map(|_| 0.6 * stream.gaussian()).collect();
        let mut auto = memoryless(set.clone(), seed);
        let plays = play(&mut auto, 2000, |_, point| {
            vector::squared_distance(point, &target) + 0.01 * stream.gaussian()
        });
        assert!(plays.iter().all(|point| set.contains(point)));
        set.project(&mut target);
        let distance = vector::squared_distance(&auto.best(), &target).sqrt();
        assert!(distance < 0.07, "{set:?}, seed {seed}: {distance}");
    }
}

#[test]
fn plays_do_not_depend_on_units() {
    let positions = |factor: f64, offset: f64, sides: [(f64, f64); 2]| {
        let position = |point: &[f64]| -> Vec<f64> {
            zip(point, sides).map(|(value, (low, high))| (value - low) / (high - low)).collect()
        };
        let mut stream = Stream::new(4);
        let mut auto = Auto::new(BoxSet::new(sides).unwrap(), None, None, 1).unwrap();
        let plays = play(&mut auto, 500, |_, point| {
            let loss = vector::squared_distance(&position(point), &[0.2, 0.9]);
            offset + factor * (loss + 0.01 * stream.gaussian())
        });
        plays.iter().flat_map(|point| position(point)).collect::<Vec<_>>()
    };
    let plain = positions(1.0, 0.0, [(0.0, 1.0); 2]);
    // Powers of two change no rounding, so those runs agree to the end.
    for factor in [2f64.powi(-900), 2f64.powi(300)] {
        assert_eq!(positions(factor, 0.0, [(0.0, 4096.0), (0.0, 0.125)]), plain, "{factor:e}");
    }
    for (factor, offset) in [(1e90, -3e91), (7.0, 2500.0)] {
        let other = positions(factor, offset, [(64.0, 8192.0), (-1e-6, 3e-6)]);
        assert!(vector::squared_distance(&plain[..40], &other[..40]).sqrt() < 1e-6, "{factor}");
    }
}

#[test]
fn it_recovers_from_losses_of_another_magnitude() {
    let early: [fn(u64, f64) -> f64; 5] = [
        |round, loss| if round == 1 { 1e100 } else { loss },
        |round, loss| if round < 3 { 1e30 } else { loss },
        |round, loss| if round < 100 { 1e-200 * loss } else { loss },
        |round, loss| if round < 100 { 0.0 } else { loss },
        |round, loss| if (100..110).contains(&round) { 1e7 } else { loss },
    ];
    for (case, seen) in early.into_iter().enumerate() {
        for seed in 0..3 {
            let (mut auto, mut stream) = (memoryless(cube(2), seed), Stream::new(seed));
            play(&mut auto, 1500, |round, point| {
                let target = if round < 100 { [-0.3, 0.0] } else { [0.5, -0.4] };
                seen(round, vector::squared_distance(point, &target) + 0.01 * stream.gaussian())
            });
            let distance = vector::squared_distance(&auto.best(), &[0.5, -0.4]).sqrt();
            assert!(distance < 0.1, "case {case}, seed {seed}: {distance}");
        }
    }
}

#[test]
fn it_settles_beside_a_cliff_and_seldom_falls() {
    for (seed, penalty) in zip(0..6, [10.0, 1e4, 1e50].into_iter().cycle()) {
        let (mut auto, mut stream) = (memoryless(cube(2), seed), Stream::new(seed));
        let plays = play(&mut auto, 3000, |_, point| {
            let loss = vector::squared_distance(point, &[0.6, -0.4]) + 0.02 * stream.gaussian();
            if point[0] > 0.65 { penalty } else { loss }
        });
        assert!(plays.iter().filter(|point| point[0] > 0.65).count() < 60, "{seed}");
        assert!(vector::squared_distance(&auto.best(), &[0.6, -0.4]).sqrt() < 0.15, "{seed}");
    }
}

#[test]
fn it_follows_a_jump_long_past_its_horizon() {
    for (seed, noise) in zip(0..8, [0.001, 0.02].into_iter().cycle()) {
        let mut auto = Auto::new(cube(2), Some(&Memory::none()), Some(100), seed).unwrap();
        let mut stream = Stream::new(seed);
        play(&mut auto, 51_000, |round, point| {
            let target = if round < 50_000 { [1.5, 0.2] } else { [-0.6, -0.5] };
            vector::squared_distance(point, &target) + noise * stream.gaussian()
        });
        assert!(vector::squared_distance(&auto.best(), &[-0.6, -0.5]).sqrt() < 0.1, "{seed}");
    }
}

#[test]
fn a_long_run_of_equal_losses_does_not_unsettle_it() {
    for seed in 0..2 {
        let memory = Memory::discounted(0.3).unwrap();
        let mut auto = Auto::new(cube(3), Some(&memory), None, seed).unwrap();
        let mut regret = 0.0;
        for _ in 0..100_000 {
            let distance = vector::squared_distance(auto.decide(&()), &[0.5, -0.3, 0.1]).sqrt();
            regret += (distance - 0.2).max(0.0);
            auto.observe((distance - 0.2).max(0.0)).unwrap();
        }
        assert!(regret < 500.0, "seed {seed}: {regret}");
    }
}

#[test]
fn every_decision_outlasts_a_declared_window() {
    let mut auto = Auto::new(cube(2), Some(&Memory::window(9).unwrap()), None, 0).unwrap();
    let plays = play(&mut auto, 2000, |_, point| vector::squared_distance(point, &[0.3, 0.3]));
    let holds: Vec<usize> = plays.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
    assert!(holds.len() > 20 && holds[..holds.len() - 1].iter().all(|&rounds| rounds >= 9));
}

#[test]
fn holds_lengthen_past_any_memory_that_was_not_declared() {
    // The loss arrives 25 rounds late, which no filter can express.
    let (mut auto, mut stream) = (Auto::new(cube(2), None, None, 0).unwrap(), Stream::new(1));
    let mut delayed = std::collections::VecDeque::from([0.5; 25]);
    play(&mut auto, 100_000, |_, point| {
        delayed.push_back(vector::squared_distance(point, &[0.5, -0.5]));
        delayed.pop_front().unwrap() + 0.05 * stream.gaussian()
    });
    assert!(
        vector::squared_distance(&auto.best(), &[0.5, -0.5]).sqrt() < 0.15,
        "{:?}",
        auto.best()
    );
}

#[test]
fn many_knobs_are_tuned_too() {
    let (mut auto, mut stream) = (memoryless(cube(100), 0), Stream::new(1));
    let target: Vec<f64> = (0..100).map(|_| 1.4 * stream.uniform() - 0.7).collect();
    let loss =
        |point: &[f64]| vector::squared_distance(point, &target) / vector::dot(&target, &target);
    play(&mut auto, 1000, |_, point| loss(point) + 0.003 * stream.gaussian());
    let (gain, left) = (auto.gain().unwrap(), loss(&auto.best()));
    assert!(left < 0.2 && (0.5..1.0 - left).contains(&gain.low), "{left} {gain:?}");
}

#[test]
fn a_round_never_allocates() {
    for set in sets().into_iter().chain([cube(101).into()]) {
        let mut auto = memoryless(set, 0);
        let counted = allocation_counter::measure(|| {
            for round in 0..500 {
                let loss = vector::l1_norm(auto.decide(&()));
                auto.observe(if round < 300 { loss } else { 1e20 * loss }).unwrap();
            }
        });
        assert_eq!(counted.count_total, 0);
    }
}

#[test]
fn bad_arguments_are_refused() {
    assert!(Auto::new(cube(KNOB_LIMIT), None, None, 0).is_ok());
    assert!(Auto::new(cube(KNOB_LIMIT + 1), None, None, 0).is_err());
    for point in [&[0.0][..], &[0.0, f64::NAN]] {
        let auto = memoryless(cube(2), 0);
        assert!(auto.starting_at(point).is_err());
    }
}
