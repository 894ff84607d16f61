// Shades sprites, ribbons and lines over a picture that already has its fog.

#import draw/element
#import draw/fade
#import draw/fog
#import draw/texture
#import fog/veil

// In view space.
struct Sheet {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // The offset from the middle, its length at the rim, and the texture's u. Dividing in each pixel
    // keeps a quad that tapers from showing its diagonal.
    @location(1) place: vec4f,
    @location(2) color: vec4f,
    // With the feather.
    @location(3) emission: vec4f,
    // Softness, translucency and the flipbook's frame.
    @location(4) finish: vec3f,
    @location(5) normal: vec3f,
    // Where the normal leans to, if it is shaded as if round. As long as the offset.
    @location(6) bulge: vec3f,
    // The lights' irradiance with and without the fog's shadow. A march in every pixel of every
    // layer would cost too much, so their ratio stands in for it.
    @location(7) fogged_light: vec3f,
    @location(8) clear_light: vec3f,
    // The ways of a six-way texture's u and v.
    @location(9) right: vec3f,
    @location(10) top: vec3f,
}

fn new_sheet(element: DrawnElement, look: PointLook, position: vec3f) -> Sheet {
    var sheet = Sheet();
    sheet.clip = select(OUT_OF_SIGHT, in_clip(position), element.exists);
    sheet.position = position;
    sheet.color = unpack_halves(look.color);
    sheet.emission = unpack_halves(look.emission);
    sheet.finish = finish_of(look);
    if IS_LIT && element.exists {
        for (var index = 0u; index < light_count(); index++) {
            let incident = light_at(index, position);
            if largest(incident.irradiance) > 0.0 {
                sheet.fogged_light += incident.irradiance * let_through(position, incident);
                sheet.clear_light += incident.irradiance;
            }
        }
    }
    return sheet;
}

// A translucent sheet takes light evenly from all sides: a quarter, as a matte ball does on average.
fn light_on(sheet: Sheet) -> vec3f {
    let bulge = sheet.bulge / sheet.place.z;
    let normal = direction_or(bulge + sheet.normal * sqrt(saturate(1.0 - dot(bulge, bulge))), sheet.normal);
    let translucency = sheet.finish.y;
    var direct = vec3f();
    for (var index = 0u; index < light_count(); index++) {
        let incident = light_at(index, sheet.position);
        // It stands for something as deep as it is soft, so a light inside it makes no hot spot.
        direct += softened(incident, sheet.finish.x) * mix(saturate(dot(normal, incident.direction)), 0.25, translucency);
    }
    return direct * left_by_fog(sheet) / PI + sky_radiance(normal, vec2f(2.0 / 3.0, 0.25) * (1.0 - translucency));
}

fn left_by_fog(sheet: Sheet) -> vec3f {
    return saturate((sheet.fogged_light + 1e-12) / (sheet.clear_light + 1e-12));
}

// The maps hold π times the radiance under a unit of light from the right, the top and behind, and from their opposites.
fn six_way_light(sheet: Sheet, positive: vec3f, negative: vec3f) -> vec3f {
    let sides = mat3x3f(sheet.right, sheet.top, -sheet.normal);
    var direct = vec3f();
    for (var index = 0u; index < light_count(); index++) {
        let incident = light_at(index, sheet.position);
        let way = incident.direction * sides;
        direct += softened(incident, sheet.finish.x) * dot(way * way, select(negative, positive, way > vec3f()));
    }
    // Each side's squared cosine covers a sixth of the sky, and blurs its bands by this much.
    const BANDS = vec2f(0.75, 0.4);
    var ambient = vec3f();
    for (var axis = 0; axis < 3; axis++) {
        ambient += positive[axis] * sky_radiance(sides[axis], BANDS) + negative[axis] * sky_radiance(-sides[axis], BANDS);
    }
    return direct * left_by_fog(sheet) / PI + ambient * (4.0 / 6.0);
}

@fragment
fn shade_sheet(sheet: Sheet) -> @location(0) vec4f {
    let place = sheet.place.xy / sheet.place.z;
    let uv = vec2f(sheet.place.w, 0.5 + 0.5 * place.y);
    var texel = texel_at(uv, sheet.finish.z);
    var negative = vec4f();
    if IS_SIX_WAY {
        negative = texel_of_map(1u, uv, sheet.finish.z);
    }
    let pixel = length(vec4f(dpdx(place), dpdy(place)));
    if !HAS_TEXTURE {
        texel *= fade_to_rim(place, pixel, sheet.emission.w);
    }
    let screen = (sheet.clip.xy - eye.corner) / eye.pixels;
    let ray = camera_ray(screen);
    let distance = dot(sheet.position - ray.origin, ray.direction);
    let limit = distance_to_scene(screen, ray);
    let fade = sheet.color.a * fade_in_depth(distance, limit, sheet.finish.x);
    if max(texel.a, negative.a) * fade <= 0.0 {
        discard;
    }

    var radiance = sheet.emission.rgb * select(texel.rgb, negative.aaa, IS_SIX_WAY);
    if IS_LIT && IS_SIX_WAY {
        radiance += sheet.color.rgb * six_way_light(sheet, texel.rgb, negative.rgb);
    } else if IS_LIT {
        radiance += sheet.color.rgb * texel.rgb * light_on(sheet);
    }
    // What it covers of the picture includes the fog in front of it, which it must give back.
    let fog = fog_in_front(screen, ray, distance, limit);
    let cover = select(texel.a * fade, 0.0, IS_ADDITIVE);
    return vec4f(min(fade * radiance * view.exposure * fog.transmittance + cover * fog.light, vec3f(6e4)), cover);
}
