//! Making courses: [`build`] a KCL from a model, [`check`] it, and [`export`] it as a model again.
//!
//! ```no_run
//! use kcol::{Source, author};
//!
//! let built = author::build(&Source::open("course.obj")?, &author::BuildOptions::default())?;
//! built.save("course.kcl")?;
//! for finding in author::check(&Source::open("course.kcl")?, &author::CheckOptions::default())?.findings() {
//!     println!("{finding}");
//! }
//! # Ok::<(), kcol::Error>(())
//! ```

#[doc(inline)]
pub use kcol_author::*;
