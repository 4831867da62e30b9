//! Timing one batch.

use kcol::{AnyMesh, Contact, Contacts};
use kcol_scenes::workload::Moves;
use serde::Serialize;

use super::best_time;

#[derive(Serialize)]
pub struct Timing {
    pub workload: &'static str,
    pub spheres: usize,
    pub group: usize,
    pub ns_per_sphere: f64,
    pub contacts: usize,
    pub hash: String,
}

impl Timing {
    pub fn measure(mesh: &dyn AnyMesh, workload: &'static str, moves: &Moves, group: usize) -> kcol::Result<Self> {
        let batch = moves.batch().groups_of(group);
        let mut contacts = Contacts::new();
        mesh.try_batch(batch, &mut contacts)?;
        let (ns_per_sphere, ()) = best_time(batch.len(), || mesh.batch(batch, &mut contacts));
        let hash = format!("{:016x}", hash(contacts.iter()));
        Ok(Self { workload, spheres: batch.len(), group, ns_per_sphere, contacts: contacts.all().len(), hash })
    }
}

/// FNV-1a over each contact's query, prism and depth, as little-endian 32-bit words.
fn hash<'a>(contacts: impl Iterator<Item = &'a [Contact]>) -> u64 {
    let words = (0..).zip(contacts).flat_map(|(query, contacts)| {
        contacts.iter().flat_map(move |contact| [query, contact.prism, contact.depth.to_bits()])
    });
    words
        .flat_map(u32::to_le_bytes)
        .fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}
