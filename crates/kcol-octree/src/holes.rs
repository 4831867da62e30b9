//! Finds the places where the game's look-up misses a prism.
//!
//! Each prism walks down the octree into every cube that [`Reach`] says can touch it. A leaf there that does not list
//! it, or the space outside the grid, is searched for a sphere that shows the miss.

use std::sync::atomic::{AtomicU64, Ordering};

use kcol_format::{Cube, Grid, Kcl, Model, Node};
use kcol_math::{Aabb, DVec3, Prism, Sphere, Vec3};

use crate::reach::{Margins, Reach};
use crate::region::Region;
use crate::witness::{Search, Witness, Zone};

/// How many cubes a file may have visited, and how many more for each prism. Real courses need about 200 a prism,
/// but blocks can be shared so that a few bytes stand for billions of leaves.
const STEPS: (u64, u64) = (1 << 26, 1 << 13);
/// What one search for a witness counts as, in cubes.
const SEARCH_STEPS: u64 = 64;

/// A sphere that hits a prism which the game's look-up does not offer it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hole {
    /// The prism's number in the file.
    pub prism: u32,
    /// The sphere.
    pub sphere: Sphere,
    /// Its previous centre, if it hits under the moving rule only.
    pub previous: Option<Vec3>,
    /// Whether it is a mere film at the limit of the prism's reach, such as rounding leaves in the games' own files.
    pub is_slight: bool,
    /// Whether the sphere's centre is behind the face.
    pub is_behind: bool,
    /// Whether the sphere is outside the grid, rather than in a leaf.
    pub is_outside_grid: bool,
}

impl Hole {
    fn mildness(&self) -> (bool, bool) {
        (self.is_slight, self.is_behind)
    }
}

/// A hole is slight if its witness cannot move this far. That is 1 unit in Mario Kart Wii, and 4 in Galaxy.
fn slight(margins: Margins) -> f64 {
    f64::from(if margins.radius > 0.0 { margins.radius / 250.0 } else { margins.thickness / 10.0 })
}

/// The error for an octree with too many leaves to visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooIntricate;

/// The worst hole of each prism that has any, in order of number.
///
/// Where a model has no radius, its leaves need only list the prisms that cross them.
pub fn holes(kcl: &Kcl) -> Result<Vec<Hole>, TooIntricate> {
    let allowance = Allowance { limit: STEPS.0 + STEPS.1 * kcl.prism_count() as u64, spent: AtomicU64::new(0) };
    let mut holes = Vec::new();
    let mut first_prism = 0;
    for model in &kcl.models {
        let walk = |index: usize| {
            let prism = model.prism(index);
            let reach = Reach::new(&prism, Margins::of(model))?;
            let (number, entry) = ((first_prism + index) as u32, index as u16);
            Walk { kcl, model, prism, reach, number, entry, allowance: &allowance, steps: 0, worst: None }.run()
        };
        holes.extend(kcol_threads::map(0..model.prisms.len(), 16, walk).into_iter().flatten());
        first_prism += model.prisms.len();
    }
    if allowance.spend(0) { Ok(holes) } else { Err(TooIntricate) }
}

struct Allowance {
    limit: u64,
    spent: AtomicU64,
}

impl Allowance {
    /// Whether any is left afterwards.
    fn spend(&self, steps: u64) -> bool {
        self.spent.fetch_add(steps, Ordering::Relaxed) + steps <= self.limit
    }
}

/// One prism's walk. Its methods return `None` once there is no point in going on.
struct Walk<'a> {
    kcl: &'a Kcl,
    model: &'a Model,
    prism: Prism,
    reach: Reach,
    number: u32,
    entry: u16,
    allowance: &'a Allowance,
    /// Steps not yet taken from the allowance, which all threads share.
    steps: u64,
    worst: Option<Hole>,
}

impl Walk<'_> {
    fn run(mut self) -> Option<Hole> {
        self.everywhere();
        self.allowance.spend(self.steps);
        self.worst
    }

    fn everywhere(&mut self) -> Option<()> {
        let octree = &self.model.octree;
        for cube in self.reach.nearby_roots(&octree.grid) {
            self.enter(cube, octree.nodes[octree.grid.root_index(cube.min)])?;
        }
        outside(&octree.grid, self.reach.bounds()).try_for_each(|region| self.search(&region, true))
    }

    fn enter(&mut self, cube: Cube, node: Node) -> Option<()> {
        self.count(1)?;
        let octree = &self.model.octree;
        let region_of = |cube| Region::of_cube(&octree.grid, cube);
        let region = region_of(cube);
        if !self.reach.may_touch(&region) {
            return Some(());
        }
        let list = match node {
            Node::Leaf { start, len } => octree.list(start, len),
            Node::Branch { first } => {
                let mut octants = self.reach.nearby_octants(&region_of(cube.child(0)), &region_of(cube.child(7)));
                return octants.try_for_each(|at| self.enter(cube.child(at), octree.nodes[(first + at) as usize]));
            }
        };
        // Lists are nearly always in order, so one is read to its end only if that shortcut fails.
        if list.binary_search(&self.entry).is_ok() || !self.reach.touches(&region) {
            return Some(());
        }
        self.count(list.len() as u64 / 256)?;
        if list.contains(&self.entry) { Some(()) } else { self.search(&region, false) }
    }

    fn search(&mut self, region: &Region, is_outside_grid: bool) -> Option<()> {
        let margins = Margins::of(self.model);
        for &zone in Zone::all(margins) {
            let is_behind = zone.is_behind();
            if self.worst.is_some_and(|worst| worst.mildness() <= (false, is_behind)) {
                break;
            }
            self.count(SEARCH_STEPS)?;
            let search = Search { prism: &self.prism, triangle: &self.reach.triangle, margins };
            let found = search.witness(zone, region, |sphere| self.is_missed(sphere));
            let Some(Witness { sphere, previous, clearance }) = found else { continue };
            let is_slight = clearance < slight(margins) && !self.is_missed(self.centroid());
            let hole = Hole { prism: self.number, sphere, previous, is_slight, is_behind, is_outside_grid };
            if self.worst.is_none_or(|worst| hole.mildness() < worst.mildness()) {
                self.worst = Some(hole);
            }
        }
        self.worst.is_none_or(|worst| worst.mildness() > (false, false)).then_some(())
    }

    fn centroid(&self) -> Sphere {
        Sphere::new((self.reach.triangle.corners.iter().sum::<DVec3>() / 3.0).as_vec3(), 0.0)
    }

    /// Whether the look-up offers `sphere` neither the prism nor a copy of it in another model.
    fn is_missed(&self, sphere: Sphere) -> bool {
        let offers_it = |model: &Model| {
            let is_own = std::ptr::eq(model, self.model);
            let is_it =
                |&entry: &u16| if is_own { entry == self.entry } else { model.prism(entry.into()) == self.prism };
            let center = Vec3::from(sphere.center);
            if model.radius_limit().is_some() {
                return model.octree.leaf_at(center).iter().any(is_it);
            }
            let mut found = false;
            let bounds = Aabb::of_points([center]).grown(sphere.radius);
            model.octree.leaves_touching(bounds, |list| found |= list.iter().any(is_it));
            found
        };
        !self.kcl.models.iter().any(offers_it)
    }

    fn count(&mut self, steps: u64) -> Option<()> {
        self.steps += steps;
        (self.steps < 1024 || self.allowance.spend(std::mem::take(&mut self.steps))).then_some(())
    }
}

/// The parts of `bounds` that lie beyond each face of the grid.
fn outside(grid: &Grid, bounds: &Region) -> impl Iterator<Item = Region> + use<> {
    let origin = grid.origin.as_dvec3();
    let (low, high) = (origin - 1.0, origin + DVec3::from(grid.size_log2.map(|size| f64::from(1u32 << size))));
    let (min, max) = (bounds.min(), bounds.max());
    let with = |mut corner: DVec3, axis: usize, value: f64| {
        corner[axis] = value;
        corner
    };
    let beyond = move |axis: usize| {
        [
            (min[axis] < low[axis]).then(|| Region::between(min, with(max, axis, low[axis].min(max[axis])))),
            (max[axis] > high[axis]).then(|| Region::between(with(min, axis, high[axis].max(min[axis])), max)),
        ]
    };
    (0..3).flat_map(beyond).flatten()
}
