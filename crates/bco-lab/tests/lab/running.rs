use bco_adversaries::{Adversary, FromHistory, Tracking};
use bco_core::set::BoxSet;
use bco_core::{Arms, ConvexProblem, LossRange, Recipe};
use bco_game::Seeds;
use bco_lab::{Component, Experiment, Registry, RunOptions, Setting};
use bco_learners::FkmRecipe;
use bco_memory::Memory;
use bco_reductions::BatchingRecipe;

use crate::{SMALL, no_data, parse, run, value};

#[test]
fn a_file_gives_what_the_library_gives() {
    let (set, memory) = (BoxSet::cube(2, -1.0, 1.0).unwrap(), Memory::discounted(0.7).unwrap());
    let totals = bco_game::in_parallel(0, 6, |seeds: Seeds| {
        let mut adversary = Tracking::random(&set, &memory, seeds.adversary()).unwrap();
        let problem =
            ConvexProblem::new(set.clone(), adversary.loss_range(), adversary.lipschitz().unwrap())
                .unwrap();
        // 0.7¹⁶ is the first power below 1/300.
        let mut learner = BatchingRecipe::known(FkmRecipe::new(problem), 16)
            .build(300, seeds.learner(0))
            .unwrap();
        bco_game::play(&mut learner, &mut adversary, 300).unwrap()
    });
    let regret = value(&run(SMALL), "fkm + batching rho=0.7", "policy_regret");
    assert!((regret - totals.iter().sum::<f64>() / 6.0).abs() < 1e-9);
}

#[test]
fn the_seed_decides_the_results_and_the_thread_count_does_not() {
    let on = |threads| {
        parse(SMALL)
            .unwrap()
            .run(RunOptions { threads: Some(threads), ..RunOptions::default() })
            .unwrap()
    };
    assert_eq!(on(1), on(5));
    assert_ne!(on(1).summary(), run(&format!("seed = 1\n{SMALL}")).summary());
}

#[test]
fn a_sweep_is_the_product_of_its_lists_and_a_vector_is_not_a_sweep() {
    let text = SMALL.replace("\"tracking\"", "{ name = 'tracking', target = [0.6, 0.8] }").replace(
        "[\"batching\"]",
        "[{ name = 'batching', window = [1, 2] }]\nschedule = ['fixed', 'decreasing']",
    );
    assert_eq!(parse(&text).unwrap().size().series, 10.0);
    let results = run(&text);
    assert!(
        results
            .get("fkm + batching schedule=decreasing window=2 rho=0.3", "policy_regret")
            .is_some()
    );
    let literal: f64 = (1..=300).map(|round| ((1.0 - 0.49f64.powi(round)) / 0.51).sqrt()).sum();
    assert!((value(&results, "centre rho=0.7", "policy_regret") - literal).abs() < 1e-9);
}

#[test]
fn a_list_of_horizons_fits_the_exponent() {
    let text = "horizon = [100, 1e3, 1e4]\nset = { name = 'arms', count = 2 }\nlearner = 'uniform'\n\
                adversary = { name = 'switching-target', gap_decay = 0.3 }";
    assert!((value(&run(text), "uniform", "exponent") - 0.7).abs() < 0.02);
}

#[test]
fn a_diverged_run_is_counted_and_kept_out_of_the_mean() {
    let mut registry = Registry::builtin();
    registry.add_adversary(
        Component::new("brittle", "Breaks in about half of the draws."),
        |setting: &Setting<'_, Arms>, _| {
            let breaks = setting.seed.is_multiple_of(2);
            Ok(FromHistory::unbounded(LossRange::UNIT, move |round, _: &[usize], _: &usize| {
                if breaks && round > 5 { f64::NAN } else { 0.25 }
            }))
        },
    );
    let text = "horizon = 10\nseeds = 20\nregret = []\nset = { name = 'arms', count = 2 }\nadversary = 'brittle'\nlearner = 'exp3'";
    let results = Experiment::parse("test", text, &registry, &no_data())
        .unwrap()
        .run(RunOptions::default())
        .unwrap();

    let broken = (0..20).filter(|&draw| Seeds::new(0, draw).adversary().is_multiple_of(2)).count();
    let mean = results.get("exp3", "mean_loss").unwrap();
    assert_eq!(
        (mean.value, mean.draws, value(&results, "exp3", "diverged_runs")),
        (0.25, 20 - broken, broken as f64)
    );
    assert!(
        broken > 0
            && results.warnings()[0]
                .starts_with(&format!("{broken} of 20 runs of `exp3` diverged"))
    );

    let out = tempfile::tempdir().unwrap();
    bco_lab::write_report("test", &[results], out.path()).unwrap();
    let read = |name| std::fs::read_to_string(out.path().join(name)).unwrap();
    assert_eq!(read("runs.csv").matches("but is NaN").count(), broken);
    assert!(read("test.svg").contains("of 20 diverged") && read("report.html").contains("Warning"));
}

#[test]
fn a_bound_counts_as_proved_only_under_finite_memory() {
    let text = format!("bound = true\n{SMALL}");
    let names = |text: &str| {
        ["regret_bound", "unproved_bound"]
            .map(|metric| run(text).get("fkm + batching rho=0.3", metric).is_some())
    };
    assert_eq!(names(&text), [false, true]);
    assert_eq!(names(&text.replace("\"discounted\"", "'truncated', window = 3")), [true, false]);
}

#[test]
fn a_faint_memory_does_not_hide_a_switching_cost_from_the_batching() {
    let text = "horizon = 1e5\nset = { name = 'arms', count = 3 }\nlearner = { name = 'exp3', reductions = 'batching' }\n\
                memory = { name = 'discounted', rho = [0, 1e-6] }\n\
                adversary = { name = 'switching-target', gap = 0.05, noise = 0.5, wrappers = 'switching-cost' }";
    let results = run(text);
    let [none, faint] = ["0", "0.000001"]
        .map(|rho| value(&results, &format!("exp3 + batching rho={rho}"), "policy_regret"));
    assert!((faint / none - 1.0).abs() < 0.2, "{faint} against {none}");
}

#[test]
fn the_second_order_method_cannot_profit_from_leaving_the_set() {
    let text = "horizon = 5000\nset = { name = 'ball', dimension = 2 }\nadversary = 'linear'\nlearner = 'second-order'";
    assert!(value(&run(text), "second-order", "policy_regret") > 0.0);
}

#[test]
fn a_comparator_is_solved_once_for_each_draw_however_many_series_play() {
    use std::sync::atomic::{AtomicU64, Ordering};
    static EVALUATIONS: AtomicU64 = AtomicU64::new(0);
    let mut registry = Registry::builtin();
    registry.add_adversary(
        Component::new("counted", ""),
        |setting: &Setting<'_, bco_lab::Vectors>, _| {
            let target = bco_core::Stream::new(setting.seed).uniform();
            Ok(FromHistory::<[f64]>::unbounded(LossRange::new(0.0, 4.0)?, move |_, _, point| {
                EVALUATIONS.fetch_add(1, Ordering::Relaxed);
                (point[0] - target).powi(2)
            }))
        },
    );
    let evaluations = |points: &[f64]| {
        let learners = points.iter().map(|point| {
            format!("[[learner]]\nname = 'constant'\npoint = [{point}]\nlabel = '{point}'\n")
        });
        let text = format!(
            "horizon = 10\nseeds = 3\nset = {{ name = 'box', dimension = 1 }}\nadversary = 'counted'\n{}",
            String::from_iter(learners)
        );
        let experiment = Experiment::parse("test", &text, &registry, &no_data()).unwrap();
        EVALUATIONS.store(0, Ordering::Relaxed);
        experiment.run(RunOptions::default()).unwrap();
        EVALUATIONS.load(Ordering::Relaxed)
    };
    let (alone, own_games) = (evaluations(&[0.1]), 3 * 10);
    assert!(alone > 10 * own_games && evaluations(&[0.1, 0.2, 0.3, 0.4]) < alone + 4 * own_games);
}

#[test]
fn a_claim_may_spell_a_swept_number_in_any_way() {
    let text = SMALL
        .replace("name = \"fkm\"", "name = \"fkm\"\nstep = [1e-4, 1e-3]")
        .replace("[0.3, 0.7]", "0.3");
    let test =
        "policy_regret(fkm + batching step=1e-4) < 2 * policy_regret(fkm + batching step=0.0010)";
    parse(&format!("{text}[[claim]]\ntext = 'x'\ntests = ['{test}']")).unwrap();
}
