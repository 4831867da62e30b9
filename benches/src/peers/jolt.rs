//! Jolt's `MeshShape`, for spheres and sweeps. `joltc-sys` builds the library, and `jolt.cpp` calls it.
//!
//! Jolt has no query for a group, so a kart's spheres are asked one by one.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Once;

use anyhow::{Context, Result};
use glam::Vec3;
use kcol::Sphere;

use super::{Peer, Work, each_cast};
use crate::{Move, Pass};

unsafe extern "C" {
    fn kcol_jolt_new(triangles: *const [[f32; 3]; 3], count: usize) -> Option<NonNull<c_void>>;
    fn kcol_jolt_free(mesh: NonNull<c_void>);
    fn kcol_jolt_contacts(mesh: NonNull<c_void>, center: &[f32; 3], radius: f32) -> usize;
    fn kcol_jolt_sweep(mesh: NonNull<c_void>, from: &Vec3, step: &Vec3, radius: f32) -> f32;
}

pub struct Jolt {
    /// One counted reference to the shape.
    mesh: NonNull<c_void>,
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
        // SAFETY: Jolt has started, and the pointer and count are those of one slice, which is only read.
        let mesh = unsafe { kcol_jolt_new(triangles.as_ptr(), triangles.len()) };
        Ok(Self { mesh: mesh.context("Jolt refuses the triangles; build without the `jolt` feature")? })
    }

    fn contacts(&self, sphere: &Sphere) -> usize {
        // SAFETY: the shape lives as long as `self`.
        unsafe { kcol_jolt_contacts(self.mesh, &sphere.center, sphere.radius) }
    }

    fn sweep(&self, sweep: &Move) -> Option<f32> {
        // SAFETY: the shape lives as long as `self`, and a `Vec3` is three floats.
        let t = unsafe { kcol_jolt_sweep(self.mesh, &sweep.from, &sweep.step(), sweep.radius) };
        (t >= 0.0).then_some(t)
    }
}

impl Peer for Jolt {
    fn name(&self) -> &'static str {
        "Jolt"
    }

    fn pass<'a>(&'a self, work: Work<'a>) -> Option<Pass<'a>> {
        match work {
            Work::Scattered(spheres) | Work::Karts(spheres) => {
                Some(Box::new(|| spheres.iter().map(|sphere| self.contacts(sphere)).sum()))
            }
            Work::Sweeps(sweeps) => Some(each_cast(sweeps, |sweep| self.sweep(sweep))),
            Work::Rays(_) | Work::SightLines(_) => None,
        }
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        // SAFETY: this gives up the one reference, and nothing uses it afterwards.
        unsafe { kcol_jolt_free(self.mesh) }
    }
}
