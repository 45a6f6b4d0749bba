//! However a capture ends, the application gets back what it lent.

use bevy::camera::primitives::Frustum;
use bevy::camera::{RenderTarget, Viewport};
use bevy::prelude::*;
use bevy::render::gpu_readback::Readback;
use bevy::render::render_asset::RenderAssetBytesPerFrame;
use bevy::window::PrimaryWindow;
use gigashot_bevy::{CancelCapture, CaptureError, CaptureProgress, OutputError};

use crate::pictures::overlook;
use crate::studio::{Picture, Studio, with_studio};

fn state(studio: &mut Studio, camera: Entity, node: Entity) -> String {
    studio.app.update();
    let readers = studio.world().query::<&Readback>().iter(studio.app.world()).count();
    let world = studio.app.world();
    let camera = world.entity(camera);
    let parts = camera.components::<(&Camera, &RenderTarget, &Projection, &Transform, &Frustum)>();
    let rest = (
        camera.contains::<IsDefaultUiCamera>(),
        world.get::<ComputedNode>(node).unwrap().size,
        world.resource::<Time<Virtual>>().is_paused(),
        world.resource::<RenderAssetBytesPerFrame>().max_bytes,
        world.get_resource::<CaptureProgress>(),
    );
    format!("{parts:?} {rest:?} {readers}")
}

/// Runs `capture` on a camera with a viewport and UI, with time running and with time paused.
fn assert_restored(capture: fn(&mut Studio, Entity)) {
    with_studio(move |studio| {
        let node = studio.spawn(Node { width: percent(50), height: px(10), ..default() });
        let camera = studio.camera(PerspectiveProjection::default(), overlook());
        let viewport =
            Viewport { physical_position: UVec2::new(10, 20), physical_size: UVec2::new(90, 50), ..default() };
        studio.world().get_mut::<Camera>(camera).unwrap().viewport = Some(viewport);
        for upload_limit in [Some(1 << 30), None] {
            studio.world().resource_mut::<RenderAssetBytesPerFrame>().max_bytes = upload_limit;
            let before = state(studio, camera, node);
            capture(studio, camera);
            assert_eq!(state(studio, camera, node), before);
            studio.world().resource_mut::<Time<Virtual>>().pause();
        }
    });
}

fn start_and_draw_some(studio: &mut Studio, camera: Entity) {
    let request = studio.request(camera, [640, 480], 64);
    studio.world().write_message(request);
    studio.update_until(|world| world.get_resource::<CaptureProgress>().is_some_and(|progress| progress.done >= 2));
}

fn files(studio: &Studio) -> usize {
    std::fs::read_dir(studio.folder.path()).unwrap().count()
}

#[test]
fn success_restores_everything() {
    assert_restored(|studio, camera| drop(studio.shoot(studio.request(camera, [130, 200], 100))));
}

#[test]
fn cancel_restores_everything_and_keeps_the_older_file() {
    assert_restored(|studio, camera| {
        std::fs::write(studio.path(), "older").unwrap();
        start_and_draw_some(studio, camera);
        let queued = studio.request(camera, [64, 64], 64);
        studio.world().write_message(queued);
        studio.app.update();
        studio.world().write_message(CancelCapture);
        for _ in 0..2 {
            assert!(matches!(studio.outcome(), Err(CaptureError::Cancelled)));
        }
        assert_eq!((files(studio), std::fs::read(studio.path()).unwrap()), (1, b"older".into()));
    });
}

#[test]
fn bad_requests_are_answered_and_change_nothing() {
    assert_restored(|studio, camera| {
        let empty = studio.run(studio.request(camera, [0, 10], 64));
        assert!(matches!(empty, Err(CaptureError::Output(OutputError::Usage(_)))), "{empty:?}");
        let stranger = studio.spawn(());
        assert!(matches!(studio.run(studio.request(stranger, [10, 10], 64)), Err(CaptureError::NoCamera(_))));
        let text = studio.spawn(Text::new("large"));
        let huge = studio.run(studio.request(camera, [64, 50_000], 64));
        assert!(matches!(huge, Err(CaptureError::TextTooLarge { .. })), "{huge:?}");
        studio.world().despawn(text);
        assert_eq!(files(studio), 0);
    });
}

#[test]
fn failure_on_the_way_restores_everything() {
    assert_restored(|studio, camera| {
        let mut request = studio.request(camera, [100, 100], 64);
        let missing = studio.folder.path().join("missing.png");
        request.wait_for.push(studio.world().resource::<AssetServer>().load::<Image>(missing).untyped());
        let outcome = studio.run(request);
        assert!(matches!(&outcome, Err(CaptureError::Asset(cause)) if cause.contains("missing.png")), "{outcome:?}");
        assert_eq!(files(studio), 0);
    });
}

#[test]
fn despawning_the_camera_ends_the_capture() {
    with_studio(|studio| {
        let camera = studio.camera(PerspectiveProjection::default(), overlook());
        start_and_draw_some(studio, camera);
        studio.world().despawn(camera);
        assert!(matches!(studio.outcome(), Err(CaptureError::NoCamera(lost)) if lost == camera));
        assert!(!studio.world().resource::<Time<Virtual>>().is_paused());
        assert_eq!(files(studio), 0);
    });
}

#[test]
fn requests_are_taken_in_turn_and_an_inactive_camera_stays_so() {
    with_studio(|studio| {
        let camera = studio.camera(PerspectiveProjection::default(), overlook());
        studio.world().get_mut::<Camera>(camera).unwrap().is_active = false;
        let requests = [[70, 40], [30, 90]].map(|size| studio.request(camera, size, 64));
        studio.world().write_message_batch(requests);
        for size in [[70, 40], [30, 90]] {
            studio.outcome().unwrap();
            let whole = URect::from_corners(UVec2::ZERO, size.into());
            assert_eq!(Picture::read(&studio.path()).find([0, 0, 255]), (whole, (size[0] * size[1]) as usize));
        }
        assert!(!studio.world().get::<Camera>(camera).unwrap().is_active);
    });
}

#[test]
fn camera_with_nothing_to_draw_to_is_captured_and_does_not_end_the_app() {
    with_studio(|studio| {
        let mut windows = studio.world().query_filtered::<Entity, With<PrimaryWindow>>();
        let window = windows.single(studio.world()).unwrap();
        studio.world().entity_mut(window).remove::<PrimaryWindow>();
        let camera = studio.camera(PerspectiveProjection::default(), overlook());
        let outcome = studio.run(studio.request(camera, [70, 40], 64));
        let mut frames = 0..5;
        studio.update_until(|_| frames.next().is_none());
        studio.world().entity_mut(window).insert(PrimaryWindow);
        outcome.unwrap();
        assert_eq!(Picture::read(&studio.path()).find([0, 0, 255]).1, 70 * 40);
        assert!(studio.world().get::<Camera>(camera).unwrap().is_active);
    });
}
