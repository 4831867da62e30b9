//! The faces that can be seen from above. A ray for each pixel gets bridges and overlaid pads right.

use glam::Vec3;
use kcol::{Cast, Mask, Mesh};
use rayon::prelude::*;
use tiny_skia::Pixmap;

use super::palette::Palette;
use super::view::View;
use super::{blank, faded};

/// The way to the light, which shades slopes.
const LIGHT: Vec3 = Vec3::new(-0.36, 0.8, -0.48);
/// How strongly to draw what cannot be driven on, such as a fall boundary.
const FAINT: f32 = 0.3;

pub fn draw(mesh: &Mesh, view: &View, palette: &Palette) -> Pixmap {
    let mut canvas = blank(view.width, view.height);
    let Some([[_, bottom, _], [_, top, _]]) = mesh.bounds() else { return canvas };
    let clearance = view.units_per_pixel + 1e-3 * top.abs().max(bottom.abs());
    let floors = if palette.is_by_type() { Mask::FLOOR } else { Mask::ALL };

    let color_at = |[x, z]: [f32; 2]| {
        let ray = Cast::ray([x, top + clearance, z], [x, bottom - clearance, z]);
        // Roads show through any roof over them.
        let floor = mesh.cast(ray.mask(floors)).map(|hit| (hit, 1.0));
        let (hit, strength) = floor.or_else(|| Some((mesh.cast(ray)?, FAINT)))?;
        let lit = 0.6 + 0.5 * Vec3::from(hit.normal).dot(LIGHT);
        Some(faded(palette.color(hit.attribute, hit.normal), (strength * lit).clamp(0.0, 1.0)))
    };
    let rows = canvas.data_mut().as_chunks_mut::<4>().0.par_chunks_mut(view.width as usize);
    rows.enumerate().for_each(|(row, pixels)| {
        for (column, pixel) in pixels.iter_mut().enumerate() {
            *pixel = color_at(view.place(column, row)).unwrap_or(*pixel);
        }
    });
    canvas
}
