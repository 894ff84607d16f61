//! Niagara caches: `.hbjson`, `.hjson` and `.hcsv`.

use proptest::prelude::*;
use serde_json::json;
use usva_ingest::{ImportOptions, Pack, load};

use crate::support::*;

/// A time, and rows of a float id and a position.
type Frame = (f32, Vec<[f32; 4]>);

fn frames() -> Vec<Frame> {
    // The first byte of this x is `]`.
    let x = f32::from_le_bytes([b']', 0, 0, 0x40]);
    vec![(1.0, vec![[5.0, x, 0.0, 0.0], [6.0, 1.0, 1.0, 1.0]]), (1.5, vec![[6.0, 3.0, 1.0, 1.0]])]
}

fn samples(frames: &[Frame]) -> u32 {
    frames.iter().map(|frame| frame.1.len() as u32).sum()
}

fn hbjson(frames: &[Frame], samples: u32) -> Vec<u8> {
    let text = |text: &str| [&[b'B', text.len() as u8], text.as_bytes()].concat();
    let pair = |key: &str, value: &[u8]| [&text(key), value].concat();
    let count = |key: &str, value: usize| pair(key, &(value as u32).to_le_bytes());
    let list = |items: &[Vec<u8>]| [b"[", &items.concat()[..], b"]"].concat();
    let object = |pairs: &[Vec<u8>]| [b"{", &pairs.concat()[..], b"}"].concat();
    let header = object(&[
        pair("version", &text("1.0")),
        count("num_samples", samples as usize),
        count("num_frames", frames.len()),
        count("num_points", samples.min(1) as usize),
        pair("num_attrib", &[2, 0]),
        pair("attrib_name", &list(&[text("id"), text("P")])),
        pair("attrib_size", b"[\x01\x03]"),
        pair("attrib_data_type", b"[ffff]"),
        pair("data_type", &text("linear")),
    ]);
    let frame = |(number, (time, rows)): (usize, &Frame)| {
        let rows: Vec<_> =
            rows.iter().map(|row| list(&[row.map(f32::to_le_bytes).concat()])).collect();
        let time = pair("time", &time.to_le_bytes());
        object(&[
            count("number", number),
            time,
            count("num_points", rows.len()),
            pair("frame_data", &list(&rows)),
        ])
    };
    let frames = list(&frames.iter().enumerate().map(frame).collect::<Vec<_>>());
    object(&[pair("header", &header), pair("cache_data", &object(&[pair("frames", &frames)]))])
}

/// With the header last, as sorted keys put it.
fn hjson(frames: &[Frame], samples: u32) -> String {
    let header = json!({
        "version": "1.0", "num_samples": samples, "num_frames": frames.len(), "num_attrib": 2,
        "attrib_name": ["id", "P"], "attrib_size": [1, 3], "attrib_data_type": ["f", "f", "f", "f"],
    });
    let frame =
        |(time, rows): &Frame| json!({"time": time, "num_points": rows.len(), "frame_data": rows});
    let data = json!({"frames": frames.iter().map(frame).collect::<Vec<_>>()});
    format!("{{\"cache_data\": {data},\n\"header\": {header}}}")
}

fn everything(pack: &Pack) -> Vec<(f64, Vec<String>)> {
    pack.verify().unwrap();
    let times = (0..pack.frame_count()).map(|index| pack.frame(index).unwrap().time());
    let start = pack.frame(0).unwrap().time();
    times.map(|time| (time, contents(&pack.at_time(time - start).unwrap(), &[]))).collect()
}

#[test]
fn frames_keep_their_times_and_ids_become_integers() {
    let pack = loaded(hbjson(&frames(), 3));
    assert_eq!((pack.frame(0).unwrap().time(), pack.duration()), (1.0, 0.5));
    assert!(pack.point_attribute("id").unwrap().is_integer());
    assert_eq!(pack.summary().source.points, 2);
    assert_eq!(pack.at_time(0.25).unwrap().positions()[1], [2.0, 1.0, 1.0]);
}

#[test]
fn tables_in_both_title_styles_and_any_row_order_equal_the_binary_cache() {
    let expected = everything(&loaded(hbjson(&frames(), 3)));
    let x = frames()[0].1[0][1];
    for text in [
        format!("id,P.x,P.y,P.z,time\n5.0,{x},0,0,1\n6.0,1,1,1,1\n6.0,3,1,1,1.5\n"),
        format!("P,ID,Time\n\"(3, 1, 1)\",6,1.5\n\"({x}, 0, 0)\",5,1\n\"(1, 1, 1)\",6,1\n"),
    ] {
        assert_eq!(everything(&loaded(text)), expected);
    }
}

#[test]
fn only_a_cache_is_split_by_time() {
    for scan in [
        "x,y,z,id,gps_time\n0,0,0,1,0.1\n0,0,0,1,0.2\n",
        "x,y,z,id,time\n0,0,0,1,0.1\n0,0,0,2,0.2\n",
        "x,y,z,id,time,intensity\n0,0,0,1,0.1,9\n0,0,0,1,0.2,9\n",
    ] {
        assert_eq!(loaded(scan).point_count(), 2, "{scan}");
    }
    let hcsv = |text: &str| load(&Folder::new().write("a.hcsv", text), &ImportOptions::default());
    let pack = hcsv("x,y,z,lifetime,sim_time\n0,0,0,9,0\n0,0,0,9,0.1\n").unwrap();
    assert_eq!((pack.frame_count(), pack.duration()), (2, 0.1));
    assert_refused(hcsv("x,y,z,time\n0,0,0,0\n0,0,0,\n"), &["no number in `time`"]);
}

#[test]
fn lies_are_refused_with_their_place() {
    assert_refused(
        try_load(hbjson(&frames(), u32::MAX)),
        &["byte ", "declares 4294967295 samples"],
    );
    let backwards: Vec<Frame> = frames().into_iter().rev().collect();
    assert_refused(try_load(hbjson(&backwards, 3)), &["frame 2", "earlier"]);
    for (truth, lie, cause) in [
        ("\"num_points\":2", "\"num_points\":4000000000", "frame 1 declares 4000000000 points"),
        ("[6.0,3.0,1.0,1.0]", "[6.0,3.0,1.0]", "fewer than the header's 4"),
        ("[1,3]", "[4000000000,3]", "more than 4096"),
        ("\"1.0\"", &"[".repeat(10_000), "nested"),
        ("\"P\"", "\"Q\"", "no positions"),
    ] {
        assert_refused(try_load(hjson(&frames(), 3).replace(truth, lie)), &[cause]);
    }
}

#[test]
fn every_truncation_is_refused_and_no_changed_byte_panics() {
    for file in [hbjson(&frames(), 3), hjson(&frames(), 3).into_bytes()] {
        for at in 0..file.len() {
            assert!(try_load(&file[..at]).is_err(), "cut at {at}");
            let mut changed = file.clone();
            changed[at] ^= 1 << (at % 8);
            if let Ok(pack) = try_load(changed) {
                pack.at_time(0.25).unwrap().verify().unwrap();
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn the_twins_give_back_what_was_written(
        rows in prop::collection::vec(prop::collection::vec([-9.0..9.0_f32, -9.0..9.0, -9.0..9.0], 0..5), 1..5),
    ) {
        let with_ids = |rows: &Vec<[f32; 3]>| (0..).zip(rows).map(|(id, p)| [id as f32, p[0], p[1], p[2]]).collect();
        let frames: Vec<Frame> = (0..).zip(&rows).map(|(n, rows)| (n as f32 / 24.0, with_ids(rows))).collect();
        let pack = loaded(hbjson(&frames, samples(&frames)));
        for (number, rows) in rows.iter().enumerate() {
            let moment = pack.at_time(number as f64 / 24.0).unwrap();
            prop_assert_eq!(moment.positions(), &rows[..]);
        }
        prop_assert_eq!(everything(&loaded(hjson(&frames, samples(&frames)))), everything(&pack));
    }
}
