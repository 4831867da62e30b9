//! Casts, slides and nearest points.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use kcol::{Cast, Hit, Impact, Mask, Nearest, Slide, Sphere};

// Cast

implements!(Cast: Clone, Copy, Debug, PartialEq);
implements!(Cast: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Cast, Mask) -> Cast = Cast::mask;
const _: fn(Cast) -> Cast = Cast::two_sided;
const _: fn(Cast, Cast) -> Option<Impact> = Cast::meets;

fn cast_ray(from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>) -> Cast {
    Cast::ray(from, to)
}

fn cast_sweep(sphere: Sphere, to: impl Into<[f32; 3]>) -> Cast {
    Cast::sweep(sphere, to)
}

// Hit

implements!(Hit: Clone, Copy, Debug, PartialEq);
implements!(Hit: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Hit) -> u32 = |hit| hit.prism;
const _: fn(Hit) -> f32 = |hit| hit.t;
const _: fn(Hit) -> [f32; 3] = |hit| hit.point;
const _: fn(Hit) -> [f32; 3] = |hit| hit.normal;
const _: fn(Hit) -> u16 = |hit| hit.attribute;

// Impact

implements!(Impact: Clone, Copy, Debug, PartialEq);
implements!(Impact: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Impact) -> f32 = |impact| impact.t;
const _: fn(Impact) -> [f32; 3] = |impact| impact.point;
const _: fn(Impact) -> [f32; 3] = |impact| impact.normal;

// Nearest

implements!(Nearest: Clone, Copy, Debug, PartialEq);
implements!(Nearest: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Nearest) -> u32 = |nearest| nearest.prism;
const _: fn(Nearest) -> [f32; 3] = |nearest| nearest.point;
const _: fn(Nearest) -> f32 = |nearest| nearest.distance;

// Slide

implements!(Slide: Clone, Copy, Debug, PartialEq);
implements!(Slide: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Slide) -> [f32; 3] = |slide| slide.position;
const _: fn(Slide) -> bool = |slide| slide.grounded;
const _: fn(Slide) -> Option<Hit> = |slide| slide.floor;
const _: fn(Slide) -> Option<Hit> = |slide| slide.wall;
