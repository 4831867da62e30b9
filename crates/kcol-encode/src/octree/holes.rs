//! Finds the places where the game's look-up misses a prism.
//!
//! For each prism, the octree is traversed into every cube that its [`ContactVolume`] overlaps. A leaf there that does
//! not list the prism, or the space outside the grid, is searched for a *witness*: a sphere that shows the miss.

use std::sync::atomic::{AtomicU64, Ordering};

use kcol_core::{Aabb, DVec3, Error, Prism, Result, Sphere, Vec3, threads};
use kcol_format::{Cube, Grid, Kcl, Model, OctreeNode};

use super::aabb64::Aabb64;
use super::contact_volume::{ContactVolume, Margins};
use super::witness::{Witness, WitnessSearch, Zone};

/// How many cubes may be visited in any file. There must be a limit, since shared blocks let a few bytes describe
/// billions of leaves.
const BASE_STEPS: u64 = 1 << 26;
/// How many more may be visited for each prism. Real courses need about 200.
const STEPS_PER_PRISM: u64 = 1 << 13;
/// The most leaves in a file that can be checked. The real courses have about 30,000.
const MAX_LEAVES: u64 = 1 << 27;
/// The cost of one search for a witness, in visited cubes.
const SEARCH_STEPS: u64 = 64;

/// A sphere that hits a prism which the game's look-up does not return for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hole {
    /// The prism's number in the file.
    pub prism: u32,
    /// The sphere.
    pub sphere: Sphere,
    /// Its previous centre, if it hits under the moving rule only.
    pub previous: Option<Vec3>,
    /// Whether the hole is only a thin layer at the edge of the contact volume. Rounding causes these in real files.
    pub is_slight: bool,
    /// Whether the sphere's centre is behind the face.
    pub is_behind: bool,
    /// Whether the sphere is outside the grid, rather than in a leaf.
    pub is_outside_grid: bool,
}

impl Hole {
    fn severity(&self) -> Severity {
        Severity { is_thick: !self.is_slight, is_in_front: !self.is_behind }
    }
}

/// Orders holes from the least harmful to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Severity {
    is_thick: bool,
    is_in_front: bool,
}

impl Severity {
    const MAX: Self = Self { is_thick: true, is_in_front: true };
}

/// A hole is slight if its witness cannot move this far. That is 1 unit in Mario Kart Wii, and 4 in Galaxy.
fn slight_clearance(margins: Margins) -> f64 {
    f64::from(if margins.radius > 0.0 { margins.radius / 250.0 } else { margins.thickness / 10.0 })
}

/// The worst hole of each prism that has any, in order of number.
///
/// Where a model has no radius, its leaves need only list the prisms that cross them.
pub fn holes(kcl: &Kcl) -> Result<Vec<Hole>> {
    let too_many =
        "the octree has far more leaves than any course needs, too many to check; rebuild it with `kcol build`";
    if kcl.models.iter().map(|model| model.octree.leaf_count()).fold(0, u64::saturating_add) > MAX_LEAVES {
        return Err(Error::limit(too_many));
    }
    let budget =
        StepBudget { limit: BASE_STEPS + STEPS_PER_PRISM * kcl.prism_count() as u64, spent: AtomicU64::new(0) };
    let mut holes = Vec::new();
    for (model, first_prism) in kcl.numbered_models() {
        let worst_hole = |index: usize| {
            let prism = model.prism(index);
            let volume = ContactVolume::new(&prism, Margins::of(model))?;
            let number = first_prism + index as u32;
            let entry = index as u16;
            HoleSearch { kcl, model, prism, volume, number, entry, budget: &budget, steps: 0, worst: None }.run()
        };
        holes.extend(threads::map(0..model.prisms.len(), 16, worst_hole).into_iter().flatten());
    }
    if budget.spend(0) { Ok(holes) } else { Err(Error::limit(too_many)) }
}

struct StepBudget {
    limit: u64,
    spent: AtomicU64,
}

impl StepBudget {
    /// Returns whether the total is still within the limit.
    fn spend(&self, steps: u64) -> bool {
        self.spent.fetch_add(steps, Ordering::Relaxed) + steps <= self.limit
    }
}

/// The search for one prism's holes. Its methods return `None` to stop: the budget is spent, or no hole can be worse.
struct HoleSearch<'a> {
    kcl: &'a Kcl,
    model: &'a Model,
    prism: Prism,
    volume: ContactVolume,
    /// The prism's number in the file.
    number: u32,
    /// Its index in the model, as leaves list it.
    entry: u16,
    budget: &'a StepBudget,
    /// Steps not yet taken from the budget, which all threads share.
    steps: u64,
    worst: Option<Hole>,
}

impl HoleSearch<'_> {
    fn run(mut self) -> Option<Hole> {
        self.traverse();
        self.budget.spend(self.steps);
        self.worst
    }

    fn traverse(&mut self) -> Option<()> {
        let octree = &self.model.octree;
        for cube in self.volume.nearby_roots(&octree.grid) {
            self.enter(cube, octree.nodes[octree.grid.root_index(cube.min)])?;
        }
        outside_grid(&octree.grid, self.volume.bounds()).try_for_each(|region| self.search(&region, true))
    }

    fn enter(&mut self, cube: Cube, node: OctreeNode) -> Option<()> {
        self.spend_steps(1)?;
        let octree = &self.model.octree;
        let region_of = |cube| Aabb64::of_cube(&octree.grid, cube);
        let region = region_of(cube);
        if !self.volume.may_touch(&region) {
            return Some(());
        }
        let list = match node {
            OctreeNode::Leaf { start, len } => octree.list(start, len),
            OctreeNode::Branch { first } => {
                let mut octants = self.volume.nearby_octants(&region_of(cube.child(0)), &region_of(cube.child(7)));
                return octants.try_for_each(|at| self.enter(cube.child(at), octree.nodes[(first + at) as usize]));
            }
        };
        // Lists are nearly always sorted, so a linear search is needed only if the binary search fails.
        if list.binary_search(&self.entry).is_ok() || !self.volume.touches(&region) {
            return Some(());
        }
        self.spend_steps(list.len() as u64 / 256)?;
        if list.contains(&self.entry) { Some(()) } else { self.search(&region, false) }
    }

    fn search(&mut self, region: &Aabb64, is_outside_grid: bool) -> Option<()> {
        let margins = Margins::of(self.model);
        for &zone in Zone::all(margins) {
            let is_behind = zone.is_behind();
            let worst_possible = Severity { is_thick: true, is_in_front: !is_behind };
            if self.worst.is_some_and(|worst| worst.severity() >= worst_possible) {
                break;
            }
            self.spend_steps(SEARCH_STEPS)?;
            let search = WitnessSearch { prism: &self.prism, triangle: &self.volume.triangle, margins };
            let found = search.witness(zone, region, |sphere| self.is_missed(sphere));
            let Some(Witness { sphere, previous, clearance }) = found else { continue };
            let is_slight = clearance < slight_clearance(margins) && !self.is_missed(self.centroid());
            let hole = Hole { prism: self.number, sphere, previous, is_slight, is_behind, is_outside_grid };
            if self.worst.is_none_or(|worst| hole.severity() > worst.severity()) {
                self.worst = Some(hole);
            }
        }
        self.worst.is_none_or(|worst| worst.severity() < Severity::MAX).then_some(())
    }

    fn centroid(&self) -> Sphere {
        Sphere::new((self.volume.triangle.corners.iter().sum::<DVec3>() / 3.0).as_vec3(), 0.0)
    }

    /// Whether the look-up for `sphere` returns neither the prism nor a copy of it in another model.
    fn is_missed(&self, sphere: Sphere) -> bool {
        let returns_prism = |model: &Model| {
            let is_own = std::ptr::eq(model, self.model);
            let is_same_prism =
                |&entry: &u16| if is_own { entry == self.entry } else { model.prism(entry.into()) == self.prism };
            let center = Vec3::from(sphere.center);
            if model.radius_limit().is_some() {
                return model.octree.leaf_at(center).iter().any(is_same_prism);
            }
            let mut found = false;
            let bounds = Aabb::of_points([center]).grown(sphere.radius);
            model.octree.leaves_touching(bounds, |list| found |= list.iter().any(is_same_prism));
            found
        };
        !self.kcl.models.iter().any(returns_prism)
    }

    fn spend_steps(&mut self, steps: u64) -> Option<()> {
        self.steps += steps;
        (self.steps < 1024 || self.budget.spend(std::mem::take(&mut self.steps))).then_some(())
    }
}

/// The parts of `bounds` that lie beyond each face of the grid.
fn outside_grid(grid: &Grid, bounds: &Aabb64) -> impl Iterator<Item = Aabb64> + use<> {
    let origin = grid.origin.as_dvec3();
    let low = origin - 1.0;
    let high = origin + DVec3::from(grid.size_log2.map(|size| f64::from(1u32 << size)));
    let min = bounds.min();
    let max = bounds.max();
    let with = |mut corner: DVec3, axis: usize, value: f64| {
        corner[axis] = value;
        corner
    };
    let beyond = move |axis: usize| {
        [
            (min[axis] < low[axis]).then(|| Aabb64::between(min, with(max, axis, low[axis].min(max[axis])))),
            (max[axis] > high[axis]).then(|| Aabb64::between(with(min, axis, high[axis].max(min[axis])), max)),
        ]
    };
    (0..3).flat_map(beyond).flatten()
}
