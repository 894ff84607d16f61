//! A PNG as a texture with one layer for each frame, so that no frame bleeds into its neighbours.

use glam::Vec4;
use usva_shaders::{Commands, filled_buffer};

/// wgpu's default limits.
const MAX_SIDE: u32 = 8192;
pub(crate) const MAX_FRAMES: u32 = 256;

/// Premultiplied sRGB, with all its mip levels.
#[derive(Debug, Clone)]
pub(crate) struct Flipbook {
    size: wgpu::Extent3d,
    /// Level after level, in rows as a copy to a texture needs them.
    bytes: Vec<u8>,
}

impl Flipbook {
    /// Frames run along the rows, from the top left.
    pub fn from_png(file: &[u8], grid: [u32; 2]) -> Result<Self, String> {
        let (size, texels) = decode(file)?;
        Self::new(size, grid, 1, |_, at| premultiplied(&texels[at]))
    }

    /// The frames of the positive map, and then those of the negative one, whose alpha is a mask of emission.
    pub fn six_way(positive: &[u8], negative: &[u8], grid: [u32; 2]) -> Result<Self, String> {
        let (size, positive) = decode(positive)?;
        let (other, negative) =
            decode(negative).map_err(|it| format!("as for its `negative`, {it}"))?;
        if other != size {
            return Err(format!(
                "its `negative` has another size, {}x{} pixels",
                other[0], other[1]
            ));
        }
        if 2 * grid[0] * grid[1] > MAX_FRAMES {
            return Err(format!("six-way maps have at most {} frames", MAX_FRAMES / 2));
        }
        Self::new(size, grid, 2, |map, at| {
            let ([r, g, b, mask], cover) = (negative[at], positive[at][3]);
            match map {
                0 => premultiplied(&positive[at]),
                _ => premultiplied(&[r, g, b, cover]).with_w(f32::from(mask) / 255.0),
            }
        })
    }

    /// `texel` takes the number of a map, and an index into it.
    fn new(
        [width, height]: [u32; 2],
        [columns, rows]: [u32; 2],
        maps: u32,
        texel: impl Fn(u32, usize) -> Vec4,
    ) -> Result<Self, String> {
        if width % columns != 0 || height % rows != 0 {
            return Err(format!(
                "its {width}x{height} pixels do not divide into {columns}x{rows} frames"
            ));
        }
        let size = wgpu::Extent3d {
            width: width / columns,
            height: height / rows,
            depth_or_array_layers: maps * columns * rows,
        };
        let frame = |number: u32| {
            let (left, top) =
                (number % columns * size.width, number / columns % rows * size.height);
            let row = |y| (0..size.width).map(move |x| ((top + y) * width + left + x) as usize);
            (0..size.height)
                .flat_map(row)
                .map(|at| texel(number / (columns * rows), at))
                .collect::<Vec<_>>()
        };
        let mut levels = vec![Vec::new(); size.max_mips(D2) as usize];
        for number in 0..size.depth_or_array_layers {
            let mut texels = frame(number);
            for (bytes, level) in levels.iter_mut().zip(0..) {
                let [from, to] = [level, level + 1].map(|level| size.mip_level_size(level, D2));
                for row in texels.chunks(from.width as usize) {
                    bytes.extend(row.iter().flat_map(encoded));
                    bytes.resize(bytes.len().next_multiple_of(ROW_ALIGNMENT as usize), 0);
                }
                texels = shrunk(&texels, from, to);
            }
        }
        let bytes = levels.concat();
        if bytes.len() > 1 << 28 {
            return Err("it needs over 256 MiB with its mip levels".to_owned());
        }
        Ok(Self { size, bytes })
    }

    /// An empty texture, and what [`upload`] fills it from.
    pub fn allocate(&self, device: &wgpu::Device) -> (wgpu::TextureView, wgpu::Buffer) {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("flipbook"),
            size: self.size,
            mip_level_count: self.size.max_mips(D2),
            sample_count: 1,
            dimension: D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        let view =
            texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
        (view, filled_buffer(device, "flipbook", &self.bytes, wgpu::BufferUsages::COPY_SRC))
    }
}

const D2: wgpu::TextureDimension = wgpu::TextureDimension::D2;
const ROW_ALIGNMENT: u32 = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT;

pub(super) fn upload(commands: &mut Commands, buffer: &wgpu::Buffer, texture: &wgpu::Texture) {
    let mut offset = 0;
    for mip_level in 0..texture.mip_level_count() {
        let size = texture.size().mip_level_size(mip_level, D2);
        let row = (4 * size.width).next_multiple_of(ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout {
            offset,
            bytes_per_row: Some(row),
            rows_per_image: Some(size.height),
        };
        commands.encoder().copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer, layout },
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            size,
        );
        offset += u64::from(row * size.height * size.depth_or_array_layers);
    }
}

fn decode(file: &[u8]) -> Result<([u32; 2], Vec<[u8; 4]>), String> {
    use png::Transformations;
    let unreadable = |error| format!("it is not a readable PNG: {error}");
    let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let (width, height) = reader.info().size();
    if width.max(height) > MAX_SIDE {
        return Err(format!("it is {width}x{height} pixels, but the limit is {MAX_SIDE} a side"));
    }
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let channels = reader.next_frame(&mut bytes).map_err(unreadable)?.color_type.samples();
    let widen = |texel: &[u8]| match *texel {
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => std::array::from_fn(|channel| texel.get(channel).copied().unwrap_or(u8::MAX)),
    };
    Ok(([width, height], bytes.chunks_exact(channels).map(widen).collect()))
}

fn premultiplied(texel: &[u8; 4]) -> Vec4 {
    let stored = Vec4::from(texel.map(f32::from)) / 255.0;
    let linear = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    stored.truncate().map(linear).extend(1.0) * stored.w
}

fn encoded(texel: &Vec4) -> [u8; 4] {
    let curve =
        |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    texel.truncate().map(curve).extend(texel.w).to_array().map(|c| (255.0 * c).round() as u8)
}

/// Each texel is the mean of those that it covers.
fn shrunk(texels: &[Vec4], from: wgpu::Extent3d, to: wgpu::Extent3d) -> Vec<Vec4> {
    let covered = |at: u32, from: u32, to: u32| at * from / to..(at + 1) * from / to;
    let mean = |index: u32| {
        let across = covered(index % to.width, from.width, to.width);
        let down = covered(index / to.width, from.height, to.height);
        let count = (across.len() * down.len()) as f32;
        let row = |y: u32| across.clone().map(move |x| texels[(y * from.width + x) as usize]);
        down.flat_map(row).sum::<Vec4>() / count
    };
    (0..to.width * to.height).map(mean).collect()
}
