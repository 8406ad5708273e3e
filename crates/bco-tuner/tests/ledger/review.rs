//! The figures and the page of a report. The scripted loss is the sum of the positions.

use bco_tuner::{Cost, Edit, Report, Settings, Tuner, Value};

use crate::{Scripted, play, settings, tuner, values};

fn at(pairs: &str, loss: f64) -> Report {
    Report { applied: values(pairs), ..loss.into() }
}

#[test]
fn an_effect_runs_over_a_knob_s_values_with_the_others_at_their_best() {
    let frozen = Edit { freeze: values("z=1"), ..Edit::default() };
    let mut tuner = Tuner::<Scripted>::with_strategy(
        settings("n=0:4:int p=a,b,c z=0:1").edited(&frozen).unwrap(),
    )
    .unwrap();
    assert_eq!(tuner.review(&[]).unwrap().effects, []);
    play(&mut tuner, [at("", 9.0), at("n=1 p=b", 1.0)]);
    let effects = tuner.review(&[]).unwrap().effects;
    let curve = |knob: usize| {
        Vec::from_iter(
            effects[knob].curve.iter().map(|(value, by)| format!("{value}: {}", by.estimate)),
        )
    };
    assert_eq!(curve(0), ["0: -0.5", "1: 0", "2: 0.5", "3: 1", "4: 1.5"]);
    assert_eq!(curve(1), ["a: -1", "b: 0", "c: 1"]);
    assert_eq!(
        Vec::from_iter(effects.iter().map(|effect| effect.at_start.unwrap().estimate)),
        [0.5, -1.0]
    );
}

#[test]
fn an_effect_has_only_values_that_the_relations_allow() {
    let settings = Settings { require: vec!["a+b=3".into()], ..settings("a=0:9:int b=0:2:int") };
    let mut tuner = Tuner::<Scripted>::with_strategy(settings).unwrap();
    play(&mut tuner, [1.0]);
    let effects = tuner.review(&[]).unwrap().effects;
    assert!(effects[0].curve.iter().map(|(value, _)| value).eq(&[1, 2, 3].map(Value::Integer)));
}

#[test]
fn the_cost_and_the_outlook_weigh_the_measured_rounds() {
    let mut tuner = tuner("x=-1:1");
    tuner.import(&b"x,loss\n1,2\n"[..]).unwrap();
    play(&mut tuner, [at("x=1", 9.0), Report::failure(), at("x=0.5", 0.0), at("x=1", 0.5)]);
    let review = tuner.review(&[]).unwrap();
    assert_eq!(
        review.cost,
        Some(Cost { rounds: 3, against_start: 2.5, rounds_to_repay: Some(2.0) })
    );
    let further_tuning = review.further_tuning.unwrap();
    assert_eq!(
        (further_tuning.further_gain, further_tuning.probing_cost, further_tuning.is_likely_to_pay),
        (0.5, 1.0 / 3.0, true)
    );
    play(&mut tuner, [at("x=1", 0.25)]);
    assert!(!tuner.review(&[]).unwrap().further_tuning.unwrap().is_likely_to_pay);
}

#[cfg(feature = "report")]
#[test]
fn the_page_answers_from_the_evidence_and_keeps_names_as_text() {
    let settings =
        Settings { limits: vec!["p&99<=200".parse().unwrap()], ..settings("<i>=-1:1 p=<b>,\"c") };
    let mut tuner = Tuner::<Scripted>::with_strategy(settings).unwrap();
    let mut page_after = |reports: &[Report]| {
        let metrics = vec![("p&99".to_owned(), 1.0)];
        play(
            &mut tuner,
            reports.iter().map(|report| Report { metrics: metrics.clone(), ..report.clone() }),
        );
        let page = tuner.review(&[]).unwrap().html("<i>");
        assert!(!["<i>", "<b>", "p&99", "NaN"].iter().any(|text| page.contains(text)));
        page
    };
    assert_eq!(page_after(&[]).matches("Too early to tell.").count(), 3);
    assert!(page_after(&[at("", 5.0)]).contains("Stay at the start."));
    assert!(page_after(&[at("<i>=0.5", 4.5)]).contains("Not proven."));
    let page = page_after(&[at("<i>=-1 p=<b>", 1.0), at("<i>=-1 p=<b>", 1e90), Report::failure()]);
    for text in [
        "It beats the start by 4 a round (95% interval 3 to 5).",
        "One failed round",
        "lower bound",
    ] {
        assert!(page.contains(text), "{text}");
    }
    // The loss and the metric, and the effect and the course of each knob.
    assert_eq!(page.matches("<svg").count(), 6);
}
