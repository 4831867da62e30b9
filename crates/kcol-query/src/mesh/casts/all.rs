//! Casts that look past their first hit, and those that the mover sweeps: of a capsule, or against a stretched object.

use fearless_simd::dispatch;
use kcol_core::threads::{Borrowed, ScratchSlot};
use kcol_mover::{Mover, Obstacle, Obstacles, Region};
use kcol_narrow::cast::Path;

use crate::mesh::{Gatherer, Selection};
use crate::scene::Instance;
use crate::{Cast, Hit};

/// One cast against one mesh. The mover sweeps it if it is a capsule, or if the mesh is placed.
pub(crate) struct Caster<'a> {
    pub instance: Instance<'a>,
    pub cast: &'a Cast,
    pub path: &'a Path,
}

impl Caster<'_> {
    /// Visits a hit for each triangle that the cast meets. The nearest is first, and the lowest prism wins a tie.
    pub fn all_hits(&self, visit: impl FnMut(Hit)) {
        thread_local!(static FOUND: ScratchSlot<Vec<(f64, u32)>> = const { ScratchSlot::new(None) });
        let mut found = Borrowed::from_slot(&FOUND);
        found.clear();
        self.for_each_hit(&mut |t, prism| {
            found.push((t, prism));
            1.0
        });
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        // The BVH can hold a thin triangle as several slices, and the mover's legs overlap.
        found.dedup();
        found.iter().map(|&(t, prism)| self.describe(t, prism)).for_each(visit);
    }

    /// The first hit that is accepted.
    pub fn first_hit_where(&self, mut accepts: impl FnMut(Hit) -> bool) -> Option<Hit> {
        let mut least = (1.0, u32::MAX);
        let mut first = None;
        self.for_each_hit(&mut |t, prism| {
            if (t, prism) < least {
                let hit = self.describe(t, prism);
                if accepts(hit) {
                    least = (t, prism);
                    first = Some(hit);
                }
            }
            least.0
        });
        first
    }

    /// Visits the fraction and prism of every hit up to a limit, at least once. `visit` returns the new limit.
    pub fn for_each_hit(&self, visit: &mut dyn FnMut(f64, u32) -> f64) {
        let Self { instance: Instance { mesh, .. }, cast, path } = *self;
        if self.needs_mover() {
            return self.sweep_by_mover(visit);
        }
        let mut limit = 1.0;
        dispatch!(mesh.store.level, simd => mesh.for_each_candidate(
            simd,
            cast,
            path,
            #[inline(always)]
            |prism| {
                if let Some(t) = mesh.time_of_impact(path, cast.types(mesh), prism) {
                    limit = visit(t, prism);
                }
                limit as f32
            },
        ));
    }

    /// The hit on a prism at the fraction `t`.
    #[inline(always)]
    pub fn describe(&self, t: f64, prism: u32) -> Hit {
        let Self { instance: instance @ Instance { mesh, .. }, cast, path } = *self;
        let place = if self.needs_mover() {
            let shape = cast.moved_shape(path.step()).expect("a shape that hits is valid");
            let (_, point, normal) = instance.separation(prism, &shape.moved(path.step() * t));
            (point, normal)
        } else {
            path.two_sided_if(mesh.is_two_sided(prism)).describe(&mesh.store.prisms()[prism as usize], t)
        };
        cast.hit_at(path, t, mesh.face_id(prism), place)
    }

    #[inline(always)]
    fn needs_mover(&self) -> bool {
        self.cast.is_capsule() || self.instance.object.is_some()
    }

    fn sweep_by_mover(&self, visit: &mut dyn FnMut(f64, u32) -> f64) {
        thread_local!(static MOVER: ScratchSlot<Mover> = const { ScratchSlot::new(None) });
        let Self { instance, cast, path } = *self;
        let Some(shape) = cast.moved_shape(path.step()) else { return };
        let selection =
            Selection { two_sided: cast.two_sided, ..Selection::new(cast.types(instance.mesh), shape.radius as f32) };
        let triangles = &mut Triangles { instance, selection, gatherer: &mut Gatherer::borrow() };
        Borrowed::from_slot(&MOVER).cast_capsule(triangles, shape, path.step(), &mut |t, id| visit(t, id.index));
    }
}

/// The triangles that a cast may hit. Unlike a move, it is stopped by those that are not solid.
struct Triangles<'a> {
    instance: Instance<'a>,
    selection: Selection<'a>,
    gatherer: &'a mut Gatherer,
}

impl Obstacles for Triangles<'_> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        let first = obstacles.len();
        self.gatherer.add_obstacles(self.instance, region, self.selection, obstacles);
        for obstacle in &mut obstacles[first..] {
            obstacle.make_solid(self.selection.two_sided || self.instance.mesh.is_two_sided(obstacle.id().index));
        }
    }
}
