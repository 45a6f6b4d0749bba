//! Trees: dark cores under a coat of leaf clusters.

use glam::{Vec3, vec3};

use super::{Dice, Finish, Model, Paint, around};

pub const GREENS: [u32; 6] = [0x82a54e, 0x94b254, 0x709a54, 0xa8b958, 0x7aa25a, 0x648f58];
pub const BRIGHTS: [u32; 4] = [0xf2afc0, 0xe6b840, 0xdd8a3c, 0xc5c04a];
const BARK: u32 = 0x6b5644;

/// A round tree about nine metres high.
pub fn broadleaf(model: &mut Model, dice: &mut Dice, srgb: u32) {
    let (leaves, bark) = (Finish::Matte.of(srgb), Finish::Matte.of(BARK));
    let fork = vec3(dice.within(0.2), 3.0, dice.within(0.2));
    model.rod(bark, Vec3::ZERO, fork, [0.3, 0.2]);
    clump(model, dice, leaves.shade(1.1), vec3(0.0, 7.0, 0.0), 2.1, 150);
    for bough in 0..5 {
        let centre =
            around(bough as f32 / 5.0 + dice.within(0.05)) * dice.between(1.6, 2.2) + Vec3::Y * dice.between(4.6, 6.0);
        model.rod(bark, fork, centre, [0.11, 0.07]);
        let (paint, radius) = (leaves.shade(dice.between(0.8, 1.05)), dice.between(1.4, 1.9));
        clump(model, dice, paint, centre, radius, 95);
    }
}

/// A tall, narrow tree.
pub fn poplar(model: &mut Model, dice: &mut Dice, srgb: u32) {
    model.rod(Finish::Matte.of(BARK), Vec3::ZERO, [0.0, 3.0, 0.0], [0.25, 0.18]);
    for (height, radius) in [(3.2, 1.4), (4.8, 1.6), (6.5, 1.5), (8.1, 1.25), (9.5, 0.95), (10.6, 0.6)] {
        let paint = Finish::Matte.of(srgb).shade(0.7 + height * 0.04);
        clump(model, dice, paint, Vec3::Y * height, radius, (radius * 54.0) as u32);
    }
}

pub fn shrub(model: &mut Model, dice: &mut Dice, foot: impl Into<Vec3>, radius: f32) {
    let paint = Finish::Matte.of(dice.pick(&GREENS));
    clump(model, dice, paint, foot.into() + Vec3::Y * radius * 0.6, radius, 30);
}

fn clump(model: &mut Model, dice: &mut Dice, paint: Paint, centre: Vec3, radius: f32, leaves: u32) {
    model.ball(paint.shade(0.6), centre, [radius * 0.86; 2], 6);
    for leaf in 0..leaves {
        // A golden-angle spiral spreads them evenly over all but the underside.
        let height = 1.0 - 1.55 * (leaf as f32 + 0.5) / leaves as f32;
        let outward = around(leaf as f32 * 0.382) * (1.0 - height * height).sqrt() + Vec3::Y * height;
        let facing = (outward + dice.direction() * 0.55 + Vec3::Y * 0.25).normalize();
        let along = facing.cross(dice.direction()).normalize_or(Vec3::X) * dice.between(0.3, 0.47);
        let (across, middle) = (facing.cross(along) * 0.66, centre + outward * radius * dice.between(0.86, 1.1));
        let sunlit = paint.toward(Finish::Matte.of(0xd8d66a), 0.12 * height * dice.unit());
        let paint = sunlit.shade(dice.between(0.85, 1.1) + 0.2 * height).in_finish(Finish::Cloth);
        model.face(paint, [middle + along, middle + across, middle - along, middle - across]);
    }
}
