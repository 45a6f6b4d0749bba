//! Finds the triangles that lie on one even gradient of a palette. Those take their colours from their corners.
//!
//! That spares the texture reads, and far away no other part of the palette bleeds in.

use std::{
    num::NonZeroU32,
    sync::{Arc, OnceLock},
};

use gigashot_lanes::{Isa, dispatch, prefetch};
use gigashot_scene::{Mesh, Sampler, Scene};
use glam::{DVec2, Vec3};

use super::{Channel, Program, Role};
use crate::{Stage, stage::Placed, texture::Texels};

/// Triangles that may be looked at, of the most used meshes first: 12 MiB of answers.
const MOST_TRIANGLES: usize = 1 << 18;
/// Texels that may be looked at if all are: this many, and so many more for each pixel.
const TEXELS: [u64; 2] = [1 << 26, 16];
/// And under any one: a swatch of a palette is no larger.
const MOST_TEXELS: u64 = 1 << 16;

/// At each corner of a triangle, the square root of its linear colour: ten bits a channel, under a one.
#[derive(Clone, Copy)]
pub struct Swatch([NonZeroU32; 3]);

impl Swatch {
    fn new(roots: [Vec3; 3]) -> Self {
        Self(roots.map(|roots| {
            let [red, green, blue] = roots.to_array().map(|root| ((root * 1023.0 + 0.5) as u32).min(1023));
            const { NonZeroU32::new(1 << 30).unwrap() }.saturating_add(red | green << 10 | blue << 20)
        }))
    }

    #[inline(always)]
    pub fn roots(self) -> [Vec3; 3] {
        let root = |corner: usize, channel: usize| (self.0[corner].get() >> (10 * channel) & 1023) as i32 as f32;
        each!(corner in 3 => Vec3::from(each!(channel in 3 => root(corner, channel))) * (1.0 / 1023.0))
    }
}

/// See [`crate::surface::Anchored::fourth`].
type Fourth = Option<[f32; 2]>;

/// What one picture has found out so far. Each answer is a pure result, which the threads share.
#[derive(Default)]
pub struct Swatches {
    /// For each mesh; empty if there is no palette.
    tables: Vec<Option<Box<Table>>>,
}

/// The answers for one mesh.
pub struct Table {
    material: usize,
    palette: (Arc<Texels>, Sampler, Channel),
    most_texels: i32,
    isa: Isa,
    /// For each triangle: by itself, and as the first half of a quadrilateral.
    answers: OnceLock<Box<[[Answer; 2]]>>,
}

/// The bits of the fourth corner that was asked about, and what was found.
type Answer = OnceLock<([u32; 2], Option<Swatch>)>;

impl Swatches {
    pub fn new(stage: &Stage, programs: &[Program], size: [u32; 2], isa: Isa) -> Self {
        if !programs.iter().any(|program| program.has_palette) {
            return Self::default();
        }
        let (meshes, uses, mut total) = (stage.scene().meshes(), &stage.uses, 0);
        let mut chosen =
            Vec::from_iter((0..meshes.len()).filter(|&at| uses[at] > 0 && programs[meshes[at].material].has_palette));
        chosen.sort_by_key(|&at| std::cmp::Reverse(uses[at]));
        chosen.retain(|&at| {
            let fits = total + meshes[at].triangles.len() <= MOST_TRIANGLES;
            total += if fits { meshes[at].triangles.len() } else { 0 };
            fits
        });
        let texels = TEXELS[0] + TEXELS[1] * u64::from(size[0]) * u64::from(size[1]);
        let most_texels = (texels / total.max(1) as u64).min(MOST_TEXELS) as i32;
        let mut tables = Vec::from_iter(meshes.iter().map(|_| None));
        for at in chosen {
            let (material, program) = (meshes[at].material, &programs[meshes[at].material]);
            tables[at] = program.map(Role::BaseColour).map(|map| {
                let palette = (Arc::clone(&map.texels), map.sampler, program.channels[map.channel]);
                Box::new(Table { material, palette, most_texels, isa, answers: OnceLock::new() })
            });
        }
        Self { tables }
    }

    /// For an instance that is drawn as triangles.
    #[inline]
    pub fn of(&self, scene: &Scene, placed: &Placed<'_>) -> Option<&Table> {
        let table = self.tables.get(scene.instances().get(placed.instance as usize)?.mesh)?.as_deref();
        // The ground has an instance's number, but not its mesh.
        table.filter(|table| table.material == placed.mesh.material)
    }
}

impl Table {
    #[inline(always)]
    pub fn prefetch(&self, triangle: u32, fourth: Fourth) {
        let answers = self.answers.get().map_or(&[][..], |answers| answers.as_flattened());
        prefetch(answers, 2 * triangle as usize + usize::from(fourth.is_some()));
    }

    #[inline(always)]
    pub fn swatch(&self, mesh: &Mesh, triangle: u32, fourth: Fourth) -> Option<Swatch> {
        let answers = self.answers.get_or_init(|| mesh.triangles.iter().map(|_| Default::default()).collect());
        let (answer, key) =
            (&answers[triangle as usize][usize::from(fourth.is_some())], fourth.unwrap_or_default().map(f32::to_bits));
        match *answer.get_or_init(|| (key, self.find(mesh, triangle, fourth))) {
            (known, swatch) if known == key => swatch,
            // In another pose it was joined to another triangle.
            _ => self.find(mesh, triangle, fourth),
        }
    }

    #[cold]
    fn find(&self, mesh: &Mesh, triangle: u32, fourth: Fourth) -> Option<Swatch> {
        let (texels, sampler, channel) = &self.palette;
        let uvs = mesh.uvs[channel.uv_set].as_deref()?;
        let [a, b, c] = mesh.triangles[triangle as usize].map(|vertex| channel.apply(uvs[vertex as usize]));
        let weights = DVec2::from(fourth.unwrap_or_default().map(f64::from));
        let d = a + (b - a) * weights.x + (c - a) * weights.y;
        let (low, high) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
        let range = [low, high].map(|end| end.as_vec2().into());
        let gradient = dispatch!(self.isa, simd => texels.gradient(simd, sampler, range, self.most_texels))?;
        let colour = |uv: DVec2| gradient.at(((uv - low) / (high - low).max(DVec2::splat(1e-30))).as_vec2());
        Some(Swatch::new([a, b, c].map(colour)))
    }
}
