//! What each command prints.

use std::io::{Read, Write};

use serde_json::{Value, json};

use crate::{course_file, kcol, on_course, start};

fn json_of(line: &str, input: &str) -> Value {
    serde_json::from_str(&on_course(line, input).unwrap()).unwrap()
}

#[test]
fn info_describes_a_model() {
    let one_variant = |number: u8, name: &str, prisms: u8, variant: u8, variant_name: &str| {
        let variants = json!([{ "variant": variant, "name": variant_name, "prisms": prisms }]);
        json!({
            "type": number, "name": name, "prisms": prisms, "variants": variants, "trickable": 0, "reject": 0, "soft": 0,
        })
    };
    let types = [one_variant(0, "road", 2, 3, "smooth"), one_variant(12, "wall", 1, 0, "plain")];
    let expected = json!({
        "dialect": null, "models": 1, "prisms": 3, "degenerate": 0, "thickness": null, "sphere_radius": null,
        "min": [0.0, 0.0, 0.0], "max": [700.0, 700.0, 700.0], "types": types,
    });
    assert_eq!(json_of("info --json", ""), expected);
    assert!(on_course("info", "").unwrap().contains("max            700,700,700\ntypes          0x00 road"));
}

#[test]
#[cfg(unix)]
fn a_file_may_be_a_pipe() {
    assert_eq!(kcol(&["info", "/dev/stdin"], crate::COURSE.as_bytes()), on_course("info", ""));
}

#[test]
fn query_prints_each_format() {
    let line = "query --sphere 100,49.5,100,50 --format";
    let csv = "query,prism,depth,nx,ny,nz,attribute,feature\n0,0,0.5,0,1,0,96,face\n";
    assert_eq!(on_course(&format!("{line} csv"), "").unwrap(), csv);
    let table =
        "query  prism  depth  nx  ny  nz  attribute  feature\n    0      0    0.5   0   1   0         96     face\n";
    assert_eq!(on_course(&format!("{line} table"), "").unwrap(), table);
    let row = json!({ "query": 0, "prism": 0, "depth": 0.5, "nx": 0.0, "ny": 1.0, "nz": 0.0, "attribute": 96, "feature": "face" });
    assert_eq!(json_of(&format!("{line} json"), ""), json!([row]));
    assert_eq!(json_of("query --sphere -900,0,0,1 --format json", ""), json!([]));
}

#[test]
fn options_choose_the_rule_the_mask_and_the_thickness() {
    let count =
        |options: &str| json_of(&format!("query --format json --sphere {options}"), "").as_array().unwrap().len();
    assert_eq!(
        [count("730,5,600,50"), count("730,5,600,50 --overlap"), count("730,5,600,50 --from 760,5,600")],
        [0, 1, 1]
    );
    assert_eq!([count("40,40,300,50"), count("40,40,300,50 --mask wall"), count("40,40,300,50 --mask 0x2")], [2, 1, 0]);
    assert_eq!([count("200,-99,200,5"), count("200,-99,200,5 --thickness 300")], [0, 1]);
}

#[test]
fn a_response_has_a_row_for_every_query() {
    let rows = "x,y,z,radius,mask\n40,40,300,50,all\n40,40,300,50,\n40,900,300,50,\n";
    let expected =
        "query,push_x,push_y,push_z,types,floor_prism,wall_prism\n0,10,10,0,4097,0,2\n1,10,0,0,4096,,2\n2,0,0,0,0,,\n";
    assert_eq!(on_course("query --queries - --response --mask wall --format csv", rows).unwrap(), expected);
}

#[test]
fn cast_prints_the_hits() {
    let rows = "x,y,z,radius,to_x,to_y,to_z\n200,-10,200,0,200,30,200\n200,1005,200,5,200,-995,200\n";
    let header = "query,prism,t,nx,ny,nz,attribute,floor\n";
    assert_eq!(on_course("cast --queries - --format csv", rows).unwrap(), format!("{header}1,0,0.5,0,1,0,96,true\n"));
    assert_eq!(on_course("cast --queries - --format csv --mask wall", rows).unwrap(), header);
    let from_below = &json_of("cast --queries - --format json --two-sided", rows)[0];
    assert_eq!([&from_below["query"], &from_below["t"], &from_below["ny"]], [&json!(0), &json!(0.25), &json!(-1.0)]);
}

#[test]
fn slide_prints_where_each_sphere_ends() {
    let rows = json_of("slide --queries - --format json", "200,100,200,50,300,-100,200\n200,300,200,50,300,300,200");
    for (row, (y, grounded)) in rows.as_array().unwrap().iter().zip([(50.0, true), (300.0, false)]) {
        let is_near = |name: &str, value: f64| (row[name].as_f64().unwrap() - value).abs() < 0.1;
        assert!(is_near("x", 300.0) && is_near("y", y) && row["grounded"] == grounded, "{row}");
    }
}

#[test]
fn a_rows_own_mask_applies_to_a_cast_and_a_slide() {
    let rows = "mask,to_z,to_y,to_x,radius,z,y,x\nroad,200,-100,200,50,200,200,200\nwall,200,-100,200,50,200,200,200\n";
    assert_eq!(json_of("cast --queries - --format json", rows).as_array().unwrap().len(), 1);
    let ends = on_course("slide --queries - --format csv", rows).unwrap();
    assert!(ends.starts_with("query,x,y,z,grounded\n") && ends.ends_with("true\n1,200,-100,200,false\n"), "{ends}");
}

fn on_model(model: &str, line: &str, input: &str) -> Value {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(model.as_bytes()).unwrap();
    let args: Vec<_> = line.split(' ').chain(["--format", "json"]).chain(file.path().to_str()).collect();
    serde_json::from_str(&kcol(&args, input.as_bytes()).unwrap()).unwrap()
}

#[test]
fn a_trigger_is_touched_but_is_hit_only_by_its_mask_and_stops_no_slide() {
    let on_trigger = |line: &str| {
        on_model("v 0 0 0\nv 0 0 700\nv 700 0 0\nusemtl sound_F0018\nf 1 2 3", line, "100,90,100,50,100,-90,100")
    };
    let lines = ["query --sphere 100,40,100,50", "cast --queries -", "cast --queries - --mask all"];
    assert_eq!(lines.map(|line| on_trigger(line).as_array().unwrap().len()), [1, 0, 1]);
    assert_eq!(on_trigger("slide --queries - --mask all")[0]["y"], -90.0);
}

#[test]
fn a_response_frees_a_sphere_from_a_sharp_corner() {
    let wedge = "v 0 0 0\nv 0 0 700\nv 700 0 0\nv 700 350 0\nf 1 2 3\nf 1 4 2";
    let push = |options: &str| {
        let row = &on_model(wedge, &format!("query --sphere 180,45,100,50 --response{options}"), "")[0];
        ["push_x", "push_y"].map(|name| row[name].as_f64().unwrap().round())
    };
    assert_eq!(push(""), [32.0, 5.0]);
    assert_eq!(push(" --game"), [4.0, -4.0], "the game adds pushes by axis");
}

#[test]
fn up_and_the_steepest_slope_choose_the_floors() {
    let floor_and_wall = |options: &str| {
        let row = &json_of(&format!("query --sphere 40,40,300,50 --response --format json {options}"), "")[0];
        [row["floor_prism"].as_u64(), row["wall_prism"].as_u64()]
    };
    assert_eq!(floor_and_wall("--up Y"), [Some(0), Some(2)]);
    assert_eq!(floor_and_wall("--up x"), [Some(2), Some(0)]);
    assert_eq!(floor_and_wall("--up -y")[0], None);
    assert_eq!(floor_and_wall("--up 1e30,1e30,0")[1], None);
    assert_eq!(floor_and_wall("--up 1,1,0 --max-slope 40")[0], None);
    assert_eq!(floor_and_wall("--max-slope 91")[1], None);

    let is_floor = |options: &str| {
        json_of(&format!("cast --queries - --format json {options}"), "300,40,300,0,300,-40,300")[0]["floor"].as_bool()
    };
    assert_eq!(["--two-sided", "--up y", "--up x"].map(is_floor), [Some(true), Some(true), Some(false)]);

    let to_the_wall = "200,200,200,50,-100,200,200";
    assert_eq!(json_of("slide --queries - --format json", to_the_wall)[0]["grounded"], false);
    assert_eq!(json_of("slide --queries - --format json --up x", to_the_wall)[0]["grounded"], true);
    let [turned, plain] = ["--up x", "--up y"].map(|up| format!("cast --queries - --format json {up}"));
    assert_eq!(json_of(&turned, to_the_wall)[0]["t"], json_of(&plain, to_the_wall)[0]["t"]);
}

#[test]
fn bad_usage_and_bad_files_end_with_2() {
    let cases = [
        ("query", "--sphere"),
        ("query --sphere 1,2,3", "4 numbers"),
        ("query --sphere 1,2,3,-4", "radius"),
        ("query --sphere 1,2,nan,4", "finite"),
        ("query --sphere 1,2,3,4 --mask lava", "`lava`"),
        ("query --sphere 1,2,3,4 --up north", "give an axis"),
        ("query --sphere 1,2,3,4 --up 0,0,0", "zero"),
        ("query --sphere 1,2,3,4 --max-slope -5", "0 to 180"),
        ("query --sphere 1,2,3,4 --game --up z", "--up"),
        ("query --queries absent.csv", "absent.csv"),
        ("info --dialect n64", "sm64ds"),
        ("info --flags absent.flag", "absent.flag"),
    ];
    for (line, cause) in cases {
        let message = on_course(line, "").unwrap_err();
        assert!(message.contains(cause), "{line}: {message}");
    }
    assert!(kcol(&["info", "absent.kcl"], b"").unwrap_err().starts_with("error: absent.kcl: "));
}

#[test]
#[cfg(target_os = "linux")]
fn where_no_thread_can_start_the_command_runs_on_one() {
    let course = course_file();
    let run = |line: &str| {
        let mut command = kcol_testkit::command(env!("CARGO_BIN_EXE_kcol"));
        // No system has room for a stack of this size.
        let output = command.args(line.split(' ')).env("RUST_MIN_STACK", (1u64 << 60).to_string()).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let mut rows = tempfile::NamedTempFile::new().unwrap();
    let text = "200,105,200,5,200,-95,200\n".repeat(5000);
    rows.write_all(text.as_bytes()).unwrap();
    let printed = run(&format!("cast {} --queries {}", course.path().display(), rows.path().display()));
    assert!(printed == on_course("cast --queries -", text).unwrap());
    assert!(run("race --frames 3 --threads 4 --json").contains("\"threads\": 1"));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let course = course_file();
    for format in ["table", "csv", "json"] {
        let mut child = start(&["query", course.path().to_str().unwrap(), "--queries", "-", "--format", format]);
        child.stdin.take().unwrap().write_all("40,40,300,50\n".repeat(10_000).as_bytes()).unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0), "{format}");
    }
}
