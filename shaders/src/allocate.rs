//! Creates labelled buffers and textures, and turns the device's refusals into errors.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

use crate::Error;

/// Runs `create`, catching what the device would otherwise report to the host's error handler.
pub fn checked<T>(
    device: &wgpu::Device,
    what: &str,
    create: impl FnOnce() -> T,
) -> Result<T, Error> {
    check_device(device)?;
    catching(device, what, create)
}

/// Fails if the device is lost, after which wgpu panics at any mapped buffer.
pub fn check_device(device: &wgpu::Device) -> Result<(), Error> {
    // The callback for a loss is the host's. But only a lost device is silent about a bad request.
    let impossible = wgpu::SamplerDescriptor { anisotropy_clamp: 0, ..Default::default() };
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    drop(device.create_sampler(&impossible));
    match pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(None) => Err(Error::Lost),
        _ => Ok(()),
    }
}

fn catching<T>(device: &wgpu::Device, what: &str, create: impl FnOnce() -> T) -> Result<T, Error> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let created = create();
    let mut refusal = None;
    for scope in scopes.into_iter().rev() {
        // Native backends answer at once, so this never waits.
        let answer = pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()));
        if let Poll::Ready(Some(error)) = answer {
            refusal
                .get_or_insert(Error::Device { what: what.to_owned(), cause: error.to_string() });
        }
    }
    refusal.map_or(Ok(created), Err)
}

fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: Usage) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: size.max(1).next_multiple_of(16),
        usage: usage | Usage::COPY_DST,
        mapped_at_creation: false,
    })
}

/// A zeroed storage buffer that can also be copied and can drive indirect work.
pub fn storage_buffer(device: &wgpu::Device, label: &str, bytes: u64) -> wgpu::Buffer {
    buffer(device, label, bytes, Usage::STORAGE | Usage::COPY_SRC | Usage::INDIRECT)
}

/// A buffer that starts with these values.
pub fn filled_buffer<T: bytemuck::Pod>(
    device: &wgpu::Device,
    label: &str,
    values: &[T],
    usage: Usage,
) -> wgpu::Buffer {
    let (label, contents) = (Some(label), bytemuck::cast_slice(values));
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label, contents, usage })
}

/// A zeroed uniform buffer that holds one `T`.
pub fn uniform_buffer<T>(device: &wgpu::Device, label: &str) -> wgpu::Buffer {
    buffer(device, label, size_of::<T>() as u64, Usage::UNIFORM)
}

/// A texture that kernels write and sample. It has as many dimensions as `size`: two or three.
pub fn storage_texture<const N: usize>(
    device: &wgpu::Device,
    label: &str,
    size: [u32; N],
    format: wgpu::TextureFormat,
) -> wgpu::TextureView {
    texture(device, label, size, format, wgpu::TextureUsages::empty())
}

/// A [`storage_texture`] that `Commands::clear` also takes.
pub fn clearable_texture(
    device: &wgpu::Device,
    label: &str,
    size: [u32; 2],
    format: wgpu::TextureFormat,
) -> wgpu::TextureView {
    texture(device, label, size, format, wgpu::TextureUsages::RENDER_ATTACHMENT)
}

fn texture<const N: usize>(
    device: &wgpu::Device,
    label: &str,
    size: [u32; N],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    use wgpu::{TextureDimension, TextureUsages};
    let depth_or_array_layers = size.get(2).copied().unwrap_or(1);
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: if N == 3 { TextureDimension::D3 } else { TextureDimension::D2 },
        format,
        usage: usage
            | TextureUsages::STORAGE_BINDING
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// A sampler that interpolates, and repeats the texels at the edges.
pub fn linear_sampler(device: &wgpu::Device) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("linear"),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    })
}
