//! `kcol::author`.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;

use kcol::author::{BuildOptions, Built, Exported, Finding, FindingKind, Severity, Up, build, check, color, export};
use kcol::{Dialect, Result, Source};

// BuildOptions

implements!(BuildOptions: Clone, Debug, Default, PartialEq);
implements!(BuildOptions: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(BuildOptions) -> Dialect = |options| options.dialect;
const _: fn(BuildOptions) -> f32 = |options| options.scale;
const _: fn(BuildOptions) -> Up = |options| options.up;
const _: fn(BuildOptions) -> Option<f32> = |options| options.thickness;
const _: fn(BuildOptions) -> Option<f32> = |options| options.radius;
const _: fn(BuildOptions) -> usize = |options| options.leaf_size;
const _: fn(BuildOptions) -> Option<f32> = |options| options.tolerance;
const _: fn(BuildOptions) -> f32 = |options| options.lower_walls;

// Built

implements!(Built: Clone, Debug);
implements!(Built: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(&Built) -> &[u8] = Built::bytes;
const _: fn(&Built) -> usize = Built::prism_count;
const _: fn(&Built) -> usize = Built::models;
const _: fn(&Built) -> &[u32] = Built::degenerate;
const _: fn(&Built) -> &[u32] = Built::needles;
const _: fn(&Built) -> f32 = Built::tolerance;
const _: fn(&Built) -> &[String] = Built::warnings;

fn built_save(this: &Built, path: impl AsRef<Path>) -> Result<()> {
    Built::save(this, path)
}

// Exported

implements!(Exported: Clone, Debug, Eq, PartialEq);
implements!(Exported: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Exported) -> usize = |exported| exported.triangles;
const _: fn(Exported) -> Vec<u32> = |exported| exported.degenerate;
const _: fn(Exported) -> Vec<String> = |exported| exported.warnings;

// Finding

implements!(Finding: Clone, Debug, Display, PartialEq);
implements!(Finding: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Finding) -> FindingKind = |finding| finding.kind;
const _: fn(Finding) -> Severity = |finding| finding.severity;
const _: fn(Finding) -> u32 = |finding| finding.prism;
const _: fn(Finding) -> [f32; 3] = |finding| finding.position;
const _: fn(Finding) -> Option<f32> = |finding| finding.radius;
const _: fn(Finding) -> Option<[f32; 3]> = |finding| finding.previous;
const _: fn(Finding) -> String = |finding| finding.message;

// FindingKind

implements!(FindingKind: Clone, Copy, Debug, Display, Eq, Hash, Ord, PartialEq, PartialOrd);
implements!(FindingKind: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: () = assert!(FindingKind::Hole as u8 == 0);
const _: () = assert!(FindingKind::Degenerate as u8 == 1);
const _: () = assert!(FindingKind::Phantom as u8 == 2);
const _: () = assert!(FindingKind::FaceDownRoad as u8 == 3);
const _: () = assert!(FindingKind::CrowdedLeaf as u8 == 4);
const _: () = assert!(FindingKind::ExposedWallEdge as u8 == 5);
const _: fn(FindingKind) -> &'static str = FindingKind::cure;

// Severity

implements!(Severity: Clone, Copy, Debug, Display, Eq, Hash, Ord, PartialEq, PartialOrd);
implements!(Severity: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: () = assert!(Severity::Error as u8 == 0);
const _: () = assert!(Severity::Warning as u8 == 1);

// Up

implements!(Up: Clone, Copy, Debug, Default, Eq, Hash, PartialEq);
implements!(Up: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: () = assert!(Up::Y as u8 == 0);
const _: () = assert!(Up::Z as u8 == 1);

// build

const _: fn(&Source, &BuildOptions) -> Result<Built> = build;

// check

const _: fn(&Source) -> Result<Vec<Finding>> = check;

// color

const _: fn(u16) -> [u8; 3] = color;

// export

fn calls_export(source: &Source, path: impl AsRef<Path>) -> Result<Exported> {
    export(source, path)
}
