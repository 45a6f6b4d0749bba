//! What `--json` prints when a job is done.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    time::Instant,
};

use serde_json::{Value, json};

use super::{Failure, terminal};
use crate::{Error, Size, options::require};

const VERSION: u32 = 1;

pub struct Results {
    is_wanted: bool,
    start: Instant,
    results: Vec<Value>,
}

impl Results {
    pub fn start(is_wanted: bool, output: &Path) -> Result<Self, Error> {
        require(!is_wanted || output != "-", "--json and -o - both write to standard output; give -o a file")?;
        Ok(Self { is_wanted, start: Instant::now(), results: Vec::new() })
    }

    /// Notes one picture or map, and returns its record for the caller to add to.
    pub fn add(&mut self, outputs: &[PathBuf], size: Size, warnings: &[String]) -> &mut Value {
        let outputs = Vec::from_iter(outputs.iter().map(|path| path.to_string_lossy()));
        let record = json!({ "outputs": outputs, "width": size.width, "height": size.height, "warnings": warnings });
        self.results.push(record);
        self.results.last_mut().expect("it was just added")
    }

    pub fn print(self) -> Result<(), Failure> {
        if self.is_wanted {
            let seconds = self.start.elapsed().as_millis() as f64 / 1000.0;
            let json = json!({ "version": VERSION, "seconds": seconds, "results": self.results });
            writeln!(io::stdout(), "{}", terminal::escaped_json(format!("{json:#}")))?;
        }
        Ok(())
    }
}
