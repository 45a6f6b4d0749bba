//! `gigashot._native`, on which `python/gigashot` builds the API. `_native.pyi` there gives its types.

mod arrays;
mod capture;
mod errors;
mod job;
mod maps;
mod meshes;
mod options;
mod world;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

use job::Job;

/// Runs the `gigashot` command, and returns its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| gigashot::command::main(arguments))
}

/// Returns the files that were written, and the warnings.
#[pyfunction]
fn merge(
    py: Python<'_>,
    shards: Vec<PathBuf>,
    output: PathBuf,
    flags: options::Flags,
    progress: job::Callback<'_>,
) -> PyResult<(Vec<PathBuf>, Vec<String>)> {
    let options = options::parse(flags)?;
    let merged = Job::writing(&options, progress).run(py, move |on| gigashot::merge(shards, output, &options, on))?;
    Ok((merged.outputs, merged.warnings))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        arrays::Array,
        capture::Capture,
        command,
        maps::{floors_at, to_pixels, to_world},
        merge,
        options::{check, describe},
        world::World,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
