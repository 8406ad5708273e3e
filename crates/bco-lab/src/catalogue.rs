//! A registry in words: the list of components, and a starter file.

use std::fmt::Write;

use bco_registry::{Component, Fallback, Parameter, Role, unknown};

use crate::file::own_keys;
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

/// Every component with its parameters, defaults and guarantee, or those whose role or name is `only`.
pub fn list(registry: &Registry, only: Option<&str>) -> Result<String> {
    let own_keys = own_keys();
    let mut groups = vec![(FILE_KEYS, own_keys.iter().map(|keys| (None, keys)).collect())];
    groups.extend(Role::ALL.map(|role| (role.word(), registry.components(role))));

    let mut text = String::new();
    for (role, components) in &groups {
        let is_wanted = |name| only.is_none_or(|only| only == *role || only == name);
        // One that is the same for several kinds of decision is listed once.
        let mut listed: Vec<((&str, String), Vec<String>)> = Vec::new();
        for (space, component) in
            components.iter().filter(|(_, component)| is_wanted(component.name()))
        {
            let (entry, space) =
                ((component.name(), component.to_string()), space.map(|space| space.to_string()));
            match listed.iter_mut().find(|(other, _)| *other == entry) {
                Some((_, spaces)) => spaces.extend(space),
                None => listed.push((entry, Vec::from_iter(space))),
            }
        }
        for ((name, description), spaces) in listed {
            let spaces =
                if spaces.is_empty() { String::new() } else { format!(" ({})", spaces.join(", ")) };
            let _ = writeln!(text, "{role} {name}{spaces}\n{description}");
        }
    }
    if text.is_empty() {
        let components = groups
            .iter()
            .flat_map(|(_, components)| components)
            .map(|(_, component)| component.name());
        let names = groups.iter().map(|(role, _)| *role).chain(components);
        return Err(Error::Refused(unknown("role or component", only.unwrap_or_default(), names)));
    }
    Ok(text)
}

/// An experiment file that runs as it is, with every other key of its tables in comments.
pub fn starter(registry: &Registry) -> String {
    let mut text = "# Run this with `bco run FILE`. `bco list` shows every component.\n\
                    # A list in place of a value is a sweep.\n\n"
        .to_owned();
    let [experiment, series, ..] = own_keys();
    write_keys(&mut text, &series, &["horizon = 5000", "seeds = 20", r#"regret = ["policy"]"#]);
    write_keys(&mut text, &experiment, &[]);
    for (heading, role, name, given) in STARTER {
        if let Some((_, component)) =
            registry.components(role).into_iter().find(|(_, component)| component.name() == name)
        {
            let _ = writeln!(text, "\n# {}\n{heading}\nname = \"{name}\"", component.summary());
            write_keys(&mut text, component, given);
        }
    }
    text
}

fn write_keys(text: &mut String, component: &Component, given: &[&str]) {
    let sets = |line: &str, parameter: &Parameter| line.split(' ').next() == Some(&parameter.name);
    for line in given {
        let parameter = component.parameters().iter().find(|parameter| sets(line, parameter));
        let help = parameter.map(|parameter| format!("  # {}", parameter.help));
        let _ = writeln!(text, "{line}{}", help.unwrap_or_default());
    }
    let left_out = component
        .parameters()
        .iter()
        .filter(|parameter| !given.iter().any(|line| sets(line, parameter)));
    for Parameter { name, help, fallback, .. } in left_out {
        let _ = match fallback {
            Fallback::Value(value) => writeln!(text, "# {name} = {value}  # {help}"),
            _ => writeln!(text, "# {name} = …  # {help} ({fallback})"),
        };
    }
}
