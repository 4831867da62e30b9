//! Every command, flag and output field of release 0.1.0, used as a script would use it.
//!
//! Add to this file at a release, and never change or remove a line.

use std::fs;
use std::process::Command;

use kcol_testkit::pack;
use serde_json::Value;
use tempfile::TempDir;

const DIALECTS: [&str; 8] = ["wii", "gc", "3ds", "ds", "gc-le", "sm64ds", "switch", "wiiu"];

/// A road, and a wall that pokes through it.
const COURSE: &str = "\
v -3000 0 -3000\nv -3000 0 3000\nv 3000 0 3000\nv 3000 0 -3000\nusemtl road_F0000\nf 1 2 3 4
v 2500 -200 0\nv 2500 20 0\nv 2500 20 700\nv 2500 -200 700\nusemtl fence_F000C\nf 5 6 7 8\n";

/// The second sphere touches the wall as well as the road. No column is where a file without a header has it.
const SPHERES: &str = "\
mask,prev_z,prev_y,prev_x,radius,z,y,x\nall,500,60,0,50,500,40,0\nall,300,10,2560,50,300,10,2540\n";
const CASTS: &str = "mask,to_z,to_y,to_x,radius,z,y,x\nroad,500,-100,0,50,500,200,0\n";

/// A working folder with every kind of input.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let lap = [[-1500.0, 0.0, -1500.0], [-1500.0, 0.0, 1500.0], [1500.0, 0.0, 1500.0], [1500.0, 0.0, -1500.0]];
        folder.write("route.kmp", pack::kmp(lap[0], &lap, &[[0, 4, 0]]));
        folder.write("course.obj", COURSE);
        folder.write("ice.flag", "0x0000 = 0x0005\n");
        folder.write("spheres.csv", SPHERES);
        folder.write("casts.csv", CASTS);
        folder.write("spheres.f32", [0.0, 40.0, 500.0, 50.0].map(f32::to_le_bytes).concat().repeat(4));
        folder.kcol("build course.obj -o course.kcl", 0);
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    /// The standard output of a command line that must end with `status`.
    fn kcol(&self, line: &str, status: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kcol"));
        let output = command.args(line.split(' ')).current_dir(&self.0).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.kcol(line, 0)).unwrap()
    }
}

/// Asserts that `json` has each of `fields`, which are written `path:type`, as in `types/0/name:string`.
#[track_caller]
fn assert_fields(json: &Value, fields: &str) {
    for field in fields.split_whitespace() {
        let (path, expected) = field.split_once(':').unwrap();
        let value = json.pointer(&format!("/{path}")).unwrap_or_else(|| panic!("there is no {path} in {json}"));
        let has_type = match expected {
            "null" => value.is_null(),
            "bool" => value.is_boolean(),
            "integer" => value.is_u64(),
            "number" => value.is_number(),
            "string" => value.is_string(),
            "array" => value.is_array(),
            "point" => value.as_array().is_some_and(|axes| axes.len() == 3 && axes.iter().all(Value::is_number)),
            other => panic!("{other} is not a type"),
        };
        assert!(has_type, "{path} is {value}, which is not of type {expected}");
    }
}

#[test]
fn every_flag_is_accepted() {
    let folder = Folder::new();
    for line in [
        "info course.kcl --json",
        "query course.kcl --sphere 0,40,500,50 --from -1,60,500 --thickness 5 --mask road,wall --response",
        "query course.kcl --queries spheres.csv --game --overlap --mask 0xEAF8BDFF",
        "cast course.kcl --queries casts.csv --two-sided --mask floors",
        "slide course.kcl --queries casts.csv --mask solid",
        "export course.kcl -o short.obj",
        "export course.kcl --output long.obj",
        "check course.kcl --all --json",
        "view course.kcl -o short.png --size 64",
        "view course.kcl --output long.png --size 64 --no-findings",
        "bench course.kcl --queries spheres.f32 --group 2 --game --threads 2 --json",
        "race course.kcl --route route.kmp --karts 2 --items 2 --frames 2 --threads 2 --seed 7 --picture race.png",
    ] {
        folder.kcol(&format!("{line} --dialect wii --flags ice.flag"), 0);
    }
    for line in [
        "build course.kcl --output long.kcl --flags ice.flag --scale 2 --up z --thickness 100 --radius 100",
        "build course.kcl -o short.kcl --up y --leaf-size 20 --tolerance 0.01 --lower-walls 5 --json",
        "race --frames 1",
    ] {
        folder.kcol(line, 0);
    }
    for file in ["short.obj", "long.obj", "long.mtl", "short.png", "long.png", "race.png", "short.kcl", "long.kcl"] {
        assert!(folder.0.path().join(file).is_file(), "{file} was not written");
    }
}

#[test]
fn help_and_version_have_every_spelling() {
    let folder = Folder::new();
    for flag in ["-V", "--version"] {
        assert!(folder.kcol(flag, 0).starts_with("kcol "));
    }
    for help in ["-h", "--help", "help"] {
        assert!(folder.kcol(help, 0).contains("Usage:"));
    }
    for command in ["info", "query", "cast", "slide", "build", "export", "check", "view", "bench", "race"] {
        for line in [format!("{command} -h"), format!("{command} --help"), format!("help {command}")] {
            assert!(folder.kcol(&line, 0).contains("Usage:"), "{line}");
        }
    }
    // Running the benchmark on the demo course would take seconds, so only its usage shows that the file is optional.
    assert!(folder.kcol("bench -h", 0).contains("[FILE]"));
    folder.kcol("info absent.kcl", 2);
}

#[test]
fn every_dialect_can_be_named() {
    let folder = Folder::new();
    for dialect in DIALECTS {
        let report = folder.json(&format!("build course.obj -o a.kcl --scale 0.1 --dialect {dialect} --json"));
        assert_eq!(report["dialect"], dialect);
        assert_eq!(folder.json(&format!("info a.kcl --dialect {dialect} --json"))["dialect"], dialect);
        folder.kcol(&format!("build a.kcl -o b.kcl --input-dialect {}", dialect.to_uppercase()), 0);
    }
}

/// A script may count columns, so a new one can only go at the end.
#[test]
fn rows_keep_their_columns_in_every_format() {
    let folder = Folder::new();
    for (line, fields) in [
        (
            "query course.kcl --queries spheres.csv",
            "query:integer prism:integer depth:number nx:number ny:number nz:number attribute:integer feature:string",
        ),
        (
            "query course.kcl --queries spheres.csv --response",
            "query:integer push_x:number push_y:number push_z:number types:integer floor_prism:integer wall_prism:null",
        ),
        (
            "cast course.kcl --queries casts.csv",
            "query:integer prism:integer t:number nx:number ny:number nz:number attribute:integer",
        ),
        ("slide course.kcl --queries casts.csv", "query:integer x:number y:number z:number grounded:bool"),
    ] {
        assert_fields(&folder.json(&format!("{line} --format json"))[0], fields);
        let columns: Vec<_> = fields.split(' ').map(|field| field.split_once(':').unwrap().0).collect();
        let csv = folder.kcol(&format!("{line} --format csv"), 0);
        assert!(csv.lines().next().unwrap().split(',').collect::<Vec<_>>().starts_with(&columns), "{csv}");
        let table = folder.kcol(&format!("{line} --format table"), 0);
        assert!(table.split_whitespace().collect::<Vec<_>>().starts_with(&columns), "{table}");
    }
    let responses = folder.json("query course.kcl --queries spheres.csv --response --format json");
    assert_fields(&responses, "1/wall_prism:integer");
}

#[test]
fn optional_input_columns_are_read() {
    let folder = Folder::new();
    // The sphere is behind the road, which counts unless it was behind it before, or the mask leaves the road out.
    folder.write("q.csv", "x,y,z,r,prev_x,prev_y,prev_z,mask\n0,-9,500,50,0,9,500,all\n0,-9,500,50,0,-9,500,all\n");
    assert_eq!(folder.json("query course.kcl --queries q.csv --format json").as_array().unwrap().len(), 1);
    folder.write("q.csv", SPHERES.replace("all", "cannon-trigger"));
    assert_eq!(folder.json("query course.kcl --queries q.csv --format json"), Value::Array(vec![]));
    folder.write("q.csv", CASTS.replace("road", "wall"));
    assert_eq!(folder.json("cast course.kcl --queries q.csv --format json"), Value::Array(vec![]));
    assert_eq!(folder.json("slide course.kcl --queries q.csv --format json")[0]["grounded"], false);
}

#[test]
fn reports_on_files_keep_their_fields() {
    let folder = Folder::new();
    assert_fields(
        &folder.json("info course.kcl --json"),
        "dialect:string models:integer prisms:integer degenerate:integer thickness:number sphere_radius:number
         min:point max:point types/0/type:integer types/0/name:string types/0/prisms:integer",
    );
    assert_fields(&folder.json("info course.obj --json"), "dialect:null thickness:null sphere_radius:null");
    assert_fields(
        &folder.json("build course.obj -o course.kcl --json"),
        "dialect:string models:integer prisms:integer bytes:integer tolerance:number degenerate:array needles:array
         names/0/group:string names/0/material:string names/0/triangles:integer names/0/attribute:integer",
    );
}

#[test]
fn findings_keep_their_fields() {
    let folder = Folder::new();
    // Moving the octree's origin along x leaves part of the road outside it.
    let mut kcl = fs::read(folder.0.path().join("course.kcl")).unwrap();
    let origin_x = &mut kcl[0x14..0x18];
    let moved = f32::from_be_bytes(origin_x.try_into().unwrap()) + 200.0;
    origin_x.copy_from_slice(&moved.to_be_bytes());
    folder.write("holed.kcl", kcl);

    let report: Value = serde_json::from_str(&folder.kcol("check holed.kcl --json", 1)).unwrap();
    assert_fields(&report, "errors:integer warnings:integer");
    let findings = report["findings"].as_array().unwrap();
    let hole = findings.iter().find(|finding| finding.get("previous").is_some()).expect("a hole for a moving sphere");
    assert_fields(hole, "prism:integer position:point message:string radius:number previous:point");
    assert_eq!([&hole["kind"], &hole["severity"]], ["hole", "error"]);
}

#[test]
fn timings_keep_their_fields() {
    let folder = Folder::new();
    let bench = folder.json("bench course.kcl --queries spheres.f32 --json");
    assert_fields(&bench, "simd:string threads:integer");
    for workload in [&bench, &bench["workloads"][0]] {
        assert_fields(
            workload,
            "workload:string spheres:integer group:integer ns_per_sphere:number twin_ns_per_sphere:null
             contacts:integer hash:string",
        );
    }
    assert_fields(
        &folder.json("race course.kcl --route route.kmp --karts 2 --frames 5 --json"),
        "karts:integer items:integer frames:integer threads:integer scale:number us_per_frame:number
         phases/meshes:number phases/broad:number phases/bodies:number driving_us_per_frame:number
         karts_at_60_hz:integer contacts:integer pairs:integer cache_hit_rate:number laps/0:number laps/1:number
         respawns:integer fell_through:integer hash:string",
    );
}
