//! An app with no window and one camera, whose frames are waited for and timed.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use bevy::camera::{Exposure, Hdr, RenderTarget};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_usva::runtime::Effect;
use bevy_usva::{UsvaEffect, UsvaInstance, UsvaPlugin};

pub const SIZE: UVec2 = UVec2::new(1280, 720);
pub const FAR: f32 = 20_000.0;

pub struct Stage {
    pub app: App,
    pub camera: Entity,
    target: RenderTarget,
}

impl Stage {
    /// Its exposure is one.
    pub fn new(place: Transform, fov: f32) -> Self {
        let mut app = App::new();
        let plugins = DefaultPlugins
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .set(LogPlugin { level: Level::ERROR, ..default() })
            .disable::<WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        app.add_plugins((plugins, UsvaPlugin::default(), bevy_hanabi::HanabiPlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
            .insert_resource(GlobalAmbientLight::NONE)
            .insert_resource(ClearColor(Color::BLACK));
        app.finish();
        app.cleanup();
        let image =
            Image::new_target_texture(SIZE.x, SIZE.y, wgpu::TextureFormat::Rgba8UnormSrgb, None);
        let target = RenderTarget::from(app.world_mut().add_asset(image));
        let plain = (
            Hdr,
            Msaa::Off,
            Tonemapping::None,
            DebandDither::Disabled,
            Exposure { ev100: -1.2_f32.log2() },
        );
        let projection = Projection::from(PerspectiveProjection { fov, far: FAR, ..default() });
        let camera = app
            .world_mut()
            .spawn((Camera3d::default(), target.clone(), projection, plain, place))
            .id();
        Self { app, camera, target }
    }

    /// Waits until it runs.
    pub fn start(&mut self, effect: Effect) -> Result<Entity> {
        let effect = self.app.world_mut().add_asset(UsvaEffect::from(effect));
        let entity = self.app.world_mut().spawn(UsvaInstance::new(effect)).id();
        self.until(|world| world.get::<UsvaInstance>(entity)?.is_running().then_some(entity))
    }

    /// Seconds for the fastest of five frames, after a few to warm up.
    pub fn time(&mut self) -> Result<f64> {
        let times = (0..11).map(|_| self.frame()).collect::<Result<Vec<_>>>()?;
        Ok(times[6..].iter().copied().fold(f64::INFINITY, f64::min))
    }

    /// The next frame's green, in linear light and from the top row down.
    pub fn picture(&mut self) -> Result<Vec<f32>> {
        let (sender, receiver) = mpsc::channel();
        let send = move |captured: On<ScreenshotCaptured>| _ = sender.send(captured.image.clone());
        self.app.world_mut().spawn(Screenshot(self.target.clone())).observe(send);
        let image = self.until(|_| receiver.try_recv().ok())?;
        let green = |at| Ok(image.get_color_at(at % SIZE.x, at / SIZE.x)?.to_linear().green);
        (0..SIZE.element_product()).map(green).collect()
    }

    fn frame(&mut self) -> Result<f64> {
        let start = Instant::now();
        self.app.update();
        let device = self.app.world().resource::<RenderDevice>();
        device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(start.elapsed().as_secs_f64())
    }

    fn until<T>(&mut self, mut outcome: impl FnMut(&World) -> Option<T>) -> Result<T> {
        for _ in 0..1000 {
            self.frame()?;
            if let Some(outcome) = outcome(self.app.world()) {
                return Ok(outcome);
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Err("a thousand frames passed without it".into())
    }
}
