//! gzip and Houdini's `.sc` container, around a plain table.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use proptest::prelude::*;

use crate::support::*;

const LZ4: u8 = 1 << 5;
const ZLIB: u8 = 3 << 5;
const BYTE_SHUFFLE: u8 = 0x01;
const STORED: u8 = 0x02;
const BIT_SHUFFLE: u8 = 0x04;
const UNSPLIT: u8 = 0x10;

fn table(rows: usize) -> Vec<u8> {
    let row = |row: usize| format!("{row},{},0\n", row * row % 7);
    format!("x,y,z\n{}", (0..rows).map(row).collect::<String>()).into_bytes()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn shuffle(block: &[u8], flags: u8, size: usize) -> Vec<u8> {
    let (count, mut out) = (block.len() / size, block.to_vec());
    if flags & BYTE_SHUFFLE != 0 {
        (0..count * size).for_each(|at| out[at % size * count + at / size] = block[at]);
    } else if flags & BIT_SHUFFLE != 0 && count.is_multiple_of(8) {
        out[..count * size].fill(0);
        for from in 0..count * size * 8 {
            let to = from % (size * 8) * count + from / (size * 8);
            out[to / 8] |= ((block[from / 8] >> (from % 8)) & 1) << (to % 8);
        }
    }
    out
}

fn compress(stream: &[u8], flags: u8) -> Vec<u8> {
    let packed = if flags & ZLIB == ZLIB {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(stream).unwrap();
        encoder.finish().unwrap()
    } else {
        lz4_flex::block::compress(stream)
    };
    if packed.len() < stream.len() { packed } else { stream.to_vec() }
}

fn chunk(bytes: &[u8], flags: u8, size: usize, block_len: usize) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let (mut offsets, mut streams) = (Vec::new(), Vec::new());
    for block in bytes.chunks(block_len) {
        offsets.extend(word(16 + 4 * bytes.len().div_ceil(block_len) + streams.len()));
        let is_split = flags & UNSPLIT == 0 && block.len() == block_len && block_len / size >= 128;
        let stream_len = if is_split { block_len / size } else { block.len() };
        for stream in shuffle(block, flags, size).chunks(stream_len) {
            let packed = compress(stream, flags);
            streams.extend(word(packed.len()).into_iter().chain(packed));
        }
    }
    let body = if flags & STORED != 0 { bytes.to_vec() } else { [offsets, streams].concat() };
    let header =
        [[2, 1, flags, size as u8], word(bytes.len()), word(block_len), word(16 + body.len())];
    [header.concat(), body].concat()
}

fn sc(bytes: &[u8], flags: u8, size: usize, block_len: usize) -> Vec<u8> {
    const CHUNK_LEN: usize = 2500;
    let (mut chunks, mut index) = (Vec::new(), Vec::new());
    for piece in bytes.chunks(CHUNK_LEN) {
        index.extend((!chunks.is_empty()).then_some(chunks.len()));
        chunks.extend(chunk(piece, flags, size, block_len));
    }
    index.extend([CHUNK_LEN, (bytes.len() - 1) % CHUNK_LEN + 1]);
    index.push(8 * index.len());
    let index: Vec<u8> = index.iter().flat_map(|&entry| (entry as u64).to_be_bytes()).collect();
    [b"scf1\0\0\0\0\0\0\0\0", &chunks[..], &index, b"1fcs"].concat()
}

fn as_houdini_does(bytes: &[u8]) -> Vec<u8> {
    sc(bytes, LZ4 | BYTE_SHUFFLE, 4, 512)
}

#[track_caller]
fn assert_holds(packed: &[u8], table: &[u8]) {
    assert_eq!(contents(&loaded(packed), &[]), contents(&loaded(table), &[]));
}

#[test]
fn containers_nest_and_gzip_members_join() {
    let table = table(50);
    assert_holds(&gzip(&as_houdini_does(&gzip(&table))), &table);
    assert_holds(&[gzip(&table[..99]), gzip(&table[99..]), vec![0; 512]].concat(), &table);
    let deep = (0..5).fold(table, |bytes, _| gzip(&bytes));
    assert_refused(try_load(deep), &["more than 4 times"]);
}

#[test]
fn every_truncation_is_refused() {
    for bytes in [gzip(&table(90)), as_houdini_does(&table(90))] {
        for cut in 4..bytes.len() {
            assert_refused(try_load(&bytes[..cut]), &[&format!("byte {cut}"), "cut short"]);
        }
    }
}

#[test]
fn chunks_that_lie_are_refused() {
    let changed = |at: usize, bytes: &[u8]| {
        let mut file = sc(&b"1,2,3\n".repeat(60), LZ4, 4, 512);
        file[12 + at..][..bytes.len()].copy_from_slice(bytes);
        try_load(file)
    };
    assert_refused(changed(4, &100u32.to_le_bytes()), &["byte 12", "stated size of 100"]);
    assert_refused(changed(4, &400u32.to_le_bytes()), &["stated size of 400"]);
    assert_refused(changed(4, &[0xff; 4]), &["unpack to 4294967295"]);
    assert_refused(changed(8, &[0; 4]), &["block size of 0"]);
    assert_refused(changed(12, &[0; 4]), &["0 bytes long"]);
    assert_refused(changed(2, &[4 << 5]), &["Zstd", ".bgeo.sc"]);
}

#[test]
fn bombs_damage_and_emptiness_are_refused() {
    assert_refused(try_load(gzip(&gzip(&[b' '; 1 << 20]).repeat(4096))), &["times its size"]);
    let nulls = [b"\x7fNSJb[", &vec![0; 1 << 20][..], b"]"].concat();
    assert_refused(try_load(gzip(&nulls)), &["more items than"]);
    assert_refused(try_load(gzip(b"")), &["empty once it is unpacked"]);
    let mut damaged = gzip(&table(9));
    *damaged.iter_mut().nth_back(5).unwrap() ^= 1;
    assert_refused(try_load(damaged), &["gzip stream", "damaged"]);
}

#[test]
fn a_place_inside_a_container_says_so() {
    assert_refused(
        try_load(gzip(&as_houdini_does(&table(9))[..30])),
        &["byte 30", "unpacked data"],
    );
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn blosc_round_trips(
        rows in 1..700usize,
        codec in prop::sample::select(&[LZ4, ZLIB, LZ4 | UNSPLIT, STORED]),
        shuffle in prop::sample::select(&[0, BYTE_SHUFFLE, BIT_SHUFFLE]),
        size in 1..9usize,
        elements in prop::sample::select(&[5, 64, 128, 203]),
    ) {
        assert_holds(&sc(&table(rows), codec | shuffle, size, size * elements), &table(rows));
    }

    #[test]
    fn damage_gives_an_error_or_a_sound_pack(at: prop::sample::Index, byte: u8) {
        let mut bytes = as_houdini_does(&table(90));
        *at.get_mut(&mut bytes) = byte;
        prop_assert!(try_load(bytes).map_or(true, |pack| pack.verify().is_ok()));
    }
}
