//! One scene, drawn in each of the ways in which hosts differ.

use glam::{Mat4, Vec3, vec3};
use usva_runtime::Up;
use usva_tests::{Gpu, Image};
use wgpu::TextureFormat::*;

use super::host::{Host, SCENE, SIDE, Screen};
use crate::targets::{picture_of, target};

fn scene() -> Host {
    let mut host = Host::new();
    host.start(SCENE);
    host.play(10);
    host
}

#[track_caller]
fn assert_same(name: &str, picture: &Image, expected: &Image) {
    let error = picture.error(expected);
    println!("{name}: {:.3}%", 100.0 * error);
    assert!(error < 0.01, "{name}: {error}");
}

fn crop(picture: &Image, width: u32, [left, top, across, down]: [u32; 4]) -> Image {
    let row = |row: u32| &picture.0[(row * width + left) as usize..][..across as usize];
    Image((top..top + down).flat_map(row).copied().collect())
}

/// The pixels that MSAA should leave alone. `depth` is reversed.
fn away_from_solids(picture: &Image, depth: &Image) -> Image {
    let is_open = |index: usize| {
        let around = (0..25)
            .map(|it| (index + it % 5 + it / 5 * SIDE as usize).checked_sub(2 * SIDE as usize + 2));
        around.flatten().filter_map(|near| depth.0.get(near)).all(|depth| depth.x == 0.0)
    };
    Image(picture.0.iter().enumerate().filter(|it| is_open(it.0)).map(|it| *it.1).collect())
}

#[test]
fn every_depth_and_projection_agrees_with_and_without_msaa() {
    let perspective = [
        Mat4::perspective_rh(0.9, 1.0, 0.1, 100.0),
        Mat4::perspective_rh(0.9, 1.0, 100.0, 0.1),
        Mat4::perspective_infinite_rh(0.9, 1.0, 0.1),
        Mat4::perspective_infinite_reverse_rh(0.9, 1.0, 0.1),
    ];
    let off_centre = perspective.map(|it| Mat4::from_translation(vec3(0.3, -0.2, 0.0)) * it);
    let orthographic = [[0.1, 100.0], [100.0, 0.1]]
        .map(|[near, far]| Mat4::orthographic_rh(-2.0, 2.5, -2.2, 2.3, near, far));
    let mut host = scene();
    for (kind, matrices) in [
        ("perspective", &perspective[..]),
        ("off centre", &off_centre),
        ("orthographic", &orthographic),
    ] {
        let [single, smooth] = [1, 4].map(|samples| {
            host.screen = Screen::new(&host.gpu, SIDE, [Rgba16Float, Depth32Float], samples);
            let mut pictures = matrices.iter().map(|matrix| {
                host.clip_from_view = *matrix;
                host.picture()
            });
            let standard = pictures.next().unwrap();
            pictures.for_each(|it| assert_same(&format!("{kind}, {samples}x"), &it, &standard));
            standard
        });
        let depth = Image::download(&host.gpu, host.screen.view.scene_depth());
        let [inner_smooth, inner_single] =
            [&smooth, &single].map(|it| away_from_solids(it, &depth));
        assert_same(&format!("{kind}, 4x against 1x"), &inner_smooth, &inner_single);
        assert!(inner_single.0.len() > 2500 && smooth.error(&single) > 0.02);
    }
}

#[test]
fn an_off_centre_projection_shows_the_same_things_further_along() {
    let mut host = scene();
    let centred = host.picture();
    let pixels = vec3(16.0, -8.0, 0.0);
    host.clip_from_view = Mat4::from_translation(2.0 * pixels / SIDE as f32) * host.clip_from_view;
    let moved = crop(&host.picture(), SIDE, [20, 12, 40, 48]);
    assert_same("off centre", &moved, &crop(&centred, SIDE, [4, 4, 40, 48]));
    assert!(moved.error(&crop(&centred, SIDE, [5, 4, 40, 48])) > 0.1);
}

#[test]
fn usual_formats_and_a_viewport_hold_the_same_picture() {
    let mut host = scene();
    let expected = host.picture();
    for (formats, gamma, steps) in [
        ([Bgra8UnormSrgb, Depth24PlusStencil8], 2.2, 255.0),
        ([Rgb10a2Unorm, Depth24Plus], 1.0, 1023.0),
    ] {
        host.screen = Screen::new(&host.gpu, SIDE, formats, 1);
        // Each of the blends rounds to the format's steps.
        let encoded = |pixel: Vec3| pixel.powf(1.0 / gamma);
        let pairs = host.picture().0.into_iter().zip(&expected.0);
        let worst =
            pairs.map(|(a, b)| (encoded(a) - encoded(*b)).abs().max_element()).fold(0.0, f32::max);
        assert!(worst < 3.0 / steps, "{formats:?}: {worst}");
    }

    let (viewport, size) = ([24, 8, SIDE, SIDE], [96, 80]);
    let [color, depth] = [Rgba16Float, Depth32Float].map(|it| target(&host.gpu, size, it, 1));
    host.screen = Screen { color, depth, ..Screen::plain(&host.gpu, SIDE) };
    let refusal = host.gpu.clone().run(|encoder| host.record(encoder, 0.0)).unwrap_err();
    assert!(refusal.to_string().contains("viewport"), "{refusal}");
    host.viewport = Some(viewport);
    let whole = host.picture();
    assert_same("viewport", &crop(&whole, size[0], viewport), &expected);
    assert_eq!(whole.0.iter().filter(|pixel| **pixel != Vec3::ZERO).count(), expected.0.len());
}

#[test]
fn a_host_with_z_up_gets_the_same_picture() {
    for space in ["local", "world"] {
        let [y, z] = [Up::Y, Up::Z].map(|up| {
            let mut host = Host::on(Gpu::default(), up);
            host.start(&format!("simulation space={space}\n{SCENE}"));
            host.play(20);
            host.picture()
        });
        assert_same(&format!("Z up, {space}"), &z, &y);
    }
}

#[test]
fn a_shift_of_the_origin_by_ten_kilometres_does_not_show() {
    for space in ["local", "world"] {
        let [still, shifted] = [Vec3::ZERO, vec3(8000.0, 100.0, -6000.0)].map(|by| {
            let mut host = Host::new();
            host.is_cut = false;
            host.start(&format!("simulation space={space}\n{SCENE}"));
            host.play(10);
            host.picture();
            host.runtime.shift_origin(by).unwrap();
            host.placement = Mat4::from_translation(-by);
            host.atmosphere.as_mut().unwrap().height.base -= by.y;
            let at_once = host.picture();
            host.play(10);
            [at_once, host.picture()]
        });
        assert!(still[1].error(&still[0]) > 0.02);
        assert_same(&format!("shift, {space}"), &shifted[0], &still[0]);
        assert_same(&format!("after the shift, {space}"), &shifted[1], &still[1]);
    }
}

#[test]
fn two_views_simulate_once() {
    let places = [Mat4::IDENTITY, Mat4::from_rotation_y(1.0)];
    let alone = places.map(|place| {
        let mut host = scene();
        host.placement = place;
        let before = host.runtime.stats().dispatches;
        host.frame(1.0 / 60.0);
        (host.runtime.stats().dispatches - before, picture_of(&host.gpu, &host.screen.color))
    });
    assert!(alone[0].1.error(&alone[1].1) > 0.3);

    let mut host = scene();
    let before = host.runtime.stats().dispatches;
    let (shared, colors) = host.gpu.clone().run(|encoder| {
        host.runtime.simulate(encoder, 1.0 / 60.0).unwrap();
        host.runtime.rasterize(encoder).unwrap();
        let shared = host.runtime.stats().dispatches - before;
        let colors = places.map(|place| {
            (host.placement, host.screen) = (place, Screen::plain(&host.gpu, SIDE));
            host.draw(encoder, |_, _, _, _| ()).unwrap();
            host.screen.color.clone()
        });
        (shared, colors)
    });
    assert!(shared > 10);
    assert_eq!(host.runtime.stats().dispatches - before, alone[0].0 + alone[1].0 - shared);
    for (color, (_, expected)) in colors.iter().zip(&alone) {
        assert_same("one of two views", &picture_of(&host.gpu, color), expected);
    }
}

#[test]
fn jitter_that_changes_in_every_frame_averages_to_the_same_fog() {
    let [still, jittered] = [0.0, 0.5].map(|pixels| {
        let mut host = Host::new();
        host.start(SCENE.split("points q").next().unwrap());
        host.is_cut = false;
        let (centred, mut sum) = (host.clip_from_view, vec![Vec3::ZERO; (SIDE * SIDE) as usize]);
        for (x, y) in [(0.25, 0.75), (-0.75, 0.25), (0.75, -0.25), (-0.25, -0.75)] {
            host.clip_from_view =
                Mat4::from_translation(vec3(x, y, 0.0) * 2.0 * pixels / SIDE as f32) * centred;
            sum.iter_mut().zip(host.picture().0).for_each(|(sum, pixel)| *sum += pixel);
        }
        Image(sum)
    });
    assert!(jittered != still);
    assert_same("jitter", &jittered, &still);
}
