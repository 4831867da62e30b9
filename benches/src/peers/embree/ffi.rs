//! The parts of Embree 4's C API that the benchmark uses.

use std::ffi::{c_char, c_void};

pub type Handle = *mut c_void;

pub const TRIANGLES: u32 = 0;
pub const INDEX_BUFFER: u32 = 0;
pub const VERTEX_BUFFER: u32 = 1;
pub const THREE_UINTS: u32 = 0x5003;
pub const THREE_FLOATS: u32 = 0x9003;
pub const HIGH_QUALITY: u32 = 2;
pub const NO_ID: u32 = u32::MAX;
pub const INCOHERENT: u32 = 0;
pub const COHERENT: u32 = 1 << 16;
pub const ALL_FEATURES: u32 = u32::MAX;

/// `RTCRay`, `RTCRay4`, `RTCRay8` or `RTCRay16`, less its alignment.
#[repr(C)]
pub struct Rays<const N: usize> {
    pub origin: [[f32; N]; 3],
    pub near: [f32; N],
    pub direction: [[f32; N]; 3],
    pub time: [f32; N],
    pub far: [f32; N],
    pub mask: [u32; N],
    pub id: [u32; N],
    pub flags: [u32; N],
}

/// `RTCHit` and its wider forms. A build of Embree without instance arrays does not use the last field.
#[repr(C)]
pub struct Hits<const N: usize> {
    pub normal: [[f32; N]; 3],
    pub uv: [[f32; N]; 2],
    pub primitive: [u32; N],
    pub geometry: [u32; N],
    pub instance: [u32; N],
    pub instance_primitive: [u32; N],
}

/// `RTCRayHit` and its wider forms.
#[repr(C, align(64))]
pub struct RaysAndHits<const N: usize> {
    pub rays: Rays<N>,
    pub hits: Hits<N>,
}

/// A packet's mask, which is -1 in each lane that has a ray.
#[repr(C, align(64))]
pub struct Valid<const N: usize>(pub [i32; N]);

/// `RTCIntersectArguments`, and `RTCOccludedArguments`.
#[repr(C)]
pub struct Arguments {
    pub flags: u32,
    pub features: u32,
    pub context: Handle,
    pub filter: Option<Filter>,
    pub callback: Handle,
}

/// `RTCFilterFunctionNArguments`. The pointers are to `width` flags, and to `Rays` and `Hits` of that width.
#[repr(C)]
pub struct Candidates {
    pub valid: *mut i32,
    pub user_data: Handle,
    pub context: Handle,
    pub rays: Handle,
    pub hits: Handle,
    pub width: u32,
}

pub type Filter = unsafe extern "C" fn(&Candidates);

#[link(name = "embree4")]
unsafe extern "C" {
    pub fn rtcNewDevice(config: *const c_char) -> Handle;
    pub fn rtcGetDeviceError(device: Handle) -> u32;
    pub fn rtcReleaseDevice(device: Handle);
    pub fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    pub fn rtcSetNewGeometryBuffer(of: Handle, kind: u32, slot: u32, format: u32, stride: usize, len: usize) -> Handle;
    pub fn rtcSetGeometryIntersectFilterFunction(geometry: Handle, filter: Option<Filter>);
    pub fn rtcSetGeometryOccludedFilterFunction(geometry: Handle, filter: Option<Filter>);
    pub fn rtcCommitGeometry(geometry: Handle);
    pub fn rtcReleaseGeometry(geometry: Handle);
    pub fn rtcNewScene(device: Handle) -> Handle;
    pub fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    pub fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    pub fn rtcCommitScene(scene: Handle);
    pub fn rtcReleaseScene(scene: Handle);
    pub fn rtcIntersect1(scene: Handle, ray: Handle, arguments: &mut Arguments);
    pub fn rtcIntersect4(valid: *const i32, scene: Handle, rays: Handle, arguments: &mut Arguments);
    pub fn rtcIntersect8(valid: *const i32, scene: Handle, rays: Handle, arguments: &mut Arguments);
    pub fn rtcIntersect16(valid: *const i32, scene: Handle, rays: Handle, arguments: &mut Arguments);
    pub fn rtcOccluded1(scene: Handle, ray: Handle, arguments: &mut Arguments);
    pub fn rtcOccluded4(valid: *const i32, scene: Handle, rays: Handle, arguments: &mut Arguments);
    pub fn rtcOccluded8(valid: *const i32, scene: Handle, rays: Handle, arguments: &mut Arguments);
    pub fn rtcOccluded16(valid: *const i32, scene: Handle, rays: Handle, arguments: &mut Arguments);
}
