//! The library's errors as the package's exceptions.

use gigashot::{Error, OutputError};
use pyo3::prelude::*;

pub mod python {
    pyo3::import_exception!(gigashot._errors, Error);
    pyo3::import_exception!(gigashot._errors, OutputError);
    pyo3::import_exception!(gigashot._errors, SceneError);
    pyo3::import_exception!(gigashot._errors, ShardError);
    pyo3::import_exception!(gigashot._errors, UsageError);
}

pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = super::options::with_keywords(&error.to_string());
    match error {
        Error::Usage(_) | Error::Output(OutputError::Limit(_)) => python::UsageError::new_err(message),
        Error::Scene(_) | Error::Missing(_) | Error::File { .. } | Error::Strict(_) | Error::Render(_) => {
            python::SceneError::new_err(message)
        }
        Error::Output(OutputError::Shard(_)) => python::ShardError::new_err(message),
        Error::Output(OutputError::Write { .. }) => python::OutputError::new_err(message),
        _ => python::Error::new_err(message),
    }
}
