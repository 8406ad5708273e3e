//! A Python function of the recent decisions, or a class with `play`, as an adversary.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use bco_adversaries::{Adversary, FromHistory, Shape};
use bco_core::{LossRange, Result, Stream, check};
use bco_memory::Memory;
use bco_registry::{AnyAdversary, Arguments, Implied, Problem, Registry, Setting};
use pyo3::intern;
use pyo3::prelude::*;

use super::object::Object;
use super::problem::ProblemFields;
use super::{Registered, call};
use crate::convert::{Decision, Owned, PythonSpace, number, numbers};

/// The decisions on which the conformance checks play.
const SAMPLES: usize = 6;

/// The attributes of a `bco._own.Declaration`.
#[derive(Clone, FromPyObject)]
pub struct Declaration {
    range: (f64, f64),
    window: Option<usize>,
    convex: bool,
    lipschitz: Option<f64>,
    is_class: bool,
    has_gradient: bool,
}

pub fn register<S: PythonSpace>(
    registry: &mut Registry,
    own: &Arc<Registered>,
    declaration: &Declaration,
) where
    Owned<S>: Clone + PartialEq,
{
    let (own, declaration) = (own.clone(), declaration.clone());
    // A class may draw from a generator of its own, which its clones then carry.
    let ignores_seed = !own.own.takes_seed && !declaration.is_class;
    let component = own
        .component
        .clone()
        .implying(move |_, _| Ok(Implied { ignores_seed, ..Implied::default() }));
    registry.add_adversary(component, move |setting: &Setting<'_, S>, arguments| {
        let losses = LossRange::new(declaration.range.0, declaration.range.1)?;
        let maker = Maker { own: &own, declaration: &declaration, setting, arguments, losses };
        let check = || {
            let (mut set, stream) = (setting.set.clone(), &mut Stream::new(0));
            let decisions: Vec<_> = (0..SAMPLES).map(|_| set.sample(stream)).collect();
            S::check_adversary(&maker.make(declaration.lipschitz, false)?, &decisions)
        };
        own.check_once(arguments, check, "Say what is true of it with `@bco.loss(...)`, and draw at random only from its `seed` or `rng`")?;
        maker.make(declaration.lipschitz.or(setting.set.typical_slope(losses)), !own.own.takes_round)
    });
}

struct Maker<'a, S> {
    own: &'a Registered,
    declaration: &'a Declaration,
    setting: &'a Setting<'a, S>,
    arguments: &'a Arguments,
    losses: LossRange,
}

impl<S: PythonSpace> Maker<'_, S>
where
    Owned<S>: Clone + PartialEq,
{
    /// If `is_timeless`, a function is not called again with the arguments that it just had. Held decisions and
    /// a comparator's replays then cost few calls.
    fn make(&self, lipschitz: Option<f64>, is_timeless: bool) -> Result<AnyAdversary<Decision<S>>> {
        let (&Self { declaration, losses, .. }, &Setting { set, horizon, seed, .. }) =
            (self, self.setting);
        let (window, shape) =
            (declaration.window, if declaration.convex { Shape::Convex } else { Shape::Unknown });
        let lipschitz = lipschitz.map(|slope| check::positive("lipschitz", slope)).transpose()?;
        let problem = Problem {
            set,
            horizon,
            losses,
            lipschitz,
            memory: window.map(Memory::window).transpose()?,
        };
        let made = self.own.build(&ProblemFields::of(&problem), seed, self.arguments);
        if declaration.is_class {
            let instance = Object(made);
            return Ok(AnyAdversary::new(Stateful::<S> {
                instance,
                rounds_left: horizon,
                losses,
                window,
                shape,
                lipschitz,
                space: PhantomData,
            }));
        }

        let function = Arc::new(Function {
            bound: made,
            set: set.clone(),
            last: is_timeless.then(Mutex::default),
        });
        let for_gradient = function.clone();
        let loss = move |round, past: &[Owned<S>], decision: &Decision<S>| {
            function.loss(round, past, decision)
        };
        let mut adversary = FromHistory::windowed(window.unwrap_or(1), losses, loss)?
            .with_shape(shape)
            .with_rounds(horizon);
        if let Some(lipschitz) = lipschitz {
            adversary = adversary.with_lipschitz(lipschitz)?;
        }
        if declaration.has_gradient {
            adversary = adversary
                .with_gradient(move |round, decision| for_gradient.gradient(round, decision));
        }
        Ok(AnyAdversary::new(adversary))
    }
}

/// The earlier decisions, the present one and their loss.
type Call<S> = (Vec<Owned<S>>, Owned<S>, f64);

struct Function<S: PythonSpace> {
    /// A `bco._own.BoundLoss`.
    bound: Py<PyAny>,
    set: S,
    last: Option<Mutex<Option<Call<S>>>>,
}

impl<S: PythonSpace> Function<S>
where
    Owned<S>: Clone + PartialEq,
{
    fn loss(&self, round: u64, past: &[Owned<S>], decision: &Decision<S>) -> f64 {
        let mut last =
            self.last.as_ref().map(|last| last.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(Some((last_past, last_decision, loss))) = last.as_deref()
            && last_past == past
            && Borrow::<Decision<S>>::borrow(last_decision) == decision
        {
            return *loss;
        }
        let loss = call(|py| {
            let arguments =
                (S::to_python(py, decision)?, self.set.rows_to_python(py, past)?, round);
            number(&self.bound.bind(py).call_method1(intern!(py, "loss"), arguments)?)
        });
        if let Some(last) = last.as_deref_mut() {
            *last = Some((past.to_vec(), decision.to_owned(), loss));
        }
        loss
    }

    fn gradient(&self, round: u64, decision: &Decision<S>) -> Vec<f64> {
        call(|py| {
            numbers(
                &self
                    .bound
                    .bind(py)
                    .call_method1(intern!(py, "gradient"), (S::to_python(py, decision)?, round))?,
            )
        })
    }
}

#[derive(Clone)]
struct Stateful<S> {
    instance: Object,
    rounds_left: u64,
    losses: LossRange,
    window: Option<usize>,
    shape: Shape,
    lipschitz: Option<f64>,
    space: PhantomData<S>,
}

impl<S: PythonSpace> Adversary for Stateful<S> {
    type Decision = Decision<S>;
    type Context = ();

    fn context(&self) -> &() {
        &()
    }

    fn play(&mut self, decision: &Decision<S>) -> f64 {
        self.rounds_left = self.rounds_left.saturating_sub(1);
        call(|py| {
            number(
                &self
                    .instance
                    .0
                    .bind(py)
                    .call_method1(intern!(py, "play"), (S::to_python(py, decision)?,))?,
            )
        })
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }

    fn rounds_left(&self) -> Option<u64> {
        Some(self.rounds_left)
    }

    fn window(&self) -> Option<usize> {
        self.window
    }

    fn lipschitz(&self) -> Option<f64> {
        self.lipschitz
    }

    fn constant_shape(&self) -> Shape {
        self.shape
    }
}
