//! The planes that hem a sphere in, and the best step that they leave open.

use kcol_math::DVec3;

/// How many planes are remembered. Three fix a point; the rest stop a sharp pit from trading one for another.
const MAX_PLANES: usize = 6;

/// Normals whose cross product is shorter than this are parallel.
const PARALLEL: f64 = 1e-5;

/// A step must go at least `lift` along `normal`.
#[derive(Clone, Copy, Debug, Default)]
struct Plane {
    normal: DVec3,
    lift: f64,
}

impl Plane {
    fn shortfall(self, step: DVec3) -> f64 {
        self.lift - self.normal.dot(step)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Planes {
    planes: [Plane; MAX_PLANES],
    len: usize,
}

impl Planes {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds a plane, and forgets the oldest if there are too many.
    pub fn add(&mut self, normal: DVec3, lift: f64) {
        self.planes.rotate_right(1);
        self.planes[0] = Plane { normal: normal.normalize_or_zero(), lift };
        self.len = MAX_PLANES.min(self.len + 1);
    }

    /// Accounts for a move. One longer than `forget_beyond` may have left the triangles that the planes came from.
    pub fn follow(&mut self, moved: DVec3, forget_beyond: f64) {
        if moved.length() > forget_beyond {
            self.len = 0;
        }
        self.planes[..self.len].iter_mut().for_each(|plane| plane.lift = plane.shortfall(moved));
    }

    /// The same planes, asking only that a step does not go into them.
    pub fn without_lift(mut self) -> Self {
        self.planes.iter_mut().for_each(|plane| plane.lift = plane.lift.min(0.0));
        self
    }

    /// The step nearest to `wish` that every plane allows, if there is one.
    ///
    /// It is the wish itself, or lies on one plane, on the crease of two, or at the corner of three.
    pub fn nearest_open(&self, wish: DVec3) -> Option<DVec3> {
        let planes = &self.planes[..self.len];
        let scale = planes.iter().fold(wish.length(), |scale, plane| scale.max(plane.lift.abs()));
        let mut best: Option<DVec3> = None;
        let mut consider = |step: DVec3| {
            let is_open = planes.iter().all(|plane| plane.shortfall(step) <= 1e-9 * scale);
            // Nearly opposite planes open up only very far away, which is no help.
            let is_near = step.distance(wish) <= 16.0 * scale;
            if is_open && is_near && best.is_none_or(|best| step.distance(wish) < best.distance(wish)) {
                best = Some(step);
            }
        };
        consider(wish);
        for (i, first) in planes.iter().enumerate() {
            let on_plane = wish + first.normal * first.shortfall(wish);
            consider(on_plane);
            for (j, second) in planes[..i].iter().enumerate() {
                let crease = first.normal.cross(second.normal);
                let Some(on_crease) = second.reach(on_plane, crease.cross(first.normal)) else { continue };
                consider(on_crease);
                planes[..j].iter().filter_map(|third| third.reach(on_crease, crease)).for_each(&mut consider);
            }
        }
        best
    }
}

impl Plane {
    /// Where the line through `step` along `direction` meets this plane.
    fn reach(self, step: DVec3, direction: DVec3) -> Option<DVec3> {
        let rate = self.normal.dot(direction);
        (rate.abs() > PARALLEL * PARALLEL).then(|| step + direction * (self.shortfall(step) / rate))
    }
}
