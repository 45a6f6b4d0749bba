//! The files that georeference a PNG or a JPEG.

use std::path::{Path, PathBuf};

use gigashot_image::{Format, Georeference};

pub(super) fn takes_one(format: Format) -> bool {
    matches!(format, Format::Png | Format::Jpeg)
}

/// The files beside `image`, with their text. A world file that is there already is always written again, since it
/// would put the new image in the old one's place.
pub(super) fn beside(image: &Path, place: &Georeference, is_wanted: bool) -> Vec<(PathBuf, String)> {
    let Some(format) = Format::of(image).ok().filter(|&format| takes_one(format)) else { return Vec::new() };
    let world = image.with_extension(if format == Format::Png { "pgw" } else { "jgw" });
    let is_written = is_wanted || world.exists();
    let system = place.aux_xml().map(|text| (image.with_added_extension("aux.xml"), text));
    is_written.then(|| (world, place.world_file())).into_iter().chain(system).collect()
}
