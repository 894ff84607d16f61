//! Points on a character: `bind` on a `from` line, and the lines `scatter` and `grow`.

use std::error::Error;
use std::sync::Arc;

use usva_ingest::{Anchors, BindBy, Bound, Character, Growth, Pack};

use super::character::{Cast, find_clip};
use crate::assets::{Assets, settings};
use crate::document::{Node, Value};
use crate::problem::Problem;

/// On a `from` line.
pub(super) const BIND_SETTINGS: [&str; 6] =
    ["bind", "bind-by", "bind-clip", "bind-time", "snap", "stretch"];

const GROW_SETTINGS: [&str; 6] = ["spacing", "length", "step", "twist", "depth", "part"];

#[derive(Debug, Clone)]
pub(crate) struct Binding {
    pub character: usize,
    pub anchors: Arc<Anchors>,
    /// What fitting the character does to the file's lengths.
    pub scale: f32,
    /// How well a file's points fit.
    pub report: Option<String>,
    pub warning: Option<Problem>,
}

impl Binding {
    /// Binds the points of a `from` line, if it asks for that.
    pub(super) fn of_file(line: Node, pack: &Pack, cast: &Cast, assets: &Assets) -> Option<Self> {
        let Some(name) = line.property("bind") else {
            for value in BIND_SETTINGS.into_iter().filter_map(|name| line.property(name)) {
                value.fail("the points are not bound", "Add bind=\"CHARACTER\", or remove this.");
            }
            return None;
        };
        let character = cast.named_by(name)?;
        let model = &cast.list[character].model;
        if pack.frame_count() > 1 {
            name.fail("a sequence cannot be bound", "Choose one of its frames, as with frame=0.");
            return None;
        }
        let ways =
            [("position", BindBy::Position), ("rest", BindBy::Rest), ("weights", BindBy::Weights)];
        let flag = |name| line.property(name).and_then(Value::flag).unwrap_or(false);
        let mut how = usva_ingest::Binding::default();
        how.by = line.property("bind-by").and_then(|value| value.choice("way to bind", &ways));
        (how.snap, how.stretch) = (flag("snap"), flag("stretch"));
        if let Some(time) =
            line.property("bind-time").filter(|_| line.property("bind-clip").is_none())
        {
            time.fail("this is a time in no clip", "Add `bind-clip`.");
        }
        let time = line.property("bind-time").and_then(|value| value.number(0.0..=f32::MAX));
        let clip = line.property("bind-clip").and_then(|value| find_clip(value, model));
        how.pose = clip.map(|clip| (clip, time.unwrap_or(0.0)));

        let shaping = [&["up", "scale", "resample", "scatter", "frame"][..], &BIND_SETTINGS];
        let (file, own) =
            (line.arguments().next()?.file_name()?, settings(line, &shaping.concat()));
        let (mut report, mut warning) = (None, None);
        let anchors =
            assets.baked(&format!("bind {file}{own} on {}", cast.list[character].recipe), |_| {
                let bound = model.bind(pack, &how)?;
                (report, warning) = (Some(bound.report), bound.warning);
                Ok(bound.anchors)
            });
        let anchors = accepted(line, anchors.and_then(|it| fitting(it, pack, model)))?;
        let cause = format!("the points do not fit `{}`", cast.list[character].name);
        Some(Self {
            character,
            anchors: anchors.into(),
            scale: if how.stretch { 1.0 } else { model.fitting().x_axis.length() },
            report,
            warning: warning.map(|remedy| name.span().problem(cause, remedy)),
        })
    }

    /// The points that a `scatter` or a `grow` line makes.
    pub(super) fn make(line: Node, cast: &Cast, assets: &Assets) -> Option<(Pack, Self)> {
        let character = cast.named_by(line.subject(&format!("{} \"hero\"", line.name()))?)?;
        let model = &cast.list[character].model;
        let part = line.property("part").and_then(Value::text);
        let own = settings(line, &[&["count"][..], &GROW_SETTINGS].concat());
        let recipe = format!("{}{own} on {}", line.name(), cast.list[character].recipe);
        let parts = |bound: Bound| (bound.pack, bound.anchors);
        let made = if line.name() == "scatter" {
            line.allow(1, &["count", "part"]);
            let count =
                line.require("count", "scatter \"hero\" count=10000")?.count(1..=4_000_000)?;
            assets.baked(&recipe, |_| Ok(parts(model.scatter(count as usize, part)?)))
        } else {
            line.allow(1, &GROW_SETTINGS);
            let length = |name| line.property(name).and_then(|value| value.number(1e-6..=1e6));
            let amount = |name| line.property(name).and_then(|value| value.number(-1e6..=1e6));
            let mut growth = Growth::default();
            (growth.spacing, growth.length, growth.step) =
                (length("spacing"), length("length"), length("step"));
            growth.twist = amount("twist").unwrap_or(growth.twist);
            growth.depth = amount("depth").unwrap_or(growth.depth);
            growth.part = part.map(str::to_owned);
            assets.baked(&recipe, |_| Ok(parts(model.grow(&growth)?)))
        };
        let (pack, anchors) = accepted(line, made)?;
        let anchors = accepted(line, fitting(anchors, &pack, model))?;
        Some((
            pack,
            Self { character, anchors: anchors.into(), scale: 1.0, report: None, warning: None },
        ))
    }
}

/// Those from a built folder may have been mixed up with another's.
fn fitting(anchors: Anchors, pack: &Pack, model: &Character) -> Result<Anchors, Box<dyn Error>> {
    let (count, is_on_model) = match &anchors {
        Anchors::OnTriangles(all) => {
            (all.len(), all.iter().all(|it| (it.triangle as usize) < model.triangles().len()))
        }
        Anchors::Weighted(all) => {
            let mut bones = all.iter().flat_map(|it| it.bones);
            (all.len(), bones.all(|bone| usize::from(bone) < model.bones().len()))
        }
    };
    let other =
        "The built binding is of other points, or another character. Run `usva build` again.";
    Ok((is_on_model && count == pack.point_count()).then_some(anchors).ok_or(other)?)
}

fn accepted<T>(line: Node, bound: Result<T, Box<dyn Error>>) -> Option<T> {
    bound
        .map_err(|it| line.fail("these points cannot be put on the character", it.to_string()))
        .ok()
}
