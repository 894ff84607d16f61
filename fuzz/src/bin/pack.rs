//! Packs whose checksums are right, so that only their other checks stand in the way.
#![no_main]

use serde_json::Value;
use usva_ingest::Pack;
use usva_runtime::Effect;

const HEADER: usize = 256;
/// An unused byte of the header, which picks an effect to load the pack into. That is slow.
const CHOICE_AT: usize = 32;
const EFFECTS: [&str; 4] = [
    "usva 1; points p { from x }; tubes p",
    "usva 1; points p { emit burst=9 }; meshes p mesh=\"x.obj\"",
    "usva 1; character c from=x; points p { scatter c count=9 }",
    "usva 1; field f voxel=0.2 { from x }; points p { emit burst=9; update { collide-field f } }",
];

fn reseal(bytes: &[u8]) -> Option<Vec<u8>> {
    let start = u64::from_le_bytes(*bytes.get(16..)?.first_chunk()?) as usize;
    let (body, table) = bytes.split_at_checked(start).filter(|_| start >= HEADER)?;
    let mut table: Value = serde_json::from_slice(table).ok()?;
    for column in table.get_mut("columns")?.as_array_mut()? {
        for section in column.get_mut("sections")?.as_array_mut()? {
            let [offset, length] = ["offset", "length"].map(|it| section[it].as_u64());
            let padded = (length? as usize).checked_next_multiple_of(HEADER)?;
            let covered = body.get(offset? as usize..)?.get(..padded)?;
            section["crc32"] = crc32fast::hash(covered).into();
        }
    }
    let table = table.to_string().into_bytes();
    let mut file = [body, &table].concat();
    file[12..16].copy_from_slice(&crc32fast::hash(&table).to_le_bytes());
    file[24..32].copy_from_slice(&(table.len() as u64).to_le_bytes());
    let checksum = crc32fast::hash(&file[..HEADER - 4]);
    file[HEADER - 4..HEADER].copy_from_slice(&checksum.to_le_bytes());
    Some(file)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(pack) = Pack::from_bytes(reseal(bytes).unwrap_or_else(|| bytes.to_vec())) else {
        return;
    };
    drop(pack.verify());
    usva_fuzz::read_all_of(&pack);
    if let Some(text) = EFFECTS.get(usize::from(bytes[CHOICE_AT]).wrapping_sub(1)) {
        drop(Effect::from_bytes("effect.kdl", text.as_bytes(), &pack));
    }
});
