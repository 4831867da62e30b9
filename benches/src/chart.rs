//! A bar chart of kcol's speed-ups for one call at a time, as SVG.
//!
//! It has a panel for each course, and a bar for each row and peer.

use crate::table::distinct;
use crate::{Family, RowResult};

const MARGIN: f64 = 16.0;
const ROW_NAME_WIDTH: f64 = 220.0;
const PEER_NAME_WIDTH: f64 = 60.0;
const PANEL_WIDTH: f64 = 280.0;
/// The width kept after the longest bar, for its figure.
const FIGURE_WIDTH: f64 = 56.0;
const HEADING_HEIGHT: f64 = 68.0;
const BAR_PITCH: f64 = 15.0;
const ROW_GAP: f64 = 10.0;
const PANELS_LEFT: f64 = MARGIN + ROW_NAME_WIDTH + PEER_NAME_WIDTH;

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLORS: [&str; 5] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00"];

/// The chart draws its own background, since the page around it may not follow the system's dark mode.
const STYLE: &str = "text { font: 12px sans-serif; fill: #1f2328 } .heading { font-size: 13px; font-weight: bold } \
    .page { fill: #fff } line { stroke: #1f2328; stroke-dasharray: 3 3 } \
    @media (prefers-color-scheme: dark) { text { fill: #e6edf3 } .page { fill: #0d1117 } line { stroke: #e6edf3 } }";

const TITLE: &str = "kcol's speed-up over each peer, one call at a time (dashed: equal)";

/// Draws each course's results under its name.
pub fn svg(courses: &[(&str, Vec<RowResult>)]) -> String {
    let is_drawn = |result: &&RowResult| {
        matches!(result.family, Family::SphereCalls | Family::CastCalls | Family::Walks) && !result.peers.is_empty()
    };
    let row_results = || courses.iter().flat_map(|(_, row_results)| row_results).filter(is_drawn);
    let pairs = || row_results().flat_map(|result| result.peers.iter().map(move |peer| (result, peer)));
    let peers = distinct(pairs().map(|(_, peer)| peer.side.as_str()));
    let greatest = pairs().map(|(result, peer)| result.speed_up(peer)).fold(1.0, f64::max);
    let unit = (PANEL_WIDTH - FIGURE_WIDTH) / greatest;
    let panels = || (0..).map(|panel| PANELS_LEFT + f64::from(panel) * PANEL_WIDTH).zip(courses);

    let mut shapes = vec![text("heading", MARGIN, MARGIN + 12.0, TITLE)];
    let mut top = HEADING_HEIGHT;
    for row in distinct(row_results().map(|result| result.name.as_str())) {
        shapes.push(text("row", MARGIN, top + 11.0, row));
        for (&side, color) in peers.iter().zip(COLORS.iter().cycle()) {
            let bars = panels().filter_map(|(left, (_, row_results))| {
                let result = row_results.iter().find(|result| result.name == row)?;
                Some(bar(left, top, unit, result.speed_up(result.peer(side)?), color))
            });
            let bars: Vec<_> = bars.collect();
            if !bars.is_empty() {
                shapes.push(text("peer", MARGIN + ROW_NAME_WIDTH, top + 11.0, side));
                shapes.extend(bars);
                top += BAR_PITCH;
            }
        }
        top += ROW_GAP;
    }
    for (left, (course, _)) in panels() {
        let x = left + unit;
        let start = HEADING_HEIGHT - 4.0;
        let end = top - ROW_GAP + 2.0;
        shapes.push(text("heading", left, HEADING_HEIGHT - 12.0, course));
        shapes.push(format!(r#"<line x1="{x:.1}" y1="{start}" x2="{x:.1}" y2="{end}"/>"#));
    }
    let width = PANELS_LEFT + courses.len() as f64 * PANEL_WIDTH;
    let height = top + MARGIN - ROW_GAP;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<title>{TITLE}</title>
<style>{STYLE}</style>
<rect class="page" width="{width}" height="{height}" rx="6"/>
{}
</svg>
"#,
        shapes.join("\n")
    )
}

/// A bar, with its figure clear of the dashed line.
fn bar(left: f64, top: f64, unit: f64, speed_up: f64, color: &str) -> String {
    let width = unit * speed_up;
    let height = BAR_PITCH - 2.0;
    let figure = text("figure", left + width.max(unit) + 4.0, top + 11.0, &format!("{speed_up:.1}x"));
    format!(r#"<rect x="{left}" y="{top}" width="{width:.1}" height="{height}" fill="{color}"/>{figure}"#)
}

fn text(class: &str, x: f64, baseline: f64, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ");
    format!(r#"<text class="{class}" x="{x:.1}" y="{baseline}">{words}</text>"#)
}
