use bco_core::Result;
use bco_core::matrix::Matrix;
use bco_memory::Memory;

use crate::{Component, Registry};

const RHO: &str = "the share of a decision that is left after each round";
const WINDOW: &str = "H: how many decisions count, the current one included";

pub(super) fn register(registry: &mut Registry) {
    registry.add_memory(Component::new("none", "Only the current decision counts."), |_| {
        Ok(Memory::none())
    });

    let mut finite = Component::new("window", "The last few decisions count in full.");
    let window = finite.required("window", WINDOW);
    registry.add_memory(finite, move |arguments| Memory::window(arguments.get(&window)));

    let mut discounted = Component::new("discounted", "Every decision counts, less and less.");
    let rho = discounted.required("rho", RHO);
    registry.add_memory(discounted, move |arguments| Memory::discounted(arguments.get(&rho)));

    let mut truncated = Component::new("truncated", "Discounted memory that ends after a window.");
    let (rho, window) = (truncated.required("rho", RHO), truncated.required("window", WINDOW));
    registry.add_memory(truncated, move |arguments| {
        Memory::truncated(arguments.get(&rho), arguments.get(&window))
    });

    let mut per_lag =
        Component::new("per-lag", "Each round of age applies its own matrix to a decision.");
    let operators = per_lag.required::<Vec<Vec<Vec<f64>>>>(
        "operators",
        "one for each lag; the last, of norm below 1, serves the rest",
    );
    registry.add_memory(per_lag, move |arguments| {
        Memory::per_lag(
            arguments
                .get(&operators)
                .iter()
                .map(|rows| Matrix::from_rows(rows))
                .collect::<Result<_>>()?,
        )
    });

    let mut linear =
        Component::new("linear", "The history is the state of a stable system h = Ah + Bx.");
    let transition = linear.required::<Vec<Vec<f64>>>("transition", "A");
    let input = linear.required::<Vec<Vec<f64>>>("input", "B");
    registry.add_memory(linear, move |arguments| {
        Memory::linear(
            Matrix::from_rows(&arguments.get(&transition))?,
            Matrix::from_rows(&arguments.get(&input))?,
        )
    });
}
