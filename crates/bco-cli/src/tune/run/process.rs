//! One run of a program, and stopping it together with all that it has started.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::tune::input::{LINE_LIMIT, content};

pub(super) enum Exit {
    Success { elapsed: Duration, last_line: String },
    Failure(String),
}

pub(super) struct Process {
    child: Child,
    started: Instant,
    /// A pipe would stay open for as long as a server that the program leaves running.
    output: File,
}

impl Process {
    pub fn spawn(mut command: Command) -> Result<Self> {
        let output = tempfile::Builder::new().append(true).tempfile();
        let output = output.context("cannot create a file for the program's output")?.into_file();
        command.stdin(Stdio::null()).stdout(output.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let started = Instant::now();
        let child =
            command.spawn().with_context(|| format!("cannot run {:?}", command.get_program()))?;
        Ok(Self { child, started, output })
    }

    pub fn tree(&self) -> Tree {
        Tree(self.child.id())
    }

    pub fn wait(mut self, timeout: Option<Duration>) -> Result<Exit> {
        let (tree, (exited, watch)) = (self.tree(), mpsc::channel::<()>());
        let watchdog = thread::spawn(move || {
            let has_run_out = |&timeout: &Duration| {
                watch.recv_timeout(timeout) == Err(mpsc::RecvTimeoutError::Timeout)
            };
            timeout.filter(has_run_out).inspect(|_| tree.stop())
        });
        let (status, elapsed) = (self.child.wait(), self.started.elapsed());
        drop(exited);
        Ok(match (watchdog.join().ok().flatten(), status?) {
            (Some(timeout), _) => Exit::Failure(format!("it ran for more than {timeout:?}")),
            (None, status) if !status.success() => Exit::Failure(status.to_string()),
            (None, _) => {
                let last_line =
                    last_line(&mut self.output).context("cannot read the program's output")?;
                Exit::Success { elapsed, last_line }
            }
        })
    }
}

fn last_line(output: &mut File) -> io::Result<String> {
    let (mut tail, length) = (Vec::new(), output.metadata()?.len());
    output.seek(SeekFrom::Start(length.saturating_sub(LINE_LIMIT as u64)))?;
    output.take(LINE_LIMIT as u64).read_to_end(&mut tail)?;
    let tail = String::from_utf8_lossy(&tail);
    let last = tail.rsplit(['\n', '\r']).map(content).find(|line| !line.is_empty());
    Ok(last.unwrap_or_default().to_owned())
}

/// A running program and its descendants, by the program's process id.
pub(super) struct Tree(u32);

#[cfg(unix)]
impl Tree {
    /// How long they have to tidy up before they are killed.
    const GRACE: Duration = Duration::from_secs(2);

    pub fn stop(self) {
        use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

        let Some(root) = Pid::from_raw(self.0 as i32) else { return };
        let groups = process_groups(root);
        let signal = |signal| {
            for &group in &groups {
                let _ = kill_process_group(group, signal);
            }
        };
        signal(Signal::TERM);
        let deadline = Instant::now() + Self::GRACE;
        let is_alive = |&group: &Pid| test_kill_process_group(group).is_ok();
        while groups.iter().any(is_alive) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
        signal(Signal::KILL);
    }
}

/// The group of `root`, and on Linux any that its descendants have made, as `timeout` and `setsid` do.
#[cfg(unix)]
fn process_groups(root: rustix::process::Pid) -> Vec<rustix::process::Pid> {
    use rustix::process::{Pid, getpgid, getpgrp};

    let (mut groups, mut unvisited) = (vec![root], vec![root]);
    while let Some(parent) = unvisited.pop() {
        let tasks =
            std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
        for children in tasks.flat_map(|task| std::fs::read_to_string(task.path().join("children")))
        {
            unvisited.extend(
                children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)),
            );
        }
        let is_new = |group: &Pid| !groups.contains(group) && *group != getpgrp();
        groups.extend(getpgid(Some(parent)).ok().filter(is_new));
    }
    groups
}

#[cfg(not(unix))]
impl Tree {
    pub fn stop(self) {
        let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &self.0.to_string()]).output();
    }
}
