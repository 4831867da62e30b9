//! Converts between world coordinates and pixels.

use glam::{Vec2, Vec3, Vec3Swizzles};
use kcol::{Face, Mesh};

/// The border around the course, in pixels.
const MARGIN: f32 = 16.0;

pub struct Viewport {
    pub width: u32,
    pub height: u32,
    pub units_per_pixel: f32,
    /// The x and z of the top left corner.
    origin: Vec2,
}

impl Viewport {
    /// Fits the `marked` faces and the solid ones only, since a fall boundary can be many times the size of its course.
    pub fn around(mesh: &Mesh, marked: impl IntoIterator<Item = Face>, size: u32) -> Self {
        let solid = mesh.surfaces().solid();
        let solid_faces = mesh.faces().filter(|face| solid.contains(face.attribute));
        let corners = solid_faces.chain(marked).flat_map(|face| face.corners).map(Vec3::from);
        let bounds = corners.map(|corner| [corner; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [min, max] =
            bounds.or(mesh.bounds().map(|bounds| bounds.map(Vec3::from))).unwrap_or_default().map(Vec3::xz);

        let inner = size as f32 - 2.0 * MARGIN;
        let span = max / inner - min / inner;
        let units_per_pixel = Some(span.max_element()).filter(|scale| scale.is_normal()).unwrap_or(1.0);
        let [width, height] = (span / units_per_pixel * inner + 2.0 * MARGIN).round().as_uvec2().into();
        Self { width, height, units_per_pixel, origin: min - MARGIN * units_per_pixel }
    }

    pub fn pixel(&self, point: [f32; 3]) -> [f32; 2] {
        ((Vec3::from(point).xz() - self.origin) / self.units_per_pixel).into()
    }

    /// As [`Self::pixel`], kept far enough within the map for a marker to show.
    pub fn nearest_pixel(&self, point: [f32; 3]) -> [f32; 2] {
        let inset = Vec2::splat(MARGIN / 2.0);
        let size = Vec2::new(self.width as f32, self.height as f32);
        Vec2::from(self.pixel(point)).max(inset).min(size - inset).into()
    }

    /// The x and z at the middle of a pixel.
    pub fn pixel_center(&self, column: usize, row: usize) -> [f32; 2] {
        (self.origin + (Vec2::new(column as f32, row as f32) + 0.5) * self.units_per_pixel).into()
    }
}
