//! Fog against formulas.

use std::f32::consts::PI;

use glam::{Mat4, Vec3, vec3};
use usva_fog::{Camera, Fog, Frame, Light, Lighting, Medium, Quality, Sky, Slices, ViewSettings};
use usva_rasterizer::Volume;
use usva_shaders::{Resources, uniform_buffer};
use usva_tests::{Image, KERNEL_MASS, Point, Studio};
use wgpu::util::DeviceExt;

use crate::{assert_close, assert_each_close};

const VOXEL: f32 = 0.05;
const THICKNESS: f32 = 24.0 * VOXEL;
/// Of the slab's front, at z = 0, from the camera.
const DISTANCE: f32 = 3.0;

fn medium() -> Medium {
    Medium {
        scattering: vec3(0.5, 0.8, 0.3),
        absorption: vec3(0.1, 0.6, 2.0),
        g1: 0.6,
        g2: -0.4,
        blend: 0.3,
        ..Default::default()
    }
}

fn extinction() -> Vec3 {
    medium().scattering + medium().absorption
}

fn phase(cosine: f32) -> f32 {
    let lobe = |g: f32| (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
    0.7 * lobe(0.6) + 0.3 * lobe(-0.4)
}

/// A point in every voxel gives an even density. The slab crosses several bricks each way.
fn slab(density: f32) -> Vec<Point> {
    let place = |index: i32| {
        vec3((index % 32 - 16) as f32, (index / 32 % 32 - 16) as f32, (-1 - index / 1024) as f32)
    };
    (0..32 * 32 * 24)
        .map(|index| Point::new((place(index) + 0.5) * VOXEL, VOXEL, density / KERNEL_MASS as f32))
        .collect()
}

fn studio(density: f32) -> Studio {
    let mut studio = Studio::new(512);
    studio.splat(&[Volume::new(VOXEL)], &slab(density));
    studio
}

fn camera() -> Camera {
    Camera::new(
        Mat4::from_translation(-DISTANCE * Vec3::Z),
        Mat4::orthographic_rh(-0.45, 0.45, -0.45, 0.45, 0.1, 10.0),
    )
}

fn settings(quality: Quality) -> ViewSettings {
    let mut settings = ViewSettings::new(24, 24);
    settings.quality = quality;
    settings
}

fn sun(direction: Vec3) -> Lighting {
    Lighting::new(vec![Light::directional(direction, Vec3::splat(2.0))], Sky::default())
}

#[track_caller]
fn assert_every_pixel(image: &Image, expected: Vec3, relative: f64) {
    image.0.iter().for_each(|pixel| assert_each_close(*pixel, expected, relative));
}

/// Every pixel is held to it, so a seam between bricks would fail too.
#[test]
fn a_slab_follows_beer_lambert_in_each_channel() {
    for density in [1e-4, 1.0, 1e4] {
        let mut studio = studio(density);
        let medium = Medium {
            scattering: medium().scattering / density,
            absorption: medium().absorption / density,
            ..medium()
        };
        for (quality, tolerance) in
            [(Quality::Low, 0.02), (Quality::Medium, 0.002), (Quality::High, 0.002)]
        {
            let picture = studio.draw(
                &[(medium, Mat4::IDENTITY)],
                settings(quality),
                &Frame::new(camera(), &Lighting::default()),
            );
            assert_every_pixel(
                &picture.transmittance,
                (-extinction() * THICKNESS).exp(),
                tolerance,
            );
            assert_eq!(picture.inscatter.mean(), Vec3::ZERO);
        }
    }
}

#[test]
fn a_turned_and_stretched_slab_is_as_thick_as_its_slant() {
    let place = Mat4::from_rotation_y(0.4) * Mat4::from_scale(vec3(4.0, 2.0, 0.5));
    let picture = studio(1.0).draw(
        &[(medium(), place)],
        settings(Quality::High),
        &Frame::new(camera(), &Lighting::default()),
    );
    assert_every_pixel(
        &picture.transmittance,
        (-extinction() * 0.5 * THICKNESS / 0.4f32.cos()).exp(),
        0.003,
    );
}

#[test]
fn a_slab_shadows_itself_from_either_side() {
    let (mut studio, depth) = (studio(1.0), extinction() * THICKNESS);
    let from_behind = 2.0 * phase(1.0) * medium().scattering * THICKNESS * (-depth).exp();
    let from_the_front = 2.0 * phase(-1.0) * medium().scattering * (1.0 - (-2.0 * depth).exp())
        / (2.0 * extinction());
    for (direction, expected) in [(Vec3::Z, from_behind), (Vec3::NEG_Z, from_the_front)] {
        let picture = studio.draw(
            &[(medium(), Mat4::IDENTITY)],
            settings(Quality::High),
            &Frame::new(camera(), &sun(direction)),
        );
        assert_every_pixel(&picture.inscatter, expected, 0.01);
    }
}

#[test]
fn thin_fog_scatters_the_sky_and_a_point_light_as_their_formulas_say() {
    let mut studio = studio(1e-3);
    let mut draw = |lighting| {
        studio
            .draw(
                &[(medium(), Mat4::IDENTITY)],
                settings(Quality::High),
                &Frame::new(camera(), &lighting),
            )
            .inscatter
    };
    let scattering = 1e-3 * medium().scattering;
    let sky = Sky::new(Vec3::splat(100.0), Vec3::splat(100.0));
    assert_every_pixel(&draw(Lighting::new(vec![], sky)), 100.0 * scattering * THICKNESS, 0.01);

    let position = vec3(2.0, 0.5, -1.0);
    let lit = draw(Lighting::new(vec![Light::point(position, Vec3::splat(1e4))], Sky::default()));
    let along_ray = (0..100).map(|step| {
        let offset =
            vec3(0.45 / 24.0, -0.45 / 24.0, -THICKNESS * (step as f32 + 0.5) / 100.0) - position;
        1e4 / offset.length_squared() * phase(offset.normalize().z) * THICKNESS / 100.0
    });
    assert_each_close(lit.0[12 * 24 + 12], scattering * along_ray.sum::<f32>(), 0.01);
}

#[test]
fn overlapping_volumes_mix_and_colour_tints_their_light() {
    let mut studio = Studio::new(1024);
    let (mut fine, mut points) = (Volume::new(VOXEL), slab(1.0));
    fine.channels.color = true;
    points.iter_mut().for_each(|point| point.color = vec3(4.0, 0.5, 0.25));
    points.extend(slab(0.5).into_iter().map(|point| Point { volume: 1, ..point }));
    studio.splat(&[fine, Volume::new(VOXEL)], &points);

    let glowing =
        Medium { emission: Vec3::ONE, absorption: Vec3::splat(0.5), ..Default::default() };
    let volumes = [(glowing, Mat4::IDENTITY), (medium(), Mat4::from_translation(0.013 * Vec3::X))];
    let picture = studio.draw(
        &volumes,
        settings(Quality::Medium),
        &Frame::new(camera(), &Lighting::default()),
    );
    let total = 0.5 + 0.5 * extinction();
    assert_every_pixel(&picture.transmittance, (-total * THICKNESS).exp(), 0.003);
    assert_every_pixel(
        &picture.inscatter,
        vec3(4.0, 0.5, 0.25) * (1.0 - (-total * THICKNESS).exp()) / total,
        0.005,
    );
}

#[test]
fn twenty_volumes_in_a_row_all_count_and_shadow_each_other() {
    let mut studio = Studio::new(4096);
    let points: Vec<_> = (0..20)
        .flat_map(|volume| slab(0.05).into_iter().map(move |point| Point { volume, ..point }))
        .collect();
    studio.splat(&[Volume::new(VOXEL); 20], &points);
    // Out of order, each overlapping the next few.
    let volumes: Vec<_> = (0..20)
        .map(|index| (medium(), Mat4::from_translation(-0.4 * (index * 7 % 20) as f32 * Vec3::Z)))
        .collect();
    let picture =
        studio.draw(&volumes, settings(Quality::Medium), &Frame::new(camera(), &sun(Vec3::Z)));
    let left = (-extinction() * THICKNESS).exp();
    assert_every_pixel(&picture.transmittance, left, 0.003);
    assert_every_pixel(
        &picture.inscatter,
        2.0 * phase(1.0) * medium().scattering * THICKNESS * left,
        0.01,
    );
}

#[test]
fn rays_stop_at_the_hosts_depth_under_every_convention() {
    let mut studio = studio(1.0);
    let wall = vec3(0.0, 0.0, -DISTANCE - 0.5);
    for projection in [
        camera().clip_from_view,
        Mat4::orthographic_rh(-0.45, 0.45, -0.45, 0.45, 10.0, 0.1),
        Mat4::perspective_rh(0.02, 1.0, 0.5, 10.0),
        Mat4::perspective_infinite_rh(0.02, 1.0, 0.5),
        Mat4::perspective_infinite_reverse_rh(0.02, 1.0, 0.5),
    ] {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: Default::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Depth32Float,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        };
        let depth = studio.gpu.device.create_texture(&descriptor).create_view(&Default::default());
        let depth_ops = Some(wgpu::Operations {
            load: wgpu::LoadOp::Clear(projection.project_point3(wall).z),
            store: wgpu::StoreOp::Store,
        });
        let depth_stencil_attachment = Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth,
            depth_ops,
            stencil_ops: None,
        });
        studio.gpu.run(|encoder| {
            drop(encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment,
                ..Default::default()
            }))
        });

        let lighting = Lighting::default();
        let mut frame = Frame::new(Camera::new(camera().view_from_world, projection), &lighting);
        frame.depth = Some(&depth);
        let picture = studio.draw(&[(medium(), Mat4::IDENTITY)], settings(Quality::High), &frame);
        assert_each_close(picture.transmittance.mean(), (-extinction() * 0.5).exp(), 0.005);
    }
}

#[test]
fn depth_and_slices_by_depth_follow_the_slab() {
    let (mut studio, mut settings) = (studio(1.0), settings(Quality::High));
    settings.slices = Some(Slices::new([2, 2, 9], 2.5, 5.0));
    let grey = Medium { absorption: Vec3::ONE, emission: Vec3::splat(3.0), ..Default::default() };
    let picture = studio.draw(
        &[(grey, Mat4::IDENTITY)],
        settings,
        &Frame::new(camera(), &Lighting::default()),
    );

    let mean_depth = DISTANCE + 1.0 - THICKNESS / THICKNESS.exp_m1();
    assert_close(Image::download(&studio.gpu, picture.view.depth()).mean().x, mean_depth, 0.002);
    let [inscatter, transmittance] =
        picture.view.slices().unwrap().map(|slices| Image::download(&studio.gpu, slices));
    for slice in 0..9 {
        let left = (-(2.5 * 2f32.powf(slice as f32 / 8.0) - DISTANCE).clamp(0.0, THICKNESS)).exp();
        assert_close(transmittance.0[4 * slice].x, left, 0.02);
        assert!((inscatter.0[4 * slice].x - 3.0 * (1.0 - left)).abs() < 0.06);
    }
}

#[test]
fn composite_dims_each_channel_and_adds_the_light() {
    let mut studio = studio(1.0);
    let lighting = sun(Vec3::Z);
    let frame = Frame::new(camera(), &lighting);
    let picture = studio.draw(&[(medium(), Mat4::IDENTITY)], settings(Quality::Medium), &frame);
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: picture.view.inscatter().texture().size(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba16Float,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    };
    let twos = [half::f16::from_f32(2.0).to_bits(); 24 * 24 * 4];
    let target = studio.gpu.device.create_texture_with_data(
        &studio.gpu.queue,
        &descriptor,
        Default::default(),
        bytemuck::cast_slice(&twos),
    );
    let target = target.create_view(&Default::default());
    studio
        .gpu
        .run(|encoder| {
            picture.view.composite(&mut studio.recorder.record(encoder), &frame, &target)
        })
        .unwrap();
    let expected = 2.0 * picture.transmittance.mean() + picture.inscatter.mean();
    assert_every_pixel(&Image::download(&studio.gpu, &target), expected, 0.005);
}

#[test]
fn a_host_can_replace_the_lights() {
    let mut studio = studio(1.0);
    let built_in = studio.draw(
        &[(medium(), Mat4::IDENTITY)],
        settings(Quality::Medium),
        &Frame::new(camera(), &sun(Vec3::Z)),
    );
    let wgsl = "#import fog/incident\nvar<uniform> host_sun: vec4f;
        fn light_count() -> u32 { return 1u; }
        fn light_at(index: u32, position: vec3f) -> Incident { return Incident(host_sun.xyz, 1e9, host_sun.www); }
        fn light_bounds(index: u32) -> vec4f { return vec4f(0.0, 0.0, 0.0, 1e9); }
        fn sky_radiance(direction: vec3f, bands: vec2f) -> vec3f { return vec3f(); }";
    studio.fog = Some(Fog::with_lights(&studio.gpu.device, wgsl).unwrap());
    let dark = Lighting::default();
    let mut frame = Frame::new(camera(), &dark);
    let refusal = studio.gpu.run(|encoder| {
        let fog = studio.fog.as_mut().unwrap();
        fog.draw(
            &mut studio.recorder.record(encoder),
            &studio.rasterizer,
            &[Mat4::IDENTITY],
            &built_in.view,
            &frame,
        )
    });
    assert!(refusal.unwrap_err().to_string().contains("`host_sun`"));

    let resources =
        Resources::new().with("host_sun", uniform_buffer::<[f32; 4]>(&studio.gpu.device, "sun"));
    studio.gpu.queue.write_buffer(
        resources.buffer("host_sun"),
        0,
        bytemuck::bytes_of(&[0f32, 0.0, -1.0, 2.0]),
    );
    frame.light_resources = Some(&resources);
    let replaced = studio.draw(&[(medium(), Mat4::IDENTITY)], settings(Quality::Medium), &frame);
    assert!(replaced.inscatter.error(&built_in.inscatter) < 1e-3);
}
