//! What the pictures show.

use bevy::camera::{RenderTarget, ScalingMode};
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use gigashot_bevy::Alpha;
use gigashot_image::BitDepth;

use crate::studio::{Drifting, FrozenAt, Picture, Studio, with_studio};

const RED: [u8; 3] = [255, 0, 0];

pub fn overlook() -> Transform {
    Transform::from_xyz(1.0, 5.0, 9.0).looking_at(Vec3::ZERO, Vec3::Y)
}

pub fn unlit(base_color: Color) -> StandardMaterial {
    StandardMaterial { base_color, unlit: true, ..default() }
}

fn orthographic(scaling_mode: ScalingMode) -> Projection {
    OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }.into()
}

/// Bevy's own picture of the camera, drawn in one pass with no help from the plugin.
fn screenshot(studio: &mut Studio, camera: Entity, size: [u32; 2]) -> Picture {
    let target = studio.add::<Image>(Image::new_target_texture(size[0], size[1], TextureFormat::Rgba8UnormSrgb, None));
    let before = studio.world().get::<RenderTarget>(camera).unwrap().clone();
    studio.world().entity_mut(camera).insert(RenderTarget::from(target.clone()));
    (0..5).for_each(|_| studio.app.update());
    let (sender, taken) = std::sync::mpsc::channel();
    let send = move |shot: On<ScreenshotCaptured>| sender.send(shot.image.data.clone().unwrap()).unwrap();
    studio.world().spawn(Screenshot::image(target)).observe(send);
    let mut bytes = Vec::new();
    studio.update_until(|_| taken.try_recv().map(|taken| bytes = taken).is_ok());
    studio.world().entity_mut(camera).insert(before);
    studio.world().get_mut::<Projection>(camera).unwrap().set_changed();
    studio.app.update();
    Picture { size, pixels: bytes.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect() }
}

fn assert_tiles_match_one_pass(projection: Projection) {
    with_studio(|studio| {
        studio.yard();
        studio.world().resource_mut::<Time<Virtual>>().pause();
        let camera = studio.camera(projection, overlook());
        for (size, tile) in [([1001, 333], 200), ([1, 70], 32), ([63, 65], 32), ([65, 63], 64)] {
            let tiled = studio.shoot(studio.request(camera, size, tile));
            let colours = std::collections::HashSet::<_>::from_iter(&tiled.pixels).len();
            assert!(colours > 10, "{size:?} has {colours} colours");
            tiled.assert_matches(&screenshot(studio, camera, size));
        }
    });
}

#[test]
fn perspective_tiles_match_one_pass_with_shadows_and_lamps() {
    assert_tiles_match_one_pass(PerspectiveProjection::default().into());
}

#[test]
fn orthographic_tiles_match_one_pass_with_shadows_and_lamps() {
    assert_tiles_match_one_pass(orthographic(ScalingMode::FixedVertical { viewport_height: 9.0 }));
}

#[test]
fn far_lamp_shines_in_the_tile_after_a_near_one() {
    with_studio(|studio| {
        let camera = studio.camera(PerspectiveProjection::default(), Transform::IDENTITY);
        for (x, depth) in [(-0.6, 6.0), (0.6, 60.0)] {
            let place = Vec3::new(x, 0.0, -1.0) * depth;
            studio.solid(Rectangle::from_length(0.4 * depth), Color::WHITE, place);
            let lamp = PointLight { intensity: 300.0 * depth * depth, range: 0.15 * depth, ..default() };
            studio.spawn((lamp, Transform::from_translation(place + Vec3::Z * 0.07 * depth)));
        }
        let mut request = studio.request(camera, [200, 100], 102);
        request.options.settle_frames = 0;
        let tiled = studio.shoot(request);
        let [near, far] = [27, 172].map(|x| tiled.pixels[50 * 200 + x][0]);
        assert!(near > 200 && far > 200, "{near}, {far}");
        tiled.assert_matches(&screenshot(studio, camera, tiled.size));
    });
}

#[test]
fn moving_scene_and_camera_stand_still() {
    with_studio(|studio| {
        studio.yard();
        let camera = studio.camera(PerspectiveProjection::default(), overlook());
        let player = studio.spawn((Transform::IDENTITY, Visibility::default(), Drifting));
        studio.world().entity_mut(camera).insert((ChildOf(player), Drifting));
        let tiled = studio.shoot(studio.request(camera, [300, 150], 64));

        // Go back to where everything stood while the world was frozen.
        studio.world().resource_mut::<Time<Virtual>>().pause();
        for (entity, transform) in studio.world().remove_resource::<FrozenAt>().unwrap().0 {
            studio.world().entity_mut(entity).insert(transform).remove::<Drifting>();
        }
        tiled.assert_matches(&screenshot(studio, camera, tiled.size));
    });
}

#[test]
fn image_shows_what_the_window_shows_at_any_depth_and_supersampling() {
    with_studio(|studio| {
        // One unit is one of the window's 200x100 pixels.
        let camera = studio.camera(orthographic(ScalingMode::WindowSize), Transform::from_xyz(0.0, 0.0, 5.0));
        studio.solid(Rectangle::new(100.0, 20.0), unlit(Color::srgb_u8(200, 100, 50)), Vec3::new(-30.0, 20.0, 0.0));
        for (supersample, bit_depth) in [(1, None), (2, None), (1, Some(BitDepth::Sixteen))] {
            let mut request = studio.request(camera, [600, 300], 256);
            (request.options.supersample, request.options.output.bit_depth) = (supersample, bit_depth);
            let picture = studio.shoot(request);
            let colour = picture.pixels[70 * 600 + 70];
            assert!(colour.iter().zip([200, 100, 50]).all(|(got, wanted)| got.abs_diff(wanted) <= 1), "{colour:?}");
            assert_eq!(picture.find(colour), (URect::new(60, 60, 360, 120), 300 * 60));
        }
    });
}

#[test]
fn clear_colour_of_none_gives_a_transparent_background() {
    with_studio(|studio| {
        let camera = studio.camera(orthographic(ScalingMode::WindowSize), Transform::from_xyz(0.0, 0.0, 5.0));
        studio.world().get_mut::<Camera>(camera).unwrap().clear_color = Color::NONE.into();
        // It covers the left 100 columns and half of the next.
        studio.solid(Rectangle::new(201.0, 200.0), unlit(Color::srgb_u8(255, 0, 0)), Vec3::NEG_X * 100.0);
        let mut request = studio.request(camera, [200, 100], 64);
        request.options.alpha = Alpha::Premultiplied;
        studio.run(request).unwrap();
        let file = std::io::BufReader::new(std::fs::File::open(studio.path()).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let row = reader.next_row().unwrap().unwrap().data().as_chunks::<4>().0;
        assert_eq!((row[99], row[101][3]), ([255, 0, 0, 255], 0));
        assert!(matches!(row[100], [253..=255, 0, 0, 127..=128]), "{:?}", row[100]);
    });
}

fn hud(studio: &mut Studio) {
    let at = |left, top| Node { position_type: PositionType::Absolute, left: px(left), top: px(top), ..default() };
    let corner = Node { position_type: PositionType::Absolute, right: px(10), bottom: px(5), ..default() };
    studio.spawn((Node { width: px(80), height: px(30), ..corner }, BackgroundColor(Color::srgb_u8(255, 0, 0))));
    studio.spawn((at(5, 5), Text::new("gigashot"), TextFont { font_size: FontSize::Px(30.0), ..default() }));
}

fn assert_hud_is_drawn_once(studio: &mut Studio, camera: Entity) {
    let tiled = studio.shoot(studio.request(camera, [800, 400], 150));
    assert_eq!(tiled.find(RED), (URect::new(440, 260, 760, 380), 320 * 120));
    let (text, inked) = tiled.find([255; 3]);
    assert!(inked > 3000 && text.width() > 500 && text.max.x < 620 && text.max.y < 180, "{text:?}, {inked}");
    tiled.assert_matches(&studio.shoot(studio.request(camera, [800, 400], 800)));
}

#[test]
fn ui_is_drawn_once_across_the_image() {
    with_studio(|studio| {
        hud(studio);
        let camera = studio.camera(PerspectiveProjection::default(), overlook());
        assert_hud_is_drawn_once(studio, camera);
    });
}

#[test]
fn camera_over_the_same_viewport_is_captured_too() {
    with_studio(|studio| {
        hud(studio);
        studio.spawn((Camera2d, Camera { order: 1, clear_color: ClearColorConfig::None, ..default() }));
        studio.solid(Sphere::new(1.0), unlit(Color::srgb_u8(0, 255, 0)), Vec3::new(-3.0, 0.0, 2.0));
        let camera = studio.camera(PerspectiveProjection::default(), overlook());
        assert_hud_is_drawn_once(studio, camera);
        assert!(Picture::read(&studio.path()).find([0, 255, 0]).1 > 5000);
    });
}
