use std::fmt;

/// The part of a triangle that a sphere touches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Feature {
    /// The centre is in front of, or behind, the triangle itself.
    #[default]
    Face,
    /// The nearest point is on an edge.
    Edge,
    /// The nearest point is a corner.
    Corner,
}

impl Feature {
    /// `face`, `edge` or `corner`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Face => "face",
            Self::Edge => "edge",
            Self::Corner => "corner",
        }
    }
}

/// The feature whose discriminant is `code`.
#[inline(always)]
pub const fn feature_of_code(code: u32) -> Feature {
    const FEATURES: &[Feature; 4] = &[Feature::Face, Feature::Edge, Feature::Corner, Feature::Corner];
    FEATURES[code as usize % FEATURES.len()]
}

impl fmt::Display for Feature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A sphere touching one prism.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct Contact {
    /// The prism's index, from 0.
    pub prism: u32,
    /// How far the sphere must move along `normal` to come free. Always positive.
    pub depth: f32,
    /// The face's normal, at an edge or corner too, so that a sphere rolls over a seam without a bump.
    pub normal: [f32; 3],
    /// The prism's attribute. The low five bits are its type.
    pub attribute: u16,
    /// The part of the triangle that is touched.
    pub feature: Feature,
}

/// How deep a sphere is in a prism, and where.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Penetration {
    /// See [`Contact::depth`].
    pub depth: f32,
    /// See [`Contact::feature`].
    pub feature: Feature,
}
