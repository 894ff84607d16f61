//! Real exports from other programs, against what independent readers found in them.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;
use usva_ingest::{Class, ImportOptions, Pack, PointTable, import, load};

use crate::support::*;

/// `None`, after saying so, where the corpus is absent.
fn corpus() -> Option<(PathBuf, Vec<Value>)> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus");
    let Ok(manifest) = std::fs::read(corpus.join("manifest.json")) else {
        // Straight to the stream, because the test harness hides `eprintln!`.
        let note = b"SKIPPED: a corpus test, as there is no shared/corpus beside the checkout\n";
        std::io::stderr().write_all(note).unwrap();
        return None;
    };
    Some((corpus, serde_json::from_slice(&manifest).unwrap()))
}

#[test]
fn real_files_match_their_manifest() {
    let Some((corpus, entries)) = corpus() else { return };
    let folder = Folder::new();
    assert!(!entries.is_empty());
    for (number, entry) in entries.iter().enumerate() {
        let name = entry["path"].as_str().unwrap();
        let output = folder.path(&format!("{number}.usva"));
        let result =
            import(&[corpus.join(name)], &output, &ImportOptions::default(), &mut |_, _| {});
        if entry.get("malformed").is_some() {
            assert_refused(result, &[name, "line ", "shorter than the header declares"]);
        } else if name.starts_with("usd/") || name.starts_with("abc/") {
            assert_refused(result, &[name, "which Usva does not read", ".bgeo.sc"]);
        } else {
            let pack = result.unwrap_or_else(|error| panic!("{error}"));
            pack.verify().unwrap();
            assert_matches(name, &pack, &entry["expect"]);
            assert_exports(name, &pack, &folder);
        }
    }
}

fn assert_matches(name: &str, pack: &Pack, expected: &Value) {
    let source = serde_json::to_value(pack.summary().source).unwrap();
    for count in ["points", "curves"].into_iter().filter(|count| !expected[count].is_null()) {
        assert_eq!(source[count], expected[count], "{name}: {count}");
    }
    assert_eq!(pack.frame_count() as u64, expected["frames"].as_u64().unwrap_or(1), "{name}");
    for (bound, axis) in ["bounds_min", "bounds_max"].iter().flat_map(|b| [(b, 0), (b, 1), (b, 2)])
    {
        let [found, wanted] = [&source, expected].map(|v| v[bound][axis].as_f64().unwrap_or(0.0));
        // Houdini's text has more digits than the 32 bits that it declares.
        let tolerance = 1e-6 * if wanted.abs() < 1e3 { wanted.abs().max(1.0) } else { 1.0 };
        assert!((found - wanted).abs() < tolerance, "{name}: {bound} has {found}, not {wanted}");
    }
    // These formats already use Houdini's names.
    if ["geo/", "bgeo", "classic/", "hbjson/"].iter().any(|folder| name.starts_with(folder)) {
        for attribute in expected["attributes"].as_array().unwrap().iter().filter_map(Value::as_str)
        {
            let is_skin = attribute == "boneCapture" && pack.frame(0).unwrap().skin().is_some();
            assert!(
                is_skin || pack.point_attribute(attribute).is_some(),
                "{name} lacks {attribute}"
            );
        }
    }
}

fn assert_exports(name: &str, pack: &Pack, folder: &Folder) {
    // The largest files add time and no new case.
    for export in ["points.csv", "points.ply"].iter().filter(|_| pack.point_count() < 20_000) {
        PointTable::from_pack(pack).write(&folder.path(export)).unwrap();
        let again = load(&folder.path(export), &ImportOptions::default()).unwrap();
        // Exports are in the order of `id`.
        let ids = pack.point_attribute("id").map(|id| id.to_f64(0..pack.point_count()));
        let mut order: Vec<usize> = (0..pack.point_count()).collect();
        ids.inspect(|ids| order.sort_by(|a, b| ids[*a].total_cmp(&ids[*b])));
        let [before, after] = [pack, &again].map(source_positions);
        assert_eq!(before.len(), after.len(), "{name} as {export}");
        let lands = |(index, after): (&usize, [f64; 3])| {
            (0..3).all(|axis| (before[*index][axis] - after[axis]).abs() < 1e-3)
        };
        assert!(order.iter().zip(after).all(lands), "{name} as {export}");
        if ["ply/", "las/", "text/"].iter().any(|folder| name.starts_with(folder)) {
            assert!(contents(&again, &["P"]) == contents(pack, &["P"]), "{name} as {export}");
        }
    }
}

#[test]
fn text_and_binary_twins_are_equal() {
    let Some((corpus, _)) = corpus() else { return };
    for twins in [
        ["geo/simple_partanim_16_5.geo", "bgeo/simple_partanim_16_5.bgeo"],
        ["geo/cube_multi_groups_16_5.geo", "bgeo/cube_multi_groups_16_5.bgeo"],
        ["classic/test.geo", "classic/test.bgeo"],
    ] {
        let [text, binary] =
            twins.map(|name| load(&corpus.join(name), &ImportOptions::default()).unwrap());
        assert_eq!(contents(&text, &[]), contents(&binary, &[]), "{twins:?}");
        let [text, binary] = [&text, &binary].map(|pack| pack.frame(0).unwrap());
        assert!(text.triangles().eq(binary.triangles()), "{twins:?}");
        for class in [Class::Point, Class::Primitive] {
            assert!(text.groups(class).eq(binary.groups(class)), "{twins:?}");
        }
    }
}
