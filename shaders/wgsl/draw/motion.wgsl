// How far each pixel of a solid has moved across the screen since the frame before.

#import draw/body_pixel
#import draw/surface

// Without jitter. Both are from this frame's view space.
struct MotionCameras {
    clip_from_view: mat4x4f,
    last_clip_from_view: mat4x4f,
}

var<uniform> motion_cameras: MotionCameras;

fn screen_motion(position: vec3f, travel: vec3f) -> vec4f {
    let now = motion_cameras.clip_from_view * vec4f(position, 1.0);
    let last = motion_cameras.last_clip_from_view * vec4f(position - finite_or_zero(travel), 1.0);
    return vec4f((now.xy / now.w - last.xy / max(last.w, 1e-6)) * vec2f(0.5, -0.5), 0.0, 1.0);
}

@fragment
fn solid_motion(surface: SolidSurface) -> @location(0) vec4f {
    return screen_motion(surface.position, surface.travel);
}

@fragment
fn body_motion(pixel: BodyPixel) -> @location(0) vec4f {
    return screen_motion(pixel.position, pixel.travel);
}
