//! Shares memory and cores among the files in hand.

use std::{
    num::NonZero,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
};

use gigashot_image::OutputOptions;
use gigashot_scene::Scene;

const USUAL_MEMORY: u64 = 2 << 30;

pub(super) struct Budget {
    bytes: u64,
    threads: usize,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    claimed: u64,
    /// Claims that are not waiting to grow.
    working: usize,
    /// Claims that are.
    growing: usize,
    unfinished: usize,
}

/// One file's part of a budget, until it is dropped.
pub(super) struct Claim<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Budget {
    pub fn new(options: &OutputOptions, files: usize) -> Self {
        let state = Mutex::new(State { claimed: 0, working: 0, growing: 0, unfinished: files });
        let bytes = options.memory.map_or(USUAL_MEMORY, |memory| memory.0.max(1));
        Self { bytes, threads: options.thread_count(), state, changed: Condvar::new() }
    }

    /// Waits for room to read a file of this length. Files that are read already go first.
    pub fn claim(&self, file_bytes: u64) -> Claim<'_> {
        let bytes = file_bytes.saturating_mul(3);
        let mut state = self.wait(self.lock(), |state| state.growing == 0 && self.has_room(state, bytes));
        (state.claimed, state.working) = (state.claimed + bytes, state.working + 1);
        Claim { budget: self, bytes }
    }

    /// What is too large for the budget still gets its turn, alone.
    fn has_room(&self, state: &State, bytes: u64) -> bool {
        state.working == 0 || state.claimed.saturating_add(bytes) <= self.bytes
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait<'a>(&self, state: MutexGuard<'a, State>, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'a, State> {
        self.changed.wait_while(state, |state| !is_ready(state)).unwrap_or_else(PoisonError::into_inner)
    }
}

impl Claim<'_> {
    /// Waits for room to draw the scene, with this much memory for pixels.
    pub fn grow(&mut self, scene: &Scene, pixel_bytes: u64) {
        let (budget, more) = (self.budget, (scene_bytes(scene) + pixel_bytes).saturating_sub(self.bytes));
        let mut state = budget.lock();
        (state.working, state.growing) = (state.working - 1, state.growing + 1);
        budget.changed.notify_all();
        let mut state = budget.wait(state, |state| budget.has_room(state, more));
        (state.claimed, state.working, state.growing) = (state.claimed + more, state.working + 1, state.growing - 1);
        self.bytes += more;
        budget.changed.notify_all();
    }

    /// One, unless cores would idle: because this file keeps others waiting for memory, or because few are left.
    pub fn threads(&self) -> Option<NonZero<usize>> {
        let Budget { bytes, threads, .. } = *self.budget;
        let at_once = usize::try_from(bytes / self.bytes.max(1)).unwrap_or(threads).min(self.budget.lock().unfinished);
        NonZero::new(threads.div_ceil(at_once.max(1)))
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut state = self.budget.lock();
        (state.claimed, state.working, state.unfinished) =
            (state.claimed - self.bytes, state.working - 1, state.unfinished - 1);
        self.budget.changed.notify_all();
    }
}

/// Somewhat more than a scene takes with its trees, and its textures with their mip levels.
fn scene_bytes(scene: &Scene) -> u64 {
    let meshes = scene.meshes().iter().map(|mesh| 48 * mesh.positions.len() + 12 * mesh.corner_count());
    let texels = scene.images().iter().map(|image| image.size().map(u64::from).iter().product::<u64>());
    (meshes.sum::<usize>() + 256 * scene.instances().len()) as u64 + 7 * texels.sum::<u64>()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use gigashot_image::ByteSize;

    use super::*;

    #[test]
    fn claims_stay_within_the_budget_or_work_alone_and_none_starves() {
        let options = OutputOptions { memory: Some(ByteSize(1000)), ..Default::default() };
        let (budget, in_use) = (Budget::new(&options, 8 * 200), AtomicU64::new(0));
        let work = |mut random: fastrand::Rng| {
            for _ in 0..200 {
                let (mut claim, bytes) = (budget.claim(random.u64(..30)), random.u64(100..1300));
                claim.grow(&Scene::default(), bytes);
                let others = in_use.fetch_add(bytes, SeqCst);
                assert!(others == 0 || others + bytes <= 1000, "{bytes} beside {others}");
                std::thread::yield_now();
                in_use.fetch_sub(bytes, SeqCst);
            }
        };
        std::thread::scope(|scope| {
            (0..8).for_each(|seed| _ = scope.spawn(move || work(fastrand::Rng::with_seed(seed))))
        });
    }
}
