//! What is made and freed on the GPU, and when.

use std::cell::Cell;

use glam::Mat4;
use usva_runtime::{Error, Runtime, Settings, Targets, Up};
use usva_tests::Gpu;
use wgpu::TextureFormat::Depth32Float;

use super::host::{Host, SCENE, Screen};
use crate::targets::picture_of;
use crate::world::{ball, effect, emitted};

/// The driver's objects of each kind, and the bytes of its buffers and textures. wgpu 29 miscounts
/// the textures themselves.
fn held(gpu: &Gpu) -> [isize; 11] {
    let it = gpu.device.get_internal_counters().hal;
    let objects = [it.buffers, it.texture_views, it.samplers, it.bind_groups, it.query_sets];
    let compiled =
        [it.shader_modules, it.bind_group_layouts, it.compute_pipelines, it.render_pipelines];
    let all = objects.into_iter().chain(compiled).chain([it.buffer_memory, it.texture_memory]);
    all.map(|counter| counter.read()).collect::<Vec<_>>().try_into().unwrap()
}

thread_local!(static CREATED: Cell<Option<u32>> = const { Cell::new(None) });

/// wgpu's log is the only record of what is made and dropped again.
struct CreationLog;

impl log::Log for CreationLog {
    fn enabled(&self, _: &log::Metadata) -> bool {
        CREATED.get().is_some()
    }

    fn log(&self, record: &log::Record) {
        if let Some(count) = CREATED.get() {
            let call = record.args().to_string();
            let is_new = call.contains("::create_") && !call.contains("command_encoder");
            CREATED.set(Some(count + u32::from(is_new)));
        }
    }

    fn flush(&self) {}
}

/// The GPU objects that `work` makes on this thread.
fn created_by(work: impl FnOnce()) -> u32 {
    _ = log::set_logger(&CreationLog);
    log::set_max_level(log::LevelFilter::Trace);
    CREATED.set(Some(0));
    work();
    log::set_max_level(log::LevelFilter::Off);
    CREATED.take().unwrap()
}

fn small_host() -> Host {
    let mut host = Host::new();
    host.screen = Screen::plain(&host.gpu, 8);
    host
}

#[test]
fn a_thousand_steady_frames_create_nothing() {
    let mut host = small_host();
    host.is_cut = false;
    let (_, instance) = host.start(
        r#"param glow 1.0
        event puff report=#true
        points p { emit rate=20; spawn { set life=0.2 }; send puff on=death; neighbours cell=0.5; update { keep-apart 0.5 } }
        volume smoke voxel=0.3 bricks=64 { splat p radius=0.4 density="dt"; dissipate 1 }
        volume goo voxel=0.2 { splat p radius=0.4 }
        fog goo emission="param.glow"
        fog smoke
        surface goo
        meshes p mesh=quad
        sprites p"#,
    );
    let camera = host.camera();
    host.runtime.set_sights(&[camera.clip_from_view * camera.view_from_world]).unwrap();
    let mut events = 0;
    let mut frame = |number: u32| {
        host.runtime.set_param(instance, "glow", &[number as f32]).unwrap();
        host.runtime.set_transform(instance, Mat4::from_rotation_y(number as f32)).unwrap();
        events += host.runtime.take_events().len();
        // Counted before the submission, while the encoder would still hold anything new.
        host.gpu.clone().run(|encoder| {
            host.record(encoder, 1.0 / 90.0).unwrap();
            held(&host.gpu)
        })
    };
    assert!(created_by(|| _ = frame(0)) > 10);
    (1..40).for_each(|number| _ = frame(number));
    let warm = frame(0);
    let steady = || (0..1000).for_each(|it| assert_eq!(frame(it), warm, "frame {it}"));
    assert_eq!(created_by(steady), 0);
    assert!(events > 200, "{events}");
}

#[test]
fn a_thousand_spawns_and_drops_leave_memory_where_it_began() {
    let mut host = small_host();
    let tiny = emitted(
        "points p capacity=8 { emit burst=4 }\nvolume v voxel=0.2 { splat p }\nfog v\nsprites p",
    );
    let kept = host.runtime.load(&tiny, 1).unwrap();
    let mut cycles = |count: u32| {
        let mut most = [0; 11];
        for number in 0..count {
            // Each cycle makes and drops an instance, and every tenth the whole effect too.
            let loaded = (number % 10 == 0).then(|| host.runtime.load(&tiny, 1).unwrap());
            let instance =
                host.runtime.spawn(loaded.unwrap_or(kept), Mat4::IDENTITY, number).unwrap();
            match loaded {
                Some(_) => host.frame(1.0 / 60.0),
                None => host.play(1),
            }
            most = most.max(held(&host.gpu));
            host.runtime.despawn(instance);
            loaded.inspect(|loaded| host.runtime.unload(*loaded));
        }
        (0..2).for_each(|_| host.frame(1.0 / 60.0));
        assert!(most > held(&host.gpu));
        (held(&host.gpu), host.runtime.stats().gpu_bytes)
    };
    let before = cycles(20);
    assert_eq!(cycles(1000), before);
}

#[test]
fn an_effect_prepared_on_another_thread_keeps_early_triggers_and_compiles_nothing_in_its_frames() {
    let text = format!("event hit\npoints shards {{ emit from=hit burst=7 }}\n{SCENE}");
    // A device of its own has no pipelines yet.
    let mut host = Host::on(Gpu::new(Default::default()), Up::Y);
    let mut targets = Targets::new(*host.screen.view.settings(), Depth32Float, false);
    targets.shadows = Some(Depth32Float);
    let (loaded, preparation) =
        host.runtime.load_later(&effect(&text, &ball(40)), 1, &[targets]).unwrap();
    let instance = host.runtime.spawn(loaded, Mat4::IDENTITY, 0).unwrap();
    host.runtime.send(instance, "hit", &[]).unwrap();
    host.play(3);
    assert!(!host.runtime.is_ready(loaded));

    std::thread::spawn(|| preparation.run()).join().unwrap().unwrap();
    let compiled = held(&host.gpu)[5..9].to_vec();
    (0..3).for_each(|_| host.frame(1.0 / 60.0));
    assert!(host.runtime.is_ready(loaded));
    assert_eq!(held(&host.gpu)[5..9], compiled);
    assert_eq!(host.runtime.stats().points, 40 + 5 + 7);
}

#[test]
fn a_game_can_tell_a_full_effect_an_early_download_and_an_ended_instance_apart() {
    let mut host = small_host();
    let (loaded, instance) =
        host.start("points p { emit burst=1; neighbours cell=0.5; update { keep-apart 0.5 } }");
    host.play(2);
    let Host { gpu, runtime, .. } = &mut host;
    let full = (0..99).find_map(|_| runtime.spawn(loaded, Mat4::IDENTITY, 0).err());
    assert!(matches!(full, Some(Error::NoRoom(_))));
    let cell = gpu.run(|encoder| {
        let [early, cell] = [(); 2].map(|_| runtime.download_cell(encoder, instance, "p").unwrap());
        assert!(!early.is_ready() && matches!(early.finish(), Err(Error::NotReady(_))));
        cell
    });
    assert!(cell.is_ready() && cell.finish().unwrap() == Some(0.5));
    runtime.despawn(instance);
    assert!(matches!(runtime.set_transform(instance, Mat4::IDENTITY), Err(Error::Gone(_))));
}

#[test]
fn a_lost_device_is_an_error_and_a_new_one_runs_the_same_effect() {
    let cloud =
        effect("points p { from x }\nvolume v voxel=0.2 { splat p radius=0.4 }\nfog v", &ball(40));
    let start = |gpu| {
        let mut host = Host::on(gpu, Up::Y);
        host.atmosphere = None;
        let loaded = host.runtime.load(&cloud, 1).unwrap();
        let instance = host.runtime.spawn(loaded, Mat4::IDENTITY, 0).unwrap();
        (host, instance)
    };
    let (mut host, old_id) = start(Gpu::new(Default::default()));
    let before = host.picture();
    host.gpu.device.destroy();
    host.gpu.device.poll(wgpu::PollType::wait_indefinitely()).ok();

    let encoder = &mut host.gpu.device.create_command_encoder(&Default::default());
    let refusals = [
        host.runtime.simulate(encoder, 0.1).err(),
        host.runtime.rasterize(encoder).err(),
        host.draw(encoder, |_, _, _, _| ()).err(),
        host.runtime.load(&cloud, 1).err(),
        Runtime::new(&host.gpu.device, Settings::default()).err(),
    ];
    assert!(refusals.iter().all(|it| matches!(it, Some(Error::DeviceLost))), "{refusals:?}");
    let (mut next, _) = start(Gpu::default());
    next.runtime.despawn(old_id);
    assert!(before.mean().x > 0.002 && next.picture() == before);
}

#[test]
fn loading_spoils_no_frame_and_unloading_gives_back_the_pools_channels() {
    let mut host = Host::new();
    let plain = "points p { from x }\nvolume v voxel=0.2 { splat p radius=0.4 }\nfog v";
    host.start(plain);
    let [expected, ..] = [(); 3].map(|()| host.picture());
    let before = host.runtime.stats().gpu_bytes;
    let tinted = effect(&plain.replace("radius=0.4", "color=0.5"), &ball(40));
    let loaded = host.gpu.clone().run(|encoder| {
        host.runtime.rasterize(encoder).unwrap();
        let loaded = host.runtime.load(&tinted, 2).unwrap();
        host.draw(encoder, |_, _, _, _| ()).map(|()| loaded).unwrap()
    });
    assert!(picture_of(&host.gpu, &host.screen.color) == expected);
    host.frame(0.0);
    let most = (host.runtime.stats().gpu_bytes, held(&host.gpu)[9..].iter().sum::<isize>());
    host.runtime.unload(loaded);
    (0..3).for_each(|_| host.frame(0.0));
    // Room for two more volumes stays.
    assert!(host.runtime.stats().gpu_bytes - before < 20_000 && most.0 - before > 1_000_000);
    assert!(most.1 - held(&host.gpu)[9..].iter().sum::<isize>() > 1_000_000);
}
