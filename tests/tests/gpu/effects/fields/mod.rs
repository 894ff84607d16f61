//! Distance fields against closed forms.

mod collision;
mod reading;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use glam::{IVec3, Vec3};
use usva_ingest::{DistanceField, vdb};
use usva_runtime::document::Document;
use usva_runtime::{Effect, Folder, Problems};

const CUBE: &str =
    "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1
f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 3 4 8 7\nf 2 3 7 6\nf 1 5 8 4\n";
const SHEET: &str = "v 0 -1 -1\nv 0 1 -1\nv 0 1 1\nv 0 -1 1\nf 1 2 3 4\n";

static FILES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fields");
    std::fs::create_dir_all(&folder).unwrap();
    for (name, text) in [("cube.obj", CUBE), ("sheet.obj", SHEET), ("dots.csv", "x,y,z\n0,0,0\n")] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    write_unit_ball(&folder.join("ball.vdb"));
    folder
});

/// A level set, whose band is three voxels deep.
fn write_unit_ball(path: &Path) {
    let mut fog = vdb::Fog::new([0.0; 3], 0.1, &Default::default());
    for cell in cells(32).map(|cell| cell - 16) {
        let distance = 0.1 * (cell.as_vec3() + 0.5).length() - 1.0;
        fog.set(cell.into(), distance.clamp(-0.3, 0.3), None, None);
    }
    fog.write(path, vdb::Packing::Zip).unwrap();
    // Only fog can be written, so its class is struck out.
    let mut bytes = std::fs::read(path).unwrap();
    let class = bytes.windows(10).position(|it| it == b"fog volume").unwrap();
    bytes[class..class + 10].fill(b'-');
    std::fs::write(path, bytes).unwrap();
}

fn cells(side: i32) -> impl Iterator<Item = IVec3> {
    (0..side.pow(3)).map(move |at| IVec3::new(at % side, at / side % side, at / side / side))
}

/// From -1.5 to 1.5 along each axis.
fn sampled(distance: impl Fn(Vec3) -> f32) -> DistanceField {
    let values = cells(61).map(|cell| distance(0.05 * cell.as_vec3() - 1.5));
    DistanceField::new([-1.5; 3], 0.05, [61; 3], values.collect()).unwrap()
}

fn compile(text: &str) -> Result<Effect, Problems> {
    Effect::new(&Document::parse("test.kdl", &format!("usva 1\n{text}"))?, &Folder(FILES.clone()))
}

fn effect(text: &str) -> Effect {
    compile(text).unwrap_or_else(|problems| panic!("{problems}"))
}

#[test]
fn faults_name_their_cause() {
    let ball = "field rock { sphere radius=1 }";
    let reading = |value: &str| format!("{ball}; points p {{ emit rate=\"{value}\" }}");
    for (text, words) in [
        (reading("field.rok(up)"), "Did you mean `rock`?"),
        (reading("field.rock.snp(up).x"), "Did you mean `snap`?"),
        (reading("field.rock.trace(up, up).distance"), "takes (origin, direction, most)"),
        (reading("field.rock.collide(0.0, 0.0, 0.0)"), "nothing collides here"),
        (
            "points p { emit rate=1; update { collide-field wrold } }".into(),
            "Did you mean `world`?",
        ),
        ("field f { from dots.csv }".into(), "has no triangles"),
        ("field f voxel=0.0001 { from cube.obj }".into(), "Raise `voxel`"),
        ("field f { from ball.vdb grid=skin }".into(), "skin"),
        ("field f { capsules p }; points p { emit rate=1 }".into(), "capacity=256 or less"),
        ("field f { capsule end=1 }".into(), "needs `radius`"),
        ("field f".into(), "is empty"),
        ("field world { sphere radius=1 }".into(), "is the host's"),
        (reading("field.rock(up)").replace("=1", "=\"field.rock(up)\""), "placed by a field"),
        (reading("field.rock(up)").replace("=1", "=p.age"), "cannot read a point's"),
    ] {
        let problems = compile(&text).unwrap_err();
        assert!(problems.list().len() == 1 && problems.to_string().contains(words), "{problems}");
    }
    assert!(effect(ball).warnings()[0].to_string().contains("never used"));
}
