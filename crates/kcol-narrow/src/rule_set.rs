//! What the two rule sets have in common.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use kcol_core::{Sphere, Vec3A, Vec4};

use crate::{Feature, Penetration, Real, V3};

/// Which contacts count. `P` holds where a moving sphere's centre was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ContactMode<P> {
    /// For a sphere with no previous position: a rim met from the side does not count.
    Still,
    /// Everything that the sphere overlaps.
    Overlap,
    /// For a sphere that came from somewhere: what it was already behind does not count.
    Moving(P),
}

/// Evaluates `$body` in one copy for moving spheres and in another for the rest, which need no previous centres.
#[macro_export]
macro_rules! for_each_mode {
    ($mode:expr, $known:ident => $body:expr) => {
        match $mode {
            $known @ ($crate::ContactMode::Still | $crate::ContactMode::Overlap) => $body,
            $known @ $crate::ContactMode::Moving(_) => $body,
        }
    };
}

/// [`ContactMode::map`] for vector code, where a closure that is not inlined would lose the instruction set.
#[macro_export]
macro_rules! map_mode {
    ($mode:expr, $previous:pat => $converted:expr) => {
        match $mode {
            $crate::ContactMode::Still => $crate::ContactMode::Still,
            $crate::ContactMode::Overlap => $crate::ContactMode::Overlap,
            $crate::ContactMode::Moving($previous) => $crate::ContactMode::Moving($converted),
        }
    };
}

impl<P> ContactMode<P> {
    /// The same mode, with the previous centre in another form.
    #[inline(always)]
    pub fn map<Q>(self, convert: impl FnOnce(P) -> Q) -> ContactMode<Q> {
        map_mode!(self, previous => convert(previous))
    }
}

impl<P: Into<Vec3A>> ContactMode<P> {
    /// Whether a sphere is valid, and its previous centre too.
    #[inline(always)]
    pub fn is_valid_for(self, sphere: Sphere) -> bool {
        let highest = Vec4::splat(Sphere::LIMIT);
        let numbers = Vec4::from_array(bytemuck::cast(sphere));
        let is_valid = (numbers.cmpge((-highest).with_w(0.0)) & numbers.cmple(highest)).all();
        match self {
            Self::Moving(previous) => is_valid && previous.into().abs().cmple(Vec3A::splat(Sphere::LIMIT)).all(),
            _ => is_valid,
        }
    }
}

impl<R: Real> ContactMode<V3<R>> {
    /// The same mode, with the length of the step to `center`.
    #[inline(always)]
    pub fn step_to(self, center: V3<R>) -> ContactMode<R> {
        map_mode!(self, previous => (center - previous).length())
    }
}

/// The result of testing one sphere against one prism. Where `touches` is clear, the rest means nothing.
pub struct TestResult<R: Real> {
    /// Whether there is a contact.
    pub touches: R::Flag,
    /// With `radicand`, it gives the penetration depth along the face's normal. See [`RuleSet::final_depth`].
    pub depth: R,
    /// The number whose square root is yet to be added to the depth.
    pub radicand: R,
    /// Whether the centre projects inside the triangle.
    pub on_face: R::Flag,
    /// Whether the nearest feature is a corner. It means nothing where `on_face` is set.
    pub on_corner: R::Flag,
    /// The sphere moves the way that a one-way type lets it pass.
    pub passing: R::Flag,
}

impl<R: Real> TestResult<R> {
    /// The result where every contact is with a face.
    #[inline(always)]
    pub(crate) fn on_faces(touches: R::Flag, depth: R, passing: R::Flag) -> Self {
        let on_corner = depth.all_false();
        Self { touches, depth, radicand: depth.splat_like(0.0), on_face: !on_corner, on_corner, passing }
    }
}

impl<S: Simd> TestResult<f32x8<S>> {
    /// Each lane's [`Feature`], as its discriminant.
    #[inline(always)]
    pub fn feature_codes(&self) -> u32x8<S> {
        let code = |feature: Feature| u32x8::splat(self.depth.simd, feature as u32);
        self.on_face.select(code(Feature::Face), self.on_corner.select(code(Feature::Corner), code(Feature::Edge)))
    }
}

impl TestResult<f32> {
    /// The contact that was found, if any, with a prism that may be of a one-way type.
    #[inline(always)]
    pub fn penetration<K: RuleSet>(&self, is_one_way: bool) -> Option<Penetration> {
        if !self.touches {
            return None;
        }
        if is_one_way {
            // This lets the compiler skip the work for `passing` on every other type.
            std::hint::cold_path();
            if self.passing {
                return None;
            }
        }
        if self.on_face {
            return Some(Penetration { depth: self.depth, feature: Feature::Face });
        }
        let feature = if self.on_corner { Feature::Corner } else { Feature::Edge };
        Some(Penetration { depth: K::final_depth(self.depth, self.radicand), feature })
    }
}

/// A prism's sixteen numbers, as a rule set lays them out. The second row begins with the face's normal.
pub type Fields<R> = [[R; 4]; 4];

/// A rule set. Its functions select rather than branch, so that every lane can take its own case.
pub trait RuleSet: Copy {
    /// Whether contacts keep the order in which their prisms were tried. If not, they go by prism index.
    const KEEPS_ORDER: bool;

    /// Whether and how a sphere touches a prism. With `faces_first`, a branch skips the rim if no lane is near it. That
    /// gives the same answers, and suits spheres that are small beside the triangles, such as wheels.
    fn test<R: Real>(
        &self,
        prism: &Fields<R>,
        center: V3<R>,
        radius: R,
        mode: ContactMode<V3<R>>,
        faces_first: bool,
    ) -> TestResult<R>;

    /// [`Self::test`] with no branch on the data, for lanes of which some are likely to be near a rim.
    #[inline(always)]
    fn collide<R: Real>(&self, prism: &Fields<R>, center: V3<R>, radius: R, mode: ContactMode<V3<R>>) -> TestResult<R> {
        self.test(prism, center, radius, mode, false)
    }

    /// Whether the rim takes so long that a lone sphere gains from testing faces first, though its branch is
    /// often mispredicted.
    const HAS_SLOW_RIM: bool;

    /// Whether [`TestResult::radicand`] is ever other than 0.
    const DEFERS_SQRT: bool;

    /// The depth of a contact. The console's square root has no vector form, so it is taken for one contact at a time.
    #[inline(always)]
    fn final_depth(depth: f32, radicand: f32) -> f32 {
        if Self::DEFERS_SQRT { kcol_core::console::sqrt(radicand) + depth } else { depth }
    }

    /// The culling test, which is cheaper. Given at least the [`Self::cull_radius`], it is true wherever
    /// [`Self::collide`] finds a contact.
    fn may_touch<R: Real>(&self, prism: &Fields<R>, center: V3<R>, radius: R, mode: ContactMode<()>) -> R::Flag;

    /// The cheapest cull: whether a sphere is close enough to some of a prism's planes to touch it. `max_behind` is at
    /// least the second of its [`Self::plane_margins`].
    fn is_near_planes<R: Real>(prism: &Fields<R>, center: V3<R>, radius: R, max_behind: R) -> R::Flag;

    /// How far outside a prism's face plane and edge planes, and then how far behind its face, the centre of a sphere can
    /// be and still touch it, rounding aside. The mode holds a bound on the length of its step.
    fn plane_margins<R: Real>(&self, radius: R, mode: ContactMode<R>) -> [R; 2];

    /// The radius within which a sphere's candidates must be gathered. The mode holds the length of its step.
    fn cull_radius<R: Real>(&self, radius: R, mode: ContactMode<R>) -> R;
}
