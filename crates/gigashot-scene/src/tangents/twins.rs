//! Vertices that are equal in position, normal and UV.

use rayon::prelude::*;

use super::{TASK, Vertices};

/// Each vertex that equals an earlier one, after the first of those.
pub(super) fn find(vertices: &Vertices<'_>) -> Vec<[u32; 2]> {
    let bits = |vertex: u32| {
        let at = vertex as usize;
        let ([x, y, z], [i, j, k], [u, v]) = (vertices.positions[at], vertices.normals[at], vertices.uvs[at]);
        // Adding zero makes -0 into 0.
        let pair = |low: f32, high: f32| u64::from((low + 0.0).to_bits()) | u64::from((high + 0.0).to_bits()) << 32;
        [pair(x, y), pair(z, i), pair(j, k), pair(u, v)]
    };
    let mix = |hash: u64, word: &u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let all = (0..vertices.uvs.len() as u32).into_par_iter().with_min_len(TASK);
    let hashes: Vec<u32> = all.map(|vertex| (bits(vertex).iter().fold(0, mix) >> 32) as u32).collect();

    // Sorted, because a hash table can be made to take quadratic time.
    let mut keys = suspects(&hashes);
    keys.par_sort_unstable();
    let mut twins = Vec::new();
    for alike in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|alike| alike.len() > 1) {
        alike.sort_by_key(|&key| bits(key as u32));
        for equal in alike.chunk_by(|&a, &b| bits(a as u32) == bits(b as u32)) {
            twins.extend(equal[1..].iter().map(|&twin| [equal[0] as u32, twin as u32]));
        }
    }
    twins
}

/// Hash and index of those whose hash begins as another's does. Most vertices have no twin, and need no sorting.
fn suspects(hashes: &[u32]) -> Vec<u64> {
    // A bit for each beginning that is seen once, and one for twice.
    let mut seen = vec![[0_u32; 2]; hashes.len().div_ceil(2)];
    let words = seen.len() as u64;
    let place = |hash: u32| (((u64::from(hash) * words) >> 32) as usize, 1 << (hash % 32));
    for (word, bit) in hashes.iter().map(|&hash| place(hash)) {
        let [once, twice] = seen[word];
        seen[word] = [once | bit, twice | (once & bit)];
    }
    let shared = hashes.iter().enumerate().filter(|&(_, &hash)| seen[place(hash).0][1] & place(hash).1 != 0);
    shared.map(|(vertex, &hash)| u64::from(hash) << 32 | vertex as u64).collect()
}
