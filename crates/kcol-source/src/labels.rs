//! What a model says of its triangles besides their corners and attributes, so that a stored copy can have it too.

use crate::{Error, Name, Names, Result, Source};

/// A model's names, and what its names and materials decide.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// As [`Source::names`].
    pub names: Vec<Name>,
    /// Each triangle's index among the names. It is empty if the triangles have none.
    pub name_indices: Vec<u32>,
    /// Whether each triangle is drawn from both sides. It may be empty if none is.
    pub is_double_sided: Vec<bool>,
    /// Whether so few of its names have Wii types that they are likely to be chance.
    pub has_stray_wii_names: bool,
}

impl Labels {
    /// Those of `source`.
    pub fn of(source: &Source) -> Self {
        Self {
            names: source.names.list.to_vec(),
            name_indices: source.names.indices.to_vec(),
            is_double_sided: source.is_double_sided.to_vec(),
            has_stray_wii_names: source.has_stray_wii_names,
        }
    }

    /// Gives them to a `copy` that was made from the triangles of their original. It is an error if they do not fit it.
    pub fn given_to(self, copy: Source) -> Result<Source> {
        let Self { names, name_indices, is_double_sided, has_stray_wii_names } = self;
        let fits = |len: usize| len == 0 || len == copy.prism_count();
        let are_listed = name_indices.iter().all(|&index| (index as usize) < names.len());
        if !(fits(name_indices.len()) && fits(is_double_sided.len()) && are_listed) {
            return Err(Error::bad_input("the stored names do not match the triangles; open the model again"));
        }
        let names = Names { list: names.into(), indices: name_indices.into() };
        Ok(Source { names, is_double_sided: is_double_sided.into(), has_stray_wii_names, ..copy })
    }
}
