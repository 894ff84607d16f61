// Shades meshes, tubes and surfaces. Depth is drawn first, so each pixel is shaded once.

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
    if opacity <= 0.999 * fract(step_offset(vec2u(surface.clip.xy)) + start) {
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

@fragment
fn shade_solid(surface: SolidSurface) -> @location(0) vec4f {
    let texel = texel_at(surface.uv, surface.finish.z);
    let paint = texel.rgb / max(texel.a, 1e-3);
    let to_eye = -direction_from_eye(surface.position);
    var face = direction_or(cross(direction_or(dpdx(surface.position), vec3f()), dpdy(surface.position)), to_eye);
    face *= select(1.0, -1.0, dot(face, to_eye) < 0.0);
    var normal = direction_or(surface.normal, face);
    normal *= select(1.0, -1.0, dot(normal, face) < 0.0);

    var radiance = paint * surface.emission;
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
        radiance += matte * sky_radiance(normal, lobe);
        radiance += fresnel(gloss, mix(1.0, facing, sharpness)) * sky_radiance(reflect(-to_eye, normal), mix(lobe, vec2f(1.0), sharpness));

        // Lifted, or it would shadow itself.
        let position = surface.position + 1.5 * pixel_at(surface.position) * face;
        for (var index = 0u; index < light_count(); index++) {
            let incident = light_at(index, position);
            let cosine = dot(normal, incident.direction);
            if cosine > 0.0 && largest(incident.irradiance) > 0.0 {
                let halfway = direction_or(incident.direction + to_eye, normal);
                let shine = fresnel(gloss, dot(halfway, to_eye)) * highlight(roughness, saturate(dot(normal, halfway)), cosine, facing);
                radiance += (matte / PI + shine) * cosine * incident.irradiance * let_through(position, incident);
            }
        }
    }
    return vec4f(min(radiance * view.exposure, vec3f(6e4)), 1.0);
}
