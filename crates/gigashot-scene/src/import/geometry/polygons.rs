//! Cuts concave polygons into triangles. Convex ones stay the fans that they were read as.

use earcut::Earcut;
use glam::DVec3;
use rayon::prelude::*;

use super::Soup;
use crate::{
    error::{Result, require},
    limits,
};

/// Where a polygon's fan starts among the corners, and the polygon's corners that replace it.
type Cut = (usize, Vec<u32>);

pub(super) fn cut_concave(soup: &mut Soup) -> Result<()> {
    let cuts = soup.polygons.par_chunks(4096).map(|polygons| {
        let (mut cutter, mut cuts) = (Cutter::default(), Vec::new());
        for &[first, count] in polygons {
            let start = first as usize * 3;
            let ring = (0..count as usize + 2).map(|corner| soup.triangles.corners[start + slot(corner)]);
            cutter.ring.clear();
            cutter.ring.extend(ring.map(|position| soup.positions.get(position)));
            cuts.extend(cutter.cut()?.map(|corners| (start, corners)));
        }
        Ok(cuts)
    });
    let cuts: Vec<Result<Vec<Cut>>> = cuts.collect();
    let [first_uvs, second_uvs] = &mut soup.uvs;
    let attributes =
        [&mut soup.normals.indices, &mut first_uvs.indices, &mut second_uvs.indices, &mut soup.colours.indices];
    let mut lists: Vec<&mut Vec<u32>> = attributes.into_iter().flatten().chain([&mut soup.triangles.corners]).collect();
    for cuts in cuts {
        for (start, corners) in cuts? {
            for list in &mut lists {
                let cut: Vec<u32> = corners.iter().map(|&corner| list[start + slot(corner as usize)]).collect();
                list[start..start + cut.len()].copy_from_slice(&cut);
            }
        }
    }
    Ok(())
}

/// Where a polygon's corner stands among the corners of its fan.
fn slot(corner: usize) -> usize {
    if corner < 2 { corner } else { 3 * corner - 4 }
}

#[derive(Default)]
struct Cutter {
    ring: Vec<DVec3>,
    earcut: Earcut<f64>,
}

impl Cutter {
    /// As many triangles as the fan has, unless the fan will do.
    fn cut(&mut self) -> Result<Option<Vec<u32>>> {
        let (ring, limit) = (&self.ring, limits::POLYGON_CORNERS);
        let blades = || ring[1..].windows(2).map(|edge| (edge[0] - ring[0]).cross(edge[1] - ring[0]));
        let normal: DVec3 = blades().sum();
        if !normal.is_finite() || blades().all(|blade| blade.dot(normal) >= 0.0) {
            return Ok(None);
        }
        let count = ring.len();
        require!(count <= limit, "a concave face has {count} corners, over the limit of {limit}; export triangles");
        // Dropping an axis is exact, so corners that coincide still do: that is how faces have holes.
        let dropped = normal.abs().max_position();
        let flat = ring.iter().map(|&corner| corner - ring[0]).map(|at| [at[(dropped + 1) % 3], at[(dropped + 2) % 3]]);
        let mut corners: Vec<u32> = Vec::new();
        self.earcut.earcut(flat, &[], &mut corners);
        for triangle in corners.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|corner| ring[corner as usize]);
            if (b - a).cross(c - a)[dropped] * normal[dropped] < 0.0 {
                triangle.swap(1, 2);
            }
        }
        corners.resize(3 * (count - 2), 0);
        Ok(Some(corners))
    }
}
