//! The middle of the demo's road: a closed curve, cut into equal lengths.

use glam::DVec3;

/// The curve's control points, in thousands of units. It crosses itself once, on a bridge.
#[rustfmt::skip]
const CONTROL: [[f64; 3]; 25] = [
    [-24.0, 0.0, 19.5], [-13.0, 0.0, 19.0], [-2.0, 0.0, 19.0], [8.0, 0.0, 19.0], [18.0, 0.0, 19.0],
    [28.0, 0.2, 19.0], [34.0, 0.9, 11.5], [29.0, 1.7, 2.5], [19.0, 2.4, 4.0], [9.0, 3.1, 7.0],
    [1.0, 3.6, 1.0], [1.0, 3.7, -9.0], [2.5, 3.2, -19.0], [11.0, 2.2, -24.0], [21.0, 1.2, -21.5],
    [22.0, 0.5, -11.0], [12.0, 0.1, -7.5], [1.0, 0.0, -8.0], [-9.0, 0.2, -9.5], [-15.0, 1.3, -19.0],
    [-25.0, 2.3, -21.5], [-31.0, 1.9, -13.0], [-25.0, 0.6, -4.0], [-29.0, 1.1, 4.0], [-32.5, 0.3, 13.5],
];

/// A place on the curve.
#[derive(Clone, Copy)]
pub struct Station {
    pub position: DVec3,
    /// The level direction to the driver's right.
    pub right: DVec3,
    /// One over the radius of the turn, positive in a turn to the left.
    pub curvature: f64,
}

/// `count` evenly spaced stations, from the start line on.
pub fn stations(count: usize) -> Vec<Station> {
    let points = evenly_spaced(count);
    let around = |at: usize, reach: usize| (points[(at + count - reach) % count], points[(at + reach) % count]);
    let station = |at: usize| {
        let (before, after) = around(at, 1);
        let right = (after - before).cross(DVec3::Y).normalize();
        // Measured over a long stretch, so that banking sets in gently.
        let (before, after) = around(at, 4);
        let bulge = 2.0 * points[at] - before - after;
        let curvature = 4.0 * bulge.dot(right) / before.distance_squared(after);
        Station { position: points[at], right, curvature }
    };
    (0..count).map(station).collect()
}

fn evenly_spaced(count: usize) -> Vec<DVec3> {
    const PER_SPAN: usize = 400;
    let fine: Vec<_> = (0..=CONTROL.len() * PER_SPAN).map(|at| point_at(at as f64 / PER_SPAN as f64)).collect();
    let spacing = fine.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f64>() / count as f64;
    let mut points = Vec::with_capacity(count);
    let mut travelled = 0.0;
    for ends in fine.windows(2) {
        if points.len() < count && travelled >= spacing * points.len() as f64 {
            points.push(ends[0]);
        }
        travelled += ends[0].distance(ends[1]);
    }
    points
}

/// The uniform cubic B-spline of the control points, whose curvature has no jumps.
fn point_at(along: f64) -> DVec3 {
    let (span, t) = (along as usize, along.fract());
    let outer = |t: f64| t * t * t / 6.0;
    let inner = |t: f64| (4.0 - 6.0 * t * t + 3.0 * t * t * t) / 6.0;
    let weights = [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)];
    let weighted = |at: usize| DVec3::from(CONTROL[(span + at) % CONTROL.len()]) * weights[at];
    (0..4).map(weighted).sum::<DVec3>() * 1000.0
}
