//! Writes PNG and EXR.

use std::io;
use std::path::Path;

use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage, f16};
use usva_ingest::write_atomically;

use crate::Result;

/// `rgba` has 8-bit sRGB texels; their alpha is dropped.
pub fn write_png(path: &Path, size: [u32; 2], rgba: &[u8]) -> Result {
    let rgb: Vec<u8> = rgba.chunks_exact(4).flat_map(|texel| &texel[..3]).copied().collect();
    write_texels(path, size, png::ColorType::Rgb, &rgb)
}

pub fn write_texels(
    path: &Path,
    [width, height]: [u32; 2],
    kind: png::ColorType,
    texels: &[u8],
) -> Result {
    Ok(write_atomically(path, |file| {
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(kind);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(texels)?;
        Ok(writer.finish()?)
    })?)
}

/// `rgba` has f16 texels and `depth` f32 ones.
pub fn write_exr(path: &Path, [width, height]: [u32; 2], rgba: &[u8], depth: &[u8]) -> Result {
    let rgba: Vec<[u16; 4]> = bytemuck::pod_collect_to_vec(rgba);
    let depth: Vec<f32> = bytemuck::pod_collect_to_vec(depth);
    let channels = SpecificChannels::build()
        .with_channel("R")
        .with_channel("G")
        .with_channel("B")
        .with_channel("A")
        .with_channel("Z");
    let channels = channels.with_pixel_fn(|Vec2(x, y)| {
        let index = y * width as usize + x;
        let [r, g, b, a] = rgba[index].map(f16::from_bits);
        (r, g, b, a, depth[index])
    });
    let image = Image::from_encoded_channels(
        (width as usize, height as usize),
        exr::prelude::Encoding::SMALL_LOSSLESS,
        channels,
    );
    Ok(write_atomically(path, |file| image.write().to_buffered(file).map_err(io::Error::other))?)
}
