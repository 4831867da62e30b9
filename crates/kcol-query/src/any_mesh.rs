//! Either kind of mesh, for programs that choose the rule set at run time.

use std::fmt::Debug;

use crate::{Batch, Contact, Contacts, GameMesh, Mesh, Query, Response, Result};

/// The sphere queries that [`Mesh`] and [`GameMesh`] share. No other type can implement it.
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
pub trait AnyMesh: sealed::Sealed + Debug + Send + Sync {
    /// See [`Mesh::contacts`] and [`GameMesh::contacts`].
    fn contacts<'c>(&self, query: Query, contacts: &'c mut Contacts) -> &'c [Contact];

    /// See [`Mesh::batch`] and [`GameMesh::batch`].
    fn batch(&self, batch: Batch<'_>, contacts: &mut Contacts);

    /// See [`Mesh::try_batch`] and [`GameMesh::try_batch`].
    fn try_batch(&self, batch: Batch<'_>, contacts: &mut Contacts) -> Result<()>;

    /// See [`Mesh::response`] and [`GameMesh::response`].
    fn response(&self, contacts: &[Contact]) -> Response;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! forward_to_inherent_methods {
    ($mesh:ty) => {
        impl sealed::Sealed for $mesh {}

        impl AnyMesh for $mesh {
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

forward_to_inherent_methods!(Mesh);
forward_to_inherent_methods!(GameMesh);
