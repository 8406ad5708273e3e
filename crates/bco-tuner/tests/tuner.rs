//! Named knobs: scales, whole numbers, greatest moves, overrides and skipped rounds.

use bco_core::Stream;
use bco_memory::Memory;
use bco_tuner::{Knob, NAME_LIMIT, Named, Report, Settings, Tuner};

fn tuner(knobs: &[&str], memory: Option<Memory>, seed: u64) -> Tuner {
    let knobs = knobs.iter().map(|knob| knob.parse().unwrap()).collect();
    Tuner::new(Settings { knobs, memory, seed, ..Settings::default() }).unwrap()
}

/// Plays `rounds` and returns the best estimate. `report` is given the decision and a noise.
fn best_after<R: Into<Report>>(
    mut tuner: Tuner,
    rounds: u64,
    mut report: impl FnMut(&Named, f64) -> R,
) -> Named {
    let mut stream = Stream::new(!tuner.settings().seed);
    for _ in 0..rounds {
        let decision = tuner.ask().decision;
        for (knob, (_, value)) in tuner.settings().knobs.iter().zip(decision.iter()) {
            assert!(
                (knob.low..=knob.high).contains(&value) && (!knob.integer || value.fract() == 0.0)
            );
        }
        tuner.tell(report(&decision, stream.gaussian())).unwrap();
    }
    tuner.status().best
}

fn memories() -> impl Iterator<Item = (Option<Memory>, u64)> {
    [None, Some(Memory::none()), Memory::discounted(0.6).ok()].into_iter().cycle().zip(0..12)
}

#[test]
fn a_log_knob_is_found_across_decades_up_to_its_bound() {
    for (memory, seed) in memories() {
        let tuner = tuner(&["rate=1e-9:0.1:log", "size=3:7e5:log"], memory, seed);
        let best = best_after(tuner, 2000, |at, noise| {
            (at["rate"] / 2e-8).ln().powi(2) - 5.0 * at["size"].ln() + 0.3 * noise
        });
        let is_at_bound = best["size"] == 7e5;
        assert!((best["rate"] / 2e-8).ln().abs() < 0.2 && is_at_bound, "{seed}: {best:?}");
    }
}

#[test]
fn integer_knobs_are_found_however_coarse() {
    for ((memory, seed), level) in memories().zip([0.0, 0.05].into_iter().cycle()) {
        let tuner =
            tuner(&["flag=0:1:int", "few=1:5:int", "many=1:200:int", "x=0:1"], memory, seed);
        let flag = f64::from(seed % 4 < 2);
        let best = best_after(tuner, 4000, |at, noise| {
            0.3 * (at["flag"] - flag).abs()
                + 0.2 * (at["few"] - 4.2).powi(2)
                + ((at["many"] - 37.0) / 60.0).powi(2)
                + (at["x"] - 0.3).powi(2)
                + level * noise
        });
        assert_eq!([best["flag"], best["few"]], [flag, 4.0], "{seed}");
        assert!((best["many"] - 37.0).abs() <= 6.0, "{seed}: {best:?}");
    }
}

#[test]
fn a_greatest_move_is_kept_and_the_search_still_ends_well() {
    for (memory, seed) in memories() {
        let knobs = vec![
            Knob { start: Some(0.9), max_move: Some(0.02), ..Knob::new("x", 0.0, 1.0) },
            Knob {
                start: Some(5.0),
                max_move: Some(1.0),
                integer: true,
                ..Knob::new("n", 0.0, 50.0)
            },
        ];
        let tuner = Tuner::new(Settings { knobs, memory, seed, ..Settings::default() }).unwrap();
        let mut last = (0.9, 5.0);
        let best = best_after(tuner, 2000, |at, noise| {
            assert!((at["x"] - last.0).abs() <= 0.02 + 1e-15 && (at["n"] - last.1).abs() <= 1.0);
            last = (at["x"], at["n"]);
            (at["x"] - 0.2).powi(2) + (at["n"] / 50.0 - 0.6).powi(2) + 0.005 * noise
        });
        assert!(
            (best["x"] - 0.2).abs() < 0.03 && (best["n"] - 30.0).abs() <= 2.0,
            "{seed}: {best:?}"
        );
    }
}

#[test]
fn it_learns_from_what_was_really_applied() {
    let operators: [fn(u64, f64, f64) -> f64; 4] = [
        |_, asked, _| (20.0 * asked).round() / 20.0,
        |_, asked, noise| asked + 0.02 * noise,
        |round, asked, _| if round % 50 < 5 { 0.95 } else { asked },
        |round, asked, _| if round < 1000 { 0.95 } else { asked },
    ];
    for (case, operator) in operators.into_iter().enumerate() {
        for (memory, seed) in memories() {
            let (mut round, mut stream) = (0, Stream::new(seed));
            let best = best_after(tuner(&["x=0:1", "y=0:1"], memory, seed), 3000, |at, noise| {
                round += 1;
                let x = operator(round, at["x"], stream.gaussian());
                let loss = (x - 0.3).powi(2) + (at["y"] - 0.7).powi(2) + 0.003 * noise;
                Report { applied: vec![("x".into(), x.into())], ..loss.into() }
            });
            assert!((best["x"] - 0.3).hypot(best["y"] - 0.7) < 0.05, "{case}, {seed}: {best:?}");
        }
    }
}

#[test]
fn most_rounds_may_be_skipped() {
    for (memory, seed) in memories() {
        let mut stream = Stream::new(seed);
        let best = best_after(tuner(&["x=0:1"], memory, seed), 2000, |at, noise| {
            let loss = (at["x"] - 0.2).powi(2) + 0.005 * noise;
            Report { loss: (stream.uniform() < 0.3).then_some(loss), ..Report::default() }
        });
        assert!((best["x"] - 0.2).abs() < 0.05, "{seed}: {best:?}");
    }
}

#[test]
fn the_spread_is_about_as_large_as_the_recent_probes() {
    for seed in 0..5 {
        let (mut tuner, mut stream) = (tuner(&["x=0:100"], None, seed), Stream::new(!seed));
        assert_eq!(tuner.status().spread, None);
        let play = |_| {
            let x = tuner.ask().decision["x"];
            tuner.tell((x - 30.0).powi(2) + 50.0 * stream.gaussian()).unwrap();
            x
        };
        let (plays, status): (Vec<f64>, _) = ((0..50).map(play).collect(), tuner.status());
        let squares: f64 = plays[40..].iter().map(|x| (x - status.best["x"]).powi(2)).sum();
        let ratio = status.spread.unwrap()["x"] / (squares / 10.0).sqrt();
        assert!((0.5..2.0).contains(&ratio), "{seed}: {ratio}");
    }
}

#[test]
fn names_have_limits() {
    let accepts = |name: String| {
        Tuner::new(Settings { knobs: vec![Knob::new(name, 0.0, 1.0)], ..Settings::default() })
            .is_ok()
    };
    assert!(accepts("é".repeat(NAME_LIMIT / 2)));
    assert!(!accepts("x".repeat(NAME_LIMIT + 1)) && !accepts("two\nlines".into()));
}
