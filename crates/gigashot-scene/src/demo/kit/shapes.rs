//! Solids, drawn into a model.

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};

use super::{Model, Paint, Vertex, around};

impl Model {
    /// A closed box between two opposite corners.
    pub fn block(&mut self, paint: Paint, from: impl Into<Vec3>, to: impl Into<Vec3>) {
        let (from, to) = (from.into(), to.into());
        let (low, high) = (from.min(to), from.max(to));
        self.prism(paint, &[[low.x, low.y], [high.x, low.y], [high.x, high.y], [low.x, high.y]], [low.z, high.z]);
    }

    /// A closed box of this size that stands on `foot`.
    pub fn cuboid(&mut self, paint: Paint, foot: impl Into<Vec3>, size: impl Into<Vec3>) {
        let (foot, size) = (foot.into(), size.into());
        self.block(paint, foot - size * vec3(0.5, 0.0, 0.5), foot + size * vec3(0.5, 1.0, 0.5));
    }

    /// A rectangle that faces +Z.
    pub fn panel(&mut self, paint: Paint, [left, bottom]: [f32; 2], [right, top]: [f32; 2], z: f32) {
        self.face(paint, [[left, bottom, z], [right, bottom, z], [right, top, z], [left, top, z]]);
    }

    /// A closed solid: an anticlockwise outline in X and Y, drawn out along Z.
    pub fn prism(&mut self, paint: Paint, outline: &[[f32; 2]], [back, front]: [f32; 2]) {
        let ring = |z: f32| outline.iter().map(move |&[x, y]| vec3(x, y, z));
        self.face(paint, ring(front));
        self.face(paint, ring(back).take(1).chain(ring(back).skip(1).rev()));
        for (from, to) in ring(back).zip(ring(back).cycle().skip(1)) {
            self.face(paint, [from, to, to.with_z(front), from.with_z(front)]);
        }
    }

    /// The wall between a ring and the one above it. Both run anticlockwise from above, and each has its own paint.
    pub fn band(&mut self, (low_paint, low): (Paint, &[Vec3]), (high_paint, high): (Paint, &[Vec3])) {
        for (at, next) in (0..low.len()).zip((0..low.len()).cycle().skip(1)) {
            let corners =
                [(low[at], low_paint), (low[next], low_paint), (high[next], high_paint), (high[at], high_paint)];
            self.polygon(corners.map(|(position, paint)| Vertex::new(position, paint)));
        }
    }

    /// A profile of radii and heights, from the bottom up, turned about `foot` in flat facets.
    /// With four sides it is a square along the axes, whose half-width is the radius.
    pub fn faceted(&mut self, paint: Paint, foot: impl Into<Vec3>, sides: u32, profile: &[[f32; 2]]) {
        let (foot, half_step) = (foot.into(), 0.5 / sides as f32);
        let ring = |[radius, y]: [f32; 2]| -> Vec<Vec3> {
            let reach = radius / around(half_step).x;
            (0..sides).map(|side| foot + around((2 * side + 1) as f32 * half_step) * reach + Vec3::Y * y).collect()
        };
        for step in profile.windows(2) {
            self.band((paint, &ring(step[0])), (paint, &ring(step[1])));
        }
    }

    /// Like `faceted`, but smoothly shaded except where the profile turns sharply.
    pub fn turned(&mut self, paint: Paint, foot: impl Into<Vec3>, sides: u32, profile: &[[f32; 2]]) {
        let foot = foot.into();
        let outward: Vec<Vec2> =
            profile.windows(2).map(|s| (Vec2::from(s[0]) - Vec2::from(s[1])).perp().normalize()).collect();
        let spokes: Vec<Vec3> = (0..=sides).map(|side| around((side % sides) as f32 / sides as f32)).collect();
        for (step, &own) in outward.iter().enumerate() {
            let joined =
                |other: Option<&Vec2>| other.filter(|other| other.dot(own) > 0.6).map_or(own, |other| own + other);
            let normals = [joined(outward[..step].last()), joined(outward.get(step + 1))];
            let corner = |end: usize, spoke: Vec3| Vertex {
                normal: Some(spoke * normals[end].x + Vec3::Y * normals[end].y),
                ..Vertex::new(foot + spoke * profile[step + end][0] + Vec3::Y * profile[step + end][1], paint)
            };
            for pair in spokes.windows(2) {
                self.polygon([corner(0, pair[0]), corner(0, pair[1]), corner(1, pair[1]), corner(1, pair[0])]);
            }
        }
    }

    /// An upright cylinder with a lid.
    pub fn drum(&mut self, paint: Paint, foot: impl Into<Vec3>, radius: f32, height: f32) {
        let sides = (8.0 + radius * 6.0).min(32.0) as u32;
        self.turned(paint, foot, sides, &[[radius, 0.0], [radius, height], [0.0, height]]);
    }

    /// An ellipsoid with `sides` faces round its middle.
    pub fn ball(&mut self, paint: Paint, centre: impl Into<Vec3>, [radius, half_height]: [f32; 2], sides: u32) {
        let rings = sides / 2 + 1;
        let point = |ring: u32| around(ring as f32 / (2 * rings) as f32);
        let girth = |ring: u32| if ring == rings { 0.0 } else { -point(ring).z * radius };
        let profile: Vec<[f32; 2]> = (0..=rings).map(|ring| [girth(ring), -point(ring).x * half_height]).collect();
        self.turned(paint, centre, sides, &profile);
    }

    /// An open-ended rod from one point to another, with a radius at each.
    pub fn rod(&mut self, paint: Paint, from: impl Into<Vec3>, to: impl Into<Vec3>, [first, last]: [f32; 2]) {
        let (from, to) = (from.into(), to.into());
        let frame =
            Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()), from);
        let sides = if first < 0.12 { 4 } else { 7 };
        self.within(frame, |model| model.faceted(paint, Vec3::ZERO, sides, &[[first, 0.0], [last, from.distance(to)]]));
    }
}
