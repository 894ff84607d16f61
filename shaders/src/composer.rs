//! Joins WGSL modules into one validated shader.

use std::fmt::Write;

use naga::{AddressSpace, ImageClass, TypeInner};

use crate::{Error, Place, mismatch};

const MODULES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

/// The names of the built-in modules, such as `core/noise`.
pub fn module_names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|(name, _)| *name)
}

/// Joins WGSL modules. It adds two things to WGSL:
///
/// - `#import folder/name` on a line of its own includes that module, once however often it is named.
/// - A resource declared at the start of a line, with no `@group` or `@binding`, is numbered
///   automatically, since [`Kernel`](crate::Kernel) binds by name.
#[derive(Debug, Clone, Default)]
pub struct Composer {
    added: Vec<(String, String)>,
}

/// Composed and validated WGSL.
#[derive(Debug)]
pub struct Shader {
    pub(crate) name: String,
    pub(crate) source: String,
    pub(crate) module: naga::Module,
    pub(crate) info: naga::valid::ModuleInfo,
}

impl Shader {
    /// The plain WGSL, with imports expanded and bindings numbered.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether any entry point uses the global variable `name`.
    #[doc(hidden)]
    pub fn uses(&self, name: &str) -> bool {
        self.users_of(name).next().is_some()
    }

    /// The entry points that do.
    #[doc(hidden)]
    pub fn users_of<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut globals = self.module.global_variables.iter();
        let global =
            globals.find(|(_, global)| global.name.as_deref() == Some(name)).map(|it| it.0);
        let uses =
            move |entry| global.is_some_and(|it| !self.info.get_entry_point(entry)[it].is_empty());
        let entries = self.module.entry_points.iter().enumerate();
        entries.filter(move |(number, _)| uses(*number)).map(|(_, entry)| entry.name.as_str())
    }

    /// What an entry point binds more of than wgpu's default limits allow, if anything.
    #[doc(hidden)]
    pub fn excess(&self) -> Option<String> {
        let limits = wgpu::Limits::default();
        (0..self.module.entry_points.len()).find_map(|index| {
            let uses = self.info.get_entry_point(index);
            let (mut buffers, mut textures) = (0, 0);
            for (_, global) in
                self.module.global_variables.iter().filter(|it| !uses[it.0].is_empty())
            {
                buffers += u32::from(matches!(global.space, AddressSpace::Storage { .. }));
                let ty = &self.module.types[global.ty].inner;
                textures += u32::from(matches!(
                    ty,
                    TypeInner::Image { class: ImageClass::Sampled { .. }, .. }
                ));
            }
            [
                ("storage buffers", buffers, limits.max_storage_buffers_per_shader_stage),
                ("textures", textures, limits.max_sampled_textures_per_shader_stage),
            ]
            .into_iter()
            .find(|(_, count, most)| count > most)
            .map(|(kind, count, most)| format!("{count} {kind}, where the limit is {most}"))
        })
    }
}

impl Composer {
    /// A composer that knows the built-in modules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a module, or replaces the one with that name.
    #[must_use]
    pub fn with(mut self, name: &str, wgsl: impl Into<String>) -> Self {
        self.added.push((name.to_owned(), wgsl.into()));
        self
    }

    /// Expands the module `name` and validates it against what every device can do.
    pub fn compose(&self, name: &str) -> Result<Shader, Error> {
        let mut expansion = Expansion::default();
        expansion.import(self, name, None)?;
        let module = naga::front::wgsl::parse_str(&expansion.text).map_err(|error| {
            let notes = error.labels().map(|(_, note)| note);
            let notes = notes.filter(|note| !error.message().contains(note));
            let message = notes.fold(error.message().to_owned(), |all, note| all + "; " + note);
            expansion.error(message, error.labels().map(|(span, _)| span))
        })?;
        let (checks, capabilities) = (naga::valid::ValidationFlags::all(), Default::default());
        let info = naga::valid::Validator::new(checks, capabilities).validate(&module);
        let info = info.map_err(|error| {
            let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
            expansion.error(mismatch::describe(&module, error.as_inner()), spans.into_iter().rev())
        })?;
        Ok(Shader { name: name.to_owned(), source: expansion.text, module, info })
    }

    fn find(&self, name: &str) -> Option<&str> {
        let added = self.added.iter().rev().map(|(name, wgsl)| (name.as_str(), wgsl.as_str()));
        added.chain(MODULES.iter().copied()).find(|module| module.0 == name).map(|module| module.1)
    }
}

#[derive(Default)]
struct Expansion {
    text: String,
    /// Where each line starts in `text`, and where it came from.
    lines: Vec<(usize, Place)>,
    open: Vec<String>,
    done: Vec<String>,
    bindings: u32,
}

impl Expansion {
    fn import(&mut self, from: &Composer, name: &str, at: Option<Place>) -> Result<(), Error> {
        let fail = |message| Error::Wgsl { message, places: at.clone().into_iter().collect() };
        if self.open.iter().any(|open| open == name) {
            return Err(fail(format!("imports form a cycle: {} > {name}", self.open.join(" > "))));
        }
        if self.done.iter().any(|done| done == name) {
            return Ok(());
        }
        let wgsl = from.find(name).ok_or_else(|| fail(format!("no module is named `{name}`")))?;
        self.open.push(name.to_owned());
        let mut offset = 0;
        for (index, line) in wgsl.split_inclusive('\n').enumerate() {
            let bytes = offset..offset + line.len();
            offset = bytes.end;
            let place = Place { module: name.to_owned(), line: index + 1, bytes };
            match line.strip_prefix("#import ") {
                Some(imported) => self.import(from, imported.trim(), Some(place))?,
                None => self.push(line, place),
            }
        }
        self.text.push('\n');
        self.done.extend(self.open.pop());
        Ok(())
    }

    fn push(&mut self, line: &str, place: Place) {
        if declares_resource(line) {
            let _ = write!(self.text, "@group(0) @binding({}) ", self.bindings + 2);
            // Zero and the odd numbers are left for the layout's own use.
            self.bindings += 2;
        }
        self.lines.push((self.text.len(), place));
        self.text.push_str(line);
    }

    fn error(&self, message: String, spans: impl Iterator<Item = naga::Span>) -> Error {
        let places = spans.filter_map(|span| {
            let span = span.to_range()?;
            let following = self.lines.partition_point(|(start, _)| *start <= span.start);
            let (line_start, line) = self.lines.get(following.checked_sub(1)?)?;
            let start = line.bytes.start + span.start - line_start;
            Some(Place { bytes: start..start + span.len(), ..line.clone() })
        });
        Error::Wgsl { message, places: places.collect() }
    }
}

fn declares_resource(line: &str) -> bool {
    let handle =
        line.starts_with("var ") && (line.contains(": texture_") || line.contains(": sampler"));
    handle || line.starts_with("var<storage") || line.starts_with("var<uniform")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compose(modules: &[(&str, &str)]) -> Result<Shader, Error> {
        let add = |composer: Composer, (name, wgsl): &(&str, &str)| composer.with(name, *wgsl);
        modules.iter().fold(Composer::new(), add).compose(modules[0].0)
    }

    #[test]
    fn a_module_imported_twice_is_included_once() {
        let modules = [("a", "#import b\n#import c"), ("b", "#import c"), ("c", "const C = 1;")];
        assert_eq!(compose(&modules).unwrap().source().matches("const C").count(), 1);
    }

    #[test]
    fn cycles_and_unknown_imports_are_named() {
        let cycle = compose(&[("a", "#import b"), ("b", "\n#import a")]).unwrap_err();
        assert_eq!(cycle.to_string(), "b.wgsl:2: imports form a cycle: a > b > a");
        let unknown = compose(&[("a", "#import nothing")]).unwrap_err();
        assert_eq!(unknown.to_string(), "a.wgsl:1: no module is named `nothing`");
    }

    #[test]
    fn an_error_points_into_the_module_that_holds_it() {
        let broken = "var<uniform> a: f32;\nvar<uniform> b: Missing;";
        let error = compose(&[("a", "#import core/noise\n#import b"), ("b", broken)]).unwrap_err();
        let Error::Wgsl { places, .. } = error else { panic!("{error}") };
        assert_eq!((places[0].module.as_str(), places[0].line), ("b", 2));
        assert_eq!(&broken[places[0].bytes.clone()], "Missing");
    }

    #[test]
    fn an_added_module_replaces_a_built_in_one() {
        let shader = compose(&[("a", "#import core/noise"), ("core/noise", "const MINE = 1;")]);
        assert_eq!(shader.unwrap().source().trim(), "const MINE = 1;");
    }
}
