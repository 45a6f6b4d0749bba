//! Shadows on loose points.

use gigashot_lanes::{F, I, Mask, Simd, outlined};

use super::{
    Darkness,
    casters::{Casters, Reach},
    order::{Order, Point},
    receivers::{Canvas, Kind, Receiver},
    surfaces::Surfaces,
};
use crate::{
    fragments::{Layout, Packet},
    geometry::Bounds,
    grid::{STAMPS, Sixteen, set_bits},
    job::Bin,
    vector::{Triple, load, splat},
};

/// Up to 16 points that lie together across the light.
#[repr(C, align(64))]
struct Bundle {
    points: [Sixteen<f32>; 3],
    /// Sixteen times the pixel, plus the sample.
    origins: Sixteen<i32>,
}

/// Up to 16 bundles that lie together.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Cloud {
    /// Each bundle's box. Only its side farthest from the light need stay true, since prisms reach on for ever.
    centres: [Sixteen<f32>; 3],
    halves: [Sixteen<f32>; 3],
    bundles: Sixteen<u32>,
    /// For each bundle, a bit for each point, and for each that is still lit.
    used: Sixteen<u16>,
    lit: Sixteen<u16>,
}

impl Cloud {
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S) -> [Triple<S>; 2] {
        [load(simd, &self.centres), load(simd, &self.halves)]
    }

    #[inline(always)]
    fn set_box(&mut self, lane: usize, bounds: Bounds) {
        let (centre, half) = (bounds.centre(), bounds.safe_half());
        for axis in 0..3 {
            (self.centres[axis][lane], self.halves[axis][lane]) = (centre[axis], half[axis]);
        }
    }
}

#[derive(Default)]
pub struct Clouds {
    clouds: Vec<Cloud>,
    bundles: Vec<Bundle>,
    /// Room for every sample, and for a vector more. A point's last component is its origin.
    pool: Vec<Point>,
    order: Order,
    /// The packets of loose surfaces that have washes.
    washed: Vec<Packet>,
}

impl Clouds {
    pub fn clear(&mut self) {
        self.clouds.clear();
    }

    /// Makes receivers of the samples whose surfaces are loose.
    #[inline(never)]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        bin: Bin<'_, '_>,
        surfaces: &Surfaces,
        is_loose: &[u8],
        receivers: &mut Vec<Receiver>,
    ) {
        let count = outlined!(simd, self.fill_pool(simd, bin, surfaces, is_loose));
        self.order.sort(simd, &mut self.pool, count);
        outlined!(simd, self.bundle(simd, receivers));
    }

    /// Gives the number of points.
    #[inline(always)]
    fn fill_pool<S: Simd>(&mut self, simd: S, bin: Bin<'_, '_>, surfaces: &Surfaces, is_loose: &[u8]) -> usize {
        let (pattern, mut count) = (&bin.job.pattern, 0);
        self.pool.resize(16 * STAMPS * pattern.count + 16, [0.0; 4]);
        let tracts = &bin.fragments.tracts;
        let loose_tracts = tracts.claimed.iter().filter(|tract| is_loose[tract.surface] != 0);
        self.washed.clear();
        loose_tracts.for_each(|tract| self.washed.extend(tracts.packets(tract, pattern.all())));
        for packet in bin.fragments.queues()[1..].iter().flat_map(|queue| &queue.packets).chain(&self.washed) {
            if packet.layout == Layout::Whole && is_loose[packet.surfaces[0] as usize] == 0 {
                continue;
            }
            let is_loose = I::new(simd, packet.surfaces).gather(is_loose).gt(0);
            if !is_loose.any() {
                continue;
            }
            let picked = surfaces.pick(simd, bin, packet);
            let coverage = (is_loose & picked.faces_light).keep(I::new(simd, packet.coverage));
            let origins = (I::new(simd, packet.pixels) << 4).to_float();
            for sample in 0..pattern.count {
                let [u, v, w] = picked.point(each!(axis in 2 => pattern.offsets[axis][sample]));
                let (used, room) = ((coverage & (1 << sample)).gt(0).bits(), &mut self.pool[count..count + 16]);
                let mut next = 0;
                for (lane, point) in F::to_quads([u, v, w, origins + f32::from(sample as u8)]).into_iter().enumerate() {
                    room[next & 15] = point;
                    next += used as usize >> lane & 1;
                }
                count += next;
            }
        }
        count
    }

    #[inline(always)]
    fn bundle<S: Simd>(&mut self, simd: S, receivers: &mut Vec<Receiver>) {
        self.bundles.clear();
        for runs in self.order.runs.chunk_by(|_, next| !next.starts_family).flat_map(|family| family.chunks(16)) {
            let (mut cloud, mut all) = (Cloud::default(), Bounds::EMPTY);
            for (lane, run) in runs.iter().enumerate().take(16) {
                let (sixteen, last) = (&self.pool[run.points.start..][..16], run.points.len() - 1);
                let [u, v, w, origins] = F::from_quads(
                    simd,
                    #[inline(always)]
                    |lane| sixteen[lane],
                );
                let bounds = Bounds::around(&std::array::from_fn::<_, 16, _>(|lane| sixteen[lane.min(last)]));
                cloud.set_box(lane, bounds);
                (cloud.bundles[lane], cloud.lit[lane], all) =
                    (self.bundles.len() as u32, u16::MAX >> (15 - last), all.join(bounds));
                self.bundles
                    .push(Bundle { points: [u.array(), v.array(), w.array()], origins: origins.to_int().array() });
            }
            receivers.push(Receiver::new(all, (1 << runs.len()) - 1, Kind::Cloud(self.clouds.len() as u16)));
            self.clouds.push(Cloud { used: cloud.lit, ..cloud });
        }
    }

    /// A bit for each of a cloud's bundles that something in a box could shadow.
    #[inline(always)]
    pub fn within_reach<S: Simd>(&self, cloud: u16, reach: &Reach<S>) -> u32 {
        reach.may_shadow(self.clouds[usize::from(cloud)].boxes(reach.low[0].simd())).bits()
    }

    /// Tests a cloud's points against the casters whose bits are set.
    #[inline(always)]
    pub fn darken<S: Simd>(
        &mut self,
        simd: S,
        cloud: u16,
        (casters, mut wanted): (&Casters, u32),
        Canvas { holes, .. }: &mut Canvas<'_, '_>,
        Receiver { extent, alive, .. }: &mut Receiver,
    ) {
        let cloud = &mut self.clouds[usize::from(cloud)];
        // Testing a box against prisms pays only if it may spare several tests.
        if wanted.count_ones() > 2 {
            wanted &= casters.prisms(simd).may_hold(each!(end in 2 => splat(simd, extent[end]))).bits();
        }
        // For each bundle, a bit for each caster that may shadow some of it.
        let (boxes, mut near) = (cloud.boxes(simd), I::splat(simd, 0));
        for caster in set_bits(wanted) {
            let mut reaches = casters.reaches.splat(simd, caster).may_shadow(boxes);
            if (*alive & reaches.bits()).count_ones() > 2 {
                reaches = reaches & casters.prism(simd, caster).may_hold(boxes);
            }
            near = near | reaches.keep(I::splat(simd, 1 << caster));
        }
        let (reached, near) = (*alive & near.gt(0).bits(), near.array());
        for lane in set_bits(reached) {
            let (points, mut lit) =
                (load(simd, &self.bundles[cloud.bundles[lane] as usize].points), u32::from(cloud.lit[lane]));
            for caster in set_bits(near[lane] as u32) {
                let mut dark = lit & casters.prism(simd, caster).holds(points).bits();
                if holes.may_exist() && dark != 0 {
                    dark &= holes.is_solid(caster, [points[0], points[1]]).bits();
                }
                lit &= !dark;
            }
            (cloud.lit[lane], *alive) = (lit as u16, *alive & !(u32::from(lit == 0) << lane));
            // What stays lit is often far nearer the light, and then escapes all the casters in between.
            let lowest = Mask::from_bits(simd, lit).select(points[2], F::splat(simd, 1e30)).least();
            (cloud.centres[2][lane], cloud.halves[2][lane]) = (lowest, 1e-6 * lowest.abs());
        }
    }

    /// Marks the samples whose points are no longer lit.
    #[inline(always)]
    pub fn finish(&self, darkness: &mut Darkness) {
        for cloud in &self.clouds {
            for lane in 0..16 {
                for point in set_bits((cloud.used[lane] ^ cloud.lit[lane]).into()) {
                    let origin = self.bundles[cloud.bundles[lane] as usize].origins[point] as usize;
                    darkness.stamp(origin >> 8)[origin >> 4 & 15] |= 1 << (origin & 15);
                }
            }
        }
    }
}
