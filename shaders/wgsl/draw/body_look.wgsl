// How a body looks at a pixel. The runtime replaces this module with each body's generated shader.

#import draw/body_pixel

fn body_look(pixel: BodyPixel) -> BodyLook {
    return BodyLook(pixel.Cd, vec3f(), 0.5, 0.0, 0.0, 0.0);
}
