//! Flag files, and attributes in names.

use kcol_format::flags::{Embedded, Flag, FlagFile};

use crate::assert_says;

pub const SAMPLE: &str = "# table\n@function f # (type,variant)\n  @return $1 & 0x1f | $2 << 5\n@endfunction\n\
                          \x20 DIRT ROAD\t= f(0x03,0x002) #f(1,1)\n*road* = a(0,1,0,0,0)\n{wall,fence}_[0-9]? = 12\n\
                          Material #25 = i(0x10,1,2)\n[Color_A01] = (1 << 13) | 3\nsky = -1\n0x000C = 1\n0x01?? = 2\n";

fn attribute(value: u16) -> Option<Flag> {
    Some(Flag::Attribute(value))
}

#[test]
fn a_whole_name_wins_and_then_the_first_pattern() {
    let file = FlagFile::read(format!("* = 9\n{SAMPLE}").as_bytes()).unwrap();
    assert_eq!([flag_for(&file, "Dirt Road"), flag_for(&file, "road")], [attribute(0x43), attribute(9)]);

    let file = FlagFile::read(SAMPLE.as_bytes()).unwrap();
    let cases = [
        ("off/ROAD 2", attribute(0x2000)),
        ("fence_1b", attribute(12)),
        ("fence_b1", None),
        ("material #25", attribute(0x230)),
        ("[color_a01]", attribute(0x2003)),
        ("sky", Some(Flag::Drop)),
        ("skyline", None),
    ];
    cases.into_iter().for_each(|(name, flag)| assert_eq!(flag_for(&file, name), flag, "{name}"));
}

#[test]
fn a_name_may_be_a_kcl_attribute() {
    let file = FlagFile::read(format!("{SAMPLE}13 = 3\nf(12,1) = 4\nmud_F0003 = 5").as_bytes()).unwrap();
    let found = [0x0C, 0x1AB, 13, 0x2C, 3, 4].map(|old| file.for_attribute(old));
    assert_eq!(found, [attribute(1), attribute(2), attribute(3), attribute(4), attribute(5), None]);
}

#[test]
fn values_follow_the_rules_of_c() {
    let cases = [
        ("1 | 2 << 1 + 2", 17),
        ("7 & 3 ^ 1", 2),
        ("2 + 3 * 4 - 1", 13),
        ("0XfF >> 4", 15),
        ("7 / 2 + 7 % 4", 6),
        ("~0 & 5", 5),
        ("1 < 2 == 2 >= 2 && !0 || 0", 1),
        ("0 ? 1 : 2 != 3 ? 4 : 5", 4),
        ("1 # one\n\n > | 2 #two", 3),
        ("A (1, 7,3,7,7)", 0xFFE1),
    ];
    for (text, value) in cases {
        assert_eq!(flag_for(&FlagFile::read(format!("x={text}").as_bytes()).unwrap(), "x"), attribute(value), "{text}");
    }
}

#[test]
fn a_name_matches_across_encodings() {
    let utf16: Vec<u8> = "\u{FEFF}B\u{d6}schung = 3\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&utf16[..], b"\xEF\xBB\xBF\"B\xC3\x96schung\" = 3"] {
        assert_eq!(flag_for(&FlagFile::read(bytes).unwrap(), "b\u{f6}schung"), attribute(3));
    }
    assert_says(FlagFile::read(&utf16[2..]), &["save it as UTF-8"]);
    let latin_1 = FlagFile::read(b"B\xF6schung = 3\nB\xE4schung = 4").unwrap();
    assert_eq!(["B%F6schung", "B%E4schung"].map(|name| flag_for(&latin_1, name)), [attribute(3), attribute(4)]);
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    let deep = format!("x = {}1", "(".repeat(10_000));
    let many = format!("{} = 1", "{a,b}".repeat(40));
    let cases = [
        ("road 3", "`road 3` is not an entry"),
        ("road =", "is not a value"),
        ("road = 000C", "`000C` is not a value"),
        ("road = 0010", "decimal or hex"),
        ("road = g(1,2)", "`g(1,2)`"),
        ("road = f(1)", "`f(1)`"),
        ("road = f(32,0)", "the type is 32"),
        ("road = 0x10000", "the value is 65536"),
        ("road = 1 << 63", "is not a value"),
        ("@if x", "`@if x`"),
        ("@def x", "is not a definition"),
        ("@def x = y", "`y` is not a value"),
        ("road = 1 / 0", "is not a value"),
        ("wall[!0-9] = 1", "the set `[!0-9]`"),
        ("[a-z]_[+0-9] = 1", "the set `[+0-9]`"),
        ("{road,wall[*^0-9]} = 1", "the set `[*^0-9]`"),
        ("@function g", "never ends"),
        (&deep, "is not a value"),
        (&many, "1024 wildcard patterns"),
    ];
    for (line, cause) in cases {
        assert_says(FlagFile::read(format!("a = 1\n{line}\nb = 2").as_bytes()), &["line 2: ", cause]);
    }
}

#[test]
fn a_name_given_two_values_gets_the_later_and_a_warning() {
    let file = FlagFile::read(b"a = 1\nb = 1\nb = 1\nA = 2").unwrap();
    assert_eq!((flag_for(&file, "a"), file.warnings.len()), (attribute(2), 1));
    assert!(file.warnings[0].starts_with("line 4: `A`"));
}

#[test]
fn a_name_can_carry_its_attribute() {
    let found = |name| Embedded::in_name(name).map(|found| (found.attribute, found.is_wii));
    for name in [
        "road_00_F206a",
        "_f206A",
        "road_F206A.001",
        "a.b_F206A.001.002",
        "a_F206A_Mesh",
        "a_F206A.007_b_F0000",
        "a_f206a Model",
    ] {
        assert_eq!(found(name), Some((0x206A, true)), "{name}");
    }
    assert_eq!(found("COL_1f.001"), Some((0x1F, false)));
    for name in [
        "COLOR_F041",
        "road_F00001",
        "roadF0000",
        "Paint_Faded",
        "Stone_Faced",
        "Cube_Face2",
        "Cliff_FaceB",
        "Cloth_Fab01",
        "ROAD_FADED",
        "COL_Bed",
        "a_f206a_b",
        "road_F+001",
        "road_Fence",
        "COL_",
        "x_\u{e9}",
    ] {
        assert_eq!(found(name), None, "{name}");
    }
}

#[test]
fn a_function_runs_as_written_or_is_an_error() {
    let value = |text: &str| FlagFile::read(text.as_bytes()).map(|file| flag_for(&file, "x"));
    let define = |name: &str, body: &str| format!("@function {name} # remark\n{body}\n@endfunction\n");
    let own = define("f", "@return $1 # type\n> | $2 << 8") + &define("Wall", "@return f(12, $1 + base)");
    assert_eq!(value(&format!("{own}@def BASE = 1\nx = wall(2)")), Ok(attribute(0x30C)));
    assert_says(value(&format!("{own}x = f(1)")), &["line 8: ", "$2"]);

    let branching = define("f", "@if $1\n@return 1\n@endif");
    assert_eq!(value(&format!("{branching}x = 3")), Ok(attribute(3)));
    assert_says(value(&format!("{branching}x = f(1,1)")), &["`@if $1`"]);
    assert_says(value(&(define("g", "@return g()") + "x = g()")), &["not a value"]);
    let doubling = (1..25).map(|level| define(&format!("g{level}"), &format!("@return g{0}() | g{0}()", level - 1)));
    assert_says(value(&(define("g0", "@return 1") + &String::from_iter(doubling) + "x = g24()")), &["too many"]);
    assert!(FlagFile::read(b"@def OTHER = 1").unwrap().warnings[0].contains("`OTHER` has no effect"));
}

#[test]
fn a_pattern_searches_a_name_but_must_cover_an_attribute() {
    let file = FlagFile::read(b"^a?c$ = 1\n0x0? = 2\n?3 = 3").unwrap();
    assert_eq!(
        ["abc", "abc d", "abcd", "zabc"].map(|name| flag_for(&file, name)),
        [attribute(1), attribute(1), None, None]
    );
    assert_eq!((flag_for(&file, "0x0003"), file.for_attribute(3)), (attribute(2), None));
}

#[test]
fn a_slash_anchors_a_pattern_and_a_sign_later_in_a_set_is_itself() {
    let file = FlagFile::read(b"/wall* = 1\nx[0-9+!] = 2\ny[^0-9] = 3\n/road = 4").unwrap();
    let found = ["wall2", "firewall", "x!", "xa", "ya", "y1"].map(|name| flag_for(&file, name));
    assert_eq!(found, [attribute(1), None, attribute(2), None, attribute(3), None]);
    assert!(file.warnings[0].starts_with("line 4: `/road` has no wildcard"));
}

pub fn flag_for(file: &FlagFile, name: &str) -> Option<Flag> {
    file.find(name).map(|(flag, _)| flag)
}
