//! The check that nothing falls through. It uses rays, which share no arithmetic with the sphere tests.

use glam::Vec3;
use kcol::world::{BodyId, Part, Targets, World};
use kcol::{Cast, Hit, Mask};

#[derive(Default)]
pub(super) struct TunnellingCheck {
    /// Each body, and where its centre began the frame.
    starts: Vec<(BodyId, [f32; 3])>,
    paths: Vec<Cast>,
    hits: Vec<Option<Hit<Part>>>,
}

impl TunnellingCheck {
    /// Records where a body is, before it is moved.
    pub fn record_start(&mut self, world: &World, id: BodyId) {
        self.starts.push((id, world[id].position));
    }

    /// Counts the recorded bodies whose centres have since crossed a solid face in their mask from the front, and are
    /// still behind it.
    pub fn count(&mut self, world: &World, scale: f32) -> u64 {
        let solid = world.course().surfaces().solid();
        let path = |&(id, start): &(BodyId, _)| {
            Cast::ray(start, world[id].position).mask(Mask(world[id].mask.0 & solid.0)).targets(Targets::MESHES)
        };
        self.paths.clear();
        self.paths.extend(self.starts.iter().map(path));
        world.cast_batch(&self.paths, &mut self.hits);
        let hits = self.starts.drain(..).zip(&self.hits).filter_map(|((id, _), hit)| Some((id, hit.as_ref()?)));
        hits.filter(|&(id, hit)| went_through(world, hit, world[id].position.into(), scale)).count() as u64
    }
}

/// Whether a path to `end` really crossed the face. To be watertight, a ray also hits a face that it only comes near,
/// which in a fixed-point file can be by a kart's height.
fn went_through(world: &World, hit: &Hit<Part>, end: Vec3, scale: f32) -> bool {
    let on_face = match hit.with {
        Part::Course { prism, .. } => world.course().nearest_on(prism, hit.point).unwrap_or(hit.point),
        _ => hit.point,
    };
    let on_face = Vec3::from(on_face);
    on_face.distance(hit.point.into()) <= scale && (end - on_face).dot(hit.normal.into()) < 0.0
}

#[cfg(test)]
mod tests {
    use kcol::Mesh;
    use kcol::world::{Body, Motion, Shape};

    use super::*;

    #[test]
    fn it_counts_only_a_crossing_from_the_front() {
        let floor = [[[-500.0, 0.0, -500.0], [0.0, 0.0, 500.0], [500.0, 0.0, -500.0]]];
        let mut world = World::new(Mesh::from_triangles(&floor, &[]).unwrap());
        let mut tunnelling = TunnellingCheck::default();
        let ball = world.add_body(Body::new(&Shape::ball(10.0).unwrap(), [0.0, 99.0, 0.0]));
        world[ball].motion = Motion::Discrete;
        let counts = [5.0, -999.0, 99.0].map(|y| {
            tunnelling.record_start(&world, ball);
            world[ball].position[1] = y;
            world.step();
            tunnelling.count(&world, 1.0)
        });
        assert_eq!(counts, [0, 1, 0]);
    }
}
