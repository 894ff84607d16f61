//! Class filters, and thinning to a count or a spacing.

use std::collections::HashSet;

use proptest::prelude::*;
use usva_ingest::{ImportOptions, Pack, Result, import, load};

use crate::support::*;

fn options(set: impl FnOnce(&mut ImportOptions)) -> ImportOptions {
    let mut options = ImportOptions::default();
    set(&mut options);
    options
}

/// Points at whole x, of class x % 4, with x % 3 copies of x in an array.
fn line(xs: impl Iterator<Item = usize>) -> String {
    let row = |x: usize| format!("{x},0,0,{},{x},\"[{}]\"\n", x % 4, format!("{x} ").repeat(x % 3));
    format!("x,y,z,Classification,id,copies[]\n{}", xs.map(row).collect::<String>())
}

fn import_as(names: [&str; 2], texts: [String; 2], options: &ImportOptions) -> Result<Pack> {
    let folder = Folder::new();
    let inputs = [0, 1].map(|i| folder.write(names[i], &texts[i]));
    import(&inputs, &folder.path("out.usva"), options, &mut |_, _| {})
        .inspect(|p| p.verify().unwrap())
}

fn tiles(texts: [String; 2], options: &ImportOptions) -> Pack {
    import_as(["west", "east"], texts, options).unwrap()
}

#[test]
fn classes_are_kept_and_dropped_and_the_source_stays_whole() {
    let texts = || [line(0..4), line(4..8)];
    let pack =
        tiles(texts(), &options(|o| (o.classes, o.drop_classes) = (Some(vec![1, 2, 3]), vec![3])));
    assert_eq!(values(&pack, "id"), [1.0, 2.0, 5.0, 6.0]);
    assert_eq!(values(&pack, "copies"), [1.0, 2.0, 2.0, 5.0, 5.0]);
    let source = pack.summary().source;
    assert_eq!((source.points, source.bounds_max), (8, Some([7.0, 0.0, 0.0])));

    let nothing = options(|o| o.classes = Some(vec![9]));
    assert_warns(&tiles(texts(), &nothing), "no points are left");
    let result = import_as(["a", "b"], [line(0..4), "x,y,z\n1,2,3\n".into()], &nothing);
    assert_refused(result, &["input 2", "`classification`"]);
}

#[test]
fn a_spacing_is_in_metres_and_spans_tiles() {
    let options = options(|o| (o.thin_spacing, o.scale) = (Some(5.0), Some(0.5)));
    let pack = tiles([line(0..25), line((15..45).rev())], &options);
    assert_eq!(values(&pack, "id"), [0.0, 10.0, 20.0, 44.0, 39.0]);
}

#[test]
fn spilled_columns_are_thinned_like_those_in_memory() {
    let (folder, options) =
        (Folder::new(), options(|o| (o.thin_spacing, o.thin_count) = (Some(2.0), Some(999))));
    let inputs = [folder.write("scan", line(0..50_000))];
    let spilled = import(&inputs, &folder.path("out.usva"), &options, &mut |_, _| {}).unwrap();
    assert_eq!(spilled.point_count(), 999);
    assert_eq!(contents(&spilled, &[]), contents(&load(&inputs[0], &options).unwrap(), &[]));
}

#[test]
fn a_sequence_keeps_the_same_ids_in_every_frame() {
    for options in [options(|o| o.thin_count = Some(10)), options(|o| o.thin_spacing = Some(10.0))]
    {
        let pack =
            import_as(["a.1", "a.2"], [line(0..100), line((0..100).rev())], &options).unwrap();
        let [first, mut last] = [0.0, 1.0].map(|time| values(&pack.at_time(time).unwrap(), "id"));
        last.reverse();
        assert_eq!((first.len(), &first, pack.summary().source.points), (10, &last, 100));
    }
}

#[test]
fn a_thinned_mesh_loses_its_triangles() {
    let mesh = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
        property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
        0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
    let pack =
        load(&Folder::new().write("mesh", mesh), &options(|o| o.thin_count = Some(2))).unwrap();
    pack.verify().unwrap();
    assert_eq!((pack.point_count(), pack.frame(0).unwrap().triangles().count()), (2, 0));
    assert_warns(&pack, "triangles dropped: 1");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_count_is_exact_and_even(west in 0..200_usize, east in 1..200_usize, count in 1..300_usize) {
        let total = west + east;
        let pack = tiles([line(0..west), line(west..total)], &options(|o| o.thin_count = Some(count)));
        let ids = values(&pack, "id");
        let kept = count.min(total);
        prop_assert_eq!(ids.iter().map(|&id| id as usize).collect::<HashSet<_>>().len(), kept);
        let stride = total as f64 / kept as f64;
        for (rank, id) in ids.into_iter().enumerate() {
            prop_assert!((id - rank as f64 * stride).abs() <= stride + 1.0);
        }
    }
}
