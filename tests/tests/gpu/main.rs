//! Tests of the shipped shaders. One binary, since each would link wgpu again.

mod atmosphere;
mod bundles;
mod drawing;
mod effects;
mod embedding;
mod fluid;
mod fog_closed_forms;
mod fog_reference;
mod fog_scenes;
mod grids;
mod mesher;
mod rasterizer;
mod shaders;
mod smoothing;
mod sort;
mod strands;
mod streaks;
mod targets;
mod world;

#[track_caller]
fn assert_close(actual: impl Into<f64>, expected: impl Into<f64>, relative: f64) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(
        (actual - expected).abs() <= relative * expected.abs(),
        "{actual} is not within {relative} of {expected}"
    );
}

#[track_caller]
fn assert_each_close(actual: glam::Vec3, expected: glam::Vec3, relative: f64) {
    for axis in 0..3 {
        assert_close(actual[axis], expected[axis], relative);
    }
}
