//! `bco tune run`, on shell scripts.

use std::process::{Command, Output};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::Folder;

fn with_script(folder: &Folder, options: &str, script: &str) -> Command {
    let mut command = folder.command(&format!("run s {options} -- sh -c"));
    command.args([script, "script"]);
    command
}

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

/// Starts a child that ignores a polite signal, and one in a process group of its own where that
/// can be followed. Each holds standard error open, so it closes only once all have gone.
fn stubborn_family() -> String {
    let apart = if cfg!(target_os = "linux") { "setsid sleep 1000 &" } else { "" };
    format!("(trap '' TERM; touch started; sleep 1000) & {apart} wait")
}

#[test]
fn a_program_gets_the_setting_as_text_and_its_last_line_is_the_loss() {
    let folder = Folder::new();
    let options = "--knob max-size=1:9:int --knob p=$(false);{max-size},b --rounds 1e0 --replica r";
    let script = r#"printf '%s\n' "$1" "$BCO_KNOB_max_size $BCO_ROUND $BCO_REPLICA" "$BCO_SETTING" >seen
        echo warming up; echo 2.5; echo"#;
    let output = succeed(with_script(&folder, options, script).arg("{{max-size}} {p} {other}"));
    assert!(output.stdout.starts_with(b"round 2, after 1 measured\nrecent loss: 2.5\n"));
    let seen =
        "{5} $(false);{max-size} {other}\n5 1 r\n{\"max-size\":5,\"p\":\"$(false);{max-size}\"}\n";
    assert_eq!(folder.text("seen"), seen);
}

#[test]
fn a_run_that_is_resumed_equals_an_unbroken_one() {
    let [whole, broken] = [&[12][..], &[5, 7]].map(|parts| {
        let folder = Folder::new();
        for rounds in parts {
            folder.run(&format!("run s --knob x=0:1 --rounds {rounds} -- echo {{x}}"));
        }
        assert_eq!(folder.column("loss"), folder.column("knob:x"));
        folder.column("loss")
    });
    assert!(whole.len() == 12 && whole == broken);
}

#[test]
fn an_exit_code_is_a_failure_and_a_line_may_be_any_report() {
    let folder = Folder::new();
    let script = r#"case $BCO_ROUND in 1) echo 1; exit 3;; 2) kill -9 $$;; 3) echo skip;;
        4) echo '{"loss":4,"metrics":{"p99":180}}';; esac"#;
    let output =
        succeed(&mut with_script(&folder, "--knob x=0:1 --limit p99<=200 --rounds 4", script));
    assert!(String::from_utf8(output.stderr).unwrap().contains("round 1 failed: exit status: 3"));
    assert_eq!(folder.column("outcome"), ["failed", "failed", "skipped", "measured"]);
    assert_eq!(folder.column("metric:p99")[3], "180.0");
}

#[test]
fn a_mistake_in_the_command_blames_no_setting() {
    let folder = Folder::started("--knob x=0:1");
    folder.refuses("run s --rounds 3 -- ./absent", "", "cannot run \"./absent\"");
    folder.refuses("run s --rounds 3 -- true", "", "printed no loss");
    folder.refuses("run s --rounds 3 -- echo done", "", "\"done\" is not a number");
    folder.refuses("run s --rounds 3 --timeout 0 -- true", "", "seconds above 0");
}

#[test]
fn the_time_is_the_loss_and_the_context_comes_from_standard_input() {
    let folder = Folder::new();
    let contexts = "{\"context\":{\"load\":1}}\n{\"context\":{\"load\":2}}\n";
    folder.feed("run s --knob x=0:1 --context load --rounds 2 --time -- sleep 0.05", contexts);
    assert!(folder.column("loss").iter().all(|loss| loss.parse::<f64>().unwrap() >= 0.05));
    assert_eq!(folder.column("context:load"), ["1.0", "2.0"]);
    folder.refuses("run s --rounds 1 --time -- true", "", "on standard input");
}

#[test]
fn a_timeout_fails_the_round_and_leaves_no_process() {
    let folder = Folder::new();
    succeed(&mut with_script(&folder, "--knob x=0:1 --rounds 1 --timeout 0.5", &stubborn_family()));
    assert_eq!(folder.column("outcome"), ["failed"]);
}

#[test]
fn ctrl_c_leaves_the_round_waiting_and_no_process() {
    let folder = Folder::new();
    let child =
        with_script(&folder, "--knob x=0:1 --rounds 9", &stubborn_family()).spawn().unwrap();
    while !folder.0.path().join("started").exists() {
        thread::sleep(Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        !output.status.success() && String::from_utf8(output.stderr).unwrap().contains("1 pending")
    );
    assert_eq!(folder.column("outcome"), ["waiting"]);
}

#[test]
fn a_pipe_that_is_terminated_writes_its_status() {
    let mut child = Folder::new().command("pipe --knob x=0:1").current_dir("/").spawn().unwrap();
    let _input = child.stdin.take();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert!(child.wait_with_output().unwrap().stderr.starts_with(b"round 1, after 0 measured"));
}
