//! Parses the pieces of a file in parallel, and takes the results in order.

use std::ops::ControlFlow;

use rayon::prelude::*;

use crate::Array;

/// Pieces in one batch, for each thread. Results wait for no more than a batch, so they take little memory.
const BATCH: usize = 8;

/// Gives `take` each piece of `file` and what `parse` makes of it, until it breaks off. The result does not depend on
/// the threads. Pages of a mapped file are given back once they are parsed.
pub(crate) fn in_order<'a, T: Send, B: Send>(
    file: &Array<u8>,
    mut pieces: impl Iterator<Item = &'a [u8]> + Send,
    parse: impl Fn(&'a [u8]) -> T + Sync,
    mut take: impl FnMut(&'a [u8], T) -> ControlFlow<B> + Send,
) -> ControlFlow<B> {
    let (mut parsed, most): (Vec<(&[u8], T)>, _) = (Vec::new(), BATCH * rayon::current_num_threads());
    // Batches start small, because the caller may want only the first few lines.
    for size in std::iter::successors(Some(1), |size| Some(most.min(size * 2))) {
        let taken = || {
            parsed.into_iter().try_for_each(|(piece, result)| {
                take(piece, result)?;
                file.slice(piece.as_ptr().addr() - file.as_ptr().addr(), piece.len()).inspect(Array::release);
                ControlFlow::Continue(())
            })
        };
        let next = || {
            let batch: Vec<&[u8]> = pieces.by_ref().take(size).collect();
            batch.into_par_iter().with_max_len(1).map(|piece| (piece, parse(piece))).collect()
        };
        let flow;
        (flow, parsed) = rayon::join(taken, next);
        flow?;
        if parsed.is_empty() {
            break;
        }
    }
    ControlFlow::Continue(())
}
