//! Point and spot lights, as `KHR_lights_punctual` defines them.
//!
//! Where there are many, only those that give a fair share of the light at a place are drawn there one by one. The
//! rest are summed, with their shadows, at the probes.

use gigashot_lanes::{F, Simd};
use glam::DVec3;

use crate::{
    Settings,
    grid::Sixteen,
    vector::{Triple, dot, greatest, inverse_sqrt},
};

/// Up to this many are always drawn one by one.
const FEW: usize = 8;
/// A lamp starts to be drawn by itself at this share of all lamplight, and is wholly so at twice that.
pub const FAIR_SHARE: f32 = 1.0 / 32.0;

/// Position, intensity, the cone's axis times its steepness, the cone's offset, and one over the range squared.
const TERMS: usize = 11;

pub struct Lamps {
    /// In sixteens. Spare ones give no light.
    groups: Vec<[Sixteen<f32>; TERMS]>,
    count: usize,
}

/// A lamp in each lane.
pub struct Shining<S: Simd> {
    pub position: Triple<S>,
    pub intensity: Triple<S>,
    axis: Triple<S>,
    offset: F<S>,
    pub closeness: F<S>,
}

impl Lamps {
    /// With positions from `origin`, and exposure included.
    pub fn new(settings: &Settings, origin: DVec3) -> Self {
        let lit: Vec<_> = settings.lamps.iter().filter(|lamp| lamp.intensity != [0.0; 3]).collect();
        let mut groups = vec![[[0.0; 16]; TERMS]; lit.len().div_ceil(16)];
        for (index, lamp) in lit.iter().enumerate() {
            let (axis, offset) = lamp.cone.map_or((DVec3::ZERO, 1.0), |cone| {
                let steepness = 1.0 / (libm::cos(cone.inner) - libm::cos(cone.outer)).max(1e-3);
                (DVec3::from(cone.axis) * -steepness, -libm::cos(cone.outer) * steepness)
            });
            let intensity = DVec3::from(lamp.intensity.map(f64::from)) * f64::from(settings.exposure);
            let vectors = [DVec3::from(lamp.position) - origin, intensity, axis].into_iter().flat_map(|v| v.to_array());
            let terms = vectors.chain([offset, 1.0 / (lamp.range * lamp.range)]);
            groups[index / 16].iter_mut().zip(terms).for_each(|(row, term)| row[index % 16] = term as f32);
        }
        Self { groups, count: lit.len() }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn are_many(&self) -> bool {
        self.count > FEW
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// The position and intensity of one.
    #[inline(always)]
    pub fn one(&self, lamp: usize) -> [glam::Vec3; 2] {
        each!(at in 2 => each!(axis in 3 => self.groups[lamp / 16][3 * at + axis][lamp % 16]).into())
    }

    /// A group's lamps, or one of them in every lane.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, group: usize, only: Option<usize>) -> Shining<S> {
        let mut terms = [F::splat(simd, 0.0); TERMS];
        for (term, row) in terms.iter_mut().zip(&self.groups[group]) {
            *term = match only {
                Some(lane) => F::splat(simd, row[lane]),
                None => F::new(simd, *row),
            };
        }
        let [position, intensity, axis] = each!(at in 3 => each!(axis in 3 => terms[3 * at + axis]));
        Shining { position, intensity, axis, offset: terms[9], closeness: terms[10] }
    }
}

impl<S: Simd> Shining<S> {
    /// Given the way from a point to the lamp: its direction, and the share of the intensity that arrives.
    #[inline(always)]
    pub fn falls(&self, way: Triple<S>) -> (Triple<S>, F<S>) {
        let square = dot(way, way).max(1e-12);
        let scale = inverse_sqrt(square);
        let toward = each!(axis in 3 => way[axis] * scale);
        let (cone, far) = ((dot(self.axis, toward) + self.offset).clamp(0.0, 1.0), square * self.closeness);
        (toward, (-far).mul_add(far, 1.0).max(0.0) * (cone * scale) * (cone * scale))
    }

    /// By which lamps are compared.
    #[inline(always)]
    pub fn strength(&self) -> F<S> {
        greatest(self.intensity)
    }
}

/// How much of a lamp is drawn by itself, given its light at a place and that of all lamps.
#[inline(always)]
pub fn own_part<S: Simd>(light: F<S>, all: F<S>) -> F<S> {
    (light / (all * FAIR_SHARE).max(1e-30) - 1.0).clamp(0.0, 1.0)
}
