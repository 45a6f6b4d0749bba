//! Transcendental functions of lanes, as polynomials: the same bits on every CPU, and good to about 1e-5.

use gigashot_lanes::{F, Simd};

use crate::vector::choose;

#[inline(always)]
pub fn exp2<S: Simd>(power: F<S>) -> F<S> {
    const LN_2: f32 = std::f32::consts::LN_2;
    let power = power.clamp(-100.0, 100.0);
    let whole = power.round();
    let fraction = (power - whole).polynomial([1.0, LN_2, 0.240_226_5, 0.055_504_1, 0.009_618_1, 0.001_333_4]);
    (fraction.to_bits() + (whole.to_int() << 23)).as_float()
}

/// Of a positive number.
#[inline(always)]
pub fn log2<S: Simd>(value: F<S>) -> F<S> {
    let exponent = (value.to_bits() - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = (value.to_bits() - (exponent << 23)).as_float();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    (ratio * ratio).polynomial([2.885_39, 0.961_797, 0.577_078, 0.412_199]).mul_add(ratio, exponent.to_float())
}

/// The cosine of an angle in whole turns.
#[inline(always)]
pub fn cos_turns<S: Simd>(turns: F<S>) -> F<S> {
    let from_zero = -(turns - turns.round()).abs() + 0.25;
    (from_zero * from_zero).polynomial([std::f32::consts::TAU, -41.341_7, 81.605_25, -76.705_86, 42.058_7]) * from_zero
}

/// The angle from the X axis to (x, y) in turns, from -0.5 to 0.5 (Abramowitz and Stegun 4.4.47, about the diagonal).
#[inline(always)]
pub fn atan2_turns<S: Simd>(y: F<S>, x: F<S>) -> F<S> {
    let ratio = (y.abs() - x.abs()) / (y.abs() + x.abs()).max(1e-30);
    let radians = (ratio * ratio).polynomial([0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1]) * ratio;
    let turns = radians.mul_add(1.0 / std::f32::consts::TAU, 0.125);
    x.lt(0.0).select(-turns + 0.5, turns) * choose(y.lt(0.0), -1.0, 1.0)
}

#[cfg(test)]
mod tests {
    use gigashot_lanes::{F, Isa, dispatch};

    use super::*;

    #[test]
    fn curves_agree_with_the_maths_library() {
        dispatch!(Isa::selected().unwrap(), simd => {
            for step in 1..2000 {
                let value = step as f32 / 97.0 - 10.0;
                let (lanes, radians) = (F::splat(simd, value), value * std::f32::consts::TAU);
                let [sin, cos] = [libm::sinf(radians), libm::cosf(radians)];
                let turns = atan2_turns(F::splat(simd, 3.0 * sin), F::splat(simd, 3.0 * cos)).array()[0] - value;
                assert!((exp2(lanes).array()[0] / libm::exp2f(value) - 1.0).abs() < 1e-5);
                assert!((log2(F::splat(simd, libm::exp2f(value))).array()[0] - value).abs() < 1e-5);
                assert!((cos_turns(lanes).array()[0] - cos).abs() < 2e-5);
                assert!((turns - turns.round()).abs() < 1e-5);
            }
        });
    }
}
