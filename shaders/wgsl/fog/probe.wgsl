// The points at which light is computed: a lattice over each brick, corners included, and then
// the grids around the eye.
//
// Up to eight tiles share a point on a border. The brick that it lies in computes it for all of
// them; only where that brick is empty does each compute its own.

#import core/dispatch
#import fog/eye_grid
#import fog/volumes

var<storage> bricks: array<Brick>;
var<storage, read_write> counts: PoolCounts;
var probes_out: texture_storage_3d<rgba16float, write>;

struct Probe {
    wanted: bool,
    // Zero in a grid around the eye.
    entry: u32,
    volume: u32,
    cell: vec3u,
    // In its tile.
    texel: vec3u,
    // In its brick, from 0 to 8.
    place: vec3f,
    position: vec3f,
}

// The brick's own points come first and then each far face, so that lanes fall idle together.
fn texel_in_tile(index: u32, texels: u32) -> vec3u {
    let n = texels - 1u;
    if index < n * n * n {
        return unflatten(index, vec3u(n));
    }
    if index < texels * n * n {
        return vec3u(n, unflatten(index - n * n * n, vec3u(n)).xy);
    }
    if index < texels * texels * n {
        let on_face = unflatten(index - texels * n * n, vec3u(texels));
        return vec3u(on_face.x, n, on_face.y);
    }
    return unflatten(index, vec3u(texels));
}

fn find_probe(invocation: u32, texels: u32) -> Probe {
    let per_tile = texels * texels * texels;
    var probe = Probe();
    if invocation / per_tile < counts.bricks {
        let brick = bricks[invocation / per_tile];
        probe.entry = tree[brick.address];
        probe.volume = brick.volume;
        probe.cell = brick.cell;
        probe.texel = texel_in_tile(invocation % per_tile, texels);
        probe.place = vec3f(probe.texel * (8u / (texels - 1u)));
        probe.position = fog_volumes[brick.volume].view_from_grid * vec4f(vec3f(first_voxel(brick.cell)) + probe.place, 1.0);

        var cursor = new_cursor(brick.volume);
        let owner = find_brick(&cursor, brick.cell + probe.texel / (texels - 1u));
        let unshared = owner == probe.entry || (owner & VISIBLE) == 0u;
        probe.wanted = unshared && (probe.entry & VISIBLE) != 0u && fog_volumes[brick.volume].drawn != 0u;
    } else {
        probe = find_eye_probe(invocation - counts.bricks * per_tile);
    }
    return probe;
}

fn find_eye_probe(index: u32) -> Probe {
    var probe = Probe();
    probe.texel = unflatten(index % EYE_GRID_PROBES, EYE_GRID);
    let place = vec3f(probe.texel) / vec3f(EYE_GRID - 1u);
    let ray = camera_ray(place.xy);
    for (var volume = 0u; volume < view.volume_count && !probe.wanted; volume++) {
        let reach = fog_volumes[volume].eye_reach;
        probe.wanted = reach > 0.0 && fog_volumes[volume].eye_grid == index / EYE_GRID_PROBES;
        probe.volume = volume;
        probe.position = ray.origin + place.z * reach * ray.direction;
    }
    return probe;
}

fn store_probe(probe: Probe, texels: u32, value: vec4f) {
    if probe.entry == 0u {
        textureStore(probes_out, eye_grid_corner(fog_volumes[probe.volume].eye_grid, textureDimensions(probes_out)) + probe.texel, value);
        return;
    }
    let owned = all(probe.texel < vec3u(texels - 1u));
    var cursor = new_cursor(probe.volume);
    for (var index = 0u; index < 8u; index++) {
        let back = unflatten(index, vec3u(2u));
        if index == 0u || (owned && all(back * probe.texel == vec3u())) {
            let entry = find_brick(&cursor, probe.cell - back);
            if (entry & VISIBLE) != 0u {
                textureStore(probes_out, tile_of(entry_brick(entry)) * texels + probe.texel + back * (texels - 1u), value);
            }
        }
    }
}
