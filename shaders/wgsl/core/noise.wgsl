// Gradient noise with analytic derivatives. Features are about one unit across.

#import core/hash

// Three independent noise fields. They share their lattice, and so most of their cost.
struct Noise {
    value: vec3f,
    // Column i holds the three fields' derivatives along axis i.
    slope: mat3x3f,
}

fn noise_fields(position: vec3f, seed: u32) -> Noise {
    let cell = floor(position);
    let f = position - cell;
    let fade = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let fade_slope = 30.0 * f * f * (f - 1.0) * (f - 1.0);
    let base = bitcast<vec3u>(vec3i(cell)) + hash3(vec3u(seed, 0u, 0u));

    var noise = Noise();
    // A loop, because eight inlined hashes per call site are slow to compile.
    for (var index = 0u; index < 8u; index++) {
        let corner = (vec3u(index) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let bits = hash3(base + corner);
        let along_x = gradient_component(bits >> vec3u(2u));
        let along_y = gradient_component(bits >> vec3u(12u));
        let along_z = gradient_component(bits >> vec3u(22u));

        let offset = f - vec3f(corner);
        let ramp = along_x * offset.x + along_y * offset.y + along_z * offset.z;
        let w = select(1.0 - fade, fade, corner == vec3u(1u));
        let w_slope = select(-fade_slope, fade_slope, corner == vec3u(1u)) * w.yzx * w.zxy;
        let weight = w.x * w.y * w.z;
        noise.value += weight * ramp;
        noise.slope += mat3x3f(
            weight * along_x + w_slope.x * ramp,
            weight * along_y + w_slope.y * ramp,
            weight * along_z + w_slope.z * ramp,
        );
    }
    return noise;
}

fn gradient_component(bits: vec3u) -> vec3f {
    return vec3f(bits & vec3u(1023u)) / 511.5 - 1.0;
}

// A flow of about unit speed that has no sources or sinks.
fn curl_field(position: vec3f, seed: u32) -> vec3f {
    let d = noise_fields(position, seed).slope;
    return 0.85 * vec3f(d[1].z - d[2].y, d[2].x - d[0].z, d[0].y - d[1].x);
}
