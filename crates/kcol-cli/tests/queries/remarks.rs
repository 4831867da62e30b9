//! No row of numbers is dropped without a word.

use std::io::Write;

use crate::{course_file, on_course, start};

/// The number of rows that are answered, and the warnings about lines.
fn answered(sheet: &str) -> (usize, String) {
    let course = course_file();
    let mut child = start(&["query", course.path().to_str().unwrap(), "--queries", "-", "--response"]);
    child.stdin.take().unwrap().write_all(sheet.as_bytes()).unwrap();
    let run = child.wait_with_output().unwrap();
    let [out, err] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(run.status.success(), "{sheet}: {err}");
    (out.lines().count() - 1, err.lines().filter(|line| line.contains(": line ")).collect())
}

#[test]
fn labels_and_plain_remarks_need_no_word() {
    for sheet in [
        "id,x,y,z,r\n#1,9,30,9,50\n#2,9,20,9,50",
        "name;x;y;z;r\n#start;9;30,5;9;50\n# a remark\n#NV;9;20;9;50",
        "x,y,z,r\n#TODO\n#### lap 2 ####\n9,30,9,50\n#X,Y,Z,R\n########\n9,20,9,50\n# 2 karts, 3 laps",
        "# x y z r px py pz\n9 30 9 50\n9 20 9 50 9 30 9",
        "# made in 2024 with 3 karts\n9 30 9 50\n9 20 9 50",
    ] {
        assert_eq!(answered(sheet), (2, String::new()), "{sheet}");
    }
}

#[test]
fn a_row_that_may_be_misjudged_is_named() {
    for (sheet, rows, words) in [
        ("x,y,z,r\n\n#9,30,9,50\n9,20,9,50\n# -9.5,1e1,9,50", 1, "line 3 and 1 more: a remark that looks like a row"),
        ("# 9 30 9 50\n9 20 9 50", 1, "line 1: a remark"),
        ("id,x,y,z,r\n# 1,9,30,9,50\n2,9,20,9,50", 1, "line 2: a remark"),
        ("id,x,y,z,r\n1,9,30,9,50\n#2,9,20,9,50", 2, "line 3: a row whose label starts with #"),
        ("a,9,30,9,50\nid,x,y,z,r\nb,9,20,9,50", 1, "line 1: a title that looks like a row"),
    ] {
        let (count, warnings) = answered(sheet);
        assert!(count == rows && warnings.contains(words), "{sheet}: {count} rows, {warnings}");
    }
}

#[test]
fn a_failed_cell_is_an_error_in_any_language() {
    for cell in ["#NV", "#N/D", "#Н/Д", "#¡VALOR!", "#YOK", "#HIÁNYZIK", "#DIV/0!", "#####"] {
        for row in [format!("{cell};40;9;50"), [cell; 4].join(";")] {
            for (above, line) in [("x;y;z;r\n", "line 2"), ("9;9;9;9\n", "line 2"), ("", "line 1")] {
                let message = on_course("query --queries -", format!("{above}{row}\n9;30;9;50")).unwrap_err();
                assert!(message.contains(line) && message.contains(cell), "{above}{row}: {message}");
            }
            let message = on_course("query --queries -", format!("id;x;y;z;r\n#1;{row}")).unwrap_err();
            assert!(message.contains("line 2") && message.contains(cell), "{row}: {message}");
        }
    }
}

#[test]
fn a_mask_is_never_taken_for_a_number() {
    let query = |sheet: &str| on_course("query --queries - --format csv", sheet).unwrap();
    let expected = query("x,y,z,r,mask\n20,40.125,100,50,0x8001");
    assert_eq!(expected.lines().count(), 2, "the road is touched, and the wall is masked out");
    for header in ["x,y,z,r,mask\n", ""] {
        assert_eq!(query(&format!("{header}20,40.125,100,50,\"road,wall-2\"")), expected);
    }
}
