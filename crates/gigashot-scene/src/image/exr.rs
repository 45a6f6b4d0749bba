//! OpenEXR: the first layer's red, green, blue and alpha, or its grey.

use std::io::Cursor;

use exr::prelude::{MetaData, ReadChannels, ReadLayers, ReadSpecificChannel, read};

use super::codec::{Fault, linear_pixel};

pub(super) fn size(bytes: &[u8]) -> Result<[u32; 2], Fault> {
    let meta = MetaData::read_from_buffered(bytes, false)?;
    let header = meta.headers.first().ok_or("it has no layer")?;
    if !header.channels.list.iter().any(|channel| ["R", "G", "Y"].iter().any(|&name| channel.name.eq(name))) {
        return Err("its first layer has no channel named R, G or Y".into());
    }
    Ok([header.layer_size.0.try_into()?, header.layer_size.1.try_into()?])
}

pub(super) fn decode(bytes: &[u8], is_colour: bool, pixels: &mut [[u8; 4]]) -> Result<(), Fault> {
    let (width, count) = (size(bytes)?[0] as usize, pixels.len());
    let channels = read().no_deep_data().largest_resolution_level().specific_channels();
    let channels =
        channels.optional("R", 0.0).optional("G", 0.0).optional("B", 0.0).optional("Y", 0.0).optional("A", 1.0);
    let reader = channels.collect_pixels(
        move |_, _| vec![[0; 4]; count],
        move |pixels: &mut Vec<[u8; 4]>, at, (red, green, blue, grey, alpha): (f32, f32, f32, f32, f32)| {
            if let Some(pixel) = pixels.get_mut(at.1 * width + at.0) {
                *pixel = linear_pixel([red + grey, green + grey, blue + grey, alpha], true, is_colour);
            }
        },
    );
    let image = reader.first_valid_layer().all_attributes().non_parallel().from_buffered(Cursor::new(bytes))?;
    pixels.copy_from_slice(&image.layer_data.channel_data.pixels);
    Ok(())
}
