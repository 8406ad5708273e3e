//! Counts on the command line, written as in an experiment file.

/// Above this a float no longer tells neighbouring integers apart.
const MAX_EXACT_FLOAT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// Reads `10000`, `10_000`, `1e4` or `10000.0`, as in `#[arg(value_parser = count::parse::<u64>)]`.
pub fn parse<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let digits = text.replace('_', "");
    let is_count = |number: &f64| number.fract() == 0.0 && (0.0..=MAX_EXACT_FLOAT).contains(number);
    let from_float = || digits.parse().ok().filter(is_count).map(|number| number as u64);
    let count = digits.parse().ok().or_else(from_float);
    let count = count.ok_or("expected a whole number, zero or more, such as 10000 or 1e4")?;
    T::try_from(count).map_err(|_| format!("it cannot be {count}"))
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU64;

    use super::parse;

    #[test]
    fn a_count_may_be_written_as_a_float_if_that_is_exact() {
        for text in ["10000", "10_000", "1e4", "1E+4", "0.1e5", "10000.0"] {
            assert_eq!(parse(text), Ok(10_000_u64), "{text}");
        }
        assert_eq!(parse("18446744073709551615"), Ok(u64::MAX));
        for text in ["", "-1", "1.5", "1e-1", "1e17", "inf", "nan", "10,000"] {
            assert!(parse::<u64>(text).is_err(), "{text}");
        }
        assert_eq!(parse::<NonZeroU64>("0"), Err("it cannot be 0".to_owned()));
    }
}
