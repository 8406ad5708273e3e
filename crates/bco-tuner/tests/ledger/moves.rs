//! The greatest move in a round.

use bco_tuner::{Edit, Report, Settings, Tuner};

use crate::scripted::CLIMB;
use crate::{Scripted, settings, values};

fn limited(settings: Settings, start: &str, most: &[(&str, f64)]) -> Tuner<Scripted> {
    let max_move = most.iter().map(|&(name, most)| (name.into(), most)).collect();
    let edit = Edit { start: values(start), max_move, ..Edit::default() };
    Tuner::with_strategy(settings.edited(&edit).unwrap()).unwrap()
}

/// The values asked for and applied on the way up a range, where `system` maps the round and the one to the other.
fn climb(
    knob: &str,
    start: &str,
    most: f64,
    system: impl Fn(usize, f64) -> f64,
) -> Vec<(f64, f64)> {
    let mut tuner = limited(Settings { seed: CLIMB, ..settings(knob) }, start, &[("x", most)]);
    let play = |round| {
        let asked = tuner.ask().decision["x"];
        let applied = system(round, asked);
        tuner.tell(Report { applied: vec![("x".into(), applied.into())], ..0.0.into() }).unwrap();
        (asked, applied)
    };
    (0..80).map(play).collect()
}

#[test]
fn a_knob_moves_by_whole_steps_within_its_greatest_move() {
    let rounds = climb("x=0:1:step=0.1", "x=0.1", 0.25, |_, asked| asked);
    let asked: Vec<f64> = rounds.iter().take(7).map(|&(asked, _)| asked).collect();
    assert_eq!(asked, [0.1, 0.3, 0.5, 0.7, 0.9, 1.0, 1.0]);
}

#[test]
fn rounding_does_not_pin_a_knob() {
    let roundings: [fn(f64) -> f64; 3] =
        [|x| (x / 10.0).round() * 10.0, |x| (x / 16.0).floor() * 16.0, |x| x.log2().round().exp2()];
    for round in roundings {
        let rounds = climb("x=1:64", "x=3", 2.0, |_, asked| round(asked).max(1.0));
        assert_eq!(rounds[79].1, round(64.0), "{rounds:?}");
    }
}

#[test]
fn a_knob_that_is_held_by_hand_leaves_from_where_it_is() {
    for (first, held) in [(0, 5.0), (4, 5.0), (4, 50.0)] {
        let is_held = |round| (first..first + 20).contains(&round);
        let rounds =
            climb("x=0:100", "x=55", 2.0, |round, asked| if is_held(round) { held } else { asked });
        assert!(rounds.windows(2).all(|pair| (pair[1].0 - pair[0].1).abs() <= 2.0), "{rounds:?}");
        assert_eq!(rounds[79].0, 100.0);
    }
}

#[test]
fn a_limited_move_keeps_the_relations() {
    let shares =
        Settings { require: vec!["a+b+n=100".into()], ..settings("a=0:100 b=0:100 n=0:100:int") };
    let mut tuner = limited(shares, "", &[("a", 1.5), ("n", 2.0)]);
    let (mut last, mut distance) = (tuner.ask().decision, 0.0);
    for _ in 0..300 {
        tuner.skip().unwrap();
        let now = tuner.ask().decision;
        assert!((now["a"] + now["b"] + now["n"] - 100.0).abs() < 1e-10);
        assert!((now["a"] - last["a"]).abs() <= 1.5 + 1e-12 && (now["n"] - last["n"]).abs() <= 2.0);
        distance += (now["a"] - last["a"]).abs();
        last = now;
    }
    assert!(distance > 200.0, "{distance}");
}
