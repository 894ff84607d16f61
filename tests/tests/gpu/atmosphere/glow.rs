//! The light close to a bulb, which each ray gathers for itself.

use usva_fog::Slices;

use super::*;

fn bulb(position: Vec3) -> Lighting {
    Lighting::new(vec![Light::point(position, Vec3::ONE)], Sky::default())
}

fn haze() -> Atmosphere {
    let mut air = air(8.0);
    air.density = 0.2;
    air
}

#[test]
fn a_bulb_keeps_its_brightness_as_it_crosses_pixels_and_froxels() {
    let (mut set, air) = (Set::new(settings()), haze());
    let means: Vec<_> = (0..8)
        .map(|step| {
            let lighting = bulb(step as f32 * vec3(0.015, 0.01, 0.0));
            let mut moved = frame(&lighting, &air);
            moved.is_cut = true;
            set.draw(&moved).mean().x
        })
        .collect();
    means.iter().for_each(|mean| assert_close(*mean, means[0], 0.005));
}

#[test]
fn a_bulb_in_both_kinds_of_fog_is_counted_once_in_the_picture_and_by_depth() {
    let corners = (vec3(-0.8, -0.6, -0.8), vec3(0.8, 0.6, 0.8));
    let mut settings = settings();
    settings.slices = Some(Slices::new([SIDE, SIDE, 3], 2.0, 8.0));
    let (mut set, lighting, mut air) = (Set::new(settings), bulb(0.1 * Vec3::X), air(5.2));
    air.shapes.push(cuboid(corners));
    let whole = set.settle(&frame(&lighting, &air));

    air.shapes[0].density = 0.5;
    set.fill_bricks(corners);
    set.volumes[0].0.scattering *= 0.5;
    set.volumes[0].0.absorption *= 0.5;
    let halves = set.settle(&frame(&lighting, &air));
    let slices = Image::download(&set.studio.gpu, set.view.slices().unwrap()[0]);
    // The middle slice passes through the bulb.
    let (depth, mut walled) = (set.depth(|_, _| 4.0), frame(&lighting, &air));
    walled.depth = Some(&depth);
    let in_front = set.settle(&walled);

    let slice = |index| Image(slices.0.chunks(whole.0.len()).nth(index).unwrap().to_vec());
    let errors = [halves.error(&whole), slice(1).error(&in_front), slice(2).error(&halves)];
    println!("bulb in both kinds of fog: {errors:?}");
    assert!(errors.iter().all(|error| *error < 0.03), "{errors:?}");
    assert!(slice(0).mean() == Vec3::ZERO && in_front.error(&halves) > 0.1);
}
