//! Froxels against formulas, against the bricks, and over time.

use std::f32::consts::PI;

use glam::{Mat4, Vec3, vec3};
use usva_fog::{
    Atmosphere, Camera, Fog, Frame, Light, Lighting, Medium, Quality, ShadowMap, Shape, Sky, View,
    ViewSettings,
};
use usva_fog::{Fluid, FluidSettings, Stirrer};
use usva_rasterizer::Volume;
use usva_tests::{Image, KERNEL_MASS, Point, Random, Studio};
use wgpu::util::DeviceExt;

use crate::world::{World, ball, effect};
use crate::{assert_close, assert_each_close};

const SIDE: u32 = 48;
const CENTRE: usize = (SIDE * SIDE / 2 + SIDE / 2) as usize;
const NEAR: f32 = 0.1;

fn medium() -> Medium {
    Medium {
        scattering: vec3(0.9, 0.7, 0.5),
        absorption: vec3(0.1, 0.2, 0.6),
        g1: 0.5,
        g2: -0.3,
        blend: 0.3,
        ..Default::default()
    }
}

fn extinction() -> Vec3 {
    medium().scattering + medium().absorption
}

fn air(distance: f32) -> Atmosphere {
    let mut air = Atmosphere::new(medium());
    air.distance = distance;
    air
}

/// At z = 4, looking at the origin.
fn camera() -> Camera {
    Camera::new(
        Mat4::from_translation(-4.0 * Vec3::Z),
        Mat4::perspective_infinite_reverse_rh(0.7, 1.0, NEAR),
    )
}

fn sun(direction: Vec3) -> Lighting {
    Lighting::new(vec![Light::directional(direction, Vec3::splat(5.0))], Sky::default())
}

fn frame<'a>(lighting: &'a Lighting, air: &'a Atmosphere) -> Frame<'a> {
    let mut frame = Frame::new(camera(), lighting);
    frame.atmosphere = Some(air);
    frame
}

fn settings() -> ViewSettings {
    let mut settings = ViewSettings::new(SIDE, SIDE);
    (settings.quality, settings.froxels) = (Quality::High, Some([24, 24, 64]));
    settings
}

/// One view, drawn again and again.
struct Set {
    studio: Studio,
    view: View,
    volumes: Vec<(Medium, Mat4)>,
}

impl Set {
    fn new(settings: ViewSettings) -> Self {
        let studio = Studio::new(512);
        Self { view: View::new(&studio.gpu.device, settings).unwrap(), studio, volumes: Vec::new() }
    }

    fn draw(&mut self, frame: &Frame) -> Image {
        self.studio.draw_into(&self.volumes, &self.view, frame);
        Image::download(&self.studio.gpu, self.view.inscatter())
    }

    fn settle(&mut self, frame: &Frame) -> Image {
        let mut cut = *frame;
        cut.is_cut = true;
        self.draw(&cut);
        (0..5).map(|_| self.draw(frame)).last().unwrap()
    }

    fn transmittance(&self) -> Image {
        Image::download(&self.studio.gpu, self.view.transmittance())
    }

    /// Fills a box with bricks of unit density. Its walls lie on multiples of 5 cm.
    fn fill_bricks(&mut self, (low, high): (Vec3, Vec3)) {
        let size = ((high - low) / 0.05).round().as_uvec3();
        let place = |index| {
            low + 0.05
                * (glam::uvec3(index % size.x, index / size.x % size.y, index / (size.x * size.y))
                    .as_vec3()
                    + 0.5)
        };
        let points: Vec<_> = (0..size.element_product())
            .map(|index| Point::new(place(index), 0.05, 1.0 / KERNEL_MASS as f32))
            .collect();
        self.studio.splat(&[Volume::new(0.05)], &points);
        self.volumes = vec![(medium(), Mat4::IDENTITY)];
    }

    /// A depth texture, from each texel's place between 0 and 1.
    fn texture(
        &self,
        dimension: wgpu::TextureViewDimension,
        depth: impl Fn(f32, f32) -> f32,
    ) -> wgpu::TextureView {
        let place = |index: u32| (index as f32 + 0.5) / SIDE as f32;
        let texels: Vec<f32> =
            (0..SIDE * SIDE).map(|at| depth(place(at % SIDE), place(at / SIDE))).collect();
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Float,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let gpu = &self.studio.gpu;
        let texture = gpu.device.create_texture_with_data(
            &gpu.queue,
            &descriptor,
            Default::default(),
            bytemuck::cast_slice(&texels),
        );
        texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(dimension),
            ..Default::default()
        })
    }

    /// The host's depth, from metres in front of the camera.
    fn depth(&self, metres: impl Fn(f32, f32) -> f32) -> wgpu::TextureView {
        self.texture(wgpu::TextureViewDimension::D2, |x, y| NEAR / metres(x, y))
    }

    /// A sun straight overhead, under a roof at y = 5 that spans x and z from -4 to 4.
    fn roofed_sun(&self, is_reversed: bool, is_open: impl Fn(f32, f32) -> bool) -> Lighting {
        let (near, far) = if is_reversed { (20.0, 0.0) } else { (0.0, 20.0) };
        let clip_from_world = Mat4::orthographic_rh(-4.0, 4.0, -4.0, 4.0, near, far)
            * Mat4::look_to_rh(10.0 * Vec3::Y, Vec3::NEG_Y, Vec3::NEG_Z);
        let depth = |x: f32, z: f32| {
            clip_from_world
                .project_point3(
                    Vec3::Y * if is_open(8.0 * x - 4.0, 8.0 * z - 4.0) { -10.0 } else { 5.0 },
                )
                .z
        };
        let mut lighting = sun(Vec3::NEG_Y);
        lighting.shadow_maps = Some(self.texture(wgpu::TextureViewDimension::D2Array, depth));
        lighting.lights[0].shadow = Some(ShadowMap { layer: 0, clip_from_world, is_reversed });
        lighting
    }
}

fn cuboid((low, high): (Vec3, Vec3)) -> Shape {
    Shape::cuboid(
        Mat4::from_translation((low + high) / 2.0) * Mat4::from_scale((high - low) / 2.0),
        1.0,
    )
}

#[test]
fn even_fog_follows_its_closed_form_however_thick_and_far() {
    let mut set = Set::new(settings());
    let lobe = |g: f32| (1.0 + g) / (4.0 * PI * (1.0 - g).powi(2));
    let light = 5.0 * (0.7 * lobe(0.5) + 0.3 * lobe(-0.3));
    // The last wall lies beyond the froxels.
    for (density, wall) in [(0.02, 3.0), (0.5, 3.0), (500.0, 3.0), (0.05, 25.0)] {
        let (mut air, lighting, depth) = (air(6.0), sun(Vec3::Z), set.depth(|_, _| wall));
        (air.density, air.shadow_distance, air.medium.emission) = (density, 0.0, Vec3::splat(0.25));
        let mut frame = frame(&lighting, &air);
        frame.depth = Some(&depth);
        let left = (-extinction() * density * (wall - NEAR)).exp();
        assert_each_close(
            set.settle(&frame).0[CENTRE],
            (light * medium().scattering + 0.25) * (1.0 - left) / extinction(),
            0.01,
        );
        assert!(set.transmittance().0[CENTRE].abs_diff_eq(left, 0.002));
    }
}

#[test]
fn height_fog_thins_upwards_and_shadows_itself() {
    let mut set = Set::new(settings());
    let (mut air, lighting) = (air(8.0), sun(Vec3::NEG_Y));
    (air.height.density, air.height.base, air.height.falloff, air.medium.g1, air.medium.blend) =
        (2.0, -1.0, 0.5, 0.0, 0.0);
    let mut frame = frame(&lighting, &air);
    frame.camera = Camera::new(
        Mat4::look_to_rh(Vec3::Y * 4.0, Vec3::NEG_Y, Vec3::Z),
        Mat4::orthographic_rh(-1.0, 1.0, -1.0, 1.0, 0.0, 10.0),
    );
    let depth = set.depth(|_, _| NEAR / 0.55);
    frame.depth = Some(&depth);
    // Half a metre below the base, light has crossed the same fog on its way down and on its way back.
    let optical_depth = extinction() * 2.0 * (0.5 + 0.5);
    let expected = 5.0 / (4.0 * PI) * medium().scattering / extinction()
        * (1.0 - (-2.0 * optical_depth).exp())
        / 2.0;
    assert_each_close(set.settle(&frame).mean(), expected, 0.02);
    assert_each_close(set.transmittance().mean(), (-optical_depth).exp(), 0.02);
}

#[test]
fn the_skys_harmonics_are_integrated_against_the_phase() {
    let (mut set, mut air) = (Set::new(settings()), air(6.0));
    (air.density, air.shadow_distance) = (100.0, 0.0);
    let mut sky = Sky::new(Vec3::splat(2.0), Vec3::splat(2.0));
    (sky.harmonics[2], sky.harmonics[6]) = (Vec3::splat(-1.5), Vec3::splat(1.0));
    let slab = |step: u32| {
        // Towards -z, which is where the camera looks.
        let cosine = 1.0 - (step as f32 + 0.5) / 500.0;
        let lobe = |g: f32| (1.0 - g * g) / (2.0 * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
        let radiance = 2.0 + 1.5 * 0.488_603 * cosine + 0.315_392 * (3.0 * cosine * cosine - 1.0);
        radiance * (0.7 * lobe(0.5) + 0.3 * lobe(-0.3)) / 500.0
    };
    let picture = set.settle(&frame(&Lighting::new(vec![], sky), &air));
    assert_each_close(
        picture.0[CENTRE],
        (0..1000).map(slab).sum::<f32>() * medium().scattering / extinction(),
        0.01,
    );
}

#[test]
fn half_froxels_and_half_bricks_match_either_alone() {
    let (low, high) = (vec3(-0.8, -0.6, -0.8), vec3(0.8, 0.6, 0.8));
    let mut settings = settings();
    settings.froxels = Some([48, 48, 96]);
    let (mut set, lighting) = (Set::new(settings), sun(vec3(0.7, -0.5, 0.4)));
    let mut draw = |bricks: Option<(Vec3, Vec3)>, bricks_density: f32, shape: Option<Shape>| {
        set.fill_bricks(bricks.unwrap_or((low, high)));
        let density = if bricks.is_some() { bricks_density } else { 0.0 };
        set.volumes[0].0 = Medium {
            scattering: density * medium().scattering,
            absorption: density * medium().absorption,
            ..medium()
        };
        let mut air = air(5.2);
        air.shapes.extend(shape);
        (set.settle(&frame(&lighting, &air)), set.transmittance())
    };
    let wholes = [draw(Some((low, high)), 1.0, None), draw(None, 0.0, Some(cuboid((low, high))))];
    let (behind, in_front) = ((low, high.with_z(0.0)), (low.with_z(0.0), high));
    let (left, right) = ((low, high.with_x(0.0)), (low.with_x(0.0), high));
    let mut thin = cuboid((low, high));
    thin.density = 0.5;
    for (name, half) in [
        ("bricks behind", draw(Some(behind), 1.0, Some(cuboid(in_front)))),
        ("bricks in front", draw(Some(in_front), 1.0, Some(cuboid(behind)))),
        ("bricks towards the sun", draw(Some(left), 1.0, Some(cuboid(right)))),
        ("both everywhere", draw(Some((low, high)), 0.5, Some(thin))),
    ] {
        let errors =
            wholes.each_ref().map(|whole| half.0.error(&whole.0).max(half.1.error(&whole.1)));
        println!("{name}: {errors:?} from all bricks and all froxels");
        assert!(errors[0] < 0.05 && errors[1] < 0.05, "{name}: {errors:?}");
    }
}

/// Shafts through slats, over billowing ground fog.
fn shafts(set: &Set, is_reversed: bool) -> (Atmosphere, Lighting) {
    let mut air = air(8.0);
    (air.density, air.height.density, air.height.base, air.height.falloff) = (0.1, 1.0, -1.0, 0.3);
    (air.noise.amount, air.noise.scale, air.shadow_distance) = (0.5, 1.5, 3.0);
    (air, set.roofed_sun(is_reversed, |x, z| (1.3 * x + 0.6 * z).rem_euclid(2.0) < 1.0))
}

#[test]
fn a_still_camera_does_not_flicker_and_a_light_fades_in_four_frames() {
    let mut set = Set::new(settings());
    let (air, lighting) = shafts(&set, false);
    let lit = frame(&lighting, &air);
    let mut last = set.settle(&lit);
    let flicker = (0..8).map(|_| {
        let next = set.draw(&lit);
        next.error(&std::mem::replace(&mut last, next.clone()))
    });
    let flicker = flicker.fold(0.0, f32::max);

    let dark = Lighting::default();
    let left =
        (0..4).map(|_| set.draw(&frame(&dark, &air))).last().unwrap().mean().x / last.mean().x;
    println!("flicker {flicker}, glow left {left}");
    assert!(flicker > 0.0 && flicker < 0.01, "{flicker}");
    assert!(left > 0.0 && left < 0.1, "{left}");

    let mut cut = frame(&dark, &air);
    cut.is_cut = true;
    assert_eq!(set.draw(&cut).mean(), Vec3::ZERO);
}

#[test]
fn shadow_maps_cut_shafts_whichever_way_their_depth_runs() {
    let mut set = Set::new(settings());
    let [standard, reversed] = [false, true].map(|is_reversed| {
        let (air, lighting) = shafts(&set, is_reversed);
        set.settle(&frame(&lighting, &air))
    });
    assert!(standard.error(&reversed) < 0.01);
    let open = set.settle(&frame(&sun(Vec3::NEG_Y), &shafts(&set, false).0));
    assert_close(standard.mean().x / open.mean().x, 0.5, 0.15);
}

#[test]
fn history_follows_a_moving_camera() {
    let mut set = Set::new(settings());
    let (air, lighting) = shafts(&set, false);
    let mut moved = frame(&lighting, &air);
    moved.camera.view_from_world *=
        Mat4::from_translation(vec3(0.4, 0.0, 0.3)) * Mat4::from_rotation_y(0.1);
    moved.camera.exposure = 3.0;
    let expected = set.settle(&moved);
    let before = set.settle(&frame(&lighting, &air));
    let stale = Image(before.0.iter().map(|pixel| 3.0 * *pixel).collect()).error(&expected);
    let error = set.draw(&moved).error(&expected);
    assert!(error < 0.15 * stale, "{error} against {stale}");
}

#[test]
fn bright_fog_behind_a_thin_wall_does_not_show() {
    let (mut set, mut air) = (Set::new(settings()), air(30.0));
    air.density = 0.2;
    // The sun falls only behind z = 0, and the roof's texels are a sixth of a metre.
    let lighting = set.roofed_sun(false, |_, z| z < -0.1);
    let lit = set.settle(&frame(&lighting, &air)).mean().x;
    for wall in [3.9, 3.95, 4.0] {
        let depth = set.depth(|_, _| wall);
        let mut walled = frame(&lighting, &air);
        walled.depth = Some(&depth);
        let leak = set.settle(&walled).0.iter().map(|pixel| pixel.x).fold(0.0, f32::max);
        assert!(leak < 1e-4 * lit, "{leak} of {lit} at {wall}");
    }
}

#[test]
fn glowing_shapes_and_mist_just_behind_a_wall_do_not_show() {
    let (mut set, mut air, dark) = (Set::new(settings()), air(30.0), Lighting::default());
    air.medium.emission = Vec3::splat(10.0);
    air.shapes.push(cuboid((vec3(-1.0, -1.0, -2.0), vec3(1.0, 1.0, -0.02))));
    set.studio.rasterize(&[Volume::new(1.0)], &[]);
    set.volumes = vec![(Medium::default(), Mat4::IDENTITY)];
    let points = set.studio.upload(&[Point::new(vec3(0.0, 0.0, -0.12), 0.1, 50.0)]);
    let (mist, mut open) = ([&points], frame(&dark, &air));
    open.mist = &mist;
    let glow = set.settle(&open).0[CENTRE].x;
    for wall in [3.8, 3.9, 4.0] {
        let (depth, mut walled) = (set.depth(|_, _| wall), open);
        walled.depth = Some(&depth);
        let leak = set.settle(&walled).0.iter().map(|pixel| pixel.x).fold(0.0, f32::max);
        assert!(leak < 1e-4 * glow, "{leak} of {glow} at {wall}");
    }
}

#[test]
fn a_minute_of_stirring_leaves_a_trail_but_does_not_drain_height_fog() {
    let (mut set, mut air, dark) = (Set::new(settings()), air(9.0), Lighting::default());
    (air.height.density, air.height.base, air.height.falloff) = (0.5, -1.0, 0.4);
    let mut small = FluidSettings::default();
    small.cells = [24, 24, 24];
    let mut fluid = Fluid::new(&set.studio.gpu.device, small).unwrap();
    let floor = set.depth(|_, _| NEAR / 0.55);
    // The optical depth of each column, seen from above.
    let columns = |set: &mut Set, fluid: &Fluid| {
        let mut frame = frame(&dark, &air);
        let from_above = Mat4::look_to_rh(Vec3::Y * 4.0, Vec3::NEG_Y, Vec3::Z);
        frame.camera =
            Camera::new(from_above, Mat4::orthographic_rh(-3.0, 3.0, -3.0, 3.0, 0.0, 10.0));
        (frame.depth, frame.fluid) = (Some(&floor), Some(fluid));
        set.draw(&frame);
        set.transmittance().0.iter().map(|left| -left.x.ln()).collect::<Vec<_>>()
    };
    let still: f32 = columns(&mut set, &fluid).iter().sum();
    for second in 0..60 {
        let Studio { gpu, recorder, .. } = &mut set.studio;
        gpu.run(|encoder| {
            for step in 0..15 {
                let (sin, cos) = (second as f32 + step as f32 / 15.0).sin_cos();
                let foot = vec3(1.2 * cos, -1.5, 1.2 * sin);
                let mut walker = Stirrer::new(foot, foot + 1.8 * Vec3::Y, 0.35);
                walker.velocity = vec3(-1.2 * sin, 0.0, 1.2 * cos);
                fluid
                    .step(&mut recorder.record(encoder), 1.0 / 15.0, Vec3::NEG_Y, &[walker])
                    .unwrap();
            }
        });
    }
    let stirred = columns(&mut set, &fluid);
    let (kept, thinnest) =
        (stirred.iter().sum::<f32>() / still, stirred.iter().copied().fold(f32::MAX, f32::min));
    println!("fog kept after a minute: {kept}");
    assert!(thinnest < 0.3 * still / stirred.len() as f32, "there is a trail");
    assert!((0.8..1.1).contains(&kept), "{kept}");
}

#[test]
fn a_nan_never_enters_the_history() {
    let (mut set, mut air, dark) = (Set::new(settings()), air(6.0), Lighting::default());
    air.density = 0.3;
    // The light is NaN at an exposure of 2.
    let wgsl = "#import fog/incident\n#import fog/view
        fn light_count() -> u32 { return 1u; }
        fn light_bounds(index: u32) -> vec4f { return vec4f(0.0, 0.0, 0.0, 1e9); }
        fn light_at(index: u32, position: vec3f) -> Incident { return Incident(vec3f(0.0, 1.0, 0.0), 1.0, vec3f(1.0)); }
        fn sky_radiance(direction: vec3f, bands: vec2f) -> vec3f {
            return vec3f(1.0, 1.0, bitcast<f32>(select(0u, 0x7fc00000u, view.exposure == 2.0)));
        }";
    set.studio.fog = Some(Fog::with_lights(&set.studio.gpu.device, wgsl).unwrap());
    let good = frame(&dark, &air);
    let (before, mut bad) = (set.settle(&good), good);
    bad.camera.exposure = 2.0;
    assert!(set.draw(&bad).mean().is_finite());
    assert!((0..6).map(|_| set.draw(&good)).last().unwrap().error(&before) < 0.02);
}

#[test]
fn sixty_four_culled_lights_add_up() {
    let (mut set, mut air, mut random) = (Set::new(settings()), air(7.0), Random(1));
    air.density = 0.2;
    let mut light = |_| {
        let mut light = Light::point(1.5 * random.in_cube(), random.in_cube().abs());
        light.range = 0.9;
        light
    };
    let lights: Vec<_> = (0..64).map(&mut light).collect();
    let mut draw = |lights: &[Light]| {
        set.settle(&frame(&Lighting::new(lights.to_vec(), Sky::default()), &air))
    };
    let [all, first, rest] = [&lights[..], &lights[..21], &lights[21..]].map(&mut draw);
    assert!(all.error(&Image(first.0.iter().zip(rest.0).map(|(a, b)| *a + b).collect())) < 0.03);

    // Culling must not clip a light's own sphere: compare one ray with the formula.
    let position = vec3(0.5, 0.1, 0.0);
    let mut light = Light::point(position, Vec3::ONE);
    light.range = 1.5;
    let direction = vec3(0.35f32.tan() / 48.0, -0.35f32.tan() / 48.0, -1.0).normalize();
    let along = (0..700).map(|step| {
        let travelled = 0.01 * (step as f32 + 0.5);
        let offset = position - vec3(0.0, 0.0, 4.0) - direction * (NEAR + travelled);
        let (distance, cosine) = (offset.length(), offset.normalize().dot(direction));
        let lobe = |g: f32| (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
        let window = (1.0 - (distance / 1.5).min(1.0).powi(4)).powi(2);
        0.01 * 0.2 * 0.9 * (0.7 * lobe(0.5) + 0.3 * lobe(-0.3)) * window / (distance * distance)
            * (-0.2 * (travelled + distance)).exp()
    });
    assert_close(draw(&[light]).0[CENTRE].x, along.sum::<f32>(), 0.04);
}

#[test]
fn points_keep_their_mass_in_the_froxels_at_any_size() {
    let (mut set, air, dark, mut random) =
        (Set::new(settings()), air(7.0), Lighting::default(), Random(2));
    for radius in [0.01, 0.15, 0.6] {
        let density = 0.002 / (KERNEL_MASS as f32 * radius * radius * radius);
        let points: Vec<_> =
            (0..300).map(|_| Point::new(0.4 * random.in_ball() + 0.2, radius, density)).collect();
        set.studio.rasterize(&[Volume::new(1.0)], &[]);
        set.volumes = vec![(Medium::default(), Mat4::IDENTITY)];
        let points = set.studio.upload(&points);
        let (mist, mut misty) = ([&points], frame(&dark, &air));
        misty.mist = &mist;
        set.settle(&misty);
        let pixel_area = (2.0 * 3.8 * 0.35f32.tan() / SIDE as f32).powi(2);
        assert_close(
            set.transmittance().0.iter().map(|left| -left.x.ln() * pixel_area).sum::<f32>(),
            0.6,
            0.04,
        );
    }
}

#[test]
fn an_effects_mist_goes_into_the_atmosphere_and_not_into_bricks() {
    let (mut world, air, dark) = (World::new(), air(7.0), Lighting::default());
    let instance =
        world.start(&effect("points p { from x }; mist p radius=0.3 density=0.5", &ball(200)), 0);
    world
        .runtime
        .set_transform(
            instance,
            Mat4::from_translation(0.7 * Vec3::X) * Mat4::from_scale(Vec3::splat(0.5)),
        )
        .unwrap();
    let view = View::new(&world.gpu.device, settings()).unwrap();
    world.gpu.run(|encoder| {
        world.runtime.rasterize(encoder).unwrap();
        world.runtime.draw(encoder, &view, &frame(&dark, &air)).unwrap();
    });
    let left = Image::download(&world.gpu, view.transmittance());
    assert!(left.0[CENTRE + 11].x < 0.8 && left.0[CENTRE - 11].x == 1.0);
    assert_eq!(world.runtime.stats().pool.bricks, 0);
}

#[test]
fn both_kinds_of_fog_shadow_the_hosts_geometry() {
    let mut settings = settings();
    settings.shadow_light = Some(0);
    let (mut set, mut air, lighting) = (Set::new(settings), air(7.0), sun(Vec3::NEG_Y));
    set.fill_bricks((vec3(-0.5, 1.0, -0.5), vec3(0.5, 1.5, 0.5)));
    air.shapes.push(Shape::sphere(Mat4::from_translation(9.0 * Vec3::Y), 0.2));
    let (depth, mut frame) = (set.depth(|_, _| 4.0), frame(&lighting, &air));
    frame.depth = Some(&depth);
    for translucency in [0.0, 0.5] {
        set.volumes[0].0.translucency = translucency;
        set.draw(&frame);
        let shadow = Image::download(&set.studio.gpu, set.view.surface_shadow().unwrap());
        assert_each_close(
            shadow.0[CENTRE],
            (-extinction() * (0.5 * (1.0 - translucency) + 0.4)).exp(),
            0.005,
        );
        assert_eq!(shadow.0[CENTRE + 22], Vec3::ONE);
    }
}

#[test]
fn reduced_resolution_keeps_the_outlines_of_geometry() {
    let [whole, half, quarter] = [1, 2, 4].map(|downscale| {
        let mut settings = settings();
        settings.downscale = downscale;
        let (mut set, mut air, lighting) = (Set::new(settings), air(9.0), sun(Vec3::X));
        air.density = 0.15;
        let depth = set.depth(|x, y| if (x - 0.45).hypot(y - 0.5) < 0.3 { 0.5 } else { 8.0 });
        let mut frame = frame(&lighting, &air);
        frame.depth = Some(&depth);
        set.settle(&frame)
    });
    for reduced in [half, quarter] {
        reduced
            .0
            .iter()
            .zip(&whole.0)
            .for_each(|(found, expected)| assert_each_close(*found, *expected, 0.06));
    }
}
