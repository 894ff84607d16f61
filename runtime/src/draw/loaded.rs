//! One drawing on the GPU: its records, its order for the last eye, and its pipelines.

use usva_shaders::{Commands, Draws, Groups, Kernel, Pairs, Resources, Shader};
use usva_shaders::{Composer, filled_buffer, storage_buffer, uniform_buffer};
use wgpu::BufferUsages as Usage;

use super::eye::Eye;
use super::passes::Passes;
use super::plan::{Geometry, MAX_LEVELS};
use super::reduced::Reduced;
use super::specks::Specks;
use super::{Painter, Pass, Purpose, flipbook, pipelines, strands};
use crate::Error;
use crate::codegen::DrawingProgram;
use crate::language::Form;

/// The size of a pose, of a look and of a `LevelDraw` in the shaders.
const RECORD_BYTES: u64 = 32;
const TRAVEL_BYTES: u64 = 16;

#[derive(Debug)]
pub(super) struct LoadedDrawing {
    record: Kernel,
    resources: Resources,
    /// What the texture is yet to be filled from.
    texels: Option<wgpu::Buffer>,
    levels: u32,
    order: Pairs,
    strands: Option<Pairs>,
    /// The eye that `order` is right for.
    arranged_for: Option<Eye>,
    passes: Passes,
    reduced: Option<Reduced>,
    specks: Option<Specks>,
}

impl LoadedDrawing {
    /// Room for `capacity` points. `shader` is the program's generated one. `is_crowd` if one
    /// instance may have very many.
    pub fn new(
        device: &wgpu::Device,
        program: &DrawingProgram,
        shader: &Shader,
        (capacity, is_crowd): (u32, bool),
    ) -> Result<Self, Error> {
        let (drawing, capacity) = (&program.drawing, capacity.max(1));
        let widest = if drawing.has_strands() { strands::JOINT_BYTES } else { RECORD_BYTES };
        let most =
            (device.limits().max_storage_buffer_binding_size / widest).min(Pairs::MAX.into());
        if u64::from(capacity) > most {
            return Err(Error::NoRoom(format!(
                "`{}` can draw {most} points, but its `points` may hold {capacity} over all instances; lower their capacity or allow fewer instances",
                drawing.form.name()
            )));
        }
        let Geometry { plan, indices, vertices } = Geometry::of(drawing);
        let draws = [0_u8; RECORD_BYTES as usize * MAX_LEVELS];
        let draws = filled_buffer(
            device,
            "draws",
            &draws,
            Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT,
        );
        let mut resources = Resources::new()
            .with("eye", uniform_buffer::<Eye>(device, "eye"))
            .with("draw_plan", filled_buffer(device, "draw plan", &[plan], Usage::UNIFORM))
            .with("indices", filled_buffer(device, "indices", &indices, Usage::INDEX))
            .with("mesh_vertices", filled_buffer(device, "vertices", &vertices, Usage::STORAGE))
            .with("level_draws", draws.clone())
            .with("level_draws_out", draws)
            .with("joints", storage_buffer(device, "no joints", strands::JOINT_BYTES));
        let records = RECORD_BYTES * u64::from(capacity);
        for (name, bytes) in [
            ("point_poses", records),
            ("point_looks", records),
            (
                "point_travels",
                if drawing.is_solid() { TRAVEL_BYTES * u64::from(capacity) } else { 0 },
            ),
            ("record_count", RECORD_BYTES),
        ] {
            let buffer = storage_buffer(device, name, bytes);
            resources.set(&format!("{name}_out"), buffer.clone());
            resources.set(name, buffer);
        }
        let has_specks = is_crowd && Specks::suit(drawing);
        let specks = has_specks.then(|| Specks::new(device, drawing)).transpose()?;
        let key_bytes = if drawing.sorts_by_depth() || has_specks { 3 } else { 1 };
        let sorted = specks.as_ref().map_or(resources.buffer("record_count"), Specks::large_count);
        let order = Pairs::new(device, capacity, key_bytes, sorted);
        resources.set("draw_keys", order.unsorted().clone());
        resources.set("draw_order", order.sorted().clone());
        let strands = (drawing.has_strands())
            .then(|| strands::allocate(device, capacity, program.has_strand_keys, &mut resources));
        let texels = drawing.texture.as_ref().map(|flipbook| {
            let (frames, texels) = flipbook.allocate(device);
            resources.set("frames", frames);
            resources.set("frame_sampler", sampler(device, &drawing.form));
            texels
        });
        Ok(Self {
            record: Kernel::new(device, shader, "record_points")?,
            resources,
            texels,
            levels: plan.level_count,
            order,
            strands,
            arranged_for: None,
            passes: Passes::default(),
            reduced: (drawing.downscale > 1)
                .then(|| Reduced::new(drawing.downscale))
                .transpose()?,
            specks,
        })
    }

    /// Evaluates the author's expressions for every point of the effect whose resources are given.
    pub fn record(&mut self, commands: &mut Commands, effect: &Resources, points: Groups) {
        if let Some(texels) = self.texels.take() {
            flipbook::upload(commands, &texels, self.resources.texture("frames").texture());
        }
        self.arranged_for = None;
        self.passes.begin_frame();
        self.reduced.iter_mut().for_each(Reduced::begin_frame);
        // With no points, nothing runs that would write the count.
        commands.encoder().clear_buffer(self.resources.buffer("record_count"), 0, None);
        commands.dispatch(&self.record, &[&self.resources, effect], points);
    }

    /// Joins the records into strands, and adds them to the bounds of all solids.
    pub fn link(&self, commands: &mut Commands, painter: &Painter, program: &DrawingProgram) {
        if let Some(pairs) = &self.strands {
            painter.linker.run(commands, &painter.sort, pairs, &self.resources);
        }
        if program.drawing.is_solid() {
            commands.dispatch(
                &painter.bound,
                &[&self.resources, &painter.resources],
                self.elements(),
            );
        }
    }

    pub fn compile(
        &mut self,
        (device, lights): (&wgpu::Device, &Composer),
        (program, deformer): (&DrawingProgram, Option<&Shader>),
        purpose: Purpose,
    ) -> Result<(), Error> {
        let DrawingProgram { drawing, is_opaque, .. } = program;
        self.reduced.iter_mut().try_for_each(|reduced| reduced.compile(device, purpose))?;
        self.specks.iter_mut().try_for_each(|specks| specks.compile(device, purpose))?;
        let purpose = self.own_purpose(purpose);
        let compile = || pipelines::compile(device, lights, drawing, deformer, *is_opaque, purpose);
        Ok(self.passes.compile(purpose, compile)?)
    }

    /// Culls and sorts the elements, unless they were last arranged for the same eye.
    pub fn arrange(&mut self, commands: &mut Commands, painter: &Painter, pass: &Pass) {
        self.reduced.iter_mut().for_each(|reduced| reduced.admit(&painter.device, pass));
        let eye = self.reduced.as_ref().map_or(pass.eye, |it| pass.eye.reduced(it.downscale));
        self.passes.admit(pass.view);
        self.specks.iter_mut().for_each(|specks| specks.admit(&painter.device, pass));
        if self.arranged_for.replace(eye) == Some(eye) {
            return;
        }
        commands.write(self.resources.buffer("eye"), 0, &[eye]);
        // Specks are arranged as they are drawn.
        if self.specks.is_none() {
            commands.dispatch(&painter.key, &[&self.resources], self.elements());
            painter.sort.run(commands, &self.order);
            commands.dispatch(&painter.plan, &[&self.resources], Groups::Count(1));
        }
    }

    /// Nothing, unless it has been prepared for `wanted`. `shared` are the painter's and the effect's.
    pub fn draws<'a>(&'a self, wanted: &Pass<'a>, shared: [&'a Resources; 2]) -> Option<Draws<'a>> {
        let (pass, kept) = self.passes.find(self.own_purpose(wanted.purpose), wanted.view)?;
        Some(Draws {
            pass,
            sets: [&[kept, &self.resources], &shared, wanted.sets].concat(),
            indices: self.resources.buffer("indices"),
            arguments: self.resources.buffer("level_draws"),
            count: self.levels,
        })
    }

    /// Whether it needs [`draw_alone`](Self::draw_alone), and cannot share a pass with others.
    pub fn has_own_passes(&self) -> bool {
        self.reduced.is_some() || self.specks.is_some()
    }

    pub fn draw_alone(
        &self,
        commands: &mut Commands,
        painter: &Painter,
        draws: &Draws,
        pass: &Pass,
    ) {
        if let Some(reduced) = &self.reduced {
            reduced.draw(commands, draws, pass);
        } else if let Some(specks) = &self.specks {
            specks.draw(commands, draws, (&painter.sort, &self.order, self.elements()), pass);
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        let sorts = self.strands.iter().chain([&self.order]);
        // The set names one or both buffers of each sort as well.
        let named_too = |pairs: &Pairs| {
            pairs.sorted().size() * (1 + u64::from(pairs.sorted() != pairs.unsorted()))
        };
        self.resources.bytes()
            + self.reduced.as_ref().map_or(0, Reduced::gpu_bytes)
            + self.specks.as_ref().map_or(0, Specks::gpu_bytes)
            + sorts.map(|pairs| pairs.gpu_bytes() - named_too(pairs)).sum::<u64>()
    }

    fn own_purpose(&self, of_pass: Purpose) -> Purpose {
        if self.reduced.is_some() { Reduced::PURPOSE } else { of_pass }
    }

    fn elements(&self) -> Groups<'_> {
        Groups::Indirect(self.resources.buffer("record_count"), 1)
    }
}

/// A texture repeats along a strand, around a tube and over a mesh.
fn sampler(device: &wgpu::Device, form: &Form) -> wgpu::Sampler {
    use wgpu::AddressMode::{ClampToEdge, Repeat};
    let (address_mode_u, address_mode_v) = match form {
        Form::Sprites | Form::Lines => (ClampToEdge, ClampToEdge),
        Form::Ribbons => (Repeat, ClampToEdge),
        Form::Meshes { .. } | Form::Tubes { .. } => (Repeat, Repeat),
    };
    device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("flipbook"),
        address_mode_u,
        address_mode_v,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}
