//! A character's skin on the GPU: one draw for all instances, which skins each vertex as it goes.

use usva_shaders::{
    Commands, Composer, Draws, Groups, Kernel, Resources, Shader, filled_buffer, uniform_buffer,
};
use wgpu::BufferUsages as Usage;

use super::passes::Passes;
use super::{Eye, Painter, Pass, Purpose, pipelines};
use crate::Error;
use crate::codegen::BodyProgram;

#[derive(Debug)]
pub(super) struct LoadedBody {
    bound: Kernel,
    resources: Resources,
    vertices: u32,
    passes: Passes,
}

/// A body, with what it needs of its effect.
pub(super) struct BodySubject<'a> {
    pub loaded: &'a mut LoadedBody,
    pub program: &'a BodyProgram,
    pub shader: &'a Shader,
    pub effect: &'a Resources,
}

impl LoadedBody {
    pub fn new(
        device: &wgpu::Device,
        shader: &Shader,
        model: &usva_ingest::Character,
    ) -> Result<Self, Error> {
        let indices = model.triangles().as_flattened();
        let most = device.limits().max_buffer_size / size_of::<[u32; 3]>() as u64;
        if model.triangles().len() as u64 > most {
            return Err(Error::NoRoom(format!(
                "`body` can draw {most} triangles, but its character has {}; export a simpler mesh",
                model.triangles().len()
            )));
        }
        let arguments = [indices.len() as u32, 0, 0, 0, 0];
        let arguments =
            filled_buffer(device, "draw", &arguments, Usage::INDIRECT | Usage::COPY_DST);
        Ok(Self {
            bound: Kernel::new(device, shader, "bound_body")?,
            resources: Resources::new()
                .with("eye", uniform_buffer::<Eye>(device, "eye"))
                .with("indices", filled_buffer(device, "indices", indices, Usage::INDEX))
                .with("arguments", arguments),
            vertices: model.vertices().len() as u32,
            passes: Passes::default(),
        })
    }

    /// Readies the frame's draws, and adds the skin to the bounds of all solids.
    pub fn record(
        &mut self,
        commands: &mut Commands,
        painter: &Painter,
        effect: &Resources,
        instances: u32,
    ) {
        self.passes.begin_frame();
        commands.write(self.resources.buffer("arguments"), size_of::<u32>() as u64, &[instances]);
        let groups = Groups::covering(self.vertices.saturating_mul(instances));
        commands.dispatch(&self.bound, &[&self.resources, &painter.resources, effect], groups);
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.resources.bytes()
    }
}

impl BodySubject<'_> {
    pub fn is_in(&self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Depth { is_shadow, .. } => self.program.casts_shadows || !is_shadow,
            Purpose::Solid { .. } => true,
            Purpose::Transparent { .. } => false,
        }
    }

    pub fn compile(
        &mut self,
        (device, lights): (&wgpu::Device, &Composer),
        purpose: Purpose,
    ) -> Result<(), Error> {
        let is_cut = self.program.is_cut;
        let compile = || pipelines::compile_body(device, lights, self.shader, is_cut, purpose);
        Ok(self.loaded.passes.compile(purpose, compile)?)
    }

    pub fn prepare(&mut self, commands: &mut Commands, pass: &Pass) {
        self.loaded.passes.admit(pass.view);
        commands.write(self.loaded.resources.buffer("eye"), 0, &[pass.eye]);
    }

    /// Nothing, unless it has been prepared for the pass.
    pub fn draws<'a>(&'a self, pass: &Pass<'a>, shared: &'a Resources) -> Option<Draws<'a>> {
        let (pipeline, kept) = self.loaded.passes.find(pass.purpose, pass.view)?;
        let own = &self.loaded.resources;
        Some(Draws {
            pass: pipeline,
            sets: [&[kept, own, shared, self.effect], pass.sets].concat(),
            indices: own.buffer("indices"),
            arguments: own.buffer("arguments"),
            count: 1,
        })
    }
}
