//! Makes bundles and clouds of the samples of loose surfaces.

use gigashot_lanes::{F, I, Simd, outlined};

use super::{Bundle, Cloud, Clouds, order::Point};
use crate::{
    fragments::{Layout, Packet},
    geometry::Bounds,
    grid::{STAMPS, Sixteen, set_bits},
    job::Bin,
    shadow::{
        receivers::{Kind, Receiver},
        sightlines::Sightlines,
        space::LightSpace,
        surfaces::Surfaces,
    },
};

/// Neighbours in the image make a bundle, and those a cloud, if there are this many of 16;
const FULL: u32 = 13;
/// and if the sides of a bundle's box sum to no more than this many times the spacing of samples.
const WIDEST: f32 = 24.0;

impl Clouds {
    /// Makes receivers of the samples whose surfaces are loose.
    #[inline(never)]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        bin: Bin<'_, '_>,
        (space, surfaces): (&LightSpace, &Surfaces),
        is_loose: &[u8],
        receivers: &mut Vec<Receiver>,
    ) {
        self.bundles.clear();
        outlined!(simd, self.fill_image(simd, bin, (space, surfaces), is_loose));
        outlined!(simd, self.bundle_neighbours(simd, bin.job.pattern.count, receivers));
        let (count, mut strays) = (self.strays.len(), std::mem::take(&mut self.strays));
        strays.extend([[0.0; 4]; 16]);
        self.order.sort(simd, &mut strays, count);
        let runs = std::mem::take(&mut self.order.runs);
        outlined!(simd, {
            for run in &runs {
                if run.starts_family {
                    self.close(receivers);
                }
                let (points, used) = (&strays[run.points.start..][..16], u16::MAX >> (16 - run.points.len()));
                self.add(simd, points, (used, around(points, used)), receivers);
            }
            self.close(receivers);
        });
        (self.strays, self.order.runs) = (strays, runs);
    }

    #[inline(always)]
    fn fill_image<S: Simd>(
        &mut self,
        simd: S,
        bin: Bin<'_, '_>,
        (space, surfaces): (&LightSpace, &Surfaces),
        is_loose: &[u8],
    ) {
        let (pattern, spare) = (&bin.job.pattern, 16 * STAMPS * bin.job.pattern.count);
        self.image.resize(spare + 1, [0.0; 4]);
        self.used.clear();
        self.used.resize(spare / 16, 0);
        let tracts = &bin.fragments.tracts;
        let loose_tracts = tracts.claimed.iter().filter(|tract| is_loose[tract.surface] != 0);
        self.washed.clear();
        loose_tracts.for_each(|tract| self.washed.extend(tracts.packets(tract, pattern.all())));
        let lines = bin.fragments.has_sunlit_sheets.then(|| Sightlines::new(bin, space));
        for packet in bin.fragments.queues()[1..].iter().flat_map(|queue| &queue.packets).chain(&self.washed) {
            if let Some(lines) = lines.as_ref().filter(|_| packet.is_sunlit_sheet) {
                self.used[packet.stamp() * pattern.count..][..pattern.count].fill(u16::MAX);
                place_by_depth(simd, bin, lines, packet, &mut self.image);
                continue;
            }
            if packet.layout == Layout::Whole && is_loose[packet.surfaces[0] as usize] == 0 {
                continue;
            }
            let is_loose = I::new(simd, packet.surfaces).gather(is_loose).gt(0);
            if !is_loose.any() {
                continue;
            }
            let picked = surfaces.pick(simd, bin, packet);
            let coverage = (is_loose & picked.faces_light).keep(I::new(simd, packet.coverage));
            let pixels = I::new(simd, packet.pixels);
            let firsts = first_places(pixels, pattern.count);
            for (first, coverage) in firsts.array().into_iter().zip(coverage.array()) {
                self.used[first as usize / 16] |= (coverage << (first % 16)) as u16;
            }
            for sample in 0..pattern.count {
                let [u, v, w] = picked.point(each!(axis in 2 => pattern.offsets[axis][sample]));
                let places =
                    (coverage & (1 << sample)).gt(0).select(firsts + sample as i32, I::splat(simd, spare as i32));
                let origins = ((pixels << 4) + sample as i32).to_float();
                for (place, point) in places.array().into_iter().zip(F::to_quads([u, v, w, origins])) {
                    self.image[place as usize] = point;
                }
            }
        }
    }

    /// Where a surface is unbroken, neighbours in the image are neighbours for the light too, and need no sorting.
    #[inline(always)]
    fn bundle_neighbours<S: Simd>(&mut self, simd: S, samples: usize, receivers: &mut Vec<Receiver>) {
        let (image, widest) = (std::mem::take(&mut self.image), WIDEST / (samples as f32).sqrt());
        self.strays.clear();
        for (number, family) in image.as_chunks::<16>().0.chunks_exact(16).enumerate() {
            let used: Sixteen<u16> = *self.used[16 * number..].first_chunk().expect("it has as many");
            let (mut boxes, mut tight) = ([Bounds::EMPTY; 16], 0_u32);
            let full = (0..16).fold(0, |full, at| full | u32::from(used[at].count_ones() >= FULL) << at);
            for at in set_bits(if full.count_ones() >= FULL { full } else { 0 }) {
                boxes[at] = around(&family[at], used[at]);
                tight |=
                    u32::from((0..3).map(|axis| boxes[at].high[axis] - boxes[at].low[axis]).sum::<f32>() <= widest)
                        << at;
            }
            let all = set_bits(tight).fold(Bounds::EMPTY, |all, at| all.join(boxes[at]));
            let is_together =
                tight.count_ones() >= FULL && (0..3).all(|axis| all.high[axis] - all.low[axis] <= 2.0 * widest);
            for (at, points) in family.iter().enumerate() {
                if is_together && tight >> at & 1 != 0 {
                    self.add(simd, points, (used[at], boxes[at]), receivers);
                } else {
                    set_bits(used[at].into()).for_each(|lane| self.strays.push(points[lane]));
                }
            }
            self.close(receivers);
        }
        self.image = image;
    }

    /// Adds a bundle to the open cloud.
    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        points: &[Point],
        (used, bounds): (u16, Bounds),
        receivers: &mut Vec<Receiver>,
    ) {
        let [u, v, w, origins] = F::from_quads(
            simd,
            #[inline(always)]
            |lane| points[lane],
        );
        let (cloud, lane, all) = &mut self.open;
        cloud.set_box(*lane, bounds);
        (cloud.bundles[*lane], cloud.lit[*lane]) = (self.bundles.len() as u32, used);
        (*lane, *all) = (*lane + 1, Some(all.unwrap_or(bounds).join(bounds)));
        self.bundles.push(Bundle { points: [u.array(), v.array(), w.array()], origins: origins.to_int().array() });
        if *lane == 16 {
            self.close(receivers);
        }
    }

    #[inline(always)]
    fn close(&mut self, receivers: &mut Vec<Receiver>) {
        if let Some(all) = self.open.2 {
            let (cloud, count, _) = std::mem::take(&mut self.open);
            receivers.push(Receiver::new(all, (1 << count) - 1, Kind::Cloud(self.clouds.len() as u16)));
            self.clouds.push(Cloud { used: cloud.lit, ..cloud });
        }
    }
}

/// Where each pixel's first sample goes in the image. Within a stamp, pixels follow a Morton curve.
#[inline(always)]
fn first_places<S: Simd>(pixels: I<S>, samples: usize) -> I<S> {
    (pixels & !6 | (pixels & 2) << 1 | (pixels & 4) >> 1) << samples.ilog2()
}

/// Puts all samples of a sheet's stamp into the image. Its fragments' surfaces do not hold them all.
#[inline(always)]
fn place_by_depth<S: Simd>(simd: S, bin: Bin<'_, '_>, lines: &Sightlines, packet: &Packet, image: &mut [Point]) {
    let (pattern, pixels, corners) = (&bin.job.pattern, I::new(simd, packet.pixels), packet.corners(simd));
    let firsts = first_places(pixels, pattern.count).array();
    for (sample, row) in bin.visibility.buffer.rows(packet.stamp()).iter().enumerate() {
        let places = each!(axis in 2 => corners[axis] + pattern.offsets[axis][sample & 15]);
        let [u, v, w] = lines.point(places, I::new(simd, row.depths).as_float());
        let origins = ((pixels << 4) + sample as i32).to_float();
        for (first, point) in firsts.into_iter().zip(F::to_quads([u, v, w, origins])) {
            image[first as usize + sample] = point;
        }
    }
}

/// The box around those of 16 points whose bits are set.
#[inline(always)]
fn around(points: &[Point], used: u16) -> Bounds {
    let first = used.trailing_zeros() as usize % 16;
    if used == u16::MAX {
        return Bounds::around(&points[..16]);
    }
    Bounds::around(&std::array::from_fn::<_, 16, _>(|lane| points[if used >> lane & 1 != 0 { lane } else { first }]))
}
