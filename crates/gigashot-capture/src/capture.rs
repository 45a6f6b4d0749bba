//! A capture under way.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use gigashot_image::{
    ByteSize, Image, Output, OutputError, OutputOptions, PixelFormat, Size, SourceError, no_progress,
};

use crate::convert::Converter;
use crate::exchange::Exchange;
use crate::grid::Grid;
use crate::seams::SeamCheck;
use crate::{Alpha, CaptureOptions, Pixels, RowOrder, Seams, TargetFormat, Tile};

/// What the renderer is to do next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Draw this tile and, if it [is final](Tile::is_final), [submit](Capture::submit) it sooner or later.
    Draw(Tile),
    /// Nothing to draw for now. Submit the tiles that are out, and ask again.
    Wait,
    /// The output is whole, or has failed: [`Capture::finish`] says which, at once.
    Done,
}

/// How a capture went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// How many tiles were kept.
    pub tiles: u64,
    /// What the seam check found, if it was on. Show the user [`Seams::warning`].
    pub seams: Option<Seams>,
    /// The picture of [`Capture::in_memory`].
    pub image: Option<Image>,
}

type Written = Result<Option<Image>, OutputError>;

/// An image being put together from a renderer's tiles, while background threads encode it.
///
/// The output appears only when it is whole. Dropping the capture cancels it and leaves nothing behind.
pub struct Capture {
    exchange: Arc<Exchange>,
    writer: Option<JoinHandle<Written>>,
    /// The next draw to hand out.
    upcoming: Option<Tile>,
    settle_frames: u32,
    /// Final draws that have been handed out and not submitted, by index.
    out: HashMap<u64, Tile>,
    submitted: u64,
    format: PixelFormat,
    converter: Converter,
    seams: Option<SeamCheck>,
}

/// The options for the encoder, and the memory for tiles that wait for it.
fn share_memory(options: &CaptureOptions) -> (OutputOptions, u64) {
    let half = options.output.memory.map(|memory| memory.0 / 2);
    (OutputOptions { memory: half.map(ByteSize), ..options.output.clone() }, half.unwrap_or(80 << 20))
}

impl Capture {
    /// Starts to write an image of `size` to `path`, whose extension picks the format. Wrong options, a size past the
    /// format's limit and a place that cannot be written are found here, before anything is drawn.
    pub fn start(path: impl AsRef<Path>, size: Size, options: &CaptureOptions) -> Result<Self, OutputError> {
        if options.output.resume || options.output.shard.is_some() {
            return Err(OutputError::Usage(
                "a capture cannot be resumed or sharded, since its scene may change".into(),
            ));
        }
        let (encoding, memory) = share_memory(options);
        Output::check(&path, &encoding)?;
        let output = Output::plan(path, size, options.alpha != Alpha::Opaque, &encoding)?;
        let format = output.pixel_format();
        let grid = Grid::new(size, format, Some(&output), memory, options)?;
        Self::spawn(grid, format, options, move |tiles| output.save_once(tiles, &mut no_progress).map(|()| None))
    }

    /// Starts to put an image together in memory, for [`Report::image`].
    pub fn in_memory(size: Size, format: PixelFormat, options: &CaptureOptions) -> Result<Self, OutputError> {
        let (encoding, memory) = share_memory(options);
        let grid = Grid::new(size, format, None, memory, options)?;
        Self::spawn(grid, format, options, move |tiles| {
            Image::paint(tiles, format, &encoding, &mut no_progress).map(Some)
        })
    }

    fn spawn(
        grid: Grid,
        format: PixelFormat,
        options: &CaptureOptions,
        write: impl FnOnce(&Exchange) -> Written + Send + 'static,
    ) -> Result<Self, OutputError> {
        /// Wakes the renderer however the writer ends.
        struct Ending(Arc<Exchange>);
        impl Drop for Ending {
            fn drop(&mut self) {
                self.0.end();
            }
        }
        let converter = Converter::new(options.alpha)?;
        let exchange = Arc::new(Exchange::new(grid, options.alpha != Alpha::Opaque));
        let ending = Ending(exchange.clone());
        let writer = thread::Builder::new().name("gigashot".into()).stack_size(8 << 20).spawn(move || write(&ending.0));
        Ok(Self {
            upcoming: exchange.grid.tile(0),
            exchange,
            writer: Some(writer.map_err(|error| OutputError::Limit(format!("cannot start a thread: {error}")))?),
            settle_frames: options.settle_frames,
            out: HashMap::new(),
            submitted: 0,
            format,
            converter,
            seams: options.check_seams.then(SeamCheck::default),
        })
    }

    /// The size of every tile's viewport.
    pub fn tile_size(&self) -> Size {
        self.exchange.grid.tile_size()
    }

    /// How many tiles there are.
    pub fn tile_count(&self) -> u64 {
        self.exchange.grid.counts().into_iter().map(u64::from).product()
    }

    /// How many tiles have been submitted.
    pub fn tiles_done(&self) -> u64 {
        self.submitted
    }

    /// What to do next. Never blocks. A tile's settle frames come straight before its final draw.
    pub fn next_tile(&mut self) -> Step {
        self.step(false)
    }

    /// Like [`Self::next_tile`], but waits for the encoder. It gives [`Step::Wait`] only while tiles are out.
    pub fn wait_for_tile(&mut self) -> Step {
        self.step(self.out.is_empty())
    }

    fn step(&mut self, may_block: bool) -> Step {
        let mut state = self.exchange.lock();
        let mut tile = loop {
            match self.upcoming {
                _ if state.is_over => return Step::Done,
                Some(tile) if tile.frame > 0 || self.exchange.has_room(&state, &tile, self.out.len()) => {
                    break tile;
                }
                _ if may_block => state = self.exchange.wait(state),
                _ => return Step::Wait,
            }
        };
        tile.is_final = tile.frame == self.settle_frames;
        self.upcoming = if tile.is_final {
            self.out.insert(tile.index, tile);
            self.exchange.grid.tile(tile.index + 1)
        } else {
            Some(Tile { frame: tile.frame + 1, ..tile })
        };
        Step::Draw(tile)
    }

    /// Takes a copy of a final draw's pixels, in any order. Never waits for the encoder. After an error the tile is
    /// still out.
    pub fn submit(&mut self, tile: &Tile, pixels: Pixels<'_>) -> Result<(), OutputError> {
        if self.out.get(&tile.index) != Some(tile) {
            let fault =
                if tile.is_final { "was submitted before, or is not this capture's" } else { "is a settle frame" };
            return Err(OutputError::Usage(format!("tile {} {fault}", tile.index)));
        }
        pixels.check(tile.size)?;
        self.exchange.put(tile, |strip, kept| {
            kept.resize(strip.size().area() as usize * self.format.bytes(), 0);
            self.converter.convert(tile, pixels, strip, self.format, kept);
        });
        if let Some(seams) = &mut self.seams {
            let read = |region, out: &mut [u8]| self.converter.convert(tile, pixels, region, SeamCheck::FORMAT, out);
            seams.add(tile, self.exchange.grid.counts(), read);
        }
        self.out.remove(&tile.index);
        self.submitted += 1;
        Ok(())
    }

    /// Waits until the output is whole. If tiles are missing, it cancels and says so.
    pub fn finish(mut self) -> Result<Report, OutputError> {
        let (tiles, missing) = (self.tile_count(), self.tile_count() - self.submitted);
        if missing > 0 && !self.exchange.lock().is_over {
            return Err(OutputError::Usage(format!("{missing} of {tiles} tiles were never submitted")));
        }
        let written = self.writer.take().expect("only this and `drop` take it").join();
        let image = written.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let seams = self.seams.as_ref().map(|seams| seams.result(self.exchange.grid.counts()));
        Ok(Report { tiles, seams, image })
    }

    /// Stops, and removes what was written. It is the same as dropping the capture.
    pub fn cancel(self) {}

    /// Does all the steps. `draw` fills a buffer of [`Tile::size`] pixels in `format`, with rows in `order` and no gaps
    /// between them; it need not for a settle frame. Its error cancels the capture and is returned.
    pub fn run(
        mut self,
        format: TargetFormat,
        order: RowOrder,
        mut draw: impl FnMut(&Tile, &mut [u8]) -> Result<(), SourceError>,
    ) -> Result<Report, OutputError> {
        let size = self.tile_size();
        let stride = size.width as usize * format.bytes();
        let mut bytes = bytemuck::try_zeroed_vec(stride.saturating_mul(size.height as usize))
            .map_err(|()| OutputError::Limit(format!("a tile of {size} does not fit in memory; make it smaller")))?;
        while let Step::Draw(tile) = self.wait_for_tile() {
            draw(&tile, &mut bytes).map_err(OutputError::Source)?;
            if tile.is_final {
                self.submit(&tile, Pixels { bytes: &bytes, stride, format, order })?;
            }
        }
        self.finish()
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.exchange.end();
        // Once it has ended, its unfinished file is gone.
        drop(self.writer.take().map(JoinHandle::join));
    }
}
