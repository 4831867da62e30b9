//! The commands on real files, against their recorded values.

use std::fs;

use kcol_testkit::samples;
use serde_json::Value;

use crate::kcol;

#[test]
fn query_under_the_game_rules_gives_the_recorded_contacts_to_the_bit() {
    let Some(samples) = samples() else { return };
    let bits = |csv: &str| -> Vec<Vec<u32>> {
        let row = |line: &str| line.split(',').take(7).map(|cell| cell.parse::<f32>().unwrap().to_bits()).collect();
        csv.lines().skip(1).map(row).collect()
    };
    for name in ["desert", "hellish-mario-circuit", "hover-small"] {
        let path = |pattern: &str| samples.join(pattern.replace('*', name)).display().to_string();
        let course = path("courses/wii/*.kcl");
        let queries = path("vectors/*.queries.csv");
        let printed = kcol(&["query", &course, "--game", "--queries", &queries, "--format", "csv"], b"").unwrap();
        assert!(bits(&printed) == bits(&fs::read_to_string(path("vectors/*.contacts.csv")).unwrap()), "{name}");
    }
}

#[test]
fn info_gives_the_expected_values_of_every_file() {
    let Some(samples) = samples() else { return };
    for line in fs::read_to_string(samples.join("courses/expected.tsv")).unwrap().lines().skip(1) {
        let row: Vec<&str> = line.split('\t').collect();
        let printed = kcol(&["info", samples.join("courses").join(row[0]).to_str().unwrap(), "--json"], b"").unwrap();
        let info: Value = serde_json::from_str(&printed).unwrap();
        assert_eq!(info["dialect"], row[1], "{}", row[0]);
        for (name, column) in [("models", 2), ("prisms", 3), ("thickness", 4), ("sphere_radius", 5), ("degenerate", 12)]
        {
            assert_eq!(info[name].as_f64(), row[column].parse().ok(), "{}: {name}", row[0]);
        }
        let bounds = ["min", "max"].into_iter().flat_map(|name| info[name].as_array().unwrap());
        for (found, expected) in bounds.zip(&row[6..12]) {
            assert!((found.as_f64().unwrap() - expected.parse::<f64>().unwrap()).abs() < 0.02, "{}: {found}", row[0]);
        }
    }
}
