//! `kcol::twin`.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use kcol::twin::{InstructionSet, cast, contacts, game_contacts};
use kcol::{Batch, Cast, Contact, GameMesh, Hit, Mesh};

// InstructionSet

implements!(InstructionSet: Clone, Copy, Debug);
implements!(InstructionSet: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(InstructionSet) -> &'static str = |set| set.name;
const _: fn() -> Vec<InstructionSet> = InstructionSet::all;
const _: fn(InstructionSet, Mesh) -> Mesh = InstructionSet::mesh;
const _: fn(InstructionSet, GameMesh) -> GameMesh = InstructionSet::game_mesh;

// cast

const _: fn(&Mesh, Cast) -> Option<Hit> = cast;

// contacts

const _: fn(&Mesh, Batch<'_>) -> Vec<Vec<Contact>> = contacts;

// game_contacts

const _: fn(&GameMesh, Batch<'_>) -> Vec<Vec<Contact>> = game_contacts;
