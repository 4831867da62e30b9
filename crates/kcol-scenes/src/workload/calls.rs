//! The ways in which programs call kcol, each as a pass that a benchmark can time. All stay on the calling thread.

use std::hint::black_box;

use glam::Vec3;
use kcol::game::{Check, Course};
use kcol::{AnyMesh, Batch, Capsule, Cast, Contacts, GameCache, GameMesh, Mask, Mesh, PrismCache, Query, Sphere};

use super::{KARTS, Moves, Segment};

/// The radius that a Mario Kart Wii kart fills its cache with.
pub const FILL_RADIUS: f32 = 250.0;

/// The moves that a ball makes in one walk.
pub const WALK_MOVES: usize = 20;

/// Runs all of some queries once, and returns how many contacts or hits they found.
pub type Pass<'a> = Box<dyn FnMut() -> usize + 'a>;

/// All the spheres in one call, with a look-up for each `group` of them.
pub fn batch<'a>(mesh: &'a impl AnyMesh, moves: &'a Moves, group: usize) -> Pass<'a> {
    let mut contacts = Contacts::new();
    Box::new(move || {
        kcol::on_this_thread(|| mesh.batch(moves.batch().groups_of(group), &mut contacts));
        black_box(contacts.all()).len()
    })
}

/// A call for each sphere.
pub fn each_sphere<'a>(mesh: &'a impl AnyMesh, moves: &'a Moves) -> Pass<'a> {
    let mut contacts = Contacts::new();
    Box::new(move || {
        let mut found = 0;
        for (&sphere, &previous) in moves.spheres.iter().zip(&moves.previous) {
            found += black_box(mesh.contacts(Query::moving(sphere, previous), &mut contacts)).len();
        }
        found
    })
}

/// Gives each kart of `size` spheres, with its previous centres, to `call`, which counts what it finds.
fn over_karts<'a>(
    moves: &'a Moves,
    size: usize,
    mut call: impl FnMut(&[Sphere], &[[f32; 3]]) -> usize + 'a,
) -> Pass<'a> {
    Box::new(move || moves.groups(size).map(|(kart, previous)| call(kart, previous)).sum())
}

/// A call for each kart of `size` spheres. Each of a frame's karts keeps a cache of its own.
pub fn each_kart<'a>(mesh: &'a Mesh, moves: &'a Moves, size: usize) -> Pass<'a> {
    let mut caches: [PrismCache; KARTS] = Default::default();
    let mut contacts = Contacts::new();
    Box::new(move || {
        let mut found = 0;
        for ((kart, previous), number) in moves.groups(size).zip((0..KARTS).cycle()) {
            mesh.group(Batch::moving(kart, previous), &mut caches[number], &mut contacts);
            found += black_box(contacts.all()).len();
        }
        found
    })
}

/// A call for each kart, with nothing kept between calls. Under the game's rules, the call bounds the kart and fills a
/// cache for it.
pub fn each_uncached_kart<'a>(mesh: &'a impl AnyMesh, moves: &'a Moves, size: usize) -> Pass<'a> {
    let mut contacts = Contacts::new();
    over_karts(moves, size, move |kart, previous| {
        mesh.batch(Batch::moving(kart, previous).groups_of(size), &mut contacts);
        black_box(contacts.all()).len()
    })
}

/// The game's sequence: for each kart, one fill and then a full, cached and logged check of each sphere.
pub fn sequence_of_checks<'a>(mesh: &GameMesh, moves: &'a Moves, size: usize, fill_radius: f32) -> Pass<'a> {
    let mut course = Course::new(mesh.clone());
    over_karts(moves, size, move |kart, previous| {
        let mut found = 0;
        course.begin_frame();
        course.fill_caches(fill_bound(kart, fill_radius), Mask::ALL);
        for (&sphere, &previous) in kart.iter().zip(previous) {
            if let Some(collision) = course.check(Check::full(sphere).previous(previous).cached().logged()) {
                black_box(&collision);
                found += course.log().entries().len();
            }
        }
        found
    })
}

/// The game's sequence for a caller that wants contacts: for each kart, one fill and then groups of one sphere.
pub fn sequence_of_groups<'a>(mesh: &'a GameMesh, moves: &'a Moves, size: usize, fill_radius: f32) -> Pass<'a> {
    let mut cache = GameCache::new();
    let mut contacts = Contacts::new();
    over_karts(moves, size, move |kart, previous| {
        let mut found = 0;
        mesh.fill_cache(&mut cache, fill_bound(kart, fill_radius), Mask::ALL);
        for (&sphere, &previous) in kart.iter().zip(previous) {
            mesh.group(Batch::moving(&[sphere], &[previous]), &cache, &mut contacts);
            found += black_box(contacts.all()).len();
        }
        found
    })
}

/// The sphere that the game's sequence fills its cache with. The game knows where a kart is without looking at all
/// its spheres, so the point between the first and the last stands in for that.
#[inline]
pub fn fill_bound(kart: &[Sphere], radius: f32) -> Sphere {
    let [first, last] = [kart[0], kart[kart.len() - 1]].map(|sphere| Vec3::from(sphere.center));
    Sphere::new(first.midpoint(last), radius)
}

/// Counts the segments that `cast` gives a hit for, and keeps the compiler from dropping what is known of each hit.
pub fn each_cast<'a, T>(segments: &'a [Segment], cast: impl Fn(&Segment) -> Option<T> + 'a) -> Pass<'a> {
    Box::new(move || segments.iter().filter_map(&cast).map(black_box).count())
}

/// A call for each ray or sweep.
pub fn each_first_hit<'a>(mesh: &'a Mesh, segments: &'a [Segment]) -> Pass<'a> {
    each_cast(segments, |segment| mesh.cast(segment.cast()))
}

/// A call for each sweep of a [capsule](Segment::capsule).
pub fn each_capsule_sweep<'a>(mesh: &'a Mesh, sweeps: &'a [Segment]) -> Pass<'a> {
    each_cast(sweeps, |sweep| {
        let capsule = sweep.capsule();
        mesh.cast(Cast::sweep(capsule, Vec3::from(capsule.center()) + sweep.step()).mask(Mask::ALL))
    })
}

/// A call of `overlaps` for each shape.
pub fn each_overlap<'a>(mesh: &'a Mesh, shapes: impl Iterator<Item = Capsule> + Clone + 'a) -> Pass<'a> {
    let mut touches = Vec::new();
    Box::new(move || {
        let counts = shapes.clone().map(|shape| {
            mesh.overlaps(shape, Mask::ALL, &mut touches);
            black_box(&touches).len()
        });
        counts.sum()
    })
}

/// A call of `nearest` for each sphere's centre. It counts those that are within their sphere's radius of something.
pub fn each_nearest<'a>(mesh: &'a Mesh, spheres: &'a [Sphere]) -> Pass<'a> {
    let is_near = |sphere: &&Sphere| {
        black_box(mesh.nearest(sphere.center, Mask::ALL)).is_some_and(|touch| touch.distance() < sphere.radius)
    };
    Box::new(move || spheres.iter().filter(is_near).count())
}

/// A call for each line of sight.
pub fn each_is_blocked<'a>(mesh: &'a Mesh, lines: &'a [Segment]) -> Pass<'a> {
    each_cast(lines, |line| mesh.is_blocked(line.cast()).then_some(()))
}

/// The rays or sweeps in batches.
pub fn first_hits<'a>(mesh: &'a Mesh, segments: &[Segment]) -> Pass<'a> {
    in_batches(
        segments.iter().map(Segment::cast).collect(),
        |casts, hits| mesh.cast_batch(casts, hits),
        Option::is_some,
    )
}

/// The lines of sight in batches.
pub fn are_blocked<'a>(mesh: &'a Mesh, lines: &[Segment], two_sided: bool) -> Pass<'a> {
    let casts = lines.iter().map(|line| if two_sided { line.cast().two_sided() } else { line.cast() });
    in_batches(casts.collect(), |casts, blocked| mesh.is_blocked_batch(casts, blocked), |&is_blocked| is_blocked)
}

/// Runs the casts in batches that are too small for kcol to spread over threads, and that hold whole fans.
fn in_batches<'a, T: 'a>(
    casts: Vec<Cast>,
    query: impl Fn(&[Cast], &mut Vec<T>) + 'a,
    is_hit: impl Fn(&T) -> bool + 'a,
) -> Pass<'a> {
    const BATCH_LEN: usize = 960;
    let mut answers = Vec::new();
    Box::new(move || {
        let hits = casts.chunks(BATCH_LEN).map(|part| {
            query(part, &mut answers);
            black_box(&answers).iter().filter(|answer| is_hit(answer)).count()
        });
        hits.sum()
    })
}

/// A call of `slide` for each move of each walk. It counts the moves that end on a floor.
pub fn each_slide<'a>(mesh: &'a Mesh, walks: &'a [Segment]) -> Pass<'a> {
    Box::new(move || walks.iter().map(|first_move| walk(mesh, first_move).grounded_moves).sum())
}

/// How a walk went.
#[derive(Clone, Copy, Debug)]
pub struct Walked {
    /// Where the ball's centre ended.
    pub end: Vec3,
    /// The moves that ended on a floor.
    pub grounded_moves: usize,
}

/// Slides a ball [`WALK_MOVES`] times by the step of `first_move`, each time from where it last ended.
pub fn walk(mesh: &Mesh, first_move: &Segment) -> Walked {
    let mut walked = Walked { end: first_move.from, grounded_moves: 0 };
    for _ in 0..WALK_MOVES {
        let slide = mesh.slide(Cast::sweep(Sphere::new(walked.end, first_move.radius), walked.end + first_move.step()));
        walked.end = slide.position.into();
        walked.grounded_moves += usize::from(slide.grounded);
    }
    walked
}
