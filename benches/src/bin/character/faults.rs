//! Finds the faults in the path that a controller took. It uses only rays and nearest points, as no controller does.

use glam::{Quat, Vec3};
use kcol::{Cast, Mesh};

use crate::bot::{Controller, Frame, HEIGHT, Input, Player, RADIUS, STEP_HEIGHT, clearance, floor_below};

/// A movement that a player would not see, in metres.
const UNSEEN: f32 = 1e-3;

/// It is tested for being trapped when it has got nowhere for this many frames.
const PATIENCE: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Its middle has crossed a face, or it is over a twentieth of its radius inside one.
    Tunnelling,
    /// It makes under a tenth of a move that nothing is in the way of, hangs in the air, or cannot get away.
    Sticking,
    /// It goes back, forth and back under one input, or moves while it stands with none.
    Trembling,
    /// It leaves the ground without jumping, where the floor falls by no more than a step.
    LostGround,
}

impl Fault {
    pub const ALL: [Self; 4] = [Self::Tunnelling, Self::Sticking, Self::Trembling, Self::LostGround];
}

/// Each fault, with the index of its frame.
pub fn find(level: &Mesh, frames: &[Frame], controller: &mut impl Controller) -> Vec<(Fault, usize)> {
    let mut faults = Vec::new();
    let mut blocked_frames = 0;
    for (index, frame) in frames.iter().enumerate() {
        let life = &frames[index - frame.age..=index];
        blocked_frames = if is_blocked(frame) { blocked_frames + 1 } else { 0 };
        let sticks = (blocked_frames > 0 && is_way_clear(level, frame))
            || hangs(life)
            || (blocked_frames == PATIENCE && is_trapped(frame.to, controller));
        let found = [tunnels(level, frame), sticks, trembles(life), loses_ground(level, life)];
        faults.extend(
            Fault::ALL.into_iter().zip(found).filter(|&(_, is_found)| is_found).map(|(fault, _)| (fault, index)),
        );
    }
    faults
}

fn tunnels(level: &Mesh, frame: &Frame) -> bool {
    let [from, to] = [frame.from, frame.to].map(|feet| feet + Vec3::Y * 0.5 * HEIGHT);
    level.is_blocked(Cast::ray(from, to).two_sided()) || clearance(level, frame.to) < -RADIUS / 20.0
}

fn is_blocked(frame: &Frame) -> bool {
    (frame.to - frame.from).with_y(0.0).length() < 0.1 * frame.step.with_y(0.0).length()
}

/// Whether the capsule would be well clear of everything after the move, if it were only a little higher.
fn is_way_clear(level: &Mesh, frame: &Frame) -> bool {
    frame.is_grounded && clearance(level, frame.from + frame.step.with_y(0.1 * RADIUS)) > 0.075 * RADIUS
}

fn hangs(life: &[Frame]) -> bool {
    life.last_chunk::<PATIENCE>().is_some_and(|last| {
        last.iter().all(|frame| !frame.is_grounded && frame.step.y < 0.0)
            && last[0].from.y - last[PATIENCE - 1].to.y < UNSEEN
    })
}

/// Whether no run or jump in any of eight directions takes it half its radius from `feet`.
fn is_trapped(feet: Vec3, controller: &mut impl Controller) -> bool {
    !(0..16u8).any(|attempt| {
        let velocity = Quat::from_rotation_y(f32::from(attempt) * std::f32::consts::FRAC_PI_4) * Vec3::X * 4.0;
        let mut player = Player::new(controller, feet);
        (0..30)
            .any(|_| player.step(controller, Input { velocity, jumps: attempt >= 8 }).to.distance(feet) > 0.5 * RADIUS)
    })
}

fn trembles(life: &[Frame]) -> bool {
    let Some(last) = life.last_chunk::<4>() else { return false };
    let input = last[3].step.with_y(0.0);
    if !last.iter().all(|frame| frame.step.y < 0.0 && frame.step.with_y(0.0) == input) {
        return false;
    }
    let [_, first, second, third] = last.map(|frame| frame.to - frame.from);
    let turns_back = |a: Vec3, b: Vec3| a.length().min(b.length()) > UNSEEN && a.angle_between(b) > 2.5;
    let stands = input == Vec3::ZERO && last.iter().all(|frame| frame.is_grounded);
    (turns_back(first, second) && turns_back(second, third)) || (stands && third.length() > 0.1 * UNSEEN)
}

fn loses_ground(level: &Mesh, life: &[Frame]) -> bool {
    let Some([before, frame]) = life.last_chunk() else { return false };
    if !before.is_grounded || frame.is_grounded || frame.step.y > 0.0 {
        return false;
    }
    // It may be leaving an edge that is up to a radius away on any side, so the floor must be gentle all round.
    let floor_at = |x: i8, z: i8| floor_below(level, frame.to + Vec3::new(x.into(), 6.0, z.into()) * RADIUS / 4.0);
    let is_step = |a: Option<f32>, b: Option<f32>| a.zip(b).is_some_and(|(a, b)| (a - b).abs() <= STEP_HEIGHT);
    let is_gentle = |x, z| is_step(floor_at(x, z), floor_at(x + 1, z)) && is_step(floor_at(x, z), floor_at(x, z + 1));
    floor_at(0, 0).is_some_and(|floor| frame.from.y - floor <= STEP_HEIGHT + RADIUS)
        && (-5..5).all(|x| (-5..5).all(|z| is_gentle(x, z)))
}
