use kcol_core::{AabbA, Sphere, Vec3};

/// An axis-aligned bounding box. It includes its faces, so boxes that only touch do overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
}

impl Bounds {
    /// The box from `min` to `max`.
    #[inline]
    pub fn new(min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The box around `sphere`.
    #[inline]
    pub fn of_sphere(sphere: Sphere) -> Self {
        let center = Vec3::from(sphere.center);
        Self::new(center - sphere.radius, center + sphere.radius)
    }

    /// A cube as wide as the diagonal of a body of `size`. It contains the body at any rotation about `center`,
    /// so it needs no update when the body spins.
    ///
    /// ```
    /// # use kcol_broad::Bounds;
    /// let bounds = Bounds::rotation_proof([0.0; 3], [4.0, 4.0, 2.0]);
    /// assert_eq!(bounds, Bounds::new([-3.0; 3], [3.0; 3]));
    /// ```
    #[inline]
    pub fn rotation_proof(center: impl Into<[f32; 3]>, size: impl Into<[f32; 3]>) -> Self {
        Self::of_sphere(Sphere::new(center, 0.5 * Vec3::from(size.into()).length()))
    }
}

impl From<Bounds> for AabbA {
    #[inline]
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

/// A collision filter: which of 32 layers an object is on, and which layers it collides with.
///
/// Two objects are a pair only if each is on a layer in the other's mask.
///
/// ```
/// # use kcol_broad::Layers;
/// const KARTS: u32 = 1;
/// const COINS: u32 = 2;
/// let kart = Layers::new(KARTS, KARTS | COINS);
/// let coin = Layers::new(COINS, KARTS);
/// assert!(kart.meets(coin) && !coin.meets(coin));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Layers {
    /// A bit for each layer that it is on.
    pub on: u32,
    /// A bit for each layer that it collides with.
    pub mask: u32,
}

impl Layers {
    /// On every layer, and colliding with every layer. This is the default.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);

    /// On the layers `on`, and colliding with the layers `mask`.
    pub const fn new(on: u32, mask: u32) -> Self {
        Self { on, mask }
    }

    /// Whether each is on a layer in the other's mask.
    #[inline]
    pub const fn meets(self, other: Self) -> bool {
        (self.on & other.mask != 0) & (other.on & self.mask != 0)
    }
}

impl Default for Layers {
    fn default() -> Self {
        Self::ALL
    }
}

/// How a body takes part in collisions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// It collides with everything.
    #[default]
    Solid,
    /// It collides with the course and objects, passes through other bodies, and still sets off triggers.
    Ghost,
    /// It collides with nothing, and reports the bodies that enter and leave it as events.
    Trigger,
}

impl Kind {
    /// Whether two bodies of these kinds have anything to do with each other.
    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        ((self == Self::Solid) & (other == Self::Solid)) | ((self == Self::Trigger) != (other == Self::Trigger))
    }
}
