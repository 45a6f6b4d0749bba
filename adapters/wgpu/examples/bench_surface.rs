//! Times a Julia frame of 2048x2048 into R5G6B5 beside a plain scalar loop, and packing beside a memory copy.

#[path = "julia/set.rs"]
mod set;

use std::hint::black_box;
use std::time::Instant;

use gigashot_wgpu::surface::{OutputError, PackedFormat, Size, Surface, lanes::Isa};
use set::Julia;

const SIDE: usize = 2048;
const SIZE: Size = Size { width: SIDE as u32, height: SIDE as u32 };

fn scalar([real, imaginary]: [f32; 2], out: &mut [[u8; 2]]) {
    for (row, pixels) in out.chunks_exact_mut(SIDE).enumerate() {
        for (column, pixel) in pixels.iter_mut().enumerate() {
            let [mut x, mut y] = [column, row].map(|at| (at as f32 + 0.5) * (2.0 / SIDE as f32) - 1.0);
            let (mut before, mut after, mut count) = (0.0, x * x + y * y, 0);
            while count < 10 && after <= 5.0 {
                (x, y) = (x * x - y * y + real, 2.0 * x * y + imaginary);
                (before, after, count) = (after, x * x + y * y, count + 1);
            }
            let fraction = if after > 5.0 { (5.0 - before) / (after - before) } else { 0.0 };
            let k = 1.0 - ((count as f32 + fraction) / 11.0).min(1.0);
            *pixel = (((k * 31.0 + 0.5) as u16) << 11 | ((k * k * 63.0 + 0.5) as u16) << 5).to_le_bytes();
        }
    }
}

/// The median of 21 runs.
fn milliseconds(mut work: impl FnMut() -> Result<(), OutputError>) -> Result<f64, OutputError> {
    let mut times = Vec::new();
    for _ in 0..21 {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(*times.select_nth_unstable_by(10, f64::total_cmp).1)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("{} on {} threads", Isa::selected()?.name(), std::thread::available_parallelism()?);
    let (julia, mut plain, mut ours) = (Julia::at(0.0), vec![[0; 2]; SIDE * SIDE], vec![0; 2 * SIDE * SIDE]);
    let slow = milliseconds(|| {
        scalar(black_box(julia.c), &mut plain);
        Ok(())
    })?;
    let fast = milliseconds(|| Surface::new(&mut ours, 2 * SIDE, SIZE, PackedFormat::R5G6B5)?.draw(&julia))?;
    println!("julia: scalar {slow:.2} ms, surface {fast:.2} ms, {:.1} times as fast", slow / fast);
    let levels = |pixel: &[u8; 2]| [11, 5].map(|shift| u16::from_le_bytes(*pixel) >> shift & 63);
    let is_close = |(a, b)| levels(a).into_iter().zip(levels(b)).all(|(a, b)| a.abs_diff(b) <= 1);
    assert!(plain.iter().zip(ours.as_chunks().0).all(is_close), "the two pictures differ by more than rounding");

    let (rgba, mut out) = (Vec::from_iter((0..4 * SIDE * SIDE).map(|at| (at * 37) as u8)), vec![1; 4 * SIDE * SIDE]);
    let copy = milliseconds(|| {
        black_box(&mut out).copy_from_slice(&rgba);
        Ok(())
    })?;
    println!("copying the RGBA8 pixels on one thread: {copy:.2} ms");
    for format in PackedFormat::ALL {
        let time = milliseconds(|| Surface::new(&mut out, SIDE * format.bytes(), SIZE, format)?.pack(&rgba))?;
        println!("packing them to {format:?}: {time:.2} ms, {:.2} copies", time / copy);
    }
    Ok(())
}
