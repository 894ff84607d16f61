//! The text spelling of classic geometry. Brackets only group values, so they count as space.

use std::borrow::Cow;
use std::str::FromStr;

use super::{Counts, Kind, Primitive, Syntax, check_version, cut_short};
use crate::error::{Place, quote};
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"PGEOMETRY";

pub(super) struct Text<'a> {
    rest: &'a [u8],
    line: u64,
}

impl<'a> Text<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: &bytes[MAGIC.len()..], line: 1 }
    }

    fn word(&mut self) -> Result<Cow<'a, str>> {
        let is_space = |byte: &u8| byte.is_ascii_whitespace() || b"()[]".contains(byte);
        while let Some(byte) = self.rest.first().filter(|byte| is_space(byte)) {
            self.line += u64::from(*byte == b'\n');
            self.rest = &self.rest[1..];
        }
        if self.rest.first().ok_or_else(cut_short)? == &b'"' {
            return self.quoted().map(Cow::Owned);
        }
        let (word, rest) =
            self.rest.split_at(self.rest.iter().position(is_space).unwrap_or(self.rest.len()));
        self.rest = rest;
        Ok(String::from_utf8_lossy(word))
    }

    fn quoted(&mut self) -> Result<String> {
        self.rest = &self.rest[1..];
        let mut text = Vec::new();
        loop {
            match *self.rest.split_off_first().ok_or_else(cut_short)? {
                b'"' => return Ok(String::from_utf8_lossy(&text).into_owned()),
                b'\\' => text.extend(self.rest.split_off_first()),
                byte => text.push(byte),
            }
        }
    }

    fn number<T: FromStr>(&mut self) -> Result<T> {
        let word = self.word()?;
        word.parse()
            .map_err(|_| Error::malformed(format!("{} stands where a number should", quote(&word))))
    }

    fn named(&mut self, name: &str) -> Result<u32> {
        self.heading(name)?;
        self.number()
    }
}

impl Syntax for Text<'_> {
    fn counts(&mut self) -> Result<Counts> {
        check_version(self.word()?.trim_start_matches('V'))?;
        Ok(Counts {
            points: self.named("NPoints")?,
            primitives: self.named("NPrims")?,
            point_groups: self.named("NPointGroups")?,
            primitive_groups: self.named("NPrimGroups")?,
            attributes: [
                self.named("NPointAttrib")?,
                self.named("NVertexAttrib")?,
                self.named("NPrimAttrib")?,
                self.named("NAttrib")?,
            ],
        })
    }

    fn heading(&mut self, heading: &str) -> Result<()> {
        let word = self.word()?;
        (word == heading).then_some(()).ok_or_else(|| {
            Error::malformed(format!("{} stands where `{heading}` should", quote(&word)))
        })
    }

    fn string(&mut self) -> Result<String> {
        self.word().map(Cow::into_owned)
    }

    fn width_and_kind(&mut self) -> Result<(usize, Kind)> {
        let (width, word) = (self.number()?, self.word()?);
        // A hint may follow the type, as in `float:indexpair`.
        match word.split(':').next() {
            Some("float") => Ok((width, Kind::Float)),
            Some("int") => Ok((width, Kind::Integer)),
            Some("index") => Ok((width, Kind::Index)),
            Some("vector") => Ok((width, Kind::Vector)),
            _ => Err(Error::malformed(format!("{} is not a type of attribute", quote(&word)))),
        }
    }

    fn float(&mut self) -> Result<f32> {
        self.number()
    }

    fn integer(&mut self) -> Result<i32> {
        self.number()
    }

    fn primitive_run(&mut self) -> Result<(Primitive, u32)> {
        let (run, word) = match self.word()? {
            word if word == "Run" => (self.number()?, self.word()?),
            word => (1, word),
        };
        const OTHERS: [&str; 12] = [
            "NURBCurve",
            "BezierCurve",
            "Mesh",
            "NURBMesh",
            "BezierMesh",
            "Circle",
            "Sphere",
            "Tube",
            "MetaBall",
            "MetaSQuad",
            "PasteSurf",
            "Volume",
        ];
        match &*word {
            "Poly" => Ok((Primitive::Polygon, run)),
            "Part" => Ok((Primitive::Particles, run)),
            other if OTHERS.contains(&other) || other.starts_with("Tri") => {
                Ok((Primitive::Unknown(quote(other)), run))
            }
            other => {
                Err(Error::malformed(format!("{} stands where a primitive should", quote(other))))
            }
        }
    }

    fn is_closed(&mut self) -> Result<bool> {
        match &*self.word()? {
            "<" => Ok(true),
            ":" => Ok(false),
            other => Err(Error::malformed(format!(
                "{} stands where a polygon's `<` or `:` should",
                quote(other)
            ))),
        }
    }

    fn point_number(&mut self, _: u32) -> Result<u32> {
        self.number()
    }

    fn group(&mut self, elements: u32) -> Result<Option<(String, Vec<u8>)>> {
        let (name, is_ordered, count) = (self.string()?, self.word()? == "ordered", self.count()?);
        let mut members = Vec::new();
        while members.len() < count as usize {
            members.extend(self.word()?.bytes().map(|digit| digit.wrapping_sub(b'0')));
        }
        if members.len() != elements as usize || members.iter().any(|&member| member > 1) {
            return Err(Error::malformed(format!(
                "the group {} does not have a 0 or 1 for each element",
                quote(&name)
            )));
        }
        if is_ordered {
            (0..self.count()?).try_for_each(|_| self.word().map(drop))?;
        }
        Ok(Some((name, members)))
    }

    fn end(&mut self) -> Result<()> {
        self.heading("beginExtra")?;
        while self.word()? != "endExtra" {}
        Ok(())
    }

    fn place(&self) -> Place {
        Place::Line(self.line)
    }
}
