//! Packs lit frames into the positive and the negative map.

use glam::Vec3;

/// Radiances are premultiplied.
pub struct Texel {
    /// Under an irradiance of π from each side, in the order of the maps' channels.
    pub lit: [Vec3; 6],
    pub glow: Vec3,
    pub cover: f32,
}

pub struct Maps {
    /// The positive and the negative map, in 8-bit sRGB with straight alpha.
    pub texels: [Vec<u8>; 2],
    /// The maps are grey and reach one. These give them their hue and their strength back.
    pub color: Vec3,
    pub emission: Vec3,
}

/// The columns and rows that hold exactly so many frames, and are nearest to a square.
pub fn grid(frames: u32) -> [u32; 2] {
    let rows = (1..=frames.isqrt()).rfind(|rows| frames.is_multiple_of(*rows)).unwrap_or(1);
    [frames / rows, rows]
}

impl Maps {
    /// Each frame is `side` texels each way. Nothing if all are clear and dark.
    pub fn new(frames: &[Vec<Texel>], side: u32) -> Option<Self> {
        let seen = || frames.iter().flatten().filter(|texel| stored_cover(texel) > 0.0);
        let color = gain(seen().flat_map(|texel| texel.lit.map(|lit| (lit, texel.cover))));
        let emission = gain(frames.iter().flatten().map(|texel| (texel.glow, 1.0)));
        seen().next().map(drop).or((emission != Vec3::ZERO).then_some(()))?;

        let (side, columns) = (side as usize, grid(frames.len() as u32)[0] as usize);
        let mut texels = [Vec::new(), Vec::new()];
        for band in frames.chunks(columns) {
            let row = |y: usize| band.iter().flat_map(move |frame| &frame[y * side..][..side]);
            for texel in (0..side).flat_map(row) {
                let cover = stored_cover(texel);
                let share = |light: Vec3, gain: Vec3, cover: f32| {
                    (light.element_sum() / (gain.element_sum() * cover).max(1e-20)).min(1.0)
                        * cover.ceil()
                };
                let lit = texel.lit.map(|lit| srgb(share(lit, color, cover)));
                let alphas = [cover, share(texel.glow, emission, 1.0)];
                for ((map, lit), alpha) in texels.iter_mut().zip(lit.chunks(3)).zip(alphas) {
                    map.extend(lit.iter().chain([&alpha]).map(|it| (255.0 * it).round() as u8));
                }
            }
        }
        Some(Self { texels, color, emission })
    }
}

fn stored_cover(texel: &Texel) -> f32 {
    (255.0 * texel.cover.clamp(0.0, 1.0)).round() / 255.0
}

/// The mean hue of these radiances, as strong as the brightest is for its cover.
fn gain(lights: impl Iterator<Item = (Vec3, f32)>) -> Vec3 {
    // Fainter texels are too noisy to set the scale.
    const FAINT: f32 = 0.05;
    let (sum, peak) = lights.fold((glam::DVec3::ZERO, 0.0), |(sum, peak), (light, cover)| {
        (sum + light.as_dvec3(), f32::max(peak, light.element_sum() / cover.max(FAINT)))
    });
    (sum / sum.element_sum().max(1e-20)).as_vec3() * peak
}

fn srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
