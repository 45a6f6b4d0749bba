//! Environments from files, and the built-in studio.

use std::{
    io::Cursor,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use gigashot_render::Panorama;
use image::{ImageFormat, ImageReader, Limits};

use crate::{Error, options::Environment};

/// The longest side that an environment may have.
const WIDEST: u32 = 16384;

/// The last one made, with the hash of its file. Preparing one takes longer than a thumbnail does.
static LATEST: Mutex<Option<(Option<blake3::Hash>, Arc<Panorama>)>> = Mutex::new(None);

/// The picture, if this environment is one. Works on rayon's current pool.
pub(crate) fn panorama(environment: &Environment) -> Result<Option<Arc<Panorama>>, Error> {
    let fault = |path: &Path, fault: String| Error::File { path: path.into(), fault };
    let file = match environment {
        Environment::Uniform(_) | Environment::Sky => return Ok(None),
        Environment::Studio => None,
        Environment::File(path) => Some((path, std::fs::read(path).map_err(|error| fault(path, error.to_string()))?)),
    };
    let hash = file.as_ref().map(|(_, bytes)| blake3::hash(bytes));
    let latest = || LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, panorama)) = latest().as_ref().filter(|(known, _)| *known == hash) {
        return Ok(Some(panorama.clone()));
    }
    let panorama = Arc::new(match file {
        Some((path, bytes)) => decode(&bytes).map_err(|text| fault(path, text))?,
        None => Panorama::studio(),
    });
    *latest() = Some((hash, panorama.clone()));
    Ok(Some(panorama))
}

fn decode(bytes: &[u8]) -> Result<Panorama, String> {
    let format = if image::guess_format(bytes).ok() == Some(ImageFormat::OpenExr) {
        ImageFormat::OpenExr
    } else {
        ImageFormat::Hdr
    };
    let (mut reader, mut limits) = (ImageReader::with_format(Cursor::new(bytes), format), Limits::no_limits());
    (limits.max_image_width, limits.max_image_height) = (Some(WIDEST), Some(WIDEST / 2));
    reader.limits(limits);
    let advice = format!("an environment is a .hdr or .exr panorama of up to {WIDEST}x{}", WIDEST / 2);
    let picture = reader.decode().map_err(|error| format!("{error}; {advice}"))?.into_rgb32f();
    let width = picture.width() as usize;
    let pixels = bytemuck::try_cast_vec(picture.into_raw()).unwrap_or_else(|(_, values)| values.as_chunks().0.to_vec());
    Panorama::new(width, pixels).ok_or(format!("it has no pixels; {advice}"))
}
