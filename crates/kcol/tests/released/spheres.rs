//! Sphere queries and their results.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;

use kcol::{Batch, Contact, Contacts, Error, Feature, Mask, Query, Response, Sphere, Surfaces};

// Batch

implements!(Batch<'static>: Clone, Copy, Debug);
implements!(Batch<'static>: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);

fn batch_overlap<'a>(spheres: &'a [Sphere]) -> Batch<'a> {
    Batch::overlap(spheres)
}

fn batch_still<'a>(spheres: &'a [Sphere]) -> Batch<'a> {
    Batch::still(spheres)
}

fn batch_moving<'a>(spheres: &'a [Sphere], previous: &'a [[f32; 3]]) -> Batch<'a> {
    Batch::moving(spheres, previous)
}

fn batch_mask<'a>(this: Batch<'a>, mask: Mask) -> Batch<'a> {
    Batch::mask(this, mask)
}

fn batch_groups_of<'a>(this: Batch<'a>, size: usize) -> Batch<'a> {
    Batch::groups_of(this, size)
}

fn batch_on_this_thread<'a>(this: Batch<'a>) -> Batch<'a> {
    Batch::on_this_thread(this)
}

// Contact

implements!(Contact: Clone, Copy, Debug, Default, PartialEq);
implements!(Contact: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Contact) -> u32 = |contact| contact.prism;
const _: fn(Contact) -> f32 = |contact| contact.depth;
const _: fn(Contact) -> [f32; 3] = |contact| contact.normal;
const _: fn(Contact) -> u16 = |contact| contact.attribute;
const _: fn(Contact) -> Feature = |contact| contact.feature;

// Contacts

implements!(Contacts: Clone, Debug, Default, PartialEq);
implements!(Contacts: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn() -> Contacts = Contacts::new;
const _: fn(&Contacts) -> &[Contact] = Contacts::all;
const _: fn(&Contacts, usize) -> &[Contact] = Contacts::of;
const _: fn(&Contacts) -> &[u32] = Contacts::offsets;

fn contacts_iter(this: &Contacts) -> impl ExactSizeIterator<Item = &[Contact]> + '_ {
    Contacts::iter(this)
}

// Feature

implements!(Feature: Clone, Copy, Debug, Default, Display, Eq, Hash, PartialEq);
implements!(Feature: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: () = assert!(Feature::Face as u8 == 0);
const _: () = assert!(Feature::Edge as u8 == 1);
const _: () = assert!(Feature::Corner as u8 == 2);
const _: fn(Feature) = |(Feature::Face | Feature::Edge | Feature::Corner)| ();

const fn feature_name(this: Feature) -> &'static str {
    Feature::name(this)
}

// Mask

implements!(Mask: BitAnd<Output = Mask>, BitOr<Output = Mask>, BitOrAssign, Clone, Copy, Debug, Eq);
implements!(Mask: FromStr<Err = Error>, Hash, Not<Output = Mask>, PartialEq);
implements!(Mask: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Mask) -> u32 = |mask| mask.0;
const _: fn(u32) -> Mask = Mask;
const _: Mask = Mask::NONE;
const _: Mask = Mask::ALL;
const _: Mask = Mask::KART;
const _: Mask = Mask::SOLID;
const _: Mask = Mask::FLOOR;
const _: Mask = Mask::WALL;
const _: Mask = Mask::ONE_WAY;

const fn mask_of(attribute: u16) -> Mask {
    Mask::of(attribute)
}

const fn mask_contains(this: Mask, attribute: u16) -> bool {
    Mask::contains(this, attribute)
}

const fn mask_type_name(attribute: u16) -> &'static str {
    Mask::type_name(attribute)
}

// Query

implements!(Query: Clone, Copy, Debug, PartialEq);
implements!(Query: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Sphere) -> Query = Query::overlap;
const _: fn(Sphere) -> Query = Query::still;
const _: fn(Query, Mask) -> Query = Query::mask;

fn query_moving(sphere: Sphere, previous: impl Into<[f32; 3]>) -> Query {
    Query::moving(sphere, previous)
}

// Response

implements!(Response: Clone, Copy, Debug, PartialEq);
implements!(Response: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Response) -> [f32; 3] = |response| response.push;
const _: fn(Response) -> Mask = |response| response.types;
const _: fn(Response) -> Option<Contact> = |response| response.floor;
const _: fn(Response) -> Option<Contact> = |response| response.wall;

// Sphere

implements!(Sphere: Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable);
implements!(Sphere: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Sphere) -> [f32; 3] = |sphere| sphere.center;
const _: fn(Sphere) -> f32 = |sphere| sphere.radius;
const _: fn([f32; 3], f32) -> Sphere = |center, radius| Sphere { center, radius };
const _: f32 = Sphere::LIMIT;
const _: fn(&Sphere) -> bool = Sphere::is_valid;

fn sphere_new(center: impl Into<[f32; 3]>, radius: f32) -> Sphere {
    Sphere::new(center, radius)
}

// Surfaces

implements!(Surfaces: Clone, Copy, Debug, PartialEq);
implements!(Surfaces: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: Surfaces = Surfaces::MARIO_KART_WII;

const fn surfaces_by_type(floor: Mask, wall: Mask) -> Surfaces {
    Surfaces::by_type(floor, wall)
}

fn surfaces_by_slope(up: impl Into<[f32; 3]>, max_degrees: f32) -> Surfaces {
    Surfaces::by_slope(up, max_degrees)
}

const fn surfaces_with_solid(this: Surfaces, solid: Mask) -> Surfaces {
    Surfaces::with_solid(this, solid)
}

const fn surfaces_with_one_way(this: Surfaces, one_way: Mask) -> Surfaces {
    Surfaces::with_one_way(this, one_way)
}

const fn surfaces_solid(this: &Surfaces) -> Mask {
    Surfaces::solid(this)
}

const fn surfaces_one_way(this: &Surfaces) -> Mask {
    Surfaces::one_way(this)
}

fn surfaces_is_floor(this: &Surfaces, attribute: u16, normal: impl Into<[f32; 3]>) -> bool {
    Surfaces::is_floor(this, attribute, normal)
}

fn surfaces_is_wall(this: &Surfaces, attribute: u16, normal: impl Into<[f32; 3]>) -> bool {
    Surfaces::is_wall(this, attribute, normal)
}
