//! Takes requests in turn, and answers each of them once.

use std::collections::VecDeque;
use std::path::PathBuf;

use bevy::prelude::*;
use bevy::render::gpu_readback::ReadbackComplete;
use bevy::window::RequestRedraw;
use gigashot_capture::Report;

use crate::job::Job;
use crate::{CancelCapture, CaptureCamera, CaptureEnded, CaptureError};

#[derive(Resource, Default)]
pub(crate) struct Queue {
    waiting: VecDeque<CaptureCamera>,
    running: Option<Job>,
}

pub(crate) fn has_work(queue: Res<Queue>) -> bool {
    queue.running.is_some() || !queue.waiting.is_empty()
}

pub(crate) fn read_messages(
    mut queue: ResMut<Queue>,
    mut requests: MessageReader<CaptureCamera>,
    mut cancels: MessageReader<CancelCapture>,
    mut ended: MessageWriter<CaptureEnded>,
) {
    if cancels.read().count() > 0 {
        if let Some(job) = &mut queue.running {
            job.cancel();
        }
        for CaptureCamera { camera, path, .. } in queue.waiting.drain(..) {
            ended.write(CaptureEnded { camera, path, result: Err(CaptureError::Cancelled) });
        }
    }
    queue.waiting.extend(requests.read().cloned());
}

pub(crate) fn receive_pixels(readback: On<ReadbackComplete>, mut queue: ResMut<Queue>) {
    if let Some(job) = &mut queue.running {
        job.receive(readback.entity, &readback.data);
    }
}

/// Does one frame's share of the work.
pub(crate) fn advance(world: &mut World) {
    // An app that updates only on input would stall.
    if let Some(mut redraws) = world.get_resource_mut::<Messages<RequestRedraw>>() {
        redraws.write(RequestRedraw);
    }
    world.resource_scope(|world, mut queue: Mut<Queue>| {
        if queue.running.is_none()
            && let Some(request) = queue.waiting.pop_front()
        {
            match Job::start(world, &request) {
                Ok(job) => queue.running = Some(job),
                Err(error) => answer(world, request.camera, request.path, Err(error)),
            }
        }
        if let Some(job) = queue.running.take_if(|job| job.advance(world).is_break()) {
            let CaptureCamera { camera, path, .. } = job.request.clone();
            let result = job.finish(world);
            answer(world, camera, path, result);
        }
    });
}

fn answer(world: &mut World, camera: Entity, path: PathBuf, result: Result<Report, CaptureError>) {
    match &result {
        Ok(report) => {
            if let Some(warning) = report.seams.and_then(|seams| seams.warning()) {
                warn!("{}: {warning}", path.display());
            }
        }
        Err(CaptureError::Cancelled) => {}
        Err(error) => error!("{} was not captured: {error}", path.display()),
    }
    world.write_message(CaptureEnded { camera, path, result });
}
