//! Where an object is, and the game's matrix arithmetic.

use fearless_simd::{Level, dispatch};
use kcol_core::{Error, Result, Sphere, Vec3, Vec3A, Vec4, console};

/// An object's matrix and scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub(crate) to_course: Matrix,
    scale: f32,
}

impl Pose {
    /// Takes a matrix of three rows, each ending with its translation, and a scale that is not in the matrix.
    ///
    /// It is an error if the scale is not positive and finite, or if the game could not invert the matrix.
    #[inline]
    pub fn new(matrix: [[f32; 4]; 3], scale: f32) -> Result<Self> {
        let to_course = Matrix(matrix);
        // Most poses are never reached by a check, so the usual matrix is not inverted here.
        if !((f32::MIN_POSITIVE..=f32::MAX).contains(&scale) && to_course.is_plainly_invertible()) {
            Self { to_course, scale }.validate()?;
        }
        Ok(Self { to_course, scale })
    }

    #[cold]
    fn validate(self) -> Result<()> {
        let Self { to_course: Matrix(matrix), scale } = self;
        if !(scale.is_normal() && scale > 0.0) {
            return Err(Error::bad_input(format!("an object's scale is {scale}; give a positive, finite number")));
        }
        if !self.to_course.inverse().is_finite() {
            return Err(Error::bad_input(format!(
                "the matrix {matrix:?} has no inverse; give three rows of a rotation, each ending with its translation"
            )));
        }
        Ok(())
    }

    /// The matrix, from the object's frame to the course's.
    pub fn matrix(&self) -> [[f32; 4]; 3] {
        self.to_course.0
    }

    /// The matrix's inverse, with the game's rounding.
    pub fn inverse(&self) -> [[f32; 4]; 3] {
        self.to_course.inverse().0
    }

    /// The scale.
    #[inline]
    pub fn scale(&self) -> f32 {
        self.scale
    }
}

/// A pose that a mesh has taken up, with its inverse.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub pose: Pose,
    to_object: Matrix,
    inverse_scale: f32,
}

impl Placement {
    pub fn new(pose: Pose) -> Self {
        Self { pose, to_object: pose.to_course.inverse(), inverse_scale: 1.0 / pose.scale }
    }

    /// A point of the course, in the units of the object's mesh.
    #[inline(always)]
    pub fn local_point(&self, point: [f32; 3]) -> [f32; 3] {
        (self.to_object.transform_point(point.into()) * self.inverse_scale).into()
    }

    #[inline(always)]
    pub fn local_sphere(&self, sphere: Sphere) -> Sphere {
        Sphere { center: self.local_point(sphere.center), radius: sphere.radius * self.inverse_scale }
    }
}

/// An affine transform, row by row. The game has three ways to apply one, and each rounds differently.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Matrix([[f32; 4]; 3]);

impl Matrix {
    #[inline(always)]
    fn column(&self, index: usize) -> Vec3 {
        Vec3::new(self.0[0][index], self.0[1][index], self.0[2][index])
    }

    #[inline(always)]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        let from_x_and_z = self.column(2).mul_add(Vec3::splat(point.z), self.column(0) * point.x);
        from_x_and_z + (self.column(3) + self.column(1) * point.y)
    }

    #[inline(always)]
    pub fn transform_vector(&self, vector: Vec3) -> Vec3 {
        self.column(2).mul_add(Vec3::splat(vector.z), self.column(0) * vector.x + self.column(1) * vector.y)
    }

    /// The game uses this only for the normals of soft walls.
    #[inline(always)]
    pub fn transform_vector_unfused(&self, vector: Vec3) -> Vec3 {
        (self.column(0) * vector.x + self.column(1) * vector.y) + self.column(2) * vector.z
    }

    /// A quick test that every rotation passes. With numbers this small, rounding moves the determinant by under 0.01,
    /// and nothing in the inverse can overflow.
    #[inline(always)]
    fn is_plainly_invertible(&self) -> bool {
        let [x, y, z] = self.0.map(Vec4::from_array);
        let is_small = |row: Vec4| row.abs().cmple(Vec4::new(16.0, 16.0, 16.0, 1e18));
        let determinant = Vec3A::from_vec4(x).cross(Vec3A::from_vec4(y)).dot(Vec3A::from_vec4(z));
        (is_small(x) & is_small(y) & is_small(z)).all() && determinant.abs() > 0.05
    }

    fn is_finite(&self) -> bool {
        self.0.as_flattened().iter().all(|number| number.is_finite())
    }

    /// The adjugate over the determinant, which is not finite if there is no inverse. The game does this for a rotation
    /// too, where a transpose would be exact.
    fn inverse(&self) -> Self {
        // Outside `dispatch!`, each fused multiply-add would be a call into the maths library.
        dispatch!(Level::new(), _simd => {
            let [[a, b, c, x], [d, e, f, y], [g, h, i, z]] = self.0;
            let minor = |p: f32, q: f32, r: f32, s: f32| p.mul_add(q, -(r * s));
            let [u, v, w] = [minor(e, i, h, f), minor(h, c, b, i), minor(b, f, e, c)];
            let determinant = g.mul_add(w, d.mul_add(v, a * u));
            let reciprocal = console::recip(determinant).unwrap_or(f32::NAN);
            let row = |cofactors: [f32; 3]| {
                let [p, q, r] = (Vec3::from(cofactors) * reciprocal).into();
                [p, q, r, -r.mul_add(z, q.mul_add(y, p * x))]
            };
            Self([
                row([u, v, w]),
                row([minor(f, g, i, d), minor(i, a, c, g), minor(c, d, f, a)]),
                row([minor(d, h, e, g), minor(b, g, a, h), minor(a, e, b, d)]),
            ])
        })
    }
}
