//! What reaches the ledger and the strategy as rounds are asked, told and undone.

use bco_tuner::{METRIC_LIMIT, REPLICA_LIMIT, Receipt, Report, Request, Settings, Tuner};

use crate::{Scripted, assert_refused, column, in_context, play, settings, tuner, values};

fn about(round: u64, report: impl Into<Report>) -> Report {
    Report { round: Some(round), ..report.into() }
}

fn replica(name: &str) -> Request {
    Request { replica: Some(name.into()), ..Request::default() }
}

#[test]
fn the_strategy_gets_losses_to_lower_and_upper_limits() {
    let limits = ["p99<=200", "hits >= 0.5"].map(|limit| limit.parse().unwrap()).into();
    let settings = Settings { limits, maximize: true, ..settings("x=0:1") };
    let mut tuner = Tuner::<Scripted>::with_strategy(settings).unwrap();
    let lines = [r#"{"loss":3,"metrics":{"hits":0.7,"p99":180,"other":1}}"#, "skip", "fail"];
    play(&mut tuner, lines.map(|line| line.parse::<Report>().unwrap()));
    assert_eq!(tuner.strategy().problem.limits, [200.0, -0.5]);
    let ends: Vec<_> = tuner.strategy().calls.iter().skip(1).step_by(2).collect();
    assert_eq!(ends, ["end 1 -3 [180.0, -0.7]", "end 2 Skipped", "end 3 Failed"]);
    assert_eq!([column(&tuner, "loss"), column(&tuner, "metric:other")], ["3,,", "1,,"]);

    tuner.ask();
    let with = |metrics: &[(&str, f64)]| Report {
        metrics: metrics.iter().map(|&(name, at)| (name.into(), at)).collect(),
        ..1.0.into()
    };
    assert_refused(tuner.tell(with(&[("p99", 1.0)])), "\"hits\" has a limit");
    assert_refused(tuner.tell(with(&[("p99", f64::NAN), ("hits", 1.0)])), "NaN");
    assert_refused(tuner.tell(with(&[("p99", 1.0), ("p99", 1.0)])), "two values");
    assert_refused(tuner.tell(Report { failed: true, ..1.0.into() }), "has no loss");
    let metrics = (0..METRIC_LIMIT).map(|index| (index.to_string(), 0.0)).collect();
    assert_refused(tuner.tell(Report { metrics, ..Report::default() }), "number of metrics");
    assert_eq!(tuner.status().pending_rounds, [4]);
}

#[test]
fn waiting_rounds_are_told_in_any_order() {
    let (mut tuner, advance) = (tuner("x=0:1"), Request { advance: true, ..Request::default() });
    let rounds = [(); 3].map(|()| tuner.ask_with(&advance).unwrap().round);
    assert_eq!((rounds, tuner.ask().round), ([1, 2, 3], 3));
    assert_refused(tuner.tell(1.0), "from 1 to 3 are waiting");
    tuner.tell(about(3, 30.0)).unwrap();
    tuner.tell(about(1, 10.0)).unwrap();
    tuner.tell(20.0).unwrap();
    assert_eq!(column(&tuner, "loss"), "10,20,30");
    assert_eq!(tuner.strategy().calls[3..], ["end 3 30 []", "end 1 10 []", "end 2 20 []"]);
}

#[test]
fn each_replica_has_its_own_round_and_clock() {
    let mut tuner = tuner("x=0:1");
    let tell = |tuner: &mut Tuner<_>, name: &str, round| {
        tuner.tell(Report { replica: Some(name.into()), round, ..1.0.into() })
    };
    assert_eq!(tuner.ask_with(&replica("z")).unwrap().round, 1);
    tell(&mut tuner, "z", None).unwrap();
    assert_eq!(
        ["z", "a", "z"].map(|name| tuner.ask_with(&replica(name)).unwrap().round),
        [2, 3, 2]
    );
    assert_refused(tuner.tell(1.0), "name the replica");
    assert_refused(tell(&mut tuner, "b", None), "\"b\" has no round waiting");
    assert_refused(tell(&mut tuner, "a", Some(2)), "round 2 is not of replica \"a\"");
    assert_refused(tuner.ask_with(&replica("")), "a replica's name");
    tell(&mut tuner, "a", None).unwrap();

    // A replay goes by time, and leaves round 2 waiting.
    tuner.undo(1).unwrap();
    let calls = [
        "begin 1 r0 t0 []",
        "end 1 Withdrawn",
        "begin 3 r1 t0 []",
        "end 3 1 []",
        "begin 2 r0 t1 []",
    ];
    assert_eq!(tuner.strategy().calls, calls);
    assert_eq!(tuner.ask_with(&replica("z")).unwrap().round, 2);

    (2..REPLICA_LIMIT)
        .for_each(|index| drop(tuner.ask_with(&replica(&index.to_string())).unwrap()));
    assert_refused(tuner.ask_with(&replica("one more")), "number of replicas");
}

#[test]
fn a_skipped_round_takes_a_late_loss_and_no_other_does() {
    let mut tuner = tuner("x=0:1");
    let skipped = Report { applied: values("x=0.25"), ..Report::default() };
    play(&mut tuner, [skipped, 2.0.into(), Report::failure()]);
    for repeated in [about(1, Report::default()), about(2, 9.0), about(3, 9.0)] {
        assert_eq!(tuner.tell(repeated), Ok(Receipt::Repeated));
    }
    assert_eq!(tuner.tell(about(1, 1.0)), Ok(Receipt::Recorded));
    assert_eq!(column(&tuner, "loss"), "1,2,");
    assert_eq!(
        (&*tuner.strategy().calls[1], &tuner.strategy().applied[0]),
        ("end 1 1 []", &vec![-0.5])
    );
    assert!(column(&tuner, "asked:x").starts_with("0.5,"));
    let status = tuner.status();
    assert_eq!((status.measured, status.skipped, status.failed), (2, 0, 1));
}

#[test]
fn an_undone_report_is_unlearnt_and_may_be_replaced() {
    let mut tuner = tuner("x=0:1");
    play(&mut tuner, [1.0, 1e9, 3.0]);
    tuner.ask();
    assert_eq!([tuner.undo(2), tuner.undo(2)], [Ok(Receipt::Recorded), Ok(Receipt::Repeated)]);
    assert_eq!([column(&tuner, "loss"), column(&tuner, "undone_loss")], ["1,,3,", ",1000000000,,"]);
    assert_eq!(
        (tuner.status().recent_loss, &*tuner.strategy().calls[3]),
        (Some(2.0), "end 2 Withdrawn")
    );
    assert_refused(tuner.undo(4), "no report to undo");
    assert_refused(tuner.undo(5), "no round 5");
    tuner.tell(about(2, 2.0)).unwrap();
    assert_eq!(column(&tuner, "outcome"), "measured,measured,measured,waiting");
}

#[test]
fn a_new_round_needs_its_context_and_a_repeated_one_takes_the_latest() {
    let context = ["load", "region=eu,us"].map(|text| text.parse().unwrap()).into();
    let mut tuner =
        Tuner::<Scripted>::with_strategy(Settings { context, ..settings("x=0:1") }).unwrap();
    for (pairs, cause) in [
        ("load=1", "needs a value of context \"region\""),
        ("load=1 region=asia", "not one of eu, us"),
        ("load=inf region=eu", "inf"),
        ("lode=1", "no context named \"lode\""),
    ] {
        assert_refused(tuner.ask_with(&in_context(pairs)), cause);
    }
    let asks =
        ["load=5 region=us", "", "load=7"].map(|pairs| tuner.ask_with(&in_context(pairs)).unwrap());
    assert!(asks[0] == asks[1] && asks[0] == asks[2]);
    assert_eq!(tuner.strategy().calls, ["begin 1 r0 t0 [7.0, 1.0]"]);
    let status = tuner.status_in(&values("region=eu")).unwrap();
    assert_eq!(serde_json::to_string(&status.context).unwrap(), r#"{"load":7.0,"region":"eu"}"#);
}

#[test]
fn a_tuner_without_a_ledger_plays_alike_in_bounded_memory() {
    let mut tuners = [tuner("x=0:1"), tuner("x=0:1").without_ledger()];
    tuners.iter_mut().for_each(|tuner| play(tuner, (0..1000).map(f64::from)));
    let [mut whole, mut forgetful] = tuners;
    assert_eq!((whole.ask(), whole.status()), (forgetful.ask(), forgetful.status()));
    let [large, small] = [&whole, &forgetful].map(|tuner| {
        let size = postcard::to_allocvec(tuner).unwrap().len();
        size - postcard::to_allocvec(tuner.strategy()).unwrap().len()
    });
    assert!(small < 4000 && large > 20_000, "{small} {large}");
    assert_refused(forgetful.undo(1), "keeps no ledger");
}

#[test]
fn a_tuner_that_is_saved_through_serde_continues_exactly() {
    let mut tuner = tuner("x=0:1 p=a,b");
    play(&mut tuner, [1.0.into(), Report::default()]);
    let mut loaded: Tuner<Scripted> =
        postcard::from_bytes(&postcard::to_allocvec(&tuner).unwrap()).unwrap();
    assert_eq!((loaded.ask(), column(&loaded, "knob:p")), (tuner.ask(), column(&tuner, "knob:p")));
}
