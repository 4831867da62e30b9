//! The default rules: the game's ideas, with the true distance to the triangle, at any scale.
//!
//! Nothing here is fused, so it is as fast and as exact on a processor with no multiply-add.

use crate::rules::{Fields, Verdict};
use crate::{ContactMode, Frame, Real, Rules, V3};

/// The part of a distance that culling adds to it. It covers rounding, and normals that are not quite unit.
pub(crate) const MARGIN: f32 = 1e-3;

/// The default rules, for records from [`Frame::encode`].
#[derive(Clone, Copy, Debug)]
pub struct DefaultRules {
    /// How far a prism extends behind its face.
    pub thickness: f32,
}

impl DefaultRules {
    /// The thickness that a look-up must give the prisms. A moving sphere needs none: it is only ever deep behind a
    /// face that its step has crossed, and [`Rules::reach`] covers its step.
    #[inline(always)]
    pub fn thickness_for<P>(&self, rule: ContactMode<P>) -> f32 {
        if let ContactMode::Moving(_) = rule { 0.0 } else { self.thickness }
    }
}

impl Rules for DefaultRules {
    const KEEPS_ORDER: bool = false;

    #[inline(always)]
    fn judge<R: Real>(&self, prism: &Fields<R>, center: V3<R>, radius: R, rule: ContactMode<V3<R>>) -> Verdict<R> {
        let frame = Frame::from_fields(prism);
        let zero = radius.constant(0.0);
        let local = frame.point_in(center);
        let above = local.z;
        let outline = frame.outline(local);
        let side_sq = outline.distance_sq();
        let on_face = outline.is_inside | side_sq.le(frame.snap * frame.snap);
        let half_chord_sq = radius * radius - side_sq;

        let mut touches_face = above.lt(radius) & (-above).lt(radius.at_least(radius.constant(self.thickness)));
        let mut touches_rim = (above * above).lt(half_chord_sq);
        let mut passing = radius.never();
        match rule {
            ContactMode::Overlap => {}
            ContactMode::Still => touches_rim = touches_rim & zero.le(above) & side_sq.le(above * above),
            ContactMode::Moving(previous) => {
                // Worked out just as `above` was on the step before, so that no sphere slips between two steps.
                let was_in_front = zero.le((previous - frame.origin).dot(frame.normal));
                touches_face = touches_face & (zero.le(above) | was_in_front);
                touches_rim = touches_rim & was_in_front;
                passing = zero.lt((center - previous).dot(frame.normal));
            }
        }
        // Measured along the face's normal, not towards the rim, so that a seam gives no bump.
        let depth = R::select(on_face, radius, half_chord_sq.root()) - above;
        let touches = on_face & touches_face | !on_face & touches_rim;
        // At the very edge of a rim, the root can round to no depth at all.
        let depth = depth.at_least(radius.constant(f32::MIN_POSITIVE));
        Verdict { touches, depth, on_face, on_corner: outline.at_corner, passing }
    }

    #[inline(always)]
    fn may_touch<R: Real>(&self, prism: &Fields<R>, center: V3<R>, radius: R, rule: ContactMode<()>) -> R::Flag {
        let frame = Frame::from_fields(prism);
        let zero = radius.constant(0.0);
        let local = frame.point_in(center);
        let outline = frame.outline(local);
        let side_sq = R::select(outline.is_inside, zero, outline.distance_sq());
        let thickness = radius.constant(self.thickness_for(rule));
        let off_prism = local.z.at_least(-local.z - thickness).at_least(zero);
        let reach = radius + (radius + thickness) * radius.constant(MARGIN) + frame.snap * radius.constant(8.0);
        (side_sq + off_prism * off_prism).le(reach * reach)
    }

    #[inline(always)]
    fn meets_plane<R: Real>(prism: &Fields<R>, center: V3<R>, radius: R, behind: R) -> R::Flag {
        let above = Frame::from_fields(prism).point_in(center).z;
        above.le(radius * radius.constant(1.0 + MARGIN)) & (-behind).le(above)
    }

    #[inline(always)]
    fn behind(&self, reach: f32, rule: ContactMode<()>) -> f32 {
        reach.at_least(self.thickness_for(rule))
    }

    #[inline(always)]
    fn reach<R: Real>(&self, radius: R, rule: ContactMode<R>) -> R {
        let reach = match rule {
            ContactMode::Moving(step) => radius.at_least(step.at_most(radius.constant(self.thickness))),
            _ => radius,
        };
        reach * radius.constant(1.0 + MARGIN)
    }
}
