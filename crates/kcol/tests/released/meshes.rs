//! The two kinds of mesh, and their caches.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;

use kcol::{
    Batch, Cast, Contact, Contacts, GameCache, GameMesh, Hit, Mask, Mesh, Nearest, PrismCache, Query, Response, Result,
    Settings, Slide, Source, Sphere, Surfaces,
};

// GameCache

implements!(GameCache: Clone, Debug, Default);
implements!(GameCache: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn() -> GameCache = GameCache::new;
const _: fn(&GameCache) -> &[u32] = GameCache::prisms;

// GameMesh

implements!(GameMesh: Clone, Debug);
implements!(GameMesh: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(&GameMesh, &mut GameCache, Sphere, Mask) = GameMesh::fill_cache;
const _: fn(&GameMesh, Batch<'_>, &GameCache, &mut Contacts) = GameMesh::group;
const _: fn(&Source) -> Result<GameMesh> = GameMesh::new;
const _: for<'c> fn(&GameMesh, Query, &'c mut Contacts) -> &'c [Contact] = GameMesh::contacts;
const _: fn(&GameMesh, Batch<'_>, &mut Contacts) = GameMesh::batch;
const _: fn(&GameMesh, &[Contact]) -> Response = GameMesh::response;

fn game_mesh_open(path: impl AsRef<Path>) -> Result<GameMesh> {
    GameMesh::open(path)
}

// Mesh

implements!(Mesh: Clone, Debug);
implements!(Mesh: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(&Mesh, Cast) -> Option<Hit> = Mesh::cast;
const _: fn(&Mesh, Cast) -> bool = Mesh::is_blocked;
const _: fn(&Mesh, &[Cast], &mut Vec<Option<Hit>>) = Mesh::cast_batch;
const _: fn(&Mesh, &[Cast], &mut Vec<bool>) = Mesh::is_blocked_batch;
const _: fn(&Mesh, Cast) -> Slide = Mesh::slide;
const _: fn(&Mesh, &[Cast], &mut Vec<Slide>) = Mesh::slide_batch;
const _: for<'c> fn(&Mesh, Query, &'c mut Contacts) -> &'c [Contact] = Mesh::contacts;
const _: fn(&Mesh, Batch<'_>, &mut PrismCache, &mut Contacts) = Mesh::group;
const _: fn(&Mesh, Batch<'_>, &mut Contacts) = Mesh::batch;
const _: fn(&[u8]) -> Result<Mesh> = Mesh::from_bytes;
const _: fn(&[[[f32; 3]; 3]], &[u16]) -> Result<Mesh> = Mesh::from_triangles;
const _: fn(&Source) -> Mesh = Mesh::new;
const _: fn(&Source, &Settings) -> Result<Mesh> = Mesh::with_settings;
const _: fn(&Mesh) -> usize = Mesh::prism_count;
const _: fn(&Mesh, u32) -> Option<[[f32; 3]; 3]> = Mesh::triangle;
const _: fn(&Mesh, u32) -> Option<[f32; 3]> = Mesh::normal;
const _: fn(&Mesh, u32) -> Option<u16> = Mesh::attribute;
const _: fn(&Mesh) -> Option<[[f32; 3]; 2]> = Mesh::bounds;
const _: fn(&Mesh) -> f32 = Mesh::thickness;
const _: fn(&Mesh) -> &Surfaces = Mesh::surfaces;
const _: fn(&Mesh, &[Contact]) -> Response = Mesh::response;
const _: fn(&Mesh) -> usize = Mesh::size_in_bytes;

fn mesh_nearest_on(this: &Mesh, prism: u32, position: impl Into<[f32; 3]>) -> Option<[f32; 3]> {
    Mesh::nearest_on(this, prism, position)
}

fn mesh_nearest(this: &Mesh, position: impl Into<[f32; 3]>, mask: Mask) -> Option<Nearest> {
    Mesh::nearest(this, position, mask)
}

fn mesh_open(path: impl AsRef<Path>) -> Result<Mesh> {
    Mesh::open(path)
}

// PrismCache

implements!(PrismCache: Clone, Debug, Default);
implements!(PrismCache: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn() -> PrismCache = PrismCache::new;
const _: fn(&PrismCache) -> u64 = PrismCache::hits;
const _: fn(&PrismCache) -> u64 = PrismCache::misses;

// Settings

implements!(Settings: Clone, Debug, Default, PartialEq);
implements!(Settings: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Settings) -> Option<f32> = |settings| settings.thickness;
const _: fn(Settings) -> Option<Surfaces> = |settings| settings.surfaces;
