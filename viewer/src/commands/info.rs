//! `usva info`

use serde_json::{Value, json};
use usva_runtime::Effect;

use super::info_voxels;
use crate::cli::Info;
use crate::scene::{Contents, Input};
use crate::{Result, terminal};

pub fn run(arguments: &Info) -> Result {
    match (Input::open(&arguments.file, &arguments.reading)?.contents, arguments.json) {
        (Contents::Bare(pack), false) => terminal::say(pack.summary()),
        (Contents::Bare(pack), true) => {
            terminal::say(serde_json::to_string_pretty(&pack.summary())?)
        }
        (Contents::Voxels(cache), false) => terminal::say(info_voxels::describe(&cache)?.0),
        (Contents::Voxels(cache), true) => {
            terminal::say(format_args!("{:#}", info_voxels::describe(&cache)?.1))
        }
        (Contents::Scene(effect, _), false) => terminal::say(describe(&effect)),
        (Contents::Scene(effect, _), true) => {
            terminal::say(format_args!("{:#}", describe_as_json(&effect)?))
        }
    }
    Ok(())
}

fn describe(effect: &Effect) -> String {
    let params = effect.params().iter().map(|param| {
        let default: Vec<_> = param.default.iter().map(f32::to_string).collect();
        format!("param \"{}\" = {}  {}", param.name, default.join(", "), param.doc)
            .trim_end()
            .to_owned()
    });
    let points = effect.points().map(|(name, pack)| match pack {
        Some(pack) => format!("\npoints \"{name}\"\n{}", pack.summary()),
        None => format!("\npoints \"{name}\"\nemitted, with no file"),
    });
    params.chain(points).collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The keys of a pack's summary, for the first `points` but with counts over all, and then each in full.
fn describe_as_json(effect: &Effect) -> Result<Value> {
    let packs = || effect.points().filter_map(|(_, pack)| pack);
    let mut report = match packs().next() {
        Some(pack) => serde_json::to_value(pack.summary())?,
        None => json!({ "frames": 0, "attributes": [], "source": null }),
    };
    report["points"] = json!(packs().map(|pack| pack.point_count()).sum::<usize>());
    report["curves"] = json!(packs().map(|pack| pack.curve_count()).sum::<usize>());
    report["warnings"] = json!(packs().flat_map(|pack| pack.warnings()).collect::<Vec<_>>());
    report["systems"] = effect
        .points()
        .map(|(name, pack)| (name, json!(pack.map(|pack| pack.summary()))))
        .collect();
    report["parameters"] = (effect.params().iter())
        .map(|param| json!({ "name": param.name, "default": param.default, "min": param.min, "max": param.max, "doc": param.doc }))
        .collect();
    Ok(report)
}
