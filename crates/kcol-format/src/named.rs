//! Triangles with their group and material names: the output of the OBJ and glTF readers.

use std::hash::Hash;

use kcol_core::Vec3;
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
    /// Whether each triangle's material is drawn from both sides. It is empty unless the model is a glTF.
    pub is_double_sided: Vec<bool>,
    /// The names, in order of first use.
    pub parts: Vec<NamedPart>,
    /// The names around the parts. Each comes after its own parent.
    pub parents: Vec<Parent>,
    /// Whether the exporter is one for which wkclt reads materials in place of groups.
    pub is_named_by_material: bool,
    /// Messages about input that was skipped or may be wrong.
    pub warnings: Vec<String>,
}

/// A group and a material. Either may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NamedPart {
    /// The OBJ group or object, or the glTF node.
    pub group: String,
    /// The material.
    pub material: String,
    /// The nearest of its other names, as an index in [`NamedTriangles::parents`].
    pub parent: Option<u32>,
}

/// A name that parts have besides their own: an OBJ object, or a glTF mesh or parent node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parent {
    /// The name, which is not empty.
    pub name: String,
    /// The next name outwards.
    pub parent: Option<u32>,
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

/// Gives each distinct [`NamedPart`] and [`Parent`] an index.
#[derive(Default)]
pub(crate) struct PartTable {
    parts: FxHashMap<NamedPart, u32>,
    parents: FxHashMap<Parent, u32>,
}

impl PartTable {
    /// The index of the part with these names, which is added if it is new.
    pub fn intern(&mut self, group: &str, material: &str, parent: Option<u32>) -> Result<u32, LimitError> {
        if group.len().max(material.len()) > MAX_NAME {
            return Err(LimitError::Name);
        }
        let index =
            index_of(&mut self.parts, NamedPart { group: group.to_owned(), material: material.to_owned(), parent });
        if self.parts.len() > MAX_PARTS { Err(LimitError::Parts) } else { Ok(index) }
    }

    /// The index of `name` within `parent`. An empty name adds nothing, and nor does one too long for a flag file.
    pub fn nest(&mut self, name: &str, parent: Option<u32>) -> Option<u32> {
        if name.is_empty() || name.len() > MAX_NAME {
            return parent;
        }
        Some(index_of(&mut self.parents, Parent { name: name.to_owned(), parent }))
    }

    pub fn store_in(self, model: &mut NamedTriangles) {
        model.parts = in_order(self.parts);
        model.parents = in_order(self.parents);
    }
}

fn index_of<T: Eq + Hash>(table: &mut FxHashMap<T, u32>, item: T) -> u32 {
    let next = table.len() as u32;
    *table.entry(item).or_insert(next)
}

fn in_order<T>(table: FxHashMap<T, u32>) -> Vec<T> {
    let mut items: Vec<_> = table.into_iter().collect();
    items.sort_unstable_by_key(|&(_, index)| index);
    items.into_iter().map(|(item, _)| item).collect()
}
