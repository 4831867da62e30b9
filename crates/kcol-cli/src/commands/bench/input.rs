//! The queries to time.

use std::io::Read;
use std::path::Path;

use anyhow::ensure;
use kcol::Sphere;
use kcol_scenes::workload::{KART_SPHERES, Moves, Queries};

/// The largest query file: 2^28 spheres.
const MAX_QUERY_BYTES: u64 = 1 << 32;

pub enum Input {
    /// The spheres of `--queries`, which have no steps.
    File(Moves),
    Generated(Box<Queries>),
}

impl Input {
    /// Each batch's name, spheres and size of group. The karts come first if they were asked for.
    pub fn workloads(&self, group: Option<usize>) -> Vec<(&'static str, &Moves, usize)> {
        match self {
            Self::File(moves) => vec![("file", moves, group.unwrap_or(1))],
            Self::Generated(queries) => {
                let scattered = ("scattered", &queries.scattered, 1);
                let karts = ("karts", &queries.karts, group.unwrap_or(KART_SPHERES));
                if group.is_some() { vec![karts, scattered] } else { vec![scattered, karts] }
            }
        }
    }
}

pub fn read_spheres(path: &Path) -> anyhow::Result<Vec<Sphere>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_QUERY_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_QUERY_BYTES, "it is over the limit of 4 GiB; time fewer spheres");
    let layout = "it needs 16 bytes a sphere: x, y, z and radius as little-endian 32-bit floats";
    ensure!(!bytes.is_empty(), "it is empty; {layout}");
    let is_text = bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    ensure!(!is_text, "it is text; {layout}. For a CSV file, use `kcol query`");
    let (records, rest) = bytes.as_chunks::<16>();
    ensure!(rest.is_empty(), "byte {}: the last sphere is cut short; {layout}", bytes.len() - rest.len());
    let sphere = |(index, record): (usize, &[u8; 16])| {
        let [x, y, z, radius] = bytemuck::cast::<_, [[u8; 4]; 4]>(*record).map(f32::from_le_bytes);
        let sphere = Sphere::new([x, y, z], radius);
        ensure!(
            sphere.is_valid(),
            "byte {}: sphere {index} is not finite, or has a negative radius; {layout}",
            16 * index
        );
        Ok(sphere)
    };
    records.iter().enumerate().map(sphere).collect()
}
