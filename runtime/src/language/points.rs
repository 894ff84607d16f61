//! The `points` node: where points come from, and what happens to them.

use std::sync::Arc;

use usva_ingest::Pack;

use super::action::Context;
use super::playback::{Playback, read_file};
use super::stage::Stage;
use super::template::Layers;
use super::{
    Action, Argument, Binding, Cast, Emitter, MAX_EMITTERS, Module, Neighbours, Sources, Type,
    event, identifier,
};
use crate::assets::Assets;
use crate::codegen::Snippet;
use crate::document::{Node, Value};
use crate::problem::{Span, suggest};

/// The name by which points read their own kind.
pub(crate) const OWN_POINTS: &str = "self";
/// The lines that give points a file, or what stands for one.
const SOURCES: [&str; 3] = ["from", "scatter", "grow"];
const DEFAULT_CAPACITY: u32 = 100_000;
/// Their counts and sums fit one binding.
const MAX_POINTS: u32 = 16_000_000;

#[derive(Debug)]
pub(crate) struct System {
    pub name: String,
    pub span: Span,
    pub role: Role,
    pub pack: Option<Pack>,
    pub playback: Option<Playback>,
    pub binding: Option<Binding>,
    /// Whether it names a file that could not be read, so that its attributes are not known.
    pub is_broken: bool,
    pub budget: Budget,
    /// Of its template.
    pub inputs: Vec<Argument>,
    pub declared: Vec<Declared>,
    /// With none, it starts with the points of its file.
    pub emitters: Vec<Emitter>,
    pub spawn: Vec<Action>,
    pub update: Option<Vec<Action>>,
    pub stages: Vec<Stage>,
    pub neighbours: Option<Neighbours>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Points,
    Event { is_reported: bool },
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Budget {
    /// The most points in one instance.
    pub capacity: u32,
    /// The most in all instances, if they are not each to have their capacity.
    pub pool: Option<u32>,
}

/// An attribute that the author adds.
#[derive(Debug)]
pub(crate) struct Declared {
    pub name: String,
    pub ty: Type,
    /// Whether the author wrote the type.
    pub is_typed: bool,
    pub span: Span,
    pub initial: Option<Snippet>,
}

/// The `points`, and then the events.
pub(super) fn read_all(
    sources: &Sources,
    modules: &[Arc<Module>],
    cast: &Cast,
    assets: &Assets,
) -> Vec<System> {
    let [templates, points, events] = ["template", "points", "event"].map(|it| sources.named(it));
    let names: Vec<_> = points.iter().chain(&events).map(|(name, _)| *name).zip(0..).collect();
    for (name, node) in events.iter().filter(|event| points.iter().any(|it| it.0 == event.0)) {
        node.fail(format!("there are already `points` named `{name}`"), "Rename one of them.");
    }

    for (_, node) in points.iter().chain(&events).filter(|(name, _)| *name == OWN_POINTS) {
        node.fail(
            "in an expression, `points.self` is the point's own `points`",
            "Choose another name.",
        );
    }

    let (mut systems, mut sends) = (Vec::new(), Vec::new());
    for (number, (name, node)) in points.iter().enumerate() {
        let layers = Layers::of(*node, &templates);
        let inputs = layers.arguments(&["template", "capacity", "pool", "doc"]);
        let context = Context { modules, systems: &names, inputs: &inputs, is_volume: false };
        let mut system = System::new(name, *node, Role::Points);
        system.read_source(&layers, cast, assets);
        system.read_origin(*node, &layers, number, context);
        system.read_behaviour(*node, &layers, context);
        system.refuse_loose_constraints(*node);
        let lines = layers.by_subject("send").into_iter();
        sends.extend(
            lines.filter_map(|line| Some((line, event::read_send(line, number, context)?))),
        );
        systems.push(System { inputs, ..system });
    }
    systems.extend(events.iter().map(|(name, node)| event::read(name, *node)));
    for (line, (target, emitter)) in sends {
        let System { name, role, emitters, .. } = &mut systems[target];
        if *role == Role::Points {
            line.fail(format!("`{name}` is not an event"), "In those points, write emit from=...");
        } else if emitters.len() == MAX_EMITTERS {
            let cause = format!("an event has at most {} `send` lines", MAX_EMITTERS - 1);
            line.fail(cause, "Join their conditions with `||`, or add a second event.");
        } else {
            emitters.push(emitter);
        }
    }
    systems
}

impl System {
    fn refuse_loose_constraints(&self, node: Node) {
        let plain = self.stages.iter().filter(|it| !it.is_substepped).map(|it| &it.actions);
        let calls = self.update.iter().chain(plain).flatten().filter_map(Action::call);
        for call in calls.filter(|call| call.module.is_constraint) {
            let cause = format!("`{}` is a constraint, which needs substeps", call.module.name);
            node.report(call.span.problem(cause, "Move it into: stage \"solve\" substeps=8 { }"));
        }
    }

    pub(super) fn new(name: &str, node: Node, role: Role) -> Self {
        Self {
            name: name.to_owned(),
            span: node.span(),
            role,
            pack: None,
            playback: None,
            binding: None,
            is_broken: false,
            budget: Budget::default(),
            inputs: Vec::new(),
            declared: Vec::new(),
            emitters: Vec::new(),
            spawn: Vec::new(),
            update: None,
            stages: Vec::new(),
            neighbours: None,
        }
    }

    /// The points that its file ever has.
    pub fn rows(&self) -> u32 {
        let still = self.pack.as_ref().map_or(0, Pack::point_count);
        self.playback.as_ref().map_or(still, |playback| playback.tracks.list().len()) as u32
    }

    /// The parts that a stage divides its step into.
    pub fn substeps(&self) -> Option<u32> {
        self.stages.iter().find(|stage| stage.is_substepped).map(|stage| stage.iterations)
    }

    /// Its file, unless a character carries the points away from there.
    pub fn pack_in_place(&self) -> Option<&Pack> {
        self.pack.as_ref().filter(|_| self.binding.is_none())
    }

    /// Every action, in the order in which a point first meets it.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let emitted = self.emitters.iter().flat_map(|emitter| &emitter.actions);
        self.spawn.iter().chain(emitted).chain(self.stepped_actions())
    }

    pub fn stepped_actions(&self) -> impl Iterator<Item = &Action> {
        self.update.iter().flatten().chain(self.stages.iter().flat_map(|stage| &stage.actions))
    }

    pub(super) fn read_budget<'a>(
        &mut self,
        setting: impl Fn(&str) -> Option<Value<'a>>,
        usual: u32,
    ) {
        let [capacity, pool] =
            ["capacity", "pool"].map(|name| setting(name)?.count(1..=MAX_POINTS));
        // An author who states no budget should not pay for the usual one a thousand times.
        let shared = capacity.is_none().then_some(usual.saturating_mul(10).min(MAX_POINTS));
        self.budget =
            Budget { capacity: capacity.or(pool).unwrap_or(usual), pool: pool.or(shared) };
    }

    fn read_source(&mut self, layers: &Layers, cast: &Cast, assets: &Assets) {
        let lines = layers.last(&SOURCES);
        let Some(&line) = lines.first() else { return };
        if let Some(second) = lines.get(1) {
            let remedy = "Join files with `usva import A B -o both.usva`, or make two `points`.";
            second.fail("points come from one file, `scatter` or `grow`", remedy);
        }
        if line.name() != "from" {
            (self.pack, self.binding) = Binding::make(line, cast, assets).unzip();
        } else if let Some((pack, playback)) = read_file(line, assets) {
            self.binding = Binding::of_file(line, &pack, cast, assets);
            (self.pack, self.playback) = (Some(pack), playback);
        }
        let is_unbound = line.property("bind").is_some() && self.binding.is_none();
        self.is_broken = self.pack.is_none() || is_unbound;
    }

    fn read_origin(&mut self, node: Node, layers: &Layers, number: usize, context: Context) {
        let (files, emits) = (layers.last(&SOURCES), layers.last(&["emit"]));
        if let Some(extra) = emits.get(MAX_EMITTERS) {
            let cause = format!("points have at most {MAX_EMITTERS} `emit` lines");
            extra.fail(cause, "Split them into two `points` with one template.");
        }
        if files.is_empty() && emits.is_empty() {
            let remedy = "Add a line such as emit rate=100, or from \"scan.ply\".";
            node.fail(format!("the points `{}` come from nowhere", self.name), remedy);
        }
        let read = |line: &Node| Emitter::read(*line, number, !files.is_empty(), context);
        self.emitters = emits.iter().take(MAX_EMITTERS).filter_map(read).collect();
        self.read_budget(|name| layers.property(name), DEFAULT_CAPACITY);
        if self.pack.is_some() && emits.is_empty() {
            let pool = layers.property("pool").and(self.budget.pool);
            self.budget = Budget { capacity: self.rows(), pool };
        }
    }

    fn read_behaviour(&mut self, node: Node, layers: &Layers, context: Context) {
        const PARTS: [&str; 11] = [
            "from",
            "scatter",
            "grow",
            "emit",
            "attribute",
            "spawn",
            "update",
            "stage",
            "send",
            "neighbours",
            "input",
        ];
        for child in layers.children() {
            match child.name() {
                "spawn" | "update" => child.allow_block(0, &[]),
                name if context.modules.iter().any(|module| module.name == name) => child.fail(
                    format!("`{name}` is a module"),
                    "Put it in a `spawn` or `update` block.",
                ),
                name if !PARTS.contains(&name) => child.unknown("part of `points`", PARTS),
                _ => {}
            }
        }
        let block = |name: &str| layers.blocks(|node| node.name() == name);
        self.declared =
            layers.by_subject("attribute").into_iter().filter_map(Declared::read).collect();
        self.spawn = context.read_actions(&block("spawn"), true);
        if !layers.last(&["update"]).is_empty() {
            self.update = Some(context.read_actions(&block("update"), false));
        }
        self.stages = Stage::read_all(layers, context);
        let grids: Vec<_> = layers.children().filter(|line| line.name() == "neighbours").collect();
        self.neighbours = Neighbours::read(&grids);
        self.check_colliders(node);
        self.check_requirements(node, context);
    }

    fn check_colliders(&self, node: Node) {
        let calls = self.update.iter().flatten().filter_map(Action::call);
        for call in calls.filter(|call| call.module.collide.is_some() && self.substeps().is_some())
        {
            let cause = "these points move in substeps, not in `update`";
            node.report(
                call.span.problem(cause, "Move this line into the stage that has `substeps`."),
            );
        }
    }

    fn check_requirements(&self, node: Node, context: Context) {
        let calls: Vec<_> = self.actions().filter_map(Action::call).collect();
        for (index, call) in calls.iter().enumerate() {
            let is_met =
                |name: &&Snippet| calls[..index].iter().any(|it| it.module.name == name.text);
            for wanted in call.module.requires.iter().filter(|name| !is_met(name)) {
                let (name, known) =
                    (&wanted.text, context.modules.iter().map(|it| it.name.as_str()));
                node.report(if known.clone().any(|known| known == name) {
                    let cause = format!("`{}` needs `{name}` to run before it", call.module.name);
                    call.span.problem(cause, format!("Put a `{name}` line above this one."))
                } else {
                    wanted
                        .span
                        .problem(format!("there is no module `{name}`"), suggest(name, known))
                });
            }
        }
    }
}

impl Declared {
    pub(super) fn read(node: Node) -> Option<Self> {
        node.allow(2, &["type", "doc"]);
        let example = format!("{} \"heat\" 0.0", node.name());
        let name = identifier(node.subject(&example)?.text()?, node)?;
        let initial = node.arguments().nth(1);
        Some(Self {
            name,
            ty: Type::declared(node, initial),
            is_typed: node.property("type").is_some(),
            span: node.span(),
            initial: initial.map(|value| value.snippet()),
        })
    }
}
