//! Which colour, marker and dash each name has.

use std::collections::{BTreeMap, BTreeSet};

use bco_report::COLOUR_COUNT;

const LOOK_COUNT: usize = 4 * COLOUR_COUNT;

/// The names that each look is kept for, so that learners which are often compared never contend for one.
const RESERVED: [&[&str]; COLOUR_COUNT] = [
    &["auto", "ucb", "bandit-context"],
    &["fkm", "exp3", "algorithm2"],
    &["gradu", "tsallis-inf", "algorithm1", "bandit"],
    &["bandit-newton", "exp3s", "bare", "printed"],
    &["centre", "constant", "zero"],
    &["ogd", "hedge", "full"],
    &["kumar", "blum-mansour", "frank-wolfe"],
    &["affine-newton", "tsallis-switch", "scrible"],
    &["best-constant", "lqr"],
    &["uniform", "control"],
];

/// A look for each name in `figures`, which may ask for one.
///
/// A name has the same look in all of them. It follows from the name alone, and so is the same in other runs,
/// unless another name in one of its figures has taken that colour first.
pub(super) fn assign<'a>(figures: &[Vec<(&'a str, Option<usize>)>]) -> BTreeMap<&'a str, usize> {
    let reserved = |name| RESERVED.iter().position(|names| names.contains(&name));
    let mut looks: BTreeMap<_, _> =
        figures.iter().flatten().filter_map(|&(name, look)| Some((name, look?))).collect();
    let names = figures.iter().flatten().map(|&(name, _)| (reserved(name).is_none(), name));
    for (_, name) in BTreeSet::from_iter(names) {
        let beside =
            figures.iter().filter(|figure| figure.iter().any(|&(own, _)| own == name)).flatten();
        let taken: BTreeSet<usize> =
            beside.filter_map(|(other, _)| looks.get(other).copied()).collect();
        let first =
            reserved(name).unwrap_or(crc32fast::hash(name.as_bytes()) as usize % COLOUR_COUNT);
        // Every colour comes before any is used again with another dash.
        let mut choices = (0..LOOK_COUNT)
            .map(|step| (first + step) % COLOUR_COUNT + step / COLOUR_COUNT * COLOUR_COUNT);
        looks.entry(name).or_insert(choices.find(|look| !taken.contains(look)).unwrap_or(first));
    }
    looks
}
