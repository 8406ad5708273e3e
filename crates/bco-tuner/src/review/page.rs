//! A review as one offline page.

use std::io;
use std::path::Path;

use bco_report::grid;
use maud::{Markup, html};

use super::plots::{self, DOT_LIMIT, Timeline};
use super::{Cost, EFFECT_LIMIT, FurtherTuning, Review};
use crate::status::{short, significant, with_interval};
use crate::strategy::Strategy;
use crate::{Kind, Knob, Warning};

impl<S: Strategy> Review<'_, S> {
    /// The review as an HTML page that works offline.
    pub fn html(&self, title: &str) -> String {
        let warnings =
            self.status.warnings.iter().filter(|&warning| *warning != Warning::LittleEvidence);
        let body = html! {
            p.aside {
                "Rounds: " (self.status.tally()) "."
                @for (name, value) in self.status.context.values() { " For " (name) " = " (short(&value)) "." }
            }
            (self.deploying())
            (self.carrying_on())
            (self.spending())
            @for warning in warnings { p.warning { strong { "Look into this: " } (warning) "." } }
            h2 { "The best setting" }
            (self.table())
            (self.plots())
            p.aside { "Made by bco " (env!("CARGO_PKG_VERSION")) "." }
        };
        bco_report::page(title, &body)
    }

    /// Writes the page at `path`. It replaces only an earlier page that nobody has changed.
    pub fn save(&self, title: &str, path: &Path) -> io::Result<()> {
        bco_report::save(&self.html(title), path)
    }

    fn deploying(&self) -> Markup {
        let question = "Deploy the best setting?";
        let Some(gain) = self.status.gain else {
            return verdict(
                question,
                false,
                "Too early to tell.",
                "The gain cannot be estimated yet.",
            );
        };
        let by = with_interval(gain);
        if self.status.effect_detected {
            verdict(question, true, "Yes.", &format!("It beats the start by {by}."))
        } else if self.status.best == self.start {
            verdict(
                question,
                false,
                "Stay at the start.",
                "No other setting has been shown to be better.",
            )
        } else {
            let doubt = format!("Its gain over the start is {by}, so it may be no better.");
            verdict(question, false, "Not proven.", &doubt)
        }
    }

    fn carrying_on(&self) -> Markup {
        let question = "Will more rounds pay?";
        let Some(FurtherTuning { further_gain, probing_cost, is_likely_to_pay }) =
            self.further_tuning
        else {
            return verdict(question, false, "Too early to tell.", "Play more rounds first.");
        };
        let (gain, cost) = (significant(further_gain, 2), significant(probing_cost, 2));
        let sides = format!(
            "They can be expected to gain about {gain} a round more. The recent rounds were on average \
             {cost} worse than the best setting."
        );
        let answer =
            if is_likely_to_pay { "Likely." } else { "Not soon, unless the system changes." };
        verdict(question, is_likely_to_pay, answer, &sides)
    }

    fn spending(&self) -> Markup {
        let question = "What did the search cost?";
        let failures = match self.status.failed {
            0 => String::new(),
            1 => " One failed round is not counted in this.".into(),
            count => format!(" {count} failed rounds are not counted in this."),
        };
        let Some(Cost { rounds, against_start, rounds_to_repay }) = self.cost else {
            return verdict(question, false, "Too early to tell.", "");
        };
        let (amount, has_paid) = (significant(against_start.abs(), 3), against_start < 0.0);
        let side = if has_paid { "better" } else { "worse" };
        let repaid = rounds_to_repay.map(|rounds| {
            format!(" Rounds at the best setting needed to make up for it: {rounds}.")
        });
        let account = format!(
            "In all, its {rounds} measured rounds were about {amount} {side} than staying at the start.{}{failures}",
            repaid.unwrap_or_default()
        );
        let answer =
            if has_paid { "It has paid for itself.".into() } else { format!("About {amount}.") };
        verdict(question, has_paid, &answer, &account)
    }

    fn table(&self) -> Markup {
        let settings = self.tuner.settings();
        let at_start =
            |knob: &Knob| self.effects.iter().find(|effect| effect.knob == knob.name)?.at_start;
        let rows = settings.knobs.iter().zip(self.start.values().zip(self.status.best.values()));
        html! {
            div.scroll { table {
                thead { tr {
                    th { "knob" } th { "best" } th { "start" } th { "values" }
                    @if !self.effects.is_empty() { th { "worse by, if left at the start" } }
                } }
                tbody { @for (knob, ((_, start), (_, best))) in rows { tr {
                    th scope="row" { (knob.name) }
                    td { strong { (short(&best)) } }
                    td { (short(&start)) }
                    td { (values(knob)) }
                    @if !self.effects.is_empty() {
                        td { @if let Some(excess) = at_start(knob).filter(|_| start != best) {
                            (significant(excess.estimate, 3))
                            span.aside { " (" (significant(excess.low, 3)) " to " (significant(excess.high, 3)) ")" }
                        } }
                    }
                } } }
            } }
            @for relation in &settings.require { p.aside { "Every setting keeps " code { (relation) } "." } }
            @for limit in &settings.limits { p.aside { "The limit " code { (limit) } " applies." } }
        }
    }

    fn plots(&self) -> Markup {
        let timeline = Timeline::new(self);
        let effects: Vec<_> =
            self.effects.iter().map(|effect| plots::effect(self, effect)).collect();
        html! {
            @if !timeline.0.is_empty() {
                h2 { "How the rounds went" }
                @if timeline.0.len() > DOT_LIMIT { p.aside { "The rounds are thinned evenly to " (DOT_LIMIT) " dots or fewer." } }
                (grid(&plots::results(self, &timeline)))
            }
            @if !effects.is_empty() {
                h2 { "Each knob's effect" }
                p.aside {
                    "How much worse a round is when one knob leaves its best value, with 95% intervals. "
                    "Far from the values that were tried, this is little more than a guess."
                }
                (grid(&effects))
            }
            @if !timeline.0.is_empty() {
                h2 { "What was tried" }
                (grid(&plots::knobs(self, &timeline)))
                @if self.tuner.settings().knobs.len() > EFFECT_LIMIT {
                    p.aside { "Only " (EFFECT_LIMIT) " knobs are drawn. The history has them all." }
                }
            }
        }
    }
}

fn verdict(question: &str, is_good: bool, answer: &str, reason: &str) -> Markup {
    html! {
        div class={ "claim " (if is_good { "confirmed" } else { "undecided" }) } {
            p { (question) " " strong { (answer) } }
            p { (reason) }
        }
    }
}

fn values(knob: &Knob) -> String {
    let [low, high] = [knob.low, knob.high].map(|bound| significant(bound, 15));
    let scale = if knob.log { ", log scale" } else { "" };
    match &knob.kind {
        _ if knob.frozen.is_some() => "frozen".into(),
        Kind::Range => format!("{low} to {high}{scale}"),
        Kind::Step(step) => format!("{low} to {high} in steps of {step}{scale}"),
        Kind::List(numbers) => format!("{} numbers from {low} to {high}", numbers.len()),
        Kind::Choice(options) => format!("{} options", options.len()),
    }
}
