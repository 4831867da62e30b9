//! Classifies a mesh's faces as floors, walls, solid or one-way.

use crate::{Mask, Vec3};

/// Which faces are floors, walls, solid or one-way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surfaces {
    classifier: Classifier,
    solid: Mask,
    one_way: Mask,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Classifier {
    ByType { floor: Mask, wall: Mask },
    BySlope { up: Vec3, min_cos: f32 },
}

/// Floors face within 50 degrees of +y, and everything is solid.
impl Default for Surfaces {
    fn default() -> Self {
        Self::by_slope(Vec3::Y, Self::DEFAULT_SLOPE)
    }
}

impl Surfaces {
    /// Mario Kart Wii's meanings. They are the default for its files, and for models that carry its flags.
    pub const MARIO_KART_WII: Self =
        Self::by_type(Mask::FLOOR, Mask::WALL).with_solid(Mask::SOLID).with_one_way(Mask::ONE_WAY);

    /// The steepest floor, in degrees, where nothing says otherwise.
    const DEFAULT_SLOPE: f32 = 50.0;

    /// Floors and walls are identified by their types. Everything is solid, and nothing is one-way.
    pub const fn by_type(floor: Mask, wall: Mask) -> Self {
        Self { classifier: Classifier::ByType { floor, wall }, solid: Mask::ALL, one_way: Mask::NONE }
    }

    /// A floor faces within `max_degrees` of `up`, and any other face is a wall. Everything is solid, and nothing is
    /// one-way. If `up` is zero or not finite, there are no floors.
    ///
    /// The default for a mesh without Mario Kart Wii's types is 50 degrees from +y.
    pub fn by_slope(up: impl Into<[f32; 3]>, max_degrees: f32) -> Self {
        let min_cos = libm::cos(f64::from(max_degrees).to_radians()) as f32;
        let classifier = match Vec3::from(up.into()).try_normalize() {
            Some(up) => Classifier::BySlope { up, min_cos },
            None => Classifier::ByType { floor: Mask::NONE, wall: Mask::ALL },
        };
        Self { classifier, solid: Mask::ALL, one_way: Mask::NONE }
    }

    /// Only these types push a body out.
    #[must_use]
    pub const fn with_solid(self, solid: Mask) -> Self {
        Self { solid, ..self }
    }

    /// A sphere that moves along the normal of one of these types does not touch it.
    #[must_use]
    pub const fn with_one_way(self, one_way: Mask) -> Self {
        Self { one_way, ..self }
    }

    /// The types that push a body out.
    pub const fn solid(&self) -> Mask {
        self.solid
    }

    /// The one-way types.
    pub const fn one_way(&self) -> Mask {
        self.one_way
    }

    /// Whether a face with this attribute and normal is a floor.
    #[inline]
    pub fn is_floor(&self, attribute: u16, normal: impl Into<[f32; 3]>) -> bool {
        match self.classifier {
            Classifier::ByType { floor, .. } => floor.contains(attribute),
            Classifier::BySlope { up, min_cos } => {
                self.solid.contains(attribute) && up.dot(normal.into().into()) >= min_cos
            }
        }
    }

    /// Whether a face with this attribute and normal is a wall.
    #[inline]
    pub fn is_wall(&self, attribute: u16, normal: impl Into<[f32; 3]>) -> bool {
        match self.classifier {
            Classifier::ByType { wall, .. } => wall.contains(attribute),
            Classifier::BySlope { .. } => self.solid.contains(attribute) && !self.is_floor(attribute, normal),
        }
    }

    /// The unit direction that slopes are measured from, unless floors go by type.
    #[inline]
    pub fn up(&self) -> Option<[f32; 3]> {
        if let Classifier::BySlope { up, .. } = self.classifier { Some(up.into()) } else { None }
    }

    /// The cosine of the steepest floor, unless floors go by type.
    #[inline]
    pub fn min_floor_cos(&self) -> Option<f32> {
        if let Classifier::BySlope { min_cos, .. } = self.classifier { Some(min_cos) } else { None }
    }

    /// The same, with any slopes measured from `up`. One that is zero or not finite changes nothing.
    #[must_use]
    pub fn with_up(mut self, up: impl Into<[f32; 3]>) -> Self {
        if let Classifier::BySlope { up: own, .. } = &mut self.classifier {
            *own = Vec3::from(up.into()).normalize_or(*own);
        }
        self
    }
}
