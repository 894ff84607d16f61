//! Generates docs/modules.md from the library.

use std::fmt::Write;

use kdl::{KdlDocument, KdlNode, KdlValue};

use super::{in_repository, read};

const PREFACE: &str = "# Modules

<!-- Generated from runtime/library. Edit the modules, and run: USVA_WRITE_DOCS=1 cargo test --workspace module_reference -->

These are built in, and written in [the same language](effects.md#modules) as your own. Inputs are given by
name, or in the order of their table, and each may be an [expression](expressions.md).
";

fn text(value: Option<&KdlValue>) -> String {
    let text = |value: &KdlValue| value.as_string().map_or(value.to_string(), str::to_owned);
    value.map(text).unwrap_or_default()
}

fn parts<'a>(module: &'a KdlNode, kind: &'a str) -> impl Iterator<Item = &'a KdlNode> {
    module.iter_children().filter(move |part| part.name().value() == kind)
}

fn describe(page: &mut String, module: &KdlNode) {
    let (name, doc) = (text(module.get(0)), text(module.get("doc")));
    assert!(!doc.is_empty(), "the module `{name}` has no doc");
    let steps = || ["update", "finish", "collide"].into_iter().flat_map(|kind| parts(module, kind));
    let place = match steps().next().map(|code| text(code.get(0))) {
        _ if module.name().value() == "template" => "It is a template.",
        _ if doc.starts_with("In a ") => "",
        Some(code) if code.contains("voxel.") => "It goes in a `volume`.",
        Some(_) => "It goes in `update` or a `stage`.",
        None => "It goes in `spawn`.",
    };
    write!(page, "\n### `{name}`\n\n{}", format!("{doc} {place}").trim_end()).unwrap();
    if let Some(base) = module.get("template") {
        write!(page, " It also has the inputs of [`{0}`](#{0}).", text(Some(base))).unwrap();
    }
    parts(module, "requires")
        .for_each(|it| write!(page, " It must follow `{}`.", text(it.get(0))).unwrap());
    let attribute = |node: &KdlNode| {
        let meaning =
            node.get("doc").map(|doc| format!(" ({})", text(Some(doc)))).unwrap_or_default();
        format!("`{}`{meaning}", text(node.get(0)))
    };
    let attributes: Vec<_> = parts(module, "attribute").map(attribute).collect();
    if !attributes.is_empty() {
        write!(page, "\n\nAttributes: {}.", attributes.join(", ")).unwrap();
    }
    page.push('\n');
    if parts(module, "input").next().is_some() {
        page.push_str("\n| Input | Default | Meaning |\n| --- | --- | --- |\n");
    }
    for input in parts(module, "input") {
        let ty = input.get("type").map(|ty| format!(" ({})", text(Some(ty)))).unwrap_or_default();
        let default = input.get(1).map_or("Required".into(), |it| format!("`{}`", text(Some(it))));
        let bound = |name| Some(format!(", {name} {}", input.get(name)?));
        let bound = bound("min").or(bound("above")).unwrap_or_default();
        let cells =
            [format!("`{}`{ty}{bound}", text(input.get(0))), default, text(input.get("doc"))];
        writeln!(page, "| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | ")).unwrap();
    }
}

#[test]
fn the_module_reference_is_up_to_date() {
    let files = std::fs::read_dir(in_repository("runtime/library")).unwrap();
    let mut files: Vec<_> =
        files.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    files.sort();
    let (mut index, mut sections) =
        ("\n| Group | Modules and templates |\n| --- | --- |\n".to_owned(), String::new());
    for file in files {
        let library = KdlDocument::parse_v2(&read(&format!("runtime/library/{file}"))).unwrap();
        let modules = || {
            library
                .nodes()
                .iter()
                .filter(|node| ["module", "template"].contains(&node.name().value()))
        };
        let title = file[..1].to_uppercase() + file[1..].trim_end_matches(".kdl");
        let links: Vec<_> = modules().map(|it| format!("[`{0}`](#{0})", text(it.get(0)))).collect();
        writeln!(index, "| [{title}](../runtime/library/{file}) | {} |", links.join(", ")).unwrap();
        writeln!(sections, "\n## {title}").unwrap();
        modules().for_each(|module| describe(&mut sections, module));
    }
    let page = [PREFACE, &index, &sections].concat();
    if std::env::var_os("USVA_WRITE_DOCS").is_some() {
        std::fs::write(in_repository("docs/modules.md"), &page).unwrap();
    }
    assert!(
        read("docs/modules.md") == page,
        "docs/modules.md is stale. Run: USVA_WRITE_DOCS=1 cargo test --workspace module_reference"
    );
}
