//! The ids of objects as numbers.
//!
//! The engine numbers bodies and objects apart, and Rust's types keep the two from being mixed up. In Python both are
//! plain integers, so an object's has a bit that no body's has.

use kcol::world::ObjectId;

/// The highest bit of the slot's index. No memory holds so many bodies.
const IS_OBJECT: u64 = 1 << 31;

pub fn object_number(id: ObjectId) -> u64 {
    u64::from(id) | IS_OBJECT
}

pub fn object_id(number: u64) -> ObjectId {
    (number ^ IS_OBJECT).into()
}
