//! The fluid, read back from the textures that it keeps.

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
        let gpu = Gpu::default();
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

#[test]
fn projection_removes_the_divergence_of_a_gaussian_impulse() {
    let mut air = Air::new(FluidSettings::default());
    // Every way to read "six cells wide".
    for (width, sigma) in [
        ("two sigmas each way", 1.5),
        ("full width at half height", 2.548),
        ("one sigma each way", 3.0),
        ("radius at 1/e", 4.243),
        ("sigma", 6.0),
    ] {
        let removed = share_projected_away(&mut air, Vec3::ZERO, sigma);
        println!("six cells as {width}: {:.2}% of the divergence removed", 100.0 * removed);
        assert!(removed >= 0.9);
    }
}

#[test]
fn projection_works_in_windows_of_any_shape() {
    for cells in [[96, 24, 96], [37, 21, 50]] {
        let removed = share_projected_away(&mut Air::new(settings(cells)), vec3(7., 1., -9.), 3.0);
        println!("{cells:?}: {:.2}% of the divergence removed", 100.0 * removed);
        assert!(removed >= 0.9);
    }
}

#[test]
fn a_minute_of_stirring_neither_blows_up_nor_drains_the_fog() {
    let mut air = Air::new(settings([24, 16, 24]));
    let volume = air.fluid.window().1.element_product() as f32;
    let (mut fastest, mut most_cleared) = (0.0f32, 0.0f32);
    for step in 0..1800 {
        let (sin, cos) = (2.0 * STEP * step as f32).sin_cos();
        let mut spoon = ball(1.5 * vec3(cos, 0.0, sin), 0.5, 3.0 * vec3(-sin, 0.0, cos));
        spoon.burst = if step % 300 == 100 { 10.0 } else { 0.0 };
        air.step(STEP, &[spoon]);
        if step % 60 == 59 {
            let history = air.history();
            assert!(history.longest() < 9.0, "no air moves faster than the spoon for long");
            assert!(history.texels.iter().all(|texel| (0.0..=1.0).contains(&texel.w)));
            fastest = fastest.max(air.velocity().longest());
            most_cleared = most_cleared.max(history.cleared() / volume);
        }
    }
    air.wait(15.0);
    let (speed, history) = (air.velocity().longest(), air.history());
    let (offset, cleared) = (history.longest(), history.most_cleared());
    println!("stirred: at most {fastest} m/s, and {most_cleared} of the fog cleared");
    println!("15 s later: {speed} m/s, offsets of {offset} m, {cleared} of a cell cleared");
    assert!((1.5..6.0).contains(&fastest) && most_cleared < 0.2);
    assert!(speed < 0.02 && offset < CELL && cleared < 0.01);
}

#[test]
fn a_trace_fills_in_at_the_stated_rate_however_small_the_steps() {
    let mut slow = settings([8; 3]);
    slow.refill = 30.0;
    let mut air = Air::new(slow);
    let mut half = ball(Vec3::ZERO, 10.0, Vec3::ZERO);
    half.clearing = 0.75;
    air.step(0.0, &[half]);
    assert_close(air.history().cleared(), 6.0, 1e-6);
    // Each step takes away less than half of an f16's last bit.
    (0..240).for_each(|_| air.step(1.0 / 240.0, &[]));
    assert_close(6.0 - air.history().cleared(), 6.0 * (1.0 - (-1.0f64 / 30.0).exp()), 0.03);
}

#[test]
fn wind_carries_a_trace_without_blurring_it_away() {
    let mut calm = settings([48, 16, 16]);
    (calm.drag, calm.refill) = (0.0, 1e9);
    let mut air = Air::new(calm);
    air.step(0.0, &[ball(-Vec3::X, 0.6, Vec3::ZERO)]);
    let before = air.history();
    for _ in 0..30 {
        air.blow(|_| 2.0 * Vec3::X);
        air.step(STEP, &[]);
    }
    let after = air.history();
    let (lag, peak) = (after.middle_of_clearing().distance(Vec3::X) / CELL, after.most_cleared());
    println!("after eight cells, it lags by {lag} of one and its peak is {peak}");
    // Worked on the CPU, the limited scheme lags by 0.61 and keeps 0.91; plain interpolation keeps 0.65.
    assert!(lag < 0.7 && peak > 0.85);
    // The limiter does not conserve volume: a trace only five cells wide gains a tenth.
    assert_close(after.cleared(), before.cleared(), 0.12);
    assert!(after.at(Vec3::X).truncate().distance(-2.0 * Vec3::X) < 0.05);
}

#[test]
fn a_walker_leaves_a_swirling_trail_that_fills_in() {
    let spin_left = |vorticity| {
        let mut settings = settings([40, 16, 24]);
        settings.vorticity = vorticity;
        let mut air = Air::new(settings);
        for step in 0..60 {
            let place = Vec3::X * (2.0 * STEP * step as f32 - 2.0);
            let mut walker = Stirrer::new(place - 0.6 * Vec3::Y, place + 0.6 * Vec3::Y, 0.4);
            walker.velocity = 2.0 * Vec3::X;
            air.step(STEP, &[walker]);
        }
        let trail = air.history();
        let behind = trail.at(Vec3::X);
        assert!(behind.w > 0.3 && behind.x < -0.2, "{behind}");
        assert!(trail.at(vec3(0.0, 0.0, 2.0)).w < 0.01);
        air.wait(1.0);
        let velocity = air.velocity();
        // The air that followed the walker comes back round its sides.
        assert!(velocity.places().any(|(_, velocity)| velocity.x < -0.03));
        air.wait(8.0);
        assert!(air.history().most_cleared() < 0.05);
        velocity.texels.iter().map(|texel| texel.truncate().length_squared()).sum::<f32>()
    };
    let (without, with) = (spin_left(0.0), spin_left(1.0));
    println!("confinement keeps {} times the energy", with / without);
    assert!(with > 1.3 * without);
}

#[test]
fn a_projectile_thinner_than_a_cell_leaves_an_unbroken_tunnel() {
    let mut air = Air::new(settings([32, 16, 16]));
    // Along the cells' edges, as far from their centres as can be, and from far away.
    let mut bullet = Stirrer::new(-1e8 * Vec3::X, 1e8 * Vec3::X, 0.01);
    bullet.velocity = 400.0 * Vec3::X;
    air.step(STEP, &[bullet]);
    air.wait(0.5);
    let tunnel = air.history();
    for x in -12..12 {
        assert!(tunnel.at(vec3(x as f32 * CELL, 0.0, 0.0)).w > 0.35);
        assert!(tunnel.at(vec3(x as f32 * CELL, 1.0, 0.0)).w < 0.01);
    }
}

#[test]
fn a_burst_blows_at_its_speed_and_leaves_a_growing_ring() {
    let mut air = Air::new(settings([40; 3]));
    let mut blast = ball(Vec3::ZERO, 0.8, Vec3::ZERO);
    blast.burst = 15.0;
    air.step(STEP, &[blast]);
    // The mean outward part, on a sphere, times the square of its radius.
    let outward = |field: Field, radius: f32| {
        let shell = field.places().filter(|(place, _)| (place.length() - radius).abs() < CELL);
        let parts: Vec<_> =
            shell.map(|(at, texel)| texel.truncate().dot(at) * at.length()).collect();
        parts.iter().sum::<f32>() / parts.len() as f32
    };
    assert_close(outward(air.velocity(), 2.0), 15.0 * 0.8 * 0.8, 0.1);
    let mut volumes = vec![air.history().cleared()];
    for _ in 0..3 {
        air.wait(0.1);
        volumes.push(air.history().cleared());
    }
    println!("the hole's cubic metres, 0.1 s apart: {volumes:?}");
    assert!(volumes.is_sorted() && volumes[3] > 5.0 * volumes[0]);
    assert!(outward(air.history(), 2.5) < -1.0, "the air around the hole came from further in");
}

#[test]
fn every_one_of_64_stirrers_acts() {
    let mut air = Air::new(settings([36, 12, 36]));
    let place = |index: i32| ivec3(index % 8 - 4, 0, index / 8 - 4).as_vec3() + 0.125;
    let stirrers: Vec<_> = (0..64).map(|index| ball(place(index), 0.2, Vec3::ZERO)).collect();
    air.step(STEP, &stirrers);
    let history = air.history();
    for stirrer in stirrers {
        assert_eq!([0.0, 0.5].map(|aside| history.at(stirrer.from + aside).w), [1.0, 0.0]);
    }
}

fn stir_around(air: &mut Air, middle: Vec3) {
    air.centre = middle;
    for step in 0..10 {
        air.step(STEP, &[ball(middle + 0.125 * step as f32 * Vec3::X, 0.5, vec3(3.0, 1.0, 0.0))]);
    }
}

#[test]
fn moving_the_window_leaves_the_world_as_it_was() {
    let mut air = Air::new(settings([40, 24, 30]));
    stir_around(&mut air, Vec3::ZERO);
    let (history, velocity) = (air.history(), air.velocity());
    air.centre = vec3(1.3, -0.55, 0.8);
    air.step(0.0, &[]);
    assert_eq!(air.fluid.window().0 - history.corner, DVec3::new(1.25, -0.5, 0.75));
    assert!(history.most_cleared() > 0.9 && velocity.longest() > 1.0);
    for (place, texel) in air.history().places() {
        assert!(texel.abs_diff_eq(history.at(place), 2e-3), "{texel} at {place}");
    }
    for (place, texel) in air.velocity().places() {
        assert!(texel.abs_diff_eq(velocity.at(place), 0.03), "{texel} at {place}");
    }

    air.centre = Vec3::splat(-5e8);
    air.step(STEP, &[]);
    for field in [air.history(), air.faces()] {
        assert!(field.texels.iter().all(|texel| *texel == Vec4::ZERO));
    }
}

#[test]
fn the_same_stirring_gives_the_same_air_even_ten_kilometres_out() {
    let [near, again, far] = [0.0, 0.0, 1e4].map(|distance| {
        let mut air = Air::new(settings([24; 3]));
        stir_around(&mut air, Vec3::splat(distance));
        air.history()
    });
    assert!(near == again && near.longest() > 0.2);
    assert!(near.texels.iter().zip(&far.texels).all(|(near, far)| near.abs_diff_eq(*far, 0.01)));
}

#[test]
fn violence_and_nan_leave_nothing_behind() {
    let (mut air, mut random) = (Air::new(settings([17, 8, 13])), Random(1));
    for seconds in [1e-9, STEP, 1.0, 1e3, 0.0, STEP] {
        air.blow(|place| if place.x > 0.0 { Vec3::NAN } else { Vec3::INFINITY });
        let mut blast = ball(random.in_cube(), 1.0, 1e8 * random.in_cube());
        blast.burst = random.between(-1e9, 1e9);
        air.step(seconds, &[blast; 64]);
        assert!(air.faces().longest() < 2e3 && air.history().longest().is_finite());
    }
    (0..400).for_each(|_| air.step(0.1, &[]));
    assert!(air.faces().longest() < 0.01 && air.history().longest() < 0.01);
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut air = Air::new(settings([8; 3]));
    let (window, good) = (air.fluid.window(), ball(Vec3::ZERO, 1.0, Vec3::X));
    air.centre = Vec3::ONE;
    let mut refusals = vec![
        air.try_step(STEP, &[good; 65]),
        air.try_step(-1.0, &[good]),
        air.try_step(f32::NAN, &[good]),
        air.try_step(STEP, &[good, ball(Vec3::NAN, 1.0, Vec3::X)]),
        air.try_step(STEP, &[ball(Vec3::ZERO, -1.0, Vec3::X)]),
        air.try_step(STEP, &[ball(Vec3::ZERO, 1.0, Vec3::INFINITY)]),
        Fluid::new(&air.gpu.device, settings([64, 0, 64])).map(drop),
        Fluid::new(&air.gpu.device, settings([4096; 3])).map(drop),
    ];
    air.centre = Vec3::NAN;
    refusals.push(air.try_step(STEP, &[]));
    assert!(refusals.iter().all(|refusal| matches!(refusal, Err(Error::Setting(_)))));
    assert_eq!((air.fluid.window(), air.history().cleared()), (window, 0.0));
}

#[test]
fn steady_steps_create_nothing() {
    let mut air = Air::new(settings([32; 3]));
    let mut after_stirring = |middle| {
        stir_around(&mut air, middle);
        let counters = air.gpu.device.get_internal_counters().hal;
        [counters.buffers, counters.textures, counters.bind_groups].map(|count| count.read())
    };
    assert_eq!(after_stirring(Vec3::ZERO), after_stirring(Vec3::ONE));
    assert_close(air.fluid.gpu_bytes() as f64, 54 * 32 * 32 * 32, 0.03);
}
