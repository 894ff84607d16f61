// Lists of words in array textures, which hold far more than a buffer binding.

// The 64 texels of a workgroup fill one square.
fn texel_of(index: u32) -> vec2u {
    return vec2u((index >> 6u) & 1023u, index >> 16u) * 8u + (vec2u(index, index >> 3u) & vec2u(7u));
}

fn load_words(store: texture_2d_array<u32>, index: u32, layer: u32) -> vec4u {
    return textureLoad(store, texel_of(index), layer, 0);
}

fn file_word(index: texture_2d_array<u32>, at: u32) -> u32 {
    return load_words(index, at / 4u, 0u)[at % 4u];
}
