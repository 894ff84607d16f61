//! Houdini's binary JSON, in either byte order.

use std::collections::HashMap;
use std::rc::Rc;

use half::f16;

use super::budget::Budget;
use super::tree::{ListBuilder, MAX_DEPTH, Pool, Value};
use super::{Input, cut_short};
use crate::bytes::{Bytes, array_at};
use crate::numbers::Storage;
use crate::{Error, Result};

const LITTLE_ENDIAN: &[u8] = b"\x7fNSJb";
const BIG_ENDIAN: &[u8] = b"\x7fbJSN";

const NULL: u8 = 0x00;
const BOOL: u8 = 0x10;
const F16: u8 = 0x18;
const F32: u8 = 0x19;
const F64: u8 = 0x1a;
const USE_STRING: u8 = 0x26;
const STRING: u8 = 0x27;
const DEFINE_STRING: u8 = 0x2b;
const FORGET_STRING: u8 = 0x2d;
const FALSE: u8 = 0x30;
const TRUE: u8 = 0x31;
const UNIFORM_ARRAY: u8 = 0x40;

fn storage_of(token: u8) -> Option<Storage> {
    Some(match token {
        0x11 => Storage::I8,
        0x12 => Storage::I16,
        0x13 => Storage::I32,
        0x14 => Storage::I64,
        0x21 => Storage::U8,
        0x22 => Storage::U16,
        F32 => Storage::F32,
        F64 => Storage::F64,
        _ => return None,
    })
}

pub(super) fn recognises(head: &[u8]) -> bool {
    head.starts_with(LITTLE_ENDIAN) || head.starts_with(BIG_ENDIAN)
}

pub(super) fn parse(bytes: &[u8], input: &Input, budget: &mut Budget) -> Result<Value> {
    let (at, is_big_endian) = (LITTLE_ENDIAN.len(), bytes.starts_with(BIG_ENDIAN));
    let mut parser = Parser { bytes, at, is_big_endian, strings: HashMap::new(), input, budget };
    let token = parser.token()?;
    parser.value(token, 0)
}

struct Parser<'a> {
    bytes: &'a [u8],
    at: usize,
    is_big_endian: bool,
    strings: HashMap<u64, Rc<str>>,
    input: &'a Input,
    budget: &'a mut Budget,
}

impl<'a> Parser<'a> {
    /// About the byte that was read last.
    fn fault(&self, cause: &str) -> Error {
        Error::malformed(cause).at_byte(self.at as u64 - 1)
    }

    fn take(&mut self, count: u64, size: usize) -> Result<&'a [u8]> {
        let len = usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(size);
        let bytes = self.bytes[self.at..].get(..len).ok_or_else(|| cut_short(self.input))?;
        self.at += len;
        Ok(bytes)
    }

    /// One number of up to eight bytes, as little-endian with zeros above it.
    fn scalar(&mut self, size: usize) -> Result<[u8; 8]> {
        let mut bytes = [0; 8];
        bytes[..size].copy_from_slice(self.take(1, size)?);
        if self.is_big_endian {
            bytes[..size].reverse();
        }
        Ok(bytes)
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1, 1)?[0])
    }

    fn length(&mut self) -> Result<u64> {
        match self.byte()? {
            short @ ..=0xf0 => Ok(short.into()),
            marker @ (0xf2 | 0xf4 | 0xf8) => {
                self.scalar(usize::from(marker & 0x0f)).map(u64::from_le_bytes)
            }
            other => Err(self.fault(&format!("{other:#04x} does not start a length"))),
        }
    }

    fn string(&mut self) -> Result<Rc<str>> {
        let len = self.length()?;
        Ok(String::from_utf8_lossy(self.take(len, 1)?).into())
    }

    /// The next token that is more than a change to the table of strings.
    fn token(&mut self) -> Result<u8> {
        loop {
            match self.byte()? {
                DEFINE_STRING => {
                    let (id, string) = (self.length()?, self.string()?);
                    self.strings.insert(id, string);
                }
                FORGET_STRING => {
                    let id = self.length()?;
                    self.strings.remove(&id);
                }
                token => return Ok(token),
            }
        }
    }

    fn value(&mut self, token: u8, depth: usize) -> Result<Value> {
        match token {
            b'[' | b'{' if depth == MAX_DEPTH => {
                Err(self.fault(&format!("lists are nested more than {MAX_DEPTH} deep")))
            }
            b'[' => {
                let mut list = ListBuilder::default();
                while let Some(item) = self.item(b']', depth)? {
                    list.push(item, self.budget)?;
                }
                Ok(list.finish())
            }
            b'{' => {
                let mut items = Vec::new();
                while let Some(item) = self.item(b'}', depth)? {
                    self.budget.spend_nodes(1)?;
                    items.push(item);
                }
                if !items.len().is_multiple_of(2) {
                    return Err(self.fault("a map ends between a key and its value"));
                }
                Ok(Value::Map(items.into()))
            }
            UNIFORM_ARRAY => self.uniform_array(),
            _ => self.simple_value(token),
        }
    }

    /// The next item of a list or a map, unless `closer` comes first.
    fn item(&mut self, closer: u8, depth: usize) -> Result<Option<Value>> {
        match self.token()? {
            token if token == closer => Ok(None),
            token => self.value(token, depth + 1).map(Some),
        }
    }

    fn simple_value(&mut self, token: u8) -> Result<Value> {
        Ok(match token {
            NULL => Value::Null,
            FALSE | TRUE => Value::Bool(token == TRUE),
            BOOL => Value::Bool(self.byte()? != 0),
            F16 => Value::Real(f16::from_le_bytes(array_at(&self.scalar(2)?, 0)).into()),
            F32 => Value::Real(f32::from_le_bytes(array_at(&self.scalar(4)?, 0)).into()),
            F64 => Value::Real(f64::from_le_bytes(self.scalar(8)?)),
            STRING => Value::Text(self.string()?),
            USE_STRING => {
                let id = self.length()?;
                let undefined = || self.fault(&format!("string {id} is used but is not defined"));
                let string = self.strings.get(&id).ok_or_else(undefined)?.clone();
                self.budget.spend(string.len(), 1)?;
                Value::Text(string)
            }
            _ => {
                let unknown = || self.fault(&format!("{token:#04x} does not start a value"));
                let storage = storage_of(token).ok_or_else(unknown)?;
                Value::Integer(storage.read_integer(&self.scalar(storage.size())?) as i64)
            }
        })
    }

    fn uniform_array(&mut self) -> Result<Value> {
        let (element, count) = (self.byte()?, self.length()?);
        let pool = match (element, storage_of(element)) {
            (_, Some(storage)) => Pool::new(storage, self.packed(count, storage.size())?),
            (F16, _) => {
                let halves = self.packed(count, 2)?;
                let widen = |half: &[u8; 2]| f16::from_le_bytes(*half).to_f32();
                let floats: Vec<f32> = halves.as_chunks().0.iter().map(widen).collect();
                Pool::new(Storage::F32, Bytes::copy_of(&floats))
            }
            (BOOL, _) => {
                let words = self.packed(count.div_ceil(32), 4)?;
                let mut bytes = Bytes::zeroed(count as usize);
                for (at, byte) in bytes.iter_mut().enumerate() {
                    *byte = (words[at / 8] >> (at % 8)) & 1;
                }
                Pool { storage: Storage::U8, bytes, is_bool: true }
            }
            (STRING | USE_STRING, _) => {
                // It grows as strings arrive, because the count is only a claim.
                let mut list = ListBuilder::default();
                for _ in 0..count {
                    list.push(self.simple_value(element)?, self.budget)?;
                }
                return Ok(list.finish());
            }
            _ => return Err(self.fault(&format!("{element:#04x} is not a type of array element"))),
        };
        Ok(Value::Numbers(Box::new(pool)))
    }

    /// Numbers that lie back to back, made aligned and little-endian.
    fn packed(&mut self, count: u64, size: usize) -> Result<Bytes> {
        let mut bytes = Bytes::copy_of(self.take(count, size)?);
        if self.is_big_endian {
            bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        Ok(bytes)
    }
}
