//! Changing the space while keeping the rounds.

use bco_tuner::strategy::Axis;
use bco_tuner::{Edit, Report, StateFile};

use crate::{Scripted, assert_refused, column, play, settings, tuner, values};

fn knobs(knobs: &str) -> Edit {
    Edit { knobs: settings(knobs).knobs, ..Edit::default() }
}

fn applied(pairs: &str) -> Report {
    Report { applied: values(pairs), ..1.0.into() }
}

#[test]
fn old_rounds_and_the_start_keep_their_values_in_a_new_space() {
    let mut tuner = tuner("x=0:4 p=a,b,c");
    play(&mut tuner, ["x=1 p=a", "x=4 p=c"].map(applied));
    let folder = tempfile::tempdir().unwrap();
    let file = StateFile::create(folder.path().join("s"), tuner.clone(), None).unwrap();
    let edit = Edit { start: values("y=6"), ..knobs("x=3:5 y=0:8 p=d,c,b") };
    tuner.edit(&edit).unwrap();
    file.edit(&edit).unwrap();

    for tuner in [tuner, file.load().unwrap()] {
        let Scripted { problem, applied, .. } = tuner.strategy();
        assert_eq!(problem.knobs[1], Axis::Choice { options: 3 });
        assert_eq!(problem.start, [-2.0, 3.0, 0.5]);
        assert_eq!(applied, &[[-3.0, 3.0, 0.5], [0.0, 1.0, 0.5]]);
        assert_eq!(
            ["knob:x", "knob:p", "knob:y"].map(|name| column(&tuner, name)),
            ["1,4", "a,c", "6,6"]
        );
    }
    // An option that comes back finds its rounds, and a new start does not rewrite the past.
    file.edit(&Edit { start: values("y=2"), ..knobs("p=a,c") }).unwrap();
    file.undo(2).unwrap();
    assert_eq!(file.load().unwrap().strategy().applied, [[-3.0, 0.0, 0.5], [0.0, 1.0, 0.5]]);
}

#[test]
fn a_frozen_knob_is_held_until_it_is_thawed_even_in_an_open_round() {
    let mut tuner = tuner("x=0:1 p=a,b");
    play(&mut tuner, [1.0]);
    tuner.ask();
    tuner.edit(&Edit { freeze: values("x=0.125 p=b"), ..Edit::default() }).unwrap();
    tuner.edit(&knobs("p=b,c,a")).unwrap();
    play(&mut tuner, [1.0; 3]);
    assert_eq!(
        [column(&tuner, "knob:x"), column(&tuner, "knob:p")],
        ["0.5,0.125,0.125,0.125", "a,b,b,b"]
    );
    tuner.edit(&Edit { thaw: vec!["x".into()], ..Edit::default() }).unwrap();
    assert_ne!(tuner.ask().decision["x"], 0.125);
}

#[test]
fn a_new_limit_sees_the_metrics_of_earlier_rounds() {
    let mut tuner = tuner("x=0:1");
    play(&mut tuner, [1.0.into(), Report { metrics: vec![("p99".into(), 180.0)], ..2.0.into() }]);
    for limit in ["p99<=100", "p99<=200"] {
        tuner.edit(&Edit { limits: vec![limit.parse().unwrap()], ..Edit::default() }).unwrap();
    }
    let Scripted { problem, calls, .. } = tuner.strategy();
    assert_eq!(
        (&problem.limits[..], &*calls[1], &*calls[3]),
        (&[200.0][..], "end 1 1 [NaN]", "end 2 2 [180.0]")
    );
    tuner.edit(&Edit { drop_limits: vec!["p99".into()], ..Edit::default() }).unwrap();
    assert_eq!(tuner.settings().limits, []);
}

#[test]
fn a_relation_may_be_added_that_the_start_breaks_and_dropped_again() {
    let mut tuner = tuner("a=0:1 b=0:1");
    play(&mut tuner, [1.0]);
    tuner.edit(&Edit { require: vec!["a + b <= 0.5".into()], ..Edit::default() }).unwrap();
    for setting in [tuner.ask().decision, tuner.status().best] {
        assert!(setting["a"] + setting["b"] <= 0.5);
    }
    tuner.edit(&Edit { drop_require: vec!["a+b<=0.5".into()], ..Edit::default() }).unwrap();
    assert_eq!(tuner.status().best["a"], 0.5);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut tuner = tuner("x=0:1 p=a,b");
    tuner.edit(&Edit { freeze: values("x=1 p=a"), ..Edit::default() }).unwrap();
    let before = postcard::to_allocvec(&tuner).unwrap();
    let none = Edit::default;
    for (edit, cause) in [
        (knobs("x=a,b"), "cannot replace each other"),
        (knobs("y=0:1 y=0:2"), "duplicate"),
        (knobs("x=0:0.5"), "the frozen value must be within the bounds"),
        (knobs("p=b,c"), "its frozen value \"a\""),
        (Edit { thaw: vec!["y".into()], ..none() }, "no knob named"),
        (Edit { require: vec!["x<=0.5".into()], ..none() }, "no setting keeps"),
        (Edit { drop_require: vec!["x<=1".into()], ..none() }, "no relation"),
        (
            Edit { limits: ["m<=1", "m>=2"].map(|text| text.parse().unwrap()).into(), ..none() },
            "no value",
        ),
        (Edit { period: Some(1.0), ..none() }, "period"),
    ] {
        assert_refused(tuner.edit(&edit), cause);
    }
    assert_eq!(postcard::to_allocvec(&tuner).unwrap(), before);
}
