//! Normals from smoothing groups.

use glam::Vec3;

use super::{Attribute, NONE, Soup, ranges, weld::weld};

/// At each position, the mean by area of the faces of one group.
pub(super) fn normals(soup: &Soup) -> Attribute<[f32; 3]> {
    let corners = &soup.triangles.corners;
    let mut groups = vec![0; corners.len() / 3];
    for (group, range) in ranges(&soup.smoothing, 1, groups.len()) {
        groups[range].fill(group as u32);
    }
    let mut indices = corners.clone();
    let welded = weld(&mut indices, soup.positions.len(), |a, b| groups[a / 3] == groups[b / 3]);
    let mut sums = vec![Vec3::ZERO; welded.sources.len()];
    for ((triangle, vertices), &group) in corners.as_chunks::<3>().0.iter().zip(indices.chunks_mut(3)).zip(&groups) {
        let [a, b, c] = triangle.map(|corner| soup.positions.get(corner));
        let normal = (b - a).cross(c - a).as_vec3();
        vertices.iter().for_each(|&vertex| sums[vertex as usize] += normal);
        if group == 0 {
            vertices.fill(NONE);
        }
    }
    let values = sums.into_iter().map(|sum| sum.as_dvec3().normalize_or_zero().as_vec3().into()).collect();
    Attribute { values, indices: Some(indices) }
}
