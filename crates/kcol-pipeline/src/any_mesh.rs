//! Either kind of mesh, for programs that choose the rule set at run time.

use std::fmt::Debug;

use crate::{Batch, Contact, Contacts, Query, Response, Result};

/// The sphere queries that `Mesh` and `GameMesh` share.
///
/// ```
/// use kcol::{AnyMesh, Contacts, GameMesh, Mesh, Query, Source, Sphere};
///
/// let floor = Source::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]], &[])?;
/// let meshes: [Box<dyn AnyMesh>; 2] = [Box::new(Mesh::new(&floor)), Box::new(GameMesh::new(&floor)?)];
/// for mesh in meshes {
///     let query = Query::still(Sphere::new([100.0, 40.0, 100.0], 50.0));
///     assert_eq!(mesh.contacts(query, &mut Contacts::new())[0].depth, 10.0);
/// }
/// # Ok::<(), kcol::Error>(())
/// ```
pub trait AnyMesh: Debug + Send + Sync {
    /// What one sphere touches.
    fn contacts<'c>(&self, query: Query, contacts: &'c mut Contacts) -> &'c [Contact];

    /// What each sphere touches.
    fn batch(&self, batch: Batch<'_>, contacts: &mut Contacts);

    /// As [`Self::batch`], but it is an error if the contacts do not fit in memory.
    fn try_batch(&self, batch: Batch<'_>, contacts: &mut Contacts) -> Result<()>;

    /// Adds contacts up to one push, floor and wall.
    fn response(&self, contacts: &[Contact]) -> Response;
}

/// Implements [`AnyMesh`] by a mesh's own methods, which are there so that callers need not import the trait.
#[macro_export]
macro_rules! impl_any_mesh {
    ($mesh:ty) => {
        impl $crate::AnyMesh for $mesh {
            fn contacts<'c>(&self, query: Query, contacts: &'c mut Contacts) -> &'c [Contact] {
                self.contacts(query, contacts)
            }

            fn batch(&self, batch: Batch<'_>, contacts: &mut Contacts) {
                self.batch(batch, contacts);
            }

            fn try_batch(&self, batch: Batch<'_>, contacts: &mut Contacts) -> Result<()> {
                self.try_batch(batch, contacts)
            }

            fn response(&self, contacts: &[Contact]) -> Response {
                self.response(contacts)
            }
        }
    };
}
