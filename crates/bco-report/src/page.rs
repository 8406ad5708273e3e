use maud::{Markup, PreEscaped, html};

use crate::{Figure, Layout, Panel};

/// A whole page that needs no other file and runs no script.
///
/// Its style sheet has the classes `aside` for small print, `scroll` for the box around a wide table,
/// `warning`, and `claim` together with `confirmed`, `undecided` or `contradicted`.
pub fn page(title: &str, body: &Markup) -> String {
    let page = html! {
        (PreEscaped("<!DOCTYPE html><!-- bco -->"))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string()
}

/// Panels side by side, each with its own legend. A narrow page stacks them.
pub fn grid(panels: &[Panel]) -> Markup {
    html! {
        div.panels.few[panels.len() <= 4] {
            @for panel in panels {
                div role="img" aria-label={ (panel.y.label) " " (panel.title) } {
                    (PreEscaped(Figure::new("", std::slice::from_ref(panel), Layout::default()).svg()))
                }
            }
        }
    }
}
