//! Traces the rays of a patch of probes.

use gigashot_lanes::{F, Simd, outlined};
use glam::Vec3;

use super::{
    compass::SHUFFLE,
    lamps::own_part,
    probes::{PATCH, Probes, Site},
};
use crate::{
    grid::set_bits,
    job::Job,
    material::{Clarity, Program},
    trace::{Beam, Quest, Targets, Tracer},
    vector::{dot, load, splat},
};

/// The share of the environment's light that arrives, and of the view that is open; the irradiance from faint lamps in
/// red, green and blue; and the light of all lamps, shadows apart.
pub type Findings = [f32; 6];

/// Rays to faint lamps from each probe.
const LAMP_RAYS: usize = 8;

/// What a ray adds to its probe's findings, from the given one on, if nothing stops it.
struct Stake {
    probe: u16,
    first: u8,
    values: [f32; 3],
}

#[derive(Default)]
pub struct Survey {
    beams: Vec<Beam>,
    stakes: Vec<Stake>,
    /// For each ray, the share of its light that glass has let through.
    passed: Vec<f32>,
    /// For each lamp, its light and the cosine.
    lamps: [Vec<f32>; 2],
}

impl Survey {
    #[inline(never)]
    pub fn run<'a, S: Simd>(
        &mut self,
        simd: S,
        job: &'a Job<'a>,
        probes: &Probes,
        sites: &[Site],
        tracer: &mut Tracer<'a>,
    ) -> Vec<Findings> {
        let mut findings = vec![Findings::default(); sites.len()];
        self.beams.clear();
        self.stakes.clear();
        outlined!(simd, {
            for (probe, (site, findings)) in
                sites.iter().zip(&mut findings).enumerate().filter(|(_, (site, _))| site.size > 0.0)
            {
                let turn = SHUFFLE[probe / PATCH as usize % 4 * 4 + probe % 4];
                let start = site.place + site.face * (0.02 * site.size);
                self.aim_around(simd, probes, (probe as u16, site, start), turn, findings);
                if job.lamps.are_many() {
                    self.aim_at_lamps(simd, job, (probe as u16, site, start), turn, findings);
                }
            }
        });
        self.passed.clear();
        self.passed.resize(self.beams.len(), 1.0);
        let meet = &mut |targets: &mut Targets<'a>, beams: &mut [Beam], listed: &[u32]| {
            stop(simd, targets, (beams, &mut self.passed), listed)
        };
        let wants = |program: &Program| program.may_be_solid() || program.clarity >= Clarity::Clear;
        tracer.trace(simd, Quest { job, origin: job.base(), beams: &mut self.beams, wants, meet });
        for ((_, stake), passed) in
            self.beams.iter().zip(&self.stakes).zip(&self.passed).filter(|((beam, _), _)| !beam.is_stopped())
        {
            let sums = &mut findings[usize::from(stake.probe)][usize::from(stake.first)..];
            sums.iter_mut().zip(stake.values).for_each(|(sum, value)| *sum += value * passed);
        }
        findings
    }

    #[inline(always)]
    fn aim_around<S: Simd>(
        &mut self,
        simd: S,
        probes: &Probes,
        (probe, site, start): (u16, &Site, Vec3),
        turn: usize,
        findings: &mut Findings,
    ) {
        let (reach, first, mut all) = (probes.reach[0] + probes.reach[1] * site.size, self.stakes.len(), [0.0; 2]);
        for fan in probes.fans.get(turn).into_iter().flatten() {
            let directions = load(simd, &fan.directions);
            let [cosines, above] = each!(at in 2 => dot(directions, splat(simd, [site.normal, site.face][at].into())));
            for lane in set_bits((cosines.gt(0.08) & above.gt(0.02)).bits()) {
                let [view, light] = each!(at in 2 => fan.weights[at][lane] * cosines.array()[lane]);
                all = [all[0] + light, all[1] + view];
                let direction = Vec3::from(each!(axis in 3 => fan.directions[axis][lane]));
                self.beams.push(Beam::thin(start, direction * (reach * fan.lengths[lane])));
                self.stakes.push(Stake { probe, first: 0, values: [light, view, 0.0] });
            }
        }
        if self.stakes.len() == first {
            findings[..2].fill(1.0);
        }
        let scales = all.map(f32::recip);
        for Stake { values, .. } in &mut self.stakes[first..] {
            *values = [values[0] * scales[0], values[1] * scales[1], 0.0];
        }
    }

    /// Picks among the faint lamps by their light, evenly over each 4x4 probes.
    #[inline(always)]
    fn aim_at_lamps<S: Simd>(
        &mut self,
        simd: S,
        job: &Job<'_>,
        (probe, site, start): (u16, &Site, Vec3),
        turn: usize,
        findings: &mut Findings,
    ) {
        let (groups, [lights, cosines]) = (job.lamps.group_count(), &mut self.lamps);
        lights.resize(16 * groups, 0.0);
        cosines.resize(16 * groups, 0.0);
        let (mut all, mut faint) = (F::splat(simd, 0.0), F::splat(simd, 0.0));
        for group in 0..groups {
            let lamps = job.lamps.load(simd, group, None);
            let (toward, share) = lamps.falls(each!(axis in 3 => lamps.position[axis] - start[axis]));
            (share * lamps.strength()).store(lights, 16 * group);
            dot(toward, splat(simd, site.normal.into())).max(0.0).store(cosines, 16 * group);
            all = share.mul_add(lamps.strength(), all);
        }
        findings[5] = all.array().iter().sum();
        for at in (0..16 * groups).step_by(16) {
            let light = F::load(simd, lights, at);
            let light = (light - light * own_part(light, F::splat(simd, findings[5]))) * F::load(simd, cosines, at);
            light.store(lights, at);
            faint = faint + light;
        }
        let step = faint.array().iter().sum::<f32>() / LAMP_RAYS as f32;
        let mut ahead = step * (turn as f32 + 0.5) / 16.0;
        for (lamp, light) in lights.iter().enumerate() {
            ahead -= light;
            if ahead < 0.0 {
                let (picks, [position, intensity]) =
                    ((-ahead / step).ceil().min(LAMP_RAYS as f32), job.lamps.one(lamp));
                let length = if job.settings.shadows { 0.999 } else { 0.0 };
                ahead += picks * step;
                self.beams.push(Beam::thin(start, (position - start) * length));
                self.stakes.push(Stake {
                    probe,
                    first: 2,
                    values: (intensity * (picks * step / intensity.max_element())).into(),
                });
            }
        }
    }
}

/// Stops or dims the listed rays that meet a target.
#[inline(never)]
fn stop<S: Simd>(simd: S, targets: &mut Targets<'_>, (beams, passed): (&mut [Beam], &mut [f32]), listed: &[u32]) {
    outlined!(simd, {
        let (is_cut_out, tint) = (targets.program().is_cut_out, targets.program().tint.iter().sum::<f32>() / 3.0);
        for &index in listed {
            let beam = &mut beams[index as usize];
            if beam.is_stopped() {
                continue;
            }
            let (is_hit, [height, approach]) =
                targets.seen_from(splat(simd, beam.start), None).hit(splat(simd, beam.step), 1e-5);
            for lane in set_bits(targets.live & is_hit.bits()) {
                let share = height.array()[lane] / approach.array()[lane];
                let point = each!(axis in 3 => beam.start[axis] + beam.step[axis] * share);
                if !is_cut_out || targets.alpha(lane, splat(simd, point)).1.any() {
                    passed[index as usize] *= tint;
                    if tint == 0.0 {
                        beam.stop();
                        break;
                    }
                }
            }
        }
    })
}
