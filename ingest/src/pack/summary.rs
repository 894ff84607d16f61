//! What `usva info` reports.

use std::fmt;

use serde::Serialize;

use super::Pack;
use crate::schema::{Class, Role, Schema};
use crate::{Transform, Up};

/// What a pack holds. It serialises for scripts and displays as a report for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// In the first frame.
    pub points: usize,
    /// In the first frame.
    pub curves: usize,
    /// At least 1.
    pub frames: usize,
    /// The names of the point attributes.
    pub attributes: Vec<String>,
    /// What the import could not keep or had to assume.
    pub warnings: Vec<String>,
    /// The input as it was.
    pub source: SourceSummary,
    #[serde(skip)]
    triangles: usize,
    #[serde(skip)]
    bones: usize,
    #[serde(skip)]
    transform: Transform,
    #[serde(skip)]
    columns: Vec<Schema>,
}

/// The input's own counts, and its bounds in its own axes and units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SourceSummary {
    /// Every point, whether or not a primitive uses it.
    pub points: usize,
    /// Open and closed.
    pub curves: usize,
    /// Of the finite positions; `None` if there are none.
    pub bounds_min: Option<[f64; 3]>,
    /// Of the finite positions; `None` if there are none.
    pub bounds_max: Option<[f64; 3]>,
}

impl Summary {
    pub(super) fn of(pack: &Pack) -> Self {
        let source = &pack.0.facts.source;
        Self {
            points: pack.point_count(),
            curves: pack.curve_count(),
            frames: pack.frame_count(),
            attributes: pack.point_attributes().map(|each| each.name().to_owned()).collect(),
            warnings: pack.warnings().to_vec(),
            source: SourceSummary {
                points: source.points,
                curves: source.curves,
                bounds_min: source.bounds.map(|bounds| bounds.min),
                bounds_max: source.bounds.map(|bounds| bounds.max),
            },
            triangles: pack.first_frame().triangles().count(),
            bones: pack.first_frame().count(Class::Bone),
            transform: *pack.transform(),
            columns: pack.columns().iter().map(|column| column.schema.clone()).collect(),
        }
    }

    fn write_columns(&self, f: &mut fmt::Formatter<'_>, class: Class, role: Role) -> fmt::Result {
        let columns = self.columns.iter().filter(|each| each.class == class && each.role == role);
        let Some(width) = columns.clone().map(|each| each.name.chars().count().min(32)).max()
        else {
            return Ok(());
        };
        write!(f, "\n{class} {}", if role == Role::Group { "groups" } else { "attributes" })?;
        for column in columns {
            let name = column.name.replace(char::is_control, "?");
            match role {
                Role::Group => write!(f, "\n  {name}")?,
                _ => write!(f, "\n  {name:width$}  {}", column.describe())?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "points     {}", self.points)?;
        for (label, count, usual) in [
            ("curves", self.curves, 0),
            ("triangles", self.triangles, 0),
            ("frames", self.frames, 1),
            ("bones", self.bones, 0),
        ] {
            if count != usual {
                write!(f, "\n{label:11}{count}")?;
            }
        }
        if let (Some(min), Some(max)) = (self.source.bounds_min, self.source.bounds_max) {
            write!(f, "\nbounds     {} to {} in the source", triple(min), triple(max))?;
            let (low, high) = (self.transform.to_usva(min), self.transform.to_usva(max));
            let [x, y, z] = std::array::from_fn(|axis| number((high[axis] - low[axis]).abs()));
            write!(f, "\nsize       {x} m wide, {y} m high, {z} m deep")?;
        }
        let Transform { origin, scale, up } = self.transform;
        if up == Up::Z {
            write!(f, "\naxes       turned from Z up to Y up")?;
        }
        if scale != [1.0; 3] {
            write!(f, "\nunits      {} m", triple(scale))?;
        }
        if origin != [0.0; 3] {
            write!(f, "\norigin     moved to {} in the source", triple(origin))?;
        }
        for class in Class::ALL {
            self.write_columns(f, class, Role::Attribute)?;
            self.write_columns(f, class, Role::Group)?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\nwarning: {warning}"))
    }
}

fn triple(values: [f64; 3]) -> String {
    format!("({})", values.map(number).join(", "))
}

/// Six decimals, which hides the noise of a float that was widened or scaled.
fn number(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e12).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    format!("{value:.6}").trim_end_matches('0').trim_end_matches('.').to_owned()
}
