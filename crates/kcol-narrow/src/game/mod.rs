//! Mario Kart Wii's test of a sphere against a prism, to the bit, faults included.
//!
//! The order of every operation matters, and so does which of them are fused.

mod bound_planes;

pub use bound_planes::{BoundPlanes, InsideBound};
use kcol_core::{Prism, Sphere, Vec3, console};

use crate::rule_set::{Fields, TestResult};
use crate::{ContactMode, PackedPrism, Penetration, Real, RuleSet, V3};

/// The game treats a point as a sphere of about this radius with no rim.
const POINT_RADIUS: f32 = 0.01;

/// The game's rules, for prisms packed by [`GameRules::encode`].
#[derive(Clone, Copy, Debug)]
pub struct GameRules {
    /// How far a prism extends behind its face.
    pub thickness: f32,
    /// The header's radius, to which the game shrinks any larger sphere.
    pub max_radius: f32,
    /// Whether a radius of 0 gets the game's test for points. Its checks use the sphere's test for every radius.
    pub has_points: bool,
}

/// The game's test of one prism, whatever the octree, the header's radius and the mask say.
pub fn contact(prism: &Prism, thickness: f32, sphere: Sphere, mode: ContactMode<Vec3>) -> Option<Penetration> {
    let rules = GameRules { thickness, max_radius: f32::INFINITY, has_points: true };
    let mode = mode.map(|previous| previous.to_array().into());
    let result = rules.collide(&GameRules::encode(prism).0, sphere.center.into(), sphere.radius, mode);
    result.penetration::<GameRules>(kcol_core::Mask::ONE_WAY.contains(prism.attribute))
}

/// Whether a sphere is strictly inside the one that the game filled its cache for.
#[inline(always)]
pub fn is_inside(sphere: Sphere, bound: Sphere) -> bool {
    lies_inside(sphere.center.into(), sphere.radius, bound)
}

/// [`is_inside`], for one sphere or for one in each lane.
#[inline(always)]
pub fn lies_inside<R: Real>(center: V3<R>, radius: R, Sphere { center: [x, y, z], radius: bound }: Sphere) -> R::Flag {
    let middle = V3 { x: radius.splat_like(x), y: radius.splat_like(y), z: radius.splat_like(z) };
    let clearance = radius.splat_like(bound) - radius;
    let offset = center - middle;
    radius.splat_like(0.0).le(clearance) & dot(offset, offset).lt(clearance * clearance)
}

/// Whether a rim's depth, the console's square root of `half_chord_sq` less `above`, is positive. It means nothing
/// where `touches_rim` is clear.
#[inline(always)]
fn has_depth<R: Real>(touches_rim: R::Flag, half_chord_sq: R, above: R) -> R::Flag {
    // Within this range the console's root is within a few units in the last place, far less than the margin.
    let least = (above * above).mul_add(above.splat_like(1.0 + 1e-5), above.splat_like(1e-30));
    let is_certain = least.lt(half_chord_sq) & half_chord_sq.lt(above.splat_like(1e30));
    let is_doubtful = touches_rim & !is_certain;
    if !R::any(is_doubtful) {
        return is_certain;
    }
    std::hint::cold_path();
    is_certain | above.splat_like(0.0).lt(half_chord_sq.map_where(is_doubtful, console::sqrt) - above)
}

/// The dot product, as the console's paired-single instructions round it.
#[inline(always)]
fn dot<R: Real>(u: V3<R>, v: V3<R>) -> R {
    u.x.mul_add(v.x, u.y * v.y) + u.z * v.z
}

#[inline(always)]
fn length_sq<R: Real>(u: V3<R>) -> R {
    u.z.mul_add(u.z, u.x * u.x) + u.y * u.y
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
struct PlaneDistances<R> {
    offset: V3<R>,
    normal: V3<R>,
    above: R,
    ca: Edge<R>,
    ab: Edge<R>,
    bc: Edge<R>,
}

impl<R: Real> PlaneDistances<R> {
    #[inline(always)]
    fn new(prism: &Fields<R>, center: V3<R>) -> Self {
        let [[ax, ay, az, height], [nx, ny, nz, bcx], [cax, cay, caz, bcy], [abx, aby, abz, bcz]] = *prism;
        let offset = center - [ax, ay, az].into();
        let normal = [nx, ny, nz].into();
        let ca = [cax, cay, caz].into();
        let ab = [abx, aby, abz].into();
        let bc = [bcx, bcy, bcz].into();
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

    /// The game's estimate of the distance to the rim, for a centre outside the triangle.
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
        let along_arriving = (cosine * leaving.outside - arriving.outside) / (cosine * cosine - cosine.splat_like(1.0));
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
    pub fn encode(prism: &Prism) -> PackedPrism {
        let [ca, ab, bc] = prism.edge_normals;
        let rows = [prism.corner.extend(prism.height), prism.normal.extend(bc.x), ca.extend(bc.y), ab.extend(bc.z)];
        PackedPrism(rows.map(|row| row.to_array()))
    }

    /// The reverse of [`Self::encode`].
    pub fn decode(
        &PackedPrism([[ax, ay, az, height], [nx, ny, nz, bcx], ca, ab]): &PackedPrism,
        attribute: u16,
    ) -> Prism {
        let edge_normals = [Vec3::from_slice(&ca), Vec3::from_slice(&ab), Vec3::new(bcx, ca[3], ab[3])];
        Prism { corner: Vec3::new(ax, ay, az), normal: Vec3::new(nx, ny, nz), edge_normals, height, attribute }
    }

    /// The radius that the game tests with, and whether the sphere is a point.
    #[inline(always)]
    fn effective<R: Real>(&self, radius: R) -> (R, R::Flag) {
        let is_point = if self.has_points { radius.le(radius.splat_like(0.0)) } else { radius.all_false() };
        let shrunk = radius.min(radius.splat_like(self.max_radius));
        (R::select(is_point, radius.splat_like(POINT_RADIUS), shrunk), is_point)
    }

    /// The game's first step: whether the sphere is inside the prism grown by its radius.
    #[inline(always)]
    fn is_near<R: Real, P>(
        &self,
        planes: &PlaneDistances<R>,
        radius: R,
        is_point: R::Flag,
        mode: ContactMode<P>,
    ) -> R::Flag {
        let thickness = radius.splat_like(self.thickness);
        let sphere_limit = if let ContactMode::Overlap = mode { thickness + radius } else { thickness };
        let limit = R::select(is_point, radius.splat_like(2.0 * POINT_RADIUS + self.thickness), sphere_limit);
        let sunk = radius - planes.above;
        planes.is_within(radius) & radius.splat_like(0.0).lt(sunk) & sunk.lt(limit)
    }
}

impl RuleSet for GameRules {
    const KEEPS_ORDER: bool = true;
    const HAS_SLOW_RIM: bool = true;
    const DEFERS_SQRT: bool = true;

    #[inline(always)]
    fn test<R: Real>(
        &self,
        prism: &Fields<R>,
        center: V3<R>,
        radius: R,
        mode: ContactMode<V3<R>>,
        faces_first: bool,
    ) -> TestResult<R> {
        let zero = radius.splat_like(0.0);
        let (radius, is_point) = self.effective(radius);
        let planes @ PlaneDistances { above, ca, ab, bc, .. } = PlaneDistances::new(prism, center);
        let is_near = self.is_near(&planes, radius, is_point, mode);
        let on_face = is_point | ca.outside.le(zero) & ab.outside.le(zero) & bc.outside.le(zero);

        // The game tests for misses rather than hits, so a NaN counts as a hit.
        let mut was_behind = radius.all_false();
        let mut passing = radius.all_false();
        if let ContactMode::Moving(previous) = mode {
            let step = center - previous;
            was_behind = dot(planes.offset - step, planes.normal).lt(zero);
            // For a point the game has the sign the other way round.
            let advance = step.dot(planes.normal);
            passing = is_point & advance.lt(zero) | !is_point & zero.lt(advance);
        }
        let misses_face = !is_point & was_behind & above.lt(zero);
        let touches_face = is_near & on_face & !misses_face;
        if faces_first && !R::any(is_near & !on_face) {
            return TestResult::on_faces(touches_face, radius - above, passing);
        }

        let rim = planes.rim();
        let half_chord_sq = radius * radius - rim.side_sq;
        let mut misses_rim = was_behind | half_chord_sq.lt(above * above) | half_chord_sq.le(zero);
        if let ContactMode::Still = mode {
            let from_the_side = rim.on_edge & above.lt(rim.farthest) | !rim.on_edge & (above * above).lt(rim.side_sq);
            misses_rim = misses_rim | from_the_side;
        }
        let touches_rim = is_near & !on_face & !misses_rim;
        let touches = touches_face | touches_rim & has_depth(touches_rim, half_chord_sq, above);
        let depth = R::select(on_face, radius, zero) - above;
        let radicand = R::select(on_face, zero, half_chord_sq);
        TestResult { touches, depth, radicand, on_face, on_corner: !rim.on_edge, passing }
    }

    #[inline(always)]
    fn may_touch<R: Real>(&self, prism: &Fields<R>, center: V3<R>, radius: R, mode: ContactMode<()>) -> R::Flag {
        let (radius, is_point) = self.effective(radius);
        self.is_near(&PlaneDistances::new(prism, center), radius, is_point, mode)
    }

    #[inline(always)]
    fn is_near_planes<R: Real>(prism: &Fields<R>, center: V3<R>, radius: R, _: R) -> R::Flag {
        let PlaneDistances { above, ca, ab, bc, .. } = PlaneDistances::new(prism, center);
        // These are the very distances that `is_near` compares, with a radius that is no larger than this one.
        // Nothing touches a prism that gives a NaN, so `max` may keep it or lose it.
        above.max(ca.outside).max(ab.outside.max(bc.outside)).lt(radius + radius.splat_like(POINT_RADIUS))
    }

    #[inline(always)]
    fn plane_margins<R: Real>(&self, radius: R, mode: ContactMode<R>) -> [R; 2] {
        let (radius, is_point) = self.effective(radius);
        let thickness = radius.splat_like(self.thickness + POINT_RADIUS);
        match mode {
            // A moving sphere is only behind a face that its step has crossed. A point has no such limit.
            ContactMode::Moving(step) => {
                [radius, R::select(is_point, thickness, thickness.min(step * radius.splat_like(1.02)))]
            }
            _ => [radius, thickness],
        }
    }

    #[inline(always)]
    fn cull_radius<R: Real>(&self, radius: R, _: ContactMode<R>) -> R {
        radius
    }
}
