//! The colours of exported materials and of maps.

use kcol_core::attribute::type_of;

/// By Mario Kart Wii type. Roads are grey, off-road is green to brown, pads are warm and walls are red.
#[rustfmt::skip]
const BY_TYPE: [u32; 32] = [
    0x9A9FA8, 0xD9C58B, 0xA5D16B, 0x5FA548, 0x7A5A34, 0xA9E4F5, 0xFFB020, 0xFF7A1A,
    0xFFE23D, 0xC9B8D9, 0x5B4A78, 0x3D8FE0, 0xE0413A, 0xF08FB0, 0xB57FD6, 0xA8323F,
    0x7B3FE4, 0x20C4B0, 0x8A9A3C, 0x2F62D9, 0xD9604C, 0x6FB7B0, 0xB98A5E, 0x6F7682,
    0x3FD98A, 0xF2A08A, 0xE45FE0, 0x9CC2FF, 0x7F9BFF, 0x4F8794, 0xC2186B, 0xFFC4DD,
];

/// The sRGB colour that [`export`](crate::export) gives an attribute, which depends on its low five bits.
pub fn color(attribute: u16) -> [u8; 3] {
    let [_, red, green, blue] = BY_TYPE[usize::from(type_of(attribute))].to_be_bytes();
    [red, green, blue]
}
