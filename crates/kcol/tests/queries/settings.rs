//! Masks, surfaces and responses.

use kcol::{Batch, Contacts, ErrorKind, GameMesh, Mask, Mesh, PrismCache, Query, Settings, Source, Sphere, Surfaces};

use crate::meshes::{FLOOR, both_forms, room_corner};

const IN_THE_CORNER: Sphere = Sphere { center: [30.0, 40.0, 45.0], radius: 50.0 };

/// The push, and the attributes of the floor and of the wall.
fn respond(mesh: &Mesh, query: Query) -> ([f32; 3], Option<u16>, Option<u16>) {
    let response = mesh.response(mesh.contacts(query, &mut Contacts::new()));
    (response.push, response.floor.map(|floor| floor.attribute), response.wall.map(|wall| wall.attribute))
}

#[test]
fn wii_types_say_what_is_floor_wall_and_solid() {
    // A wall lying flat, a road standing up, and a sound trigger.
    let source = Source::from_triangles(&room_corner(), &[0x0C, 0x0C, 0x00, 0x00, 0x18, 0x18]).unwrap();
    let plain = Mesh::new(&source);
    let wii = Mesh::new(&source.with_wii_types());
    let query = Query::still(IN_THE_CORNER);
    assert_eq!(respond(&wii, query), ([20.0, 10.0, 0.0], Some(0x00), Some(0x0C)));
    assert_eq!(respond(&wii, query.mask(Mask::WALL)), ([0.0, 10.0, 0.0], None, Some(0x0C)));
    assert_eq!(respond(&plain, query), ([20.0, 10.0, 5.0], Some(0x0C), Some(0x00)));
    let types = wii.response(wii.contacts(query, &mut Contacts::new())).types;
    assert_eq!(types, "road, Wall, sound trigger".parse().unwrap());
}

#[test]
fn the_caller_can_choose_which_way_is_up() {
    let mut settings = Settings::default();
    settings.surfaces = Some(Surfaces::by_slope([0.0, 0.0, 2.0], 10.0));
    let mesh = Mesh::with_settings(&Source::from_triangles(&room_corner(), &[1, 1, 2, 2, 3, 3]).unwrap(), &settings);
    assert_eq!(respond(&mesh.unwrap(), Query::still(IN_THE_CORNER)), ([20.0, 10.0, 5.0], Some(3), Some(2)));
}

#[test]
fn a_one_way_type_lets_a_sphere_leave() {
    let mesh = Mesh::new(&Source::from_triangles(&FLOOR, &[0x10; 2]).unwrap().with_wii_types());
    let count = |from_y| mesh.contacts(Query::moving(IN_THE_CORNER, [30.0, from_y, 45.0]), &mut Contacts::new()).len();
    assert_eq!([count(45.0), count(40.0), count(35.0)], [1, 1, 0]);
}

#[test]
fn a_bad_thickness_or_mask_is_an_error() {
    for thickness in [-1.0, f32::NAN, f32::INFINITY] {
        let mut settings = Settings::default();
        settings.thickness = Some(thickness);
        let error = Mesh::with_settings(&Source::from_triangles(&FLOOR, &[]).unwrap(), &settings).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadInput);
    }
    for text in ["", "raod", "0x1FFFFFFFF", "-1", "road,"] {
        assert!(text.parse::<Mask>().unwrap_err().to_string().contains("boost-panel"), "{text}");
    }
    assert!((0..32).all(|attribute| Mask::type_name(attribute).parse::<Mask>().unwrap() == Mask::of(attribute)));
}

#[test]
fn the_sets_of_types_have_the_games_bits() {
    for (name, bits) in [
        ("all", 0xFFFF_FFFF),
        ("kart", 0xEAF8_BDFF),
        ("solid", 0xF0F8_FFFF),
        ("floors", 0x20E8_0FFF),
        ("walls", 0xD010_F000),
        ("one-way", 0x0507_0000),
    ] {
        assert_eq!(name.parse::<Mask>().unwrap(), Mask(bits), "{name}");
    }
}

#[test]
fn every_type_has_the_name_that_the_manual_gives_it() {
    let manual = include_str!("../../../../docs/formats.md");
    for number in 0..32 {
        let cells = format!("| {number:#04X} | `{}` |", Mask::type_name(number));
        assert!(manual.contains(&cells), "{cells}");
    }
}

#[test]
fn a_cache_is_reused_until_the_body_or_the_mesh_changes() {
    let [first, second] = both_forms(&FLOOR);
    let mut cache = PrismCache::new();
    let mut contacts = Contacts::new();
    for (mesh, x) in [(&first, 100.0), (&first, 110.0), (&first, 120.0), (&first, 600.0), (&second, 600.0)] {
        mesh.group(Batch::still(&[Sphere::new([x, 40.0, 10.0], 50.0)]), &mut cache, &mut contacts);
        assert_eq!(contacts.all().len(), 1);
    }
    first.group(Batch::still(&[]), &mut cache, &mut contacts);
    assert_eq!((cache.hits(), cache.misses(), contacts.offsets()), (2, 3, &[0][..]));
}

#[test]
fn meshes_can_be_shared_between_threads() {
    fn on_another_thread<T: Send + Sync>(shared: &T, ask: impl Fn(&T) -> usize + Send) -> usize {
        std::thread::scope(|scope| scope.spawn(move || ask(shared)).join().unwrap())
    }
    let source = Source::from_triangles(&FLOOR, &[]).unwrap();
    let query = Query::still(IN_THE_CORNER);
    assert_eq!(on_another_thread(&Mesh::new(&source), |mesh| mesh.contacts(query, &mut Contacts::new()).len()), 1);
    let game = GameMesh::new(&source).unwrap();
    assert_eq!(on_another_thread(&game, |mesh| mesh.contacts(query, &mut Contacts::new()).len()), 1);
}
