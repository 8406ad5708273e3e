//! Every adversary keeps the contract, and gives the losses that its definition says.

mod conforming;
mod control;
mod definitions;
mod recorded;
mod refusals;
mod violations;

use bco_adversaries::{Control, Disturbance, Plant};
use bco_core::matrix::Matrix;
use bco_core::{ConvexSet, Result, Stream};
use bco_memory::Memory;

fn matrix<const N: usize>(rows: &[[f64; N]]) -> Matrix {
    Matrix::from_rows(rows).unwrap()
}

fn fading_memories() -> Vec<Memory> {
    let rest = [
        Memory::window(3),
        Memory::discounted(0.0),
        Memory::discounted(0.8),
        Memory::truncated(0.6, 5),
    ];
    rest.into_iter().map(Result::unwrap).chain([Memory::none()]).collect()
}

/// Every kind of memory, for two coordinates.
fn all_memories() -> Vec<Memory> {
    let turn = matrix(&[[0.3, -0.6], [0.6, 0.3]]);
    let transition = matrix(&[[0.5, 2.0, 0.0], [0.0, 0.5, 0.1], [0.0, 0.0, -0.4]]);
    let mut memories = fading_memories();
    memories.push(Memory::per_lag(vec![matrix(&[[1.2, 0.0], [0.3, 0.5]]), turn]).unwrap());
    memories
        .push(Memory::linear(transition, matrix(&[[1.0, 0.0], [0.5, -1.0], [0.0, 2.0]])).unwrap());
    memories
}

/// Points inside `set`, and extreme points in opposite pairs.
fn points(set: &impl ConvexSet) -> Vec<Vec<f64>> {
    let (mut set, mut stream, mut points) = (set.clone(), Stream::new(5), Vec::new());
    for _ in 0..3 {
        let [mut inner, mut cost, mut low, mut high] = std::array::from_fn(|_| set.centre());
        set.draw_point(&mut stream, &mut inner);
        stream.fill_gaussian(&mut cost);
        set.minimise_linear(&cost, &mut low);
        bco_core::vector::scale(&mut cost, -1.0);
        set.minimise_linear(&cost, &mut high);
        points.extend([inner, low, high]);
    }
    points
}

fn subsets(elements: usize) -> Vec<Vec<bool>> {
    (0..1 << elements)
        .map(|bits| (0..elements).map(|index| bits >> index & 1 == 1).collect())
        .collect()
}

/// Unstable without its feedback.
fn plant() -> Plant {
    let (transition, input) =
        (matrix(&[[1.1, 0.4], [0.0, 0.7]]), matrix(&[[1.0, 0.2], [-0.1, 0.5]]));
    Plant::new(
        transition,
        input,
        &matrix(&[[1.0, 0.3], [0.3, 2.0]]),
        &matrix(&[[0.3, 0.0], [0.0, 0.1]]),
    )
    .unwrap()
}

fn control(set: &impl ConvexSet) -> Result<Control> {
    let disturbance = Disturbance::Uniform { size: 0.5, persistence: 0.6 };
    Control::new(set, plant(), matrix(&[[0.7, 0.2], [0.1, 0.4]]), disturbance, 1)
}
