//! Contacts, under both rule sets.

use std::mem::MaybeUninit;

use kcol::{AnyMesh, Batch, Contacts, Error, Feature, Mask, Query, Result};
use kcol_core::scratch;

use crate::geometry::{KcolSphere, KcolVec3};
use crate::mesh::{KcolGameMesh, KcolMesh};
use crate::pointers::{input_array, output_array, required};
use crate::status::{KcolStatus, guard};

/// The contact rule that finds everything that a sphere touches.
pub const KCOL_RULE_OVERLAP: u32 = 0;
/// The contact rule that pushes out a sphere with no previous centre.
pub const KCOL_RULE_STILL: u32 = 1;
/// The contact rule that pushes out a sphere from frame to frame.
pub const KCOL_RULE_MOVING: u32 = 2;

/// The centre is in front of, or behind, the triangle itself.
pub const KCOL_FEATURE_FACE: u8 = 0;
/// The nearest point is on an edge.
pub const KCOL_FEATURE_EDGE: u8 = 1;
/// The nearest point is a corner.
pub const KCOL_FEATURE_CORNER: u8 = 2;

/// A sphere whose contacts are wanted.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct KcolQuery {
    pub sphere: KcolSphere,
    /// The previous centre, for KCOL_RULE_MOVING.
    pub previous: KcolVec3,
    /// The types that it meets. UINT32_MAX is all of them.
    pub mask: u32,
    /// One of the KCOL_RULE constants.
    pub rule: u32,
}

/// A sphere touching one prism.
#[repr(C)]
pub struct KcolContact {
    /// The query's index.
    pub query: usize,
    /// The prism's index, from 0.
    pub prism: u32,
    /// How far the sphere must move along the normal to come free.
    pub depth: f32,
    /// The face's normal, at an edge or corner too.
    pub normal: KcolVec3,
    pub attribute: u16,
    /// One of the KCOL_FEATURE constants.
    pub feature: u8,
}

/// Queries are converted and answered this many at a time, so that the scratch stays small.
const CHUNK_LEN: usize = 1024;

#[derive(Default)]
struct Scratch {
    queries: Vec<Query>,
    contacts: Contacts,
}

/// Finds what each of `count` spheres touches, in order of query and then of prism. Many at once are faster.
///
/// `*total` gets the number of contacts. If that is more than `capacity`, only the first `capacity` are written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_mesh_contacts(
    mesh: Option<&KcolMesh>,
    queries: *const KcolQuery,
    count: usize,
    contacts: *mut KcolContact,
    capacity: usize,
    total: Option<&mut MaybeUninit<usize>>,
) -> KcolStatus {
    guard(|| {
        // SAFETY: the header asks for `count` queries.
        let queries = unsafe { input_array(queries, count, "queries") }?;
        // SAFETY: the header asks for room for `capacity` contacts.
        let contacts = unsafe { output_array(contacts, capacity, "contacts") }?;
        required(total, "total")?.write(find_contacts(&required(mesh, "mesh")?.0, queries, contacts)?);
        Ok(())
    })
}

/// As kcol_mesh_contacts, under the game's rules. Each sphere's contacts are in the game's order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_game_mesh_contacts(
    mesh: Option<&KcolGameMesh>,
    queries: *const KcolQuery,
    count: usize,
    contacts: *mut KcolContact,
    capacity: usize,
    total: Option<&mut MaybeUninit<usize>>,
) -> KcolStatus {
    guard(|| {
        // SAFETY: the header asks for `count` queries.
        let queries = unsafe { input_array(queries, count, "queries") }?;
        // SAFETY: the header asks for room for `capacity` contacts.
        let contacts = unsafe { output_array(contacts, capacity, "contacts") }?;
        required(total, "total")?.write(find_contacts(&*required(mesh, "mesh")?.0, queries, contacts)?);
        Ok(())
    })
}

/// Writes as many contacts as fit, and returns how many there are.
fn find_contacts(mesh: &impl AnyMesh, queries: &[KcolQuery], output: &mut [MaybeUninit<KcolContact>]) -> Result<usize> {
    let scratch = &mut *scratch!(Scratch);
    let mut total = 0;
    for (first, chunk) in (0..).step_by(CHUNK_LEN).zip(queries.chunks(CHUNK_LEN)) {
        scratch.queries.clear();
        for (index, query) in (first..).zip(chunk) {
            scratch.queries.push(convert_query(query, index)?);
        }
        if let [query] = scratch.queries[..] {
            mesh.contacts(query, &mut scratch.contacts);
        } else {
            kcol::on_this_thread(|| mesh.try_batch(Batch::each(&scratch.queries), &mut scratch.contacts))?;
        }
        for (query, contacts) in (first..).zip(scratch.contacts.iter()) {
            let room = output.get_mut(total..).unwrap_or_default();
            for (slot, contact) in room.iter_mut().zip(contacts) {
                slot.write(convert_contact(contact, query));
            }
            total += contacts.len();
        }
    }
    Ok(total)
}

fn convert_query(query: &KcolQuery, index: usize) -> Result<Query> {
    let sphere = query.sphere.into();
    let unmasked = match query.rule {
        KCOL_RULE_OVERLAP => Query::overlap(sphere),
        KCOL_RULE_STILL => Query::still(sphere),
        KCOL_RULE_MOVING => Query::moving(sphere, query.previous),
        rule => return Err(Error::bad_input(format!("query {index} has the rule {rule}; give a KCOL_RULE constant"))),
    };
    Ok(unmasked.mask(Mask(query.mask)))
}

fn convert_contact(contact: &kcol::Contact, query: usize) -> KcolContact {
    let feature = match contact.feature {
        Feature::Face => KCOL_FEATURE_FACE,
        Feature::Edge => KCOL_FEATURE_EDGE,
        Feature::Corner => KCOL_FEATURE_CORNER,
    };
    KcolContact {
        query,
        prism: contact.prism,
        depth: contact.depth,
        normal: contact.normal.into(),
        attribute: contact.attribute,
        feature,
    }
}
