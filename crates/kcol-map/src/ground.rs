//! Fills in the faces that are visible from above. One ray is cast for each pixel, so the topmost face wins.

use glam::Vec3;
use kcol::{Cast, Mask, Mesh};
use kcol_core::threads;
use tiny_skia::Pixmap;

use super::palette::Palette;
use super::viewport::Viewport;
use super::{blank, faded};

/// The direction towards the light.
const LIGHT: Vec3 = Vec3::new(-0.36, 0.8, -0.48);
/// The opacity of faces that cannot be driven on, such as a fall boundary.
const NON_FLOOR_OPACITY: f32 = 0.3;

pub fn draw(mesh: &Mesh, viewport: &Viewport, palette: &Palette) -> Pixmap {
    let mut canvas = blank(viewport.width, viewport.height);
    let Some([[_, bottom, _], [_, top, _]]) = mesh.bounds() else { return canvas };
    let clearance = viewport.units_per_pixel + 1e-3 * top.abs().max(bottom.abs());
    let floors = if palette.is_by_type() { Mask::FLOOR } else { Mask::ALL };

    let color_at = |[x, z]: [f32; 2]| {
        let ray = Cast::ray([x, top + clearance, z], [x, bottom - clearance, z]);
        // Roads show through any roof over them.
        let floor = mesh.cast(ray.mask(floors)).map(|hit| (hit, 1.0));
        let (hit, opacity) = floor.or_else(|| Some((mesh.cast(ray.mask(Mask::ALL))?, NON_FLOOR_OPACITY)))?;
        let lit = 0.6 + 0.5 * Vec3::from(hit.normal).dot(LIGHT);
        Some(faded(palette.color(hit.attribute, hit.normal), (opacity * lit).clamp(0.0, 1.0)))
    };
    let rows = canvas.data_mut().as_chunks_mut::<4>().0.chunks_mut(viewport.width as usize);
    threads::for_each(rows.enumerate(), |(row, pixels)| {
        for (column, pixel) in pixels.iter_mut().enumerate() {
            *pixel = color_at(viewport.pixel_center(column, row)).unwrap_or(*pixel);
        }
    });
    canvas
}
