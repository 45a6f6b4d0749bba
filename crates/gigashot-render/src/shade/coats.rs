//! Materials with more than metal and roughness, layered as glTF's extensions say: sheen and then clearcoat over a
//! base that may be anisotropic, iridescent, or let light through.

use std::f32::consts::FRAC_1_PI;

use gigashot_lanes::{F, Simd, outlined};

use super::{
    RUN, Run,
    brdf::{Albedo, DIELECTRIC, Halfway, LEAST_ALPHA, facing, fifth_power},
    iridescence,
    lights::{Reflector, Sky},
    point::Point,
    sheen,
};
use crate::{
    material::{Program, Role},
    vector::{Triple, cross, dot, greatest, inverse_sqrt, normalise},
};

/// Slopes that share a GGX lobe evenly, along one axis and in alphas.
const SLOPES: [f32; 6] = [-1.5, -0.58, -0.17, 0.17, 0.58, 1.5];

/// One point's values. Those of a layer that the material lacks are zero.
#[derive(Clone, Copy)]
struct Values<S: Simd> {
    /// The reflectance head on and at grazing: of the whole, and the greatest of the dielectric's.
    head_on: Triple<S>,
    grazing: F<S>,
    dielectric: [F<S>; 2],
    /// The colour of what is not metal.
    body: Triple<S>,
    metallic: F<S>,
    transmission: F<S>,
    roughness: F<S>,
    /// The way in which the lobe is drawn out, and its alpha that way.
    grain: Triple<S>,
    long_alpha: F<S>,
    sheen: Triple<S>,
    sheen_roughness: F<S>,
    sheen_albedo: F<S>,
    /// The share of light that the clearcoat reflects.
    coat: F<S>,
    coat_roughness: F<S>,
    coat_normal: Triple<S>,
}

struct Coats<S: Simd> {
    values: [Values<S>; RUN],
    is_anisotropic: bool,
    has_sheen: bool,
    has_coat: bool,
    is_glass: bool,
}

impl<S: Simd> Run<'_, '_, S> {
    #[inline(never)]
    pub(super) fn light_coats(&mut self, program: &Program) {
        let layers = program.material.layers();
        outlined!(self.simd, {
            let (zero, none) = (F::splat(self.simd, 0.0), [F::splat(self.simd, 0.0); 3]);
            let values = Values {
                head_on: none,
                grazing: zero,
                dielectric: [zero; 2],
                body: none,
                metallic: zero,
                transmission: zero,
                roughness: zero,
                grain: none,
                long_alpha: zero,
                sheen: none,
                sheen_roughness: zero,
                sheen_albedo: zero,
                coat: zero,
                coat_roughness: zero,
                coat_normal: none,
            };
            let mut coats = Coats {
                values: [values; RUN],
                is_anisotropic: layers.anisotropy.factor > 0.0,
                has_sheen: layers.sheen_colour.factor != [0.0; 3],
                has_coat: layers.clearcoat.factor > 0.0,
                is_glass: layers.transmission.factor > 0.0,
            };
            for (values, point) in coats.values.iter_mut().zip(self.points.iter()) {
                values.read_base(point, program);
                if coats.is_anisotropic {
                    values.read_grain(point, program);
                }
                if coats.has_sheen {
                    values.sheen = point.times(layers.sheen_colour.factor, program, Role::SheenColour);
                    values.sheen_roughness =
                        point.scalar(layers.sheen_roughness.factor, program, Role::SheenRoughness, 0);
                    values.sheen_albedo = sheen::albedo(facing(point.normal, point), values.sheen_roughness);
                }
                if coats.has_coat {
                    values.coat = point.scalar(layers.clearcoat.factor, program, Role::Clearcoat, 0);
                    values.coat_roughness =
                        point.scalar(layers.clearcoat_roughness.factor, program, Role::ClearcoatRoughness, 1);
                    values.coat_normal = match program.map(Role::ClearcoatNormal) {
                        Some(_) => normalise(point.bent(Role::ClearcoatNormal, layers.clearcoat_normal.factor)),
                        None => point.smooth_normal,
                    };
                }
            }
            self.light(&coats);
        })
    }
}

impl<S: Simd> Values<S> {
    #[inline(always)]
    fn read_base(&mut self, point: &Point<S>, program: &Program) {
        let layers = program.material.layers();
        let metallic = point.scalar(program.material.metallic, program, Role::MetalRoughness, 2);
        let amplitude = (layers.ior - 1.0) / (layers.ior + 1.0);
        let tint = point.times(layers.specular_colour.factor, program, Role::SpecularColour);
        let strength = point.scalar(layers.specular.factor, program, Role::Specular, 0);
        let dielectric = each!(channel in 3 => (tint[channel] * (amplitude * amplitude)).min(1.0) * strength);
        self.head_on = each!(channel in 3 => dielectric[channel].lerp(point.colour[channel], metallic));
        (self.grazing, self.dielectric) = (strength.lerp(1.0, metallic), [greatest(dielectric), strength]);
        self.body = each!(channel in 3 => point.colour[channel] * (-metallic + 1.0));
        self.transmission = point.scalar(layers.transmission.factor, program, Role::Transmission, 0);
        (self.roughness, self.metallic) = (point.roughness(program), metallic);
        if layers.iridescence.factor > 0.0 {
            let [thinnest, thickest] = layers.iridescence_thickness.factor;
            let thickness = point.scalar(thickest - thinnest, program, Role::IridescenceThickness, 1) + thinnest;
            let share =
                point.scalar(layers.iridescence.factor, program, Role::Iridescence, 0) * thickness.clamp(0.0, 1.0);
            let cosine = facing(point.normal, point);
            let (film, tilt) = (
                iridescence::reflectance(cosine, layers.iridescence_ior, thickness, self.head_on),
                fifth_power(-cosine + 1.0),
            );
            // As the reflectance head on that would give the same at this angle.
            let film = each!(channel in 3 => ((film[channel] - tilt) / (-tilt + 1.0).max(1e-3)).clamp(0.0, 1.0));
            self.head_on = each!(channel in 3 => self.head_on[channel].lerp(film[channel], share));
            self.dielectric = [self.dielectric[0].lerp(greatest(film), share), strength.lerp(1.0, share)];
            self.grazing = self.grazing.lerp(1.0, share);
        }
    }

    #[inline(always)]
    fn read_grain(&mut self, point: &Point<S>, program: &Program) {
        let layers = program.material.layers();
        let x = point.scalar(2.0, program, Role::Anisotropy, 0) - 1.0;
        let y = if program.map(Role::Anisotropy).is_some() {
            point.map(Role::Anisotropy)[1].mul_add(2.0, -1.0)
        } else {
            x * 0.0
        };
        let (sin, cos) = libm::sincosf(layers.anisotropy_rotation);
        let grain = point.in_world([x.mul_add(cos, y * -sin), x.mul_add(sin, y * cos), x * 0.0]);
        self.grain = normalise(cross(cross(point.normal, grain), point.normal));
        let strength = point.scalar(layers.anisotropy.factor, program, Role::Anisotropy, 2);
        self.long_alpha = (self.roughness * self.roughness).lerp(1.0, strength * strength);
    }

    /// A lobe that is drawn out, as a row of round ones.
    #[inline(never)]
    fn mirrored_along_grain(&self, point: &Point<S>, sky: &Sky<'_>) -> Triple<S> {
        outlined!(self.roughness.simd(), {
            let alpha = self.roughness * self.roughness;
            let reach = self.long_alpha.mul_add(self.long_alpha, -(alpha * alpha)).max(0.0).sqrt();
            let (roughness, zero) = (alpha.max(reach * 0.2).sqrt(), alpha * 0.0);
            let (mut sums, mut total) = ([zero; 3], zero);
            for slope in SLOPES {
                let normal = normalise(each!(axis in 3 => self.grain[axis].mul_add(reach * slope, point.normal[axis])));
                // Facets count by how much of them shows, and not at all if they mirror the surface itself.
                let cosine = facing(normal, point);
                let rise = (dot(normal, point.normal) * cosine).mul_add(2.0, -dot(point.to_eye, point.normal));
                let (weight, light) = (
                    cosine * rise.mul_add(2.0, 0.5).clamp(0.01, 1.0),
                    sky.mirrored(point, normal, cosine, [roughness, self.metallic]),
                );
                (sums, total) = (each!(channel in 3 => light[channel].mul_add(weight, sums[channel])), total + weight);
            }
            each!(channel in 3 => sums[channel] / total)
        })
    }

    /// The anisotropic GGX lobe, times π.
    #[inline(always)]
    fn lobe_along_grain(&self, point: &Point<S>, toward: Triple<S>, halfway: &Halfway<S>) -> F<S> {
        let [long, short] = each!(at in 2 => {
            let alpha = [self.long_alpha, self.roughness * self.roughness][at].max(LEAST_ALPHA);
            alpha.mul_add(alpha, point.blur).sqrt()
        });
        let across = cross(point.normal, self.grain);
        let half = normalise(each!(axis in 3 => toward[axis] + point.to_eye[axis]));
        let squeezed = [dot(half, self.grain) / long, dot(half, across) / short, dot(half, point.normal)];
        let [for_eye, for_light] = each!(at in 2 => {
            let way = [point.to_eye, toward][at];
            let stretched = [dot(way, self.grain) * long, dot(way, across) * short, dot(way, point.normal)];
            dot(stretched, stretched).sqrt()
        });
        let (spread, masking) =
            (dot(squeezed, squeezed), halfway.n_dot_l.mul_add(for_eye, halfway.n_dot_v * for_light));
        (long * short * spread * spread * masking * 2.0).max(1e-20).recip()
    }

    /// What the sheen lets through to the base.
    #[inline(always)]
    fn under_sheen(&self) -> F<S> {
        (-greatest(self.sheen)).mul_add(self.sheen_albedo, 1.0)
    }
}

impl<S: Simd> Reflector<S> for Coats<S> {
    #[inline(always)]
    fn under_sky(&self, at: usize, point: &mut Point<S>, sky: &Sky<'_>) -> Triple<S> {
        let (values, n_dot_v) = (&self.values[at], facing(point.normal, point));
        let (albedo, tilted) = Albedo::new(values.roughness).at(n_dot_v);
        let specular = if self.is_anisotropic {
            values.mirrored_along_grain(point, sky)
        } else {
            sky.mirrored(point, point.normal, n_dot_v, [values.roughness, values.metallic])
        };
        let (diffuse, lost) = (sky.on_matte(point), albedo.recip() - 1.0);
        let [red, green, blue, dielectric] = each!(at in 4 => {
            let (head_on, grazing) = if at < 3 { (values.head_on[at % 3], values.grazing) } else { (values.dielectric[0], values.dielectric[1]) };
            (albedo - tilted).mul_add(head_on, tilted * grazing) * head_on.mul_add(lost, 1.0)
        });
        let entered = each!(channel in 3 => values.body[channel] * (-dielectric + 1.0));
        let mut light = each!(channel in 3 => {
            [red, green, blue][channel].mul_add(specular[channel], entered[channel] * diffuse[channel] * (-values.transmission + 1.0))
        });
        let mut passed = values.transmission;
        if self.has_sheen {
            passed = passed * values.under_sheen();
            light = each!(channel in 3 => (values.sheen[channel] * values.sheen_albedo).mul_add(diffuse[channel], light[channel] * values.under_sheen()));
        }
        if self.has_coat {
            let cosine = facing(values.coat_normal, point);
            let (albedo, tilted) = Albedo::new(values.coat_roughness).at(cosine);
            let reflected = (albedo - tilted).mul_add(DIELECTRIC, tilted) * values.coat;
            let mirrored = sky.mirrored(point, values.coat_normal, cosine, [values.coat_roughness, cosine * 0.0]);
            (light, passed) =
                (each!(channel in 3 => light[channel].lerp(mirrored[channel], reflected)), passed * (-reflected + 1.0));
        }
        point.through = each!(channel in 3 => entered[channel] * passed);
        light
    }

    #[inline(never)]
    fn under_light(&self, at: usize, point: &Point<S>, toward: Triple<S>, share: F<S>) -> Triple<S> {
        outlined!(share.simd(), {
            let (values, halfway) = (&self.values[at], Halfway::new(point.normal, point, toward));
            let lobe = if self.is_anisotropic {
                values.lobe_along_grain(point, toward, &halfway)
            } else {
                halfway.lobe(values.roughness, point.blur)
            };
            let entered = -values.dielectric[0].lerp(values.dielectric[1], halfway.tilt) + 1.0;
            let mut scattered = entered * (-values.transmission + 1.0) * halfway.n_dot_l;
            if self.is_glass {
                // A light behind shines through as its mirror image in the surface would be reflected.
                let behind = dot(point.normal, toward).min(0.0) * -2.0;
                let mirrored = Halfway::new(
                    point.normal,
                    point,
                    each!(axis in 3 => point.normal[axis].mul_add(behind, toward[axis])),
                );
                scattered = (mirrored.lobe(values.roughness, point.blur) * behind * 0.5)
                    .mul_add(values.transmission, scattered);
            }
            let mut light = each!(channel in 3 => {
                let fresnel = values.head_on[channel].lerp(values.grazing, halfway.tilt);
                values.body[channel].mul_add(scattered, fresnel * lobe * halfway.n_dot_l)
            });
            if self.has_sheen {
                let n_dot_h = halfway.along * inverse_sqrt(halfway.length_2);
                let lobe = sheen::lobe([halfway.n_dot_l, halfway.n_dot_v, n_dot_h * n_dot_h], values.sheen_roughness)
                    * halfway.n_dot_l;
                light =
                    each!(channel in 3 => values.sheen[channel].mul_add(lobe, light[channel] * values.under_sheen()));
            }
            if self.has_coat {
                let halfway = Halfway::new(values.coat_normal, point, toward);
                let reflected = fifth_power(-halfway.n_dot_v + 1.0).lerp(1.0, DIELECTRIC) * values.coat;
                let lobe = halfway.lobe(values.coat_roughness, point.blur) * halfway.n_dot_l;
                light = each!(channel in 3 => light[channel].lerp(lobe, reflected));
            }
            each!(channel in 3 => light[channel] * (share * FRAC_1_PI))
        })
    }
}
