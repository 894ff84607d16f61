//! A Bevy app with no window, which a test drives frame by frame.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use bevy::camera::{RenderTarget, ScalingMode};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::{DirectionalLightShadowMap, PointLightShadowMap};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_usva::{UsvaFog, UsvaInstance, UsvaPlugin};
use wgpu::TextureFormat::Rgba8UnormSrgb;

/// Pixels each way. The camera sees four metres, looking down -Z.
const SIDE: u32 = 64;

pub struct Game {
    pub app: App,
    pub camera: Entity,
    target: RenderTarget,
    assets: tempfile::TempDir,
}

pub struct Picture(Image);

impl Picture {
    /// The linear colour at a place in the world.
    pub fn at(&self, x: f32, y: f32) -> Vec3 {
        let pixel = (vec2(2.0 + x, 2.0 - y) * SIDE as f32 / 4.0).as_uvec2();
        self.0.get_color_at(pixel.x, pixel.y).unwrap().to_linear().to_vec3()
    }
}

impl Game {
    pub fn new() -> Self {
        let (mut app, assets) = (App::new(), tempfile::tempdir().unwrap());
        // Copied, since a test edits them.
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let effects =
            root.join("tests/frames/assets").read_dir().unwrap().map(|it| it.unwrap().path());
        for file in effects.chain([root.join("../../samples/assets/figure.glb")]) {
            std::fs::copy(&file, assets.path().join(file.file_name().unwrap())).unwrap();
        }
        let file_path = assets.path().display().to_string();
        let plugins = DefaultPlugins
            .set(AssetPlugin { file_path, ..default() })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() });
        let mut usva = UsvaPlugin::default();
        (usva.settings.bricks, usva.settings.triangles) = (256, 10_000);
        app.add_plugins((
            plugins.disable::<WinitPlugin>().disable::<PipelinedRenderingPlugin>(),
            usva,
        ))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
        .insert_resource(DirectionalLightShadowMap { size: 256 })
        .insert_resource(PointLightShadowMap { size: 256 })
        .insert_resource(GlobalAmbientLight::NONE)
        .insert_resource(ClearColor(Color::BLACK));
        app.finish();
        app.cleanup();

        let image = Image::new_target_texture(SIDE, SIDE, Rgba8UnormSrgb, None);
        let target = RenderTarget::from(app.world_mut().add_asset(image));
        let scaling_mode = ScalingMode::Fixed { width: 4.0, height: 4.0 };
        let projection = OrthographicProjection {
            scaling_mode,
            far: 20.0,
            ..OrthographicProjection::default_3d()
        };
        let mut fog = UsvaFog::default();
        fog.slices.size = [8, 8, 32];
        let (plain, place) =
            ((Tonemapping::None, DebandDither::Disabled), Transform::from_xyz(0.0, 0.0, 6.0));
        let camera = app
            .world_mut()
            .spawn((fog, target.clone(), Projection::from(projection), plain, place))
            .id();
        Self { app, camera, target, assets }
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.assets.path().join(name), contents).unwrap();
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn instance_of(&self, name: &str) -> UsvaInstance {
        UsvaInstance::new(self.app.world().load_asset(name.to_owned()))
    }

    /// Spawns it, and waits until it runs.
    pub fn start(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.spawn(bundle);
        self.until(|game| {
            game.entity(entity).get::<UsvaInstance>().unwrap().is_running().then_some(())
        });
        entity
    }

    /// Runs frames until `outcome` has one.
    #[track_caller]
    pub fn until<T>(&mut self, mut outcome: impl FnMut(&mut Self) -> Option<T>) -> T {
        let frame = |_| {
            self.app.update();
            std::thread::sleep(Duration::from_millis(20));
            outcome(self)
        };
        (0..600).find_map(frame).expect("it never happened")
    }

    pub fn picture(&mut self) -> Picture {
        (0..3).for_each(|_| self.app.update());
        let ((sender, receiver), screenshot) = (mpsc::channel(), Screenshot(self.target.clone()));
        let send =
            move |captured: On<ScreenshotCaptured>| sender.send(captured.image.clone()).unwrap();
        self.app.world_mut().spawn(screenshot).observe(send);
        Picture(self.until(|_| receiver.try_recv().ok()))
    }
}
