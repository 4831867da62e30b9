//! Tells Mario Kart Wii's types from the rows of a table, which are the attributes of Super Mario Galaxy and Odyssey.

use kcol_source::{Dialect, Name, Source, kcl_of};

pub(crate) fn are_used_by(game: Dialect) -> bool {
    matches!(game, Dialect::Gc | Dialect::Odyssey)
}

/// Whether any attribute still has Mario Kart Wii's meaning.
pub(crate) fn keeps_wii_types(source: &Source) -> bool {
    let names = source.names();
    let is_all_remapped = kcl_of(source).is_some() && !names.is_empty() && names.iter().all(Name::is_matched);
    source.has_wii_types() && !is_all_remapped
}

/// Says that such types are no rows of `table`, and gives the cure.
pub(crate) fn mismatch(table: &str) -> String {
    format!(
        "the new KCL has Mario Kart Wii's types, but this game's attributes are rows of {table}; name each material by \
         its row in hex, as in `COL_0`, or give all of a KCL's attributes a row (--flags)"
    )
}
