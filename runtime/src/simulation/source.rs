//! Brings the attributes of a system's file to the GPU, where all instances share them.

use std::ops::Range;

use usva_ingest::Pack;
use usva_shaders::{Commands, Resources};

use super::store::{self, BAND, texel_of};
use crate::codegen::Layout;
use crate::language::Scalar;

/// In one staging buffer, which is then 64 MiB.
const POINTS_PER_UPLOAD: u32 = 64 * BAND;

/// Part of a layer, waiting for an encoder.
#[derive(Debug)]
pub(super) struct Upload {
    buffer: wgpu::Buffer,
    texture: wgpu::Texture,
    origin: wgpu::Origin3d,
}

/// One word of each point: a component of an attribute.
#[derive(Clone, Copy)]
struct Word<'a> {
    attribute: usva_ingest::Attribute<'a>,
    component: usize,
    is_float: bool,
}

/// Adds the textures of system `number` to `resources`.
pub(super) fn load(
    device: &wgpu::Device,
    number: usize,
    layout: &Layout,
    resources: &mut Resources,
) -> Vec<Upload> {
    let Some(pack) = &layout.pack else { return Vec::new() };
    let words = layout.source().filter_map(|(known, name, width)| {
        let (attribute, is_float) = (pack.point_attribute(name)?, known.ty.scalar == Scalar::F32);
        Some((0..width as usize).map(move |component| Word { attribute, component, is_float }))
    });
    let (words, mut uploads) = (words.flatten().collect::<Vec<_>>(), Vec::new());
    for (part, words) in words.chunks(4 * layout.source_layers_per_texture() as usize).enumerate() {
        let view =
            store::create(device, "point source", layout.rows(), words.len().div_ceil(4) as u32);
        for (layer, words) in (0..).zip(words.chunks(4)) {
            uploads.extend(stage(device, view.texture(), layer, layout.rows(), |rows| {
                interleave(words, rows)
            }));
        }
        resources.set(&format!("source_{number}_{part}"), view);
    }
    if layout.has_id_order {
        let (view, order) = (store::create(device, "id order", layout.rows(), 1), id_order(pack));
        uploads
            .extend(stage(device, view.texture(), 0, layout.rows(), |rows| order[rows].to_vec()));
        resources.set(&format!("id_order_{number}"), view);
    }
    uploads
}

fn interleave(words: &[Word], rows: Range<usize>) -> Vec<[u32; 4]> {
    let mut texels = vec![[0; 4]; rows.len()];
    for (lane, Word { attribute, component, is_float }) in words.iter().enumerate() {
        let mut fill = |values: &[u32]| {
            let tuples = values.chunks_exact(attribute.width());
            texels
                .iter_mut()
                .zip(tuples)
                .for_each(|(texel, tuple)| texel[lane] = tuple[*component]);
        };
        match is_float {
            true => fill(bytemuck::cast_slice(&attribute.to_f32(rows.clone()))),
            false => fill(bytemuck::cast_slice(&attribute.to_i32(rows.clone()))),
        }
    }
    texels
}

/// The file's ids from the lowest up, each with its row.
fn id_order(pack: &Pack) -> Vec<[u32; 4]> {
    let ids =
        pack.point_attribute("id").map(|ids| ids.to_i32(0..pack.point_count())).unwrap_or_default();
    let mut order: Vec<_> = ids.iter().zip(0..).map(|(id, row)| [*id as u32, row, 0, 0]).collect();
    order.sort_unstable();
    order
}

fn stage(
    device: &wgpu::Device,
    texture: &wgpu::Texture,
    layer: u32,
    points: u32,
    texels: impl Fn(Range<usize>) -> Vec<[u32; 4]>,
) -> Vec<Upload> {
    let band_bytes = 16 * 8 * u64::from(texture.width());
    let upload = |first: u32| {
        let end = points.min(first + POINTS_PER_UPLOAD);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("point source"),
            size: band_bytes * u64::from((end - first).div_ceil(BAND)),
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        });
        let mut band = vec![[0; 4]; 8 * texture.width() as usize];
        for (start, offset) in
            (first..end).step_by(BAND as usize).zip((0..).step_by(band_bytes as usize))
        {
            for (texel, index) in
                texels(start as usize..end.min(start + BAND) as usize).into_iter().zip(0..)
            {
                let (x, y) = texel_of(index);
                band[(y * texture.width() + x) as usize] = texel;
            }
            buffer
                .get_mapped_range_mut(offset..offset + band_bytes)
                .copy_from_slice(bytemuck::cast_slice(&band));
        }
        buffer.unmap();
        Upload {
            buffer,
            texture: texture.clone(),
            origin: wgpu::Origin3d { x: 0, y: texel_of(first).1, z: layer },
        }
    };
    (0..points).step_by(POINTS_PER_UPLOAD as usize).map(upload).collect()
}

impl Upload {
    pub fn record(self, commands: &mut Commands) {
        let width = self.texture.width();
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(16 * width), ..Default::default() };
        let height = (self.buffer.size() / u64::from(16 * width)) as u32;
        commands.encoder().copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout },
            wgpu::TexelCopyTextureInfo { origin: self.origin, ..self.texture.as_image_copy() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }
}
