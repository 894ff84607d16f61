// The part of a host's targets that a view is drawn into.

struct Region {
    corner: vec2u,
    size: vec2u,
    // A stored depth d lies (x d + y) / (z d + w) metres along the view's axis.
    depth_terms: vec4f,
    is_reversed: u32,
}

var<uniform> region: Region;
var depth_samples: texture_multisampled_2d<f32>;
