//! Every public item of release 0.1.0, named with its exact type. If this stops compiling, so does a user's program.
//!
//! A function is assigned to a pointer of its type. One that is generic or `const` is called from a function with the
//! same signature. Add to these files at a release, and never change or remove a line.

#![allow(dead_code, clippy::type_complexity)]

/// Compiles only if the type has every one of the traits.
macro_rules! implements {
    ($type:ty: $($trait:path),+) => {
        const _: () = {
            const fn check<T: $($trait +)+>() {}
            check::<$type>();
        };
    };
}

mod author;
mod broad;
mod casts;
mod errors;
mod meshes;
mod source;
mod spheres;
mod twin;
mod values;
mod world;
mod world_bodies;
