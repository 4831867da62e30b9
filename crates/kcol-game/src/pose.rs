//! Where an object is, and the game's matrix arithmetic.

use kcol_core::{Error, Result, Sphere, Vec3, console};

/// An object's matrix and scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub(crate) to_course: Matrix,
    to_object: Matrix,
    scale: f32,
    inverse_scale: f32,
}

impl Pose {
    /// Takes a matrix of three rows, each ending with its translation, and a scale that is not in the matrix.
    ///
    /// It is an error if the scale is not positive and finite, or if the game could not invert the matrix.
    pub fn new(matrix: [[f32; 4]; 3], scale: f32) -> Result<Self> {
        if !(scale.is_normal() && scale > 0.0) {
            return Err(Error::bad_input(format!("an object's scale is {scale}; give a positive, finite number")));
        }
        let to_course = Matrix(matrix);
        let to_object = to_course.inverse().ok_or_else(|| {
            Error::bad_input(format!(
                "the matrix {matrix:?} has no inverse; give three rows of a rotation, each ending with its translation"
            ))
        })?;
        Ok(Self { to_course, to_object, scale, inverse_scale: 1.0 / scale })
    }

    /// The matrix, from the object's frame to the course's.
    pub fn matrix(&self) -> [[f32; 4]; 3] {
        self.to_course.0
    }

    /// The matrix's inverse, with the game's rounding.
    pub fn inverse(&self) -> [[f32; 4]; 3] {
        self.to_object.0
    }

    /// The scale.
    #[inline]
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// A point of the course, in the units of the object's mesh.
    #[inline(always)]
    pub(crate) fn local_point(&self, point: [f32; 3]) -> [f32; 3] {
        (self.to_object.transform_point(point.into()) * self.inverse_scale).into()
    }

    #[inline(always)]
    pub(crate) fn local_sphere(&self, sphere: Sphere) -> Sphere {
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

    /// The adjugate over the determinant. The game does this for a rotation too, where a transpose would be exact.
    fn inverse(&self) -> Option<Self> {
        let [[a, b, c, x], [d, e, f, y], [g, h, i, z]] = self.0;
        let minor = |p: f32, q: f32, r: f32, s: f32| p.mul_add(q, -(r * s));
        let adjugate = [
            [minor(e, i, h, f), minor(h, c, b, i), minor(b, f, e, c)],
            [minor(f, g, i, d), minor(i, a, c, g), minor(c, d, f, a)],
            [minor(d, h, e, g), minor(b, g, a, h), minor(a, e, b, d)],
        ];
        let [u, v, w] = adjugate[0];
        let determinant = g.mul_add(w, d.mul_add(v, a * u));
        let reciprocal = console::recip(determinant)?;
        let rows = adjugate.map(|row| {
            let [p, q, r] = row.map(|cofactor| cofactor * reciprocal);
            [p, q, r, -r.mul_add(z, q.mul_add(y, p * x))]
        });
        rows.as_flattened().iter().all(|number| number.is_finite()).then_some(Self(rows))
    }
}
