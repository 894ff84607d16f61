// Fills the froxels with density.

#import core/noise
#import froxels/cell
#import froxels/density
#import froxels/mist_sums
#import froxels/stirring

const FOLD_TAPS = 4.0;

var froxel_density_out: texture_storage_3d<rgba16float, write>;

@compute @workgroup_size(4, 4, 4)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    if any(id >= atmosphere.size) {
        return;
    }
    let cell = visible_cell(id);
    let plain = density_at(cell.centre, cell.edges, 0.0);
    var density = plain;
    if atmosphere.detail_steps > 0u {
        density = stirred_density(cell, take_mist(id));
    }
    let texel = clamp(finite_or_zero(vec3f(density, density - plain, 0.0)), vec3f(-6e4), vec3f(6e4));
    textureStore(froxel_density_out, id, nearest_f16(vec4f(texel, 0.0)));
}

// The fluid folds fog into sheets thinner than a slice, which one sample would show as stripes.
fn stirred_density(cell: Cell, mist: f32) -> f32 {
    let along = cell.edges[2];
    let change = stirring(cell.centre + 0.5 * along) - stirring(cell.centre - 0.5 * along);
    let taps = select(1.0, FOLD_TAPS, length(change.xyz) > 0.3 * length(along) || abs(change.w) > 0.1);
    let edges = mat3x3f(cell.edges[0], cell.edges[1], along / taps);
    var sum = 0.0;
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        let position = cell.centre + (tap / taps - 0.5) * along;
        let stirred = stirring(position);
        let source = position + view.view_from_world * stirred.xyz;
        sum += (density_at(source, edges, billows(source)) + mist) * max(0.0, 1.0 - stirred.w);
    }
    return sum / taps;
}

fn billows(position: vec3f) -> f32 {
    var place = atmosphere.noise_from_view * vec4f(position, 1.0);
    var sum = 0.0;
    for (var weight = atmosphere.noise_amount; weight > 0.2 * atmosphere.noise_amount; weight *= 0.5) {
        sum += 1.7 * weight * noise_fields(place, 0u).value.x;
        place = 2.3 * place.yzx + 11.7;
    }
    return sum;
}
