//! Binary glTF. Its vertices are `f32`, so the source's origin goes into the node's translation.

use std::io::{self, Write};

use bytemuck::cast_slice;
use serde_json::{Value, json};

use super::{TriangleMesh, single};
use crate::Transform;
use crate::schema::Meaning;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub(super) fn write(out: &mut impl Write, mesh: &TriangleMesh) -> io::Result<()> {
    let upright = Transform { up: mesh.transform.up, ..Transform::default() };
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "Usva" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "surface", "translation": upright.to_usva(mesh.transform.origin) }],
    });
    // The format allows no empty mesh.
    let mut binary = Vec::new();
    if !mesh.triangles.is_empty() {
        let in_units =
            |vector: &[f32; 3]| single(upright.to_usva(mesh.in_source(Meaning::Vector, *vector)));
        let attributes = [
            ("POSITION", mesh.positions.iter().map(in_units).collect()),
            ("NORMAL", mesh.normals.clone()),
            ("COLOR_0", mesh.colors.iter().map(|it| it.map(|part| part.clamp(0.0, 1.0))).collect()),
            ("_VELOCITY", mesh.velocities.iter().map(in_units).collect()),
        ];
        binary = add_mesh(&mut document, &attributes, &mesh.triangles);
    }

    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let chunks = [(b"JSON", text), (b"BIN\0", binary)];
    let chunks = || chunks.iter().filter(|(_, bytes)| !bytes.is_empty());
    let length = u32::try_from(12 + chunks().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>());
    let length = length.map_err(|_| io::Error::other("a .glb file holds at most 4 GiB"))?;
    out.write_all(&[*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].concat())?;
    chunks().try_for_each(|(kind, bytes)| {
        out.write_all(&[(bytes.len() as u32).to_le_bytes(), **kind].concat())?;
        out.write_all(bytes)
    })
}

/// Returns the binary chunk. The positions come first.
fn add_mesh(
    document: &mut Value,
    attributes: &[(&str, Vec<[f32; 3]>)],
    triangles: &[[u32; 3]],
) -> Vec<u8> {
    let (mut binary, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |bytes: &[u8], target: u32, mut accessor: Value| {
        accessor["bufferView"] = views.len().into();
        views.push(json!({ "buffer": 0, "byteOffset": binary.len(), "byteLength": bytes.len(), "target": target }));
        binary.extend_from_slice(bytes);
        accessors.push(accessor);
        accessors.len() - 1
    };
    let mut primitive = json!({ "attributes": {}, "material": 0 });
    for (name, values) in attributes.iter().filter(|(_, values)| !values.is_empty()) {
        let accessor = json!({ "componentType": FLOAT, "type": "VEC3", "count": values.len() });
        primitive["attributes"][name] = add(cast_slice(values), ARRAY_BUFFER, accessor).into();
    }
    let accessor =
        json!({ "componentType": UNSIGNED_INT, "type": "SCALAR", "count": 3 * triangles.len() });
    primitive["indices"] = add(cast_slice(triangles), ELEMENT_ARRAY_BUFFER, accessor).into();
    for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
        let along = |axis: usize| attributes[0].1.iter().map(|at| at[axis]).reduce(pick);
        accessors[0][key] = json!([0, 1, 2].map(along));
    }

    document["nodes"][0]["mesh"] = 0.into();
    document["meshes"] = json!([{ "name": "surface", "primitives": [primitive] }]);
    // The default material is a metal.
    document["materials"] =
        json!([{ "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0.5 } }]);
    document["buffers"] = json!([{ "byteLength": binary.len() }]);
    (document["bufferViews"], document["accessors"]) = (views.into(), accessors.into());
    binary
}
