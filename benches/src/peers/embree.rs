//! Embree 3, for rays, one a call: its best tree, and its fast triangle test, which is not watertight.
//!
//! Culling back faces is an option of Embree's own build, which Debian leaves off, so a filter does it.

use std::ffi::{c_char, c_void};
use std::ptr;

use anyhow::{Result, ensure};
use glam::Vec3;

use super::{Peer, Work, each_cast};
use crate::{Pass, Segment};

type Handle = *mut c_void;

const TRIANGLES: u32 = 0;
const INDEX_BUFFER: u32 = 0;
const VERTEX_BUFFER: u32 = 1;
const THREE_UINTS: u32 = 0x5003;
const THREE_FLOATS: u32 = 0x9003;
const HIGH_QUALITY: u32 = 2;
const NO_ID: u32 = u32::MAX;

/// `RTCRay`.
#[repr(C, align(16))]
struct Ray {
    origin: Vec3,
    near: f32,
    direction: Vec3,
    time: f32,
    far: f32,
    mask: u32,
    id: u32,
    flags: u32,
}

/// `RTCHit`.
#[repr(C, align(16))]
struct Hit {
    normal: Vec3,
    uv: [f32; 2],
    primitive: u32,
    geometry: u32,
    instance: u32,
}

/// `RTCRayHit`.
#[repr(C)]
struct RayHit(Ray, Hit);

/// `RTCIntersectContext`.
#[repr(C)]
struct Context {
    flags: u32,
    filter: Option<Filter>,
    instance: u32,
}

const PLAIN_CONTEXT: Context = Context { flags: 0, filter: None, instance: NO_ID };

/// `RTCFilterFunctionNArguments`, for one ray.
#[repr(C)]
struct Candidate {
    valid: *mut i32,
    user_data: *mut c_void,
    context: *mut Context,
    ray: *const Ray,
    hit: *const Hit,
    count: u32,
}

type Filter = unsafe extern "C" fn(&Candidate);

#[link(name = "embree3")]
unsafe extern "C" {
    fn rtcNewDevice(config: *const c_char) -> Handle;
    fn rtcGetDeviceError(device: Handle) -> u32;
    fn rtcReleaseDevice(device: Handle);
    fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    fn rtcSetNewGeometryBuffer(of: Handle, kind: u32, slot: u32, format: u32, stride: usize, count: usize) -> Handle;
    fn rtcSetGeometryIntersectFilterFunction(geometry: Handle, filter: Filter);
    fn rtcSetGeometryOccludedFilterFunction(geometry: Handle, filter: Filter);
    fn rtcCommitGeometry(geometry: Handle);
    fn rtcReleaseGeometry(geometry: Handle);
    fn rtcNewScene(device: Handle) -> Handle;
    fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    fn rtcCommitScene(scene: Handle);
    fn rtcReleaseScene(scene: Handle);
    fn rtcIntersect1(scene: Handle, context: *mut Context, ray: &mut RayHit);
    fn rtcOccluded1(scene: Handle, context: *mut Context, ray: &mut Ray);
}

unsafe extern "C" fn cull_back_faces(candidate: &Candidate) {
    // SAFETY: rays are cast singly, so Embree passes one flag, one ray and one hit.
    unsafe {
        if (*candidate.hit).normal.dot((*candidate.ray).direction) >= 0.0 {
            *candidate.valid = 0;
        }
    }
}

pub struct Embree {
    device: Handle,
    scene: Handle,
}

impl Embree {
    pub fn new(triangles: &[[[f32; 3]; 3]]) -> Result<Self> {
        let indices: Vec<u32> = (0..3 * triangles.len() as u32).collect();
        // SAFETY: each handle comes from the call before it. Embree answers a null handle with an error code, which is
        // read at the end, and a buffer is written only if it exists, with the size that it was made with.
        unsafe {
            let device = rtcNewDevice(c"threads=1".as_ptr());
            ensure!(!device.is_null(), "Embree does not start; build without the `embree` feature");
            let embree = Self { device, scene: rtcNewScene(device) };
            let geometry = rtcNewGeometry(device, TRIANGLES);
            let corners = rtcSetNewGeometryBuffer(geometry, VERTEX_BUFFER, 0, THREE_FLOATS, 12, indices.len());
            let faces = rtcSetNewGeometryBuffer(geometry, INDEX_BUFFER, 0, THREE_UINTS, 12, triangles.len());
            ensure!(!corners.is_null() && !faces.is_null(), "Embree cannot allocate buffers for the triangles");
            ptr::copy_nonoverlapping(triangles.as_ptr(), corners.cast(), triangles.len());
            ptr::copy_nonoverlapping(indices.as_ptr(), faces.cast(), indices.len());
            rtcSetGeometryIntersectFilterFunction(geometry, cull_back_faces);
            rtcSetGeometryOccludedFilterFunction(geometry, cull_back_faces);
            rtcCommitGeometry(geometry);
            rtcAttachGeometry(embree.scene, geometry);
            rtcReleaseGeometry(geometry);
            rtcSetSceneBuildQuality(embree.scene, HIGH_QUALITY);
            rtcCommitScene(embree.scene);
            let error = rtcGetDeviceError(device);
            ensure!(error == 0, "Embree refuses the triangles, with error {error}");
            Ok(embree)
        }
    }

    fn ray(&self, ray: &Segment) -> Option<f32> {
        let nothing = Hit { normal: Vec3::ZERO, uv: [0.0; 2], primitive: NO_ID, geometry: NO_ID, instance: NO_ID };
        let mut answer = RayHit(Ray::of(ray), nothing);
        let mut context = PLAIN_CONTEXT;
        // SAFETY: the scene is committed and lives as long as `self`, and the structures have Embree's layout.
        unsafe { rtcIntersect1(self.scene, &mut context, &mut answer) };
        (answer.1.geometry != NO_ID).then_some(answer.0.far)
    }

    fn is_blocked(&self, ray: &Segment) -> bool {
        let mut ray = Ray::of(ray);
        let mut context = PLAIN_CONTEXT;
        // SAFETY: as in `ray`.
        unsafe { rtcOccluded1(self.scene, &mut context, &mut ray) };
        ray.far < 0.0
    }
}

impl Ray {
    fn of(ray: &Segment) -> Self {
        Self { origin: ray.from, near: 0.0, direction: ray.step(), time: 0.0, far: 1.0, mask: !0, id: 0, flags: 0 }
    }
}

impl Peer for Embree {
    fn name(&self) -> &'static str {
        "Embree"
    }

    fn pass<'a>(&'a self, work: Work<'a>) -> Option<Pass<'a>> {
        match work {
            Work::Rays(rays) => Some(each_cast(rays, |ray| self.ray(ray))),
            Work::SightLines(rays) => Some(each_cast(rays, |ray| self.is_blocked(ray).then_some(()))),
            _ => None,
        }
    }
}

impl Drop for Embree {
    fn drop(&mut self) {
        // SAFETY: these are the only references, and nothing uses them afterwards.
        unsafe {
            rtcReleaseScene(self.scene);
            rtcReleaseDevice(self.device);
        }
    }
}
