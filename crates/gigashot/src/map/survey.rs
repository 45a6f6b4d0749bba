//! The values of the options that orthophotos and sections need.

use std::str::FromStr;

use glam::DVec3;

use crate::options::{
    Colour,
    text::{from_text, list, numbers},
};

/// The length on the ground of a length of 1 on paper: `1:200`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub f64);

impl FromStr for Scale {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let ratio = text.split_once([':', '/']).and_then(|(paper, ground)| {
            let [paper, ground] =
                [paper, ground].map(|length| length.trim().parse::<f64>().ok().filter(|length| *length > 0.0));
            Some(ground? / paper?)
        });
        ratio.map(Self).ok_or("expected a ratio of plain numbers, such as 1:200 or 2:1".into())
    }
}

/// Three points that are not in a line: `X,Y,Z:X,Y,Z:X,Y,Z`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane(pub [[f64; 3]; 3]);

impl Plane {
    /// A unit vector, or zero if the points make no plane.
    pub(super) fn normal(self) -> DVec3 {
        let [first, second, third] = self.0.map(DVec3::from);
        let normal = (second - first).normalize_or_zero().cross((third - first).normalize_or_zero());
        if normal.length() > 1e-6 { normal.normalize() } else { DVec3::ZERO }
    }
}

impl FromStr for Plane {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let points = text.split(':').map(numbers).collect::<Option<Vec<_>>>().and_then(|points| points.try_into().ok());
        points.map(Self).ok_or("expected three points, such as 0,0,0:10,0,0:0,0,3".into())
    }
}

/// How much shows on each side of a section's plane: `FRONT` or `FRONT,BEHIND`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Depths {
    /// Toward the eye.
    pub front: f64,
    /// Away from it; all, unless given.
    pub behind: Option<f64>,
}

impl FromStr for Depths {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match list(text).as_deref() {
            Some(&[front]) => Ok(Self { front, behind: None }),
            Some(&[front, behind]) => Ok(Self { front, behind: Some(behind) }),
            _ => Err("expected FRONT or FRONT,BEHIND in world units, such as 0 or 0.5,2".into()),
        }
    }
}

/// The easting, northing and height of the scene's origin: `E,N,H`, or `E,N` at a height of 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offset(pub [f64; 3]);

impl FromStr for Offset {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let offset = numbers(text).or(numbers(text).map(|[east, north]| [east, north, 0.0]));
        offset.map(Self).ok_or("expected EASTING,NORTHING,HEIGHT, such as 500000,5400000,0".into())
    }
}

/// The colour of what a cut passes through: a CSS colour, or `off`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CutLine(pub Colour);

impl FromStr for CutLine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "off" {
            Ok(Self(Colour([0; 4])))
        } else {
            text.parse().map(Self).map_err(|error| format!("{error}, or `off`"))
        }
    }
}

from_text!(CutLine, Depths, Offset, Plane, Scale);
