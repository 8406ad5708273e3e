//! `cargo xtask fit`: fits the default learner's constants, scores them, and measures each mechanism's worth.

#![expect(clippy::print_stdout, reason = "this is a command")]

mod ablation;
mod descent;

use anyhow::Result;
use bco_core::child_seed;
use bco_fit::{FAMILIES, Run};
use bco_tuner::search::Constants;
use clap::Parser;
use rayon::prelude::*;

/// Fitting draws its systems under one seed, and scoring under another.
const FITTING_SEED: u64 = 1;
const SCORING_SEED: u64 = 2;

#[derive(Parser)]
#[command(name = "cargo xtask fit")]
enum Command {
    /// Fit the constants, starting from the present ones, and print them
    Constants {
        /// Steps of gradient descent, each on fresh systems
        #[arg(long, default_value_t = 100)]
        steps: u64,
    },
    /// Print each family's regret, and how often the advice and its interval were wrong
    Score {
        /// Systems of each family
        #[arg(long, default_value_t = 100)]
        systems: u64,
        /// Only the families whose names contain one of these words
        #[arg(long, num_args = 1..)]
        only: Vec<String>,
    },
    /// Print how much the regret rises without each mechanism
    Ablation {
        /// Systems for each mechanism
        #[arg(long, default_value_t = 240)]
        systems: u64,
        /// Only the rows whose names contain one of these words
        #[arg(long, num_args = 1..)]
        only: Vec<String>,
    },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Constants { steps } => descent::run(steps, FITTING_SEED),
        Command::Score { systems, only } => score(systems, &only),
        Command::Ablation { systems, only } => ablation::run(systems, SCORING_SEED, &only),
    }
}

/// Whether `name` contains one of the `words`, or there are none.
fn is_chosen(name: &str, words: &[String]) -> bool {
    words.is_empty() || words.iter().any(|word| name.contains(word))
}

fn score(systems: u64, only: &[String]) -> Result<()> {
    println!("family,mean_regret,median_regret,bad_rounds,bad_advice,false_gain,gain_found");
    for family in FAMILIES.iter().filter(|family| is_chosen(family.name, only)) {
        let run = |index| family.run(Constants::default(), child_seed(SCORING_SEED, index), 0);
        let mut runs =
            (0..systems.max(1)).into_par_iter().map(run).collect::<Result<Vec<_>, _>>()?;
        runs.sort_by(|a, b| a.regret.total_cmp(&b.regret));
        let mean = |get: fn(&Run) -> f64| runs.iter().map(get).sum::<f64>() / runs.len() as f64;
        let figures = [
            mean(|run| run.regret),
            runs[runs.len() / 2].regret,
            mean(|run| run.bad_rounds),
            mean(|run| run.has_bad_advice.into()),
            mean(|run| run.has_false_gain.into()),
            mean(|run| run.has_gain.into()),
        ];
        println!("{},{}", family.name, figures.map(|figure| format!("{figure:.3}")).join(","));
    }
    Ok(())
}
