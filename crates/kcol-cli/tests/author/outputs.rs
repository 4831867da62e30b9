//! No command loses an input, misnames an output or leaves a temporary file.

use std::collections::BTreeMap;
use std::fs;

use kcol_testkit::kmp::KmpFile;
use kcol_testkit::pack;

use crate::{COURSE, Folder};

/// A triangle whose corners are in the file `corners.bin`.
const GLTF: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "corners.bin", "byteLength": 36}]}"#;

/// One input of each sort. Most have an extension that names no format, so that only the guard can save them.
fn inputs() -> Folder {
    let flags = "fence_F000C = 0x2D\n";
    let folder = Folder::with(&[("a.obj", COURSE), ("model", COURSE), ("flags", flags), ("g.gltf", GLTF)]);
    folder.kcol("build a.obj -o c.kcl", 0);
    let corners = [0.0, 0.0, 0.0, 0.0, 0.0, 700.0, 700.0, 0.0, 0.0].map(f32::to_le_bytes);
    let lap = [[100.0, 0.0, 100.0], [100.0, 0.0, 600.0], [200.0, 0.0, 300.0]];
    for (name, bytes) in [
        ("course", folder.read("c.kcl")),
        ("track", pack::u8_archive(".", &[("course.kcl", &folder.read("c.kcl"))])),
        ("route", kcol_testkit::kmp::with_route(lap[0], &lap, &[[0, 3, 0]])),
        ("kmp", KmpFile::default().bytes()),
        ("corners.bin", corners.concat()),
    ] {
        fs::write(folder.path(name), bytes).unwrap();
    }
    fs::create_dir(folder.path("sub")).unwrap();
    folder
}

fn contents(folder: &Folder) -> BTreeMap<std::path::PathBuf, Option<Vec<u8>>> {
    let paths = fs::read_dir(&folder.0).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

/// Runs a command line that must fail with `words`, and change no file.
fn assert_refused(folder: &Folder, line: &str, words: &str) {
    let before = contents(folder);
    let run = folder.kcol(line, 2);
    assert!(run.err.contains(words) && run.out.is_empty(), "{line}: {}", run.err);
    assert!(contents(folder) == before, "{line} changed a file");
}

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let folder = inputs();
    for (job, input) in [
        ("build model -o", "model"),
        ("build a.obj --flags flags -o", "flags"),
        ("build g.gltf -o", "corners.bin"),
        ("export course -o", "course"),
        ("export track/course.kcl -o", "track"),
        ("fix course --kmp kmp -o", "kmp"),
        ("view track -o", "track"),
        ("view a.obj --flags flags -o", "flags"),
        ("race course --karts 1 --items 0 --frames 1 --picture", "course"),
        ("race course --karts 1 --items 0 --frames 1 --route route --picture", "route"),
    ] {
        fs::hard_link(folder.path(input), folder.path("hard")).unwrap();
        let mut names = vec![input.to_owned(), format!("./sub/../{input}"), "hard".to_owned()];
        if cfg!(unix) {
            #[cfg(unix)]
            std::os::unix::fs::symlink(input, folder.path("soft")).unwrap();
            names.push("soft".to_owned());
        }
        names.iter().for_each(|name| assert_refused(&folder, &format!("{job} {name}"), "would be lost"));
        ["hard", "soft"].into_iter().for_each(|link| _ = fs::remove_file(folder.path(link)));
    }
}

#[test]
fn a_bare_kcl_never_takes_the_place_of_its_archive() {
    let folder = inputs();
    for line in ["build track -o track", "build track/course.kcl -o track"] {
        folder.run(line.split(' '));
        assert!(kcol_format::archive::is_packed(&folder.read("track")), "{line}");
    }
}

#[test]
fn a_kcl_is_rebuilt_in_place_under_any_name() {
    let folder = inputs();
    for line in ["build c.kcl -o ./sub/../c.kcl --thickness 7", "build course -o course --thickness 7"] {
        folder.kcol(line, 0);
        let name = line.split(' ').nth(1).unwrap();
        assert_eq!(kcol::Source::open(folder.path(name)).unwrap().thickness(), Some(7.0));
    }
}

#[test]
fn an_extension_never_names_another_format() {
    let folder = inputs();
    for (job, own, others) in [
        ("build a.obj -o", "kcl", ["obj", "KMP", "txt", "flag"]),
        ("export c.kcl -o", "obj", ["glb", "GLTF", "mtl", "kcl"]),
        ("view c.kcl --size 64 -o", "png", ["svg", "JPG", "szs", "csv"]),
        ("race --frames 1 --picture", "png", ["svg", "gif", "kcl", "obj."]),
    ] {
        others.iter().for_each(|other| assert_refused(&folder, &format!("{job} x.{other}"), &format!("in .{own}")));
    }
    assert_refused(&folder, "build a.obj -o x.szs", "x.szs");
    fs::copy(folder.path("track"), folder.path("track.arc")).unwrap();
    assert_refused(&folder, "build track.arc -o x.szs", "in .arc");
    assert_refused(&folder, "build a.obj -o track.arc/course.kcl", "--into");
    for line in ["build a.obj -o X.KCL", "build a.obj -o x.kcl.tmp", "export c.kcl -o X.OBJ"] {
        folder.kcol(line, 0);
    }
}

#[test]
fn an_export_keeps_materials_that_are_not_its_own() {
    let folder = inputs();
    fs::write(folder.path("a.mtl"), "newmtl road_F0060\nKd 1 1 1\nmap_Kd asphalt.png\n").unwrap();
    fs::copy(folder.path("flags"), folder.path("f.mtl")).unwrap();
    assert_refused(&folder, "export a.obj -o a", "a.mtl");
    assert_refused(&folder, "export c.kcl -o a.txt", "a.mtl");
    assert_refused(&folder, "export a.obj --flags f.mtl -o f.obj", "would be lost");
    for line in ["export a.obj -o b.obj", "export a.obj -o b.obj", "export c.kcl -o a.obj"] {
        folder.kcol(line, 0);
    }
    assert_eq!(folder.read("a.mtl"), folder.read("b.mtl"));
}

#[test]
fn a_read_only_output_is_refused() {
    let folder = Folder::with(&[("a.obj", COURSE), ("old.kcl", "precious"), ("b.obj", "precious"), ("b.mtl", "")]);
    for (name, line) in [("old.kcl", "build a.obj -o old.kcl"), ("b.mtl", "export a.obj -o b.obj")] {
        let mut permissions = fs::metadata(folder.path(name)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(folder.path(name), permissions).unwrap();
        assert_refused(&folder, line, &format!("{name}: it is read-only"));
    }
}

#[test]
fn the_null_device_takes_a_file_and_leaves_none() {
    let folder = inputs();
    let before = contents(&folder);
    let null = if cfg!(windows) { "NUL" } else { "/dev/null" };
    assert_eq!(folder.kcol(&format!("build a.obj -o {null} --json"), 0).json()["prisms"], 4);
    folder.kcol(&format!("export c.kcl -o {null}"), 0);
    assert!(contents(&folder) == before);
}

/// Many of Windows' own functions stop at 260 characters.
#[test]
fn a_long_path_is_read_and_written() {
    let folder = inputs();
    let deep = "コース-of-a-long-name/".repeat(20);
    fs::create_dir_all(folder.path(&deep)).unwrap();
    fs::copy(folder.path("track"), folder.path(&format!("{deep}track.arc"))).unwrap();
    folder.kcol(&format!("export c.kcl -o {deep}a.obj"), 0);
    folder.kcol(&format!("build {deep}a.obj -o {deep}a.kcl --scale 2"), 0);
    folder.kcol(&format!("build {deep}a.obj --into {deep}track.arc --scale 2"), 0);
    let packed = kcol_format::archive::unpack(&folder.read(&format!("{deep}track.arc")), "", "course.kcl").unwrap();
    assert!(packed.file.data == folder.read(&format!("{deep}a.kcl")) && packed.file.data != folder.read("c.kcl"));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use super::*;

    /// Runs a shell's command line, in which `$0` is kcol.
    fn shell(folder: &Folder, line: &str) -> std::process::Output {
        Command::new("sh").args(["-c", line, env!("CARGO_BIN_EXE_kcol")]).current_dir(&folder.0).output().unwrap()
    }

    #[test]
    fn a_link_is_followed_even_if_it_dangles() {
        let folder = inputs();
        for (target, link) in [("sub/next", "out.kcl"), ("../new.kcl", "sub/next"), ("x.szs", "lie"), ("loop", "loop")]
        {
            symlink(target, folder.path(link)).unwrap();
        }
        folder.kcol("build a.obj -o out.kcl", 0);
        assert!(folder.path("out.kcl").is_symlink() && folder.read("new.kcl") == folder.read("c.kcl"));
        assert_refused(&folder, "build a.obj -o lie", "x.szs");
        assert_refused(&folder, "build a.obj -o loop", "loop");
    }

    #[test]
    fn standard_output_gets_the_file_and_nothing_else() {
        let folder = inputs();
        let piped = shell(&folder, "$0 build a.obj -o /dev/stdout --json");
        assert!(piped.stdout == folder.read("c.kcl") && piped.stderr.starts_with(b"{"));
        shell(&folder, "printf before > log; $0 build a.obj -o /dev/stdout >> log");
        assert_eq!(folder.read("log"), [b"before".to_vec(), folder.read("c.kcl")].concat());
        let raced = shell(&folder, "$0 race c.kcl --karts 1 --items 0 --frames 1 --picture /dev/stdout");
        assert!(raced.stdout.starts_with(b"\x89PNG") && !raced.stderr.is_empty());
    }

    /// A limit on the size of files sends a fatal signal at the one moment that matters: during the write.
    #[test]
    fn a_signal_during_the_write_leaves_the_old_file_whole() {
        let folder = inputs();
        let before = contents(&folder);
        let run = shell(&folder, "ulimit -c 0; ulimit -f 0; exec $0 build a.obj -o c.kcl --scale 2");
        assert!(!run.status.success() && shell(&folder, "rm .kcol-*").status.success());
        assert!(contents(&folder) == before);
    }

    #[test]
    fn paths_are_printed_without_control_codes() {
        const NAME: &str = "a\x1b[2J\nb";
        let folder = Folder::with(&[(NAME, COURSE), ("f\x1b\nb", "x = 1\nx = 2\n"), ("q\x1b\nb", "x,y,z,r,id\n")]);
        for line in [
            "build @ -o @.kcl --flags f\x1b\nb",
            "build @ -o @",
            "check @",
            "export @ -o @.obj",
            "info @.missing",
            "info @ @",
            "query @ --queries q\x1b\nb",
            "query @ --queries @",
            "race @ --karts 1 --items 0 --frames 1",
        ] {
            let run = folder.run(line.replace('@', NAME).split(' '));
            let text = run.out + &run.err;
            assert!(text.contains('?') && !text.contains('\x1b') && !text.contains("\nb"), "{line}: {text}");
        }
    }
}
