//! PlayCanvas's compressed splats: four bit-packed words each, within the ranges of their chunk.

use std::array::from_fn;
use std::f64::consts::SQRT_2;

use super::attributes::Attributes;
use super::body::Rows;
use super::header::Element;
use super::splats::{self, HARMONIC_0, floats};
use crate::error::quote;
use crate::formats::records::Records;
use crate::import::Batch;
use crate::numbers::Storage;
use crate::schema::Class;
use crate::{Error, Result};

const SPLATS_PER_CHUNK: u64 = 256;
const WORDS: [&str; 4] = ["packed_position", "packed_rotation", "packed_scale", "packed_color"];
/// A chunk has a `min_` and a `max_` of each. Older files have none for colour.
const RANGES: [&str; 9] = ["x", "y", "z", "scale_x", "scale_y", "scale_z", "r", "g", "b"];
const REQUIRED_RANGES: usize = 6;

pub(super) fn are_packed(vertices: &Element) -> bool {
    vertices.properties.iter().any(|property| property.name == WORDS[0])
}

#[derive(Default)]
pub(super) struct PackedSplats {
    chunks: Vec<[[f64; 2]; RANGES.len()]>,
    done: u64,
}

impl PackedSplats {
    pub(super) fn add_chunks(&mut self, element: &Element, rows: &Rows) -> Result<()> {
        let first = self.chunks.len();
        self.chunks.resize(first + rows.count, [[0.0, 1.0]; RANGES.len()]);
        for (range, name) in RANGES.iter().enumerate() {
            for (end, prefix) in ["min", "max"].iter().enumerate() {
                match numbers(element, rows, &format!("{prefix}_{name}")) {
                    Ok(values) => (self.chunks[first..].iter_mut().zip(values))
                        .for_each(|(chunk, value)| chunk[range][end] = value),
                    Err(missing) if range < REQUIRED_RANGES => return Err(missing),
                    Err(_) => {}
                }
            }
        }
        Ok(())
    }

    pub(super) fn unpack(&mut self, element: &Element, rows: &Rows) -> Result<Batch> {
        let (needed, found) = (element.count.div_ceil(SPLATS_PER_CHUNK), self.chunks.len());
        if needed > found as u64 {
            let cause = format!("these splats need {needed} chunks before them, but have {found}");
            return Err(Error::malformed(cause).at_line(element.line));
        }
        let [positions, rotations, scales, colours] =
            WORDS.map(|name| numbers(element, rows, name));
        let (positions, rotations, scales, colours) = (positions?, rotations?, scales?, colours?);
        let within = |row: usize, first_range: usize, shares: [f64; 3]| -> [f64; 3] {
            let chunk = &self.chunks[((self.done + row as u64) / SPLATS_PER_CHUNK) as usize];
            from_fn(|axis| {
                let [min, max] = chunk[first_range + axis];
                min + (max - min) * shares[axis]
            })
        };
        let each = || 0..rows.count;
        let position = |row: usize| within(row, 0, fields(positions[row], [11, 10, 11]));
        let scale = |row: usize| within(row, 3, fields(scales[row], [11, 10, 11]));
        let harmonic = |row: usize| {
            let [red, green, blue, _] = fields(colours[row], [8; 4]);
            within(row, 6, [red, green, blue]).map(|colour| (colour - 0.5) / HARMONIC_0)
        };
        let logit = |row: usize| -(fields(colours[row], [8; 4])[3].recip() - 1.0).ln();
        let mut columns = vec![
            floats("P", 3, each().flat_map(position)),
            floats("f_dc", 3, each().flat_map(harmonic)),
            // Fully clear and fully opaque have infinite logits.
            floats("opacity", 1, each().map(|row| logit(row).clamp(-40.0, 40.0))),
            floats("scale", 3, each().flat_map(scale)),
            floats("rot", 4, rotations.into_iter().flat_map(rotation)),
        ];
        splats::convert(&mut columns);
        self.done += rows.count as u64;
        Ok(Batch { class: Class::Point, count: rows.count, columns })
    }
}

fn numbers(element: &Element, rows: &Rows, name: &str) -> Result<Vec<f64>> {
    let at = element.properties.iter().position(|p| p.name == name && p.length.is_none());
    let at = at.ok_or_else(|| {
        let cause = format!("these compressed splats lack the property {}", quote(name));
        Error::new(cause, "Export them as uncompressed PLY").at_line(element.line)
    })?;
    let layout = Attributes::new(Class::Detail, element, &[]);
    let records = Records { bytes: &rows.records, size: layout.record_size() };
    Ok(Storage::F64.to_f64(&records.gather(&[layout.slot(at)], Storage::F64)))
}

/// A word's bit fields, highest first, each from 0 to 1.
fn fields<const N: usize>(word: f64, bits: [u32; N]) -> [f64; N] {
    let mut shift = u32::BITS;
    bits.map(|bits| {
        shift -= bits;
        let full = (1 << bits) - 1;
        f64::from((word as i64 as u32 >> shift) & full) / f64::from(full)
    })
}

/// Two bits say which component is the largest. It is left out, and follows from the other three.
fn rotation(word: f64) -> [f64; 4] {
    let [largest, others @ ..] = fields(word, [2, 10, 10, 10]);
    let [a, b, c] = others.map(|share| (share - 0.5) * SQRT_2);
    let mut components = [(1.0 - a * a - b * b - c * c).max(0.0).sqrt(), a, b, c];
    components[..=(largest * 3.0).round() as usize].rotate_left(1);
    components
}
