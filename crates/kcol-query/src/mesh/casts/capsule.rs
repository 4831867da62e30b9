//! A capsule's cast, which the mover sweeps among triangles that are extruded along its axis.

use kcol_core::DVec3;
use kcol_core::threads::{Borrowed, ScratchSlot};
use kcol_mover::{Mover, Obstacle, Obstacles, Region};
use kcol_narrow::cast::Path;

use crate::mesh::{Gatherer, Selection};
use crate::scene::Instance;
use crate::{Cast, Mesh};

impl Mesh {
    /// As [`Self::for_each_hit`], for a capsule.
    pub(super) fn for_each_capsule_hit(&self, cast: &Cast, path: &Path, visit: &mut dyn FnMut(f64, u32) -> f64) {
        thread_local!(static MOVER: ScratchSlot<Mover> = const { ScratchSlot::new(None) });
        let Some(capsule) = cast.moved_shape(path.step()) else { return };
        let selection = Selection { types: cast.types(self), two_sided: cast.two_sided, radius: capsule.radius as f32 };
        let triangles = &mut Triangles { mesh: self, selection, gatherer: &mut Gatherer::borrow() };
        Borrowed::from_slot(&MOVER).cast_capsule(triangles, capsule, path.step(), &mut |t, id| visit(t, id.index));
    }

    /// For a hit at `t`: the point touched, and the unit direction from there to the axis.
    #[inline(never)]
    pub(super) fn describe_capsule_hit(&self, cast: &Cast, path: &Path, t: f64, prism: u32) -> (DVec3, DVec3) {
        let capsule = cast.moved_shape(path.step()).expect("a capsule that hits is valid");
        let (_, point, normal) = self.separation(prism, &capsule.moved(path.step() * t));
        (point, normal)
    }
}

/// The triangles that a cast may hit. Unlike a move, it is stopped by those that are not solid.
struct Triangles<'a> {
    mesh: &'a Mesh,
    selection: Selection,
    gatherer: &'a mut Gatherer,
}

impl Obstacles for Triangles<'_> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        let first = obstacles.len();
        self.gatherer.add_obstacles(Instance { mesh: self.mesh, object: None }, region, self.selection, obstacles);
        obstacles[first..].iter_mut().for_each(Obstacle::make_solid);
    }
}
