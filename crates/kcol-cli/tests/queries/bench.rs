//! `bench`: its counts and hashes, never its times.

use std::io::Write;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::{kcol, on_course};

fn bench(options: &str, queries: &[u8]) -> Result<String, String> {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(queries).unwrap();
    let course = crate::course_file();
    let paths = [course.path().to_str().unwrap(), "--queries", file.path().to_str().unwrap()];
    kcol(&["bench", "--json"].into_iter().chain(paths).chain(options.split_whitespace()).collect::<Vec<_>>(), b"")
}

fn bytes(spheres: impl IntoIterator<Item = [f32; 4]>) -> Vec<u8> {
    spheres.into_iter().flatten().flat_map(f32::to_le_bytes).collect()
}

#[test]
fn the_hash_follows_the_contacts_and_nothing_else() {
    let column = |lift: f32| bytes((0..10_000).map(|step| [200.0, (step % 100) as f32 + lift, 200.0, 50.0]));
    let answer = |options, lift| {
        let report: Value = serde_json::from_str(&bench(options, &column(lift)).unwrap()).unwrap();
        let batch = &report["workloads"][0];
        assert!(batch["ns_per_sphere"].is_number() && report["simd"].is_string());
        (batch["contacts"].as_u64().unwrap(), batch["hash"].as_str().unwrap().to_owned())
    };
    let plain = answer("", 0.0);
    assert_eq!(plain.0, 5000);
    for options in ["--group 20", "--group 7 --threads 2", "--threads 3", "--game", "--game --group 20"] {
        assert_eq!(answer(options, 0.0), plain, "{options}");
    }
    let lifted = answer("", 0.5);
    assert!(lifted.0 == plain.0 && lifted.1 != plain.1);
}

#[test]
fn with_no_queries_it_makes_both_workloads() {
    let report: Value = serde_json::from_str(&on_course("bench --json", "").unwrap()).unwrap();
    let workloads = report["workloads"].as_array().unwrap();
    assert_eq!(
        workloads.iter().map(|each| each["workload"].as_str().unwrap()).collect::<Vec<_>>(),
        ["scattered", "karts"]
    );
    assert!(workloads.iter().all(|each| each["contacts"].as_u64() > Some(10_000) && each["ns_per_sphere"].is_number()));

    let calls = report["calls"].as_array().unwrap();
    let names: Vec<_> = calls.iter().map(|each| each["call"].as_str().unwrap()).collect();
    assert_eq!(names, ["kart", "kart", "sphere", "sphere", "downward ray", "long ray", "slide"]);
    assert!(calls.iter().all(|each| each["found"].as_u64() > Some(1000) && each["ns_per_query"].is_number()));
    assert_eq!([&calls[0]["step"], &calls[1]["step"]], ["real", "zero"]);
    assert_eq!([&calls[3]["found"], &calls[1]["found"]], [&workloads[0]["contacts"], &workloads[1]["contacts"]]);
}

#[test]
fn every_way_of_calling_finds_the_batchs_contacts() {
    let column = bytes((0..1003).map(|step| [200.0, (step % 100) as f32, 200.0, 50.0]));
    for (options, expected) in [
        ("", &["sphere"][..]),
        ("--group 20", &["kart", "sphere"]),
        ("--game --group 20", &["kart", "sphere", "fill, then checks", "fill, then groups"]),
    ] {
        let report: Value = serde_json::from_str(&bench(options, &column).unwrap()).unwrap();
        let calls = report["calls"].as_array().unwrap();
        assert_eq!(calls.iter().map(|each| each["call"].as_str().unwrap()).collect::<Vec<_>>(), expected);
        assert!(
            calls.iter().all(|each| each["found"] == 503 && each["found"] == report["workloads"][0]["contacts"]),
            "{report}"
        );
    }
}

#[test]
fn a_bad_file_of_spheres_is_an_error_with_its_byte() {
    let good = bytes([[1.0, 2.0, 3.0, 4.0]; 2]);
    for (queries, cause) in [
        (&b""[..], "is empty"),
        (b"x,y,z,radius\n1,2,3,4\n", "is text"),
        (&good[..20], "byte 16: the last sphere is cut short"),
        (&bytes([[1.0; 4], [1.0, 1.0, 1.0, -1.0]]), "byte 16: sphere 1"),
    ] {
        let error = bench("", queries).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
