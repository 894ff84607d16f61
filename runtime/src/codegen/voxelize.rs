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
        let for_fog = fog_reads_skin(line).then_some(0.0);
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

fn fog_reads_skin(line: &Voxelize) -> bool {
    reads_skin(&line.density) || reads_skin(&line.color)
}

fn reads_skin(value: &Option<Snippet>) -> bool {
    let tokens = Tokens::new(value.as_ref().map_or("", |it| &it.text));
    (0..tokens.bytes.len()).any(|index| tokens.word(index) == "skin")
}

impl Unit<'_, '_> {
    /// Returns the statements that add the density and the velocity of lines that follow each other.
    /// The first is the volume's mesh number `first`.
    pub(super) fn write_voxelize(
        &mut self,
        first: usize,
        lines: &[&Voxelize],
        adds_up: bool,
    ) -> Vec<(String, VoxelWrites)> {
        let (mut parts, numbered) = (Vec::new(), || (first..).zip(lines.iter().copied()));
        let adds_fog =
            |it: &Voxelize| it.density.is_some() || it.color.is_some() || it.velocity.is_none();
        let fogs: Vec<_> = numbered().filter(|(_, line)| adds_fog(line)).collect();
        if !fogs.is_empty() {
            let name = format!("mesh_density_{first}");
            self.open_loop(&name, &fogs, "cover_.share > 0.0", fog_reads_skin);
            for (mesh, line) in &fogs {
                let density =
                    (Type::F32, line.density.as_ref(), if adds_up { "dt" } else { "1.0" });
                let color = (Type::VEC3, line.color.as_ref(), "1.0");
                let start = format!("if mesh_ == {mesh}u {{ emit_density");
                self.write_use(&start, &[(Type::F32, None, "cover_.share"), density, color]);
                writeln!(self, "}}");
            }
            writeln!(self, "}} }} }}");
            let color = lines.iter().any(|line| line.color.is_some());
            parts.push((format!("{name}();"), VoxelWrites { color, ..VoxelWrites::default() }));
        }
        let flows: Vec<_> = numbered().filter(|(_, line)| line.velocity.is_some()).collect();
        if !flows.is_empty() {
            let name = format!("mesh_velocity_{first}");
            self.open_loop(&name, &flows, "cover_.is_near", |line| reads_skin(&line.velocity));
            for (mesh, line) in &flows {
                let start = format!("if mesh_ == {mesh}u {{ voxel.v = ");
                self.write_use(&start, &[(Type::VEC3, line.velocity.as_ref(), "")]);
                writeln!(self, "}}");
            }
            writeln!(self, "}} }} }}");
            let writes = VoxelWrites { velocity: true, ..VoxelWrites::default() };
            parts.push((format!("{name}();"), writes));
        }
        parts
    }

    /// Starts a function that visits those of `lines` for which `condition` holds at the voxel. They
    /// share one loop, since a software driver also pays for the branches that it does not take.
    fn open_loop(
        &mut self,
        name: &str,
        lines: &[(usize, &Voxelize)],
        condition: &str,
        needs_skin: fn(&Voxelize) -> bool,
    ) {
        let bits = |is_wanted: fn(&Voxelize) -> bool| -> u32 {
            lines.iter().map(|(mesh, line)| u32::from(is_wanted(line)) << mesh).sum()
        };
        let (all, skinned) = (bits(|_| true), bits(needs_skin));
        writeln!(
            self,
            "fn {name}() {{ let found_ = mesh_voxel(instance_index);
for (var left_ = found_.meshes & {all}u; left_ != 0u; left_ &= left_ - 1u) {{
let mesh_ = firstTrailingBit(left_) % MOST_MESHES;
let cover_ = mesh_cover(found_, mesh_);
if {condition} {{"
        );
        if skinned != 0 {
            writeln!(
                self,
                "if (({skinned}u >> mesh_) & 1u) != 0u {{ find_skin(mesh_, cover_.triangle); }}"
            );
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
