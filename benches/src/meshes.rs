//! Generated meshes that strain an index, in Mario Kart Wii's units. All of their faces are road.

use glam::{Vec2, Vec3};

/// Counter-clockwise triangles.
pub type Triangles = Vec<[[f32; 3]; 3]>;

/// Rolling ground of about `count` triangles, whose short edges are `edge` long. Its hills grow with its triangles.
pub fn terrain(count: usize, edge: f32) -> Triangles {
    let cells = (count / 2).isqrt();
    sheet([cells, cells], |at| {
        let height = 2.0 * (0.11 * at.x).sin() * (0.07 * at.y).cos() + 0.2 * (0.9 * at.x + 0.7 * at.y).sin();
        Vec3::new(at.x, height, at.y) * edge
    })
}

/// A flat square of a few triangles, `width` across.
pub fn floor(width: f32) -> Triangles {
    const CELLS: usize = 4;
    sheet([CELLS; 2], |at| Vec3::new(at.x, 0.0, at.y) * width / CELLS as f32)
}

/// A mound of about `count` triangles, `width` across, that stands in the middle of a [`floor`].
pub fn mound(count: usize, width: f32) -> Triangles {
    let cells = (count / 2).isqrt();
    sheet([cells, cells], |at| {
        let at = at / cells as f32;
        let height = 0.01 + 4.0 * (0.25 - at.x * at.x) * (0.25 - at.y * at.y);
        Vec3::new(at.x, height, at.y) * width
    })
}

/// A square ramp, `width` across, of `count` triangles that each run its whole length. It is turned about the
/// vertical by `degrees`: at 45, each triangle's box holds much of the ramp.
pub fn planks(count: usize, width: f32, degrees: f32) -> Triangles {
    let planks = count / 2;
    let turn = Vec2::from_angle(degrees.to_radians());
    sheet([planks, 1], |at| {
        let flat = turn.rotate(Vec2::new(at.x / planks as f32, at.y));
        Vec3::new(flat.x, 0.1 * at.y, flat.y) * width
    })
}

/// A grid of quads. `place` takes a corner's position, in cells from the middle.
fn sheet([columns, rows]: [usize; 2], place: impl Fn(Vec2) -> Vec3) -> Triangles {
    let middle = Vec2::new(columns as f32, rows as f32) / 2.0;
    let corner = |column: usize, row: usize| place(Vec2::new(column as f32, row as f32) - middle).to_array();
    let line = |row| (0..=columns).map(|column| corner(column, row)).collect::<Vec<_>>();
    let lines: Vec<_> = (0..=rows).map(line).collect();
    let quads = lines.array_windows().flat_map(|[near, far]| near.array_windows().zip(far.array_windows()));
    quads.flat_map(|(&[a, d], &[b, c])| [[a, b, c], [a, c, d]]).collect()
}
