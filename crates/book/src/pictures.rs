//! Wireframes and the picture of the data wiring, as SVG.

use std::collections::BTreeMap;

use greenroom_behaviour::{Column, Frame, Node, Shape, ShapeKind};
use greenroom_protocol::Rect;

use crate::html::{Site, escape, page_file, part_file};

/// A column of the wiring shows its best connected nodes, up to this many.
const MOST_NODES: usize = 80;
const NODE: (usize, usize) = (232, 28);
const GAP: (usize, usize) = (64, 10);

fn shape(Shape { kind, rect: Rect { x, y, width, height }, text, runs_past }: &Shape) -> String {
    let rect = |class: &str, y: f32, height: f32| {
        let past = if *runs_past { " past" } else { "" };
        format!(r#"<rect class="{class}{past}" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="4"/>"#)
    };
    match kind {
        ShapeKind::Text if text.is_empty() => String::new(),
        ShapeKind::Text => {
            let (size, base, text) = (height * 0.87, y + height * 0.79, escape(text));
            format!(
                r#"<text x="{x:.1}" y="{base:.1}" font-size="{size:.1}" textLength="{width:.1}" lengthAdjust="spacingAndGlyphs">{text}</text>"#
            )
        }
        ShapeKind::Placeholder => rect("placeholder", y + height * 0.25, height * 0.55),
        ShapeKind::Box => rect("box", *y, *height),
        ShapeKind::Button => rect("button", *y, *height),
        ShapeKind::Field => rect("field", *y, *height),
        ShapeKind::Picture => rect("picture", *y, *height),
    }
}

/// What runs past the width is drawn beyond a dashed edge.
pub fn wireframe(frame: &Frame, most_height: f32) -> String {
    let (edge, past) = (frame.width as f32, frame.shapes.iter().filter(|shape| shape.runs_past));
    let width = past.map(|shape| shape.rect.x + shape.rect.width + 8.0).fold(edge, f32::max).min(2.0 * edge);
    let height = frame.height.clamp(48.0, most_height);
    let line = if width > edge { format!(r#"<path class="edge" d="M{edge} 0V{height}"/>"#) } else { String::new() };
    let shapes: String = frame.shapes.iter().filter(|shape| shape.rect.y < height).map(shape).collect();
    format!(
        r#"<svg class="wireframe" role="img" aria-label="At {edge} pixels" viewBox="0 0 {width} {height}">{shapes}{line}</svg>"#
    )
}

/// The picture, and how many nodes it leaves out.
pub fn wiring(site: &Site) -> (String, usize) {
    let (wires, mut sources) = (&site.outline.wires, BTreeMap::<&Node, (usize, Vec<&Node>)>::new());
    for (from, to) in wires {
        sources.entry(from).or_default().0 += 1;
        sources.entry(to).or_default().1.push(from);
    }
    let (mut places, mut boxes, mut x) = (BTreeMap::<&Node, (usize, usize, usize)>::new(), String::new(), 0);
    let columns = [
        (Column::Page, "Pages"),
        (Column::Client, "Handlers and views"),
        (Column::Route, "Routes"),
        (Column::Data, "Facts and stores"),
    ];
    let tallest = columns
        .iter()
        .map(|(column, _)| sources.keys().filter(|it| it.column == *column).count().min(MOST_NODES))
        .max()
        .unwrap_or(0);
    let height = tallest * (NODE.1 + GAP.1);
    for (column, title) in columns {
        let mut nodes: Vec<_> = sources.iter().filter(|(node, _)| node.column == column).collect();
        if nodes.is_empty() {
            continue;
        }
        nodes.sort_by_key(|(_, (outgoing, incoming))| std::cmp::Reverse(outgoing + incoming.len()));
        nodes.truncate(MOST_NODES);
        // Each stands level with those that lead to it, so that few wires cross.
        let level = |incoming: &[&Node]| {
            let heights: Vec<_> = incoming.iter().filter_map(|it| places.get(it)).map(|(_, y, _)| *y).collect();
            heights.iter().sum::<usize>().checked_div(heights.len()).unwrap_or(usize::MAX)
        };
        nodes.sort_by_cached_key(|(node, (_, incoming))| (level(incoming), *node));
        boxes += &format!(r#"<text class="title" x="{x}" y="14">{title}</text>"#);
        let pitch = (height / nodes.len()).min(3 * NODE.1);
        for (row, (node, _)) in nodes.iter().enumerate() {
            let (y, number) = (34 + (height - pitch * nodes.len() + pitch - NODE.1) / 2 + row * pitch, places.len());
            places.insert(node, (x, y, number));
            let address = match column {
                Column::Page => format!(r#" href="{}""#, page_file(&node.name)),
                _ if site.outline.parts.contains_key(&node.part) => format!(r#" href="{}""#, part_file(&node.part)),
                _ => String::new(),
            };
            let short: String =
                node.name.chars().take(29).chain((node.name.chars().count() > 29).then_some('…')).collect();
            let (name, short, class) = (escape(&node.name), escape(&short), column as u8);
            boxes += &format!(
                r#"<a class="node column{class}" data-node="{number}"{address}><title>{name}</title><rect x="{x}" y="{y}" width="{}" height="{}" rx="7"/><text x="{}" y="{}">{short}</text></a>"#,
                NODE.0,
                NODE.1,
                x + 11,
                y + 18
            );
        }
        x += NODE.0 + GAP.0;
    }
    let curve = |(from, to): &(Node, Node)| {
        let ((x1, y1, from), (x2, y2, to)) = (places.get(from)?, places.get(to)?);
        let (x1, y1, y2, middle) = (x1 + NODE.0, y1 + NODE.1 / 2, y2 + NODE.1 / 2, (x1 + NODE.0 + x2) / 2);
        Some(format!(
            r#"<path data-from="{from}" data-to="{to}" d="M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}"/>"#
        ))
    };
    let (curves, width): (String, _) = (wires.iter().filter_map(curve).collect(), x.saturating_sub(GAP.0) + 2);
    let picture = format!(
        r#"<svg id="wiring" viewBox="-1 0 {width} {}" style="max-width:{width}px">{curves}{boxes}</svg>"#,
        height + 40
    );
    (picture, sources.len() - places.len())
}
