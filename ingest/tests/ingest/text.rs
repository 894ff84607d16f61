//! Reading CSV, XYZ and PTS.

use proptest::prelude::*;
use usva_ingest::Up;

use crate::support::*;

const CLEAN: &str = "x,y,z,mass,name\n1.5,-2,3,1234.5,café\n4,5.25,6,2,oak\n";

#[test]
fn text_as_people_save_it_gives_the_same_points() {
    let expected = [
        "P [1.5, -2.0, 3.0] [4.0, 5.25, 6.0]",
        "mass [1234.5] [2.0]",
        r#"name Some("café") Some("oak")"#,
    ];
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        CLEAN.to_owned(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " | "),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\r\n\r\n,,,,\r\n"),
        CLEAN.replace("x,y,z", "//X,Y,Z"),
        CLEAN.replace("x,y,z", "P.x,P.y,P.z"),
        CLEAN.replace("1234.5", "\"1,234.5\""),
        CLEAN
            .replace("x,y,z", "P")
            .replace("1.5,-2,3", "\"(1.5, -2, 3)\"")
            .replace("4,5.25,6", "(4,5.25,6)"),
        format!("\u{feff}Survey of plots 1, 2, 3, 4\n\n{CLEAN}"),
        european.replace("1234,5", "1.234,5"),
        european.replace(';', " "),
    ];
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{european}").encode_utf16().flat_map(order).collect()
    };
    let latin1: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    let others = [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin1];
    for file in texts.map(String::into_bytes).into_iter().chain(others) {
        assert_eq!(contents(&loaded(&file), &[]), expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn headerless_columns_are_told_by_their_values() {
    let names = |text: &str| loaded(text).summary().attributes.join(" ");
    assert_eq!(names("Points\n1 2 3\n"), "P");
    assert_eq!(names("1 2 3 0 0.6 -0.8 200 100 0\n"), "P N Cd");
    assert_eq!(names("1 2 3 0.2 0.3 0.4\n"), "P Cd");
    assert_eq!(names("1 2 3 -5.5 6.5\n"), "P column_4 column_5");
    let pts = loaded("1\n1 2 3 -100 255 0 0\n1\n4 5 6 -90 0 0 0\n");
    assert_eq!((pts.transform().up, &values(&pts, "Cd")[..3]), (Up::Z, &[1.0, 0.0, 0.0][..]));
    assert_refused(try_load("3\n1 2 3\n4 5 6\n"), &["declares 3 points, but holds 2"]);
}

#[test]
fn a_late_row_still_decides_the_type() {
    let rows = "1;2;3;4;5;6\n".repeat(30_000);
    let pack = loaded(format!("x;y;z;a;b;c\n{rows}1;2;3;245372,906543;five;9007199254740993\n"));
    assert_eq!(values(&pack, "a")[30_000], 245_372.906_543);
    assert!(pack.point_attribute("b").unwrap().is_string());
    assert_eq!(*pack.point_attribute("c").unwrap().to_i32(30_000..30_001), [1]);
    assert_warns(&pack, "text on line 30002");
}

#[test]
fn missing_positions_are_kept_and_counted() {
    let pack = loaded("x,y,z\n1,2,3\n,9,9\n#DIV/0!,9,9\ninf,9,9\n");
    assert_eq!((pack.point_count(), pack.summary().source.bounds_max), (4, Some([1.0, 2.0, 3.0])));
    assert_warns(&pack, "not finite: 3");
    assert_warns(&loaded("x,y,z\n"), "no points");
}

#[test]
fn faults_and_ambiguities_are_named_with_their_line() {
    assert_refused(
        try_load("x,y,z\n1,2,3\n1,two,3\n"),
        &["input: line 3", "`two` is not a number"],
    );
    assert_refused(try_load("x,y,z\n1,2,3\n1,(2.5),3\n"), &["line 3", "`(2.5)` is not a number"]);
    assert_refused(try_load("x,y,z\n1,2,3\n1,2\n"), &["line 3", "this row has 2"]);
    assert_refused(try_load("x,y,z\n1,5,2,5,3,5\n"), &["line 2", "decimal commas"]);
    assert_refused(try_load("x\ty\tz\n1,234\t2\t3\n"), &["line 2", "`1,234`", "thousands"]);
    assert_refused(try_load("a,b,c\n1,2,3\n"), &["line 1", "x, y and z"]);
    assert_refused(try_load("x,y,z,n\n1,2,3,\"open\n4,5,6,a\n"), &["line 2", "never closed"]);
    assert_refused(try_load("Dear all,\nsee below.\n"), &["not a table of points"]);
    assert_refused(try_load([1, 2, 3, 200, 0]), &["not a format that Usva reads"]);
}

#[test]
fn numbers_around_the_header_are_not_points() {
    for text in [
        "1999 12 31\nx y z\n1 2 3\n",
        "Plot 7, 1999, 12, 31\nx,y,z\n1,2,3\n",
        "1999 12 31\n23 59 59\nx;y;z\n1;2;3\n",
        "//X,Y,Z\n1\n1,2,3\n",
    ] {
        assert_eq!(contents(&loaded(text), &[]), ["P [1.0, 2.0, 3.0]"], "{text}");
    }
    assert_warns(&loaded("7 8 9\nx y z\n1 2 3\n"), "line 1 is above the header");
    assert_refused(try_load("//X,Y,Z\n2\n1,2,3\n"), &["declares 2 points, but holds 1"]);
    assert_refused(try_load("1 2 3.l\n4 5 6\n"), &["line 1", "`3.l` is not a number"]);
    let ptx = format!("1\n1\n{}{}5 6 7 0.5\n", "0 0 1\n".repeat(4), "0 0 0 1\n".repeat(4));
    assert_refused(try_load(ptx), &["Leica PTX", "CloudCompare"]);
}

#[test]
fn codes_keep_their_zeros_and_padded_quantities_stay_numbers() {
    let pack = loaded("x,y,z,plot,id,mass\n01,2,3,042,007,01\n4,5,6,9,008,2.5\n");
    assert_eq!(
        contents(&pack, &["P"]),
        [r#"plot Some("042") Some("9")"#, "id [7.0] [8.0]", "mass [1.0] [2.5]"]
    );
}

#[test]
fn a_unit_in_the_header_sets_the_scale() {
    for text in [
        "X (mm),Y (mm),Z (mm)\n1000,2000,3000\n",
        "z [m] x [Centimetres] y\n3 100 200\n",
        "P (cm),a\n\"(100, 200, 300)\",1\n",
    ] {
        assert_eq!(loaded(text).positions(), [[1.0, 2.0, 3.0]], "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_text_gives_an_error_or_a_sound_pack(
        header in "(x,y,z|P,a|x y z|P;Cd|x,y,z,a\\[\\]|)",
        rows in r#"(\n([0-9,; ]{3,7}|\(1, 2, 3\)|1,2,3,|["\[\]().#é\t-]){1,3}){0,4}"#,
    ) {
        prop_assert!(try_load(header + &rows).map_or(true, |pack| pack.verify().is_ok()));
    }
}
