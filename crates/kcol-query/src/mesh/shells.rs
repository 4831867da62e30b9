//! The closed surfaces among a mesh's triangles, and which of them a point is in.

use kcol_core::weld::{HalfEdge, half_edges};
use kcol_core::{Aabb, DVec3, DisjointSets, Vec3, scratch, wide};
use rustc_hash::FxHashMap;

use super::Mesh;
use crate::{Cast, Hit, Mask};

/// Corners are one vertex if they are within this fraction of the mesh's size, or within twice its slack, on every axis.
const WELD: f32 = 1e-6;

/// A shell that holds less than this fraction of its box is a sheet with two faces, and has no inside.
const MIN_FULLNESS: f64 = 1e-6;

/// No face of an ordinary model lies along this direction.
const ASKEW: Vec3 = Vec3::new(0.309_017, 0.866_025, 0.393_073);

/// A closed surface: triangles that are joined by edges, and that run along each edge as often one way as the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shell {
    pub bounds: Aabb,
    /// What it encloses. It is negative for a room, whose faces look inward, and 0 for a sheet.
    pub volume: f64,
    /// The types of its triangles.
    pub types: Mask,
}

/// All of a mesh's shells.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shells {
    pub list: Vec<Shell>,
    /// Each prism's index in the list, unless it is part of an open sheet.
    of_prism: Vec<Option<u32>>,
}

impl Shells {
    fn of(mesh: &Mesh) -> Self {
        let tolerance = (WELD * mesh.bounds.size().max_element()).max(2.0 * mesh.max_slack);
        let edges = half_edges(mesh.faces().map(|face| (face.prism, face.corners)), 3f32.sqrt() * tolerance);
        let shared = || edges.chunk_by(|a, b| a.ends == b.ends).filter(|uses| uses[0].ends[0] != uses[0].ends[1]);
        let mut sets = DisjointSets::new(mesh.prism_count());
        // A box that stands on the edges of a floor is closed without the floor. Two that share a face are closed only together.
        for uses in shared().filter(|uses| uses.len() == 2) {
            sets.join(uses[0].triangle, uses[1].triangle);
        }
        let is_open = open_sets(shared(), &mut sets, mesh.prism_count());
        for uses in shared().filter(|uses| uses.len() > 2) {
            let open = uses.iter().map(|edge| edge.triangle).filter(|&prism| is_open[prism as usize]);
            open.reduce(|first, other| {
                sets.join(first, other);
                first
            });
        }
        let is_open = open_sets(shared(), &mut sets, mesh.prism_count());

        let mut shells = Self { list: Vec::new(), of_prism: vec![None; mesh.prism_count()] };
        let mut index_of_set = FxHashMap::default();
        for face in mesh.faces().filter(|face| !is_open[face.prism as usize]) {
            let (index, origin) = *index_of_set.entry(sets.root(face.prism)).or_insert_with(|| {
                shells.list.push(Shell { bounds: Aabb::EMPTY, volume: 0.0, types: Mask::NONE });
                (shells.list.len() - 1, wide(face.corners[0]))
            });
            let [a, b, c] = face.corners.map(|corner| wide(corner) - origin);
            let shell = &mut shells.list[index];
            shell.bounds = shell.bounds.union(Aabb::of_points(face.corners.map(Vec3::from)));
            shell.volume += a.dot(b.cross(c)) / 6.0;
            shell.types |= Mask::of(face.attribute);
            shells.of_prism[face.prism as usize] = Some(index as u32);
        }
        for shell in &mut shells.list {
            let size = wide(shell.bounds.size());
            if shell.volume.abs()
                <= MIN_FULLNESS * size.element_product().max(MIN_FULLNESS * size.max_element().powi(3))
            {
                shell.volume = 0.0;
            }
        }
        shells
    }

    /// The index of the shell that a prism is part of.
    pub fn index_of(&self, prism: u32) -> Option<u32> {
        *self.of_prism.get(prism as usize)?
    }
}

impl Mesh {
    /// Its shells, which are found when they are first needed.
    pub(crate) fn shells(&self) -> &Shells {
        self.shells.get_or_init(|| Shells::of(self))
    }

    /// Visits the index of each shell that `counts` and that has `point` inside it. A room inside a shell is no part of it.
    pub(crate) fn for_each_shell_around(
        &self,
        point: DVec3,
        counts: impl Fn(&Shell) -> bool,
        mut visit: impl FnMut(u32),
    ) {
        let (shells, point) = (self.shells(), point.as_vec3());
        let near = (0..).zip(&shells.list).filter(|(_, shell)| shell.bounds.contains(Aabb::around(point, 0.0)));
        let mut outward = near.clone().filter(|(_, shell)| shell.volume > 0.0 && counts(shell)).peekable();
        if outward.peek().is_none() {
            return;
        }
        let hits = &mut *scratch!(Vec<Hit>);
        self.cast_all(Cast::ray_along(point, ASKEW, f32::INFINITY).mask(Mask::ALL).two_sided(), hits);
        // A ray from inside leaves once more than it enters. One through a seam hits both triangles, which count as one.
        let holds = |&(index, shell): &(u32, &Shell)| {
            let seam = 2.0 * self.max_slack + WELD * shell.bounds.size().max_element();
            let mut latest = [f32::NEG_INFINITY; 2];
            let mut exits = 0.0;
            for hit in hits.iter().filter(|hit| shells.index_of(hit.prism) == Some(index)) {
                let leaves = ASKEW.dot(self.store.prisms()[hit.prism as usize].normal().into()) > 0.0;
                if hit.distance > std::mem::replace(&mut latest[usize::from(leaves)], hit.distance) + seam {
                    exits += if leaves { 1.0 } else { -1.0 };
                }
            }
            exits * shell.volume > 0.0
        };
        let rooms = near.filter(|(_, shell)| shell.volume < 0.0).filter(holds);
        let smallest_room = rooms.fold(f64::INFINITY, |least, (_, room)| least.min(-room.volume));
        outward.filter(|(_, shell)| shell.volume < smallest_room).filter(holds).for_each(|(index, _)| visit(index));
    }
}

/// For each prism, whether its set runs along some edge more often one way than the other, or has no edge.
fn open_sets<'a>(shared: impl Iterator<Item = &'a [HalfEdge]>, sets: &mut DisjointSets, prisms: usize) -> Vec<bool> {
    let mut is_open = vec![None; prisms];
    let mut senses = Vec::new();
    for uses in shared {
        senses.clear();
        senses.extend(uses.iter().map(|edge| (sets.root(edge.triangle), if edge.is_ascending { 1 } else { -1 })));
        senses.sort_unstable();
        for own in senses.chunk_by(|a, b| a.0 == b.0) {
            *is_open[own[0].0 as usize].get_or_insert(false) |= own.iter().map(|(_, sense)| sense).sum::<i32>() != 0;
        }
    }
    (0..prisms as u32).map(|prism| is_open[sets.root(prism) as usize].unwrap_or(true)).collect()
}
