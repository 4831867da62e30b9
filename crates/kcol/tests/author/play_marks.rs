//! Marking a place as intended.

use kcol::Source;
use kcol::author::FindingKind::{FlippedWall, Gap, NoLap};
use kcol::author::{self, CheckOptions, CheckReport, FindingKind, Kmp, Mark};

use crate::circuit::{ACROSS, Circuit, FENCE};
use crate::support::WALL;
use crate::track::Y;

fn check(circuit: &Circuit, marks: &[Mark]) -> CheckReport {
    let mut options = CheckOptions::default();
    options.kmp = Some(Kmp::from_bytes(&circuit.kmp.bytes()).unwrap());
    options.intended = Some(marks.to_vec());
    author::check(&circuit.track.kcl(), &options).unwrap()
}

fn pressing(report: &CheckReport) -> Vec<FindingKind> {
    report.places.iter().filter(|place| place.is_pressing()).map(|place| place.kind).collect()
}

fn mark_first(circuit: &Circuit) -> Mark {
    let finding = &circuit.check().places[0].findings[0];
    Mark::new(finding.kind, finding.position)
}

#[test]
fn a_marked_place_stays_quiet_when_its_faces_are_renumbered_and_cut_up() {
    let mark = mark_first(&Circuit::unfenced().outer_fence([22e3, 14e3], FENCE));
    let mut rebuilt = Circuit::unfenced().outer_fence([22e3, 21e3], FENCE).outer_fence([21e3, 14e3], FENCE);
    rebuilt.track.triangles.reverse();
    rebuilt.track.attributes.reverse();
    assert_eq!(pressing(&check(&rebuilt, &[])), [FlippedWall]);
    let report = check(&rebuilt, &[mark]);
    assert!(pressing(&report).is_empty() && report.warnings.is_empty() && report.places[0].is_intended, "{report:?}");
}

#[test]
fn a_mark_covers_one_place_of_one_kind_and_a_stale_one_is_a_warning() {
    let roads = |pieces: &[[f32; 2]]| pieces.iter().fold(Circuit::unpaved(), |circuit, &piece| circuit.road(piece, Y));
    let one = roads(&[[14_400.0, 22e3]]);
    let mark = mark_first(&one);
    assert_eq!((mark.kind, pressing(&check(&one, &[mark]))), (Gap, vec![]));
    assert_eq!(pressing(&check(&roads(&[[14_400.0, 19e3], [19_400.0, 22e3]]), &[mark])), [Gap]);

    let other_kind = check(&one, &[Mark::new(NoLap, mark.position)]);
    assert!(pressing(&other_kind) == [Gap] && other_kind.warnings[0].contains("is at no finding"), "{other_kind:?}");

    let walled = Circuit::sound().barrier(17e3, ACROSS, FENCE, WALL);
    assert_eq!(pressing(&check(&walled, &[mark_first(&walled)])), []);
}

#[test]
fn a_file_of_marks_reads_however_it_was_saved() {
    let marks = [Mark::new(Gap, [1.5, -2.0, 3.0]), Mark::new(FlippedWall, [4.0, 5.0, 6.0])];
    let clean = format!("{}\n{}\n", marks[0], marks[1]);
    let texts = [
        clean.clone(),
        format!("\u{FEFF}Kind,X,Y,Z,Note\r\n\r\n,,,\r\n# why\r\n{}", clean.replace('\n', ",meant; see the map\r\n")),
        clean.replace(',', ";").to_uppercase(),
        clean.replace(',', "\t").replace('\n', "\r"),
        "\"gap\", \"1.5\", -2, 3e0\nflipped-wall  4 5  6".to_owned(),
    ];
    texts.iter().for_each(|text| assert_eq!(Mark::from_bytes(text.as_bytes()).unwrap(), marks, "{text:?}"));
    let utf_16: Vec<u8> = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Mark::from_bytes(&utf_16).unwrap(), marks);

    let error = |text: &str| Mark::from_bytes(text.as_bytes()).unwrap_err().to_string();
    assert!(error("gap,1,2,3\ngaps,1,2,3").starts_with("line 2: `gaps` is no kind"));
    assert!(error(r#"gap,0,"1,000.5",3"#).starts_with("line 1: y is"));
    assert!(error("gap;1,5;2;3").starts_with("line 1: x is `1,5`"));
    assert!(
        error("gap,1,NaN,3").contains("y is")
            && error("gap,1,,3,4").contains("y is")
            && error("gap,1,2").contains("z is")
    );
    assert!(error(&"gap,1,2,3\n".repeat(1001)).contains("at most 1000"));
}

#[test]
fn the_marks_beside_a_course_are_used_and_a_damaged_file_is_a_warning() {
    let circuit = Circuit::unfenced().outer_fence([22e3, 14e3], FENCE);
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("a.kcl", &circuit.track.kcl().to_kcl().unwrap().unwrap());
    let check = || author::check(&Source::open(folder.path().join("a.kcl")).unwrap(), &CheckOptions::default());
    write("a.intended.csv", mark_first(&circuit).to_string().as_bytes());
    assert_eq!(pressing(&check().unwrap()), []);
    write("a.intended.csv", b"gap,1");
    let report = check().unwrap();
    assert!(pressing(&report) == [FlippedWall] && report.warnings[0].contains("a.intended.csv: line 1"), "{report:?}");
}
