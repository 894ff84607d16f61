// Integrates each column of froxels from the front. Texel i holds the fog in front of boundary i.

#import fog/atmosphere

var froxel_light: texture_3d<f32>;
var froxel_inscatter_out: texture_storage_3d<rgba16float, write>;
var froxel_transmittance_out: texture_storage_3d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= atmosphere.size.xy) {
        return;
    }
    let medium = atmosphere.medium;
    let size = vec3f(atmosphere.size);
    let slant = 1.0 / abs(camera_ray((vec2f(id.xy) + 0.5) / size.xy).direction.z);
    var light = vec3f();
    var transmittance = vec3f(1.0);
    for (var slice = 0u; slice <= atmosphere.size.z; slice++) {
        textureStore(froxel_inscatter_out, vec3u(id.xy, slice), nearest_f16(vec4f(light, 0.0)));
        textureStore(froxel_transmittance_out, vec3u(id.xy, slice), nearest_f16(vec4f(transmittance, 0.0)));

        let froxel = vec3u(id.xy, min(slice, atmosphere.size.z - 1u));
        let thickness = slant * (slice_depth(f32(slice + 1u) / size.z) - slice_depth(f32(slice) / size.z));
        let column = textureLoad(froxel_density, froxel, 0).r * thickness;
        let depth = (medium.scattering + medium.absorption) * column;
        // Exact for an even slice, however thick: it never gives more light than it takes.
        let source = medium.scattering * textureLoad(froxel_light, froxel, 0).rgb + medium.emission * view.exposure;
        light += transmittance * source * column * mean_transmittance(depth);
        transmittance *= exp(-depth);
    }
}
