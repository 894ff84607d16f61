//! Draws points as sprites, meshes, ribbons, tubes and lines, volumes as surfaces, and characters.
//!
//! Once a frame a generated kernel turns each point into a record. For each eye, fixed kernels cull
//! and sort the records, and each level of detail is then one indirect draw for all instances.

mod bodies;
mod cover;
mod drawings;
mod eye;
mod flipbook;
mod loaded;
mod mesh;
mod motion;
mod passes;
mod pipelines;
mod plan;
mod purpose;
mod reduced;
mod shapes;
mod specks;
mod strands;
mod surfaces;

use glam::{DVec3, Vec3};
use usva_rasterizer::{Mesher, Rasterizer};
use usva_shaders::{Canvas, Commands, Composer, Kernel, Latest, Resources, Shader, Sort};
use usva_shaders::{storage_buffer, storage_texture, uniform_buffer};

use self::bodies::{BodySubject, LoadedBody};
pub(crate) use self::drawings::Drawings;
pub(crate) use self::eye::Eye;
pub(crate) use self::flipbook::{Flipbook, MAX_FRAMES};
use self::loaded::LoadedDrawing;
pub(crate) use self::mesh::Mesh;
pub use self::motion::Motion;
use self::motion::MotionCameras;
pub(crate) use self::plan::{MAX_LEVELS, MAX_VERTICES};
pub(crate) use self::purpose::Purpose;
pub use self::purpose::Targets;
pub(crate) use self::shapes::SHAPES;
use self::strands::Linker;
pub(crate) use self::surfaces::{Meshed, Surfaces};
use crate::Error;
use crate::codegen::DrawingProgram;
use crate::simulation::decode_box;

/// The kernels that all drawings share.
#[derive(Debug)]
pub(crate) struct Painter {
    device: wgpu::Device,
    pub lights: Composer,
    sort: Sort,
    linker: Linker,
    key: Kernel,
    plan: Kernel,
    bound: Kernel,
    resources: Resources,
    /// With the host's origin at the time.
    bounds: Latest<(Option<[Vec3; 2]>, DVec3)>,
    /// Only while something needs them.
    pub surfaces: Option<Surfaces>,
    /// Their budget.
    pub triangles: u32,
}

/// What the running effects have to draw, apart from their surfaces.
#[derive(Default)]
pub(crate) struct Subjects<'a> {
    drawings: Vec<Subject<'a>>,
    bodies: Vec<BodySubject<'a>>,
}

impl Subjects<'_> {
    /// Those that `purpose` draws, with their pipelines for it.
    pub fn compiled(
        mut self,
        compiler: (&wgpu::Device, &Composer),
        purpose: Purpose,
    ) -> Result<Self, Error> {
        self.bodies.retain(|body| body.is_in(purpose));
        self.drawings.retain(|subject| purpose.includes(&subject.program.drawing));
        for Subject { loaded, program, deformer, .. } in &mut self.drawings {
            loaded.compile(compiler, (program, *deformer), purpose)?;
        }
        self.bodies.iter_mut().try_for_each(|body| body.compile(compiler, purpose))?;
        Ok(self)
    }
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
    pub canvas: Canvas<'a>,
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
                .with("motion_cameras", uniform_buffer::<MotionCameras>(device, "motion"))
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

    /// Takes those that were made ahead, unless it has some by now.
    pub fn adopt_surfaces(&mut self, made: Option<Surfaces>) -> Result<(), Error> {
        if let Some(mut made) = made.filter(|_| self.surfaces.is_none()) {
            made.resize(self.triangles)?;
            self.surfaces = Some(made);
        }
        self.need_surfaces().map(drop)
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
        origin: DVec3,
    ) -> Result<(), Error> {
        if let Some((surfaces, volumes)) = self.surfaces.as_mut().zip(volumes) {
            surfaces.extract(commands, volumes, &self.resources)?;
        }
        let (buffer, bounds) = (self.resources.buffer("solid_bounds"), self.bounds.clone());
        commands.download(buffer, 0..24, move |bytes| {
            *bounds.lock() = (decode_box(bytemuck::pod_read_unaligned(bytes)), origin)
        });
        commands.encoder().clear_buffer(buffer, 0, None);
        Ok(())
    }

    /// The lowest and the highest corner of a box around the solids of the newest finished frame.
    pub fn solid_bounds(&self, origin: DVec3) -> Option<[Vec3; 2]> {
        let (corners, then) = *self.bounds.lock();
        Some(corners?.map(|corner| corner - (origin - then).as_vec3()))
    }

    pub fn set_motion(&self, commands: &mut Commands, cameras: MotionCameras) {
        commands.write(self.resources.buffer("motion_cameras"), 0, &[cameras]);
    }

    /// Draws the subjects that the pass is for, in order, and then the surfaces.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        subjects: Subjects,
        pass: &Pass,
    ) -> Result<(), Error> {
        let Subjects { mut drawings, mut bodies } =
            subjects.compiled((&self.device, &self.lights), pass.purpose)?;
        commands.stage("sort");
        drawings.iter_mut().for_each(|subject| subject.loaded.arrange(commands, self, pass));
        bodies.iter_mut().for_each(|body| body.prepare(commands, pass));
        if let Some(surfaces) = &mut self.surfaces {
            surfaces.prepare(commands, (&self.device, &self.lights), pass)?;
        }
        let surfaces = self.surfaces.as_ref().and_then(|it| it.draws(pass, &self.resources));
        let draws = drawings.iter().filter_map(|Subject { loaded, effect, .. }| {
            Some((
                loaded.draws(pass, [&self.resources, effect])?,
                loaded.has_own_passes().then_some(&**loaded),
            ))
        });
        let bodies = bodies.iter().filter_map(|body| body.draws(pass, &self.resources));
        let others = bodies.chain(surfaces).map(|draws| (draws, None));
        let (draws, alone): (Vec<_>, Vec<_>) = draws.chain(others).unzip();
        draws.iter().try_for_each(|draws| draws.pass.check(&draws.sets))?;
        commands.stage(match pass.purpose {
            Purpose::Transparent { .. } => "transparents",
            _ => "solids",
        });
        let mut first = 0;
        for (at, loaded) in alone.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
            commands.draw(&draws[first..at], pass.canvas);
            loaded.draw_alone(commands, self, &draws[at], pass);
            first = at + 1;
        }
        commands.draw(&draws[first..], pass.canvas);
        Ok(())
    }
}
