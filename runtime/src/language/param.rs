//! Values that a host sets while the effect runs.

use super::{Scalar, Table, Type, doc, identifier};
use crate::document::{Node, Value};
use crate::problem::suggest;

/// Parameters travel as floats.
const LARGEST_WHOLE: f32 = 16_777_216.0;

/// A value that the host can set on each instance, with no recompiling.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Param {
    /// As written in the effect.
    pub name: String,
    /// One to four numbers.
    pub default: Vec<f32>,
    /// The least that each may be.
    pub min: f32,
    /// The most that each may be.
    pub max: f32,
    /// The author's description.
    pub doc: String,
    /// The `table` that it is a row of, if any.
    pub table: Option<String>,
    pub(crate) ty: Type,
}

impl Param {
    pub(super) fn read(name: &str, node: Node, tables: &mut [Table]) -> Option<Self> {
        if let Some(table) = node.property("table") {
            return Self::read_row(name, node, table, tables);
        }
        node.allow(2, &["type", "min", "max", "doc", "table"]);
        identifier(name, node)?;
        let limit = |name| node.property(name).and_then(|value| value.number(f32::MIN..=f32::MAX));
        let written = node.arguments().nth(1);
        let ty = Type::declared(node, written);
        let default = written
            .and_then(|value| value.as_flag().map(|flag| vec![flag.into()]).or(value.components()));
        let mut default = default.filter(|numbers| numbers.len() <= 4).unwrap_or_else(|| {
            let remedy =
                format!("For example: param \"{name}\" 0.5, or param \"{name}\" \"1, 0, 0\"");
            node.fail("a parameter needs a default of one to four plain numbers", remedy);
            vec![0.0]
        });
        if let [all] = default[..] {
            default = vec![all; ty.width as usize];
        }
        let (least, most) = match ty.scalar {
            Scalar::F32 => (f32::MIN, f32::MAX),
            Scalar::I32 => (-LARGEST_WHOLE, LARGEST_WHOLE),
            Scalar::U32 => (0.0, LARGEST_WHOLE),
            Scalar::Bool => (0.0, 1.0),
        };
        let param = Self {
            name: name.to_owned(),
            default,
            min: limit("min").unwrap_or(least).max(least),
            max: limit("max").unwrap_or(most).min(most),
            doc: doc(node),
            table: None,
            ty,
        };
        if let Err(cause) = param.accept(&param.default) {
            node.fail(cause, "Change the default, or its min and max.");
        }
        Some(param)
    }

    fn read_row(name: &str, node: Node, wanted: Value, tables: &mut [Table]) -> Option<Self> {
        node.allow(2, &["table", "doc"]);
        identifier(name, node)?;
        let table_name = wanted.text()?;
        let known = suggest(table_name, tables.iter().map(|table| table.name.as_str()));
        let table = tables.iter_mut().find(|table| table.name == table_name);
        if table.is_none() {
            wanted.fail(format!("there is no table `{table_name}`"), known);
        }
        let default = node.arguments().nth(1).zip(table.filter(|table| !table.is_broken()));
        let default = default.and_then(|(value, table)| {
            let row = value.snippet().text;
            let exists = |number: &u32| table.rows.names.get(*number as usize).is_some();
            let number =
                table.rows.find(&row).or_else(|it| row.parse().ok().filter(exists).ok_or(it));
            let cause = format!("the table `{table_name}` has no row `{row}`");
            let number = number.map_err(|remedy| value.fail(cause, remedy)).ok()?;
            let name = table.rows.names[number as usize].clone();
            table.needed_rows.extend(Some(name).filter(|name| *name == row));
            Some(number)
        });
        Some(Self {
            name: name.to_owned(),
            default: vec![default.unwrap_or(0) as f32],
            min: 0.0,
            max: LARGEST_WHOLE,
            doc: doc(node),
            table: Some(table_name.to_owned()),
            ty: Type::U32,
        })
    }

    /// Whether it takes only whole numbers. A `bool` takes 0 and 1.
    pub fn is_whole(&self) -> bool {
        self.ty.scalar != Scalar::F32
    }

    /// Whether it is a `bool`.
    pub fn is_flag(&self) -> bool {
        self.ty.scalar == Scalar::Bool
    }

    /// Checks `value` and pads it as the GPU stores it. One number stands for all components.
    pub(crate) fn accept(&self, value: &[f32]) -> Result<[f32; 4], String> {
        let (name, width) = (&self.name, self.ty.width as usize);
        if value.len() != width && value.len() != 1 {
            return Err(format!(
                "the parameter `{name}` has {width} number(s), not {}",
                value.len()
            ));
        }
        if let Some(outside) = value.iter().find(|number| !(self.min..=self.max).contains(number)) {
            let wanted = match (self.min, self.max) {
                (f32::MIN, f32::MAX) => "finite".to_owned(),
                (min, f32::MAX) => format!("{min} or more"),
                (f32::MIN, max) => format!("{max} or less"),
                (min, max) => format!("from {min} to {max}"),
            };
            return Err(format!("the parameter `{name}` must be {wanted}, not {outside}"));
        }
        if let Some(part) = value.iter().find(|number| self.is_whole() && number.fract() != 0.0) {
            return Err(format!("the parameter `{name}` must be a whole number, not {part}"));
        }
        Ok(std::array::from_fn(|index| value[index.min(value.len() - 1)]))
    }
}
