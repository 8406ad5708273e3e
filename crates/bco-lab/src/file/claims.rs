//! The `[[claim]]` tables of a file.

use bco_registry::spec::{Mistake, Table, items};
use bco_registry::{Component, Key};

use crate::analysis::{Claim, Test};
use crate::outline::SeriesOutline;

pub(crate) struct ClaimKeys {
    pub component: Component,
    text: Key<String>,
    note: Key<Option<String>>,
}

impl ClaimKeys {
    pub fn new() -> Self {
        let summary = "A [[claim]] that the report judges by its `tests`, such as \"policy_regret(fkm) < 0.5 * policy_regret(centre)\".";
        let mut component = Component::new("claim", summary);
        Self {
            text: component.required("text", "what is claimed"),
            note: component.optional("note", "none", "an explanation to show with the verdict"),
            component,
        }
    }
}

/// The claims, and the tables that give them again.
pub(crate) fn read(
    root: &Table<'_>,
    series: &[SeriesOutline],
) -> Result<(Vec<Claim>, Vec<toml::Table>), Mistake> {
    let keys = ClaimKeys::new();
    let read_one = |table: &Table<'_>| {
        table.allow("a claim", &keys.component.keys().chain(["tests"]).collect::<Vec<_>>())?;
        let arguments = table.arguments(&keys.component)?;
        let nodes = table.get("tests").map(items).filter(|nodes| !nodes.is_empty());
        let (mut tests, mut texts) = (Vec::new(), Vec::new());
        for node in nodes.ok_or_else(|| {
            Mistake::new(&table.span, "a claim needs `tests`: a list of comparisons")
        })? {
            let text = node.get_ref().as_str().unwrap_or_default();
            tests.push(
                Test::parse(text, series).map_err(|message| Mistake::new(&node.span(), message))?,
            );
            texts.push(text.to_owned());
        }
        let mut written = keys.component.written(&arguments);
        written.insert("tests".to_owned(), texts.into());
        Ok((
            Claim {
                text: arguments.get(&keys.text),
                note: arguments.get(&keys.note).unwrap_or_default(),
                tests,
            },
            written,
        ))
    };
    root.tables("claim")?.unwrap_or_default().iter().map(read_one).collect()
}
