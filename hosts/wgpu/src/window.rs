//! Plays a scene in a window, until that is closed.

use std::sync::Arc;
use std::time::Instant;

use wgpu::CurrentSurfaceTexture as Current;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::{Renderer, Result, Scene};

/// After a longer frame the scene plays slowly, instead of jumping.
const LONGEST_FRAME: f64 = 0.1;

pub fn open<S: Scene>(size: [u32; 2], start: impl Fn(&Renderer) -> Result<S>) -> Result {
    let events = EventLoop::new()
        .map_err(|_| "no window can be opened here. Use `--screenshot OUT.png` instead.")?;
    let mut application = Application { size, start, playing: None, outcome: Ok(()) };
    events.run_app(&mut application)?;
    application.outcome
}

struct Application<S, F> {
    size: [u32; 2],
    start: F,
    playing: Option<Playing<S>>,
    outcome: Result,
}

impl<S: Scene, F: Fn(&Renderer) -> Result<S>> ApplicationHandler for Application<S, F> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let playing = Playing::new(events, self.size, &self.start);
        self.outcome = playing.map(|playing| self.playing = Some(playing));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.playing) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => events.exit(),
            (WindowEvent::Resized(size), _) => self.size = [size.width.max(1), size.height.max(1)],
            (WindowEvent::RedrawRequested, Some(playing)) => {
                self.outcome = playing.frame(self.size)
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        match (&self.outcome, &self.playing) {
            (Ok(()), Some(playing)) => playing.window.request_redraw(),
            _ => events.exit(),
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.playing = None;
    }
}

struct Playing<S> {
    scene: S,
    renderer: Renderer,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    window: Arc<Window>,
    time: f64,
    last_frame: Instant,
}

impl<S: Scene> Playing<S> {
    fn new(
        events: &ActiveEventLoop,
        size @ [width, height]: [u32; 2],
        start: impl Fn(&Renderer) -> Result<S>,
    ) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("Usva in a wgpu host");
        let window =
            events.create_window(attributes.with_inner_size(PhysicalSize { width, height }));
        let (window, display) = (Arc::new(window?), Box::new(events.owned_display_handle()));
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(Arc::clone(&window))?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;

        let configuration = surface.get_default_config(&adapter, width, height);
        let mut configuration = configuration.ok_or("the adapter cannot draw into the window")?;
        configuration.format = configuration.format.add_srgb_suffix();
        let renderer = Renderer::new(&adapter, size, configuration.format)?;
        surface.configure(&renderer.device, &configuration);
        let (scene, last_frame) = (start(&renderer)?, Instant::now());
        Ok(Self { scene, renderer, surface, configuration, window, time: 0.0, last_frame })
    }

    fn frame(&mut self, size: [u32; 2]) -> Result {
        if size != self.renderer.size() {
            self.renderer.resize(size);
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.renderer.device, &self.configuration);
        }
        let output = match self.surface.get_current_texture() {
            Current::Success(output) | Current::Suboptimal(output) => output,
            Current::Timeout | Current::Occluded => return Ok(()),
            Current::Outdated => {
                self.surface.configure(&self.renderer.device, &self.configuration);
                return Ok(());
            }
            Current::Lost | Current::Validation => {
                return Err("the window's surface is lost".into());
            }
        };
        let last_frame = std::mem::replace(&mut self.last_frame, Instant::now());
        let seconds = last_frame.elapsed().as_secs_f64().min(LONGEST_FRAME);
        self.time += seconds;
        self.renderer.aim(self.time);

        let mut encoder = self.renderer.device.create_command_encoder(&Default::default());
        self.scene.step(&mut encoder, seconds)?;
        self.scene.draw(&mut encoder, &self.renderer)?;
        self.renderer.tone_map(&mut encoder, &output.texture.create_view(&Default::default()));
        self.renderer.queue.submit([encoder.finish()]);
        output.present();
        Ok(())
    }
}
