//! The insides of closed objects: the way out of a solid one, and being in one that is a zone.

use std::f64::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;
use kcol_core::{Aabb, DVec3, Vec3};
use kcol_mover::{DCapsule, ObstacleId};

use super::Instance;
use crate::mesh::Shell;
use crate::{Cast, Filter, Mask};

/// A shape may be in this many overlapping solids at once. Any further ones stop it from leaving.
const MAX_SOLIDS: usize = 8;

/// A face is opposite another if the cosine between their normals is below this.
const OPPOSITE: f64 = -0.5;

/// A face is buried if there is a solid at either of these many radii in front of it.
const BURIED: [f64; 2] = [0.25, 0.9];

/// A shape is rid of a solid once it overlaps that by fewer radii than this, and is in one whose face is this near its axis.
const CLEAR: f64 = 1.0 / 64.0;

/// Visits the objects that may be within a box.
pub type Objects<'a> = dyn Fn(Aabb, &mut dyn FnMut(Instance<'_>)) + 'a;

/// The face by which a shape is to leave the solids that it is in.
#[derive(Clone, Debug)]
pub struct Exit {
    /// The face.
    pub id: ObstacleId,
    /// Its unit normal.
    pub normal: DVec3,
    /// How far the shape must go that way to be clear of it.
    pub depth: f64,
    /// The point of its plane that is over the shape.
    pub point: DVec3,
    /// How much of the depth is enough. The mover does the rest, once the shape's axis is well outside.
    pub least: f64,
    /// The unit direction along the face in which the shape may not go, or zero.
    fall: DVec3,
    /// The object's index and the shell's, for each of the solids.
    solids: ArrayVec<[u32; 2], MAX_SOLIDS>,
}

impl Exit {
    /// The way out for some hitboxes, if the centre or the axis of any is in a solid.
    ///
    /// `before` is the object's index and the prism of the exit that was blocked in the last move. A solid that closes on
    /// a body must not pass over it and then carry it off, so that exit stays until they are apart. It changes only to a
    /// nearer face that is not opposite.
    pub fn find(
        objects: &Objects<'_>,
        filter: &Filter,
        hitboxes: impl Iterator<Item = DCapsule> + Clone,
        before: Option<[u32; 2]>,
    ) -> Option<Self> {
        let mut solids = ArrayVec::new();
        let mut best: Option<(f64, ObstacleId, DVec3, DVec3)> = None;
        let bounds = hitboxes.clone().fold(Aabb::EMPTY, |all, hitbox| all.union(hitbox.region().bounds));
        objects(bounds, &mut |instance| {
            let Some(index) = instance.object.map(|object| object.index) else { return };
            let before = before.filter(|before| before[0] == index).map(|[_, prism]| prism);
            for hitbox in hitboxes.clone() {
                let search = Search { instance, objects, filter, hitbox };
                search.for_each_way_out(before, |rank, prism| {
                    let solid = [index, instance.mesh.shells().index_of(prism).expect("a solid is a shell")];
                    if !solids.contains(&solid) {
                        let _ = solids.try_push(solid);
                    }
                    if best.is_none_or(|(least, ..)| rank < least) {
                        best = Some((rank, instance.id(prism), instance.normal_of(prism), instance.corner_of(prism)));
                    }
                });
            }
        });
        let (_, id, normal, corner) = best?;
        let deepest =
            hitboxes.max_by(|a, b| depth_behind(a, corner, normal).total_cmp(&depth_behind(b, corner, normal)))?;
        let depth = depth_behind(&deepest, corner, normal);
        let point = deepest.middle + normal * normal.dot(corner - deepest.middle);
        Some(Self {
            id,
            normal,
            depth,
            point,
            least: (depth - 0.5 * deepest.radius).max(0.9 * depth.min(deepest.radius)),
            fall: DVec3::ZERO,
            solids,
        })
    }

    /// Has [`Self::clip`] also keep the shape from sliding down the face, if that is a wall.
    pub fn forbid_falling(&mut self, up: DVec3) {
        if self.normal.dot(up).abs() < FRAC_1_SQRT_2 {
            self.fall = -up.reject_from_normalized(self.normal).normalize();
        }
    }

    /// The part of a move or a velocity that goes no further from the face.
    pub fn clip(&self, vector: DVec3) -> DVec3 {
        vector - self.normal * self.normal.dot(vector).min(0.0) - self.fall * self.fall.dot(vector).max(0.0)
    }

    pub(crate) fn is_from(&self, object: u32, shell: u32) -> bool {
        self.solids.contains(&[object, shell])
    }
}

/// A sphere's centre, or the middle and the ends of a capsule's axis.
fn axis_points(&DCapsule { middle, half_axis, .. }: &DCapsule) -> impl Iterator<Item = DVec3> {
    [middle, middle - half_axis, middle + half_axis].into_iter().take(if half_axis == DVec3::ZERO { 1 } else { 3 })
}

/// How far a shape must go along a plane's normal to be in front of it.
fn depth_behind(shape: &DCapsule, corner: DVec3, normal: DVec3) -> f64 {
    shape.radius + normal.dot(shape.half_axis).abs() - normal.dot(shape.middle - corner)
}

/// One hitbox against one object.
struct Search<'a> {
    instance: Instance<'a>,
    objects: &'a Objects<'a>,
    filter: &'a Filter,
    hitbox: DCapsule,
}

impl Search<'_> {
    /// Visits a face of each solid that the hitbox is in, with a rank that is least for the one to leave by.
    fn for_each_way_out(&self, before: Option<u32>, mut visit: impl FnMut(f64, u32)) {
        let Self { instance, hitbox: DCapsule { middle, half_axis, .. }, .. } = *self;
        let shells = instance.mesh.shells();
        if let Some(prism) = before.and_then(|prism| self.follow(prism)) {
            visit(f64::NEG_INFINITY, prism);
        }
        let axis =
            Aabb::of_points([middle - half_axis, middle + half_axis].map(|end| instance.to_local(end).as_vec3()));
        let skin = CLEAR * self.hitbox.radius;
        let axis = axis.grown((skin / instance.least_scale()) as f32);
        if !shells.list.iter().any(|shell| shell.bounds.overlaps(axis) && instance.is_solid(shell, self.filter)) {
            return;
        }
        let mut found = ArrayVec::<u32, MAX_SOLIDS>::new();
        for point in axis_points(&self.hitbox) {
            instance.for_each_solid_around(point, self.filter, |shell| {
                if !found.contains(&shell) && found.try_push(shell).is_ok() {
                    self.nearest_face(shell, point, None).into_iter().for_each(|(rank, prism)| visit(rank, prism));
                }
            });
        }
        // A thin solid can cross the axis between those points. And rounding can put a centre both behind a face, for the
        // mover, and outside its solid.
        instance.for_each_touch(&DCapsule { radius: skin, ..self.hitbox }, Mask::ALL, |touch| {
            let prism = touch.with.index;
            if instance.solid_of(prism, self.filter).is_some_and(|shell| !found.contains(&shell)) {
                visit(depth_behind(&self.hitbox, instance.corner_of(prism), instance.normal_of(prism)), prism);
            }
        });
    }

    /// What has become of the exit by a prism, unless the hitbox is rid of its solid.
    fn follow(&self, prism: u32) -> Option<u32> {
        let Self { instance, hitbox: hitbox @ DCapsule { middle, half_axis, radius }, .. } = *self;
        let shell = instance.solid_of(prism, self.filter)?;
        let normal = instance.normal_of(prism);
        let last_in = middle + half_axis * normal.dot(half_axis).signum();
        let is_inside = |point: DVec3| {
            let mut is_inside = false;
            instance.for_each_solid_around(point, self.filter, |other| is_inside |= other == shell);
            is_inside
        };
        if is_inside(last_in) {
            let nearest = self.nearest_face(shell, last_in, Some(normal));
            return Some(nearest.map_or(prism, |(_, nearest)| nearest));
        }
        let is_own = |other: u32| instance.mesh.shells().index_of(other) == Some(shell);
        instance.nearest_prism(&hitbox, Mask::ALL, (1.0 - CLEAR) * radius, is_own).map(|_| prism)
    }

    /// The face of a shell that is nearest to a point inside it, and its rank. One that leads into another solid is the
    /// last resort, unless it faces as the exit `before` did. One that is opposite that exit does not count.
    fn nearest_face(&self, shell: u32, point: DVec3, before: Option<DVec3>) -> Option<(f64, u32)> {
        let (instance, point) = (self.instance, DCapsule::sphere(point, 0.0));
        let cosine = |prism: u32| before.map_or(0.0, |normal| instance.normal_of(prism).dot(normal));
        let is_own = |prism: u32| instance.mesh.shells().index_of(prism) == Some(shell) && cosine(prism) > OPPOSITE;
        let is_open = |prism: u32| {
            let (foot, outward) =
                (instance.separation(prism, &point).1, instance.normal_of(prism) * self.hitbox.radius);
            !BURIED.iter().any(|&radii| self.is_in_any_solid(foot + outward * radii))
        };
        match instance.nearest_prism(&point, Mask::ALL, f64::INFINITY, |prism| {
            is_own(prism) && (cosine(prism) > -OPPOSITE || is_open(prism))
        }) {
            Some(prism) => Some((instance.separation(prism, &point).0, prism)),
            None => Some((f64::MAX, instance.nearest_prism(&point, Mask::ALL, f64::INFINITY, is_own)?)),
        }
    }

    fn is_in_any_solid(&self, point: DVec3) -> bool {
        let mut is_in = false;
        (self.objects)(Aabb::around(point.as_vec3(), 0.0), &mut |other| {
            other.for_each_solid_around(point, self.filter, |_| is_in = true);
        });
        is_in
    }
}

impl Instance<'_> {
    /// Whether any of its shells has an inside, and a face of one of `types`.
    pub fn has_inside_with(&self, types: Mask) -> bool {
        self.mesh.shells().list.iter().any(|shell| shell.volume > 0.0 && shell.types & types != Mask::NONE)
    }

    /// The face of a solid that has just passed over a hitbox's axis, as the object came from where it was `before`.
    pub fn face_crossed(&self, before: Instance<'_>, hitbox: &DCapsule, filter: &Filter) -> Option<u32> {
        let [min, max] = self.mesh.bounds()?.map(Into::into);
        axis_points(hitbox).find_map(|point| {
            let ends = [before.to_local(point), self.to_local(point)];
            if !Aabb::of_points(ends.map(|end| end.as_vec3())).overlaps(Aabb { min, max }) {
                return None;
            }
            let from = self.to_world(ends[0]);
            let cast = Cast::ray(from.as_vec3(), point.as_vec3()).mask(Mask::ALL);
            let hit = self.cast(&cast).filter(|_| from.distance(point) < hitbox.radius)?;
            self.solid_of(hit.with.index, filter).map(|_| hit.with.index)
        })
    }

    /// Whether any of its shells is a zone.
    pub fn has_zone(&self) -> bool {
        self.mesh.surfaces().solid() != Mask::ALL
            && self.mesh.shells().list.iter().any(|shell| self.is_zone(shell, Mask::ALL))
    }

    /// Whether a shape that meets the types of `mask` is in one of its zones, or partly so.
    pub fn is_in_zone(&self, shape: &DCapsule, mask: Mask) -> bool {
        let mut is_in = false;
        self.for_each_touch(shape, Mask::ALL, |touch| is_in |= self.bounds_zone(touch.with.index, mask));
        if !is_in {
            self.mesh.for_each_shell_around(
                self.to_local(shape.middle),
                |shell| self.is_zone(shell, mask),
                |_| is_in = true,
            );
        }
        is_in
    }

    /// The fraction of `step` at which such a shape first touches the surface of one of its zones.
    pub fn time_to_zone(&self, shape: &DCapsule, step: DVec3, mask: Mask) -> Option<f32> {
        let ends = [-1.0, 1.0].map(|side| (shape.middle + shape.half_axis * side).as_vec3());
        let capsule = crate::Capsule::new(ends[0], ends[1], shape.radius as f32);
        let cast = Cast::sweep(capsule, Vec3::from(capsule.center()) + step.as_vec3()).mask(Mask::ALL).two_sided();
        Some(self.cast_where(&cast, &mut |hit| self.bounds_zone(hit.with.index, mask))?.t)
    }

    fn for_each_solid_around(&self, point: DVec3, filter: &Filter, visit: impl FnMut(u32)) {
        self.mesh.for_each_shell_around(self.to_local(point), |shell| self.is_solid(shell, filter), visit);
    }

    /// The index of the solid that a prism is part of.
    fn solid_of(&self, prism: u32, filter: &Filter) -> Option<u32> {
        let shells = self.mesh.shells();
        shells.index_of(prism).filter(|&index| self.is_solid(&shells.list[index as usize], filter))
    }

    /// Whether a shell has an inside, and all its faces stop a move from there.
    fn is_solid(&self, shell: &Shell, filter: &Filter) -> bool {
        let surfaces = self.mesh.surfaces();
        shell.volume > 0.0
            && shell.types & !(filter.types(self.mesh) & surfaces.solid() & !surfaces.one_way()) == Mask::NONE
    }

    /// Whether a shell has an inside and no solid face, and has a type in `mask`.
    fn is_zone(&self, shell: &Shell, mask: Mask) -> bool {
        shell.volume > 0.0
            && shell.types & self.mesh.surfaces().solid() == Mask::NONE
            && shell.types & mask != Mask::NONE
    }

    fn bounds_zone(&self, prism: u32, mask: Mask) -> bool {
        let shells = self.mesh.shells();
        shells.index_of(prism).is_some_and(|index| self.is_zone(&shells.list[index as usize], mask))
    }
}
