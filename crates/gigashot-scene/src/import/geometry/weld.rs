//! Gives corners one index for all their attributes. A position is copied only where its corners disagree.

use rayon::prelude::*;

use super::NONE;
use crate::mesh::CHUNK;

/// Positions are shared out among this many tasks. Each reads all the corners that may be its own, so more would cost
/// more than they gain where triangles come in no order.
const BANDS: usize = 8;

/// A corner looks at this many of its position's copies before it makes another, which bounds the time at the pole of
/// a flat-shaded fan.
const MOST_COMPARED: usize = 8;

#[derive(Default)]
pub(super) struct Welded {
    /// For each position, and then for each copy, a corner that has its attributes; `NONE` if it is not used.
    pub sources: Vec<u32>,
    /// The position that each copy repeats.
    pub copies: Vec<u32>,
}

impl Welded {
    /// Extends a value for each position to a value for each vertex.
    pub fn append_copies<T: Copy>(&self, values: &mut Vec<T>) {
        values.reserve_exact(self.copies.len());
        self.copies.iter().for_each(|&position| values.push(values[position as usize]));
    }
}

/// What one task finds. Its copies are numbered from 1.
#[derive(Default)]
struct Band {
    /// The corner that made each copy, and the copy of the same position before it.
    copies: Vec<[u32; 2]>,
    /// Each corner that uses a copy, and that copy.
    moved: Vec<[u32; 2]>,
}

/// Turns indices of `count` positions into indices of vertices. `agree` compares two corners at one position.
pub(super) fn weld(corners: &mut [u32], count: usize, agree: impl Fn(usize, usize) -> bool + Sync) -> Welded {
    let span = |run: &[u32]| run.iter().fold([NONE, 0], |[low, high], &at| [low.min(at), high.max(at)]);
    let spans: Vec<[u32; 2]> = corners.par_chunks(CHUNK).map(span).collect();
    let (mut sources, width) = (vec![NONE; count], count.div_ceil(BANDS).max(CHUNK));
    let bands = sources.par_chunks_mut(width).enumerate().map(|(number, sources)| {
        let (start, mut band, mut latest) = (number * width, Band::default(), vec![0_u32; sources.len()]);
        let runs = corners.chunks(CHUNK).zip(&spans).enumerate();
        for (run, (positions, _)) in
            runs.filter(|(_, (_, span))| span[1] as usize >= start && (span[0] as usize) < start + width)
        {
            for (corner, &position) in (run * CHUNK..).zip(positions) {
                let own = (position as usize).wrapping_sub(start);
                match sources.get_mut(own) {
                    Some(source) if *source == NONE => *source = corner as u32,
                    Some(source) if !agree(*source as usize, corner) => {
                        band.find_copy(corner, &mut latest[own], &agree)
                    }
                    _ => {}
                }
            }
        }
        band
    });
    let mut copies = Vec::new();
    for band in bands.collect::<Vec<Band>>() {
        let before = sources.len() as u32 - 1;
        sources.extend(band.copies.iter().map(|copy| copy[0]));
        copies.extend(band.copies.iter().map(|copy| corners[copy[0] as usize]));
        band.moved.iter().for_each(|&[corner, copy]| corners[corner as usize] = before + copy);
    }
    Welded { sources, copies }
}

impl Band {
    fn find_copy(&mut self, corner: usize, latest: &mut u32, agree: impl Fn(usize, usize) -> bool) {
        let mut copy = *latest;
        for _ in 0..MOST_COMPARED {
            let Some(&[source, before]) = self.copies.get((copy as usize).wrapping_sub(1)) else { break };
            if agree(source as usize, corner) {
                return self.moved.push([corner as u32, copy]);
            }
            copy = before;
        }
        self.copies.push([corner as u32, *latest]);
        *latest = self.copies.len() as u32;
        self.moved.push([corner as u32, *latest]);
    }
}
