//! The report of which attribute each name in a model was given.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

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
    /// Their attribute, or `None` if the flag file or [`OpenOptions::skip_unflagged`](crate::OpenOptions) drops them.
    pub attribute: Option<u16>,
    /// Where the attribute came from.
    pub rule: NameRule,
}

impl Name {
    /// Both names for a message, without control characters, which a terminal could take for commands.
    #[doc(hidden)]
    pub fn label(&self) -> Option<String> {
        let label = match (self.group.as_str(), self.material.as_str()) {
            ("", "") => return None,
            ("", only) | (only, "") => only.to_owned(),
            (group, material) if group == material => group.to_owned(),
            (group, material) => format!("{group} / {material}"),
        };
        Some(label.replace(char::is_control, "?"))
    }
}

/// Prisms of a KCL that a flag file changed in the same way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remap {
    /// The attribute that they have in the file.
    pub old: u16,
    /// The one that they were given, or `None` if they were dropped.
    pub new: Option<u16>,
    /// Their indices in the file, in ascending order.
    pub prisms: Vec<u32>,
    /// The indices of their copies on the borders of models.
    pub copies: Vec<u32>,
}

/// Where a [`Name`]'s attribute came from. A group here is any name but the material's: an object, a group, a
/// mesh or a parent node.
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

/// Which of a face's names wins where they give different attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Prefer {
    /// Its group, object or node.
    Group,
    /// Its material.
    Material,
}

impl FromStr for Prefer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "group" | "object" => Ok(Self::Group),
            "material" => Ok(Self::Material),
            _ => Err(Error::bad_input(format!("`{text}` is not a kind of name; choose group or material"))),
        }
    }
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
