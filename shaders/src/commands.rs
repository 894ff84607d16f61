//! Records passes and transfers into the host's encoder.

use std::ops::Range;
use std::time::Duration;

use bytemuck::Pod;

use crate::staging::{CHUNK_BYTES, Staging};
use crate::timer::Timer;
use crate::{Draws, Kernel, Resources, ScreenPass};

/// The most workgroups along one dimension; `core/dispatch` has the same figure.
const GROUPS_PER_ROW: u32 = 32768;

/// How many workgroups a dispatch runs.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Groups<'a> {
    /// This many, folded into rows; `group_index` in `core/dispatch` unfolds them.
    Count(u32),
    /// A two-dimensional grid.
    Grid(u32, u32),
    /// A three-dimensional one.
    Block(u32, u32, u32),
    /// As many as this entry of an `array<Groups>` on the GPU says.
    Indirect(&'a wgpu::Buffer, u32),
}

impl Groups<'_> {
    /// Enough 64-lane workgroups for `count` invocations.
    pub fn covering(count: u32) -> Self {
        Self::Count(count.div_ceil(64))
    }
}

/// What a render pass draws into, on top of what it holds.
#[derive(Debug, Clone, Copy, Default)]
pub struct Canvas<'a> {
    /// The colour target, if there is one.
    pub color: Option<&'a wgpu::TextureView>,
    /// The depth target, if there is one.
    pub depth: Option<&'a wgpu::TextureView>,
    /// Left, top, width and height in pixels, or else the whole.
    pub viewport: Option<[u32; 4]>,
}

impl<'a> From<&'a wgpu::TextureView> for Canvas<'a> {
    fn from(color: &'a wgpu::TextureView) -> Self {
        Self { color: Some(color), ..Self::default() }
    }
}

/// What recording keeps between frames: staging buffers and timers. It never submits or waits.
#[derive(Debug)]
pub struct Recorder {
    device: wgpu::Device,
    staging: Staging,
    timer: Option<Timer>,
    dispatches: u64,
    /// Bind groups from before this moment are made again.
    oldest: u64,
}

impl Recorder {
    /// A recorder for this device.
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            staging: Staging::default(),
            timer: None,
            dispatches: 0,
            oldest: 0,
        }
    }

    /// Times every pass from now on, if the device has [`wgpu::Features::TIMESTAMP_QUERY`].
    pub fn measure_time(&mut self, queue: &wgpu::Queue) {
        self.timer = Timer::new(&self.device, queue);
    }

    /// GPU time per stage that has arrived since the last call.
    pub fn take_timings(&self) -> Vec<(&'static str, Duration)> {
        self.timer.as_ref().map(Timer::take).unwrap_or_default()
    }

    /// Dispatches and draws recorded so far.
    pub fn dispatches(&self) -> u64 {
        self.dispatches
    }

    /// From now on, each set that a pass uses first drops the bind groups that it has now. That frees replaced resources.
    #[doc(hidden)]
    pub fn renew_bind_groups(&mut self) {
        self.oldest = crate::resources::moment();
    }

    fn binder(&self) -> (&wgpu::Device, u64) {
        (&self.device, self.oldest)
    }

    /// Starts recording into `encoder`.
    pub fn record<'a>(&'a mut self, encoder: &'a mut wgpu::CommandEncoder) -> Commands<'a> {
        Commands { recorder: self, encoder, pass: None, stage: "usva" }
    }
}

/// An open recording. Everything takes effect in the order of the calls.
#[derive(Debug)]
pub struct Commands<'a> {
    recorder: &'a mut Recorder,
    encoder: &'a mut wgpu::CommandEncoder,
    /// Consecutive dispatches share a pass.
    pass: Option<wgpu::ComputePass<'static>>,
    stage: &'static str,
}

impl Commands<'_> {
    /// Names what follows, for timings and graphics debuggers.
    pub fn stage(&mut self, name: &'static str) {
        if name != self.stage {
            (self.pass, self.stage) = (None, name);
        }
    }

    /// Goes between two dispatches that write the same texels. On Direct3D 12, wgpu does not order them.
    #[doc(hidden)]
    pub fn finish_writes(&mut self, view: &wgpu::TextureView) {
        let (texture, state) = (view.texture(), wgpu::TextureUses::RESOURCE);
        let transition = wgpu::TextureTransition { texture, selector: None, state };
        self.encoder().transition_resources([].into_iter(), [transition].into_iter());
    }

    /// The host's encoder, for anything else.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder
    }

    /// Writes `values` into `buffer`, starting `offset` bytes in.
    pub fn write<T: Pod>(&mut self, buffer: &wgpu::Buffer, offset: u64, values: &[T]) {
        // In pieces that fit the recycled buffers, so that no write creates one.
        let pieces = bytemuck::cast_slice(values).chunks(CHUNK_BYTES as usize);
        for (piece, offset) in pieces.zip((offset..).step_by(CHUNK_BYTES as usize)) {
            self.pass = None;
            let Recorder { device, staging, .. } = self.recorder;
            staging.upload(device, self.encoder, buffer, offset, piece);
        }
    }

    /// Calls `receive` with these bytes of `buffer` once the GPU has run the submission.
    pub fn download(
        &mut self,
        buffer: &wgpu::Buffer,
        bytes: Range<u64>,
        receive: impl FnOnce(&[u8]) + Send + 'static,
    ) {
        let size = bytes.end - bytes.start;
        let target = self.download_target(size, receive);
        self.encoder.copy_buffer_to_buffer(buffer, bytes.start, &target, 0, size);
    }

    /// Calls `receive` with the texels of `texture`, row after row, once the GPU has run the submission.
    pub fn download_texture(
        &mut self,
        texture: &wgpu::Texture,
        receive: impl FnOnce(Vec<u8>) + Send + 'static,
    ) {
        let size = texture.size();
        let row = size.width * texture.format().block_copy_size(None).unwrap_or(4);
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = u64::from(padded) * u64::from(size.height * size.depth_or_array_layers);
        let buffer = &self.download_target(bytes, move |bytes| {
            let rows = bytes.chunks_exact(padded as usize).map(|texels| &texels[..row as usize]);
            receive(rows.collect::<Vec<_>>().concat());
        });
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(padded),
            rows_per_image: Some(size.height),
        };
        let target = wgpu::TexelCopyBufferInfo { buffer, layout };
        self.encoder.copy_texture_to_buffer(texture.as_image_copy(), target, size);
    }

    /// Runs `kernel` with the resources that it names, taken from the first set that has each.
    ///
    /// # Panics
    /// If one is missing; [`Kernel::check`] says so beforehand.
    pub fn dispatch(&mut self, kernel: &Kernel, sets: &[&Resources], groups: Groups) {
        let bind_group = Resources::bind_group(self.recorder.binder(), &kernel.layout, sets);
        let mut pass = self.pass.take().unwrap_or_else(|| self.begin_compute_pass());
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        match groups {
            Groups::Count(count) => {
                pass.dispatch_workgroups(
                    count.min(GROUPS_PER_ROW),
                    count.div_ceil(GROUPS_PER_ROW),
                    1,
                );
            }
            Groups::Grid(x, y) => pass.dispatch_workgroups(x, y, 1),
            Groups::Block(x, y, z) => pass.dispatch_workgroups(x, y, z),
            Groups::Indirect(buffer, entry) => {
                pass.dispatch_workgroups_indirect(buffer, 16 * u64::from(entry));
            }
        }
        self.pass = Some(pass);
        self.recorder.dispatches += 1;
    }

    /// Draws `passes` over the whole of `canvas`, in order.
    ///
    /// # Panics
    /// If a resource is missing from `sets`.
    #[doc(hidden)]
    pub fn cover<'c>(
        &mut self,
        passes: &[&ScreenPass],
        sets: &[&Resources],
        canvas: impl Into<Canvas<'c>>,
    ) {
        let mut render = self.begin_render_pass(canvas.into());
        for pass in passes {
            render.set_pipeline(&pass.pipeline);
            render.set_bind_group(
                0,
                &Resources::bind_group(self.recorder.binder(), &pass.layout, sets),
                &[],
            );
            render.draw(0..3, 0..1);
        }
        self.recorder.dispatches += passes.len() as u64;
    }

    /// Draws in order.
    ///
    /// # Panics
    /// If a resource is missing; [`TrianglePass::check`](crate::TrianglePass::check) says so beforehand.
    #[doc(hidden)]
    pub fn draw(&mut self, draws: &[Draws], canvas: Canvas) {
        if draws.is_empty() {
            return;
        }
        let mut render = self.begin_render_pass(canvas);
        for Draws { pass, sets, indices, arguments, count } in draws {
            render.set_pipeline(&pass.pipeline);
            for (layout, group) in pass.layouts.iter().zip(0..) {
                let bound = Resources::bind_group(self.recorder.binder(), layout, sets);
                render.set_bind_group(group, &bound, &[]);
            }
            render.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            (0..u64::from(*count))
                .for_each(|draw| render.draw_indexed_indirect(arguments, 32 * draw));
            self.recorder.dispatches += u64::from(*count);
        }
    }

    /// Sets every channel of each texture to its value. They are of one size.
    #[doc(hidden)]
    pub fn clear<const N: usize>(&mut self, targets: [(&wgpu::TextureView, f64); N]) {
        let targets = targets.map(|(view, it)| {
            let load = wgpu::LoadOp::Clear(wgpu::Color { r: it, g: it, b: it, a: it });
            attachment(view, wgpu::Operations { load, store: wgpu::StoreOp::Store })
        });
        self.begin_timed_pass(&targets, None);
    }

    fn begin_render_pass(
        &mut self,
        Canvas { color, depth, viewport }: Canvas,
    ) -> wgpu::RenderPass<'static> {
        fn keep<T>() -> wgpu::Operations<T> {
            wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store }
        }
        let color = color.map(|view| attachment(view, keep()));
        let depth = depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(keep()),
            stencil_ops: None,
        });
        let mut pass = self.begin_timed_pass(color.as_slice(), depth);
        if let Some([left, top, width, height]) = viewport {
            pass.set_viewport(left as f32, top as f32, width as f32, height as f32, 0.0, 1.0);
            pass.set_scissor_rect(left, top, width, height);
        }
        pass
    }

    fn begin_timed_pass(
        &mut self,
        color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
        depth_stencil_attachment: Option<wgpu::RenderPassDepthStencilAttachment>,
    ) -> wgpu::RenderPass<'static> {
        self.pass = None;
        let (begin, end) = self.reserve_queries();
        let timer = self.recorder.timer.as_ref();
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(self.stage),
            color_attachments,
            depth_stencil_attachment,
            timestamp_writes: timer.map(|timer| wgpu::RenderPassTimestampWrites {
                query_set: &timer.queries,
                beginning_of_pass_write_index: begin,
                end_of_pass_write_index: end,
            }),
            ..Default::default()
        };
        self.encoder.begin_render_pass(&descriptor).forget_lifetime()
    }

    fn download_target(
        &mut self,
        size: u64,
        receive: impl FnOnce(&[u8]) + Send + 'static,
    ) -> wgpu::Buffer {
        self.pass = None;
        self.recorder.staging.download(&self.recorder.device, self.encoder, size, receive)
    }

    fn begin_compute_pass(&mut self) -> wgpu::ComputePass<'static> {
        let (begin, end) = self.reserve_queries();
        let timestamp_writes =
            self.recorder.timer.as_ref().map(|timer| wgpu::ComputePassTimestampWrites {
                query_set: &timer.queries,
                beginning_of_pass_write_index: begin,
                end_of_pass_write_index: end,
            });
        let descriptor = wgpu::ComputePassDescriptor { label: Some(self.stage), timestamp_writes };
        self.encoder.begin_compute_pass(&descriptor).forget_lifetime()
    }

    fn reserve_queries(&mut self) -> (Option<u32>, Option<u32>) {
        let Recorder { device, staging, timer: Some(timer), .. } = self.recorder else {
            return (None, None);
        };
        if timer.is_full() {
            timer.resolve(device, self.encoder, staging);
        }
        timer.reserve(self.encoder, self.stage)
    }
}

fn attachment(
    view: &wgpu::TextureView,
    ops: wgpu::Operations<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

impl Drop for Commands<'_> {
    fn drop(&mut self) {
        self.pass = None;
        let Recorder { device, staging, timer, .. } = self.recorder;
        if let Some(timer) = timer {
            timer.resolve(device, self.encoder, staging);
        }
        staging.flush(self.encoder);
    }
}
