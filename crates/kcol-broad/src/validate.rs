//! Checks every structural invariant of the broad phase, and panics at the first that is broken.

use kcol_math::Aabb;

use crate::band::{Band, slot_of, sort_key};
use crate::columns::PADDING;
use crate::index::Index;
use crate::proxy::Proxy;
use crate::tier::Tier;

pub fn proxies(proxies: &[Proxy], free_slots: &[u32]) {
    let mut is_free = vec![false; proxies.len()];
    for &slot in free_slots {
        assert!(!std::mem::replace(&mut is_free[slot as usize], true), "slot {slot} is free twice");
    }
    for (proxy, is_free) in proxies.iter().zip(is_free) {
        if is_free || !is_valid(proxy.tight) {
            assert!(proxy.fat.is_empty(), "{proxy:?} must have no fat box");
        } else {
            assert!(is_valid(proxy.fat) && proxy.fat.contains(proxy.tight), "{proxy:?} is not within its fat box");
        }
    }
}

fn is_valid(bounds: Aabb) -> bool {
    bounds.min.is_finite() && bounds.max.is_finite() && !bounds.is_empty()
}

/// The entries of a slot in the move buffer are out of date, so only their order and location are checked.
pub fn index(index: &Index, proxies: &[Proxy]) {
    assert_eq!(index.has_moved.len(), proxies.len());
    let mut is_buffered = vec![false; proxies.len()];
    for &slot in &index.move_buffer {
        assert!(!std::mem::replace(&mut is_buffered[slot as usize], true), "slot {slot} is buffered twice");
    }
    assert_eq!(is_buffered, index.has_moved);

    // Each box must be listed once in each band of its location, and nowhere else.
    let mut next_band: Vec<usize> = index.locations.iter().map(|location| location.bands().start).collect();
    for (tier_index, tier) in index.tiers.iter().enumerate() {
        borders(tier);
        for (band_index, band) in tier.bands.iter().enumerate() {
            band_contents(band, proxies, &index.has_moved);
            for slot in band.keys.iter().map(|&key| slot_of(key) as usize) {
                assert_eq!(index.locations[slot].tier as usize, tier_index, "slot {slot} is in the wrong tier");
                assert_eq!(next_band[slot], band_index, "slot {slot} is in the wrong band");
                next_band[slot] += 1;
            }
        }
    }
    for (slot, proxy) in proxies.iter().enumerate().filter(|&(slot, _)| !index.has_moved[slot]) {
        let location = &index.locations[slot];
        assert_eq!(next_band[slot], location.bands().end, "slot {slot} is missing from a band");
        if proxy.fat.is_empty() {
            assert!(location.bands().is_empty(), "slot {slot} has no box, but is in a band");
        } else {
            let tier = index.tiers.iter().position(|tier| tier.accepts(proxy.fat)).expect("the last tier has no limit");
            assert_eq!(location.tier as usize, tier);
            assert_eq!(location.bands(), index.tiers[tier].band_range(proxy.fat));
        }
    }
}

fn borders(tier: &Tier) {
    assert_eq!(tier.borders.len(), tier.bands.len() + 1);
    assert_eq!(tier.borders.first(), Some(&f32::NEG_INFINITY));
    assert_eq!(tier.borders.last(), Some(&f32::INFINITY));
    assert!(tier.borders.is_sorted_by(|a, b| a < b));
    assert!(tier.bands.iter().zip(&tier.borders).all(|(band, &border)| band.start_x == border));
    assert!(!tier.is_over_capacity());
}

fn band_contents(band: &Band, proxies: &[Proxy], has_moved: &[bool]) {
    assert!(!band.is_dirty && band.pending_keys.is_empty(), "an update left a band unfinished");
    assert!(band.keys.is_sorted_by(|a, b| a < b));
    let columns = &band.columns;
    if band.keys.is_empty() && columns.slots.is_empty() {
        // The band has never held a box.
        return;
    }
    assert_eq!(columns.slots.len(), band.len() + PADDING);
    let coordinates = columns.coordinates();
    assert!(coordinates.iter().all(|column| column[band.len()..].iter().all(|value| value.is_nan())));

    let mut greatest_z = f32::NEG_INFINITY;
    for (at, &key) in band.keys.iter().enumerate() {
        let [min_x, min_y, min_z, max_x, max_y, max_z] = coordinates;
        let min = [min_x[at], min_y[at], min_z[at]].into();
        let max = [max_x[at], max_y[at], max_z[at]].into();
        let stored = Aabb { min, max };
        let slot = columns.slots[at];
        assert_eq!(key, sort_key(slot, stored.min.z));
        assert!(has_moved[slot as usize] || stored == proxies[slot as usize].fat, "slot {slot} is out of date");
        greatest_z = greatest_z.max(stored.max.z);
        assert_eq!(columns.running_max_z()[at], greatest_z);
    }
}
