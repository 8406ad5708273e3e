//! Kinds of knob, and relations between knobs.

use std::iter::zip;

use bco_core::Stream;
use bco_tuner::strategy::{Axis, Domain};
use bco_tuner::{Edit, Kind, Knob, Named, Settings, Space, Tuner};

use crate::{Scripted, assert_refused, settings, values};

fn related(knobs: &str, relations: &[&str]) -> Settings {
    Settings { require: relations.iter().map(|&text| text.into()).collect(), ..settings(knobs) }
}

/// The decisions of many rounds at random points.
fn decisions(settings: Settings) -> Vec<Named> {
    let mut tuner = Tuner::<Scripted>::with_strategy(settings).unwrap();
    let play = |_| {
        let decision = tuner.ask().decision;
        tuner.skip().map(|_| decision).unwrap()
    };
    (0..500).map(play).collect()
}

fn distinct(decisions: &[Named], name: &str) -> Vec<String> {
    let mut decisions = decisions.to_vec();
    decisions.sort_by(|a, b| a[name].total_cmp(&b[name]));
    let json = |decision: &Named| serde_json::to_string(&decision.get(name)).unwrap();
    let mut texts: Vec<String> = decisions.iter().map(json).collect();
    texts.dedup();
    texts
}

#[test]
fn each_kind_of_knob_takes_just_its_values() {
    let knobs = "policy=lru,7 ways=16,2,4 share=0.1:0.45:step=0.1 size=64:256:log:step=64 tilt=-0.3:0.3:step=0.3";
    let decisions = decisions(settings(knobs));
    assert_eq!(distinct(&decisions, "policy"), ["\"lru\"", "\"7\""]);
    assert_eq!(distinct(&decisions, "ways"), ["2", "4", "16"]);
    assert_eq!(distinct(&decisions, "share"), ["0.1", "0.2", "0.3", "0.4"]);
    assert_eq!(distinct(&decisions, "size"), ["64", "128", "192", "256"]);
    assert_eq!(distinct(&decisions, "tilt"), ["-0.3", "0.0", "0.3"]);
}

#[test]
fn a_list_is_positioned_by_rank_and_a_choice_by_index() {
    let space = Space::new(&settings("ways=1,2,1000 policy=a,b,c n=1:4:log:int x=0:1")).unwrap();
    assert_eq!(space.axes()[..2], [Axis::Number, Axis::Choice { options: 3 }]);
    assert_eq!(space.point(&[2.0, 2.0, 2.0, 0.75]), [0.0, 2.0, 0.0, 0.5]);
    assert_eq!(space.point(&[501.0, 0.0, 1.0, 0.0])[0], 0.5);
    assert_eq!([0, 2, 3].map(|axis| space.spacing(axis, 0.0)), [1.0, 1.0, 0.0]);
}

#[test]
fn names_and_options_may_hold_signs() {
    let knob = |text: &str| text.parse::<Knob>().unwrap();
    assert_eq!(knob("a=b,c=0:8:step=2").name, "a=b,c");
    assert_eq!(knob("a=0:8:step=2:int").kind, Kind::Step(2.0));
    assert_eq!(knob("gc=-XX:+UseZGC, -Dgc=a:b").options(), ["-XX:+UseZGC", "-Dgc=a:b"]);
    let edit = Edit { start: values("gc=-Dgc=b"), ..Edit::default() };
    assert_eq!(settings("gc=-Dgc=a,-Dgc=b").edited(&edit).unwrap().knobs[0].start, Some(1.0));
}

#[test]
fn bad_knobs_are_refused() {
    for (knob, cause) in [
        ("a=x,x", "listed twice"),
        ("a=1,1.0", "listed twice"),
        ("a=x,", "an option must have 1 to 256 bytes"),
        ("a=x", "NAME=A,B,C"),
        ("a=1:10,000", "without commas"),
        ("a=0:1:step=2", "at most the range"),
        ("a=0:1:step=0", "above 0"),
        ("a=0:1:step=1e-20", "at least 1e-14"),
        ("a=0:9:int:step=1.5", "whole number"),
    ] {
        assert_refused(knob.parse::<Knob>(), cause);
    }
    let with = |knob: &str, edit| settings(knob).edited(&edit).and_then(Tuner::new);
    let start = |pairs| Edit { start: values(pairs), ..Edit::default() };
    let most = |amount| Edit { max_move: vec![("a".into(), amount)], ..Edit::default() };
    assert_refused(with("a=0:8:step=2", start("a=3")), "one of the knob's values");
    assert_refused(with("a=x,y", start("a=z")), "\"z\" is not one of x, y");
    assert_refused(with("a=1,2,8", most(3.0)), "enough to reach the next value");
    assert_refused(with("a=x,y", most(1.0)), "no greatest move");
}

#[test]
fn a_start_is_asked_for_exactly() {
    let mut stream = Stream::new(0);
    for (index, knob) in ["x=-3:1e4", "x=1e-9:1e7:log"].into_iter().cycle().take(400).enumerate() {
        let mut settings = settings(knob);
        let start = stream.uniform().powi(index as i32 % 5) * 7.0 + 1e-9;
        settings.knobs[0].start = Some(start);
        let mut tuner = Tuner::<Scripted>::with_strategy(settings).unwrap();
        assert_eq!([tuner.ask().decision["x"], tuner.status().best["x"]], [start; 2]);
    }
}

#[test]
fn every_decision_keeps_the_relations() {
    type Holds = fn(&Named) -> bool;
    let cases: [(&str, &[&str], Holds); 9] = [
        ("a=0:1 b=0:1 c=0:1", &["a+b+c=1"], |at| (at["a"] + at["b"] + at["c"] - 1.0).abs() < 1e-12),
        ("a=0:7 b=0.1:3", &["a<=b"], |at| at["a"] <= at["b"]),
        ("a=1e-6:1:log b=1e-6:1:log c=1e-6:1:log", &["a+b=1", "b+c==1"], |at| {
            (at["a"] + at["b"] - 1.0).abs() < 1e-12 && (at["a"] - at["c"]).abs() < 1e-12
        }),
        ("a=0:1 b=0:1000", &["a+b=500", "b-a>=499.5"], |at| {
            (at["a"] + at["b"] - 500.0).abs() < 1e-10 && at["b"] - at["a"] >= 499.5
        }),
        ("a=0:50:int b=0:50:int c=1:64:log:int", &["7a + 11*b + c*3 = 300"], |at| {
            7.0 * at["a"] + 11.0 * at["b"] + 3.0 * at["c"] == 300.0
        }),
        ("a=0:1:step=0.1 b=0:1:step=0.05 c=0:1", &["a+b+c=1"], |at| {
            (at["a"] + at["b"] + at["c"] - 1.0).abs() < 1e-12
                && at["a"] == (at["a"] * 10.0).round() / 10.0
        }),
        ("a=1,2,4,8,16 b=1:9:int c=0:20", &["a <= b <= c/2"], |at| {
            at["a"] <= at["b"] && at["b"] <= at["c"] / 2.0 && at["a"].log2().fract() == 0.0
        }),
        ("a=0:1 b=0:1", &["a<=b", "b<=a", "2a=2b"], |at| (at["a"] - at["b"]).abs() < 1e-12),
        ("a=0:9 a-b=0:9 b=0:9", &["a-b - b >= 1 + a"], |at| at["a-b"] - at["b"] >= 1.0 + at["a"]),
    ];
    for (knobs, relations, holds) in cases {
        let (settings, mut moves) = (related(knobs, relations), 0);
        let decisions = decisions(settings.clone());
        for (before, decision) in zip(&decisions, &decisions[1..]) {
            let mut pairs = zip(&settings.knobs, decision.iter());
            assert!(pairs.all(|(knob, (_, value))| (knob.low..=knob.high).contains(&value)));
            assert!(holds(before) && holds(decision), "{relations:?}: {decision:?}");
            moves += u32::from(before != decision);
        }
        assert!(moves > 250, "{relations:?} moved {moves} times");
    }
}

/// The nearest point p to x of a convex set has (x − p)·(q − p) ≤ 0 for every q of the set.
#[test]
fn the_projection_is_the_nearest_point_of_a_random_polytope() {
    let mut stream = Stream::new(0);
    for _ in 0..300 {
        let size = 2 + stream.index(7);
        let inside: Vec<f64> = (0..size).map(|_| 1.8 * stream.uniform() - 0.9).collect();
        let relation = |index| {
            let factors: Vec<f64> = (0..size).map(|_| stream.index(7) as f64 - 3.5).collect();
            let terms: String =
                factors.iter().enumerate().map(|(at, a)| format!("{a:+}*x{at}")).collect();
            let sum: f64 = zip(&factors, &inside).map(|(a, x)| a * x).sum();
            if index % 4 == 3 {
                format!("{terms}={sum}")
            } else {
                format!("{terms}<={}", sum + 0.3)
            }
        };
        let require = (0..size + 2).map(relation).collect();
        let knobs = (0..size).map(|at| Knob::new(format!("x{at}"), -1.0, 1.0)).collect();
        let mut space = Space::new(&Settings { knobs, require, ..Settings::default() }).unwrap();
        let mut project = || {
            let outside: Vec<f64> = (0..size).map(|_| 2.0 * stream.uniform() - 1.0).collect();
            let mut nearest = outside.clone();
            assert!(space.project(&mut nearest));
            (outside, nearest)
        };
        let pairs: Vec<_> = (0..10).map(|_| project()).collect();
        for (x, p) in &pairs {
            for q in pairs.iter().map(|(_, q)| q).chain([&inside]) {
                let angle: f64 = (0..size).map(|at| (x[at] - p[at]) * (q[at] - p[at])).sum();
                assert!(angle < 1e-8, "{angle}");
            }
        }
    }
}

#[test]
fn a_space_of_integers_is_refused_just_when_it_is_empty() {
    let (mut stream, mut empty) = (Stream::new(0), 0);
    for _ in 0..300 {
        let [a, b, c, total, most] = [9, 9, 9, 60, 6].map(|count| 1 + stream.index(count));
        let relations = [format!("{a}x+{b}y+{c}z={total}"), format!("x+z<={most}")];
        let mut all = (0..216).map(|index| (index % 6, index / 6 % 6, index / 36));
        let exists = all.any(|(x, y, z)| a * x + b * y + c * z == total && x + z <= most);
        let space =
            Space::new(&related("x=0:5:int y=0:5:int z=0:5:int", &[&relations[0], &relations[1]]));
        assert_eq!(space.is_ok(), exists, "{relations:?}");
        empty += u32::from(!exists);
    }
    assert!((30..270).contains(&empty), "{empty}");
}

#[test]
fn bad_relations_are_refused() {
    for (relation, cause) in [
        ("a+b>=3", "no setting keeps every relation"),
        ("n=0.5", "no setting keeps every relation"),
        ("a<b", "expected <=, >= or = at \"<b\""),
        ("a+b", "expected <=, >= or = at its end"),
        ("a+bb<=1", "expected a knob or a number at \"bb<=1\""),
        ("a*b<=1", "not linear"),
        ("1/a<=1", "not linear"),
        ("a/0<=1", "coefficient"),
        ("a-a<=1", "no knob"),
        ("p<=1", "a choice cannot"),
    ] {
        assert_refused(Space::new(&related("a=0:1 b=0:1 n=0:1:int p=x,y", &[relation])), cause);
    }
}

#[test]
fn other_knobs_make_room_for_a_start_and_a_frozen_value() {
    let shares = |start, freeze| {
        let edit = Edit { start: values(start), freeze: values(freeze), ..Edit::default() };
        related("a=0:1 b=0:1 c=0:1", &["a+b+c=1"]).edited(&edit).unwrap()
    };
    let decisions = decisions(shares("a=0.25", "b=0.625"));
    assert_eq!([decisions[0]["a"], decisions[0]["c"]], [0.25, 0.125]);
    assert_eq!(distinct(&decisions, "b"), ["0.625"]);
    assert_refused(Space::new(&shares("a=0.5", "b=0.6")), "the start breaks a relation");
}

#[test]
fn projecting_allocates_nothing_and_takes_any_point() {
    let settings = related("a=1:99:log:int b=0:99 c=1,5,25 p=x,y,z q=0:1", &["a+b+c=100", "a<=b"]);
    let (mut space, mut stream) = (Space::new(&settings).unwrap(), Stream::new(0));
    let wild = [f64::NAN, f64::INFINITY, -1e300, 0.3, -0.7, 0.9];
    let counted = allocation_counter::measure(|| {
        for _ in 0..1000 {
            let mut point = [(); 5].map(|()| wild[stream.index(wild.len())]);
            assert!(space.project(&mut point));
            let mut again = point;
            assert!(space.project(&mut again));
            assert!(zip(point, again).all(|(a, b)| (a - b).abs() < 1e-9), "{point:?} {again:?}");
        }
    });
    assert_eq!(counted.count_total, 0);
}
