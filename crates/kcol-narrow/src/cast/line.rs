//! A path in a triangle's own frame, against its face, edges and corners.

use crate::{LocalTriangle, V3};

/// The first `t >= 0` at which `offset + step * t` has shrunk to the length `radius`, if it starts longer.
#[inline(always)]
pub fn approach(offset: V3<f64>, step: V3<f64>, radius: f64) -> Option<f64> {
    let closing = -offset.dot(step);
    let speed_sq = step.dot(step);
    // From the cross product, which keeps its precision where the textbook discriminant cancels.
    let moment = offset.cross(step);
    let discriminant = radius * radius * speed_sq - moment.dot(moment);
    let excess = offset.dot(offset) - radius * radius;
    (closing > 0.0 && discriminant > 0.0 && excess >= 0.0).then(|| excess / (closing + discriminant.sqrt()))
}

/// A path in a triangle's frame.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub start: V3<f64>,
    pub step: V3<f64>,
}

/// A path seen from one edge: x runs along it from its first corner, and y and z are at right angles to it.
struct FromEdge {
    line: Line,
    length: f64,
}

impl FromEdge {
    /// The path's start and step, without their parts along the edge.
    #[inline(always)]
    fn end_on(&self) -> (V3<f64>, V3<f64>) {
        (V3 { x: 0.0, ..self.line.start }, V3 { x: 0.0, ..self.line.step })
    }
}

impl Line {
    #[inline(always)]
    fn at(self, t: f64) -> V3<f64> {
        self.start + self.step * t
    }

    #[inline(always)]
    fn edges(self, triangle: &LocalTriangle<f64>) -> [FromEdge; 3] {
        let [left, right, apex] = [[-triangle.left, 0.0], [triangle.right, 0.0], [0.0, triangle.height]];
        [(left, right), (right, apex), (apex, left)].map(|([x, y], [to_x, to_y])| {
            let run = to_x - x;
            let rise = to_y - y;
            let length = (run * run + rise * rise).sqrt();
            let cos = run / length;
            let sin = rise / length;
            let turn = |v: V3<f64>| V3 { x: v.x * cos + v.y * sin, y: v.y * cos - v.x * sin, z: v.z };
            FromEdge { line: Line { start: turn(self.start - V3 { x, y, z: 0.0 }), step: turn(self.step) }, length }
        })
    }

    /// Where a ray that misses the face passes nearest to it, if that is within the slack. It is nearest to the plane
    /// at `by_plane`.
    #[cold]
    pub fn graze(self, triangle: &LocalTriangle<f64>, by_plane: f64) -> Option<f64> {
        let nearest = |offset: V3<f64>, step: V3<f64>| (-offset.dot(step) / step.dot(step)).clamp(0.0, 1.0) + 0.0;
        let distance = |t: f64| triangle.offset_from(self.at(t)).length();
        if distance(by_plane) <= triangle.slack {
            return Some(by_plane + 0.0);
        }
        let by_rim = self.edges(triangle).into_iter().flat_map(|edge| {
            let (offset, step) = edge.end_on();
            [nearest(offset, step), nearest(edge.line.start, edge.line.step)]
        });
        by_rim.filter(|&t| distance(t) <= triangle.slack).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }

    /// When a sphere that starts in front of the plane first touches the triangle while closing in on it.
    #[inline(always)]
    pub fn time_of_impact(self, triangle: &LocalTriangle<f64>, radius: f64) -> Option<f64> {
        // Nothing can be touched before the plane is.
        let clearance = self.start.z - radius;
        if clearance > 0.0 && clearance > -self.step.z {
            return None;
        }
        let at_plane = if clearance > 0.0 { clearance / -self.step.z } else { 0.0 };
        let away = triangle.offset_from(self.at(at_plane));
        let is_over_face = away.x == 0.0 && away.y == 0.0;
        if is_over_face || away.dot(away) <= radius * radius {
            // The distance to a triangle is convex in time: once it stops shrinking, it never shrinks again.
            let is_closing = if is_over_face { self.step.z < 0.0 } else { away.dot(self.step) < 0.0 };
            return is_closing.then_some(at_plane);
        }
        if away.dot(self.step) >= 0.0 { None } else { self.time_of_impact_of_rim(triangle, radius) }
    }

    fn time_of_impact_of_rim(self, triangle: &LocalTriangle<f64>, radius: f64) -> Option<f64> {
        let mut first = f64::INFINITY;
        for edge in self.edges(triangle) {
            let (offset, step) = edge.end_on();
            let on_edge = approach(offset, step, radius).filter(|&t| (0.0..=edge.length).contains(&edge.line.at(t).x));
            let on_corner = approach(edge.line.start, edge.line.step, radius);
            first = first.min(on_edge.unwrap_or(f64::INFINITY)).min(on_corner.unwrap_or(f64::INFINITY));
        }
        (first <= 1.0).then_some(first)
    }
}
