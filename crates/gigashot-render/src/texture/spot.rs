//! The ellipse that a pixel covers in a texture, and the probes that filter it.
//!
//! As in Feline (McCormack and others, 1999), round probes as wide as the ellipse lie in a row along its length.

use gigashot_lanes::{F, I, Simd};
use gigashot_scene::{Sampler, Wrap};

use super::Texels;

/// An ellipse that is longer than this many times its width gets wider probes.
const MOST_PROBES: f32 = 16.0;
/// One that is no longer than this gets a single probe.
const ROUND: f32 = 1.2;
/// The most that probes lie apart, in their own widths, on average over a packet's samples.
const SPACING: f32 = 1.15;

/// Brings a coordinate into 0..=1, NaN included.
#[inline(always)]
pub(super) fn wrap<S: Simd>(coordinate: F<S>, mode: Wrap) -> F<S> {
    match mode {
        Wrap::Repeat => (coordinate - coordinate.floor()).max(0.0),
        Wrap::Mirror => (coordinate * 0.5).round().mul_add(-2.0, coordinate).abs().min(1.0),
        Wrap::Clamp => coordinate.clamp(0.0, 1.0),
    }
}

/// Along one axis, the cell that starts at the nearest texel.
#[inline(always)]
pub(super) fn nearest_place<S: Simd>(wrapped: F<S>, side: F<S>) -> F<S> {
    wrapped.mul_add(side, 1.0).floor().min(side)
}

/// A pixel in texels: the matrix of its slopes times its transpose, whose eigenvalues are the squares of its axes.
#[derive(Clone, Copy)]
pub(super) struct Ellipse<S: Simd> {
    /// The squares of its extents along U and V.
    pub spans: [F<S>; 2],
    skew: F<S>,
}

impl<S: Simd> Ellipse<S> {
    /// `slopes` are the change in U and V with each pixel across and down.
    #[inline(always)]
    pub fn new(slopes: [[F<S>; 2]; 2], size: [i32; 2]) -> Self {
        let [u, v] = each!(at in 2 => each!(axis in 2 => slopes[axis][at] * size[at] as f32));
        let spans = [u[0].mul_add(u[0], u[1] * u[1]), v[0].mul_add(v[0], v[1] * v[1])];
        // Wider than any texture; this also takes the place of NaN.
        const WIDEST: f32 = 1e12;
        let skew = u[0].mul_add(v[0], u[1] * v[1]).clamp(-WIDEST, WIDEST);
        Self { spans: each!(at in 2 => spans[at].min(WIDEST)), skew }
    }

    /// The squares of its length and of its probes' width.
    #[inline(always)]
    pub fn axes(&self) -> [F<S>; 2] {
        let (mean, half) = ((self.spans[0] + self.spans[1]) * 0.5, (self.spans[0] - self.spans[1]) * 0.5);
        let radius = half.mul_add(half, self.skew * self.skew).sqrt();
        let (length, width) = (mean + radius, (mean - radius).max(1.0) * (ROUND * ROUND));
        [length, width.min(length).max(length * (1.0 / (MOST_PROBES * MOST_PROBES))).max(1.0)]
    }
}

/// The level, in 256ths, for probes of this squared width.
///
/// Two levels are blended over only half of the way between them, which saves reads. That half is late, because a
/// bilinear read is wider than its texel.
#[inline(always)]
pub(super) fn detail<S: Simd>(width: F<S>) -> I<S> {
    // A float's bits are its logarithm, to within 0.09.
    let exact = (width.to_bits() - 1.0_f32.to_bits() as i32) >> 16;
    (exact & !255) + (((exact & 255) - 96) << 1).clamp(0, 256)
}

/// A place in a texture, and what a pixel covers around it.
#[derive(Clone, Copy)]
pub struct Spot<S: Simd> {
    pub(super) wrapped: [F<S>; 2],
    /// The square of the pixel's greater extent, in texels.
    pub(super) span: F<S>,
    /// `None` if one probe of the full-size level serves every lane.
    pub(super) probes: Option<Probes<S>>,
}

#[derive(Clone, Copy)]
pub(super) struct Probes<S: Simd> {
    /// Their middle, not wrapped.
    pub uv: [F<S>; 2],
    /// See [`detail`].
    pub detail: I<S>,
    /// The same for every lane. Their number changes how closely they lie, and not how much they blur.
    pub count: i32,
    /// From one to the next.
    pub step: [F<S>; 2],
}

impl<S: Simd> Spot<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { wrapped: [F::splat(simd, 0.0); 2], span: F::splat(simd, 0.0), probes: None }
    }

    /// For where the texture is known to be one gradient, of which all probes' mean is its middle.
    #[inline(always)]
    pub fn keep_one_probe(&mut self) {
        if let Some(probes) = &mut self.probes {
            (probes.count, probes.detail) = (1, probes.detail & !255);
        }
    }

    /// Zero where a pixel is no larger than a texel, rising to one where it spans two.
    #[inline(always)]
    pub fn minification(&self) -> F<S> {
        ((self.span - 1.0) * (1.0 / 3.0)).clamp(0.0, 1.0)
    }

    /// `uv` is that at `pixel`, and `slopes` are its change with each pixel across and down. Each lane stands
    /// for so many `samples`.
    #[inline(always)]
    pub fn aim(
        &mut self,
        texels: &Texels,
        sampler: &Sampler,
        (pixel, samples): (&[F<S>; 2], &F<S>),
        mut uv: [F<S>; 2],
        slopes: [[F<S>; 2]; 2],
    ) {
        let ellipse = Ellipse::new(slopes, texels.size);
        let Ellipse { spans, skew } = ellipse;
        let span = spans[0].max(spans[1]);
        // A fragment at a triangle's edge is shaded off its pixel's centre, so as not to read past its part of an
        // atlas. At one texel a pixel that would mix in the next texel, and the centre is safe.
        let is_one_to_one = (span - 1.0).abs().lt(0.01);
        if is_one_to_one.any() {
            let [x, y] = each!(axis in 2 => pixel[axis].floor() + 0.5 - pixel[axis]);
            uv = each!(at in 2 => is_one_to_one.select(x.mul_add(slopes[0][at], y.mul_add(slopes[1][at], uv[at])), uv[at]));
        }
        (self.wrapped, self.span) = (each!(axis in 2 => wrap(uv[axis], sampler.wrap[axis])), span);
        if sampler.mip.is_none() || texels.finest == 0 && (self.span + skew.abs()).le(ROUND * ROUND).all() {
            self.probes = None;
            return;
        }
        let [length, width] = ellipse.axes();
        let detail = detail(width);
        let (excess, mut count, mut step) = ((length - width).max(0.0), 1, [F::splat(skew.simd(), 0.0); 2]);
        if excess.gt(0.0).any() {
            let ratios = (length / width).min(MOST_PROBES * MOST_PROBES).sqrt();
            count = ((ratios * *samples).sum() / (SPACING * samples.sum())).ceil().max(1.0) as i32;
            // Two are too few to share out between levels without showing steps.
            count += i32::from(count == 2 && (detail & 255).gt(0).any());
            let (is_along_u, rest) = (spans[0].gt(spans[1]), length - spans[0].min(spans[1]));
            let axis = [is_along_u.select(rest, skew), is_along_u.select(skew, rest)];
            // The row adds to one probe's variance what the length has over the width.
            let spread = rest.mul_add(rest, skew * skew).max(1e-6) * (count * count - 1).max(1) as f32;
            let scale = (excess / spread).sqrt();
            step = each!(at in 2 => axis[at] * scale * (1.0 / texels.size[at] as f32));
        }
        self.probes = Some(Probes { uv, detail, count, step });
    }
}
