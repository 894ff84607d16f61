//! A table's columns: their names, their types and their values.

use usva_ingest::sheet::{Cell, Sheet};

use super::table::File;
use super::{Scalar, Type, identifier, name_code};
use crate::document::Node;
use crate::problem::{Problem, suggest};

#[derive(Debug, Clone)]
pub(crate) struct Column {
    pub name: String,
    pub ty: Type,
    /// Whether it holds the codes of names.
    pub is_text: bool,
    /// One that no expression reads may be missing from later files.
    pub is_used: bool,
    /// For empty cells.
    pub default: Option<Vec<f64>>,
    is_typed: bool,
    /// The table whose rows its cells name.
    pub table: Option<String>,
    /// All that its cells may say, unless there are none.
    choices: Vec<String>,
}

/// The columns of a file that make one value, such as `color_r`, `color_g` and `color_b`.
pub(super) struct Group {
    pub name: String,
    pub parts: Vec<usize>,
}

pub(super) fn is_text(cell: &Cell) -> bool {
    !cell.text.is_empty() && cell.numbers.is_empty() && cell.flag().is_none()
}

/// Such as `0.1m` or `40 %`, which is meant as a number and must not pass for a name.
fn has_unit(cell: &Cell) -> bool {
    let number = cell.text.trim_end_matches(|it: char| it.is_alphabetic() || " %°/²³".contains(it));
    is_text(cell) && number.replace(',', ".").parse::<f64>().is_ok()
}

/// As expressions spell it: `Debris Size (m)` is `debris_size`.
pub(super) fn spell(title: &str) -> String {
    let without_unit = title.split_once(" (").or(title.split_once(" [")).map_or(title, |it| it.0);
    let words = without_unit.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase()
}

impl Group {
    /// Leaves out columns with no title. A component is a column of its own too.
    pub fn all(file: &File) -> Result<Vec<Self>, Vec<Problem>> {
        let names: Vec<_> = file.sheet.titles.iter().map(|title| spell(&title.text)).collect();
        let mut groups = Vec::new();
        for (column, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            if names[..column].contains(name) {
                let (place, cause) =
                    (file.sheet.titles[column].place.clone(), format!("`{name}` is here twice"));
                return Err(vec![file.problem(place, cause, "Rename one of the columns.")]);
            }
            groups.push(Self { name: name.clone(), parts: vec![column] });
            for letters in ["xyzw", "rgba", "0123"] {
                let Some(stem) = name.strip_suffix(&letters[..1]) else { continue };
                let find = |letter| names.iter().position(|it| *it == format!("{stem}{letter}"));
                let parts: Vec<_> = letters.chars().map_while(find).collect();
                let name = stem.trim_end_matches('_').to_owned();
                let is_new = !names.contains(&name) && groups.iter().all(|it| it.name != name);
                if parts.len() > 1 && !name.is_empty() && is_new {
                    groups.push(Self { name, parts });
                }
            }
        }
        Ok(groups)
    }
}

impl Column {
    /// A `column` line.
    pub(super) fn declared(node: Node) -> Option<Self> {
        if node.name() != "column" {
            node.unknown("part of `table`", ["column"]);
            return None;
        }
        node.allow(1, &["type", "default", "table", "choices", "doc"]);
        let name = node.subject("column \"count\" type=\"i32\" default=0")?.text()?;
        let name = identifier(&spell(name), node)?;
        let kinds =
            [&Type::NAMED.map(|(name, ty)| (name, Some(ty)))[..], &[("text", None)]].concat();
        let kind = node.property("type").and_then(|value| value.choice("type", &kinds));
        let [table, choices] = ["table", "choices"].map(|name| node.property(name)?.text());
        let kind = table.or(choices).map_or(kind, |_| Some(None));
        let choices =
            choices.iter().flat_map(|it| it.split(',')).map(|it| it.trim().to_owned()).collect();
        let written = node.property("default");
        let ty = kind.map_or(written.map_or(Type::F32, Type::of), |ty| ty.unwrap_or(Type::I32));
        let is_text = kind == Some(None);
        let default = written.and_then(|value| {
            if is_text {
                return Some(vec![name_code(value.text()?).into()]);
            }
            let numbers = value.as_flag().map(|flag| vec![flag.into()]).or(value.components());
            let numbers = numbers.filter(|it| [1, ty.width as usize].contains(&it.len()));
            if numbers.is_none() {
                let remedy = "Write plain numbers, or give the column type=\"text\".";
                value.fail(format!("the default must be a {ty}"), remedy);
            }
            Some(numbers?.into_iter().map(f64::from).collect())
        });
        Some(Self {
            name,
            ty,
            is_text,
            is_used: true,
            default,
            is_typed: kind.is_some(),
            table: table.map(str::to_owned),
            choices,
        })
    }

    /// With the type of most of its cells. Nothing if expressions could not spell it.
    pub(super) fn found(group: &Group, sheet: &Sheet) -> Option<Self> {
        let name = group.name.clone();
        let is_word =
            name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.is_ascii();
        let mut column = Self {
            name,
            ty: Type::I32,
            is_text: true,
            is_used: true,
            default: None,
            is_typed: false,
            table: None,
            choices: Vec::new(),
        };
        column.settle(group, sheet);
        is_word.then_some(column)
    }

    /// Takes the type of most of its cells, unless the author gave one.
    pub(super) fn settle(&mut self, group: &Group, sheet: &Sheet) {
        let cells = || sheet.rows.iter().map(|row| &row[group.parts[0]]);
        let count = |is: &dyn Fn(&Cell) -> bool| cells().filter(|cell| is(cell)).count();
        let (flags, texts) =
            (count(&|it| it.flag().is_some()), count(&|it| is_text(it) && !has_unit(it)));
        let numbers = count(&|it| !it.numbers.is_empty() || has_unit(it));
        if self.is_typed || flags + texts + numbers == 0 {
            return;
        }
        let widest = cells().map(|cell| cell.numbers.len()).max().unwrap_or(1);
        self.is_text = (texts > flags + numbers || self.name == "name") && self.default.is_none();
        self.ty = match (self.is_text, group.parts.len()) {
            (true, _) => Type::I32,
            (_, 1) if flags > 0 && widest <= 1 => Type::BOOL,
            (_, 1) => Type::floats(widest.clamp(1, 4) as u32),
            (_, parts) => Type::floats(parts as u32),
        };
    }

    /// Its value in one row.
    pub(super) fn words(
        &self,
        group: Option<&Group>,
        row: &[Cell],
        file: &File,
    ) -> Result<Vec<u32>, Problem> {
        let (name, ty, width) = (&self.name, self.ty, self.ty.width as usize);
        let Some(group) = group else {
            return Ok(self.encode(self.default.as_deref().unwrap_or(&[0.0])));
        };
        let mut numbers = Vec::new();
        for (part, cell) in group.parts.iter().map(|column| &row[*column]).enumerate() {
            let fail =
                |cause: String, remedy: &str| file.problem(cell.place.clone(), cause, remedy);
            match (&self.default, cell.flag()) {
                (Some(default), _) if cell.text.is_empty() => match group.parts.len() {
                    1 => numbers.extend(default),
                    _ => numbers.push(default[part.min(default.len() - 1)]),
                },
                _ if !(self.choices.is_empty()
                    || cell.text.is_empty()
                    || self.choices.contains(&cell.text)) =>
                {
                    let remedy = suggest(&cell.text, self.choices.iter().map(String::as_str));
                    return Err(fail(format!("`{name}` cannot be `{}`", cell.text), &remedy));
                }
                _ if self.is_text => numbers.push(name_code(&cell.text).into()),
                _ if cell.text.is_empty() && ty == Type::BOOL => numbers.push(0.0),
                _ if cell.text.is_empty() => {
                    let remedy =
                        format!("Fill it in, or give the table: column \"{name}\" default=0");
                    return Err(fail(format!("this row has no `{name}`"), &remedy));
                }
                (_, Some(flag)) => numbers.push(flag.into()),
                _ => numbers.extend(&cell.numbers),
            }
            let (fits, wanted) = self.range();
            let is_last = part + 1 == group.parts.len();
            let is_whole = !is_last || [1, width].contains(&numbers.len());
            if is_text(cell) && !self.is_text || !is_whole || !numbers.iter().all(|it| fits(*it)) {
                let wanted = if width > 1 { format!("{width} numbers") } else { wanted.to_owned() };
                let remedy = format!("Correct it, or give the table: column \"{name}\" type=...");
                return Err(fail(format!("`{name}` takes {wanted}, not `{}`", cell.text), &remedy));
            }
        }
        Ok(self.encode(&numbers))
    }

    fn range(&self) -> (fn(f64) -> bool, &'static str) {
        match self.ty.scalar {
            Scalar::F32 => (|it| (it as f32).is_finite(), "a number"),
            Scalar::I32 => (|it| f64::from(it as i32) == it, "a whole number"),
            Scalar::U32 => (|it| f64::from(it as u32) == it, "a whole number from 0 up"),
            Scalar::Bool => (|it| it == 0.0 || it == 1.0, "true or false"),
        }
    }

    /// One number stands for all components.
    fn encode(&self, numbers: &[f64]) -> Vec<u32> {
        let word = |number: f64| match self.ty.scalar {
            Scalar::F32 => (number as f32).to_bits(),
            _ => number as i64 as u32,
        };
        (0..self.ty.width as usize).map(|at| word(numbers[at.min(numbers.len() - 1)])).collect()
    }
}
