//! The first step of a build: a binary tree by the binned surface area heuristic (SAH), with one prism in each leaf.

use kcol_core::{Aabb, AabbA, LANES, Vec3A, threads};

/// Below this depth, every split halves its prisms. It bounds the depth whatever the mesh.
pub const MAX_SPATIAL_DEPTH: usize = 40;

/// The depth that no tree exceeds.
pub const MAX_DEPTH: usize = MAX_SPATIAL_DEPTH + crate::Bvh::MAX_PRISMS.ilog2() as usize;

const BINS: usize = 16;

/// Fewer prisms than this are not worth a second thread.
const MIN_PARALLEL_PRISMS: usize = 16_384;

#[derive(Clone, Copy)]
struct Item {
    bounds: AabbA,
    prism: u32,
}

impl Item {
    fn doubled_center(&self) -> Vec3A {
        self.bounds.min + self.bounds.max
    }
}

/// A node in depth-first order: a branch's left child comes right after it.
#[derive(Clone, Copy)]
pub struct BinaryNode {
    pub bounds: Aabb,
    /// Its area, as a fraction of the root's.
    pub area: f32,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Prism(u32),
    /// How many places after the branch its right child is.
    Branch {
        right: u32,
    },
}

pub fn build(boxes: &[(u32, Aabb)]) -> Vec<BinaryNode> {
    let mut items: Vec<Item> = boxes.iter().map(|&(prism, bounds)| Item { bounds: bounds.into(), prism }).collect();
    if items.is_empty() {
        return Vec::new();
    }
    let root_area = items.iter().fold(AabbA::EMPTY, |all, item| all.union(item.bounds)).half_area();
    let mut nodes = vec![BinaryNode { bounds: Aabb::EMPTY, area: 0.0, kind: Kind::Prism(0) }; 2 * items.len() - 1];
    fill(&mut items, &mut nodes, 0, root_area.max(f64::MIN_POSITIVE));
    nodes
}

/// Builds the tree of `items` in `nodes`, which is just long enough. Areas are stored as fractions of `root_area`.
fn fill(items: &mut [Item], nodes: &mut [BinaryNode], depth: usize, root_area: f64) -> AabbA {
    let (bounds, kind) = if let [item] = items {
        (item.bounds, Kind::Prism(item.prism))
    } else {
        let is_large = items.len() >= MIN_PARALLEL_PRISMS;
        // Prisms that fit in one wide node nearly always end up in one, however they are divided.
        let cut = if items.len() > LANES && depth < MAX_SPATIAL_DEPTH { split(items) } else { None };
        let (left, right) = items.split_at_mut(cut.unwrap_or(items.len() / 2));
        let (left_nodes, right_nodes) = nodes[1..].split_at_mut(2 * left.len() - 1);
        let kind = Kind::Branch { right: left_nodes.len() as u32 + 1 };
        let mut fill_left = || fill(left, left_nodes, depth + 1, root_area);
        let mut fill_right = || fill(right, right_nodes, depth + 1, root_area);
        let (left, right) = if is_large { threads::join(fill_left, fill_right) } else { (fill_left(), fill_right()) };
        (left.union(right), kind)
    };
    nodes[0] = BinaryNode { bounds: bounds.into(), area: (bounds.half_area() / root_area) as f32, kind };
    bounds
}

/// Puts the items on one side of the cheapest plane first, and says how many they are. It is `None` if all of their
/// centres coincide.
fn split(items: &mut [Item]) -> Option<usize> {
    // Clearing and sweeping the bins is most of the work for a small node, and most nodes are small.
    if items.len() <= 16 { split_into::<4>(items) } else { split_into::<BINS>(items) }
}

fn split_into<const N: usize>(items: &mut [Item]) -> Option<usize> {
    let centers = items
        .iter()
        .fold(AabbA::EMPTY, |all, item| all.union(AabbA { min: item.doubled_center(), max: item.doubled_center() }));
    let scale = N as f32 / (centers.max - centers.min);
    // On an axis with no extent, everything is in bin 0.
    let scale = Vec3A::select(scale.is_finite_mask(), scale, Vec3A::ZERO);
    let place_of = |item: &Item| (item.doubled_center() - centers.min) * scale - 0.5;
    // Adding 2^23 leaves a small number, rounded, in the low bits.
    let rounded = |item: &Item| place_of(item).max(Vec3A::ZERO).min(Vec3A::splat((N - 1) as f32)) + (1 << 23) as f32;
    let bin_of = |rounded: f32| rounded.to_bits() as usize % N;

    let mut bins = [[Bin::EMPTY; N]; 3];
    for item in items.iter() {
        for (bins, place) in bins.iter_mut().zip(rounded(item).to_array()) {
            let bin = &mut bins[bin_of(place)];
            *bin = bin.merge(Bin { bounds: item.bounds, count: 1 });
        }
    }
    let cuts = (0..3).filter_map(|axis| Some((axis, cheapest_cut(&bins[axis])?)));
    let (axis, (_, first_right)) = cuts.min_by(|(_, a), (_, b)| a.0.total_cmp(&b.0))?;

    Some(partition(items, |item| bin_of(rounded(item)[axis]) < first_right))
}

/// Puts the items for which `is_left` holds first, and says how many they are.
#[inline(always)]
pub fn partition<T>(items: &mut [T], is_left: impl Fn(&T) -> bool) -> usize {
    let mut left = 0;
    for at in 0..items.len() {
        let is_left = is_left(&items[at]);
        // An unconditional swap costs less than a branch that mispredicts half of the time.
        items.swap(left, at);
        left += usize::from(is_left);
    }
    left
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: AabbA,
    count: u32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: AabbA::EMPTY, count: 0 };

    fn merge(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count }
    }

    /// NaN if it is empty. Half of the cost goes by whole wide nodes, which favours cuts that fill them.
    fn cost(self) -> f64 {
        self.bounds.half_area() * f64::from(self.count + self.count.next_multiple_of(LANES as u32))
    }
}

/// The least cost of a cut with something on both sides, and the first bin to its right.
fn cheapest_cut<const N: usize>(bins: &[Bin; N]) -> Option<(f64, usize)> {
    let mut right_costs = [0.0; N];
    let mut right = Bin::EMPTY;
    for cut in (1..N).rev() {
        right = right.merge(bins[cut]);
        right_costs[cut] = right.cost();
    }
    let mut left = Bin::EMPTY;
    let mut best = (f64::INFINITY, 0);
    for cut in 1..N {
        left = left.merge(bins[cut - 1]);
        let cost = left.cost() + right_costs[cut];
        best = if cost < best.0 { (cost, cut) } else { best };
    }
    (best.1 != 0).then_some(best)
}
