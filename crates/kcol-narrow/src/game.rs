//! Mario Kart Wii's test of a sphere against a prism, to the bit, faults included.
//!
//! The order of every operation matters, and so does which of them are fused.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use kcol_math::{LANES, Prism, Sphere, Vec3, console};

use crate::bounds::Loaded;
use crate::rules::{Fields, Verdict};
use crate::{ContactMode, Real, Record, Rules, Spheres, Store, Touch, V3};

/// The game treats a point as a sphere of about this radius with no rim.
const POINT_RADIUS: f32 = 0.01;

/// The game's rules, for records from [`GameRules::encode`].
#[derive(Clone, Copy, Debug)]
pub struct GameRules {
    /// How far a prism extends behind its face.
    pub thickness: f32,
    /// The header's radius, to which the game shrinks any larger sphere.
    pub max_radius: f32,
}

/// The game's verdict on one prism, whatever the octree, the header's radius and the mask say.
pub fn contact(prism: &Prism, thickness: f32, sphere: Sphere, rule: ContactMode<Vec3>) -> Option<Touch> {
    let rules = GameRules { thickness, max_radius: f32::INFINITY };
    let rule = rule.map(|previous| previous.to_array().into());
    let verdict = rules.judge(&GameRules::encode(prism).0, sphere.center.into(), sphere.radius, rule);
    verdict.touch(Prism::ONE_WAY_TYPES >> (prism.attribute & 31) & 1 != 0)
}

/// Whether a sphere is strictly inside the one that the game filled its cache for.
pub fn is_inside(sphere: Sphere, bound: Sphere) -> bool {
    lies_inside(sphere.center.into(), sphere.radius, bound)
}

#[inline(always)]
fn lies_inside<R: Real>(center: V3<R>, radius: R, Sphere { center: [x, y, z], radius: bound }: Sphere) -> R::Flag {
    let middle = V3 { x: radius.constant(x), y: radius.constant(y), z: radius.constant(z) };
    let room = radius.constant(bound) - radius;
    radius.constant(0.0).le(room) & length_sq(middle - center).lt(room * room)
}

impl Store<GameRules> {
    /// Whether every sphere is valid, and [`is_inside`] the bound.
    pub fn are_inside(&self, spheres: Spheres<'_>, bound: Sphere) -> bool {
        dispatch!(self.level, simd => {
            let mut all = true;
            for at in (0..spheres.len()).step_by(LANES) {
                let lanes = Loaded::new(simd, spheres, at.min(spheres.len().saturating_sub(LANES)));
                all &= (lanes.is_valid() & lies_inside(lanes.center, lanes.radius, bound)).all_true();
            }
            all
        })
    }
}

/// The dot product, as the console's paired-single instructions round it.
#[inline(always)]
fn dot<R: Real>(u: V3<R>, v: V3<R>) -> R {
    u.x.fused(v.x, u.y * v.y) + u.z * v.z
}

#[inline(always)]
fn length_sq<R: Real>(u: V3<R>) -> R {
    u.z.fused(u.z, u.x * u.x) + u.y * u.y
}

/// One edge, and how far outside it a centre is.
#[derive(Clone, Copy)]
struct Edge<R> {
    normal: V3<R>,
    outside: R,
}

impl<R: Real> Edge<R> {
    #[inline(always)]
    fn select(flag: R::Flag, yes: Self, no: Self) -> Self {
        Self { normal: V3::select(flag, yes.normal, no.normal), outside: R::select(flag, yes.outside, no.outside) }
    }
}

/// Where a centre is among a prism's four planes.
struct Planes<R> {
    offset: V3<R>,
    normal: V3<R>,
    above: R,
    ca: Edge<R>,
    ab: Edge<R>,
    bc: Edge<R>,
}

impl<R: Real> Planes<R> {
    #[inline(always)]
    fn new(prism: &Fields<R>, center: V3<R>) -> Self {
        let [[ax, ay, az, height], [nx, ny, nz, bcx], [cax, cay, caz, bcy], [abx, aby, abz, bcz]] = *prism;
        let offset = center - [ax, ay, az].into();
        let (normal, ca, ab, bc) =
            ([nx, ny, nz].into(), [cax, cay, caz].into(), [abx, aby, abz].into(), [bcx, bcy, bcz].into());
        Self {
            offset,
            normal,
            above: dot(offset, normal),
            ca: Edge { normal: ca, outside: dot(offset, ca) },
            ab: Edge { normal: ab, outside: dot(offset, ab) },
            bc: Edge { normal: bc, outside: dot(offset, bc) - height },
        }
    }

    /// Whether the centre is less than `distance` outside every edge.
    #[inline(always)]
    fn is_within(&self, distance: R) -> R::Flag {
        self.ca.outside.lt(distance) & self.ab.outside.lt(distance) & self.bc.outside.lt(distance)
    }

    /// The game's idea of the distance to the rim, for a centre outside the triangle.
    ///
    /// It takes the corner between the two edges that the centre is farthest outside. On a needle that can be the
    /// wrong corner, which gives a phantom contact.
    #[inline(always)]
    fn rim(&self) -> Rim<R> {
        let Self { ca, ab, bc, .. } = *self;
        let ab_is_farthest = ca.outside.le(ab.outside) & bc.outside.lt(ab.outside);
        let bc_is_farthest = !ab_is_farthest & ca.outside.le(bc.outside);
        let ca_is_farthest = !ab_is_farthest & !bc_is_farthest;
        let at_a = ab_is_farthest & bc.outside.le(ca.outside) | ca_is_farthest & bc.outside.lt(ab.outside);
        let at_b = ab_is_farthest & !at_a | bc_is_farthest & ca.outside.le(ab.outside);
        // The edge that leaves the corner, going round ABC, and the one that arrives.
        let leaving = Edge::select(at_a, ab, Edge::select(at_b, bc, ca));
        let arriving = Edge::select(at_a, ca, Edge::select(at_b, ab, bc));
        let leaving_is_farthest = at_a & ab_is_farthest | at_b & bc_is_farthest | !at_a & ca_is_farthest;
        let farthest = R::select(leaving_is_farthest, leaving.outside, arriving.outside);
        let runner_up = R::select(leaving_is_farthest, arriving.outside, leaving.outside);

        let cosine = dot(leaving.normal, arriving.normal);
        let on_edge = runner_up.lt(cosine * farthest);
        // At a needle's tip this divides by zero, and the game carries on with the NaN.
        let along_arriving = (cosine * leaving.outside - arriving.outside) / (cosine * cosine - cosine.constant(1.0));
        let along_leaving = leaving.outside - along_arriving * cosine;
        let from_corner = arriving.normal * along_arriving + leaving.normal * along_leaving;
        Rim { on_edge, farthest, side_sq: R::select(on_edge, farthest * farthest, length_sq(from_corner)) }
    }
}

struct Rim<R: Real> {
    on_edge: R::Flag,
    farthest: R,
    side_sq: R,
}

impl GameRules {
    /// Lays out a prism with its numbers unchanged.
    pub fn encode(prism: &Prism) -> Record {
        let [ca, ab, bc] = prism.edge_normals;
        let rows = [prism.corner.extend(prism.height), prism.normal.extend(bc.x), ca.extend(bc.y), ab.extend(bc.z)];
        Record(rows.map(|row| row.to_array()))
    }

    /// The radius that the game tests with, and whether the sphere is a point.
    #[inline(always)]
    fn effective<R: Real>(&self, radius: R) -> (R, R::Flag) {
        let is_point = radius.le(radius.constant(0.0));
        let shrunk = radius.at_most(radius.constant(self.max_radius));
        (R::select(is_point, radius.constant(POINT_RADIUS), shrunk), is_point)
    }

    /// The game's first step: whether the sphere is inside the prism grown by its radius.
    #[inline(always)]
    fn is_near<R: Real, P>(&self, planes: &Planes<R>, radius: R, is_point: R::Flag, rule: ContactMode<P>) -> R::Flag {
        let thickness = radius.constant(self.thickness);
        let sphere_limit = if let ContactMode::Overlap = rule { thickness + radius } else { thickness };
        let limit = R::select(is_point, radius.constant(2.0 * POINT_RADIUS + self.thickness), sphere_limit);
        let sunk = radius - planes.above;
        planes.is_within(radius) & radius.constant(0.0).lt(sunk) & sunk.lt(limit)
    }
}

impl Rules for GameRules {
    const KEEPS_ORDER: bool = true;

    #[inline(always)]
    fn judge<R: Real>(&self, prism: &Fields<R>, center: V3<R>, radius: R, rule: ContactMode<V3<R>>) -> Verdict<R> {
        let zero = radius.constant(0.0);
        let (radius, is_point) = self.effective(radius);
        let planes @ Planes { above, ca, ab, bc, .. } = Planes::new(prism, center);
        let on_face = is_point | ca.outside.le(zero) & ab.outside.le(zero) & bc.outside.le(zero);
        let rim = planes.rim();
        let half_chord_sq = radius * radius - rim.side_sq;

        // The game lists the misses, so a NaN passes.
        let mut misses_face = radius.never();
        let mut misses_rim = half_chord_sq.lt(above * above) | half_chord_sq.le(zero);
        let mut passing = radius.never();
        match rule {
            ContactMode::Overlap => {}
            ContactMode::Still => {
                let from_the_side =
                    rim.on_edge & above.lt(rim.farthest) | !rim.on_edge & (above * above).lt(rim.side_sq);
                misses_rim = misses_rim | from_the_side;
            }
            ContactMode::Moving(previous) => {
                let step = center - previous;
                let was_behind = dot(planes.offset - step, planes.normal).lt(zero);
                misses_face = !is_point & was_behind & above.lt(zero);
                misses_rim = misses_rim | was_behind;
                // For a point the game has the sign the other way round.
                let advance = step.dot(planes.normal);
                passing = is_point & advance.lt(zero) | !is_point & zero.lt(advance);
            }
        }
        let is_near = self.is_near(&planes, radius, is_point, rule);
        let touches_rim = is_near & !on_face & !misses_rim;
        let depth = R::select(on_face, radius, half_chord_sq.map_where(touches_rim, console::sqrt)) - above;
        let touches = (is_near & on_face & !misses_face | touches_rim) & zero.lt(depth);
        Verdict { touches, depth, on_face, on_corner: !rim.on_edge, passing }
    }

    #[inline(always)]
    fn may_touch<R: Real>(&self, prism: &Fields<R>, center: V3<R>, radius: R, rule: ContactMode<()>) -> R::Flag {
        let (radius, is_point) = self.effective(radius);
        self.is_near(&Planes::new(prism, center), radius, is_point, rule)
    }

    #[inline(always)]
    fn meets_plane<R: Real>(prism: &Fields<R>, center: V3<R>, radius: R, behind: R) -> R::Flag {
        let above = Planes::new(prism, center).above;
        above.le(radius + radius.constant(POINT_RADIUS)) & (-behind).le(above)
    }

    #[inline(always)]
    fn behind(&self, reach: f32, _: ContactMode<()>) -> f32 {
        // Twice what is needed, so that rounding cannot matter.
        2.0 * (self.thickness.abs() + reach + POINT_RADIUS)
    }

    #[inline(always)]
    fn reach<R: Real>(&self, radius: R, _: ContactMode<R>) -> R {
        radius
    }
}
