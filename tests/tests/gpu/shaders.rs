//! Needs no GPU.

use std::collections::BTreeSet;
use std::path::Path;

use naga::back::{hlsl, msl, spv};
use usva_ingest::vdb;
use usva_runtime::Effect;
use usva_shaders::{Composer, module_names};

/// What the samples may not use.
const EVERY_PART: &str = r#"usva 1
    event e
    volume cache { from a.vdb }
    table t from=t.csv
    points q { emit rate="table.t(0).rate"; update { collide-depth } }
    surface v
    volume v voxel=1 { advect "air_velocity(voxel.P) + volume.v.gradient(voxel.P)" }
    points p { emit from=e rate=1; update { collide-world; snap-to-field world }; stage s { set v="points.p(0).v" } }"#;

fn every_part() -> Effect {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("every-part");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("t.csv"), "rate\n1").unwrap();
    std::fs::write(folder.join("effect.kdl"), EVERY_PART).unwrap();
    let mut fog = vdb::Fog::new([0.0; 3], 1.0, &Default::default());
    fog.set([0; 3], 1.0, None, None);
    fog.write(&folder.join("a.vdb"), vdb::Packing::Zip).unwrap();
    Effect::open(&folder.join("effect.kdl")).unwrap_or_else(|error| panic!("{error}"))
}

/// Composes each module that can stand alone. The rest must be part of one that does.
fn every_shader() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (mut composer, mut hosts) = (Composer::new(), Vec::new());
    for folder in ["viewer/src/renderer", "hosts/wgpu/src"] {
        let files = std::fs::read_dir(root.join(folder)).unwrap().map(|file| file.unwrap().path());
        for file in
            files.filter(|file| file.extension().is_some_and(|extension| extension == "wgsl"))
        {
            let name = file.file_stem().unwrap().to_str().unwrap().to_owned();
            composer = composer.with(&name, std::fs::read_to_string(&file).unwrap());
            hosts.push(name);
        }
    }
    let needs_importer = |name: &str| {
        ["bricks/cursor", "grids/program", "rasterizer/segments", "voxelizer/program"]
            .contains(&name)
            || ["claim", "push", "update", "voxel"].iter().any(|it| name == format!("grids/{it}"))
            || (name.starts_with("effect/") && name != "effect/plan")
    };
    let names = hosts
        .iter()
        .map(String::as_str)
        .chain(module_names().collect::<Vec<_>>())
        .filter(|name| !needs_importer(name));
    let compose = |name: &str| {
        composer.compose(name).unwrap_or_else(|error| panic!("{error}")).source().to_owned()
    };
    let mut shaders: Vec<_> = names.map(|name| (name.to_owned(), compose(name))).collect();
    let folders = std::fs::read_dir(root.join("samples")).unwrap().map(|it| it.unwrap().path());
    for folder in folders.filter(|folder| !folder.ends_with("assets")) {
        let scene = folder.join("scene.kdl");
        let effect = Effect::open(&scene).unwrap_or_else(|error| panic!("{error}"));
        shaders.extend(effect.shaders().map(|wgsl| (scene.display().to_string(), wgsl.to_owned())));
    }
    shaders.extend(every_part().shaders().map(|wgsl| ("EVERY_PART".to_owned(), wgsl.to_owned())));
    for name in module_names().filter(|name| needs_importer(name)) {
        let text = std::fs::read_to_string(root.join(format!("shaders/wgsl/{name}.wgsl"))).unwrap();
        let heading = text.lines().next().unwrap();
        assert!(shaders.iter().any(|(_, wgsl)| wgsl.contains(heading)), "nothing imports {name}");
    }
    shaders
}

/// A function that points into a vector or a matrix at a variable index, and stores there.
fn variable_component_store(
    module: &naga::Module,
    info: &naga::valid::ModuleInfo,
) -> Option<String> {
    use naga::{Expression, Statement, TypeInner};
    fn stores(block: &naga::Block) -> Vec<naga::Handle<Expression>> {
        let inside = |statement: &Statement| match statement {
            Statement::Store { pointer, .. } => vec![*pointer],
            Statement::Block(body) => stores(body),
            Statement::If { accept: a, reject: b, .. }
            | Statement::Loop { body: a, continuing: b, .. } => [stores(a), stores(b)].concat(),
            Statement::Switch { cases, .. } => {
                cases.iter().flat_map(|case| stores(&case.body)).collect()
            }
            _ => Vec::new(),
        };
        block.iter().flat_map(inside).collect()
    }
    let plain = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module
        .entry_points
        .iter()
        .enumerate()
        .map(|(at, it)| (&it.function, info.get_entry_point(at)));
    plain.chain(entries).find_map(|(function, info)| {
        let is_refused = |pointer| match function.expressions[pointer] {
            Expression::Access { base, .. } => match *info[base].ty.inner_with(&module.types) {
                TypeInner::Pointer { space: naga::AddressSpace::Storage { .. }, .. } => false,
                TypeInner::Pointer { base, .. } => matches!(
                    module.types[base].inner,
                    TypeInner::Vector { .. } | TypeInner::Matrix { .. }
                ),
                _ => true,
            },
            _ => false,
        };
        function.name.clone().filter(|_| stores(&function.body).into_iter().any(is_refused))
    })
}

#[test]
fn every_shader_validates_and_translates_to_spirv_msl_and_hlsl() {
    let mut entry_points = BTreeSet::new();
    for (name, wgsl) in every_shader() {
        let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
        let info = validator.validate(&module).unwrap_or_else(|error| panic!("{name}: {error:?}"));

        spv::write_vec(&module, &info, &Default::default(), None)
            .unwrap_or_else(|error| panic!("{name}: {error}"));

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(
            metal.entry_point_names.iter().all(Result::is_ok),
            "{name}: {:?}",
            metal.entry_point_names
        );

        let mut text = String::new();
        let written = hlsl::Writer::new(&mut text, &Default::default(), &Default::default())
            .write(&module, &info, None);
        let direct3d = written.unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(
            direct3d.entry_point_names.iter().all(Result::is_ok),
            "{name}: {:?}",
            direct3d.entry_point_names
        );

        let stores_matrix = text.lines().any(|line| line.trim_start().starts_with("SetMat"));
        assert!(
            !stores_matrix,
            "{name}: naga's HLSL loses a store to a struct's matrix of two rows"
        );
        assert_eq!(variable_component_store(&module, &info), None, "{name}: FXC refuses this");

        entry_points.extend(module.entry_points.into_iter().map(|entry| entry.name));
    }
    for expected in [
        "scatter_wide",
        "march_pixels",
        "step_points",
        "evaluate_media",
        "light_froxels",
        "tone_map",
    ] {
        assert!(entry_points.contains(expected), "{expected} was not checked");
    }
}
