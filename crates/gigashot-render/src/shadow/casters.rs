//! A batch of triangles or quadrilaterals as the light sees them, and the one test of what they shadow.

use gigashot_lanes::{D, F, Mask, Simd};

use crate::{
    geometry::{Batch, Form},
    grid::{Sixteen, halves},
    vector::{Triple, dot, load, splat},
};

/// Which side of a prism is its plane. The edges come before.
pub const PLANE: usize = 4;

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
    pub fn new<S: Simd>(Reach { low, high }: Reach<S>) -> Self {
        Self([low[0].array(), low[1].array(), high[0].array(), high[1].array(), high[2].array()])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Reach<S> {
        Reach {
            low: each!(axis in 2 => F::new(simd, self.0[axis])),
            high: each!(axis in 3 => F::new(simd, self.0[2 + axis])),
        }
    }

    /// That of all the boxes whose bits are set, in every lane.
    #[inline(always)]
    pub fn around<S: Simd>(&self, simd: S, lanes: u32) -> Reach<S> {
        let (Reach { low, high }, lanes, far) =
            (self.load(simd), Mask::from_bits(simd, lanes), F::splat(simd, f32::MAX));
        Reach {
            low: each!(axis in 2 => F::splat(simd, lanes.select(low[axis].min(far), far).least())),
            high: each!(axis in 3 => F::splat(simd, lanes.select(high[axis].max(-far), -far).greatest())),
        }
    }

    /// The point of one box that is nearest the origin, across the light.
    pub fn nearest_origin(&self, lane: usize) -> [f32; 2] {
        each!(axis in 2 => self.0[axis][lane].max(0.0).min(self.0[2 + axis][lane]))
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
    edges: [Triple<S>; 4],
    plane: [F<S>; 4],
}

impl<S: Simd> Prism<S> {
    /// The value of one side.
    #[inline(always)]
    fn value(&self, side: usize, [u, v, w]: Triple<S>) -> F<S> {
        match self.edges.get(side) {
            Some(edge) => u.mul_add(edge[0], v.mul_add(edge[1], edge[2])),
            None => u.mul_add(self.plane[0], v.mul_add(self.plane[1], w.mul_add(self.plane[2], self.plane[3]))),
        }
    }

    #[inline(always)]
    pub fn holds(&self, point: Triple<S>) -> Mask<S> {
        let [a, b, c, d] = each!(side in 4 => self.value(side, point));
        a.min(b).min(c.min(d)).min(self.value(PLANE, point)).ge(0.0)
    }

    /// Whether it may hold some of a box.
    #[inline(always)]
    pub fn may_hold(&self, [centre, [u, v, w]]: [Triple<S>; 2]) -> Mask<S> {
        let [a, b, c, d] = each!(side in 4 => {
            u.mul_add(self.edges[side][0].abs(), v.mul_add(self.edges[side][1].abs(), self.value(side, centre)))
        });
        let steep = each!(term in 3 => self.plane[term].abs());
        let plane = u.mul_add(steep[0], v.mul_add(steep[1], w.mul_add(steep[2], self.value(PLANE, centre))));
        a.min(b).min(c.min(d)).min(plane).ge(0.0)
    }
}

#[derive(Default)]
#[repr(C, align(64))]
pub struct Casters {
    /// By half, corner, axis and lane.
    exact: [[[[f64; 8]; 3]; 4]; 2],
    /// A triangle repeats its last.
    corners: [[Sixteen<f32>; 3]; 4],
    edges: [[Sixteen<f32>; 3]; 4],
    plane: [Sixteen<f32>; 4],
    pub reaches: Reaches,
    /// What rounding may have taken from a corner's height above any plane.
    slack: Sixteen<f32>,
    has_quads: bool,
}

impl Casters {
    /// Brings a batch into the light's space.
    #[inline(always)]
    pub fn place<S: Simd>(&mut self, simd: S, batch: &Batch, axes: &[Form; 3]) {
        self.has_quads = batch.has_quads;
        let corners = 3 + usize::from(batch.has_quads);
        for half in halves(batch.live) {
            for (corner, exact) in self.exact[half][..corners].iter_mut().enumerate() {
                let point = batch.corner(simd, corner, half);
                *exact = each!(axis in 3 => axes[axis].at_lanes(point).array());
            }
        }
        for (corner, rounded) in self.corners[..corners].iter_mut().enumerate() {
            *rounded = each!(axis in 3 => F::from_doubles(each!(half in 2 => D::new(simd, self.exact[half][corner][axis]))).array());
        }
        if !batch.has_quads {
            self.corners[3] = self.corners[2];
        }
        let [a, b, c, d] = each!(corner in 4 => load(simd, &self.corners[corner]));
        let low = each!(axis in 3 => a[axis].min(b[axis]).min(c[axis].min(d[axis])));
        let high = each!(axis in 3 => a[axis].max(b[axis]).max(c[axis].max(d[axis])));
        self.reaches = Reaches::new(Reach { low: [low[0], low[1]], high });
        self.slack = ((high[0].max(-low[0]) + high[1].max(-low[1]) + high[2].max(-low[2])) * 4e-7).array();
    }

    /// Whether some corner may have a positive height, by this unit normal and offset.
    #[inline(always)]
    pub fn rise_above<S: Simd>(&self, simd: S, [u, v, w, offset]: [f32; 4]) -> Mask<S> {
        let [a, b, c, d] = each!(corner in 4 => dot(load(simd, &self.corners[corner]), splat(simd, [u, v, w])));
        (a.max(b).max(c.max(d)) + F::new(simd, self.slack)).gt(-offset)
    }

    /// Works out the prisms, and gives a bit for each that is not edge-on to the light.
    #[inline(always)]
    pub fn make_prisms<S: Simd>(&mut self, simd: S) -> u32 {
        let mut solid = 0;
        let [first, second] = each!(half in 2 => {
            let corners = each!(corner in 3 => each!(axis in 3 => D::new(simd, self.exact[half][corner][axis])));
            let [ab, ac] = each!(edge in 2 => each!(axis in 3 => corners[edge + 1][axis] - corners[0][axis]));
            let normal = each!(axis in 3 => ab[(axis + 1) % 3] * ac[(axis + 2) % 3] - ab[(axis + 2) % 3] * ac[(axis + 1) % 3]);
            solid |= normal[2].abs().gt(1e-18).bits() << (8 * half);
            let sign = normal[2].gt(0.0).select(D::splat(simd, 1.0), D::splat(simd, -1.0));
            let [u, v, w] = each!(axis in 3 => normal[axis] * sign);
            (sign, [-u, -v, -w, u * corners[0][0] + v * corners[0][1] + w * corners[0][2]])
        });
        self.plane = each!(term in 4 => F::from_doubles([first.1[term], second.1[term]]).array());
        let (sign, corners) = (F::from_doubles([first.0, second.0]), 3 + usize::from(self.has_quads));
        for corner in 0..corners {
            let next = if corner + 1 == corners { 0 } else { corner + 1 };
            let [first, second] = each!(half in 2 => {
                let [from, to] = each!(end in 2 => each!(axis in 2 => D::new(simd, self.exact[half][[corner, next][end]][axis])));
                [from[1] - to[1], to[0] - from[0], from[0] * to[1] - from[1] * to[0]]
            });
            self.edges[if next == 0 { 3 } else { corner }] =
                each!(term in 3 => (F::from_doubles([first[term], second[term]]) * sign).array());
        }
        // A triangle lacks the third edge, and has an end in its place.
        let (end, third) = (self.end(simd, false), load(simd, &self.edges[2]));
        let is_missing =
            third[0].eq(0.0) & third[1].eq(0.0) | Mask::from_bits(simd, if self.has_quads { 0 } else { u32::MAX });
        self.edges[2] = each!(term in 3 => is_missing.select(end[term], third[term]).array());
        solid
    }

    /// The line at one end of each box, along its longer way across the light. It only helps with culling.
    #[inline(always)]
    fn end<S: Simd>(&self, simd: S, is_high: bool) -> Triple<S> {
        // A little more than rounding can cost.
        let (Reach { low, high }, slack) = (self.reaches.load(simd), F::new(simd, self.slack) + 0.01);
        let is_wide = (high[0] - low[0]).gt(high[1] - low[1]);
        let along_u = is_wide.keep(F::splat(simd, 1.0).to_bits()).as_float();
        if is_high {
            [-along_u, along_u - 1.0, slack + is_wide.select(high[0], high[1])]
        } else {
            [along_u, -along_u + 1.0, slack - is_wide.select(low[0], low[1])]
        }
    }

    /// The slopes and offset of one side of each prism: four edges, the plane, and then an end.
    #[inline(always)]
    pub fn side<S: Simd>(&self, simd: S, side: usize) -> [F<S>; 4] {
        let [u, v, offset] = match self.edges.get(side) {
            Some(edge) => load(simd, edge),
            None if side == PLANE => return each!(term in 4 => F::new(simd, self.plane[term])),
            None => self.end(simd, true),
        };
        [u, v, F::splat(simd, 0.0), offset]
    }

    /// Each lane's prism.
    #[inline(always)]
    pub fn prisms<S: Simd>(&self, simd: S) -> Prism<S> {
        Prism {
            edges: each!(edge in 4 => load(simd, &self.edges[edge])),
            plane: each!(term in 4 => F::new(simd, self.plane[term])),
        }
    }

    /// One prism in every lane.
    #[inline(always)]
    pub fn prism<S: Simd>(&self, simd: S, lane: usize) -> Prism<S> {
        Prism {
            edges: each!(edge in 4 => each!(term in 3 => F::splat(simd, self.edges[edge][term][lane]))),
            plane: each!(term in 4 => F::splat(simd, self.plane[term][lane])),
        }
    }
}
