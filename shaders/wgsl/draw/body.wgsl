// Shades a character's skin as any other solid.

#import draw/body_look
#import draw/solid

@fragment
fn shade_body(pixel: BodyPixel) -> @location(0) vec4f {
    let look = body_look(pixel);
    let color = vec4f(max(finite_or_zero(look.color), vec3f()), 1.0);
    let emission = max(finite_or_zero(look.emission), vec3f());
    let gloss = saturate(finite_or_zero(vec3f(look.roughness, look.metallic, look.coat)));
    let layers = vec4f(gloss.z, max(finite_or_zero(vec3f(look.subsurface)).x, 0.0), PLAIN_SKIN.zw);
    return shaded(SolidSurface(pixel.clip, pixel.position, pixel.normal, pixel.uv, color, emission, vec3f(gloss.xy, 0.0), 0u, layers, pixel.travel));
}
