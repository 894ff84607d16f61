//! The smallest renderer that embeds Usva: `usva-wgpu-host --screenshot OUT.png [WIDTH HEIGHT]`.
//!
//! `renderer` is an engine that knows nothing of Usva. Everything that a host adds is in this file.

mod renderer;

use glam::{Mat4, Vec3, vec3};
use renderer::{Renderer, SUN};
use usva_ingest::PointTable;
use usva_runtime::document::Document;
use usva_runtime::{
    Atmosphere, Camera, Effect, Frame, Light, Lighting, Medium, Runtime, Settings, ShadowMap, Sky,
    Slices, View, ViewSettings,
};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const SMOKE_RING: &str = r#"usva 1
points "ring" {
    from "ring"
    spawn { set P="p.P + 0.16 * normalize(rand3(0) - 0.5) * sqrt(rand(1))" }
    update { curl-noise 1.4 scale=0.45 octaves=3; drag 3.0 }
}
volume "smoke" voxel=0.025 { splat "ring" radius=0.06 density=1.0 }
fog "smoke" scattering=2.5 albedo="1.0, 0.55, 0.3"
points "sparks" {
    emit rate=500
    spawn { disc radius=0.8 normal="0, 0, 1" hollow=1 speed=1.2; set life="0.3 + 0.5 * rand(0)" }
    update { gravity 4.0 }
}
sprites "sparks" radius=0.008 stretch=0.05 blend="additive" emission="vec3f(40, 12, 2) * (1.0 - p.nage)"
points "stones" { emit burst=9; spawn { disc radius=1.5 normal="0, 0, 1" hollow=0.9 }; update { tumble } }
meshes "stones" mesh="rock" size="0.08 + 0.1 * rand(0)" color=0.3"#;

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (path, size) = match &arguments[..] {
        [flag, path] if flag == "--screenshot" => (path, [960, 540]),
        [flag, path, width, height] if flag == "--screenshot" => {
            (path, [width.parse()?, height.parse()?])
        }
        _ => return Err("usage: usva-wgpu-host --screenshot OUT.png [WIDTH HEIGHT]".into()),
    };
    let renderer = Renderer::new(size)?;

    let mut runtime = Runtime::new(&renderer.device, Settings::default())?;
    let effect = runtime.load(&smoke_ring()?, 1)?;
    runtime.spawn(effect, Mat4::from_translation(vec3(0.0, 1.7, 1.5)), 1)?;
    let mut settings = ViewSettings::new(size[0], size[1]);
    settings.froxels = Some([size[0].div_ceil(8), size[1].div_ceil(8), 64]);
    settings.shadow_light = Some(0);
    settings.slices = Some(Slices { size: [40, 24, 64], near: 1.0, far: 30.0 });
    let view = View::new(&renderer.device, settings)?;
    let shading =
        renderer.shading_with(view.surface_shadow().ok_or("the view has no surface shadow")?);
    let (lighting, atmosphere) = (lighting(&renderer), ground_fog());

    for _ in 0..6 {
        let mut encoder = renderer.device.create_command_encoder(&Default::default());
        runtime.simulate(&mut encoder, 0.125)?;
        runtime.rasterize(&mut encoder)?;

        let camera = Camera::new(renderer.view_from_world, renderer.clip_from_view);
        renderer.draw_shadow_map_and_depth(&mut encoder);
        runtime.draw_shadow(
            &mut encoder,
            &shadow_map(&renderer),
            &camera,
            &renderer.shadow_target,
        )?;
        runtime.draw_depth(&mut encoder, &camera, &renderer.depth)?;
        let mut frame = Frame::new(camera, &lighting);
        frame.depth = Some(&renderer.depth);
        frame.atmosphere = Some(&atmosphere);
        runtime.draw(&mut encoder, &view, &frame)?;
        renderer.shade(&mut encoder, &shading);
        runtime.draw_solids(&mut encoder, &view, &frame, &renderer.color, &renderer.depth)?;
        runtime.composite(&mut encoder, &view, &renderer.color);
        runtime.draw_transparents(&mut encoder, &view, &frame, &renderer.color)?;
        renderer.queue.submit([encoder.finish()]);
    }
    renderer.save(path.as_ref())
}

fn smoke_ring() -> Result<Effect> {
    const COUNT: usize = 20_000;
    let angles = (0..COUNT).map(|index| std::f32::consts::TAU * index as f32 / COUNT as f32);
    let mut points = PointTable::new(COUNT);
    points.set_f32(
        "P",
        3,
        angles.flat_map(|angle| [0.8 * angle.cos(), 0.8 * angle.sin(), 0.0]).collect(),
    )?;
    Ok(Effect::new(&Document::parse("smoke ring", SMOKE_RING)?, &points.into_pack()?)?)
}

fn shadow_map(renderer: &Renderer) -> ShadowMap {
    ShadowMap { layer: 0, clip_from_world: renderer.sun_clip_from_world, is_reversed: false }
}

fn lighting(renderer: &Renderer) -> Lighting {
    let mut sun = Light::directional(SUN, vec3(9.0, 7.0, 4.8));
    sun.shadow = Some(shadow_map(renderer));
    let mut lighting = Lighting::new(vec![sun], Sky::new(vec3(0.1, 0.15, 0.26), Vec3::splat(0.03)));
    lighting.shadow_maps = Some(renderer.shadow_maps.clone());
    lighting
}

fn ground_fog() -> Atmosphere {
    let mut air = Atmosphere::new(Medium {
        scattering: Vec3::ONE,
        g1: 0.5,
        multiple_scattering: 0.4,
        translucency: 0.5,
        ..Default::default()
    });
    (air.density, air.distance, air.shadow_distance) = (0.025, 30.0, 4.0);
    (air.height.density, air.height.falloff) = (0.7, 0.18);
    (air.noise.amount, air.noise.scale) = (0.6, 1.8);
    air
}
