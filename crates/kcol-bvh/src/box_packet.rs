use kcol_core::{Aabb, Vec3};

use crate::PACKET_LEN;

/// Up to [`PACKET_LEN`] query boxes that share one traversal, stored as six arrays.
#[derive(Clone, Debug)]
#[repr(C, align(32))]
pub struct BoxPacket {
    /// For each axis, the boxes' lowest coordinates and then their highest.
    pub planes: [[[f32; PACKET_LEN]; 2]; 3],
    /// How many there are.
    pub len: usize,
}

impl BoxPacket {
    /// The box at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Aabb {
        let [[min_x, max_x], [min_y, max_y], [min_z, max_z]] = &self.planes;
        let min = Vec3::new(min_x[index], min_y[index], min_z[index]);
        Aabb { min, max: Vec3::new(max_x[index], max_y[index], max_z[index]) }
    }

    /// Replaces the box at `index`.
    #[inline(always)]
    pub fn set(&mut self, index: usize, bounds: Aabb) {
        for (axis, [low, high]) in self.planes.iter_mut().enumerate() {
            low[index] = bounds.min[axis];
            high[index] = bounds.max[axis];
        }
    }
}

impl Default for BoxPacket {
    fn default() -> Self {
        Self { planes: [[[0.0; PACKET_LEN]; 2]; 3], len: 0 }
    }
}
