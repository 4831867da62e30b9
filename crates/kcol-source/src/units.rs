//! A model's units and its up axis, which its file does not record.

use std::str::FromStr;

use kcol_core::Vec3;

use crate::{Content, Error, Result, Source};

/// The axis that points up in a source. In a KCL it is y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Up {
    /// As in glTF, and in OBJ files from most modellers.
    #[default]
    Y,
    /// As within Blender, 3ds Max and SketchUp. The point (x, y, z) becomes (x, z, -y).
    Z,
}

impl Up {
    /// Turns a point or a direction so that this axis becomes y.
    pub fn to_y(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        match self {
            Self::Y => [x, y, z],
            Self::Z => [x, z, 0.0 - y],
        }
    }
}

impl FromStr for Up {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "y" | "Y" => Ok(Self::Y),
            "z" | "Z" => Ok(Self::Z),
            _ => Err(Error::bad_input(format!("up is '{text}'; give 'y' or 'z'"))),
        }
    }
}

impl Source {
    /// The model with every coordinate multiplied by `scale`, as a build with that scale would place it.
    ///
    /// Any scale, even 1, says that the result is in the game's units, so it is never taken for a model in metres.
    ///
    /// # Errors
    ///
    /// If the scale is not finite and above 0, or if it would change a KCL.
    pub fn scaled(&self, scale: f32) -> Result<Self> {
        if !(scale > 0.0 && scale.is_finite()) {
            return Err(Error::bad_input(format!("the scale is {scale}; give a finite number above 0")));
        }
        let scaled = match scale {
            1.0 => self.clone(),
            _ => self.map_corners("scale", |corner| corner * scale)?,
        };
        Ok(Self { has_scale: true, ..scaled })
    }

    /// The model, whose axis `up` points up, turned so that y does.
    ///
    /// # Errors
    ///
    /// If it would change a KCL.
    pub fn turned_upright(&self, up: Up) -> Result<Self> {
        match up {
            Up::Y => Ok(self.clone()),
            Up::Z => self.map_corners("up axis", |corner| up.to_y(corner.into()).into()),
        }
    }

    /// Whether it came from [`Self::scaled`], and so is known to be in the game's units.
    pub fn has_scale(&self) -> bool {
        self.has_scale
    }

    pub(crate) fn map_corners(&self, option: &str, map: impl Fn(Vec3) -> Vec3) -> Result<Self> {
        let Content::Triangles { corners, attributes } = Content::of(self) else {
            let message = format!("a KCL is already in the game's units, with y up; leave the {option} out");
            return Err(Error::bad_input(message).in_file(self.path()));
        };
        let corners = corners.iter().map(|triangle| triangle.map(&map)).collect();
        Ok(Content::Triangles { corners, attributes: attributes.clone() }.in_place_of(self))
    }
}
