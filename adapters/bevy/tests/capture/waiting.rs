//! Nothing is missing from a picture because it was not ready.

use std::time::Duration;

use bevy::asset::RenderAssetUsages;
use bevy::camera::ScalingMode;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, Face, TextureDimension, TextureFormat};
use gigashot_bevy::{CaptureError, CaptureProgress};

use crate::pictures::unlit;
use crate::studio::{Picture, Studio, with_studio};

/// A camera for which one unit is one pixel of a 200x100 image.
fn flat_camera(studio: &mut Studio) -> Entity {
    let lens = OrthographicProjection { scaling_mode: ScalingMode::WindowSize, ..OrthographicProjection::default_3d() };
    studio.camera(lens, Transform::from_xyz(0.0, 0.0, 50.0))
}

#[test]
fn pipeline_that_only_a_late_tile_needs_is_waited_for() {
    with_studio(|studio| {
        let camera = flat_camera(studio);
        // No other test culls front faces, so this pipeline is new.
        let material = StandardMaterial { cull_mode: Some(Face::Front), ..unlit(Color::WHITE) };
        studio.solid(Cuboid::new(20.0, 10.0, 2.0), material, Vec3::new(80.0, -40.0, 0.0));
        studio.world().resource_mut::<Time<Virtual>>().pause();
        let mut request = studio.request(camera, [200, 100], 40);
        request.options.settle_frames = 0;
        assert_eq!(studio.shoot(request).find([255; 3]), (URect::new(170, 85, 190, 95), 200));
    });
}

/// Spawns a square whose green texture loads once the sender is dropped.
fn square_with_slow_texture(studio: &mut Studio) -> std::sync::mpsc::Sender<()> {
    let (release, released) = std::sync::mpsc::channel::<()>();
    let texture = studio.world().resource::<AssetServer>().add_async(async move {
        while released.try_recv() == Err(std::sync::mpsc::TryRecvError::Empty) {
            bevy::tasks::futures_lite::future::yield_now().await;
            std::thread::sleep(Duration::from_millis(1));
        }
        let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::all());
        let green = Image::new_fill(Extent3d::default(), TextureDimension::D2, &[0, 255, 0, 255], format, usage);
        Ok::<_, std::io::Error>(green)
    });
    let material = StandardMaterial { base_color_texture: Some(texture), ..unlit(Color::WHITE) };
    studio.solid(Rectangle::new(40.0, 40.0), material, Vec3::new(-80.0, 30.0, 0.0));
    release
}

#[test]
fn texture_that_a_material_holds_is_waited_for() {
    with_studio(|studio| {
        let camera = flat_camera(studio);
        let release = square_with_slow_texture(studio);
        let request = studio.request(camera, [200, 100], 64);
        studio.world().write_message(request);
        (0..20).for_each(|_| studio.app.update());
        assert_eq!(studio.world().resource::<CaptureProgress>().done, 0);
        drop(release);
        studio.outcome().unwrap();
        assert_eq!(Picture::read(&studio.path()).find([0, 255, 0]), (URect::new(0, 0, 40, 40), 1600));
    });
}

#[test]
fn asset_that_never_comes_times_out() {
    with_studio(|studio| {
        let camera = flat_camera(studio);
        let _never = square_with_slow_texture(studio);
        let mut request = studio.request(camera, [200, 100], 64);
        request.patience = Duration::from_millis(200);
        let outcome = studio.run(request);
        assert!(matches!(&outcome, Err(CaptureError::TimedOut(what)) if what.contains("asset")), "{outcome:?}");
        assert!(!studio.world().resource::<Time<Virtual>>().is_paused());
    });
}
