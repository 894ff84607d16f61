//! Points in the froxels, seen through the fluid's history.

use glam::{Mat4, Vec2};
use usva_fog::{Atmosphere, Camera, Frame, Lighting, Medium, View, ViewSettings};
use usva_rasterizer::Volume;
use usva_tests::{Image, Point, Studio};

use super::*;

const SIDE: usize = 32;

#[test]
fn mist_drifts_with_the_air_and_vanishes_where_it_is_cleared() {
    let (mut studio, mut calm) = (Studio::new(512), settings([32, 24, 24]));
    (calm.drag, calm.refill, calm.piling) = (0.0, 1e9, 0.0);
    let mut air = Air::on(studio.gpu.clone(), calm);
    let mut view = ViewSettings::new(SIDE as u32, SIDE as u32);
    view.froxels = Some([32; 3]);
    let view = View::new(&studio.gpu.device, view).unwrap();
    let medium = Medium { absorption: Vec3::ONE, ..Default::default() };
    let (mut atmosphere, dark) = (Atmosphere::new(medium), Lighting::default());
    atmosphere.distance = 4.0;
    studio.rasterize(&[Volume::new(1.0)], &[]);
    let points = studio.upload(&[Point::new(Vec3::ZERO, 0.6, 1.0)]);
    let mist = [&points];

    // The sum of the optical depths, and their middle in metres.
    let mut look = |air: &Air| {
        let lens = Mat4::orthographic_rh(-2.0, 2.0, -2.0, 2.0, -2.0, 2.0);
        let mut frame = Frame::new(Camera::new(Mat4::IDENTITY, lens), &dark);
        (frame.atmosphere, frame.fluid, frame.mist) = (Some(&atmosphere), Some(&air.fluid), &mist);
        studio.draw_into(&[(medium, Mat4::IDENTITY)], &view, &frame);
        let left = Image::download(&studio.gpu, view.transmittance());
        let (mut mass, mut moment) = (0.0, Vec2::ZERO);
        for (pixel, left) in left.0.iter().enumerate() {
            let place = Vec2::new((pixel % SIDE) as f32, (pixel / SIDE) as f32) + 0.5;
            mass -= left.x.ln();
            moment -= left.x.ln() * (4.0 * place / SIDE as f32 - 2.0);
        }
        (mass, moment / mass)
    };
    let (mass, middle) = look(&air);
    assert!(mass > 1.0 && middle.length() < 0.02, "{mass} at {middle}");
    for _ in 0..15 {
        air.blow(|_| 2.0 * Vec3::X);
        air.step(STEP, &[]);
    }
    let (carried, middle) = look(&air);
    assert!(middle.distance(Vec2::X) < 0.05, "{middle}");
    assert_close(carried, mass, 0.03);

    let mut broom = ball(Vec3::X, 1.2, Vec3::ZERO);
    broom.clearing = 0.75;
    air.step(0.0, &[broom]);
    assert_close(look(&air).0, 0.25 * mass, 0.05);
}
