//! Taking a model apart by its names.

use std::collections::BTreeMap;

use kcol_core::Vec3;

use crate::{Content, Error, Labels, Name, Result, Source};

impl Source {
    /// The triangles of a model whose names are `wanted`, in order and numbered anew. It is an error if there are none.
    ///
    /// `wanted` is asked once about each of [`Self::names`], in order.
    ///
    /// ```no_run
    /// use kcol::{Mesh, Source};
    ///
    /// let level = Source::open("level.glb")?;
    /// let door = Mesh::new(&level.select(|name| name.group == "Door")?);
    /// let rest = Mesh::new(&level.select(|name| name.group != "Door")?);
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn select(&self, wanted: impl FnMut(&Name) -> bool) -> Result<Self> {
        let is_wanted: Vec<bool> = self.names().iter().map(wanted).collect();
        let indices = self.labels.name_indices.iter().enumerate();
        let triangles: Vec<usize> = indices.filter(|&(_, &name)| is_wanted[name as usize]).map(|(at, _)| at).collect();
        if triangles.is_empty() {
            let message = "no triangle has the names that were asked for; `names` lists a model's, and a KCL has none";
            return Err(Error::bad_input(message).in_file(self.path()));
        }
        Ok(self.with_only(&triangles))
    }

    /// A source for each of a model's groups, which are a glTF's nodes, by name. Anything but a model has none.
    pub fn split(&self) -> BTreeMap<String, Self> {
        let mut groups: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (at, &name) in self.labels.name_indices.iter().enumerate() {
            groups.entry(&self.names()[name as usize].group).or_default().push(at);
        }
        groups.into_iter().map(|(group, triangles)| (group.to_owned(), self.with_only(&triangles))).collect()
    }

    /// The model, moved so that `origin` is its origin. An object turns about that, as a door does about its hinge.
    ///
    /// It is an error if it is a KCL, or if `origin` is not finite.
    pub fn with_origin(&self, origin: impl Into<[f32; 3]>) -> Result<Self> {
        let origin = Vec3::from(origin.into());
        if !origin.is_finite() {
            return Err(Error::bad_input(format!("the origin is {origin}; give a finite point")));
        }
        self.map_corners("origin", |corner| corner - origin)
    }

    fn with_only(&self, triangles: &[usize]) -> Self {
        fn pick<T: Copy, List: FromIterator<T>>(all: &[T], triangles: &[usize]) -> List {
            triangles.iter().filter_map(|&at| all.get(at).copied()).collect()
        }
        let Content::Triangles { corners, attributes } = Content::of(self) else { return self.clone() };
        let content = Content::Triangles { corners: pick(corners, triangles), attributes: pick(attributes, triangles) };

        let mut list: Vec<Name> = Vec::new();
        let mut new_indices = BTreeMap::new();
        let mut renumber = |old: u32| {
            let new = *new_indices.entry(old).or_insert_with(|| {
                list.push(Name { triangles: 0, ..self.names()[old as usize].clone() });
                list.len() - 1
            });
            list[new].triangles += 1;
            new as u32
        };
        let name_indices = triangles.iter().map(|&at| renumber(self.labels.name_indices[at])).collect();
        let is_double_sided = pick(&self.labels.is_double_sided, triangles);
        let labels = Labels { names: list.into(), name_indices, is_double_sided, ..self.labels };
        Self { labels, ..content.in_place_of(self) }
    }
}
