//! parry's tree and triangle tests, without its `TriMesh`, whose indices and dynamic dispatch only cost time here.
//!
//! Each triangle's plane is tried before parry is asked. Sweeps use its conservative advancement, which takes the ball
//! as a point with a radius and is faster than its `cast_shapes`.

use std::hint::black_box;

use glam::Vec3A;
use kcol::{Capsule, Sphere};
use kcol_scenes::workload::calls::each_cast;
use kcol_scenes::workload::{KART_SPHERES, upright};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::math::{Pose, Vector};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use parry3d::query::details::{distance_support_map_support_map, local_ray_intersection_with_triangle};
use parry3d::query::{PointQuery, Ray, Sweep, SweepToiStatus, ToiProxy, sweep_time_of_impact};
use parry3d::shape::Triangle;

use super::{Peer, Rays, Work, bounding_sphere};
use crate::{Pass, Segment};

/// The tolerance of a sweep's time of impact, as a fraction of the radius.
const SLOP: f32 = 1e-3;

/// parry's `Bvh` over a flat array of triangles.
pub struct Parry {
    tree: Bvh,
    faces: Vec<Face>,
}

/// A triangle and its plane.
pub(super) struct Face {
    triangle: Triangle,
    normal: Vector,
}

impl Face {
    pub(super) fn new(corners: &[[f32; 3]; 3]) -> Self {
        let [a, b, c] = corners.map(Vector::from);
        Self { triangle: Triangle::new(a, b, c), normal: (b - a).cross(c - a).normalize_or_zero() }
    }

    #[inline(always)]
    fn height_of(&self, point: Vector) -> f32 {
        (point - self.triangle.a).dot(self.normal)
    }

    #[inline(always)]
    pub(super) fn depth(&self, sphere: &Sphere) -> Option<f32> {
        if !(0.0..sphere.radius).contains(&self.height_of(sphere.center.into())) {
            return None;
        }
        Some(sphere.radius - self.distance_sq_within(sphere)?.sqrt())
    }

    /// The squared distance from a sphere's centre, if the sphere touches the triangle from either side.
    #[inline(always)]
    fn distance_sq_within(&self, sphere: &Sphere) -> Option<f32> {
        let center = Vector::from(sphere.center);
        let distance_sq = self.triangle.project_local_point(center, true).point.distance_squared(center);
        (distance_sq < sphere.radius * sphere.radius).then_some(distance_sq)
    }

    /// How deep a capsule is in it, from either side.
    #[inline(always)]
    fn capsule_depth(&self, Capsule { ends, radius }: &Capsule) -> Option<f32> {
        let [start, end] = ends.map(Vector::from);
        let heights = [start, end].map(|end| self.height_of(end));
        if heights[0].min(heights[1]) > *radius || heights[0].max(heights[1]) < -radius {
            return None;
        }
        let axis = parry3d::shape::Segment::new(start, end);
        Some(radius - distance_support_map_support_map(&Pose::IDENTITY, &axis, &self.triangle))
            .filter(|&depth| depth > 0.0)
    }

    #[inline(always)]
    fn ray(&self, ray: &Ray, limit: f32) -> Option<f32> {
        let above = self.height_of(ray.origin);
        if above < 0.0 || above + ray.dir.dot(self.normal) * limit > 0.0 {
            return None;
        }
        let Triangle { a, b, c } = self.triangle;
        Some(local_ray_intersection_with_triangle(a, b, c, ray)?.0.time_of_impact)
    }

    #[inline(always)]
    fn sweep(&self, path: &Ray, half_axis: Vector, radius: f32, limit: f32) -> Option<f32> {
        let is_ball = half_axis == Vector::ZERO;
        let [start, end] = [0.0, limit].map(|t| self.height_of(path.point_at(t)));
        let reach = radius + half_axis.dot(self.normal).abs();
        if start.min(end) > reach || start.max(end) < -reach || (is_ball && start < 0.0) {
            return None;
        }
        // parry stops a slop short of the radius, so the ball is grown by one.
        let slop = radius * SLOP;
        let Triangle { a, b, c } = self.triangle;
        let triangle = ToiProxy::from_array([a, b, c].map(|corner| corner - path.origin), 0.0);
        let ball = if is_ball {
            ToiProxy::point(Vector::ZERO, radius + slop)
        } else {
            ToiProxy::from_array([-half_axis, half_axis], radius + slop)
        };
        let moved_by = |step| Sweep::from_poses(&Pose::IDENTITY, &Pose::from_translation(step), Vector::ZERO);
        let impact = sweep_time_of_impact(&triangle, &moved_by(Vector::ZERO), &ball, &moved_by(path.dir), limit, slop);
        (impact.status != SweepToiStatus::Separated).then_some(impact.fraction)
    }
}

impl Parry {
    /// Builds the tree.
    pub fn new(triangles: &[[[f32; 3]; 3]]) -> Self {
        let faces: Vec<_> = triangles.iter().map(Face::new).collect();
        let boxes: Vec<_> = faces.iter().map(|face| face.triangle.local_aabb()).collect();
        Self { tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), faces }
    }

    /// The fraction at which a ray first hits.
    pub fn ray(&self, ray: &Segment) -> Option<f32> {
        let ray = path_of(ray);
        Some(self.tree.cast_ray(&ray, 1.0, |face, limit| self.faces[face as usize].ray(&ray, limit))?.1)
    }

    /// The fraction at which a moving sphere first hits.
    pub fn sweep(&self, sweep: &Segment) -> Option<f32> {
        self.sweep_shape(sweep, Vec3A::ZERO)
    }

    /// The same for the shape that reaches from the sphere by twice `half_axis`.
    #[inline(always)]
    fn sweep_shape(&self, sweep: &Segment, half_axis: Vec3A) -> Option<f32> {
        // parry's own sweep divides at every node. This is the box test of its rays, on boxes grown by the radius.
        let (from, reach) = (Vec3A::from(sweep.from) + half_axis, half_axis.abs() + sweep.radius);
        let inv_dir = Vec3A::from(sweep.step()).recip();
        let entry = |node: &BvhNode, _| {
            let low = (Vec3A::from(node.mins().to_array()) - (from + reach)) * inv_dir;
            let high = (Vec3A::from(node.maxs().to_array()) - (from - reach)) * inv_dir;
            let t_enter = low.min(high).max_element();
            let t_exit = low.max(high).min_element();
            if t_exit >= t_enter && t_exit >= 0.0 { t_enter } else { f32::MAX }
        };
        let (path, half_axis) = (Ray { origin: from.to_array().into(), ..path_of(sweep) }, half_axis.to_array().into());
        let hit = |face, limit| self.faces[face as usize].sweep(&path, half_axis, sweep.radius, limit);
        Some(self.tree.find_best(1.0, entry, hit)?.1)
    }

    /// Any triangle that a ray hits.
    fn blocker(&self, ray: &Segment) -> Option<u32> {
        let ray = path_of(ray);
        // Reporting the lowest possible cost prunes every other node, so the first hit ends the search.
        let hit = |face, limit| self.faces[face as usize].ray(&ray, limit).map(|_| f32::MIN);
        Some(self.tree.cast_ray(&ray, 1.0, hit)?.0)
    }

    fn faces_in<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = &'a Face> {
        self.tree.intersect_aabb(bounds).map(|face| &self.faces[face as usize])
    }

    fn sphere_contacts(&self, sphere: &Sphere) -> usize {
        self.faces_in(&box_of(sphere)).filter_map(|face| face.depth(sphere)).map(black_box).count()
    }

    fn capsule_overlaps(&self, capsule: &Capsule) -> usize {
        let [foot, head] = capsule.ends.map(|end| box_of(&Sphere::new(end, capsule.radius)));
        self.faces_in(&foot.merged(&head)).filter_map(|face| face.capsule_depth(capsule)).map(black_box).count()
    }

    /// Whether the nearest point to a sphere's centre is within the sphere.
    fn is_near(&self, sphere: &Sphere) -> bool {
        let center = Vector::from(sphere.center);
        let to_box = |node: &BvhNode, _| node.aabb().distance_to_local_point(center, true);
        let to_face = |face, _| Some(self.faces[face as usize].triangle.distance_to_local_point(center, true));
        self.tree.find_best(f32::MAX, to_box, to_face).is_some_and(|(_, distance)| distance < sphere.radius)
    }

    /// One traversal serves the kart, and its bounding sphere culls the faces, as KCol's cache does.
    fn kart_contacts(&self, kart: &[Sphere]) -> usize {
        let bounds = kart.iter().fold(Aabb::new_invalid(), |bounds, sphere| bounds.merged(&box_of(sphere)));
        let around = bounding_sphere(kart);
        let is_near = |face: &&Face| {
            face.height_of(around.center.into()).abs() < around.radius && face.distance_sq_within(&around).is_some()
        };
        let contacts = |face: &Face| kart.iter().filter_map(|sphere| face.depth(sphere)).map(black_box).count();
        self.faces_in(&bounds).filter(is_near).map(contacts).sum()
    }
}

impl Peer for Parry {
    fn name(&self) -> &'static str {
        "parry"
    }

    fn pass<'a>(&'a self, work: Work<'a>) -> Option<Pass<'a>> {
        Some(match work {
            Work::Scattered(moves) => {
                Box::new(|| moves.spheres.iter().map(|sphere| self.sphere_contacts(sphere)).sum())
            }
            Work::Karts(moves) => {
                Box::new(|| moves.spheres.chunks(KART_SPHERES).map(|kart| self.kart_contacts(kart)).sum())
            }
            Work::Rays(Rays { two_sided: true, .. }) | Work::Walks(_) => return None,
            Work::Rays(Rays { segments, any_hit: false, .. }) => each_cast(segments, |ray| self.ray(ray)),
            Work::Rays(Rays { segments, any_hit: true, .. }) => each_cast(segments, |ray| self.blocker(ray)),
            Work::Sweeps(sweeps) => each_cast(sweeps, |sweep| self.sweep(sweep)),
            Work::CapsuleSweeps(sweeps) => each_cast(sweeps, |sweep| {
                self.sweep_shape(sweep, Vec3A::from(sweep.capsule().center()) - Vec3A::from(sweep.from))
            }),
            Work::CapsuleOverlaps(feet) => {
                Box::new(|| feet.iter().map(|&foot| self.capsule_overlaps(&upright(foot))).sum())
            }
            Work::Nearest(spheres) => Box::new(|| spheres.iter().filter(|sphere| self.is_near(sphere)).count()),
        })
    }
}

#[inline(always)]
fn box_of(sphere: &Sphere) -> Aabb {
    Aabb::from_half_extents(sphere.center.into(), Vector::splat(sphere.radius))
}

#[inline(always)]
fn path_of(cast: &Segment) -> Ray {
    Ray::new(cast.from.to_array().into(), cast.step().to_array().into())
}
