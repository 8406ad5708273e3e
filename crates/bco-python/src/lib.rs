//! `bco._bco`: converts between Python's values and the libraries'. The package in `python/` is the interface.

mod background;
mod catalogue;
mod convert;
mod error;
mod experiment;
mod learner;
mod own;
mod results;
mod table;
mod tuner;

#[pyo3::pymodule]
mod _bco {
    #[pymodule_export]
    use super::catalogue::{components, describe, main};
    #[pymodule_export]
    use super::experiment::{Experiment, play_shard};
    #[pymodule_export]
    use super::learner::{Learner, build_learner};
    #[pymodule_export]
    use super::own::DecisionSet;
    #[pymodule_export]
    use super::results::Results;
    #[pymodule_export]
    use super::table::Table;
    #[pymodule_export]
    use super::tuner::{Tuner, save_page};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
