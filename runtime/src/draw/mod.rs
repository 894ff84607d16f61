//! Draws points as sprites, meshes, ribbons, tubes and lines, volumes as surfaces, and characters.
//!
//! Once a frame a generated kernel turns each point into a record. For each eye, fixed kernels cull
//! and sort the records, and each level of detail is then one indirect draw for all instances.

mod bodies;
mod drawings;
mod eye;
mod flipbook;
mod loaded;
mod mesh;
mod passes;
mod pipelines;
mod plan;
mod shapes;
mod strands;
mod surfaces;

use glam::Vec3;
use usva_rasterizer::{Mesher, Rasterizer};
use usva_shaders::{Commands, Composer, Kernel, Latest, Resources, Shader, Sort};
use usva_shaders::{storage_buffer, storage_texture};
use wgpu::util::DeviceExt;

use self::bodies::{BodySubject, LoadedBody};
pub(crate) use self::drawings::Drawings;
pub(crate) use self::eye::Eye;
pub(crate) use self::flipbook::{Flipbook, MAX_FRAMES};
use self::loaded::LoadedDrawing;
pub(crate) use self::mesh::Mesh;
pub(crate) use self::pipelines::Purpose;
pub(crate) use self::plan::{MAX_LEVELS, MAX_VERTICES};
pub(crate) use self::shapes::SHAPES;
use self::strands::Linker;
pub(crate) use self::surfaces::{Meshed, Surfaces};
use crate::Error;
use crate::codegen::DrawingProgram;

/// The kernels that all drawings share.
#[derive(Debug)]
pub(crate) struct Painter {
    device: wgpu::Device,
    lights: Composer,
    sort: Sort,
    linker: Linker,
    key: Kernel,
    plan: Kernel,
    bound: Kernel,
    resources: Resources,
    bounds: Latest<[u32; 6]>,
    /// Only while something needs them.
    pub surfaces: Option<Surfaces>,
    /// Their budget.
    triangles: u32,
}

/// What the running effects have to draw, apart from their surfaces.
#[derive(Default)]
pub(crate) struct Subjects<'a> {
    drawings: Vec<Subject<'a>>,
    bodies: Vec<BodySubject<'a>>,
}

/// A drawing, with what it needs of its effect.
struct Subject<'a> {
    loaded: &'a mut LoadedDrawing,
    program: &'a DrawingProgram,
    /// Its generated vertex stage, if it has one.
    deformer: Option<&'a Shader>,
    effect: &'a Resources,
}

/// One pass over all drawings.
pub(crate) struct Pass<'a> {
    pub purpose: Purpose,
    pub eye: Eye,
    pub color: Option<&'a wgpu::TextureView>,
    pub depth: Option<&'a wgpu::TextureView>,
    /// A texture that tells the view from others, and the view's fog and lights.
    pub view: Option<&'a wgpu::TextureView>,
    pub sets: &'a [&'a Resources],
}

impl Painter {
    /// `lights` replaces the module `fog/lights`.
    pub fn new(device: &wgpu::Device, lights: Option<&str>, triangles: u32) -> Result<Self, Error> {
        Mesher::check_budget(device, triangles)?;
        let arrange = Composer::new().compose("draw/arrange")?;
        let blank = storage_texture(device, "blank", [1; 2], wgpu::TextureFormat::Rgba8Unorm);
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        let layers = wgpu::TextureViewDescriptor { dimension, ..Default::default() };
        Ok(Self {
            device: device.clone(),
            lights: lights
                .into_iter()
                .fold(Composer::new(), |all, wgsl| all.with("fog/lights", wgsl)),
            sort: Sort::new(device)?,
            linker: Linker::new(device)?,
            key: Kernel::new(device, &arrange, "key_elements")?,
            plan: Kernel::new(device, &arrange, "plan_draws")?,
            bound: Kernel::new(device, &arrange, "bound_elements")?,
            resources: Resources::new()
                .with("solid_bounds", storage_buffer(device, "bounds", 24))
                // Bound, but never read, by a drawing with no texture.
                .with("frames", blank.texture().create_view(&layers))
                .with("frame_sampler", device.create_sampler(&Default::default())),
            bounds: Latest::default(),
            surfaces: None,
            triangles,
        })
    }

    pub fn need_surfaces(&mut self) -> Result<&mut Surfaces, Error> {
        let existing = self.surfaces.take();
        let surfaces = existing.map_or_else(|| Surfaces::new(&self.device, self.triangles), Ok)?;
        Ok(self.surfaces.insert(surfaces))
    }

    pub fn set_triangles(&mut self, triangles: u32) -> Result<(), Error> {
        Mesher::check_budget(&self.device, triangles)?;
        self.surfaces.iter_mut().try_for_each(|surfaces| surfaces.resize(triangles))?;
        self.triangles = triangles;
        Ok(())
    }

    /// Comes before the records of all drawings.
    pub fn begin_frame(&mut self, commands: &mut Commands) {
        self.surfaces.iter_mut().for_each(|surfaces| surfaces.begin_frame(commands));
    }

    /// Follows them. `volumes` is the filled pool, if a running effect has surfaces.
    pub fn finish_frame(
        &mut self,
        commands: &mut Commands,
        volumes: Option<&Rasterizer>,
    ) -> Result<(), Error> {
        if let Some((surfaces, volumes)) = self.surfaces.as_mut().zip(volumes) {
            surfaces.extract(commands, volumes, &self.resources)?;
        }
        let (buffer, bounds) = (self.resources.buffer("solid_bounds"), self.bounds.clone());
        commands.download(buffer, 0..24, move |bytes| {
            *bounds.lock() = bytemuck::pod_read_unaligned(bytes)
        });
        commands.encoder().clear_buffer(buffer, 0, None);
        Ok(())
    }

    /// The lowest and the highest corner of a box around the solids of the newest finished frame.
    pub fn solid_bounds(&self) -> Option<[Vec3; 2]> {
        let sortable = *self.bounds.lock();
        let sides = sortable
            .map(|bits| f32::from_bits(if bits >> 31 == 1 { bits ^ 1 << 31 } else { !bits }));
        (sortable[0] != 0).then(|| [-Vec3::from_slice(&sides[3..]), Vec3::from_slice(&sides)])
    }

    /// Draws the subjects that the pass is for, in order, and then the surfaces.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        Subjects { mut drawings, mut bodies }: Subjects,
        pass: &Pass,
    ) -> Result<(), Error> {
        bodies.retain(|body| body.is_in(pass.purpose));
        drawings.retain(|subject| pass.purpose.includes(&subject.program.drawing));
        commands.stage("sort");
        for Subject { loaded, program, deformer, .. } in &mut drawings {
            loaded.prepare(self, (program, *deformer), pass.purpose, pass.view)?;
            loaded.arrange(commands, self, &pass.eye);
        }
        bodies.iter_mut().try_for_each(|body| body.prepare(commands, self, pass))?;
        if let Some(surfaces) = &mut self.surfaces {
            surfaces.prepare(commands, (&self.device, &self.lights), pass)?;
        }
        let surfaces = self.surfaces.as_ref().and_then(|it| it.draws(pass, &self.resources));
        let draws = drawings.iter().filter_map(|Subject { loaded, effect, .. }| {
            loaded.draws(pass.purpose, pass.view, &[&[&self.resources, effect], pass.sets].concat())
        });
        let bodies = bodies.iter().filter_map(|body| body.draws(pass, &self.resources));
        let draws: Vec<_> = draws.chain(bodies).chain(surfaces).collect();
        draws.iter().try_for_each(|draws| draws.pass.check(&draws.sets))?;
        commands.stage(match pass.purpose {
            Purpose::Transparent { .. } => "transparents",
            _ => "solids",
        });
        commands.draw(&draws, pass.color, pass.depth);
        Ok(())
    }
}

fn filled_buffer<T: bytemuck::Pod>(
    device: &wgpu::Device,
    label: &str,
    values: &[T],
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(values);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some(label),
        contents,
        usage,
    })
}
