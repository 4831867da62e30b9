//! What the reference implementations of both rule sets share. It is for kcol's own tests and benchmarks.

use fearless_simd::Level;

use crate::{Collider, Contact, Query};

/// A query's contacts with `prisms`, from trying each in turn.
pub fn try_each(mesh: &impl Collider, query: Query, prisms: impl IntoIterator<Item = u32>) -> Vec<Contact> {
    if !query.mode.is_valid_for(query.sphere) {
        return Vec::new();
    }
    let contact = |prism| mesh.store().contact(mesh.store().rules, prism, query.sphere, query.mode, query.mask);
    prisms.into_iter().filter_map(contact).collect()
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
    pub fn mesh<M: Collider>(self, mut mesh: M) -> M {
        mesh.store_mut().level = self.level;
        mesh
    }
}
