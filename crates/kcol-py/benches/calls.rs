//! The Rust side of `calls.py`, which runs it with a course and a file of karts.
//!
//! For each kind of call that it reads from standard input, it makes one pass over the karts, and prints the
//! nanoseconds for a call and the number of contacts or hits.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs, io};

use kcol::game::{Check, Course};
use kcol::{AnyMesh, Batch, Cast, Contacts, GameMesh, Mask, Mesh, Query, Sphere};

const KART_SPHERES: usize = 20;

struct Kart {
    spheres: [Sphere; KART_SPHERES],
    previous: [[f32; 3]; KART_SPHERES],
    /// Where casts from the first sphere end.
    end: [f32; 3],
}

fn read_karts(path: &str) -> io::Result<Vec<Kart>> {
    let numbers: Vec<f32> = fs::read(path)?.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let karts = numbers.as_chunks::<{ KART_SPHERES * 7 + 3 }>().0.iter().map(|numbers| {
        let (spheres, points) = numbers.split_at(KART_SPHERES * 4);
        let spheres: &[Sphere] = bytemuck::cast_slice(spheres);
        let points: &[[f32; 3]] = bytemuck::cast_slice(points);
        Kart {
            spheres: std::array::from_fn(|index| spheres[index]),
            previous: std::array::from_fn(|index| points[index]),
            end: points[KART_SPHERES],
        }
    });
    Ok(karts.collect())
}

fn time(karts: &[Kart], mut call: impl FnMut(&Kart) -> usize) {
    let start = Instant::now();
    let count: usize = karts.iter().map(|kart| call(black_box(kart))).sum();
    println!("{} {count}", start.elapsed().as_nanos() / karts.len() as u128);
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [course, karts] = &arguments[..] else {
        eprintln!("this is one side of a comparison; run crates/kcol-py/benches/calls.py");
        return Ok(());
    };
    let mesh = Mesh::open(course)?;
    let game = Arc::new(GameMesh::open(course)?);
    let mut course = Course::new(Arc::clone(&game));
    let karts = &read_karts(karts)?;
    let contacts = &mut Contacts::new();
    let sweep = |kart: &Kart| Cast::sweep(kart.spheres[0], kart.end);
    let ray = |kart: &Kart| Cast::ray(kart.spheres[0].center, kart.end);
    for line in io::stdin().lines() {
        let line = line?;
        let rules: &dyn AnyMesh = if line.ends_with(", game") { &*game } else { &mesh };
        match line.trim_end_matches(", game") {
            "sphere" => {
                time(karts, |kart| rules.contacts(Query::moving(kart.spheres[0], kart.previous[0]), contacts).len())
            }
            "kart" => time(karts, |kart| {
                rules.batch(Batch::moving(&kart.spheres, &kart.previous).groups_of(KART_SPHERES), contacts);
                contacts.all().len()
            }),
            "ray" => time(karts, |kart| black_box(mesh.cast(ray(kart))).is_some().into()),
            "sweep" => time(karts, |kart| black_box(mesh.cast(sweep(kart))).is_some().into()),
            "slide" => time(karts, |kart| black_box(mesh.slide(sweep(kart))).grounded.into()),
            "check" => time(karts, |kart| {
                let check = Check::full(kart.spheres[0]).previous(kart.previous[0]).mask(Mask::KART).logged();
                black_box(course.check(check)).is_some().into()
            }),
            other => return Err(format!("`{other}` is no kind of call").into()),
        }
    }
    Ok(())
}
