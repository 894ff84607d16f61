//! A parsed document, in which lists of numbers, and lists of such lists, are flat arrays.

use std::rc::Rc;

use super::budget::Budget;
use super::node::{Node, Numbers};
use crate::Result;
use crate::bytes::Bytes;
use crate::numbers::Storage;

/// Real files nest about ten deep, and a few more for each level of packed geometry.
pub(super) const MAX_DEPTH: usize = 200;

pub(super) enum Value {
    Null,
    Bool(bool),
    Integer(i64),
    Real(f64),
    Text(Rc<str>),
    Numbers(Box<Pool>),
    /// The numbers of all rows, and how many there are up to the end of each.
    Rows(Box<(Pool, Vec<usize>)>),
    List(Box<[Value]>),
    /// Keys and values in turn.
    Map(Box<[Value]>),
}

impl Value {
    pub(super) fn node(&self) -> Node<'_> {
        match self {
            Self::Null => Node::Null,
            Self::Bool(value) => Node::Bool(*value),
            Self::Integer(value) => Node::Integer(*value),
            Self::Real(value) => Node::Real(*value),
            Self::Text(text) => Node::Text(text),
            Self::Numbers(pool) => Node::Numbers(pool.numbers()),
            Self::Rows(rows) => Node::Rows(rows.0.numbers(), &rows.1),
            Self::List(items) => Node::List(items),
            Self::Map(items) => Node::Map(items),
        }
    }
}

/// Numbers of one type, or bools as bytes.
pub(super) struct Pool {
    pub storage: Storage,
    pub bytes: Bytes,
    pub is_bool: bool,
}

impl Pool {
    pub(super) fn new(storage: Storage, bytes: Bytes) -> Self {
        Self { storage, bytes, is_bool: false }
    }

    fn numbers(&self) -> Numbers<'_> {
        Numbers { storage: self.storage, bytes: &self.bytes, is_bool: self.is_bool }
    }

    /// Widens to a type that holds both. False, and no change, if that would mix bools and numbers.
    fn try_append(&mut self, more: Numbers) -> bool {
        if more.bytes.is_empty() {
            return true;
        } else if self.bytes.is_empty() {
            (self.storage, self.is_bool) = (more.storage, more.is_bool);
        } else if self.is_bool != more.is_bool {
            return false;
        }
        if self.storage == more.storage {
            self.bytes.extend(more.bytes);
        } else if (self.storage, more.storage) == (Storage::F64, Storage::I64) {
            // Text writes whole floats as integers, so this is frequent.
            more.iter().for_each(|number| self.bytes.extend(&[number]));
        } else {
            let common = self.storage.common(more.storage);
            if common != self.storage {
                (self.bytes, self.storage) = (self.storage.convert(&self.bytes, common), common);
            }
            self.bytes.extend(&more.to(common));
        }
        true
    }

    fn try_push(&mut self, value: &Value) -> bool {
        let (storage, bytes, is_bool) = match value {
            Value::Bool(value) => (Storage::U8, &[u8::from(*value)][..], true),
            Value::Integer(value) => (Storage::I64, bytemuck::bytes_of(value), false),
            Value::Real(value) => (Storage::F64, bytemuck::bytes_of(value), false),
            _ => return false,
        };
        self.try_append(Numbers { storage, bytes, is_bool })
    }
}

/// Takes a list's items in turn, and keeps them in the most compact form that still fits.
#[derive(Default)]
pub(super) enum ListBuilder {
    #[default]
    Empty,
    Numbers(Pool),
    Rows(Pool, Vec<usize>),
    Mixed(Vec<Value>),
}

impl ListBuilder {
    pub(super) fn push(&mut self, value: Value, budget: &mut Budget) -> Result<()> {
        match (&mut *self, value) {
            (Self::Empty, Value::Numbers(row)) => {
                let end = row.numbers().len();
                *self = Self::Rows(*row, vec![end]);
            }
            (Self::Empty, value) => {
                *self = Self::Numbers(Pool::new(Storage::I64, Bytes::default()));
                self.push(value, budget)?;
            }
            (Self::Numbers(pool), value) => {
                if !pool.try_push(&value) {
                    self.spread_out(value, budget)?;
                }
            }
            (Self::Rows(pool, ends), value) => {
                if matches!(&value, Value::Numbers(row) if pool.try_append(row.numbers())) {
                    ends.push(pool.numbers().len());
                } else {
                    self.spread_out(value, budget)?;
                }
            }
            (Self::Mixed(items), value) => {
                budget.spend_nodes(1)?;
                items.push(value);
            }
        }
        Ok(())
    }

    fn spread_out(&mut self, last: Value, budget: &mut Budget) -> Result<()> {
        let own = |item: Node| match item {
            Node::Bool(value) => Value::Bool(value),
            Node::Integer(value) => Value::Integer(value),
            Node::Real(value) => Value::Real(value),
            Node::Numbers(Numbers { storage, bytes, is_bool }) => {
                Value::Numbers(Box::new(Pool { storage, bytes: Bytes::copy_of(bytes), is_bool }))
            }
            _ => unreachable!("flat lists hold only numbers and rows of numbers"),
        };
        let so_far = match self {
            Self::Numbers(pool) => Node::Numbers(pool.numbers()),
            Self::Rows(pool, ends) => Node::Rows(pool.numbers(), ends),
            Self::Empty | Self::Mixed(_) => unreachable!("these take any item"),
        };
        budget.spend_nodes(so_far.len() + 1)?;
        *self = Self::Mixed(so_far.items().map(own).chain([last]).collect());
        Ok(())
    }

    pub(super) fn finish(self) -> Value {
        match self {
            Self::Empty => Value::Numbers(Box::new(Pool::new(Storage::I64, Bytes::default()))),
            Self::Numbers(pool) => Value::Numbers(Box::new(pool)),
            Self::Rows(pool, ends) => Value::Rows(Box::new((pool, ends))),
            Self::Mixed(items) => Value::List(items.into()),
        }
    }
}
