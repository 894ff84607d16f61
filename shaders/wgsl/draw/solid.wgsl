// Shades meshes, tubes, surfaces and bodies. Depth is drawn first, so each pixel is shaded once.

#import core/hash
#import draw/fog
#import draw/surface
#import draw/texture
#import fog/rays

// A solid cannot blend, so its opacity is the share of its pixels that are drawn.
@fragment
fn cut_out(surface: SolidSurface) {
    let opacity = surface.color.a * texel_at(surface.uv, surface.finish.z).a;
    // Each element has its own start, so that layers do not line up.
    let start = random3(vec3u(surface.element, eye.jitter, 0u)).x;
    if opacity <= 0.999 * fract(step_offset(vec2u(surface.clip.xy - eye.corner)) + start) {
        discard;
    }
}

fn fresnel(head_on: vec3f, cosine: f32) -> vec3f {
    let grazing = 1.0 - saturate(cosine);
    return mix(head_on, vec3f(saturate(25.0 * largest(head_on))), grazing * grazing * grazing * grazing * grazing);
}

// GGX with Smith's height-correlated masking, without the Fresnel term.
fn highlight(roughness: f32, to_half: f32, to_light: f32, to_eye: f32) -> f32 {
    let width = max(roughness * roughness, 0.004);
    let spread = width / (1.0 + to_half * to_half * (width * width - 1.0));
    return spread * spread * 0.5 / (PI * max(mix(2.0 * to_light * to_eye, to_light + to_eye, width), 1e-5));
}

// A wet film, whose reflectance is that of water or lacquer.
const COAT_ROUGHNESS = 0.16;
const COAT_GLOSS = 0.04;
// Of the matte light of a surface with any subsurface depth.
const SUBSURFACE_SHARE = 0.65;
const SUBSURFACE_TAPS = 6u;

// Harmonics hold no edges, but a horizon is what makes a film look wet. So the sky is squeezed towards it.
fn mirrored_sky(direction: vec3f) -> vec3f {
    let up = view.view_from_world[1];
    let height = dot(direction, up);
    return sky_radiance(direction_or(direction + up * clamp(12.0 * height, -1.5, 1.5), up), vec2f(1.0));
}

// Light that enters nearby and leaves here. Reading it from nearer the light makes thin parts shine
// through, and softens the edges of shadows.
fn light_within(index: u32, position: vec3f, towards: vec3f, depth: f32) -> vec3f {
    let side = direction_or(cross(towards, vec3f(0.36, 0.8, 0.48)), vec3f(1.0, 0.0, 0.0));
    var sum = vec3f();
    for (var tap = 0u; tap < SUBSURFACE_TAPS; tap++) {
        let share = (f32(tap) + 0.5) / f32(SUBSURFACE_TAPS);
        let turn = 2.0 * PI * golden_fraction(tap);
        let aside = 0.3 * (cos(turn) * side + sin(turn) * cross(towards, side));
        sum += light_at(index, position + depth * (2.0 * share * towards + aside)).irradiance;
    }
    return sum / f32(SUBSURFACE_TAPS);
}

@fragment
fn shade_solid(surface: SolidSurface) -> @location(0) vec4f {
    return shaded(surface);
}

fn shaded(surface: SolidSurface) -> vec4f {
    let texel = texel_at(surface.uv, surface.finish.z);
    let paint = texel.rgb / max(texel.a, 1e-3);
    let to_eye = -direction_from_eye(surface.position);
    var face = direction_or(cross(direction_or(dpdx(surface.position), vec3f()), dpdy(surface.position)), to_eye);
    face *= select(1.0, -1.0, dot(face, to_eye) < 0.0);
    var normal = direction_or(surface.normal, face);
    normal *= select(1.0, -1.0, dot(normal, face) < 0.0);

    var radiance = paint * surface.emission * smoothstep(0.0, 1.0, surface.skin.w);
    if IS_LIT {
        let roughness = surface.finish.x;
        let metallic = surface.finish.y;
        let albedo = paint * surface.color.rgb;
        let matte = albedo * (1.0 - metallic);
        // The roughest surface is wholly matte.
        let gloss = mix(vec3f(0.04 * saturate(5.0 - 5.0 * roughness)), albedo, metallic);
        let facing = saturate(dot(normal, to_eye));
        let sharpness = 1.0 - roughness;
        // A cosine lobe keeps two thirds of the sky's first band, and a quarter of its second.
        let lobe = vec2f(2.0 / 3.0, 0.25);
        let mirrored = reflect(-to_eye, normal);
        let reflected = fresnel(gloss, mix(1.0, facing, sharpness));
        let coat = surface.skin.x;
        let filmed = coat * fresnel(vec3f(COAT_GLOSS), facing).x;
        let openness = surface.skin.z;
        // What a layer reflects does not reach the one below.
        let diffuse = matte * (1.0 - reflected);
        let from_sky = diffuse * sky_radiance(normal, lobe) + reflected * sky_radiance(mirrored, mix(lobe, vec2f(1.0), sharpness));
        radiance += openness * mix(from_sky, mirrored_sky(mirrored), filmed);

        // Lifted, or it would shadow itself.
        let pixel = pixel_at(surface.position);
        let position = surface.position + 1.5 * pixel * face;
        let depth = surface.skin.y;
        let buried = SUBSURFACE_SHARE * saturate(depth / pixel);
        // Light that has been inside is deeper in colour.
        let deep = diffuse * sqrt(albedo / max(largest(albedo), 1e-6));
        for (var index = 0u; index < light_count(); index++) {
            let incident = light_at(index, position);
            let cosine = dot(normal, incident.direction);
            var light = vec3f();
            if cosine > 0.0 && largest(incident.irradiance) > 0.0 {
                let halfway = direction_or(incident.direction + to_eye, normal);
                let to_half = saturate(dot(normal, halfway));
                let shine = fresnel(gloss, dot(halfway, to_eye)) * highlight(roughness, to_half, cosine, facing);
                let wet = coat * fresnel(vec3f(COAT_GLOSS), dot(halfway, to_eye)) * highlight(COAT_ROUGHNESS, to_half, cosine, facing);
                light = ((diffuse * (1.0 - buried) * sqrt(openness) / PI + shine) * (1.0 - filmed) + wet) * cosine * incident.irradiance;
            }
            if buried > 0.0 {
                // It wraps round and leans ahead. Over 1.5, its mean is that of the clamped cosine.
                let wrapped = 0.25 * (1.0 + cosine) + 0.125 * (1.0 - dot(to_eye, incident.direction));
                let inside = light_within(index, position, incident.direction, depth);
                light += deep * (buried * (1.0 - filmed) * sqrt(openness) * wrapped / (1.5 * PI)) * inside;
            }
            if largest(light) > 0.0 {
                radiance += light * let_through(position, incident);
            }
        }
    }
    return vec4f(min(radiance * view.exposure, vec3f(6e4)), 1.0);
}
