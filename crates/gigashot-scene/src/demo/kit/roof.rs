//! Pitched roofs.

use glam::{Vec3, vec3};

use super::{Model, Paint, Rect, Vertex};

/// A roof about the origin, whose ridge runs along X.
#[derive(Clone, Copy)]
pub struct Roof {
    pub tiles: Paint,
    /// For the gables and the underside.
    pub wall: Paint,
    /// The width and depth of the walls.
    pub size: [f32; 2],
    /// The height of the walls.
    pub eaves: f32,
    /// From the eaves to the ridge.
    pub rise: f32,
    /// Whether the ends slope too.
    pub hipped: bool,
}

impl Roof {
    /// The height of the slope this far from the ridge.
    pub fn height(&self, z: f32) -> f32 {
        self.eaves + 0.15 + self.rise * (1.0 - z.abs() / (self.size[1] / 2.0 + self.overhang()))
    }

    fn overhang(&self) -> f32 {
        (self.size[1] * 0.1).min(0.4)
    }

    pub fn draw(&self, model: &mut Model) {
        let [width, depth] = self.size;
        let verge = if self.hipped { self.overhang() } else { 0.06 };
        let edge = Rect::centred(width + 2.0 * verge, depth + 2.0 * self.overhang());
        let half_ridge = if self.hipped { (edge.max.x - edge.max.y * 0.8).max(0.05) } else { edge.max.x };
        let [west, east] = [-half_ridge, half_ridge].map(|x| vec3(x, self.height(0.0), 0.0));
        let (under, rim) = (edge.ring(self.eaves), edge.ring(self.eaves + 0.15));
        model.face(self.wall.shade(0.6), under.into_iter().rev());
        model.band((self.tiles.shade(0.5), &under), (self.tiles.shade(0.5), &rim));
        let (low, high) = (self.tiles.shade(0.8), self.tiles.shade(1.12));
        let slope = |foot: [Vec3; 2], top: [Vec3; 2]| {
            foot.map(|corner| Vertex::new(corner, low)).into_iter().chain(top.map(|corner| Vertex::new(corner, high)))
        };
        let (ridge_tiles, radius) = (high.in_finish(super::Finish::Matte), (depth * 0.03).min(0.11));
        for (at, [far, near]) in [(0, [west, east]), (2, [east, west])] {
            model.polygon(slope([rim[at], rim[at + 1]], [near, far]));
            let end = [rim[at + 1], rim[(at + 2) % 4]];
            if self.hipped {
                model.polygon(slope(end, [near, near]));
                end.into_iter().for_each(|corner| model.rod(ridge_tiles, corner, near, [radius; 2]));
            } else {
                model.face(self.wall, [end[0], end[1], near]);
            }
        }
        model.rod(ridge_tiles, west, east, [radius; 2]);
    }
}
