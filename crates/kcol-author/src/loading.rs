//! What goes wrong only when a game loads the file: prisms that it switches off, and models that lie too deep.

use std::collections::VecDeque;

use kcol_core::{DVec3, Prism};
use kcol_format::{Kcl, Partition, PartitionCell};
use kcol_source::{Dialect, Source, kcl_of};

use crate::{Finding, FindingKind};

/// Galaxy and Odyssey take two edge normals for parallel if their cross product is within this of zero on every axis.
const PARALLEL_TOLERANCE: f32 = 0.01;

/// The most levels that the octree of models may have before karts are reported to fall through.
pub(crate) const MAX_MODEL_DEPTH: usize = 3;

/// The faults below as findings.
pub(crate) fn check(source: &Source) -> Vec<Finding> {
    let Some((kcl, game)) = kcl_of(source).zip(source.game()) else { return Vec::new() };
    let thin = switched_off(kcl, game).into_iter().map(|(index, corners)| {
        let message = format!(
            "{} switches it off, as it has an angle under about 0.6 degrees",
            game_that_switches_off(game).unwrap_or_default()
        );
        let centroid = corners.into_iter().sum::<DVec3>() / 3.0;
        Finding::warning(FindingKind::SwitchedOff, index, centroid.as_vec3(), message)
    });
    let deep = deep_models(kcl, game).into_iter().map(|DeepModel { depth, first_prism, prism }| {
        let message =
            format!("its model is nested {depth} levels deep, and karts may fall through beyond {MAX_MODEL_DEPTH}");
        Finding::warning(FindingKind::DeepModel, first_prism, prism.corner, message)
    });
    thin.chain(deep).collect()
}

/// The title of `game`, if it switches thin prisms off.
pub(crate) fn game_that_switches_off(game: Dialect) -> Option<&'static str> {
    match game {
        Dialect::Gc => Some("Super Mario Galaxy"),
        Dialect::Odyssey => Some("Super Mario Odyssey"),
        _ => None,
    }
}

/// The index and the corners of each prism that has an area, but that `game` switches off.
pub(crate) fn switched_off(kcl: &Kcl, game: Dialect) -> Vec<(u32, [DVec3; 3])> {
    if game_that_switches_off(game).is_none() {
        return Vec::new();
    }
    let thin = (0..).zip(kcl.prisms()).filter(|(_, prism)| has_parallel_edges(prism));
    thin.filter_map(|(index, prism)| Some((index, prism.triangle()?))).collect()
}

fn has_parallel_edges(prism: &Prism) -> bool {
    let [a, b, c] = prism.edge_normals;
    [a.cross(b), b.cross(c), c.cross(a)].iter().any(|cross| cross.abs().max_element() <= PARALLEL_TOLERANCE)
}

/// A model that is nested deeper than [`MAX_MODEL_DEPTH`].
pub(crate) struct DeepModel {
    pub depth: usize,
    /// The index of its first prism in the whole file.
    pub first_prism: u32,
    /// That prism.
    pub prism: Prism,
}

/// Odyssey tries every model, so only Mario Kart 8 can have these.
pub(crate) fn deep_models(kcl: &Kcl, game: Dialect) -> Vec<DeepModel> {
    let Some(partition) = kcl.partition.as_ref().filter(|_| game.is_mario_kart_8()) else { return Vec::new() };
    let mut deep = Vec::new();
    for ((model, first_prism), depth) in kcl.numbered_models().zip(model_depths(partition, kcl.models.len())) {
        if depth > MAX_MODEL_DEPTH && !model.prisms.is_empty() {
            deep.push(DeepModel { depth, first_prism, prism: model.prism(0) });
        }
    }
    deep
}

/// The deepest level at which each model is named, counting the first block as 1.
///
/// Reading does not validate a partition, so this allows for blocks that loop or do not exist.
fn model_depths(partition: &Partition, models: usize) -> Vec<usize> {
    let mut depths = vec![0; models];
    let mut is_visited = vec![false; partition.cells.len()];
    let mut blocks = VecDeque::from([(0, 1)]);
    while let Some((first, depth)) = blocks.pop_front() {
        for (cell, is_visited) in partition.cells.iter().zip(&mut is_visited).skip(first).take(8) {
            match *cell {
                _ if *is_visited => {}
                PartitionCell::Model(model) if (model as usize) < models => depths[model as usize] = depth,
                PartitionCell::Split { first } => blocks.push_back((first as usize, depth + 1)),
                PartitionCell::Model(_) | PartitionCell::Empty => {}
            }
            *is_visited = true;
        }
    }
    depths
}
