//! Jolt's `MeshShape`, for spheres and sweeps. `joltc-sys` builds the library, and `jolt.cpp` calls it.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Once;

use anyhow::{Context, Result};
use glam::Vec3;
use kcol::Sphere;
use kcol_core::Aabb;
use kcol_scenes::workload::KART_SPHERES;
use kcol_scenes::workload::calls::each_cast;

use super::{Peer, Work};
use crate::{Pass, Segment};

unsafe extern "C" {
    fn kcol_jolt_new(triangles: *const [Vec3; 3], count: usize) -> Option<NonNull<c_void>>;
    fn kcol_jolt_free(mesh: NonNull<c_void>);
    fn kcol_jolt_contacts(mesh: NonNull<c_void>, sphere: &Sphere) -> usize;
    fn kcol_jolt_kart_contacts(mesh: NonNull<c_void>, spheres: *const Sphere, count: usize) -> usize;
    fn kcol_jolt_sweep(mesh: NonNull<c_void>, sphere: &Sphere, step: &Vec3) -> f32;
}

/// Jolt is made for metres: its tree's boxes are 16-bit floats, which end at 65,504. So a mesh is centred on the
/// origin and resized to be about this wide, and each query likewise.
const WIDTH: f32 = 4096.0;

pub struct Jolt {
    /// One counted reference to the shape.
    mesh: NonNull<c_void>,
    middle: Vec3,
    scale: f32,
}

impl Jolt {
    pub fn new(triangles: &[[[f32; 3]; 3]]) -> Result<Self> {
        static START: Once = Once::new();
        // SAFETY: Jolt asks for these three calls once, in this order, before any other.
        START.call_once(|| unsafe {
            joltc_sys::JPC_RegisterDefaultAllocator();
            joltc_sys::JPC_FactoryInit();
            joltc_sys::JPC_RegisterTypes();
        });
        let bounds = Aabb::of_points(triangles.as_flattened().iter().map(|&corner| corner.into()));
        let middle = bounds.center();
        let scale = WIDTH / bounds.size().max_element();
        let place = |corner| (Vec3::from(corner) - middle) * scale;
        let placed: Vec<_> = triangles.iter().map(|corners| corners.map(place)).collect();
        // SAFETY: Jolt has started, and the pointer and count are those of one slice, which is only read.
        let mesh = unsafe { kcol_jolt_new(placed.as_ptr(), placed.len()) };
        let mesh = mesh.context("Jolt refuses the triangles; build without the `jolt` feature")?;
        Ok(Self { mesh, middle, scale })
    }

    fn place(&self, sphere: Sphere) -> Sphere {
        Sphere::new((Vec3::from(sphere.center) - self.middle) * self.scale, sphere.radius * self.scale)
    }

    fn contacts(&self, sphere: &Sphere) -> usize {
        // SAFETY: the shape lives as long as `self`.
        unsafe { kcol_jolt_contacts(self.mesh, &self.place(*sphere)) }
    }

    fn kart_contacts(&self, kart: &[Sphere; KART_SPHERES]) -> usize {
        let kart = kart.map(|sphere| self.place(sphere));
        // SAFETY: the shape lives as long as `self`, and the pointer and count are those of one slice.
        unsafe { kcol_jolt_kart_contacts(self.mesh, kart.as_ptr(), kart.len()) }
    }

    fn sweep(&self, sweep: &Segment) -> Option<f32> {
        let sphere = self.place(Sphere::new(sweep.from, sweep.radius));
        let step = sweep.step() * self.scale;
        // SAFETY: the shape lives as long as `self`, and a `Vec3` is three floats.
        let t = unsafe { kcol_jolt_sweep(self.mesh, &sphere, &step) };
        (t >= 0.0).then_some(t)
    }
}

impl Peer for Jolt {
    fn name(&self) -> &'static str {
        "Jolt"
    }

    fn pass<'a>(&'a self, work: Work<'a>) -> Option<Pass<'a>> {
        match work {
            Work::Scattered(moves) => Some(Box::new(|| moves.spheres.iter().map(|sphere| self.contacts(sphere)).sum())),
            Work::Karts(moves) => {
                Some(Box::new(|| moves.spheres.as_chunks().0.iter().map(|kart| self.kart_contacts(kart)).sum()))
            }
            Work::Sweeps(sweeps) => Some(each_cast(sweeps, |sweep| self.sweep(sweep))),
            _ => None,
        }
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        // SAFETY: this gives up the one reference, and nothing uses it afterwards.
        unsafe { kcol_jolt_free(self.mesh) }
    }
}
