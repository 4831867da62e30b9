//! Rays and sweeps.

use std::mem::MaybeUninit;

use kcol::{Cast, Error, Hit, Mask, Result, Sphere};
use kcol_core::scratch;

use crate::geometry::{KcolSphere, KcolVec3};
use crate::mesh::KcolMesh;
use crate::pointers::{input_array, output_array, required};
use crate::status::{KcolStatus, guard};

/// The cast hits the backs of faces too.
pub const KCOL_CAST_TWO_SIDED: u32 = 1;
/// The cast has no mask, and so meets the mesh's solid types, as casts do by default in every other language.
pub const KCOL_CAST_SOLID: u32 = 2;

/// A sphere that moves in a straight line. With a radius of 0 it is a ray.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct KcolCast {
    /// The sphere at the start.
    pub sphere: KcolSphere,
    /// Where its centre ends.
    pub to: KcolVec3,
    /// The types that it meets. UINT32_MAX is all of them, triggers included. KCOL_CAST_SOLID overrules it.
    pub mask: u32,
    /// Any of the KCOL_CAST flags.
    pub flags: u32,
}

/// Where a cast first meets a mesh.
#[derive(Default)]
#[repr(C)]
pub struct KcolHit {
    /// Whether it met anything. If not, the other fields are zero.
    pub found: bool,
    pub attribute: u16,
    /// The prism's index, from 0.
    pub prism: u32,
    /// The fraction of the way at which they meet, from 0 to 1.
    pub t: f32,
    /// The point touched.
    pub point: KcolVec3,
    /// The direction from that point to the sphere's centre. For a ray, it is the normal of the side that was hit.
    pub normal: KcolVec3,
}

/// Casts are converted and answered this many at a time, so that the scratch stays small.
const CHUNK_LEN: usize = 1024;

#[derive(Default)]
struct Scratch {
    casts: Vec<Cast>,
    hits: Vec<Option<Hit>>,
}

/// Writes the first hit of each of `count` casts to `hits`, which has room for `count`. Many at once are faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_mesh_cast(
    mesh: Option<&KcolMesh>,
    casts: *const KcolCast,
    count: usize,
    hits: *mut KcolHit,
) -> KcolStatus {
    guard(|| {
        // SAFETY: the header asks for `count` casts.
        let casts = unsafe { input_array(casts, count, "casts") }?;
        // SAFETY: the header asks for room for `count` hits.
        let hits = unsafe { output_array(hits, count, "hits") }?;
        find_hits(&required(mesh, "mesh")?.0, casts, hits)
    })
}

fn find_hits(mesh: &kcol::Mesh, casts: &[KcolCast], output: &mut [MaybeUninit<KcolHit>]) -> Result<()> {
    if let [cast] = casts {
        output[0].write(convert_hit(mesh.cast(convert_cast(cast, 0)?)));
        return Ok(());
    }
    let scratch = &mut *scratch!(Scratch);
    for (first, chunk) in (0..).step_by(CHUNK_LEN).zip(casts.chunks(CHUNK_LEN)) {
        scratch.casts.clear();
        for (index, cast) in (first..).zip(chunk) {
            scratch.casts.push(convert_cast(cast, index)?);
        }
        kcol::on_this_thread(|| mesh.cast_batch(&scratch.casts, &mut scratch.hits));
        for (slot, &hit) in output[first..].iter_mut().zip(&scratch.hits) {
            slot.write(convert_hit(hit));
        }
    }
    Ok(())
}

fn convert_cast(cast: &KcolCast, index: usize) -> Result<Cast> {
    let KcolCast { sphere, to, mask, flags } = *cast;
    if flags & !(KCOL_CAST_TWO_SIDED | KCOL_CAST_SOLID) != 0 {
        return Err(Error::bad_input(format!("cast {index} has the flags {flags:#x}; give only KCOL_CAST flags")));
    }
    let cast = Cast::sweep(Sphere::from(sphere), to);
    let cast = if flags & KCOL_CAST_SOLID == 0 { cast.mask(Mask(mask)) } else { cast };
    Ok(if flags & KCOL_CAST_TWO_SIDED == 0 { cast } else { cast.two_sided() })
}

fn convert_hit(hit: Option<Hit>) -> KcolHit {
    hit.map_or_else(KcolHit::default, |hit| KcolHit {
        found: true,
        attribute: hit.attribute,
        prism: hit.prism,
        t: hit.t,
        point: hit.point.into(),
        normal: hit.normal.into(),
    })
}
