//! `bco`, with one more learner: `cargo run -p own-learner -- run examples/own-learner/greedy.toml`.

use bco_lab::{Component, Problem, Registry};
use bco_learners::prelude::*;

#[derive(Clone)]
struct GreedyRecipe(Arms, f64, LossRange);

/// Plays the arm with the least mean loss, or with a small chance a random one.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Greedy {
    pulls_and_means: Vec<(f64, f64)>,
    explore: f64,
    arm: usize,
    turn: Turn,
    stream: Stream,
}

impl Learner for Greedy {
    type Decision = usize;
    type Context = ();

    fn decide(&mut self, (): &()) -> &usize {
        if self.turn.open() {
            let arms = &self.pulls_and_means;
            let best = (0..arms.len()).min_by(|&a, &b| arms[a].1.total_cmp(&arms[b].1));
            let explores = self.stream.uniform() < self.explore;
            self.arm = best.filter(|_| !explores).unwrap_or(self.stream.index(arms.len()));
        }
        &self.arm
    }

    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)?;
        let (pulls, mean) = &mut self.pulls_and_means[self.arm];
        (*pulls, *mean) = (*pulls + 1.0, *mean + (loss - *mean) / (*pulls + 1.0));
        Ok(())
    }
}

impl Recipe for GreedyRecipe {
    type Learner = Greedy;

    fn build(&self, horizon: u64, seed: u64) -> Result<Greedy> {
        let explore = check::horizon(horizon).and(check::fraction("explore", self.1))?;
        let (pulls_and_means, stream) = (vec![(0.0, 0.0); self.0.0], Stream::new(seed));
        Ok(Greedy { pulls_and_means, explore, arm: 0, turn: Turn::default(), stream })
    }

    fn restart(&self, learner: &mut Greedy, _horizon: u64) -> Result<()> {
        learner.pulls_and_means.fill((0.0, 0.0));
        learner.turn = Turn::default();
        Ok(())
    }

    fn loss_range(&self) -> LossRange {
        self.2
    }
}

fn main() -> std::process::ExitCode {
    let mut greedy = Component::new("greedy", "Plays the best arm so far, and sometimes another.");
    let explore = greedy.parameter("explore", 0.05, "the chance of a random arm");
    let mut registry = Registry::builtin();
    registry.add_learner(greedy, move |problem: &Problem<'_, Arms>, arguments| {
        Ok(GreedyRecipe(*problem.set, arguments.get(&explore), problem.losses))
    });
    bco_cli::main(&registry)
}

#[test]
fn it_keeps_the_contract() -> Result<(), bco_core::conformance::Violation> {
    bco_core::conformance::check(&GreedyRecipe(Arms(3), 0.1, LossRange::UNIT), Arms(3), &())
}
