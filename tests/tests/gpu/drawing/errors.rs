//! What an author or a host can get wrong.

use glam::{Mat4, Vec3};
use usva_runtime::Frame;

use super::{Easel, Files, area, png, points};

#[test]
fn faults_are_named_at_their_column() {
    let (picture, pack) = (png(3, &[[0; 4]; 9]), points(&[Vec3::ZERO], &[]).0);
    let files = [("a.png", &picture[..]), ("cut.png", &picture[..40]), ("a.obj", b"v 0 0 0\n")];
    let files = Files(pack, &files);
    for (text, place, words) in [
        ("sprites q", "q", "no `points` named `q`"),
        ("sprites p raduis=1", "raduis", "Did you mean `radius`?"),
        ("sprites p blend=addative", "addative", "Did you mean `additive`?"),
        ("sprites p facing=camera stretch=7", "7", "facing=\"velocity\""),
        ("sprites p lit=3", "3", "#true"),
        ("sprites p alpha=\"1.0 - p.agee\"", "agee", "agee"),
        ("sprites p texture=\"b.png\"", "\"b", "no such file"),
        ("sprites p texture=\"cut.png\"", "\"cut", "not a readable PNG"),
        ("sprites p texture=\"a.png\" flipbook=\"2, 2\"", "\"a", "do not divide"),
        ("sprites p texture=\"a.png\" flipbook=\"0, 2\"", "\"0", "columns and rows"),
        ("meshes p", "meshes", "needs `mesh`"),
        ("meshes p mesh=cueb", "cueb", "Did you mean `cube`?"),
        ("meshes p mesh=\"a.obj\"", "\"a", "no faces"),
        ("meshes p mesh=cube { lod 5; lod 2 }", "lod 2", "near to far"),
        ("meshes p mesh=cube vertex=\"vertex.Q = up;\"", "Q", "Q"),
        ("tubes p sides=2", "2", "from 3 to 64"),
    ] {
        let problems = files.compile(text).unwrap_err();
        assert_eq!(problems.list()[0].position(), (2, text.find(place).unwrap() + 1), "{problems}");
        assert!(problems.to_string().contains(words), "{problems}");
    }
}

#[test]
fn points_that_are_not_finite_are_left_out() {
    let mut easel = Easel::new();
    for kind in ["sprites p lit=#false", "meshes p mesh=cube lit=#false"] {
        let sound = easel.paint(&points(&[Vec3::ZERO], &[("pscale", &[0.5])]).effect(kind));
        let sizes = [0.5, 0.5, f32::NAN, f32::INFINITY];
        let places = [Vec3::NAN, Vec3::ZERO, Vec3::X, Vec3::Y];
        assert!(area(&sound).x > 0.1);
        assert!(easel.paint(&points(&places, &[("pscale", &sizes)]).effect(kind)) == sound);
    }
}

#[test]
fn calls_out_of_order_are_errors() {
    let mut easel = Easel::new();
    let plain = easel.world.view();
    let Easel { world, view, camera, lighting, color, .. } = &mut easel;
    let runtime = &mut world.runtime;
    let loaded = runtime.load(&points(&[Vec3::ZERO], &[]).effect("sprites p"), 1).unwrap();
    runtime.spawn(loaded, Mat4::IDENTITY, 0).unwrap();
    let frame = Frame::new(*camera, lighting);
    let refusals = world.gpu.run(|encoder| {
        runtime.rasterize(encoder).unwrap();
        runtime.draw_fog(encoder, &plain, &frame).unwrap();
        [
            runtime.draw_transparents(encoder, &plain, &frame, color),
            runtime.draw_transparents(encoder, view, &frame, color),
            runtime.draw_depth(encoder, camera, color),
        ]
    });
    for (refusal, words) in refusals.into_iter().zip(["`slices`", "own `draw_fog`", "depth format"])
    {
        assert!(refusal.unwrap_err().to_string().contains(words), "{words}");
    }
    assert!(easel.frame().mean().is_finite());
}
