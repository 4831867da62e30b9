//! The headers of the tables that attributes index.

use kcol_format::archive::unpack;
use kcol_format::table::rows;
use kcol_testkit::pack;

use crate::assert_says;

/// Each has three rows.
pub const BCSV: &[u8] = b"\0\0\0\x03\0\0\0\0\0\0\0\x10\0\0\0\x01abc";
pub const LITTLE_BYML: &[u8] = b"YB\x03\0\0\0\0\0\0\0\0\0\x10\0\0\0\xC0\x03\0\0";
pub const BIG_BYML: &[u8] = b"BY\0\x03\0\0\0\0\0\0\0\0\0\0\0\x10\xC0\0\0\x03";

#[test]
fn rows_are_counted_in_either_byte_order() {
    assert_eq!(rows("A.PA", BCSV, true), Ok(3));
    assert_eq!([LITTLE_BYML, BIG_BYML].map(|byml| rows("AAttribute.byml", byml, false)), [Ok(3); 2]);
    assert_eq!(rows("AAttribute.byml", &[&LITTLE_BYML[..12], &[0; 4]].concat(), false), Ok(0));
}

#[test]
fn a_damaged_table_is_an_error_with_its_byte() {
    assert_says(rows("a.pa", BCSV, false), &["byte 0x0", "more rows"]);
    assert_says(rows("a.pa", &BCSV[..8], true), &["byte 0x8", "ends"]);
    assert_says(rows("aAttribute.byml", BCSV, false), &["byte 0x0", "BYML"]);
    assert_says(rows("aAttribute.byml", &LITTLE_BYML[..18], false), &["byte 0x12", "ends"]);
    assert_says(rows("aAttribute.byml", &[&LITTLE_BYML[..16], b"\xC1\0\0\0"].concat(), false), &["byte 0x10", "array"]);
}

#[test]
fn each_kcl_has_the_table_of_its_own_name() {
    let inner =
        pack::rarc(&[("a.kcl", b""), ("ab.kcl", b""), ("c.kcl", b""), ("AB.pa", BCSV), ("aAttribute.byml", BIG_BYML)]);
    let outer = pack::rarc(&[("inner.arc", &inner), ("c.pa", BCSV)]);
    let table_of = |name: &str| unpack(&outer, "", &format!("inner.arc/{name}")).unwrap().table.map(|table| table.path);
    assert_eq!(table_of("a.kcl").as_deref(), Some("inner.arc/aAttribute.byml"));
    assert_eq!(table_of("ab.kcl").as_deref(), Some("inner.arc/AB.pa"));
    assert_eq!(table_of("c.kcl"), None);
}
