//! Non-stochastic control: its adversary, and the learner, baseline and comparator that only it has.

use std::sync::Arc;

use bco_adversaries::{Adversary, Control, Disturbance, LinearFeedback, Plant, Recording};
use bco_core::matrix::Matrix;
use bco_core::{Error, LinearOracle, LossRange, Result, check};
use bco_game::regret::BestLinearFeedback;
use bco_game::{Outcome, Player, TrialError};
use bco_learners::AffineNewtonRecipe;
use bco_memory::Memory;

use super::window;
use crate::player::needs_a_game;
use crate::{
    AnyAdversary, Arguments, Component, Implied, Inputs, Key, PendingTrial, PlayerSource, Problem,
    Registry, Setting, Vectors,
};

const DEFAULT_HISTORY: usize = 3;

pub(super) fn register(registry: &mut Registry) {
    let summary = "Non-stochastic control of x' = Ax + Bu + w at the cost xᵀQx + uᵀRu. A decision is a \
                   disturbance-action policy, u = -Kx + Σ Mᵢwₜ₋ᵢ (Agarwal et al. 2019).";
    let mut control = Component::new("control", summary);
    let keys = Arc::new(Keys::declare(&mut control));
    let for_implied = keys.clone();
    let control = control.implying(move |inputs, arguments| for_implied.implied(inputs, arguments));
    registry.add_adversary(control, move |setting: &Setting<'_, Vectors>, arguments| {
        keys.build(setting, arguments)
    });

    let summary = "Bandit Newton Step for affine memory: the √T controller of Suggala et al. (2024). It probes outside the set.";
    let mut newton = Component::new("affine-newton", summary).guarantee(
        "policy regret Õ(√T) for a strongly convex quadratic of outputs whose Jacobian is shown, with other constants than these",
    );
    let span = window(&mut newton);
    let outputs = newton.optional(
        "outputs",
        "the control's states and inputs",
        "The rows of the Jacobian that each round shows.",
    );
    let keys = newton.parameters_of();
    registry.add_saved(newton, move |problem: &Problem<'_, Vectors>, adversary, arguments| {
        let set = problem.set.convex()?.clone();
        let shown = adversary.map(|adversary| adversary.context().len() / set.dimension()).filter(|&rows| rows > 0);
        let outputs = arguments.get(&outputs).or(shown).ok_or_else(|| {
            Error::refused("this learner needs the Jacobian that `control` shows; outside an experiment, give `outputs`")
        })?;
        let window = problem.window(arguments.get(&span))?;
        arguments.apply(&keys, AffineNewtonRecipe::new(set, problem.losses, window, outputs))
    });

    let lqr = Component::new(
        "lqr",
        "In control: the linear-quadratic regulator, which is best under independent disturbances.",
    );
    registry.add_player(lqr, |problem: &Problem<'_, Vectors>, adversary, _| {
        let control = as_control(adversary.ok_or_else(needs_a_game)?)?;
        let gain = control.plant().lqr_gain()?;
        let (is_own_gain, no_policy) =
            (gain == *control.gain(), vec![0.0; problem.set.dimension()]);
        Ok(Regulator {
            feedback: control.linear_feedback()?,
            gain: gain.by_rows(),
            is_own_gain,
            no_policy,
        })
    });

    let feedback = Component::new(
        "linear-feedback",
        "In control: against the best linear feedback u = -Kx that a local search finds.",
    );
    registry.add_regret(feedback, |adversary, problem: &Problem<'_, Vectors>, _| {
        BestLinearFeedback::new(as_control(adversary)?, problem.horizon)
    });
}

fn as_control(adversary: &AnyAdversary<[f64]>) -> Result<&Control> {
    adversary
        .downcast()
        .ok_or_else(|| Error::refused("this needs the adversary `control`, with no wrappers"))
}

type Rows = Vec<Vec<f64>>;

#[derive(Clone, Copy, PartialEq)]
enum Model {
    Uniform,
    Gaussian,
    Sinusoidal,
    RandomWalk,
    Recorded,
}

struct Keys {
    transition: Key<Rows>,
    input: Key<Rows>,
    state_cost: Key<Option<Rows>>,
    input_cost: Key<Option<Rows>>,
    effort: Key<f64>,
    feedback: Key<Option<Rows>>,
    history: Key<Option<usize>>,
    model: Key<Option<Model>>,
    size: Key<f64>,
    persistence: Key<Option<f64>>,
    period: Key<f64>,
    #[cfg(feature = "data")]
    recorded: (Key<Option<std::path::PathBuf>>, Key<Option<Vec<String>>>),
}

impl Keys {
    fn declare(control: &mut Component) -> Self {
        let models = [
            ("uniform", Model::Uniform),
            ("gaussian", Model::Gaussian),
            ("sinusoidal", Model::Sinusoidal),
            ("random-walk", Model::RandomWalk),
            ("recorded", Model::Recorded),
        ];
        Self {
            transition: control.parameter("transition", vec![vec![0.9]], "The matrix A."),
            input: control.parameter("input", vec![vec![1.0]], "The matrix B."),
            state_cost: control.optional("state_cost", "the identity", "The matrix Q."),
            input_cost: control.optional("input_cost", "effort times the identity", "The matrix R."),
            effort: control.parameter("effort", 0.1, "The size of R, if that is left out."),
            feedback: control.optional("feedback", "the LQR gain", "The gain K, for which A - BK must be stable."),
            history: control.optional(
                "history",
                &format!("what the set's dimension allows, or else {DEFAULT_HISTORY}"),
                "The number H of past disturbances that a policy uses. Its dimension is inputs × states × H.",
            ),
            model: control.optional_choice("disturbance_model", &models, "recorded if there is a file, or else uniform", "How w comes about."),
            size: control.parameter(
                "disturbance",
                1.0,
                "The size of a coordinate of w: its bound, standard deviation, amplitude, or standard deviation at the horizon.",
            ),
            persistence: control.optional("persistence", "0.5 if uniform, 0 if Gaussian", "The share of a disturbance that carries over to the next."),
            period: control.parameter("period", 40.0, "The rounds in a cycle of a sinusoid."),
            #[cfg(feature = "data")]
            recorded: (
                control.optional("file", "none", "Recorded disturbances: CSV or Parquet, with a column for each state."),
                super::tables::declare_columns(control),
            ),
        }
    }

    /// The plant and its fixed gain.
    fn plant(&self, arguments: &Arguments) -> Result<(Plant, Matrix)> {
        let given =
            |key: &Key<Option<Rows>>| arguments.get(key).map(|rows| Matrix::from_rows(&rows));
        let [transition, input] =
            [&self.transition, &self.input].map(|key| Matrix::from_rows(&arguments.get(key)));
        let (input, effort) = (input?, check::non_negative("effort", arguments.get(&self.effort))?);
        let state_cost = given(&self.state_cost)
            .unwrap_or_else(|| Matrix::scaled_identity(input.rows(), 1.0))?;
        let input_cost = given(&self.input_cost)
            .unwrap_or_else(|| Matrix::scaled_identity(input.columns(), effort))?;
        let plant = Plant::new(transition?, input, &state_cost, &input_cost)?;
        let regulator = || {
            let gain = plant.lqr_gain()?;
            plant.amplification(&gain).map(|_| gain).map_err(|_| {
                Error::refused("the LQR gain leaves the plant unstable, since `state_cost` ignores an unstable mode; change it, or give `feedback`")
            })
        };
        given(&self.feedback).unwrap_or_else(regulator).map(|gain| (plant, gain))
    }

    /// The recorded disturbances, if those are the ones to play.
    #[cfg(feature = "data")]
    fn recording(&self, inputs: &Inputs, arguments: &Arguments) -> Result<Option<Arc<Recording>>> {
        use super::tables::{Meaning, read};
        let is_recorded = arguments.get(&self.model).is_none_or(|model| model == Model::Recorded);
        let file = arguments.get(&self.recorded.0).filter(|_| is_recorded);
        file.map(|file| read(inputs, &file, arguments.get(&self.recorded.1), Meaning::AsWritten))
            .transpose()
    }

    #[cfg(not(feature = "data"))]
    fn recording(&self, _: &Inputs, _: &Arguments) -> Result<Option<Arc<Recording>>> {
        Ok(None)
    }

    fn dimension(&self, plant: &Plant, arguments: &Arguments) -> Result<usize> {
        let history = arguments.get(&self.history).unwrap_or(DEFAULT_HISTORY);
        Ok(check::count("history", history, 1, check::WINDOW_LIMIT)?
            * plant.inputs()
            * plant.states())
    }

    fn implied(&self, inputs: &Inputs, arguments: &Arguments) -> Result<Implied> {
        let ((plant, gain), recording) =
            (self.plant(arguments)?, self.recording(inputs, arguments)?);
        Ok(Implied {
            size: Some(self.dimension(&plant, arguments)?),
            rounds: recording.as_ref().map(|table| table.rounds() as u64),
            // The discount whose gains add up to as much as the closed loop's.
            memory: Memory::discounted((1.0 - plant.amplification(&gain)?.recip()).max(0.0)).ok(),
            ignores_seed: recording.is_some(),
        })
    }

    fn build(&self, setting: &Setting<'_, Vectors>, arguments: &Arguments) -> Result<Control> {
        let ((plant, gain), set) = (self.plant(arguments)?, setting.set.convex()?);
        let dimension = self.dimension(&plant, arguments)?;
        if arguments.get(&self.history).is_some() && dimension != set.dimension() {
            return Err(Error::refused(format!(
                "this `history` gives a policy {dimension} dimensions, but the set has {}; leave its `dimension` out",
                set.dimension()
            )));
        }
        let (size, persistence) = (arguments.get(&self.size), arguments.get(&self.persistence));
        let disturbance =
            match (self.recording(setting.inputs, arguments)?, arguments.get(&self.model)) {
                (Some(table), _) => Disturbance::Recorded(table),
                (_, None | Some(Model::Uniform)) => {
                    Disturbance::Uniform { size, persistence: persistence.unwrap_or(0.5) }
                }
                (_, Some(Model::Gaussian)) => {
                    Disturbance::Gaussian { size, persistence: persistence.unwrap_or(0.0) }
                }
                (_, Some(Model::Sinusoidal)) => {
                    Disturbance::Sinusoidal { size, period: arguments.get(&self.period) }
                }
                (_, Some(Model::RandomWalk)) => {
                    Disturbance::RandomWalk { size, rounds: setting.horizon }
                }
                (_, Some(Model::Recorded)) => {
                    return Err(Error::refused("recorded disturbances need a `file`"));
                }
            };
        Control::new(set, plant, gain, disturbance, setting.seed)
    }
}

/// Plays u = −Kx with the LQR gain. Over another fixed gain no policy of finite history does that exactly, so it
/// runs a copy of the plant, under the same disturbances.
#[derive(Clone)]
struct Regulator {
    feedback: LinearFeedback,
    gain: Vec<f64>,
    /// Whether it is the control's fixed gain, and so the policy 0.
    is_own_gain: bool,
    no_policy: Vec<f64>,
}

impl PlayerSource<[f64]> for Regulator {
    fn play(&self, trial: PendingTrial<'_, [f64]>) -> Result<Outcome, TrialError> {
        let is_watched = trial.observer.is_watching()
            || trial.comparators.iter().any(|comparator| comparator.is_watching());
        if is_watched && !self.is_own_gain {
            return Err(Error::refused(
                "over another `feedback`, LQR has no decisions to save or to replace",
            )
            .into());
        }
        trial.run(|_, _| Ok(self.clone()))
    }
}

impl<A: Adversary<Decision = [f64]>> Player<A> for Regulator {
    fn holds_for(&self) -> u64 {
        1
    }

    fn play_round(&mut self, adversary: &mut A, before: impl FnOnce(&A, &[f64])) -> Result<f64> {
        before(adversary, &self.no_policy);
        adversary.play(&self.no_policy);
        let loss = self.feedback.play(&self.gain);
        LossRange::ANY.check(loss).map(|()| loss)
    }
}
