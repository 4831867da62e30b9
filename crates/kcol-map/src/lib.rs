//! Top-down maps of a mesh, as PNG bytes, with x to the right and z downwards.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.

mod diff;
mod ground;
mod legend;
mod palette;
mod viewport;

use std::ops::RangeInclusive;

use kcol::{Face, Mesh};
use legend::Legend;
pub use legend::Symbol;
pub use palette::Palette;
use tiny_skia::{Color, LineCap, LineJoin, Paint, PathBuilder, Pixmap, PixmapPaint, Stroke, Transform};
use viewport::Viewport;

/// A colour: red, green and blue.
pub type Rgb = [u8; 3];

const BACKGROUND: Rgb = [0x16, 0x18, 0x1D];
/// A face whose normal has less y than this is too steep to be seen from above, and is drawn as a line.
const MIN_FILLED_NORMAL_Y: f32 = 0.2;

/// How to draw a [`Map`].
#[derive(Clone, Copy, Debug)]
pub struct MapOptions<'a> {
    /// The first line of the legend.
    pub title: &'a str,
    /// The length of the map's longer side, in pixels. It is clamped to [`Map::SIZES`].
    pub size: u32,
    /// Whether the attributes have Mario Kart Wii's meanings, so that faces are coloured by type.
    pub has_wii_types: bool,
}

/// A course's map, to which trails and markers can be added. Points are in the course's units.
pub struct Map {
    viewport: Viewport,
    canvas: Pixmap,
    legend: Legend,
}

impl Map {
    /// The usual length of the longer side, in pixels.
    pub const DEFAULT_SIZE: u32 = 1200;
    /// The lengths that the longer side may have, in pixels.
    pub const SIZES: RangeInclusive<u32> = 64..=8192;

    /// Draws `mesh`.
    pub fn new(mesh: &Mesh, options: MapOptions<'_>) -> Self {
        let palette = Palette::new(mesh, options.has_wii_types);
        let mut map = Self::of_faces(mesh, &palette, [], options);
        for (color, label) in palette.legend_entries() {
            map.add_legend_entry(Symbol::Dot, color, label);
        }
        map.legend.skip_line();
        map
    }

    /// Draws a line through `points`.
    pub fn trail(&mut self, points: impl IntoIterator<Item = [f32; 3]>, color: Rgb) {
        let path = self.polyline(points);
        stroke(&mut self.canvas, path, color, 1.5);
    }

    /// Draws `symbol` at `point`, or at the edge of the map if the point is beyond it.
    pub fn marker(&mut self, point: [f32; 3], symbol: Symbol, color: Rgb) {
        symbol.draw(&mut self.canvas, self.viewport.nearest_pixel(point), color);
    }

    /// Adds a line to the legend.
    pub fn add_legend_entry(&mut self, symbol: Symbol, color: Rgb, label: impl Into<String>) {
        self.legend.add(symbol, color, label.into());
    }

    /// The map and its legend, as the bytes of a PNG file.
    pub fn to_png(&self) -> Vec<u8> {
        let legend = self.legend.draw();
        let width = self.canvas.width();
        let height = self.canvas.height();
        let mut page = blank(width + legend.width(), height.max(legend.height()));
        for (part, left) in [(&self.canvas, 0), (&legend, width as i32)] {
            page.draw_pixmap(left, 0, part.as_ref(), &PixmapPaint::default(), Transform::identity(), None);
        }
        page.encode_png().expect("an image that is not empty can be encoded into memory")
    }

    /// Draws the faces of `mesh`, with room for the `marked` ones too.
    fn of_faces(
        mesh: &Mesh,
        palette: &Palette,
        marked: impl IntoIterator<Item = Face>,
        options: MapOptions<'_>,
    ) -> Self {
        let viewport = Viewport::around(mesh, marked, options.size.clamp(*Self::SIZES.start(), *Self::SIZES.end()));
        let legend = Legend::new(options.title, viewport.units_per_pixel);
        let mut map = Self { canvas: ground::draw(mesh, &viewport, palette), viewport, legend };
        for face in mesh.faces().filter(|face| face.normal[1].abs() < MIN_FILLED_NORMAL_Y) {
            let [a, b, c] = face.corners;
            let outline = map.polyline([a, b, c, a]);
            stroke(&mut map.canvas, outline, palette.color(face.attribute, face.normal), 1.0);
        }
        map
    }

    fn polyline(&self, points: impl IntoIterator<Item = [f32; 3]>) -> PathBuilder {
        let mut path = PathBuilder::new();
        for [x, y] in points.into_iter().map(|point| self.viewport.pixel(point)) {
            if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        path
    }
}

fn blank(width: u32, height: u32) -> Pixmap {
    let mut pixmap = Pixmap::new(width.max(1), height.max(1)).expect("maps are a few thousand pixels at most");
    let [red, green, blue] = BACKGROUND;
    pixmap.fill(Color::from_rgba8(red, green, blue, u8::MAX));
    pixmap
}

fn stroke(canvas: &mut Pixmap, path: PathBuilder, [red, green, blue]: Rgb, width: f32) {
    let Some(path) = path.finish() else { return };
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    let pen = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
    canvas.stroke_path(&path, &paint, &pen, Transform::identity(), None);
}

/// `color` over the background, at an `opacity` from 0 to 1.
fn faded(color: Rgb, opacity: f32) -> [u8; 4] {
    let mix = |channel: usize| f32::from(BACKGROUND[channel]) * (1.0 - opacity) + f32::from(color[channel]) * opacity;
    [mix(0) as u8, mix(1) as u8, mix(2) as u8, u8::MAX]
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPTIONS: MapOptions<'_> = MapOptions { title: "test", size: 232, has_wii_types: false };

    fn rgb_at(image: &Pixmap, x: u32, y: u32) -> Rgb {
        let pixel = image.pixel(x, y).unwrap();
        [pixel.red(), pixel.green(), pixel.blue()]
    }

    #[test]
    fn floors_and_markers_are_drawn_with_x_right_and_z_down() {
        // One unit is one pixel, inside a margin of 16.
        let mesh = Mesh::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 200.0], [200.0, 0.0, 0.0]]], &[]).unwrap();
        let mut map = Map::new(&mesh, OPTIONS);
        map.marker([180.0, 0.0, 100.0], Symbol::Dot, [255, 0, 0]);
        let image = Pixmap::decode_png(&map.to_png()).unwrap();
        assert_ne!(rgb_at(&image, 50, 50), BACKGROUND);
        assert_eq!(rgb_at(&image, 200, 200), BACKGROUND);
        assert_eq!(rgb_at(&image, 196, 116), [255, 0, 0]);
    }

    #[test]
    fn an_empty_mesh_and_any_size_still_give_an_image() {
        let mesh = Mesh::from_triangles(&[], &[]).unwrap();
        for size in [0, u32::MAX] {
            let png = Map::new(&mesh, MapOptions { size, ..OPTIONS }).to_png();
            assert_eq!(rgb_at(&Pixmap::decode_png(&png).unwrap(), 0, 0), BACKGROUND);
        }
    }
}
