//! What `usva info` reports.

use std::fmt;

use serde::Serialize;

use super::Pack;
use super::rig::Rig;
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
    /// The names of the bones, in the order of a pose.
    pub bones: Vec<String>,
    /// The animations, in the order of their numbers.
    pub clips: Vec<ClipSummary>,
    /// What the import could not keep or had to assume.
    pub warnings: Vec<String>,
    /// The input as it was.
    pub source: SourceSummary,
    #[serde(skip)]
    triangles: usize,
    #[serde(skip)]
    bone_parents: Vec<Option<usize>>,
    #[serde(skip)]
    transform: Transform,
    #[serde(skip)]
    columns: Vec<Schema>,
}

/// One animation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClipSummary {
    /// It may be empty.
    pub name: String,
    /// Up to its last key.
    pub seconds: f32,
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
        let bones = pack.first_frame().skin().map(|skin| skin.bone_names).unwrap_or_default();
        let clip = |(name, seconds): (&str, f32)| ClipSummary { name: name.to_owned(), seconds };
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
            bones: bones.into_iter().map(str::to_owned).collect(),
            bone_parents: pack.rig().map(Rig::bone_parents).unwrap_or_default(),
            clips: pack.clips().map(clip).collect(),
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
            let name = printable(&column.name);
            match role {
                Role::Group => write!(f, "\n  {name}")?,
                _ => write!(f, "\n  {name:width$}  {}", column.describe())?,
            }
        }
        Ok(())
    }

    fn write_rig(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.bones.iter().map(|name| name.chars().count().min(32)).max().unwrap_or(0);
        for (at, name) in self.bones.iter().map(|name| printable(name)).enumerate() {
            f.write_str(if at == 0 { "\nbones" } else { "" })?;
            match self.bone_parents.get(at).and_then(|parent| self.bones.get((*parent)?)) {
                Some(parent) => {
                    write!(f, "\n  {at:<3} {name:width$}  below {}", printable(parent))?
                }
                None => write!(f, "\n  {at:<3} {name}")?,
            }
        }
        for (at, ClipSummary { name, seconds }) in self.clips.iter().enumerate() {
            f.write_str(if at == 0 { "\nclips" } else { "" })?;
            let name = if name.is_empty() { "(no name)".to_owned() } else { printable(name) };
            write!(f, "\n  {at:<3} {name}, {seconds:.2} s")?;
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
        self.write_rig(f)?;
        self.warnings.iter().try_for_each(|warning| write!(f, "\nwarning: {warning}"))
    }
}

fn printable(name: &str) -> String {
    name.replace(char::is_control, "?")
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
