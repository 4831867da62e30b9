//! Frees spheres from a mesh.

use kcol::{Sphere, Touch};

use crate::geometry::{KcolSphere, KcolVec3};
use crate::mesh::KcolMesh;
use crate::pointers::{input_array, output_array, required};
use crate::status::{KcolStatus, guard};

/// Where a sphere touches a triangle.
#[derive(Default)]
#[repr(C)]
pub struct KcolTouch {
    /// Whether there is such a triangle. If not, the other fields are zero.
    pub found: bool,
    pub attribute: u16,
    /// The prism's index, from 0.
    pub prism: u32,
    /// How far the sphere would have gone in, along the normal.
    pub depth: f32,
    /// The point touched.
    pub point: KcolVec3,
    /// The direction from that point to the sphere's centre.
    pub normal: KcolVec3,
}

/// Where a sphere has been moved to.
#[repr(C)]
pub struct KcolSlide {
    /// Its centre.
    pub position: KcolVec3,
    /// Whether it still overlaps something, because there is no room for it.
    pub squeezed: bool,
    /// The nearest floor that it ends touching.
    pub floor: KcolTouch,
    /// The nearest wall that it ends touching.
    pub wall: KcolTouch,
}

/// Moves each of `count` spheres to the nearest place where it overlaps nothing solid. `slides` has room for `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_mesh_push_out(
    mesh: Option<&KcolMesh>,
    spheres: *const KcolSphere,
    count: usize,
    slides: *mut KcolSlide,
) -> KcolStatus {
    guard(|| {
        // SAFETY: the header asks for `count` spheres.
        let spheres = unsafe { input_array(spheres, count, "spheres") }?;
        // SAFETY: the header asks for room for `count` slides.
        let slides = unsafe { output_array(slides, count, "slides") }?;
        let mesh = &required(mesh, "mesh")?.0;
        for (slot, &sphere) in slides.iter_mut().zip(spheres) {
            let slide = mesh.push_out(Sphere::from(sphere));
            slot.write(KcolSlide {
                position: slide.position.into(),
                squeezed: slide.squeezed,
                floor: convert_touch(slide.floor),
                wall: convert_touch(slide.wall),
            });
        }
        Ok(())
    })
}

fn convert_touch(touch: Option<Touch>) -> KcolTouch {
    touch.map_or_else(KcolTouch::default, |touch| KcolTouch {
        found: true,
        attribute: touch.attribute,
        prism: touch.prism,
        depth: touch.depth,
        point: touch.point.into(),
        normal: touch.normal.into(),
    })
}
