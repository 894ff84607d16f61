//! Saving and opening packs. What no reader can make yet is tested inside the crate.

use std::borrow::Cow;

use serde_json::json;
use usva_ingest::{Error, ImportOptions, Pack, PointTable, load};

use crate::support::*;

fn saved(folder: &Folder) -> Vec<u8> {
    let mut table = PointTable::new(2);
    table.set_i32("id", 1, vec![5, 4]).unwrap();
    table.set_f32("P", 3, vec![1.0, 2.0, 3.0, -1.0, 0.0, 9.0]).unwrap();
    table.into_pack().unwrap().save(&folder.path("saved")).unwrap();
    std::fs::read(folder.path("saved")).unwrap()
}

#[test]
fn a_saved_pack_is_used_in_place() {
    fn shareable(_: &(impl Send + Sync + 'static)) {}
    let folder = Folder::new();
    saved(&folder);
    let result: Result<Pack, Error> = load(&folder.path("saved"), &ImportOptions::default());
    shareable(&result);
    let pack = result.unwrap();
    let positions = pack.point_attribute("P").unwrap().to_f32(1..2);
    assert!(matches!(positions, Cow::Borrowed([-1.0, 0.0, 9.0])));
    assert!(pack.positions().as_ptr().addr().is_multiple_of(256));
    let source = json!({"points": 2, "curves": 0, "bounds_min": [-1.0, 0.0, 3.0], "bounds_max": [1.0, 2.0, 9.0]});
    assert_eq!(
        serde_json::to_value(pack.summary()).unwrap(),
        json!({"points": 2, "curves": 0, "frames": 1, "attributes": ["P", "id"], "bones": [], "clips": [], "warnings": [], "source": source})
    );
}

#[test]
fn a_newer_version_is_refused_naming_both() {
    let mut file = saved(&Folder::new());
    file[8] = 7;
    assert_refused(Pack::from_bytes(file), &["version 7", "version 1"]);
}

#[test]
fn saving_does_not_launder_damage() {
    let folder = Folder::new();
    let mut file = saved(&folder);
    file[256] ^= 1;
    let pack = Pack::open(&folder.write("damaged", file)).unwrap();
    assert_refused(
        pack.save(&folder.path("copy")),
        &["damaged: byte 256", "`P` fails its checksum"],
    );
}
