//! Turns clicks and drags into shots and the probe's path. The stage keeps both, so they replay.

use glam::{Vec2, Vec3};

use super::Picture;
use super::easel::Easel;
use super::inside::Canvas;
use crate::Result;
use crate::scene::{Ball, Camera, STEPS_PER_SECOND, Scene, Shot};

/// The radius of a shot's blast and of the probe, as a share of the picture's height.
const RADIUS: f32 = 0.06;
const PROBE_COLOR: [u8; 3] = [255, 255, 255];

#[derive(Default)]
pub struct Hands {
    grip: Option<Grip>,
}

/// The probe slides in a plane through where it was taken up.
struct Grip {
    camera: Camera,
    normal: Vec3,
    ball: Ball,
}

impl Hands {
    pub fn shoot(scene: &mut Scene, camera: &Camera, target: Vec3, event: Option<String>) {
        let shot = Shot {
            step: scene.director.step(),
            ball: ball_at(camera, target),
            direction: (target - camera.position).normalize_or(Vec3::NEG_Z),
            event,
        };
        scene.change_acts(|acts| acts.shots.push(shot));
    }

    /// `place` is where on the picture the probe is held, if it is.
    pub fn follow(&mut self, scene: &mut Scene, easel: &mut Easel, place: Option<Vec2>) -> Result {
        match (place, &mut self.grip) {
            (None, grip) => *grip = None,
            (Some(place), Some(Grip { camera, normal, ball })) => {
                let ray = camera.ray(place, easel.size());
                let depth = (ball.centre - camera.position).dot(*normal) / ray.dot(*normal);
                if (0.0..100.0 * camera.distance()).contains(&depth) {
                    ball.centre = camera.position + depth * ray;
                }
            }
            (Some(place), grip) => {
                *grip = easel.hit(scene, place)?.map(|(camera, hit)| {
                    let mut ball = ball_at(&camera, hit);
                    let ground = scene.stage.ground.as_ref().map(|ground| ground.height);
                    let rest = ground.map(|it| it + ball.radius).filter(|rest| hit.y < *rest);
                    ball.centre.y = rest.unwrap_or(hit.y);
                    let normal = rest.map_or(camera.target - camera.position, |_| Vec3::Y);
                    Grip { camera, normal, ball }
                });
            }
        }
        Ok(())
    }

    /// Brings the probe to where it is held, over the steps until `time`.
    pub fn record(&self, scene: &mut Scene, time: f64) {
        let Some(Grip { ball, .. }) = self.grip else { return };
        let (first, last) = (scene.director.step(), (time * STEPS_PER_SECOND).ceil() as u64);
        scene.change_acts(|acts| {
            let start = acts.probe.get(&first).map_or(ball.centre, |it| it.centre);
            acts.probe.extend((first + 1..=last).map(|step| {
                let share = (step - first) as f32 / (last - first) as f32;
                (step, Ball { centre: start.lerp(ball.centre, share), ..ball })
            }));
        });
    }

    pub fn draw(&self, scene: &Scene, picture: &mut Picture) {
        if let Some(ball) = scene.stage.acts.probe.get(&scene.director.step()) {
            Canvas::on(picture).capsule([ball.centre; 2], ball.radius, PROBE_COLOR);
        }
    }
}

fn ball_at(camera: &Camera, centre: Vec3) -> Ball {
    // The ground reaches to the horizon.
    let distance = camera.position.distance(centre).min(2.0 * camera.distance());
    Ball { centre, radius: RADIUS * camera.height_at(distance) }
}
