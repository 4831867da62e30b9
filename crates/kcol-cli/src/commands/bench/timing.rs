//! Timing one workload, and checking its contacts.

use std::hint::black_box;
use std::time::Instant;

use anyhow::ensure;
use kcol::{AnyMesh, Batch, Contact, Contacts, Sphere};
use serde_json::{Value, json};

const PASSES: usize = 5;

pub struct Workload {
    pub name: &'static str,
    pub spheres: Vec<Sphere>,
    pub group: usize,
}

impl Workload {
    /// Times `mesh`. With a `reference`, it times that too and checks that the two agree.
    pub fn time(&self, mesh: &dyn AnyMesh, reference: Option<&Reference<'_>>) -> anyhow::Result<Timing> {
        let Self { name, ref spheres, group } = *self;
        let previous: Vec<_> = spheres.iter().map(|sphere| sphere.center).collect();
        let first = |count: usize| Batch::moving(&spheres[..count], &previous[..count]).groups_of(group);
        let mut contacts = Contacts::new();
        let mut ns = f64::INFINITY;
        for _ in 0..PASSES {
            let (pass_ns, outcome) = timed(spheres.len(), || mesh.try_batch(first(spheres.len()), &mut contacts));
            outcome?;
            ns = ns.min(pass_ns);
        }

        let mut reference_ns = None;
        if let Some(reference) = reference {
            let count = reference.max_spheres.clamp(1, spheres.len());
            let (ns, expected) = timed(count, || (reference.contacts)(first(count)));
            let differs = expected.iter().zip(contacts.iter()).position(|(expected, actual)| expected != actual);
            ensure!(differs.is_none(), "the slow twin disagrees at {name} sphere {differs:?}; this is a bug in kcol");
            reference_ns = Some(ns);
        }
        let hash = hash(contacts.iter());
        Ok(Timing { name, spheres: spheres.len(), group, contacts: contacts.all().len(), hash, ns, reference_ns })
    }
}

/// The plain slow implementation of a mesh's queries. The output calls it the slow twin.
pub struct Reference<'a> {
    pub contacts: &'a (dyn Fn(Batch<'_>) -> Vec<Vec<Contact>> + Sync),
    /// It is run on only this many spheres of a workload.
    pub max_spheres: usize,
}

/// The nanoseconds that `work` takes for each of `spheres`, and its result.
fn timed<T>(spheres: usize, work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64() * 1e9 / spheres as f64, result)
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
    pub reference_ns: Option<f64>,
}

impl Timing {
    pub fn json(&self) -> Value {
        let rounded = |ns: f64| (ns * 100.0).round() / 100.0;
        json!({
            "workload": self.name,
            "spheres": self.spheres,
            "group": self.group,
            "ns_per_sphere": rounded(self.ns),
            "twin_ns_per_sphere": self.reference_ns.map(rounded),
            "contacts": self.contacts,
            "hash": format!("{:016x}", self.hash),
        })
    }
}
