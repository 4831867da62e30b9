use glam::Vec3;
use kcol::Source;

/// A generated mesh with Mario Kart Wii's attributes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Course {
    /// The triangles, counter-clockwise as seen from the front.
    pub triangles: Vec<[[f32; 3]; 3]>,
    /// Each triangle's attribute.
    pub attributes: Vec<u16>,
    /// One lap along the middle of the road, from the start line. Empty where there is no lap to drive.
    pub route: Vec<Waypoint>,
}

/// A point on a lap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    /// Where it is: on the road, or near it.
    pub position: [f32; 3],
    /// How far a kart may stray to either side.
    pub half_width: f32,
}

impl Course {
    /// The triangles as a source whose attributes have Mario Kart Wii's meanings.
    ///
    /// # Panics
    ///
    /// If the triangles and the attributes differ in number.
    pub fn source(&self) -> Source {
        let source = Source::from_triangles(&self.triangles, &self.attributes);
        source.expect("each triangle has an attribute").with_wii_types()
    }

    /// Adds a counter-clockwise quad as two triangles, leaving out one whose corners coincide.
    pub(crate) fn add_quad(&mut self, [a, b, c, d]: [Vec3; 4], attribute: u16) {
        for corners @ [p, q, r] in [[a, b, c], [a, c, d]] {
            if p != q && q != r && r != p {
                self.triangles.push(corners.map(Into::into));
                self.attributes.push(attribute);
            }
        }
    }
}

/// The Mario Kart Wii types that the scenes use.
pub(crate) mod types {
    pub const ROAD: u16 = 0x00;
    pub const WEAK_OFF_ROAD: u16 = 0x02;
    pub const OFF_ROAD: u16 = 0x03;
    pub const HEAVY_OFF_ROAD: u16 = 0x04;
    pub const ICE: u16 = 0x05;
    pub const BOOST_PANEL: u16 = 0x06;
    pub const BOOST_RAMP: u16 = 0x07;
    pub const OUT_OF_BOUNDS: u16 = 0x0A;
    pub const WALL: u16 = 0x0C;
    pub const INVISIBLE_WALL: u16 = 0x0D;
    pub const FALL_BOUNDARY: u16 = 0x10;
    pub const ROAD_2: u16 = 0x17;

    /// A bit for each type of wall that stops players and lets items through.
    pub const PLAYERS_WALLS: u32 = 1 << 0x0D | 1 << 0x14 | 1 << 0x1C | 1 << 0x1F;
}
