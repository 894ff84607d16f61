//! Plays a scene up to a moment, and saves that frame.

use std::path::Path;

use wgpu::TextureFormat::Rgba8UnormSrgb;

use crate::passes::target;
use crate::{Renderer, Result, Scene};

const FRAMES_PER_SECOND: f64 = 30.0;
/// The atmosphere's light settles over a few frames. Earlier ones are only simulated.
const DRAWN_FRAMES: u32 = 4;

pub fn take<S: Scene>(
    path: &Path,
    size: [u32; 2],
    time: f64,
    start: impl Fn(&Renderer) -> Result<S>,
) -> Result {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let mut renderer = Renderer::new(&adapter, size, Rgba8UnormSrgb)?;
    renderer.aim(time);
    let mut scene = start(&renderer)?;
    let frames = DRAWN_FRAMES.max((time * FRAMES_PER_SECOND).ceil() as u32);
    for frames_left in (0..frames).rev() {
        let mut encoder = renderer.device.create_command_encoder(&Default::default());
        scene.step(&mut encoder, time / f64::from(frames))?;
        if frames_left < DRAWN_FRAMES {
            scene.draw(&mut encoder, &renderer)?;
        }
        renderer.queue.submit([encoder.finish()]);
        renderer.device.poll(wgpu::PollType::wait_indefinitely())?;
    }

    let file =
        std::fs::File::create(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let mut png = png::Encoder::new(file, size[0], size[1]);
    png.set_color(png::ColorType::Rgba);
    Ok(png.write_header()?.write_image_data(&download(&renderer)?)?)
}

fn download(renderer: &Renderer) -> Result<Vec<u8>> {
    let (device, [width, height]) = (&renderer.device, renderer.size());
    let picture = target(device, [width, height], Rgba8UnormSrgb);
    let row = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (row * height).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    renderer.tone_map(&mut encoder, &picture);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
    encoder.copy_texture_to_buffer(
        picture.texture().as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        picture.texture().size(),
    );
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    renderer.queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let rows = buffer.get_mapped_range(..);
    Ok(rows.chunks(row as usize).flat_map(|row| &row[..4 * width as usize]).copied().collect())
}
