//! The pictures that textures read.

mod codec;
mod cursor;
mod exr;
mod ktx;
mod recipe;
mod rows;
mod tiff;

use self::codec::Codec;
pub(crate) use self::recipe::Recipe;
use crate::{
    Array, Error,
    error::{Result, require},
    limits,
};

/// A texture's picture. Its size is known from the start; its pixels are decoded on demand.
#[derive(Clone, Debug)]
pub struct Image {
    name: String,
    size: [u32; 2],
    bytes: Array<u8>,
    /// `None` for plain RGBA.
    codec: Option<Codec>,
}

impl Image {
    /// Wraps 8-bit RGBA pixels with straight alpha, top row first.
    pub fn from_rgba(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self> {
        check_size([width, height])?;
        let fits = rgba.len() as u64 == u64::from(width) * u64::from(height) * 4;
        require!(fits, "{} bytes are not a {width}x{height} RGBA image", rgba.len());
        Ok(Self { name: String::new(), size: [width, height], bytes: rgba.into(), codec: None })
    }

    /// Wraps the bytes of a PNG, JPEG, WebP, TIFF, TGA, BMP, EXR or KTX2 file, and reads its header. `name` appears in
    /// messages.
    pub fn from_encoded(name: impl Into<String>, bytes: impl Into<Array<u8>>) -> Result<Self> {
        let (name, bytes) = (name.into(), bytes.into());
        let Some(codec) = Codec::of(&bytes) else {
            return Err(Error(format!(
                "image {name:?} is not a PNG, JPEG, WebP, TIFF, TGA, BMP, EXR or KTX2 file; save it as one"
            )));
        };
        let size = codec.size(&bytes).map_err(|fault| undecodable(&name, &fault))?;
        check_size(size).map_err(|error| error.within(format_args!("image {name:?}")))?;
        Ok(Self { name, size, bytes, codec: Some(codec) })
    }

    /// The image's file name, or its name in the scene; may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Width and height: at least 1, at most 65,536, and no more than 2^30 pixels together.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub(crate) fn pixels(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// Writes the picture as 8-bit RGBA with straight alpha. `rgba` must hold exactly four bytes a pixel.
    ///
    /// Fails, with a message that names the image, if its data is damaged beyond the header.
    pub fn decode_into(&self, rgba: &mut [u8]) -> Result<()> {
        let [width, height] = self.size.map(|side| side as usize);
        require!(rgba.len() == width * height * 4, "{} bytes cannot hold a {width}x{height} RGBA image", rgba.len());
        match &self.codec {
            Some(codec) => codec.decode(&self.bytes, rgba).map_err(|fault| undecodable(&self.name, &fault))?,
            None => rgba.copy_from_slice(&self.bytes),
        }
        Ok(())
    }
}

fn undecodable(name: &str, fault: &codec::Fault) -> Error {
    Error(format!("image {name:?} cannot be decoded ({}); save it again", fault.to_string().trim()))
}

fn check_size([width, height]: [u32; 2]) -> Result<()> {
    let (side, pixels) = (limits::IMAGE_SIDE, limits::IMAGE_PIXELS);
    require!(width > 0 && height > 0, "an image of {width}x{height} has no pixels");
    require!(
        width.max(height) <= side && u64::from(width) * u64::from(height) <= pixels,
        "{width}x{height} is over the limit of {side} pixels a side and {pixels} in all; scale the image down"
    );
    Ok(())
}
