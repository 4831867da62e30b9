//! The C API, from a shared library that is loaded at run time, so that one run can compare two builds.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::null_mut;

use anyhow::{Context, Result, ensure};
use kcol::game::Pose;
use kcol::{Mask, Sphere};

use crate::call::CheckCall;
use crate::layer::Layer;
use crate::race::Move;

type Handle = *mut c_void;
type Matrix = [[f32; 4]; 3];

#[repr(C)]
struct KcolVec3([f32; 3]);

#[repr(C)]
struct KcolSphere([f32; 3], f32);

#[repr(C)]
pub struct KcolCheck {
    sphere: KcolSphere,
    previous: KcolVec3,
    mask: u32,
    flags: u32,
}

#[repr(C)]
struct KcolCollision {
    found: bool,
    rest: [u32; 28],
}

/// A course in a library, and the functions of `kcol.h` that a race needs. Each is given only live handles and whole
/// structs. The handles and the library last until the process ends.
pub struct Library {
    start: Handle,
    course: Handle,
    collision: KcolCollision,
    open_mesh: extern "C" fn(*const c_char, &mut Handle) -> c_int,
    new_course: extern "C" fn(Handle, &mut Handle) -> c_int,
    add_object: extern "C" fn(Handle, Handle, &Matrix, f32, f32, &mut usize) -> c_int,
    copy: extern "C" fn(Handle, Handle) -> c_int,
    begin_frame: extern "C" fn(Handle) -> c_int,
    move_object: extern "C" fn(Handle, usize, &Matrix, f32, KcolVec3) -> c_int,
    fill_caches: extern "C" fn(Handle, KcolSphere, u32) -> c_int,
    deepest: extern "C" fn(Handle, u32, &mut i32) -> c_int,
    check: extern "C" fn(Handle, &KcolCheck, &mut KcolCollision) -> c_int,
}

impl Library {
    pub fn open(path: &Path, course: &Path) -> Result<Self> {
        let mut library = Self::load(path).with_context(|| format!("{} is not kcol's C library", path.display()))?;
        let mesh = library.mesh(course)?;
        succeed((library.new_course)(mesh, &mut library.start))?;
        succeed((library.new_course)(mesh, &mut library.course))?;
        Ok(library)
    }

    fn load(path: &Path) -> Result<Self> {
        // SAFETY: the user names a build of kcol, whose functions have the types in `kcol.h`. It is never unloaded.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(path)?));
            Ok(Self {
                start: null_mut(),
                course: null_mut(),
                collision: KcolCollision { found: false, rest: [0; 28] },
                open_mesh: *library.get(b"kcol_game_mesh_open")?,
                new_course: *library.get(b"kcol_course_new")?,
                add_object: *library.get(b"kcol_course_add_object")?,
                copy: *library.get(b"kcol_course_copy")?,
                begin_frame: *library.get(b"kcol_course_begin_frame")?,
                move_object: *library.get(b"kcol_course_move_object")?,
                fill_caches: *library.get(b"kcol_course_fill_caches")?,
                deepest: *library.get(b"kcol_course_log_deepest")?,
                check: *library.get(b"kcol_course_check")?,
            })
        }
    }

    fn mesh(&self, file: &Path) -> Result<Handle> {
        let path = CString::new(file.as_os_str().as_encoded_bytes())?;
        let mut mesh = null_mut();
        succeed((self.open_mesh)(path.as_ptr(), &mut mesh))?;
        Ok(mesh)
    }
}

/// The Rust side has made the same call first, and has given the message for any bad input.
fn succeed(status: c_int) -> Result<()> {
    ensure!(status == 0, "the C library failed with status {status}");
    Ok(())
}

impl Layer for Library {
    type Check = KcolCheck;

    fn convert(call: &CheckCall) -> KcolCheck {
        // The flags' bits are in this order, after KCOL_CHECK_MOVING.
        let options = "clspt".chars().zip(1..).map(|(letter, bit)| u32::from(call.letters.contains(letter)) << bit);
        KcolCheck {
            sphere: KcolSphere(call.sphere.center, call.sphere.radius),
            previous: KcolVec3(call.previous.unwrap_or_default()),
            mask: call.mask.0,
            flags: u32::from(call.previous.is_some()) | options.sum::<u32>(),
        }
    }

    fn add_objects(&mut self, file: &Path, poses: &[Pose], margin: f32) -> Result<()> {
        let mesh = self.mesh(file)?;
        let add = |pose: &Pose| (self.add_object)(self.start, mesh, &pose.matrix(), pose.scale(), margin, &mut 0);
        poses.iter().map(add).try_for_each(succeed)
    }

    fn restart(&mut self) {
        (self.copy)(self.course, self.start);
    }

    fn begin_frame(&mut self) {
        (self.begin_frame)(self.course);
    }

    fn move_object(&mut self, movement: &Move) {
        (self.move_object)(self.course, movement.object, &movement.matrix, movement.scale, KcolVec3(movement.velocity));
    }

    fn fill_caches(&mut self, bound: Sphere, mask: Mask) {
        (self.fill_caches)(self.course, KcolSphere(bound.center, bound.radius), mask.0);
    }

    fn deepest(&mut self, mask: Mask) {
        (self.deepest)(self.course, mask.0, &mut 0);
    }

    fn check(&mut self, check: &KcolCheck) -> bool {
        (self.check)(self.course, check, &mut self.collision);
        self.collision.found
    }
}
