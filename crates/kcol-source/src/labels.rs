//! What a model says of its triangles besides their corners and attributes.

use std::sync::Arc;

use crate::{Error, Name, Result, Source};

/// A model's names, and what its names and materials decide. Cloning it is cheap.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// As [`Source::names`].
    pub names: Arc<[Name]>,
    /// Each triangle's index among the names. It is empty if the triangles have none.
    pub name_indices: Arc<[u32]>,
    /// Whether each triangle's material is drawn from both sides. It may be empty if none is.
    pub is_double_sided: Arc<[bool]>,
    /// Whether so few of its names have Wii types that they are likely to be chance.
    pub has_stray_wii_names: bool,
}

impl Labels {
    /// Those of `source`.
    pub fn of(source: &Source) -> &Self {
        &source.labels
    }

    /// The names of one triangle.
    pub fn name_of(&self, prism: u32) -> Option<&Name> {
        self.name_indices.get(prism as usize).map(|&index| &self.names[index as usize])
    }

    /// Gives them to a `copy` that was made from the triangles of their original. It is an error if they do not fit it.
    pub fn given_to(self, copy: Source) -> Result<Source> {
        let fits = |len: usize| len == 0 || len == copy.prism_count();
        let are_listed = self.name_indices.iter().all(|&index| (index as usize) < self.names.len());
        if !(fits(self.name_indices.len()) && fits(self.is_double_sided.len()) && are_listed) {
            return Err(Error::bad_input("the stored names do not match the triangles; open the model again"));
        }
        Ok(Source { labels: self, ..copy })
    }
}
