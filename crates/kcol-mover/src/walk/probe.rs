//! Finds the top and the foot of a step that a capsule touches.
//!
//! A contact alone cannot tell a step from a steep face, since a round bottom meets both with a steep normal.

use kcol_core::{Aabb, DVec3};

use super::WalkSettings;
use super::ground::rise_from;
use crate::{ContactPlane, Obstacle, Obstacles, Sides};

/// The narrowest tread, in radii.
const MIN_TREAD: f64 = 0.25;

/// The probe stands off from a face by this fraction of a tread, so that a vertical one has a side.
const STAND_OFF: f64 = 1.0 / 64.0;

/// The most points that are tried on the way up a step.
const MAX_CLIMBS: usize = 96;

/// The plain triangles around a contact.
#[derive(Default)]
pub(super) struct Probe {
    /// The box that they were gathered from, unless the scene has changed since.
    pub bounds: Option<Aabb>,
    triangles: Vec<Obstacle>,
}

/// A triangle's nearest point to a position.
struct Nearest {
    triangle: Obstacle,
    distance: f64,
    /// The unit direction from the point to the position.
    direction: DVec3,
    /// The triangle's normal on the position's side.
    normal: DVec3,
}

impl Probe {
    /// The top of what `contact` touches, if that is no more than a step above it.
    ///
    /// A point is on top if the surface nearest to a place a tread's width above it is walkable. Otherwise that
    /// surface's nearest point is higher up the face, and is tried next.
    pub fn top(
        &mut self,
        scene: &mut dyn Obstacles,
        settings: &WalkSettings,
        contact: &ContactPlane,
    ) -> Option<ContactPlane> {
        let tread = MIN_TREAD * settings.radius;
        let lift = (settings.up + settings.horizontal(contact.normal) * STAND_OFF) * tread;
        let mut point = contact.point;
        for _ in 0..MAX_CLIMBS {
            let above = point + lift;
            self.ensure_gathered(scene, settings, [above, point], 1.125 * tread);
            let Nearest { triangle, distance, direction, normal } = self.nearest(above, settings, contact)?;
            let is_face = settings.is_walkable(normal);
            let is_under = direction.distance(settings.up) <= 2.0 * STAND_OFF;
            let is_top =
                is_under || settings.is_walkable_edge(direction) || (is_face && settings.is_walkable(direction));
            if is_top && distance >= 0.9 * tread * settings.slope_cos {
                let to_point = triangle.point_separation(point, 0.0);
                let point = point - to_point.normal * to_point.distance;
                return Some(ContactPlane {
                    id: triangle.id,
                    point,
                    normal: if is_face { normal } else { settings.up },
                    ..*contact
                });
            }
            let next = above - direction * distance;
            let is_stalled = next.distance(point) <= contact.tolerance.contact;
            if is_stalled || (next - contact.point).dot(settings.up) > settings.step_height + contact.tolerance.seam {
                return None;
            }
            point = next;
        }
        None
    }

    /// Whether there is a floor before `contact`, from which `top` is no more than a step.
    pub fn has_foot(
        &mut self,
        scene: &mut dyn Obstacles,
        settings: &WalkSettings,
        contact: &ContactPlane,
        top: DVec3,
    ) -> bool {
        let outward = settings.horizontal(contact.normal);
        // Just before the contact is the next tread down. Under the axis is the floor before a slanting riser.
        [0.5 * MIN_TREAD / outward.length().max(0.5), 1.0].into_iter().any(|radii| {
            let from = contact.point + outward * (radii * settings.radius);
            let to = from - settings.up * (settings.step_height + settings.radius);
            self.ensure_gathered(scene, settings, [from, to], contact.tolerance.seam);
            self.floor_under(from, settings, contact).is_some_and(|floor| {
                (floor.point - to).dot(settings.up) >= 0.0
                    && rise_from(&floor, top, settings.up) <= settings.step_height + contact.tolerance.seam
            })
        })
    }

    /// Whether a face that is too steep meets the point of `contact`. If none does, the point is only a bump in a floor.
    pub fn has_riser(&mut self, scene: &mut dyn Obstacles, settings: &WalkSettings, contact: &ContactPlane) -> bool {
        self.ensure_gathered(scene, settings, [contact.point; 2], contact.tolerance.seam);
        self.triangles.iter().any(|triangle| {
            !(settings.is_walkable(triangle.normal) || settings.is_walkable(-triangle.normal))
                && triangle.point_separation(contact.point, 0.0).distance <= contact.tolerance.seam
        })
    }

    /// Of the triangles that share the nearest point, this gives the one that faces the position most squarely.
    fn nearest(&self, position: DVec3, settings: &WalkSettings, contact: &ContactPlane) -> Option<Nearest> {
        let reach = 1.125 * MIN_TREAD * settings.radius;
        let mut best = None;
        let mut least = f64::INFINITY;
        for triangle in &self.triangles {
            let height = triangle.height_of(position);
            if height.abs() > reach.min(least + contact.tolerance.graze) || !is_solid_from(triangle, height) {
                continue;
            }
            let separation = triangle.point_separation(position, 0.0);
            let normal = triangle.normal * height.signum();
            let rank = separation.distance - normal.dot(separation.normal) * contact.tolerance.graze;
            if rank < least {
                least = rank;
                best = Some(Nearest {
                    triangle: *triangle,
                    distance: separation.distance,
                    direction: separation.normal,
                    normal,
                });
            }
        }
        best
    }

    /// The first face straight below `from`, if it is walkable.
    fn floor_under(&self, from: DVec3, settings: &WalkSettings, contact: &ContactPlane) -> Option<ContactPlane> {
        let hit = |triangle: &Obstacle| {
            let height = triangle.height_of(from);
            let drop = height / triangle.normal.dot(settings.up);
            let point = from - settings.up * drop;
            let is_hit = (0.0..f64::INFINITY).contains(&drop)
                && is_solid_from(triangle, height)
                && triangle.point_separation(point, contact.tolerance.graze).is_face;
            is_hit.then(|| (drop, ContactPlane { point, normal: triangle.normal * height.signum(), ..*contact }))
        };
        let (_, first) = self.triangles.iter().filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0))?;
        settings.is_walkable(first.normal).then_some(first)
    }

    /// Makes sure that every triangle within `margin` of a line has been gathered.
    fn ensure_gathered(
        &mut self,
        scene: &mut dyn Obstacles,
        settings: &WalkSettings,
        [from, to]: [DVec3; 2],
        margin: f64,
    ) {
        let around = |from: DVec3, to: DVec3, margin: f64| Aabb {
            min: (from.min(to) - margin).as_vec3(),
            max: (from.max(to) + margin).as_vec3(),
        };
        if self.bounds.is_some_and(|gathered| gathered.contains(around(from, to, margin))) {
            return;
        }
        // The next query is likely to be about the same step, so gather its foot too.
        let below = settings.up * (settings.step_height + settings.radius);
        let bounds = around(from, to, margin).union(around(from, from - below, 2.5 * MIN_TREAD * settings.radius));
        self.bounds = Some(bounds);
        self.triangles.clear();
        scene.gather(&bounds.into(), &mut self.triangles);
    }
}

/// Whether a triangle stops a capsule that is `height` in front of it.
fn is_solid_from(triangle: &Obstacle, height: f64) -> bool {
    match triangle.sides {
        Sides::Front | Sides::Both => true,
        Sides::OneWay => height >= 0.0,
        Sides::Neither => false,
    }
}
