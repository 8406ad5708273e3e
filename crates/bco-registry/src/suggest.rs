/// With more names than this, a message lists none of them.
const LISTED: usize = 40;

/// Says that `name` is not a known `kind`, with the nearest of `known`, or else all of them.
///
/// ```
/// let message = bco_registry::unknown("learner", "fmk", ["fkm", "frank-wolfe"]);
/// assert_eq!(message, "unknown learner `fmk`; did you mean `fkm`?");
/// ```
pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name: String = name.chars().take(80).collect();
    let mut known: Vec<&str> = known.into_iter().collect();
    known.dedup();
    let written = name.to_lowercase();
    let distances =
        known.iter().filter_map(|&other| Some((distance(&written, &other.to_lowercase())?, other)));
    let hint = match distances.min_by_key(|&(distance, _)| distance) {
        Some((_, nearest)) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "there are none here".to_owned(),
        None if known.len() > LISTED => {
            format!("the choices begin with `{}`", known[..LISTED].join("`, `"))
        }
        None => format!("the choices are `{}`", known.join("`, `")),
    };
    format!("unknown {kind} `{}`; {hint}", name.escape_debug())
}

/// None unless `written` is a slip for `known` or a short form of it. Slips come first, and then fewer edits.
fn distance(written: &str, known: &str) -> Option<(bool, usize)> {
    let edits = strsim::osa_distance(written, known);
    let is_slip = edits <= (written.chars().count() / 3).max(1);
    let mut letters = known.chars();
    let is_short_form = written.len() >= 3
        && (known.contains(written)
            || (written.chars().next() == known.chars().next()
                && written.chars().all(|letter| letters.any(|other| other == letter))));
    (is_slip || is_short_form).then_some((!is_slip, edits))
}
