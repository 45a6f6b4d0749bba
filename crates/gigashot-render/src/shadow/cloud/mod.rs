//! Shadows on loose points.

mod gather;
mod order;

use gigashot_lanes::{F, I, Mask, Simd};

use self::order::{Order, Point};
use super::{
    Darkness,
    casters::{Casters, Reach},
    receivers::{Canvas, Receiver},
};
use crate::{
    fragments::Packet,
    geometry::Bounds,
    grid::{Sixteen, set_bits},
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
    /// A place for every sample, and one for none. Each 16 are of pixels that lie together. A point's last component is
    /// its origin.
    image: Vec<Point>,
    /// For each 16 of those, a bit for each that is in use.
    used: Vec<u16>,
    /// The points that lie apart from those beside them in the image.
    strays: Vec<Point>,
    order: Order,
    /// The cloud that is being filled, how many bundles it has, and the box around those.
    open: (Cloud, usize, Option<Bounds>),
    /// The packets of loose surfaces that have washes.
    washed: Vec<Packet>,
}

impl Clouds {
    pub fn clear(&mut self) {
        self.clouds.clear();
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
