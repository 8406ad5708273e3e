//! The registry in words: the list of components, and a starter file.

use std::fmt::Write;

use crate::error::unknown;
use crate::registry::{Component, Fallback, Parameter, Role};
use crate::{Error, Registry, Result};

const FILE_KEYS: &str = "keys";

/// What the starter sets: each table's heading, role, component and given lines.
const STARTER: [(&str, Role, &str, &[&str]); 6] = [
    ("[set]", Role::Set, "box", &["dimension = 2"]),
    ("[memory]", Role::Memory, "discounted", &["rho = [0.3, 0.7]"]),
    ("[adversary]", Role::Adversary, "tracking", &[]),
    ("[[learner]]", Role::Learner, "fkm", &[r#"reductions = ["batching"]"#]),
    ("[[learner]]", Role::Learner, "auto", &[]),
    ("[[learner]]", Role::Learner, "centre", &[]),
];

impl Registry {
    /// Every component with its parameters, defaults and guarantee, or those whose role or name is `only`.
    pub fn list(&self, only: Option<&str>) -> Result<String> {
        let own_keys = crate::file::own_keys();
        let mut groups = vec![(FILE_KEYS, own_keys.iter().map(|keys| ("", keys)).collect())];
        groups.extend(Role::ALL.map(|role| (role.word(), self.components(role))));

        let mut text = String::new();
        for (role, components) in &groups {
            let wanted = |component: &Component| {
                only.is_none_or(|only| only == *role || only == component.name)
            };
            let mut listed: Vec<(Vec<&str>, &Component)> = Vec::new();
            for &(space, component) in components.iter().filter(|(_, component)| wanted(component))
            {
                match listed.iter_mut().find(|(_, other)| {
                    describe(other) == describe(component) && other.name == component.name
                }) {
                    Some((spaces, _)) => spaces.push(space),
                    None => listed.push((vec![space], component)),
                }
            }
            for (spaces, component) in listed {
                let spaces = if spaces == [""] {
                    String::new()
                } else {
                    format!(" ({})", spaces.join(", "))
                };
                let _ =
                    writeln!(text, "{role} {}{spaces}\n{}", component.name, describe(component));
            }
        }
        if text.is_empty() {
            let names = groups.iter().flat_map(|(role, components)| {
                components.iter().map(|(_, component)| component.name).chain([*role])
            });
            return Err(Error::Refused(unknown(
                "role or component",
                only.unwrap_or_default(),
                names,
            )));
        }
        Ok(text)
    }

    /// An experiment file that runs as it is, with every other key of its tables in comments.
    pub fn starter(&self) -> String {
        let mut text = "# Run this with `bco run FILE`. `bco list` shows every component.\n\
                        # A list in place of a value is a sweep.\n\n"
            .to_owned();
        let [experiment, series, _] = crate::file::own_keys();
        write_keys(&mut text, &series, &["horizon = 5000", "seeds = 20", r#"regret = ["policy"]"#]);
        write_keys(&mut text, &experiment, &[]);
        for (heading, role, name, given) in STARTER {
            if let Some((_, component)) =
                self.components(role).into_iter().find(|(_, component)| component.name == name)
            {
                let _ = writeln!(text, "\n# {}\n{heading}\nname = \"{name}\"", component.summary);
                write_keys(&mut text, component, given);
            }
        }
        text
    }
}

fn default(parameter: &Parameter) -> String {
    match &parameter.fallback {
        Fallback::Required => "required".to_owned(),
        Fallback::Value(value) => format!("default {value}"),
        Fallback::Derived(rule) => format!("default: {rule}"),
    }
}

fn describe(component: &Component) -> String {
    let mut text = format!("  {}\n", component.summary);
    text.extend(component.guarantee.map(|guarantee| format!("  Guarantee: {guarantee}\n")));
    let width = component.names().map(str::len).max().unwrap_or(0);
    for parameter @ Parameter { name, help, kind, .. } in &component.parameters {
        let _ =
            writeln!(text, "    {name:width$}  {help} [{}; {}]", kind.words(), default(parameter));
    }
    text
}

fn write_keys(text: &mut String, component: &Component, given: &[&str]) {
    let sets = |line: &str, parameter: &Parameter| line.split(' ').next() == Some(parameter.name);
    for line in given {
        let help = component
            .parameters
            .iter()
            .find(|parameter| sets(line, parameter))
            .map(|parameter| format!("  # {}", parameter.help));
        let _ = writeln!(text, "{line}{}", help.unwrap_or_default());
    }
    for parameter in component
        .parameters
        .iter()
        .filter(|parameter| !["version", "chosen"].contains(&parameter.name))
    {
        if !given.iter().any(|line| sets(line, parameter)) {
            let _ = match &parameter.fallback {
                Fallback::Value(value) => {
                    writeln!(text, "# {} = {value}  # {}", parameter.name, parameter.help)
                }
                _ => writeln!(
                    text,
                    "# {} = …  # {} ({})",
                    parameter.name,
                    parameter.help,
                    default(parameter)
                ),
            };
        }
    }
}
