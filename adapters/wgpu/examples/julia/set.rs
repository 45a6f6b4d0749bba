//! A Julia set that changes with time.

use gigashot_wgpu::surface::{F, PixelFunction, Simd};
use libm::{cos, sin};

pub struct Julia {
    pub c: [f32; 2],
}

impl Julia {
    pub fn at(t: f64) -> Self {
        let real = 0.5 + 0.07 * sin(5.0 - 1.2430 * t) - 0.07 * cos(7.0 + 1.3121 * t);
        let imaginary = -0.4 + 0.07 * cos(1.4398 * t) - 0.07 * sin(2.0 - 1.07 * t);
        Self { c: [real as f32, imaginary as f32] }
    }

    /// z = z² + c, on its two parts and their squares. Returns |z|².
    #[inline(always)]
    fn step<S: Simd>(&self, z: &mut [F<S>; 4]) -> F<S> {
        let [x, y, xx, yy] = *z;
        let (x, y) = (xx + self.c[0] - yy, (x + x).mul_add(y, self.c[1]));
        *z = [x, y, x * x, y * y];
        z[2] + z[3]
    }
}

impl PixelFunction for Julia {
    #[inline(always)]
    fn colour<S: Simd>(&self, u: F<S>, v: F<S>) -> [F<S>; 4] {
        let zero = F::splat(u.simd(), 0.0);
        let (x, y) = (u * 2.0 - 1.0, v * 2.0 - 1.0);
        let mut z = [x, y, x * x, y * y];
        // |z|² before and after the last step that counts.
        let (mut before, mut after, mut steps) = (zero, z[2] + z[3], 0);
        // Neighbours mostly escape together, so masks are needed only once the first has.
        while steps < 10 && after.le(5.0).all() {
            (before, after, steps) = (after, self.step(&mut z), steps + 1);
        }
        let mut count = F::splat(u.simd(), steps as f32);
        while steps < 10 && after.le(5.0).any() {
            let is_inside = after.le(5.0);
            (before, after) = (is_inside.select(after, before), is_inside.select(self.step(&mut z), after));
            (count, steps) = (is_inside.select(count + 1.0, count), steps + 1);
        }
        let fraction = after.gt(5.0).select((-before + 5.0) / (after - before), zero);
        let k = -((count + fraction) * (1.0 / 11.0)).min(1.0) + 1.0;
        [k, k * k, zero, zero]
    }
}
