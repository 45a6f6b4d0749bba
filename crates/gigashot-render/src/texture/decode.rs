//! From an image to its levels in one pass, while each row is still in the cache.

use std::sync::Arc;

use gigashot_lanes::{Isa, dispatch};
use gigashot_scene::{Error, Image};

use super::{
    Content, Texels,
    alpha::AlphaWriter,
    layout::level_sizes,
    mips::Rows,
    relay::{Passage, Place, Row, Sink},
    scratch::{Coding, Scratch},
    store::Writer,
};

/// Keeps the levels from `finest` on: in the scratch file, if there is one.
pub fn decode(
    (image, helper): (&Image, Option<Place<'_>>),
    content: Content,
    repeats: [bool; 2],
    finest: usize,
    scratch: Option<&Arc<Scratch>>,
    isa: Isa,
) -> Result<Texels, Error> {
    let sizes: Vec<_> = level_sizes(image.size()).collect();
    let place = |content| scratch.map(|scratch| (Arc::clone(scratch), Coding { content, isa }));
    let rows = sizes.iter().map(|&size| Rows::new(size)).collect();
    let alpha = (content == Content::Cutout).then(|| AlphaWriter::new(sizes[0], repeats, place(None)));
    let writer = Writer::new(sizes, finest, repeats, place(Some(content)));
    let levels = Levels { content, finest, is_in_scratch: scratch.is_some(), isa, rows, alpha, writer, y: 0 };
    let mut passage = Passage::new(levels, helper);
    image.decode_rows(&mut |row| passage.put(row))?;
    let Levels { writer, alpha, .. } = passage.finish();
    let (store, alpha) = (Arc::new(writer.finish()), alpha.and_then(AlphaWriter::finish));
    Ok(Texels {
        end: store.layout.end(finest),
        store,
        content,
        finest,
        size: image.size().map(|side| side as i32),
        alpha,
    })
}

struct Levels {
    content: Content,
    finest: usize,
    is_in_scratch: bool,
    isa: Isa,
    /// Of each level.
    rows: Vec<Rows>,
    alpha: Option<AlphaWriter>,
    writer: Writer,
    /// The full-size row that comes next.
    y: usize,
}

impl Sink for Levels {
    fn put(&mut self, pixels: Row<'_>) {
        let Self { content, finest, is_in_scratch, isa, ref mut rows, ref mut alpha, ref mut writer, y } = *self;
        alpha.iter_mut().for_each(|alpha| alpha.put(y, pixels));
        dispatch!(isa, simd => content.convert(simd, pixels, rows[0].row(y), writer.full_size_row(y + 1)));
        if finest == 0 && is_in_scratch {
            writer.put(0, y, &bytemuck::pod_collect_to_vec(pixels));
        } else if finest == 0 {
            writer.put(0, y, rows[0].row(y));
        }
        let mut row = y;
        for level in 1..rows.len() {
            let ([.., from], [to, ..]) = rows.split_at_mut(level) else { break };
            let Some(made) = dispatch!(isa, simd => from.reduce(simd, row, to, content)) else { break };
            if level >= finest {
                writer.put(level, made, to.row(made));
            }
            row = made;
        }
        self.y += 1;
    }
}
