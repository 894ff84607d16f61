//! The character sets that text is saved in.

/// What Windows-1252 has in place of Latin-1's control characters 0x80 to 0x9f.
const WINDOWS_1252: &str = "€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Charset {
    /// UTF-8, or Windows-1252 on lines that are not valid UTF-8.
    Bytes,
    Utf16 {
        is_big_endian: bool,
    },
}

impl Charset {
    /// `None` if `head` is not text.
    pub(crate) fn detect(head: &[u8]) -> Option<Self> {
        let is_control = |byte: &&u8| **byte < 0x1a && !byte.is_ascii_whitespace();
        match *head {
            [0xff, 0xfe, 0, 0, ..] => None,
            [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => {
                Some(Self::Utf16 { is_big_endian: false })
            }
            [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => {
                Some(Self::Utf16 { is_big_endian: true })
            }
            // A stray one may be inside a string. Binary data has one in nine, or far more.
            _ => (head.iter().filter(is_control).count() <= head.len() / 32).then_some(Self::Bytes),
        }
    }
}

pub(crate) fn from_windows(&byte: &u8) -> char {
    let special = byte.checked_sub(0x80).and_then(|index| WINDOWS_1252.chars().nth(index.into()));
    special.unwrap_or(char::from(byte))
}

/// A whole file, with every line ending in LF. `None` if it is not text.
pub(super) fn decode(bytes: &[u8]) -> Option<String> {
    let text = match Charset::detect(bytes)? {
        Charset::Bytes => String::from_utf8(bytes.to_vec())
            .unwrap_or_else(|_| bytes.iter().map(from_windows).collect()),
        Charset::Utf16 { is_big_endian } => {
            let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
            let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
            String::from_utf16_lossy(&units)
        }
    };
    Some(text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{feff}', '\x1a'], ""))
}
