//! A KCL that is being edited, with a record of the changes.

use kcol_core::weld::VectorTable;
use kcol_core::{Result, Vec3};
use kcol_format::{Kcl, Layout, PrismRecord};
use kcol_query::{Face, Mesh};
use kcol_source::{Content, Source};

use crate::build::build_without;
use crate::{BuildOptions, Built, FixChange, strays};

/// Edits take prisms by their present indices, in ascending order. They leave the octree stale until [`Self::build`].
pub(super) struct Draft<'a> {
    original: &'a Source,
    kcl: Kcl,
    /// Each prism's index in the original.
    pub numbers: Vec<u32>,
    /// The original's copies on the borders of models. They are edited as their first is, and are not recorded.
    copies: Vec<u32>,
    pub changes: Vec<FixChange>,
}

impl<'a> Draft<'a> {
    pub fn new(original: &'a Source, kcl: &Kcl) -> Self {
        let numbers = (0..kcl.prism_count() as u32).collect();
        Self { original, kcl: kcl.clone(), numbers, copies: kcl.copies(), changes: Vec::new() }
    }

    pub fn mesh(&self) -> Mesh {
        crate::track_mesh(&self.source())
    }

    /// The prisms that pass `test`. A degenerate one has no face to test.
    pub fn select(&self, test: impl Fn(&Mesh, &Face) -> bool) -> Vec<u32> {
        let mesh = self.mesh();
        mesh.faces().filter(|face| test(&mesh, face)).map(|face| face.prism).collect()
    }

    /// Builds a new octree, and gives the file and what it reads back as.
    pub fn build(&self, leaf_size: usize) -> Result<(Built, Source)> {
        let built = build_without(&self.source(), &BuildOptions { leaf_size, ..BuildOptions::default() }, &[]);
        let built = built.map_err(|error| strays::blame(error, self.original, 1.0))?;
        let written = Content::Kcl(built.decode()?).in_place_of(self.original);
        Ok((built, written))
    }

    /// Replaces the attributes of `prisms`. Only those that differ afterwards are recorded.
    pub fn edit_attributes(&mut self, prisms: &[u32], action: String, edit: impl Fn(u16) -> u16) {
        let mut records: Vec<&mut PrismRecord> =
            self.kcl.models.iter_mut().flat_map(|model| &mut model.prisms).collect();
        let is_changed = |&prism: &u32| {
            let attribute = &mut records[prism as usize].attribute;
            std::mem::replace(attribute, edit(*attribute)) != *attribute
        };
        let changed: Vec<u32> = prisms.iter().copied().filter(is_changed).collect();
        self.record(&changed, action);
    }

    pub fn translate(&mut self, prisms: &[u32], action: String, offset: Vec3) {
        let number = Layout::of(self.kcl.dialect).position;
        let mut indices = 0..;
        for model in &mut self.kcl.models {
            // A moved prism may share its position with one that stays, so the table is made again.
            let mut positions = VectorTable::default();
            for (record, index) in model.prisms.iter_mut().zip(&mut indices) {
                let mut corner = model.positions[usize::from(record.position)];
                if prisms.binary_search(&index).is_ok() {
                    corner = number.round_vector(corner + offset).unwrap_or(corner + offset);
                }
                record.position = positions.intern(corner) as u16;
            }
            model.positions = positions.vectors;
        }
        if let Some(partition) = self.kcl.partition.as_mut().filter(|_| prisms.len() == self.numbers.len()) {
            partition.bounds.min += offset;
            partition.bounds.max += offset;
        }
        self.record(prisms, action);
    }

    pub fn remove(&mut self, prisms: &[u32], action: &str) {
        self.record(prisms, action.to_owned());
        let keeps = || (0..).map(|index| prisms.binary_search(&index).is_err());
        let mut keep = keeps();
        self.kcl.models.iter_mut().for_each(|model| model.retain_prisms(|_| keep.next() == Some(true)));
        let mut keep = keeps();
        self.numbers.retain(|_| keep.next() == Some(true));
    }

    pub fn source(&self) -> Source {
        Content::Kcl(self.kcl.clone()).in_place_of(self.original)
    }

    fn record(&mut self, prisms: &[u32], action: String) {
        let numbers = prisms.iter().map(|&prism| self.numbers[prism as usize]);
        let firsts = numbers.filter(|number| self.copies.binary_search(number).is_err());
        self.changes.extend(FixChange::of(action, firsts.collect()));
    }
}
