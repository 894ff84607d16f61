//! Brings the attributes of a system's file, or the grids of a volume's, to the GPU, where all instances share them.

use usva_ingest::{Class, Pack};
use usva_shaders::{Commands, Resources};

use super::store::{self, BAND, MAX_POINTS, texel_of};
use crate::Error;
use crate::codegen::{GridProgram, Layout, frames};
use crate::effect::Program;
use crate::language::Playback;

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
struct Word<'a> {
    tuples: &'a [u32],
    width: usize,
    component: usize,
}

/// Adds the textures of system `number` to `resources`.
pub(super) fn load(
    device: &wgpu::Device,
    number: usize,
    layout: &Layout,
    resources: &mut Resources,
) -> Result<Vec<Upload>, Error> {
    let Some(pack) = &layout.pack else { return Ok(Vec::new()) };
    let mut uploads = Vec::new();
    let mut add =
        |name: String, points: u32, layers: u32, texel: &dyn Fn(u32, usize) -> [u32; 4]| {
            let view = store::create(device, "point source", points, layers);
            for layer in 0..layers {
                uploads.extend(stage(device, view.texture(), layer, points, |at| texel(layer, at)));
            }
            resources.set(&name, view);
        };

    let mut index = sequence_index(pack, layout);
    let columns: Vec<_> = (layout.source())
        .map(|(known, field)| {
            (known, field.ty.width as usize, field.words(pack, known.ty.scalar, &mut index))
        })
        .collect();
    let words = columns.iter().flat_map(|&(_, width, ref tuples)| {
        (0..width).map(move |component| Word { tuples, width, component })
    });
    let tracks = layout.playback.as_ref().map(|playback| &*playback.tracks);
    let point_of = |sample: usize| tracks.map_or(sample, |it| it.samples()[sample] as usize);
    let per_texture = 4 * layout.source_layers_per_texture() as usize;
    for (part, words) in words.collect::<Vec<_>>().chunks(per_texture).enumerate() {
        let layers = words.len().div_ceil(4) as u32;
        add(format!("source_{number}_{part}"), layout.samples(), layers, &|layer, sample| {
            let point = point_of(sample);
            let read = |word: &Word| word.tuples[point * word.width + word.component];
            std::array::from_fn(|lane| words.get(4 * layer as usize + lane).map_or(0, read))
        });
    }

    if index.len() > MAX_POINTS as usize * 4 {
        return Err(Error::NoRoom(format!(
            "a file's arrays and frames take {} words, but the limit is {}; read fewer arrays",
            index.len(),
            MAX_POINTS * 4
        )));
    }
    index.resize(index.len().next_multiple_of(4), 0);
    let texels = index.as_chunks::<4>().0;
    add(format!("file_index_{number}"), texels.len() as u32, 1, &|_, at| texels[at]);

    if layout.has_id_order {
        let ids = columns.iter().find(|(known, ..)| known.name == "id").map_or(&[][..], |it| &it.2);
        let first_sample =
            |row: usize| tracks.map_or(row, |it| it.list()[row].first_sample as usize);
        let id = |row: u32| ids.get(point_of(first_sample(row as usize))).copied().unwrap_or(row);
        let mut order: Vec<_> = (0..layout.rows()).map(|row| [id(row), row, 0, 0]).collect();
        order.sort_unstable();
        add(format!("id_order_{number}"), layout.rows(), 1, &|_, at| order[at]);
    }
    Ok(uploads)
}

/// Adds a texture that holds a volume's file.
pub(super) fn load_cache(
    device: &wgpu::Device,
    grid: &GridProgram,
    resources: &mut Resources,
) -> Vec<Upload> {
    let Some(texels) = grid.cache.as_ref().map(|cache| &cache.texels) else { return Vec::new() };
    let view = store::create(device, "volume source", texels.len() as u32, 1);
    let uploads = stage(device, view.texture(), 0, texels.len() as u32, |at| texels[at]);
    resources.set(&format!("volume_{}_cache", grid.volume), view);
    uploads
}

/// Adds a texture that holds the effect's characters, and the points' places on them.
pub(super) fn load_characters(
    device: &wgpu::Device,
    program: &Program,
    resources: &mut Resources,
) -> Result<Vec<Upload>, Error> {
    let texels = &program.character_texels.texels;
    if texels.len() > MAX_POINTS as usize {
        let cause = format!("the characters and their points take {} texels", texels.len());
        return Err(Error::NoRoom(format!(
            "{cause}, but the limit is {MAX_POINTS}; bind fewer points"
        )));
    }
    if texels.is_empty() {
        return Ok(Vec::new());
    }
    let view = store::create(device, "characters", texels.len() as u32, 1);
    let uploads = stage(device, view.texture(), 0, texels.len() as u32, |at| texels[at]);
    resources.set("character_texels", view);
    Ok(uploads)
}

/// The tracks and the frames, as `effect/file` reads them. Emitters also need each frame's tracks.
fn sequence_index(pack: &Pack, layout: &Layout) -> Vec<u32> {
    let Some(Playback { tracks, .. }) = &layout.playback else { return Vec::new() };
    let texels = tracks.list().iter().map(|it| [it.first_sample, it.first_frame, it.frames, 0]);
    let mut words: Vec<_> = texels.flatten().collect();
    let (start, mut first) = (frames(pack).next().map_or(0.0, |frame| frame.time()), 0);
    for frame in frames(pack) {
        let count = frame.count(Class::Point) as u32;
        words.extend([((frame.time() - start) as f32).to_bits(), first, count, 0]);
        first += count;
    }
    if !layout.follows_file() {
        words.extend(tracks.owners());
    }
    words
}

fn stage(
    device: &wgpu::Device,
    texture: &wgpu::Texture,
    layer: u32,
    points: u32,
    texel: impl Fn(usize) -> [u32; 4],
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
            for index in start..end.min(start + BAND) {
                let (x, y) = texel_of(index - start);
                band[(y * texture.width() + x) as usize] = texel(index as usize);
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
