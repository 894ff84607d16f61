//! Wavefront OBJ, with sRGB colours after the positions. It has no place for velocity.

use std::io::{self, Write};

use super::{TriangleMesh, single, srgb};
use crate::schema::Meaning;

pub(super) fn write(out: &mut impl Write, mesh: &TriangleMesh) -> io::Result<()> {
    writeln!(out, "o surface")?;
    for (index, position) in mesh.positions.iter().enumerate() {
        write!(out, "v")?;
        for part in mesh.in_source(Meaning::Position, *position) {
            match mesh.needs_doubles() {
                true => write!(out, " {part}")?,
                false => write!(out, " {}", part as f32)?,
            }
        }
        match mesh.colors.get(index).copied().map(srgb) {
            Some([red, green, blue]) => writeln!(out, " {red:.4} {green:.4} {blue:.4}")?,
            None => writeln!(out)?,
        }
    }
    for normal in &mesh.normals {
        let [x, y, z] = single(mesh.in_source(Meaning::Normal, *normal));
        writeln!(out, "vn {x:.4} {y:.4} {z:.4}")?;
    }
    mesh.triangles.iter().try_for_each(|triangle| {
        let [a, b, c] = triangle.map(|index| index + 1);
        writeln!(out, "f {a}//{a} {b}//{b} {c}//{c}")
    })
}
