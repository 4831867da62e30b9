//! A prism's four planes in grid units, and their rounding to 8 bits.

use kcol_format::Cube;
use kcol_math::{Plane, Vec3, Vec3A, Vec4};

use crate::block::{Block, NORMAL_SCALE, OFFSET_SCALE, STEPS_LOG2};
use crate::{Margins, Space};

/// Bounds the rounding of the exact tests and of this module together, as a fraction of the lengths involved.
const ROUNDING: f64 = 2e-6;

/// A coordinate that truncates to 0 can be up to one unit below it, on each axis.
const TRUNCATION: f64 = 1.75;

/// A plane that needs more padding than this, in grid units, is not used for culling.
const MAX_PADDING: f64 = 256.0;

/// The face plane and the three edge planes, one in each lane. A plane that is all zeros rejects nothing.
#[derive(Clone, Copy)]
pub struct GridPlanes {
    /// The normals' x, y and z.
    normals: [Vec4; 3],
    /// The signed distance of the grid's origin, less the padding.
    offsets: Vec4,
    /// The sum of the absolute values of each normal's components.
    l1_norms: Vec4,
    /// Makes the quantised distance a lower bound, wherever the point is in its step and in the cell.
    bias: Vec4,
    rounded_normals: [[i8; 3]; 4],
    pub face_padding: f32,
}

impl GridPlanes {
    pub fn new(planes: &[Plane; 4], space: &Space) -> Self {
        let scale = f64::from(space.scale);
        let mut normals = [Vec3::ZERO; 4];
        let mut offsets = Vec4::ZERO;
        let mut face_padding = 0.0;
        for (lane, plane) in planes.iter().enumerate() {
            let to_origin = (space.origin.as_dvec3() - plane.point) * scale;
            let lengths =
                to_origin.abs().element_sum() + plane.offset.abs() * scale + space.size.as_dvec3().element_sum();
            let padding = ROUNDING * lengths + TRUNCATION;
            // A NaN fails both of these.
            if padding <= MAX_PADDING && plane.normal.length_squared() <= 1.01 {
                normals[lane] = plane.normal.as_vec3();
                offsets[lane] = (plane.normal.dot(to_origin) - plane.offset * scale - padding) as f32;
                face_padding = if lane == 0 { padding as f32 } else { face_padding };
            }
        }
        let rounded_normals =
            normals.map(|normal| normal.to_array().map(|part| (part * NORMAL_SCALE + 0.5f32.copysign(part)) as i8));
        let bias = |lane: usize| {
            let normal = normals[lane];
            let error = normal - Vec3::from(rounded_normals[lane].map(f32::from)) / NORMAL_SCALE;
            let last_step = ((1 << STEPS_LOG2) - 1) as f32;
            (normal.min(Vec3::ZERO) + error.min(Vec3::ZERO) * last_step).element_sum()
        };
        Self {
            normals: [0, 1, 2].map(|axis| Vec4::from(normals.map(|normal| normal[axis]))),
            offsets,
            l1_norms: Vec4::from(normals.map(|normal| normal.abs().element_sum())),
            bias: Vec4::from([0, 1, 2, 3].map(bias)),
            rounded_normals,
            face_padding,
        }
    }

    #[inline]
    fn distances(&self, point: Vec3A) -> Vec4 {
        let [x, y, z] = self.normals;
        x * point.x + y * point.y + z * point.z + self.offsets
    }

    /// Whether some point of a cube may be within `margins` of the prism. All are in grid units.
    #[inline]
    pub fn is_near(&self, center: Vec3A, half_side: f32, margins: Margins) -> bool {
        let distances = self.distances(center);
        let spread = self.l1_norms * half_side;
        let is_in_front = (distances + spread).x + 2.0 * self.face_padding >= -margins.behind;
        (distances - spread).cmple(Vec4::splat(margins.front)).all() & is_in_front
    }

    /// Writes the planes into one lane of a block of the cell whose coordinates span `frame`.
    #[inline]
    pub fn write(&self, frame: Cube, block: &mut Block, lane: usize) {
        let steps_per_unit = (1 << STEPS_LOG2) as f32 / frame.side() as f32;
        let steps = self.distances(frame.min.as_vec3a()) * steps_per_unit + self.bias;
        let offsets = (steps * (NORMAL_SCALE / f32::from(OFFSET_SCALE))).clamp(Vec4::splat(-128.0), Vec4::splat(127.0));
        // Made positive, so that the conversion rounds down.
        let offsets = (offsets + 128.0).to_array().map(|offset| (offset as u8).wrapping_sub(128) as i8);
        for (([xy, z_and_offset], [x, y, z]), offset) in block.0.iter_mut().zip(self.rounded_normals).zip(offsets) {
            xy[lane] = [x, y];
            z_and_offset[lane] = [z, offset];
        }
    }
}
