//! The WGSL that loads and stores one system's points, on top of `effect/store`.

use super::attributes::WAS_ABSENT;
use super::code::{Code, member};
use super::{Attribute, Layout};
use crate::language::{Scalar, Type};

/// How a shader sees a system.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sight {
    /// It has taken the newest step.
    Stepped,
    /// The shader steps it.
    Own,
    /// It steps after the shader's own system, which it also depends on.
    Pending,
}

pub(super) struct Accessors<'a> {
    pub number: usize,
    pub layout: &'a Layout,
    /// Whether it has an older state.
    pub steps: bool,
    pub moves: bool,
    pub sight: Sight,
}

impl Accessors<'_> {
    pub fn write(&self, code: &mut Code) {
        self.write_point(code);
        self.write_file(code);
        self.write_places(code);
        self.write_loads(code);
        self.write_lookups(code);
    }

    /// Makes it the system of `p`, for `effect/point`.
    pub fn write_as_own(&self, code: &mut Code, salt: u32) {
        let n = self.number;
        writeln!(
            code,
            "alias Point = Point{n};\nconst OWN_SYSTEM = {n}u;\nconst OWN_SALT = {salt}u;"
        );
        writeln!(code, "const OWN_IS_MORTAL = {};", self.layout.is_written("life"));
        writeln!(code, "fn point_count() -> u32 {{ return total_{n}(); }}");
        writeln!(code, "fn own_range() -> vec2u {{ return range_{n}(); }}");
        writeln!(code, "fn own_header(index: u32) -> Header {{ return header_{n}(index); }}");
        writeln!(code, "fn own_new_point(header: Header) -> Point {{ return new_{n}(header); }}");
        writeln!(code, "fn own_point(header: Header) -> Point {{ return load_{n}(header); }}");
        writeln!(
            code,
            "fn own_blended_point(header: Header, blend: f32) -> Point {{ return blend_{n}(header, blend); }}"
        );
    }

    /// What `effect/behaviour` and `effect/copy` call.
    pub fn write_stores(&self, code: &mut Code) {
        self.write_keep_up(code);
        writeln!(code, "fn store_attributes(index: u32) {{");
        let state: Vec<_> = self.layout.state().flat_map(words_of).collect();
        for (layer, words) in (self.first_layer()..).zip(state.chunks(4)) {
            let padding = ", 0u".repeat(4 - words.len());
            writeln!(code, "store_words(index, {layer}u, vec4u({}{padding}));", words.join(", "));
        }
        writeln!(code, "}}\nconst COPIED_WORDS = {}u;", self.layout.copied_words());
        writeln!(code, "fn copy_attributes(at: u32) {{");
        for (offset, word) in self.layout.copied().flat_map(words_of).enumerate() {
            writeln!(code, "copied_words[at + {offset}u] = {word};");
        }
        writeln!(code, "}}");
    }

    fn first_layer(&self) -> u32 {
        u32::from(!self.layout.is_fixed)
    }

    fn write_point(&self, code: &mut Code) {
        let n = self.number;
        writeln!(code, "struct Point{n} {{ header_: Header, is_absent_: bool,");
        self.layout
            .members()
            .for_each(|it| writeln!(code, "{}: {},", member(&it.name), it.wgsl_type()));
        writeln!(code, "}}\nvar points_{n}: texture_2d_array<u32>;");
        writeln!(code, "var older_points_{n}: texture_2d_array<u32>;");
        writeln!(code, "var id_order_{n}: texture_2d_array<u32>;");
    }

    fn write_places(&self, code: &mut Code) {
        let (n, rows, is_own) = (self.number, self.layout.rows(), self.sight == Sight::Own);
        let is_pending = self.sight == Sight::Pending;
        let (total, range, header) = if self.layout.is_fixed {
            (
                format!("return {rows}u * effect_clock.instance_count;"),
                format!("return vec2u(instance_index * {rows}u, {rows}u);"),
                format!("return fixed_header(index, {rows}u);"),
            )
        } else {
            (
                format!("return effect_ledger[{n}].count;"),
                format!("return held_range({n}u, {is_own} && is_mid_step);"),
                format!("return read_header(points_{n}, index);"),
            )
        };
        writeln!(
            code,
            "fn total_{n}() -> u32 {{ {total} }}\nfn range_{n}() -> vec2u {{ {range} }}"
        );
        writeln!(code, "fn header_{n}(index: u32) -> Header {{ {header} }}");
        // A fixed system's slots hold nothing until their instance's first pass has reached it.
        let is_unborn = match self.layout.is_fixed && self.sight != Sight::Stepped {
            true if is_own => "instance_step == 0u && is_mid_step",
            true => "instance_step == 0u",
            false => "false",
        };
        writeln!(code, "fn is_unborn_{n}() -> bool {{ return {is_unborn}; }}");
        writeln!(code, "const BIRTH_STEP_{n} = {}u;", u32::from(is_pending));
    }

    fn write_loads(&self, code: &mut Code) {
        let (n, layout) = (self.number, self.layout);
        writeln!(
            code,
            "fn read_{n}(store: texture_2d_array<u32>, index: u32, base: Point{n}) -> Point{n} {{ var q = base;"
        );
        for layer in self.first_layer()..layout.layers() {
            writeln!(
                code,
                "let t{} = load_words(store, index, {layer}u);",
                layer - self.first_layer()
            );
        }
        read_words(code, layout.state().map(|attribute| (attribute, attribute.ty.width)));
        writeln!(code, "return q; }}");

        writeln!(code, "fn load_{n}(header: Header) -> Point{n} {{");
        self.write_unwritten(code);
        if layout.state().next().is_some() {
            writeln!(code, "if !is_unborn_{n}() {{ q = read_{n}(points_{n}, header.index, q); }}");
        }
        if layout.is_fixed {
            writeln!(code, "q.newborn = instance_step == BIRTH_STEP_{n};");
        }
        self.write_turnover(code);
        writeln!(
            code,
            "q.ptnum = header.index - range_{n}().x; q.nage = q.age / q.life; return q; }}"
        );

        writeln!(
            code,
            "fn blend_{n}(header: Header, blend: f32) -> Point{n} {{ let now = time;
            time = max(0.0, f32(instance_step) - (1.0 - blend)) * effect_clock.dt;
            var q = load_{n}(header); time = now;"
        );
        if self.steps && self.sight != Sight::Pending && layout.state().next().is_some() {
            writeln!(code, "if header.is_newborn {{ let back = rewind_of(header, blend);");
            for (is_wanted, statement) in [
                (self.moves, "q.P -= back * q.v;"),
                (layout.is_written("age"), "q.age -= min(back, q.age);"),
            ] {
                write!(code, "{}", if is_wanted { statement } else { "" });
            }
            writeln!(code, "}} else if blend < 1.0 && instance_step > 0u {{");
            writeln!(code, "let older = read_{n}(older_points_{n}, header.older_index, q);");
            if layout.is_written(WAS_ABSENT) {
                writeln!(code, "if older.{WAS_ABSENT} {{ return q; }}");
            }
            for attribute in layout.state().filter(|it| it.ty.scalar == Scalar::F32) {
                writeln!(
                    code,
                    "q.{0} = older.{0} + (q.{0} - older.{0}) * blend;",
                    member(&attribute.name)
                );
            }
            writeln!(code, "}}\nq.nage = q.age / q.life;");
        }
        writeln!(code, "return q; }}");
    }

    /// What `points.NAME` becomes. A point that is not there comes back dead.
    fn write_lookups(&self, code: &mut Code) {
        let (n, rows) = (self.number, self.layout.rows());
        writeln!(code, "fn count_{n}() -> u32 {{ return range_{n}().y; }}");
        writeln!(
            code,
            "fn at_{n}(place: u32) -> Point{n} {{ var q: Point{n}; q.dead = true; let range = range_{n}();"
        );
        writeln!(
            code,
            "if place < range.y {{ q = load_{n}(header_{n}(range.x + place)); }}
            q.dead = q.dead || q.is_absent_; return q; }}"
        );
        let mut place = "id".to_owned();
        if self.layout.has_id_order {
            place = format!("find_row(id_order_{n}, {rows}u, id)");
        }
        if !self.layout.is_fixed {
            place = format!("find_serial(points_{n}, range_{n}(), {place})");
        }
        writeln!(code, "fn find_{n}(id: u32) -> Point{n} {{ return at_{n}({place}); }}");
    }
}

/// Assigns attributes of `q` from consecutive words of the texels `t0`, `t1` and so on.
pub(super) fn read_words<'a>(
    code: &mut Code,
    attributes: impl Iterator<Item = (&'a Attribute, u32)>,
) {
    let mut next = 0;
    for (attribute, width) in attributes {
        let words = texel_words("t", next, width);
        let value = match attribute.is_array() {
            true => words.join(", "),
            false => from_words(Type { width, ..attribute.ty }, &words),
        };
        writeln!(code, "q.{} = {}({value});", member(&attribute.name), attribute.wgsl_type());
        next += width;
    }
}

pub(super) fn texel_words(texels: &str, first: u32, count: u32) -> Vec<String> {
    (first..first + count).map(|word| format!("{texels}{}[{}]", word / 4, word % 4)).collect()
}

pub(super) fn from_words(ty: Type, words: &[String]) -> String {
    if let Some(side) = ty.matrix_side() {
        let columns = words.chunks(side as usize).map(|it| from_words(Type::floats(side), it));
        return format!("{ty}({})", columns.collect::<Vec<_>>().join(", "));
    }
    let bits = format!("{}({})", Type { scalar: Scalar::U32, ..ty }, words.join(", "));
    if ty == Type::BOOL { format!("{bits} != 0u") } else { format!("bitcast<{ty}>({bits})") }
}

fn words_of(Attribute { name, ty, .. }: &Attribute) -> Vec<String> {
    let value = format!("p.{}", member(name));
    let word = |index| match (ty.scalar, ty.width, ty.matrix_side()) {
        (Scalar::Bool, ..) => format!("u32({value})"),
        (_, 1, _) => format!("bitcast<u32>({value})"),
        (.., Some(side)) => format!("bitcast<u32>({value}[{}][{}])", index / side, index % side),
        _ => format!("bitcast<u32>({value}[{index}])"),
    };
    (0..ty.width).map(word).collect()
}
