//! Decides which attributes a system has, where each is stored, and generates their accessors.

use usva_ingest::Pack;

use super::code::{Code, member};
use crate::language::{Scalar, System, Type};
use crate::problem::{Problem, Span, suggest};

/// Attributes that every point has, with the value that it starts with if its file has none.
const BUILT_IN: [(&str, Type, &str); 8] = [
    ("P", Type::VEC3, "0.0"),
    ("v", Type::VEC3, "0.0"),
    ("pscale", Type::F32, "0.05"),
    ("density", Type::F32, "1.0"),
    ("Cd", Type::VEC3, "1.0"),
    ("anchor", Type::VEC3, "p.P"),
    ("id", Type::U32, "p.id"),
    ("instance", Type::U32, "p.instance"),
];
const READ_ONLY: [&str; 3] = ["anchor", "id", "instance"];

#[derive(Debug, Clone)]
pub(crate) struct Attribute {
    pub name: String,
    pub ty: Type,
    initial: &'static str,
    /// Whether the pack has it with this type.
    in_pack: bool,
    used: bool,
    written: bool,
}

/// The attributes that a system could use. Only those that it does use are stored.
#[derive(Debug)]
pub(crate) struct Layout {
    attributes: Vec<Attribute>,
    pack: Pack,
}

impl Layout {
    pub(super) fn new(system: &System, pack: &Pack, problems: &mut Vec<Problem>) -> Self {
        let attribute = |name: &str, ty, initial| Attribute {
            name: name.to_owned(),
            ty,
            initial,
            in_pack: false,
            used: false,
            written: false,
        };
        let mut attributes: Vec<_> =
            BUILT_IN.map(|(name, ty, initial)| attribute(name, ty, initial)).into();
        for stored in
            pack.point_attributes().filter(|stored| stored.width() <= 4 && !stored.is_array())
        {
            let scalar = if stored.is_integer() { Scalar::I32 } else { Scalar::F32 };
            let ty = Type { scalar, width: stored.width() as u32 };
            match attributes.iter_mut().find(|known| known.name == stored.name()) {
                Some(known) if known.name == "id" => known.in_pack = ty == Type::I32,
                Some(known) => {
                    known.in_pack =
                        known.ty.width == ty.width && !READ_ONLY.contains(&stored.name())
                }
                None => {
                    attributes.push(Attribute { in_pack: true, ..attribute(stored.name(), ty, "") })
                }
            }
        }
        for declared in &system.declared {
            if attributes.iter().any(|known| known.name == declared.name) {
                let remedy =
                    format!("Give it a value with `set {}=...` in a `spawn` block.", declared.name);
                problems.push(
                    declared
                        .span
                        .problem(format!("the points already have `{}`", declared.name), remedy),
                );
            } else {
                attributes.push(attribute(&declared.name, declared.ty, ""));
            }
        }
        for always in attributes
            .iter_mut()
            .filter(|known| ["P", "id", "instance"].contains(&known.name.as_str()))
        {
            always.used = true;
        }
        Self { attributes, pack: pack.clone() }
    }

    /// Notes a use of the attribute `name` at `span`, and returns its type.
    pub(super) fn touch(
        &mut self,
        name: &str,
        written: bool,
        span: &Span,
    ) -> Result<Type, Problem> {
        let Some(attribute) = self.attributes.iter_mut().find(|known| known.name == name) else {
            if self.pack.point_attribute(name).is_some() {
                let remedy = "Split it into attributes of up to four numbers before exporting.";
                return Err(span.problem(
                    format!("`{name}` is an array or too wide for an expression"),
                    remedy,
                ));
            }
            let known = suggest(name, self.attributes.iter().map(|known| known.name.as_str()));
            let remedy = format!("{known} To add one, write: attribute \"{name}\" 0.0");
            return Err(span.problem(format!("the points have no attribute `{name}`"), remedy));
        };
        if written && READ_ONLY.contains(&name) {
            return Err(span.problem(
                format!("`{name}` cannot be changed"),
                "Keep the value in an `attribute` of your own.",
            ));
        }
        attribute.used = true;
        attribute.written |= written;
        Ok(attribute.ty)
    }

    /// Whether the file or the effect gives this attribute a value.
    pub(super) fn has_values(&self, name: &str) -> bool {
        self.attributes.iter().any(|known| known.name == name && (known.in_pack || known.written))
    }

    /// The attributes that come from the pack, each with its first column. A column is one word a point.
    pub fn source(&self) -> impl Iterator<Item = (u32, &Attribute)> {
        columns(self.attributes.iter().filter(|known| known.used && known.in_pack))
    }

    /// The attributes that the effect changes, each with its first column.
    pub fn state(&self) -> impl Iterator<Item = (u32, &Attribute)> {
        columns(self.attributes.iter().filter(|known| known.written))
    }

    pub fn source_words(&self) -> u32 {
        self.source().map(|(_, attribute)| attribute.ty.width).sum()
    }

    pub fn state_words(&self) -> u32 {
        self.state().map(|(_, attribute)| attribute.ty.width).sum()
    }

    /// Writes what `effect/points` expects: `Point`, and the functions that load and store one.
    pub(super) fn write_accessors(&self, code: &mut Code) {
        // `effect/points` itself names `v`.
        let used = || self.attributes.iter().filter(|known| known.used || known.name == "v");
        writeln!(code, "struct Point {{");
        used().for_each(|Attribute { name, ty, .. }| writeln!(code, "{}: {ty},", member(name)));
        writeln!(code, "}}\nfn read_source() {{");
        for (column, attribute) in self.source() {
            read(
                code,
                attribute,
                "source_words",
                &format!("source_at({column}u, {}u)", attribute.ty.width),
            );
        }
        for Attribute { name, ty, initial, .. } in used().filter(|known| !known.in_pack) {
            writeln!(code, "p.{} = {ty}({initial});", member(name));
        }

        let words = self.state_words();
        let address =
            |column, ty: Type| format!("slot_at(half * {words}u + {column}u, {}u)", ty.width);
        writeln!(code, "}}\nfn read_state(half: u32) {{");
        for (column, attribute) in self.state() {
            read(code, attribute, "state_words", &address(column, attribute.ty));
        }
        writeln!(code, "}}\nfn write_state(half: u32) {{");
        for (column, Attribute { name, ty, .. }) in self.state() {
            for component in 0..ty.width {
                let index = if ty.width == 1 { String::new() } else { format!("[{component}]") };
                writeln!(
                    code,
                    "state_words[{} + {component}u] = bitcast<u32>(p.{}{index});",
                    address(column, *ty),
                    member(name)
                );
            }
        }
        writeln!(code, "}}\nfn blend_state(older: Point, blend: f32) {{");
        for (_, attribute) in
            self.state().filter(|(_, attribute)| attribute.ty.scalar == Scalar::F32)
        {
            writeln!(
                code,
                "p.{0} = older.{0} + (p.{0} - older.{0}) * blend;",
                member(&attribute.name)
            );
        }
        writeln!(code, "}}");
    }
}

fn columns<'a>(
    attributes: impl Iterator<Item = &'a Attribute>,
) -> impl Iterator<Item = (u32, &'a Attribute)> {
    attributes.scan(0, |next, attribute| {
        Some((std::mem::replace(next, *next + attribute.ty.width), attribute))
    })
}

fn read(code: &mut Code, Attribute { name, ty, .. }: &Attribute, buffer: &str, address: &str) {
    let words: Vec<_> =
        (0..ty.width).map(|component| format!("{buffer}[{address} + {component}u]")).collect();
    let bits = Type { scalar: Scalar::U32, ..*ty };
    writeln!(code, "p.{} = bitcast<{ty}>({bits}({}));", member(name), words.join(", "));
}
