//! What a world remembers of an object: its move in this step, and its box.

use glam::DMat3;
use kcol_broad::{Bounds, Layers};
use kcol_math::{DVec3, Vec3};
use kcol_mover::{Obstacle, Priority, Region};
use kcol_query::slide::{GatherScratch, Selection};

use crate::Object;
use crate::arena::Bounded;
use crate::object::Pose;
use crate::placement::{Placement, turn_between};

/// An object, and what its world keeps for it.
#[derive(Clone)]
pub(crate) struct ObjectEntry {
    pub object: Object,
    /// Its pose in this step, for casts.
    pub pose: Pose,
    /// Where this step's move starts and ends.
    previous: Placement,
    placement: Placement,
    /// A box around that move, and its layers in this step.
    pub bounds: Bounds,
    pub layers: Layers,
    /// Whether the next step has to look at it.
    pub is_awake: bool,
    /// Whether it has been teleported since the last step, which leaves its riders behind.
    pub has_dropped_riders: bool,
}

impl ObjectEntry {
    pub fn new(object: Object) -> Self {
        let pose = object.pose();
        let placement = object.placement();
        let bounds = object.bounds(&pose);
        let layers = object.layers;
        Self {
            object,
            pose,
            previous: placement,
            placement,
            bounds,
            layers,
            is_awake: false,
            has_dropped_riders: false,
        }
    }

    /// Begins the move to where the caller has put it.
    pub fn begin_move(&mut self) {
        let start_bounds = self.object.bounds(&self.pose);
        self.previous = std::mem::replace(&mut self.placement, self.object.placement());
        self.pose = self.object.pose();
        self.bounds = self.object.bounds(&self.pose);
        self.layers = self.object.layers;
        if !(self.previous.is_valid() && self.placement.is_valid()) {
            self.previous = self.placement;
        } else if self.is_moving() && !self.bounds.min[0].is_nan() {
            let min = Vec3::from(self.bounds.min).min(start_bounds.min.into());
            let max = Vec3::from(self.bounds.max).max(start_bounds.max.into());
            // A turning corner bulges out from the straight line between its ends.
            let arm = (min - self.pose.position).abs().max((max - self.pose.position).abs()).length();
            let bulge = arm * (1.0 - self.previous.rotation.dot(self.placement.rotation).abs()) as f32;
            self.bounds = Bounds::new(min - bulge, max + bulge);
        }
    }

    pub fn is_moving(&self) -> bool {
        self.placement.is_valid() && self.previous != self.placement
    }

    /// A bound on the angle that it turns by in this step.
    pub fn turn(&self) -> f64 {
        turn_between(self.previous.rotation, self.placement.rotation)
    }

    /// How far it takes `point` between two fractions of its move.
    pub fn carry(&self, point: DVec3, times: [f64; 2]) -> DVec3 {
        if !self.is_moving() {
            return DVec3::ZERO;
        }
        let [from, to] = times.map(|time| self.previous.towards(self.placement, time));
        to.to_world(from.to_local(point)) - point
    }

    /// Adds its selected triangles within `region`, as they are at a fraction `time` of its move.
    pub fn gather(
        &self,
        time: f64,
        region: &Region,
        selection: Selection,
        scratch: &mut GatherScratch,
        obstacles: &mut Vec<Obstacle>,
    ) {
        let placement = if self.is_moving() { self.previous.towards(self.placement, time) } else { self.placement };
        let matrix = DMat3::from_quat(placement.rotation) * placement.scale;
        let radius = selection.radius / placement.scale as f32;
        let selection = Selection { radius, priority: Priority::Object, ..selection };
        let place = |corner: DVec3| matrix * corner + placement.position;
        self.object.mesh.gather_obstacles(&placement.region_to_local(region), selection, place, scratch, obstacles);
    }
}

impl Bounded for ObjectEntry {
    fn proxy(&self) -> (Bounds, Layers) {
        (self.bounds, self.layers)
    }
}
