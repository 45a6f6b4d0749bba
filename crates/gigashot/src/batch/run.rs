//! Draws a batch's files side by side.

use std::{
    cmp::Reverse,
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Mutex, PoisonError},
    thread,
    time::Instant,
};

use gigashot_image::{ByteSize, OutputOptions};

use super::{
    Batch, FileReport, Item, Report, Status,
    budget::{Budget, Claim},
    clashes::Endangered,
    record::Made,
};
use crate::{Error, Options, World, threads::on_threads};

/// How far a batch has come.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct BatchProgress<'a> {
    /// The file that has just ended, if that is the news. Calls without one are only a chance to cancel.
    pub file: Option<&'a FileReport>,
    /// Files that have ended.
    pub done: usize,
    /// Files in the batch.
    pub total: usize,
}

/// Follows a batch, and cancels it by returning `Break`. It is called on the batch's threads, one call at a time, and
/// never again once it has cancelled.
pub type OnBatchProgress<'a> = dyn FnMut(BatchProgress<'_>) -> ControlFlow<()> + Send + 'a;

struct Watcher<'a, 'b> {
    /// The callback until it cancels, and the files that have ended.
    state: Mutex<(Option<&'a mut OnBatchProgress<'b>>, usize)>,
    total: usize,
}

impl Watcher<'_, '_> {
    fn tell(&self, file: Option<&FileReport>) -> ControlFlow<()> {
        let (slot, done) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        *done += usize::from(file.is_some());
        let Some(callback) = slot.take() else { return ControlFlow::Break(()) };
        callback(BatchProgress { file, done: *done, total: self.total })?;
        *slot = Some(callback);
        ControlFlow::Continue(())
    }
}

impl Batch {
    /// Draws every file. One that fails is reported and does not stop the others. After a cancellation, the pictures
    /// that are finished stay.
    pub fn run(&self, on_progress: &mut OnBatchProgress<'_>) -> Result<Report, Error> {
        let start = Instant::now();
        let watcher = Watcher { state: Mutex::new((Some(on_progress), 0)), total: self.items.len() };
        let (mut files, mut pending) = (Vec::new(), Vec::new());
        for (index, item) in self.items.iter().enumerate() {
            match self.record.as_ref().and_then(|record| record.current(item)) {
                Some(made) => {
                    let (outputs, warnings) = (item.outputs.clone(), made.warnings.clone());
                    files.push((index, FileReport { outputs, warnings, ..blank_report(item, Status::Skipped) }));
                }
                None => pending.push(index),
            }
        }
        self.protect_scenes(&pending, &watcher)?;
        _ = files.iter().try_for_each(|(_, file)| watcher.tell(Some(file)));

        let drawn = self.spread(pending, &watcher, |item, claim| {
            let outcome = self.attempt(item, claim, &watcher)?;
            _ = watcher.tell(Some(&outcome.0));
            Some(outcome)
        });
        if let Some(record) = &self.record {
            let mut made =
                drawn.iter().filter_map(|(index, (_, made))| Some((&self.items[*index], made.clone()?))).peekable();
            if made.peek().is_some() {
                record.save(made)?;
            }
        }
        files.extend(drawn.into_iter().map(|(index, (file, _))| (index, file)));
        if files.len() < self.items.len() {
            return Err(Error::Cancelled);
        }
        files.sort_by_key(|(index, _)| *index);
        Ok(Report::new(files.into_iter().map(|(_, file)| file).collect(), start.elapsed().as_secs_f64()))
    }

    /// Fails if one scene's picture would replace another's texture.
    fn protect_scenes(&self, pending: &[usize], watcher: &Watcher<'_, '_>) -> Result<(), Error> {
        let is_foreign = |item: &&Item| self.record.as_ref().is_none_or(|record| record.made(item).is_none());
        let replaced = pending.iter().map(|&index| &self.items[index]).filter(is_foreign);
        let endangered = Endangered::new(replaced.flat_map(|item| &item.outputs));
        let near = (0..self.items.len()).filter(|&index| endangered.may_belong_to(&self.items[index].input.path));
        let faults = self.spread(near.collect(), watcher, |item, claim| {
            // A scene that cannot be read is reported when its turn comes.
            let world = shielded(|| self.open(item, claim)).ok()?;
            endangered.check(&item.input.path, world.scene().files()).err()
        });
        faults.into_iter().min_by_key(|(index, _)| *index).map_or(Ok(()), |(_, fault)| Err(fault))
    }

    /// Works on these items, one a thread, until the watcher cancels. Large files go first, so that none ends alone.
    fn spread<T: Send>(
        &self,
        mut indices: Vec<usize>,
        watcher: &Watcher<'_, '_>,
        work: impl Fn(&Item, &mut Claim<'_>) -> Option<T> + Sync,
    ) -> Vec<(usize, T)> {
        indices.sort_by_key(|&index| Reverse(self.items[index].input.bytes));
        let options = &self.options.picture.output;
        let (budget, workers) = (Budget::new(options, indices.len()), options.thread_count().min(indices.len()));
        let (queue, results) = (Mutex::new(indices.into_iter()), Mutex::new(Vec::new()));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let take_items = || {
            while let Some(index) = next() {
                let item = &self.items[index];
                let mut claim = budget.claim(item.input.bytes);
                if watcher.tell(None).is_break() {
                    return;
                }
                let result = work(item, &mut claim).map(|result| (index, result));
                results.lock().unwrap_or_else(PoisonError::into_inner).extend(result);
            }
        };
        thread::scope(|scope| {
            // If the system has no more threads to give, fewer do the same work.
            (1..workers).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, take_items));
            take_items();
        });
        results.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` if it was cancelled.
    fn attempt(
        &self,
        item: &Item,
        claim: &mut Claim<'_>,
        watcher: &Watcher<'_, '_>,
    ) -> Option<(FileReport, Option<Made>)> {
        let (start, mut file) = (Instant::now(), blank_report(item, Status::Rendered));
        let outcome = shielded(|| self.draw(item, claim, watcher, &mut file));
        file.seconds = start.elapsed().as_secs_f64();
        match outcome {
            Ok(made) => Some((file, made)),
            Err(Error::Cancelled) => None,
            Err(error) => {
                let (name, error) = (item.input.path.display().to_string(), error.to_string());
                let error = Some(if error.starts_with(&name) { error } else { format!("{name}: {error}") });
                Some((FileReport { status: Status::Failed, error, ..file }, None))
            }
        }
    }

    fn open(&self, item: &Item, claim: &Claim<'_>) -> Result<World, Error> {
        if let Some(fault) = &item.input.fault {
            return Err(Error::File { path: item.input.path.clone(), fault: fault.clone() });
        }
        World::open_for([&item.input.path], &item.outputs[0], &self.within(claim, self.options.picture.clone()))
    }

    /// Returns what the record should remember.
    fn draw(
        &self,
        item: &Item,
        claim: &mut Claim<'_>,
        watcher: &Watcher<'_, '_>,
        file: &mut FileReport,
    ) -> Result<Option<Made>, Error> {
        let world = self.open(item, claim)?;
        // A texture that is missing now may be there next time, and the record could not tell.
        let record = self.record.as_ref().filter(|_| world.scene().warnings().is_empty());
        let made = record.map(|record| record.begin(item, world.scene().files()));
        let mut outputs = item.outputs.iter();
        claim.grow(world.scene(), self.pixel_bytes(item, claim)?);
        for (_, options) in self.options.each_view() {
            let options = self.within(claim, options);
            on_threads(&options.output, || {
                let shot = world.shot(&options)?;
                let shots = match self.options.turntable {
                    Some(frames) => shot.turntable(frames)?,
                    None => vec![shot],
                };
                for (shot, output) in shots.iter().zip(&mut outputs) {
                    let mut warnings = shot.save(output, &mut |_| watcher.tell(None))?;
                    warnings.retain(|warning| !file.warnings.contains(warning));
                    file.warnings.extend(warnings);
                    file.outputs.push(output.clone());
                }
                Ok::<_, Error>(())
            })??;
        }
        Ok(made.map(|made| made.with_warnings(&file.warnings)))
    }

    /// At most what a picture's pixels take on their way to the file: its shape is not known yet.
    fn pixel_bytes(&self, item: &Item, claim: &Claim<'_>) -> Result<u64, Error> {
        let mut options = self.within(claim, self.options.picture.clone());
        let square = options.image_size().resolve(1.0, &mut options.output)?;
        let plan = crate::Output::plan(&item.outputs[0], square, options.has_alpha(), &options.output);
        Ok(plan.map_or(0, |plan| plan.memory().0))
    }

    /// A picture's options, with its file's share of the threads and the memory.
    fn within(&self, claim: &Claim<'_>, options: Options) -> Options {
        let (threads, all) = (claim.threads(), options.output.thread_count() as u64);
        let share = |memory: ByteSize| ByteSize(memory.0 / all * threads.map_or(1, |threads| threads.get() as u64));
        Options {
            output: OutputOptions { threads, memory: options.output.memory.map(share), ..options.output },
            ..options
        }
    }
}

fn blank_report(item: &Item, status: Status) -> FileReport {
    let input = item.input.path.clone();
    FileReport { input, status, outputs: Vec::new(), warnings: Vec::new(), error: None, seconds: 0.0 }
}

/// A fault of ours on one file must not cost the thousands after it.
fn shielded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let failure = || Error::Missing("gigashot panicked on this file; please report that".into());
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(failure()))
}
