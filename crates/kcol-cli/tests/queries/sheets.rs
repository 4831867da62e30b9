//! Files of queries as people save them.

use crate::on_course;

const CLEAN: &str = "x,y,z,radius,prev_x,prev_y,prev_z,mask\n100.5,1040.25,100,1050,,,,\n730,5,600,50,760,5,600,1\n";

fn query(sheet: impl AsRef<[u8]>) -> Result<String, String> {
    on_course("query --queries - --format csv", sheet)
}

#[test]
fn the_way_a_sheet_is_saved_changes_nothing() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let saved = [
        format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace("1040.25", "\"1,040.25\"").replace("1050", "\"1,050\""),
        CLEAN.replace('\n', ",,\n\n,,,\n"),
        CLEAN.replace(",1\n", ",1.0\n"),
        CLEAN.to_uppercase().replace('_', " "),
        format!("sep=,\nLap 1, kart 2\n# x y z in units\n{CLEAN}# the end\n{header}"),
        format!("# {CLEAN}"),
        rows.to_owned(),
        "100.5  1040.25 100 1050\n  730 5 600 50 760 5 600 1".to_owned(),
        "id,r,z,y,x,prev_z,prev_y,prev_x\n\"a\nb\",1050,100,1040.25,100.5\nc,50,600,5,730,600,5,760".to_owned(),
    ];
    let expected = query(CLEAN).unwrap();
    assert!(expected.contains("\n0,0,9.75,") && expected.contains("\n1,1,"), "{expected}");
    saved.iter().for_each(|sheet| assert_eq!(query(sheet).as_ref(), Ok(&expected), "{sheet:?}"));
}

#[test]
fn the_encoding_of_a_sheet_changes_nothing() {
    let sheet = "H\u{F6}he;x;y;z;r\r\nB\u{F6}schung;100,5;1\u{A0}040,25;100;1\u{A0}050\r\n";
    let utf16 =
        |order: fn(u16) -> [u8; 2], mark: &str| format!("{mark}{sheet}").encode_utf16().flat_map(order).collect();
    let windows_1252 = |text: &str| text.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    let saved: [Vec<u8>; 3] = [
        windows_1252(&sheet.replace('\u{A0}', "")),
        utf16(u16::to_le_bytes, "\u{FEFF}"),
        utf16(u16::to_be_bytes, "\u{FEFF}"),
    ];
    let expected = query(sheet).unwrap();
    assert!(expected.contains("\n0,0,9.75,"), "{expected}");
    saved.iter().for_each(|bytes| assert_eq!(query(bytes).as_ref(), Ok(&expected), "{bytes:?}"));

    for (bytes, line) in [(windows_1252(sheet), "line 2"), (utf16(u16::to_le_bytes, ""), "line 1")] {
        let message = query(bytes).unwrap_err();
        assert!(message.contains(line) && message.contains("save the file as UTF-8"), "{message}");
    }
}

#[test]
fn a_bad_row_is_named_with_its_line() {
    let cases = [
        ("1,2,3", "radius is missing"),
        ("1,two,3,4", "y `two` is not a number"),
        ("1,2,NaN,4", "z `NaN` is out of range"),
        ("1,2,3,-4", "radius is -4"),
        ("1,2,3,4,5,6", "prev_z is missing"),
        ("1,2,3,4,,,,lava", "`lava`"),
        ("1,2,3,4,,,,road,wall", "9 values but 8 columns"),
        ("\"1,234\",2,3,4", "x `1,234` could have a decimal mark or a thousands separator"),
        ("#N/A,2,3,4", "x `#N/A`"),
        ("1,2,3,4,,,,\"road\n5,6,7,8", "a quote takes in the rows below"),
        ("Total,2,3,4", "may be a total"),
    ];
    for (row, cause) in cases {
        let message = query(format!("A title\r\n{CLEAN}\n{row}\n")).unwrap_err();
        assert!(message.contains("line 6: ") && message.contains(cause), "{row}: {message}");
    }
}

#[test]
fn a_sheet_that_leaves_doubt_is_refused() {
    let cases = [
        ("", "no header"),
        ("x,y,z\n1,2,3", "no column is named radius"),
        ("x,y,z,radius,X\n1,2,3,4,5", "two columns are named x"),
        ("size,east,up,north\n1,2,3,4", "no known header"),
        ("#,x,y,z,r,px,py\n1,9,30,9,50,9,40", "line 1: this remark may be the header"),
        ("id,x,y,z,r\n1,9,30,9,50\nTOTAL,9,30,9,50", "line 3: this row may be a total"),
        ("x,y,z,r,note\n9,30,9,50,\"\n9,20,9,50,\"\n9,10,9,50,", "line 2: a quote"),
        ("x,y,z,r\n# from,\"here\n9,20,9,50\n# to here\"", "line 2: a quote"),
    ];
    for (sheet, cause) in cases {
        assert!(query(sheet).unwrap_err().contains(cause), "{sheet}");
    }
}

#[test]
fn rows_keep_their_numbers_and_answers_across_batches() {
    const COPIES: usize = 5000;
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let once = query(CLEAN).unwrap();
    let (columns, contacts) = once.split_once('\n').unwrap();
    let mut expected = format!("{columns}\n");
    for copy in 0..COPIES {
        for (number, rest) in contacts.lines().map(|line| line.split_once(',').unwrap()) {
            expected += &format!("{},{rest}\n", 2 * copy + number.parse::<usize>().unwrap());
        }
    }
    assert!(query(format!("{header}\n{}", rows.repeat(COPIES))).unwrap() == expected);
}
