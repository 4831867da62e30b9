//! The Rust side of `karts.py`, which runs it with a folder of arrays and a number of threads.
//!
//! For each number of frames that it reads from standard input, it drives that long. It then prints the nanoseconds for
//! a frame, the contacts, the number of times that a kart was grounded, and the sum of the positions' bits.

use std::error::Error;
use std::path::Path;
use std::time::Instant;
use std::{env, fs, io};

use kcol::Mesh;
use kcol::world::{Body, Shape, World};

const GRAVITY: f32 = 1.3;
const SPEED: f32 = 40.0;
/// The sine and the cosine of half the angle that a kart turns by in a frame.
const TURN: [f32; 2] = [0.01, 0.99995];

fn read<Row: bytemuck::Pod>(folder: &str, name: &str) -> io::Result<Vec<Row>> {
    let bytes = fs::read(Path::new(folder).join(name))?;
    Ok(bytes.chunks_exact(size_of::<Row>()).map(bytemuck::pod_read_unaligned).collect())
}

/// Steers every kart, and returns how many are grounded.
fn drive(world: &mut World) -> usize {
    let mut grounded = 0;
    for (_, kart, outcome) in world.bodies_mut() {
        let [_, sin, _, cos] = kart.rotation;
        let (sin, cos) = (sin * TURN[1] + cos * TURN[0], cos * TURN[1] - sin * TURN[0]);
        kart.rotation = [0.0, sin, 0.0, cos];
        kart.velocity = [sin * cos * (2.0 * SPEED), kart.velocity[1] - GRAVITY, (cos * cos - sin * sin) * SPEED];
        grounded += usize::from(outcome.is_grounded());
    }
    grounded
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [folder, threads] = &arguments[..] else {
        eprintln!("this is one side of a comparison; run crates/kcol-py/benches/karts.py");
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?).build_global()?;
    let mut world = World::new(Mesh::from_triangles(&read(folder, "terrain")?, &[])?);
    let shape = Shape::new(&read(folder, "shape")?)?;
    for (position, rotation) in read::<[f32; 3]>(folder, "position")?.into_iter().zip(read(folder, "rotation")?) {
        let mut kart = Body::new(&shape, position);
        kart.rotation = rotation;
        world.add_body(kart);
    }

    for line in io::stdin().lines() {
        let frames: u128 = line?.parse()?;
        let (start, mut contacts, mut grounded) = (Instant::now(), 0, 0);
        for _ in 0..frames {
            grounded += drive(&mut world);
            contacts += world.advance(1.0).contacts;
        }
        let time = start.elapsed().as_nanos() / frames;
        let bits: u64 = world.bodies().flat_map(|(_, kart)| kart.position).map(|axis| u64::from(axis.to_bits())).sum();
        println!("{time} {contacts} {grounded} {bits}");
    }
    Ok(())
}
