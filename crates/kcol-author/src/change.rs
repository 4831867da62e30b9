//! The record of what a build or a fix did to some prisms.

use std::fmt;

use kcol_source::{Provenance, Remap, Source};
use serde::Serialize;

use crate::list_of;

/// One thing that [`fix`](crate::fix) or [`build`](crate::build) did to some prisms. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FixChange {
    /// What was done, such as `softened bean corners`.
    pub action: String,
    /// The prisms or triangles, by their indices in the file that was opened, in ascending order.
    pub prisms: Vec<u32>,
}

impl FixChange {
    /// The change, if there are any `prisms`.
    pub(crate) fn of(action: impl Into<String>, prisms: Vec<u32>) -> Option<Self> {
        (!prisms.is_empty()).then(|| Self { action: action.into(), prisms })
    }

    /// The same change, where prism `i` is known as `numbers[i]`. The copies of a triangle then count once.
    pub(crate) fn renumbered(self, numbers: &[u32]) -> Self {
        let mut prisms: Vec<u32> = self.prisms.iter().map(|&prism| numbers[prism as usize]).collect();
        prisms.sort_unstable();
        prisms.dedup();
        Self { prisms, ..self }
    }
}

impl fmt::Display for FixChange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.action, list_of("prism", &self.prisms))
    }
}

/// What a flag file did to the KCL `source` as it was opened, and then `changes`, all numbered as in its file.
pub(crate) fn since_file(source: &Source, changes: Vec<FixChange>) -> Vec<FixChange> {
    let remaps = &Provenance::of(source).remaps;
    if remaps.is_empty() {
        return changes;
    }
    let drops = remaps.iter().filter(|remap| remap.new.is_none());
    let mut dropped: Vec<u32> = drops.flat_map(|remap| remap.prisms.iter().chain(&remap.copies).copied()).collect();
    dropped.sort_unstable();
    let kept = (0..).filter(|prism| dropped.binary_search(prism).is_err());
    let numbers: Vec<u32> = kept.take(source.prism_count()).collect();

    let by_flags = remaps.iter().map(|Remap { old, new, prisms, .. }| {
        let action = match new {
            Some(new) => format!("changed {old:#06X} to {new:#06X} by the flag file"),
            None => format!("dropped {old:#06X} by the flag file"),
        };
        FixChange { action, prisms: prisms.clone() }
    });
    by_flags.chain(changes.into_iter().map(|change| change.renumbered(&numbers))).collect()
}
