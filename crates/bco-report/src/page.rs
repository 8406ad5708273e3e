use maud::{Markup, PreEscaped, html};

use crate::Panel;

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

/// Panels side by side, which a narrow page stacks. No other grid of the page may have this `id`.
pub fn grid(id: &str, panels: &[Panel]) -> Markup {
    let id = html! { (id) }.into_string();
    html! {
        div.panels.few[panels.len() <= 4] {
            @for (index, panel) in panels.iter().enumerate() {
                div role="img" aria-label={ (panel.y.label) " " (panel.title) } {
                    (PreEscaped(panel.svg(&format!("{id}-{index}"))))
                }
            }
        }
    }
}
