//! Makes new elements as weighted mixes of old ones, with every attribute.

use bytemuck::cast_slice;

use super::vector::Vector;
use crate::bytes::Bytes;
use crate::import::BatchColumn;
use crate::numbers::Storage;
use crate::schema::{Class, Encoding, Meaning, Role, Structure};

/// An old element and its weight.
pub(crate) type Term = (u32, f64);

#[derive(Default)]
pub(crate) struct Blend {
    terms: Vec<Term>,
    /// Where each new element's terms end.
    ends: Vec<usize>,
}

impl Blend {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn copy(&mut self, element: u32) {
        self.mix([(element, 1.0)]);
    }

    /// The weights add up to 1.
    pub(crate) fn mix(&mut self, terms: impl IntoIterator<Item = Term>) {
        self.terms.extend(terms);
        self.ends.push(self.terms.len());
    }

    pub(super) fn terms(&self, element: usize) -> &[Term] {
        &self.terms
            [element.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[element]]
    }

    fn rows(&self) -> impl Iterator<Item = &[Term]> {
        (0..self.len()).map(|element| self.terms(element))
    }

    fn only_copies(&self) -> bool {
        self.terms.len() == self.len()
    }

    /// Floats and colours are mixed. Integers, strings, arrays and groups take the heaviest term.
    pub(crate) fn apply(&self, mut column: BatchColumn) -> BatchColumn {
        let schema = &column.schema;
        if self.only_copies()
            && self.len() == column.count()
            && (0..).zip(&self.terms).all(|(at, term)| at == term.0)
        {
            return column;
        }
        let is_quantity = schema.storage.is_float()
            || schema.meaning != Meaning::None
            || matches!(schema.encoding, Encoding::Unorm | Encoding::Srgb);
        // Quaternions of opposite sign are the same turn, and would cancel.
        let is_mixable = is_quantity
            && !schema.array
            && schema.role == Role::Attribute
            && !["id", "orient"].contains(&&*schema.name);
        if is_mixable && !self.only_copies() {
            self.mix_values(&mut column);
            return column;
        }
        let (mut values, mut ends) = (Bytes::default(), Vec::new());
        for terms in self.rows() {
            let heaviest =
                terms.iter().reduce(|best, term| if term.1 > best.1 { term } else { best });
            values.extend(column.element(heaviest.map_or(0, |term| term.0 as usize)));
            ends.extend(schema.array.then(|| (values.len() / schema.tuple_size()) as u64));
        }
        BatchColumn { values, ends, ..column }
    }

    fn mix_values(&self, column: &mut BatchColumn) {
        let schema = &mut column.schema;
        let (old, width) = (schema.storage.to_f64(&column.values), schema.width);
        if schema.encoding == Encoding::Plain && !schema.storage.is_float() {
            schema.storage = Storage::F64;
        }
        // Whole-number storage cuts towards zero, so half a level makes it round.
        let rounding = if schema.storage.is_float() { 0.0 } else { 0.5 };
        column.values = Bytes::default();
        let mut sum = vec![0.0; width];
        for terms in self.rows() {
            for (component, sum) in sum.iter_mut().enumerate() {
                *sum = terms
                    .iter()
                    .map(|&(element, weight)| weight * old[element as usize * width + component])
                    .sum();
            }
            if let (Meaning::Normal, [x, y, z], 2..) = (schema.meaning, &mut sum[..], terms.len()) {
                [*x, *y, *z] = Vector([*x, *y, *z]).unit().0;
            }
            sum.iter()
                .for_each(|value| schema.storage.write_float(value + rounding, &mut column.values));
        }
    }

    /// Applies the blend to the point columns, and passes the others on.
    pub(super) fn apply_to_points(&self, columns: Vec<BatchColumn>) -> Vec<BatchColumn> {
        let find = |structure: Structure| {
            columns.iter().position(|column| structure.describes(&column.schema))
        };
        let skin = find(Structure::PointBones)
            .zip(find(Structure::PointWeights))
            .filter(|_| !self.only_copies());
        let skin = skin.map(|(bones, weights)| {
            [bones, weights].into_iter().zip(self.mix_skin(&columns[bones], &columns[weights]))
        });
        let blend = |column: BatchColumn| {
            if column.schema.class == Class::Point { self.apply(column) } else { column }
        };
        let mut columns: Vec<_> = columns.into_iter().map(blend).collect();
        skin.into_iter().flatten().for_each(|(at, values)| columns[at].values = values);
        columns
    }

    /// Weights are added by bone, and the heaviest bones keep the slots.
    fn mix_skin(&self, bones: &BatchColumn, weights: &BatchColumn) -> [Bytes; 2] {
        let slots = bones.schema.width;
        let (mut new_bones, mut new_weights) = (Bytes::default(), Bytes::default());
        let mut totals = Vec::<(i32, f64)>::new();
        for terms in self.rows() {
            totals.clear();
            for &(point, share) in terms {
                let influences = cast_slice::<u8, i32>(bones.element(point as usize))
                    .iter()
                    .zip(cast_slice::<u8, f32>(weights.element(point as usize)));
                for (&bone, &weight) in
                    influences.filter(|(bone, weight)| **bone >= 0 && **weight > 0.0 && share > 0.0)
                {
                    match totals.iter_mut().find(|total| total.0 == bone) {
                        Some(total) => total.1 += share * f64::from(weight),
                        None => totals.push((bone, share * f64::from(weight))),
                    }
                }
            }
            totals.sort_by(|a, b| b.1.total_cmp(&a.1));
            totals.resize(slots, (-1, 0.0));
            let sum = totals.iter().map(|total| total.1).sum::<f64>().max(f64::MIN_POSITIVE);
            for &(bone, weight) in &totals {
                new_bones.extend(&[bone]);
                new_weights.extend(&[(weight / sum) as f32]);
            }
        }
        [new_bones, new_weights]
    }
}
