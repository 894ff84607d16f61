//! Linear pictures on the CPU.

use glam::Vec3;
use usva_shaders::{Latest, Recorder};

use crate::Gpu;

/// RGB, from the top row down. A single channel fills all three.
#[derive(Debug, Clone, PartialEq)]
pub struct Image(pub Vec<Vec3>);

impl Image {
    /// Reads an `Rgba16Float` or `R32Float` texture.
    pub fn download(gpu: &Gpu, view: &wgpu::TextureView) -> Self {
        let (bytes, mut recorder) = (Latest::<Vec<u8>>::default(), Recorder::new(&gpu.device));
        let target = bytes.clone();
        gpu.run(|encoder| {
            recorder
                .record(encoder)
                .download_texture(view.texture(), move |texels| *target.lock() = texels)
        });
        let bytes = bytes.lock();
        Self(if view.texture().format() == wgpu::TextureFormat::R32Float {
            bytemuck::pod_collect_to_vec(&bytes).into_iter().map(Vec3::splat).collect()
        } else {
            let widen = |texel: [u16; 4]| {
                Vec3::from([0, 1, 2].map(|channel| half::f16::from_bits(texel[channel]).to_f32()))
            };
            bytemuck::pod_collect_to_vec(&bytes).into_iter().map(widen).collect()
        })
    }

    /// `norm(self - reference) / norm(reference)` over all pixels and channels.
    pub fn error(&self, reference: &Self) -> f32 {
        assert_eq!(self.0.len(), reference.0.len());
        let difference: f32 =
            self.0.iter().zip(&reference.0).map(|(a, b)| a.distance_squared(*b)).sum();
        (difference / reference.0.iter().map(|pixel| pixel.length_squared()).sum::<f32>()).sqrt()
    }

    /// The mean pixel.
    pub fn mean(&self) -> Vec3 {
        self.0.iter().sum::<Vec3>() / self.0.len() as f32
    }
}
