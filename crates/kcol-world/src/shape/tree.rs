//! A binary tree of bounding spheres over a shape's hitboxes.

use kcol_core::{Aabb, Sphere, Vec3};

/// Covers the rounding of a bounding radius.
const MARGIN: f32 = 1.0 + 1e-5;

/// Each node halves a run of `order`. The nodes are in depth-first order, so a run of `n` hitboxes has `n - 1` in a row.
pub struct SphereTree {
    nodes: Box<[Sphere]>,
    order: Box<[u32]>,
}

impl SphereTree {
    pub fn new(hitboxes: &[Sphere]) -> Self {
        let mut order: Box<[u32]> = (0..hitboxes.len() as u32).collect();
        let mut nodes = Vec::with_capacity(hitboxes.len() - 1);
        split(hitboxes, &mut order, &mut nodes);
        Self { nodes: nodes.into(), order }
    }

    /// Lowers `least` to the least `cost` of a hitbox, and returns that hitbox if there was a lower one.
    ///
    /// `bound` gives, for a sphere, a number that is no more than the cost of any hitbox inside it.
    pub fn least(&self, least: &mut f64, bound: impl Fn(Sphere) -> f64, cost: impl Fn(u32) -> f64) -> Option<u32> {
        let root = Branch { nodes: &self.nodes, order: &self.order };
        let value =
            |branch: Branch<'_>| branch.nodes.first().map_or_else(|| cost(branch.order[0]), |&node| bound(node));
        root.search(value(root), least, &value)
    }
}

#[derive(Clone, Copy)]
struct Branch<'a> {
    nodes: &'a [Sphere],
    order: &'a [u32],
}

impl Branch<'_> {
    /// Branch and bound, with the more promising child first.
    fn search(self, own_value: f64, least: &mut f64, value: &impl Fn(Branch<'_>) -> f64) -> Option<u32> {
        if own_value >= *least || own_value.is_nan() {
            return None;
        }
        let [_, below @ ..] = self.nodes else {
            *least = own_value;
            return Some(self.order[0]);
        };
        let half = self.order.len() / 2;
        let mut children = [
            Self { nodes: &below[..half - 1], order: &self.order[..half] },
            Self { nodes: &below[half - 1..], order: &self.order[half..] },
        ]
        .map(|child| (child, value(child)));
        if children[1].1 < children[0].1 {
            children.reverse();
        }
        let [first, second] = children.map(|(child, child_value)| child.search(child_value, least, value));
        second.or(first)
    }
}

/// Adds the nodes over `order`, which it sorts about the median of the longest axis.
fn split(hitboxes: &[Sphere], order: &mut [u32], nodes: &mut Vec<Sphere>) {
    if order.len() == 1 {
        return;
    }
    let center = |index: u32| Vec3::from(hitboxes[index as usize].center);
    let bounds = Aabb::of_points(order.iter().map(|&index| center(index)));
    let extents = order.iter().map(|&index| center(index).distance(bounds.center()) + hitboxes[index as usize].radius);
    nodes.push(Sphere::new(bounds.center(), MARGIN * extents.fold(0.0, f32::max)));
    let axis = bounds.size().max_position();
    order.sort_by(|&a, &b| center(a)[axis].total_cmp(&center(b)[axis]));
    let (low, high) = order.split_at_mut(order.len() / 2);
    split(hitboxes, low, nodes);
    split(hitboxes, high, nodes);
}
