//! What the tests share.

use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};
use usva_ingest::{ImportOptions, Pack, Result, load};

/// A temporary folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn file_count(&self) -> usize {
        std::fs::read_dir(self.0.path()).unwrap().count()
    }
}

/// The file has no extension, so its content must tell its format.
pub fn try_load(bytes: impl AsRef<[u8]>) -> Result<Pack> {
    load(&Folder::new().write("input", bytes), &ImportOptions::default())
}

#[track_caller]
pub fn loaded(bytes: impl AsRef<[u8]>) -> Pack {
    try_load(bytes).map_err(|error| error.to_string()).unwrap()
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not in: {message}");
}

#[track_caller]
pub fn assert_warns(pack: &Pack, part: &str) {
    assert!(pack.warnings().iter().any(|each| each.contains(part)), "{:?}", pack.warnings());
}

#[track_caller]
pub fn values(pack: &Pack, name: &str) -> Vec<f64> {
    pack.point_attribute(name).expect(name).to_f64(0..pack.point_count())
}

pub fn source_positions(pack: &Pack) -> Vec<[f64; 3]> {
    pack.positions().iter().map(|p| pack.transform().to_source(p.map(f64::from))).collect()
}

/// Every point attribute but the skipped ones, in a form that compares NaN equal to itself.
pub fn contents(pack: &Pack, skipped: &[&str]) -> Vec<String> {
    let describe = |each: usva_ingest::Attribute| {
        let element = |i: usize| match each.is_string() {
            true => format!("{:?}", each.string(each.to_i32(i..i + 1)[0])),
            false => format!("{:?}", each.to_f32(i..i + 1)),
        };
        let elements: Vec<String> = (0..pack.point_count()).map(element).collect();
        format!("{} {}", each.name(), elements.join(" "))
    };
    pack.point_attributes().filter(|each| !skipped.contains(&each.name())).map(describe).collect()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn placed(up: Option<usva_ingest::Up>, scale: Option<f64>) -> ImportOptions {
    let mut options = ImportOptions::default();
    (options.up, options.scale) = (up, scale);
    options
}
