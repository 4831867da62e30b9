//! The rows of the files that `query`, `cast` and `slide` read.

use std::path::Path;

use anyhow::ensure;
use kcol::{Cast, Mask, Sphere};

use super::header::Columns;
use super::sheet::{self, Row};

// Both kinds of file have their columns in these places. The second point is the previous centre, or the end.
const CENTER: [usize; 3] = [0, 1, 2];
const RADIUS: usize = 3;
const SECOND_POINT: [usize; 3] = [4, 5, 6];
const MASK: usize = 7;

/// A sphere to test.
pub struct SphereRow {
    pub sphere: Sphere,
    /// Where its centre was, if it is moving.
    pub previous: Option<[f32; 3]>,
    pub mask: Option<Mask>,
}

/// Reads `x,y,z,radius`, and optionally `prev_x,prev_y,prev_z` and `mask`.
pub fn spheres(path: &Path) -> anyhow::Result<Vec<SphereRow>> {
    let columns = Columns { names: &["x", "y", "z", "radius", "prev_x", "prev_y", "prev_z", "mask"], required: 4 };
    sheet::read(path, &columns, |row| {
        let sphere = sphere(row)?;
        // With no header, a still sphere's mask may follow its radius. Names cannot be taken for a previous centre.
        let fifth = SECOND_POINT[0];
        let is_fifth_last = !row.has_header() && (fifth + 1..=MASK).all(|column| row.text(column).is_none());
        if let Some(names) = row.text(fifth).filter(|text| is_fifth_last && text.starts_with(char::is_alphabetic)) {
            return Ok(SphereRow { sphere, previous: None, mask: Some(names.parse()?) });
        }
        let is_moving = SECOND_POINT.iter().any(|&column| row.text(column).is_some());
        Ok(SphereRow { sphere, previous: is_moving.then(|| point(row, SECOND_POINT)).transpose()?, mask: mask(row)? })
    })
}

/// Reads `x,y,z,radius,to_x,to_y,to_z`, and optionally `mask`, which overrules `default_mask`.
pub fn casts(path: &Path, default_mask: Option<Mask>) -> anyhow::Result<Vec<Cast>> {
    let columns = Columns { names: &["x", "y", "z", "radius", "to_x", "to_y", "to_z", "mask"], required: 7 };
    sheet::read(path, &columns, |row| {
        let cast = Cast::sweep(sphere(row)?, point(row, SECOND_POINT)?);
        Ok(mask(row)?.or(default_mask).map_or(cast, |mask| cast.mask(mask)))
    })
}

fn sphere(row: &Row<'_>) -> anyhow::Result<Sphere> {
    let sphere = Sphere::new(point(row, CENTER)?, row.number(RADIUS)?);
    ensure!(sphere.radius >= 0.0, "radius is {}; give 0 or more", sphere.radius);
    Ok(sphere)
}

fn point(row: &Row<'_>, [x, y, z]: [usize; 3]) -> anyhow::Result<[f32; 3]> {
    Ok([row.number(x)?, row.number(y)?, row.number(z)?])
}

fn mask(row: &Row<'_>) -> anyhow::Result<Option<Mask>> {
    let Some(text) = row.text(MASK) else { return Ok(None) };
    // A table library turns a column of whole numbers with gaps into floats.
    let text = text.strip_suffix(".0").unwrap_or(text);
    ensure!(
        text.split(',').filter(|part| part.trim().parse::<u32>().is_ok()).count() < 2,
        "mask `{text:.40}` has separators in it; write it as one number, such as 0xEAF8BDFF"
    );
    Ok(Some(text.parse()?))
}
