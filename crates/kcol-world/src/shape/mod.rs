//! A body's hitboxes, and what is prepared once for all the bodies that share them.

mod footing;
mod mirror;
mod tree;

use std::fmt;
use std::sync::Arc;

pub(crate) use footing::{Cluster, Footing, MAX_CLUSTERS, MAX_FEET};
use kcol_core::{Error, Result, Sphere};
use kcol_mover::Compound;
pub(crate) use mirror::{Folded, IMAGES, MAX_FOLDED};
pub(crate) use tree::SphereTree;

/// A body's hitboxes: spheres around its origin. Cloning it is cheap.
///
/// Put the origin near the middle. The broad phase bounds a body by a cube around it that no rotation changes.
#[derive(Clone)]
pub struct Shape(Arc<Prepared>);

/// What every move reads comes first, so that it shares a cache line.
#[repr(C, align(64))]
pub(crate) struct Prepared {
    pub hitboxes: Box<[Sphere]>,
    /// Its smallest radius, its bounding radius and its largest radius, as a row.
    pub radii: [f32; 4],
    /// See [`Footing::all`].
    pub footings: Box<[Footing]>,
    /// It is `None` if there are too many hitboxes to try every pair.
    pub folded: Option<Folded>,
    pub compound: Compound,
    pub tree: SphereTree,
}

impl Shape {
    /// A shape of one or more spheres, each finite and with a radius above 0.
    pub fn new(hitboxes: &[Sphere]) -> Result<Self> {
        if hitboxes.is_empty() {
            return Err(Error::bad_input("a shape has no hitboxes; give it at least one"));
        }
        if let Some(index) = hitboxes.iter().position(|hitbox| !hitbox.is_valid() || hitbox.radius == 0.0) {
            let Sphere { center, radius } = hitboxes[index];
            return Err(Error::bad_input(format!(
                "hitbox {index} has centre {center:?} and radius {radius}; make both finite, and the radius more than 0"
            )));
        }
        let compound = Compound::new(hitboxes);
        Ok(Self(Arc::new(Prepared {
            hitboxes: hitboxes.into(),
            footings: Footing::all(hitboxes, &compound),
            radii: [compound.smallest_radius, compound.bounding_radius, compound.largest_radius, 0.0],
            compound,
            folded: Folded::new(hitboxes),
            tree: SphereTree::new(hitboxes),
        })))
    }

    /// One sphere around the origin.
    pub fn ball(radius: f32) -> Result<Self> {
        Self::new(&[Sphere::new([0.0; 3], radius)])
    }

    /// The hitboxes, in the order given. Contacts name them by their index here.
    #[inline]
    pub fn hitboxes(&self) -> &[Sphere] {
        &self.0.hitboxes
    }

    #[inline(always)]
    pub(crate) fn prepared(&self) -> &Prepared {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn compound(&self) -> &Compound {
        &self.0.compound
    }

    /// Whether both are clones of one shape.
    #[inline(always)]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl PartialEq for Shape {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || self.hitboxes() == other.hitboxes()
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Shape").field("hitboxes", &self.hitboxes()).finish()
    }
}
