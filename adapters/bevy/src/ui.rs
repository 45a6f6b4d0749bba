//! Draws Bevy UI once across the whole image.

use bevy::ecs::system::RunSystemOnce;
use bevy::math::DMat4;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::view::ExtractedView;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy::text::RemSize;
use bevy::ui::UiSystems;
use bevy::ui_render::UiViewTarget;

use crate::CaptureError;
use crate::frame::CurrentFrame;
use crate::pose::as_whole_image;

/// The largest font size in pixels. A few glyphs of this size fill an atlas of 256 MiB.
const LARGEST_FONT: u32 = 4096;

pub(crate) fn plugin(app: &mut App) {
    app.configure_sets(PostUpdate, UiSystems::Prepare.after(as_whole_image).before(TransformSystems::Propagate));
    if let Some(render) = app.get_sub_app_mut(RenderApp) {
        render.add_systems(Render, show_tile_of_ui.in_set(RenderSystems::CreateViews));
    }
}

/// UI vertices are in pixels of the whole image, but Bevy's projection for them starts at the tile's corner.
fn show_tile_of_ui(current: Res<CurrentFrame>, mut views: Query<&mut ExtractedView, With<UiViewTarget>>) {
    let Some(frame) = &current.0 else { return };
    let whole = frame.tile.full_size();
    let [x, y] = frame.tile.screen_transform([whole.width, whole.height].map(f64::from)).offset;
    for mut view in &mut views {
        if frame.cameras.contains(&view.retained_view_entity.main_entity.id()) {
            let tile_from_whole = DMat4::from_translation([x, y, 0.0].into());
            view.clip_from_view = (view.clip_from_view.as_dmat4() * tile_from_whole).as_mat4();
        }
    }
}

/// Refuses text whose glyph atlas the device would refuse, which ends the app.
pub(crate) fn check_text(world: &mut World, whole: UVec2, scale: f32) -> Result<(), CaptureError> {
    let limit = LARGEST_FONT.min(world.resource::<RenderDevice>().limits().max_texture_dimension_2d / 4);
    let Some(&RemSize(rem)) = world.get_resource() else { return Ok(()) };
    let scale = scale * world.get_resource::<UiScale>().map_or(1.0, |ui| ui.0.max(1.0));
    let mut fonts = world.query::<&TextFont>();
    let sizes = fonts.iter(world).map(|font| font.font_size.eval(whole.as_vec2() / scale, rem) * scale);
    match sizes.fold(0.0, f32::max) {
        size if size > limit as f32 => Err(CaptureError::TextTooLarge { size, limit }),
        _ => Ok(()),
    }
}

/// The camera that was marked to keep the UI, which would otherwise leave it as it leaves the window.
pub(crate) struct DefaultCamera(Option<Entity>);

impl DefaultCamera {
    pub fn pin(world: &mut World, captured: &[Entity]) -> Self {
        let camera = world.run_system_once(|camera: DefaultUiCamera| camera.get()).ok().flatten();
        let camera =
            camera.filter(|camera| captured.contains(camera) && !world.entity(*camera).contains::<IsDefaultUiCamera>());
        if let Some(camera) = camera {
            world.entity_mut(camera).insert(IsDefaultUiCamera);
        }
        Self(camera)
    }

    pub fn unpin(self, world: &mut World) {
        if let Some(mut camera) = self.0.and_then(|camera| world.get_entity_mut(camera).ok()) {
            camera.remove::<IsDefaultUiCamera>();
        }
    }
}
