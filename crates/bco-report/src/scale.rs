//! The range of an axis, and its ticks.

use crate::{Axis, CATEGORY_LIMIT};

/// The share of an axis that is left free beyond the points at each end.
const MARGIN: f64 = 0.04;

/// Where the values of an axis lie along it.
pub(crate) struct Scale<'a> {
    axis: &'a Axis,
    /// Its ends, as logarithms if it is logarithmic.
    low: f64,
    high: f64,
}

pub(crate) struct Tick {
    pub value: f64,
    /// A minor tick has none.
    pub label: Option<String>,
}

impl<'a> Scale<'a> {
    /// The scale that holds `values`.
    pub fn new(axis: &'a Axis, values: impl Iterator<Item = f64>) -> Self {
        if !axis.categories.is_empty() {
            return Self { axis, low: 0.5, high: axis.categories.len() as f64 + 0.5 };
        }
        let places = values
            .map(|value| if axis.is_log { value.log10() } else { value })
            .filter(|place| place.is_finite());
        let ends = places.fold(None, |ends: Option<(f64, f64)>, place| {
            Some(ends.map_or((place, place), |(low, high)| (low.min(place), high.max(place))))
        });
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        // Values that differ by rounding alone are shown as one.
        let size = if axis.is_log || high.abs() < 1e-200 { 1.0 } else { high.abs() };
        let margin = if high - low > 1e-9 * size { MARGIN * (high - low) } else { 0.1 * size };
        Self { axis, low: low - margin, high: high + margin }
    }

    /// Whether the axis has a place for `value`.
    pub fn shows(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.axis.is_log)
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let place = if self.axis.is_log { value.max(0.0).log10() } else { value };
        ((place - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// Ticks, of which at most about `room` have labels.
    pub fn ticks(&self, room: usize) -> Vec<Tick> {
        let names = &self.axis.categories;
        if (1..=CATEGORY_LIMIT).contains(&names.len()) {
            return (1..)
                .zip(names)
                .map(|(place, name)| Tick { value: f64::from(place), label: Some(shortened(name)) })
                .collect();
        }
        match self.axis.is_log {
            true if self.high - self.low >= 0.7 => self.decades(room),
            true => even_ticks(10f64.powf(self.low), 10f64.powf(self.high), room),
            false => even_ticks(self.low, self.high, room),
        }
    }

    /// Powers of ten. Where fewer than two of those are in range, 2 and 5 times each are labelled too.
    fn decades(&self, room: usize) -> Vec<Tick> {
        let count = (self.high.floor() - self.low.ceil()) as i32 + 1;
        let stride = (count as usize).div_ceil(room.max(2)).max(1) as i32;
        let multiples = if count > 8 { 1..=1 } else { 1..=9 };
        let all = (self.low.floor() as i32..=self.high as i32)
            .flat_map(|power| multiples.clone().map(move |times| (times, power)));
        let tick = |(times, power): (i32, i32)| {
            let is_labelled =
                if times == 1 { power % stride == 0 } else { count < 2 && [2, 5].contains(&times) };
            Tick {
                value: f64::from(times) * 10f64.powi(power),
                label: is_labelled.then(|| times_ten(&times.to_string(), power)),
            }
        };
        all.map(tick).filter(|tick| (self.low..=self.high).contains(&tick.value.log10())).collect()
    }
}

/// Multiples of 1, 2 or 5 times a power of ten, all in one notation.
fn even_ticks(low: f64, high: f64, room: usize) -> Vec<Tick> {
    let least = (high - low) / room.max(3) as f64;
    let unit = least.log10().floor() as i32;
    let steps = [(1.0, unit), (2.0, unit), (5.0, unit), (1.0, unit + 1)]
        .map(|(times, unit)| (times * 10f64.powi(unit), unit));
    let Some((step, unit)) = steps.into_iter().find(|&(step, _)| step >= least && step.is_normal())
    else {
        return Vec::new();
    };
    let numbers = (low / step).ceil() as i64..=(high / step).floor() as i64;
    let largest = numbers.start().abs().max(numbers.end().abs()).max(1) as f64 * step;
    let power =
        Some((largest.log10() + 1e-9).floor() as i32).filter(|power| !(-3..5).contains(power));
    let label = |value: f64| {
        let decimals = (power.unwrap_or(0) - unit).max(0) as usize;
        let digits =
            format!("{:.decimals$}", value / 10f64.powi(power.unwrap_or(0))).replace('-', "−");
        match power {
            _ if value == 0.0 => "0".to_owned(),
            Some(power) => times_ten(&digits, power),
            None => digits,
        }
    };
    numbers
        .map(|number| number as f64 * step)
        .map(|value| Tick { value, label: Some(label(value)) })
        .collect()
}

fn times_ten(digits: &str, power: i32) -> String {
    let raised = |letter: char| {
        letter
            .to_digit(10)
            .and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize))
            .unwrap_or('⁻')
    };
    let power: String = power.to_string().chars().map(raised).collect();
    if digits == "1" { format!("10{power}") } else { format!("{digits}×10{power}") }
}

fn shortened(name: &str) -> String {
    const LONGEST: usize = 20;
    if name.chars().count() <= LONGEST {
        name.to_owned()
    } else {
        format!("{name:.*}…", LONGEST - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(is_log: bool, values: [f64; 2]) -> String {
        let axis = Axis { is_log, ..Axis::default() };
        let ticks = Scale::new(&axis, values.into_iter()).ticks(5);
        Vec::from_iter(ticks.into_iter().filter_map(|tick| tick.label)).join(" ")
    }

    #[test]
    fn an_axis_has_round_ticks_in_one_notation() {
        assert_eq!(labels(false, [0.0, 5000.0]), "0 2000 4000");
        assert_eq!(labels(false, [-0.3, 0.31]), "−0.2 0 0.2");
        assert_eq!(labels(false, [0.0, 1e6]), "0 0.5×10⁶ 1.0×10⁶");
        assert_eq!(labels(false, [7.0, 7.0]), "6.5 7.0 7.5");
        assert_eq!(labels(true, [1e-2, 1e2]), "10⁻² 10⁻¹ 10⁰ 10¹ 10²");
        assert_eq!(labels(true, [1.0, 1e12]), "10⁰ 10³ 10⁶ 10⁹ 10¹²");
        assert_eq!(labels(true, [300.0, 3000.0]), "5×10² 10³ 2×10³");
    }
}
