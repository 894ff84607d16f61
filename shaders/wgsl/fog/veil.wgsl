// The fog between the eye and something transparent.

#import fog/scene_depth
#import froxels/lookup

var inscatter: texture_2d<f32>;
var transmittance: texture_2d<f32>;
var inscatter_slices: texture_3d<f32>;
var transmittance_slices: texture_3d<f32>;

// The slices by depth, and the volumes' own opacity in them.
struct SlicedFog {
    veil: Veil,
    volume_opacity: f32,
}

// Nearer and further than the slices reach, the atmosphere goes on and the volumes do not.
fn sliced_fog(screen: vec2f, ray: Ray, distance: f32) -> SlicedFog {
    let reach = max((view.slice_range - abs(ray.origin.z)) / abs(ray.direction.z), vec2f());
    let within = clamp(distance, reach.x, reach.y);
    let depth = max(abs(ray.origin.z) + within * abs(ray.direction.z), view.slice_range.x);
    let count = f32(textureDimensions(inscatter_slices).z);
    let slice = (count - 1.0) * log2(depth / view.slice_range.x) / log2(view.slice_range.y / view.slice_range.x);
    let place = vec3f(screen, (slice + 0.5) / count);
    var veil = Veil(textureSampleLevel(inscatter_slices, trilinear, place, 0.0).rgb, textureSampleLevel(transmittance_slices, trilinear, place, 0.0).rgb);

    let air = veil_until(screen, ray, within);
    let volumes = saturate(veil.transmittance / max(air.transmittance, vec3f(1e-4)));
    if distance > reach.y {
        let beyond = veil_until(screen, ray, distance);
        veil = Veil(veil.light + volumes * (beyond.light - air.light), volumes * beyond.transmittance);
    }
    let share = select(1.0, distance / reach.x, distance < reach.x);
    return SlicedFog(Veil(share * veil.light, mix(vec3f(1.0), veil.transmittance, share)), share * (1.0 - dot(volumes, vec3f(1.0 / 3.0))));
}

// All fog up to `distance` along a ray that the host's geometry stops at `limit`. The slices are
// coarse, so the detail that they miss is added in step with the share of the volumes in front.
// Past the limit, the pixel knows no detail.
fn fog_in_front(screen: vec2f, ray: Ray, distance: f32, limit: f32) -> Veil {
    let near = sliced_fog(screen, ray, distance);
    let whole = sliced_fog(screen, ray, limit);
    let share = saturate(near.volume_opacity / max(whole.volume_opacity, 0.01)) * f32(distance <= limit);
    let light = textureSampleLevel(inscatter, trilinear, screen, 0.0).rgb - whole.veil.light;
    let passed = textureSampleLevel(transmittance, trilinear, screen, 0.0).rgb - whole.veil.transmittance;
    return Veil(max(near.veil.light + share * light, vec3f()), saturate(near.veil.transmittance + share * passed));
}

// For a host's fragment at `pixel`, its @builtin(position): the fog's light and transmittance in front of it.
fn veil_at(pixel: vec4f) -> Veil {
    let screen = (pixel.xy - view.corner) / vec2f(textureDimensions(inscatter));
    let ray = camera_ray(screen);
    let position = unproject(screen, pixel.z);
    let limit = distance_to_scene(screen, ray);
    return fog_in_front(screen, ray, min(distance(position.xyz / position.w, ray.origin), limit), limit);
}

// What a premultiplied colour covers of the picture includes the fog in front of it, which it gives back.
fn fogged(pixel: vec4f, color: vec4f) -> vec4f {
    let veil = veil_at(pixel);
    return vec4f(color.rgb * veil.transmittance + color.a * veil.light, color.a);
}
