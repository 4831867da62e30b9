//! Sliding against a whole world.

use kcol_broad::Bounds;
use kcol_math::{Sphere, Vec3};
use kcol_query::slide::{self, Nearby, Obstacles};
use kcol_query::{Cast, MIN_CASTS_PER_TASK};
use kcol_source::Mask;

use crate::casts::Target;
use crate::{Hit, Part, Targets, World};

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
}

impl World {
    /// Moves a sphere as near to the cast's end as it can get by sliding along what it hits, as
    /// [`Mesh::slide`](kcol_query::Mesh::slide) does. Unless the cast has a mask, only the course's solid types stop it.
    pub fn slide(&self, cast: Cast, targets: Targets) -> Slide {
        let cast = cast.or_mask(self.course().surfaces().solid());
        let (slide, [floor, wall]) = slide::slide(&WorldObstacles { world: self, targets }, cast);
        let hit = |part: Option<Part>, hit: Option<kcol_query::Hit>| Some(Hit::new(part?, hit?));
        let floor = hit(floor, slide.floor);
        let wall = hit(wall, slide.wall);
        Slide { position: slide.position, grounded: slide.grounded, floor, wall }
    }

    /// Replaces `slides` with what [`Self::slide`] gives for each cast, as [`Self::cast_batch`] does.
    pub fn slide_batch(&self, casts: &[Cast], targets: Targets, slides: &mut Vec<Slide>) {
        kcol_threads::map_into(casts, MIN_CASTS_PER_TASK, slides, |&cast| self.slide(cast, targets));
    }
}

/// What a sliding sphere can hit in a world.
struct WorldObstacles<'a> {
    world: &'a World,
    targets: Targets,
}

impl Obstacles for WorldObstacles<'_> {
    type Part = Part;

    fn first_hit(&self, cast: Cast) -> Option<kcol_query::Hit> {
        let Hit { t, point, normal, attribute, .. } = self.world.cast(cast, self.targets)?;
        // A slide never asks which prism stopped it on the way.
        Some(kcol_query::Hit::new(0, t, point, normal, attribute))
    }

    fn each_nearby(&self, sphere: Sphere, mask: Mask, mut visit: impl FnMut(Nearby, Part)) {
        self.world.for_each_target(Bounds::of_sphere(sphere), self.targets, |target| match target {
            Target::Mesh(instance) => instance.each_nearby(sphere, mask, &mut visit),
            Target::Body(id, entry) => {
                for (hitbox, &other) in (0..).zip(&entry.hitboxes) {
                    let nearby = nearby_hitbox(sphere.center.into(), other, hitbox);
                    if nearby.distance <= f64::from(sphere.radius) {
                        visit(nearby, Part::Body { id, hitbox });
                    }
                }
            }
        });
    }
}

/// The point of `hitbox` that is closest to `center`. The distance is negative from inside.
fn nearby_hitbox(center: Vec3, hitbox: Sphere, index: u32) -> Nearby {
    let offset = center.as_dvec3() - Vec3::from(hitbox.center).as_dvec3();
    let normal = offset.as_vec3().normalize_or(Vec3::Y);
    let point = Vec3::from(hitbox.center) + normal * hitbox.radius;
    let hit = kcol_query::Hit::new(index, 0.0, point.into(), normal.into(), 0);
    let distance = offset.length() - f64::from(hitbox.radius);
    Nearby { hit, distance, facing: 1.0, is_one_way: false, is_floor: false, is_wall: true }
}
