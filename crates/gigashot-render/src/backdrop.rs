//! What shows through rough or thick glass, which reads pixels far from its own.
//!
//! The backdrop is the same view without the nearest such glass, in plain light, at every halving of the image's
//! size. Its pages are drawn when first read.

use std::sync::Arc;

use gigashot_image::PixelFormat;
use gigashot_lanes::{F, I, Simd};
use rayon::prelude::*;

use crate::{
    Background, Settings, ToneMap,
    grid::{BIN, set_bits},
    job::{Job, Purpose, Set},
    pages::{Pages, after},
    painter::BinPainter,
    projection::Projection,
};

/// Pages overlap by a texel, so that a bilinear read stays within one.
const STRIDE: i32 = BIN as i32 - 1;
/// A page takes 80 KiB.
const PAGES: usize = 192;
/// The pages that each thread keeps at hand.
const AT_HAND: usize = 32;
/// The pages that a thread may make while it waits for one.
const AHEAD: usize = 8;

/// The level, column and row.
type Key = [i32; 3];

struct Page {
    /// Premultiplied.
    colours: Vec<[f32; 4]>,
    /// The bits of the distance of what is opaque.
    distances: Vec<i32>,
}

pub struct Backdrop<'a> {
    levels: Vec<Job<'a>>,
    pages: Pages<Key, Page>,
}

impl<'a> Backdrop<'a> {
    pub fn new(set: &Set<'a>, settings: &Settings, projection: &Projection, probe_pitch: u32) -> Self {
        let (tone_map, background) = (ToneMap::Linear, Background::Colour([0; 4]));
        let settings = Settings { tone_map, background, dim_below: None, fog: None, ..settings.clone() };
        let coarsest = (projection.size[0].max(projection.size[1]) / 16).max(1).ilog2();
        let level = |level: u32| {
            let (projection, pitch) = (projection.coarser(f64::from(1 << level), 0.0), (probe_pitch >> level).max(4));
            Job::new(set.clone(), Purpose::Backdrop, settings.clone(), projection, pitch)
        };
        Self { levels: (0..=coarsest).into_par_iter().map(level).collect(), pages: Pages::new(PAGES) }
    }
}

/// One thread's way to the backdrop.
#[derive(Default)]
pub struct Viewer<'a> {
    painters: Vec<Option<BinPainter<'a>>>,
    at_hand: [Option<(Key, Arc<Page>)>; AT_HAND],
}

impl<'a> Viewer<'a> {
    /// The premultiplied colour and the distance at points of the full image, each from its own level.
    #[inline(always)]
    pub fn read<S: Simd>(&mut self, backdrop: &'a Backdrop<'a>, pixel: [F<S>; 2], level: F<S>) -> ([F<S>; 4], F<S>) {
        let (simd, size) = (level.simd(), backdrop.levels[0].projection.size);
        let level = level.clamp(0.0, (backdrop.levels.len() - 1) as f32).to_int();
        let scale = ((-level + 127) << 23).as_float();
        let [(column, x, right), (row, y, below)] = each!(axis in 2 => {
            let place = pixel[axis].min(size[axis] as f32).mul_add(scale, -0.5).max(0.0);
            let (texel, page) = (place.to_int(), ((place.floor() + 0.5) * (1.0 / STRIDE as f32)).to_int());
            (page, texel - page * STRIDE, place - texel.to_float())
        });
        let (zero, first, mut left) = (F::splat(simd, 0.0), y * BIN as i32 + x, 0xFFFF);
        let (mut colour, mut distance) = ([zero; 4], zero);
        while let Some(lane) = set_bits(left).next() {
            let key = [level.array()[lane], column.array()[lane], row.array()[lane]];
            let (page, is_here) = (self.page(backdrop, key), level.eq(key[0]) & column.eq(key[1]) & row.eq(key[2]));
            for line in 0..2 {
                let share = is_here.select(if line == 0 { -below + 1.0 } else { below }, zero);
                let (texels, weights): (I<S>, _) = (first + line * BIN as i32, [share - share * right, share * right]);
                let (indices, distances) = (texels.array(), texels.gather_pairs(&page.distances));
                for step in 0..2 {
                    let read = F::from_quads(
                        simd,
                        #[inline(always)]
                        |lane| page.colours[indices[lane] as usize + step],
                    );
                    colour = each!(channel in 4 => read[channel].mul_add(weights[step], colour[channel]));
                    distance = distances[step].as_float().mul_add(weights[step], distance);
                }
            }
            left &= !is_here.bits();
        }
        (colour, distance)
    }

    #[inline(never)]
    fn page(&mut self, backdrop: &'a Backdrop<'a>, key @ [level, column, row]: Key) -> &Page {
        let at_hand = &mut self.at_hand[(level & 1 | (column & 3) << 1 | (row & 3) << 3) as usize];
        at_hand.take_if(|(held, _)| *held != key);
        let job = &backdrop.levels[level as usize];
        let ahead = after([column as u32, row as u32], job.projection.size.map(|side| side.div_ceil(STRIDE as u32)));
        let ahead = ahead.take(AHEAD).map(|[column, row]| [level, column as i32, row as i32]);
        let draw = |[_, column, row]: Key| {
            self.painters.resize_with(backdrop.levels.len(), || None);
            let painter = self.painters[level as usize].get_or_insert_with(|| BinPainter::new(job));
            let film = painter.render([column, row].map(|page| (page * STRIDE) as u32), PixelFormat::LinearRgbaF32);
            let colours = (0..BIN).flat_map(|y| film.floats(y)).collect();
            let farthest = job.reach(job.projection.forward);
            let distance = |&depth: &f32| {
                if depth > 0.0 { job.projection.distance(depth) } else { 2.0 * farthest - job.zero_distance }
            };
            let distances =
                painter.depths.iter().map(|depth| ((distance(depth) - job.zero_distance) as f32).to_bits() as i32);
            Page { colours, distances: distances.collect() }
        };
        &at_hand.get_or_insert_with(|| (key, backdrop.pages.get(key, ahead, draw))).1
    }
}
