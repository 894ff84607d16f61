//! The number types that columns store, and conversions between them.

#![expect(clippy::unnecessary_cast, reason = "`with_type!` casts every type, the target included")]

use std::sync::LazyLock;

use bytemuck::cast_slice;
use serde::{Deserialize, Serialize};

use crate::bytes::Bytes;
use crate::schema::{Encoding, Schema};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Storage {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

/// Evaluates `$body` with `$T` as the Rust type of `$storage`.
macro_rules! with_type {
    ($storage:expr, $T:ident => $body:expr) => {
        with_type!($storage, $T => $body;
            U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64)
    };
    ($storage:expr, $T:ident => $body:expr; $($variant:ident $type:ty),*) => {
        match $storage {
            $(Storage::$variant => {
                type $T = $type;
                $body
            })*
        }
    };
}

impl Storage {
    pub(crate) fn size(self) -> usize {
        with_type!(self, T => size_of::<T>())
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(crate) fn holds_integer(self, value: i128) -> bool {
        with_type!(self, T => value as T as i128 == value)
    }

    /// The smallest type that holds the values of both, or `F64` if none does.
    pub(crate) fn common(self, other: Self) -> Self {
        use Storage::*;
        let range = |storage| with_type!(storage, T => [T::MIN as i128, T::MAX as i128]);
        let holds = |wide: Self, narrow: Self| match (wide.is_float(), narrow.is_float()) {
            (true, _) => wide == narrow || wide.size() > narrow.size(),
            (false, true) => false,
            (false, false) => range(narrow).iter().all(|&end| wide.holds_integer(end)),
        };
        [U8, I8, U16, I16, U32, I32, U64, I64, F32]
            .into_iter()
            .find(|&wide| holds(wide, self) && holds(wide, other))
            .unwrap_or(F64)
    }

    /// The value that stands for 1 under the `Unorm` and `Srgb` encodings.
    pub(crate) fn full_scale(self) -> f64 {
        with_type!(self, T => T::MAX as f64)
    }

    /// Converts as `as` does: floats round to the nearest float, and saturate into integers.
    pub(crate) fn convert(self, bytes: &[u8], target: Self) -> Bytes {
        with_type!(self, S => with_type!(target, T => cast(bytes, |v: S| v as T)))
    }

    pub(crate) fn to_f64(self, bytes: &[u8]) -> Vec<f64> {
        with_type!(self, T => cast_slice::<u8, T>(bytes).iter().map(|&v| v as f64).collect())
    }

    /// The one number at the start of `bytes`, which need not be aligned.
    pub(crate) fn read_integer(self, bytes: &[u8]) -> i128 {
        with_type!(self, T => bytemuck::pod_read_unaligned::<T>(&bytes[..size_of::<T>()]) as i128)
    }

    pub(crate) fn write_integer(self, value: i128, out: &mut Bytes) {
        with_type!(self, T => out.extend(&[value as T]));
    }

    pub(crate) fn write_float(self, value: f64, out: &mut Bytes) {
        with_type!(self, T => out.extend(&[value as T]));
    }
}

fn cast<S: bytemuck::Pod, T: bytemuck::Pod>(bytes: &[u8], convert: impl Fn(S) -> T) -> Bytes {
    let source: &[S] = cast_slice(bytes);
    let mut out = Bytes::zeroed(source.len() * size_of::<T>());
    for (to, &from) in bytemuck::cast_slice_mut(&mut out).iter_mut().zip(source) {
        *to = convert(from);
    }
    out
}

/// The values that `bytes` of a column stand for. Colours come out linear.
pub(crate) fn decode(schema: &Schema, bytes: &[u8]) -> Vec<f32> {
    static SRGB_BYTES: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));

    if (schema.encoding, schema.storage) == (Encoding::Srgb, Storage::U8) {
        let table = &*SRGB_BYTES;
        return bytes.iter().map(|&byte| table[usize::from(byte)]).collect();
    }
    let mut values: Vec<f32> = with_type!(schema.storage, T => cast_slice::<u8, T>(bytes).iter().map(|&v| v as f32).collect());
    let one = schema.storage.full_scale() as f32;
    match schema.encoding {
        Encoding::Unorm => values.iter_mut().for_each(|value| *value /= one),
        Encoding::Srgb => values.iter_mut().for_each(|value| *value = srgb_to_linear(*value / one)),
        Encoding::Plain | Encoding::String => {}
    }
    values
}

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

#[cfg(test)]
mod tests {
    use super::Storage::*;

    #[test]
    fn the_common_type_loses_nothing() {
        assert_eq!(U8.common(U8), U8);
        assert_eq!(U8.common(I8), I16);
        assert_eq!(U32.common(I32), I64);
        assert_eq!(U16.common(F32), F32);
        assert_eq!(I32.common(F32), F64);
        assert_eq!(U64.common(U8), U64);
    }
}
