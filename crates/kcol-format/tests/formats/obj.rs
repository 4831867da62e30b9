//! OBJ as modellers write it.

use fastrand::Rng;
use kcol_core::{Vec2, Vec3};
use kcol_format::named::NamedTriangles;
use kcol_format::obj::{self, MAX_CONCAVE_CORNERS};

use crate::assert_says;

pub const SAMPLE: &str = "# A floor and a wall\nmtllib absent.mtl\no Caf\u{e9}\nv 0 0 0\nv 0 0 700.5\nv 700.5 0 0\nv 0 9 0\n\
                          v 100 0 100\nvt 0 0\nusemtl dirt road\nf 1/1 2/1 3/1\ng wall\nf -5 -2 -4\nf 1 2 5 3 4\n";
const THREE: &str = "v 0 0 0\nv 0 0 1\nv 1 0 0\n";

fn read(text: &str) -> NamedTriangles {
    obj::read(text.as_bytes()).unwrap()
}

/// One face through these (x, z) at y = 0.
fn face(outline: &[[f32; 2]]) -> String {
    let vertices: String = outline.iter().map(|[x, z]| format!("v {x} 0 {z}\n")).collect();
    (1..=outline.len()).fold(vertices + "f", |text, index| format!("{text} {index}"))
}

/// Each triangle's area, negative if it faces down.
fn areas(model: &NamedTriangles) -> Vec<f32> {
    model.corners.iter().map(|&[a, b, c]| (b - a).cross(c - a).y / 2.0).collect()
}

fn names(model: &NamedTriangles) -> Vec<[&str; 2]> {
    let parts = model.part_of.iter().map(|&part| &model.parts[part as usize]);
    parts.map(|part| [part.group.as_str(), part.material.as_str()]).collect()
}

#[test]
fn a_quad_from_windows_is_two_triangles() {
    let model = read("v  0 0 0\r\nv  0 0 700\r\nv  700 0 700\r\nv  700 0 0\r\ns 1\r\nf 1/1/1 2/2/1 3/3/1 4/4/1\r\n");
    assert_eq!((areas(&model), model.warnings.len()), (vec![245_000.0; 2], 0));
}

#[test]
fn relative_indices_count_back_from_their_line() {
    let model = read(&format!("{THREE}f -3 -2 -1\nv 0 5 0\nv 0 5 1\nv 1 5 0\nf -3 -2 -1"));
    let first = [Vec3::ZERO, Vec3::Z, Vec3::X];
    assert_eq!(model.corners, [first, first.map(|corner| corner + Vec3::Y * 5.0)]);
}

#[test]
fn a_concave_face_keeps_its_notch_and_its_winding() {
    let mut outline = [[200.0, 100.0], [200.0, 0.0], [0.0, 0.0], [0.0, 200.0], [100.0, 200.0], [100.0, 100.0]];
    for side in [1.0, -1.0] {
        let model = read(&face(&outline));
        let areas = areas(&model);
        assert!(areas.len() == 4 && areas.iter().all(|area| area * side > 0.0), "{areas:?}");
        assert_eq!(areas.iter().sum::<f32>(), 30_000.0 * side);
        let notch = Vec3::new(130.0, 0.0, 130.0);
        let covers = |[a, b, c]: [Vec3; 3]| {
            [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| (q - p).cross(notch - p).y * side >= 0.0)
        };
        assert!(!model.corners.into_iter().any(covers));
        outline.reverse();
    }
}

#[test]
fn any_simple_polygon_is_covered_exactly() {
    let mut rng = Rng::with_seed(4);
    for count in (4..40).cycle().take(400) {
        let corner = |at| Vec2::from_angle(-std::f32::consts::TAU * at as f32 / count as f32) * (1.0 + 9.0 * rng.f32());
        let outline: Vec<Vec2> = (0..count).map(corner).collect();
        let enclosed: f32 = (0..count).map(|at| outline[(at + 1) % count].perp_dot(outline[at]) / 2.0).sum();
        let model = read(&face(&outline.iter().map(Vec2::to_array).collect::<Vec<_>>()));
        let areas = areas(&model);
        assert!(areas.iter().all(|&area| area >= 0.0) && model.warnings.is_empty(), "{outline:?}");
        assert!((areas.iter().sum::<f32>() - enclosed).abs() < 1e-3, "{outline:?}");
    }
}

#[test]
fn a_quad_is_cut_along_the_first_diagonal_unless_that_is_much_longer_or_outside() {
    let cuts_first_diagonal = |outline: [[f32; 2]; 4]| {
        let model = read(&face(&outline));
        assert!(areas(&model).iter().all(|&area| area > 0.0));
        model.corners[0][2].z == outline[2][1]
    };
    assert!(cuts_first_diagonal([[0.0, -104.0], [-100.0, 0.0], [0.0, 104.0], [100.0, 0.0]]));
    assert!(!cuts_first_diagonal([[0.0, -106.0], [-100.0, 0.0], [0.0, 106.0], [100.0, 0.0]]));
    assert!(!cuts_first_diagonal([[0.0, -10.0], [5.0, 0.0], [0.0, 10.0], [100.0, 0.0]]));
    assert!(cuts_first_diagonal([[0.0, 5.0], [-10.0, 0.0], [0.0, 100.0], [10.0, 0.0]]));
}

#[test]
fn names_are_whole_and_last_until_replaced() {
    let lines = ["", "usemtl dirt road", "usemtl dirt wall # north", "o Cube", "g Material #25", "g", "usemtl"];
    let model = read(&lines.iter().fold(THREE.to_owned(), |text, line| format!("{text}{line}\nf 1 2 3\n")));
    let wall = "dirt wall";
    let expected =
        [["", ""], ["", "dirt road"], ["", wall], ["Cube", wall], ["Material #25", wall], ["Cube", wall], ["Cube", ""]];
    assert_eq!(names(&model), expected);
    assert_eq!(model.parts.len(), 6);
}

#[test]
fn names_in_other_encodings_stay_apart() {
    // Two letters in Shift JIS, the first ending with the byte of a backslash.
    let text = [THREE.as_bytes(), b"g \x95\x5C\nf 1 2 3\ng \x95\x5D\nf 1 2 3"].concat();
    assert_eq!(obj::read(&text).unwrap().part_of, [0, 1]);
}

#[test]
fn a_binary_file_is_refused() {
    let object_code = b"\x64\x86\x03\0\0\0\nv 1 2 3\n";
    assert_eq!(kcol_format::FileFormat::of(object_code), None);
    assert_says(obj::read(object_code), &["not text"]);
    assert_says(kcol_format::flags::FlagFile::read(object_code), &["not text"]);
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let utf16 =
        |order: fn(u16) -> [u8; 2], mark: &str| format!("{mark}{SAMPLE}").encode_utf16().flat_map(order).collect();
    let replaced = |from: &str, to: &str| SAMPLE.replace(from, to).into_bytes();
    let saved: [Vec<u8>; 12] = [
        format!("\u{FEFF}{}", SAMPLE.split_once('\n').unwrap().1).into_bytes(),
        utf16(u16::to_le_bytes, "\u{FEFF}"),
        utf16(u16::to_be_bytes, "\u{FEFF}"),
        replaced("\n", "\r"),
        replaced("\n", " \r\n\r\n\t"),
        replaced("\nv ", "\nV\t"),
        replaced("700.5", "700,5"),
        replaced("700.5", "+7.005E2"),
        replaced(" 0\n", " 0 0.5 0.5 0.5 # grey\n"),
        replaced(" 2/1 ", " \\\n  2//1\\\n"),
        replaced("usemtl", "UseMtl"),
        format!("{SAMPLE}\x1A\0\0").into_bytes(),
    ];
    for (index, bytes) in saved.iter().enumerate() {
        assert_eq!(kcol_format::FileFormat::of(bytes), Some(kcol_format::FileFormat::Obj), "variant {index}");
        assert_eq!(obj::read(bytes), Ok(read(SAMPLE)), "variant {index}");
    }
    assert_says(obj::read(&utf16(u16::to_le_bytes, "")), &["save it as UTF-8"]);
    assert_eq!(read(&format!("f 1 2 3\n{THREE}")), read(&format!("{THREE}f 1 2 3")));
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    let cases = [
        ("f 0 1 2", "index 0"),
        ("f 1 2 4", "index 4, but there are only 3"),
        ("f 1 2 -4", "index -4"),
        ("f 1 2 99999999999", "index 99999999999"),
        ("f 1 2 x/1", "`x/1`"),
        ("v 1 2", "needs 3 numbers"),
        ("v 1, 2, 3", "`1,`"),
        ("v 1 nan 3", "`nan`"),
        ("v 1 2 1e39", "`1e39`"),
    ];
    for (line, cause) in cases {
        assert_says(obj::read(format!("{THREE}{line}\nf 1 2 3").as_bytes()), &["line 4: ", cause]);
    }
    assert_says(obj::read(THREE.as_bytes()), &["no faces"]);
    assert_says(obj::read(format!("{THREE}g {}\nf 1 2 3", "x".repeat(1025)).as_bytes()), &["line 5: ", "1024 bytes"]);
}

#[test]
fn nothing_is_skipped_in_silence() {
    let model = read(&format!("{THREE}v1 1 1\nsurf 0 1\nf 1 2 3\nf 1 1 1 1 1"));
    assert_eq!(model.corners.len(), 4);
    assert!(model.warnings[0].starts_with("line 4: `v1`") && model.warnings[0].contains("1 more"));
    let bow_tie = read(&face(&[[0.0, 0.0], [9.0, 9.0], [9.0, 0.0], [0.0, 5.0]]));
    assert!(bow_tie.warnings[0].starts_with("line 5: the face crosses itself"));
}

#[test]
fn only_a_concave_face_has_a_limit_on_corners() {
    let count = MAX_CONCAVE_CORNERS + 1;
    let mut outline: Vec<[f32; 2]> = (0..count).map(|at| [at as f32, (at * at) as f32]).collect();
    assert_eq!(read(&face(&outline)).corners.len(), count - 2);
    outline[5][1] += 3.0;
    assert_says(obj::read(face(&outline).as_bytes()), &["4097 corners", "triangulate"]);
}

#[test]
fn an_edge_is_skipped_with_a_warning() {
    let model = read(&format!("{THREE}f 1 2\nf 1 2 3"));
    assert_eq!(model.corners, [[Vec3::ZERO, Vec3::Z, Vec3::X]]);
    assert!(model.warnings[0].starts_with("line 4: the face has fewer than 3 corners"));
}

#[test]
fn a_face_that_is_not_flat_keeps_every_corner() {
    // Seen from above, the raised corners are in line with their neighbours.
    let pentagon = [[0, 0, 0], [0, 0, 100], [50, 20, 100], [100, 0, 100], [100, 0, 0]];
    let notched =
        [[0, 0, 0], [0, 9, 50], [0, 0, 100], [50, 9, 100], [100, 0, 100], [50, 0, 50], [100, 0, 0], [50, 9, 0]];
    for (corners, area) in [(&pentagon[..], 10_000.0), (&notched[..], 7_500.0)] {
        for start in 0..corners.len() {
            let vertices: String = corners.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
            let indices = (0..corners.len()).map(|at| format!(" {}", (start + at) % corners.len() + 1));
            let areas = areas(&read(&format!("{vertices}f{}", String::from_iter(indices))));
            assert_eq!((areas.len(), areas.iter().sum::<f32>()), (corners.len() - 2, area));
            assert!(areas.iter().all(|&area| area >= 0.0), "{areas:?}");
        }
    }
}
