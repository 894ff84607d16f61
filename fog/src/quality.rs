//! What each quality level spends.

/// Trades time for accuracy.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// Light every four voxels, and a sample every two.
    Low,
    /// Light every two voxels, and a sample every voxel. Pixels share rays where voxels are wide.
    #[default]
    Medium,
    /// Light every two voxels with finer shadows, two samples a voxel, and a ray for every pixel.
    High,
    /// `High` without leaping over empty space or stopping when opaque. Slow, and only for checks.
    Reference,
}

/// Steps are in voxels.
pub(crate) struct Effort {
    pub march_step: f32,
    pub shadow_step: f32,
    pub sky_step: f32,
    pub sky_directions: u32,
    pub froxel_sky_directions: u32,
    pub light_texels: u32,
    pub detail_steps: u32,
    /// As a share of the distance to the light.
    pub glow_step: f32,
    pub glow_readings: f32,
    /// Where voxels are this many pixels wide, a ray serves four pixels.
    pub soft_voxel: f32,
}

impl Quality {
    pub(crate) fn effort(self) -> Effort {
        let (march_step, shadow_step, sky_step, sky_directions, light_texels, detail_steps) =
            match self {
                Self::Low => (2.0, 2.0, 4.0, 6, 3, 6),
                Self::Medium => (1.0, 1.5, 4.0, 24, 5, 10),
                Self::High | Self::Reference => (0.5, 1.0, 3.0, 32, 5, 16),
            };
        let (froxel_sky_directions, glow_step, glow_readings, soft_voxel) = match self {
            Self::Low => (6, 0.6, 3.0, 2.0),
            Self::Medium => (12, 0.4, 4.0, 3.0),
            Self::High | Self::Reference => (24, 0.3, 6.0, f32::MAX),
        };
        Effort {
            march_step,
            shadow_step,
            sky_step,
            sky_directions,
            froxel_sky_directions,
            light_texels,
            detail_steps,
            glow_step,
            glow_readings,
            soft_voxel,
        }
    }
}
