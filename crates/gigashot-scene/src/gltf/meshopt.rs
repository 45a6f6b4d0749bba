//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.
//!
//! The library undoes the integer codecs. The filters are here, since its own round differently by CPU and compiler.

use meshopt::ffi;

use super::{schema::Meshopt, views::Budget};
use crate::{
    Array, Error,
    error::{Result, intact},
};

#[allow(unsafe_code)]
pub fn decode(view: &Meshopt, packed: &[u8], budget: &Budget) -> Result<Array<u8>> {
    let (count, stride) = (view.count.0, view.packed.byte_stride.unwrap_or_default().0);
    let codec = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        (mode, _) => return Err(Error::damaged(format_args!("meshopt has no mode {mode:?} with stride {stride}"))),
    };
    budget.spend(count, stride)?;
    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    // SAFETY: `words` is aligned and holds `count` items of `stride` bytes, the match above checks what the codecs
    // assert, and they are documented as safe for untrusted input.
    let status = unsafe { codec(words.as_mut_ptr().cast(), count, stride, packed.as_ptr(), packed.len()) };
    intact!(status == 0, "its meshopt data cannot be decoded");
    match (view.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => {
            filter(&mut words, |item: [i8; 4]| octahedral(item.map(f32::from), 127.0).map(|n| n as i8))
        }
        ("OCTAHEDRAL", 8) => {
            filter(&mut words, |item: [i16; 4]| octahedral(item.map(f32::from), 32767.0).map(|n| n as i16));
        }
        ("QUATERNION", 8) => filter(&mut words, quaternion),
        ("EXPONENTIAL", _) => filter(&mut words, |word: i32| libm::scalbnf((word << 8 >> 8) as f32, word >> 24)),
        ("COLOR", 4) => filter(&mut words, |item: [u8; 4]| colour(item.map(i32::from), 8).map(|n| n as u8)),
        ("COLOR", 8) => filter(&mut words, |item: [u16; 4]| colour(item.map(i32::from), 16).map(|n| n as u16)),
        (name, _) => return Err(Error::damaged(format_args!("meshopt has no filter {name:?} with stride {stride}"))),
    }
    let bytes = Array::from(words).view(|words| bytemuck::cast_slice(words).get(..count * stride));
    Ok(bytes.expect("the words hold every item"))
}

fn filter<From: bytemuck::Pod, To: bytemuck::Pod>(words: &mut [u32], undo: impl Fn(From) -> To) {
    for item in bytemuck::cast_slice_mut(words) {
        *item = bytemuck::cast(undo(*item));
    }
}

/// Adds the half that makes a cast, which truncates, round to nearest.
fn rounding(value: f32) -> f32 {
    value + 0.5_f32.copysign(value)
}

fn octahedral([x, y, one, w]: [f32; 4], unit: f32) -> [f32; 4] {
    let z = one - x.abs() - y.abs();
    let [x, y] = [x, y].map(|n| n + z.min(0.0) * n.signum());
    let scale = unit / (x * x + y * y + z * z).sqrt();
    [rounding(x * scale), rounding(y * scale), rounding(z * scale), w]
}

/// The three smallest components, then the scale with the index of the largest in its low bits.
fn quaternion([x, y, z, last]: [i16; 4]) -> [i16; 4] {
    let [x, y, z] = [x, y, z].map(|n| f32::from(n) * std::f32::consts::FRAC_1_SQRT_2 / f32::from(last | 3));
    let mut components = [(1.0 - x * x - y * y - z * z).max(0.0).sqrt(), x, y, z];
    components.rotate_right((last & 3) as usize);
    components.map(|n| rounding(n * 32767.0) as i16)
}

/// YCoCg, then alpha with the scale in its highest set bit.
fn colour([luma, orange, green, last]: [i32; 4], bits: u32) -> [f32; 4] {
    let [orange, green] = [orange, green].map(|n| n << (32 - bits) >> (32 - bits));
    let one = (2 << (last | 1).ilog2()) - 1;
    let rgba = [luma + orange - green, luma + green, luma - orange - green, (last << 1) & one | last & 1];
    rgba.map(|n| rounding(n as f32 * (((1 << bits) - 1) as f32 / one as f32)))
}
