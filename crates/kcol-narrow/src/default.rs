//! The default rules: the game's ideas, with the true distance to the triangle, at any scale.
//!
//! Nothing here is fused, so it is as fast and as exact on a processor with no multiply-add.

use crate::{ContactMode, LocalTriangle, Real, RuleSet, V3};
use crate::{Fields, TestResult};

/// The fraction of a distance that culling adds to it. It covers rounding, and normals that are not quite unit.
pub(crate) const MARGIN: f32 = 1e-3;

/// The default rules, for prisms packed by [`LocalTriangle::encode`].
#[derive(Clone, Copy, Debug)]
pub struct DefaultRules {
    /// How far a prism extends behind its face.
    pub thickness: f32,
}

impl DefaultRules {
    /// The thickness that the prisms' boxes need. A moving sphere needs none: it is only ever deep behind a
    /// face that its step has crossed, and [`RuleSet::cull_radius`] covers its step.
    #[inline(always)]
    pub fn thickness_for<P>(&self, mode: ContactMode<P>) -> f32 {
        if let ContactMode::Moving(_) = mode { 0.0 } else { self.thickness }
    }
}

/// At the very edge of a rim, the square root can round to no depth at all.
#[inline(always)]
fn positive<R: Real>(depth: R) -> R {
    depth.max(depth.splat_like(f32::MIN_POSITIVE))
}

impl RuleSet for DefaultRules {
    const KEEPS_ORDER: bool = false;
    const HAS_SLOW_RIM: bool = false;
    const DEFERS_SQRT: bool = false;

    #[inline(always)]
    fn test<R: Real>(
        &self,
        prism: &Fields<R>,
        center: V3<R>,
        radius: R,
        mode: ContactMode<V3<R>>,
        faces_first: bool,
    ) -> TestResult<R> {
        let triangle = LocalTriangle::from_fields(prism);
        let zero = radius.splat_like(0.0);
        let local = triangle.point_to_local(center);
        let above = local.z;

        let mut touches_face = above.lt(radius) & (-above).lt(radius.max(radius.splat_like(self.thickness)));
        let mut may_touch_rim = !radius.all_false();
        let mut passing = radius.all_false();
        if let ContactMode::Moving(previous) = mode {
            // Worked out just as `above` was on the step before, so that no sphere slips between two steps.
            let was_in_front = zero.le((previous - triangle.origin).dot(triangle.normal));
            touches_face = touches_face & (zero.le(above) | was_in_front);
            may_touch_rim = was_in_front;
            passing = zero.lt((center - previous).dot(triangle.normal));
        }
        if faces_first {
            let is_inside = triangle.is_over(local);
            let margin = radius * radius.splat_like(1.0 + MARGIN) + triangle.snap * radius.splat_like(8.0);
            if !R::any(!is_inside & above.lt(radius) & triangle.is_nearly_over(local, margin)) {
                return TestResult::on_faces(touches_face & is_inside, positive(radius - above), passing);
            }
        }

        let outline = triangle.outline(local);
        let side_sq = outline.distance_sq();
        let on_face = outline.is_inside | side_sq.le(triangle.snap * triangle.snap);
        let half_chord_sq = radius * radius - side_sq;
        let mut touches_rim = may_touch_rim & (above * above).lt(half_chord_sq);
        if let ContactMode::Still = mode {
            touches_rim = touches_rim & zero.le(above) & side_sq.le(above * above);
        }
        // Measured along the face's normal, not towards the rim, so that a seam gives no bump.
        let depth = positive(R::select(on_face, radius, half_chord_sq.sqrt()) - above);
        let touches = on_face & touches_face | !on_face & touches_rim;
        TestResult { touches, depth, radicand: zero, on_face, on_corner: outline.at_corner, passing }
    }

    #[inline(always)]
    fn may_touch<R: Real>(&self, prism: &Fields<R>, center: V3<R>, radius: R, mode: ContactMode<()>) -> R::Flag {
        let triangle = LocalTriangle::from_fields(prism);
        let zero = radius.splat_like(0.0);
        let local = triangle.point_to_local(center);
        let outline = triangle.outline(local);
        let side_sq = R::select(outline.is_inside, zero, outline.distance_sq());
        let thickness = radius.splat_like(self.thickness_for(mode));
        let off_prism = local.z.max(-local.z - thickness).max(zero);
        let limit = radius + (radius + thickness) * radius.splat_like(MARGIN) + triangle.snap * radius.splat_like(8.0);
        (side_sq + off_prism * off_prism).le(limit * limit)
    }

    #[inline(always)]
    fn is_near_planes<R: Real>(prism: &Fields<R>, center: V3<R>, radius: R, max_behind: R) -> R::Flag {
        let triangle = LocalTriangle::from_fields(prism);
        let above = triangle.point_to_local(center).z;
        // A height is rounded in proportion to the triangle's length, so a short step can seem to sink farther than
        // it went.
        let rounding = triangle.snap * radius.splat_like(8.0);
        above.lt(radius) & (-max_behind - rounding).le(above)
    }

    #[inline(always)]
    fn plane_margins<R: Real>(&self, radius: R, mode: ContactMode<R>) -> [R; 2] {
        [radius, self.cull_radius(radius, mode).max(radius.splat_like(self.thickness_for(mode)))]
    }

    #[inline(always)]
    fn cull_radius<R: Real>(&self, radius: R, mode: ContactMode<R>) -> R {
        let farthest = match mode {
            ContactMode::Moving(step) => radius.max(step.min(radius.splat_like(self.thickness))),
            _ => radius,
        };
        farthest * radius.splat_like(1.0 + MARGIN)
    }
}
