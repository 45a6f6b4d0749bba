//! A batch of triangles as the light sees them, and the one test of what they shadow.

use gigashot_lanes::{D, F, Mask, Simd};

use crate::{
    geometry::{Batch, Form},
    grid::{Sixteen, part_has, parts},
    vector::Triple,
};

/// How far a box reaches across the light, and towards it.
#[derive(Clone, Copy)]
pub struct Reach<S: Simd> {
    pub low: [F<S>; 2],
    pub high: Triple<S>,
}

impl<S: Simd> Reach<S> {
    /// Whether anything in this box could shadow anything in one with this centre and these half sides.
    #[inline(always)]
    pub fn may_shadow(&self, [centre, half]: [Triple<S>; 2]) -> Mask<S> {
        let [u, v, w] = each!(axis in 3 => self.high[axis].ge(centre[axis] - half[axis]));
        u & v & w & self.low[0].le(centre[0] + half[0]) & self.low[1].le(centre[1] + half[1])
    }
}

/// The [`Reach`] of 16 boxes.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Reaches([Sixteen<f32>; 5]);

impl Reaches {
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, at: usize, Reach { low, high }: Reach<S>) {
        for (value, stored) in [low[0], low[1], high[0], high[1], high[2]].into_iter().zip(&mut self.0) {
            value.store(stored, at);
        }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize) -> Reach<S> {
        Reach {
            low: each!(axis in 2 => F::load(simd, &self.0[axis], at)),
            high: each!(axis in 3 => F::load(simd, &self.0[2 + axis], at)),
        }
    }

    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, lane: usize) -> Reach<S> {
        Reach {
            low: each!(axis in 2 => F::splat(simd, self.0[axis][lane])),
            high: each!(axis in 3 => F::splat(simd, self.0[2 + axis][lane])),
        }
    }
}

/// The prism behind a triangle: the points where no edge's value and not the plane's is negative.
///
/// An edge's terms are exactly opposite for the two triangles that share it, and both include it, so no light leaks.
#[derive(Clone, Copy)]
pub struct Prism<S: Simd> {
    edges: [Triple<S>; 3],
    plane: [F<S>; 4],
}

impl<S: Simd> Prism<S> {
    #[inline(always)]
    fn values(&self, [u, v, w]: Triple<S>) -> [F<S>; 4] {
        let [a, b, c] =
            each!(edge in 3 => u.mul_add(self.edges[edge][0], v.mul_add(self.edges[edge][1], self.edges[edge][2])));
        [a, b, c, u.mul_add(self.plane[0], v.mul_add(self.plane[1], w.mul_add(self.plane[2], self.plane[3])))]
    }

    #[inline(always)]
    pub fn holds(&self, point: Triple<S>) -> Mask<S> {
        let [a, b, c, d] = self.values(point);
        a.min(b).min(c.min(d)).ge(0.0)
    }

    /// Whether it may hold some of a box, and whether it holds all.
    #[inline(always)]
    pub fn meets(&self, [centre, half]: [Triple<S>; 2]) -> [Mask<S>; 2] {
        let middle = self.values(centre);
        let [a, b, c] =
            each!(edge in 3 => half[0].mul_add(self.edges[edge][0].abs(), half[1] * self.edges[edge][1].abs()));
        let d =
            half[0].mul_add(self.plane[0].abs(), half[1].mul_add(self.plane[1].abs(), half[2] * self.plane[2].abs()));
        let reach = [a, b, c, d];
        let (most, least) = (each!(at in 4 => middle[at] + reach[at]), each!(at in 4 => middle[at] - reach[at]));
        each!(at in 2 => {
            let [a, b, c, d] = [most, least][at];
            a.min(b).min(c.min(d)).ge(0.0)
        })
    }
}

#[derive(Default)]
#[repr(C, align(64))]
pub struct Casters {
    corners: [[Sixteen<f64>; 3]; 3],
    edges: [[Sixteen<f32>; 3]; 3],
    plane: [Sixteen<f32>; 4],
    pub reaches: Reaches,
}

impl Casters {
    /// Brings a batch into the light's space.
    #[inline(always)]
    pub fn place<S: Simd>(&mut self, simd: S, batch: &Batch, axes: &[Form; 3]) {
        for at in parts::<S>().filter(|&at| part_has::<S>(batch.live, at)) {
            let [a, b, c] = each!(corner in 3 => {
                let halves = each!(half in 2 => {
                    let at = at + half * D::<S>::LANES;
                    let point = batch.corner(simd, corner, at);
                    each!(axis in 3 => {
                        let value = axes[axis].at_lanes(point);
                        value.store(&mut self.corners[corner][axis], at);
                        value
                    })
                });
                each!(axis in 3 => F::from_doubles([halves[0][axis], halves[1][axis]]))
            });
            let low = each!(axis in 2 => a[axis].min(b[axis]).min(c[axis]));
            self.reaches.store(at, Reach { low, high: each!(axis in 3 => a[axis].max(b[axis]).max(c[axis])) });
        }
    }

    /// Works out the prisms of the `wanted` lanes, and gives those that are not edge-on to the light.
    #[inline(always)]
    pub fn make_prisms<S: Simd>(&mut self, simd: S, wanted: u32) -> u32 {
        let mut solid = 0;
        for at in parts::<S>().filter(|&at| part_has::<S>(wanted, at)) {
            let [first, second] = each!(half in 2 => {
                let at = at + half * D::<S>::LANES;
                let corners = each!(corner in 3 => each!(axis in 3 => D::load(simd, &self.corners[corner][axis], at)));
                let [ab, ac] = each!(edge in 2 => each!(axis in 3 => corners[edge + 1][axis] - corners[0][axis]));
                let normal = each!(axis in 3 => ab[(axis + 1) % 3] * ac[(axis + 2) % 3] - ab[(axis + 2) % 3] * ac[(axis + 1) % 3]);
                solid |= normal[2].abs().gt(1e-18).bits() << at;
                let sign = normal[2].gt(0.0).select(D::splat(simd, 1.0), D::splat(simd, -1.0));
                let edges = each!(edge in 3 => {
                    let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
                    [(from[1] - to[1]) * sign, (to[0] - from[0]) * sign, (from[0] * to[1] - from[1] * to[0]) * sign]
                });
                let [u, v, w] = each!(axis in 3 => normal[axis] * sign);
                (edges, [-u, -v, -w, u * corners[0][0] + v * corners[0][1] + w * corners[0][2]])
            });
            for edge in 0..3 {
                for term in 0..3 {
                    F::from_doubles([first.0[edge][term], second.0[edge][term]]).store(&mut self.edges[edge][term], at);
                }
            }
            for term in 0..4 {
                F::from_doubles([first.1[term], second.1[term]]).store(&mut self.plane[term], at);
            }
        }
        wanted & solid
    }

    /// A vector of prisms.
    #[inline(always)]
    pub fn prisms<S: Simd>(&self, simd: S, at: usize) -> Prism<S> {
        Prism {
            edges: each!(edge in 3 => each!(term in 3 => F::load(simd, &self.edges[edge][term], at))),
            plane: each!(term in 4 => F::load(simd, &self.plane[term], at)),
        }
    }

    /// One prism in every lane.
    #[inline(always)]
    pub fn prism<S: Simd>(&self, simd: S, lane: usize) -> Prism<S> {
        Prism {
            edges: each!(edge in 3 => each!(term in 3 => F::splat(simd, self.edges[edge][term][lane]))),
            plane: each!(term in 4 => F::splat(simd, self.plane[term][lane])),
        }
    }
}
