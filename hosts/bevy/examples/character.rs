//! An effect on an animated glTF character: `character [--screenshot OUT.png [--size WxH]]`.
//!
//! Bevy plays and draws the figure, and `samples/mantle/scene.kdl` follows its joints. Edit that file while
//! this runs, and the picture follows.

use std::time::Duration;

use bevy::animation::RepeatAnimation;
use bevy::app::ScheduleRunnerPlugin;
use bevy::camera::{RenderTarget, ShadowLodOrigin};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::gltf::Gltf;
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy::world_serialization::WorldInstanceReady;
use bevy_usva::runtime::{Atmosphere, Medium};
use bevy_usva::{UsvaEffect, UsvaFog, UsvaInstance, UsvaPlugin, UsvaSkeleton};

/// The moment of a screenshot.
const SECONDS: f32 = 2.0;
const USAGE: &str = "usage: character [--screenshot OUT.png [--size 1280x720]]";

#[derive(Resource)]
struct Model(Handle<Gltf>);

#[derive(Resource)]
struct Shot {
    path: String,
    size: UVec2,
}

fn main() -> Result<AppExit> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let shot = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => None,
        ["--screenshot", path] => Some((path.to_string(), uvec2(1280, 720))),
        ["--screenshot", path, "--size", size] => {
            Some((path.to_string(), parse_size(size).ok_or(USAGE)?))
        }
        _ => return Err(USAGE.into()),
    };
    let file_path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples").to_owned();
    let (plugins, mut app) =
        (DefaultPlugins.set(AssetPlugin { file_path, ..default() }), App::new());
    match shot {
        None => app.add_plugins(plugins),
        Some((path, size)) => app
            .add_plugins(without_window(plugins))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
            .insert_resource(Shot { path, size })
            .add_systems(Update, take_screenshot),
    };
    app.add_plugins(UsvaPlugin::default())
        .add_systems(Startup, (set_stage, add_camera))
        .add_systems(Update, add_character.run_if(resource_exists::<Model>));
    Ok(app.run())
}

fn parse_size(text: &str) -> Option<UVec2> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=4096).contains(side));
    text.split_once('x').and_then(|(x, y)| Some(uvec2(side(x)?, side(y)?)))
}

fn add_character(
    mut commands: Commands,
    model: Res<Model>,
    models: Res<Assets<Gltf>>,
    assets: Res<AssetServer>,
) {
    let Some(model) = models.get(&model.0) else { return };
    commands.remove_resource::<Model>();
    let figure = commands.spawn(WorldAssetRoot(model.scenes[0].clone())).id();
    let effect: Handle<UsvaEffect> = assets.load("mantle/scene.kdl");
    commands.spawn((UsvaInstance::new(effect), UsvaSkeleton(figure)));

    let (graph, walk) = AnimationGraph::from_clip(model.named_animations["walk"].clone());
    let graph = AnimationGraphHandle(assets.add(graph));
    let paint = assets.add(StandardMaterial {
        base_color: Color::srgb(0.36, 0.37, 0.4),
        perceptual_roughness: 0.4,
        ..default()
    });
    commands.entity(figure).observe(
        move |_: On<WorldInstanceReady>,
              mut commands: Commands,
              children: Query<&Children>,
              mut parts: Query<(Option<&mut AnimationPlayer>, Has<Mesh3d>)>| {
            for part in children.iter_descendants(figure) {
                let Ok((player, is_mesh)) = parts.get_mut(part) else { continue };
                if let Some(mut player) = player {
                    player.play(walk).set_repeat(RepeatAnimation::Forever);
                    commands.entity(part).insert(graph.clone());
                }
                commands.entity(part).insert_if(MeshMaterial3d(paint.clone()), || is_mesh);
            }
        },
    );
}

fn add_camera(mut commands: Commands, shot: Option<Res<Shot>>, mut images: ResMut<Assets<Image>>) {
    let mut air = Atmosphere::new(Medium { scattering: Vec3::ONE, g1: 0.55, ..default() });
    (air.density, air.distance, air.shadow_distance) = (0.008, 25.0, 2.0);
    (air.height.density, air.height.falloff) = (0.35, 0.15);
    (air.noise.amount, air.noise.scale) = (0.7, 1.4);
    let mut fog = UsvaFog { atmosphere: Some(air), ..default() };
    let mut target = RenderTarget::default();
    if let Some(UVec2 { x, y }) = shot.map(|shot| shot.size) {
        (fog.froxels, fog.slices.size) =
            ([x.div_ceil(8), y.div_ceil(8), 64], [x.div_ceil(16), y.div_ceil(16), 64]);
        target =
            images.add(Image::new_target_texture(x, y, TextureFormat::Rgba8UnormSrgb, None)).into();
    }
    commands.spawn((
        fog,
        target,
        ShadowLodOrigin,
        Tonemapping::AcesFitted,
        Projection::Perspective(PerspectiveProjection { fov: 0.5, ..default() }),
        Transform::from_xyz(3.6, 0.9, 3.0).looking_at(vec3(0.0, 1.05, -0.4), Vec3::Y),
    ));
}

fn set_stage(mut commands: Commands, assets: Res<AssetServer>) {
    commands.insert_resource(Model(assets.load("assets/figure.glb")));
    commands.insert_resource(ClearColor(Color::srgb(0.03, 0.04, 0.07)));
    commands.insert_resource(DirectionalLightShadowMap { size: 1024 });
    commands.insert_resource(GlobalAmbientLight {
        color: Color::srgb(0.6, 0.75, 1.0),
        brightness: 70.0,
        ..default()
    });

    let base_color = Color::srgb(0.3, 0.3, 0.32);
    let stone = MeshMaterial3d(assets.add(StandardMaterial {
        base_color,
        perceptual_roughness: 0.9,
        ..default()
    }));
    let floor = assets.add(Plane3d::new(Vec3::Y, Vec2::splat(300.0)).into());
    commands.spawn((Mesh3d(floor), stone.clone()));
    let pillar = assets.add(Cuboid::new(0.5, 7.0, 0.5).into());
    for place in -4..4 {
        let transform = Transform::from_xyz(-3.0, 3.5, 1.5 * place as f32 - 2.0);
        commands.spawn((Mesh3d(pillar.clone()), stone.clone(), transform));
    }

    let color = Color::srgb(0.7, 0.83, 1.0);
    commands.spawn((
        DirectionalLight { color, illuminance: 5000.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            first_cascade_far_bound: 7.0,
            maximum_distance: 25.0,
            ..default()
        }
        .build(),
        Transform::default().looking_to(vec3(0.8, -0.55, -0.1), Vec3::Y),
    ));
    let color = Color::srgb(1.0, 0.8, 0.6);
    commands.spawn((
        SpotLight {
            color,
            intensity: 900_000.0,
            inner_angle: 0.2,
            outer_angle: 0.45,
            shadow_maps_enabled: true,
            ..default()
        },
        Transform::from_xyz(3.2, 3.6, -0.2).looking_at(Vec3::Y, Vec3::Y),
    ));
}

fn without_window(plugins: bevy::app::PluginGroupBuilder) -> bevy::app::PluginGroupBuilder {
    plugins
        .disable::<WinitPlugin>()
        .add(ScheduleRunnerPlugin::run_loop(Duration::from_millis(20)))
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
}

/// Time stands still until the effect runs, and then goes on in even steps, with the camera off but for the last.
fn take_screenshot(
    mut commands: Commands,
    (shot, time, assets): (Res<Shot>, Res<Time>, Res<AssetServer>),
    instance: Option<Single<&UsvaInstance>>,
    camera: Single<(&mut Camera, &RenderTarget)>,
    mut frames_drawn: Local<u32>,
) {
    let ((mut camera, target), is_due) =
        (camera.into_inner(), time.elapsed_secs() > SECONDS - 0.01);
    camera.is_active = is_due;
    let Some(instance) = instance else { return };
    if assets.load_state(&instance.effect).is_failed() {
        commands.write_message(AppExit::error());
    }
    let step = if instance.is_running() && !is_due { 1.0 / 30.0 } else { 0.0 };
    commands.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(step)));
    *frames_drawn += u32::from(is_due);
    if *frames_drawn == 4 {
        let path = shot.path.clone();
        commands.spawn(Screenshot(target.clone())).observe(
            move |captured: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| -> Result {
                captured.image.clone().try_into_dynamic()?.to_rgb8().save(&path)?;
                exit.write(AppExit::Success);
                Ok(())
            },
        );
    }
}
