//! A ray or a moving sphere against one triangle.
//!
//! This works in `f64`: a cast can start very far from what it hits, and few triangles are tried for each.

use kcol_math::DVec3;

use crate::{Frame, V3};

/// A sphere, or a point, that moves along a straight line as a fraction `t` goes from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    from: V3<f64>,
    step: V3<f64>,
    length: f64,
    radius: f64,
    two_sided: bool,
    /// How far the path's own `f32` ends can be from where the caller meant them.
    rounding: f64,
}

impl Path {
    /// The path of a sphere's centre. A radius of 0 makes it a ray.
    #[inline(always)]
    pub fn new(from: [f32; 3], to: [f32; 3], radius: f32, two_sided: bool) -> Self {
        let [from, to] = [from, to].map(|point| DVec3::from_array(point.map(f64::from)));
        let rounding = 2.0 * f64::from(f32::EPSILON) * from.abs().max(to.abs()).max_element();
        let (step, length) = ((to - from).to_array().into(), from.distance(to));
        Self { from: from.to_array().into(), step, length, radius: radius.into(), two_sided, rounding }
    }

    /// Where the centre is at `t`.
    #[inline(always)]
    pub fn at(&self, t: f64) -> DVec3 {
        DVec3::from_array((self.from + self.step * t).into())
    }

    /// The fraction at which the path first meets the triangle.
    #[inline(always)]
    pub fn first_hit(&self, frame: &Frame<f64>) -> Option<f64> {
        let (above, rise) = ((self.from - frame.origin).dot(frame.normal), self.step.dot(frame.normal));
        let reach = self.radius + frame.slack;
        if above.min(above + rise) > reach || above.max(above + rise) < -reach {
            return None;
        }
        let line = Line { start: frame.point_in(self.from), step: frame.direction_in(self.step) };
        if self.radius == 0.0 {
            return self.ray(frame, line);
        }
        let swept = self.sweep(frame, line);
        // A sphere that is thin enough for the gap between two triangles is stopped as a ray is.
        if swept.is_none() && self.radius < frame.slack { self.ray(frame, line) } else { swept }
    }

    /// For a hit at `t`: the point touched, and the unit direction from there towards the centre.
    pub fn describe(&self, frame: &Frame<f64>, t: f64) -> (DVec3, DVec3) {
        let center = self.at(t);
        if self.radius > frame.slack {
            return (frame.nearest(center), frame.separation(center).1);
        }
        let normal = DVec3::from_array(frame.normal.into());
        let is_from_behind = self.two_sided && self.step.dot(frame.normal) > 0.0;
        let normal = if is_from_behind { -normal } else { normal };
        (center - normal * self.radius, normal)
    }

    /// A ray hits where it crosses the face, or else where it passes within the slack of an edge. Neighbours lie
    /// within each other's slack, so no ray slips between them.
    #[inline(always)]
    fn ray(&self, frame: &Frame<f64>, line: Line) -> Option<f64> {
        let fall = -line.step.z;
        if fall == 0.0 || (fall < 0.0 && !self.two_sided) {
            return None;
        }
        let crossing = line.start.z / fall;
        let t = crossing.clamp(0.0, 1.0);
        let outline = frame.outline(line.at(t));
        if outline.is_inside && t == crossing {
            // Adding zero turns -0 into 0.
            return Some(t + 0.0);
        }
        // While it is within the slack of the plane, a shallow ray travels far along it.
        let drift = frame.slack * (1.0 + 2.0 * self.length / fall.abs());
        if outline.distance_sq() > drift * drift { None } else { line.graze(frame, t) }
    }

    #[inline(always)]
    fn sweep(&self, frame: &Frame<f64>, mut line: Line) -> Option<f64> {
        if line.start.z < 0.0 {
            if !self.two_sided {
                return None;
            }
            (line.start.z, line.step.z) = (-line.start.z, -line.step.z);
        }
        let t = line.first_touch(frame, self.radius)?;
        // A sphere at rest on a surface is in or above it by rounding alone. It is free until it sinks by more.
        let allowance = (frame.slack + self.rounding).min(self.radius / 16.0);
        let rests_at = |distance: f64| (distance - self.radius).abs() <= allowance;
        let is_resting = rests_at(line.start.z) || rests_at(frame.away(line.start).length());
        (!is_resting || line.first_touch(frame, self.radius - allowance).is_some()).then_some(t)
    }
}

/// The first `t >= 0` at which `offset + step * t` has shrunk to the length `radius`, if it starts longer.
#[inline(always)]
pub fn approach(offset: V3<f64>, step: V3<f64>, radius: f64) -> Option<f64> {
    let (closing, speed_sq) = (-offset.dot(step), step.dot(step));
    // From the cross product, which keeps its precision where the textbook discriminant cancels.
    let moment = offset.cross(step);
    let discriminant = radius * radius * speed_sq - moment.dot(moment);
    let excess = offset.dot(offset) - radius * radius;
    (closing > 0.0 && discriminant > 0.0 && excess >= 0.0).then(|| excess / (closing + discriminant.sqrt()))
}

/// A path in a triangle's frame.
#[derive(Clone, Copy)]
struct Line {
    start: V3<f64>,
    step: V3<f64>,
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
    fn edges(self, frame: &Frame<f64>) -> [FromEdge; 3] {
        let [left, right, apex] = [[-frame.left, 0.0], [frame.right, 0.0], [0.0, frame.height]];
        [(left, right), (right, apex), (apex, left)].map(|([x, y], [to_x, to_y])| {
            let (run, rise) = (to_x - x, to_y - y);
            let length = (run * run + rise * rise).sqrt();
            let (cos, sin) = (run / length, rise / length);
            let turn = |v: V3<f64>| V3 { x: v.x * cos + v.y * sin, y: v.y * cos - v.x * sin, z: v.z };
            FromEdge { line: Line { start: turn(self.start - V3 { x, y, z: 0.0 }), step: turn(self.step) }, length }
        })
    }

    /// Where a ray that misses the face passes nearest to it, if that is within the slack. It is nearest to the plane
    /// at `by_plane`.
    #[cold]
    fn graze(self, frame: &Frame<f64>, by_plane: f64) -> Option<f64> {
        let nearest = |offset: V3<f64>, step: V3<f64>| (-offset.dot(step) / step.dot(step)).clamp(0.0, 1.0) + 0.0;
        let distance = |t: f64| frame.away(self.at(t)).length();
        if distance(by_plane) <= frame.slack {
            return Some(by_plane + 0.0);
        }
        let by_rim = self.edges(frame).into_iter().flat_map(|edge| {
            let (offset, step) = edge.end_on();
            [nearest(offset, step), nearest(edge.line.start, edge.line.step)]
        });
        by_rim.filter(|&t| distance(t) <= frame.slack).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }

    /// When a sphere that starts in front of the plane first touches the triangle while closing in on it.
    #[inline(always)]
    fn first_touch(self, frame: &Frame<f64>, radius: f64) -> Option<f64> {
        // Nothing can be touched before the plane is.
        let clearance = self.start.z - radius;
        if clearance > 0.0 && clearance > -self.step.z {
            return None;
        }
        let at_plane = if clearance > 0.0 { clearance / -self.step.z } else { 0.0 };
        let away = frame.away(self.at(at_plane));
        let is_over_face = away.x == 0.0 && away.y == 0.0;
        if is_over_face || away.dot(away) <= radius * radius {
            // The distance to a triangle is convex in time: once it stops shrinking, it never shrinks again.
            let is_closing = if is_over_face { self.step.z < 0.0 } else { away.dot(self.step) < 0.0 };
            return is_closing.then_some(at_plane);
        }
        if away.dot(self.step) >= 0.0 { None } else { self.first_touch_of_rim(frame, radius) }
    }

    fn first_touch_of_rim(self, frame: &Frame<f64>, radius: f64) -> Option<f64> {
        let mut first = f64::INFINITY;
        for edge in self.edges(frame) {
            let (offset, step) = edge.end_on();
            let on_edge = approach(offset, step, radius).filter(|&t| (0.0..=edge.length).contains(&edge.line.at(t).x));
            let on_corner = approach(edge.line.start, edge.line.step, radius);
            first = first.min(on_edge.unwrap_or(f64::INFINITY)).min(on_corner.unwrap_or(f64::INFINITY));
        }
        (first <= 1.0).then_some(first)
    }
}
