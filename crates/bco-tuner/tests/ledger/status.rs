//! The figures and the warnings of a status.

use bco_tuner::{Report, Settings, Tuner, Warning};

use crate::scripted::CLIMB;
use crate::{Scripted, play, settings, tuner};

#[test]
fn a_huge_loss_leaves_the_recent_loss_after_twenty_rounds() {
    let mut tuner = tuner("x=0:1");
    play(&mut tuner, [1e90].into_iter().chain([2.0; 19]));
    assert!(tuner.status().recent_loss > Some(1e88));
    play(&mut tuner, [2.0]);
    assert_eq!(tuner.status().recent_loss, Some(2.0));
}

#[test]
fn an_effect_is_detected_once_the_whole_interval_is_above_zero() {
    let mut tuner =
        Tuner::<Scripted>::with_strategy(Settings { maximize: true, ..settings("x=0:1") }).unwrap();
    assert_eq!(
        (tuner.status().gain, tuner.status().warnings),
        (None, vec![Warning::LittleEvidence])
    );
    play(&mut tuner, [5.0, 5.0]);
    assert_eq!(tuner.status().warnings, [Warning::ConstantLoss]);
    play(&mut tuner, [5.5]);
    assert!(
        !tuner.status().effect_detected
            && tuner.status().to_string().contains("too little evidence")
    );
    play(&mut tuner, [8.0]);
    let status = tuner.status();
    assert!(status.effect_detected && !status.warnings.contains(&Warning::LittleEvidence));
    assert!(status.to_string().contains("gain over the start: 3 a round (95% interval 2 to 4)"));
    assert_eq!(
        serde_json::to_string(&status.gain).unwrap(),
        r#"{"estimate":3.0,"low":2.0,"high":4.0}"#
    );
}

#[test]
fn a_best_value_at_a_bound_is_named_unless_the_knob_has_nowhere_else_to_be() {
    let settings =
        Settings { seed: CLIMB, ..settings("x=0:10 ways=1,2,4 flag=0:1:int policy=a,b,c") };
    let mut tuner = Tuner::<Scripted>::with_strategy(settings).unwrap();
    play(&mut tuner, [5.0, 1.0]);
    let status = tuner.status();
    let at_top = |knob: &str| Warning::AtBound { knob: knob.into(), is_upper: true };
    assert_eq!(status.warnings, [at_top("x"), at_top("ways")]);
    let text = status.to_string();
    assert!(text.contains("\nx = 10, probing ± 0.5\n") && text.ends_with("\npolicy = b"), "{text}");
}

#[test]
fn rounds_that_keep_failing_or_being_skipped_are_named_until_they_stop() {
    let mut tuner = tuner("x=a,b");
    play(&mut tuner, [Report::failure(), Report::default()].into_iter().cycle().take(5));
    assert_eq!(
        tuner.status().warnings,
        [Warning::Failing { count: 3, of: 5 }, Warning::LittleEvidence]
    );
    play(&mut tuner, [Report::default()]);
    assert!(tuner.status().to_string().contains("3 of the last 6 rounds were skipped"));
    play(&mut tuner, (0..7).map(f64::from));
    assert_eq!(tuner.status().warnings, [Warning::LittleEvidence]);
}
