//! Checks the checkpoints against the ground. Two in a row bound a sector, and a kart outside every sector is out of
//! bounds.

use kcol_core::{Sphere, Vec3};
use kcol_query::{Cast, Mesh};
use kcol_source::{Checkpoint, Kmp};
use rustc_hash::FxHashSet;

use super::course::{self, FLOORS, KART_RADIUS, OFF_ROAD, WALLS};
use super::graph::{self, Graph, Leg};
use super::reach::Reach;
use crate::{Finding, FindingKind};

/// A point that is within this distance of a sector counts as inside, since a kart is about so wide.
const SLACK: f32 = 2.0 * KART_RADIUS;
/// A corner of a sector is concave if it is bent inwards by more than this.
const MAX_DENT: f32 = 1.0;
/// A respawn may be this far beyond its checkpoint's sector, so that it can be on the far side of a jump.
const MAX_GAIN: f32 = 5000.0;
/// A respawn may be this share of the lap behind its checkpoint, even if the lap line is between them.
const MAX_SETBACK: f32 = 0.2;
/// A respawn is at the start if it is beyond the lap line, or within this share of the lap before it.
const START_SHARE: f32 = 0.05;
/// A respawn at the start is ahead only of the checkpoints in this last share of the lap.
const MAX_LAST_GAIN: f32 = 0.25;

pub(super) fn check(reach: &Reach<'_>, kmp: &Kmp) -> Vec<Finding> {
    let sectors = Sectors::new(reach.mesh, kmp);
    // Fewer than three do not go round anything, and that they lack keys is reported.
    if sectors.legs.len() < 3 {
        return Vec::new();
    }
    let mut findings: Vec<Finding> = sectors.legs.iter().filter_map(|&leg| sectors.twisted(leg)).collect();
    findings.extend(sectors.road_outside(reach));
    findings.extend(sectors.respawns_ahead());
    findings
}

/// The checkpoints' middles and links, at y = 0.
pub(super) fn graph(kmp: &Kmp) -> Graph {
    let middle = |line| ends(line).map(|end| end / 2.0).into_iter().sum::<Vec3>();
    let (points, next) = kmp.checkpoints().iter().map(|line| (middle(line), line.next.clone())).unzip();
    Graph { points, next }
}

/// A finding about a checkpoint. That has no height, so it is shown on the top floor under its middle.
pub(super) fn finding(mesh: &Mesh, kind: FindingKind, line: &Checkpoint, message: String) -> Finding {
    let [left, right] = ends(line);
    let middle = (left / 2.0 + right / 2.0).with_y(mesh.bounds().map_or(0.0, |[_, high]| high[1]));
    let floor = course::look_to_bottom(mesh, middle + Vec3::Y, FLOORS);
    course::near_floor(mesh, kind, floor.map_or(middle, |hit| hit.point.into()).round(), message)
}

fn ends(line: &Checkpoint) -> [Vec3; 2] {
    line.ends.map(|[x, z]| Vec3::new(x, 0.0, z))
}

struct Sectors<'a> {
    mesh: &'a Mesh,
    kmp: &'a Kmp,
    graph: Graph,
    legs: Vec<Leg>,
    /// The four triangles that each sector's corners make. They cover it even if it is twisted, which is one fault.
    cover: Mesh,
}

impl<'a> Sectors<'a> {
    fn new(mesh: &'a Mesh, kmp: &'a Kmp) -> Self {
        let graph = graph(kmp);
        let legs: Vec<Leg> = graph.legs().collect();
        let triangles = |&leg: &Leg| {
            let corners = corners(kmp, leg).map(<[f32; 3]>::from);
            [0, 1, 2, 3].map(|first| [0, 1, 2].map(|offset| corners[(first + offset) % 4]))
        };
        let triangles: Vec<_> = legs.iter().flat_map(triangles).collect();
        let cover = Mesh::from_triangles(&triangles, &[]).expect("a KMP's numbers are finite, and its links are few");
        Self { mesh, kmp, graph, legs, cover }
    }

    /// A cast that hits the cover of each sector that `point` is in.
    fn probe(point: Vec3) -> Cast {
        Cast::sweep(Sphere::new(point.with_y(2.0 * SLACK), SLACK), point.with_y(0.0)).two_sided()
    }

    fn twisted(&self, leg @ [from, to]: Leg) -> Option<Finding> {
        let corners = corners(self.kmp, leg);
        let is_concave = |index: &usize| {
            let [before, corner, after] = [0, 1, 2].map(|offset| corners[(index + offset) % 4]);
            (corner - before).cross((after - before).normalize_or_zero()).y < -MAX_DENT
        };
        let fault = match (0..4).filter(is_concave).count() {
            0 => return None,
            1 => "is concave",
            2 => "crosses itself",
            _ => "is inside out, with left and right swapped",
        };
        let message = format!("the sector from checkpoint {from} to {to} {fault}");
        Some(finding(self.mesh, FindingKind::TwistedCheckpoint, &self.kmp.checkpoints()[to], message))
    }

    /// One finding for each face of road that a kart can reach outside every sector.
    fn road_outside(&self, reach: &Reach<'_>) -> Vec<Finding> {
        let mut reported = FxHashSet::default();
        let road = reach.grounds().filter(|ground| !(OFF_ROAD | WALLS).contains(ground.attribute));
        let outside = road.filter(|ground| {
            !reported.contains(&ground.prism)
                && !self.cover.is_blocked(Self::probe(ground.point))
                && reported.insert(ground.prism)
        });
        let message = "a kart can drive here, but no checkpoints enclose it, so it is out of bounds";
        outside
            .map(|ground| {
                Finding::warning(FindingKind::OutsideCheckpoints, ground.prism, ground.point.round(), message)
            })
            .collect()
    }

    /// The respawns that are ahead of the first checkpoint of a run that names them.
    fn respawns_ahead(&self) -> Vec<Finding> {
        let lines = self.kmp.checkpoints();
        let changes = self.legs.iter().filter(|&&[from, to]| lines[from].respawn != lines[to].respawn);
        let mut firsts: Vec<usize> = changes.map(|&[_, to]| to).collect();
        firsts.sort_unstable();
        firsts.dedup();
        let check = |first: usize| {
            let respawn = course::respawn_of(&lines[first])?;
            let position = Vec3::from(self.kmp.respawns().get(respawn)?.position);
            let gain = self.gain(first, position)?;
            let message =
                format!("checkpoint {first} names respawn {respawn}, which is {gain:.0} further round the lap");
            (gain > MAX_GAIN)
                .then(|| course::near_floor(self.mesh, FindingKind::RespawnAhead, position.round(), message))
        };
        firsts.into_iter().filter_map(check).collect()
    }

    /// How far `position` is beyond the end of the sector that starts at checkpoint `first`, or less than 0 if it is
    /// behind. Where sectors overlap, as at a bridge, it is the least that it could be.
    fn gain(&self, first: usize, position: Vec3) -> Option<f32> {
        let lap = self.graph.lap_length(first);
        let distances = self.graph.distances_from(first);
        let own_length = self.graph.next[first].iter().map(|&next| distances[next]).fold(0.0, f32::max);
        let lap_line = self.kmp.checkpoints().iter().position(|line| line.key == Some(0));
        let to_finish = lap_line.filter(|&line| line != first).map_or(lap, |line| distances[line]);
        let gain = |leg: Leg| {
            let ahead =
                distances[leg[0]] + graph::fraction_along(self.graph.ends(leg), position) * self.graph.length(leg);
            // Whatever is ahead is also behind. A respawn at the start is taken to be, unless the finish is near.
            let is_at_start = ahead > to_finish - START_SHARE * lap;
            if ahead < lap * if is_at_start { MAX_LAST_GAIN } else { 1.0 - MAX_SETBACK } {
                ahead - own_length
            } else {
                -1.0
            }
        };
        let mut hits = Vec::new();
        self.cover.cast_all(Self::probe(position), &mut hits);
        hits.iter().map(|hit| gain(self.legs[hit.prism as usize / 4])).reduce(f32::min)
    }
}

/// A sector's corners, which are counter-clockwise from above if it is sound.
fn corners(kmp: &Kmp, [from, to]: Leg) -> [Vec3; 4] {
    let [[near_left, near_right], [far_left, far_right]] = [from, to].map(|index| ends(&kmp.checkpoints()[index]));
    [near_left, near_right, far_right, far_left]
}
