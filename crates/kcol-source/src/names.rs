//! The report of which attribute each name in a model was given.

use std::fmt;

/// The triangles of a model that share a group and a material, and the attribute that those names gave them.
///
/// For a KCL opened with a flag file, it is the prisms that had one attribute, and `group` is that number in hex.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Name {
    /// The OBJ group or object, or the glTF node. It is empty if there is none.
    pub group: String,
    /// The material. It is empty if there is none.
    pub material: String,
    /// How many triangles have these names.
    pub triangles: usize,
    /// Their attribute, or `None` if the flag file drops them.
    pub attribute: Option<u16>,
    /// Where the attribute came from.
    pub rule: NameRule,
}

/// Where a [`Name`]'s attribute came from. The first of these that applies wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NameRule {
    /// The flag file's entry for the group.
    GroupEntry,
    /// The flag file's entry for the material.
    MaterialEntry,
    /// The material's name, such as `road_F0060`.
    MaterialSuffix,
    /// The group's name.
    GroupSuffix,
    /// Nothing applied. A model's triangles get 0, and a KCL's prisms keep what they had.
    Unmatched,
}

impl fmt::Display for NameRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::GroupEntry => "flag file, by group",
            Self::MaterialEntry => "flag file, by material",
            Self::MaterialSuffix => "material's name",
            Self::GroupSuffix => "group's name",
            Self::Unmatched => "no match",
        })
    }
}
