//! Mario Kart Wii's whole collision layer, to the bit, for simulators.
//!
//! A kart never asks for contacts. It fills the caches once a frame, and then makes *checks*, each of which adds up a
//! sphere's contacts with the course and its moving objects. A [`Course`] answers them as the game does, faults
//! included.
//!
//! ```
//! use kcol::game::{Check, Course};
//! use kcol::{GameMesh, Mask, Source, Sphere};
//!
//! let road = Source::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[0x0020])?;
//! let mut course = Course::new(GameMesh::new(&road)?);
//!
//! course.begin_frame();
//! course.fill_caches(Sphere::new([100.0, 60.0, 100.0], 250.0), Mask::ALL);
//! let wheel = Check::full(Sphere::new([100.0, 15.0, 140.0], 20.0)).previous([100.0, 25.0, 90.0]);
//! let collision = course.check(wheel.mask(Mask::KART).cached().logged()).expect("the wheel is in the road");
//! assert_eq!(collision.push, [0.0, 5.0, 0.0]);
//!
//! let floor = course.log().deepest(Mask::FLOOR).expect("a road is a floor");
//! assert_eq!(course.log().entries()[floor].attribute, 0x0020);
//! # Ok::<(), kcol::Error>(())
//! ```
//!
//! The answers are checked against calls recorded from Kinoko, a reimplementation of the game, and not against a
//! console. kcol's fused multiply-add rounds once and Kinoko's rounds twice, which changes a last bit about once in 50
//! million tries.

#[doc(inline)]
pub use kcol_game::{
    Check, Collision, Course, Deepest, Log, LogEntry, ObjectState, Origin, Pose, PushBox, Ride, SoftWall, Square,
};
