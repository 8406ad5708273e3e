use bco_adversaries::{DeferredCost, SwitchingCost};
use bco_core::{Arms, Subsets};

use crate::{Component, Registry, Setting, Space, Vectors};

pub(super) fn register(registry: &mut Registry) {
    for_any_decision::<Vectors>(registry);
    for_any_decision::<Arms>(registry);
    for_any_decision::<Subsets>(registry);

    let mut movement = Component::new(
        "movement-cost",
        "Adds a charge for the distance moved. A convex loss stays convex.",
    );
    let price = movement.parameter("price", 1.0, "the charge for each unit of distance");
    registry.add_wrapper(movement, move |inner, setting: &Setting<'_, Vectors>, arguments| {
        SwitchingCost::per_distance(inner, setting.set.convex()?, arguments.get(&price))
    });
}

fn for_any_decision<S: Space>(registry: &mut Registry) {
    let mut switching = Component::new(
        "switching-cost",
        "Adds a charge whenever the decision differs from the one before.",
    );
    let price = switching.parameter("price", 1.0, "the charge for a change");
    registry.add_wrapper(switching, move |inner, _: &Setting<'_, S>, arguments| {
        SwitchingCost::new(inner, arguments.get(&price))
    });

    let mut deferred = Component::new(
        "deferred-cost",
        "Makes memory mislead: w times the previous decision's cost, less w - 1 times the present one's.",
    );
    let weight = deferred.parameter("weight", 2.0, "w, at least 1");
    registry.add_wrapper(deferred, move |inner, _: &Setting<'_, S>, arguments| {
        DeferredCost::new(inner, arguments.get(&weight))
    });
}
