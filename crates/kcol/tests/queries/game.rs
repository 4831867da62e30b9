//! The game's rules: recorded results, and the faults that they keep.

use std::path::Path;

use fastrand::Rng;
use kcol::{Batch, Contacts, GameCache, GameMesh, Mask, Mesh, Query, Source, Sphere};
use kcol_core::Vec3;
use kcol_format::Kcl;

use crate::meshes::{FLOOR, Probes, assert_near, built, heap};

fn rows(path: &Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().skip(1).map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

#[test]
fn the_recorded_contacts_are_reproduced_to_the_bit() {
    let Some(samples) = kcol_testkit::samples() else { return };
    for name in ["hellish-mario-circuit", "desert", "hover-small"] {
        let course = GameMesh::open(samples.join(format!("courses/wii/{name}.kcl"))).unwrap();
        let mut actual = Vec::new();
        let mut buffer = Contacts::new();
        for (number, row) in (0..).zip(rows(&samples.join(format!("vectors/{name}.queries.csv")))) {
            let point = |first: usize| [0, 1, 2].map(|axis| row[first + axis].parse::<f32>().unwrap());
            let sphere = Sphere::new(point(0), row[3].parse().unwrap());
            let query = if row[4].is_empty() { Query::still(sphere) } else { Query::moving(sphere, point(4)) };
            for contact in course.contacts(query.mask(row[7].parse().unwrap()), &mut buffer) {
                let [x, y, z] = contact.normal.map(f32::to_bits);
                actual.push([number, contact.prism, contact.depth.to_bits(), x, y, z, contact.attribute.into()]);
            }
        }
        let cell = |row: &[String], column: usize| match column {
            2..=5 => row[column].parse::<f32>().unwrap().to_bits(),
            _ => row[column].parse().unwrap(),
        };
        let recorded = rows(&samples.join(format!("vectors/{name}.contacts.csv")));
        assert_eq!(actual.len(), recorded.len(), "{name}");
        for (actual, row) in actual.iter().zip(&recorded) {
            assert_eq!(*actual, std::array::from_fn(|column| cell(row, column)), "{name}");
        }
    }
}

#[test]
fn a_seam_gives_no_bump() {
    let floor = GameMesh::new(&built(&FLOOR, &[])).unwrap();
    let mut buffer = Contacts::new();
    for x in 100..=600 {
        let contacts = floor.contacts(Query::still(Sphere::new([x as f32, 40.0, 350.0], 50.0)), &mut buffer);
        assert_near(floor.response(contacts).push, [0.0, 10.0, 0.0], 0.001);
    }
}

#[test]
fn a_stored_prism_with_a_nan_normal_is_never_touched() {
    let small = [[100.0, 0.0, 100.0], [100.0, 0.0, 300.0], [300.0, 0.0, 100.0]];
    let model = Source::from_triangles(&[FLOOR[0], FLOOR[1], small], &[]).unwrap();
    let sound = Kcl::read(kcol::author::build(&model, &Default::default()).unwrap().bytes(), None).unwrap();
    for which in 0..4 {
        let mut kcl = sound.clone();
        let model = &mut kcl.models[0];
        let record = &mut model.prisms[2];
        *record.edge_normals.get_mut(which).unwrap_or(&mut record.normal) = model.normals.len() as u16;
        model.normals.push(Vec3::NAN);
        let source = Source::from_bytes(&kcl.write().unwrap()).unwrap();
        let mesh = Mesh::new(&source);
        let query = Query::still(Sphere::new([150.0, 40.0, 150.0], 50.0));
        assert_eq!(mesh.face(2).map(|face| face.corners), None);
        let mut default = Contacts::new();
        let mut game = Contacts::new();
        assert_eq!(mesh.contacts(query, &mut default), GameMesh::new(&source).unwrap().contacts(query, &mut game));
        assert!(matches!(game.all(), [only] if only.prism == 0 && only.depth == 10.0));
    }
}

#[test]
fn a_large_sphere_is_shrunk_to_the_headers_radius() {
    let source = built(&FLOOR[..1], &[]);
    let mut buffer = Contacts::new();
    let query = Query::still(Sphere::new([100.0, 200.0, 100.0], 400.0));
    assert_eq!(GameMesh::new(&source).unwrap().contacts(query, &mut buffer)[0].depth, 50.0);
    assert_eq!(Mesh::new(&source).contacts(query, &mut buffer)[0].depth, 200.0);
}

#[test]
fn a_models_prisms_keep_the_numbers_of_its_triangles() {
    let model = Source::from_triangles(&[[[0.0; 3]; 3], FLOOR[0], [[1.0; 3]; 3], FLOOR[1]], &[1, 2, 3, 4]).unwrap();
    let query = Query::still(Sphere::new([350.0, 40.0, 350.0], 50.0));
    let mut buffer = Contacts::new();
    let contacts = GameMesh::new(&model).unwrap().contacts(query, &mut buffer);
    assert_eq!(contacts.iter().map(|contact| (contact.prism, contact.attribute)).collect::<Vec<_>>(), [(1, 2), (3, 4)]);
}

#[test]
fn the_cache_holds_255_prisms_for_spheres_strictly_inside_it() {
    let course = GameMesh::new(&built(&[FLOOR[0]; 300], &[])).unwrap();
    let mut cache = GameCache::new();
    let mut contacts = Contacts::new();
    let [bound, inside, touching] = [100.0, 99.0, 100.0].map(|radius| Sphere::new([200.0, 40.0, 200.0], radius));
    for (bound, mask, expected) in [
        (bound, Mask::ALL, [0, 255, 555]),
        (bound, Mask::WALL, [0, 0, 0]),
        (Sphere { radius: 251.0, ..bound }, Mask::ALL, [0, 0, 0]),
    ] {
        course.fill_cache(&mut cache, bound, mask);
        course.group(Batch::still(&[inside, touching]), &cache, &mut contacts);
        assert_eq!(contacts.offsets(), expected);
    }
    course.batch(Batch::still(&[inside; 4]).groups_of(2), &mut contacts);
    assert_eq!(contacts.offsets(), [0, 255, 510, 765, 1020]);
}

#[test]
fn a_filled_cache_gives_what_a_group_in_a_batch_gives() {
    let rng = &mut Rng::with_seed(5);
    let source = heap(rng, 400.0);
    let course = GameMesh::new(&source).unwrap();
    let probes = Probes::new(&Mesh::new(&source), rng, 60.0, [500, 1]);
    let mut cache = GameCache::new();
    let mut cached = Contacts::new();
    let mut batched = Contacts::new();
    let mut count = 0;
    for (index, &sphere) in probes.spheres.iter().enumerate() {
        course.fill_cache(&mut cache, Sphere { radius: sphere.radius + 1.0, ..sphere }, probes.mask);
        for batch in probes.batches(index..index + 1) {
            course.group(batch, &cache, &mut cached);
            course.batch(batch.groups_of(2), &mut batched);
            assert_eq!(cached, batched);
            count += cached.all().len();
        }
    }
    assert!(count > 100);
}

/// The game's two ways of adding squares round differently, and its test for lying inside a bound uses the dot product.
#[test]
fn a_sphere_on_the_edge_of_the_bound_is_inside_by_the_dot_products_rounding() {
    let rng = &mut Rng::with_seed(6);
    let course = GameMesh::new(&built(&[FLOOR[0], FLOOR[1], FLOOR[0]], &[0, 0, 0x0C])).unwrap();
    let bound = Sphere::new([200.0, 0.0, 200.0], 250.0);
    let mut cache = GameCache::new();
    // A cache of walls hides the floor from just the spheres that are inside its bound.
    course.fill_cache(&mut cache, bound, Mask::WALL);
    let mut contacts = Contacts::new();
    let mut disagreements = 0;
    for _ in 0..20_000 {
        let direction = Vec3::new(rng.f32() - 0.5, rng.f32() * 0.2, rng.f32() - 0.5).normalize();
        let sphere = Sphere::new(Vec3::from(bound.center) + direction * 100.0, 150.0);
        let [x, y, z] = (Vec3::from(bound.center) - Vec3::from(sphere.center)).to_array();
        let is_inside = x.mul_add(x, y * y) + z * z < 10_000.0;
        disagreements += usize::from(is_inside != (z.mul_add(z, x * x) + y * y < 10_000.0));
        course.group(Batch::still(&[sphere]).mask(Mask::FLOOR), &cache, &mut contacts);
        assert_eq!(contacts.all().is_empty(), is_inside, "{sphere:?}");
    }
    assert!(disagreements > 100);
}
