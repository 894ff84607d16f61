//! Spreads points over triangles, evenly by area.

use super::Topology;
use super::blend::Blend;
use super::vector::Vector;
use crate::bytes::Bytes;
use crate::import::{BatchColumn, Sink};
use crate::numbers::Storage;
use crate::schema::{Class, Role, Schema};
use crate::{Error, Result};

/// The last mesh that was measured. Later frames with the same triangles reuse its areas, so that
/// their points stay on the same spots of a deforming surface.
#[derive(Default)]
pub(crate) struct SurfaceAreas {
    vertex_points: Vec<u32>,
    /// The area up to the end of each triangle.
    totals: Vec<f64>,
}

/// The columns of `count` new points, which take the attributes of their place on the mesh.
/// `topology` has only triangles.
pub(super) fn scatter(
    columns: Vec<BatchColumn>,
    topology: &Topology,
    positions: &[Vector],
    count: usize,
    sink: &mut Sink,
) -> Result<Vec<BatchColumn>> {
    let triangles: &[[u32; 3]] = topology.vertex_points.as_chunks().0;
    let facing = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|point| positions[point as usize]);
        (b - a).cross(c - a)
    };
    let mut areas = sink.surface_areas();
    if areas.vertex_points != topology.vertex_points {
        let totals = triangles.iter().scan(0.0, |total, triangle| {
            *total += facing(triangle).length();
            Some(*total)
        });
        *areas = SurfaceAreas {
            vertex_points: topology.vertex_points.clone(),
            totals: totals.collect(),
        };
    }
    let whole = areas.totals.last().copied().filter(|whole| *whole > 0.0).ok_or_else(no_faces)?;

    let [mut points, mut vertices, mut primitives] = [(); 3].map(|()| Blend::default());
    let mut normals = Bytes::default();
    for sample in 0..count {
        // Equal steps through the total area choose the triangle, and how far from its first corner.
        let area = whole * (sample as f64 + 0.5) / count as f64;
        let triangle =
            areas.totals.partition_point(|&total| total <= area).min(triangles.len() - 1);
        let start = triangle.checked_sub(1).map_or(0.0, |previous| areas.totals[previous]);
        let outwards = ((area - start) / (areas.totals[triangle] - start)).clamp(0.0, 1.0).sqrt();
        // The golden ratio spreads neighbouring samples sideways.
        let across = (sample as f64 * 0.618_033_988_749_895 + 0.5).fract();
        let weights = [1.0 - outwards, outwards * (1.0 - across), outwards * across];
        points.mix(triangles[triangle].into_iter().zip(weights));
        vertices.mix(
            (0..3).map(|corner| topology.vertices.terms(3 * triangle + corner)[0].0).zip(weights),
        );
        primitives.copy(topology.primitives.terms(triangle)[0].0);
        normals.extend(&facing(&triangles[triangle]).unit().narrow());
    }
    drop(areas);
    sink.draft.is_scattered = true;

    let mut columns = points.apply_to_points(columns);
    columns.retain(|column| !column.schema.is(Class::Point, Role::Attribute, "id"));
    // As in Houdini, a vertex attribute hides a point's with the same name, and that a primitive's.
    for (class, blend) in [(Class::Vertex, vertices), (Class::Primitive, primitives)] {
        for column in
            columns.extract_if(.., |column| column.schema.class == class).collect::<Vec<_>>()
        {
            let mut column = blend.apply(column);
            column.schema.class = Class::Point;
            let name = &column.schema.name;
            match columns
                .iter()
                .position(|other| other.schema.is(Class::Point, column.schema.role, name))
            {
                _ if ["id", "P"].contains(&name.as_str()) => {}
                Some(at) if class == Class::Vertex => columns[at] = column,
                Some(_) => {}
                None => columns.push(column),
            }
        }
    }
    if !columns.iter().any(|column| column.schema.is(Class::Point, Role::Attribute, "N")) {
        columns
            .push(BatchColumn::new(Schema::attribute(Class::Point, "N", Storage::F32, 3), normals));
    }
    Ok(columns)
}

pub(crate) fn no_faces() -> Error {
    Error::new(
        "there are no faces with any area to scatter points on",
        "Export a mesh, or import the points without scattering",
    )
}
