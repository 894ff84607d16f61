//! Effect files, changed a word or a line at a time so that most stay valid KDL.
#![no_main]

use std::error::Error;

use usva_runtime::{Effect, Resolver};

const ODD_WORDS: &[&str] = &[
    "0",
    "-1",
    "1e-30",
    "1e38",
    "1e999",
    "4294967295",
    "4294967296",
    "99999999999999999999",
    "#nan",
    "#inf",
    "#null",
    "#true",
    "\"\"",
    "\"é\"",
    "\"(\"",
    "\"}\"",
    "\"/*\"",
    "\"//\"",
    "\"a.b\"",
    "self",
    "p",
    "\"p.\"",
    "\"1, 2\"",
    "\"points.self(0).P\"",
    "\"#import x\"",
];

/// Every name is a small file of the kind that it sounds like.
struct Files;

impl Resolver for Files {
    fn bytes(&self, name: &str) -> Result<Vec<u8>, Box<dyn Error>> {
        Ok(match name.rsplit('.').next() {
            Some("kdl") => b"usva 1; import \"more.kdl\"; param shared 1.0".to_vec(),
            Some("csv") => b"name,x,y,z,time,color\na,0,0,0,0,#102030\nb,1,2,3,1,#ffffff".to_vec(),
            Some("glb") => include_bytes!("../../../samples/assets/fish-far.glb").to_vec(),
            Some("png") => include_bytes!("../../../samples/shapes/puff.png").to_vec(),
            _ => b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 4 2\nl 1 2 4\n".to_vec(),
        })
    }
}

fn mutate(text: &str, seed: u32) -> Option<String> {
    let mut state = u64::from(seed);
    let mut below = |count: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % count.max(1)
    };
    let (way, is_gap) = (below(6), |c: char| c.is_whitespace() || "=;{}".contains(c));
    let is_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let parts: Vec<&str> = match way {
        0 | 1 => text.split_inclusive('\n').collect(),
        2 | 3 => text.split(is_gap).filter(|it| !it.is_empty() && !it.contains('"')).collect(),
        _ => text.split(|c| !is_name(c)).filter(|it| !it.is_empty()).collect(),
    };
    let (old, other) = (*parts.get(below(parts.len()))?, parts[below(parts.len())]);
    let new = match way {
        0 => String::new(),
        1 => format!("{other}{old}"),
        2 | 3 => ODD_WORDS[below(ODD_WORDS.len())].to_owned(),
        _ => other.to_owned(),
    };
    let at = old.as_ptr().addr() - text.as_ptr().addr();
    Some([&text[..at], &new, &text[at + old.len()..]].concat())
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let text = str::from_utf8(&data[..size]).ok().filter(|_| !seed.is_multiple_of(3));
    match text.and_then(|text| mutate(text, seed)).filter(|text| text.len() <= most) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Effect::from_bytes("effect.kdl", bytes, &Files) {
        Ok(effect) => effect.warnings().iter().for_each(|it| drop(it.to_string())),
        Err(error) => drop(error.to_string()),
    }
});
