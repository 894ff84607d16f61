//! Decides which attributes a system has, and which of them are stored.

use usva_ingest::Pack;

use crate::language::{Action, Declared, Role, Scalar, System, Type, spelling};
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

#[derive(Debug, Clone)]
pub(crate) struct Attribute {
    pub name: String,
    pub ty: Type,
    /// Its name and width in the file.
    pub in_file: Option<(String, u32)>,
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

    fn is_managed(&self) -> bool {
        MANAGED.iter().any(|(name, ..)| *name == self.name)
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
        let mut layout = Self {
            attributes: BUILT_IN.iter().chain(&MANAGED).map(built_in).collect(),
            pack: system.pack.clone(),
            is_fixed: false,
            has_id_order: false,
            is_event: system.role != Role::Points,
        };
        let stored = system.pack.iter().flat_map(|pack| pack.point_attributes());
        for stored in stored.filter(|stored| stored.width() <= 4 && !stored.is_array()) {
            layout.add_from_file(stored, system.emitters.is_empty());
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
        if written && attribute.is_managed() && name != "dead" {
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

    pub(super) fn is_used(&self, name: &str) -> bool {
        self.get(name).is_some_and(|known| known.is_used)
    }

    /// The points in its file.
    pub fn rows(&self) -> u32 {
        self.pack.as_ref().map_or(0, |pack| pack.point_count() as u32)
    }

    /// The attributes that are read from the file, each with its name and width there.
    pub fn source(&self) -> impl Iterator<Item = (&Attribute, &str, u32)> {
        let used = self.attributes.iter().filter(|known| known.is_used);
        used.filter_map(|known| {
            known.in_file.as_ref().map(|(name, width)| (known, &**name, *width))
        })
    }

    /// The attributes that the effect changes, which each point stores.
    pub fn state(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|known| known.is_written && known.name != "dead")
    }

    /// What `effect/copy` brings to the host, after the instance and the row.
    pub fn copied(&self) -> impl Iterator<Item = &Attribute> {
        self.get("id").filter(|_| !self.is_fixed).into_iter().chain(self.state())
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
        ((1 << 25) / self.rows().max(1)).clamp(1, 256)
    }

    /// What the host can give with an event, in the order of the inbox.
    pub fn fields(&self) -> impl Iterator<Item = &Attribute> {
        self.state().filter(|known| !known.is_managed())
    }

    fn add_from_file(&mut self, stored: usva_ingest::Attribute, keeps_ids: bool) {
        let scalar = if stored.is_integer() { Scalar::I32 } else { Scalar::F32 };
        let ty = Type { scalar, width: stored.width() as u32 };
        let in_file = Some((stored.name().to_owned(), ty.width));
        let spell = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let mut name: String = stored.name().chars().map(spell).collect();
        if let Some(known) = self.attributes.iter_mut().find(|known| known.name == name) {
            let fits = match known.is_managed() {
                true => name == "id" && ty == Type::I32 && keeps_ids,
                false => known.in_file.is_none() && [1, known.ty.width].contains(&ty.width),
            };
            if fits {
                known.in_file = in_file;
                return;
            }
        }
        while self.get(&name).is_some() || !name.starts_with(|first: char| first.is_alphabetic()) {
            name.insert_str(0, "file_");
        }
        self.attributes.push(Attribute { in_file, ..Attribute::new(&name, ty) });
    }

    fn declare(&mut self, declared: &Declared, by_module: bool) -> Result<(), Problem> {
        let Declared { name, ty, span, .. } = declared;
        match self.get(name) {
            None => self.attributes.push(Attribute::new(name, *ty)),
            Some(known) if known.ty != *ty && (declared.is_typed || by_module) => {
                let cause = format!("the points already have `{name}`, as a {}", known.ty);
                return Err(span.problem(cause, "Give it that type, or another name."));
            }
            Some(_) if by_module => {}
            Some(known) if known.is_built_in && !known.is_managed() && known.in_file.is_none() => {}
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
        let mut stored = self.pack.iter().flat_map(|pack| pack.point_attributes());
        if stored.any(|stored| spelling(stored.name()) == name) {
            let remedy = "Split it into attributes of up to four numbers before exporting.";
            return span
                .problem(format!("`{name}` is an array or too wide for an expression"), remedy);
        }
        let known = suggest(name, self.attributes.iter().map(|known| known.name.as_str()));
        let (subject, word, line) = match self.is_event {
            true => ("the event has", "field", "give the event the line"),
            false => ("the points have", "attribute", "write"),
        };
        let remedy = format!("{known} To add one, {line}: {word} \"{name}\" 0.0");
        span.problem(format!("{subject} no {word} `{name}`"), remedy)
    }
}
