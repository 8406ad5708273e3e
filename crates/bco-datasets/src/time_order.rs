//! Whether a column of dates runs from the newest to the oldest, as downloads of prices often do.

/// A time as numbers, from the most significant.
type Time = [i64; 6];

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Fewer steps back could be steps forward with day and month the other way round.
const LEAST_STEPS_BACK: usize = 3;

/// The order so far, if a date such as 01/02/2024 has its day first and if it has its month first.
#[derive(Default)]
pub(crate) struct TimeOrder([Steps; 2]);

#[derive(Default)]
struct Steps {
    last: Option<Time>,
    back: usize,
    /// Whether time has gone forward, or this reading has met a thirteenth month.
    is_ruled_out: bool,
}

impl TimeOrder {
    pub fn push_ticks(&mut self, ticks: i64) {
        self.push([[ticks, 0, 0, 0, 0, 0]; 2]);
    }

    /// Takes note of `text` if it is a date, whose month is a number or an English name.
    pub fn push_text(&mut self, text: &str) {
        if self.0.iter().all(|steps| steps.is_ruled_out) {
            return;
        }
        let words = || text.split(|letter: char| !letter.is_ascii_alphabetic());
        let month = (1..).zip(MONTHS).find(|(_, name)| {
            words().any(|word| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(name)))
        });
        let mut numbers = text
            .split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok());
        // Unless the year comes first, the hours may be those of a twelve-hour clock.
        let day = |year, month, day| [year, month, day, 0, 0, 0];
        match (month, std::array::from_fn::<_, 6, _>(|_| numbers.next().unwrap_or(0))) {
            (None, time @ [1000..=9999, 1..=12, ..]) => self.push([time; 2]),
            (None, [first @ 1..=31, second @ 1..=31, year @ 1..=9999, ..]) => {
                self.push([day(year, second, first), day(year, first, second)]);
            }
            (Some((month, _)), [year @ 1000..=9999, date, ..] | [date, year, ..]) => {
                self.push([day(year, month, date); 2])
            }
            _ => {}
        }
    }

    fn push(&mut self, readings: [Time; 2]) {
        for (steps, time) in self.0.iter_mut().zip(readings) {
            let last = steps.last.replace(time).unwrap_or(time);
            steps.back += usize::from(time < last);
            steps.is_ruled_out |= time > last || time[1] > 12;
        }
    }

    pub fn is_newest_first(&self) -> bool {
        self.0.iter().any(|steps| steps.back >= LEAST_STEPS_BACK && !steps.is_ruled_out)
    }
}
