//! A list of spheres, stored four to a vector.

use glam::Vec4;
use kcol_core::Sphere;

/// Four spheres, one in each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FourSpheres {
    /// The x, y and z of their centres.
    pub centers: [Vec4; 3],
    /// Their radii. A spare lane has NaN, so no comparison accepts it.
    pub radii: Vec4,
}

/// Spheres as a structure of arrays.
#[derive(Debug, Default)]
pub struct SphereList {
    vectors: Vec<FourSpheres>,
    len: usize,
}

impl FourSpheres {
    /// The sphere in one lane.
    #[inline]
    pub fn lane(&self, lane: usize) -> Sphere {
        Sphere::new(self.centers.each_ref().map(|axis| axis.as_ref()[lane]), self.radii.as_ref()[lane])
    }
}

impl SphereList {
    /// A copy of `spheres`.
    pub fn new(spheres: &[Sphere]) -> Self {
        let transpose = |four: &[Sphere]| {
            let sphere = |lane: usize| four.get(lane).copied().unwrap_or(Sphere::new([0.0; 3], f32::NAN));
            let centers = [0, 1, 2].map(|axis| Vec4::from([0, 1, 2, 3].map(|lane| sphere(lane).center[axis])));
            FourSpheres { centers, radii: Vec4::from([0, 1, 2, 3].map(|lane| sphere(lane).radius)) }
        };
        Self { vectors: spheres.chunks(4).map(transpose).collect(), len: spheres.len() }
    }

    /// Removes every sphere.
    #[inline]
    pub fn clear(&mut self) {
        self.vectors.clear();
        self.len = 0;
    }

    /// The number of spheres.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One of the spheres.
    #[inline]
    pub fn get(&self, index: u32) -> Sphere {
        debug_assert!((index as usize) < self.len);
        self.vectors[index as usize / 4].lane(index as usize % 4)
    }

    /// The spheres in fours.
    #[inline]
    pub fn vectors(&self) -> &[FourSpheres] {
        &self.vectors
    }
}

kcol_core::impl_clone!(SphereList { vectors, len });
