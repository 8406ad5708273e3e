//! What differs between the games of series that are shown or compared together.

use std::collections::HashMap;

use toml::Value;

use crate::Results;
use crate::outline::Outline;

/// The tables of a series that make its game.
const TABLES: [&str; 4] = ["set", "adversary", "memory", "data"];
/// A longer value, such as a matrix, is named and not quoted.
const VALUE_LIMIT: usize = 24;

/// Each setting of a game, such as `memory.rho`, with its value.
type Game = Vec<(String, String)>;

/// The game of each series, by its label.
pub(crate) struct Games<'a>(HashMap<&'a str, Game>);

impl<'a> Games<'a> {
    pub fn of(outline: &'a Outline) -> Self {
        let games = outline.series.iter().zip(outline.tables()).map(|(series, table)| {
            let mut game = Game::new();
            for key in TABLES {
                match table.get(key) {
                    Some(value) => flatten(key, value, &mut game),
                    None => game.push((key.to_owned(), "none".to_owned())),
                }
            }
            (series.label.as_str(), game)
        });
        Self(games.collect())
    }

    /// The tables in which the games of the series with these `labels` are not all alike.
    pub fn unlike_tables<'b>(&self, labels: impl Iterator<Item = &'b str>) -> Vec<&'static str> {
        let games: Vec<&Game> = labels.filter_map(|label| self.0.get(label)).collect();
        let is_unlike = |table: &&str| {
            let differs = |own: &Game, other: &Game| {
                own.iter().any(|(key, ours)| key.starts_with(table) && ours != value(other, key))
            };
            games.windows(2).any(|pair| differs(pair[0], pair[1]) || differs(pair[1], pair[0]))
        };
        TABLES.into_iter().filter(is_unlike).collect()
    }

    /// How the game of the series `own` differs from that of `other`, in words; empty if it does not.
    pub fn between(&self, own: &str, other: &str) -> String {
        let (Some(own), Some(other)) = (self.0.get(own), self.0.get(other)) else {
            return String::new();
        };
        let mut differences: Vec<(&str, String)> = Vec::new();
        for (key, _) in own.iter().chain(other) {
            let (ours, theirs) = (value(own, key), value(other, key));
            // Where the components differ, so do their parameters, which adds nothing.
            let is_told = differences.iter().any(|(told, _)| key.starts_with(told));
            if ours != theirs && !is_told {
                let words = match ours.len().max(theirs.len()) > VALUE_LIMIT {
                    true => key.clone(),
                    false => format!("{key}: {ours} against {theirs}"),
                };
                differences.push((key, words));
            }
        }
        Vec::from_iter(differences.into_iter().map(|(_, words)| words)).join("; ")
    }
}

impl Results {
    /// A sentence for each series whose game differs from that of the first in its panel, which says how.
    pub fn unlike_games(&self) -> Vec<String> {
        let (games, mut sentences) = (Games::of(&self.outline), Vec::new());
        for (_, members) in self.panels() {
            let first = &members[0].outline.label;
            for own in members.iter().map(|series| &series.outline.label) {
                let unlike = games.between(own, first);
                if !unlike.is_empty() {
                    sentences.push(format!("`{own}` plays another game than `{first}` ({unlike})"));
                }
            }
        }
        sentences
    }
}

fn value<'a>(game: &'a Game, key: &str) -> &'a str {
    game.iter().find(|(other, _)| other == key).map_or("none", |(_, value)| value)
}

fn flatten(path: &str, value: &Value, game: &mut Game) {
    match value {
        Value::Table(table) => table.iter().for_each(|(key, value)| match key.as_str() {
            "name" => flatten(path, value, game),
            _ => flatten(&format!("{path}.{key}"), value, game),
        }),
        Value::Array(items) if items.iter().all(Value::is_table) => {
            (1..)
                .zip(items)
                .for_each(|(place, item)| flatten(&format!("{path}[{place}]"), item, game));
        }
        Value::String(text) => game.push((path.to_owned(), text.clone())),
        // 1 and 1.0 are the same setting.
        Value::Float(number) => game.push((path.to_owned(), number.to_string())),
        _ => {
            game.push((path.to_owned(), value.to_string().replace(".0,", ",").replace(".0]", "]")))
        }
    }
}
