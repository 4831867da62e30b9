//! Sliding against a mesh.

use kcol_core::threads;
use kcol_core::threads::{Borrowed, ScratchSlot};
use kcol_mover::{Mover, Obstacle, Region, Scene};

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
        self.slide_in(mover, &mut scene, cast)
    }

    /// As [`Self::slide`], with `scene` handing over this mesh's triangles.
    #[inline]
    pub(crate) fn slide_in(&self, mover: &mut Mover, scene: &mut dyn Scene, cast: Cast) -> Slide {
        if !slide::run(mover, scene, cast) {
            return Slide { position: cast.sphere().center, grounded: false, floor: None, wall: None, squeezed: false };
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
        threads::map_into(casts, MIN_CASTS_PER_TASK, slides, |&cast| self.slide(cast));
    }
}

pub(crate) struct MeshScene<'a> {
    pub mesh: &'a Mesh,
    pub selection: Selection,
    pub scratch: &'a mut GatherScratch,
}

impl Scene for MeshScene<'_> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        self.mesh.gather_obstacles(region, self.selection, |corner| corner, self.scratch, obstacles);
    }
}
