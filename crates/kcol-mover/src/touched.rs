//! What a move has touched.

use rustc_hash::FxHashMap;

use crate::order::greater;
use crate::{ContactPlane, ObstacleId};

/// This many contacts are searched in turn, and any further ones by their keys.
const MAX_UNINDEXED: usize = 16;

/// A contact for each hitbox and obstacle, in the order met.
#[derive(Default)]
pub(crate) struct Touched {
    pub list: Vec<ContactPlane>,
    /// Where the further ones were put. The list may have been cut short since.
    places: FxHashMap<(u32, ObstacleId), usize>,
}

impl Touched {
    #[inline]
    pub fn clear(&mut self) {
        self.list.clear();
        self.places.clear();
    }

    /// Adds a contact, or updates the earlier one between the same hitbox and obstacle.
    #[inline(always)]
    pub fn record(&mut self, contact: ContactPlane) {
        let mut place = self.list.iter().take(MAX_UNINDEXED).position(|earlier| is_same(earlier, &contact));
        if place.is_none() && self.list.len() >= MAX_UNINDEXED {
            place = self.find_or_index(&contact);
        }
        match place.map(|place| &mut self.list[place]) {
            Some(earlier) => *earlier = ContactPlane { depth: greater(contact.depth, earlier.depth), ..contact },
            None => self.list.push(contact),
        }
    }

    /// The place of the earlier contact. If there is none, this one is given the end of the list.
    #[inline(never)]
    fn find_or_index(&mut self, contact: &ContactPlane) -> Option<usize> {
        let place = self.places.entry((contact.hitbox, contact.id)).or_insert(self.list.len());
        if self.list.get(*place).is_some_and(|earlier| is_same(earlier, contact)) {
            return Some(*place);
        }
        *place = self.list.len();
        None
    }
}

#[inline(always)]
fn is_same(a: &ContactPlane, b: &ContactPlane) -> bool {
    a.hitbox == b.hitbox && a.id == b.id
}
