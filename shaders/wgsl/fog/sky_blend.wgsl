// Spreads the sky's light from its coarse probes to those of the light volumes.
//
// It falls with optical depth and not with distance, and fastest just under a surface, where the
// grazing directions go out. A plain blend would make a dense face too bright or too dark,
// by where it lies between two probes.

#import fog/light_texel
#import fog/probe

// Under a flat face, the logarithm of the sky's light goes nearly as this power of the optical depth.
const SKY_FALL_POWER = 0.8;
// An optical depth per voxel that dims nothing. It makes thin fog blend evenly.
const CLEAR_DEPTH = 1e-3;
// How much fog a probe may cross on its way to the surface, as a share of that around it.
const SURFACE_DEPTH = 0.05;

// Alpha is one where the eye sees much of the light.
var sky_atlas: texture_3d<f32>;

// Where a probe gathers the sky. From outside the fog it would see around the fog's edges, and lend
// that light to the surface. So it moves up to the surface, which lies at the same optical depth.
fn sky_origin(probe: Probe) -> vec3f {
    var position = vec3f(first_voxel(probe.cell)) + probe.place;
    var cursor = new_cursor(probe.volume);
    var sum = vec4f(0.0, 0.0, 0.0, 1e-30);
    for (var index = 0u; index < 8u; index++) {
        let corner = 2.0 * vec3f(unflatten(index, vec3u(2u))) - 1.0;
        sum += volume_density(probe.volume, &cursor, position + 3.0 * corner).a * vec4f(corner, 1.0);
    }
    let stride = 0.25 * sum.xyz / sum.w;
    var allowed = SURFACE_DEPTH * sum.w;
    for (var step = 0; step < 14 && allowed > 0.0 && any(stride != vec3f()); step++) {
        let density = volume_density(probe.volume, &cursor, position + 0.5 * stride).a;
        position += stride * allowed / max(density, allowed);
        allowed -= density;
    }
    return fog_volumes[probe.volume].view_from_grid * vec4f(position, 1.0);
}

fn sky_at(probe: Probe) -> vec3f {
    let size = textureDimensions(sky_atlas);
    if probe.entry == 0u {
        return decode_light(textureLoad(sky_atlas, eye_grid_corner(fog_volumes[probe.volume].eye_grid, size) + probe.texel, 0));
    }
    let tile = find_tile(probe.entry, SKY_TEXELS, size);
    let shows = sample_tile(sky_atlas, tile, probe.place).a * f32(view.has_sky) > 0.0;
    var place = probe.place;
    // One axis at a time, but only those along which the probe lies between two of the sky's.
    var between = probe.place % 4.0 * f32(shows);
    while any(between != vec3f()) {
        let axis = select(select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), between.y != 0.0), vec3f(1.0, 0.0, 0.0), between.x != 0.0);
        between *= 1.0 - axis;
        place += sky_shift(probe, tile, axis);
    }
    return decode_light(sample_tile(sky_atlas, tile, place));
}

// How far from the probe the plain blend of the sky's probes, two voxels to either side, has its light.
fn sky_shift(probe: Probe, tile: Tile, axis: vec3f) -> vec3f {
    let ahead = largest(sample_tile(sky_atlas, tile, probe.place + 2.0 * axis).rgb);
    let behind = largest(sample_tile(sky_atlas, tile, probe.place - 2.0 * axis).rgb);
    let contrast = (ahead - behind) / max(ahead + behind, 1e-20);
    if abs(contrast) < 0.002 {
        return vec3f();
    }
    let outwards = sign(contrast) * axis;
    let position = vec3f(first_voxel(probe.cell)) + probe.place;
    let extinction = largest(shadow_extinction(fog_volumes[probe.volume].medium)) * voxel_size(fog_volumes[probe.volume].view_from_grid);
    var cursor = new_cursor(probe.volume);
    let fog = find_tile(probe.entry, TILE, textureDimensions(atlas));
    let density = vec3f(
        volume_density(probe.volume, &cursor, position + 3.0 * outwards).a,
        atlas_unit(probe.entry) * sample_tile(atlas, fog, probe.place + outwards).a,
        atlas_unit(probe.entry) * sample_tile(atlas, fog, probe.place - outwards).a,
    );
    let layers = min(extinction * density, vec3f(1e15)) + CLEAR_DEPTH;
    // At the brighter probe, here, and at the darker one. The fog outside the first counts for more than is read of it.
    let fall = pow(2.0 * layers.x + vec3f(0.0, layers.y, layers.y + layers.z), vec3f(SKY_FALL_POWER));
    let share = saturate((fall.y - fall.x) / max(fall.z - fall.x, 1e-20));
    // The last term turns a blend of fourth roots into one of logarithms.
    return outwards * (2.0 - 4.0 * share * (1.0 + abs(contrast) * (1.0 - share)));
}
