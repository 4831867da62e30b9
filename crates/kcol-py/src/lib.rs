//! `kcol._native`, the half of the Python package that calls the engine.
//!
//! The other half, in `python/kcol`, is the public one. It documents the calls, defines the classes of their results,
//! and has NumPy convert and broadcast arguments. `python/kcol/_native.pyi` describes this module
//! to mypy.

mod answers;
mod arguments;
mod arrays;
mod author;
mod casts;
mod character;
mod columns;
mod contacts;
mod error;
mod fields;
mod game;
mod ids;
mod imports;
mod kmp;
mod lists;
mod memory;
mod mesh;
mod outcomes;
mod places;
mod queries;
mod response;
mod scene;
mod spheres;
mod threads;
mod world;

/// Any Python object.
type Any<'py> = pyo3::Bound<'py, pyo3::PyAny>;

// Python aligns its objects no further than this, on some platforms, and pyo3 does not check.
const _: () = {
    assert!(align_of::<mesh::Source>() <= 8);
    assert!(align_of::<mesh::Mesh>() <= 8 && align_of::<contacts::ContactFields>() <= 8);
    assert!(align_of::<world::World>() <= 8 && align_of::<character::Character>() <= 8);
};

// The pool and the spare buffers are locked only under the GIL, so that no fork can copy a held lock.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        author::{build, check, count_types, diff, export, fix, replace_kcl, weld},
        casts::{cast, cast_all, is_blocked, slide},
        character::Character,
        contacts::ContactFields,
        fields::Fields,
        game::{Course, inverse},
        kmp::read_kmp,
        mesh::{Mesh, Source},
        places::{nearest, nearest_on, overlaps, push_out},
        response::response,
        scene::names_of,
        spheres::contacts,
        threads::{get_threads, set_threads},
        world::World,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn parse_mask(text: &str) -> crate::error::Result<u32> {
        Ok(text.parse::<kcol::Mask>()?.0)
    }

    #[pyfunction]
    fn type_name(attribute: u16) -> &'static str {
        kcol::Mask::type_name(attribute)
    }

    #[pyfunction]
    fn variant_names(attribute: u16) -> Vec<&'static str> {
        kcol::author::variant_names(attribute).to_vec()
    }

    #[pyfunction]
    fn type_color(attribute: u16) -> (u8, u8, u8) {
        kcol::author::color(attribute).into()
    }

    #[pyfunction]
    fn material_name(attribute: u16, wii_types: bool) -> String {
        kcol::author::material_name(attribute, wii_types)
    }
}
