use bco_core::matrix::Matrix;
use bco_core::{Error, Result, vector};
use bco_memory::Memory;

/// A linear system xₜ₊₁ = A·xₜ + B·uₜ + wₜ from x₁ = 0, with the cost xᵀQx + uᵀRu in each round.
#[derive(Debug, Clone, PartialEq)]
pub struct Plant {
    pub(super) transition: Matrix,
    pub(super) input: Matrix,
    /// The symmetric roots of Q and R.
    pub(super) state_weight: Matrix,
    pub(super) input_weight: Matrix,
}

impl Plant {
    /// The plant with the matrices A, B, Q and R. The last two must be symmetric and positive semidefinite.
    pub fn new(
        transition: Matrix,
        input: Matrix,
        state_cost: &Matrix,
        input_cost: &Matrix,
    ) -> Result<Self> {
        let (states, inputs) = (input.rows(), input.columns());
        transition.check_shape("the transition matrix A", states, states)?;
        let root = |name: &str, cost: &Matrix, size| {
            cost.check_shape(name, size, size)?;
            cost.root().map_err(|cause| Error::refused(format!("{name}: {cause}")))
        };
        let state_weight = root("the state cost Q", state_cost, states)?;
        Ok(Self {
            transition,
            input,
            state_weight,
            input_weight: root("the input cost R", input_cost, inputs)?,
        })
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.input.rows()
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.input.columns()
    }

    /// The gain K of the linear-quadratic regulator u = −Kx, which is the best policy under independent
    /// disturbances. It solves the discrete algebraic Riccati equation by doubling the horizon.
    pub fn lqr_gain(&self) -> Result<Matrix> {
        const MOST_DOUBLINGS: usize = 60;
        let unstable =
            || Error::refused("there is no LQR gain, since no feedback stabilises the plant");
        let inverse_root = self.input_weight.inverse_root().map_err(|_| {
            Error::refused("the LQR gain needs an input cost R that is positive definite")
        })?;
        let (a, b) = (self.transition.view(), self.input.view());
        let scaled_input = b * inverse_root.view() * inverse_root.view();
        let identity = Matrix::scaled_identity(self.states(), 1.0)?;
        let (mut power, mut reach) = (a.to_owned(), &scaled_input * scaled_input.transpose());
        let mut value = self.state_weight.view() * self.state_weight.view();
        for _ in 0..MOST_DOUBLINGS {
            let damping = Matrix::from_view((identity.view() + &reach * &value).as_ref());
            let damping = damping.and_then(|matrix| matrix.inverse()).map_err(|_| unstable())?;
            let growth = power.transpose() * &value * damping.view() * &power;
            reach = &reach + &power * damping.view() * &reach * power.transpose();
            (power, value) = (&power * damping.view() * &power, value + &growth);
            if !value.norm_max().is_finite() {
                break;
            }
            if growth.norm_max() <= 1e-14 * value.norm_max() {
                let input_cost = self.input_weight.view() * self.input_weight.view();
                let curvature =
                    Matrix::from_view((input_cost + b.transpose() * &value * b).as_ref());
                let gain = curvature?.inverse()?.view() * b.transpose() * &value * a;
                return Matrix::from_view(gain.as_ref());
            }
        }
        Err(unstable())
    }

    /// The most that disturbances of norm 1 can add up to in the state, under the feedback `gain` K: a bound
    /// on Σₖ ‖(A − BK)ᵏ‖. A gain that does not stabilise the plant is refused.
    pub fn amplification(&self, gain: &Matrix) -> Result<f64> {
        gain.check_shape("the feedback gain K", self.inputs(), self.states())?;
        let closed_loop = self.transition.view() - self.input.view() * gain.view();
        Memory::linear(
            Matrix::from_view(closed_loop.as_ref())?,
            Matrix::scaled_identity(self.states(), 1.0)?,
        )
        .map(|memory| memory.total_gain())
        .map_err(|cause| Error::refused(format!("the feedback must stabilise the plant: {cause}")))
    }

    /// Sets `outputs` to (√Q·x, √R·u), and returns the cost, which is their sum of squares.
    #[inline]
    pub(super) fn weigh(&self, state: &[f64], input: &[f64], outputs: &mut [f64]) -> f64 {
        let (of_state, of_input) = outputs.split_at_mut(state.len());
        self.state_weight.apply(state, of_state);
        self.input_weight.apply(input, of_input);
        vector::dot(outputs, outputs)
    }

    /// Moves `state` on by a round, without the disturbance. `scratch` is as long as a state.
    #[inline]
    pub(super) fn advance(&self, state: &mut Vec<f64>, input: &[f64], scratch: &mut Vec<f64>) {
        self.transition.apply(state, scratch);
        self.input.add_applied(input, scratch);
        std::mem::swap(state, scratch);
    }
}
