//! How many substeps a move takes.

use glam::DQuat;
use kcol_core::{AabbA, DVec3};

use crate::body_entry::BodyEntry;
use crate::body_obstacles::BodyObstacles;
use crate::object_entry::MAX_APPROACH;
use crate::rotation::turn_between;

/// In one substep, turning and moving objects bring a face at most this many radii nearer to a hitbox. It is below 1,
/// so the centre stays in front of the face.
const SUBSTEP_RADII: f64 = 0.75;
/// The most substeps for a body's own rotation.
const MAX_TURN_SUBSTEPS: f64 = 1024.0;

/// What the objects near a move ask of it.
pub struct Plan {
    /// How many substeps keep both the body's rotation and the objects' moves from taking a centre through a face.
    pub substeps: u32,
    /// The most that an object comes nearer in one of them.
    pub approach: f64,
    /// The greatest thickness of the meshes.
    pub thickness: f32,
    /// Whether any has an inside.
    pub has_solids: bool,
    /// Whether any changes size or comes too fast for substeps, so that `approach` is no bound on it.
    pub is_unbounded: bool,
}

impl Plan {
    /// `shift` is how far the body drifts. `turn` is its rotation at both ends, unless the move is a push.
    pub fn new(
        entry: &BodyEntry,
        scene: &mut BodyObstacles<'_>,
        ends: [DVec3; 2],
        shift: DVec3,
        turn: Option<[DQuat; 2]>,
    ) -> Self {
        let BodyObstacles { geometry, carrier, .. } = *scene;
        let shape = entry.given.shape.compound();
        let between = |[start, end]: [DVec3; 2]| AabbA::between(start.as_vec3a(), end.as_vec3a());
        let carry = |point: DVec3| geometry.carry(carrier, point, [0.0, 1.0]) + shift;
        let origins = between(ends).union(between(ends.map(|end| end + carry(ends[0]))));
        let max_approach = SUBSTEP_RADII * f64::from(shape.smallest_radius);
        let thickness = geometry.course.thickness();
        let mut plan = Self { substeps: 1, approach: 0.0, thickness, has_solids: false, is_unbounded: false };
        for &index in scene.find_objects(origins.grown(entry.state.collider.radius + shape.largest_radius)) {
            let other = &geometry.objects.values()[index as usize];
            plan.thickness = plan.thickness.max(other.given.mesh.thickness() * other.placement.greatest_scale() as f32);
            plan.has_solids |= other.instance(index, &other.placement).has_inside_with(entry.given.mask);
            if let Some(motion) = geometry.move_of(index).filter(|_| turn.is_some()) {
                let relative = |end: DVec3| (motion.carry(end, [0.0, 1.0]) - carry(end)).length();
                let approach = relative(ends[0]).max(relative(ends[1]))
                    + motion.fastest_turn() * f64::from(entry.state.collider.radius);
                if approach <= MAX_APPROACH * f64::from(shape.smallest_radius) {
                    plan.approach = approach.max(plan.approach);
                    plan.is_unbounded |= motion.changes_size();
                } else {
                    plan.is_unbounded = true;
                }
            }
        }
        if let Some([from, to]) = turn {
            let for_turn = (turn_between(from, to) * f64::from(shape.leverage) / SUBSTEP_RADII).min(MAX_TURN_SUBSTEPS);
            plan.substeps += (plan.approach / max_approach + for_turn) as u32;
        }
        plan.approach /= f64::from(plan.substeps);
        plan
    }
}
