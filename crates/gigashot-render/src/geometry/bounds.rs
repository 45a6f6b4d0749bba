//! Axis-aligned boxes.

use glam::{DVec3, Vec3};

/// A box. The fourth component is padding, so that each end is one register.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: [f32; 4],
    pub high: [f32; 4],
}

impl Bounds {
    pub const EMPTY: Self = Self { low: [f32::MAX; 4], high: [f32::MIN; 4] };

    #[inline(always)]
    pub fn point([x, y, z]: [f32; 3]) -> Self {
        Self { low: [x, y, z, 0.0], high: [x, y, z, 0.0] }
    }

    /// The box around points whose fourth component is padding too.
    #[inline(always)]
    pub fn around(points: &[[f32; 4]]) -> Self {
        // Four boxes at once, since each join must wait for the last.
        let (fours, rest) = points.as_chunks::<4>();
        let grown = |bounds: Self, &point: &[f32; 4]| bounds.join(Self { low: point, high: point });
        let [a, b, c, d] =
            fours.iter().fold([Self::EMPTY; 4], |boxes, four| each!(at in 4 => grown(boxes[at], &four[at])));
        rest.iter().fold(a.join(b).join(c.join(d)), grown)
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Self {
            low: each!(axis in 4 => if self.low[axis] < other.low[axis] { self.low[axis] } else { other.low[axis] }),
            high: each!(axis in 4 => if self.high[axis] > other.high[axis] { self.high[axis] } else { other.high[axis] }),
        }
    }

    /// The part of this box that is in the other, or else the gap between them.
    #[inline(always)]
    pub fn within(self, other: Self) -> Self {
        let Self { low: high, high: low } =
            Self { low: self.high, high: self.low }.join(Self { low: other.high, high: other.low });
        Self { low, high }.join(Self { low: high, high: low })
    }

    #[inline(always)]
    pub fn centre(&self) -> [f32; 3] {
        each!(axis in 3 => 0.5 * self.low[axis] + 0.5 * self.high[axis])
    }

    /// Half of each side, grown to cover the rounding of any `f32` form that is evaluated on the box.
    #[inline(always)]
    pub fn safe_half(&self) -> [f32; 3] {
        each!(axis in 3 => {
            let (low, high) = (self.low[axis], self.high[axis]);
            0.5 * high - 0.5 * low + 1e-6 * low.abs().max(high.abs())
        })
    }

    /// The centre and the safe half sides.
    pub fn extent(&self) -> [DVec3; 2] {
        [self.centre(), self.safe_half()].map(|values| Vec3::from(values).as_dvec3())
    }

    /// Half of the surface area, which is proportional to the chance of being hit.
    #[inline(always)]
    pub fn area(&self) -> f32 {
        let [x, y, z] = each!(axis in 3 => self.high[axis] - self.low[axis]);
        x * y + y * z + z * x
    }
}
