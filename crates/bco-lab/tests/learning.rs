//! The learning experiments, on the stand-ins. `real_data.rs` checks their targets.

use bco_adversaries::Adversary;
use bco_core::{Features, LossRange};
use bco_lab::{
    AnyAdversary, Component, DataFolder, Experiment, Registry, RunOptions, Setting, Vectors, papers,
};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SERIES: [&str; 4] = ["best-constant", "bandit", "bandit-context", "full"];

const RATINGS: &str = r#"
    data = { name = "movielens", rows = 3000 }
    adversary = { name = "prediction", loss = "squared" }"#;
const CLICKS: &str = r#"
    data = { name = "criteo", rows = 2000 }
    adversary = { name = "prediction", loss = "squared-sigmoid" }"#;

fn parse(text: &str, registry: &Registry) -> Outcome<Experiment> {
    let empty = tempfile::tempdir()?;
    Ok(Experiment::parse("test", text, registry, &DataFolder::new(empty.path()))?)
}

fn mean_losses<const N: usize>(experiment: &Experiment, series: [&str; N]) -> Outcome<[f64; N]> {
    let results = experiment.run(RunOptions::default())?;
    Ok(series.map(|series| results.get(series, "mean_loss").expect(series).value))
}

fn embedded(name: &str) -> &'static str {
    papers::select(&[name]).unwrap()[0].1
}

#[test]
fn each_extra_piece_of_information_helps_on_the_stand_ins() -> Outcome {
    for name in ["learning-movielens", "learning-criteo"] {
        let text =
            embedded(name).replace("seeds = 20", "seeds = 2").replace("seeds = 50", "seeds = 6");
        let losses @ [constant, bandit, context, full] =
            mean_losses(&parse(&text, &Registry::builtin())?, SERIES)?;
        assert!(bandit < 1.06 * constant && context < constant && full < context, "{losses:?}");
    }
    Ok(())
}

/// Scales and shifts every loss, and discloses nothing of their range.
#[derive(Clone)]
struct Disguised {
    inner: AnyAdversary<[f64]>,
    scale: f64,
    offset: f64,
}

impl Adversary for Disguised {
    type Decision = [f64];
    type Context = Features;

    fn context(&self) -> &Features {
        self.inner.context()
    }

    fn play(&mut self, decision: &[f64]) -> f64 {
        self.scale * self.inner.play(decision) + self.offset
    }

    fn loss_range(&self) -> LossRange {
        LossRange::ANY
    }

    fn rounds_left(&self) -> Option<u64> {
        self.inner.rounds_left()
    }

    fn window(&self) -> Option<usize> {
        self.inner.window()
    }
}

#[test]
fn the_bandit_results_survive_an_undisclosed_scale_and_offset() -> Outcome {
    for problem in [RATINGS, CLICKS] {
        let text = format!(
            r#"seeds = 2
            regret = []
            set = {{ name = "box", low = -10, high = 10 }}
            memory = {{ name = "discounted", rho = 0.5 }}
            learner = ["intercept-search", "bandit-predictor"]
            {}"#,
            problem.replace("loss =", r#"wrappers = ["disguise"], loss ="#)
        );
        let undisguised = |scale: f64, offset: f64| -> Outcome<[f64; 2]> {
            let mut registry = Registry::builtin();
            registry.add_wrapper(
                Component::new("disguise", "Scales and shifts every loss."),
                move |inner, _: &Setting<'_, Vectors>, _| Ok(Disguised { inner, scale, offset }),
            );
            let series = ["intercept-search", "bandit-predictor"];
            Ok(mean_losses(&parse(&text, &registry)?, series)?.map(|loss| (loss - offset) / scale))
        };
        let plain = undisguised(1.0, 0.0)?;
        for (scale, offset) in [(0.0037, 12.5), (8_100.0, -3e6)] {
            for (loss, plain) in undisguised(scale, offset)?.into_iter().zip(plain) {
                assert!((loss / plain - 1.0).abs() < 1e-6, "{scale}, {offset}: {loss}, {plain}");
            }
        }
    }
    Ok(())
}

#[test]
fn the_best_constant_is_the_mean_label_or_the_nearest_end() -> Outcome {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("ratings.tsv");
    std::fs::write(&file, "1\t1\t5\t0\n1\t2\t2\t0\n2\t1\t2\t0\n")?;
    for (high, expected) in [(10, 2.0), (2, 3.0)] {
        let text = format!(
            r#"seeds = 1
            regret = []
            data = {{ name = "movielens", file = '{}', model = "constant" }}
            set = {{ name = "box", high = {high} }}
            adversary = "prediction"
            learner = ["best-constant"]"#,
            file.display()
        );
        let [loss] = mean_losses(&parse(&text, &Registry::builtin())?, ["best-constant"])?;
        assert!((loss - expected).abs() < 1e-12, "{loss}");
    }
    Ok(())
}

#[test]
fn frank_wolfe_completes_a_matrix_and_gradient_descent_does_not() -> Outcome {
    let text = embedded("frank-wolfe").replace("busiest = 40", "busiest = 20").replace("160", "80");
    let series = ["frank-wolfe step=10", "ogd", "zero"];
    let losses @ [frank_wolfe, ogd, zero] =
        mean_losses(&parse(&text, &Registry::builtin())?, series)?;
    assert!(frank_wolfe < 0.6 * zero && ogd > 0.99 * zero, "{losses:?}");
    Ok(())
}

#[test]
fn a_predictor_on_a_ball_is_refused_with_the_reason() {
    let text = format!("regret = []\nset = \"ball\"\nlearner = [\"bandit-predictor\"]{RATINGS}");
    let message = parse(&text, &Registry::builtin()).err().expect("a refusal").to_string();
    assert!(message.contains("must be a box"), "{message}");
}
