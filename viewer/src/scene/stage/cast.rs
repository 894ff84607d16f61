//! The `effect` node: instances of the file's effect, and what happens to them.

use glam::{Mat4, UVec3, Vec3};
use usva_runtime::document::{Node, Value};
use usva_runtime::{Effect, Param, Resolver};

use super::replay::Replay;
use super::timeline::{Keyed, Placement, Track, read_step, seconds_at};
use super::values;

/// As many as the runtime takes.
const MAX_INSTANCES: u32 = 1 << 14;

/// One instance, or a grid of them.
pub struct Role {
    placement: Placement,
    /// Where it says, it wins over `placement`.
    pub(super) replay: Option<Replay>,
    /// Of each copy, in the world.
    pub offsets: Vec<Vec3>,
    /// The first copy's; the others count on from it.
    pub seed: u32,
    /// The step at which it appears, and the last in which it emits.
    pub start: u64,
    pub stop: Option<u64>,
    /// With a track for each component.
    params: Vec<(Param, Vec<Track>)>,
    pub cues: Vec<Cue>,
}

/// An event for the step after `step`.
pub struct Cue {
    pub step: u64,
    pub event: String,
    fields: Vec<(String, Vec<f32>)>,
}

impl Default for Role {
    fn default() -> Self {
        Self {
            placement: Placement::default(),
            replay: None,
            offsets: vec![Vec3::ZERO],
            seed: 0,
            start: 0,
            stop: None,
            params: Vec::new(),
            cues: Vec::new(),
        }
    }
}

impl Role {
    /// The stage has `earlier` instances already.
    pub fn read(node: Node, earlier: u32) -> Self {
        let fixed = ["seed", "start", "stop", "grid", "spacing"];
        let moving = ["position", "rotation", "scale"];
        let keyed = Keyed::among(node, &["set", "send", "replay"], 0, &fixed, &moving);
        let [start, stop] = ["start", "stop"].map(|name| node.property(name).and_then(read_step));
        if let Some(value) = node.property("stop").filter(|_| stop.is_some() && stop < start) {
            value.fail("the effect stops before it starts", "Both are times on the stage.");
        }
        let seed = node.property("seed").and_then(|seed| seed.count(0..=1_000_000_000));
        Self {
            placement: Placement::read(&keyed, "scale"),
            offsets: read_grid(node, MAX_INSTANCES.saturating_sub(earlier)),
            seed: seed.unwrap_or(earlier),
            start: start.unwrap_or(0),
            stop,
            ..Self::default()
        }
    }

    /// Reads the lines that name the effect's parameters and events.
    pub fn read_script(&mut self, node: Node, effect: &Effect, resolver: &dyn Resolver) {
        for line in node.children() {
            match line.name() {
                "set" => self.read_params(line, effect),
                "send" => self.cues.extend(Cue::read(line, effect, self.start)),
                "replay" => {
                    let replay = Replay::read(line, effect, seconds_at(self.start), resolver);
                    replay.into_iter().for_each(|replay| self.follow(replay, effect));
                }
                _ => {}
            }
        }
    }

    /// Of the middle of its copies.
    pub fn position(&self, time: f32) -> Vec3 {
        let logged = self.replay.as_ref().and_then(|replay| replay.position(time));
        logged.unwrap_or_else(|| self.placement.position.at(time))
    }

    pub fn has_jumped(&self, time: f32) -> bool {
        self.replay.as_ref().is_some_and(|replay| replay.has_jumped(time))
    }

    /// Of each copy.
    pub fn transforms(&self, time: f32) -> impl Iterator<Item = Mat4> {
        let logged = self.replay.as_ref().and_then(|replay| replay.rotation(time));
        let rotation = logged.unwrap_or_else(|| self.placement.rotation(time));
        let shared = Mat4::from_scale_rotation_translation(
            self.placement.size.at(time),
            rotation,
            self.position(time),
        );
        self.offsets.iter().map(move |offset| Mat4::from_translation(*offset) * shared)
    }

    pub fn params(&self, time: f32) -> impl Iterator<Item = (&str, Vec<f32>)> {
        self.params.iter().map(move |(param, tracks)| {
            let value = |track: &Track| match param.is_whole() {
                true => track.held_at(time).x,
                false => track.at(time).x.clamp(param.min, param.max),
            };
            (param.name.as_str(), tracks.iter().map(value).collect())
        })
    }

    /// The last step at which it starts, moves or is sent an event.
    pub fn last_change(&self) -> u64 {
        let moves = self.placement.key_times().map(super::timeline::nearest_step);
        self.cues.iter().map(|cue| cue.step).chain(moves).fold(self.start, u64::max)
    }

    fn follow(&mut self, replay: Replay, effect: &Effect) {
        let driven = effect.params().iter().filter_map(|it| Some((it.clone(), replay.param(it)?)));
        self.params.extend(driven);
        self.replay = Some(replay);
    }

    fn read_params(&mut self, node: Node, effect: &Effect) {
        let names: Vec<_> = effect.params().iter().map(|param| param.name.as_str()).collect();
        let keyed = Keyed::read(node, 0, &[], &names);
        for param in effect.params() {
            let read = |value: Value, component: usize| {
                let numbers =
                    read_value(value, param.default.len(), param.table.as_deref(), effect)?;
                let refuse = |error: usva_runtime::Error| {
                    value.fail(error.to_string(), "Change the value, or the `param`.");
                };
                effect.check_param(&param.name, &numbers).map_err(refuse).ok()?;
                Some(Vec3::splat(numbers[component]))
            };
            let tracks = (0..param.default.len())
                .map(|component| keyed.track(&param.name, |value| read(value, component)));
            self.params.extend(tracks.collect::<Option<_>>().map(|it| (param.clone(), it)));
        }
    }
}

impl Cue {
    /// For the copy at `offset`.
    pub fn fields(&self, offset: Vec3) -> Vec<(&str, Vec<f32>)> {
        let fields = self.fields.iter().map(|(name, numbers)| match name.as_str() {
            "P" => ("P", (Vec3::from_slice(numbers) + offset).to_array().into()),
            other => (other, numbers.clone()),
        });
        fields.collect()
    }

    fn read(node: Node, effect: &Effect, start: u64) -> Option<Self> {
        const EXAMPLE: &str = "send \"impact\" at=1.5 P=\"0, 1, 0\"";
        let events: Vec<_> = effect.events().collect();
        let choices: Vec<_> = events.iter().map(|event| (event.0, event)).collect();
        let (event, known) = node.subject(EXAMPLE)?.choice("event", &choices)?;
        node.allow(1, &known.iter().map(|field| field.0).chain(["at"]).collect::<Vec<_>>());
        let fields = known.iter().filter_map(|(name, width)| {
            Some((
                name.to_string(),
                read_value(node.property(name)?, *width, effect.field_table(event, name), effect)?,
            ))
        });
        let (fields, time) = (fields.collect(), node.require("at", EXAMPLE)?);
        let step = read_step(time)?;
        if step < start {
            time.fail("the effect has not started by then", "Both are times on the stage.");
        }
        Some(Self { step, event: event.to_string(), fields })
    }
}

/// So many numbers, or with a `table`, one of its rows by name or number.
fn read_value(
    value: Value,
    width: usize,
    table: Option<&str>,
    effect: &Effect,
) -> Option<Vec<f32>> {
    let Some(table) = table else { return value.numbers(width) };
    let rows: Vec<_> = effect.rows(table).zip(0..).collect();
    let row = match value.is_one_number() {
        true => value.count(0..=rows.last()?.1),
        false => value.choice(&format!("row of `{table}` named"), &rows),
    };
    Some(vec![row? as f32])
}

/// The offsets of at most `room` copies, around zero.
fn read_grid(node: Node, room: u32) -> Vec<Vec3> {
    let counts = node.property("grid").and_then(|value| {
        let counts = value.vector().filter(|it| *it == it.round() && it.min_element() >= 1.0);
        counts.or_else(|| {
            value.fail("`grid` must be whole numbers from 1", "For example: \"40, 1, 25\"");
            None
        })
    });
    let counts = counts.unwrap_or(Vec3::ONE);
    if counts.element_product() > room as f32 {
        let cause = format!("a stage has at most {MAX_INSTANCES} instances");
        node.fail(cause, "Use a smaller `grid`. One number there counts along all three axes.");
        return vec![Vec3::ZERO];
    }
    let spacing = node.property("spacing").and_then(values::size).unwrap_or(Vec3::ONE);
    let UVec3 { x, y, z } = counts.as_uvec3();
    let cell = |index: u32| UVec3::new(index % x, index / x % y, index / (x * y)).as_vec3();
    (0..x * y * z).map(|index| (cell(index) - 0.5 * (counts - 1.0)) * spacing).collect()
}
