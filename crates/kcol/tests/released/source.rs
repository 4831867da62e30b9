//! Opening files, and what they hold.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use kcol::{Dialect, Name, NameRule, OpenOptions, Result, Route, RoutePoint, Source, UnknownDialect, write_atomically};

// Dialect

implements!(Dialect: Clone, Copy, Debug, Display, Eq, FromStr<Err = UnknownDialect>, Hash, PartialEq);
implements!(Dialect: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: () = assert!(Dialect::Wii as u8 == 0);
const _: () = assert!(Dialect::Gc as u8 == 1);
const _: () = assert!(Dialect::ThreeDs as u8 == 2);
const _: () = assert!(Dialect::Ds as u8 == 3);
const _: () = assert!(Dialect::GcLe as u8 == 4);
const _: () = assert!(Dialect::Sm64ds as u8 == 5);
const _: () = assert!(Dialect::Switch as u8 == 6);
const _: () = assert!(Dialect::WiiU as u8 == 7);
const _: &[Dialect] = Dialect::ALL;

const fn dialect_name(this: Dialect) -> &'static str {
    Dialect::name(this)
}

// Name

implements!(Name: Clone, Debug, Eq, PartialEq);
implements!(Name: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Name) -> String = |name| name.group;
const _: fn(Name) -> String = |name| name.material;
const _: fn(Name) -> usize = |name| name.triangles;
const _: fn(Name) -> Option<u16> = |name| name.attribute;
const _: fn(Name) -> NameRule = |name| name.rule;

// NameRule

implements!(NameRule: Clone, Copy, Debug, Display, Eq, Hash, PartialEq);
implements!(NameRule: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: () = assert!(NameRule::GroupEntry as u8 == 0);
const _: () = assert!(NameRule::MaterialEntry as u8 == 1);
const _: () = assert!(NameRule::MaterialSuffix as u8 == 2);
const _: () = assert!(NameRule::GroupSuffix as u8 == 3);
const _: () = assert!(NameRule::Unmatched as u8 == 4);

// OpenOptions

implements!(OpenOptions: Clone, Debug, Default, Eq, PartialEq);
implements!(OpenOptions: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(OpenOptions) -> Option<Dialect> = |options| options.dialect;
const _: fn(OpenOptions) -> Option<PathBuf> = |options| options.flags;

// Route

implements!(Route: Clone, Debug, PartialEq);
implements!(Route: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Route) -> Option<[f32; 3]> = |route| route.start;
const _: fn(Route) -> Vec<RoutePoint> = |route| route.points;
const _: fn(&[u8]) -> Result<Route> = Route::from_bytes;

fn route_open(path: impl AsRef<Path>) -> Result<Route> {
    Route::open(path)
}

// RoutePoint

implements!(RoutePoint: Clone, Copy, Debug, PartialEq);
implements!(RoutePoint: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(RoutePoint) -> [f32; 3] = |point| point.position;
const _: fn(RoutePoint) -> f32 = |point| point.width;

// Source

implements!(Source: Clone, Debug);
implements!(Source: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(&[u8]) -> Result<Source> = Source::from_bytes;
const _: fn(&[u8], &OpenOptions) -> Result<Source> = Source::from_bytes_with;
const _: fn(&[[[f32; 3]; 3]], &[u16]) -> Result<Source> = Source::from_triangles;
const _: fn(&[[f32; 3]], &[[u32; 3]], &[u16]) -> Result<Source> = Source::from_indexed;
const _: fn(Source) -> Source = Source::with_wii_types;
const _: fn(&Source) -> bool = Source::has_wii_types;
const _: fn(&Source) -> Option<&Path> = Source::path;
const _: fn(&Source) -> Option<Dialect> = Source::dialect;
const _: fn(&Source) -> usize = Source::models;
const _: fn(&Source) -> usize = Source::prism_count;
const _: fn(&Source) -> Option<f32> = Source::thickness;
const _: fn(&Source) -> Option<f32> = Source::sphere_radius;
const _: fn(&Source) -> Option<&[[[f32; 3]; 3]]> = Source::triangles;
const _: fn(&Source) -> Result<Option<Vec<u8>>> = Source::to_kcl;
const _: fn(&Source) -> &[Name] = Source::names;
const _: fn(&Source) -> &[String] = Source::warnings;
const _: fn(&Source) -> Result<Option<Route>> = Source::route;

fn source_open(path: impl AsRef<Path>) -> Result<Source> {
    Source::open(path)
}

fn source_open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Source> {
    Source::open_with(path, options)
}

// write_atomically

fn calls_write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    write_atomically(path, bytes)
}
