//! The open blocks, and what each needs next.

use std::collections::VecDeque;
use std::sync::Arc;

use super::canvas::Canvas;
use super::{Block, Schedule, Tag};
use crate::OutputError;
use crate::buffer::Buffer;

/// Work for one thread. `number` counts blocks from the start of the job.
pub enum Task<T, N> {
    Paint { number: usize, canvas: Arc<Canvas> },
    Encode { number: usize, index: usize, block: Arc<Block<T>>, canvas: Option<Arc<Canvas>>, out: Buffer },
    Write { note: N, bytes: Buffer },
}

struct Open<T, N> {
    block: Arc<Block<T>>,
    canvas: Option<Arc<Canvas>>,
    pieces_untaken: usize,
    pieces_unpainted: usize,
    parts_taken: usize,
    parts_encoded: usize,
    parts_written: usize,
    results: Vec<Option<(N, Buffer)>>,
}

pub struct Queue<'a, T, N> {
    schedule: Schedule,
    upcoming: Option<&'a mut (dyn Iterator<Item = Block<T>> + Send)>,
    open: VecDeque<Open<T, N>>,
    /// The number of the oldest open block.
    oldest: usize,
    /// Pixels of the blocks that are not open yet.
    left: u64,
    idle_canvases: Vec<Buffer>,
    idle_outputs: Vec<Buffer>,
    pub sleepers: usize,
    pub failure: Option<OutputError>,
}

impl<'a, T: Tag, N> Queue<'a, T, N> {
    pub fn new(schedule: Schedule, blocks: &'a mut (dyn Iterator<Item = Block<T>> + Send)) -> Self {
        Self {
            schedule,
            upcoming: Some(blocks),
            open: VecDeque::new(),
            oldest: 0,
            left: schedule.total,
            idle_canvases: Vec::new(),
            idle_outputs: Vec::new(),
            sleepers: 0,
            failure: None,
        }
    }

    pub fn is_over(&self) -> bool {
        self.failure.is_some() || (self.upcoming.is_none() && self.open.is_empty())
    }

    /// The oldest work that can be done now.
    pub fn take(&mut self) -> Option<Task<T, N>> {
        // The next part to write is gone from its place while it is being written, so there is one writer at most.
        if let Some((note, bytes)) = self.open.front_mut().and_then(|open| open.results[open.parts_written].take()) {
            return Some(Task::Write { note, bytes });
        }
        for place in 0..self.schedule.window {
            if place == self.open.len() {
                self.open_next()?;
            }
            let (open, number) = (&mut self.open[place], self.oldest + place);
            if open.pieces_untaken > 0 {
                open.pieces_untaken -= 1;
                return Some(Task::Paint { number, canvas: open.canvas.clone()? });
            }
            if open.pieces_unpainted == 0 && open.parts_taken < open.block.parts && open.block.tag.is_ready() {
                open.parts_taken += 1;
                let (index, out) = (open.parts_taken - 1, self.idle_outputs.pop().unwrap_or_default());
                return Some(Task::Encode {
                    number,
                    index,
                    block: open.block.clone(),
                    canvas: open.canvas.clone(),
                    out,
                });
            }
        }
        None
    }

    fn open_next(&mut self) -> Option<()> {
        let Some(block) = self.upcoming.as_mut()?.next() else {
            self.upcoming = None;
            return None;
        };
        let pixels: u64 = block.paint.iter().chain(&block.skip).map(|region| region.size().area()).sum();
        self.left = self.left.saturating_sub(pixels);
        let canvas = block.paint.map(|region| {
            let buffer = self.idle_canvases.pop().unwrap_or_default();
            Arc::new(Canvas::new(buffer, region, self.schedule.format, self.schedule.piece(self.left)))
        });
        let pieces = canvas.as_ref().map_or(0, |canvas| canvas.pieces_left());
        self.open.push_back(Open {
            results: (0..block.parts).map(|_| None).collect(),
            block: Arc::new(block),
            canvas,
            pieces_untaken: pieces,
            pieces_unpainted: pieces,
            parts_taken: 0,
            parts_encoded: 0,
            parts_written: 0,
        });
        Some(())
    }

    pub fn painted(&mut self, number: usize) {
        self.open[number - self.oldest].pieces_unpainted -= 1;
    }

    pub fn encoded(&mut self, number: usize, index: usize, note: N, bytes: Buffer) {
        let open = &mut self.open[number - self.oldest];
        open.results[index] = Some((note, bytes));
        open.parts_encoded += 1;
        if open.parts_encoded == open.block.parts {
            self.idle_canvases.extend(open.canvas.take().and_then(Arc::into_inner).map(Canvas::into_buffer));
        }
    }

    pub fn written(&mut self, mut bytes: Buffer) {
        bytes.clear();
        self.idle_outputs.push(bytes);
        self.open[0].parts_written += 1;
        if self.open[0].parts_written == self.open[0].block.parts {
            self.open.pop_front();
            self.oldest += 1;
        }
    }
}
