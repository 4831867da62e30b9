//! Embree 4, for rays: its best tree, and its fast triangle test, which is not watertight.
//!
//! Culling back faces is an option of Embree's own build, which packagers leave off, so a filter does it. Two-sided
//! rays get a scene with no filter. A batch is timed with single rays and with each width of packet.

mod ffi;

use std::hint::black_box;
use std::{array, ptr};

use anyhow::{Result, ensure};
use ffi::{Arguments, Candidates, Filter, Handle, Hits, NO_ID, RaysAndHits, Valid};

use super::{Peer, Rays, Work};
use crate::{Pass, Segment};

/// Embree's scenes of one mesh.
pub struct Embree {
    fronts: Scene,
    both_sides: Scene,
}

impl Embree {
    /// Builds the trees.
    pub fn new(triangles: &[[[f32; 3]; 3]]) -> Result<Self> {
        Ok(Self { fronts: Scene::new(triangles, Some(cull_back_faces))?, both_sides: Scene::new(triangles, None)? })
    }

    /// The fraction at which each ray first hits a front, from packets of `N`, which is 1, 4, 8 or 16.
    pub fn first_hits<const N: usize>(&self, rays: &[Segment]) -> Vec<Option<f32>> {
        let cast = |rays: &[Segment]| self.fronts.cast::<N>(rays, false, ffi::INCOHERENT).into_iter().take(rays.len());
        rays.chunks(N).flat_map(cast).collect()
    }

    fn in_packets<'a, const N: usize>(&'a self, rays: Rays<'a>, flags: u32) -> Pass<'a> {
        let scene = if rays.two_sided { &self.both_sides } else { &self.fronts };
        let hits = move |packet| black_box(scene.cast::<N>(packet, rays.any_hit, flags)).iter().flatten().count();
        Box::new(move || rays.segments.chunks(N).map(hits).sum())
    }
}

impl Peer for Embree {
    fn name(&self) -> &'static str {
        "Embree"
    }

    fn pass<'a>(&'a self, work: Work<'a>) -> Option<Pass<'a>> {
        let Work::Rays(rays) = work else { return None };
        Some(self.in_packets::<1>(rays, ffi::INCOHERENT))
    }

    fn other_passes<'a>(&'a self, work: Work<'a>) -> Vec<(&'static str, Pass<'a>)> {
        let Work::Rays(rays @ Rays { batched: true, .. }) = work else { return Vec::new() };
        vec![
            ("packets of 4", self.in_packets::<4>(rays, ffi::INCOHERENT)),
            ("packets of 8", self.in_packets::<8>(rays, ffi::INCOHERENT)),
            ("packets of 16", self.in_packets::<16>(rays, ffi::INCOHERENT)),
            ("coherent packets of 4", self.in_packets::<4>(rays, ffi::COHERENT)),
            ("coherent packets of 8", self.in_packets::<8>(rays, ffi::COHERENT)),
            ("coherent packets of 16", self.in_packets::<16>(rays, ffi::COHERENT)),
        ]
    }
}

struct Scene {
    device: Handle,
    scene: Handle,
}

impl Scene {
    fn new(triangles: &[[[f32; 3]; 3]], filter: Option<Filter>) -> Result<Self> {
        use ffi::*;
        let indices: Vec<u32> = (0..3 * triangles.len() as u32).collect();
        // SAFETY: each handle comes from the call before it. Embree answers a null handle with an error code, which is
        // read at the end, and a buffer is written only if it exists, with the size that it was made with.
        unsafe {
            let device = rtcNewDevice(c"threads=1".as_ptr());
            ensure!(!device.is_null(), "Embree does not start; build without the `embree` feature");
            let built = Self { device, scene: rtcNewScene(device) };
            let geometry = rtcNewGeometry(device, TRIANGLES);
            let corners = rtcSetNewGeometryBuffer(geometry, VERTEX_BUFFER, 0, THREE_FLOATS, 12, indices.len());
            let faces = rtcSetNewGeometryBuffer(geometry, INDEX_BUFFER, 0, THREE_UINTS, 12, triangles.len());
            ensure!(!corners.is_null() && !faces.is_null(), "Embree cannot allocate buffers for the triangles");
            ptr::copy_nonoverlapping(triangles.as_ptr(), corners.cast(), triangles.len());
            ptr::copy_nonoverlapping(indices.as_ptr(), faces.cast(), indices.len());
            rtcSetGeometryIntersectFilterFunction(geometry, filter);
            rtcSetGeometryOccludedFilterFunction(geometry, filter);
            rtcCommitGeometry(geometry);
            rtcAttachGeometry(built.scene, geometry);
            rtcReleaseGeometry(geometry);
            rtcSetSceneBuildQuality(built.scene, HIGH_QUALITY);
            rtcCommitScene(built.scene);
            let error = rtcGetDeviceError(device);
            ensure!(error == 0, "Embree refuses the triangles, with error {error}");
            Ok(built)
        }
    }

    /// Casts one to `N` rays. With `any_hit`, the fractions mean nothing.
    #[inline(always)]
    fn cast<const N: usize>(&self, rays: &[Segment], any_hit: bool, flags: u32) -> [Option<f32>; N] {
        const { assert!(matches!(N, 1 | 4 | 8 | 16)) };
        let mask = Valid::<N>(array::from_fn(|lane| -i32::from(lane < rays.len())));
        let mut packet = packet::<N>(rays);
        let null = ptr::null_mut();
        let arguments =
            &mut Arguments { flags, features: ffi::ALL_FEATURES, context: null, filter: None, callback: null };
        let valid = mask.0.as_ptr();
        let address = (&raw mut packet).cast();
        // SAFETY: the scene is committed and lives as long as `self`. The mask and the packet have the layout and
        // alignment that Embree asks for at this width, and the packet starts with its rays.
        unsafe {
            match (N, any_hit) {
                (1, false) => ffi::rtcIntersect1(self.scene, address, arguments),
                (4, false) => ffi::rtcIntersect4(valid, self.scene, address, arguments),
                (8, false) => ffi::rtcIntersect8(valid, self.scene, address, arguments),
                (_, false) => ffi::rtcIntersect16(valid, self.scene, address, arguments),
                (1, true) => ffi::rtcOccluded1(self.scene, address, arguments),
                (4, true) => ffi::rtcOccluded4(valid, self.scene, address, arguments),
                (8, true) => ffi::rtcOccluded8(valid, self.scene, address, arguments),
                (_, true) => ffi::rtcOccluded16(valid, self.scene, address, arguments),
            }
        }
        array::from_fn(|lane| {
            let far = packet.rays.far[lane];
            let is_hit = if any_hit { far < 0.0 } else { packet.hits.geometry[lane] != NO_ID };
            is_hit.then_some(far)
        })
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: these are the only references, and nothing uses them afterwards.
        unsafe {
            ffi::rtcReleaseScene(self.scene);
            ffi::rtcReleaseDevice(self.device);
        }
    }
}

#[inline(always)]
fn packet<const N: usize>(segments: &[Segment]) -> RaysAndHits<N> {
    let zeros = [0.0; N];
    let no_ids = [NO_ID; N];
    let mut packet = RaysAndHits {
        rays: ffi::Rays {
            origin: [zeros; 3],
            near: zeros,
            direction: [zeros; 3],
            time: zeros,
            far: [1.0; N],
            mask: [!0; N],
            id: [0; N],
            flags: [0; N],
        },
        hits: Hits {
            normal: [zeros; 3],
            uv: [zeros; 2],
            primitive: no_ids,
            geometry: no_ids,
            instance: no_ids,
            instance_primitive: no_ids,
        },
    };
    for (lane, segment) in (0..N).zip(segments) {
        for axis in 0..3 {
            packet.rays.origin[axis][lane] = segment.from[axis];
            packet.rays.direction[axis][lane] = segment.step()[axis];
        }
    }
    packet
}

unsafe extern "C" fn cull_back_faces(candidates: &Candidates) {
    // SAFETY: each arm has the width that Embree gave, which is never any other.
    unsafe {
        match candidates.width {
            1 => cull_lanes::<1>(candidates),
            4 => cull_lanes::<4>(candidates),
            8 => cull_lanes::<8>(candidates),
            16 => cull_lanes::<16>(candidates),
            width => unreachable!("Embree filters {width} rays at once"),
        }
    }
}

/// The width is a constant so that the loop is vectorised.
///
/// # Safety
///
/// `N` must be the width of the candidates.
#[inline(always)]
unsafe fn cull_lanes<const N: usize>(candidates: &Candidates) {
    // SAFETY: during the callback these point to `N` flags that are ours to change, and to `N` rays and hits.
    let (valid, direction, normal) = unsafe {
        (
            &mut *candidates.valid.cast::<[i32; N]>(),
            &(*candidates.rays.cast::<ffi::Rays<N>>()).direction,
            &*candidates.hits.cast::<[[f32; N]; 3]>(),
        )
    };
    for (lane, valid) in valid.iter_mut().enumerate() {
        let [x, y, z] = [0, 1, 2].map(|axis| normal[axis][lane] * direction[axis][lane]);
        *valid &= -i32::from(x + y + z < 0.0);
    }
}
