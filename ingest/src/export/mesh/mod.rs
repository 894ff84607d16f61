//! Triangle meshes on their way out.

mod glb;
mod obj;
mod ply;

use std::path::Path;

use crate::schema::Meaning;
use crate::{Error, Result, Transform, write_atomically};

/// An indexed mesh in Usva's space, to export.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct TriangleMesh {
    /// In metres.
    pub positions: Vec<[f32; 3]>,
    /// One for each position, at unit length.
    pub normals: Vec<[f32; 3]>,
    /// Linear RGB for each position, or none at all.
    pub colors: Vec<[f32; 3]>,
    /// Metres a second for each position, or none at all.
    pub velocities: Vec<[f32; 3]>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// From the source's coordinates to Usva's space. Writing undoes it.
    pub transform: Transform,
}

impl TriangleMesh {
    /// Writes a `.ply`, `.obj` or `.glb` file in the source's coordinates. A `.glb` is Y up, as its
    /// format demands. The file appears whole or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let write = match extension.to_str() {
            Some("ply") => ply::write,
            Some("obj") => obj::write,
            Some("glb") => glb::write,
            _ => {
                let remedy = "End the name with .ply, .obj or .glb";
                return Err(
                    Error::new("a mesh cannot be written in this format", remedy).in_file(path)
                );
            }
        };
        let count = self.positions.len();
        let fits = |values: &Vec<_>| [0, count].contains(&values.len());
        if !(self.normals.len() == count && fits(&self.colors) && fits(&self.velocities))
            || self.triangles.as_flattened().iter().any(|&index| index as usize >= count)
        {
            let remedy =
                "Give each position a normal, and let triangles name only positions that exist";
            return Err(Error::new("the mesh's lists do not fit together", remedy).in_file(path));
        }
        write_atomically(path, |out| write(out, self))
    }

    fn in_source(&self, meaning: Meaning, value: [f32; 3]) -> [f64; 3] {
        self.transform.for_meaning(meaning).to_source(value.map(f64::from))
    }

    /// Whether the source's positions have more digits than an `f32`.
    fn needs_doubles(&self) -> bool {
        self.transform.origin != [0.0; 3]
    }
}

/// From 0 to 1.
fn srgb(linear: [f32; 3]) -> [f32; 3] {
    linear.map(|value| match value.clamp(0.0, 1.0) {
        dark @ ..=0.003_130_8 => 12.92 * dark,
        value => 1.055 * value.powf(1.0 / 2.4) - 0.055,
    })
}

fn single(value: [f64; 3]) -> [f32; 3] {
    value.map(|part| part as f32)
}
