//! Real exports from other programs, against what independent readers found in them.

use std::io::Write;
use std::path::Path;

use serde_json::Value;
use usva_ingest::{ImportOptions, PointTable, import, load};

use crate::support::*;

#[test]
fn real_files_match_their_manifest() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus");
    let Ok(manifest) = std::fs::read(corpus.join("manifest.json")) else {
        // Straight to the stream, because the test harness hides `eprintln!`.
        let note = b"SKIPPED: the corpus test, as there is no shared/corpus beside the checkout\n";
        return std::io::stderr().write_all(note).unwrap();
    };
    let (folder, options) = (Folder::new(), ImportOptions::default());
    let mut checked = 0;
    for entry in serde_json::from_slice::<Vec<Value>>(&manifest).unwrap() {
        let name = entry["path"].as_str().unwrap();
        if !["ply/", "las/", "text/"].iter().any(|folder| name.starts_with(folder)) {
            continue;
        }
        checked += 1;
        let result = import(
            &[corpus.join(name)],
            &folder.path(&format!("{checked}.usva")),
            &options,
            &mut |_, _| {},
        );
        if entry.get("malformed").is_some() {
            assert_refused(result, &[name, "line ", "shorter than the header declares"]);
            continue;
        }
        let pack = result.unwrap();
        pack.verify().unwrap();
        let (source, expected) =
            (serde_json::to_value(pack.summary().source).unwrap(), &entry["expect"]);
        assert_eq!(source["points"], expected["points"], "{name}");
        for (bound, axis) in
            ["bounds_min", "bounds_max"].iter().flat_map(|b| [(b, 0), (b, 1), (b, 2)])
        {
            let [found, wanted] =
                [&source, expected].map(|v| v[bound][axis].as_f64().unwrap_or(0.0));
            assert!((found - wanted).abs() < 1e-6, "{name}: {bound} has {found}, not {wanted}");
        }

        // The largest files add time and no new case.
        for export in ["points.csv", "points.ply"].iter().filter(|_| pack.point_count() < 20_000) {
            PointTable::from_pack(&pack).write(&folder.path(export)).unwrap();
            let again = load(&folder.path(export), &options).unwrap();
            assert!(contents(&again, &["P"]) == contents(&pack, &["P"]), "{name} as {export}");
            let [before, after] = [&pack, &again].map(|pack| source_positions(pack).concat());
            assert!(
                before.iter().zip(after).all(|(a, b)| (a - b).abs() < 1e-3),
                "{name} as {export}"
            );
        }
    }
    assert!(checked > 0);
}
