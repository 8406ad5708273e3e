//! What users' text and odd numbers do to a page, and which files a page replaces.

use std::fs;

use bco_report::{Axis, Panel, Point, Series, Style, grid, page, save};

fn panel(text: &str, values: &[f64]) -> Panel {
    let points = || (1..).zip(values).map(|(x, &y)| Point::new(f64::from(x), y));
    let series = [Style::Line, Style::Dots].map(|style| Series::new(text, 0, style, points()));
    Panel { title: text.into(), x: Axis::new(text), y: Axis::new(text), series: series.into() }
}

#[test]
fn text_stays_text() {
    let text = "<b>$x$\"";
    let mut panel = panel(text, &[1.0, 2.0]);
    panel.y.categories = vec![text.into(); 2];
    let html = page(text, &grid(&[panel]));
    assert!(!html.contains("<b>"));
    // The panel's title, two labels, two categories and two entries of the legend.
    assert_eq!(html.matches("&lt;b&gt;$x$&quot;</text>").count(), 7);
}

#[test]
fn flat_tiny_huge_or_absent_values_are_drawn() {
    for values in
        [&[][..], &[0.0], &[1e100; 2], &[1e-300, 2e-300], &[-1e100, 1e100], &[1.0, 1.0 + 1e-15]]
    {
        let html = grid(&[panel("t", values)]).into_string();
        assert!(
            !html.contains("NaN") && !html.contains("inf") && html.len() < 30_000,
            "{values:?}"
        );
        assert_eq!(html.matches("<circle").count().min(values.len()), values.len());
    }
}

#[test]
fn only_an_unchanged_page_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    save("first", &path).unwrap();
    save("second", &path).unwrap();
    let saved = fs::read_to_string(&path).unwrap();
    assert!(saved.starts_with("second<!--"));
    for other in [saved.replace("second", "edited"), "notes".into()] {
        fs::write(&path, &other).unwrap();
        assert!(save("third", &path).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), other);
    }
    assert!(save("page", folder.path()).is_err());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
