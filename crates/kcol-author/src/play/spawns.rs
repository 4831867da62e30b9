//! Where the game puts twelve karts, at the start and after a fall.

use kcol_format::kmp::{Pose, Sections};
use kcol_math::Vec3;

/// The places of a race's grid, from pole position back.
pub(super) fn grid(start: &Pose, kmp: &Sections) -> Vec<Vec3> {
    const COLUMNS: [f32; 6] = [-10.0, -2.0, 6.0, -6.0, 2.0, 10.0];
    const COLUMN_WIDTH: f32 = 80.0;
    const ROW_LENGTH: f32 = 1200.0;
    // What even rows and odd rows add to the distance back, and the slant of a row.
    let [even_gap, odd_gap, degrees]: [f32; 3] =
        if kmp.is_grid_narrow { [250.0, 0.0, 25.0] } else { [400.0, 100.0, 30.0] };
    let pole_side = if kmp.is_pole_right { -1.0 } else { 1.0 };
    let place = |kart: u8| {
        let row = kart / 3;
        let column = COLUMNS[usize::from(kart) % COLUMNS.len()];
        let slant = COLUMN_WIDTH * (column - COLUMNS[0]) * libm::tanf(degrees.to_radians());
        let gaps = even_gap * f32::from(row / 2) + odd_gap * f32::from(row.div_ceil(2));
        offset(start, -COLUMN_WIDTH * pole_side * column, ROW_LENGTH * f32::from(row) + gaps + slant)
    };
    (0..12).map(place).collect()
}

/// The places over which karts are dropped at a respawn.
pub(super) fn respawn(pose: &Pose) -> Vec<Vec3> {
    let row = |back: f32| [-150.0, 150.0, -450.0, 450.0].map(|aside| offset(pose, aside, back));
    [0.0, 300.0, 600.0].into_iter().flat_map(row).collect()
}

fn offset(pose: &Pose, aside: f32, back: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(pose.rotation[1].to_radians());
    Vec3::from(pose.position) + Vec3::new(cos, 0.0, -sin) * aside - Vec3::new(sin, 0.0, cos) * back
}
