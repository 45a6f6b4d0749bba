//! What fills a shape: one colour, a gradient or a picture.

use std::sync::Arc;

use gigashot_lanes::{F, I, LANES, Simd};
use glam::{DAffine2, DVec2};

/// Red, green, blue and alpha of [`LANES`] adjacent pixels.
pub type Colours<S> = [F<S>; 4];

/// Gives premultiplied colours.
#[derive(Clone, Debug)]
pub enum Ink {
    Flat([f32; 4]),
    Gradient(Box<Gradient>),
    Picture(Box<Picture>),
}

/// Colours by a number that grows along X, or from circle to circle of a cone.
#[derive(Clone, Debug)]
pub struct Gradient {
    pub from_pixel: DAffine2,
    pub cone: Option<Cone>,
    pub spread: Spread,
    /// At least one, by rising offset. Their alpha is straight.
    pub stops: Vec<(f32, [f32; 4])>,
}

/// Circles from one round the origin, at 0, to one whose centre and radius differ by these, at 1.
#[derive(Clone, Copy, Debug)]
pub struct Cone {
    pub first_radius: f32,
    pub shift: [f32; 2],
    pub growth: f32,
}

/// What lies beyond a gradient's ends.
#[derive(Clone, Copy, Debug)]
pub enum Spread {
    Pad,
    Reflect,
    Repeat,
}

#[derive(Clone, Debug)]
pub struct Picture {
    /// To the bitmap's own pixels.
    pub from_pixel: DAffine2,
    pub bitmap: Arc<Bitmap>,
    pub is_smooth: bool,
}

/// A decoded picture.
#[derive(Clone, Debug)]
pub struct Bitmap {
    /// Width and height, each at least 1.
    pub size: [u32; 2],
    /// sRGB with straight alpha, top row first.
    pub rgba: Vec<u8>,
}

impl Ink {
    /// The colours of the pixels from the one whose centre is `first` to the right.
    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, first: DVec2) -> Colours<S> {
        match self {
            Self::Flat(colour) => flat(simd, *colour),
            Self::Gradient(gradient) => gradient.at(simd, first),
            Self::Picture(picture) => picture.at(simd, first),
        }
    }
}

#[inline(always)]
fn flat<S: Simd>(simd: S, [red, green, blue, alpha]: [f32; 4]) -> Colours<S> {
    [F::splat(simd, red), F::splat(simd, green), F::splat(simd, blue), F::splat(simd, alpha)]
}

/// Where each of the pixels lands.
#[inline(always)]
fn places<S: Simd>(simd: S, transform: &DAffine2, first: DVec2) -> [F<S>; 2] {
    let lanes = F::new(simd, std::array::from_fn(|lane| lane as f32));
    let (start, step) = (transform.transform_point2(first), transform.matrix2.x_axis);
    [lanes * step.x as f32 + start.x as f32, lanes * step.y as f32 + start.y as f32]
}

impl Gradient {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, first: DVec2) -> Colours<S> {
        let [x, y] = places(simd, &self.from_pixel, first);
        let (mut along, mut shown) = (x, F::splat(simd, 1.0));
        if let Some(Cone { first_radius, shift, growth }) = self.cone {
            // The last circle through the point: the greater root of a t² + 2 b t = c that has a radius.
            let a = growth * growth - shift[0] * shift[0] - shift[1] * shift[1];
            let a = if a.abs() < 1e-5 { 1e-5 } else { a };
            let (b, c) =
                (x * shift[0] + y * shift[1] + first_radius * growth, x * x + y * y - first_radius * first_radius);
            let root = (b * b + c * a).sqrt();
            let (near, far) = (b.gt(0.0).select(c / (b + root), (root - b) * (1.0 / a)), (root + b) * (-1.0 / a));
            let (last, other) = (near.max(far), near.min(far));
            along = (last * growth + first_radius).ge(0.0).select(last, other);
            shown = (along * growth + first_radius).ge(0.0).select(shown, F::splat(simd, 0.0));
        }
        let along = match self.spread {
            Spread::Pad => along,
            Spread::Repeat => along - along.floor(),
            Spread::Reflect => (along - (along * 0.5).round() * 2.0).abs(),
        }
        .clamp(0.0, 1.0);
        let (least, greatest) = (along.least(), along.greatest());
        let stops = &self.stops[self.stops.partition_point(|stop| stop.0 <= least).saturating_sub(1)..];
        let mut colours = flat(simd, stops[0].1);
        for ((from, before), (to, after)) in stops.iter().zip(&stops[1..]).take_while(|(stop, _)| stop.0 < greatest) {
            let share = ((along - *from) * (1.0 / (to - from).max(1e-9))).clamp(0.0, 1.0);
            for channel in 0..4 {
                colours[channel] = colours[channel] + share * (after[channel] - before[channel]);
            }
        }
        let alpha = colours[3] * shown;
        [colours[0] * alpha, colours[1] * alpha, colours[2] * alpha, alpha]
    }
}

impl Picture {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, first: DVec2) -> Colours<S> {
        let ([x, y], [width, height]) = (places(simd, &self.from_pixel, first), self.bitmap.size);
        let [x, y] = if self.is_smooth { [x - 0.5, y - 0.5] } else { [x.floor(), y.floor()] };
        let (x, y) = (x.clamp(0.0, (width - 1) as f32), y.clamp(0.0, (height - 1) as f32));
        let (column, row, right, below) = (x.to_int(), y.to_int(), x - x.floor(), y - y.floor());
        let (pixels, mut sum) = (self.bitmap.rgba.as_chunks::<4>().0, flat(simd, [0.0; 4]));
        for (row, upright) in [(row, -below + 1.0), ((row + 1).min(height as i32 - 1), below)] {
            for (column, level) in [(column, -right + 1.0), ((column + 1).min(width as i32 - 1), right)] {
                let (at, mut words) = ((row * width as i32 + column).array(), [0; LANES]);
                words.iter_mut().zip(at).for_each(|(word, at)| *word = i32::from_le_bytes(pixels[at as usize]));
                let words = I::new(simd, words);
                let alpha = words.shr_unsigned(24).to_float() * (1.0 / 255.0) * upright * level;
                for (sum, shift) in sum.iter_mut().zip([0, 8, 16]) {
                    *sum = *sum + (words.shr_unsigned(shift) & 255).to_float() * (1.0 / 255.0) * alpha;
                }
                sum[3] = sum[3] + alpha;
            }
        }
        sum
    }
}

impl Bitmap {
    /// The mean of each 2x2 pixels. An odd last row or column stands for two.
    pub(crate) fn halved(&self) -> Self {
        let ([width, height], pixels) = (self.size.map(|side| side as usize), self.rgba.as_chunks::<4>().0);
        let mean = |x: usize, y: usize| {
            let quad =
                [0, 1, 2, 3].map(|at| pixels[(y + at / 2).min(height - 1) * width + (x + at % 2).min(width - 1)]);
            let alpha: u32 = quad.iter().map(|pixel| u32::from(pixel[3])).sum();
            let sum = |channel| {
                quad.iter().map(|pixel: &[u8; 4]| u32::from(pixel[channel]) * u32::from(pixel[3])).sum::<u32>()
            };
            let [red, green, blue] = [0_usize, 1, 2].map(|channel| ((sum(channel) + alpha / 2) / alpha.max(1)) as u8);
            [red, green, blue, ((alpha + 2) / 4) as u8]
        };
        let rows = (0..height).step_by(2).flat_map(|y| (0..width).step_by(2).flat_map(move |x| mean(x, y)));
        Self { size: self.size.map(|side| side.div_ceil(2)), rgba: rows.collect() }
    }
}
