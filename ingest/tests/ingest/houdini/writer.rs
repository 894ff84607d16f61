//! Writes Houdini documents: built as JSON values, and encoded in each way that the format allows.

use serde_json::{Value, json};

pub fn numeric(name: &str, storage: &str, size: usize, block: Value) -> Value {
    let mut values = json!(["size", size, "storage", storage]);
    values.as_array_mut().unwrap().extend(block.as_array().unwrap().clone());
    attribute("numeric", name, json!(["size", size, "storage", storage, "values", values]))
}

pub fn attribute(kind: &str, name: &str, body: Value) -> Value {
    json!([["scope", "public", "type", kind, "name", name, "options", {}], body])
}

pub fn position(tuples: Value) -> Value {
    numeric("P", "fpreal32", tuples[0].as_array().map_or(3, Vec::len), json!(["tuples", tuples]))
}

pub fn document(points: u64, attributes: Value) -> Value {
    let info = json!({"artist": "rembrandt", "hostname": "leiden"});
    json!({"pointcount": points, "info": info, "attributes": {"pointattributes": attributes}})
}

/// Each point is used by one vertex, in order.
pub fn with_primitives(tuples: Value, count: u64, primitives: Value) -> Value {
    let points = tuples.as_array().unwrap().len() as u64;
    let mut document = document(points, json!([position(tuples)]));
    document["vertexcount"] = json!(points);
    document["topology"] = json!(["pointref", ["indices", (0..points).collect::<Vec<_>>()]]);
    (document["primitivecount"], document["primitives"]) = (json!(count), primitives);
    document
}

/// The top level is a list of keys and values.
fn flatten(document: &Value) -> Value {
    let entries = document.as_object().unwrap().iter();
    entries.flat_map(|(key, value)| [json!(key), value.clone()]).collect()
}

pub fn text(document: &Value) -> Vec<u8> {
    serde_json::to_vec(&flatten(document)).unwrap()
}

pub fn binary(document: &Value, is_big_endian: bool, is_uniform: bool) -> Vec<u8> {
    let mut writer = Binary { bytes: vec![0x7f], strings: Vec::new(), is_big_endian, is_uniform };
    writer.number(b"NSJb");
    writer.value(&flatten(document));
    writer.bytes
}

pub fn encodings(document: &Value) -> [Vec<u8>; 4] {
    let binary = |is_big_endian, is_uniform| binary(document, is_big_endian, is_uniform);
    [text(document), binary(false, true), binary(true, true), binary(true, false)]
}

struct Binary {
    bytes: Vec<u8>,
    strings: Vec<String>,
    is_big_endian: bool,
    is_uniform: bool,
}

impl Binary {
    fn number(&mut self, little_endian: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend(little_endian);
        if self.is_big_endian {
            self.bytes[start..].reverse();
        }
    }

    fn length(&mut self, length: usize) {
        if length < 0xf1 && self.is_uniform {
            return self.bytes.push(length as u8);
        }
        let size = [2, 4, 8][length % 3];
        self.bytes.push(0xf0 + size);
        self.number(&(length as u64).to_le_bytes()[..size.into()]);
    }

    fn string(&mut self, string: &str) {
        if !self.is_uniform {
            self.bytes.push(0x27);
            self.length(string.len());
            return self.bytes.extend(string.as_bytes());
        }
        let known = self.strings.iter().position(|known| known == string);
        let id = known.unwrap_or(self.strings.len());
        if known.is_none() {
            self.strings.push(string.to_owned());
            self.bytes.push(0x2b);
            self.length(id);
            self.length(string.len());
            self.bytes.extend(string.as_bytes());
        }
        self.bytes.push(0x26);
        self.length(id);
    }

    /// The narrowest token that holds all of `numbers`.
    fn token_for(numbers: &[Value]) -> u8 {
        let token = |number: &Value| match (number.as_i64(), number.as_f64().unwrap()) {
            (Some(-0x80..0x80), _) => 0x11,
            (Some(-0x8000..0x8000), _) => 0x12,
            (Some(_), _) => 0x14,
            (None, real) if f64::from(real as f32) == real => 0x19,
            (None, _) => 0x1a,
        };
        numbers.iter().map(token).max().unwrap_or(0x11)
    }

    fn payload(&mut self, token: u8, number: &Value) {
        match token {
            0x19 => self.number(&(number.as_f64().unwrap() as f32).to_le_bytes()),
            0x1a => self.number(&number.as_f64().unwrap().to_le_bytes()),
            _ => self.number(&number.as_i64().unwrap().to_le_bytes()[..1 << (token - 0x11)]),
        }
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Null => self.bytes.push(0),
            Value::Bool(flag) => self.bytes.push(0x30 + u8::from(*flag)),
            Value::String(string) => self.string(string),
            Value::Number(_) => {
                let token = Self::token_for(std::slice::from_ref(value));
                self.bytes.push(token);
                self.payload(token, value);
            }
            Value::Array(items) if self.is_uniform && items.iter().all(Value::is_boolean) => {
                self.bytes.extend([0x40, 0x10]);
                self.length(items.len());
                for word in items.chunks(32) {
                    let bits =
                        word.iter().rev().fold(0, |bits, flag| bits * 2 + u32::from(*flag == true));
                    self.number(&bits.to_le_bytes());
                }
            }
            Value::Array(items) if self.is_uniform && items.iter().all(Value::is_number) => {
                let token = Self::token_for(items);
                self.bytes.extend([0x40, token]);
                self.length(items.len());
                items.iter().for_each(|item| self.payload(token, item));
            }
            Value::Array(items) => {
                self.bytes.push(b'[');
                items.iter().for_each(|item| self.value(item));
                self.bytes.push(b']');
            }
            Value::Object(entries) => {
                self.bytes.push(b'{');
                for (key, value) in entries {
                    self.string(key);
                    self.value(value);
                }
                self.bytes.push(b'}');
            }
        }
    }
}

/// A paged block, in which every page that can be constant is.
pub fn paged(tuples: &[Vec<i64>], packing: &[usize], page_len: usize) -> Value {
    let (mut data, mut flags) = (Vec::<i64>::new(), vec![Vec::new(); packing.len()]);
    for page in tuples.chunks(page_len) {
        let mut start = 0;
        for (flags, width) in flags.iter_mut().zip(packing) {
            let parts: Vec<&[i64]> =
                page.iter().map(|tuple| &tuple[start..start + width]).collect();
            let is_constant = parts.iter().all(|part| *part == parts[0]);
            data.extend(if is_constant { parts[0].to_vec() } else { parts.concat() });
            flags.push(is_constant);
            start += width;
        }
    }
    flags.iter_mut().filter(|flags| !flags.contains(&true)).for_each(Vec::clear);
    json!([
        "pagesize",
        page_len,
        "packing",
        packing,
        "constantpageflags",
        flags,
        "rawpagedata",
        data
    ])
}
