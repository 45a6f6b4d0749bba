//! What the command line settles for every shot of a page: the scenes, the output and the other flags.

use std::path::{Path, PathBuf};

use super::{Flags, shell};
use crate::{Error, Options, options::require, world::stem};

/// The formats that a page can choose from. Each is one file.
pub(super) const FORMATS: [&str; 6] = ["png", "jpg", "webp", "tif", "exr", "pmtiles"];

pub(super) struct Recipe {
    pub scenes: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub fixed: Flags,
}

impl Recipe {
    pub fn options(&self, from_page: &Flags) -> Result<Options, Error> {
        self.fixed.after(from_page.clone())?.options()
    }

    /// The output that was named, or else a name in the current folder that nothing has yet.
    pub fn output(&self, format: &str) -> Result<PathBuf, Error> {
        if let Some(output) = &self.output {
            return Ok(output.clone());
        }
        require(FORMATS.contains(&format), "the page cannot write that format; give `gigashot view` an -o")?;
        let stem = stem(&self.scenes[0]).to_string_lossy();
        let name = |number: u32| {
            PathBuf::from(if number == 1 { format!("{stem}.{format}") } else { format!("{stem}-{number}.{format}") })
        };
        Ok((1..).map(name).find(|name| name.symlink_metadata().is_err()).expect("a folder holds fewer files than that"))
    }

    /// The command that writes the same bytes, from the same folder.
    pub fn command(&self, from_page: &Flags, output: &Path) -> Result<String, Error> {
        let word = |path: &Path| {
            let text =
                path.to_str().ok_or(format!("{} cannot be put in a command: it is not Unicode", path.display()))?;
            Ok::<_, String>(if text.starts_with('-') { format!("./{text}") } else { text.into() })
        };
        let scenes = self.scenes.iter().map(|scene| word(scene)).collect::<Result<Vec<_>, _>>()?;
        let start = ["gigashot".into(), "render".into()].into_iter().chain(scenes).chain(["-o".into(), word(output)?]);
        Ok(shell::command(start.chain(self.fixed.after(from_page.clone())?.words())))
    }
}
