//! One value in a KDL file that the panel can change.

use std::ops::Range;

#[derive(Debug, Clone, PartialEq)]
pub struct Knob {
    pub section: Section,
    /// Its node, as in `sun 2`.
    pub group: String,
    pub name: String,
    pub doc: String,
    pub kind: Kind,
    /// As the file has it.
    pub value: Vec<f32>,
    /// The least and the most that each number may be.
    pub limits: [f32; 2],
    pub reach: Reach,
    pub(super) site: Site,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Section {
    Parameters,
    Medium,
    Lights,
    Picture,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Number,
    Whole,
    Flag,
    Color,
    /// Its value counts among these names.
    Choice(Vec<String>),
}

/// How a new value gets into the picture.
#[derive(Debug, Clone, PartialEq)]
pub enum Reach {
    Param(String),
    /// The stage is read again.
    Stage,
    Reload,
}

/// A new value replaces these bytes, which may be none, and stands between `before` and `after`.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Site {
    pub source: usize,
    pub bytes: Range<usize>,
    pub before: String,
    pub after: String,
}

impl Knob {
    pub fn id(&self) -> String {
        format!("{} {}", self.group, self.name)
    }

    pub fn param(&self) -> Option<&str> {
        match &self.reach {
            Reach::Param(name) => Some(name),
            Reach::Stage | Reach::Reload => None,
        }
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.id(), &self.value, &self.kind, self.limits)
            == (other.id(), &other.value, &other.kind, other.limits)
    }

    /// As a KDL value.
    pub(super) fn written(&self, value: &[f32]) -> String {
        let number = |number: &f32| match self.kind {
            Kind::Whole => number.to_string(),
            _ => format!("{number:?}"),
        };
        match (&self.kind, value) {
            (Kind::Choice(names), [row]) => format!("{:?}", names[*row as usize]),
            (Kind::Flag, [flag]) => format!("#{}", *flag != 0.0),
            (_, [only]) => number(only),
            _ => format!("\"{}\"", value.iter().map(number).collect::<Vec<_>>().join(", ")),
        }
    }
}

/// With each knob's value replaced.
pub(super) fn rewritten<'a>(text: &str, new: impl Iterator<Item = (&'a Knob, String)>) -> String {
    let mut new: Vec<_> = new.map(|(knob, value)| (&knob.site, value)).collect();
    new.sort_by_key(|(site, _)| site.bytes.start);
    let (mut result, mut copied) = (String::new(), 0);
    for (Site { bytes, before, after, .. }, value) in new {
        result.extend([&text[copied..bytes.start], before, &value, after]);
        copied = bytes.end;
    }
    result + &text[copied..]
}
