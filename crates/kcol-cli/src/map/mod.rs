//! Pictures of a course from above, with x to the right and z downwards.

mod ground;
mod legend;
mod palette;
mod view;

use std::path::Path;

use kcol::{Mesh, Source};
use legend::Legend;
pub use legend::Symbol;
use palette::Palette;
use tiny_skia::{Color, LineCap, LineJoin, Paint, PathBuilder, Pixmap, PixmapPaint, Stroke, Transform};
use view::View;

/// A colour: red, green and blue.
pub type Rgb = [u8; 3];

const BACKGROUND: Rgb = [0x16, 0x18, 0x1D];
/// A face whose normal has less y than this is too steep to be seen from above, and is drawn as a line.
const STEEP: f32 = 0.2;

/// A course's map, to which trails and markers can be added. Points are in the course's units.
pub struct Map {
    view: View,
    canvas: Pixmap,
    legend: Legend,
}

impl Map {
    /// The usual length of the longer side, in pixels.
    pub const SIZE: u32 = 1200;

    /// Draws `mesh`, which was made from `source`, with its longer side `size` pixels long.
    pub fn new(source: &Source, mesh: &Mesh, size: u32) -> Self {
        let palette = Palette::new(mesh, source.has_wii_types());
        let view = View::around(mesh, size);
        let title = source.path().and_then(Path::file_name).map_or("course".into(), |name| name.to_string_lossy());
        let legend = Legend::new(&title, view.units_per_pixel);
        let mut map = Self { canvas: ground::draw(mesh, &view, &palette), view, legend };
        map.outline_steep_faces(mesh, &palette);
        for (color, label) in palette.keys() {
            map.key(Symbol::Patch, color, label);
        }
        map.legend.skip_line();
        map
    }

    /// Draws a line through `points`.
    pub fn trail(&mut self, points: impl IntoIterator<Item = [f32; 3]>, color: Rgb) {
        let mut path = PathBuilder::new();
        self.trace(&mut path, points);
        stroke(&mut self.canvas, path, color, 1.5);
    }

    /// Draws `symbol` at `point`, or at the edge of the map if the point is beyond it.
    pub fn marker(&mut self, point: [f32; 3], symbol: Symbol, color: Rgb) {
        symbol.draw(&mut self.canvas, self.view.nearest_pixel(point), color);
    }

    /// Adds a line to the legend.
    pub fn key(&mut self, symbol: Symbol, color: Rgb, label: impl Into<String>) {
        self.legend.add(symbol, color, label.into());
    }

    /// Writes the map and its legend as a PNG.
    pub fn save(&self, path: &Path) -> anyhow::Result<()> {
        let legend = self.legend.draw();
        let (width, height) = (self.canvas.width(), self.canvas.height());
        let mut page = blank(width + legend.width(), height.max(legend.height()));
        for (part, left) in [(&self.canvas, 0), (&legend, width as i32)] {
            page.draw_pixmap(left, 0, part.as_ref(), &PixmapPaint::default(), Transform::identity(), None);
        }
        Ok(kcol::write_atomically(path, &page.encode_png()?)?)
    }

    fn outline_steep_faces(&mut self, mesh: &Mesh, palette: &Palette) {
        for Face { corners: [a, b, c], normal, attribute } in faces(mesh).filter(|face| face.normal[1].abs() < STEEP) {
            let mut path = PathBuilder::new();
            self.trace(&mut path, [a, b, c, a]);
            stroke(&mut self.canvas, path, palette.color(attribute, normal), 1.0);
        }
    }

    fn trace(&self, path: &mut PathBuilder, points: impl IntoIterator<Item = [f32; 3]>) {
        for [x, y] in points.into_iter().map(|point| self.view.pixel(point)) {
            if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
        }
    }
}

struct Face {
    corners: [[f32; 3]; 3],
    normal: [f32; 3],
    attribute: u16,
}

/// Every prism that is not degenerate.
fn faces(mesh: &Mesh) -> impl Iterator<Item = Face> {
    (0..mesh.prism_count() as u32).filter_map(|prism| {
        Some(Face { corners: mesh.triangle(prism)?, normal: mesh.normal(prism)?, attribute: mesh.attribute(prism)? })
    })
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

/// `color` over the background, at a `strength` from 0 to 1.
fn faded(color: Rgb, strength: f32) -> [u8; 4] {
    let mix = |channel: usize| f32::from(BACKGROUND[channel]) * (1.0 - strength) + f32::from(color[channel]) * strength;
    [mix(0) as u8, mix(1) as u8, mix(2) as u8, u8::MAX]
}
