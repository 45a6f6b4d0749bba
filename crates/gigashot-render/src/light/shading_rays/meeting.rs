//! What a batch of triangles does to the rays that pass near it.

use std::sync::LazyLock;

use gigashot_lanes::{F, I, Mask, Simd, outlined};

use super::{Aim, Fan, Owner, ShadingRays};
use crate::{
    curves::cos_turns,
    grid::set_bits,
    material::{Clarity, Program},
    trace::{Beam, Crossing, Targets},
    vector::{Length, load, splat, store},
};

/// Points on a soft sun's disc, in fours that lie together. Each fragment turns them by an angle of its own.
static DISC: LazyLock<Vec<[f32; 2]>> = LazyLock::new(|| {
    let spiral = (0..64).map(|point| (((point as f32 + 0.5) / 64.0).sqrt(), (point as f32 * 0.618_034).fract()));
    let mut points: Vec<_> = spiral.collect();
    points.chunks_mut(16).for_each(|ring| ring.sort_by(|a, b| a.1.total_cmp(&b.1)));
    let place = |(radius, turns): (f32, f32)| {
        <[f32; 2]>::from(libm::sincosf(turns * std::f32::consts::TAU)).map(|part| part * radius)
    };
    points.into_iter().map(place).collect()
});

impl ShadingRays {
    #[inline(never)]
    pub(super) fn meet<S: Simd>(
        &mut self,
        simd: S,
        targets: &mut Targets<'_>,
        (beams, list): (&mut [Beam], usize),
        listed: &[u32],
    ) {
        let program = targets.program();
        let is_opaque = self.is_layer || program.clarity == Clarity::Opaque;
        outlined!(simd, {
            let even_alpha = program.even_alpha.filter(|_| !is_opaque);
            for &beam in listed {
                let (owner, beam) = (&mut self.owners[list][beam as usize], &mut beams[beam as usize]);
                if beam.is_stopped() {
                    continue;
                }
                let (near, across) = targets.near(simd, beam);
                // Thinner beams would pass through those too.
                owner.patience = owner.patience.saturating_sub(u32::from(across == 0) + (near & !across).count_ones());
                let Owner { fan, lanes, patience } = *owner;
                if patience == 0 {
                    beam.stop();
                    continue;
                }
                let is_soft = self.is_soft(&self.fans[fan]);
                for triangle in set_bits(near) {
                    if let (Some(alpha), true) = (even_alpha, across >> triangle & 1 != 0 && self.fans[fan].grazed == 0)
                    {
                        for sample in 0..self.count {
                            self.tint(
                                fan,
                                sample,
                                Mask::from_bits(simd, lanes).keep(F::splat(simd, alpha).to_bits()).as_float(),
                                program,
                            );
                        }
                        continue;
                    }
                    let (first, second) = if is_soft && is_opaque {
                        self.eclipse(simd, (targets, triangle), fan, lanes);
                        (-1, -1)
                    } else {
                        self.cross(simd, (targets, triangle), fan, lanes);
                        if is_soft { (-1, -1) } else { ((1 << self.count) - 1, 0) }
                    };
                    let dark = &self.fans[fan].dark;
                    if lanes & !(I::new(simd, dark[0]).eq(first) & I::new(simd, dark[1]).eq(second)).bits() == 0 {
                        beam.stop();
                        break;
                    }
                }
            }
        })
    }

    /// Stops or tints each sample's ray that passes through a triangle.
    #[inline(always)]
    fn cross<S: Simd>(&mut self, simd: S, (targets, triangle): (&mut Targets<'_>, usize), fan: usize, lanes: u32) {
        let (number, program) = (fan, targets.program());
        let is_opaque = self.is_layer || program.clarity == Clarity::Opaque;
        for sample in 0..self.count {
            let fan = &mut self.fans[number];
            let place = load(simd, &self.samples[self.starts[fan.start].samples + sample]);
            let step = match fan.aim {
                // Not quite there, since lamps are set into ceilings.
                Aim::Lamp(lamp) => each!(axis in 3 => (-place[axis] + lamp[axis]) * 0.9995),
                Aim::Sun(step) => splat(simd, step.into()),
            };
            let crossing = targets.seen_from(place, Some(triangle));
            let (is_hit, [height, approach]) = crossing.hit(step, if is_opaque { 1e-5 } else { 0.0 });
            let mut is_hit = is_hit & fan.counts(&crossing, lanes);
            if !is_hit.any() {
                continue;
            }
            let mut alpha = F::splat(simd, 1.0);
            if program.is_cut_out {
                let share = height / approach;
                let (found, is_solid) =
                    targets.alpha(triangle, each!(axis in 3 => step[axis].mul_add(share, place[axis])));
                if program.is_blended() && !is_opaque {
                    alpha = found.clamp(0.0, 1.0)
                } else {
                    is_hit = is_hit & is_solid
                }
            }
            if is_opaque {
                fan.dark[0] = (I::new(simd, fan.dark[0]) | is_hit.keep(I::splat(simd, 1 << sample))).array();
                continue;
            }
            self.tint(number, sample, is_hit.keep(alpha.to_bits()).as_float(), program);
        }
    }

    /// Passes one sample's rays through so much of a material.
    #[inline(always)]
    fn tint<S: Simd>(&mut self, fan: usize, sample: usize, alpha: F<S>, program: &Program) {
        let first = *self.fans[fan].tints.get_or_insert(self.tints.len());
        if first == self.tints.len() {
            self.tints.resize(first + self.count, [[1.0; 16]; 3]);
        }
        let (tint, simd) = (&mut self.tints[first + sample], alpha.simd());
        *tint =
            store(each!(channel in 3 => F::new(simd, tint[channel]) * alpha.mul_add(program.tint[channel] - 1.0, 1.0)));
    }

    /// Stops the rays to each point of a soft sun that a triangle hides.
    #[inline(never)]
    fn eclipse<S: Simd>(&mut self, simd: S, (targets, triangle): (&mut Targets<'_>, usize), fan: usize, lanes: u32) {
        let fan = &mut self.fans[fan];
        let (start, Aim::Sun(step)) = (&self.starts[fan.start], fan.aim) else { return };
        outlined!(simd, {
            let (place, toward) = (load(simd, &start.middle), step.unit());
            let crossing = targets.seen_from(place, Some(triangle));
            let (first, second) = toward.any_orthonormal_pair();
            let axes = [toward, first * self.spread, second * self.spread];
            let [middle, first, second] = each!(at in 3 => crossing.terms(splat(simd, axes[at].into())));
            let reach = each!(edge in 3 => first[edge].mul_add(first[edge], second[edge] * second[edge]).sqrt());
            let [most, least] = each!(end in 2 => {
                let [a, b, c] = each!(edge in 3 => reach[edge].mul_add([1.0, -1.0][end], middle[edge]));
                a.min(b).min(c).ge(0.0)
            });
            let is_near = most & crossing.is_clear & fan.counts(&crossing, lanes);
            let is_cut_out = targets.program().is_cut_out;
            if !is_near.any() || !is_cut_out && (least | !is_near).all() {
                fan.dark =
                    each!(word in 2 => (I::new(simd, fan.dark[word]) | is_near.keep(I::splat(simd, -1))).array());
                return;
            }
            let [cos, sin] = each!(at in 2 => cos_turns(F::new(simd, start.turns) - [0.0, 0.25][at]));
            let across = each!(term in 4 => first[term].mul_add(cos, second[term] * sin));
            let along = each!(term in 4 => second[term].mul_add(cos, -(first[term] * sin)));
            for (word, points) in fan.dark.iter_mut().zip(DISC.chunks(32)) {
                let mut dark = I::new(simd, *word);
                for (four, points) in points.chunks(4).enumerate() {
                    let mut hidden = I::splat(simd, 0);
                    for (point, &[x, y]) in points.iter().enumerate() {
                        let [a, b, c] =
                            each!(edge in 3 => across[edge].mul_add(x, along[edge].mul_add(y, middle[edge])).to_bits());
                        hidden = hidden | ((a | b | c) >> 31 ^ -1) & (1 << (4 * four + point));
                    }
                    hidden = is_near.keep(hidden) & (dark ^ -1);
                    // One look at the holes serves all four.
                    if is_cut_out && !hidden.eq(0).all() {
                        let [x, y] = points[1];
                        let share = crossing.height() / across[3].mul_add(x, along[3].mul_add(y, middle[3])).max(1e-9);
                        let [u, v] = [cos.mul_add(x, sin * -y), sin.mul_add(x, cos * y)];
                        let way = each!(axis in 3 => u.mul_add(axes[1][axis], v.mul_add(axes[2][axis], axes[0][axis])));
                        hidden = targets
                            .alpha(triangle, each!(axis in 3 => way[axis].mul_add(share, place[axis])))
                            .1
                            .keep(hidden);
                    }
                    dark = dark | hidden;
                }
                *word = dark.array();
            }
        })
    }
}

impl Fan {
    /// Those of `lanes` for which a triangle counts.
    #[inline(always)]
    fn counts<S: Simd>(&self, crossing: &Crossing<S>, lanes: u32) -> Mask<S> {
        let comes_out = if self.grazed == 0 { 0 } else { self.grazed & crossing.side.gt(0.0).bits() };
        Mask::from_bits(crossing.side.simd(), lanes & !comes_out)
    }
}
