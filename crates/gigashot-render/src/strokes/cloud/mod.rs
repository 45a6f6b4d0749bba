//! A mesh's points, sorted under a tree, each with the disc that fills the room around it.

mod fit;
mod groups;

use gigashot_lanes::{F, I, Isa, Simd, dispatch};
use gigashot_scene::Mesh;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use self::groups::Group;
use crate::{
    geometry::{Care, Item, Leaf, Node, Shape},
    vector::{Triple, normalise},
};

/// A disc is one word: from the top, the first 13 bits of its radius less the sign, and two components of its
/// normal, each from 0 to twice this. The three components' sizes sum to 1, and the third is not negative.
const NORMAL_STEPS: i32 = 511;

#[derive(Clone, Copy)]
struct Point {
    position: [f32; 3],
    vertex: u32,
}

pub struct Cloud {
    points: Vec<Point>,
    /// One for each point, and 16 more so that a vector can always be loaded.
    words: Vec<i32>,
    /// Whether the points sample a surface. If not, their discs are empty.
    pub is_surface: bool,
}

/// Sixteen discs in their mesh's space.
pub struct Discs<S: Simd> {
    pub centre: Triple<S>,
    pub normal: Triple<S>,
    pub radius: F<S>,
}

impl Cloud {
    /// The shape of a mesh of points. Its leaves are runs of the sorted points, of more than 16.
    pub fn shape(mesh: &Mesh, is_surface: bool) -> Shape {
        Self::with(mesh, is_surface, Isa::selected().unwrap_or_else(|_| Isa::available()[0]))
    }

    fn with(mesh: &Mesh, is_surface: bool, isa: Isa) -> Shape {
        let (positions, indices) = (&*mesh.positions, mesh.indices());
        let point = |at: usize| {
            let vertex = indices.map_or(at as u32, |indices| indices[at]);
            Point { position: positions[vertex as usize], vertex }
        };
        let mut points: Vec<Point> =
            (0..mesh.corner_count()).into_par_iter().with_min_len(1 << 14).with_max_len(1 << 14).map(point).collect();
        let mut words = vec![0; points.len() + 16];
        let groups: Vec<Group> = groups::divide(&mut points, &mut words, &|points, words| match is_surface {
            true => dispatch!(isa, simd => fit::discs(simd, points, words)),
            false => 0.0,
        });
        let item = |(id, group): (usize, &Group)| Item { bounds: group.bounds, id: id as u32 };
        let mut items: Vec<Item> = groups.par_iter().with_min_len(1 << 12).enumerate().map(item).collect();
        let (root, bounds) = Node::build(&mut items, (1, Care::ByArea), &|_, items| groups[items[0].id as usize].leaf);
        let cloud = Some(Box::new(Self { points, words, is_surface }));
        Shape { root, extent: bounds.extent(), cloud, ..Shape::default() }
    }

    /// The discs of up to 16 points.
    #[inline(always)]
    pub fn discs<S: Simd>(&self, simd: S, part: Leaf) -> Discs<S> {
        let words = I::load(simd, &self.words, part.first as usize);
        let [x, y] = each!(axis in 2 => ((words >> (10 * axis as u32) & 1023) - NORMAL_STEPS).to_float());
        Discs {
            centre: positions(simd, &self.points[part.first as usize..][..part.count as usize]),
            normal: normalise([x, y, -(x.abs() + y.abs()) + NORMAL_STEPS as f32]),
            radius: (words.shr_unsigned(20) << 19).as_float(),
        }
    }

    /// One point's vertex, and its disc's centre, normal and radius.
    #[inline]
    pub fn point(&self, place: u32) -> (usize, DVec3, DVec3, f64) {
        let (Point { position, vertex }, word) = (self.points[place as usize], self.words[place as usize]);
        let [x, y] = each!(axis in 2 => (word >> (10 * axis) & 1023) - NORMAL_STEPS);
        let normal = DVec3::new(x.into(), y.into(), (NORMAL_STEPS - x.abs() - y.abs()).into()).normalize();
        (vertex as usize, Vec3::from(position).as_dvec3(), normal, f32::from_bits(word as u32 >> 20 << 19).into())
    }
}

/// The words of these discs, whose normals may have any length. Radii are rounded up.
#[inline(always)]
fn pack<S: Simd>([x, y, z]: Triple<S>, radius: F<S>) -> I<S> {
    let size = (x.abs() + y.abs() + z.abs()).max(1e-30);
    let (scale, steps) = (z.lt(0.0).select(-size, size).recip(), NORMAL_STEPS as f32);
    let [x, y] = each!(axis in 2 => (([x, y][axis] * scale * steps).round().clamp(-steps, steps) + steps).to_int());
    ((radius.to_bits() + ((1 << 19) - 1)) >> 19) << 20 | y << 10 | x
}

/// The first 16 of some points. Spare lanes repeat the last.
#[inline(always)]
fn positions<S: Simd>(simd: S, points: &[Point]) -> Triple<S> {
    let last = points.len() - 1;
    let [x, y, z, _] = F::from_quads(
        simd,
        #[inline(always)]
        |lane| {
            let Point { position: [x, y, z], vertex } = points[lane.min(last)];
            [x, y, z, f32::from_bits(vertex)]
        },
    );
    [x, y, z]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_fits_the_same_discs() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let positions: Vec<_> = (0..3000).map(|_| [rng.f32(), rng.f32(), 0.1 * rng.f32()]).collect();
        let mesh = Mesh::points(positions, 0);
        let words: Vec<_> =
            Isa::available().into_iter().map(|isa| Cloud::with(&mesh, true, isa).cloud.unwrap().words).collect();
        assert!(words.windows(2).all(|pair| pair[0] == pair[1]));
    }
}
