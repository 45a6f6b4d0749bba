use std::f64::consts::PI;

use fastrand::Rng;
use gigashot_draw::{Cap, Overlay, Point, Shape};
use gigashot_image::Source;

use crate::canvas::*;

/// The area of a polygon within a pixel, by clipping (Sutherland and Hodgman 1974).
fn area_in_pixel(polygon: &[Point], centre: Point) -> f64 {
    let sides =
        |polygon: &[Point]| Vec::from_iter((0..polygon.len()).map(|i| (polygon[i], polygon[(i + 1) % polygon.len()])));
    let mut polygon = Vec::from_iter(polygon.iter().map(|[x, y]| [x - centre[0], y - centre[1]]));
    for (axis, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
        for (a, b) in sides(&std::mem::take(&mut polygon)) {
            let (from, to) = (0.5 - a[axis] * sign, 0.5 - b[axis] * sign);
            polygon.extend((from >= 0.0).then_some(a));
            polygon.extend(
                ((from >= 0.0) != (to >= 0.0)).then(|| [0, 1].map(|i| a[i] + (b[i] - a[i]) * from / (from - to))),
            );
        }
    }
    sides(&polygon).iter().map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>().abs() / 2.0
}

#[test]
fn each_pixel_has_its_area_of_a_triangle_or_stroke_anywhere() {
    let mut random = Rng::with_seed(1);
    for case in 0..60 {
        let origin = [0, 1_048_400][case % 2];
        let reach = [100.0, 300.0, 3e6][case % 3];
        let mut point = |reach: f64| [(); 2].map(|()| f64::from(origin) + 50.0 + (random.f64() - 0.5) * reach);
        let [a, mut b, c] = [point(80.0), point(reach), point(reach)];
        if case % 5 == 0 {
            b[case / 5 % 2] = a[case / 5 % 2];
        }
        let length = libm::hypot(b[0] - a[0], b[1] - a[1]);
        let [x, y] = [(a[1] - b[1]) / length * 1.3, (b[0] - a[0]) / length * 1.3];
        let bar = [[a[0] + x, a[1] + y], [b[0] + x, b[1] + y], [b[0] - x, b[1] - y], [a[0] - x, a[1] - y]];
        for (shape, truth) in
            [(Shape::new().polygon([a, b, c]), &[a, b, c][..]), (Shape::new().polyline([a, b], 2.6, Cap::Butt), &bar)]
        {
            for (at, share) in cover(shape, square(origin, origin, 100)) {
                assert_near(share, area_in_pixel(truth, at), 0.006);
            }
        }
    }
}

#[test]
fn round_shapes_keep_their_area_and_place_at_a_million_pixels() {
    let mut random = Rng::with_seed(2);
    for _ in 0..20 {
        let (radius, [x, y]) = (2.0 + 20.0 * random.f64(), [(); 2].map(|()| 1_000_060.0 + 9.0 * random.f64()));
        let line = [[x - 12.0, y - 5.0], [x, y], [x + 12.0, y + 5.0]];
        for (shape, length) in
            [(Shape::new().circle([x, y], radius), 0.0), (Shape::new().polyline(line, 2.0 * radius, Cap::Round), 26.0)]
        {
            let cover = cover(shape, square(1_000_000, 1_000_000, 128));
            assert_near(area(&cover), PI * radius * radius + 2.0 * radius * length, 0.05);
            assert_near(centroid(&cover)[0], x, 0.005);
            assert_near(centroid(&cover)[1], y, 0.005);
        }
    }
}

#[test]
fn the_rim_of_a_vast_circle_is_in_place() {
    // It passes through (900000.3, 800000.3), where its tangent is this triangle's side.
    let circle = Shape::new().circle([500_000.3; 2], 500_000.0);
    let tangent = [[900_000.3 - 300.0, 800_000.3 + 400.0], [900_000.3 + 300.0, 800_000.3 - 400.0], [0.0; 2]];
    for (at, share) in cover(circle, square(899_990, 799_990, 20)) {
        assert_near(share, area_in_pixel(&tangent, at), 0.003);
    }
}

#[test]
fn a_shuffled_soup_of_abutting_and_doubled_triangles_is_one_square() {
    let mut random = Rng::with_seed(3);
    let mut place = |at: usize| 4.0 + 10.0 * at as f64 + if at.is_multiple_of(15) { 0.25 } else { 4.0 * random.f64() };
    let mesh: [[Point; 16]; 16] = std::array::from_fn(|y| std::array::from_fn(|x| [place(x), place(y)]));
    let mut edges = Vec::new();
    for (x, y) in (0..15).flat_map(|x| (0..15).map(move |y| (x, y))) {
        let [a, b, c, d] = [mesh[y][x], mesh[y][x + 1], mesh[y + 1][x + 1], mesh[y + 1][x]];
        edges.extend([[a, b], [b, c], [c, a], [a, c], [c, d], [d, a]].repeat(random.usize(1..3)));
    }
    random.shuffle(&mut edges);
    let whole = [mesh[0][0], mesh[0][15], mesh[15][15], mesh[15][0]];
    for (at, share) in cover(Shape::new().edges(edges), square(0, 0, 170)) {
        let truth = area_in_pixel(&whole, at);
        assert_near(share, truth, if truth == 0.0 || truth == 1.0 { 0.0 } else { 0.003 });
    }
}

#[test]
fn holes_and_edges_on_cell_borders_are_crisp() {
    let ring = Shape::new().polygon([[0.0, 0.0], [256.0, 0.0], [256.0, 256.0], [0.0, 256.0]]).polygon([
        [64.0, 64.0],
        [64.0, 128.0],
        [192.0, 128.0],
        [192.0, 64.0],
    ]);
    for ([x, y], share) in cover(ring, square(0, 0, 330)) {
        let is_in_hole = (64.0..192.0).contains(&x) && (64.0..128.0).contains(&y);
        assert_eq!(share, f64::from(x < 256.0 && y < 256.0 && !is_in_hole), "at {x},{y}");
    }
}

#[test]
fn a_million_loose_segments_are_one_stroke() {
    let mut random = Rng::with_seed(4);
    let at = |along: f64| [20.3 + 400.0 * along.min(1.0), 30.7 + 300.0 * along.min(1.0)];
    let loose = (0..1_000_000).map(|_| random.f64()).map(|from| [at(from), at(from + 0.002)]);
    let found = cover(Shape::new().segments(loose, 1.5, Cap::Round), square(0, 0, 450));
    let wanted = cover(Shape::new().segments([[at(0.0), at(1.0)]], 1.5, Cap::Round), square(0, 0, 450));
    found.iter().zip(wanted).for_each(|(found, wanted)| assert_near(found.1, wanted.1, 0.02));
    assert_near(area(&found), 750.0 + PI * 0.75 * 0.75, 0.5);
}

#[test]
fn a_grown_polygon_has_steiners_area_whichever_way_it_turns() {
    let corners = [[20.1, 20.2], [100.1, 20.2], [20.1, 80.2]];
    for shape in [Shape::new().polygon(corners), Shape::new().polygon(corners.into_iter().rev())] {
        assert_near(area(&cover(shape.grown(3.0), square(0, 0, 128))), 2400.0 + 240.0 * 3.0 + PI * 9.0, 0.5);
    }
}

#[test]
fn only_what_nothing_touches_is_blank() {
    let shape = Shape::new()
        .polygon([[-1e9, -1e9], [1e9, -1e9], [1e9, 1e9 - 2e5]])
        .segments([[[0.0, 1e5], [9e5, 1e6]]], 2.0, Cap::Butt)
        .circle([1e5, 9e5], 5e4);
    let drawing = drawing_of(shape);
    let overlay = Overlay::new(&Canvas::Clear, &drawing).unwrap();
    let cases =
        [(900_000, 1000, false), (500_000, 500_000, true), (400_000, 500_000, false), (100_000, 900_000, false)];
    for (x, y, is_blank) in cases.into_iter().chain([(52_000, 852_000, true)]) {
        assert_eq!(overlay.is_blank(square(x, y, 256)), is_blank);
        assert_eq!(light(&drawing, square(x, y, 256)).iter().all(|pixel| pixel.1[3] == 0.0), is_blank);
    }
    assert!(!Overlay::new(&Canvas::Noise, &drawing).unwrap().is_blank(square(500_000, 500_000, 256)));
}

#[test]
fn parts_that_are_not_finite_or_have_no_area_are_left_out() {
    for bad in [f64::NAN, f64::INFINITY, f64::MIN] {
        let shape = Shape::new()
            .polygon([[0.0, 0.0], [bad, 9.0], [9.0, 50.0]])
            .polygon([])
            .polyline([], 1.0, Cap::Round)
            .polyline([[3.0, 3.0]], 4.0, Cap::Butt)
            .segments([[[5.0, bad], [9.0, 9.0]]], 3.0, Cap::Round)
            .circle([9.0, 9.0], bad);
        assert!(drawing_of(shape).is_empty());
    }
}
