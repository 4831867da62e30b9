//! What casts find.

/// Where a cast meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The prism's index, from 0.
    pub prism: u32,
    /// The fraction of the way at which they meet, from 0 to 1. It is 0 if the cast is infinite.
    pub t: f32,
    /// How far the ray, or the sphere's centre, has gone when they meet. In a [`Slide`](crate::Slide) it is 0.
    pub distance: f32,
    /// The point touched.
    pub point: [f32; 3],
    /// The direction from that point to the sphere's centre. For a ray, it is the normal of the side that was hit.
    pub normal: [f32; 3],
    /// The prism's attribute.
    pub attribute: u16,
}

impl Hit {
    #[doc(hidden)]
    #[inline]
    pub fn new(prism: u32, t: f32, point: [f32; 3], normal: [f32; 3], attribute: u16) -> Self {
        Self { prism, t, distance: 0.0, point, normal, attribute }
    }
}

/// Where one moving sphere meets another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The fraction of the way at which they meet, from 0 to 1.
    pub t: f32,
    /// The point touched, on the other sphere.
    pub point: [f32; 3],
    /// The direction from the other sphere's centre to this one's.
    pub normal: [f32; 3],
}
