//! Unity point caches.

use proptest::prelude::*;

use crate::support::*;

fn cache(rows: &[([f32; 3], u16)], is_text: bool, line_end: &str) -> Vec<u8> {
    let (format, count) = (if is_text { "ascii" } else { "binary" }, rows.len());
    let mut header = format!("pcache\ncomment first\nformat {format} 1.0\nelements {count}\n");
    for name in ["position", "color"] {
        header.extend(["x", "y", "z"].map(|axis| format!("property float {name}.{axis}\n")));
    }
    let mut file =
        (header + "property ushort kind\nend_header\n").replace('\n', line_end).into_bytes();
    for (position @ [x, y, z], kind) in rows {
        match is_text {
            true => file.extend(format!("{x} {y} {z} 2 3 4 {kind}{line_end}").bytes()),
            false => file.extend(
                position
                    .iter()
                    .chain(&[2.0, 3.0, 4.0])
                    .flat_map(|value| value.to_le_bytes())
                    .chain(kind.to_le_bytes()),
            ),
        }
    }
    file
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_spelling_gives_what_was_written(rows in prop::collection::vec((prop::array::uniform3(-9f32..9.0), any::<u16>()), 0..20), is_text: bool, is_windows: bool) {
        let pack = loaded(cache(&rows, is_text, if is_windows { "\r\n" } else { "\n" }));
        prop_assert_eq!(pack.positions(), rows.iter().map(|row| row.0).collect::<Vec<_>>());
        prop_assert_eq!(values(&pack, "Cd"), [2.0, 3.0, 4.0].repeat(rows.len()));
        prop_assert_eq!(values(&pack, "kind"), rows.iter().map(|row| f64::from(row.1)).collect::<Vec<_>>());
    }
}

#[test]
fn every_truncation_and_a_lying_header_are_refused() {
    for is_text in [false, true] {
        let file = cache(&[([1.0; 3], 7); 2], is_text, "\n");
        // A text file may lack its last line break.
        (0..file.len() - usize::from(is_text))
            .for_each(|len| assert!(try_load(&file[..len]).is_err(), "{len} bytes"));
        let lying = String::from_utf8(cache(&[], is_text, "\n"))
            .unwrap()
            .replace("elements 0", "elements 4000000000");
        assert_refused(try_load(lying), &["claims 4000000000 points"]);
    }
}
