//! Every component that `bco list` shows can be run from a file, and survives any value of its parameters.

use std::collections::BTreeSet;

use bco_lab::{Registry, RunOptions, catalogue};

use crate::{parse, run, value};

/// Games by the components that they add to the first, which lists the defaults.
const GAMES: &[&[(&str, &str)]] = &[
    &[
        ("set", "box dimension=2"),
        ("adversary", "tracking"),
        ("learner", "fkm"),
        ("regret", "policy"),
    ],
    &[("set", "intervals bounds=[[0,1],[2,5]]"), ("memory", "none"), ("learner", "auto")],
    &[
        ("set", "ball dimension=2"),
        ("memory", "window window=3"),
        ("learner", "gradu"),
        ("reduction", "truncation"),
    ],
    &[("set", "l1-ball dimension=3"), ("memory", "discounted rho=0.5"), ("learner", "kumar")],
    &[("set", "simplex dimension=3"), ("memory", "truncated rho=0.5 window=3"), ("learner", "ogd")],
    &[
        ("set", "trace-norm-ball rows=2 columns=3 radius=1"),
        ("adversary", "bowl"),
        ("learner", "frank-wolfe"),
    ],
    &[
        ("set", "polytope normals=[[1,1],[-1,0],[0,-1]] offsets=[1,0,0]"),
        ("adversary", "linear"),
        ("learner", "scrible"),
    ],
    &[
        ("set", "paths edges=[[0,1],[1,2],[0,2]]"),
        ("adversary", "linear"),
        ("learner", "mcmahan-blum"),
    ],
    &[
        ("set", "grid-paths rows=2 columns=3"),
        ("adversary", "linear"),
        ("learner", "uniform"),
        ("regret", "standard"),
    ],
    &[
        ("memory", "per-lag operators=[[[0,0.5],[0.5,0]]]"),
        ("learner", "bandit-newton"),
        ("reduction", "random-switching"),
    ],
    &[
        ("memory", "linear transition=[[0.5]] input=[[1,1]]"),
        ("adversary", "bowl lingers='state'"),
        ("learner", "centre"),
    ],
    &[("adversary", "control"), ("learner", "second-order"), ("reduction", "minkowski")],
    &[
        ("wrapper", "movement-cost"),
        ("learner", "online-newton"),
        ("regret", "phi maps=[[[0,1],[1,0]]]"),
    ],
    &[("adversary", "first-move-trap"), ("learner", "grid-kernel"), ("reduction", "doubling")],
    &[
        ("learner", "constant point=[0.5,0]"),
        ("regret", "switching switches=1 among=[[0,0],[1,1]]"),
    ],
    &[
        ("set", "box dimension=1"),
        ("adversary", "myopic-trap"),
        ("learner", "line-kernel"),
        ("reduction", "batching"),
    ],
    &[("set", "box dimension=1 low=0"), ("adversary", "random-walk"), ("learner", "best-constant")],
    &[
        ("set", "arms count=3"),
        ("adversary", "bernoulli"),
        ("wrapper", "switching-cost"),
        ("learner", "exp3"),
        ("regret", "internal"),
    ],
    &[
        ("set", "arms count=3"),
        ("adversary", "switching-target"),
        ("learner", "exp3s"),
        ("regret", "switching switches=2"),
    ],
    &[
        ("set", "arms count=2"),
        ("adversary", "mimic"),
        ("learner", "tsallis-inf"),
        ("regret", "phi maps=[[1,0]]"),
    ],
    &[
        ("set", "arms count=2"),
        ("adversary", "myopic-trap"),
        ("learner", "blum-mansour"),
        ("regret", "swap"),
    ],
    &[("set", "arms count=2"), ("adversary", "random-walk"), ("learner", "constant")],
    &[
        ("set", "arms count=2"),
        ("adversary", "phases costs=[[0,1],[1,0]]"),
        ("wrapper", "deferred-cost"),
        ("learner", "hedge"),
    ],
    &[
        ("set", "ball"),
        ("adversary", "control"),
        ("learner", "affine-newton"),
        ("regret", "linear-feedback"),
    ],
    &[("set", "ball"), ("adversary", "control disturbance_model='sinusoidal'"), ("learner", "lqr")],
    &[
        ("set", "arms"),
        ("adversary", "table file='../../examples/server-delays.csv'"),
        ("learner", "ucb"),
    ],
    &[
        ("set", "arms count=2"),
        ("adversary", "bernoulli"),
        ("wrapper", "switching-cost"),
        ("learner", "tsallis-switch"),
    ],
    &[
        ("set", "simplex"),
        ("adversary", "portfolio file='../../examples/prices.csv' values='prices'"),
    ],
    &[("adversary", "phases targets=[[0,1],[1,0]]")],
    &[
        ("set", "subsets elements=3"),
        ("adversary", "hidden-subset"),
        ("learner", "hazan-kale"),
        ("reduction", "batching"),
    ],
    &[
        ("data", "criteo rows=40 model='integers'"),
        ("set", "box"),
        ("adversary", "prediction loss='logistic'"),
        ("learner", "newton-predictor"),
    ],
    &[
        ("data", "criteo rows=40 features=40"),
        ("set", "box"),
        ("adversary", "prediction"),
        ("learner", "bandit-predictor"),
    ],
    &[
        ("data", "movielens rows=40 model='constant'"),
        ("set", "box low=0 high=5"),
        ("adversary", "prediction"),
        ("learner", "intercept-search"),
    ],
];

/// The game as a file, with `extra` keys given to the component of one role.
fn file(game: &[(&str, &str)], extra: (&str, &str)) -> String {
    let table = |role: &str, more: &str| {
        let (_, words) = game.iter().chain(GAMES[0]).find(|(other, _)| *other == role)?;
        let (name, keys) = words.split_once(' ').unwrap_or((words, ""));
        let added = if extra.0 == role { extra.1 } else { "" };
        let kept = keys.split(' ').filter(|key| key.split('=').next() != added.split('=').next());
        let keys: String = kept
            .chain([added, more])
            .filter(|key| !key.is_empty())
            .map(|key| format!(", {key}"))
            .collect();
        Some(format!("{{ name = '{name}'{keys} }}"))
    };
    let list = |key: &str, role: &str| format!("{key} = [{}]", table(role, "").unwrap_or_default());
    let lines = [
        ("set", String::new()),
        ("memory", String::new()),
        ("data", String::new()),
        ("regret", String::new()),
        ("adversary", list("wrappers", "wrapper")),
        ("learner", list("label = 'it', reductions", "reduction")),
    ];
    let lines: String = lines
        .iter()
        .filter_map(|(role, more)| Some(format!("{role} = {}\n", table(role, more)?)))
        .collect();
    format!("horizon = 40\nseeds = 2\n{lines}")
}

fn name(words: &str) -> &str {
    words.split(' ').next().unwrap()
}

#[test]
fn every_listed_component_runs() {
    let list = catalogue::list(&Registry::builtin(), None).unwrap();
    let headings = list.lines().filter(|line| !line.starts_with(' ') && !line.starts_with("keys"));
    let listed: BTreeSet<(&str, &str)> = headings
        .filter_map(|line| line.split_once(' '))
        .map(|(role, rest)| (role, name(rest)))
        .collect();
    assert_eq!(
        listed,
        GAMES.concat().into_iter().map(|(role, words)| (role, name(words))).collect()
    );
    for game in GAMES {
        let results = run(&file(game, ("", "")));
        assert!(
            results.warnings().is_empty() && value(&results, "it", "mean_loss").is_finite(),
            "{game:?}"
        );
    }
}

#[test]
fn no_value_of_a_parameter_causes_a_panic() {
    let registry = Registry::builtin();
    // Loading data for each value would take minutes.
    for game in GAMES.iter().filter(|game| game[0].0 != "data") {
        for &(role, words) in *game {
            let entry = catalogue::list(&registry, Some(name(words))).unwrap();
            let parameters: BTreeSet<&str> =
                entry.lines().filter_map(|line| line.strip_prefix("    ")).map(name).collect();
            for parameter in parameters {
                for odd in [
                    "0",
                    "1",
                    "-1",
                    "1e-300",
                    "1e300",
                    "9e15",
                    "[]",
                    "[[]]",
                    "[[[]]]",
                    "[[0]]",
                    "[[1e300,0]]",
                    "[1e300,0]",
                ] {
                    let text = file(game, (role, &format!("{parameter}={odd}")));
                    let outcome = std::panic::catch_unwind(|| {
                        parse(&text)?
                            .run(RunOptions { threads: Some(1), ..RunOptions::default() })
                            .map(drop)
                    });
                    assert!(outcome.is_ok(), "{text}");
                }
            }
        }
    }
}

#[test]
fn the_starter_runs_as_it_is_and_with_its_commented_defaults_switched_on() {
    let starter =
        catalogue::starter(&Registry::builtin()).replace("horizon = 5000", "horizon = 200");
    let is_setting = |line: &&str| line.split(' ').nth(1) == Some("=") && !line.contains('…');
    let explicit: Vec<&str> = starter
        .lines()
        .map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line))
        .collect();
    assert!(explicit.iter().any(|line| line.starts_with("baseline = 0.25  # ")));
    assert_eq!(run(&starter).summary(), run(&explicit.join("\n")).summary());
}
