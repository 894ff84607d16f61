//! The files of one effect: the built-in library, its imports, and itself.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::document::{Document, Node, Value};
use crate::problem::Span;
use crate::{Problems, Resolver};

/// Nested or not.
const MAX_IMPORTS: usize = 256;
/// Of top-level nodes with one name, such as `points`. Reading them takes quadratic time.
const MOST_OF_A_KIND: usize = 512;

static LIBRARY: LazyLock<[Document; 14]> = LazyLock::new(|| {
    [
        ("library/shapes.kdl", include_str!("../../library/shapes.kdl")),
        ("library/forces.kdl", include_str!("../../library/forces.kdl")),
        ("library/colliders.kdl", include_str!("../../library/colliders.kdl")),
        ("library/characters.kdl", include_str!("../../library/characters.kdl")),
        ("library/fields.kdl", include_str!("../../library/fields.kdl")),
        ("library/constraints.kdl", include_str!("../../library/constraints.kdl")),
        ("library/cables.kdl", include_str!("../../library/cables.kdl")),
        ("library/grains.kdl", include_str!("../../library/grains.kdl")),
        ("library/flocks.kdl", include_str!("../../library/flocks.kdl")),
        ("library/swarms.kdl", include_str!("../../library/swarms.kdl")),
        ("library/impacts.kdl", include_str!("../../library/impacts.kdl")),
        ("library/vehicles.kdl", include_str!("../../library/vehicles.kdl")),
        ("library/payloads.kdl", include_str!("../../library/payloads.kdl")),
        ("library/volumes.kdl", include_str!("../../library/volumes.kdl")),
    ]
    .map(|(name, text)| Document::parse(name, text).expect("the built-in library is valid"))
});

pub(crate) struct Sources<'a> {
    /// A file comes after those that it imports.
    included: Vec<Document>,
    main: &'a Document,
}

impl<'a> Sources<'a> {
    pub fn open(main: &'a Document, resolver: &dyn Resolver) -> Self {
        let mut sources = Self { included: LIBRARY.iter().map(Document::reopen).collect(), main };
        let own_name = main.name().rsplit(['/', '\\']).next().unwrap_or_default();
        sources.follow_imports(main, &mut vec![own_name.to_owned()], resolver);
        sources
    }

    /// Fails at once if they have too much to read.
    pub fn check_size(&self) -> Result<(), Problems> {
        let mut counts = HashMap::<_, usize>::new();
        for node in self.documents().skip(LIBRARY.len()).flat_map(Document::nodes) {
            let count = counts.entry(node.name()).or_default();
            *count += 1;
            if *count > MOST_OF_A_KIND {
                let cause = format!("there are over {MOST_OF_A_KIND} `{}` nodes", node.name());
                node.fail(cause, "Split the effect, or let a table or instances give the variety.");
                return self.finish();
            }
        }
        Ok(())
    }

    pub fn is_built_in(span: &Span) -> bool {
        LIBRARY.iter().any(|document| document.holds(span))
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.documents().flat_map(Document::nodes)
    }

    pub fn all<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = Node<'s>> {
        self.nodes().filter(move |node| node.name() == kind)
    }

    /// The nodes of one kind with their names. A file replaces what it imports, but not its own.
    pub fn named(&self, kind: &str) -> Vec<(&str, Node<'_>)> {
        let mut found: Vec<(&str, Node)> = Vec::new();
        for document in self.documents() {
            let mut own = Vec::new();
            for node in document.nodes().filter(|node| node.name() == kind) {
                let Some(subject) = node.subject(&format!("{kind} \"name\"")) else { continue };
                let Some(name) = subject.text() else { continue };
                let spelt = super::spelling(name);
                if own.contains(&spelt) {
                    let cause = format!("there is already a `{kind}` named `{name}`");
                    subject.fail(cause, "Rename or remove one of them.");
                    continue;
                }
                found.retain(|(known, _)| super::spelling(known) != spelt);
                found.push((name, node));
                own.push(spelt);
            }
        }
        found
    }

    /// The faults in all the files.
    pub fn finish(&self) -> Result<(), Problems> {
        let problems = self.documents().filter_map(|document| document.finish().err());
        Problems::unless_empty(problems.flat_map(Problems::into_list).collect())
    }

    fn documents(&self) -> impl Iterator<Item = &Document> {
        self.included.iter().chain([self.main])
    }

    /// `open` names the files whose imports are being followed.
    fn follow_imports(&mut self, file: &Document, open: &mut Vec<String>, resolver: &dyn Resolver) {
        for node in file.nodes().filter(|node| node.name() == "import") {
            node.allow(1, &[]);
            let Some(value) = node.subject("import \"common.kdl\"") else { continue };
            let Some(name) = value.file_name().as_deref().map(without_detours) else { continue };
            if open.contains(&name) {
                let cause = format!("imports form a cycle: {} > {name}", open.join(" > "));
                value.fail(cause, "Move what both files need into a third.");
            } else if self.included.len() + open.len() > MAX_IMPORTS {
                value.fail(format!("there are over {MAX_IMPORTS} imports"), "Join some files.");
            } else if self.included.iter().all(|known| known.name() != name)
                && let Some(imported) = self.read(&name, value, resolver)
            {
                open.push(name);
                self.follow_imports(&imported, open, resolver);
                open.pop();
                self.included.push(imported);
            }
        }
    }

    fn read(&self, name: &str, value: Value, resolver: &dyn Resolver) -> Option<Document> {
        let text = resolver.bytes(name).and_then(|bytes| Ok(String::from_utf8(bytes)?));
        let text = text.map_err(|error| value.fail("this cannot be imported", error.to_string()));
        let mut document = Document::parse(name, &text.ok()?)
            .map_err(|faults| faults.into_list().into_iter().for_each(|it| self.main.report(it)))
            .ok()?;
        if document.nodes().any(|node| node.name() == "built") {
            value.fail("a built effect cannot be imported", "Import its source.");
            return None;
        }
        document.folder = name[..name.rfind('/').map_or(0, |at| at + 1)].to_owned();
        Some(document)
    }
}

/// So that one file has one name.
fn without_detours(name: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in name.split('/').filter(|part| *part != ".") {
        match parts.last() {
            Some(last) if part == ".." && !["..", ""].contains(last) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
