//! Puts children under their parent, with the anonymous boxes that flex, grid and table layout need between them.

use taffy::Dimension;

use super::{BoxId, Builder, Kind, LayoutBox, Level};
use crate::flow::is_percentage;

impl Builder<'_> {
    pub(super) fn adopt(&mut self, parent: BoxId, children: Vec<BoxId>) {
        let kind = self.tree[parent].kind;
        let (wrapper, belongs): (_, fn(&LayoutBox) -> bool) = match kind {
            Kind::Flex | Kind::Grid => ((Kind::Flow, Level::Block), |it| !it.is_fragmented()),
            Kind::Table => ((Kind::Section, Level::TablePart), |it| {
                matches!(it.kind, Kind::Section | Kind::Column) || it.level == Level::Caption
            }),
            Kind::Section => ((Kind::Row, Level::TablePart), |it| it.kind == Kind::Row),
            Kind::Row => ((Kind::Flow, Level::Cell), |it| it.level == Level::Cell),
            Kind::Column => {
                return self
                    .link(parent, children.into_iter().filter(|&it| self.tree[it].kind == Kind::Column).collect());
            }
            _ => {
                let level = if kind == Kind::Inline { Level::Inline } else { Level::Block };
                ((Kind::Table, level), |it| !matches!(it.level, Level::Caption | Level::Cell | Level::TablePart))
            }
        };
        if children.iter().all(|&child| belongs(&self.tree[child])) {
            return self.link(parent, children);
        }
        let (mut adopted, mut strays) = (Vec::with_capacity(children.len()), Vec::new());
        for child in children {
            let it = &self.tree[child];
            let is_between_cells = wrapper.0 == Kind::Table && !strays.is_empty() && is_blank(it);
            if (belongs(it) || it.level == Level::OutOfFlow && strays.is_empty()) && !is_between_cells {
                adopted.extend(self.wrap(parent, wrapper, std::mem::take(&mut strays)));
                adopted.push(child);
            } else {
                strays.push(child);
            }
        }
        adopted.extend(self.wrap(parent, wrapper, strays));
        self.link(parent, adopted);
    }

    fn wrap(&mut self, parent: BoxId, (kind, level): (Kind, Level), children: Vec<BoxId>) -> Option<BoxId> {
        if children.iter().all(|&child| is_blank(&self.tree[child])) {
            return None;
        }
        let element = self.tree[parent].element;
        let style = self.styles.anonymous(self.dom, element, &self.tree[parent].style);
        let wrapper = self.add(element, &style, kind, level);
        self.adopt(wrapper, children);
        Some(wrapper)
    }

    fn link(&mut self, parent: BoxId, mut children: Vec<BoxId>) {
        let has_items = matches!(self.tree[parent].kind, Kind::Flex | Kind::Grid);
        for &child in &children {
            self.tree[child].parent = Some(parent);
            let (it, sizing) = (&self.tree[child], &self.tree[child].sizing);
            let is_relative = |length: Dimension| is_percentage(length) || length.is_stretch();
            let has_own = it.kind != Kind::Text
                && [sizing.size.height, sizing.min.height, sizing.max.height].into_iter().any(is_relative);
            let passes_on = (has_items || it.kind == Kind::Inline)
                && (it.has_relative_heights || it.natural.ratio.or(sizing.ratio).is_some());
            let is_flexed = has_items && is_percentage(it.style.for_taffy().flex_basis);
            self.tree[parent].has_relative_heights |= has_own || passes_on || is_flexed;
            if has_items && matches!(self.tree[child].level, Level::Float | Level::Inline) {
                self.tree[child].level = Level::Block;
            }
        }
        if has_items {
            children.sort_by_key(|&child| self.tree[child].style.get_position().order);
        }
        self.tree[parent].children = children;
    }
}

fn is_blank(it: &LayoutBox) -> bool {
    it.kind == Kind::Text && it.text.trim_ascii().is_empty()
}
