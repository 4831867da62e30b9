//! Casts that look past their first hit: for every hit, or for the first that a filter accepts.

use kcol_query::Cast;
use kcol_threads::{Borrowed, ScratchSlot};

use crate::casts::{Target, hitbox_hits, path_bounds};
use crate::{Hit, Targets, World};

impl World {
    /// Replaces `hits` with a hit for each triangle and hitbox that the cast meets, the nearest first.
    pub fn cast_all(&self, cast: Cast, targets: Targets, hits: &mut Vec<Hit>) {
        thread_local!(static ON_MESH: ScratchSlot<Vec<kcol_query::Hit>> = const { ScratchSlot::new(None) });
        let mut on_mesh = Borrowed::from_slot(&ON_MESH);
        hits.clear();
        self.for_each_target(path_bounds(cast), targets, |target| match target {
            Target::Mesh(instance) => {
                instance.mesh.cast_all(instance.cast_to_local(cast), &mut on_mesh);
                hits.extend(on_mesh.iter().map(|&hit| instance.hit_to_world(hit)));
            }
            Target::Body(id, entry) => hits.extend(hitbox_hits(cast, id, entry)),
        });
        // A stable sort breaks ties as `cast` does.
        hits.sort_by(|a, b| a.sort_key(&cast).total_cmp(&b.sort_key(&cast)));
    }

    /// The first hit that `filter` accepts. The filter sees hits in no set order, and may see one twice.
    ///
    /// ```
    /// use kcol::world::{Body, Part, Shape, Targets, World};
    /// use kcol::{Cast, Mesh};
    ///
    /// let mut world = World::new(Mesh::from_triangles(&[], &[])?);
    /// let ball = Shape::ball(10.0)?;
    /// let team = [30.0, 60.0].map(|x| world.add_body(Body::new(&ball, [x, 0.0, 0.0])));
    /// world.add_body(Body::new(&ball, [90.0, 0.0, 0.0]));
    ///
    /// let shot = Cast::ray_along([0.0; 3], [1.0, 0.0, 0.0], f32::INFINITY);
    /// let is_friend = |part| matches!(part, Part::Body { id, .. } if team.contains(&id));
    /// let hit = world.cast_where(shot, Targets::ALL, |hit| !is_friend(hit.with));
    /// assert_eq!(hit.map(|hit| hit.distance), Some(80.0));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn cast_where(&self, cast: Cast, targets: Targets, mut filter: impl FnMut(&Hit) -> bool) -> Option<Hit> {
        let mut first = None;
        self.for_each_target(path_bounds(cast), targets, |target| match target {
            Target::Mesh(instance) => {
                let found = instance.mesh.cast_where(instance.cast_to_local(cast), |&hit| {
                    let hit = instance.hit_to_world(hit);
                    hit.is_before(first, &cast) && filter(&hit)
                });
                first = found.map(|hit| instance.hit_to_world(hit)).or(first);
            }
            Target::Body(id, entry) => {
                for hit in hitbox_hits(cast, id, entry) {
                    if hit.is_before(first, &cast) && filter(&hit) {
                        first = Some(hit);
                    }
                }
            }
        });
        first
    }
}
