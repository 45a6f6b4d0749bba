//! The sRGB curve, on numbers from 0 to 1.

use std::sync::LazyLock;

/// The linear value at which each byte gives way to the next.
static STEPS: LazyLock<[f32; 255]> =
    LazyLock::new(|| std::array::from_fn(|code| to_linear((code as f64 + 0.5) / 255.0) as f32));

pub(crate) fn to_linear(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }
}

/// The nearest byte to a linear value.
pub(crate) fn to_byte(linear: f32) -> u8 {
    STEPS.partition_point(|&step| step <= linear) as u8
}
