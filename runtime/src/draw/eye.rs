//! A camera or a light, as the drawing shaders read it.

use glam::{DMat4, Mat3, Mat4, Vec2, Vec3, Vec4};
use usva_fog::{Camera, ShadowMap};
use usva_shaders::shared_struct;

use crate::Error;

shared_struct! {
    pub(crate) struct Eye in "draw/plan" {
        clip_from_view: [f32; 16],
        turn_to_view: [f32; 12],
        depth_plane: [f32; 4],
        position: Vec3,
        jitter: u32,
        pixels: Vec2,
        pixel_size: f32,
        _padding: u32,
        corner: Vec2,
        depth_range: Vec2,
    }
}

impl Eye {
    /// A camera that draws into `target`.
    pub fn of_camera(camera: &Camera, target: &wgpu::TextureView) -> Result<Self, Error> {
        let depth_plane = camera.depth_plane()?.as_vec4().to_array();
        let turn = Mat3::from_mat4(camera.view_from_world);
        let eye = Self::new(
            camera.clip_from_view,
            turn,
            position(camera).as_vec3(),
            camera.viewport_in(target)?,
        );
        Ok(Self { depth_plane, ..eye })
    }

    /// A light. Its view space is centred on the camera, so that shadows keep the camera's detail.
    pub fn of_light(
        map: &ShadowMap,
        camera: &Camera,
        target: &wgpu::TextureView,
    ) -> Result<Self, Error> {
        let position = position(camera).as_vec3();
        let clip_from_view =
            map.clip_from_world.as_dmat4() * DMat4::from_translation(position.into());
        if !clip_from_view.is_finite() {
            return Err(Error::Request(
                "the matrices of a shadow map and its camera must be finite".into(),
            ));
        }
        let viewport = [0, 0, target.texture().width(), target.texture().height()];
        let mut eye = Self::new(clip_from_view.as_mat4(), Mat3::IDENTITY, position, viewport);
        if map.clip_from_world.row(3) == Vec4::W {
            eye.depth_range[usize::from(map.is_reversed)] = map.is_reversed.into();
        }
        Ok(eye)
    }

    /// The same, for a target of its own with one pixel for each square of `downscale` a side.
    pub fn reduced(&self, downscale: u32) -> Self {
        let pixels = (self.pixels / downscale as f32).ceil();
        let pixel_size = self.pixel_size * self.pixels.y / pixels.y;
        Self { pixels, pixel_size, corner: Vec2::ZERO, ..*self }
    }

    pub fn size(&self) -> [u32; 2] {
        self.pixels.as_uvec2().into()
    }

    fn new(clip_from_view: Mat4, turn: Mat3, position: Vec3, viewport: [u32; 4]) -> Self {
        let [left, top, width, height] = viewport.map(|pixels| pixels as f32);
        let pixels = Vec2::new(width, height);
        let (matrix, turn) =
            (clip_from_view.to_cols_array(), Mat4::from_mat3(turn).to_cols_array());
        Self {
            clip_from_view: matrix,
            turn_to_view: std::array::from_fn(|index| turn[index]),
            position,
            jitter: matrix.iter().fold(0, |hash: u32, term| hash.rotate_left(5) ^ term.to_bits()),
            pixels,
            corner: Vec2::new(left, top),
            depth_range: Vec2::new(f32::MIN, f32::MAX),
            pixel_size: 2.0 / (pixels.y * clip_from_view.row(1).truncate().length()),
            ..Self::default()
        }
    }
}

fn position(camera: &Camera) -> glam::DVec3 {
    camera.view_from_world.as_dmat4().inverse().w_axis.truncate()
}
