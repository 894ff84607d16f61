//! From the parsed document to geometry. Its `info` names a user and a machine, and is never read.

use super::attributes::{Attribute, Outcome, split_off_weights};
use super::budget::Budget;
use super::fault::{Checked, Fault, malformed};
use super::node::Node;
use super::primitives::Primitives;
use super::{groups, skin};
use crate::bytes::Bytes;
use crate::error::quote;
use crate::geometry::Geometry;
use crate::import::{BatchColumn, Sink};
use crate::numbers::Storage;
use crate::schema::{Class, Meaning, Role, Schema};

/// Attributes and groups together. Later steps compare each column with every other.
const MAX_COLUMNS: usize = 8192;

pub(super) fn read(root: Node, budget: &mut Budget, sink: &mut Sink) -> Checked<Geometry> {
    if root.get("pointcount").is_null() {
        return Err(Fault::Remediable(
            "this is JSON, but not Houdini geometry, as it has no `pointcount`".to_owned(),
            "Save the points from Houdini as .bgeo.sc, or from another program as PLY or CSV",
        ));
    }
    let count = |key| root.get(key).or(Node::Integer(0)).count(key);
    let (points, vertices) = (count("pointcount")?, count("vertexcount")?);
    let primitives = count("primitivecount")?;

    let mut reader = Reader { columns: Vec::new(), lost: Vec::new(), budget };
    for (class, count, attributes, groups) in [
        (Class::Point, points, "pointattributes", Some("pointgroups")),
        (Class::Vertex, vertices, "vertexattributes", Some("vertexgroups")),
        (Class::Primitive, primitives, "primitiveattributes", Some("primitivegroups")),
        (Class::Detail, 1, "globalattributes", None),
    ] {
        for entry in root.get("attributes").get(attributes).items() {
            reader.add_attribute(class, count, entry)?;
        }
        for entry in groups.map_or(Node::Null, |key| root.get(key)).items() {
            reader.add_group(class, count, entry)?;
        }
    }
    let Reader { columns, mut lost, budget } = reader;
    for group in root.get("edgegroups").items() {
        let name = group.item(0).get("name").or(group.get("name"));
        lost.push(format!("the edge group {}", quote(name.text().unwrap_or_default())));
    }

    let mut geometry = Geometry::default();
    geometry.columns = columns;
    settle_position(&mut geometry.columns, points)?;
    geometry.vertex_points = read_topology(root.get("topology"), vertices)?;
    let tally = Primitives::new(&mut geometry, primitives, sink.options().outlines, budget)
        .read(root.get("primitives"))?;
    tally.warnings().take(MAX_NAMED).for_each(|warning| sink.warn(warning));
    warn_of("not kept", &lost, sink);
    Ok(geometry)
}

struct Reader<'a> {
    columns: Vec<BatchColumn>,
    lost: Vec<String>,
    budget: &'a mut Budget,
}

impl Reader<'_> {
    fn add_attribute(&mut self, class: Class, count: usize, entry: Node) -> Checked<()> {
        let (header, body) = (entry.item(0), entry.item(1));
        let name = self.name_in(header, class)?;
        let attribute = Attribute { class, name, count, header, body };
        let place = format!("the {class} attribute {}", quote(name));
        let within = |fault: Fault| fault.within(&place);
        if attribute.kind() == "indexpair"
            && let Some(columns) = skin::read(&attribute, self.budget).map_err(within)?
        {
            self.columns.extend(columns);
            return Ok(());
        }
        match attribute.read(self.budget).map_err(within)? {
            Outcome::Kept(column) => self.columns.push(column),
            Outcome::Lost(why) => self.lost.push(format!("{place} ({why})")),
        }
        Ok(())
    }

    fn add_group(&mut self, class: Class, count: usize, entry: Node) -> Checked<()> {
        let schema = Schema::attribute(class, self.name_in(entry.item(0), class)?, Storage::U8, 1);
        let schema = Schema { role: Role::Group, meaning: Meaning::None, ..schema };
        let members = groups::read_members(entry.item(1).get("selection"), count, self.budget)
            .map_err(|fault| fault.within(&describe(&schema)))?;
        self.columns.push(BatchColumn::new(schema, members));
        Ok(())
    }

    /// The name of the next column, if there is room for one.
    fn name_in<'a>(&self, header: Node<'a>, class: Class) -> Checked<&'a str> {
        if self.columns.len() >= MAX_COLUMNS {
            return Err(Fault::Remediable(
                format!("there are more than {MAX_COLUMNS} attributes and groups"),
                "In Houdini, delete those that are not needed, or turn groups into a name attribute",
            ));
        }
        let nameless = || Fault::Malformed(format!("a {class} attribute or group has no name"));
        header.get("name").text().ok_or_else(nameless)
    }
}

fn settle_position(columns: &mut Vec<BatchColumn>, points: usize) -> Checked<()> {
    match columns.iter_mut().find(|column| column.schema.is_position()) {
        Some(position)
            if position.schema.width == 4
                && position.schema.storage.is_float()
                && !position.schema.array =>
        {
            let weights = split_off_weights(position);
            let is_weight =
                |each: &BatchColumn| each.schema.is(Class::Point, Role::Attribute, "Pw");
            if !columns.iter().any(is_weight) {
                columns.extend(weights);
            }
        }
        Some(position) if !position.schema.is_consistent() => {
            let found = position.schema.describe();
            return malformed(format!("the point attribute `P` is {found}, and not three numbers"));
        }
        None if points == 0 => {
            columns.push(BatchColumn::new(Schema::position(Storage::F32), Bytes::default()));
        }
        _ => {}
    }
    Ok(())
}

fn read_topology(topology: Node, vertices: usize) -> Checked<Vec<u32>> {
    let points = match topology.get("pointref").get("indices") {
        Node::Null => Vec::new(),
        indices => indices.indices("indices").map_err(|fault| fault.within("the topology"))?,
    };
    if points.len() != vertices {
        let found = points.len();
        return malformed(format!("there are {found} vertices, but the file claims {vertices}"));
    }
    Ok(points)
}

fn describe(schema: &Schema) -> String {
    let role = if schema.role == Role::Group { "group" } else { "attribute" };
    format!("the {} {role} {}", schema.class, quote(&schema.name))
}

const MAX_NAMED: usize = 32;

fn warn_of(what: &str, names: &[String], sink: &mut Sink) {
    let (named, others) = names.split_at(names.len().min(MAX_NAMED));
    match (named.join(", "), others.len()) {
        _ if names.is_empty() => {}
        (list, 0) => sink.warn(format!("{what}: {list}")),
        (list, more) => sink.warn(format!("{what}: {list} and {more} more")),
    }
}
