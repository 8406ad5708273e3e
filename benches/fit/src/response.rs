//! How past points enter a round's loss.

use std::collections::VecDeque;
use std::iter::zip;

use bco_core::vector;
use bco_memory::Memory;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Response {
    Immediate,
    /// The system feels a discounted average of the points.
    Lagging(f64),
    /// The loss is a discounted average of the lasting losses.
    Smoothed(f64),
    /// The same for their squares.
    Accumulated(f64),
    /// A change acts the wrong way at first.
    Reversing(f64),
    /// Each knob has a price that is paid at once, for a benefit that lags.
    Investing(f64),
    /// Any loss above twice the start's builds a backlog, which drains slowly.
    Backlog(f64),
    Delayed(usize),
    /// Every move is charged at this price.
    Charged(f64),
}

impl Response {
    /// The memory that a user would declare.
    pub fn memory(self) -> Memory {
        let memory = match self {
            Self::Immediate => Memory::window(1),
            Self::Lagging(rho)
            | Self::Smoothed(rho)
            | Self::Accumulated(rho)
            | Self::Reversing(rho)
            | Self::Investing(rho)
            | Self::Backlog(rho) => Memory::discounted(rho),
            Self::Delayed(rounds) => Memory::window(rounds + 1),
            Self::Charged(_) => Memory::window(2),
        };
        memory.expect("the families draw valid memories")
    }
}

/// What one replica remembers.
#[derive(Debug, Clone)]
pub(crate) struct History {
    average: Vec<f64>,
    points: VecDeque<Vec<f64>>,
    carried: f64,
}

impl History {
    /// The history of a long time at `start`, where the loss is 1.
    pub fn new(start: &[f64], before: &[f64], is_cold: bool) -> Self {
        Self {
            average: before.to_vec(),
            points: VecDeque::from([start.to_vec()]),
            carried: f64::from(!is_cold),
        }
    }

    /// Plays a round, and returns its loss before noise.
    pub fn play(
        &mut self,
        response: Response,
        point: &[f64],
        lasting: impl Fn(&[f64]) -> f64,
    ) -> f64 {
        let (before, previous) =
            (self.average.clone(), self.points.back().cloned().unwrap_or_default());
        self.points.push_back(point.to_vec());
        if self.points.len() > if let Response::Delayed(rounds) = response { rounds + 1 } else { 1 }
        {
            self.points.pop_front();
        }
        if let Response::Lagging(rho) | Response::Reversing(rho) | Response::Investing(rho) =
            response
        {
            vector::update(&mut self.average, point, |average, at| at + rho * (average - at));
        }
        match response {
            Response::Immediate => lasting(point),
            Response::Lagging(_) => lasting(&self.average),
            Response::Smoothed(rho) => {
                self.carried = rho * self.carried + (1.0 - rho) * lasting(point);
                self.carried
            }
            Response::Accumulated(rho) => {
                self.carried =
                    (rho * self.carried).hypot((1.0 - rho * rho).sqrt() * lasting(point));
                self.carried
            }
            Response::Reversing(_) => lasting(
                &zip(&before, point).map(|(habit, at)| 1.4 * habit - 0.4 * at).collect::<Vec<_>>(),
            ),
            Response::Investing(_) => {
                lasting(&self.average)
                    + (vector::sum(point) - vector::sum(&self.average))
                        / (point.len() as f64).sqrt()
            }
            Response::Backlog(rho) => {
                let loss = lasting(point);
                self.carried = (0.85 * self.carried + 0.5 * (loss - 2.0).min(10.0) - 0.5).max(0.0);
                (1.0 - rho) * loss.min(6.0) + rho * lasting(&previous).min(6.0) + self.carried
            }
            Response::Delayed(_) => lasting(&self.points[0]),
            Response::Charged(price) => {
                lasting(point) + price * vector::squared_distance(point, &previous).sqrt()
            }
        }
    }
}
