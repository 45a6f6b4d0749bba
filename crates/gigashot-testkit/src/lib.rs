//! Finds the outside tools and data that tests need. When one is missing the test says that it skipped, or fails if
//! `CI=true`:
//!
//! ```no_run
//! let Some(corpus) = gigashot_testkit::corpus() else { return };
//! ```

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Passes `found` on. If it is `None`, says that the test skipped for want of `what`, or fails it if `CI=true`.
pub fn require<T>(what: &str, found: Option<T>) -> Option<T> {
    if found.is_none() {
        assert!(!env::var("CI").is_ok_and(|value| value == "true"), "CI needs {what}");
        let line = format!("skipped {}: needs {what}\n", std::thread::current().name().unwrap_or("a test"));
        // The test harness would hide `eprintln!`.
        let _ = std::io::stderr().write_all(line.as_bytes());
    }
    found
}

/// The folder of real scenes that `GIGASHOT_CORPUS` names.
pub fn corpus() -> Option<PathBuf> {
    let folder = env::var_os("GIGASHOT_CORPUS").map(PathBuf::from).filter(|folder| folder.is_dir());
    require("GIGASHOT_CORPUS, a folder of scenes", folder)
}

/// A program on `PATH`.
pub fn program(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let folders = env::var_os("PATH").unwrap_or_default();
    require(name, env::split_paths(&folders).map(|folder| folder.join(&file)).find(|path| path.is_file()))
}

/// The Python that `GIGASHOT_PYTHON` names, or else `python3`, if it can import `modules` (`"numpy, PIL"`).
pub fn python(modules: &str) -> Option<Command> {
    let python = || Command::new(env::var_os("GIGASHOT_PYTHON").unwrap_or("python3".into()));
    let works = python().args(["-c", &format!("import {modules}")]).output().is_ok_and(|run| run.status.success());
    require(&format!("Python with {modules}"), works.then(python))
}

/// Node.js, if `npm ci` has been run in the repository.
pub fn node() -> Option<Command> {
    require("`npm ci`", repository().join("node_modules").is_dir().then_some(()))?;
    program("node").map(Command::new)
}

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate lies in crates/")
}

/// Runs a command that must succeed, and returns what it printed.
pub fn output_of(command: &mut Command) -> String {
    let run = command.output().unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    let printed = String::from_utf8_lossy(&run.stdout).into_owned();
    assert!(run.status.success(), "{command:?} failed:\n{printed}{}", String::from_utf8_lossy(&run.stderr));
    printed
}
