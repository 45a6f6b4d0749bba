//! Pictures of many scene files in one process.

mod budget;
mod clashes;
mod inputs;
mod options;
mod record;
mod report;
mod run;
mod template;

use std::path::{Path, PathBuf};

use gigashot_image::{OutputError, Staging, is_stream};
use gigashot_lanes::Isa;
use gigashot_scene::EXTENSIONS;
use inputs::Input;
pub use options::{BatchOptions, Viewpoint};
use record::Record;
pub use report::{FileReport, Report, Status};
pub use run::{BatchProgress, OnBatchProgress};
use template::Template;

use crate::{Error, options::require, render::check_output};

/// Scene files, and the pictures that each will give. All that can fail early has passed.
pub struct Batch {
    items: Vec<Item>,
    options: BatchOptions,
    record: Option<Record>,
}

struct Item {
    input: Input,
    /// View by view, and frame by frame within a view.
    outputs: Vec<PathBuf>,
}

impl Batch {
    /// Finds the scenes among files and folders, and names their pictures by a pattern such as `thumbs/{stem}.png`.
    /// Refuses two pictures with one name. Writes nothing.
    pub fn plan(
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
        pattern: impl AsRef<Path>,
        options: &BatchOptions,
    ) -> Result<Self, Error> {
        options.check()?;
        Isa::selected()?;
        require(!is_stream(pattern.as_ref()), "a batch writes files; give -o a pattern such as 'thumbs/{stem}.png'")?;
        let template = Template::new(pattern.as_ref(), options)?;
        let views: Vec<_> = options.each_view().map(|(name, _)| name).collect();
        let item = |input: Input| {
            let frames = 0..if input.fault.is_some() { 0 } else { options.turntable.unwrap_or(1) };
            let names = views.iter().flat_map(|view| frames.clone().map(move |frame| (view, frame)));
            Item { outputs: names.map(|(view, frame)| template.fill(&input, view, frame)).collect(), input }
        };
        let arguments: Vec<_> = inputs.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let items: Vec<_> = inputs::find(&arguments).into_iter().map(item).collect();
        if items.is_empty() {
            return Err(Error::Missing(format!(
                "found no scene; in folders, these count: .{}",
                EXTENSIONS.join(", .")
            )));
        }
        if let Some(first) = items.iter().find_map(|item| item.outputs.first()) {
            let picture = &options.picture;
            check_output(first, picture.image_size(), picture.has_alpha(), &picture.output)?;
        }
        clashes::check_distinct(&items)?;
        Ok(Self {
            items,
            options: options.clone(),
            record: options.update.then(|| Record::open(template.root(), options)),
        })
    }

    /// Each scene that needs drawing, with its pictures.
    pub fn pending(&self) -> impl Iterator<Item = (&Path, &[PathBuf])> {
        let items =
            self.items.iter().filter(|item| self.record.as_ref().is_none_or(|record| record.current(item).is_none()));
        items.map(|item| (item.input.path.as_path(), item.outputs.as_slice()))
    }
}

fn save_whole(path: &Path, bytes: &[u8]) -> Result<(), OutputError> {
    let mut staging = Staging::default();
    std::fs::write(staging.place_for(path)?, bytes).map_err(|cause| OutputError::Write { path: path.into(), cause })?;
    staging.commit()
}
