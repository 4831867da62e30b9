//! The checks of a file itself, whatever its game.

use std::collections::BTreeMap;

use kcol_core::{Result, Vec3, threads};
use kcol_encode::octree::{self, Hole};
use kcol_format::{Kcl, Model};
use kcol_source::{Dialect, Source, kcl_of};

use crate::{Finding, FindingKind, Severity, loading, triangles};

/// The most prisms that the game's cache holds.
const CACHE_SIZE: usize = 255;
/// Fewer prisms than this are not worth waking another thread to search for phantoms.
const MIN_PRISMS_PER_TASK: usize = 64;

/// The faults of the file itself, in any game, sorted by severity, then by kind, then by prism.
///
/// Holes are found by geometry, not by sampling. Each comes with a sphere that the game's still rule, or its moving
/// rule from in front, says hits the prism. A model has no octree yet, and so no holes, phantoms or crowded leaves.
pub(crate) fn check_file(source: &Source) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    if let Some(kcl) = kcl_of(source) {
        findings = check_octrees(kcl).map_err(|error| error.in_file(source.path()))?;
        findings.extend(loading::check(source));
    }
    findings.extend(triangles::check(source));
    findings.sort_by_key(|finding| (finding.severity, finding.kind, finding.prism));
    Ok(findings)
}

fn check_octrees(kcl: &Kcl) -> Result<Vec<Finding>> {
    let mut findings: Vec<Finding> = octree::holes(kcl)?.iter().map(|hole| describe(hole, kcl.dialect)).collect();
    for (model, first_prism) in kcl.numbered_models() {
        let in_model = phantoms(model).into_iter().chain(crowded_leaves(model));
        findings.extend(in_model.map(|finding| Finding { prism: first_prism + finding.prism, ..finding }));
    }
    Ok(findings)
}

fn describe(hole: &Hole, dialect: Dialect) -> Finding {
    let Hole { prism, sphere, previous, is_slight, is_behind, is_outside_grid } = *hole;
    // Such holes are in the games' own files too, so they are only warnings. The other games leave out prisms that
    // only a sphere behind the face can touch, and Mario Kart Wii's grids end early.
    let is_usual = is_slight || (is_behind && (is_outside_grid || dialect != Dialect::Wii));
    let side = if is_behind { "from behind its face" } else { "here" };
    let hits = if is_slight { "just reaches" } else { "hits" };
    let cause = if is_outside_grid { "the octree's grid ends too soon" } else { "the leaf does not list it" };
    let message = format!("a sphere of radius {} {hits} it {side}, but {cause}", sphere.radius);
    Finding {
        severity: if is_usual { Severity::Warning } else { Severity::Error },
        radius: Some(sphere.radius),
        previous: previous.map(Vec3::into),
        ..Finding::warning(FindingKind::Hole, prism, sphere.center.into(), message)
    }
}

fn phantoms(model: &Model) -> Vec<Finding> {
    let find = |index: usize| {
        let octree::Phantom { sphere, gap } = octree::phantom(model, index)?;
        let message = match gap {
            Some(gap) => format!("the game reports a contact for a sphere that is {gap:.0} clear of it"),
            None => "the game reports a contact here, though it has no area".to_owned(),
        };
        let finding = Finding::warning(FindingKind::Phantom, index as u32, sphere.center.into(), message);
        Some(Finding { radius: Some(sphere.radius), previous: Some(sphere.center), ..finding })
    };
    threads::map(0..model.prisms.len(), MIN_PRISMS_PER_TASK, find).into_iter().flatten().collect()
}

/// One dense place fills many leaves, so of those that start with the same prism only the fullest is reported.
fn crowded_leaves(model: &Model) -> impl Iterator<Item = Finding> {
    let mut fullest = BTreeMap::new();
    model.octree.for_each_leaf(|cube, list| {
        if list.len() > CACHE_SIZE && fullest.get(&list[0]).is_none_or(|&(_, len)| list.len() > len) {
            fullest.insert(list[0], (cube, list.len()));
        }
    });
    fullest.into_iter().map(|(prism, (cube, len))| {
        let message =
            format!("the leaf here lists {len} prisms, which is slow and can overflow a cache of {CACHE_SIZE}");
        Finding::warning(FindingKind::CrowdedLeaf, prism.into(), model.octree.grid.bounds_of(cube).center(), message)
    })
}
