//! Shows Bevy two faces of each captured camera in every frame.
//!
//! Its `Projection` is always the whole image's. Shadow cascades are fitted to that, so every tile has the same shadow
//! maps and no seam can show. UI is laid out while the target, too, seems to be the whole image. Only then do the
//! target, matrix and frustum, which culling, light clusters and drawing read, become the tile's.

use bevy::camera::primitives::Frustum;
use bevy::camera::visibility::VisibilitySystems;
use bevy::camera::{CameraUpdateSystems, RenderTargetInfo};
use bevy::light::cluster::Clusters;
use bevy::math::DMat4;
use bevy::math::primitives::ViewFrustum;
use bevy::prelude::*;
use gigashot_capture::Size;

use crate::frame::CurrentFrame;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        PostUpdate,
        (
            as_whole_image.after(CameraUpdateSystems).before(TransformSystems::Propagate),
            (as_tile, cluster_every_light)
                .after(VisibilitySystems::UpdateFrusta)
                .before(VisibilitySystems::CheckVisibility),
        )
            .chain(),
    );
}

pub(crate) fn as_whole_image(current: Res<CurrentFrame>, mut cameras: Query<(&mut Camera, &mut Projection)>) {
    let Some(frame) = &current.0 else { return };
    let mut cameras = cameras.iter_many_mut(&frame.cameras);
    while let Some((mut camera, mut projection)) = cameras.fetch_next() {
        let whole = target_info(frame.tile.full_size(), frame.scale);
        let logical = whole.physical_size.as_vec2() / frame.scale;
        projection.update(logical.x, logical.y);
        camera.computed.target_info = Some(whole);
    }
}

fn as_tile(current: Res<CurrentFrame>, mut cameras: Query<(&mut Camera, &mut Frustum, &Projection, &GlobalTransform)>) {
    let Some(frame) = &current.0 else { return };
    let mut cameras = cameras.iter_many_mut(&frame.cameras);
    while let Some((mut camera, mut frustum, projection, place)) = cameras.fetch_next() {
        let whole = match &camera.sub_camera_view {
            Some(part) => projection.get_clip_from_view_for_sub(part),
            None => projection.get_clip_from_view(),
        };
        let clip_from_view = DMat4::from_cols_array_2d(&frame.tile.projection(whole.as_dmat4().to_cols_array_2d()));
        camera.computed.clip_from_view = clip_from_view.as_mat4();
        camera.computed.target_info = Some(target_info(frame.tile.size, frame.scale));
        *frustum = Frustum(ViewFrustum::from_clip_from_world_custom_far(
            &(clip_from_view * place.to_matrix().as_dmat4().inverse()).as_mat4(),
            &place.translation(),
            &place.back(),
            projection.far(),
        ));
    }
}

/// Bevy ends its light clusters at the farthest light of some frames ago, and drops the lights beyond. That was another
/// tile, so end them where lights are culled: at the far plane.
fn cluster_every_light(current: Res<CurrentFrame>, mut cameras: Query<(&mut Clusters, &Projection)>) {
    // The far plane may be at infinity.
    const FARTHEST: f32 = 1e9;
    let Some(frame) = &current.0 else { return };
    let mut cameras = cameras.iter_many_mut(&frame.cameras);
    while let Some((mut clusters, projection)) = cameras.fetch_next() {
        clusters.last_frame_farthest_z = Some(projection.far().min(FARTHEST));
    }
}

fn target_info(size: Size, scale_factor: f32) -> RenderTargetInfo {
    RenderTargetInfo { physical_size: UVec2::new(size.width, size.height), scale_factor }
}
