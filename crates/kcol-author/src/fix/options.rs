//! The options of a fix.

use kcol_core::{Aabb, Error, Mask, Result, Vec3};
use kcol_query::Face;
use kcol_source::Kmp;
use serde::Deserialize;

use crate::play::course;

/// What [`fix`](crate::fix) changes. By default it only rebuilds the octree and softens bean corners.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FixOptions {
    /// What to do with bean corners.
    pub bean_corners: BeanCure,
    /// How far [`BeanCure::Lower`] sinks them. The default is 30, as is usual among track makers.
    pub lower_by: f32,
    /// What to do with horizontal walls.
    pub horizontal_walls: HorizontalWallCure,
    /// Whether to drop slivers, degenerate prisms, and strays, which reach millions of units beyond the rest.
    pub drop_slivers: bool,
    /// Whether to drop every road that faces down.
    pub drop_undersides: bool,
    /// How far to move the whole KCL. The course's model and KMP must then be moved too.
    #[serde(rename = "move")]
    pub translation: [f32; 3],
    /// Bits to set or clear, in order, before anything else is done.
    pub edits: Vec<AttributeEdit>,
    /// The KMP to check the result with. By default it is the source's own.
    #[serde(skip)]
    pub kmp: Option<Kmp>,
}

impl Default for FixOptions {
    fn default() -> Self {
        Self {
            bean_corners: BeanCure::Soften,
            lower_by: 30.0,
            horizontal_walls: HorizontalWallCure::Keep,
            drop_slivers: false,
            drop_undersides: false,
            translation: [0.0; 3],
            edits: Vec::new(),
            kmp: None,
        }
    }
}

/// What to do with the walls that are bean corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum BeanCure {
    /// Set their soft bit.
    Soften,
    /// Lower them by [`FixOptions::lower_by`]. Any that still catch a kart are softened.
    Lower,
    /// Leave them.
    Keep,
}

/// What to do with walls that face up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum HorizontalWallCure {
    /// Leave them.
    Keep,
    /// Drop them.
    Drop,
    /// Make them plain road, with the lighting that they had.
    Road,
}

/// Bits to set and to clear in the attributes of some prisms.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AttributeEdit {
    /// The bits to set.
    pub set: u16,
    /// The bits to clear. They are cleared first, so that a field can be replaced.
    pub clear: u16,
    /// The types that it applies to. The default is all.
    pub types: Mask,
    /// Two opposite corners of a box, before any move. It then applies only to prisms whose centroid is inside.
    pub region: Option<[[f32; 3]; 2]>,
}

impl Default for AttributeEdit {
    fn default() -> Self {
        Self { set: 0, clear: 0, types: Mask::ALL, region: None }
    }
}

impl AttributeEdit {
    pub(super) fn applies_to(&self, face: &Face) -> bool {
        let is_inside = |corners: [[f32; 3]; 2]| {
            Aabb::of_points(corners.map(Vec3::from)).contains(Aabb::of_points([course::centroid(face)]))
        };
        self.types.contains(face.attribute) && self.region.is_none_or(is_inside)
    }
}

impl FixOptions {
    pub(super) fn validate(&self, is_for_wii: bool) -> Result<()> {
        let needs_wii_types = self.drop_undersides
            || self.horizontal_walls != HorizontalWallCure::Keep
            || self.bean_corners == BeanCure::Lower;
        let regions = self.edits.iter().filter_map(|edit| edit.region);
        let message = if !Vec3::from(self.translation).is_finite() {
            "the move is not finite; give three finite numbers"
        } else if self.bean_corners == BeanCure::Lower && !(self.lower_by > 0.0 && self.lower_by.is_finite()) {
            "walls cannot be lowered by that distance; give a finite number above 0, such as 30"
        } else if regions.flatten().flatten().any(f32::is_nan) {
            "a region's corner is NaN; give six numbers"
        } else if needs_wii_types && !is_for_wii {
            "walls and undersides are known only by Mario Kart Wii's types; leave those options out for this dialect"
        } else {
            return Ok(());
        };
        Err(Error::bad_input(message))
    }
}
