use crate::{Result, cargo, layering, python};

pub fn run() -> Result {
    crate::run(&mut cargo("fmt --all --check"))?;
    layering::check()?;
    // All targets includes the benchmarks, which are compiled but never timed.
    crate::run(&mut cargo(
        "clippy --locked --workspace --all-targets --all-features -- --deny warnings",
    ))?;
    crate::run(&mut cargo(
        "test --locked --workspace --exclude bco-python --all-features --no-fail-fast",
    ))?;
    crate::run(
        cargo("doc --locked --workspace --exclude bco-python --all-features --no-deps --lib")
            .env("RUSTDOCFLAGS", "--deny warnings"),
    )?;
    python::check()?;
    python::check_install_from_git()
}
