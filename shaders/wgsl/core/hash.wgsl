// Stateless random numbers.

// The PCG3D hash of Jarzynski and Olano, "Hash Functions for GPU Rendering" (2020).
fn hash3(key: vec3u) -> vec3u {
    var h = key * 1664525u + 1013904223u;
    h.x += h.y * h.z;
    h.y += h.z * h.x;
    h.z += h.x * h.y;
    h ^= h >> vec3u(16u);
    h.x += h.y * h.z;
    h.y += h.z * h.x;
    h.z += h.x * h.y;
    return h;
}

// Three numbers from 0 up to, but not including, 1.
fn random3(key: vec3u) -> vec3f {
    return vec3f(hash3(key) >> vec3u(8u)) / 16777216.0;
}
