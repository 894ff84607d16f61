//! The binary spelling of classic geometry. It is big-endian.

use super::{Counts, Kind, Primitive, Syntax, check_version, cut_short};
use crate::error::Place;
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"BgeoV";
const POLYGON: i32 = 1;
const PARTICLES: i32 = 0x8000;
const RUN: i32 = -1;

pub(super) struct Binary<'a> {
    rest: &'a [u8],
    len: usize,
}

impl<'a> Binary<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: &bytes[MAGIC.len()..], len: bytes.len() }
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or_else(cut_short)?;
        self.rest = rest;
        Ok(*taken)
    }

    fn short(&mut self) -> Result<u16> {
        self.take().map(u16::from_be_bytes)
    }
}

impl Syntax for Binary<'_> {
    fn counts(&mut self) -> Result<Counts> {
        check_version(&self.integer()?.to_string())?;
        let mut count = || self.take().map(u32::from_be_bytes);
        let counts = Counts {
            points: count()?,
            primitives: count()?,
            point_groups: count()?,
            primitive_groups: count()?,
            attributes: [count()?, count()?, count()?, count()?],
        };
        if u64::from(counts.points) * 16 > self.rest.len() as u64 {
            return Err(Error::truncated(format!(
                "the header claims {} points, more than the file can hold",
                counts.points
            )));
        }
        Ok(counts)
    }

    fn heading(&mut self, _: &str) -> Result<()> {
        Ok(())
    }

    fn string(&mut self) -> Result<String> {
        let len = self.short()?.into();
        Ok(String::from_utf8_lossy(self.rest.split_off(..len).ok_or_else(cut_short)?).into_owned())
    }

    fn width_and_kind(&mut self) -> Result<(usize, Kind)> {
        let width = self.short()?.into();
        // The upper half holds hints that do not change the storage.
        match self.integer()? & 0xffff {
            0 => Ok((width, Kind::Float)),
            1 => Ok((width, Kind::Integer)),
            4 => Ok((width, Kind::Index)),
            5 => Ok((width, Kind::Vector)),
            other => Err(Error::malformed(format!("{other} is not a type of attribute"))),
        }
    }

    fn float(&mut self) -> Result<f32> {
        self.take().map(f32::from_be_bytes)
    }

    fn integer(&mut self) -> Result<i32> {
        self.take().map(i32::from_be_bytes)
    }

    fn primitive_run(&mut self) -> Result<(Primitive, u32)> {
        let (run, key) = match self.integer()? {
            RUN => (self.short()?.into(), self.integer()?),
            key => (1, key),
        };
        let primitive = match key {
            POLYGON => Primitive::Polygon,
            PARTICLES => Primitive::Particles,
            _ => Primitive::Unknown(format!("{key:#x}")),
        };
        Ok((primitive, run))
    }

    fn is_closed(&mut self) -> Result<bool> {
        Ok(!matches!(self.take()?, [0 | b':']))
    }

    fn point_number(&mut self, points: u32) -> Result<u32> {
        if points > u16::MAX.into() { self.count() } else { self.short().map(u32::from) }
    }

    fn group(&mut self, _: u32) -> Result<Option<(String, Vec<u8>)>> {
        Ok(None)
    }

    fn end(&mut self) -> Result<()> {
        let is_closed = self.rest.len() >= 2 && self.rest.ends_with(&[0xff]);
        is_closed.then_some(()).ok_or_else(|| Error::truncated("the file lacks its closing mark"))
    }

    fn place(&self) -> Place {
        Place::Byte((self.len - self.rest.len()) as u64)
    }
}
