//! Puts a setting into a command's arguments and environment.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result};
use bco_tuner::{Ask, NAME_LIMIT, Named};

pub(super) fn command(words: &[OsString], ask: &Ask, replica: Option<&str>) -> Result<Command> {
    let mut words = words.iter().map(|word| match word.to_str() {
        Some(text) => fill(text, &ask.decision).into(),
        None => word.clone(),
    });
    let mut command = Command::new(words.next().context("there is no program to run")?);
    command.args(words);
    command.env("BCO_ROUND", ask.round.to_string());
    command.env("BCO_SETTING", serde_json::to_string(&ask.decision)?);
    command.envs(replica.map(|name| ("BCO_REPLICA", name)));
    for (name, value) in ask.decision.values() {
        let name = name.replace(|sign: char| !sign.is_ascii_alphanumeric(), "_");
        command.env(format!("BCO_KNOB_{name}"), value.to_string());
    }
    Ok(command)
}

/// Replaces each `{NAME}` of a knob. Other braces stay, as `awk` and JSON need, and so do any in a value.
fn fill(mut text: &str, setting: &Named) -> String {
    let mut filled = String::new();
    while let Some((before, after)) = text.split_once('{') {
        let ends =
            after.match_indices('}').map(|(end, _)| end).take_while(|&end| end <= NAME_LIMIT);
        let known = ends.filter_map(|end| Some((setting.get(&after[..end])?, end))).next();
        filled += before;
        (filled, text) = match known {
            Some((value, end)) => (filled + &value.to_string(), &after[end + 1..]),
            None => (filled + "{", after),
        };
    }
    filled + text
}
