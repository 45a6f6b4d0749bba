//! Straight strokes, gathered until there are 16 to draw.

use gigashot_lanes::{F, Simd, outlined};
use glam::DVec3;

use super::pen::Pen;
use crate::{
    geometry::Form,
    grid::Sixteen,
    projection::Window,
    visibility::{Buffer, Oval, Ovals},
};

/// A column and a row in pixels, and a depth.
pub type Spot = [f32; 3];

/// How a stroke ends: the factor by which its caps are flattened.
#[derive(Clone, Copy)]
pub enum Caps {
    Round = 1,
    Flat = 1 << 12,
}

#[derive(Default)]
pub struct Capsules {
    ovals: Ovals,
    ends: [[Sixteen<f32>; 3]; 2],
    flatness: Sixteen<f32>,
    count: usize,
    pub pen: Pen,
}

impl Capsules {
    /// `owner` is the instance that settles ties, and the index into the drawn ones.
    #[inline(always)]
    pub fn start(&mut self, pen: Pen, owner: (Option<u32>, u32)) {
        (self.pen, (self.ovals.instance, self.ovals.drawn)) = (pen, owner);
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, ends: [Spot; 2], caps: Caps, number: u32, buffer: &mut Buffer) {
        let lane = self.count & 15;
        for (stored, value) in self.ends.as_flattened_mut().iter_mut().zip(ends.as_flattened()) {
            stored[lane] = *value;
        }
        (self.flatness[lane], self.ovals.numbers[lane]) = (caps as i32 as f32, number);
        self.count += 1;
        if self.count == 16 {
            self.finish(simd, buffer);
        }
    }

    /// Draws those that wait.
    #[inline(never)]
    pub fn finish<S: Simd>(&mut self, simd: S, buffer: &mut Buffer) {
        let live = (1 << std::mem::take(&mut self.count)) - 1;
        if live == 0 {
            return;
        }
        outlined!(simd, {
            let [from, to] = each!(end in 2 => each!(axis in 3 => F::new(simd, self.ends[end][axis])));
            let ([factor, term], radius) = (self.pen.pull(), self.pen.radius);
            let [x, y] = each!(axis in 2 => to[axis] - from[axis]);
            let length = x.mul_add(x, y * y).sqrt();
            // One that points at the eye is a dot, at its nearer end.
            let (is_dot, scale) = (length.lt(1e-3), length.max(1e-3).recip());
            let along = each!(axis in 2 => is_dot.select(F::splat(simd, [1.0, 0.0][axis]), [x, y][axis] * scale));
            let [start, end] = each!(end in 2 => [from, to][end][2].mul_add(factor, term));
            let (nearest, flatness) = (start.max(end), F::new(simd, self.flatness) * radius.recip());
            self.ovals.set(&Oval {
                centre: each!(axis in 2 => (from[axis] + to[axis]) * 0.5),
                axes: [[along[0] * flatness, along[1] * flatness], [along[1] / -radius, along[0] / radius]],
                straight: length * 0.5 * flatness,
                reach: each!(axis in 2 => [x, y][axis].abs().mul_add(0.5, radius)),
                depth: (start + end) * 0.5,
                slopes: each!(axis in 2 => along[axis] * (end - start) * scale),
                range: [is_dot.select(nearest, start.min(end)), nearest],
                dome: F::splat(simd, 0.0),
            });
        });
        buffer.draw_ovals(simd, &self.ovals, live);
    }
}

/// The shares of the way along a line between which no plane is negative.
#[inline(always)]
pub fn clip<'a>([from, to]: [DVec3; 2], planes: impl IntoIterator<Item = &'a Form>) -> Option<[f64; 2]> {
    let (mut first, mut last) = (0.0_f64, 1.0_f64);
    for plane in planes {
        let (start, end) = (plane.at(from), plane.at(to));
        match (start < 0.0, end < 0.0) {
            (false, false) => {}
            (true, true) => return None,
            (true, false) => first = first.max(start / (start - end)),
            (false, true) => last = last.min(start / (start - end)),
        }
    }
    (first <= last).then_some([first, last])
}

/// Where the point at this share of the way along a line lands.
#[inline(always)]
pub fn project(window: &Window, [from, to]: [DVec3; 2], share: f64) -> Spot {
    let point = from.lerp(to, share);
    let scale = 1.0 / window.w.at(point);
    each!(axis in 3 => ([&window.x, &window.y, &window.z][axis].at(point) * scale) as f32)
}
