//! The game's rules as plain loops, with no grid and no vectors, that every fast path must equal to the bit.

use kcol_bvh::Pairs;
use kcol_core::{Mask, Sphere};
use kcol_narrow::game::is_inside;
use kcol_pipeline::reference::try_each;
use kcol_pipeline::{Batch, Contact, ContactMode, Query};

use crate::GameMesh;
use crate::mesh::CAPACITY;

/// Each sphere's contacts: with the prisms of one leaf, or of a group's cache.
pub fn game_contacts(mesh: &GameMesh, batch: Batch<'_>) -> Vec<Vec<Contact>> {
    let queries: Vec<Query> = batch.queries().collect();
    let mut contacts = Vec::new();
    for group in queries.chunks(batch.group_size().unwrap_or(1)) {
        let fill = batch.group_size().and_then(|_| mesh.fill_for(Batch::each(group)));
        let cache = fill.map(|(bound, mask)| (bound, game_cache(mesh, bound, mask)));
        contacts.extend(group.iter().map(|&query| match &cache {
            Some((bound, cached)) if is_inside(query.sphere, *bound) => try_each(mesh, query, cached.iter().copied()),
            _ => try_each(mesh, query, listed(mesh, query.sphere)),
        }));
    }
    contacts
}

/// The prisms that [`GameMesh::fill_cache`] keeps.
pub fn game_cache(mesh: &GameMesh, bound: Sphere, mask: Mask) -> Vec<u32> {
    let mut cached = Vec::new();
    if !bound.is_valid() || bound.radius > mesh.store.rules.max_radius {
        return cached;
    }
    for prism in listed(mesh, bound) {
        let overlaps = mesh.store.contact(mesh.sphere_rules(), prism, bound, ContactMode::Overlap, mask).is_some();
        if overlaps && cached.len() < CAPACITY && !cached.contains(&prism) {
            cached.push(prism);
        }
    }
    cached
}

/// What [`GameMesh::group`] gives after a fill with this bound and mask.
pub fn game_group(mesh: &GameMesh, batch: Batch<'_>, bound: Sphere, mask: Mask) -> Vec<Vec<Contact>> {
    let cached = game_cache(mesh, bound, mask);
    let candidates =
        |sphere| if cached.is_empty() || is_inside(sphere, bound) { cached.clone() } else { listed(mesh, sphere) };
    batch.queries().map(|query| try_each(mesh, query, candidates(query.sphere))).collect()
}

/// The prisms that the file's octree lists for a sphere.
fn listed(mesh: &GameMesh, sphere: Sphere) -> Vec<u32> {
    let mut pairs = Pairs::default();
    mesh.octrees.list(0, sphere, &mut Vec::new(), &mut pairs);
    pairs.prisms().to_vec()
}
