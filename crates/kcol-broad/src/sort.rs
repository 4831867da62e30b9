//! Radix sort, which takes the same time however far things have moved since the last frame.

/// A pass sorts by this many bits, so that its counts stay in the first-level cache.
const DIGIT_BITS: u32 = 11;
/// Below this many items, clearing the counts costs more than comparing does.
const MIN_LEN: usize = 256;

/// Sorts by a key of `bits` bits. `spare` is scratch space.
#[inline]
pub fn sort_by_key<T: Copy + Default>(items: &mut Vec<T>, spare: &mut Vec<T>, bits: u32, key: impl Fn(&T) -> u64) {
    if items.len() < MIN_LEN {
        return items.sort_unstable_by_key(key);
    }
    spare.resize(items.len(), T::default());
    for shift in (0..bits).step_by(DIGIT_BITS as usize) {
        let digit = |item: &T| (key(item) >> shift) as usize % (1 << DIGIT_BITS);
        let mut places = [0u32; 1 << DIGIT_BITS];
        items.iter().for_each(|item| places[digit(item)] += 1);
        if places[digit(&items[0])] as usize == items.len() {
            continue;
        }
        let mut total = 0;
        for place in &mut places {
            total += std::mem::replace(place, total);
        }
        for item in &*items {
            let place = &mut places[digit(item)];
            spare[*place as usize] = *item;
            *place += 1;
        }
        std::mem::swap(items, spare);
    }
}
