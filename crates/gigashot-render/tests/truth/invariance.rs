//! The same bits on every instruction set, and for any rectangle.

use fastrand::Rng;
use gigashot_image::{PixelFormat, Region};
use gigashot_lanes::Isa;
use gigashot_render::{Background, Environment, Occlusion, Outline, Samples, Strokes, ToneMap, View};
use gigashot_scene::{AlphaMode, Filter, Image, Layers, Mapped, Material, Mesh, Sampler, Scene, Texture, Wrap};
use glam::{DAffine3, DMat3, DVec3};

use crate::{
    environment::{picture, room},
    lamps::lamp,
    scenes::{add, floor, random_point, random_transform, soup, sphere},
    shot::{PERSPECTIVE, Shot, orthographic, view},
};

fn pick<T: Clone, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)].clone()
}

fn random_map(rng: &mut Rng, scene: &mut Scene) -> Option<Texture> {
    let (width, height) = (rng.u32(1..90), rng.u32(1..90));
    let image = Image::from_rgba(width, height, (0..4 * width * height).map(|_| rng.u8(..)).collect()).unwrap();
    let [magnify, minify, mip] = [(); 3].map(|()| pick(rng, [Filter::Linear, Filter::Linear, Filter::Nearest]));
    let wrap = [(); 2].map(|()| pick(rng, [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp]));
    let (sampler, scale) =
        (Sampler { magnify, minify, mip: Some(mip).filter(|_| rng.u8(..5) > 0), wrap }, 8.0 * rng.f64());
    let transform = [[scale, 0.1, -1.0], [0.2, scale, -0.5]];
    rng.bool().then(|| Texture { sampler, transform, ..Texture::new(scene.add_image(image)) })
}

fn random_layers(rng: &mut Rng, scene: &mut Scene) -> Layers {
    let mut some = || Mapped { factor: pick(rng, [0.0, 0.7]), map: random_map(rng, scene) };
    Layers {
        clearcoat: some(),
        clearcoat_normal: some(),
        sheen_colour: [some().factor; 3].into(),
        sheen_roughness: some(),
        transmission: some(),
        thickness: some(),
        iridescence: some(),
        anisotropy: some(),
        ..Layers::default()
    }
}

/// Sometimes lines, loose points and a cloud.
fn add_marks(rng: &mut Rng, scene: &mut Scene) {
    let lines = Mesh::lines(soup(rng, 20, 2.0).positions, Vec::from_iter((0..30).map(|at| [2 * at, 2 * at + 1])), 0);
    for mesh in [lines, Mesh::points(soup(rng, 30, 1.0).positions, 0), Mesh::points(sphere(70).positions, 0)] {
        if rng.u8(..3) == 0 {
            add(scene, mesh, Material::matte([0.2, 0.4, 0.8]), random_transform(rng));
        }
    }
}

/// Every feature of the renderer, at random.
fn random_shot(seed: u64) -> Shot {
    let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::default());
    for index in 0..7 {
        let mut mesh = match index {
            0 => floor(30.0, -1.5),
            1 => soup(rng, 40, 0.9),
            2 => soup(rng, if seed.is_multiple_of(2) { 9_000 } else { 9 }, 0.2),
            _ => sphere(rng.u32(5..70)),
        };
        if rng.bool() {
            mesh.colours =
                Some(mesh.positions.iter().map(|_| [(); 4].map(|()| 0.4 + 0.6 * rng.f32())).collect::<Vec<_>>().into());
        }
        let material = Material {
            base_colour_map: random_map(rng, &mut scene),
            metal_roughness_map: random_map(rng, &mut scene),
            normal_map: random_map(rng, &mut scene),
            occlusion_map: random_map(rng, &mut scene),
            emissive_map: random_map(rng, &mut scene),
            emissive: [pick(rng, [0.0, 0.3]); 3],
            metallic: pick(rng, [0.0, 0.8]),
            roughness: rng.f32(),
            alpha: pick(rng, [AlphaMode::Opaque, AlphaMode::Opaque, AlphaMode::Mask(0.4), AlphaMode::Blend]),
            double_sided: rng.bool(),
            unlit: rng.u8(..6) == 0,
            layers: if rng.u8(..3) == 0 { random_layers(rng, &mut scene).boxed() } else { None },
            ..Material::default()
        };
        add(&mut scene, mesh, material, if index == 0 { DAffine3::IDENTITY } else { random_transform(rng) });
    }
    add_marks(&mut Rng::with_seed(seed), &mut scene);
    let lens = pick(rng, [PERSPECTIVE, orthographic(1.5)]);
    let side = pick(rng, [170, 170, 900, 20_000, View::MAX_SIDE]);
    let camera = view(random_point(rng).with_y(0.6).normalize() * 3.5, DVec3::ZERO, lens, [side, side - 21]);
    let mut shot = Shot::new(scene, camera).lit_from(random_point(rng).with_y(0.5)).lit_from(random_point(rng));
    shot.settings.samples = pick(rng, [Samples::One, Samples::Four, Samples::Four, Samples::Eight, Samples::Sixteen]);
    shot.settings.environment =
        pick(rng, [Environment::Sky(1.0), Environment::Uniform(0.3), picture(room, DMat3::IDENTITY)]);
    shot.settings.lamps = (0..pick(rng, [0, 0, 2, 20])).map(|_| lamp(3.0 * random_point(rng), 0.5)).collect();
    shot.settings.occlusion = pick(rng, [Occlusion::Off, Occlusion::Fitted]);
    shot.settings.sun_size = pick(rng, [0.0, 0.0, 0.0, 0.05]);
    shot.settings.fog = pick(rng, [None, Some(9.0)]);
    shot.settings.ground = pick(rng, [None, None, Some(-1.4)]);
    shot.settings.metered.lamps = rng.bool();
    shot.settings.tone_map = pick(rng, [ToneMap::Neutral, ToneMap::Clamp, ToneMap::Aces, ToneMap::Agx]);
    shot.settings.background = pick(rng, [Background::Environment, Background::Colour([9, 99, 199, 99])]);
    let [line_width, point_size, outline] = [(); 3].map(|()| pick(rng, [None, None, Some(1.5), Some(40.0)]));
    let outline = outline.map(|width| Outline { width, colour: [0.1; 3], crease: 20.0 });
    shot.settings.strokes = Strokes { line_width, point_size, outline };
    shot
}

fn middle(shot: &Shot) -> Region {
    Region { x: (shot.view.size.width - 170) / 2, y: (shot.view.size.height - 149) / 2, width: 170, height: 149 }
}

const FORMATS: [PixelFormat; 3] = [PixelFormat::LinearRgbaF32, PixelFormat::Rgba8, PixelFormat::Rgba16];

#[test]
fn every_instruction_set_gives_the_same_bits() {
    for seed in 0..24 {
        let pictures = Isa::available().into_iter().map(|isa| {
            // A new stage each time, so that mip levels are made by this instruction set too.
            let shot = Shot { isa, ..random_shot(seed) };
            shot.bytes(middle(&shot), FORMATS[(seed as usize % 6).saturating_sub(3)])
        });
        assert!(pictures.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]), "seed {seed}");
    }
}

#[test]
fn a_region_equals_the_crop_of_a_larger_one() {
    for seed in 30..46 {
        let (shot, rng, format) = (random_shot(seed), &mut Rng::with_seed(seed), FORMATS[seed as usize % 3]);
        let (outer, size) = (middle(&shot), format.bytes());
        let (x, y) = (rng.u32(..outer.width), rng.u32(..outer.height));
        let inner = Region {
            x: outer.x + x,
            y: outer.y + y,
            width: rng.u32(1..=outer.width - x),
            height: rng.u32(1..=outer.height - y),
        };
        let whole = shot.bytes(outer, format);
        let rows = whole.chunks(outer.width as usize * size).skip(y as usize).take(inner.height as usize);
        let crop: Vec<u8> =
            rows.flat_map(|row| &row[x as usize * size..][..inner.width as usize * size]).copied().collect();
        assert!(shot.bytes(inner, format) == crop, "seed {seed}");
    }
}
