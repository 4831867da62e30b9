//! Reference implementations: plain loops, with no BVH and no vectors, that every fast path must equal to the bit.
//!
//! They are for kcol's own tests and benchmarks, and are no part of its API.

use fearless_simd::Level;
use kcol_bvh::Pairs;
use kcol_core::{Aabb, Vec3};
use kcol_mover::{Mover, Obstacle, Region, Scene};
use kcol_narrow::game::is_inside;
use kcol_narrow::{ContactMode, V3};

use crate::game::cache::CAPACITY;
use crate::game::candidates::BOUND_PADDING;
use crate::pipeline::Collider;
use crate::slide::Selection;
use crate::{Batch, Cast, Contact, GameMesh, Hit, Mask, Mesh, Query, Slide, Sphere};

/// Each sphere's contacts, from trying every prism in turn.
pub fn contacts(mesh: &Mesh, batch: Batch<'_>) -> Vec<Vec<Contact>> {
    (0..batch.len()).map(|index| try_each(mesh, batch.query(index), 0..mesh.prism_count() as u32)).collect()
}

/// Each sphere's contacts under the game's rules: the prisms of one leaf, or of a group's cache, one by one.
pub fn game_contacts(mesh: &GameMesh, batch: Batch<'_>) -> Vec<Vec<Contact>> {
    let queries: Vec<Query> = (0..batch.len()).map(|index| batch.query(index)).collect();
    let mut contacts = Vec::new();
    for group in queries.chunks(batch.group_size().unwrap_or(1)) {
        let bound = bound_of(group).filter(|&bound| {
            batch.group_size().is_some() && bound.is_valid() && bound.radius <= mesh.max_group_radius()
        });
        let cache = bound.map(|bound| (bound, game_cache(mesh, bound, group[0].mask)));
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
        let overlaps =
            mesh.store.contact(mesh.sphere_rules(), prism, bound, ContactMode::Overlap, mesh.filter(mask)).is_some();
        if overlaps && cached.len() < CAPACITY && !cached.contains(&prism) {
            cached.push(prism);
        }
    }
    cached
}

/// What [`GameMesh::group`] gives after a fill with this bound and mask.
pub fn game_group(mesh: &GameMesh, batch: Batch<'_>, bound: Sphere, mask: Mask) -> Vec<Vec<Contact>> {
    let cached = game_cache(mesh, bound, mask);
    let is_filled = bound.is_valid() && bound.radius <= mesh.store.rules.max_radius;
    let candidates = |sphere| if is_filled && is_inside(sphere, bound) { cached.clone() } else { listed(mesh, sphere) };
    (0..batch.len())
        .map(|index| batch.query(index))
        .map(|query| try_each(mesh, query, candidates(query.sphere)))
        .collect()
}

/// The prisms that the file's octree lists for a sphere.
fn listed(mesh: &GameMesh, sphere: Sphere) -> Vec<u32> {
    let mut pairs = Pairs::default();
    mesh.octrees.list(0, sphere, &mut Vec::new(), &mut pairs);
    pairs.prisms().to_vec()
}

/// The first hit, from trying every triangle in turn.
pub fn cast(mesh: &Mesh, cast: Cast) -> Option<Hit> {
    cast_all(mesh, cast).first().copied()
}

/// Every hit in order, from trying every triangle in turn.
pub fn cast_all(mesh: &Mesh, cast: Cast) -> Vec<Hit> {
    let Some(path) = mesh.path_of(&cast) else { return Vec::new() };
    let wanted = (0..mesh.prism_count() as u32).filter(|&prism| mesh.store.has_type(prism, cast.types().0));
    let mut hits: Vec<_> =
        wanted.filter_map(|prism| Some((path.first_hit(&mesh.local_triangle(prism)?)?, prism))).collect();
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    hits.into_iter().map(|(t, prism)| mesh.describe_hit(&cast, &path, t, prism)).collect()
}

fn try_each(mesh: &impl Collider, query: Query, prisms: impl IntoIterator<Item = u32>) -> Vec<Contact> {
    if !query.mode.is_valid_for(query.sphere) {
        return Vec::new();
    }
    let contact =
        |prism| mesh.store().contact(mesh.store().rules, prism, query.sphere, query.mode, mesh.filter(query.mask));
    prisms.into_iter().filter_map(contact).collect()
}

/// A group's bounding sphere, or `None` if a member is invalid.
fn bound_of(group: &[Query]) -> Option<Sphere> {
    let center = Aabb::of_points(group.iter().map(|query| Vec3::from(query.sphere.center))).center().to_array();
    let farthest = |query: &Query| (V3::from(query.sphere.center) - V3::from(center)).length() + query.sphere.radius;
    let radius = group.iter().map(farthest).fold(0.0, f32::max) + BOUND_PADDING;
    group.iter().all(|query| query.mode.is_valid_for(query.sphere)).then(|| Sphere::new(center, radius))
}

/// A slide whose mover is handed every triangle.
pub fn slide(mesh: &Mesh, cast: Cast) -> Slide {
    struct Everything<'a>(&'a Mesh, Selection);

    impl Scene for Everything<'_> {
        fn gather(&mut self, _: &Region, obstacles: &mut Vec<Obstacle>) {
            self.0.faces().for_each(|face| self.0.add_obstacle(face.prism, self.1, |corner| corner, obstacles));
        }
    }

    mesh.slide_in(&mut Mover::default(), &mut Everything(mesh, Selection::for_slide(cast, mesh.surfaces())), cast)
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    /// Such as `avx2` or `neon`.
    pub name: &'static str,
    level: Level,
}

impl InstructionSet {
    /// Every one that kcol can use here. The first is the one that it does use.
    pub fn all() -> Vec<Self> {
        // Unused where the only instruction set is the fallback.
        #[allow(unused_imports)]
        use fearless_simd::Simd;
        let best = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", best.as_avx512().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", best.as_avx2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse4.2", best.as_sse4_2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse2", best.as_sse2().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("neon", best.as_neon().map(Simd::level)),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            ("simd128", best.as_wasm_simd128().map(Simd::level)),
            ("none", best.is_fallback().then_some(best)),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// The same mesh, running on this instruction set.
    pub fn mesh(self, mut mesh: Mesh) -> Mesh {
        mesh.store.level = self.level;
        mesh
    }

    /// The same mesh, running on this instruction set.
    pub fn game_mesh(self, mut mesh: GameMesh) -> GameMesh {
        mesh.store.level = self.level;
        mesh
    }
}
