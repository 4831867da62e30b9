//! What keeps two bodies from overlapping.

use kcol_core::Vec3A;

use crate::body_entry::BodyEntry;
use crate::pairs::BodyContact;

/// A smaller mass, or one that is NaN, counts as this.
const MIN_MASS: f32 = 1e-30;
/// A body rests on another if their contact normal is within 45 degrees of the normal of the lower one's floor.
const RESTING_COS: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// One end of a constraint: twice its index, plus 1 for its second body. Each body's ends form a linked list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge(u32);

impl Edge {
    pub const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn new(constraint: usize, side: usize) -> Self {
        Self((2 * constraint + side) as u32)
    }

    #[inline(always)]
    pub fn constraint(self) -> usize {
        self.0 as usize / 2
    }

    #[inline(always)]
    pub fn side(self) -> usize {
        self.0 as usize % 2
    }
}

/// What the solver adds to a body's position and velocity.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Change {
    pub position: Vec3A,
    pub velocity: Vec3A,
}

/// A contact, with all that solving it needs to know of its bodies.
#[derive(Clone, Copy)]
pub(crate) struct Constraint {
    pub contact: BodyContact,
    /// How far the bodies are to be pushed apart, and how fast they close, before any change.
    depth: f32,
    closing: f32,
    /// The share of a push that each body takes, with its sign.
    shares: [f32; 2],
    /// 1 plus the bounce.
    rebound: f32,
    /// How far it has pushed them apart so far.
    pushed: f32,
    /// How far apart their origins were along the normal.
    spacing: f32,
    /// The lesser of their largest radii.
    pub radius: f32,
    /// The next of each body's edges.
    pub next: [Edge; 2],
    /// The side of the body that rests on the other, and so takes the whole push.
    pub upper: Option<u8>,
    /// Whether one is against a wall, and whether one is a character.
    pub has_wall: bool,
    pub has_character: bool,
}

impl Constraint {
    /// Adds one to a list. It is finished in place, since a copy would have to wait for its small fields.
    #[inline(always)]
    pub fn add(list: &mut Vec<Self>, contact: BodyContact, entries @ [a, b]: [&BodyEntry; 2]) {
        let inverse_mass =
            |entry: &BodyEntry| 1.0 / if entry.given.mass > MIN_MASS { entry.given.mass } else { MIN_MASS };
        let share = inverse_mass(a) / (inverse_mass(a) + inverse_mass(b));
        let closing = (b.state.velocity - a.state.velocity).dot(contact.normal);
        let (bounce_a, bounce_b) = (a.bounce(), b.bounce());
        let [radius_a, radius_b] = entries.map(|entry| entry.given.shape.prepared().radii[2]);
        let constraint = list.push_mut(Self {
            contact,
            depth: contact.depth,
            // A velocity that is not finite must not be passed on to other bodies.
            closing: if closing.is_finite() { closing } else { f32::MIN },
            shares: [share, share - 1.0],
            rebound: 1.0 + if bounce_a > bounce_b { bounce_a } else { bounce_b },
            pushed: 0.0,
            spacing: (a.state.position - b.state.position).dot(contact.normal),
            radius: if radius_a < radius_b { radius_a } else { radius_b },
            next: [Edge::NONE; 2],
            upper: None,
            has_wall: a.state.wall.is_some() | b.state.wall.is_some(),
            has_character: a.character.is_some() | b.character.is_some(),
        });
        if share.is_nan() {
            constraint.share_by_approach(entries);
        }
        let _ = constraint.try_rest(0, [a, b], b.state.floor_normal)
            || constraint.try_rest(1, [b, a], a.state.floor_normal);
    }

    /// Adds to the velocity that the second body has as seen from the first.
    pub fn add_velocity(&mut self, velocity: Vec3A) {
        self.closing += velocity.dot(self.contact.normal);
    }

    /// Neither of two infinite masses moves the other. Each only gives up its own move into the other.
    #[inline(always)]
    fn share_by_approach(&mut self, entries: [&BodyEntry; 2]) {
        let [a, b] =
            entries.map(|entry| (Vec3A::from(entry.given.position) - entry.state.start).dot(self.contact.normal));
        let approaches = [if a < 0.0 { -a } else { 0.0 }, if b > 0.0 { b } else { 0.0 }];
        let total = approaches[0] + approaches[1];
        self.shares = if total > 0.0 { [approaches[0] / total, -approaches[1] / total] } else { [0.0; 2] };
        // Allowing more than that keeps what a wall or rounding leaves over from building up.
        self.depth = self.depth.min(2.0 * total);
    }

    /// The direction in which it pushes the body on one side.
    #[inline(always)]
    pub fn normal_for(&self, side: usize) -> Vec3A {
        if side == 0 { self.contact.normal } else { -self.contact.normal }
    }

    /// Has `upper`, which is on `side`, rest on `lower` if it lies on top of that. `up` is the normal of the floor that
    /// supports `lower`, or zero. A body that has just bounced supports nothing, since that would add energy.
    #[inline(always)]
    pub fn try_rest(&mut self, side: usize, [upper, lower]: [&BodyEntry; 2], up: Vec3A) -> bool {
        let rests = self.normal_for(side).dot(up) > RESTING_COS
            && upper.given.mass != f32::INFINITY
            && (lower.state.was_supported || lower.bounce() == 0.0);
        if rests {
            self.upper = Some(side as u8);
            self.shares = [[1.0, 0.0], [0.0, -1.0]][side];
            self.rebound = if upper.state.was_supported { 1.0 } else { self.rebound };
        }
        rests
    }

    /// Pushes the bodies apart, and returns by how much. Whether they overlap is unpredictable, so it does not branch.
    #[inline(always)]
    pub fn solve(&mut self, changes: &mut [Change]) -> f32 {
        let [first, second] = self.contact.bodies.map(|body| body as usize);
        let (a, b, normal) = (changes[first], changes[second], self.contact.normal);
        let depth = self.depth - (a.position - b.position).dot_into_vec(normal);
        let closing = self.closing - (a.velocity - b.velocity).dot_into_vec(normal);
        let overlaps = depth.cmpgt(Vec3A::ZERO);
        let distance = Vec3A::select(overlaps, depth, Vec3A::ZERO);
        let speed = Vec3A::select(overlaps & closing.cmpgt(Vec3A::ZERO), closing * self.rebound, Vec3A::ZERO);
        let [to_a, to_b] = self.shares.map(|share| normal * share);
        changes[first] = Change { position: a.position + to_a * distance, velocity: a.velocity + to_a * speed };
        changes[second] = Change { position: b.position + to_b * distance, velocity: b.velocity + to_b * speed };
        self.pushed += distance.x;
        distance.x
    }

    /// How far the bodies overlapped, by their own moves or else by pushes. It is not above 0 if they never did.
    #[inline(always)]
    pub fn reported_depth(&self) -> f32 {
        if self.contact.depth > self.pushed { self.contact.depth } else { self.pushed }
    }

    /// How far the bodies overlap where they are now.
    #[inline(always)]
    pub fn depth_now(&self, [a, b]: [&BodyEntry; 2]) -> f32 {
        self.contact.depth - ((a.state.position - b.state.position).dot(self.contact.normal) - self.spacing)
    }
}
