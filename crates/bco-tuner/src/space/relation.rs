//! Reads linear relations, such as `low <= high` and `a + 2*b = 1`.

use std::collections::BTreeMap;

use bco_core::{Error, Result, check};

use super::fields::{Fields, NAME_LIMIT};

/// The sum of coefficient × value over `terms` is at most `bound`, or equals it.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Relation {
    /// The coefficients by knob, none of them zero.
    pub terms: BTreeMap<usize, f64>,
    pub bound: f64,
    pub is_equality: bool,
}

/// One side of a relation.
#[derive(Default)]
struct Sum {
    terms: Vec<(usize, f64)>,
    constant: f64,
}

/// A chain such as `a <= b <= c` gives a relation for each sign.
pub(super) fn parse(text: &str, knobs: &Fields) -> Result<Vec<Relation>> {
    Parser { rest: text, knobs }
        .chain()
        .map_err(|cause| Error::refused(format!("relation {:?}: {cause}", format!("{text:.200}"))))
}

struct Parser<'a> {
    rest: &'a str,
    knobs: &'a Fields,
}

impl Parser<'_> {
    fn chain(mut self) -> Result<Vec<Relation>> {
        let (mut left, mut relations) = (self.sum()?, Vec::new());
        while relations.is_empty() || !self.rest.trim().is_empty() {
            let sign = ["<=", ">=", "==", "="].into_iter().find(|sign| self.take(sign));
            let sign = sign.ok_or_else(|| self.expected("<=, >= or ="))?;
            let right = self.sum()?;
            let (small, large) = if sign == ">=" { (&right, &left) } else { (&left, &right) };
            relations.push(relate(small, large, sign.starts_with('='))?);
            left = right;
        }
        Ok(relations)
    }

    fn sum(&mut self) -> Result<Sum> {
        let (mut sum, mut sign) = (Sum::default(), self.sign().or(Some(1.0)));
        while let Some(factor) = sign {
            match self.product()? {
                (Some(knob), coefficient) => sum.terms.push((knob, factor * coefficient)),
                (None, constant) => sum.constant += factor * constant,
            }
            sign = self.sign();
        }
        Ok(sum)
    }

    fn sign(&mut self) -> Option<f64> {
        // A name may itself begin with a sign.
        let opens_name = self.rest.starts_with(['+', '-']) && self.peek_knob().is_some();
        let signs = [("+", 1.0), ("-", -1.0)].into_iter().filter(|_| !opens_name);
        signs.into_iter().find(|(sign, _)| self.take(sign)).map(|(_, factor)| factor)
    }

    /// Numbers and at most one knob, joined by `*` and `/`. After a number the `*` may be left out.
    fn product(&mut self) -> Result<(Option<usize>, f64)> {
        let (mut knob, mut coefficient, mut divides) = (None, 1.0, false);
        loop {
            self.rest = self.rest.trim_start();
            if let Some((place, length)) = self.peek_knob() {
                if divides || knob.replace(place).is_some() {
                    return Err(Error::refused("it is not linear in the knobs"));
                }
                self.rest = &self.rest[length..];
            } else {
                let number = self.number().ok_or_else(|| self.expected("a knob or a number"))?;
                coefficient = if divides { coefficient / number } else { coefficient * number };
            }
            divides = self.take("/");
            let is_implied = knob.is_none() && self.rest.starts_with(char::is_alphabetic);
            if !(divides || self.take("*") || is_implied) {
                return Ok((knob, coefficient));
            }
        }
    }

    /// The longest name that ends at a sign, since names such as `max-threads` hold signs.
    fn peek_knob(&self) -> Option<(usize, usize)> {
        let ends_name = |next: char| next.is_whitespace() || "+-*/<>=".contains(next);
        self.prefixes()
            .filter(|name| self.rest[name.len()..].chars().next().is_none_or(ends_name))
            .find_map(|name| Some((self.knobs.find(name)?, name.len())))
    }

    fn number(&mut self) -> Option<f64> {
        let is_numeral =
            self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '.');
        let mut prefixes = self.prefixes().filter(|_| is_numeral);
        let (number, length) = prefixes.find_map(|text| Some((text.parse().ok()?, text.len())))?;
        drop(prefixes);
        self.rest = &self.rest[length..];
        Some(number)
    }

    /// Longest first.
    fn prefixes(&self) -> impl Iterator<Item = &str> {
        (1..=NAME_LIMIT.min(self.rest.len())).rev().filter_map(|length| self.rest.get(..length))
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> Error {
        Error::refused(match self.rest.trim() {
            "" => format!("expected {what} at its end"),
            rest => format!("expected {what} at {:?}", format!("{rest:.40}")),
        })
    }
}

fn relate(small: &Sum, large: &Sum, is_equality: bool) -> Result<Relation> {
    let mut terms = BTreeMap::new();
    for (side, sign) in [(small, 1.0), (large, -1.0)] {
        for &(knob, coefficient) in &side.terms {
            *terms.entry(knob).or_default() += sign * check::number("a coefficient", coefficient)?;
        }
    }
    terms.retain(|_, coefficient| *coefficient != 0.0);
    if terms.is_empty() {
        return Err(Error::refused("it depends on no knob"));
    }
    let bound = check::number("its constant", large.constant - small.constant)?;
    Ok(Relation { terms, bound, is_equality })
}
