//! `demo:forest`: alpha-masked leaves under a sun 5 degrees high, which is the hardest case for shadows.

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use super::kit::{Dice, Finish, Model, Paint, Prop, Stage, Vertex, around, noise, pose, raised, scale, spaced};
use crate::{Lens, Scene, Transform, error::Result};

const HALF_SIDE: f32 = 110.0;
const SUN_DEGREES: f64 = 5.0;
const LEAF_COLOURS: [u32; 8] = [0x6f9a3c, 0x86a840, 0x5a8a40, 0xa9b043, 0x7da34a, 0xd9a93c, 0x4f8048, 0xd07c34];

pub fn generate() -> Result<Scene> {
    let mut scene = Stage::build(&[Finish::Grass, Finish::Leaves], lay_out);
    scene.add_camera("canopy", Transform::looking([0.0, 66.0, 98.0], [0.0, 8.0, 22.0]), Lens::perspective(32.0))?;
    scene.add_sun("sun", [-0.8, libm::tan(SUN_DEGREES.to_radians()), 0.6], [3.4, 2.7, 1.9])?;
    Ok(scene)
}

fn lay_out(mut stage: Stage) -> Stage {
    let mut dice = Dice(11);
    stage.feature("ground", None, Affine3A::IDENTITY, Model::new(ground));
    let kinds: Vec<Prop> =
        LEAF_COLOURS.iter().map(|&srgb| stage.prop(tree(&mut dice, Finish::Leaves.of(srgb)))).collect();
    let trees = stage.group("trees", None);
    let rows = spaced(6.0 - HALF_SIDE, HALF_SIDE - 6.0, 7.5);
    for (x, z) in rows.clone().flat_map(|x| rows.clone().map(move |z| (x, z))) {
        let spot = vec2(x + dice.within(3.0), z + dice.within(3.0));
        let is_glade = noise(spot / 24.0, 64) < 0.22;
        if !is_glade {
            let frame = pose(raised(spot, height(spot) - 0.3), dice.angle()) * scale(dice.between(0.75, 1.25));
            stage.put(trees, dice.pick(&kinds), frame);
        }
    }
    stage
}

fn height(at: Vec2) -> f32 {
    7.0 * noise(at / 60.0, 64) + 1.2 * noise(at / 17.0, 64)
}

fn ground(model: &mut Model) {
    const STEP: f32 = 2.5;
    let corner = |at: Vec2| {
        let fall = |step: Vec2| height(at - step) - height(at + step);
        let paint = Finish::Grass.of(0x6b8a42).toward(Finish::Grass.of(0x74663c), noise(at / 13.0, 64));
        Vertex {
            normal: Some(vec3(fall(Vec2::X), 2.0, fall(Vec2::Y))),
            uv: Some(at / 30.0),
            ..Vertex::new(raised(at, height(at)), paint)
        }
    };
    for x in spaced(-HALF_SIDE, HALF_SIDE, STEP) {
        for z in spaced(-HALF_SIDE, HALF_SIDE, STEP) {
            let first = (vec2(x, z) / STEP).floor();
            model.polygon([Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|step| corner((first + step) * STEP)));
        }
    }
}

fn tree(dice: &mut Dice, leaves: Paint) -> Model {
    const BOUGHS: u32 = 22;
    let (mut model, bark) = (Model::default(), Finish::Matte.of(0x64513f));
    let top = vec3(dice.within(0.6), dice.between(11.0, 14.0), dice.within(0.6));
    model.rod(bark, Vec3::ZERO, top, [0.32, 0.05]);
    for bough in 0..BOUGHS {
        let rise = bough as f32 / (BOUGHS - 1) as f32;
        let root = top * (0.35 + 0.6 * rise);
        let reach = dice.between(2.6, 3.8) * (1.0 - 0.9 * rise * rise);
        let tip = root + around(bough as f32 * 0.382) * reach + Vec3::Y * dice.between(0.8, 1.8);
        model.rod(bark, root, tip, [0.09, 0.02]);
        for _ in 0..36 {
            let heading = (dice.direction() + (tip - root).normalize() * 0.6).normalize();
            let across = heading.cross(Vec3::Y + dice.direction()).normalize_or(Vec3::X);
            let stem = root.lerp(tip, dice.between(0.6, 1.0)) + dice.direction() * 0.7;
            let (size, paint) = (dice.between(1.0, 1.5), leaves.shade(dice.between(0.7, 1.1) + 0.3 * rise));
            model.polygon([Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO].map(|uv| Vertex {
                uv: Some(uv),
                ..Vertex::new(stem + (across * (uv.x - 0.5) + heading * (1.0 - uv.y)) * size, paint)
            }));
        }
    }
    model
}
