//! Sliding against a mesh, and handing its triangles to the mover.

use kcol_math::{Aabb, DVec3, Vec3};
use kcol_mover::{Mover, Obstacle, ObstacleId, Scene, Sides};
use kcol_threads::{Borrowed, ScratchSlot};

use super::Mesh;
use crate::slide::{self, GatherScratch, Selection};
use crate::{Cast, MIN_CASTS_PER_TASK, Slide, Sphere};

impl Mesh {
    /// Moves a sphere as near to the cast's end as it can get by sliding along what it hits.
    ///
    /// It first leaves anything that it overlaps. Unless the cast has a mask, only solid types stop it.
    ///
    /// ```
    /// use kcol::{Cast, Mesh, Sphere};
    ///
    /// let floor = Mesh::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[])?;
    /// let slide = floor.slide(Cast::sweep(Sphere::new([100.0, 80.0, 100.0], 50.0), [300.0, -40.0, 100.0]));
    /// assert_eq!(slide.position.map(f32::round), [300.0, 50.0, 100.0]);
    /// assert!(slide.grounded);
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn slide(&self, cast: Cast) -> Slide {
        thread_local!(static SCRATCH: ScratchSlot<(Mover, GatherScratch)> = const { ScratchSlot::new(None) });
        let mut borrowed = Borrowed::from_slot(&SCRATCH);
        let (mover, scratch) = &mut *borrowed;
        let mut scene = MeshScene { mesh: self, selection: Selection::for_slide(cast, &self.surfaces), scratch };
        if !slide::run(mover, &mut scene, cast) {
            return Slide { position: cast.sphere.center, grounded: false, floor: None, wall: None, squeezed: false };
        }
        let floor = slide::nearest(mover, |contact| slide::is_floor(&self.surfaces, contact)).map(slide::hit);
        let wall = slide::nearest(mover, |contact| slide::is_wall(&self.surfaces, contact)).map(slide::hit);
        let position = mover.position().as_vec3().into();
        Slide { position, grounded: floor.is_some(), floor, wall, squeezed: mover.is_squeezed() }
    }

    /// Moves a sphere to the nearest place where it overlaps nothing solid.
    ///
    /// Unlike [`Self::response`], this is sound on any mesh: in sharp corners, between opposing faces, and where
    /// faces are buried in each other. It is a [`Self::slide`] that goes nowhere.
    ///
    /// ```
    /// use kcol::{Mesh, Sphere};
    ///
    /// let floor = Mesh::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[])?;
    /// assert_eq!(floor.push_out(Sphere::new([100.0, 40.0, 100.0], 50.0)).position, [100.0, 50.0, 100.0]);
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn push_out(&self, sphere: Sphere) -> Slide {
        self.slide(Cast::sweep(sphere, sphere.center))
    }

    /// Replaces `slides` with what [`Self::slide`] gives for each cast, as [`Self::cast_batch`] does.
    pub fn slide_batch(&self, casts: &[Cast], slides: &mut Vec<Slide>) {
        kcol_threads::map_into(casts, MIN_CASTS_PER_TASK, slides, |&cast| self.slide(cast));
    }

    /// Adds the selected triangles whose boxes overlap `bounds`, with their corners moved by `place`.
    #[doc(hidden)]
    #[inline]
    pub fn gather_obstacles(
        &self,
        bounds: Aabb,
        selection: Selection,
        place: impl Fn(DVec3) -> DVec3,
        scratch: &mut GatherScratch,
        obstacles: &mut Vec<Obstacle>,
    ) {
        for &prism in self.prisms_in(bounds, scratch) {
            let attribute = self.store.attributes()[prism as usize];
            if !selection.types.contains(attribute) {
                continue;
            }
            let sides = match () {
                () if !selection.solid.contains(attribute) => Sides::Neither,
                () if selection.two_sided => Sides::Both,
                () if self.surfaces.one_way().contains(attribute) => Sides::OneWay,
                () => Sides::Front,
            };
            let packed = &self.store.prisms()[prism as usize];
            let [a, b, c] = self.triangles[prism as usize];
            let corners = [place(a.as_dvec3()), place(b.as_dvec3()), place(c.as_dvec3())];
            let front = place(a.as_dvec3() + Vec3::from(packed.normal()).as_dvec3()) - corners[0];
            // Only a sphere that is thin enough for the crack between two triangles needs it closed.
            let margin =
                if selection.radius < packed.slack() { f64::from(packed.slack()) * front.length() } else { 0.0 };
            let id = ObstacleId { priority: selection.priority, owner: selection.owner, index: prism, attribute };
            obstacles.extend(Obstacle::triangle(corners, front, margin, sides, id));
        }
    }

    fn prisms_in<'a>(&self, bounds: Aabb, GatherScratch { traversal, pairs }: &'a mut GatherScratch) -> &'a [u32] {
        pairs.clear();
        if bounds.overlaps(self.bounds) {
            self.bvh.overlaps_one(self.store.level, bounds.into(), 0, traversal, pairs);
        }
        pairs.prisms()
    }
}

struct MeshScene<'a> {
    mesh: &'a Mesh,
    selection: Selection,
    scratch: &'a mut GatherScratch,
}

impl Scene for MeshScene<'_> {
    fn gather(&mut self, bounds: Aabb, obstacles: &mut Vec<Obstacle>) {
        self.mesh.gather_obstacles(bounds, self.selection, |corner| corner, self.scratch, obstacles);
    }
}
