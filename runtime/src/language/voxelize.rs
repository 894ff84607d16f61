//! The `voxelize` line: a character as a source of a volume.

use usva_rasterizer::GridMesh;

use super::Cast;
use crate::codegen::Snippet;
use crate::document::Node;

/// In voxels, of a surface that states none.
const USUAL_THICKNESS: f32 = 2.0;

#[derive(Debug)]
pub(crate) struct Voxelize {
    pub character: usize,
    pub is_solid: bool,
    pub thickness: f32,
    pub when: Option<Snippet>,
    pub position: Option<Snippet>,
    pub orient: Option<Snippet>,
    pub density: Option<Snippet>,
    pub color: Option<Snippet>,
    pub velocity: Option<Snippet>,
}

impl Voxelize {
    pub(super) fn read(line: Node, cast: &Cast, voxel: Option<f32>) -> Option<Self> {
        let placing = ["solid", "thickness", "when", "position", "orient"];
        line.allow(1, &[&placing[..], &["density", "color", "velocity"]].concat());
        let subject = line.subject("voxelize \"name-of-character\"")?;
        let character = cast.named_by(subject)?;
        let Some(voxel) = voxel else {
            line.fail(
                "`voxelize` needs the width of a voxel",
                "Give the volume `voxel=0.02`, say.",
            );
            return None;
        };
        let model = &cast.list[character].model;
        let empty = (glam::Vec3::INFINITY, glam::Vec3::NEG_INFINITY);
        let positions = model.vertices().iter().map(|vertex| vertex.position);
        let (low, high) = positions.fold(empty, |(low, high), at| (low.min(at), high.max(at)));
        let (size, triangles) = ((high - low).max_element(), model.triangles().len());
        if size > GridMesh::MOST_ACROSS * voxel {
            subject.fail(
                format!("it measures {size} m, which is over {} voxels", GridMesh::MOST_ACROSS),
                "Give the character a `height`, or the volume a larger `voxel`.",
            );
        }
        if triangles > GridMesh::MOST_TRIANGLES {
            subject.fail(
                format!(
                    "it has {triangles} triangles, and the most is {}",
                    GridMesh::MOST_TRIANGLES
                ),
                "Export a simpler mesh. Triangles under a voxel add no detail.",
            );
        }
        let is_solid = line.property("solid").and_then(|value| value.flag()).unwrap_or(false);
        let thickness = line.property("thickness");
        let thickness = thickness.and_then(|it| it.number(0.0..=GridMesh::MOST_THICKNESS * voxel));
        Some(Self {
            character,
            is_solid,
            thickness: thickness.unwrap_or(if is_solid { 0.0 } else { USUAL_THICKNESS * voxel }),
            when: line.expression("when"),
            position: line.expression("position"),
            orient: line.expression("orient"),
            density: line.expression("density"),
            color: line.expression("color"),
            velocity: line.expression("velocity"),
        })
    }
}
