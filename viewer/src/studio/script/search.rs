//! Finds the knobs in KDL text.

use std::collections::BTreeMap;

use kdl::{KdlDocument, KdlEntry, KdlNode, KdlValue};
use usva_runtime::{Effect, Param};

use super::knob::{Kind, Knob, Reach, Section, Site};
use super::settings::{self, Setting};
use crate::cli::Quality;

/// The plain settings of the `fog` nodes.
pub fn media(source: usize, text: &str) -> Vec<Knob> {
    let (document, mut knobs) = (parse(text), Vec::new());
    for node in named(document.nodes(), "fog") {
        let group = format!("fog {}", subject(node).unwrap_or_default());
        let all = settings::FOG.iter().chain(&settings::MEDIUM);
        knobs.extend(all.filter_map(|setting| property(node, Section::Medium, &group, setting)));
    }
    for (number, knob) in knobs.iter_mut().enumerate() {
        knob.reach = Reach::Param(format!("view_medium_{source}_{number}"));
        knob.site.source = source;
    }
    knobs
}

/// Each lies where its value comes from: a still `set` on the stage, or else its own node.
pub fn params<'a>(
    texts: &[&str],
    params: impl Iterator<Item = &'a Param>,
    effect: &Effect,
) -> Vec<Knob> {
    let documents: Vec<_> = texts.iter().map(|text| parse(text)).collect();
    let roles = named(documents[0].nodes(), "stage").flat_map(|it| named(children(it), "effect"));
    let sets: Vec<_> = roles.flat_map(|role| named(children(role), "set")).collect();
    let knob = |param: &Param| {
        let Param { name, default, min, max, .. } = param;
        let own = documents.iter().enumerate().find_map(|(source, document)| {
            let node = named(document.nodes(), "param").find(|it| subject(it) == Some(name))?;
            Some(Site { source, ..node.entry(1).map_or_else(|| appended(node, " "), site_of) })
        });
        let set = sets.iter().find_map(|set| {
            let entry = set.entry(name.as_str())?;
            Some((site_of(entry), numbers(entry)?))
        });
        let (site, value) = set.or(own.map(|site| (site, default.clone())))?;
        let kind = match &param.table {
            Some(table) => Kind::Choice(effect.rows(table).zip(0..).map(row_name).collect()),
            None if param.is_flag() => Kind::Flag,
            None if param.is_whole() => Kind::Whole,
            None => Kind::Number,
        };
        let mut doc = param.doc.clone();
        if sets.iter().any(|set| is_keyed(set, name)) {
            doc += "\nThe stage animates it. A value set here holds only in this window.";
        }
        Some(Knob {
            section: Section::Parameters,
            group: "param".to_owned(),
            name: name.clone(),
            doc: doc.trim().to_owned(),
            kind,
            value: value.into_iter().cycle().take(default.len()).collect(),
            limits: [*min, *max],
            reach: Reach::Param(name.clone()),
            site,
        })
    };
    params.filter_map(knob).collect()
}

/// The settings of the lights, the atmosphere and the picture that have no keys.
pub fn stage(text: &str) -> Vec<Knob> {
    let document = parse(text);
    let stages: Vec<_> = named(document.nodes(), "stage").collect();
    let parts: Vec<_> = stages.iter().flat_map(|stage| children(stage)).collect();
    let (mut knobs, mut counts) = (Vec::new(), BTreeMap::new());
    let mut add = |node: &KdlNode, section, settings: &[Setting]| {
        let name = node.name().value();
        let count = counts.entry(name.to_owned()).and_modify(|it| *it += 1).or_insert(1);
        let group = if *count == 1 { name.to_owned() } else { format!("{name} {count}") };
        knobs.extend(settings.iter().filter_map(|it| property(node, section, &group, it)));
        let even = node.entry(0).filter(|_| ["sky", "backdrop"].contains(&name));
        knobs.extend(even.and_then(|entry| written(entry, section, &group, &settings::EVEN)));
    };
    let in_air = named(parts.iter().copied(), "atmosphere").flat_map(children);
    for node in parts.iter().copied().chain(in_air) {
        match node.name().value() {
            "sun" | "point-light" | "spot-light" => add(node, Section::Lights, &settings::LIGHT),
            "sky" | "backdrop" => add(node, Section::Lights, &settings::GRADIENT),
            "atmosphere" => add(node, Section::Medium, &settings::ATMOSPHERE),
            "medium" => add(node, Section::Medium, &settings::MEDIUM),
            "height-fog" => add(node, Section::Medium, &settings::HEIGHT_FOG),
            "noise" => add(node, Section::Medium, &settings::NOISE),
            "camera" => add(node, Section::Picture, &settings::CAMERA),
            _ => {}
        }
    }
    let value_of = |name| named(parts.iter().copied(), name).next().and_then(|it| it.entry(0));
    let exposure = match value_of("exposure") {
        Some(entry) => written(entry, Section::Picture, "stage", &settings::EXPOSURE),
        None => Some(knob(
            Section::Picture,
            "stage",
            &settings::EXPOSURE,
            line(text, &stages, "exposure"),
        )),
    };
    let tier = value_of("quality");
    let rank = Quality::NAMES
        .iter()
        .position(|it| Some(*it) == tier.and_then(|it| it.value().as_string()));
    let quality = Knob {
        name: "quality".to_owned(),
        kind: Kind::Choice(Quality::NAMES.map(str::to_owned).into()),
        value: vec![rank.unwrap_or(Quality::default() as usize) as f32],
        reach: Reach::Reload,
        ..knob(
            Section::Picture,
            "stage",
            &settings::EXPOSURE,
            tier.map_or_else(|| line(text, &stages, "quality"), site_of),
        )
    };
    [quality].into_iter().chain(exposure).chain(knobs).collect()
}

fn row_name((name, number): (&str, u32)) -> String {
    if name.is_empty() { number.to_string() } else { name.to_owned() }
}

/// Empty if it is not valid; building the effect then says why.
fn parse(text: &str) -> KdlDocument {
    usva_runtime::document::parse_kdl(text).unwrap_or_default()
}

fn named<'a>(
    nodes: impl IntoIterator<Item = &'a KdlNode>,
    name: &str,
) -> impl Iterator<Item = &'a KdlNode> {
    nodes.into_iter().filter(move |node| node.name().value() == name)
}

fn children(node: &KdlNode) -> &[KdlNode] {
    node.children().map_or(&[], KdlDocument::nodes)
}

fn subject(node: &KdlNode) -> Option<&str> {
    node.get(0)?.as_string()
}

fn is_keyed(node: &KdlNode, name: &str) -> bool {
    named(children(node), "key").any(|key| key.entry(name).is_some())
}

/// Nothing for an expression, or for a setting that has keys.
fn property(node: &KdlNode, section: Section, group: &str, setting: &Setting) -> Option<Knob> {
    match node.entry(setting.name) {
        _ if is_keyed(node, setting.name) => None,
        Some(entry) => written(entry, section, group, setting),
        None if setting.default.is_empty() => None,
        None => Some(knob(section, group, setting, appended(node, &format!(" {}=", setting.name)))),
    }
}

fn written(entry: &KdlEntry, section: Section, group: &str, setting: &Setting) -> Option<Knob> {
    let mut value = numbers(entry).filter(|numbers| [1, 3].contains(&numbers.len()))?;
    value.resize(value.len().max(setting.default.len()), value[0]);
    Some(Knob { value, ..knob(section, group, setting, site_of(entry)) })
}

fn knob(section: Section, group: &str, setting: &Setting, site: Site) -> Knob {
    Knob {
        section,
        group: group.to_owned(),
        name: setting.name.to_owned(),
        doc: String::new(),
        kind: if setting.is_color { Kind::Color } else { Kind::Number },
        value: setting.default.to_vec(),
        limits: setting.limits,
        reach: Reach::Stage,
        site,
    }
}

fn numbers(entry: &KdlEntry) -> Option<Vec<f32>> {
    let finite = |word: &str| word.trim().parse().ok().filter(|it: &f32| it.is_finite());
    match entry.value() {
        KdlValue::String(text) => text.split(',').map(finite).collect(),
        KdlValue::Bool(flag) => Some(vec![f32::from(*flag)]),
        other => finite(&other.to_string()).map(|number| vec![number]),
    }
}

fn site_of(entry: &KdlEntry) -> Site {
    let end = entry.span().offset() + entry.span().len();
    let length = entry.format().map_or(0, |format| format.value_repr.len());
    Site { bytes: end - length..end, ..Site::default() }
}

/// After the node's last value.
fn appended(node: &KdlNode, before: &str) -> Site {
    let last = node.entries().last().map_or(node.name().span(), KdlEntry::span);
    let end = last.offset() + last.len();
    Site { bytes: end..end, before: before.to_owned(), ..Site::default() }
}

/// For a new node, first in the stage and indented like the one that was.
fn line(text: &str, stages: &[&KdlNode], name: &str) -> Site {
    let opening = stages.iter().find_map(|stage| {
        let first = children(stage).first()?.name().span().offset();
        let start = stage.name().span().offset();
        Some((start + text[start..first].find('{')? + 1, first))
    });
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (at, before, after) = match opening {
        Some((inside, first)) => match text[inside..first].find(newline) {
            Some(end) => {
                let indent = text[..first].rsplit('\n').next().filter(|it| it.trim().is_empty());
                (inside + end, format!("{newline}{}", indent.unwrap_or_default()), String::new())
            }
            None => (inside, " ".to_owned(), ";".to_owned()),
        },
        None => (text.len(), format!("{newline}stage {{ "), format!(" }}{newline}")),
    };
    Site { source: 0, bytes: at..at, before: format!("{before}{name} "), after }
}
