//! `table.NAME` in an expression, and the WGSL that reads a table.

use super::Unit;
use super::accessors::from_words;
use super::code::member;
use super::references::{Part, Reference, Rewrite, Rewritten, text};
use super::tokens::quoted;
use crate::language::{Column, Scalar, Type};
use crate::problem::suggest;

impl<'a> Unit<'_, 'a> {
    pub(super) fn rewrite_table(&mut self, reference: &Reference) -> Rewrite<'a> {
        let Reference { tokens, index, name, .. } = reference;
        let n = reference.find("table", self.effect().tables.iter().map(|table| &table.name))?;
        if self.effect().tables[n].is_broken() {
            return Err(None);
        }
        self.tables.insert(n);
        let (method, open) = tokens.member(index + 3).map_or(("", index + 3), |it| (it, index + 5));
        let arguments = tokens.arguments(open);
        let value = |ty, at: usize| Part::Value(ty, reference.part(arguments[at].clone()));
        let mut parts = Vec::new();
        match (method, arguments.len()) {
            ("count", 0) => return text(5, format!("table_rows({n}u)")),
            ("row", 1) | ("", 1) | ("mix", 3) => {}
            _ => {
                let remedy = format!(
                    "Write table.{name}(row).COLUMN, table.{name}.mix(a, b, t).COLUMN, table.{name}.row(NAME) or table.{name}.count."
                );
                return reference.fail("this names a whole table", remedy);
            }
        }
        let mut row = |at: usize, parts: &mut Vec<Part>| {
            let is_name =
                arguments[at].len() == 1 && self.need_row(n, reference, arguments[at].start);
            let (open, ty) = match (method, is_name) {
                ("row", _) => (format!("(table_row_named({n}u, "), Type::I32),
                (_, true) => (format!("f32(table_row_named({n}u, "), Type::I32),
                _ => ("((".to_owned(), Type::F32),
            };
            parts.extend([open.into(), value(ty, at), "))".into()]);
        };
        match method {
            "row" => row(0, &mut parts),
            "mix" => {
                parts.push(format!("mix_rows_{n}(").into());
                for at in 0..2 {
                    row(at, &mut parts);
                    parts.push(", ".into());
                }
                parts.extend([value(Type::F32, 2), ")".into()]);
            }
            _ => {
                parts.push(format!("table_{n}(").into());
                row(0, &mut parts);
                parts.push(")".into());
            }
        }
        let mut end = tokens.after_brackets(open);
        if let Some(column) = self.use_columns(n, reference, end).filter(|_| method != "row") {
            parts.push(format!(".{}", member(&column?)).into());
            end += 2;
        }
        Ok(Some((end - index, Rewritten::Parts(parts))))
    }

    /// Whether the token is a quoted name. The table must then have that row, now and later.
    fn need_row(&mut self, n: usize, reference: &Reference, token: usize) -> bool {
        let Some(name) = quoted(reference.tokens.word(token)) else { return false };
        let table = &mut self.compiler.tables[n];
        table.needed_rows.insert(name.to_owned());
        if let Err(remedy) = table.rows.find(name) {
            let cause = format!("the table `{}` has no row `{name}`", table.name);
            self.report(reference.span_of(token).problem(cause, remedy));
        }
        true
    }

    /// Notes the column named by the member at `dot`, and returns its name.
    fn use_columns(
        &mut self,
        n: usize,
        reference: &Reference,
        dot: usize,
    ) -> Option<Result<String, Option<crate::Problem>>> {
        let (table, tokens) = (&mut self.compiler.tables[n], reference.tokens);
        let Some(written) = tokens.member(dot) else {
            // The row goes into a variable, which may go to any function.
            table.columns.iter_mut().for_each(|column| column.is_used = true);
            return None;
        };
        let name = written.to_lowercase();
        let Some(column) = table.columns.iter_mut().find(|column| column.name == name) else {
            let cause = format!("the table `{}` has no column `{written}`", table.name);
            let remedy = suggest(&name, table.columns.iter().map(|column| column.name.as_str()));
            return Some(Err(Some(reference.span_of(dot + 1).problem(cause, remedy))));
        };
        column.is_used = true;
        Some(Ok(name))
    }

    pub(super) fn write_table(&mut self, n: usize) {
        let columns = &self.effect().tables[n].columns;
        let words: u32 = columns.iter().map(|column| column.ty.width).sum();
        writeln!(self, "#import effect/table\nstruct TableRow{n} {{");
        columns
            .iter()
            .for_each(|Column { name, ty, .. }| writeln!(self, "{}: {ty},", member(name)));
        writeln!(self, "}}\nfn table_{n}(row: f32) -> TableRow{n} {{");
        writeln!(self, "let at = table_row_start({n}u, row, {words}u); return TableRow{n}(");
        let mut next = (0..).map(|word| format!("effect_tables[at + {word}u]"));
        for Column { ty, .. } in columns {
            let words: Vec<_> = next.by_ref().take(ty.width as usize).collect();
            writeln!(self, "{},", from_words(*ty, &words));
        }
        writeln!(self, "); }}\nfn mix_rows_{n}(first: f32, second: f32, t: f32) -> TableRow{n} {{");
        writeln!(self, "let a = table_{n}(first); let b = table_{n}(second); return TableRow{n}(");
        for Column { name, ty, .. } in columns {
            match ty.scalar {
                Scalar::F32 => writeln!(self, "mix(a.{0}, b.{0}, saturate(t)),", member(name)),
                _ => writeln!(self, "select(a.{0}, b.{0}, t >= 0.5),", member(name)),
            }
        }
        writeln!(self, "); }}");
    }
}
