//! Binary PLY, with 8-bit sRGB colours.

use std::io::{self, Write};

use bytemuck::bytes_of;

use super::{TriangleMesh, single, srgb};
use crate::schema::Meaning;

pub(super) fn write(out: &mut impl Write, mesh: &TriangleMesh) -> io::Result<()> {
    writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {}", mesh.positions.len())?;
    for (is_written, kind, names) in [
        (true, if mesh.needs_doubles() { "double" } else { "float" }, ["x", "y", "z"]),
        (true, "float", ["nx", "ny", "nz"]),
        (!mesh.colors.is_empty(), "uchar", ["red", "green", "blue"]),
        (!mesh.velocities.is_empty(), "float", ["vx", "vy", "vz"]),
    ] {
        for name in names.iter().filter(|_| is_written) {
            writeln!(out, "property {kind} {name}")?;
        }
    }
    writeln!(out, "element face {}", mesh.triangles.len())?;
    writeln!(out, "property list uchar int vertex_indices\nend_header")?;

    for (index, position) in mesh.positions.iter().enumerate() {
        let position = mesh.in_source(Meaning::Position, *position);
        match mesh.needs_doubles() {
            true => out.write_all(bytes_of(&position))?,
            false => out.write_all(bytes_of(&single(position)))?,
        }
        out.write_all(bytes_of(&single(mesh.in_source(Meaning::Normal, mesh.normals[index]))))?;
        if let Some(color) = mesh.colors.get(index) {
            out.write_all(&srgb(*color).map(|value| (255.0 * value).round() as u8))?;
        }
        if let Some(velocity) = mesh.velocities.get(index) {
            out.write_all(bytes_of(&single(mesh.in_source(Meaning::Vector, *velocity))))?;
        }
    }
    mesh.triangles.iter().try_for_each(|triangle| {
        out.write_all(&[3])?;
        out.write_all(bytes_of(triangle))
    })
}
