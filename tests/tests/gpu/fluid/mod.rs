//! The fluid, read back from the textures that it keeps.

mod floor;
mod mist;
mod solver;
mod traces;

use glam::{DVec3, IVec3, UVec3, Vec3, Vec4, ivec3, vec3};
use half::f16;
use usva_fog::{Error, Fluid, FluidSettings, Stirrer};
use usva_shaders::{Latest, Recorder};
use usva_tests::{Gpu, Random};

use crate::assert_close;

const STEP: f32 = 1.0 / 30.0;
const CELL: f32 = 0.25;

struct Air {
    gpu: Gpu,
    recorder: Recorder,
    fluid: Fluid,
    centre: Vec3,
}

#[derive(PartialEq)]
struct Field {
    size: IVec3,
    corner: DVec3,
    texels: Vec<Vec4>,
}

fn cells(size: IVec3) -> impl Iterator<Item = IVec3> {
    (0..size.element_product())
        .map(move |index| ivec3(index % size.x, index / size.x % size.y, index / size.x / size.y))
}

fn settings(cells: [u32; 3]) -> FluidSettings {
    let mut settings = FluidSettings::default();
    settings.cells = cells;
    settings
}

fn ball(centre: Vec3, radius: f32, velocity: Vec3) -> Stirrer {
    let mut stirrer = Stirrer::new(centre, centre, radius);
    stirrer.velocity = velocity;
    stirrer
}

impl Air {
    fn new(settings: FluidSettings) -> Self {
        Self::on(Gpu::default(), settings)
    }

    fn on(gpu: Gpu, settings: FluidSettings) -> Self {
        let fluid = Fluid::new(&gpu.device, settings).unwrap();
        Self { recorder: Recorder::new(&gpu.device), gpu, fluid, centre: Vec3::ZERO }
    }

    fn try_step(&mut self, seconds: f32, stirrers: &[Stirrer]) -> Result<(), Error> {
        let Self { gpu, recorder, fluid, centre } = self;
        gpu.run(|encoder| fluid.step(&mut recorder.record(encoder), seconds, *centre, stirrers))
    }

    fn step(&mut self, seconds: f32, stirrers: &[Stirrer]) {
        self.try_step(seconds, stirrers).unwrap();
    }

    fn wait(&mut self, seconds: f32) {
        (0..(seconds / STEP).round() as u32).for_each(|_| self.step(STEP, &[]));
    }

    /// Gives each face its component of `velocity`, which takes cells from the window's middle.
    fn blow(&self, velocity: impl Fn(Vec3) -> Vec3) {
        let texture = self.fluid.face_velocities().texture();
        let size = self.faces().size;
        let texel = |cell: IVec3| {
            let centre = cell.as_vec3() + 0.5 - 0.5 * size.as_vec3();
            let [x, y, z] = [0, 1, 2].map(|axis| velocity(centre - 0.5 * Vec3::AXES[axis])[axis]);
            [x, y, z, 0.0].map(|value| f16::from_f32(value).to_bits())
        };
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(8 * texture.width()),
            rows_per_image: Some(texture.height()),
        };
        let texels: Vec<_> = cells(size).map(texel).collect();
        let bytes = bytemuck::cast_slice(&texels);
        self.gpu.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
    }

    fn read(&self, view: &wgpu::TextureView) -> Field {
        let (bytes, texture) = (Latest::<Vec<u8>>::default(), view.texture());
        let (target, mut recorder) = (bytes.clone(), Recorder::new(&self.gpu.device));
        self.gpu.run(|encoder| {
            recorder.record(encoder).download_texture(texture, move |read| *target.lock() = read);
        });
        let widen = |texel: [u16; 4]| Vec4::from(texel.map(|bits| f16::from_bits(bits).to_f32()));
        let texels = bytemuck::pod_collect_to_vec(&bytes.lock()).into_iter().map(widen).collect();
        let size = UVec3::new(texture.width(), texture.height(), texture.depth_or_array_layers());
        Field { size: size.as_ivec3(), corner: self.fluid.window().0, texels }
    }

    fn faces(&self) -> Field {
        self.read(self.fluid.face_velocities())
    }

    fn velocity(&self) -> Field {
        self.read(self.fluid.resources().texture("fluid_velocity"))
    }

    fn history(&self) -> Field {
        self.read(self.fluid.resources().texture("fluid_history"))
    }
}

impl Field {
    /// Zero outside the window.
    fn cell(&self, cell: IVec3) -> Vec4 {
        if cell.min_element() < 0 || cell.cmpge(self.size).any() {
            return Vec4::ZERO;
        }
        self.texels[(cell.x + self.size.x * (cell.y + self.size.y * cell.z)) as usize]
    }

    fn at(&self, place: Vec3) -> Vec4 {
        self.cell(((place.as_dvec3() - self.corner) / f64::from(CELL)).floor().as_ivec3())
    }

    fn places(&self) -> impl Iterator<Item = (Vec3, Vec4)> {
        let place = |cell: IVec3| self.corner.as_vec3() + (cell.as_vec3() + 0.5) * CELL;
        cells(self.size).map(move |cell| (place(cell), self.cell(cell)))
    }

    /// The L2 norm of the net flow out through each cell's six faces, over all cells that have six.
    fn divergence(&self) -> f64 {
        let outflow = |cell: IVec3| -> f32 {
            (0..3).map(|axis| (self.cell(cell + IVec3::AXES[axis]) - self.cell(cell))[axis]).sum()
        };
        cells(self.size - 1).map(|cell| f64::from(outflow(cell)).powi(2)).sum::<f64>().sqrt()
    }

    fn longest(&self) -> f32 {
        assert!(self.texels.iter().all(|texel| texel.is_finite()));
        self.texels.iter().map(|texel| texel.truncate().length()).fold(0.0, f32::max)
    }

    fn most_cleared(&self) -> f32 {
        self.texels.iter().map(|texel| texel.w).fold(0.0, f32::max)
    }

    /// In cubic metres.
    fn cleared(&self) -> f32 {
        self.texels.iter().map(|texel| texel.w).sum::<f32>() * CELL.powi(3)
    }

    fn middle_of_clearing(&self) -> Vec3 {
        let moment: Vec3 = self.places().map(|(place, texel)| place * texel.w).sum();
        moment * CELL.powi(3) / self.cleared()
    }
}

/// The share of the divergence that a step removes when no time passes, so that only the
/// projection acts.
fn share_projected_away(air: &mut Air, middle: Vec3, sigma: f32) -> f64 {
    let bell = |place: Vec3| (-0.5 * place.distance_squared(middle) / sigma.powi(2)).exp();
    air.blow(|place| vec3(4.0, 2.0, -1.0) * bell(place));
    let before = air.faces();
    air.step(0.0, &[]);
    let after = air.faces();
    // Two thirds of a round impulse's velocity at its middle has no divergence, and must survive.
    assert_close(after.longest(), before.longest() * 2.0 / 3.0, 0.1);
    1.0 - after.divergence() / before.divergence()
}
