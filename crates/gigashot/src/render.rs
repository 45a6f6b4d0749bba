//! From scene files to an image file in one call.

use std::path::Path;

use gigashot_image::{ImageSize, Output, OutputOptions, Size, no_progress};
use gigashot_lanes::Isa;

use crate::{Error, Options, World, options::Loading, threads::on_threads};

/// Draws scene files or demos into an image file or pyramid, and returns the warnings.
pub fn render(
    scenes: impl IntoIterator<Item = impl AsRef<Path>>,
    output: impl AsRef<Path>,
    options: &Options,
) -> Result<Vec<String>, Error> {
    World::open_for(scenes, &output, options)?.shot(options)?.save(output, &mut no_progress)
}

impl World {
    /// Like [`World::open`], but first finds all that is wrong with the options and the output, so that nobody waits
    /// for a large scene only to hear of a typing error. Loads on as many threads as the options say.
    pub fn open_for(
        scenes: impl IntoIterator<Item = impl AsRef<Path>>,
        output: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Self, Error> {
        options.check()?;
        check_output(output.as_ref(), options.image_size(), options.has_alpha(), &options.output)?;
        Self::open_with(scenes, &options.loading, &options.output)
    }

    /// Like [`World::open`], in the way that `loading` says and on as many threads as the options say.
    pub fn open_with(
        scenes: impl IntoIterator<Item = impl AsRef<Path>>,
        loading: &Loading,
        options: &OutputOptions,
    ) -> Result<Self, Error> {
        Isa::selected()?;
        let scenes: Vec<_> = scenes.into_iter().map(|path| path.as_ref().to_owned()).collect();
        on_threads(options, || Self::load(scenes, loading))?
    }
}

pub(crate) fn check_output(
    path: &Path,
    size: ImageSize,
    has_alpha: bool,
    options: &OutputOptions,
) -> Result<(), Error> {
    Output::check(path, options)?;
    let mut output = options.clone();
    let square = size.resolve(1.0, &mut output)?;
    let Err(fault) = Output::plan(path, square, has_alpha, &output) else { return Ok(()) };
    // Until the picture's shape is known, a fault counts only if the thinnest picture has it too.
    let thinnest = Size { height: 1, ..square };
    let could_fit = size.needs_aspect() && Output::plan(path, thinnest, has_alpha, &output).is_ok();
    if could_fit { Ok(()) } else { Err(fault.into()) }
}
