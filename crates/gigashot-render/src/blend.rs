//! Lays surfaces that are not opaque over each other, sample by sample, from the farthest to the nearest.
//!
//! Light is blended before it is tone-mapped, as in a camera. Unlit colours and plain backgrounds never are, so each
//! sample keeps the two apart.

use gigashot_lanes::{F, I, Simd, outlined};

use crate::{
    fragments::{Layout, Packet},
    grid::{STAMPS, Sixteen, set_bits},
    job::Job,
    resolve::Film,
    shade::tone,
    vector::{Triple, greatest},
};

/// Light, its share of the sample, exact colour, and the share of each channel behind which there is nothing.
const PLANES: usize = 10;

/// What a packet's fragments give, each part premultiplied.
pub struct Coat<S: Simd> {
    pub light: Triple<S>,
    pub lit: F<S>,
    pub shown: Triple<S>,
    pub bare: Triple<S>,
    /// The share of what lies behind that passes.
    pub through: Triple<S>,
}

impl<S: Simd> Coat<S> {
    /// Thins out all that it gives itself.
    #[inline(always)]
    pub fn scale(&mut self, share: F<S>) {
        self.lit = self.lit * share;
        for part in [&mut self.light, &mut self.shown, &mut self.bare] {
            *part = each!(channel in 3 => part[channel] * share);
        }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Samples([Sixteen<f32>; PLANES]);

/// For each stamp, each of its pixels' samples.
#[derive(Default)]
pub struct Stack {
    samples: Vec<Samples>,
    count: usize,
    is_bottom: bool,
}

impl Stack {
    pub fn open(&mut self, job: &Job<'_>, is_bottom: bool) -> &mut Self {
        (self.count, self.is_bottom) = (job.pattern.count, is_bottom);
        // The bottom layer lets nothing through, but zero times an old infinity would not be zero.
        if is_bottom {
            self.samples.clear();
            self.samples.resize(STAMPS * self.count, Samples::default());
        }
        self
    }

    #[inline(always)]
    pub fn lay<S: Simd>(&mut self, packet: &Packet, Coat { light, lit, shown, bare, through }: Coat<S>) {
        let (simd, [red, green, blue]) = (lit.simd(), through);
        let own = [light[0], light[1], light[2], lit, shown[0], shown[1], shown[2], bare[0], bare[1], bare[2]];
        let through = [red, green, blue, (red + green + blue) * (1.0 / 3.0), red, green, blue, red, green, blue];
        if packet.layout != Layout::Loose {
            for (sample, Samples(planes)) in
                self.samples[packet.stamp() * self.count..][..self.count].iter_mut().enumerate()
            {
                let is_covered = (I::new(simd, packet.coverage) & (1 << sample)).gt(0);
                for (plane, stored) in planes.iter_mut().enumerate() {
                    let old = F::new(simd, *stored);
                    let [own, change] =
                        each!(at in 2 => is_covered.keep([own[plane], through[plane] - 1.0][at].to_bits()).as_float());
                    *stored = old.mul_add(change + 1.0, own).array();
                }
            }
            return;
        }
        let mut arrays = [[[0.0; 16]; 2]; PLANES];
        for (plane, arrays) in arrays.iter_mut().enumerate() {
            *arrays = [own[plane].array(), through[plane].array()];
        }
        for (lane, (&pixel, &coverage)) in packet.pixels.iter().zip(&packet.coverage).enumerate() {
            for sample in set_bits(coverage as u32) {
                let Samples(planes) = &mut self.samples[(pixel as usize >> 4) * self.count + sample];
                for (plane, [own, through]) in planes.iter_mut().zip(&arrays) {
                    plane[pixel as usize & 15] = plane[pixel as usize & 15] * through[lane] + own[lane];
                }
            }
        }
    }

    /// Tone-maps each sample, and averages them onto the film.
    #[inline(never)]
    pub fn resolve<S: Simd>(&self, simd: S, job: &Job<'_>, film: &mut Film) {
        outlined!(simd, {
            for (stamp, samples) in self.samples.chunks(self.count).enumerate() {
                let mut sums = [F::splat(simd, 0.0); 4];
                for Samples(planes) in samples {
                    let [light, shown, bare] =
                        each!(part in 3 => each!(channel in 3 => F::new(simd, planes[[0, 4, 7][part] + channel])));
                    let lit = F::new(simd, planes[3]).clamp(1e-9, 1.0);
                    let (scale, clear) = (lit.recip(), bare[0].min(bare[1]).min(bare[2]));
                    let mapped = tone::map(each!(channel in 3 => light[channel] * scale), job.settings.tone_map);
                    // One alpha cannot tint what will lie behind. This is exact where that turns out to be a middle grey.
                    for channel in 0..3 {
                        sums[channel] = sums[channel]
                            + mapped[channel].mul_add(lit, (bare[channel] - clear).mul_add(0.25, shown[channel]));
                    }
                    sums[3] = sums[3] + (-clear + 1.0).max(greatest(mapped).min(1.0) * lit);
                }
                film.set(stamp, each!(channel in 4 => sums[channel] * (1.0 / self.count as f32)));
            }
        })
    }
}
