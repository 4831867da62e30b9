use kcol::world::Motion;
use kcol_scenes::maze::{Maze, Trial};

#[test]
fn no_swept_sphere_escapes_where_discrete_ones_do() {
    let maze = Maze::new(8, 1);
    let [swept, discrete] = [Motion::Swept, Motion::Discrete]
        .map(|motion| maze.run(Trial { motion, spheres: 10_000, steps: 3, speeds: [0.0, 1000.0] }));
    assert_eq!((swept.escaped, swept.moves), (0, 30_000));
    assert!(swept.contacts > 10 * swept.moves, "the spheres hardly bounced: {swept:?}");
    assert!(discrete.escaped > 5000, "{discrete:?}");
}

#[test]
fn no_default_body_escapes_at_three_radii_a_step() {
    let trial = Trial { motion: Motion::default(), spheres: 1000, steps: 60, speeds: [3.0; 2] };
    assert_eq!(Maze::new(8, 1).run(trial).escaped, 0);
}

#[test]
fn stepped_spheres_stay_in_at_any_speed() {
    let maze = Maze::new(4, 2);
    let motion = Motion::Swept;
    assert_eq!(maze.run(Trial { motion, spheres: 200, steps: 4, speeds: [0.0, 200.0] }).escaped, 0);
    assert_eq!(maze.run(Trial { motion, spheres: 20, steps: 1, speeds: [5000.0; 2] }).escaped, 0);
}
