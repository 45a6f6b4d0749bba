//! The steps that find a material's colour and normal at each fragment.

use gigashot_lanes::{F, Simd, outlined};

use super::{Run, attributes::Attributes};
use crate::{
    grid::set_bits,
    material::{Map, Program, Role},
    vector::{choose, dot, inverse_sqrt, normalise, splat},
};

/// Highlights widen with the normals in a pixel, so that none falls between samples and sparkles; but by no more than
/// this in alpha squared (Tokuyoshi and Kaplanyan 2019).
const WIDEST_BLUR: f32 = 0.18;

impl<S: Simd> Run<'_, '_, S> {
    #[inline(never)]
    pub(super) fn read_maps(&mut self, simd: S, program: &Program, attributes: &Attributes) {
        let mut located: Option<(usize, &Map)> = None;
        outlined!(
            simd,
            for (role, map) in program.maps.iter().enumerate() {
                // Under a flat colour the first map is there only for its holes.
                let is_read = role != Role::BaseColour as usize || program.material.flat_colour.is_none();
                let Some(map) = map.as_ref().filter(|_| is_read) else { continue };
                let (texels, sampler) = (&*map.texels, &map.sampler);
                let alike = located.replace((role, map)).filter(|(_, last)| last.lies_like(map));
                // Occlusion often shares its image with metal and roughness.
                if let Some((same, _)) =
                    alike.filter(|(_, last)| role != Role::Normal as usize && std::ptr::eq(&*last.texels, texels))
                {
                    self.points.iter_mut().for_each(|point| point.maps[role] = point.maps[same]);
                    continue;
                }
                if alike.is_none() {
                    for (packet, point) in self.each() {
                        let (uv, slopes) =
                            packet.picker(simd).with_slopes(&attributes.uvs[map.channel], |uv| *uv, &point.offset);
                        point.spot.aim(texels, sampler, (&point.pixel, &point.samples), uv, slopes);
                    }
                    if self.is_trial {
                        self.points.iter_mut().for_each(|point| point.spot.keep_one_probe());
                    }
                    self.reader.clear();
                    self.reader.locate(texels, sampler, self.points.iter().map(|point| &point.spot));
                }
                let next = program.maps[role + 1..].iter().flatten().next();
                let next = next.filter(|next| next.lies_like(map)).map(|next| &*next.texels);
                self.reader.fetch(texels);
                self.reader.read(texels, next, self.points.iter_mut().map(|point| &mut point.maps[role]));
                if role == Role::Normal as usize {
                    self.points.iter_mut().for_each(|point| point.normals_averaged = point.spot.minification());
                }
            }
        )
    }

    #[inline(always)]
    pub(super) fn find_base_colour(&mut self, simd: S, program: &Program, attributes: &Attributes) {
        if let Some(colour) = program.material.flat_colour {
            return self.fill(splat(simd, colour));
        }
        let [red, green, blue, _] = program.material.base_colour;
        for (packet, point) in self.each() {
            point.colour = point.times([red, green, blue], program, Role::BaseColour);
            if program.has_colours {
                let painted = packet.picker(simd).values(&attributes.colours, &point.offset);
                point.colour = each!(channel in 3 => point.colour[channel] * painted[channel].max(0.0));
            }
        }
    }

    #[inline(always)]
    pub(super) fn colour_by_swatch(&mut self, simd: S, program: &Program, attributes: &Attributes) {
        let factor = program.material.base_colour;
        for (packet, point) in self.each() {
            let roots = packet.picker(simd).values(&attributes.colours, &point.offset);
            point.colour = each!(channel in 3 => roots[channel] * roots[channel] * factor[channel]);
        }
    }

    #[inline(always)]
    pub(super) fn find_normals(&mut self, simd: S, program: &Program, attributes: &Attributes) {
        // A bit for each packet that is not one flat surface.
        let mut curved = 0;
        for (at, (packet, point)) in self.each().enumerate() {
            let (picker, first) = (packet.picker(simd), packet.surfaces[0] as usize);
            if picker.is_uniform
                && let Some([normal, tangent]) = attributes.flats[first]
            {
                let normal = each!(axis in 3 => F::splat(simd, normal[axis]));
                point.tangent = each!(axis in 3 => F::splat(simd, tangent[axis]));
                (point.normal, point.smooth_normal) = (normal, normal);
                (point.blur, point.handedness) = (F::splat(simd, 0.0), F::splat(simd, tangent[3]));
                continue;
            }
            let [x, y, z, variance] = picker.values(&attributes.normals, &point.offset);
            // Slopes into the distance go as the square of the stretch.
            let slope = point.offset.stretch * point.offset.stretch;
            (point.normal, point.blur) = ([x, y, z], variance * 0.4 * (slope * slope));
            curved |= 1 << at;
        }
        for at in set_bits(curved) {
            let point = &mut self.points[at];
            let scale = inverse_sqrt(dot(point.normal, point.normal));
            point.normal = each!(axis in 3 => point.normal[axis] * scale);
            point.blur = (point.blur * scale * scale).min(WIDEST_BLUR);
            point.smooth_normal = point.normal;
        }
        if program.tangent_channel.is_none() {
            return;
        }
        for at in set_bits(curved) {
            let (picker, point) = (self.packets[at].picker(simd), &mut self.points[at]);
            let [x, y, z, sign] = picker.values(&attributes.tangents, &point.offset);
            let (normal, tangent) = (point.normal, [x, y, z]);
            let along = -dot(tangent, normal);
            point.tangent = each!(axis in 3 => normal[axis].mul_add(along, tangent[axis]));
            point.handedness = choose(sign.lt(0.0), -1.0, 1.0);
        }
        for at in set_bits(curved) {
            self.points[at].tangent = normalise(self.points[at].tangent);
        }
        if program.map(Role::Normal).is_none() {
            return;
        }
        for point in self.points.iter_mut() {
            point.normal = point.bent(Role::Normal, program.material.normal_scale);
        }
        for point in self.points.iter_mut() {
            // A mip level averages normals, which shortens them by their spread (Toksvig 2005). Eight bits shorten them a little too.
            let [x, y, z] = each!(axis in 3 => point.map(Role::Normal)[axis] - 0.5);
            let shortfall =
                dot([x, y, z], [x, y, z]).mul_add(-4.0, 0.985).clamp(0.0, WIDEST_BLUR) * point.normals_averaged;
            point.blur = shortfall.mul_add(program.material.normal_scale.abs().min(1.0), point.blur);
            point.normal = normalise(point.normal);
        }
    }
}
