use super::{Estimate, Games, Sample};
use crate::Results;
use crate::outline::SeriesOutline;
use crate::results::SeriesResults;

/// How much more one series scores than the best of its panel, on the same draws.
pub(crate) struct Comparison<'a> {
    pub series: &'a str,
    pub best: &'a str,
    pub metric: &'a str,
    pub difference: Estimate,
    /// What differs between their games, in words. It is empty if nothing does.
    pub unlike: String,
}

/// Compares each series with the best one that shares its panel, first metric and longest horizon.
/// Pairing by draw removes the part of the noise that comes from the adversary.
pub(crate) fn comparisons(results: &Results) -> Vec<Comparison<'_>> {
    let (mut comparisons, games) = (Vec::new(), Games::of(&results.outline));
    for (_, members) in results.panels() {
        // A mean over survivors flatters, so a series that diverged is never the one to beat.
        let sound = members.iter().filter(|series| series.diverged().next().is_none());
        let mut ranked: Vec<_> = sound
            .filter_map(|&series| Some((Estimate::of(finals(series).flatten())?.value, series)))
            .collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        for &series in &members {
            let own = series.outline;
            let is_alike = |other: &&SeriesResults<'_>| {
                other.outline.metrics[0] == own.metrics[0]
                    && other.outline.horizons.last() == own.horizons.last()
            };
            let Some(&best) = ranked.iter().map(|(_, series)| series).find(is_alike) else {
                continue;
            };
            if let Some(difference) =
                difference(series, best).filter(|_| best.outline.label != own.label)
            {
                comparisons.push(Comparison {
                    series: &own.label,
                    best: &best.outline.label,
                    metric: &own.metrics[0],
                    difference,
                    unlike: unlike(&games, own, best.outline),
                });
            }
        }
    }
    comparisons
}

fn unlike(games: &Games<'_>, own: &SeriesOutline, best: &SeriesOutline) -> String {
    let plays = match (own.may_play_outside(), best.may_play_outside()) {
        (true, false) => "plays: anywhere against in the set",
        (false, true) => "plays: in the set against anywhere",
        _ => "",
    };
    format!("{}; {plays}", games.between(&own.label, &best.label))
        .trim_matches([';', ' '])
        .to_owned()
}

fn finals(series: SeriesResults<'_>) -> impl Iterator<Item = Option<f64>> + Clone {
    series.at_last_horizon().iter().map(|record| record.last(0))
}

fn difference(own: SeriesResults<'_>, best: SeriesResults<'_>) -> Option<Estimate> {
    // The best has every draw. If they pair up, it keeps those that the other finished.
    let are_paired = own.outline.seeds == best.outline.seeds;
    let is_kept = |draw: usize| !are_paired || own.at_last_horizon()[draw].last(0).is_some();
    let kept = finals(best).enumerate().filter_map(|(draw, value)| value.filter(|_| is_kept(draw)));
    Some(Sample::mean(finals(own).flatten())?.minus(&Sample::mean(kept)?))
}
