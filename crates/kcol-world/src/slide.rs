//! Sliding against a whole world.

use kcol_broad::Bounds;
use kcol_math::Sphere;
use kcol_mover::{Contact, Mover, Obstacle, ObstacleId, Priority, Region, Scene};
use kcol_query::slide::{self, GatherScratch, Selection};
use kcol_query::{Cast, MIN_CASTS_PER_TASK};
use kcol_threads::{Borrowed, ScratchSlot};

use crate::casts::Target;
use crate::placement::wide;
use crate::{BodyId, Hit, Part, Targets, World};

/// Where a sphere that slid through a world ended up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// Its centre. After an invalid cast, this is where it started.
    pub position: [f32; 3],
    /// Whether it ends on a floor.
    pub grounded: bool,
    /// The nearest floor that it ends touching. Its `t` is 1.
    pub floor: Option<Hit>,
    /// The nearest wall or body that it ends touching. Its `t` is 1.
    pub wall: Option<Hit>,
    /// Whether it still overlaps something, because there is no room for it.
    pub squeezed: bool,
}

impl World {
    /// Moves a sphere as near to the cast's end as it can get by sliding along what it hits, as
    /// [`Mesh::slide`](kcol_query::Mesh::slide) does. Unless the cast has a mask, each mesh's own solid types stop it.
    pub fn slide(&self, cast: Cast, targets: Targets) -> Slide {
        thread_local!(static SCRATCH: ScratchSlot<(Mover, GatherScratch)> = const { ScratchSlot::new(None) });
        let mut borrowed = Borrowed::from_slot(&SCRATCH);
        let (mover, scratch) = &mut *borrowed;
        if !slide::run(mover, &mut SlideScene { world: self, cast, targets, scratch }, cast) {
            return Slide { position: cast.sphere().center, grounded: false, floor: None, wall: None, squeezed: false };
        }
        let is_body = |contact: &Contact| contact.id.priority == Priority::Body;
        let surfaces = |contact: &Contact| self.geometry.surfaces_of(contact.id);
        let hit = |contact: &Contact| Hit::new(self.part(contact.id), slide::hit(contact));
        let floor = slide::nearest(mover, |contact| !is_body(contact) && slide::is_floor(&surfaces(contact), contact));
        let wall = slide::nearest(mover, |contact| is_body(contact) || slide::is_wall(&surfaces(contact), contact));
        Slide {
            position: mover.position().as_vec3().into(),
            grounded: floor.is_some(),
            floor: floor.map(hit),
            wall: wall.map(hit),
            squeezed: mover.is_squeezed(),
        }
    }

    /// Moves a sphere to the nearest place where it overlaps nothing solid. It is a [`Self::slide`] that goes nowhere.
    pub fn push_out(&self, sphere: Sphere, targets: Targets) -> Slide {
        self.slide(Cast::sweep(sphere, sphere.center), targets)
    }

    /// Replaces `slides` with what [`Self::slide`] gives for each cast, as [`Self::cast_batch`] does.
    pub fn slide_batch(&self, casts: &[Cast], targets: Targets, slides: &mut Vec<Slide>) {
        kcol_threads::map_into(casts, MIN_CASTS_PER_TASK, slides, |&cast| self.slide(cast, targets));
    }

    pub(crate) fn part(&self, id: ObstacleId) -> Part {
        match id.priority {
            Priority::Body => Part::Body { id: BodyId(self.bodies.as_slices().0[id.owner as usize]), hitbox: id.index },
            Priority::Course | Priority::Object => self.geometry.part(id),
        }
    }
}

/// What a sliding sphere can hit in a world.
pub(crate) struct SlideScene<'a> {
    pub world: &'a World,
    pub cast: Cast,
    pub targets: Targets,
    pub scratch: &'a mut GatherScratch,
}

impl Scene for SlideScene<'_> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        let World { geometry, bodies, .. } = self.world;
        let bounds = Bounds::new(region.bounds.min, region.bounds.max);
        self.world.for_each_target(bounds, self.targets, |target| match target {
            Target::Mesh(instance) => {
                let selection = Selection::for_slide(self.cast, instance.mesh.surfaces());
                let Some((id, entry)) = instance.object else {
                    return instance.mesh.gather_obstacles(region, selection, |corner| corner, self.scratch, obstacles);
                };
                let owner = geometry.objects.index_of(id.0).expect("a target exists") as u32;
                entry.gather(1.0, region, Selection { owner, ..selection }, self.scratch, obstacles);
            }
            Target::Body(id, entry) => {
                let owner = bodies.index_of(id.0).expect("a target exists") as u32;
                obstacles.extend((0..).zip(&entry.hitboxes).map(|(index, hitbox)| {
                    let id = ObstacleId { priority: Priority::Body, owner, index, attribute: 0 };
                    Obstacle::ball(wide(hitbox.center), hitbox.radius.into(), id)
                }));
            }
        });
    }
}
