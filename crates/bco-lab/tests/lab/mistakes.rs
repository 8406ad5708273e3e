use bco_lab::Error;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{SMALL, parse};

/// Changes `old` to `new` in the small experiment, which must then be refused at `line` with `words`.
#[track_caller]
fn refused(old: &str, new: &str, line: usize, words: &str) {
    assert!(SMALL.contains(old));
    match parse(&SMALL.replacen(old, new, 1)) {
        Err(Error::Mistake { line: found, message, .. }) => {
            assert!(found == line && message.contains(words), "line {found}: {message}")
        }
        Err(other) => panic!("{other}"),
        Ok(_) => panic!("`{new}` was accepted"),
    }
}

#[test]
fn an_unknown_key_or_name_gets_the_nearest_match() {
    refused("horizon", "horizn", 1, "did you mean `horizon`?");
    refused("dimension", "Dimension", 3, "did you mean `dimension`?");
    refused("\"box\"", "\"boxx\"", 3, "did you mean `box`?");
    refused("\"fkm\"", "\"FKM\"", 8, "did you mean `fkm`?");
    refused("\"batching\"", "\"batchng\"", 9, "did you mean `batching`?");
    refused("name = \"fkm\"", "name = \"fkm\"\nschedule = \"fixd\"", 9, "did you mean `fixed`?");
    refused("\"fkm\"", "\"fmk\"", 8, "did you mean `fkm`?");
    refused("\"tracking\"", "\"switching-cost\"", 5, "wrappers");
    refused("seeds = 6", "plot_against = 'roh'", 2, "did you mean `rho`?");
    refused("seeds = 6", "regret = \"polcy\"", 2, "did you mean `policy`?");
}

#[test]
fn a_value_out_of_range_is_refused_at_its_own_line() {
    refused("0.7", "1.0", 4, "rho must be at least 0 and below 1");
    refused("name = \"fkm\"", "name = \"fkm\"\n\nprobe = 3", 10, "probe must be");
    refused(
        "[\"batching\"]",
        "[\n{ name = \"batching\", size = 2 }]",
        10,
        "the batch size must be",
    );
    refused("horizon = 300", "horizon = 0", 1, "horizon must be from 1");
    refused("horizon = 300", "horizon = 2.5", 1, "a whole number");
    refused("seeds = 6", "seeds = 0", 2, "at least 1");
    refused("seeds = 6", "seeds = [1, 2]", 2, "one value");
    refused("[0.3, 0.7]", "[]", 4, "is empty");
    refused("[0.3, 0.7]", "nan", 4, "must be a number");
    refused("dimension = 2", "dimension = \"two\"", 3, "a whole number");
}

#[test]
fn parts_that_do_not_fit_are_refused() {
    refused("\"fkm\"", "\"exp3\"", 8, "`exp3` is for arms, but the decision set holds vectors");
    refused("\"fkm\"", "\"ogd\"", 9, "only a bandit learner");
    refused("\"tracking\"", "\"prediction\"", 5, "needs a [data] section");
    refused(
        "2 }\nmemory = { name = \"discounted\", rho = [0.3, 0.7] }\nadversary = \"tracking\"",
        "1 }\nmemory = { name = 'window', window = 3 }\nadversary = 'myopic-trap'",
        4,
        "takes no [memory]",
    );
    refused("seeds = 6", "regret = []\nbound = true", 9, "a kind of regret");
    refused("seeds = 6", "regret = \"standard\"", 2, "in `standard`");
    refused(
        "name = \"fkm\"\nreductions = [\"batching\"]",
        "name = \"centre\"",
        10,
        "a `label` of its own",
    );
    refused("adversary = \"tracking\"", "", 7, "no [adversary]");
    refused("horizon = 300", "", 7, "no `horizon`");
    refused("seeds = 6", "name = '../elsewhere'", 2, "no folder");
    refused("seeds = 6", "seeds = ", 2, "");
}

#[test]
fn a_claim_about_something_that_is_not_measured_is_refused() {
    let claim =
        |test: &str| format!("name = \"centre\"\n[[claim]]\ntext = \"x\"\ntests = [\"{test}\"]");
    refused(
        "name = \"centre\"",
        &claim("policy_regret(center rho=0.3) < 1"),
        15,
        "did you mean `centre rho=0.3`?",
    );
    refused("name = \"centre\"", &claim("exponent(centre rho=0.3) < 1"), 15, "unknown metric");
    refused("name = \"centre\"", &claim("1 > 0"), 15, "A < B");
}

#[test]
fn what_could_not_finish_or_fit_is_refused_before_it_is_built() {
    let values = format!("{:?}", Vec::from_iter((1..=200).map(|step| f64::from(step) / 1e3)));
    refused(
        "name = \"fkm\"",
        &format!("name = \"fkm\"\nstep = {values}\nprobe = {values}"),
        7,
        "series",
    );
    refused("horizon = 300", "horizon = 1e15", 7, "rounds");
    refused("seeds = 6", "seeds = 1e12", 7, "runs");
    refused("seeds = 6", "seeds = 5e6", 7, "in memory");
    refused("horizon = 300", "horizon = 1e11\nsave_rounds = true", 8, "saved rounds");
    refused(
        "300\nseeds = 6\nset = { name = \"box\", dimension = 2",
        "1e10\nseeds = 6\nset = { name = \"box\", dimension = 1e6",
        7,
        "coordinates",
    );
    refused("dimension = 2", "dimension = 90_000_000", 3, "size of the set");
    assert!(
        parse(&"#".repeat(10_000_001)).is_err_and(|error| error.to_string().contains("at most"))
    );
    assert!(parse(&format!("horizon = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    assert_eq!(crate::run(&format!("\u{feff}{}", SMALL.replace('\n', "\r\n"))), crate::run(SMALL));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_accepted_or_refused_but_never_a_panic(
        edits in prop::collection::vec((0..SMALL.len(), 0..12usize, "[ -~\\né]{0,6}|-1|1e308|\\[\\[0\\]\\]|9223372036854775807"), 1..3),
    ) {
        let mut text: Vec<char> = SMALL.chars().collect();
        for (start, length, insert) in edits {
            text.splice(start.min(text.len())..(start + length).min(text.len()), insert.chars());
        }
        if let Err(error) = parse(&String::from_iter(text)) {
            prop_assert!(error.to_string().starts_with("test:"));
        }
    }
}
