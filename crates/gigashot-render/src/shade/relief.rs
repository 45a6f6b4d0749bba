//! Colour by height: ramps, contour lines, and the dimming of lower floors.

use gigashot_lanes::{F, Simd};

use super::{Run, attributes::Attributes};
use crate::{
    Relief, Style,
    fragments::Surface,
    job::Bin,
    surface::Plane,
    vector::{grey, splat},
};

/// The cosine of the steepest slope that can be walked on: 50 degrees.
const WALKABLE: f32 = 0.643;

/// A surface's height as four things: in contour intervals from a nearby line, as a share of the ramp, above the
/// dimming, and the upward part of its normal.
#[inline(always)]
pub fn heights(bin: Bin<'_, '_>, surface: &Surface) -> Plane {
    let (settings, transform) = (&bin.job.settings, &bin.visibility.drawn[surface.drawn].placed.transform);
    let [point, across, down] = surface.anchored.position();
    let height = settings.up.dot(transform.transform_point3(point) + bin.job.projection.eye);
    let ([low, high], interval) = match &settings.style {
        Style::Relief(relief) => (relief.range, relief.contours.map_or(1.0, |(interval, _)| interval)),
        _ => ([0.0, 1.0], 1.0),
    };
    let scales = [1.0 / interval, 1.0 / (high - low).max(f64::MIN_POSITIVE), 1.0];
    let [lines, share, above] = [height, height - low, height - settings.dim_below.unwrap_or(height)];
    let level = surface.anchored.face_normal(&bin.fragments.normal_matrices[surface.drawn]).dot(settings.up.as_vec3());
    let [across, down] = [across, down].map(|step| {
        let [lines, share, above] = scales.map(|scale| (settings.up.dot(transform.matrix3 * step) * scale) as f32);
        [lines, share, above, 0.0]
    });
    let lines = lines * scales[0];
    [[(lines - lines.round_ties_even()) as f32, (share * scales[1]) as f32, above as f32, level], across, down]
}

impl<S: Simd> Run<'_, '_, S> {
    #[inline(always)]
    pub(super) fn colour_by_height(&mut self, simd: S, relief: &Relief, attributes: &Attributes) {
        let Some(&lowest) = relief.ramp.first() else { return self.fill(splat(simd, [0.0; 3])) };
        for (packet, point) in self.each() {
            let picker = packet.picker(simd);
            let [lines, share, _, level] = picker.values(&attributes.heights, &point.offset);
            let (mut colour, mut place) = (splat(simd, lowest), share * (relief.ramp.len() - 1) as f32);
            for pair in relief.ramp.windows(2) {
                let amount = place.clamp(0.0, 1.0);
                colour = each!(channel in 3 => amount.mul_add(pair[1][channel] - pair[0][channel], colour[channel]));
                place = place - 1.0;
            }
            if let Some(steep) = relief.steep {
                colour =
                    each!(channel in 3 => level.lt(WALKABLE).select(F::splat(simd, steep[channel]), colour[channel]));
            }
            if let Some((_, width)) = relief.contours {
                let (_, [[across, _], [down, _]]) =
                    picker.with_slopes(&attributes.heights, |plane| plane.map(|[a, b, ..]| [a, b]), &point.offset);
                let slope = across.mul_add(across, down * down).sqrt();
                let distance = (lines - lines.round()).abs() / slope.max(1e-30);
                // Lines fade where they would run together. Level ground has none, even at a line's height.
                let room = (slope * (-3.0 * width) + 1.0).clamp(0.0, 1.0) * ((-level + 1.0) * 1e5).clamp(0.0, 1.0);
                let ink = (-distance + (0.5 * width + 0.5)).clamp(0.0, 1.0) * room;
                colour = each!(channel in 3 => colour[channel] * ink.mul_add(-0.7, 1.0));
            }
            point.colour = colour;
        }
    }

    /// Darkens, greys and flattens what lies too low.
    #[inline(always)]
    pub(super) fn dim(&mut self, simd: S, attributes: &Attributes) {
        for (packet, point) in self.each() {
            let is_below = packet.picker(simd).values(&attributes.heights, &point.offset)[2].lt(0.0);
            let (colour, grey) = (point.colour, grey(point.colour));
            point.colour = each!(channel in 3 => is_below.select(colour[channel].lerp(grey, 0.5).mul_add(0.19, 0.03), colour[channel]));
        }
    }
}
