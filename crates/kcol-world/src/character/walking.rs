//! Walks a character to its goal, against the course and the objects.

use glam::DQuat;
use kcol_math::{DVec3, Mat3, Vec3};
use kcol_mover::{Contact, Walker};
use kcol_query::Hit;
use kcol_source::Mask;

use crate::body_entry::BodyEntry;
use crate::movement::{plan, scene_for};
use crate::placement::wide;
use crate::scene::{BodyScene, SceneScratch};
use crate::static_geometry::StaticGeometry;
use crate::{Part, Touch};

/// Moves characters against the meshes. Each task has one.
#[derive(Default)]
pub(crate) struct CharacterMover {
    walker: Walker,
    scratch: SceneScratch,
}

impl CharacterMover {
    /// Carries a character on the object with the index `carrier`, and walks it towards where the caller has put it.
    pub fn walk(&mut self, entry: &mut BodyEntry, geometry: &StaticGeometry, carrier: Option<usize>) {
        let Some(own) = &mut entry.character else { return };
        let walker = &mut self.walker;
        own.character.clear_hits();
        own.character.position = entry.state.start.into();
        walker.start(own.settings, wide(entry.state.start), own.character.stance());
        entry.state.rotation = Mat3::IDENTITY;

        let mut scene = scene_of(entry, geometry, &mut self.scratch, carrier);
        let substeps = plan(entry, &mut scene, [DQuat::IDENTITY; 2]).substeps;
        let step = (wide(entry.body.position) - wide(entry.state.start)) / f64::from(substeps);
        for substep in 1..=substeps {
            let [before, now] = [substep - 1, substep].map(|done| f64::from(done) / f64::from(substeps));
            let carry = geometry.carry(carrier, walker.feet(), [before, now]);
            if carry != DVec3::ZERO {
                scene.time = None;
                walker.carry(&mut scene, carry);
            }
            scene.time = Some(now);
            walker.walk(&mut scene, step);
        }
        if entry.is_continuous() && walker.path().len() > 1 {
            entry.path.extend(walker.path().map(|feet| feet.as_vec3()));
        }
        report(entry, walker, geometry);
    }

    /// Walks a character by the solver's correction, and stands it on any body that holds it up.
    pub fn apply_correction(&mut self, entry: &mut BodyEntry, geometry: &StaticGeometry) {
        let Some(own) = &entry.character else { return };
        let up = own.settings.up.as_vec3();
        if entry.state.correction != Vec3::ZERO && entry.state.correction.is_finite() {
            let before = entry.state.position;
            let carrier = entry.state.carrier;
            self.walker.start(own.settings, wide(before), own.character.stance());
            self.walker.walk(&mut scene_of(entry, geometry, &mut self.scratch, None), wide(entry.state.correction));
            report(entry, &mut self.walker, geometry);
            entry.state.correction = entry.state.position - before;
            // The solver has found what carries the body that it stands on.
            if entry.outcome.floor.is_none() {
                entry.state.carrier = carrier;
            }
        }
        let BodyEntry { character: Some(own), outcome, state, .. } = entry else { return };
        let with_bodies = || outcome.contacts.iter().copied().filter(|touch| matches!(touch.with, Part::Body { .. }));
        let below = with_bodies().find(|touch| Vec3::from(touch.normal) == up);
        let as_hit = |touch: Touch| Hit::new(0, 1.0, state.position.into(), touch.normal, 0);
        if !own.character.is_grounded() {
            outcome.floor = below;
        }
        own.character.stand_on_body(below.map(as_hit));
        own.character.position = state.position.into();
        own.character.velocity = state.velocity.into();
    }
}

fn scene_of<'a>(
    entry: &BodyEntry,
    geometry: &'a StaticGeometry,
    scratch: &'a mut SceneScratch,
    carrier: Option<usize>,
) -> BodyScene<'a> {
    let mask = entry.character.as_ref().map_or(Mask::ALL, |own| own.character.mask);
    BodyScene { mask: mask & entry.body.mask, ..scene_for(entry, geometry, scratch, carrier) }
}

/// Places a character where the walker has left it, and adds what it touched to its outcome.
fn report(entry: &mut BodyEntry, walker: &mut Walker, geometry: &StaticGeometry) {
    entry.place(walker.feet().as_vec3());
    let BodyEntry { character: Some(own), outcome, state, .. } = entry else { return };
    own.character.velocity = state.velocity.into();
    own.character.finish_move(walker);
    state.velocity = own.character.velocity.into();
    let touch = |contact: &Contact| Touch {
        with: geometry.part(contact.id),
        hitbox: 0,
        depth: contact.depth as f32,
        point: contact.point.as_vec3().into(),
        // Adding zero turns -0 into 0.
        normal: (contact.normal.as_vec3() + 0.0).into(),
        attribute: contact.id.attribute,
    };
    let reported = outcome.contacts.len();
    for touch in walker.touched().iter().map(touch) {
        outcome.types |= Mask::of(touch.attribute);
        if !outcome.contacts[..reported].iter().any(|earlier| earlier.with == touch.with) {
            outcome.contacts.push(touch);
        }
    }
    outcome.squeezed = walker.is_squeezed();
    outcome.floor = walker.floor().as_ref().map(touch);
    outcome.wall = walker.walls().map(touch).max_by(|a, b| a.depth.total_cmp(&b.depth)).or(outcome.wall);
    state.carrier = match outcome.floor {
        Some(Touch { with: Part::Object { id, .. }, .. }) => Some(id),
        _ => None,
    };
}
