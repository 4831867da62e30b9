//! A shape as a proved move sees it: a few hitboxes that may touch the ground, and boxes around the rest.

use kcol_core::{Aabb, Sphere, Vec3, Vec3A};
use kcol_mover::Compound;

/// The most hitboxes that may touch something in a proved move.
pub const MAX_FEET: usize = 8;
/// The most clusters. Any more hitboxes share one, whose box may stick out from them.
pub const MAX_CLUSTERS: usize = 16;
/// If this many lowest hitboxes are level, as a kart's wheels are, they are the only feet.
const WHEELS: usize = 4;
/// They count as level to within this many radii.
const LEVEL: f32 = 1.0 / 64.0;

/// The directions, in a shape's own frame, that it has a footing for.
const DOWNS: [Vec3; 6] = [Vec3::NEG_Y, Vec3::Y, Vec3::NEG_X, Vec3::X, Vec3::NEG_Z, Vec3::Z];

/// A shape's hitboxes, divided for standing on one of its sides.
pub struct Footing {
    /// The lowest hitboxes, and their indices in the shape. The last is repeated to fill the arrays.
    pub feet: [Sphere; MAX_FEET],
    pub indices: [u32; MAX_FEET],
    pub foot_count: usize,
    /// The shape's smallest radius, its bounding radius and its leverage, as a row.
    pub sizes: [f32; 4],
    /// The direction, in the shape's frame, away from its ground.
    pub up: Vec3A,
    /// The other hitboxes.
    pub clusters: Box<[Cluster]>,
}

/// A box with rounded corners around some hitboxes.
#[derive(Clone, Copy)]
pub struct Cluster {
    /// The middle, and the radius.
    pub sphere: Sphere,
    /// Half the size of the box around their centres.
    pub half_size: Vec3A,
}

impl Cluster {
    /// One that is clear of everything.
    pub const NONE: Self = Self { sphere: Sphere { center: [0.0; 3], radius: -Sphere::LIMIT }, half_size: Vec3A::ZERO };

    fn around(hitboxes: &[Sphere]) -> Self {
        let bounds = Aabb::of_points(centers(hitboxes));
        let radius = hitboxes.iter().map(|hitbox| hitbox.radius).fold(0.0, f32::max);
        Self { sphere: Sphere::new(bounds.center(), radius), half_size: (0.5 * bounds.size()).into() }
    }
}

impl Footing {
    /// One for each side, or only one if every hitbox can be a foot.
    pub fn all(hitboxes: &[Sphere], compound: &Compound) -> Box<[Self]> {
        let sides = if hitboxes.len() <= MAX_FEET { 1 } else { DOWNS.len() };
        DOWNS[..sides].iter().map(|&down| Self::new(hitboxes, compound, down)).collect()
    }

    /// Which of [`Self::all`] suits a shape whose ground is in the direction `down`.
    pub fn best(footings: &[Self], down: Vec3) -> u8 {
        let sides = (0..).zip(&DOWNS[..footings.len()]);
        sides.max_by(|(_, a), (_, b)| a.dot(down).total_cmp(&b.dot(down))).map_or(0, |(side, _)| side)
    }

    fn new(hitboxes: &[Sphere], compound: &Compound, down: Vec3) -> Self {
        let hitbox = |index: u32| hitboxes[index as usize];
        let depth = |index: u32| down.dot(hitbox(index).center.into()) + hitbox(index).radius;
        let arm = |index: u32| Vec3::from(hitbox(index).center).length_squared();
        let mut order = Vec::from_iter(0..hitboxes.len() as u32);
        // Of those that are level, the outermost touch first when the body tilts.
        order.sort_by(|&a, &b| depth(b).total_cmp(&depth(a)).then(arm(b).total_cmp(&arm(a))));
        let has_wheels =
            order.len() > MAX_FEET && depth(order[0]) - depth(order[WHEELS - 1]) <= LEVEL * hitbox(order[0]).radius;
        let (feet, rest) = order.split_at(if has_wheels { WHEELS } else { order.len().min(MAX_FEET) });
        let indices = std::array::from_fn(|foot| feet[foot.min(feet.len() - 1)]);
        let clusters = clusters(rest.iter().map(|&index| hitbox(index)).collect(), down);
        let sizes = [compound.smallest_radius, compound.bounding_radius, compound.leverage, 0.0];
        Self { feet: indices.map(hitbox), indices, foot_count: feet.len(), sizes, up: (-down).into(), clusters }
    }
}

/// Hitboxes of one radius make one cluster if one of them is at each corner of their box. Others make one each.
fn clusters(mut hitboxes: Vec<Sphere>, down: Vec3) -> Box<[Cluster]> {
    hitboxes.sort_by(|a, b| a.radius.total_cmp(&b.radius));
    let mut groups = Vec::new();
    for alike in hitboxes.chunk_by(|a, b| a.radius == b.radius) {
        let Aabb { min, max } = Aabb::of_points(centers(alike));
        let corner = |number: u8| Vec3::select([1, 2, 4].map(|bit| number & bit != 0).into(), max, min);
        let fills_box = (0..8).all(|number| centers(alike).any(|center| center == corner(number)));
        groups.extend(alike.chunks(if fills_box { alike.len() } else { 1 }));
    }
    let depth =
        |group: &[Sphere]| centers(group).map(|center| down.dot(center)).fold(f32::MIN, f32::max) + group[0].radius;
    groups.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    let highest = groups.split_off(groups.len().min(MAX_CLUSTERS - 1)).concat();
    groups.into_iter().chain([&highest[..]]).filter(|group| !group.is_empty()).map(Cluster::around).collect()
}

fn centers(hitboxes: &[Sphere]) -> impl Iterator<Item = Vec3> {
    hitboxes.iter().map(|hitbox| hitbox.center.into())
}
