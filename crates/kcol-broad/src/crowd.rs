//! The pairs of boxes that are piled up, in time and memory that grow only as the pile does.

use std::ops::ControlFlow;

use fearless_simd::{Level, dispatch};

use crate::index::{Builder, Index};
use crate::{Kind, Layers, Proxy};

/// How many other crowded boxes a crowded one takes as partners.
const CROWDED_PARTNERS: usize = 16;

/// Scratch space.
#[derive(Debug, Default)]
pub struct Crowd {
    /// The boxes without their margins, which in a pile would hold a great many more.
    proxies: Vec<Proxy>,
    groups: Vec<Group>,
    builder: Builder,
    slots: Vec<u32>,
    is_crowded: Vec<bool>,
}

/// Boxes with similar filters. A box need not look among a group that it cannot meet, such as a pile of ghosts.
#[derive(Debug, Default)]
struct Group {
    index: Index,
    kind: Kind,
    /// The union of their layers.
    layers: Layers,
}

/// Boxes that meet their own like go together, and others go by their lowest layer.
fn group_key(proxy: &Proxy) -> (u8, Option<u32>) {
    (proxy.kind as u8, (!proxy.layers.meets(proxy.layers)).then_some(proxy.layers.on.trailing_zeros()))
}

impl Crowd {
    /// Lists every pair, except that of those between two solid boxes with over `max_neighbours` each, it lists a few.
    /// Returns how many boxes are that crowded.
    pub fn find_pairs(
        &mut self,
        level: Level,
        proxies: &[Proxy],
        max_neighbours: usize,
        pairs: &mut Vec<[u32; 2]>,
    ) -> usize {
        self.proxies.clear();
        self.proxies.extend(proxies.iter().map(Proxy::without_margin));
        let group_count = self.sort_into_groups();
        let proxies = &self.proxies;
        let groups = &self.groups[..group_count];
        let neighbours = &mut self.slots;
        self.is_crowded.clear();
        for (slot, proxy) in (0..).zip(proxies) {
            let is_trigger = proxy.kind == Kind::Trigger;
            let limit = if is_trigger { usize::MAX } else { max_neighbours };
            // A trigger lists all of its own pairs, so no other box looks for one.
            let may_meet = |group: &&Group| {
                group.kind != Kind::Trigger && group.kind.meets(proxy.kind) && group.layers.meets(proxy.layers)
            };
            neighbours.clear();
            let mut add = |other: u32| {
                if other != slot && proxy.pairs_with(&proxies[other as usize]) {
                    neighbours.push(other);
                }
                if neighbours.len() > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let mut look_in =
                |group: &Group| dispatch!(level, simd => group.index.query(simd, proxy.bounds(), &mut add));
            let is_crowded =
                !proxy.bounds().is_empty() && groups.iter().filter(may_meet).try_for_each(&mut look_in).is_break();
            self.is_crowded.push(is_crowded);
            if !is_crowded {
                let is_new = |&&other: &&u32| is_trigger || other > slot || self.is_crowded[other as usize];
                pairs.extend(neighbours.iter().filter(is_new).map(|&other| [slot, other]));
            }
        }
        self.pair_crowded(pairs);
        self.is_crowded.iter().filter(|&&is_crowded| is_crowded).count()
    }

    /// Returns how many groups there are.
    fn sort_into_groups(&mut self) -> usize {
        let proxies = &self.proxies;
        let key = |slot: &u32| group_key(&proxies[*slot as usize]);
        self.slots.clear();
        self.slots.extend(0..proxies.len() as u32);
        self.slots.sort_unstable_by_key(|slot| (key(slot), *slot));
        let mut count = 0;
        for members in self.slots.chunk_by(|a, b| key(a) == key(b)) {
            self.groups.resize_with(self.groups.len().max(count + 1), Group::default);
            let group = &mut self.groups[count];
            group.index.build(proxies, members.iter().copied(), &mut self.builder);
            group.kind = proxies[members[0] as usize].kind;
            group.layers = members
                .iter()
                .map(|&slot| proxies[slot as usize].layers)
                .fold(Layers::new(0, 0), |all, own| Layers::new(all.on | own.on, all.mask | own.mask));
            count += 1;
        }
        count
    }

    /// Pairs each crowded box with those that follow it in an index, which are near it.
    fn pair_crowded(&mut self, pairs: &mut Vec<[u32; 2]>) {
        let proxies = &self.proxies;
        let index = &mut self.groups[0].index;
        let crowded = (0..proxies.len() as u32).filter(|&slot| self.is_crowded[slot as usize]);
        index.build(proxies, crowded, &mut self.builder);
        self.slots.clear();
        self.slots.extend(index.blocks().iter().flat_map(|block| block.starting_boxes()).map(|(slot, _)| slot));
        for (at, &slot) in self.slots.iter().enumerate() {
            let partners = self.slots[at + 1..].iter().take(CROWDED_PARTNERS);
            let meets = |&&other: &&u32| proxies[slot as usize].pairs_with(&proxies[other as usize]);
            pairs.extend(partners.filter(meets).map(|&other| [slot, other]));
        }
    }
}
