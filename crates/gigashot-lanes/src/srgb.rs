//! The sRGB transfer function (IEC 61966-2-1). The polynomials are minimax fits to its power segment.

use crate::{F, Simd};

/// The linear value of an encoded one, both from 0 to 1. For tables and setup.
pub fn decode_exact(encoded: f64) -> f64 {
    if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) }
}

/// The linear value of an encoded one from 0 to 1, within 6e-5.
#[inline(always)]
pub fn decode<S: Simd>(encoded: F<S>) -> F<S> {
    let root =
        encoded.polynomial([0.028_395_1, 0.651_934_1, 0.749_652_3, -1.067_22, 1.202_166_3, -0.771_085, 0.206_186]);
    encoded.le(0.04045).select(encoded * (1.0 / 12.92), root * root)
}

/// Clamps and encodes to 0..=255, plus a half, ready to be truncated. Within a tenth of a code.
#[inline(always)]
pub fn encode_8<S: Simd>(linear: F<S>) -> F<S> {
    let linear = linear.clamp(0.0, 1.0);
    let curve = linear.sqrt().polynomial([-9.728_38, 387.083_9, -357.728_55, 518.113_9, -414.088_8, 131.930_42]);
    linear.le(0.003_130_8).select(linear.mul_add(12.92 * 255.0, 0.5), curve)
}

/// Clamps and encodes to 0..=65535, plus a half, ready to be truncated. Within half a code.
#[inline(always)]
pub fn encode_16<S: Simd>(linear: F<S>) -> F<S> {
    let linear = linear.clamp(0.0, 1.0);
    let root = linear.sqrt().sqrt();
    let curve = root.polynomial([-0.061_339_956, 0.162_024_03, 1.255_411_5, -0.577_493_2, 0.289_540_2, -0.068_149_134]);
    linear.le(0.003_130_8).select(linear * 12.92, curve).mul_add(65535.0, 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Isa, dispatch};

    #[test]
    fn every_code_survives_the_round_trip() {
        for isa in Isa::available() {
            dispatch!(isa, simd => {
                for code in 0..=255 {
                    let encoded = f64::from(code) / 255.0;
                    for linear in [F::splat(simd, decode_exact(encoded) as f32), decode(F::splat(simd, encoded as f32))] {
                        assert_eq!(encode_8(linear).to_int().array()[0], code);
                    }
                }
                for code in 0..=65535 {
                    let linear = F::splat(simd, decode_exact(f64::from(code) / 65535.0) as f32);
                    assert_eq!(encode_16(linear).to_int().array()[0], code);
                }
            });
        }
    }
}
