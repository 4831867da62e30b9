//! What the two rule sets have in common.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use kcol_math::Sphere;

use crate::{Feature, Real, Touch, V3};

/// Which contacts count. `P` holds where a moving sphere's centre was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ContactMode<P> {
    /// For a sphere with no past: a rim met from the side does not count.
    Still,
    /// Everything that the sphere overlaps.
    Overlap,
    /// For a sphere that came from somewhere: what it was already behind does not count.
    Moving(P),
}

/// Evaluates `$body` in a copy for each rule, so that a hot loop in it has no branch on the rule.
macro_rules! for_rule {
    ($rule:expr, $known:ident => $body:expr) => {
        match $rule {
            $known @ ContactMode::Still => $body,
            $known @ ContactMode::Overlap => $body,
            $known @ ContactMode::Moving(_) => $body,
        }
    };
}
pub(crate) use for_rule;

/// [`ContactMode::map`] for vector code, where a closure that is not inlined would lose the instruction set.
macro_rules! map_rule {
    ($rule:expr, $previous:pat => $converted:expr) => {
        match $rule {
            ContactMode::Still => ContactMode::Still,
            ContactMode::Overlap => ContactMode::Overlap,
            ContactMode::Moving($previous) => ContactMode::Moving($converted),
        }
    };
}
pub(crate) use map_rule;

impl<P> ContactMode<P> {
    /// The same rule, with the previous centre in another form.
    #[inline(always)]
    pub fn map<Q>(self, convert: impl FnOnce(P) -> Q) -> ContactMode<Q> {
        map_rule!(self, previous => convert(previous))
    }
}

impl ContactMode<[f32; 3]> {
    /// Whether a sphere is valid, and its previous centre too.
    #[inline(always)]
    pub fn is_valid_for(self, sphere: Sphere) -> bool {
        sphere.is_valid() && !matches!(self, Self::Moving(previous) if !Sphere::new(previous, 0.0).is_valid())
    }
}

impl<R: Real> ContactMode<V3<R>> {
    /// The same rule, with the length of the step to `center`.
    #[inline(always)]
    pub fn step_to(self, center: V3<R>) -> ContactMode<R> {
        map_rule!(self, previous => (center - previous).length())
    }
}

/// Spheres that share a rule.
#[derive(Clone, Copy, Debug)]
pub struct Spheres<'a> {
    /// The spheres.
    pub spheres: &'a [Sphere],
    /// Their rule, with a previous centre for each if they move.
    pub rule: ContactMode<&'a [[f32; 3]]>,
}

impl Spheres<'_> {
    /// How many there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.spheres.len()
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.spheres.is_empty()
    }

    /// Some of them.
    #[inline(always)]
    #[must_use]
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { spheres: &self.spheres[range.clone()], rule: self.rule.map(|previous| &previous[range]) }
    }

    /// One sphere and its rule, or `None` if it or its previous centre is not valid.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<(Sphere, ContactMode<[f32; 3]>)> {
        let (sphere, rule) = (self.spheres[index], self.rule.map(|previous| previous[index]));
        rule.is_valid_for(sphere).then_some((sphere, rule))
    }
}

/// Which types a query meets, each as a bit.
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    /// The types that count at all.
    pub mask: u32,
    /// The types that a moving sphere can pass through from behind.
    pub one_way: u32,
}

/// What a rule set says of one sphere and one prism. Where `touches` is clear, the rest means nothing.
pub struct Verdict<R: Real> {
    pub touches: R::Flag,
    pub depth: R,
    pub on_face: R::Flag,
    /// Means nothing where `on_face` is set.
    pub on_corner: R::Flag,
    /// The sphere moves the way that a one-way type lets it pass.
    pub passing: R::Flag,
}

impl<S: Simd> Verdict<f32x8<S>> {
    /// Each lane's [`Feature`], as its discriminant.
    #[inline(always)]
    pub(crate) fn feature_codes(&self) -> u32x8<S> {
        let code = |feature: Feature| u32x8::splat(self.depth.simd, feature as u32);
        self.on_face.select(code(Feature::Face), self.on_corner.select(code(Feature::Corner), code(Feature::Edge)))
    }
}

impl Verdict<f32> {
    pub(crate) fn touch(&self, is_one_way: bool) -> Option<Touch> {
        let rim = if self.on_corner { Feature::Corner } else { Feature::Edge };
        let feature = if self.on_face { Feature::Face } else { rim };
        (self.touches && !(is_one_way && self.passing)).then_some(Touch { depth: self.depth, feature })
    }
}

/// A prism's sixteen numbers, as a rule set lays them out. The second row begins with the face's normal.
pub type Fields<R> = [[R; 4]; 4];

/// A rule set. Its functions have no branch on the data, so that every lane can take its own case.
pub trait Rules: Copy {
    /// Whether contacts keep the order in which their prisms were tried. If not, they go by prism index.
    const KEEPS_ORDER: bool;

    /// Whether and how a sphere touches a prism.
    fn judge<R: Real>(&self, prism: &Fields<R>, center: V3<R>, radius: R, rule: ContactMode<V3<R>>) -> Verdict<R>;

    /// A cheaper test, which is true at least wherever [`Self::judge`] finds a contact.
    fn may_touch<R: Real>(&self, prism: &Fields<R>, center: V3<R>, radius: R, rule: ContactMode<()>) -> R::Flag;

    /// Whether a sphere is close enough to a prism's plane to touch it. `behind` is from [`Self::behind`].
    fn meets_plane<R: Real>(prism: &Fields<R>, center: V3<R>, radius: R, behind: R) -> R::Flag;

    /// How far behind a face the centre of a sphere with that reach can be and still touch it.
    fn behind(&self, reach: f32, rule: ContactMode<()>) -> f32;

    /// The radius that stands for a sphere when prisms are looked up for it. The rule has the length of its step.
    fn reach<R: Real>(&self, radius: R, rule: ContactMode<R>) -> R;
}
