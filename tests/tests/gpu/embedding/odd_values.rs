//! Zero, negative, huge and NaN values give an error or a finite frame, and leave nothing behind.

use glam::{Mat4, Vec3};
use usva_runtime::{Collider, InstanceId};
use usva_tests::Image;

use super::host::{Host, Screen};
use crate::targets::picture_of;

const ODD: [f32; 7] = [0.0, -1.0, 1e-30, 1e9, 3e38, f32::INFINITY, f32::NAN];

/// Its points are still, so that a frame follows from the values of its step alone.
const STILL: &str = r#"param size 1.0; param place 1.0; param amount 1.0
    points p { from x }
    volume smoke voxel=0.1 { splat p radius="0.35 * param.size" position="p.P * param.place" density="param.amount" color="param.amount" }
    fog smoke scattering="0.6 * param.amount" g1="0.5 * param.size"
    volume goo voxel=0.1 { splat p radius="0.3 * param.size" position="p.P + param.place" density="param.amount" }
    surface goo color="0.5 * param.amount" roughness="param.size"
    meshes p mesh=cube size="0.1 * param.size" position="p.P - param.place" color="0.5 * param.amount"
    sprites p radius="0.2 * param.size" alpha="0.5 * param.amount" position="p.P * param.place" emission="0.1 * param.amount"
    mist p radius="0.5 * param.size" density="0.1 * param.amount""#;

type Change = fn(&mut Host, InstanceId, f32);

fn scaled(by: f32) -> Mat4 {
    Mat4::from_diagonal(Vec3::splat(by).extend(1.0))
}

fn moved(by: f32) -> Mat4 {
    Mat4::from_translation(Vec3::X * (by - 1.0))
}

/// A value of one undoes each.
const CHANGES: [(&str, Change); 9] = [
    ("size", |host, id, by| drop(host.runtime.set_param(id, "size", &[by]))),
    ("place", |host, id, by| drop(host.runtime.set_param(id, "place", &[by]))),
    ("amount", |host, id, by| drop(host.runtime.set_param(id, "amount", &[by]))),
    ("scale", |host, id, by| drop(host.runtime.teleport(id, scaled(by)))),
    ("offset", |host, id, by| drop(host.runtime.set_transform(id, moved(by)))),
    ("view", |host, _, by| host.placement = scaled(by)),
    ("eye", |host, _, by| host.placement = moved(by)),
    ("projection", |host, _, by| {
        host.clip_from_view = Mat4::perspective_rh(0.9, 1.0, 0.1, 100.0) * scaled(by)
    }),
    ("collider", |host, _, by| {
        drop(host.runtime.set_colliders(&[Collider::sphere(Vec3::splat(by), by)]))
    }),
];

/// Nothing if it is refused.
fn frame(host: &mut Host, seconds: f64) -> Option<Image> {
    host.gpu.clone().run(|encoder| host.record(encoder, seconds)).ok()?;
    Some(picture_of(&host.gpu, &host.screen.color))
}

#[test]
fn each_odd_value_is_refused_or_drawn_finite_and_the_next_frame_is_right() {
    let mut host = Host::new();
    host.screen = Screen::plain(&host.gpu, 24);
    host.atmosphere.iter_mut().for_each(|air| air.history = 0.0);
    let (_, instance) = host.start(STILL);
    let (step, good) = (1.0 / 60.0, frame(&mut host, 1.0 / 60.0).unwrap());
    let mut faults = Vec::new();
    for odd in ODD {
        let mut judge = |what: &str, during: Option<Image>, host: &mut Host| {
            let is_finite = during.is_none_or(|it| it.0.iter().all(|pixel| pixel.is_finite()));
            let error = frame(host, step).unwrap().error(&good);
            faults.extend(
                (!(is_finite && error < 0.02))
                    .then(|| format!("{what} {odd:e}: {is_finite}, {error}")),
            );
        };
        judge("time", frame(&mut host, odd.into()), &mut host);
        for (what, change) in CHANGES {
            change(&mut host, instance, odd);
            let during = frame(&mut host, step);
            change(&mut host, instance, 1.0);
            judge(what, during, &mut host);
        }
    }
    assert!(good.mean().x > 0.01 && faults.is_empty(), "{faults:#?}");
}
