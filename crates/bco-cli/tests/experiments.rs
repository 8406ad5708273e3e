//! The experiment commands, and every experiment file of the examples and the docs.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn command(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bco"));
    command.args(arguments.split(' ')).current_dir(folder).env_remove("BCO_DATA");
    command
}

#[track_caller]
fn succeeds(folder: &TempDir, arguments: &str) -> String {
    let output = command(folder, arguments).output().unwrap();
    assert_eq!(
        (String::from_utf8_lossy(&output.stderr).as_ref(), output.status.code()),
        ("", Some(0))
    );
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn fails(folder: &TempDir, arguments: &str) -> String {
    let output = command(folder, arguments).output().unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)));
    String::from_utf8(output.stderr).unwrap()
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn with_file(text: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("it.toml"), text).unwrap();
    folder
}

const SWEEP: &str = "horizon = 50000\nseeds = 30\nset = { name = 'arms', count = 4 }\nadversary = 'bernoulli'\nlearner = ['exp3', 'exp3s']";

#[test]
fn the_starter_is_checked_and_run_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    succeeds(&folder, "new first.toml");
    assert!(fails(&folder, "new first.toml").contains("cannot write first.toml"));
    assert!(
        succeeds(&folder, "run first.toml --out out --check")
            .starts_with("first: 6 series, 120 runs")
    );
    assert!(!folder.path().join("out").exists());
    assert!(succeeds(&folder, "run first.toml --out out").contains("auto rho=0.7"));
    for name in [
        "report.html",
        "summary.csv",
        "first.svg",
        "first.png",
        "first.parquet",
        "first.resolved.toml",
    ] {
        assert!(folder.path().join("out").join(name).is_file(), "{name}");
    }
}

#[test]
fn the_resolved_file_repeats_the_run_and_is_never_replaced_once_edited() {
    let folder = with_file(&SWEEP.replace("50000", "100"));
    succeeds(&folder, "run it.toml --out out");
    succeeds(&folder, "run out/it.resolved.toml --out again");
    assert_eq!(read(&folder, "out/summary.csv"), read(&folder, "again/summary.csv"));
    succeeds(&folder, "run out/it.resolved.toml --out out");

    let edited = format!("# My notes.\n{}", read(&folder, "out/it.resolved.toml"));
    fs::write(folder.path().join("out/it.resolved.toml"), &edited).unwrap();
    assert!(fails(&folder, "run out/it.resolved.toml --out out").contains("would replace"));
    assert_eq!(read(&folder, "out/it.resolved.toml"), edited);
}

#[test]
fn each_experiment_has_its_own_folder_and_other_peoples_tables_are_left_alone() {
    let folder = with_file(&SWEEP.replace("50000", "100"));
    succeeds(&folder, "run it.toml");
    assert!(read(&folder, "results/it/summary.csv").contains("exp3s"));

    fs::write(folder.path().join("summary.csv"), "month,sales\n").unwrap();
    for command in ["run it.toml --out .", "reproduce theorem1 --out .", "merge results/it --out ."]
    {
        assert!(fails(&folder, command).contains("will not replace it"));
    }
    assert_eq!(read(&folder, "summary.csv"), "month,sales\n");
}

#[test]
fn an_experiment_cannot_replace_its_own_data_nor_a_paper_someones_plot() {
    let folder = with_file(
        "regret = []\nset = 'box'\nadversary = 'prediction'\nlearner = 'centre'\ndata = { name = 'movielens', file = 'it.parquet' }",
    );
    fs::write(folder.path().join("u.data"), "1,2,3\n2,3,4\n").unwrap();
    succeeds(&folder, "data convert movielens u.data it.parquet --limit 1e4");
    let data = fs::read(folder.path().join("it.parquet")).unwrap();
    for command in ["run it.toml --out .", "run it.toml --out . --check"] {
        assert!(fails(&folder, command).contains("it.parquet: bco did not write this file"));
    }
    assert_eq!(fs::read(folder.path().join("it.parquet")).unwrap(), data);

    fs::write(folder.path().join("mimic.png"), "mine").unwrap();
    let output = command(&folder, "reproduce theorem1 mimic --out .").output().unwrap();
    assert!(
        output.stdout.is_empty() && String::from_utf8_lossy(&output.stderr).contains("mimic.png")
    );
    assert_eq!(read(&folder, "mimic.png"), "mine");
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_cap_on_memory_fewer_run_at_once_and_a_run_that_cannot_fit_is_refused() {
    let capped = |dimension: usize| {
        let folder = with_file(&format!(
            "horizon = 2\nseeds = 4\nset = {{ name = 'box', dimension = {dimension} }}\nadversary = 'bowl'\nlearner = 'bandit-newton'"
        ));
        let script = r#"ulimit -d 300000 && exec "$0" run it.toml --threads 4"#;
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_bco")]).env("RAYON_NUM_THREADS", "2");
        let output = shell.current_dir(&folder).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(capped(4_500), (Some(0), String::new()));
    let (code, message) = capped(10_000);
    assert!(code == Some(1) && message.contains("one run needs at least 800 MB"), "{message}");
}

#[test]
fn mistakes_name_their_cause() {
    let folder = with_file(&SWEEP.replace("count", "cuont"));
    assert_eq!(
        fails(&folder, "run it.toml"),
        "error: it.toml:3: in `arms`: unknown key `cuont`; did you mean `count`?\n  3 | set = { name = 'arms', cuont = 4 }\n"
    );
    assert!(fails(&folder, "run absent.toml").contains("absent.toml"));
    assert!(fails(&folder, "run it.toml --shard 0/2").contains("from 1 to N"));
    assert!(fails(&folder, "list exp4").contains("did you mean `exp3"));
    assert!(fails(&folder, "reproduce figure9").contains("unknown experiment"));
    assert!(fails(&folder, "merge .").contains("not a folder that `bco run --out` wrote"));
}

#[test]
fn a_killed_run_and_merged_shards_both_give_the_results_of_one_run() {
    let folder = with_file(SWEEP);
    succeeds(&folder, "run it.toml --out whole");

    let mut child = command(&folder, "run it.toml --out killed --threads 1")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let journal_size = || {
        fs::read_dir(folder.path().join("killed/journal"))
            .ok()?
            .next()?
            .ok()?
            .metadata()
            .ok()
            .map(|about| about.len())
    };
    while journal_size().unwrap_or(0) < 10_000 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    succeeds(&folder, "run it.toml --out killed");

    succeeds(&folder, "run it.toml --out parts --shard 2/2");
    assert_eq!(fails(&folder, "merge parts"), "error: shard 1/2 is missing\n");
    succeeds(&folder, "run it.toml --out parts --shard 1/2");
    succeeds(&folder, "merge parts");

    for (out, name) in ["killed", "parts"]
        .into_iter()
        .flat_map(|out| ["runs.csv", "report.html"].map(|name| (out, name)))
    {
        assert!(
            read(&folder, &format!("{out}/{name}")) == read(&folder, &format!("whole/{name}")),
            "{out}/{name}"
        );
    }
}

#[test]
fn reproduce_labels_a_stand_in_and_says_how_to_get_the_real_data() {
    let folder = tempfile::tempdir().unwrap();
    assert!(succeeds(&folder, "reproduce figure3-criteo").contains("bco data fetch criteo-sample"));
    assert!(
        read(&folder, "results/summary.csv")
            .contains("figure3-criteo-synthetic,zero,mean_loss,0.12")
    );
    assert!(read(&folder, "results/figure3-criteo-synthetic.svg").contains("synthetic"));
}

#[test]
fn every_example_runs_and_bears_out_its_claims() {
    let files =
        fs::read_dir(format!("{ROOT}/examples")).unwrap().map(|entry| entry.unwrap().path());
    let files =
        Vec::from_iter(files.filter(|path| path.extension().is_some_and(|end| end == "toml")));
    assert!(files.len() >= 6);
    for path in files {
        let (folder, name) = (tempfile::tempdir().unwrap(), path.display());
        let output = command(&folder, "run --out results/it").arg(&path).output().unwrap();
        assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
        let report = read(&folder, "results/it/report.html");
        assert_eq!(
            report.matches("Measured: confirmed").count(),
            report.matches("Measured: ").count().max(1),
            "{name}"
        );
    }
}

#[test]
fn the_recommender_reads_a_ratings_file_from_beside_the_experiment() {
    let text = fs::read_to_string(format!("{ROOT}/examples/recommender.toml"))
        .unwrap()
        .replace("# file = ", "file = ");
    let (folder, elsewhere) = (with_file(&text), tempfile::tempdir().unwrap());
    let rows: String = (0..500)
        .map(|row| format!("{},{},{},{row}\n", row % 23, row % 31, 1 + row % 31 % 5))
        .collect();
    fs::write(
        folder.path().join("ratings.csv"),
        format!("userId,movieId,rating,timestamp\n{rows}"),
    )
    .unwrap();
    let printed = succeeds(&elsewhere, &format!("run {}", folder.path().join("it.toml").display()));
    assert!(printed.starts_with("it: ") && printed.contains("ratings.csv"), "{printed}");
}

#[test]
fn the_readmes_tuning_commands_run() {
    let (readme, folder) =
        (fs::read_to_string(format!("{ROOT}/README.md")).unwrap(), tempfile::tempdir().unwrap());
    let commands = readme.lines().filter_map(|line| line.strip_prefix("bco ")?.split('#').next());
    let tuning =
        commands.filter(|command| command.starts_with("tune ") && !command.starts_with("tune run"));
    let printed: String = tuning.map(|command| succeeds(&folder, command.trim_end())).collect();
    assert!(
        printed.contains(r#"{"round":1,"decision":{"size":"#) && printed.contains("41.7"),
        "{printed}"
    );
}

#[test]
fn every_experiment_in_the_docs_runs() {
    let pages = ["README.md", "docs/experiments.md", "docs/own-problems.md", "docs/results.md"]
        .map(|page| fs::read_to_string(Path::new(ROOT).join(page)).unwrap());
    let blocks: Vec<&str> = pages
        .iter()
        .flat_map(|page| page.split("```toml\n").skip(1))
        .filter_map(|rest| rest.split("```").next())
        .collect();
    assert!(blocks.len() >= 3);
    for block in blocks {
        let folder = with_file(block);
        for table in ["prices.csv", "server-delays.csv"] {
            fs::copy(format!("{ROOT}/examples/{table}"), folder.path().join(table)).unwrap();
        }
        assert!(succeeds(&folder, "run it.toml").contains("Wrote"));
    }
}
