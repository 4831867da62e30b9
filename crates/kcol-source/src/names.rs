//! The report of which attribute each name in a model was given.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The rule of a name to which nothing applies.
pub(crate) const NO_MATCH: &str = "no match";

/// The triangles of a model that share a group and a material, and the attribute that those names gave them.
///
/// For a KCL opened with a flag file, it is the prisms that had one attribute, and `group` is that number in hex.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Where the attribute came from, in words for people, such as `flag file, by material`.
    pub rule: String,
}

impl Name {
    /// Whether anything gave it an attribute. If not, a model's triangles get 0, and a KCL's prisms keep what they had.
    pub fn is_matched(&self) -> bool {
        self.rule != NO_MATCH
    }

    /// Both names for a message, without control characters, which a terminal could take for commands.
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
            "group" => Ok(Self::Group),
            "material" => Ok(Self::Material),
            _ => Err(Error::bad_input(format!("`{text}` is not a kind of name; choose group or material"))),
        }
    }
}
