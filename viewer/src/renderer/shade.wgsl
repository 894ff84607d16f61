// Lights the solids as matte surfaces, with the falloff that the fog uses.

#import core/float
#import core/screen
#import shot

var solid_normal: texture_2d<f32>;
var solid_color: texture_2d<f32>;
var solid_emission: texture_2d<f32>;
var shadow_maps: texture_2d_array<f32>;
var fog_shadow: texture_2d<f32>;

@fragment
fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(at.xy);
    let depth = depth_at(pixel);
    if depth == 0.0 {
        return vec4f();
    }
    let screen = at.xy / vec2f(textureDimensions(solid_depth));
    let position = (shot.world_from_view * vec4f(view_position(screen, depth), 1.0)).xyz;
    let normal = textureLoad(solid_normal, pixel, 0).xyz;
    // A cosine lobe keeps two thirds of the sky's gradient.
    var light = sky_radiance(normal.y * 2.0 / 3.0);
    for (var index = 0u; index < shot.lamp_count; index++) {
        var direct = irradiance(lamps[index], position, normal);
        if index == shot.fog_shadowed_lamp {
            direct *= textureLoad(fog_shadow, pixel, 0).rgb;
        }
        light += direct / PI;
    }
    let radiance = light * textureLoad(solid_color, pixel, 0).rgb + textureLoad(solid_emission, pixel, 0).rgb;
    return vec4f(min(radiance, vec3f(6e4)), 1.0);
}

fn irradiance(lamp: Lamp, position: vec3f, normal: vec3f) -> vec3f {
    var travel = lamp.direction;
    var strength = 1.0;
    if lamp.range > 0.0 {
        let distance = max(length(position - lamp.position), 1e-6);
        travel = (position - lamp.position) / distance;
        let angle = acos(clamp(dot(travel, lamp.direction), -1.0, 1.0));
        let cone = saturate((lamp.outer_angle - angle) / max(lamp.outer_angle - lamp.inner_angle, 1e-6));
        let spent = min(distance / lamp.range, 1.0);
        let window = 1.0 - spent * spent * spent * spent;
        strength = cone * window * window / (distance * distance);
    }
    strength *= saturate(-dot(travel, normal));
    if lamp.shadow_layer >= 0 && strength > 0.0 {
        strength *= unshadowed_share(lamp, position, normal);
    }
    return lamp.color * strength;
}

// A box three texels wide, blended over four.
fn unshadowed_share(lamp: Lamp, position: vec3f, normal: vec3f) -> f32 {
    let size = vec2f(textureDimensions(shadow_maps));
    let rows = transpose(lamp.shadow_from_world);
    let texel_metres = 2.0 * dot(rows[3], vec4f(position, 1.0)) / (size.x * min(length(rows[0].xyz), length(rows[1].xyz)));
    // Lifted clear of its own texels, or the surface would shadow itself.
    let clip = lamp.shadow_from_world * vec4f(position + 3.0 * texel_metres * normal, 1.0);
    if any(abs(clip.xy) >= clip.ww) {
        return 1.0;
    }
    let among = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * size - 0.5;
    var share = 0.0;
    for (var tap = 0u; tap < 16u; tap++) {
        let texel = floor(among) + vec2f(f32(tap & 3u), f32(tap >> 2u)) - 1.0;
        let stored = textureLoad(shadow_maps, vec2u(clamp(texel, vec2f(), size - 1.0)), lamp.shadow_layer, 0).r;
        let weight = saturate(2.0 - abs(texel - among));
        share += weight.x * weight.y * step(stored, max(clip.z / clip.w, 0.0));
    }
    return share / 9.0;
}
