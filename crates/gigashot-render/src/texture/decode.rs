//! From an image to its levels in one pass, while each row is still in the cache.

use std::sync::Arc;

use gigashot_lanes::{Isa, dispatch};
use gigashot_scene::{Error, Image};

use super::{
    Content, Texels,
    alpha::AlphaWriter,
    layout::level_sizes,
    mips::Rows,
    scratch::{Coding, Scratch},
    store::Writer,
};

/// Keeps the levels from `finest` on: in the scratch file, if there is one.
pub fn decode(
    image: &Image,
    content: Content,
    repeats: [bool; 2],
    finest: usize,
    scratch: Option<&Arc<Scratch>>,
    isa: Isa,
) -> Result<Texels, Error> {
    let sizes: Vec<_> = level_sizes(image.size()).collect();
    let place = |content| scratch.map(|scratch| (Arc::clone(scratch), Coding { content, isa }));
    let mut levels: Vec<_> = sizes.iter().map(|&size| Rows::new(size)).collect();
    let mut alpha = (content == Content::Cutout).then(|| AlphaWriter::new(sizes[0], repeats, place(None)));
    let (mut writer, mut y) = (Writer::new(sizes, finest, repeats, place(Some(content))), 0);
    image.decode_rows(&mut |pixels| {
        alpha.iter_mut().for_each(|alpha| alpha.put(y, pixels));
        dispatch!(isa, simd => content.convert(simd, pixels, levels[0].row(y), writer.full_size_row(y + 1)));
        if finest == 0 && scratch.is_some() {
            writer.put(0, y, &bytemuck::pod_collect_to_vec(pixels));
        } else if finest == 0 {
            writer.put(0, y, levels[0].row(y));
        }
        let mut row = y;
        for level in 1..levels.len() {
            let ([.., from], [to, ..]) = levels.split_at_mut(level) else { break };
            let Some(made) = dispatch!(isa, simd => from.reduce(simd, row, to, content)) else { break };
            if level >= finest {
                writer.put(level, made, to.row(made));
            }
            row = made;
        }
        y += 1;
    })?;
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
