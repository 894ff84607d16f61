//! What a pass draws, and into what.

use usva_fog::ViewSettings;
use usva_shaders::Output;
use wgpu::{CompareFunction, TextureFormat};

use crate::language::Drawing;

/// What one kind of view is drawn into, so that its pipelines can be compiled ahead.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Targets {
    /// Its size does not matter here.
    pub view: ViewSettings,
    /// The format of its depth buffer.
    pub depth: TextureFormat,
    /// Whether depth is reversed, there and in the shadow maps.
    pub is_reversed: bool,
    /// The format of the shadow maps. None by default.
    pub shadows: Option<TextureFormat>,
    /// The format of the motion vectors. None by default.
    pub motion: Option<TextureFormat>,
}

impl Targets {
    /// With no shadow maps and no motion vectors.
    pub fn new(view: ViewSettings, depth: TextureFormat, is_reversed: bool) -> Self {
        Self { view, depth, is_reversed, shadows: None, motion: None }
    }

    pub(crate) fn purposes(&self) -> impl Iterator<Item = Purpose> + use<> {
        let Self { view, depth, is_reversed, shadows, motion } = *self;
        let (format, samples) = (view.target_format, view.target_samples);
        let shadow = |format| Purpose::Depth { format, samples: 1, is_reversed, is_shadow: true };
        let always = [
            Purpose::Depth { format: depth, samples, is_reversed, is_shadow: false },
            Purpose::Solid { format, samples, depth, is_motion: false },
            Purpose::transparent(&view, Some((depth, is_reversed))),
        ];
        let motion =
            motion.map(|format| Purpose::Solid { format, samples, depth, is_motion: true });
        always.into_iter().chain(shadows.map(shadow)).chain(motion)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// The solids' depth, for a camera or for a light.
    Depth { format: TextureFormat, samples: u32, is_reversed: bool, is_shadow: bool },
    /// The solids' colour or motion, where their depth is the one that was kept.
    Solid { format: TextureFormat, samples: u32, depth: TextureFormat, is_motion: bool },
    Transparent {
        format: TextureFormat,
        samples: u32,
        /// The format of a depth to test against, and whether it is reversed.
        depth: Option<(TextureFormat, bool)>,
    },
}

impl Purpose {
    /// Their shading knows one depth a pixel, so only several samples need a test as well.
    pub fn transparent(view: &ViewSettings, depth: Option<(TextureFormat, bool)>) -> Self {
        let (format, samples) = (view.target_format, view.target_samples);
        Self::Transparent { format, samples, depth: depth.filter(|_| samples > 1) }
    }

    pub(super) fn includes(self, drawing: &Drawing) -> bool {
        match self {
            Self::Depth { is_shadow, .. } => {
                drawing.is_solid() && (drawing.casts_shadows || !is_shadow)
            }
            Self::Solid { .. } => drawing.is_solid(),
            Self::Transparent { .. } => !drawing.is_solid(),
        }
    }

    pub(super) fn output(self) -> Output {
        let test = |format, writes, compare| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(writes),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        };
        let nearer = |is_reversed| {
            if is_reversed { CompareFunction::Greater } else { CompareFunction::Less }
        };
        match self {
            Self::Depth { format, samples, is_reversed, is_shadow } => {
                let mut depth = test(format, true, nearer(is_reversed));
                if is_shadow {
                    let away = if is_reversed { -1 } else { 1 };
                    // The lights compare without a bias of their own, over four texels.
                    (depth.bias.constant, depth.bias.slope_scale) = (4 * away, 2.5 * away as f32);
                }
                Output { color: None, depth: Some(depth), samples }
            }
            Self::Solid { format, samples, depth, .. } => {
                let depth = Some(test(depth, false, CompareFunction::Equal));
                Output { color: Some(format.into()), depth, samples }
            }
            Self::Transparent { format, samples, depth } => {
                let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
                let color = Some(wgpu::ColorTargetState { blend, ..format.into() });
                let depth =
                    depth.map(|(format, is_reversed)| test(format, false, nearer(is_reversed)));
                Output { color, depth, samples }
            }
        }
    }
}
