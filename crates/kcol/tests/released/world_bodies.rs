//! The bodies and objects of `kcol::world`.

use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use kcol::broad::Layers;
use kcol::world::{Body, BodyId, Kind, Motion, Object, ObjectId, Shape};
use kcol::{Mask, Mesh};

// Body

implements!(Body: Clone, Debug, PartialEq);
implements!(Body: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Body) -> Shape = |body| body.shape;
const _: fn(Body) -> [f32; 3] = |body| body.position;
const _: fn(Body) -> [f32; 4] = |body| body.rotation;
const _: fn(Body) -> [f32; 3] = |body| body.velocity;
const _: fn(Body) -> f32 = |body| body.mass;
const _: fn(Body) -> f32 = |body| body.bounce;
const _: fn(Body) -> Mask = |body| body.mask;
const _: fn(Body) -> Layers = |body| body.layers;
const _: fn(Body) -> Kind = |body| body.kind;
const _: fn(Body) -> Motion = |body| body.motion;

fn body_new(shape: &Shape, position: impl Into<[f32; 3]>) -> Body {
    Body::new(shape, position)
}

// BodyId

implements!(BodyId: Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd);
implements!(BodyId: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);

// Motion

implements!(Motion: Clone, Copy, Debug, Default, Eq, Hash, PartialEq);
implements!(Motion: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: () = assert!(Motion::Discrete as u8 == 0);
const _: () = assert!(Motion::Stepped as u8 == 1);
const _: () = assert!(Motion::Swept as u8 == 2);

// Object

implements!(Object: Clone, Debug);
implements!(Object: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Object) -> Arc<Mesh> = |object| object.mesh;
const _: fn(Object) -> [f32; 3] = |object| object.position;
const _: fn(Object) -> [f32; 4] = |object| object.rotation;
const _: fn(Object) -> f32 = |object| object.scale;
const _: fn(Object) -> [f32; 3] = |object| object.velocity;
const _: fn(Object) -> Layers = |object| object.layers;

fn object_new(mesh: impl Into<Arc<Mesh>>, position: impl Into<[f32; 3]>) -> Object {
    Object::new(mesh, position)
}

// ObjectId

implements!(ObjectId: Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd);
implements!(ObjectId: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
