//! The map of what differs between two courses.

use kcol::author::Diff;
use kcol::{Face, Mesh};
use tiny_skia::{FillRule, Paint, Transform};

use super::palette::Palette;
use super::{Map, MapOptions, Rgb, Symbol, faded, stroke};

const REMOVED: Rgb = [0xFF, 0x4D, 0x4D];
const ADDED: Rgb = [0x4D, 0xF0, 0xA0];
const MOVED_FROM: Rgb = [0x2F, 0x55, 0xA8];
const MOVED_TO: Rgb = [0x5C, 0xB8, 0xFF];
const CHANGED: Rgb = [0xFF, 0xE2, 0x3D];
/// The opacity of the course behind the differences.
const COURSE_OPACITY: f32 = 0.4;
/// The opacity of a marked triangle, through which others must show.
const FILL_ALPHA: u8 = 110;
/// A triangle that is smaller than this many pixels gets a ring, or it would be overlooked.
const MIN_VISIBLE_SIZE: f32 = 4.0;

impl Map {
    /// Draws `after`, the second of the courses that `diff` compares, in grey, with the differences in colour.
    pub fn of_diff(after: &Mesh, diff: &Diff, options: MapOptions<'_>) -> Self {
        let layers: [(&str, Rgb, Vec<Face>); 5] = [
            ("moved from", MOVED_FROM, diff.moved.iter().map(|change| change.before).collect()),
            ("moved to", MOVED_TO, diff.moved.iter().map(|change| change.after).collect()),
            ("changed", CHANGED, diff.changed.iter().map(|change| change.after).collect()),
            ("removed", REMOVED, diff.removed.clone()),
            ("added", ADDED, diff.added.clone()),
        ];
        let marked = layers.iter().flat_map(|(_, _, faces)| faces).copied();
        let mut map = Self::of_faces(after, &Palette::new(after, options.has_wii_types), marked, options);
        map.fade_to_grey();
        for (label, color, faces) in layers {
            faces.iter().for_each(|face| map.mark_face(face, color));
            map.add_legend_entry(Symbol::Dot, color, format!("{} {label}", faces.len()));
        }
        map
    }

    fn fade_to_grey(&mut self) {
        for pixel in self.canvas.data_mut().as_chunks_mut::<4>().0 {
            let brightness = pixel[..3].iter().map(|&channel| u16::from(channel)).sum::<u16>() / 3;
            *pixel = faded([brightness as u8; 3], COURSE_OPACITY);
        }
    }

    fn mark_face(&mut self, face: &Face, color: Rgb) {
        let [a, b, c] = face.corners;
        let outline = self.polyline([a, b, c, a]);
        let Some(path) = outline.clone().finish() else { return };
        let mut paint = Paint::default();
        paint.set_color_rgba8(color[0], color[1], color[2], FILL_ALPHA);
        self.canvas.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
        // A wall has no area from above, and shows only as this line.
        stroke(&mut self.canvas, outline, color, 1.2);
        if path.bounds().width().max(path.bounds().height()) < MIN_VISIBLE_SIZE {
            self.marker(a, Symbol::Ring, color);
        }
    }
}
