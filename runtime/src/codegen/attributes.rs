//! Decides which attributes a system has, and which of them are stored.

use usva_ingest::Pack;

use super::field::Field;
use crate::language::{Action, Binding, Declared, Playback, Role, System, Type};
use crate::problem::{Problem, Span, suggest};

/// Attributes that every point has, with the value that it starts with if its file has none.
const BUILT_IN: [(&str, Type, &str); 14] = [
    ("P", Type::VEC3, "0.0"),
    ("v", Type::VEC3, "0.0"),
    ("pscale", Type::F32, "0.05"),
    ("density", Type::F32, "1.0"),
    ("Cd", Type::VEC3, "1.0"),
    ("Alpha", Type::F32, "1.0"),
    ("N", Type::VEC3, "0.0, 0.0, 1.0"),
    ("up", Type::VEC3, "0.0, 1.0, 0.0"),
    ("orient", Type::VEC4, "0.0, 0.0, 0.0, 1.0"),
    ("scale", Type::VEC3, "1.0"),
    ("width", Type::F32, "0.1"),
    ("mass", Type::F32, "1.0"),
    ("age", Type::F32, "0.0"),
    ("life", Type::F32, "FAR"),
];

/// Those that the engine keeps. But for `id`, a file's attribute of the same name is `file_NAME`.
const MANAGED: [(&str, Type, &str); 12] = [
    ("id", Type::U32, "header.serial"),
    ("instance", Type::U32, "header.instance"),
    ("ptnum", Type::U32, ""),
    ("parent", Type::U32, "NO_POINT"),
    ("anchor", Type::VEC3, "emitter.transform * vec4f(q.P, 1.0)"),
    ("nage", Type::F32, ""),
    ("newborn", Type::BOOL, "header.is_newborn"),
    ("dead", Type::BOOL, "header.is_dead"),
    ("hitnum", Type::I32, ""),
    ("hitpos", Type::VEC3, ""),
    ("hitnml", Type::VEC3, ""),
    ("hitv", Type::VEC3, ""),
];

/// Those that the engine keeps for points on a character.
const OF_BOUND: [(&str, Type, &str); 7] = [
    ("anchor_N", Type::VEC3, ""),
    ("anchor_v", Type::VEC3, ""),
    ("rest", Type::VEC3, ""),
    ("part", Type::I32, ""),
    ("bone", Type::U32, ""),
    ("triangle", Type::U32, ""),
    ("barycentric", Type::floats(2), ""),
];

/// The frame of its sequence that a point is at, with a fraction. Authors cannot name these two.
pub(crate) const FRAME: &str = "frame_";
/// Whether its sequence lacked the point in the step before.
pub(super) const WAS_ABSENT: &str = "was_absent_";
const OF_SEQUENCES: [(&str, Type, &str); 2] =
    [(FRAME, Type::F32, "frame"), (WAS_ABSENT, Type::BOOL, "q.is_absent_")];

/// The mean acceleration of a step that is divided into substeps.
pub(super) const PUSH: &str = "push_";

#[derive(Debug, Clone)]
pub(crate) struct Attribute {
    pub name: String,
    pub ty: Type,
    pub in_file: Option<Field>,
    pub(super) initial: &'static str,
    /// Whether the engine's WGSL may name it.
    pub(super) is_built_in: bool,
    pub(super) is_used: bool,
    pub(super) is_written: bool,
}

/// The attributes that a system could use. Only those that it does use are stored.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub(super) attributes: Vec<Attribute>,
    pub pack: Option<Pack>,
    pub playback: Option<Playback>,
    pub binding: Option<Binding>,
    /// Whether it is in the world, but what it has of its sequence or its character moves with the instance.
    pub(super) rides_emitter: bool,
    rows: u32,
    emits: bool,
    /// Whether it only ever has the points of its file.
    pub is_fixed: bool,
    /// Whether an expression finds its points by ids that come from the file.
    pub has_id_order: bool,
    is_event: bool,
}

impl Attribute {
    fn new(name: &str, ty: Type) -> Self {
        let name = name.to_owned();
        Self {
            name,
            ty,
            in_file: None,
            initial: "",
            is_built_in: false,
            is_used: false,
            is_written: false,
        }
    }

    pub(super) fn is_array(&self) -> bool {
        self.in_file.as_ref().is_some_and(|field| field.item.is_some())
    }

    pub(super) fn wgsl_type(&self) -> String {
        if self.is_array() { "FileArray".to_owned() } else { self.ty.to_string() }
    }

    fn is_hidden(&self) -> bool {
        self.is_built_in && self.name.ends_with('_')
    }

    fn is_managed(&self) -> bool {
        let is_listed = MANAGED.iter().chain(&OF_BOUND).any(|(name, ..)| *name == self.name);
        self.is_hidden() || (self.is_built_in && is_listed)
    }
}

impl Layout {
    pub(super) fn new(system: &System, problems: &mut Vec<Problem>) -> Self {
        let built_in = |(name, ty, initial): &(&str, Type, &'static str)| Attribute {
            initial,
            is_built_in: true,
            is_used: *name == "P" || (*name == "id" && system.emitters.is_empty()),
            ..Attribute::new(name, *ty)
        };
        let hidden = system.playback.iter().flat_map(|_| &OF_SEQUENCES);
        let pushed = system.substeps().map(|_| &(PUSH, Type::VEC3, "0.0"));
        let bound = system.binding.iter().flat_map(|_| &OF_BOUND);
        let mut layout = Self {
            attributes: BUILT_IN
                .iter()
                .chain(&MANAGED)
                .chain(hidden)
                .chain(bound)
                .chain(pushed)
                .map(built_in)
                .collect(),
            pack: system.pack.clone(),
            playback: system.playback.clone(),
            binding: system.binding.clone(),
            rides_emitter: false,
            rows: system.rows(),
            emits: !system.emitters.is_empty(),
            is_fixed: false,
            has_id_order: false,
            is_event: system.role != Role::Points,
        };
        for (field, prefix) in system.pack.iter().flat_map(Field::all) {
            layout.add_from_file(field, prefix);
        }
        let modules = system.actions().filter_map(Action::call).map(|call| &call.module);
        let declared = system.declared.iter().map(|it| (it, false));
        for (declared, by_module) in
            declared.chain(modules.flat_map(|it| &it.attributes).map(|it| (it, true)))
        {
            problems.extend(layout.declare(declared, by_module).err());
        }
        layout
    }

    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|known| known.name == name)
    }

    /// Notes a use of the attribute `name` by an author, at `span`, and returns its type.
    pub(super) fn touch(
        &mut self,
        name: &str,
        written: bool,
        span: &Span,
    ) -> Result<Type, Problem> {
        let Some(attribute) = self.get(name) else { return Err(self.unknown(name, span)) };
        if written && (attribute.is_managed() || attribute.is_array()) && name != "dead" {
            let remedy = "Keep the value in an `attribute` of your own.";
            return Err(span.problem(format!("`{name}` cannot be changed"), remedy));
        }
        let ty = attribute.ty;
        self.mark(name, written);
        Ok(ty)
    }

    /// Notes a use by the engine.
    pub(super) fn mark(&mut self, name: &str, written: bool) {
        for attribute in self.attributes.iter_mut().filter(|known| known.name == name) {
            attribute.is_used = true;
            attribute.is_written |= written;
        }
    }

    /// Stores those of `names` that something reads, because the engine changes them.
    pub(super) fn store_if_used(&mut self, names: &[&str]) {
        for attribute in self.attributes.iter_mut().filter(|known| names.contains(&&*known.name)) {
            attribute.is_written |= attribute.is_used;
        }
    }

    /// Whether the file or the effect gives this attribute a value.
    pub(super) fn has_values(&self, name: &str) -> bool {
        self.get(name).is_some_and(|known| known.in_file.is_some() || known.is_written)
    }

    pub(super) fn is_written(&self, name: &str) -> bool {
        self.get(name).is_some_and(|known| known.is_written)
    }

    /// Whether the effect ends any of its points.
    pub(super) fn can_die(&self) -> bool {
        self.is_written("life") || self.is_written("dead")
    }

    pub(super) fn is_used(&self, name: &str) -> bool {
        self.get(name).is_some_and(|known| known.is_used)
    }

    /// The points that its file ever has.
    pub fn rows(&self) -> u32 {
        self.rows
    }

    /// The points in all frames of its file.
    pub fn samples(&self) -> u32 {
        self.playback.as_ref().map_or(self.rows, |it| it.tracks.samples().len() as u32)
    }

    /// Whether its points are those of a sequence. Emitted ones only start as such.
    pub fn follows_file(&self) -> bool {
        self.playback.is_some() && !self.emits
    }

    /// Whether its points lie on a character. Emitted ones only start there.
    pub(super) fn follows_skin(&self) -> bool {
        self.binding.is_some() && !self.emits
    }

    /// Whether its points appear and vanish with the frames.
    pub(super) fn has_turnover(&self) -> bool {
        let frames = self.pack.as_ref().map_or(0, Pack::frame_count) as u64;
        self.follows_file() && u64::from(self.samples()) < frames * u64::from(self.rows)
    }

    /// Stores what points need to keep up with a sequence. Returns whether they must step for that.
    pub(super) fn settle_playback(&mut self) -> bool {
        let is_reborn = self.has_turnover() && self.layers() > 0;
        self.mark(WAS_ABSENT, is_reborn);
        self.mark(FRAME, self.emits);
        is_reborn
    }

    /// The attributes that a point has in WGSL.
    pub(super) fn members(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|it| it.is_used || it.is_built_in)
    }

    /// The attributes that are read from the file.
    pub fn source(&self) -> impl Iterator<Item = (&Attribute, &Field)> {
        let used = self.attributes.iter().filter(|known| known.is_used);
        used.filter_map(|known| Some((known, known.in_file.as_ref()?)))
    }

    /// The attributes that the effect changes, which each point stores.
    pub fn state(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|known| known.is_written && known.name != "dead")
    }

    /// What `effect/copy` brings to the host, after the instance and the row.
    pub fn copied(&self) -> impl Iterator<Item = &Attribute> {
        let is_bound = self.binding.is_some();
        let is_placed = move |name: &str| match name {
            "P" | "v" | "N" => self.rides_emitter || is_bound,
            "up" | "orient" => self.rides_emitter,
            _ => is_bound && (name == "anchor" || OF_BOUND.iter().any(|known| known.0 == name)),
        };
        let derived = self.attributes.iter().filter(move |it| {
            !it.is_written
                && (it.is_hidden() && it.name == FRAME || it.is_used && is_placed(&it.name))
        });
        let id = self.get("id").filter(|_| !self.is_fixed);
        id.into_iter()
            .chain(self.state().filter(|it| !it.is_hidden() || it.name == FRAME))
            .chain(derived)
    }

    pub fn copied_words(&self) -> u32 {
        2 + self.copied().map(|attribute| attribute.ty.width).sum::<u32>()
    }

    /// Of a store, with its header.
    pub fn layers(&self) -> u32 {
        u32::from(!self.is_fixed) + self.state().map(|it| it.ty.width).sum::<u32>().div_ceil(4)
    }

    /// A large file is spread over several textures, since drivers refuse one of over a gigabyte.
    pub fn source_layers_per_texture(&self) -> u32 {
        ((1 << 25) / self.samples().max(1)).clamp(1, 256)
    }

    /// What the host can give with an event, in the order of the inbox.
    pub fn fields(&self) -> impl Iterator<Item = &Attribute> {
        self.state().filter(|known| !known.is_managed())
    }

    fn add_from_file(&mut self, field: Field, prefix: &str) {
        let (mut name, ty) = (field.spelling(), field.ty);
        if let Some(known) = self.attributes.iter_mut().find(|known| known.name == name) {
            let is_number = field.item.is_none();
            let fits = match known.is_managed() {
                true => name == "id" && ty == Type::I32 && !self.emits && !field.is_promoted(),
                false => known.in_file.is_none() && [1, known.ty.width].contains(&ty.width),
            };
            if fits && is_number {
                known.in_file = Some(field);
                return;
            }
        }
        let is_free =
            |name: &str| self.get(name).is_none() && !["header_", "is_absent_"].contains(&name);
        while !is_free(&name) || !name.starts_with(|first: char| first.is_alphabetic()) {
            name.insert_str(0, prefix);
        }
        self.attributes.push(Attribute { in_file: Some(field), ..Attribute::new(&name, ty) });
    }

    fn declare(&mut self, declared: &Declared, by_module: bool) -> Result<(), Problem> {
        let Declared { name, ty, span, .. } = declared;
        match self.get(name) {
            None => self.attributes.push(Attribute::new(name, *ty)),
            // A file's other classes should not take names from an effect that never heard of them.
            Some(known) if !known.is_built_in && known.in_file.iter().any(Field::is_promoted) => {
                self.attributes.retain(|known| known.name != *name);
                self.attributes.push(Attribute::new(name, *ty));
            }
            Some(known) if known.ty != *ty && (declared.is_typed || by_module) => {
                let cause = format!("the points already have `{name}`, as a {}", known.ty);
                return Err(span.problem(cause, "Give it that type, or another name."));
            }
            Some(_) if by_module => {}
            Some(known)
                if known.is_built_in
                    && !known.is_managed()
                    && known.in_file.iter().all(Field::is_promoted) => {}
            Some(known) => {
                let remedy = match known.is_managed() {
                    true => "Choose another name.".to_owned(),
                    false => format!("Give it a value with `set {name}=...` in a `spawn` block."),
                };
                return Err(span.problem(format!("the points already have `{name}`"), remedy));
            }
        }
        if self.is_event {
            self.mark(name, true);
        }
        Ok(())
    }

    fn unknown(&self, name: &str, span: &Span) -> Problem {
        let shown = self.attributes.iter().filter(|known| !known.is_hidden());
        let known = suggest(name, shown.map(|known| known.name.as_str()));
        let (subject, word, line) = match self.is_event {
            true => ("the event has", "field", "give the event the line"),
            false => ("the points have", "attribute", "write"),
        };
        let remedy = format!("{known} To add one, {line}: {word} \"{name}\" 0.0");
        span.problem(format!("{subject} no {word} `{name}`"), remedy)
    }
}
