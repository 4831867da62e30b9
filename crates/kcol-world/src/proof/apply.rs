//! From a proved move to the body's position, velocity and contacts.

use std::borrow::Cow;

use kcol_core::lanes::set_bits;
use kcol_core::{Mask, Surfaces, Vec3A, Vec4, first_inside};
use kcol_mover::Priority;
use kcol_narrow::planes::Planes;
use kcol_pipeline::Collider as _;

use super::guess::GENTLE;
use super::lanes::{Answer, Answers};
use super::look_up::{Faces, Nearby};
use crate::Part;
use crate::body_entry::BodyEntry;
use crate::log::{Hitboxes, Index, Log, Record};
use crate::movement::Bodies;
use crate::static_geometry::StaticGeometry;

/// A foot that is within this many of its radii of a plane slides on it.
const FLUSH: f32 = 1.0 / 128.0;

/// One lane of some [`Answers`], with its triangles.
pub struct Proved<'a> {
    pub nearby: &'a Nearby,
    pub faces: Faces<'a>,
    pub answers: &'a Answers,
    pub lane: usize,
}

/// A triangle, as a report needs it.
struct Face<'a> {
    part: Part,
    attribute: u16,
    normal: Vec3A,
    /// How its mesh tells floors from walls, and whether that mesh has a velocity.
    surfaces: Cow<'a, Surfaces>,
    is_active: bool,
}

impl Proved<'_> {
    /// Makes the move. Returns `false`, and changes nothing, if what the body touched calls for more than one straight leg.
    #[inline(always)]
    pub fn apply(&self, index: usize, bodies: &mut Bodies<'_>) -> bool {
        let Answer { position, velocity, normal, depth, room, met, resisting, flush, main } =
            self.answers.get(self.lane);
        let (entry, log) = (&mut bodies.entries[index], &mut *bodies.log);
        let first_record = log.mark();
        let (mut types, mut main_record) = (Mask::NONE, Index::NONE);
        let (mut are_floors, mut are_walls) = (true, true);
        for number in set_bits(met.into()) {
            let Face { part, attribute, normal: own_normal, surfaces, is_active } = self.face(number, bodies.geometry);
            let is_floor = surfaces.is_floor(attribute, own_normal);
            // The mover deals with what is only reported, with one-way faces, and with a wall that passes on a velocity.
            let is_plain = (surfaces.solid() & !surfaces.one_way()).contains(attribute) & (is_floor | !is_active);
            // A face that has not changed the move must not be one that the velocity is to be clipped against.
            let is_in_plane =
                (resisting >> number & 1 != 0) | (own_normal.dot(normal) > GENTLE) || own_normal.dot(velocity) >= 0.0;
            are_floors &= is_plain & is_in_plane & is_floor;
            are_walls &= is_plain & is_in_plane & !is_floor && surfaces.is_wall(attribute, own_normal);
            let hitboxes =
                Hitboxes::Feet { footing: entry.state.footing, feet: self.answers.feet_on[number][self.lane] as u8 };
            let record = log.add(Record { normal: own_normal, point: position, with: part, hitboxes, depth });
            main_record = std::hint::select_unpredictable(number == main, record, main_record);
            types |= Mask::of(attribute);
        }
        // A bounce off a wall turns the move, and only the mover tells what has stopped a momentum.
        if !(are_floors || are_walls && entry.body.bounce <= 0.0) | (self.nearby.has_momentum & (met != 0)) {
            log.rewind(first_record);
            return false;
        }
        if (self.nearby.types & !types != Mask::NONE) & (flush & !met != 0) {
            types = self.slide_across(entry, flush & !met, types, bodies.geometry, log);
        }

        let before = entry.begin_move(bodies.is_own);
        let state = &mut entry.state;
        (state.position, state.velocity) = (position, velocity);
        state.types |= types;
        if are_floors {
            state.stand_on(log, main_record);
            state.room = room;
            // The room is measured from the face that holds it, and that normal is exactly unit.
            if bodies.is_own & (resisting != 0) {
                state.floor_normal = normal;
            }
        } else {
            log.keep_deepest(&mut state.wall, main_record);
        }
        state.records = log.join(state.records, first_record);
        bodies.end_move(index, &before);
        true
    }

    #[inline(always)]
    fn face<'a>(&self, number: usize, geometry: &'a StaticGeometry) -> Face<'a> {
        let face = self.nearby.face(number as u32);
        let normal = Vec3A::from_vec4(self.faces.prism(face).0[1].into());
        let Some(placed) = self.faces.placed(face) else {
            let attribute = geometry.course.store().attributes()[face as usize];
            let surfaces = Cow::Borrowed(geometry.course_surfaces());
            return Face {
                part: Part::Course { prism: face, attribute },
                attribute,
                normal,
                surfaces,
                is_active: false,
            };
        };
        let id = placed.id;
        let is_active = id.priority != Priority::Course && geometry.objects.values()[id.owner as usize].is_active();
        Face { part: geometry.part(id), attribute: id.attribute, normal, surfaces: geometry.surfaces_of(id), is_active }
    }

    /// Logs one face of each new type among those that a foot has slid across on the way, and returns all the types.
    #[inline(never)]
    fn slide_across(
        &self,
        entry: &BodyEntry,
        faces: u32,
        mut types: Mask,
        geometry: &StaticGeometry,
        log: &mut Log,
    ) -> Mask {
        for number in set_bits(faces.into()) {
            let Face { part, attribute, normal, .. } = self.face(number, geometry);
            if !types.contains(attribute)
                && let Some((hitbox, point)) = self.touch_on_the_way(entry, self.nearby.face(number as u32))
            {
                log.add(Record { normal, point, with: part, hitboxes: Hitboxes::One(hitbox), depth: 0.0 });
                types |= Mask::of(attribute);
            }
        }
        types
    }

    /// A hitbox that has slid across a face, and where it first touched that.
    fn touch_on_the_way(&self, entry: &BodyEntry, face: u32) -> Option<(u32, Vec3A)> {
        let start = entry.state.position + self.faces.placed(face).map_or(Vec3A::ZERO, |placed| placed.shift);
        let (end, goal) = (self.answers.get(self.lane).position, Vec3A::from(entry.body.position) + self.nearby.carry);
        let mut prism = self.faces.prism(face).0;
        prism[0] = (Vec4::from(prism[0]) - start.extend(0.0)).into();
        let planes = Planes::new(&prism);
        let dot = |vector: Vec3A| planes.dot(vector.to_array().into());
        let [rates, wanted] = [dot(end - start), dot(goal - start)];
        let (footing, rotation) = (entry.footing(), crate::rotation::unit_rotation(entry.body.rotation));
        footing.feet[..footing.foot_count].iter().zip(footing.indices).find_map(|(foot, hitbox)| {
            let offset = (rotation * Vec3A::from(foot.center).as_dvec3()).as_vec3a();
            let offsets = dot(offset);
            let [height, edges @ ..] = [0, 1, 2, 3].map(|plane| planes.distances[plane] + offsets[plane]);
            let gap = height - foot.radius;
            let is_flush = |gap: f32| gap.abs() <= FLUSH * foot.radius;
            // It reaches the plane when its own step would have, and slides from there.
            let landing = if is_flush(gap) { 0.0 } else { gap / -wanted[0] };
            let edges = [0, 1, 2].map(|edge| [edges[edge], rates[edge + 1]].map(f64::from));
            let time =
                first_inside(edges, landing.into()).filter(|_| landing >= 0.0 && is_flush(gap + rates[0]))? as f32;
            let below = Vec3A::from_array(planes.normal.into()) * (height + rates[0] * time);
            Some((hitbox, start + (end - start) * time + offset - below))
        })
    }
}
