//! Tells apart the two games of the `switch` dialect, whose KCLs do not say which they are for.

use kcol_format::Dialect;
use kcol_format::archive::Unpacked;

/// The game that the packing of a `switch` KCL shows. Odyssey keeps a table beside it, and Deluxe only compresses it.
pub fn by_packing(unpacked: &Unpacked) -> Option<Dialect> {
    match unpacked {
        Unpacked { table: Some(_), .. } => Some(Dialect::Odyssey),
        Unpacked { file, .. } => file.path.is_empty().then_some(Dialect::Deluxe),
    }
}

/// The game of a KCL in `dialect`. For `switch` it is the `known` one, or else the sphere radius decides: a kart game
/// needs one, and Odyssey usually has 0.
pub fn game_of(dialect: Dialect, known: Option<Dialect>, sphere_radius: Option<f32>) -> Dialect {
    match (dialect, known) {
        (Dialect::Switch, Some(game @ (Dialect::Odyssey | Dialect::Deluxe))) => game,
        (Dialect::Switch, _) if sphere_radius.is_some_and(|radius| radius > 0.0) => Dialect::Deluxe,
        (Dialect::Switch, _) => Dialect::Odyssey,
        _ => dialect,
    }
}
