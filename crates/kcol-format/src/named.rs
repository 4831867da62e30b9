//! Triangles with their group and material names: the output of the OBJ and glTF readers.

use kcol_math::Vec3;
use rustc_hash::FxHashMap;

/// The most triangles in a model.
pub const MAX_TRIANGLES: usize = 1 << 25;
/// The most pairs of a group and a material in a model.
pub const MAX_PARTS: usize = 1 << 20;
/// The most bytes in a name.
pub const MAX_NAME: usize = 1024;

/// A model's triangles, in the order of its faces.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NamedTriangles {
    /// Each triangle's corners, counter-clockwise seen from the front.
    pub corners: Vec<[Vec3; 3]>,
    /// Each triangle's index in `parts`.
    pub part_of: Vec<u32>,
    /// The names, in order of first use.
    pub parts: Vec<Part>,
    /// Messages about input that was skipped or may be wrong.
    pub warnings: Vec<String>,
}

/// A group and a material. Either may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Part {
    /// The OBJ group or object, or the glTF node.
    pub group: String,
    /// The material.
    pub material: String,
}

/// A limit that a model exceeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum LimitError {
    #[error("the model has more than {MAX_TRIANGLES} triangles, which is the limit; split it")]
    Triangles,
    #[error("the model has more than {MAX_PARTS} groups and materials, which is the limit; join some")]
    Parts,
    #[error("a name is longer than {MAX_NAME} bytes, which is the limit; shorten it")]
    Name,
}

/// Gives each distinct [`Part`] an index.
#[derive(Default)]
pub(crate) struct PartTable(FxHashMap<Part, u32>);

impl PartTable {
    /// The index of the part with these names, which is added if it is new.
    pub fn intern(&mut self, group: &str, material: &str) -> Result<u32, LimitError> {
        if group.len().max(material.len()) > MAX_NAME {
            return Err(LimitError::Name);
        }
        let next = self.0.len() as u32;
        let number = *self.0.entry(Part { group: group.to_owned(), material: material.to_owned() }).or_insert(next);
        if self.0.len() > MAX_PARTS { Err(LimitError::Parts) } else { Ok(number) }
    }

    pub fn into_vec(self) -> Vec<Part> {
        let mut parts: Vec<_> = self.0.into_iter().collect();
        parts.sort_unstable_by_key(|&(_, number)| number);
        parts.into_iter().map(|(part, _)| part).collect()
    }
}
