//! Sampled distance fields on their way to the GPU.

use usva_ingest::DistanceField;
use usva_shaders::Commands;

use crate::Error;

const BYTES_PER_UPLOAD: u32 = 32 << 20;

/// Whole slices of a texture.
#[derive(Debug)]
pub(super) struct DistanceUpload {
    buffer: wgpu::Buffer,
    texture: wgpu::Texture,
    slices: std::ops::Range<u32>,
}

/// A texture for the samples, and the uploads that fill it.
pub(super) fn load(
    device: &wgpu::Device,
    field: &DistanceField,
) -> Result<(wgpu::TextureView, Vec<DistanceUpload>), Error> {
    let ([width, height, depth], most) = (field.size(), device.limits().max_texture_dimension_3d);
    if width.max(height).max(depth) > most {
        return Err(Error::NoRoom(format!(
            "a distance field has {width} x {height} x {depth} samples, but the device allows {most} a side; use a larger voxel"
        )));
    }
    let texture = create(device, field.size());
    let pitch = row_pitch(&texture) as usize;
    let at_once = (BYTES_PER_UPLOAD / (pitch as u32 * height)).max(1);
    let slabs = field.values().chunks((at_once * height * width) as usize);
    let uploads = slabs.zip((0..).step_by(at_once as usize)).map(|(slab, first)| {
        let rows = slab.chunks(width as usize);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("distances"),
            size: (rows.len() * pitch) as u64,
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        });
        let mut padded = vec![0.0; rows.len() * pitch / 4];
        for (room, row) in padded.chunks_mut(pitch / 4).zip(rows) {
            room[..row.len()].copy_from_slice(row);
        }
        buffer.get_mapped_range_mut(..).copy_from_slice(bytemuck::cast_slice(&padded));
        buffer.unmap();
        let slices = first..depth.min(first + at_once);
        DistanceUpload { buffer, texture: texture.clone(), slices }
    });
    let uploads = uploads.collect();
    Ok((texture.create_view(&Default::default()), uploads))
}

pub(super) fn create(device: &wgpu::Device, [width, height, depth]: [u32; 3]) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("distances"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: depth },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D3,
        format: wgpu::TextureFormat::R32Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    })
}

fn row_pitch(texture: &wgpu::Texture) -> u32 {
    (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl DistanceUpload {
    pub fn record(self, commands: &mut Commands) {
        let Self { buffer, texture, slices } = &self;
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(row_pitch(texture)),
            rows_per_image: Some(texture.height()),
        };
        let origin = wgpu::Origin3d { x: 0, y: 0, z: slices.start };
        commands.encoder().copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer, layout },
            wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
            wgpu::Extent3d { depth_or_array_layers: slices.len() as u32, ..texture.size() },
        );
    }
}
