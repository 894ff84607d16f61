//! What an effect draws, on the stage.

use super::Folder;

/// Seen from 10 m above, so that a pixel of a 32x32 picture is a quarter of a metre.
const CAMERA: &str = r#"camera position="0, 10, 0" target=0 fov=43.6"#;

fn scene(drawing: &str, stage: &str) -> Folder {
    let text =
        format!("usva 1\npoints p {{ emit burst=1 }}\n{drawing}\nstage {{ {CAMERA}; {stage} }}");
    Folder::with(&[("scene.kdl", &text)])
}

#[test]
fn a_blended_sprite_hides_the_backdrop_and_an_additive_one_does_not() {
    for (blend, expected) in [("alpha", 0..3), ("additive", 200..256)] {
        let sprite = format!("sprites p radius=2 feather=0 color=0 blend={blend}");
        let folder = scene(&sprite, "backdrop 2; sky 1");
        let said = folder.usva("render scene.kdl -o out.png --size 32x32", 0);
        assert!(!said.contains("blank"), "{said}");
        let file = std::io::BufReader::new(std::fs::File::open(folder.path("out.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut texels = vec![0; reader.output_buffer_size().unwrap()];
        let channels = reader.next_frame(&mut texels).unwrap().color_type.samples();
        let middle = u32::from(texels[channels * (16 * 32 + 16)]);
        assert!(texels[0] > 200 && expected.contains(&middle), "{blend}: {middle}");
    }
}

#[test]
fn a_mesh_has_depth_with_or_without_a_ground_to_shadow() {
    let cube = r#"meshes p mesh=cube size=0.5 position="0, 2, 0" color=0.5 roughness=1"#;
    for (ground, lit) in [("ground color=0.8 mottle=0", 0.8), ("", 0.0)] {
        let folder = scene(cube, &format!("sun direction=\"1, -1, 0\" intensity=4.443; {ground}"));
        folder.usva("render scene.kdl -o out.exr --size 32x32 --quality low", 0);
        let picture = folder.exr("out.exr");
        let [left, top, right] = [8, 16, 24].map(|column| picture[16 * 32 + column]);
        assert!((top[0] - 0.5).abs() < 0.01 && (top[4] - 7.5).abs() < 0.01, "{top:?}");
        assert!((left[0] - lit).abs() < 0.01 && right[0] == 0.0, "{left:?} {right:?}");
    }
}
