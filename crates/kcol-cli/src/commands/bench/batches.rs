//! Timing one batch.

use kcol::{AnyMesh, Batch, Contact, Contacts};
use kcol_scenes::workload::Moves;
use serde_json::{Value, json};

use super::{PASSES, rounded, timed};

pub struct Workload<'a> {
    pub name: &'static str,
    pub moves: &'a Moves,
    pub group: usize,
}

impl Workload<'_> {
    pub fn time(&self, mesh: &dyn AnyMesh) -> kcol::Result<Timing> {
        let Self { name, moves: Moves { spheres, previous }, group } = *self;
        let batch = Batch::moving(spheres, previous).groups_of(group);
        let mut contacts = Contacts::new();
        let mut ns = f64::INFINITY;
        for _ in 0..PASSES {
            let (pass_ns, outcome) = timed(spheres.len(), || mesh.try_batch(batch, &mut contacts));
            outcome?;
            ns = ns.min(pass_ns);
        }
        let hash = hash(contacts.iter());
        Ok(Timing { name, spheres: spheres.len(), group, contacts: contacts.all().len(), hash, ns })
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

pub struct Timing {
    pub name: &'static str,
    pub spheres: usize,
    pub group: usize,
    pub contacts: usize,
    pub hash: u64,
    pub ns: f64,
}

impl Timing {
    pub fn json(&self) -> Value {
        json!({
            "workload": self.name,
            "spheres": self.spheres,
            "group": self.group,
            "ns_per_sphere": rounded(self.ns),
            "contacts": self.contacts,
            "hash": format!("{:016x}", self.hash),
        })
    }
}
