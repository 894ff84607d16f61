//! Reading LAS and LAZ.

use std::io::Cursor;

use laz::{LasZipCompressor, LazItemRecordBuilder, LazVlrBuilder};
use proptest::prelude::*;

use crate::support::*;

const RECORD_SIZES: [usize; 11] = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67];
const COLOUR_OFFSETS: [usize; 11] = [0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30];

/// Point `i` lies at `offset + (i, 2i, 3i) * scale`, is of class 5, and is return 2 of 3.
#[derive(Clone)]
struct Las {
    format: usize,
    count: u32,
    scale: f64,
    offset: [f64; 3],
    red: u16,
    extra: Vec<u8>,
    records: Vec<(&'static str, u16, Vec<u8>)>,
    chunk_size: Option<u32>,
}

fn las(format: usize) -> Las {
    let (offset, extra, records) = ([500_000.0, 4_000_000.0, 100.0], Vec::new(), Vec::new());
    Las { format, count: 10, scale: 0.01, offset, red: 255, extra, records, chunk_size: None }
}

fn put(bytes: &mut [u8], at: usize, value: &[u8]) {
    bytes[at..at + value.len()].copy_from_slice(value);
}

impl Las {
    fn point(&self, i: u32) -> Vec<u8> {
        let mut point = vec![0; RECORD_SIZES[self.format]];
        put(&mut point, 0, [i, 2 * i, 3 * i].map(u32::to_le_bytes).as_flattened());
        put(&mut point, 12, &(i as u16).to_le_bytes());
        let is_extended = self.format >= 6;
        put(&mut point, 14, &if is_extended { [0x32, 0x04, 5] } else { [0x1a, 0x85, 0] });
        if ![0, 2].contains(&self.format) {
            put(&mut point, if is_extended { 22 } else { 20 }, &(1e9 + f64::from(i)).to_le_bytes());
        }
        if COLOUR_OFFSETS[self.format] > 0 {
            put(&mut point, COLOUR_OFFSETS[self.format], &self.red.to_le_bytes());
        }
        [point, self.extra.clone()].concat()
    }

    fn bytes(mut self) -> Vec<u8> {
        let compression = self.chunk_size.map(|size| {
            let items = LazItemRecordBuilder::default_for_point_format_id(
                self.format as u8,
                self.extra.len() as u16,
            );
            let settings = LazVlrBuilder::new(items.unwrap()).with_fixed_chunk_size(size).build();
            let mut record = Vec::new();
            settings.write_to(&mut record).unwrap();
            self.records.push(("laszip encoded", 22204, record));
            settings
        });
        let (minor, header_size) = if self.format >= 6 { (4, 375_u16) } else { (2, 227) };
        let mut file = vec![0; header_size.into()];
        put(&mut file, 0, b"LASF");
        put(&mut file, 24, &[1, minor]);
        put(&mut file, 94, &header_size.to_le_bytes());
        file[100] = self.records.len() as u8;
        file[104] = self.format as u8 | if compression.is_some() { 0x80 } else { 0 };
        file[105] = self.point(0).len() as u8;
        put(&mut file, if minor == 4 { 247 } else { 107 }, &self.count.to_le_bytes());
        put(&mut file, 131, [self.scale.to_le_bytes(); 3].as_flattened());
        put(&mut file, 155, self.offset.map(f64::to_le_bytes).as_flattened());
        for (user, number, record) in &self.records {
            let mut head = [0; 54];
            put(&mut head, 2, user.as_bytes());
            put(&mut head, 18, [*number, record.len() as u16].map(u16::to_le_bytes).as_flattened());
            file.extend(head.iter().chain(record));
        }
        let start = file.len() as u32;
        put(&mut file, 96, &start.to_le_bytes());

        let points: Vec<u8> = (0..self.count).flat_map(|i| self.point(i)).collect();
        let Some(settings) = compression else { return [file, points].concat() };
        let mut out = Cursor::new(file);
        out.set_position(start.into());
        let mut compressor = LasZipCompressor::new(out, settings).unwrap();
        compressor.compress_many(&points).unwrap();
        compressor.done().unwrap();
        compressor.into_inner().into_inner()
    }
}

fn geo_keys(keys: &[[u16; 2]]) -> Vec<(&'static str, u16, Vec<u8>)> {
    let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
    let words = [1, 1, 0, keys.len() as u16].into_iter().chain(entries);
    vec![("LASF_Projection", 34735, words.flat_map(u16::to_le_bytes).collect())]
}

#[test]
fn every_point_format_reads_plain_and_compressed() {
    for (format, colour_offset) in COLOUR_OFFSETS.into_iter().enumerate() {
        let pack = loaded(las(format).bytes());
        for (name, last) in [
            ("intensity", 9.0),
            ("classification", 5.0),
            ("return_number", 2.0),
            ("number_of_returns", 3.0),
            ("withheld", 1.0),
        ] {
            assert_eq!(values(&pack, name)[9], last, "{name} in format {format}");
        }
        assert!([0, 2].contains(&format) || values(&pack, "gps_time")[9] == 1e9 + 9.0);
        assert_eq!(pack.point_attribute("Cd").is_some(), colour_offset > 0);
        for chunk_size in [4, 4_000_000_000] {
            let compressed = loaded(Las { chunk_size: Some(chunk_size), ..las(format) }.bytes());
            assert_eq!(contents(&compressed, &[]), contents(&pack, &[]));
        }
    }
}

#[test]
fn many_batches_and_one_huge_chunk_stay_in_order() {
    for chunk_size in [None, Some(5000), Some(1 << 20)] {
        let pack = loaded(Las { count: 300_000, chunk_size, ..las(5) }.bytes());
        assert!(values(&pack, "gps_time").into_iter().eq((0..300_000).map(|i| 1e9 + f64::from(i))));
    }
}

#[test]
fn positions_are_upright_in_metres_and_keep_their_precision() {
    let step = |las: Las| {
        let pack = loaded(las.bytes());
        [0, 1, 2]
            .map(|axis| ((pack.positions()[1][axis] - pack.positions()[0][axis]) * 1e4).round())
    };
    assert_eq!(step(las(0)), [100.0, 300.0, -200.0]);
    assert_eq!(step(Las { records: geo_keys(&[[3076, 9002]]), ..las(0) }), [30.0, 91.0, -61.0]);
    let records = geo_keys(&[[1024, 2]]);
    assert_eq!(
        step(Las { records, scale: 1e-7, offset: [25.0, 60.0, 0.0], ..las(0) }),
        [56.0, 0.0, -223.0]
    );
}

#[test]
fn colour_depth_comes_from_the_values() {
    for red in [255, 65535] {
        assert_eq!(values(&loaded(Las { red, ..las(2) }.bytes()), "Cd")[..3], [1.0, 0.0, 0.0]);
    }
    let blank = loaded(Las { red: 0, ..las(2) }.bytes());
    assert!(blank.point_attribute("Cd").is_none());
    assert_warns(&blank, "never coloured");
}

#[test]
fn extra_bytes_are_named_scaled_and_never_lost() {
    let mut descriptors = vec![0; 2 * 192];
    put(&mut descriptors, 2, b"\x04\x18height");
    put(&mut descriptors, 112, &0.5_f64.to_le_bytes());
    put(&mut descriptors, 136, &100.0_f64.to_le_bytes());
    put(&mut descriptors, 192 + 2, b"\x0b\x00pair");
    let records = vec![("LASF_Spec", 4, descriptors)];
    let pack =
        loaded(Las { count: 1, records, extra: vec![0xfe, 0xff, 3, 4, 9], ..las(6) }.bytes());
    let found = ["height", "pair", "extra_bytes"].map(|name| values(&pack, name));
    assert_eq!(found, [vec![99.0], vec![3.0, 4.0], vec![9.0]]);
}

#[test]
fn lies_and_truncations_are_refused() {
    for chunk_size in [None, Some(4), Some(4_000_000_000)] {
        let file = Las { chunk_size, ..las(1) }.bytes();
        let mut lying = file.clone();
        put(&mut lying, 107, &4_000_000_000_u32.to_le_bytes());
        assert_refused(try_load(lying), &["byte ", "the header declares"]);
        assert!((0..file.len()).all(|length| try_load(&file[..length]).is_err()));
    }
}

#[test]
fn a_coordinate_system_without_a_unit_is_doubted() {
    let read = |keys: &[[u16; 2]]| loaded(Las { records: geo_keys(keys), ..las(0) }.bytes());
    assert_warns(&read(&[[3072, 2263]]), "`--scale 0.3048`");
    for keys in [&[[3072, 2263], [3076, 9003]][..], &[[3072, 32633]]] {
        assert!(
            read(keys)
                .warnings()
                .iter()
                .all(|it| it.starts_with("10 point(s) are marked as withheld"))
        );
    }
    assert_warns(&read(&[]), "withheld");
}

#[test]
fn the_header_says_which_coordinate_system_and_which_count_hold() {
    let scale = |keys: &[[u16; 2]], wkt: &str, encoding: u8| {
        let records = [geo_keys(keys), vec![("LASF_Projection", 2112, wkt.into())]].concat();
        let mut file = Las { records, ..las(6) }.bytes();
        (file[6], file[107], file[247]) = (encoding, 10, 11);
        loaded(file).transform().scale
    };
    let (metres, feet) = (r#"PROJCS["a",UNIT["metre",1]]"#, [[3076, 9002], [4099, 9002]]);
    assert_eq!([16, 0].map(|bit| scale(&feet, metres, bit)), [[1.0; 3], [0.3048; 3]]);
    assert_eq!(scale(&[[3076, 9001], [4096, 6360]], "", 0), [1.0, 1.0, 1200.0 / 3937.0]);
}

#[test]
fn no_data_is_no_measurement() {
    let mut descriptor = vec![0; 192];
    put(&mut descriptor, 2, b"\x04\x01height");
    put(&mut descriptor, 40, &(-2_i64).to_le_bytes());
    let height = |low| {
        let records = vec![("LASF_Spec", 4, descriptor.clone())];
        values(&loaded(Las { records, extra: vec![low, 0xff], ..las(6) }.bytes()), "height")[0]
    };
    assert!(height(0xfe).is_nan() && height(0xfd) == -3.0);
}

#[test]
fn sixteen_bit_colour_leaves_with_a_copy_for_other_programs() {
    let (pack, folder) = (loaded(Las { red: 0xc801, ..las(2) }.bytes()), Folder::new());
    usva_ingest::PointTable::from_pack(&pack).write(&folder.path("a.ply")).unwrap();
    let file = std::fs::read(folder.path("a.ply")).unwrap();
    assert!(
        String::from_utf8_lossy(&file).contains("uchar blue\nend_header")
            && file.ends_with(&[0xc8, 0, 0])
    );
    assert_eq!(values(&loaded(&file), "Cd"), values(&pack, "Cd"));
}

#[test]
fn a_cut_in_the_last_extended_record_is_refused() {
    let mut file = las(6).bytes();
    let start = file.len();
    put(&mut file, 235, &(start as u64).to_le_bytes());
    file[243] = 1;
    file.resize(start + 60 + 8, 0);
    file[start + 20] = 8;
    assert_eq!(loaded(&file).point_count(), 10);
    assert_refused(try_load(&file[..file.len() - 1]), &["ends inside an extended"]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_file_gives_an_error_or_a_sound_pack(
        format in 0..11_usize,
        chunk_size in prop::option::of(Just(4)),
        at: prop::sample::Index,
        byte: u8,
    ) {
        let mut file = Las { chunk_size, ..las(format) }.bytes();
        *at.get_mut(&mut file) = byte;
        prop_assert!(try_load(file).map_or(true, |pack| pack.verify().is_ok()));
    }
}
