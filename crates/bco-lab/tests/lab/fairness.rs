//! What makes a comparison fair, or says that it is not.

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;

use crate::outputs::{outputs, read, rows, table};
use crate::{run, value};

const SLOPE: &str = "horizon = 2000\nseeds = 3\nset = { name = 'box', dimension = 2 }\n\
                     adversary = { name = 'linear', slopes = [1, 1], noise = 0.1 }\n";

/// The share of the saved plays of the first series that lie outside the box.
fn saved_share_outside(out: &tempfile::TempDir) -> f64 {
    let runs = rows(out, "runs.csv");
    let files = runs.iter().filter(|row| row[1] == runs[0][1] && &row[4] == "mean_loss");
    let mut outside = Vec::new();
    for row in files {
        let rounds = table(&out.path().join(&row[7]));
        outside.extend(rounds["decision"].as_list::<i32>().iter().flatten().map(|point| {
            point
                .as_primitive::<Float64Type>()
                .values()
                .iter()
                .any(|value| value.abs() > 1.0 + 1e-8)
        }));
    }
    outside.iter().filter(|&&is_outside| is_outside).count() as f64 / outside.len() as f64
}

#[test]
fn plays_stay_in_the_set_unless_the_file_asks_and_are_then_counted() {
    for name in ["bandit-newton", "online-newton", "second-order", "grid-kernel"] {
        let text = format!(
            "{SLOPE}save_rounds = true\nrepeats = 2\n[[learner]]\nname = '{name}'\nlabel = 'it'\n\
             reductions = {{ name = 'batching', size = 3 }}\n"
        );
        assert_eq!(saved_share_outside(&outputs(&text)), 0.0, "{name}");

        let free = format!("{text}unconstrained = true");
        let share = value(&run_unsaved(&free), "it", "share_outside");
        let out = outputs(&free);
        assert!(share > 0.0 && (share - saved_share_outside(&out)).abs() < 1e-12, "{name}");
        assert!(read(&out, "test.svg").contains("% outside"));
    }
}

fn run_unsaved(text: &str) -> bco_lab::Results {
    run(&text.replace("save_rounds = true", ""))
}

#[test]
fn a_listed_minkowski_is_not_applied_twice_and_a_learner_that_stays_in_is_not_marked() {
    let results = run(&format!(
        "{SLOPE}learner = ['bandit-newton', {{ name = 'bandit-newton', reductions = 'minkowski' }}, \
         {{ name = 'uniform', unconstrained = true }}]"
    ));
    let regret = |series| value(&results, series, "policy_regret");
    assert_eq!(regret("bandit-newton"), regret("bandit-newton + minkowski"));
    assert_eq!((results.get("uniform", "share_outside"), results.unlike_games()), (None, vec![]));
}

#[test]
fn series_on_unlike_games_say_what_differs() {
    let text = "horizon = 100\nseeds = 3\nset = { name = 'box', dimension = 2 }\nadversary = 'tracking'\n\
                [[learner]]\nname = 'fkm'\n[[learner]]\nname = 'centre'\n";
    assert!(
        run(&format!("{text}memory = 'none'\nset = {{ name = 'box', dimension = 2, low = -1 }}"))
            .unlike_games()
            .is_empty()
    );

    let unlike = format!("{text}memory = {{ name = 'discounted', rho = 0.9 }}");
    let differs = "memory: discounted against none";
    assert_eq!(
        run(&unlike).unlike_games(),
        [format!("`centre` plays another game than `fkm` ({differs})")]
    );
    let out = outputs(&unlike);
    assert_eq!(&rows(&out, "comparisons.csv")[0][9], differs);
    assert!(read(&out, "report.html").contains(differs));
    assert!(read(&out, "test.svg").contains("series differ in memory"));
}

#[test]
fn a_claim_is_judged_on_paired_draws() {
    // The target's distance varies widely from draw to draw, and a longer memory adds 5% to each.
    let text = "horizon = 100\nseeds = 10\nset = { name = 'box', dimension = 2 }\nadversary = 'tracking'\n\
                memory = { name = 'discounted', rho = [0, 0.3] }\nlearner = 'centre'\n";
    let [short, long] = ["0", "0.3"].map(|rho| format!("policy_regret(centre rho={rho})"));
    let claims: String = [
        format!("{short} < {long}"),
        format!("{long} < {short}"),
        format!("{long} < 1.06 * {short}"),
    ]
    .map(|test| format!("[[claim]]\ntext = 'It is so.'\ntests = '{test}'\n"))
    .concat();
    let results = run(&format!("{text}{claims}"));
    let [short, long] =
        ["0", "0.3"].map(|rho| results.get(&format!("centre rho={rho}"), "policy_regret").unwrap());
    assert!(long.value - short.value < short.margin().unwrap());
    let verdicts = Vec::from_iter(results.verdicts().into_iter().map(|(_, verdict)| verdict));
    assert_eq!(verdicts, ["confirmed", "contradicted", "confirmed"]);
}

#[test]
fn a_plot_shows_raw_exponents_even_where_the_bound_has_logarithms() {
    let text = "horizon = [100, 1e4]\nseeds = 3\nset = { name = 'arms', count = 2 }\nadversary = 'bernoulli'\n\
                learner = { name = 'exp3s', bound = true }";
    let results = run(text);
    let [raw, divided] =
        ["raw_exponent", "exponent"].map(|metric| value(&results, "exp3s", metric));
    let svg = read(&outputs(text), "test.svg");
    assert!(raw > divided + 0.02 && svg.contains(&format!("exp3s (slope {raw:.2}")));
}
