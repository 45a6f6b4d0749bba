//! One pool of threads that paints, encodes and writes.
//!
//! A job is a sequence of blocks. Each is painted in pieces and encoded in parts, and the parts are written in order.
//! A free thread takes the oldest work there is, and opens a new block only when it finds none, so few blocks are
//! alive at once and there is no barrier. Blocks and parts are the format's choice and decide the bytes; pieces,
//! threads and the window of open blocks are the options' choice and cannot.

mod canvas;
mod queue;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use queue::{Queue, Task};

use crate::buffer::Buffer;
use crate::codec::Scratch;
use crate::pixels::Pixels;
use crate::region::BIN;
use crate::{OnProgress, OutputError, OutputOptions, PixelFormat, PixelsMut, Progress, Region, Size, Source};

/// How a job's work is divided.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// The pixels of the source that the job covers.
    pub region: Region,
    /// How many of them it makes: all, unless it is a shard.
    pub total: u64,
    pub format: PixelFormat,
    pub threads: usize,
    /// The side of a piece, if the options give it.
    tile: Option<u32>,
    block_width: u32,
    /// The most blocks that are open at once.
    window: usize,
    block_bytes: u64,
}

impl Schedule {
    /// For blocks no larger than `block`.
    pub fn new(region: Region, block: Size, format: PixelFormat, options: &OutputOptions) -> Self {
        let bins = u64::from(region.width.div_ceil(BIN)) * u64::from(region.height.div_ceil(BIN));
        let threads = options.thread_count().min(bins as usize);
        let tile = options.tile.map(|side| side.get().min(crate::MAX_SIDE).next_multiple_of(BIN));
        // A block's pixels, and at worst as much again once encoded.
        let block_bytes = 2 * block.area() * format.bytes() as u64;
        let budget = options.memory.map_or((96 + 8 * threads as u64) << 20, |memory| memory.0);
        let window = (budget / block_bytes).clamp(1, 4 * threads as u64 + 4) as usize;
        Self {
            region,
            total: region.size().area(),
            format,
            threads,
            tile,
            block_width: block.width,
            window,
            block_bytes,
        }
    }

    /// The most that one thread paints at once, in a block after which so many pixels are left.
    pub fn piece(&self, left: u64) -> Size {
        if let Some(side) = self.tile {
            return Size { width: side, height: side };
        }
        // Large enough that locks are rare, and ever smaller toward the end, so that the threads finish together.
        let share = (self.total / 64).min(left / 16) / (u64::from(BIN * BIN) * self.threads as u64);
        let bins = 1 << share.clamp(1, 16).ilog2();
        let across = self.block_width.div_ceil(BIN).min(bins);
        Size { width: BIN * across, height: BIN * (bins / across) }
    }

    /// The most memory that open blocks and the encoders' scratch can take.
    pub fn memory(&self) -> u64 {
        let image = 2 * self.region.size().area() * self.format.bytes() as u64;
        (self.window as u64 * self.block_bytes).min(image) + ((self.threads as u64) << 20)
    }
}

/// A step of a job.
pub struct Block<T> {
    /// What to paint first, in the source's coordinates.
    pub paint: Option<Region>,
    /// Pixels that the block stands for without painting them, to be reported as done.
    pub skip: Option<Region>,
    /// How many parts it is encoded in; at least one.
    pub parts: usize,
    pub tag: T,
}

/// One part of a block, to be encoded.
pub struct Part<'a, T> {
    pub tag: &'a T,
    pub index: usize,
    /// The whole block; empty if it paints nothing.
    pub pixels: Pixels<'a>,
    pub scratch: &'a mut Scratch,
    /// Starts empty.
    pub out: &'a mut Buffer,
}

/// What a block carries from the format that made it to the format's encoder.
pub trait Tag: Send + Sync {
    /// Whether the block can be encoded yet. It may wait only for the encoding of earlier blocks.
    fn is_ready(&self) -> bool {
        true
    }
}

/// A schedule, with the source to paint and the callback to tell.
pub struct Job<'a, 'b> {
    pub schedule: Schedule,
    pub source: &'a dyn Source,
    pub on_progress: &'a mut OnProgress<'b>,
}

impl Job<'_, '_> {
    /// Paints each block, encodes its parts on any thread, and passes what they gave to `write` in order.
    pub fn run<T: Tag, N: Send>(
        &mut self,
        mut blocks: impl Iterator<Item = Block<T>> + Send,
        encode: impl Fn(Part<'_, T>) -> Result<N, OutputError> + Sync,
        mut write: impl FnMut(N, &[u8]) -> Result<(), OutputError> + Send,
    ) -> Result<(), OutputError> {
        let pool = Pool {
            schedule: self.schedule,
            source: self.source,
            queue: Mutex::new(Queue::new(self.schedule, &mut blocks)),
            changed: Condvar::new(),
            watcher: Mutex::new(Watcher { callback: Some(self.on_progress), done: 0 }),
            encode: &encode,
            write: Mutex::new(&mut write),
        };
        thread::scope(|scope| {
            for _ in 1..pool.schedule.threads {
                // If the system has no more threads to give, fewer do the same work.
                let _ = thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, || pool.work());
            }
            pool.work();
        });
        lock(&pool.queue).failure.take().map_or(Ok(()), Err)
    }
}

/// A panic under a lock ends the job, so what it left half done is never used.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Watcher<'a, 'b> {
    callback: Option<&'a mut OnProgress<'b>>,
    done: u64,
}

type WritePart<'a, N> = dyn FnMut(N, &[u8]) -> Result<(), OutputError> + Send + 'a;

struct Pool<'a, 'b, T, N> {
    schedule: Schedule,
    source: &'a dyn Source,
    queue: Mutex<Queue<'a, T, N>>,
    changed: Condvar,
    watcher: Mutex<Watcher<'a, 'b>>,
    encode: &'a (dyn Fn(Part<'_, T>) -> Result<N, OutputError> + Sync),
    write: Mutex<&'a mut WritePart<'a, N>>,
}

impl<T: Tag, N: Send> Pool<'_, '_, T, N> {
    fn work(&self) {
        let result = catch_unwind(AssertUnwindSafe(|| self.take_tasks())).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(OutputError::Source(format!("a thread panicked: {}", text.unwrap_or("no message")).into()))
        });
        if let Err(error) = result {
            lock(&self.queue).failure.get_or_insert(error);
        }
        self.changed.notify_all();
    }

    fn take_tasks(&self) -> Result<(), OutputError> {
        let (mut painter, mut scratch) = (None, Scratch::for_this_cpu()?);
        let mut queue = lock(&self.queue);
        while !queue.is_over() {
            let Some(task) = queue.take() else {
                if !queue.is_over() {
                    queue.sleepers += 1;
                    queue = self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
                    queue.sleepers -= 1;
                }
                continue;
            };
            // There may be more: each thread that finds work wakes the next.
            if queue.sleepers > 0 {
                self.changed.notify_one();
            }
            drop(queue);
            match task {
                Task::Paint { number, canvas } => {
                    let painter = painter.get_or_insert_with(|| self.source.painter());
                    canvas.paint_next(|region, pixels| {
                        painter.paint(region, pixels).map_err(OutputError::Source)?;
                        self.report(region, Some(pixels))
                    })?;
                    drop(canvas);
                    queue = lock(&self.queue);
                    queue.painted(number);
                }
                Task::Encode { number, index, block, canvas, mut out } => {
                    let nothing =
                        Pixels { format: self.schedule.format, size: Size { width: 0, height: 0 }, bytes: &[] };
                    let pixels = canvas.as_ref().map_or(nothing, |canvas| canvas.pixels());
                    let note =
                        (self.encode)(Part { tag: &block.tag, index, pixels, scratch: &mut scratch, out: &mut out })?;
                    if let (Some(region), 0) = (block.skip, index) {
                        self.report(region, None)?;
                    }
                    drop(canvas);
                    queue = lock(&self.queue);
                    queue.encoded(number, index, note, out);
                }
                Task::Write { note, bytes } => {
                    lock(&self.write)(note, &bytes)?;
                    queue = lock(&self.queue);
                    queue.written(bytes);
                }
            }
        }
        Ok(())
    }

    fn report(&self, region: Region, pixels: Option<&PixelsMut<'_>>) -> Result<(), OutputError> {
        let mut watcher = lock(&self.watcher);
        watcher.done += region.size().area();
        let progress = Progress { region, pixels, done: watcher.done, total: self.schedule.total };
        // Put back only if it carries on. If it does not, the thread that heard so ends the job.
        if let Some(callback) = watcher.callback.take() {
            if callback(progress).is_break() {
                return Err(OutputError::Cancelled);
            }
            watcher.callback = Some(callback);
        }
        Ok(())
    }
}
