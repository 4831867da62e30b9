use crate::Sphere;

/// The points within a radius of a line segment, which is its axis.
///
/// A query that takes a shape takes a capsule, a [`Sphere`] or a point. The last two are capsules with no length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The ends of its axis, which are the centres of its caps.
    pub ends: [[f32; 3]; 2],
    /// Its radius.
    pub radius: f32,
}

impl Capsule {
    /// The capsule around the axis from `start` to `end`.
    #[inline]
    pub fn new(start: impl Into<[f32; 3]>, end: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { ends: [start.into(), end.into()], radius }
    }

    /// The middle of its axis.
    #[inline]
    pub fn center(&self) -> [f32; 3] {
        let [start, end] = self.ends;
        if self.is_sphere() { start } else { std::array::from_fn(|axis| start[axis].midpoint(end[axis])) }
    }

    /// Whether its axis has no length.
    #[inline]
    pub fn is_sphere(&self) -> bool {
        // Comparing the bits of one axis at a time lets the compiler see that a capsule made from a sphere is one.
        let bits = |end: usize, axis: usize| (self.ends[end][axis] + 0.0).to_bits();
        (0..3).all(|axis| bits(0, axis) == bits(1, axis))
    }

    /// Whether the spheres at both ends are [valid](Sphere::is_valid). Any other capsule touches nothing.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.ends.iter().all(|&end| Sphere::new(end, self.radius).is_valid())
    }
}

impl From<Sphere> for Capsule {
    #[inline]
    fn from(Sphere { center, radius }: Sphere) -> Self {
        Self { ends: [center; 2], radius }
    }
}

impl<Point: Into<[f32; 3]>> From<Point> for Capsule {
    #[inline]
    fn from(point: Point) -> Self {
        Sphere::new(point, 0.0).into()
    }
}
