//! Every claim of the papers' experiments fails once a learner in it is broken.

use bco_core::{Arms, ConvexSet, LinearOracle, Subsets};
use bco_lab::{Component, DataFolder, Experiment, Problem, Registry, RunOptions, Vectors, papers};
use bco_learners::ConstantRecipe;
use toml::{Table, Value};

/// What takes a learner's place, in turn: one that is stuck, one that ignores its feedback, and one that cheats.
const BROKEN: [&str; 3] = ["stuck", "uniform", "best-constant"];

/// The keys of a series that are not its learner's.
const GAME_KEYS: [&str; 9] =
    ["label", "horizon", "seeds", "repeats", "regret", "data", "set", "memory", "adversary"];

fn registry() -> Registry {
    let (mut registry, stuck) =
        (Registry::builtin(), Component::new("stuck", "Stays in one corner."));
    registry.add_learner(stuck.clone(), |problem: &Problem<'_, Vectors>, _| {
        let mut set = problem.set.convex()?.clone();
        let mut corner = set.centre();
        set.minimise_linear(&vec![1.0; corner.len()], &mut corner);
        Ok(ConstantRecipe::new(corner.as_slice(), problem.losses))
    });
    registry.add_learner(stuck.clone(), |problem: &Problem<'_, Arms>, _| {
        Ok(ConstantRecipe::new(&0, problem.losses))
    });
    registry.add_learner(stuck, |problem: &Problem<'_, Subsets>, _| {
        Ok(ConstantRecipe::new(vec![false; problem.set.0].as_slice(), problem.losses))
    });
    registry
}

/// The labels that a test names, the lesser side's first.
fn labels(test: &str) -> Vec<&str> {
    test.split(" < ").filter_map(|side| Some(side.split_once('(')?.1.rsplit_once(')')?.0)).collect()
}

/// The resolved `file` with `test` as its one claim, only the series in it, and `broken` playing as `label`.
fn sabotaged(file: &Table, test: &str, label: &str, broken: &str) -> String {
    let mut file = file.clone();
    let series = file["learner"].as_array_mut().unwrap();
    series.retain(|series| labels(test).contains(&series["label"].as_str().unwrap()));
    for series in series.iter_mut().filter(|series| series["label"].as_str() == Some(label)) {
        let series = series.as_table_mut().unwrap();
        series.retain(|key, _| GAME_KEYS.contains(&key));
        series.insert("name".to_owned(), broken.into());
        // Held decisions are played in blocks, which is many times faster.
        let held: Table = "name = 'batching'\nknown = false\nsize = 100".parse().unwrap();
        series.insert("reductions".to_owned(), held.into());
        let draws = series["seeds"].as_integer().unwrap().max(8);
        series.insert("seeds".to_owned(), draws.into());
    }
    let claim = Table::from_iter(["text", "tests"].map(|key| (key.to_owned(), Value::from(test))));
    file.insert("claim".to_owned(), claim.into());
    file.to_string()
}

#[test]
#[ignore = "plays the papers' games at full length, which takes minutes even in a release build"]
fn every_claim_of_the_papers_is_contradicted_by_a_broken_learner() {
    let data = DataFolder::new(std::env::var("BCO_DATA").unwrap_or("no such folder".to_owned()));
    let registry = registry();
    let run = |name, text: &str| {
        Experiment::parse(name, text, &registry, &data)?.run(RunOptions::default())
    };
    let mut unbroken = Vec::new();
    for (name, text) in papers::EXPERIMENTS {
        let file: Table = Experiment::parse(name, text, &registry, &data)
            .and_then(|experiment| experiment.resolve(RunOptions::default()))
            .unwrap()
            .parse()
            .unwrap();
        for claim in file["claim"].as_array().unwrap() {
            let tests = claim["tests"].as_array().unwrap().iter().filter_map(Value::as_str);
            let mut attempts = tests.flat_map(|test| {
                labels(test)
                    .into_iter()
                    .flat_map(move |label| BROKEN.map(|broken| (test, label, broken)))
            });
            let failure = attempts.find(|(test, label, broken)| {
                let results = run(name, &sabotaged(&file, test, label, broken));
                results.is_ok_and(|results| results.verdicts()[0].1 == "contradicted")
            });
            unbroken.extend(failure.is_none().then(|| format!("{name}: {}", claim["text"])));
        }
    }
    assert!(unbroken.is_empty(), "{}", unbroken.join("\n"));
}
