//! The spawn sample's steam under one sun, lit and marched by us and by a dense, fixed-step marcher.

use std::path::Path;

use glam::{IVec3, Mat4, Vec3};
use serde_json::json;
use usva_runtime::document::Document;
use usva_runtime::{Camera, Effect, Folder, Frame, Light, Lighting, Runtime, Settings, Sky};
use usva_runtime::{View, ViewSettings, Voxel};
use usva_shaders::{Composer, Groups, Kernel, Recorder, Resources};
use usva_shaders::{filled_buffer, linear_sampler, storage_texture};
use usva_tests::{Gpu, Image};
use wgpu::TextureFormat::{R16Float, R32Float, Rgba16Float};
use wgpu::util::DeviceExt;

use crate::{Report, Result, fastest};

const SIZE: [u32; 2] = [1280, 720];
const EXTINCTION: f32 = 5.0;
const G: f32 = 0.6;
/// The sample's camera at the end, and the way to its key light.
const EYE: Vec3 = Vec3::new(0.9, 0.8, 4.4);
const TARGET: Vec3 = Vec3::new(0.0, 0.98, 0.0);
const TO_SUN: Vec3 = Vec3::new(-0.4652, 0.5709, -0.6766);

struct Drawn {
    seconds: f64,
    samples: f64,
    picture: Image,
}

fn camera() -> Camera {
    let projection = Mat4::perspective_rh(28_f32.to_radians(), 16.0 / 9.0, 0.1, 10.0);
    Camera::new(Mat4::look_at_rh(EYE, TARGET, Vec3::Y), projection)
}

pub fn compare(folder: &Path, file: &str) -> Report {
    let text = format!(
        "usva 1\nvolume steam {{ from {file:?} }}\nfog steam scattering={EXTINCTION} absorption=0 g1={G} blend=0 multiple-scattering=0"
    );
    let effect = Effect::new(&Document::parse("steam.kdl", &text)?, &Folder(folder.into()))?;
    let gpu = Gpu::default();
    let mut runtime = Runtime::new(&gpu.device, Settings::default())?;
    let effect = runtime.load(&effect, 1)?;
    let instance = runtime.spawn(effect, Mat4::IDENTITY, 0)?;
    let voxels = gpu.run(|encoder| {
        runtime.simulate(encoder, 2.0 / 60.0)?;
        runtime.rasterize(encoder)?;
        runtime.download_volume(encoder, instance, "steam")
    });
    let voxels = voxels?.voxels()?;
    let world_from_voxels = runtime.voxels_to_world().next().ok_or("there is no volume")?;
    let dense = dense(&gpu, &voxels, world_from_voxels)?;
    let Drawn { seconds, samples, picture } = sparse(&gpu, &mut runtime)?;
    let difference = picture.error(&dense.picture);
    let output = json!({ "seconds": seconds, "samples": samples, "difference": difference });
    Ok(json!({ "dense": { "seconds": dense.seconds, "samples": dense.samples }, "output": output }))
}

fn sparse(gpu: &Gpu, runtime: &mut Runtime) -> Result<Drawn> {
    let lighting = Lighting::new(vec![Light::directional(-TO_SUN, Vec3::ONE)], Sky::default());
    let frame = Frame::new(camera(), &lighting);
    let mut settings = ViewSettings::new(SIZE[0], SIZE[1]);
    let timed = View::new(&gpu.device, settings)?;
    settings.count_samples = true;
    let counted = View::new(&gpu.device, settings)?;
    let mut draw = |view| gpu.run(|encoder| runtime.draw_fog(encoder, view, &frame));
    draw(&counted)?;
    let seconds = fastest(|| draw(&timed));
    let picture = Image::download(gpu, timed.inscatter());
    Ok(Drawn { seconds, samples: counted.stats().samples as f64, picture })
}

/// The voxels' box with an empty border, and its lowest voxel.
fn dense_texture(gpu: &Gpu, voxels: &[Voxel]) -> Result<(wgpu::Texture, IVec3)> {
    let indices = || voxels.iter().map(|voxel| voxel.index);
    let low = indices().reduce(IVec3::min).ok_or("the volume is empty")? - 1;
    let size = (indices().fold(low, IVec3::max) + 3 - low) / 2 * 2;
    let mut texels = vec![0_u16; size.element_product() as usize];
    for voxel in voxels {
        let at = (voxel.index - low).dot(IVec3::new(1, size.x, size.x * size.y));
        texels[at as usize] = half::f16::from_f32(voxel.density).to_bits();
    }
    let [width, height, depth_or_array_layers] = size.as_uvec3().into();
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D3,
        format: R16Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes = bytemuck::cast_slice(&texels);
    Ok((
        gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), bytes),
        low,
    ))
}

fn dense(gpu: &Gpu, voxels: &[Voxel], world_from_voxels: Mat4) -> Result<Drawn> {
    let (device, (density, low)) = (&gpu.device, dense_texture(gpu, voxels)?);
    let box_from_world = Mat4::from_translation(0.5 - low.as_vec3()) * world_from_voxels.inverse();
    let box_from_clip =
        box_from_world * (camera().clip_from_view * camera().view_from_world).inverse();
    let eye = box_from_world.transform_point3(EYE).extend(EXTINCTION * world_from_voxels.x_axis.x);
    let uniform =
        [&box_from_clip.to_cols_array()[..], &eye.to_array(), &TO_SUN.extend(G).to_array()];

    let probes =
        [density.width(), density.height(), density.depth_or_array_layers()].map(|it| it / 2);
    let sunlight = storage_texture(device, "sunlight", probes, Rgba16Float);
    let resources = Resources::new()
        .with(
            "dense",
            filled_buffer(device, "dense", &uniform.concat(), wgpu::BufferUsages::UNIFORM),
        )
        .with("trilinear", linear_sampler(device))
        .with("density", density.create_view(&Default::default()))
        .with("sunlight", sunlight.clone())
        .with("sunlight_out", sunlight)
        .with("picture_out", storage_texture(device, "picture", SIZE, Rgba16Float))
        .with("samples_out", storage_texture(device, "samples", SIZE, R32Float));
    let shader = Composer::new().with("dense", include_str!("dense.wgsl")).compose("dense")?;
    let passes = [
        (
            Kernel::new(device, &shader, "light")?,
            Groups::Block(probes[0].div_ceil(8), probes[1].div_ceil(8), probes[2]),
        ),
        (Kernel::new(device, &shader, "march")?, Groups::Grid(SIZE[0] / 8, SIZE[1] / 8)),
    ];
    let mut recorder = Recorder::new(device);
    let seconds = fastest(|| {
        gpu.run(|encoder| {
            let mut commands = recorder.record(encoder);
            passes
                .iter()
                .for_each(|(kernel, groups)| commands.dispatch(kernel, &[&resources], *groups));
        })
    });
    let [picture, samples] =
        ["picture_out", "samples_out"].map(|it| Image::download(gpu, resources.texture(it)));
    Ok(Drawn { seconds, samples: samples.0.iter().map(|it| f64::from(it.x)).sum(), picture })
}
