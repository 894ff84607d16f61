//! Templates: `points` that others start from, and override.

use super::Argument;
use super::input::Input;
use crate::document::Node;

/// A `points` node and the templates under it, from the first template up.
pub(super) struct Layers<'a>(Vec<Node<'a>>);

impl<'a> Layers<'a> {
    pub fn of(node: Node<'a>, templates: &[(&str, Node<'a>)]) -> Self {
        let numbered: Vec<_> = templates.iter().map(|(name, _)| *name).zip(0..).collect();
        let (mut layers, mut used) = (vec![node], Vec::new());
        while let Some(value) = layers[0].property("template")
            && let Some(number) = value.choice::<usize>("template", &numbered)
        {
            if used.contains(&number) {
                value.fail(
                    "this template is built on itself",
                    "Remove one `template=` of the cycle.",
                );
                break;
            }
            used.push(number);
            layers.insert(0, templates[number].1);
        }
        Self(layers)
    }

    /// Gives the templates' inputs their values. A layer may also have the properties in `settings`.
    pub fn arguments(&self, settings: &[&str]) -> Vec<Argument> {
        let mut inputs = Vec::new();
        for layer in &self.0 {
            let names = inputs.iter().map(|input: &Input| input.name.as_str());
            layer.allow_block(1, &names.chain(settings.iter().copied()).collect::<Vec<_>>());
            for node in layer.children().filter(|node| node.name() == "input") {
                Input::read_into(&mut inputs, node);
            }
        }
        let top = self.0[self.0.len() - 1];
        inputs.iter().map(|input| input.bind(self.property(&input.name), top)).collect()
    }

    pub fn property(&self, name: &str) -> Option<crate::document::Value<'a>> {
        self.0.iter().rev().find_map(|layer| layer.property(name))
    }

    pub fn children(&self) -> impl Iterator<Item = Node<'a>> {
        self.0.iter().flat_map(|layer| layer.children())
    }

    /// The lines of these `kinds` in the last layer that has any.
    pub fn last(&self, kinds: &[&str]) -> Vec<Node<'a>> {
        self.each(|node| kinds.contains(&node.name()))
            .rfind(|lines| !lines.is_empty())
            .unwrap_or_default()
    }

    /// The lines inside each layer's blocks that are `wanted`.
    pub fn blocks(&self, wanted: impl Fn(&Node) -> bool) -> Vec<Vec<Node<'a>>> {
        self.each(wanted)
            .map(|blocks| blocks.into_iter().flat_map(Node::children).collect())
            .collect()
    }

    /// The `kind` lines, where a layer's lines replace earlier layers' lines with the same subject.
    pub fn by_subject(&self, kind: &str) -> Vec<Node<'a>> {
        let mut kept: Vec<Node> = Vec::new();
        for lines in self.each(|node| node.name() == kind) {
            let inherited = kept.len();
            for line in lines {
                match kept[..inherited].iter().position(|known| subject(known) == subject(&line)) {
                    Some(at) => kept[at] = line,
                    None => kept.push(line),
                }
            }
        }
        kept
    }

    fn each(
        &self,
        wanted: impl Fn(&Node) -> bool,
    ) -> impl DoubleEndedIterator<Item = Vec<Node<'a>>> {
        self.0.iter().map(move |layer| layer.children().filter(&wanted).collect())
    }
}

pub(super) fn subject(node: &Node) -> Option<String> {
    node.arguments().next().map(|value| value.snippet().text)
}
