//! What can go wrong in production, played through the tuner with its defaults.

use std::f64::consts::TAU;

use bco_core::Stream;
use bco_tuner::{Knob, Report, Request, Settings, Status, Tuner};

const SEEDS: u64 = 8;
const SQUARE: &[&str] = &["x=0:1", "y=0:1"];

struct Run {
    settings: Vec<Vec<f64>>,
    status: Status,
}

impl Run {
    fn best(&self) -> Vec<f64> {
        self.status.best.iter().map(|(_, value)| value).collect()
    }
}

fn settings(knobs: &[&str]) -> Settings {
    Settings {
        knobs: knobs.iter().map(|knob| knob.parse().unwrap()).collect(),
        ..Settings::default()
    }
}

/// A run for each seed. `report` is given the round, the setting and a random stream.
fn runs_of<R: Into<Report>>(
    settings: Settings,
    rounds: u32,
    report: impl Fn(u32, &[f64], &mut Stream) -> R,
) -> Vec<Run> {
    let run = |seed| {
        let mut tuner = Tuner::new(Settings { seed, ..settings.clone() }).unwrap();
        let mut stream = Stream::new(!seed);
        let play = |round| {
            let setting: Vec<f64> = tuner.ask().decision.iter().map(|(_, value)| value).collect();
            tuner.tell(report(round, &setting, &mut stream)).unwrap();
            setting
        };
        let settings = (0..rounds).map(play).collect();
        Run { settings, status: tuner.status() }
    };
    (0..SEEDS).map(run).collect()
}

fn runs(knobs: &[&str], rounds: u32, noise: f64, loss: impl Fn(u32, &[f64]) -> f64) -> Vec<Run> {
    runs_of(settings(knobs), rounds, |round, at, stream| {
        loss(round, at) + noise * stream.gaussian()
    })
}

/// The mean of `value` over all runs, from this round on.
fn mean_from(round: usize, runs: &[Run], value: impl Fn(&[f64]) -> f64) -> f64 {
    let values: Vec<f64> =
        runs.iter().flat_map(|run| &run.settings[round..]).map(|at| value(at)).collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn worst_best(runs: &[Run], loss: impl Fn(&[f64]) -> f64) -> f64 {
    runs.iter().map(|run| loss(&run.best())).fold(f64::MIN, f64::max)
}

#[track_caller]
fn assert_below(value: f64, limit: f64) {
    assert!(value < limit, "{value} is not below {limit}");
}

/// It is 1 at the start and 0 at its bottom.
fn bowl(at: &[f64]) -> f64 {
    ((at[0] - 0.2).powi(2) + (at[1] - 0.7).powi(2)) / 0.13
}

#[test]
fn a_crash_is_seldom_met_and_never_recommended_however_it_is_reported() {
    let crashes = |at: &[f64]| at[0] < 0.25;
    for crash in [Report::failure(), Report::default(), 1e9.into(), 30.0.into()] {
        let runs = runs_of(settings(SQUARE), 150, |_, at, stream| {
            if crashes(at) { crash.clone() } else { (bowl(at) + 0.05 * stream.gaussian()).into() }
        });
        assert_below(mean_from(0, &runs, |at| crashes(at).into()), 0.1);
        assert_below(worst_best(&runs, |at| crashes(at).into()), 0.5);
        assert_below(mean_from(100, &runs, bowl), 0.3);
    }
}

#[test]
fn a_backlog_that_the_search_builds_up_is_drained() {
    // Capacity costs at once, and a shortfall only as the queue grows.
    let grown = |queue: f64, at: &[f64]| (queue + 2.0 * (0.15 - at[0].min(at[1]))).max(0.0);
    let queue = std::cell::Cell::new(0.0);
    let runs = runs_of(settings(SQUARE), 200, |round, at, stream| {
        let before = if round == 0 { 0.0 } else { queue.get() };
        queue.set(grown(before, at));
        at[0] + at[1] + before + 0.02 * stream.gaussian()
    });
    // Left to grow, it would reach 60.
    for run in runs {
        assert_below(run.settings.iter().fold(0.0, |queue, at| grown(queue, at)), 5.0);
    }
}

#[test]
fn six_losses_well_above_the_first_ones_send_it_back_to_the_start() {
    // They zigzag, so no four in a row are records.
    let loss = |round: u32| f64::from(round % 2) + if round < 4 { 0.0 } else { 2.5 };
    for Run { settings, .. } in runs(SQUARE, 11, 0.02, |round, _| loss(round)) {
        assert_eq!(settings[10], settings[0]);
        assert_ne!(settings[9], settings[0]);
    }
}

#[test]
fn a_switch_that_is_a_disaster_is_soon_left_alone() {
    for disaster in [Report::failure(), 300.0.into(), 1e9.into()] {
        let knobs = ["x=0:1", "y=0:1", "on=0:1:int"];
        let start = |knob: &Knob| if knob.integer { Some(0.0) } else { None };
        let mut settings = settings(&knobs);
        settings.knobs.iter_mut().for_each(|knob| knob.start = start(knob));
        let runs = runs_of(settings, 100, |_, at, stream| {
            if at[2] == 1.0 {
                disaster.clone()
            } else {
                (bowl(at) + 0.05 * stream.gaussian()).into()
            }
        });
        assert_below(mean_from(0, &runs, |at| at[2]), 0.06);
    }
}

#[test]
fn a_success_that_dwarfs_the_first_losses_is_no_glitch() {
    let fails = |at: &[f64]| at[0] + at[1] < 1.1;
    let runs = runs_of(settings(SQUARE), 60, |_, at, stream| {
        if fails(at) { -9.0 + 0.5 * stream.gaussian() } else { -200.0 + 5.0 * stream.gaussian() }
    });
    let lucky = || runs.iter().filter(|run| run.settings[..30].iter().any(|at| !fails(at)));
    assert!(lucky().count() >= 4);
    assert!(lucky().all(|run| !fails(&run.best())));
    let late_failures = lucky().flat_map(|run| &run.settings[40..]).filter(|at| fails(at));
    assert!(late_failures.count() <= 2 * lucky().count());
}

#[test]
fn a_start_that_fails_is_left() {
    let fails = |at: &[f64]| at[0] > 0.4;
    let runs =
        runs_of(
            settings(SQUARE),
            100,
            |_, at, _| if fails(at) { Report::failure() } else { bowl(at).into() },
        );
    assert_below(worst_best(&runs, bowl), 0.05);
    assert_below(mean_from(0, &runs, |at| fails(at).into()), 0.15);
}

#[test]
fn a_disaster_is_not_held() {
    let memory = Some(bco_memory::Memory::window(6).unwrap());
    let runs = runs_of(Settings { memory, ..settings(&["x=0:1"]) }, 300, |_, at, stream| {
        if at[0] < 0.1 { 1e6 } else { at[0] + 0.01 * stream.gaussian() }
    });
    for Run { settings, .. } in runs {
        // The first few rows give no range to hold a loss against.
        let disasters = settings[60..].chunk_by(|a, b| a == b).filter(|hold| hold[0][0] < 0.1);
        assert!(disasters.map(<[_]>::len).all(|rounds| rounds == 1));
    }
}

#[test]
fn a_limit_is_kept_while_its_edge_is_approached() {
    let latency = |at: &[f64]| 200.0 * (4.0 * (0.3 - at[0])).exp();
    let settings = Settings { limits: vec!["p99<=200".parse().unwrap()], ..settings(SQUARE) };
    let runs = runs_of(settings, 100, |_, at, stream| {
        let metrics = vec![("p99".into(), latency(at) * (0.03 * stream.gaussian()).exp())];
        Report { metrics, ..(at[0] + 0.005 * stream.gaussian()).into() }
    });
    assert_below(mean_from(0, &runs, |at| (latency(at) > 200.0).into()), 0.03);
    assert_below(worst_best(&runs, latency), 200.0);
    assert_below(worst_best(&runs, |at| at[0]), 0.33);
}

#[test]
fn a_limit_on_a_metric_that_never_moves_does_not_hold_the_search_back() {
    let settings = Settings { limits: vec!["errors<=0".parse().unwrap()], ..settings(SQUARE) };
    let runs = runs_of(settings, 40, |_, at, _| Report {
        metrics: vec![("errors".into(), 0.0)],
        ..bowl(at).into()
    });
    assert_below(worst_best(&runs, bowl), 0.05);
}

#[test]
fn rare_large_losses_and_gains_count_when_the_setting_causes_them() {
    // The usual loss is least at 1, and the mean at 0.
    for size in [40.0, -40.0] {
        let runs = runs_of(settings(&["x=0:1"]), 2500, |_, at, stream| {
            let chance = 0.02 + 0.12 * if size > 0.0 { at[0] } else { 1.0 - at[0] };
            size * f64::from(stream.uniform() < chance) - at[0] + 0.05 * stream.gaussian()
        });
        assert_below(mean_from(1000, &runs, |at| at[0]), 0.45);
        assert!(runs.iter().filter(|run| run.best()[0] > 0.5).count() <= 2, "{size}");
    }
}

#[test]
fn glitches_and_gaps_are_passed_over() {
    for glitch in [1e9.into(), (-1e9).into(), Report::default()] {
        let runs = runs_of(settings(SQUARE), 200, |_, at, stream| {
            if stream.uniform() < 0.12 {
                Report::clone(&glitch)
            } else {
                (bowl(at) + 0.1 * stream.gaussian()).into()
            }
        });
        assert_below(mean_from(0, &runs, bowl), 0.15);
        assert!(runs.iter().all(|run| run.status.effect_detected));
    }
}

#[test]
fn a_cycle_far_larger_than_the_effect_is_found_unaided() {
    let cycles: [fn(u32) -> f64; 2] = [
        |round| 6.0 * (TAU * f64::from(round) / 24.0).sin(),
        |round| 5.0 * f64::from(round % 7 > 4),
    ];
    for cycle in cycles {
        let runs = runs(SQUARE, 300, 0.1, |round, at| bowl(at) + cycle(round));
        assert_below(mean_from(100, &runs, bowl), 0.1);
    }
}

#[test]
fn no_gain_is_claimed_where_the_knobs_do_nothing() {
    let levels: [fn(u32) -> f64; 4] = [
        |_| 0.0,
        |round| -0.02 * f64::from(round),
        |round| (TAU * f64::from(round) / 24.0).sin(),
        |round| 30.0 * 0.9_f64.powi(round as i32),
    ];
    let claims =
        levels.into_iter().flat_map(|level| runs(SQUARE, 120, 0.05, move |round, _| level(round)));
    let claims: Vec<Run> =
        claims.filter(|run| run.status.effect_detected || run.best() != [0.5, 0.5]).collect();
    assert!(claims.len() <= 2, "{} of {}", claims.len(), 4 * SEEDS);
}

#[test]
fn the_interval_holds_the_true_gain_of_a_setting_that_was_measured() {
    let mut misses = 0;
    for (rounds, noise) in [(40, 0.05), (150, 0.3), (2000, 0.1)] {
        for run in runs(SQUARE, rounds, noise, |_, at| bowl(at)) {
            let (gain, truth) = (run.status.gain.unwrap(), 1.0 - bowl(&run.best()));
            let is_best =
                |at: &Vec<f64>| at.iter().zip(run.best()).all(|(a, b)| (a - b).abs() < 1e-12);
            assert!(gain.low > 0.0 && run.settings.iter().any(is_best));
            misses += u32::from(!(gain.low..=gain.high).contains(&truth));
        }
    }
    assert!(misses <= 3, "{misses}");
}

#[test]
fn a_long_exact_run_stays_at_the_best_setting_and_claims_its_true_gain() {
    let cone = |at: &[f64]| bowl(at).sqrt();
    let runs = runs(SQUARE, 5000, 0.0, |_, at| cone(at));
    assert_below(mean_from(500, &runs, cone), 0.003);
    for run in runs {
        let (gain, truth) = (run.status.gain.unwrap(), 1.0 - cone(&run.best()));
        assert!(0.0 < gain.low && (gain.low..=gain.high).contains(&truth), "{gain:?}");
    }
}

#[test]
fn a_search_that_converges_at_once_still_knows_how_bad_the_start_was() {
    for rounds in [30, 80] {
        let start = Knob { start: Some(1.0), ..Knob::new("x", 0.0, 10.0) };
        let settings = Settings { knobs: vec![start], ..Settings::default() };
        for run in runs_of(settings, rounds, |_, at, _| (at[0] - 7.0).powi(2)) {
            let gain = run.status.gain.unwrap();
            assert!((gain.low..=gain.high).contains(&36.0) && gain.low > 0.0, "{gain:?}");
        }
    }
}

#[test]
fn a_best_setting_that_moves_slowly_is_followed() {
    let loss = |round: u32, at: &[f64]| {
        let (sine, cosine) = (TAU * f64::from(round) / 3000.0).sin_cos();
        ((at[0] - 0.5 - 0.3 * sine).powi(2) + (at[1] - 0.5 - 0.3 * cosine).powi(2)) / 0.09
    };
    let runs = runs(SQUARE, 3000, 0.1, loss);
    let regrets =
        runs.iter().flat_map(|run| (0..).zip(&run.settings).map(|(round, at)| loss(round, at)));
    assert_below(regrets.sum::<f64>() / (3000 * SEEDS) as f64, 0.1);
}

#[test]
fn rare_outliers_do_not_send_several_knobs_searching_for_their_cause() {
    let loss = |at: &[f64]| bowl(at) + (at[2] - 0.4).powi(2) + (at[3] - 0.6).powi(2);
    let runs = runs_of(settings(&["a=0:1", "b=0:1", "c=0:1", "d=0:1"]), 2000, |_, at, stream| {
        loss(at) + 0.05 * stream.gaussian() + 200.0 * f64::from(stream.uniform() < 0.02)
    });
    assert_below(mean_from(0, &runs, loss), 0.05);
}

#[test]
fn a_rise_at_every_setting_is_accepted_as_the_new_level() {
    let runs =
        runs(SQUARE, 600, 0.05, |round, at| bowl(at) + if round < 300 { 0.0 } else { 100.0 });
    assert_below(mean_from(300, &runs, bowl), 0.1);
}

#[test]
fn it_follows_a_cliff_that_moves_inwards() {
    let is_over = |round, at: &[f64]| at[0] < if round < 300 { 0.2 } else { 0.4 };
    let runs = runs_of(settings(&["x=0:1"]), 700, |round, at, stream| {
        if is_over(round, at) {
            Report::failure()
        } else {
            (at[0] + 0.01 * stream.gaussian()).into()
        }
    });
    assert_below(mean_from(400, &runs, |at| is_over(400, at).into()), 0.1);
    assert!(runs.iter().all(|run| !is_over(700, &run.best())));
}

#[test]
fn a_coarse_knob_follows_a_jump() {
    for (knob, before, after) in [("n=0:1:int", 0.0, 1.0), ("n=1:3:int", 1.0, 2.0)] {
        let best = |round| if round < 200 { before } else { after };
        let runs = runs(&[knob], 600, 0.1, |round, at| (at[0] - best(round)).powi(2));
        assert_below(mean_from(250, &runs, |at| (at[0] - after).powi(2)), 0.1);
    }
}

#[test]
fn a_switch_is_tried_and_then_seldom_again() {
    let runs = runs(&["on=0:1:int", "x=0:1"], 1000, 0.1, |_, at| at[0] + (at[1] - 0.3).powi(2));
    assert_below(mean_from(0, &runs, |at| at[0]), 0.05);
}

#[test]
fn a_warm_up_is_not_taken_for_the_knobs_effect() {
    for size in [30.0, -30.0] {
        let runs =
            runs(SQUARE, 200, 0.1, |round, at| bowl(at) + size * (-f64::from(round) / 8.0).exp());
        assert_below(mean_from(100, &runs, bowl), 0.15);
    }
}

#[test]
fn cold_first_rounds_are_no_gain_over_the_start() {
    for (size, rounds) in [(1.0, 1.0), (2.0, 2.0), (5.0, 1.5)] {
        let cold = |round| size * (-f64::from(round) / rounds).exp();
        let inert = runs(SQUARE, 100, 0.1, |round, _| cold(round));
        assert!(inert.iter().all(|run| !run.status.effect_detected), "{size}");
        for run in runs(SQUARE, 100, 0.1, |round, at| bowl(at) + cold(round)) {
            assert_below(run.status.gain.map_or(0.0, |gain| gain.low), 1.2);
        }
    }
}

#[test]
fn a_plateau_is_searched_until_its_edge_is_found() {
    let loss = |at: &[f64]| f64::from(at[0] + at[1] < 1.6);
    assert_below(worst_best(&runs(SQUARE, 100, 0.0, |_, at| loss(at)), loss), 0.5);
    for Run { status, .. } in runs(SQUARE, 100, 0.0, |_, _| 0.0) {
        assert!(!status.loss_has_varied && !status.effect_detected);
    }
}

#[test]
fn what_was_learnt_outlasts_a_replay_and_a_bad_round_of_every_replica() {
    let mut tuner = Tuner::new(settings(SQUARE)).unwrap();
    let mut stream = Stream::new(0);
    for round in 0..=25 {
        let asks = ["a", "b", "c", "d"].map(|name| {
            tuner.ask_with(&Request { replica: Some(name.into()), ..Request::default() }).unwrap()
        });
        for ask in asks {
            let loss = if round == 25 {
                1e4
            } else {
                bowl(&[ask.decision["x"], ask.decision["y"]]) + 0.02 * stream.gaussian()
            };
            tuner.tell(Report { round: Some(ask.round), ..loss.into() }).unwrap();
        }
    }
    assert!(tuner.status().effect_detected);
    tuner.undo(7).unwrap();
    let next = tuner.ask().decision;
    assert!(tuner.status().effect_detected && bowl(&[next["x"], next["y"]]) < 0.3, "{next:?}");
}

#[test]
fn a_long_log_of_a_few_settings_keeps_each_of_them() {
    let mut log = String::from("x,loss\n");
    let mut stream = Stream::new(0);
    for (rounds, x, loss) in [(300, 0.5, 2.0), (50, 0.7, 1.0), (50, 0.9, 3.0)] {
        (0..rounds).for_each(|_| log += &format!("{x},{}\n", loss + 0.1 * stream.gaussian()));
    }
    let mut tuner = Tuner::new(settings(&["x=0:1"])).unwrap();
    tuner.import(log.as_bytes()).unwrap();
    assert_below((tuner.status().best["x"] - 0.7).abs(), 1e-9);
}

#[test]
fn the_best_setting_follows_the_context() {
    for seed in 0..SEEDS {
        let context = vec!["load".parse().unwrap(), "region=eu,us".parse().unwrap()];
        let mut tuner = Tuner::new(Settings { context, seed, ..settings(&["x=0:1"]) }).unwrap();
        let ideal = |load: f64, region| load / 2000.0 + if region == "us" { 0.3 } else { 0.0 };
        let situation = |load: f64, region: &str| {
            vec![("load".into(), load.into()), ("region".into(), region.into())]
        };
        let mut stream = Stream::new(seed);
        for _ in 0..200 {
            let (load, region) = (200.0 + 1000.0 * stream.uniform(), ["eu", "us"][stream.index(2)]);
            let at = tuner
                .ask_with(&Request { context: situation(load, region), ..Request::default() })
                .unwrap()
                .decision["x"];
            tuner
                .tell(load / 500.0 + (at - ideal(load, region)).powi(2) + 0.005 * stream.gaussian())
                .unwrap();
        }
        for (load, region) in [(300.0, "eu"), (1100.0, "us")] {
            assert_below(
                (tuner.status_in(&situation(load, region)).unwrap().best["x"]
                    - ideal(load, region))
                .abs(),
                0.08,
            );
        }
    }
}
