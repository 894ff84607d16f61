//! The surfaces of all effects: one mesh, and one draw in each pass.

use glam::Vec3;
use usva_rasterizer::{MAX_VOLUMES, MeshStats, Mesher, Rasterizer};
use usva_shaders::{Commands, Composer, Draws, Kernel, Resources};
use usva_shaders::{shared_struct, storage_buffer, uniform_buffer};

use super::passes::Passes;
use super::{Eye, Pass, Purpose, pipelines};
use crate::Error;

shared_struct! {
    struct SurfaceFinish in "draw/finish" {
        to_world: [f32; 16],
        drift: [f32; 16],
        travel_from_velocity: [f32; 12],
        color: Vec3,
        roughness: f32,
        emission: Vec3,
        metallic: f32,
        casts_shadows: u32,
        tint: f32,
        glow: [f32; 2],
        coat: f32,
        subsurface: f32,
        occlusion: f32,
        _padding: u32,
    }
}

/// What the mesh holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Meshed {
    Nothing,
    /// What the effects' `surface` nodes ask for.
    Surfaces,
    /// One volume at a level that the host chose. It has no finish, so it is not drawn.
    Export,
}

#[derive(Debug)]
pub(crate) struct Surfaces {
    pub mesher: Mesher,
    pub meshed: Meshed,
    /// What an effect's `evaluate_surfaces` writes.
    pub(super) described: Resources,
    /// The mesher's buffers.
    borrowed: Resources,
    own: Resources,
    bound: Kernel,
    passes: Passes,
}

impl Surfaces {
    pub fn new(device: &wgpu::Device, triangles: u32) -> Result<Self, Error> {
        let mesher = Mesher::new(device, triangles)?;
        let finishes =
            storage_buffer(device, "finishes", size_of::<[SurfaceFinish; MAX_VOLUMES]>() as u64);
        Ok(Self {
            described: Resources::new()
                .with("iso_levels", mesher.levels().clone())
                .with("finishes_out", finishes.clone()),
            borrowed: borrow(&mesher),
            own: Resources::new()
                .with("finishes", finishes)
                .with("eye", uniform_buffer::<Eye>(device, "eye")),
            bound: Kernel::new(device, &Composer::new().compose("draw/marched")?, "bound_marched")?,
            mesher,
            meshed: Meshed::Nothing,
            passes: Passes::default(),
        })
    }

    pub(super) fn resize(&mut self, triangles: u32) -> Result<(), Error> {
        self.mesher.resize(triangles)?;
        (self.borrowed, self.meshed) = (borrow(&self.mesher), Meshed::Nothing);
        self.passes.forget_views();
        Ok(())
    }

    /// Comes before the effects describe their surfaces.
    pub(super) fn begin_frame(&mut self, commands: &mut Commands) {
        self.meshed = Meshed::Nothing;
        self.passes.begin_frame();
        self.mesher.set_levels(commands, &[]);
    }

    /// Meshes what they described, and adds it to the `solid_bounds` in `shared`.
    pub(super) fn extract(
        &mut self,
        commands: &mut Commands,
        rasterizer: &Rasterizer,
        shared: &Resources,
    ) -> Result<(), Error> {
        self.mesher.extract(commands, rasterizer)?;
        let sets = &[&self.borrowed, &self.own, shared];
        commands.dispatch(&self.bound, sets, self.mesher.over_vertices());
        self.meshed = Meshed::Surfaces;
        Ok(())
    }

    pub fn compile(
        &mut self,
        (device, lights): (&wgpu::Device, &Composer),
        purpose: Purpose,
    ) -> Result<(), Error> {
        if !matches!(purpose, Purpose::Transparent { .. }) {
            self.passes.compile(purpose, || pipelines::compile_marched(device, lights, purpose))?;
        }
        Ok(())
    }

    /// Readies the draw, if the pass has one.
    pub(super) fn prepare(
        &mut self,
        commands: &mut Commands,
        compiler: (&wgpu::Device, &Composer),
        pass: &Pass,
    ) -> Result<(), Error> {
        if self.meshed == Meshed::Surfaces && !matches!(pass.purpose, Purpose::Transparent { .. }) {
            self.compile(compiler, pass.purpose)?;
            self.passes.admit(pass.view);
            commands.write(self.own.buffer("eye"), 0, &[pass.eye]);
        }
        Ok(())
    }

    pub(super) fn draws<'a>(&'a self, pass: &Pass<'a>, shared: &'a Resources) -> Option<Draws<'a>> {
        let found = self.passes.find(pass.purpose, pass.view);
        let (pipeline, kept) = found.filter(|_| self.meshed == Meshed::Surfaces)?;
        let mesh = self.mesher.buffers();
        Some(Draws {
            pass: pipeline,
            sets: [&[kept, &self.borrowed, &self.own, shared], pass.sets].concat(),
            indices: mesh.indices,
            arguments: mesh.draw,
            count: 1,
        })
    }

    pub fn stats(&self) -> MeshStats {
        if self.meshed == Meshed::Nothing { MeshStats::default() } else { self.mesher.stats() }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.mesher.gpu_bytes() + self.own.bytes()
    }
}

fn borrow(mesher: &Mesher) -> Resources {
    let mesh = mesher.buffers();
    Resources::new()
        .with("marched_vertices", mesh.vertices.clone())
        .with("marched_colors", mesh.colors.clone())
        .with("marched_velocities", mesh.velocities.clone())
        .with("marched_counts", mesh.draw.clone())
}
