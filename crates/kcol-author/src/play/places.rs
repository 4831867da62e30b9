//! Groups findings by place, and puts the places in the order in which an author should look at them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use kcol_core::{DisjointSets, Vec3};
use kcol_query::Mesh;
use kcol_source::{Name, Source};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Occurrence;
use super::course::CANNON_TRIGGER;
use crate::{Finding, FindingKind, Severity};

/// Findings are in one place if they, or corners of their faces, are in neighbouring cubes of this size.
const CUBE_SIZE: f32 = 500.0;

/// Findings of one kind that are next to each other, such as all the walls along one rim.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The kind of all its findings.
    pub kind: FindingKind,
    /// The severity of all its findings.
    pub severity: Severity,
    /// Whether a kart can get there, and would meet the fault.
    #[serde(rename = "reachable")]
    pub is_reachable: bool,
    /// Whether the author has [marked](crate::Mark) it as intended. It then fails no check, even if it is an error.
    #[serde(rename = "intended")]
    pub is_intended: bool,
    /// Its findings, of which there is at least one. The first is the best to show.
    pub findings: Vec<Finding>,
}

impl Place {
    /// Whether an author should look at it: it is an error or a kart meets it, and it is not intended.
    pub fn is_pressing(&self) -> bool {
        !self.is_intended && (self.is_reachable || self.severity == Severity::Error)
    }
}

pub(super) fn group(occurrences: Vec<Occurrence>, source: &Source, mesh: &Mesh) -> Vec<Place> {
    let mut classes: BTreeMap<_, Vec<Finding>> = BTreeMap::new();
    for Occurrence { mut finding, is_reachable } in occurrences {
        finding.name = source.name_of(finding.prism).filter(|_| is_in_prism(&finding, mesh)).and_then(Name::label);
        classes.entry((finding.severity, Reverse(is_reachable), finding.kind)).or_default().push(finding);
    }
    let mut places = Vec::new();
    for ((severity, Reverse(is_reachable), kind), findings) in classes {
        let mut clusters = cluster(findings, mesh);
        clusters.sort_by_key(|cluster| Reverse(cluster.len()));
        if kind == FindingKind::BelowZero {
            // The lowest point says how far to raise the course.
            let by_height = |a: &Finding, b: &Finding| a.position[1].total_cmp(&b.position[1]);
            clusters.iter_mut().for_each(|cluster| cluster.sort_by(by_height));
            clusters.sort_by(|a, b| by_height(&a[0], &b[0]));
        }
        places.extend(clusters.into_iter().map(|findings| Place {
            kind,
            severity,
            is_reachable,
            is_intended: false,
            findings,
        }));
    }
    places
}

/// Whether the fault is in the prism, and not in the KMP.
fn is_in_prism(finding: &Finding, mesh: &Mesh) -> bool {
    let is_cannon = || mesh.attribute(finding.prism).is_some_and(|attribute| CANNON_TRIGGER.contains(attribute));
    !finding.kind.is_in_kmp() || (finding.kind == FindingKind::MissingTarget && is_cannon())
}

/// Single-linkage clustering, by union-find over a grid of cubes.
fn cluster(findings: Vec<Finding>, mesh: &Mesh) -> Vec<Vec<Finding>> {
    let mut sets = DisjointSets::new(findings.len());
    let mut owners: FxHashMap<[i32; 3], u32> = FxHashMap::default();
    let mut first_checkpoint = None;
    for (index, finding) in (0..).zip(&findings) {
        // The checkpoints that name no respawn are mended all at once.
        if finding.kind == FindingKind::MissingTarget && !is_in_prism(finding, mesh) {
            sets.join(index, *first_checkpoint.get_or_insert(index));
        }
        let face = mesh.face(finding.prism).map(|face| face.corners).filter(|_| finding.kind.is_in_face());
        for point in face.into_iter().flatten().chain([finding.position]) {
            let cube = (Vec3::from(point) / CUBE_SIZE).floor().to_array().map(|along| along as i32);
            sets.join(index, *owners.entry(cube).or_insert(index));
        }
    }
    for (cube, &owner) in &owners {
        let offsets = (0..27).map(|code| [code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1]);
        let neighbours = offsets.map(|offset| [0, 1, 2].map(|axis| cube[axis].saturating_add(offset[axis])));
        neighbours.filter_map(|cube| owners.get(&cube)).for_each(|&other| sets.join(owner, other));
    }
    let mut clusters: BTreeMap<u32, Vec<Finding>> = BTreeMap::new();
    for (index, finding) in (0..).zip(findings) {
        clusters.entry(sets.root(index)).or_default().push(finding);
    }
    clusters.into_values().collect()
}
