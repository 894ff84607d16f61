//! Draws a scene through the public API. Every setting follows from its bounds and the quality.

use glam::{Mat4, Quat, Vec3};
use usva_fog::{Atmosphere, Fog, Frame, Lighting, Quality, Shape, Sky, View, ViewSettings};
use usva_rasterizer::{Capacity, MAX_RADIUS, Points, REACH, Volume};

use super::{Density, Error, Scene, lattice};
use crate::{Image, Picture, Point, Studio};

impl Scene {
    /// The fog as bricks. The studio's pool grows to hold them.
    pub fn march(&self, studio: &mut Studio, quality: Quality) -> Result<Picture, Error> {
        let place = self.rasterize(studio, quality)?;
        self.march_rasterized(studio, place, quality)
    }

    /// The first half of [`march`](Self::march). Returns the volume's place.
    pub fn rasterize(&self, studio: &mut Studio, quality: Quality) -> Result<Mat4, Error> {
        Ok(match self.density {
            Density::Points { ref points, voxel } => {
                rasterize_whole(studio, points, voxel)?;
                Mat4::IDENTITY
            }
            Density::Box { min, max, density } => {
                // Stretched to fit, since a face that cuts through voxels is blurred twice as much.
                let voxels = lattice::voxels(max - min, quality);
                rasterize_whole(studio, &lattice::fill(voxels, density), 1.0)?;
                Mat4::from_translation(min) * Mat4::from_scale((max - min) / voxels.as_vec3())
            }
        })
    }

    /// The second half, which scenes with the same density can repeat.
    pub fn march_rasterized(
        &self,
        studio: &mut Studio,
        place: Mat4,
        quality: Quality,
    ) -> Result<Picture, Error> {
        let lighting = self.lighting();
        self.expose(studio, place, self.settings(quality), &Frame::new(self.camera, &lighting), 1)
    }

    /// The fog as an atmosphere, in froxels that span its bounds in depth, after this many frames.
    pub fn froxels(
        &self,
        studio: &mut Studio,
        quality: Quality,
        frames: u32,
    ) -> Result<Picture, Error> {
        let (min, max) = self.density.bounds();
        let (near, far) = self.depth_range();
        let mut camera = self.camera;
        // With reversed, infinite depth this entry is the near plane.
        camera.clip_from_view.w_axis.z = near;
        let mut atmosphere = Atmosphere::new(self.medium);
        atmosphere.distance = far - near;
        atmosphere.shadow_distance = min.distance(max);

        let mut mist = None;
        match self.density {
            Density::Box { density, .. } => {
                let (half, centre) = (0.5 * (max - min), min.midpoint(max));
                let place = Mat4::from_scale_rotation_translation(half, Quat::IDENTITY, centre);
                atmosphere.shapes.push(Shape::cuboid(place, density));
            }
            Density::Points { ref points, .. } => mist = Some(upload(studio, points)?),
        }
        // Mist is placed by a volume, which may be empty.
        studio.rasterize(&[Volume::new(1.0)], &[]);

        let (lighting, mist) = (self.lighting(), Vec::from_iter(&mist));
        let mut frame = Frame::new(camera, &lighting);
        frame.atmosphere = Some(&atmosphere);
        frame.mist = &mist;
        let mut settings = self.settings(quality);
        settings.froxels = Some(match quality {
            Quality::Low => [32, 24, 32],
            Quality::Medium => [48, 36, 64],
            _ => [64, 48, 128],
        });
        self.expose(studio, Mat4::IDENTITY, settings, &frame, frames)
    }

    /// The lights and the sky.
    pub fn lighting(&self) -> Lighting {
        Lighting::new(self.lights.clone(), Sky::new(self.sky, self.sky))
    }

    /// Depths in front of the camera between which all its fog lies.
    fn depth_range(&self) -> (f32, f32) {
        let (min, max) = self.density.bounds();
        let towards_camera = self.camera.view_from_world.row(2);
        let rises = towards_camera.truncate().cmpgt(Vec3::ZERO);
        let [near, far] = [Vec3::select(rises, max, min), Vec3::select(rises, min, max)]
            .map(|corner| -towards_camera.dot(corner.extend(1.0)));
        let near = near.max(self.camera.clip_from_view.w_axis.z);
        // Fog that is wholly behind the camera still needs a valid range.
        (near, far.max(1.001 * near))
    }

    /// Draws the studio's one volume for this many frames, and keeps the last.
    fn expose(
        &self,
        studio: &mut Studio,
        place: Mat4,
        mut settings: ViewSettings,
        frame: &Frame,
        frames: u32,
    ) -> Result<Picture, Error> {
        let Studio { gpu, recorder, rasterizer, fog, .. } = studio;
        let fog = match fog {
            Some(fog) => fog,
            None => fog.insert(Fog::new(&gpu.device)?),
        };
        settings.count_samples = true;
        let view = View::new(&gpu.device, settings)?;
        for _ in 0..frames {
            gpu.run(|encoder| {
                let mut commands = recorder.record(encoder);
                fog.set_media(&mut commands, &[self.medium]);
                fog.draw(&mut commands, rasterizer, &[place], &view, frame)
            })?;
        }
        let [inscatter, transmittance] =
            [view.inscatter(), view.transmittance()].map(|texture| Image::download(gpu, texture));
        Ok(Picture { inscatter, transmittance, stats: view.stats(), view })
    }
}

fn upload(studio: &Studio, points: &[Point]) -> Result<Points, Error> {
    let most =
        studio.gpu.device.limits().max_storage_buffer_binding_size / size_of::<Point>() as u64;
    if points.len() as u64 > most {
        return Err(format!("there are {} points, but a buffer holds {most}", points.len()).into());
    }
    Ok(studio.upload(points))
}

/// A reference must lose nothing, so whatever a larger pool cannot mend is an error.
fn rasterize_whole(studio: &mut Studio, points: &[Point], voxel: f32) -> Result<(), Error> {
    let points = upload(studio, points)?;
    let Studio { gpu, recorder, rasterizer, .. } = studio;
    loop {
        gpu.run(|encoder| {
            rasterizer.rasterize(&mut recorder.record(encoder), &[Volume::new(voxel)], &[&points])
        })?;
        let stats = rasterizer.stats();
        let lost = stats.invalid_points + stats.distant_points + stats.oversized_points;
        if lost > 0 {
            return Err(format!(
                "{lost} point(s) are not finite, over {MAX_RADIUS} voxels in radius, or over {REACH} voxels from the origin"
            )
            .into());
        }
        if stats.dropped_bricks == 0 {
            return Ok(());
        }
        let capacity = rasterizer.capacity();
        let bricks = stats.bricks_wanted.max(capacity.bricks + 1);
        rasterizer.resize(Capacity::new(bricks, capacity.channels))?;
    }
}
