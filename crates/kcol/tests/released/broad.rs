//! `kcol::broad`.

use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use kcol::Sphere;
use kcol::broad::{Bounds, BroadPhase, Handle, Layers};

// Bounds

implements!(Bounds: Clone, Copy, Debug, Default, PartialEq);
implements!(Bounds: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Bounds) -> [f32; 3] = |bounds| bounds.min;
const _: fn(Bounds) -> [f32; 3] = |bounds| bounds.max;
const _: fn([f32; 3], [f32; 3]) -> Bounds = |min, max| Bounds { min, max };
const _: fn(Sphere) -> Bounds = Bounds::of_sphere;

fn bounds_new(min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Bounds {
    Bounds::new(min, max)
}

fn bounds_rotation_proof(center: impl Into<[f32; 3]>, size: impl Into<[f32; 3]>) -> Bounds {
    Bounds::rotation_proof(center, size)
}

// BroadPhase

implements!(BroadPhase: Debug, Default);
implements!(BroadPhase: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn() -> BroadPhase = BroadPhase::new;
const _: fn(&BroadPhase) -> usize = BroadPhase::len;
const _: fn(&BroadPhase) -> bool = BroadPhase::is_empty;
const _: fn(&mut BroadPhase, u32, Bounds, Layers) -> Handle = BroadPhase::insert;
const _: fn(&mut BroadPhase, Handle, Bounds) -> bool = BroadPhase::set_bounds;
const _: fn(&mut BroadPhase, Handle, Layers) -> bool = BroadPhase::set_layers;
const _: fn(&mut BroadPhase, Handle) -> bool = BroadPhase::remove;
const _: fn(&mut BroadPhase) -> &[[u32; 2]] = BroadPhase::pairs;
const _: fn(&BroadPhase, Bounds, u32, &mut Vec<u32>) = BroadPhase::in_box;
const _: fn(&BroadPhase, Sphere, u32, &mut Vec<u32>) = BroadPhase::in_sphere;
const _: fn(&BroadPhase) -> u64 = BroadPhase::index_updates;

// Handle

implements!(Handle: Clone, Copy, Debug, Eq, Hash, PartialEq);
implements!(Handle: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);

// Layers

implements!(Layers: Clone, Copy, Debug, Default, Eq, Hash, PartialEq);
implements!(Layers: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Layers) -> u32 = |layers| layers.on;
const _: fn(Layers) -> u32 = |layers| layers.mask;
const _: Layers = Layers::ALL;

const fn layers_new(on: u32, mask: u32) -> Layers {
    Layers::new(on, mask)
}

const fn layers_meets(this: Layers, other: Layers) -> bool {
    Layers::meets(this, other)
}
