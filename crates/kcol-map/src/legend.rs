//! The legend, with its text and symbols.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use tiny_skia::{PathBuilder, Pixmap};

use super::{BACKGROUND, Rgb, blank, faded, stroke};

const TEXT: Rgb = [0xE8, 0xEA, 0xEE];
const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size20);
const LETTER_WIDTH: usize = get_raster_width(FONT.0, FONT.1);
const LINE_HEIGHT: usize = 24;
const PADDING: usize = 16;
/// The width kept for a symbol before its label.
const INDENT: usize = 24;
/// The most letters in a line.
const MAX_LETTERS: usize = 40;
/// The longest that the scale bar may be, in pixels.
const MAX_BAR: f32 = 160.0;

/// A small shape, on the map or in the legend.
#[derive(Clone, Copy)]
pub enum Symbol {
    /// A filled circle.
    Dot,
    /// An open circle, which does not hide what it marks.
    Ring,
    /// A diagonal cross.
    Cross,
}

impl Symbol {
    pub(super) fn draw(self, canvas: &mut Pixmap, [x, y]: [f32; 2], color: Rgb) {
        let mut path = PathBuilder::new();
        let width = match self {
            Self::Dot => {
                path.move_to(x, y);
                path.line_to(x, y);
                13.0
            }
            Self::Ring => {
                path.push_circle(x, y, 4.5);
                1.5
            }
            Self::Cross => {
                for rise in [-6.0, 6.0] {
                    path.move_to(x - 6.0, y - rise);
                    path.line_to(x + 6.0, y + rise);
                }
                3.0
            }
        };
        // A dark outline keeps it visible on any colour.
        stroke(canvas, path.clone(), BACKGROUND, width + 2.0);
        stroke(canvas, path, color, width);
    }
}

pub struct Legend {
    lines: Vec<(Option<(Symbol, Rgb)>, String)>,
    /// The length of the scale bar, in pixels.
    bar: f32,
}

impl Legend {
    /// The line that the bar is drawn on.
    const BAR_LINE: usize = 3;

    pub fn new(title: &str, units_per_pixel: f32) -> Self {
        let longest = f64::from(MAX_BAR) * f64::from(units_per_pixel);
        let power = 10f64.powf(longest.log10().floor());
        let length = ([5.0, 2.0].into_iter().find(|digit| digit * power <= longest).unwrap_or(1.0) * power) as f32;
        let lines = [title.to_owned(), "x right, z down".to_owned(), format!("{length} units:"), String::new()];
        Self { lines: lines.map(|text| (None, text)).into(), bar: length / units_per_pixel }
    }

    pub fn add(&mut self, symbol: Symbol, color: Rgb, label: String) {
        self.lines.push((Some((symbol, color)), label));
    }

    pub fn skip_line(&mut self) {
        self.lines.push((None, String::new()));
    }

    pub fn draw(&self) -> Pixmap {
        let letters = self.lines.iter().map(|(_, text)| text.chars().count().min(MAX_LETTERS)).max().unwrap_or(0);
        let width = (INDENT + letters * LETTER_WIDTH).max(MAX_BAR as usize) + 2 * PADDING;
        let mut canvas = blank(width as u32, (self.lines.len() * LINE_HEIGHT + 2 * PADDING) as u32);
        let top_of = |line: usize| PADDING + line * LINE_HEIGHT;
        for (line, (key, text)) in self.lines.iter().enumerate() {
            if let Some((symbol, color)) = *key {
                symbol.draw(&mut canvas, [PADDING as f32 + 7.0, top_of(line) as f32 + 10.0], color);
            }
            write(&mut canvas, PADDING + key.map_or(0, |_| INDENT), top_of(line), text);
        }

        let left = PADDING as f32;
        let y = top_of(Self::BAR_LINE) as f32 + 4.0;
        let mut bar = PathBuilder::new();
        bar.move_to(left, y);
        bar.line_to(left + self.bar, y);
        stroke(&mut canvas, bar, TEXT, 2.0);
        canvas
    }
}

/// Writes over the background. A letter that the font lacks becomes a question mark.
fn write(canvas: &mut Pixmap, left: usize, top: usize, text: &str) {
    let width = canvas.width() as usize;
    let (pixels, _) = canvas.data_mut().as_chunks_mut::<4>();
    let glyph = |letter| get_raster(letter, FONT.0, FONT.1);
    let glyphs = text.chars().take(MAX_LETTERS).filter_map(|letter| glyph(letter).or_else(|| glyph('?')));
    for (column, glyph) in glyphs.enumerate() {
        for (y, row) in (top..).zip(glyph.rows()) {
            for (x, &coverage) in (left + column * LETTER_WIDTH..).zip(row) {
                pixels[y * width + x] = faded(TEXT, f32::from(coverage) / 255.0);
            }
        }
    }
}
