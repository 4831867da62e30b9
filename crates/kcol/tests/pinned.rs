//! Hashes of the answers on the demo course, so that one changed bit fails a test. `data/pinned.tsv` holds them.
//!
//! The inputs and the hash are easy to repeat in another language. The generator is xorshift32, every sum and product
//! is rounded to `f32`, and the hash is FNV-1a over little-endian 32-bit words.

use std::array::from_fn;
use std::path::Path;

use kcol::author::{self, BuildOptions};
use kcol::reference::InstructionSet;
use kcol::{Batch, Cast, Contact, Contacts, GameCache, GameMesh, Hit, Mask, Mesh, PrismCache, Query, Source, Sphere};

const GROUPS: usize = 512;
const GROUP_SIZE: usize = 8;

/// The subject's name, whether its spheres are shrunk to points, its rule and its mask.
const CONTACT_CASES: [(&str, bool, Rule, Mask); 7] = [
    ("overlap", false, Rule::Overlap, Mask::ALL),
    ("still", false, Rule::Still, Mask::ALL),
    ("moving", false, Rule::Moving, Mask::ALL),
    ("still-points", true, Rule::Still, Mask::ALL),
    ("moving-points", true, Rule::Moving, Mask::ALL),
    ("still-walls", false, Rule::Still, Mask::WALL),
    ("moving-floors", false, Rule::Moving, Mask::FLOOR),
];

#[derive(Clone, Copy)]
enum Rule {
    Overlap,
    Still,
    Moving,
}

struct Xorshift32(u32);

impl Xorshift32 {
    fn next(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    /// From 0 to 1. Its 24 bits are exact in an `f32`.
    fn unit(&mut self) -> f32 {
        (self.next() >> 8) as f32 / 16_777_216.0
    }

    /// A point in the cube of side `size` around `center`.
    fn near(&mut self, center: [f32; 3], size: f32) -> [f32; 3] {
        center.map(|coordinate| coordinate + (self.unit() - 0.5) * size)
    }

    fn between(&mut self, from: [f32; 3], to: [f32; 3]) -> [f32; 3] {
        let t = self.unit();
        from_fn(|axis| from[axis] + (to[axis] - from[axis]) * t)
    }
}

/// Groups of spheres around a corner, a point on an edge and a point on a face, in turn.
struct Inputs {
    spheres: Vec<Sphere>,
    points: Vec<Sphere>,
    previous: Vec<[f32; 3]>,
    /// Where a cast from each sphere ends.
    targets: Vec<[f32; 3]>,
    /// What the game's cache is filled for, for each group. Some members stick out of it.
    bounds: Vec<Sphere>,
}

impl Inputs {
    fn on(mesh: &Mesh) -> Self {
        let mut rng = Xorshift32(0x6B63_6F6C);
        let mut inputs = Self { spheres: vec![], points: vec![], previous: vec![], targets: vec![], bounds: vec![] };
        for group in 0..GROUPS {
            let [corner, b, c] = mesh.face(rng.next() % mesh.prism_count() as u32).unwrap().corners;
            let on_edge = rng.between(corner, b);
            let on_face = rng.between(on_edge, c);
            let anchor = [corner, on_edge, on_face][group % 3];
            // Some spheres exceed the file's radius of 250, and some casts cross much of the course.
            let max_radius = if group % 16 == 0 { 400.0 } else { 100.0 };
            let cast_range = if group % 4 == 0 { 32_000.0 } else { 1000.0 };
            inputs.bounds.push(Sphere::new(anchor, 200.0));
            for _ in 0..GROUP_SIZE {
                let center = rng.near(anchor, 160.0);
                inputs.spheres.push(Sphere::new(center, rng.unit() * max_radius));
                inputs.points.push(Sphere::new(center, 0.0));
                inputs.previous.push(rng.near(center, 200.0));
                inputs.targets.push(rng.near(center, cast_range));
            }
        }
        inputs
    }

    fn groups(&self, are_points: bool, rule: Rule, mask: Mask, size: usize) -> impl Iterator<Item = Batch<'_>> {
        let spheres = if are_points { &self.points } else { &self.spheres };
        spheres.chunks(size).zip(self.previous.chunks(size)).map(move |(spheres, previous)| match rule {
            Rule::Overlap => Batch::overlap(spheres).mask(mask),
            Rule::Still => Batch::still(spheres).mask(mask),
            Rule::Moving => Batch::moving(spheres, previous).mask(mask),
        })
    }

    fn batch(&self, are_points: bool, rule: Rule, mask: Mask) -> Batch<'_> {
        self.groups(are_points, rule, mask, self.spheres.len()).next().unwrap()
    }

    fn queries(&self, are_points: bool, rule: Rule, mask: Mask) -> impl Iterator<Item = Query> {
        let spheres = if are_points { &self.points } else { &self.spheres };
        spheres.iter().zip(&self.previous).map(move |(&sphere, &previous)| match rule {
            Rule::Overlap => Query::overlap(sphere).mask(mask),
            Rule::Still => Query::still(sphere).mask(mask),
            Rule::Moving => Query::moving(sphere, previous).mask(mask),
        })
    }
}

fn demo(file: &str) -> Source {
    Source::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data").join(file)).unwrap()
}

/// It takes a byte at a time. Taking whole words would let two flipped sign bits cancel out.
fn fnv1a(bytes: impl IntoIterator<Item = u8>) -> u32 {
    bytes.into_iter().fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// A row of `data/pinned.tsv` without its subject: the hash, the count, and the contacts with each kind of feature.
fn row(hash: u32, count: usize, [faces, edges, corners]: [usize; 3]) -> String {
    format!("{hash:08x}\t{count}\t{faces}\t{edges}\t{corners}")
}

/// Hashes each sphere's number of contacts, and then the fields of each.
fn contacts_row(lists: impl IntoIterator<Item = impl AsRef<[Contact]>>) -> String {
    let mut words = Vec::new();
    let mut features = [0; 3];
    for list in lists {
        words.push(list.as_ref().len() as u32);
        for contact in list.as_ref() {
            words.extend([contact.prism, contact.depth.to_bits()]);
            words.extend(contact.normal.map(f32::to_bits));
            words.extend([u32::from(contact.attribute), contact.feature as u32]);
            features[contact.feature as usize] += 1;
        }
    }
    row(fnv1a(words.into_iter().flat_map(u32::to_le_bytes)), features.iter().sum(), features)
}

/// Hashes each cast's number of hits, which is 0 or 1, and then the fields of its hit.
fn hits_row(hits: &[Option<Hit>]) -> String {
    let mut words = Vec::new();
    for hit in hits {
        words.push(u32::from(hit.is_some()));
        if let Some(hit) = hit {
            words.extend([hit.prism, hit.t.to_bits()]);
            words.extend(hit.point.map(f32::to_bits));
            words.extend(hit.normal.map(f32::to_bits));
            words.push(u32::from(hit.attribute));
        }
    }
    row(fnv1a(words.into_iter().flat_map(u32::to_le_bytes)), hits.iter().flatten().count(), [0; 3])
}

#[track_caller]
fn assert_pinned(subject: &str, instruction_set: InstructionSet, found: String) {
    let table = include_str!("../../../data/pinned.tsv");
    let pinned = table.lines().find_map(|line| line.strip_prefix(subject)?.strip_prefix('\t'));
    assert_eq!(Some(found.as_str()), pinned, "{subject} on {}", instruction_set.name);
}

#[test]
fn default_contacts_are_pinned_however_they_are_asked_for() {
    let mesh = Mesh::new(&demo("demo.kcl"));
    let inputs = Inputs::on(&mesh);
    let mut contacts = Contacts::new();
    for set in InstructionSet::all() {
        let mesh = set.mesh(mesh.clone());
        for (name, are_points, rule, mask) in CONTACT_CASES {
            let subject = format!("default/{name}");
            let lone = inputs.queries(are_points, rule, mask).map(|query| mesh.contacts(query, &mut contacts).to_vec());
            assert_pinned(&subject, set, contacts_row(lone));

            let batch = inputs.batch(are_points, rule, mask);
            for batch in [batch, batch.groups_of(GROUP_SIZE)] {
                mesh.batch(batch, &mut contacts);
                assert_pinned(&subject, set, contacts_row(contacts.iter()));
            }

            let mut cache = PrismCache::new();
            let mut cached = Vec::new();
            for group in inputs.groups(are_points, rule, mask, GROUP_SIZE) {
                mesh.group(group, &mut cache, &mut contacts);
                cached.extend(contacts.iter().map(<[_]>::to_vec));
            }
            assert_pinned(&subject, set, contacts_row(cached));
        }
    }
}

/// The game's cache can change an answer, so groups have hashes of their own.
#[test]
fn game_contacts_are_pinned() {
    let source = demo("demo.kcl");
    let inputs = Inputs::on(&Mesh::new(&source));
    let mesh = GameMesh::new(&source).unwrap();
    let mut contacts = Contacts::new();
    for set in InstructionSet::all() {
        let mesh = set.mesh(mesh.clone());
        for (name, are_points, rule, mask) in CONTACT_CASES {
            let subject = format!("game/{name}");
            let lone = inputs.queries(are_points, rule, mask).map(|query| mesh.contacts(query, &mut contacts).to_vec());
            assert_pinned(&subject, set, contacts_row(lone));

            let batch = inputs.batch(are_points, rule, mask);
            mesh.batch(batch, &mut contacts);
            assert_pinned(&subject, set, contacts_row(contacts.iter()));
            kcol::on_this_thread(|| mesh.batch(batch, &mut contacts));
            assert_pinned(&subject, set, contacts_row(contacts.iter()));

            mesh.batch(batch.groups_of(GROUP_SIZE), &mut contacts);
            assert_pinned(&format!("game-groups/{name}"), set, contacts_row(contacts.iter()));

            let mut cache = GameCache::new();
            let mut cached = Vec::new();
            for (group, &bound) in inputs.groups(are_points, rule, mask, GROUP_SIZE).zip(&inputs.bounds) {
                mesh.fill_cache(&mut cache, bound, mask);
                mesh.group(group, &cache, &mut contacts);
                // An empty cache finds nothing, and the hashes have the members that stick out of one too.
                if cache.prisms().is_empty() {
                    assert!(contacts.all().is_empty());
                    mesh.batch(group, &mut contacts);
                }
                cached.extend(contacts.iter().map(<[_]>::to_vec));
            }
            assert_pinned(&format!("game-cache/{name}"), set, contacts_row(cached));
        }
    }
}

#[test]
fn casts_are_pinned_alone_and_in_batches() {
    let mesh = Mesh::new(&demo("demo.kcl"));
    let inputs = Inputs::on(&mesh);
    let mut hits = Vec::new();
    for set in InstructionSet::all() {
        let mesh = set.mesh(mesh.clone());
        for (shape, spheres) in [("rays", &inputs.points), ("sweeps", &inputs.spheres)] {
            let plain = spheres
                .iter()
                .zip(&inputs.targets)
                .map(|(&sphere, &target)| Cast::sweep(sphere, target).mask(Mask::ALL));
            let cases: [(&str, Vec<Cast>); 3] = [
                ("one-sided", plain.clone().collect()),
                ("two-sided", plain.clone().map(Cast::two_sided).collect()),
                ("walls", plain.map(|cast| cast.mask(Mask::WALL)).collect()),
            ];
            for (name, casts) in cases {
                let subject = format!("{shape}/{name}");
                let lone: Vec<_> = casts.iter().map(|&cast| mesh.cast(cast)).collect();
                assert_pinned(&subject, set, hits_row(&lone));
                mesh.cast_batch(&casts, &mut hits);
                assert_pinned(&subject, set, hits_row(&hits));
            }
        }
    }
}

#[test]
fn builds_are_pinned() {
    for file in ["demo.obj", "demo.kcl"] {
        let built = author::build(&demo(file), &BuildOptions::default()).unwrap();
        let found = row(fnv1a(built.bytes().iter().copied()), built.bytes().len(), [0; 3]);
        assert_pinned(&format!("build/{file}"), InstructionSet::all()[0], found);
    }
}
