//! The finest level that a picture needs of each texture, from the triangles in view.
//!
//! Reads are held to that level. It depends on the scene and the whole view alone, so the bytes do not depend on the
//! region, the memory allowed, or what earlier pictures left decoded.

use std::collections::BTreeMap;

use gigashot_lanes::{F, I, Isa, LANES, Mask, Simd, dispatch};
use gigashot_scene::{Image, Mesh, Texture};
use rayon::prelude::*;

use super::{
    library::{Key, Uses},
    spot::{Ellipse, detail},
};
use crate::{
    Stage,
    projection::{Projection, Window},
    visibility::Walk,
};

/// A texture with fewer texels, or fewer for each triangle under it, is quicker to keep whole than to think about.
const LEAST_TEXELS: u64 = 1 << 18;
const LEAST_TEXELS_PER_TRIANGLE: u64 = 24;
/// With more texels than this in all, memory matters more, and one for each triangle is enough.
const MANY_TEXELS: u64 = 1 << 27;

/// Scans have slivers whose UVs are noise. Triangles with fewer pixels than this may be left without their level, as
/// long as together they have no more than this share of the mesh's pixels.
const SLIVER_PIXELS: f32 = 4.0;
const SLIVER_SHARE: f32 = 1.0 / 256.0;

/// Triangles in one task.
const PART: usize = 1 << 14;

/// Coarser than any level.
const NONE: usize = 17;

/// The finest level of every texture that is used. It may be past the last.
pub fn finest_levels(stage: &Stage, projection: &Projection, uses: &[Uses], isa: Isa) -> BTreeMap<Key, usize> {
    let (scene, size) = (stage.scene(), projection.size);
    let mut triangles = vec![0; uses.len()];
    for (mesh, copies) in stage.uses.placed(stage.scene()) {
        // Lines and points have no footprint, so they count as too many to look at, and take the finest level.
        triangles[mesh.material] +=
            copies as u64 * if mesh.marks.is_some() { 1 << 30 } else { mesh.triangles.len() as u64 };
    }
    let texels = |image: &Image| image.size().map(u64::from).iter().product::<u64>();
    let are_many = scene.images().iter().map(texels).sum::<u64>() > MANY_TEXELS;
    let per_triangle = if are_many { 1 } else { LEAST_TEXELS_PER_TRIANGLE };
    let mut work = BTreeMap::<Key, u64>::new();
    for (uses, triangles) in uses.iter().zip(triangles) {
        for (texture, content) in uses {
            // A material's maps mostly share one pass.
            let cost =
                if texture.sampler.mip.is_some() { triangles * per_triangle / uses.len() as u64 } else { u64::MAX };
            let work = work.entry(Key::new(texture, *content)).or_insert(LEAST_TEXELS);
            *work = work.saturating_add(cost);
        }
    }
    let mut finest: BTreeMap<_, _> = work
        .into_iter()
        .map(|(key, work)| (key, if work <= texels(&scene.images()[key.image]) { NONE } else { 0 }))
        .collect();
    if finest.values().all(|&level| level == 0) {
        return finest;
    }

    // A material's maps mostly lie alike, and then share one pass.
    let is_open = |&&(texture, content): &&(Texture, _)| finest[&Key::new(&texture, content)] > 0;
    let mappings = |uses: &Uses| {
        let mut mappings = Vec::<(Mapping, Vec<Key>)>::new();
        for (texture, content) in uses.iter().filter(is_open) {
            let size = scene.images()[texture.image].size().map(|side| side as i32);
            let (mapping, key) =
                (Mapping { uv_set: texture.uv_set, transform: texture.transform, size }, Key::new(texture, *content));
            match mappings.iter_mut().find(|(known, _)| *known == mapping) {
                Some((_, keys)) => keys.push(key),
                None => mappings.push((mapping, vec![key])),
            }
        }
        mappings
    };
    let (mappings, mut passes): (Vec<_>, _) = (uses.iter().map(mappings).collect(), Vec::new());
    let mut walk = Walk::new(stage, projection);
    walk.start([0; 2], size);
    dispatch!(isa, simd => while let Some((placed, window)) = walk.next_instance(simd) {
        passes.extend(mappings[placed.mesh.material].iter().map(|mapping| (placed.mesh, window, mapping)));
    });
    let pass = |(mesh, window, (mapping, keys)): (&Mesh, Window, &(Mapping, Vec<Key>))| {
        let count = |triangles| dispatch!(isa, simd => Tally::of(simd, mesh, triangles, &window, size, mapping));
        let tallies: Vec<_> = mesh.triangles.par_chunks(PART).map(count).collect();
        (keys.clone(), Tally::finest_level(&tallies))
    };
    for (keys, level) in passes.into_par_iter().map(pass).collect::<Vec<_>>() {
        keys.iter().for_each(|key| _ = finest.entry(*key).and_modify(|finest| *finest = level.min(*finest)));
    }
    finest
}

/// How a texture lies on a mesh.
#[derive(PartialEq)]
struct Mapping {
    uv_set: usize,
    transform: [[f64; 3]; 2],
    size: [i32; 2],
}

/// What some triangles ask for.
struct Tally {
    /// The pixels of those that ask for each level.
    pixels: [f64; NONE + 1],
    /// The finest level that one too large to skip asks for.
    finest: usize,
}

impl Tally {
    #[inline(always)]
    fn of<S: Simd>(
        simd: S,
        mesh: &Mesh,
        triangles: &[[u32; 3]],
        window: &Window,
        size: [u32; 2],
        mapping: &Mapping,
    ) -> Self {
        let (mut pixels, mut total, mut finest) = ([0.0; NONE + 1], 0.0, NONE);
        let Some(uvs) = mesh.uvs[mapping.uv_set].as_deref() else { return Self { pixels, finest: 0 } };
        for triangles in triangles.chunks(LANES) {
            let (levels, areas, shown) = ask(simd, &mesh.positions, uvs, triangles, window, size, mapping);
            if !shown.any() {
                continue;
            }
            let levels = shown.select(levels.min(NONE as i32), I::splat(simd, NONE as i32));
            finest = finest.min(areas.lt(SLIVER_PIXELS).select(I::splat(simd, NONE as i32), levels).least() as usize);
            for (level, area) in levels.array().into_iter().zip(shown.keep(areas.to_bits()).as_float().array()) {
                (pixels[level as usize], total) = (pixels[level as usize] + f64::from(area), total + f64::from(area));
            }
            // Giving up is always safe.
            if finest == 0 || pixels[0] > 1024.0 && pixels[0] > total / 8.0 {
                return Self { pixels, finest: 0 };
            }
        }
        Self { pixels, finest }
    }

    /// For the parts of one mesh.
    fn finest_level(parts: &[Self]) -> usize {
        let pixels = |level: usize| parts.iter().map(|part| part.pixels[level]).sum::<f64>();
        let finest = parts.iter().map(|part| part.finest).fold(NONE, usize::min);
        let mut spare = (0..=NONE).map(pixels).sum::<f64>() * f64::from(SLIVER_SHARE);
        let runs_out = |level: usize| {
            spare -= pixels(level);
            spare < 0.0
        };
        (0..finest).position(runs_out).unwrap_or(finest)
    }
}

/// For each triangle: the finest level that it reads, its area in pixels, and whether it may show.
#[inline(always)]
fn ask<S: Simd>(
    simd: S,
    positions: &[[f32; 3]],
    uvs: &[[f32; 2]],
    triangles: &[[u32; 3]],
    window: &Window,
    size: [u32; 2],
    mapping: &Mapping,
) -> (I<S>, F<S>, Mask<S>) {
    let vertex = |lane: usize, corner: usize| triangles[lane.min(triangles.len() - 1)][corner] as usize;
    let corners = each!(corner in 3 => F::from_quads(simd, #[inline(always)] |lane| {
        let [x, y, z] = positions[vertex(lane, corner)];
        [x, y, z, 0.0]
    }));
    // Homogeneous pixels: the first corner's, and the change along each edge, which rounding must not swamp.
    let [x, y, w] = each!(at in 3 => {
        let form = [window.x, window.y, window.w][at];
        let slope = form.slope.as_vec3();
        each!(corner in 3 => {
            let [x, y, z] = each!(axis in 3 => if corner == 0 { corners[0][axis] } else { corners[corner][axis] - corners[0][axis] });
            x.mul_add(slope.x, y.mul_add(slope.y, z.mul_add(slope.z, if corner == 0 { form.offset as f32 } else { 0.0 })))
        })
    });
    let mut shown = Mask::from_bits(simd, (1 << triangles.len()) - 1);
    for (place, side) in [(x, size[0]), (y, size[1])] {
        let rest = each!(at in 3 => w[at].mul_add(side as f32, -place[at]));
        shown = shown & range(place)[1].ge(0.0) & range(rest)[1].ge(0.0);
    }
    if !shown.any() {
        return (I::splat(simd, 0), w[0], shown);
    }

    let [first, second] = each!(edge in 2 => {
        let scale = (w[0] * (w[0] + w[edge + 1])).recip();
        each!(axis in 2 => ([x, y][axis][edge + 1] * w[0] - [x, y][axis][0] * w[edge + 1]) * scale)
    });
    let uv_edges = F::from_quads(
        simd,
        #[inline(always)]
        |lane| {
            let [a, b, c] = each!(corner in 3 => uvs[vertex(lane, corner)]);
            [b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]]
        },
    );
    let [along_first, along_second] = each!(edge in 2 => each!(row in 2 => {
        let row = mapping.transform[row];
        uv_edges[2 * edge].mul_add(row[0] as f32, uv_edges[2 * edge + 1] * row[1] as f32)
    }));
    let (doubled, [near, far]) = (first[0] * second[1] - first[1] * second[0], range(w));
    // Perspective makes the near end of a triangle larger than the whole suggests.
    let scale = near * near / (far * far * doubled);
    let slopes = [
        each!(at in 2 => (along_first[at] * second[1] - along_second[at] * first[1]) * scale),
        each!(at in 2 => (along_second[at] * first[0] - along_first[at] * second[0]) * scale),
    ];
    let (levels, is_in_front) = (detail(Ellipse::new(slopes, mapping.size).axes()[1]) >> 8, near.gt(0.0));
    let areas = is_in_front.select((doubled.abs() * 0.5).min(1e12), F::splat(simd, SLIVER_PIXELS));
    (is_in_front.keep(levels), areas, shown)
}

/// The least and greatest at the corners, of a value at the first and its change along each edge.
#[inline(always)]
fn range<S: Simd>([first, a, b]: [F<S>; 3]) -> [F<S>; 2] {
    [first + a.min(b).min(0.0), first + a.max(b).max(0.0)]
}
