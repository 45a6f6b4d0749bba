//! Writes a scan-like terrain in survey coordinates, to time the importers on:
//! `cargo run --release --example terrain -- obj|obj-bare|ply|ply-binary MILLIONS_OF_TRIANGLES > FILE`

use std::io::{self, BufWriter, Write};

/// Cells along the side of one chart of the texture atlas.
const CHART: u32 = 32;

fn main() -> io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let usage = || io::Error::other("give obj, obj-bare, ply or ply-binary, and then the millions of triangles");
    let [format, millions] = &arguments[..] else { return Err(usage()) };
    let charts = ((millions.parse::<f64>().map_err(|_| usage())? * 5e5).sqrt() / f64::from(CHART)).round() as u32;
    let mut out = BufWriter::with_capacity(1 << 20, io::stdout().lock());
    match format.as_str() {
        "obj" | "obj-bare" => write_obj(&mut out, charts, format == "obj"),
        "ply" | "ply-binary" => write_ply(&mut out, charts * CHART, format == "ply"),
        _ => Err(usage()),
    }?;
    out.flush()
}

/// In millionths of a unit, since whole numbers are quick to print.
fn vertices(cells: u32) -> impl Iterator<Item = [u64; 3]> {
    let mut random = fastrand::Rng::with_seed(1);
    grid(cells + 1).map(move |[x, y]| {
        let hills = 200.0 + 3.0 * libm::sin(f64::from(x) / 90.0) * libm::cos(f64::from(y) / 70.0);
        let exact = [500_000.0 + f64::from(x) * 0.05, 5_400_000.0 + f64::from(y) * 0.05, hills];
        exact.map(|number| (number * 1e6) as u64 + random.u64(..10_000))
    })
}

fn grid(side: u32) -> impl Iterator<Item = [u32; 2]> {
    (0..side).flat_map(move |y| (0..side).map(move |x| [x, y]))
}

/// A cell's two triangles, in a grid of this many cells a side.
fn triangles([x, y]: [u32; 2], cells: u32) -> [[u32; 3]; 2] {
    let (first, row) = (y * (cells + 1) + x, cells + 1);
    [[first, first + 1, first + row + 1], [first, first + row + 1, first + row]]
}

fn write_decimals(out: &mut impl Write, millionths: &[u64]) -> io::Result<()> {
    millionths.iter().try_for_each(|number| write!(out, " {}.{:06}", number / 1_000_000, number % 1_000_000))
}

/// With UVs, they have indices of their own, and seams between the charts.
fn write_obj(out: &mut impl Write, charts: u32, has_uvs: bool) -> io::Result<()> {
    for vertex in vertices(charts * CHART) {
        write!(out, "v").and(write_decimals(out, &vertex)).and(writeln!(out))?;
    }
    for chart in grid(charts).filter(|_| has_uvs) {
        for corner in grid(CHART + 1) {
            let texel = [0, 1].map(|axis| u64::from(chart[axis] * (CHART + 2) + corner[axis]));
            let uv = texel.map(|texel| texel * 1_000_000 / u64::from(charts * (CHART + 2)));
            write!(out, "vt").and(write_decimals(out, &uv)).and(writeln!(out))?;
        }
    }
    for cell in grid(charts * CHART) {
        let first_uv = (cell[1] / CHART * charts + cell[0] / CHART) * (CHART + 1) * (CHART + 1) + 1;
        let uvs = triangles(cell.map(|at| at % CHART), CHART).map(|uvs| uvs.map(|uv| first_uv + uv));
        for (triangle, [s, t, u]) in triangles(cell, charts * CHART).into_iter().zip(uvs) {
            let [a, b, c] = triangle.map(|corner| corner + 1);
            if has_uvs { writeln!(out, "f {a}/{s} {b}/{t} {c}/{u}") } else { writeln!(out, "f {a} {b} {c}") }?;
        }
    }
    Ok(())
}

fn write_ply(out: &mut impl Write, cells: u32, is_text: bool) -> io::Result<()> {
    let format = if is_text { "ascii" } else { "binary_little_endian" };
    writeln!(out, "ply\nformat {format} 1.0\nelement vertex {}", (cells + 1) * (cells + 1))?;
    ["x", "y", "z"].iter().try_for_each(|axis| writeln!(out, "property double {axis}"))?;
    ["red", "green", "blue"].iter().try_for_each(|channel| writeln!(out, "property uchar {channel}"))?;
    writeln!(out, "element face {}\nproperty list uchar int vertex_indices\nend_header", 2 * cells * cells)?;
    for vertex in vertices(cells) {
        let [red, green, blue] = vertex.map(|number| (number / 40_000) as u8);
        if is_text {
            write_decimals(out, &vertex).and(writeln!(out, " {red} {green} {blue}"))?;
        } else {
            out.write_all(vertex.map(|number| (number as f64 / 1e6).to_le_bytes()).as_flattened())?;
            out.write_all(&[red, green, blue])?;
        }
    }
    for triangle @ [a, b, c] in grid(cells).flat_map(|cell| triangles(cell, cells)) {
        if is_text {
            writeln!(out, "3 {a} {b} {c}")?;
        } else {
            out.write_all(&[3]).and(out.write_all(triangle.map(u32::to_le_bytes).as_flattened()))?;
        }
    }
    Ok(())
}
