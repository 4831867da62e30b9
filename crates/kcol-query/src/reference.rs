//! The slow twins: plain loops, with no tree and no vectors, that every fast path must equal to the bit.
//!
//! They are for kcol's own tests and benchmarks, and are no part of its API.

use fearless_simd::Level;
use kcol_math::{Aabb, Pairs, Vec3};
use kcol_narrow::game::is_inside;
use kcol_narrow::{ContactMode, Spheres, V3};

use crate::game::cache::CAPACITY;
use crate::game::look_up::SPARE_RADIUS;
use crate::pipeline::Engine;
use crate::{Batch, Cast, Contact, GameMesh, Hit, Mask, Mesh, Sphere};

/// Each sphere's contacts, from trying every prism in turn.
pub fn contacts(mesh: &Mesh, batch: Batch<'_>) -> Vec<Vec<Contact>> {
    let every_prism = 0..mesh.prism_count() as u32;
    (0..batch.spheres.len())
        .map(|index| try_each(mesh, batch.spheres, index, batch.mask, every_prism.clone()))
        .collect()
}

/// Each sphere's contacts under the game's rules: the prisms of one leaf, or of a group's cache, one by one.
pub fn game_contacts(mesh: &GameMesh, batch: Batch<'_>) -> Vec<Vec<Contact>> {
    let listed = |sphere: Sphere| {
        let mut pairs = Pairs::default();
        mesh.leaves.list(0, sphere, &mut Vec::new(), &mut pairs);
        pairs.prisms().to_vec()
    };
    let mut contacts = Vec::new();
    for first in (0..batch.spheres.len()).step_by(batch.group_size) {
        let group = batch.spheres.slice(first..batch.spheres.len().min(first.saturating_add(batch.group_size)));
        let bound = bound_of(group).filter(|&bound| batch.group_size > 1 && mesh.serves_group(bound));
        let cache = bound.map(|bound| {
            let filling = Spheres { spheres: &[bound], rule: ContactMode::Overlap };
            let overlapped = try_each(mesh, filling, 0, batch.mask, listed(bound));
            (bound, overlapped.iter().map(|contact| contact.prism).take(CAPACITY).collect::<Vec<_>>())
        });
        contacts.extend(group.spheres.iter().enumerate().map(|(index, &sphere)| match &cache {
            Some((bound, cached)) if is_inside(sphere, *bound) => {
                try_each(mesh, group, index, batch.mask, cached.iter().copied())
            }
            _ => try_each(mesh, group, index, batch.mask, listed(sphere)),
        }));
    }
    contacts
}

/// The first hit, from trying every triangle in turn.
pub fn cast(mesh: &Mesh, cast: Cast) -> Option<Hit> {
    let path = cast.path()?;
    let wanted = (0..mesh.prism_count() as u32).filter(|&prism| mesh.store.has_type(prism, cast.types().0));
    let hits = wanted.filter_map(|prism| Some((path.first_hit(&mesh.frame(prism)?)?, prism)));
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(t, prism)| mesh.describe_hit(&path, t, prism))
}

fn try_each<E: Engine>(
    engine: &E,
    spheres: Spheres<'_>,
    index: usize,
    mask: Mask,
    prisms: impl IntoIterator<Item = u32>,
) -> Vec<Contact> {
    let Some((sphere, rule)) = spheres.get(index) else { return Vec::new() };
    prisms.into_iter().filter_map(|prism| engine.store().contact(prism, sphere, rule, engine.filter(mask))).collect()
}

/// `None` if a member is invalid.
fn bound_of(group: Spheres<'_>) -> Option<Sphere> {
    (0..group.len()).try_for_each(|index| group.get(index).map(drop))?;
    let middle = Aabb::of_points(group.spheres.iter().map(|sphere| Vec3::from(sphere.center))).center().to_array();
    let reaches =
        group.spheres.iter().map(|sphere| (V3::from(sphere.center) - V3::from(middle)).length() + sphere.radius);
    Some(Sphere::new(middle, reaches.fold(0.0, f32::max) + SPARE_RADIUS))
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
