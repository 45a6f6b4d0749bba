//! Colours large, smooth parts of surfaces from sixteen shaded places each, and not pixel by pixel.
//!
//! A *wash* is a plane or quadric through those colours, in the sun and in shadow. It is used only if it meets all of
//! them to within a fraction of an 8-bit step, and if the texture, the highlights and the occlusion can have no detail
//! in between. Edges and shadows stay exact to the sample. Deeper formats have no washes.

mod fit;
mod trial;

use gigashot_lanes::{F, I, Simd, outlined};

use self::fit::{Fit, decoded};
use crate::{
    Pass,
    fragments::{Layout, Packet, Tract, Tracts},
    grid::{cells, set_bits, stamp_corner},
    job::{Bin, Job, Purpose},
    material::Role,
    resolve::Film,
    shade::{Attributes, Trial},
    shadow::Darkness,
};

/// A trial costs as much as shading a few stamps, so a tract must show in this many.
pub const LEAST_STAMPS: u32 = 8;

/// How many 8-bit steps a wash may be from a shaded colour: without a texture, and with one's own rounding in it.
const TOLERANCES: [f32; 2] = [0.25, 0.75];

/// The blocks of each quarter of a bin.
const QUARTERS: [u32; 4] = [0x0033, 0x00CC, 0x3300, 0xCC00];

/// One thread's state for this stage, and its result for the last bin.
#[derive(Default)]
pub struct Washes {
    /// Those still to be tried.
    pub waiting: Vec<Tract>,
    /// Those on trial, by material, with a packet and a record for each.
    tried: Vec<Tract>,
    packets: Vec<Packet>,
    trials: Vec<Trial>,
    /// For each claimed tract.
    fits: Vec<Fit>,
}

impl Washes {
    /// Whether a fragment's colour depends on nothing but its place and on one sun's shadow.
    pub fn suit(job: &Job<'_>) -> bool {
        let settings = &job.settings;
        let has_plain_shadows = !settings.shadows
            || job.suns.len() <= 1 && settings.sun_size == 0.0 && (!job.has_veils || job.suns.is_empty());
        let is_plain = settings.dim_below.is_none() && !(settings.fog.is_some() && job.has_alpha());
        job.purpose == Purpose::Picture
            && settings.pass == Pass::Colour
            && job.lamps.is_empty()
            && has_plain_shadows
            && is_plain
    }

    /// Puts the waiting tracts on trial. Gives each material's packets, and their trials in that order.
    #[inline(never)]
    pub fn open_trials<'b, S: Simd>(
        &'b mut self,
        simd: S,
        bin: Bin<'_, 'b>,
        attributes: &Attributes,
    ) -> (impl Iterator<Item = (Option<usize>, &'b [Packet])>, &'b mut [Trial]) {
        self.packets.clear();
        self.trials.clear();
        let surfaces = &bin.fragments.surfaces[..];
        let kind = move |tract: &Tract| (tract.material, surfaces[tract.surface].swatch.is_some());
        self.waiting.sort_by_key(|tract| std::cmp::Reverse(kind(tract)));
        outlined!(simd, {
            while let Some(tract) = self.waiting.pop() {
                let Some(pixels) = trial::places(simd, bin, attributes, &tract) else {
                    divide(&tract, &mut self.waiting);
                    continue;
                };
                self.packets.push(Packet::of_surface(0, Layout::Whole, tract.surface as i32, [0; 16]));
                let is_textured =
                    bin.job.set.programs[tract.material].map(Role::BaseColour).is_some() && !kind(&tract).1;
                self.trials.push(Trial { pixels, tolerance: TOLERANCES[usize::from(is_textured)], ..Trial::default() });
                self.tried.push(tract);
            }
        });
        let mut packets = &self.packets[..];
        let runs = self.tried.chunk_by(move |a, b| kind(a) == kind(b));
        (runs.filter_map(move |run| Some((Some(run[0].material), packets.split_off(..run.len())?))), &mut self.trials)
    }

    /// Fits washes to the shaded trials. A large tract that fails waits again, in parts.
    #[inline(never)]
    pub fn judge<S: Simd>(&mut self, simd: S, tracts: &mut Tracts) {
        self.fits.truncate(tracts.claimed.len());
        outlined!(simd, {
            for (tract, trial) in self.tried.drain(..).zip(&self.trials) {
                match if trial.is_telling {
                    Fit::new(simd, &trial.pixels, &trial.colours, trial.tolerance)
                } else {
                    None
                } {
                    Some(fit) => {
                        self.fits.push(fit);
                        tracts.claim(simd, tract);
                    }
                    None => divide(&tract, &mut self.waiting),
                }
            }
        })
    }

    /// Adds the claimed tracts to the film.
    #[inline(never)]
    pub fn paint<S: Simd>(&self, simd: S, bin: Bin<'_, '_>, darkness: Option<&Darkness>, film: &mut Film) {
        let (tracts, pattern) = (&bin.fragments.tracts, &bin.job.pattern);
        outlined!(simd, {
            for (tract, fit) in tracts.claimed.iter().zip(&self.fits) {
                for block in set_bits(tract.blocks) {
                    let [covered, touched] = darkness.map_or([0; 2], |darkness| darkness.of_block(block));
                    let whole = u32::from(tract.whole[block]);
                    for (cells, is_dark) in [(whole & !(covered | touched), false), (whole & covered, true)] {
                        fill(simd, (fit, is_dark), block, cells, film);
                    }
                    for cell in set_bits(whole & touched & !covered) {
                        let packet = Packet::of_surface(16 * block + cell, Layout::Whole, 0, [pattern.all(); 16]);
                        paint(simd, bin, (fit, &packet), darkness, film);
                    }
                }
                for (stamp, share) in tracts.rim(tract) {
                    paint(simd, bin, (fit, &Packet::of_surface(stamp, Layout::Stamp, 0, *share)), darkness, film);
                }
            }
        })
    }
}

/// Paints the stamps of a block whose bits are set, which are all in the sun or all in shadow.
#[inline(always)]
fn fill<S: Simd>(simd: S, (fit, is_dark): (&Fit, bool), block: usize, stamps: u32, film: &mut Film) {
    let (corner, centres) = (stamp_corner(16 * block), cells(simd, [0; 2], 1));
    let first = each!(axis in 2 => (centres[axis] + corner[axis]).to_float() + 0.5);
    let steps = each!(axis in 2 => cells(simd, [0; 2], 4)[axis].to_float().array());
    for cell in set_bits(stamps) {
        let pixel = each!(axis in 2 => first[axis] + steps[axis][cell]);
        film.set_codes(16 * block + cell, fit.codes(pixel, is_dark));
    }
}

#[inline(always)]
fn paint<S: Simd>(
    simd: S,
    bin: Bin<'_, '_>,
    (fit, packet): (&Fit, &Packet),
    darkness: Option<&Darkness>,
    film: &mut Film,
) {
    let (pixel, samples) = if fit.is_gentle && packet.layout != Layout::Whole {
        let corners = packet.corners(simd);
        (each!(axis in 2 => corners[axis] + 0.5), I::new(simd, packet.coverage).count_ones().to_float())
    } else {
        packet.centroids(simd, &bin.job.pattern)
    };
    let (mut is_dark, mut shadow) = (false, None);
    if let Some(darkness) = darkness
        && let Some(dark) = darkness.of(simd, packet)
    {
        let coverage = I::new(simd, packet.coverage);
        is_dark = (dark & coverage).eq(coverage).all();
        if !is_dark && (dark & coverage).gt(0).any() {
            shadow = Some((dark & coverage).count_ones().to_float() / samples.max(1.0));
        }
    }
    let codes = fit.codes(pixel, is_dark);
    if packet.layout == Layout::Whole && shadow.is_none() {
        return film.set_codes(packet.stamp(), codes);
    }
    let mut colour = decoded(codes);
    if let Some(shadow) = shadow {
        let dark = decoded(fit.codes(pixel, true));
        colour = each!(channel in 3 => colour[channel].lerp(dark[channel], shadow));
    }
    let share = samples * (1.0 / bin.job.pattern.count as f32);
    film.add(packet, [colour[0], colour[1], colour[2], F::splat(simd, 1.0)], share);
}

/// Adds a tract's parts in each quarter of the bin, or else in each block, if they are worth a trial.
#[inline(always)]
fn divide(tract: &Tract, parts: &mut Vec<Tract>) {
    let mut add = |blocks: u32| {
        let part = tract.within(blocks);
        if part.blocks != tract.blocks && part.size() >= 2 * LEAST_STAMPS {
            parts.push(part);
        }
    };
    if QUARTERS.iter().any(|quarter| tract.blocks & !quarter == 0) {
        set_bits(tract.blocks).for_each(|block| add(1 << block));
    } else {
        QUARTERS.into_iter().for_each(add);
    }
}
