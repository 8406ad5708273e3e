//! The workspace's components, registered through the public interface.

mod arm_adversaries;
mod arm_learners;
mod controls;
mod convex_learners;
mod data;
mod difficulty;
mod experts;
mod general_learners;
mod memories;
mod phases;
mod predictors;
mod reductions;
mod regrets;
mod sets;
mod structured_learners;
mod traps;
mod vector_adversaries;
mod wrappers;

use bco_core::{Baseline, Result};

use crate::{Arguments, Component, Key, Registry};

const SWITCHES: &str = "s: how often the sequences that it is tuned against may switch";

pub(crate) fn register(registry: &mut Registry) {
    sets::register(registry);
    memories::register(registry);
    data::register(registry);
    vector_adversaries::register(registry);
    arm_adversaries::register(registry);
    phases::register(registry);
    traps::register(registry);
    wrappers::register(registry);
    convex_learners::register(registry);
    general_learners::register(registry);
    structured_learners::register(registry);
    arm_learners::register(registry);
    experts::register(registry);
    predictors::register(registry);
    controls::register(registry);
    reductions::register(registry);
    regrets::register(registry);
}

/// Declares the `baseline` parameter, and returns the function that reads it.
fn baseline(component: &mut Component) -> impl Fn(&Arguments) -> Result<Baseline> + use<> {
    let help = "how fast the running mean subtracted from each loss moves; 0 turns it off, 1 subtracts the last loss";
    let rate = component.parameter("baseline", Baseline::DEFAULT_RATE, help);
    move |arguments| Baseline::running(arguments.get(&rate))
}

fn window(component: &mut Component) -> Key<Option<usize>> {
    component.optional(
        "window",
        "the memory's span, or where it has faded to 1/T",
        "H: how many decisions a loss depends on",
    )
}
