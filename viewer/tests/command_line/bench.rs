//! `usva bench`

use serde_json::Value;

use crate::{DROPS, FALLING, Folder};

#[test]
fn bench_reports_one_frames_passes_and_counts_as_a_table_or_as_json_alone() {
    let folder = Folder::with(&[("rain.kdl", FALLING), ("drops.csv", DROPS)]);
    let line = "bench rain.kdl --size 32x24 --time 0.1 --count 3 --quality low";
    // The camera is picked from the data, which `render` would print.
    let report: Value = serde_json::from_str(&folder.usva(&format!("{line} --json"), 0)).unwrap();
    assert_eq!([&report["points"], &report["frames"], &report["dropped"]], [2, 3, 0]);
    assert!(report["samples_per_ray"].as_f64().unwrap() > 0.1, "{report}");
    let passes = report["pass_ms"].as_object().unwrap();
    assert!(
        ["simulate", "splat", "march"].iter().all(|pass| passes.contains_key(*pass)),
        "{report}"
    );

    let table = folder.usva(&line.replace("0.1", "0.2"), 0);
    let dispatches = table.lines().find_map(|line| line.strip_prefix("dispatches")).unwrap();
    assert_eq!(dispatches.trim(), report["dispatches"].to_string(), "{table}");
    assert!(table.contains("32x24 at low quality") && table.contains("GPU memory"), "{table}");
    assert!(folder.usva("bench absent.kdl", 1).contains("absent.kdl"));
    folder.usva("bench rain.kdl --count 0", 2);
}
