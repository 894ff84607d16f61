//! Any file that is imported. The seeds decide which format a run explores.
#![no_main]

use usva_ingest::sheet::Sheet;
use usva_ingest::{ImportOptions, Pack, load_bytes, vdb};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match load_bytes("input", bytes.to_vec(), &ImportOptions::default()) {
        Ok(pack) if !bytes.starts_with(b"\x89USVA") => {
            pack.verify().expect("an import is sound");
            Pack::from_bytes(pack.to_bytes().expect("it saves")).expect("it opens again");
            usva_fuzz::read_all_of(&pack);
        }
        other => drop(other.map_err(|error| error.to_string())),
    }
    if let Some(text) = Sheet::decode(bytes) {
        let places = match Sheet::parse(&text) {
            Ok(sheet) => sheet
                .rows
                .iter()
                .flatten()
                .chain(&sheet.titles)
                .map(|it| it.place.clone())
                .collect(),
            Err(fault) => vec![fault.place],
        };
        assert!(places.into_iter().all(|it| text.get(it).is_some()), "each place lies in the text");
    }
    for entry in vdb::list(bytes).unwrap_or_default() {
        drop(vdb::read(bytes, &entry.name).map(|grid| grid.active_bounds()));
    }
});
