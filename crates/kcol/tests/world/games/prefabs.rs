//! Levels as an editor saves them.

use fastrand::Rng;
use kcol::world::{Body, Shape, World};
use kcol::{Capsule, Filter, Settings, Source, Sphere, Surfaces};

use super::*;
use crate::setting::solid;

const LEVEL: &str = include_str!("../../../../../data/level.gltf");

#[test]
fn a_stretched_or_mirrored_object_answers_as_its_baked_mesh_does() {
    let mut rng = Rng::with_seed(1);
    let mut random = |size: f32| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size;
    let wedge = solid(&[[0.0, 0.0], [1.0, 0.0], [0.8, 1.0]], [-0.5, 0.7]);
    let mesh_of = |triangles: &[[Vec3; 3]]| {
        Mesh::from_triangles(&Vec::from_iter(triangles.iter().map(|own| own.map(Into::into))), &[]).unwrap()
    };
    let (mut hits, mut touches, mut expected) = (0, Vec::new(), Vec::new());
    for case in 0..60 {
        let mut object = Object::new(mesh_of(&wedge), random(2.0));
        let (rotation, stretch) =
            (Quat::from_scaled_axis(random(6.0)), if case % 4 == 0 { Vec3::ONE } else { random(8.0) });
        (object.rotation, object.scale, object.stretch) =
            (rotation.to_array(), [1.5, -1.0][case / 4 % 2], stretch.into());
        let scale = stretch * object.scale;
        let place = |[a, b, c]: [Vec3; 3]| {
            if scale.element_product() > 0.0 { [a, b, c] } else { [a, c, b] }
                .map(|corner| rotation * (corner * scale) + Vec3::from(object.position))
        };
        let baked = mesh_of(&Vec::from_iter(wedge.iter().copied().map(place)));
        let mut world = World::new(mesh_of(&[]));
        world.add_object(object.clone());
        for round in 0..60 {
            let (from, to) = (random(1.0).normalize() * 12.0, Vec3::from(object.position) + random(3.0));
            let at = |center: Vec3, axis: Vec3| {
                [center.into(), Sphere::new(center, 0.4).into(), Capsule::new(center - axis, center + axis, 0.4)]
                    [round % 3]
            };
            let axis = random(1.0);
            let cast = if round % 2 == 0 {
                Cast::sweep(at(from, axis), to)
            } else {
                Cast::sweep_along(at(from, axis), to - from, f32::INFINITY)
            };
            let (found, wanted) = (world.cast(cast), baked.cast(cast));
            // A sweep may graze a stretched object, as a capsule may any mesh.
            let is_graze = round % 2 == 0 && wanted.is_some_and(|hit| hit.t > 0.9995);
            assert!(found.is_some() == wanted.is_some() || is_graze, "{cast:?}");
            assert_eq!(world.is_blocked(cast), found.is_some());
            if let Some((found, wanted)) = found.zip(wanted) {
                assert!(
                    (found.t - wanted.t).abs() < 1e-3 && (found.distance - wanted.distance).abs() < 1e-2,
                    "{found:?} {wanted:?}"
                );
                assert!(Vec3::from(found.normal).distance(wanted.normal.into()) < 0.02, "{found:?} {wanted:?}");
                hits += 1;
            }
            let near = [
                world.nearest(at(from, axis), Filter::SOLID).unwrap().depth,
                baked.nearest(at(from, axis), Filter::SOLID).unwrap().depth,
            ];
            assert!((near[0] - near[1]).abs() < 1e-3);
            world.overlaps(at(to, axis), Filter::SOLID, &mut touches);
            baked.overlaps(at(to, axis), Filter::SOLID, &mut expected);
            assert!(touches.iter().map(|touch| touch.prism()).eq(expected.iter().map(|touch| Some(touch.prism))));
        }
    }
    assert!(hits > 700, "{hits}");
}

#[test]
fn bodies_stand_on_stretched_and_mirrored_prefabs_and_their_moves_are_proved() {
    for (setting, is_character) in settings_for_either() {
        for size in [[40.0, 1.0, 3.0], [-40.0, 1.0, 3.0], [40.0, -1.0, -3.0]] {
            let mut stage = setting.stage(&[]);
            stage.add_box(size, [0.0, -0.5, 0.0]);
            let (body, lift) = stage.add_either(is_character, [0.0, 1.0, 0.0]);
            (0..60).for_each(|_| _ = stage.steer(body, [4.0, 0.0]));
            stage.assert_near(stage.position(body) - lift, [4.0, 0.0, 0.0], 0.01);
            assert_eq!(stage.world.advance(FRAME).proved_moves, usize::from(!is_character));
        }
    }
}

#[test]
fn a_model_splits_by_its_names_and_a_hit_leads_to_them() {
    let level = Source::from_bytes(LEVEL.as_bytes()).unwrap();
    let parts = level.split();
    assert_eq!(Vec::from_iter(parts.keys()), ["Beam", "Deck", "Landing", "Step1", "Step2", "Wall", "Yard"]);
    let mut world = World::new(Mesh::new(&level.select(|name| name.material != "Wood").unwrap()));
    let hinge = [10.0, 2.0, 0.0];
    let beam = world.add_object(Object::new(Mesh::new(&parts["Beam"].with_origin(hinge).unwrap()), hinge));
    let names = [0.0, 4.0, 8.0, 11.0].map(|x| {
        let hit = world.cast(Cast::ray([x, 9.0, 0.0], [x, -9.0, 0.0]))?;
        world.name_of(hit.with).map(|name| (&*name.group, &*name.material, name.triangles, hit.object()))
    });
    let [yard, landing] = [("Yard", "Grass", 12, None), ("Landing", "Stone", 12, None)];
    assert_eq!(names, [Some(yard), Some(landing), None, Some(("Beam", "Wood", 12, Some(beam)))]);
    assert!(level.select(|_| false).unwrap_err().to_string().contains("`names` lists"));
}

/// The level with every material double-sided, and with the wall cut down to its face towards -x.
fn level_with_a_sheet(wood: &str) -> Source {
    let gltf = LEVEL
        .replace(r#""pbrMetallic"#, r#""doubleSided": true, "pbrMetallic"#)
        .replace(r#""name": "Wall", "mesh": 1"#, r#""name": "Wall", "mesh": 3"#)
        .replace(
            r#""material": 2}]}"#,
            r#""material": 2}]}, {"primitives": [{"attributes": {"POSITION": 0}, "indices": 2, "material": 1}]}"#,
        )
        .replace(
            r#""SCALAR"}"#,
            r#""SCALAR"}, {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}"#,
        );
    Source::from_bytes(gltf.replace("Wood", wood).as_bytes()).unwrap()
}

#[test]
fn the_open_sheets_of_a_double_sided_material_stop_everything_from_behind() {
    let source = level_with_a_sheet("Wood");
    let mesh = Mesh::new(&source);
    assert!(
        mesh.faces().all(|face| mesh.is_two_sided(face.prism) == (mesh.name_of(face.prism).unwrap().group == "Wall"))
    );
    let mut hits = Vec::new();
    for radius in [0.0, 0.2] {
        let from_behind = Cast::sweep(Sphere::new([18.0, 2.0, 0.1], radius), [13.0, 2.0, 0.1]);
        let from_inside = Cast::sweep(Sphere::new([4.5, 0.0, 0.1], radius), [4.5, 3.0, 0.1]);
        for (cast, expected) in [(from_behind, Some([1.0, 0.0, 0.0])), (from_inside, None)] {
            for count in [1, 9, 64] {
                mesh.cast_batch(&vec![cast; count], &mut hits);
                assert_eq!(hits[0].map(|hit| hit.normal), expected);
            }
            assert_eq!((mesh.is_blocked(cast), hits[0]), (expected.is_some(), kcol::reference::cast(&mesh, cast)));
        }
        assert!((mesh.slide(from_behind).position[0] - 15.0 - radius).abs() < 1e-3);
    }
    for (is_object, speed) in [(false, 3.0), (false, 300.0), (true, 3.0)] {
        let mut world = World::new(if is_object { Mesh::from_triangles(&[], &[]).unwrap() } else { mesh.clone() });
        is_object.then(|| world.add_object(Object::new(mesh.clone(), [0.0; 3])));
        let grenade = world.add_body(Body::new(&Shape::ball(0.2).unwrap(), [16.0, 2.0, 0.0]));
        for _ in 0..40 {
            world[grenade].velocity = [-speed, 0.0, 0.0];
            world.advance(FRAME);
        }
        assert!((world[grenade].position[0] - 15.2).abs() < 1e-3);
    }
    for two_sided in [false, true] {
        let mut settings = Settings::default();
        settings.two_sided = Some(two_sided);
        let mesh = Mesh::with_settings(&source, &settings).unwrap();
        assert!(mesh.faces().all(|face| mesh.is_two_sided(face.prism) == two_sided));
    }
    assert!(!Mesh::new(&source.with_wii_types()).has_two_sided());
}

#[test]
fn one_stray_name_gives_a_level_no_wii_types() {
    let source = level_with_a_sheet("Bldg_F1012");
    let mesh = Mesh::new(&source);
    assert!(*mesh.surfaces() == Surfaces::default() && mesh.has_two_sided() && source.has_wii_types());
    let track = LEVEL.replace("Wood", "road_F0060").replace("Stone", "wall_F000C");
    assert_eq!(Source::from_bytes(track.as_bytes()).unwrap().surfaces(), Surfaces::MARIO_KART_WII);
}
