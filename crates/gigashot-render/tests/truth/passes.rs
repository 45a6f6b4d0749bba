//! Depths, normals and nodes, against geometry.

use gigashot_image::PixelFormat;
use gigashot_render::Pass;
use glam::{DAffine3, DVec3, Vec3};

use crate::{
    scenes::{add, floor, only, sphere, white},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

#[test]
fn each_pass_holds_what_the_ray_through_a_pixels_centre_meets() {
    for lens in [PERSPECTIVE, orthographic(2.0)] {
        let mut scene = only(floor(0.01, 9.0), white());
        add(&mut scene, sphere(300), white(), DAffine3::IDENTITY);
        let mut shot = Shot::new(scene, view(DVec3::new(3.0, 1.0, 4.0), DVec3::ZERO, lens, [70; 2]));
        let [depths, normals, nodes] =
            [Pass::Depth { range: [0.0, 1.0] }, Pass::Normal { is_packed: false }, Pass::Node].map(|pass| {
                shot.settings.pass = pass;
                shot.pixels(shot.whole())
            });

        let packed = shot.bytes(shot.whole(), PixelFormat::Rgba8);
        for (at, &(x, y, depth)) in depths.iter().enumerate() {
            let (origin, ray) = shot.ray(f64::from(x) + 0.5, f64::from(y) + 0.5);
            let nearest = -origin.dot(ray) / ray.length_squared();
            let room = 1.0 - (origin + nearest * ray).length_squared();
            if room > 0.05 {
                let distance = nearest - (room / ray.length_squared()).sqrt();
                assert!((f64::from(depth[0]) - distance).abs() < 1e-3);
                assert!(Vec3::from_slice(&normals[at].2).abs_diff_eq((origin + distance * ray).as_vec3(), 2e-3));
                assert_eq!(packed[4 * at..][..3], Pass::node_colour(1));
            } else if room < 0.0 {
                assert_eq!([depth, normals[at].2, nodes[at].2], [[0.0; 4]; 3]);
            }
        }
    }
}
