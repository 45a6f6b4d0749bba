//! Three-component vectors, mostly one to a lane.

use gigashot_lanes::{F, Mask, Simd};

use crate::grid::Sixteen;

/// X, Y and Z, or red, green and blue.
pub type Triple<S> = [F<S>; 3];

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: [f32; 3]) -> Triple<S> {
    each!(axis in 3 => F::splat(simd, value[axis]))
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[Sixteen<f32>; 3]) -> Triple<S> {
    each!(axis in 3 => F::new(simd, values[axis]))
}

#[inline(always)]
pub fn store<S: Simd>(values: Triple<S>) -> [Sixteen<f32>; 3] {
    each!(axis in 3 => values[axis].array())
}

/// One of two numbers in each lane.
#[inline(always)]
pub fn choose<S: Simd>(mask: Mask<S>, yes: f32, no: f32) -> F<S> {
    let simd = fearless_simd::ExtractToken::token(&mask.0);
    mask.select(F::splat(simd, yes), F::splat(simd, no))
}

#[inline(always)]
pub fn greatest<S: Simd>([a, b, c]: Triple<S>) -> F<S> {
    a.max(b).max(c)
}

/// The luminance of a linear colour.
#[inline(always)]
pub fn grey<S: Simd>(colour: Triple<S>) -> F<S> {
    dot(colour, splat(colour[0].simd(), [0.2126, 0.7152, 0.0722]))
}

#[inline(always)]
pub fn dot<S: Simd>(a: Triple<S>, b: Triple<S>) -> F<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
pub fn cross<S: Simd>(a: Triple<S>, b: Triple<S>) -> Triple<S> {
    each!(axis in 3 => {
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        a[next].mul_add(b[last], -(a[last] * b[next]))
    })
}

/// One over the square root, within 1e-6: an integer guess, and a cubic in what that leaves.
/// The hardware estimate differs between CPUs, and a root and a division take twice as long.
#[inline(always)]
pub fn inverse_sqrt<S: Simd>(value: F<S>) -> F<S> {
    let guess = (-(value.to_bits() >> 1) + 0x5F20_0000).as_float();
    // This lies from 3/4 to 27/32.
    let left = value * guess * guess;
    let [low, high] = [left.mul_add(-3.082_194, 2.452_721), left.mul_add(-0.694_117_07, 2.322_587)];
    (left * left).mul_add(high, low) * guess
}

/// Unit length; a zero vector stays zero.
#[inline(always)]
pub fn normalise<S: Simd>(v: Triple<S>) -> Triple<S> {
    let scale = inverse_sqrt(dot(v, v));
    each!(axis in 3 => v[axis] * scale)
}

/// Lengths for use inside kernels. Those of glam take an SSE square root, which stalls among AVX instructions.
pub trait Length: Sized {
    type Scalar;

    fn size(self) -> Self::Scalar;

    /// Of unit length, or zero if that cannot be.
    fn unit(self) -> Self;
}

macro_rules! length {
    ($vector:ty, $scalar:ty) => {
        impl Length for $vector {
            type Scalar = $scalar;

            #[inline(always)]
            fn size(self) -> $scalar {
                self.length_squared().sqrt()
            }

            #[inline(always)]
            fn unit(self) -> Self {
                let scale = self.size().recip();
                if scale.is_finite() && scale > 0.0 { self * scale } else { Self::ZERO }
            }
        }
    };
}

length!(glam::Vec3, f32);
length!(glam::DVec3, f64);

#[cfg(test)]
mod tests {
    use gigashot_lanes::{F, Isa, dispatch};

    #[test]
    fn inverse_sqrt_is_accurate() {
        dispatch!(Isa::selected().unwrap(), simd => {
            for step in 0..4000 {
                let value = 1.0 + step as f32 / 1000.0;
                let found = f64::from(super::inverse_sqrt(F::splat(simd, value)).array()[0]);
                assert!((found * f64::from(value).sqrt() - 1.0).abs() < 1e-6, "{value}: {found}");
            }
        });
    }
}
