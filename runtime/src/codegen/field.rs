//! An attribute or a group of a file, of any class, as its points see it.

use std::borrow::Cow;

use usva_ingest::{Attribute, Class, Frame, Pack};

use crate::language::{Scalar, Type, name_code};

/// Where names clash, the first has the plain one.
const CLASSES: [(Class, &str); 4] = [
    (Class::Point, "file_"),
    (Class::Vertex, "vertex_"),
    (Class::Primitive, "prim_"),
    (Class::Detail, "detail_"),
];

#[derive(Debug, Clone)]
pub(crate) struct Field {
    name: String,
    class: Class,
    is_group: bool,
    /// Of an array: its first word and its length.
    pub ty: Type,
    /// Of an array, or of a tuple that no type holds.
    pub item: Option<Type>,
    /// How it changes between frames.
    pub is_blended: bool,
    pub turns: bool,
}

pub(crate) fn frames(pack: &Pack) -> impl Iterator<Item = Frame<'_>> {
    (0..pack.frame_count()).filter_map(|index| pack.frame(index))
}

impl Field {
    /// Each with what its name starts with if it is taken.
    pub(super) fn all(pack: &Pack) -> Vec<(Self, &'static str)> {
        let (mut fields, Some(frame)) = (Vec::new(), pack.frame(0)) else { return Vec::new() };
        for (class, prefix) in CLASSES {
            fields.extend(frame.attributes(class).map(|it| (Self::of(it, class), prefix)));
            let group = |(name, _): (&str, _)| Self {
                name: name.to_owned(),
                class,
                is_group: true,
                ty: Type::BOOL,
                item: None,
                is_blended: false,
                turns: false,
            };
            fields.extend(frame.groups(class).map(|it| (group(it), prefix)));
        }
        fields
    }

    fn of(stored: Attribute, class: Class) -> Self {
        let scalar = if stored.is_integer() { Scalar::I32 } else { Scalar::F32 };
        let tuple = Type { scalar, width: stored.width() as u32 };
        let has_type = tuple.width <= 4 || tuple.matrix_side().is_some();
        let item = if has_type { tuple } else { Type { scalar, width: 1 } };
        let item = Some(item).filter(|_| stored.is_array() || !has_type);
        Self {
            name: stored.name().to_owned(),
            class,
            is_group: false,
            ty: item.map_or(tuple, |_| Type { scalar: Scalar::U32, width: 2 }),
            item,
            is_blended: stored.is_blended() && item.is_none(),
            turns: stored.is_blended() && stored.turns(),
        }
    }

    /// As expressions spell it.
    pub(super) fn spelling(&self) -> String {
        let spell = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let prefix = if self.is_group { "group_" } else { "" };
        prefix.chars().chain(self.name.chars().map(spell)).collect()
    }

    /// Whether the points get it from their vertices, their primitives or the whole.
    pub(super) fn is_promoted(&self) -> bool {
        self.class != Class::Point
    }

    /// All that it can be, if it is a string.
    pub(super) fn strings<'a>(&self, pack: &'a Pack) -> Option<Vec<&'a str>> {
        let stored = self.stored(pack.frame(0)?).filter(Attribute::is_string)?;
        Some((0..).map_while(|index| stored.string(index)).collect())
    }

    /// Its words for each point of each frame, as a `scalar`. Arrays go to the end of `items`.
    pub fn words<'a>(
        &self,
        pack: &'a Pack,
        scalar: Scalar,
        items: &mut Vec<u32>,
    ) -> Cow<'a, [u32]> {
        let codes: Option<Vec<_>> =
            self.strings(pack).map(|it| it.into_iter().map(name_code).collect());
        let mut all = Cow::Borrowed(&[][..]);
        for frame in frames(pack) {
            let words =
                self.promote(frame, self.of_elements(frame, scalar, codes.as_deref(), items));
            if all.is_empty() { all = words } else { all.to_mut().extend(&*words) }
        }
        all
    }

    fn stored<'a>(&self, frame: Frame<'a>) -> Option<Attribute<'a>> {
        frame.attribute(self.class, &self.name).filter(|_| !self.is_group)
    }

    fn of_elements<'a>(
        &self,
        frame: Frame<'a>,
        scalar: Scalar,
        codes: Option<&[u32]>,
        items: &mut Vec<u32>,
    ) -> Cow<'a, [u32]> {
        let Some(stored) = self.stored(frame) else {
            let members = frame.groups(self.class).filter(|(name, _)| *name == self.name);
            return members.flat_map(|(_, members)| members).map(|it| u32::from(*it)).collect();
        };
        let read = |elements| match (self.item.map_or(scalar, |item| item.scalar), codes) {
            (Scalar::F32, _) => as_words(stored.to_f32(elements)),
            (_, None) => as_words(stored.to_i32(elements)),
            (_, Some(codes)) => {
                let code = |index: &i32| codes.get(*index as usize).copied().unwrap_or(0);
                stored.to_i32(elements).iter().map(code).collect()
            }
        };
        let elements = 0..frame.count(self.class);
        let Some(item) = self.item else { return read(elements) };
        let store = |element: usize| {
            let (first, words) = (items.len() as u32, read(element..element + 1));
            items.extend(&*words);
            [first, words.len() as u32 / item.width]
        };
        elements.flat_map(store).collect()
    }

    /// A point has the value of its first vertex or primitive, and is in every group that any is in.
    fn promote<'a>(&self, frame: Frame, words: Cow<'a, [u32]>) -> Cow<'a, [u32]> {
        let (points, width) = (frame.count(Class::Point), self.ty.width as usize);
        let vertices = frame.vertices().map(|(primitive, point)| (primitive, point as usize));
        let pairs: Vec<_> = match self.class {
            Class::Point => return words,
            Class::Vertex => vertices.map(|(_, point)| point).enumerate().collect(),
            Class::Primitive => vertices.collect(),
            _ => (0..points).map(|point| (0, point)).collect(),
        };
        let mut promoted = vec![0; points * width];
        for (element, point) in pairs.into_iter().rev().filter(|(_, point)| *point < points) {
            let value = words.get(element * width..(element + 1) * width);
            if let Some(value) = value.filter(|value| !self.is_group || value[0] != 0) {
                promoted[point * width..][..width].copy_from_slice(value);
            }
        }
        promoted.into()
    }
}

fn as_words<T: bytemuck::Pod>(values: Cow<[T]>) -> Cow<[u32]> {
    match values {
        Cow::Borrowed(values) => Cow::Borrowed(bytemuck::cast_slice(values)),
        Cow::Owned(values) => Cow::Owned(bytemuck::cast_vec(values)),
    }
}
