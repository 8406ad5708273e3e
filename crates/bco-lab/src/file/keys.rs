//! The keys of an experiment file that belong to no component.

use bco_registry::{Component, Fallback, Key, Kind, Parameter};

/// Keys at the top of the file that describe the experiment as a whole.
pub(crate) struct ExperimentKeys {
    pub component: Component,
    pub name: Key<Option<String>>,
    pub title: Key<Option<String>>,
    pub description: Key<Option<String>>,
    pub seed: Key<u64>,
    pub checkpoints: Key<usize>,
    pub log_x: Key<Option<bool>>,
    pub log_y: Key<Option<bool>>,
    pub save_rounds: Key<bool>,
}

impl ExperimentKeys {
    pub fn new() -> Self {
        let mut component = Component::new("experiment", "Keys at the top of the file.");
        let for_rates = "true for a list of horizons";
        Self {
            name: component.optional("name", "the file's name", "what the outputs are called"),
            title: component.optional(
                "title",
                "the name",
                "the heading of the plots and the report",
            ),
            description: component.optional("description", "none", "paragraphs for the report"),
            seed: component.parameter("seed", 0, "the seed from which every draw's seeds come"),
            checkpoints: component.parameter(
                "checkpoints",
                200,
                "the number of points kept of each curve",
            ),
            log_x: component.optional(
                "log_x",
                for_rates,
                "whether the horizontal axis is logarithmic",
            ),
            log_y: component.optional(
                "log_y",
                for_rates,
                "whether the vertical axis is logarithmic",
            ),
            save_rounds: component.parameter(
                "save_rounds",
                false,
                "whether to save every round's decision and loss",
            ),
            component,
        }
    }
}

/// Keys that stand at the top of the file, or in a `[[learner]]` that differs from the rest.
pub(crate) struct SeriesKeys {
    pub component: Component,
    pub seeds: Key<u64>,
    pub repeats: Key<u64>,
    pub label: Key<Option<String>>,
    pub panel: Key<Option<String>>,
    pub bound: Key<bool>,
    pub unconstrained: Key<bool>,
    pub tuning_seeds: Key<Option<u64>>,
    pub legend: Key<Option<String>>,
    pub look: Key<Option<u64>>,
}

/// The key that is apart from the other [`SeriesKeys`], since a list of its values is one series.
pub(crate) fn horizon() -> Parameter {
    Parameter {
        name: "horizon".to_owned(),
        help: "the number of rounds; with a list, a rate is fitted".to_owned(),
        kind: Kind::of::<u64>(),
        fallback: Fallback::Derived("every row of the data".to_owned()),
    }
}

/// The keys of a resolved file's `[[learner]]` that are there for the record.
pub(crate) const RECORDED_KEYS: [&str; 3] = ["chosen", "swept", "derived"];

/// The tables that a `[[learner]]` takes from the top of the file unless it has its own.
pub(crate) const SHARED_TABLES: [&str; 5] = ["set", "memory", "data", "adversary", "regret"];

impl SeriesKeys {
    pub fn new() -> Self {
        let mut component = Component::new(
            "series",
            "Keys at the top of the file, or in a [[learner]] that differs.",
        );
        Self {
            seeds: component.parameter("seeds", 20, "the number of draws of the adversary"),
            repeats: component.parameter(
                "repeats",
                1,
                "the number of runs of the learner against each draw",
            ),
            label: component.optional(
                "label",
                "the learner's name and reductions",
                "the series' name; swept values are appended",
            ),
            panel: component.optional(
                "panel",
                "one for each point of a sweep over the problem",
                "the plot panel to draw in",
            ),
            bound: component.parameter(
                "bound",
                false,
                "whether to show the regret bound; say so only if its assumptions hold",
            ),
            unconstrained: component.parameter(
                "unconstrained",
                false,
                "whether a learner that probes outside the set may play there, rather than under minkowski",
            ),
            tuning_seeds: component.optional(
                "tuning_seeds",
                "none",
                "keep only the best of the learner's swept values, chosen on this many other draws",
            ),
            legend: component.optional("legend", "the label, less the panel's title", "the series' name in a figure"),
            look: component.optional("look", "one that follows from that name", "the number, from 0 to 39, of its colour, marker and dash"),
            component,
        }
    }
}
