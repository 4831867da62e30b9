//! The default rules as plain loops, with no BVH and no vectors, that every fast path must equal to the bit.

use kcol_mover::{Obstacle, Obstacles, Region};
use kcol_pipeline::reference::try_each;

use crate::mesh::Caster;
use crate::scene::{self, Instance, Selection};
use crate::{Batch, Capsule, Cast, Contact, Hit, Mesh, Slide, Touch};

/// Each sphere's contacts, from trying every prism in turn.
pub fn contacts(mesh: &Mesh, batch: Batch<'_>) -> Vec<Vec<Contact>> {
    batch.queries().map(|query| try_each(mesh, query, 0..mesh.prism_count() as u32)).collect()
}

/// The first hit, from trying every triangle in turn.
pub fn cast(mesh: &Mesh, cast: Cast) -> Option<Hit> {
    cast_all(mesh, cast).first().copied()
}

/// Every hit in order, from trying every triangle in turn.
pub fn cast_all(mesh: &Mesh, cast: Cast) -> Vec<Hit> {
    let Some(path) = mesh.path_of(&cast) else { return Vec::new() };
    let wanted = (0..mesh.prism_count() as u32).filter(|&prism| mesh.store.has_type(prism, cast.filter.types(mesh)));
    let mut hits: Vec<_> = wanted
        .filter_map(|prism| {
            if cast.is_capsule() {
                let caster = Caster { instance: mesh.into(), cast: &cast, path: &path };
                return Some((caster.time_by_mover(&cast.moved_shape(path.step())?, prism)?, prism));
            }
            Some((path.two_sided_if(mesh.is_two_sided(prism)).first_hit(&mesh.local_triangle(prism)?)?, prism))
        })
        .collect();
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    hits.into_iter().map(|(t, prism)| mesh.describe_hit(&cast, &path, t, prism)).collect()
}

/// A valid shape's touch with every triangle, however far away.
pub fn touches(mesh: &Mesh, shape: Capsule) -> Vec<Touch> {
    let course = Instance::from(mesh);
    mesh.faces().map(|face| course.touch(face.prism, &shape.into()).map(|id| mesh.face_id(id.index))).collect()
}

/// A slide whose mover is handed every triangle.
pub fn slide(mesh: &Mesh, cast: Cast) -> Slide {
    struct Everything<'a>(&'a Mesh, Selection<'a>);

    impl Obstacles for Everything<'_> {
        fn gather(&mut self, _: &Region, obstacles: &mut Vec<Obstacle>) {
            let course = Instance::from(self.0);
            obstacles.extend(self.0.faces().filter_map(|face| course.obstacle(face.prism, self.1, |corner| corner)));
        }
    }

    let selection =
        Selection { two_sided: cast.two_sided, ..Selection::new(cast.filter.types(mesh), cast.sphere().radius) };
    scene::slide::slide_among(mesh, &mut Everything(mesh, selection), &cast)
}
