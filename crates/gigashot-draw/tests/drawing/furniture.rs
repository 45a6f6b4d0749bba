use gigashot_draw::{Colour, Drawing, Furniture, FurnitureError, Grid, Marker, Omissions, furnish};
use gigashot_image::{Region, Size};

use crate::canvas::*;

const PLAIN: [[f64; 3]; 2] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

fn furnished(side: u32, transform: [[f64; 3]; 2], furniture: Furniture) -> (Drawing, Omissions) {
    let mut drawing = Drawing::new();
    let omissions = furnish(&mut drawing, Size { width: side, height: side }, transform, &furniture).unwrap();
    (drawing, omissions)
}

fn weighed(drawing: &Drawing, region: Region, weight: impl Fn([f32; 4]) -> f32) -> Vec<([f64; 2], f64)> {
    light(drawing, region).into_iter().map(|(at, light)| (at, weight(light).into())).collect()
}

fn grid(spacing: Option<f64>) -> Furniture {
    Furniture { grid: Some(Grid { spacing, axes: ['x', 'z'] }), ..Furniture::default() }
}

#[test]
fn markers_and_grid_crossings_land_where_the_transform_says() {
    // The ground point (4000100, -200) lands on (250.25, 300.75).
    let transform = [[1.6, -1.2, 250.25 - 6_400_400.0], [1.2, 1.6, 300.75 - 4_799_800.0]];
    let marker = Furniture { markers: vec![Marker::new([4_000_100.0, -200.0])], ..Furniture::default() };
    for (furniture, within) in [(marker, 0.01), (grid(Some(50.0)), 0.02)] {
        let mut cover = weighed(&furnished(512, transform, furniture).0, square(220, 270, 60), |light| light[3]);
        for ([x, y], share) in &mut cover {
            *share *= (20.0 - libm::hypot(*x - 250.25, *y - 300.75)).max(0.0);
        }
        assert_near(centroid(&cover)[0], 250.25, within);
        assert_near(centroid(&cover)[1], 300.75, within);
    }
}

#[test]
fn the_scale_bar_is_a_round_length() {
    let furniture = Furniture { scale_bar: Some("m".into()), ..Furniture::default() };
    let (drawing, _) = furnished(512, [[0.0, 2.2, 0.0], [-2.2, 0.0, 0.0]], furniture);
    let row = weighed(&drawing, Region { x: 0, y: 492, width: 131, height: 1 }, |light| f32::from(light[1] > 0.15));
    assert_near(area(&row), 50.0 * 2.2, 0.01);
}

#[test]
fn the_arrow_points_north() {
    for degrees in [0.0, 90.0, 200.0, -45.0] {
        let (drawing, _) = furnished(2048, PLAIN, Furniture { north: Some(degrees), ..Furniture::default() });
        let [disc, letter] = [|light: [f32; 4]| light[3], |light: [f32; 4]| f32::from(light[2] > 0.8)]
            .map(|weight| centroid(&weighed(&drawing, square(1792, 0, 256), weight)));
        let found = libm::atan2(letter[0] - disc[0], disc[1] - letter[1]).to_degrees();
        assert_near((found - degrees + 540.0) % 360.0, 180.0, 2.0);
    }
}

#[test]
fn labels_cover_no_marker_stay_inside_and_are_reported_when_left_out() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut markers = Vec::from_iter((0..300).map(|index| Marker {
        label: Some(format!("Spawn {index}")),
        colour: Colour::hex(0xff0000),
        ..Marker::new([(); 2].map(|()| 10.0 + 492.0 * random.f64()))
    }));
    markers[0].label = Some("城".into());
    markers[7].at = [600.0, 3.0];
    markers[8].at[0] = f64::NAN;
    let (labelled, omissions) = furnished(512, PLAIN, Furniture { markers: markers.clone(), ..Furniture::default() });
    assert_eq!((omissions.markers_outside, String::from_iter(omissions.missing_glyphs)), (vec![7, 8], "城".into()));
    assert!((1..280).contains(&omissions.labels_hidden.len()));
    markers.iter_mut().for_each(|marker| marker.label = None);
    let (bare, _) = furnished(512, PLAIN, Furniture { markers, ..Furniture::default() });
    for (([x, y], bare), (_, labelled)) in
        light(&bare, square(0, 0, 600)).into_iter().zip(light(&labelled, square(0, 0, 600)))
    {
        assert!(bare == labelled || (bare[0] < 0.1 && x.min(y) > 1.0 && x.max(y) < 511.0), "at {x},{y}");
    }
}

#[test]
fn any_size_of_map_can_be_furnished() {
    let markers = vec![Marker { label: Some("A".into()), ..Marker::new([0.5; 2]) }];
    let furniture = Furniture { markers, scale_bar: Some(String::new()), north: Some(10.0), ..grid(None) };
    for (width, height) in [(1, 1), (3, 900), (1 << 20, 2), (1 << 20, 1 << 20)] {
        let mut drawing = Drawing::new();
        furnish(&mut drawing, Size { width, height }, PLAIN, &furniture).unwrap();
        assert!(light(&drawing, square(0, 0, 1))[0].1[3] > 0.0);
    }
}

#[test]
fn flat_transforms_and_crowded_grids_are_refused() {
    let refusal = |transform, spacing| {
        furnish(&mut Drawing::new(), Size { width: 512, height: 512 }, transform, &grid(spacing)).unwrap_err()
    };
    assert_eq!(refusal([[1.0, 2.0, 0.0]; 2], None), FurnitureError::Transform);
    for spacing in [1e-9, 0.0, -10.0, f64::INFINITY] {
        assert_eq!(refusal(PLAIN, Some(spacing)), FurnitureError::GridSpacing { spacing, least: 5.0 });
    }
}
