//! The `voxelize` lines in the program of a volume.

use glam::Vec3;
use usva_rasterizer::GridMesh;

use super::sampling::VoxelWrites;
use super::tokens::Tokens;
use super::{Snippet, Unit};
use crate::language::{Description, Type, Voxelize};

/// What the grid must know of a line.
#[derive(Debug)]
pub(crate) struct MeshSource {
    model: usva_ingest::Character,
    positions: Vec<Vec3>,
    is_solid: bool,
    thickness: f32,
    nearest_within: Option<f32>,
}

impl MeshSource {
    pub(super) fn new(effect: &Description, line: &Voxelize) -> Self {
        let model = effect.cast.list[line.character].model.clone();
        // Velocity is kept at every second voxel, so it is set a little beyond the density.
        let for_velocity = line.velocity.is_some().then_some(1.0);
        let for_fog = (reads_skin(&line.density) || reads_skin(&line.color)).then_some(0.0);
        Self {
            positions: model.vertices().iter().map(|vertex| vertex.position).collect(),
            model,
            is_solid: line.is_solid,
            thickness: line.thickness,
            nearest_within: for_velocity.or(for_fog),
        }
    }

    pub fn mesh(&self) -> GridMesh<'_> {
        let mut mesh = GridMesh::new(&self.positions, self.model.triangles());
        (mesh.is_solid, mesh.thickness) = (self.is_solid, self.thickness);
        mesh.nearest_within = self.nearest_within;
        mesh
    }
}

fn reads_skin(value: &Option<Snippet>) -> bool {
    let tokens = Tokens::new(value.as_ref().map_or("", |it| &it.text));
    (0..tokens.bytes.len()).any(|index| tokens.word(index) == "skin")
}

impl Unit<'_, '_> {
    /// Returns the statements that add the density and the velocity of the volume's `mesh`-th line.
    pub(super) fn write_voxelize(
        &mut self,
        mesh: usize,
        line: &Voxelize,
        persists: bool,
    ) -> Vec<(String, VoxelWrites)> {
        let mut parts = Vec::new();
        if line.density.is_some() || line.color.is_some() || line.velocity.is_none() {
            let finds_skin = reads_skin(&line.density) || reads_skin(&line.color);
            let density = (Type::F32, line.density.as_ref(), if persists { "dt" } else { "1.0" });
            let color = (Type::VEC3, line.color.as_ref(), "1.0");
            self.open_cover(
                &format!("mesh_density_{mesh}"),
                mesh,
                "cover_.share > 0.0",
                finds_skin,
            );
            self.write_use("emit_density", &[(Type::F32, None, "cover_.share"), density, color]);
            writeln!(self, "}} }}");
            let writes = VoxelWrites { color: line.color.is_some(), ..VoxelWrites::default() };
            parts.push((format!("mesh_density_{mesh}();"), writes));
        }
        if let Some(velocity) = &line.velocity {
            let finds_skin = reads_skin(&line.velocity);
            self.open_cover(&format!("mesh_velocity_{mesh}"), mesh, "cover_.is_near", finds_skin);
            self.write_use("voxel.v = ", &[(Type::VEC3, Some(velocity), "")]);
            writeln!(self, "}} }}");
            let writes = VoxelWrites { velocity: true, ..VoxelWrites::default() };
            parts.push((format!("mesh_velocity_{mesh}();"), writes));
        }
        parts
    }

    /// Starts a function, and in it the block that runs where `condition` holds.
    fn open_cover(&mut self, name: &str, mesh: usize, condition: &str, finds_skin: bool) {
        writeln!(self, "fn {name}() {{ let cover_ = mesh_cover(instance_index, {mesh}u);");
        writeln!(self, "if {condition} {{");
        if finds_skin {
            writeln!(self, "find_skin({mesh}u, cover_.triangle);");
        }
    }

    /// Writes what `effect/voxelize` needs of the lines, each with whether it stands in `spawn`.
    pub(super) fn write_placings(&mut self, lines: &[(&Voxelize, bool)]) {
        // Meshes are placed before there are voxels.
        let writes = self.draft.voxel.take();
        writeln!(self, "#import effect/voxelize\nfn mesh_is_due(mesh_: u32) -> bool {{");
        for (mesh, (line, is_spawn)) in lines.iter().enumerate() {
            let start = format!("if mesh_ == {mesh}u {{ return is_due({is_spawn}) && ");
            self.write_use(&start, &[(Type::BOOL, line.when.as_ref(), "true")]);
            writeln!(self, "}}");
        }
        writeln!(self, "return false; }}\nfn mesh_placing(mesh_: u32) -> MeshPlacing {{");
        for (mesh, (line, _)) in lines.iter().enumerate() {
            let character = self.character(line.character);
            write!(self, "if mesh_ == {mesh}u {{ return MeshPlacing({character}, ");
            self.expression(Type::VEC3, line.position.as_ref(), "emitter.P");
            write!(self, ", ");
            self.expression(Type::VEC4, line.orient.as_ref(), "NO_ROTATION");
            writeln!(self, "); }}");
        }
        writeln!(self, "return MeshPlacing(); }}");
        self.draft.voxel = writes;
        let placings =
            lines.iter().flat_map(|(line, _)| [&line.when, &line.position, &line.orient]);
        for value in placings.filter(|value| reads_skin(value)).flatten() {
            let remedy = "Read it in `density`, `color` or `velocity`, or use `character.NAME`.";
            self.report(value.span.problem("there is no `skin` until the mesh is placed", remedy));
        }
    }
}
