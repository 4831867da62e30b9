//! The figures that the tutorial says its programs print.

use kcol::{Cast, Character, Mesh, Source, Sphere};

const FRAME: f32 = 1.0 / 60.0;

#[test]
fn the_tutorial_prints_what_it_says() {
    let source = Source::from_bytes(include_bytes!("../../../data/level.gltf")).unwrap();
    let level = Mesh::new(&source);
    let hit = level.cast(Cast::ray_along([8.5, 4.0, 0.0], [0.0, -1.0, 0.0], f32::INFINITY)).unwrap();
    let name = source.name_of(hit.prism).unwrap();
    let mut lines = vec![format!("{} of {}, {} m down", name.group, name.material, hit.distance)];

    let mut hero = Character::new(0.4, 1.8, [0.0; 3]).unwrap();
    for frame in 1..=240 {
        let [x, _, _] = hero.position;
        hero.set_height(&level, if (9.0..11.5).contains(&x) { 1.0 } else { 1.8 }).unwrap();
        hero.velocity[0] = 4.0;
        if (5.5..6.0).contains(&x) && hero.is_grounded() {
            hero.velocity[1] = 7.0;
        }
        hero.velocity[1] -= 20.0 * FRAME;
        hero.walk(&level, hero.velocity.map(|speed| speed * FRAME));
        lines.extend((frame == 60).then(|| format!("{:.2?}, grounded: {}", hero.position, hero.is_grounded())));
    }
    lines.push(format!("{:.2?}, against a wall: {}", hero.position, !hero.walls().is_empty()));

    let boom = level.cast(Cast::sweep_along(Sphere::new([14.6, 2.25, 0.0], 0.2), [-1.0, 0.0, 0.0], 5.0)).unwrap();
    lines.push(format!("the camera is {:.1} m behind", boom.distance));
    for line in lines {
        assert!(include_str!("../../../docs/tutorial.md").contains(&format!("`{line}`")), "{line}");
    }
}
