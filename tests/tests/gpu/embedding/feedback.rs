//! What a host gets for passes of its own: motion vectors, and fog for its transparents.

use glam::{Mat4, Vec3, vec2, vec3};
use usva_runtime::{Motion, Veil};
use usva_tests::Image;
use wgpu::TextureFormat::{Rg16Float, Rgba16Float};

use super::host::{Host, SIDE};
use crate::assert_each_close;
use crate::targets::{picture_of, target};

fn at(picture: &Image, x: u32, y: u32) -> Vec3 {
    picture.0[(y * SIDE + x) as usize]
}

fn flat_host() -> Host {
    let mut host = Host::new();
    host.clip_from_view = Mat4::orthographic_rh(-2.0, 2.0, -2.0, 2.0, 0.0, 10.0);
    host.atmosphere = None;
    host
}

#[test]
fn motion_vectors_add_the_points_the_instance_and_the_camera() {
    let mut host = flat_host();
    let (_, instance) = host.start(
        r#"points p { emit burst=1; spawn { set v="3, 0, 0" } }
        meshes p mesh=cube size=0.4 position="p.P + vec3f(1.0, 0.0, 0.0)"
        volume goo voxel=0.1 { splat p radius=1.0 position="p.P - vec3f(1.0, 0.0, 0.0)" velocity="p.v" }
        surface goo iso=0.1"#,
    );
    (0..2).for_each(|_| host.frame(1.0 / 60.0));
    host.runtime.set_transform(instance, Mat4::from_translation(Vec3::Y * 0.1)).unwrap();
    let mut motion = Motion::new(host.camera(), host.camera());
    motion.last.view_from_world *= Mat4::from_translation(Vec3::X * 0.02);

    let vectors = target(&host.gpu, [SIDE; 2], Rg16Float, 1);
    host.gpu.clone().run(|encoder| {
        host.record(encoder, 1.0 / 60.0).unwrap();
        host.runtime
            .draw_motion(encoder, &motion.now, &motion, &vectors, &host.screen.depth)
            .unwrap();
    });
    let (vectors, expected) = (picture_of(&host.gpu, &vectors), vec2(0.05 - 0.02, -0.1) / 4.0);
    for found in [at(&vectors, 50, 31), at(&vectors, 18, 31)] {
        assert!(found.truncate().abs_diff_eq(expected, 2e-4), "{found}");
    }
    assert_eq!(at(&vectors, 34, 4), Vec3::ZERO);
}

/// Red and opaque, at 1 m from the camera in the top third, at 5 m in the middle, and at 9 m below.
const PANES: &str = "
@vertex fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) pane: u32) -> @builtin(position) vec4f {
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u));
    return vec4f(2.0 * corner.x - 1.0, 1.0 - (f32(pane) + corner.y) / 1.5, 0.1 + 0.4 * f32(pane), 1.0);
}
// The fog's own names are free for the host.
const view = vec4f(1.0, 0.0, 0.0, 1.0);
@fragment fn fogged(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return usva_fogged(pixel, view);
}
";

#[test]
fn a_hosts_transparents_get_the_fog_in_front_of_them() {
    let mut host = flat_host();
    host.start(
        r#"points p { emit burst=1 }
        volume v voxel=0.25 { splat p radius=3.0 }
        fog v scattering=0 absorption=0.6 emission="0, 0.6, 0""#,
    );
    let fog = host.picture();
    let (device, veil) = (&host.gpu.device, Veil::new(&host.gpu.device).unwrap());
    let source = wgpu::ShaderSource::Wgsl([PANES, &veil.wgsl(1)].concat().into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let bind_group_layouts = &[None, Some(veil.layout())];
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let targets = &[Some(wgpu::ColorTargetState { blend, ..Rgba16Float.into() })];
    let (entry_point, options) = (None, wgpu::PipelineCompilationOptions::default);
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point,
            compilation_options: options(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point,
            compilation_options: options(),
            targets,
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let drawn = host.gpu.clone().run(|encoder| {
        host.draw(encoder, |encoder, runtime, screen, frame| {
            let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
                view: &screen.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, ..Default::default() },
            })];
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments,
                ..Default::default()
            });
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(1, &runtime.bind_veil(&veil, &screen.view, frame).unwrap(), &[]);
            pass.draw(0..4, 0..3);
        })
    });
    drawn.unwrap();

    // This fog adds in green what it takes away, and half of its optical depth lies before the middle.
    let picture = picture_of(&host.gpu, &host.screen.color);
    assert_eq!(at(&picture, 32, 16), Vec3::X);
    for (row, share) in [(32, 0.5), (46, 1.0)] {
        let passed = (1.0 - at(&fog, 32, row).y).powf(share);
        assert!(passed < 0.7);
        assert_each_close(at(&picture, 32, row), vec3(passed, 1.0 - passed, 0.0), 0.04);
    }
}
