//! Tests of every reader and of the writer, on files that they make.

mod archives;
mod corrupt;
mod flags;
#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "gltf")]
mod gltf_placement;
mod kcl;
mod kcl_offsets;
mod kmp;
mod made;
mod mutation;
mod obj;
mod octree;
mod promises;
mod repack;
mod table;

/// Asserts that `outcome` is an error whose text has all of `parts`.
#[track_caller]
fn assert_says<T, E: std::fmt::Display>(outcome: Result<T, E>, parts: &[&str]) {
    let Err(error) = outcome else { panic!("expected an error with {parts:?}") };
    let text = error.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in: {text}");
}
