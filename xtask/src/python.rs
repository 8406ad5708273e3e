//! Checks the Python code, and tests the package as users install it: in new environments outside the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{Result, output, run};

const TESTS: &str = "crates/bco-python/tests";

/// It builds faster than a release, and checks for overflow.
const PROFILE: &str = "--profile dev";

/// A virtual environment, which is deleted when it is dropped.
struct Environment(PathBuf);

impl Environment {
    fn new(name: &str) -> Result<Self> {
        let folder = env::temp_dir().join(format!("bco-{name}-{}", std::process::id()));
        fs::create_dir(&folder)?;
        let environment = Self(folder);
        run(Command::new("python3").args(["-m", "venv"]).arg(&environment.0))?;
        Ok(environment)
    }

    /// Its Python, running a module with these space-separated arguments.
    fn module(&self, arguments: &str) -> Command {
        let programs = self.0.join(if cfg!(windows) { "Scripts" } else { "bin" });
        let mut command = Command::new(programs.join("python"));
        command.arg("-m").args(arguments.split(' '));
        command
    }

    fn install(&self) -> Command {
        self.module("pip install --quiet --disable-pip-version-check")
    }
}

impl Drop for Environment {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// Lints and type-checks all Python code, and tests a wheel of the working tree.
pub fn check() -> Result {
    let environment = Environment::new("wheel")?;
    run(environment.install().args(["--requirement", ".ci/requirements.txt"]))?;
    run(&mut environment.module("ruff check"))?;
    run(&mut environment.module("ruff format --check"))?;

    let wheels = environment.0.join("wheels");
    run(environment.module(&format!("maturin build {PROFILE} --out")).arg(&wheels))?;
    let wheel = fs::read_dir(wheels)?.next().ok_or("maturin built no wheel")??.path();
    run(environment.install().arg(wheel))?;

    let files = output(Command::new("git").args(["ls-files", "*.py", "*.pyi"]))?;
    run(environment.module("mypy").args(files.lines().filter(|file| !file.starts_with(TESTS))))?;
    run(environment.module("mypy.stubtest bco._bco").current_dir(&environment.0))?;
    run(environment.module("pytest --quiet").arg(TESTS))
}

/// Installs the last commit from its git URL, and runs the docs' examples with nothing else installed.
pub fn check_install_from_git() -> Result {
    let (environment, root) = (Environment::new("git")?, env::current_dir()?);
    let target = env::var_os("CARGO_TARGET_DIR").map_or(root.join("target"), |own| root.join(own));
    let url = format!("git+file://{}", root.display());
    let mut install = environment.install();
    install.env("CARGO_TARGET_DIR", target).env("MATURIN_PEP517_ARGS", PROFILE);
    run(install.args(["pytest", &url]))?;
    run(environment.module("pytest --quiet").arg(Path::new(TESTS).join("test_docs.py")))
}
