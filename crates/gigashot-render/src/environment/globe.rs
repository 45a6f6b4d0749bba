//! Light by direction as plain numbers, and the work done on it once: resizing, blurring, and finding the sun.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use rayon::prelude::*;

/// An equirectangular picture. The top row looks along +Y, the middle column along +X, and columns turn towards +Z.
#[derive(Clone)]
pub struct Globe {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<Vec3>,
}

impl Globe {
    /// Twice as wide as high, from the radiance in each direction.
    pub fn of(width: usize, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let mut globe = Self { width, height: width / 2, texels: Vec::new() };
        globe.texels = (0..width * width / 2).into_par_iter().map(|texel| radiance(globe.direction(texel))).collect();
        globe
    }

    /// The sine and cosine of a row's angle from the top.
    fn ring(&self, row: usize) -> (f32, f32) {
        libm::sincosf((row as f32 + 0.5) / self.height as f32 * PI)
    }

    fn direction(&self, texel: usize) -> Vec3 {
        let (radius, y) = self.ring(texel / self.width);
        let (z, x) = libm::sincosf((((texel % self.width) as f32 + 0.5) / self.width as f32 - 0.5) * TAU);
        Vec3::new(radius * x, y, radius * z)
    }

    fn solid_angle(&self, row: usize) -> f32 {
        self.ring(row).0 * TAU * PI / (self.width * self.height) as f32
    }

    /// The radiance, averaged over the sphere.
    pub fn mean(&self) -> Vec3 {
        let rows = self.texels.chunks(self.width).enumerate();
        rows.map(|(row, texels)| texels.iter().sum::<Vec3>() * self.solid_angle(row)).sum::<Vec3>() / (2.0 * TAU)
    }

    /// Each texel is the mean of what lies under it.
    pub fn resized(&self, width: usize, height: usize) -> Self {
        let under = |to: usize, old: usize, new: usize| {
            let (start, end) = (to * old, (to + 1) * old);
            let overlap = move |from: usize| end.min((from + 1) * new) - start.max(from * new);
            (start / new..end.div_ceil(new)).map(move |from| (from, overlap(from) as f32 / old as f32))
        };
        let columns: Vec<Vec<_>> = (0..width).map(|column| under(column, self.width, width).collect()).collect();
        let mut texels = vec![Vec3::ZERO; width * height];
        texels.par_chunks_mut(width).enumerate().for_each(|(row, texels)| {
            for (source, share) in under(row, self.height, height) {
                let source = &self.texels[source * self.width..][..self.width];
                for (texel, taps) in texels.iter_mut().zip(&columns) {
                    *texel += taps.iter().map(|&(from, part)| source[from] * part).sum::<Vec3>() * share;
                }
            }
        });
        Self { width, height, texels }
    }

    /// What a GGX lobe mirrors head on (Karis 2013). At a roughness of 1 that is also what matte shows.
    ///
    /// Every pair of texels is weighed, so there is no noise. Turning about the pole changes no weight, so each
    /// serves a whole row.
    pub fn blurred(&self, roughness: f32) -> Self {
        let (width, alpha_2) = (self.width, (roughness * roughness) * (roughness * roughness));
        let lobe = |cosine: f32| {
            let fall = alpha_2 / (1.0 + (alpha_2 - 1.0) * (0.5 + 0.5 * cosine.min(1.0)));
            fall * fall * cosine
        };
        let turns: Vec<_> = (0..=width / 2).map(|step| libm::cosf(step as f32 / width as f32 * TAU)).collect();
        let rings: Vec<_> = (0..self.height).map(|row| self.ring(row)).collect();
        let twice = self.texels.chunks(width).map(|row| row.iter().chain(row).flat_map(Vec3::to_array).collect());
        let twice: Vec<Vec<f32>> = twice.collect();
        let rows = rings.par_iter().flat_map_iter(|&(radius, height)| {
            let (mut sums, mut total) = (vec![0.0; 3 * width], 0.0);
            for (&(other_radius, other_height), row) in rings.iter().zip(&twice) {
                let weights = turns.iter().map(|turn| lobe(radius * other_radius * turn + height * other_height));
                for (step, weight) in weights.take_while(|&weight| weight > 5e-5).enumerate() {
                    let weight = weight * other_radius * if step % (width / 2) == 0 { 0.5 } else { 1.0 };
                    for ((sum, after), before) in sums.iter_mut().zip(&row[3 * step..]).zip(&row[3 * (width - step)..])
                    {
                        *sum += (after + before) * weight;
                    }
                    total += 2.0 * weight;
                }
            }
            (0..width).map(move |column| Vec3::from_slice(&sums[3 * column..]) / total)
        });
        Self { texels: rows.collect(), ..*self }
    }

    /// Takes out a small spot that gives much of the light, and returns its direction and irradiance.
    pub fn take_sun(&mut self) -> Option<(Vec3, Vec3)> {
        /// The cosines of 4 degrees, which holds the sun and its glare, and of 8, which holds the sky around.
        const WITHIN: [f32; 2] = [0.997_56, 0.990_27];
        const LEAST_SHARE: f32 = 0.1;
        let light = |texel: usize| self.texels[texel].element_sum();
        let peak = (0..self.texels.len()).max_by(|&a, &b| light(a).total_cmp(&light(b)))?;
        let (axis, row, rows) = (self.direction(peak), peak / self.width, self.height / 22 + 1);
        let band = row.saturating_sub(rows) * self.width..(row + rows + 1).min(self.height) * self.width;
        let near = band.map(|texel| (texel, self.direction(texel))).filter(|(_, toward)| toward.dot(axis) > WITHIN[1]);
        let (spot, around): (Vec<_>, Vec<_>) = near.partition(|(_, toward)| toward.dot(axis) > WITHIN[0]);
        let sky = around.iter().map(|&(texel, _)| self.texels[texel]).sum::<Vec3>() / around.len().max(1) as f32;
        let (mut toward, mut irradiance) = (Vec3::ZERO, Vec3::ZERO);
        for &(texel, direction) in &spot {
            let excess = (self.texels[texel] - sky).max(Vec3::ZERO) * self.solid_angle(texel / self.width);
            (toward, irradiance) = (toward + direction * excess.element_sum(), irradiance + excess);
        }
        // The corner of a large lamp also stands out from its surroundings, but by far less.
        let is_sun = light(peak) > 20.0 * sky.element_sum()
            && irradiance.element_sum() > LEAST_SHARE * 2.0 * TAU * self.mean().element_sum();
        let toward = toward.try_normalize().filter(|_| is_sun)?;
        spot.iter().for_each(|&(texel, _)| self.texels[texel] = self.texels[texel].min(sky));
        Some((toward, irradiance))
    }
}
