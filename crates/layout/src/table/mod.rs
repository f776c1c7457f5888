//! Table layout, as CSS Tables 3 describes it and Chromium does it.

mod columns;
mod rows;

use std::sync::Arc;

use style::computed_values::border_collapse::T as BorderCollapse;
use style::values::computed::BorderStyle;
use style::values::specified::box_::DisplayInside;
use taffy::{LengthPercentage, Size};

use crate::boxes::{BoxId, Kind, Level, Tree};
use crate::flow::Edges;

/// Far above real use. Spans could otherwise ask for more memory than there is, which no panic handler survives.
const SLOT_LIMIT: usize = 50_000_000;

/// Which cell is where.
#[derive(Default)]
pub struct Grid {
    /// In the order that they are shown, each with its rows.
    sections: Vec<(BoxId, std::ops::Range<usize>)>,
    rows: Vec<BoxId>,
    cells: Vec<Cell>,
    /// The `col` and `colgroup` boxes, outer ones first, each with its columns.
    column_boxes: Vec<(BoxId, std::ops::Range<usize>)>,
    column_count: usize,
    spacing: Size<f32>,
}

struct Cell {
    id: BoxId,
    rows: std::ops::Range<usize>,
    columns: std::ops::Range<usize>,
}

impl Tree {
    /// The first call also gives the table and its cells their collapsed borders.
    pub fn table_grid(&mut self, table: BoxId) -> Arc<Grid> {
        if let Some(grid) = &self[table].memo.table {
            return grid.clone();
        }
        let mut grid = Grid::default();
        let mut sections = self.children_where(table, |it| it.kind == Kind::Section);
        let first = |kind| sections.iter().copied().find(|&it| self[it].style.clone_display().inside() == kind);
        let (header, footer) = (first(DisplayInside::TableHeaderGroup), first(DisplayInside::TableFooterGroup));
        sections.sort_by_key(|&it| (Some(it) != header, Some(it) == footer));
        sections.into_iter().for_each(|section| self.add_section(section, &mut grid));
        let mut next = 0;
        for group in self.children_where(table, |it| it.kind == Kind::Column) {
            let (start, at) = (next, grid.column_boxes.len());
            for &column in &self[group].children {
                grid.column_boxes.push((column, next..next + self[column].spans.0));
                next += self[column].spans.0;
            }
            next = if next == start { start + self[group].spans.0 } else { next };
            grid.column_boxes.insert(at, (group, start..next));
        }
        grid.column_count = grid.column_count.max(next);
        let style = self[table].style.clone();
        if style.clone_border_collapse() == BorderCollapse::Collapse {
            self.collapse_borders(table, &grid);
        } else {
            let spacing = style.clone_border_spacing();
            grid.spacing =
                Size { width: spacing.horizontal(), height: spacing.vertical() }.map(|it| it.to_f32_px().floor());
        }
        self[table].memo.table.insert(Arc::new(grid)).clone()
    }

    fn add_section(&self, section: BoxId, grid: &mut Grid) {
        let (start, rows) = (grid.rows.len(), self.children_where(section, |it| it.kind == Kind::Row));
        let end = start + rows.len();
        // For each column, the first row in which it is free.
        let mut free_from: Vec<usize> = Vec::new();
        for (row, &id) in (start..).zip(&rows) {
            let mut column = 0;
            for id in self.children_where(id, |it| it.level == Level::Cell) {
                column += free_from.iter().skip(column).take_while(|&&from| from > row).count();
                let (across, down) = self[id].spans;
                let cell = Cell {
                    id,
                    rows: row..if down == 0 { end } else { end.min(row + down) },
                    columns: column..column + across,
                };
                column += across;
                free_from.resize(free_from.len().max(column), 0);
                free_from[cell.columns.clone()].fill(cell.rows.end);
                grid.cells.push(cell);
            }
        }
        grid.column_count = grid.column_count.max(free_from.len());
        grid.rows.extend(rows);
        grid.sections.push((section, start..end));
    }

    /// At each edge the widest border wins, unless one is `hidden`, and the boxes on either side get half of it.
    fn collapse_borders(&mut self, table: BoxId, grid: &Grid) {
        let (rows, columns) = (grid.rows.len(), grid.column_count);
        assert!(rows * columns <= SLOT_LIMIT, "a table with collapsed borders has {rows} rows of {columns} columns");
        let cells = grid.cells.iter().map(|it| (it.id, it.rows.clone(), it.columns.clone()));
        let whole = (table, 0..rows, 0..columns);
        let parts = (cells.clone().chain([whole.clone()]))
            .chain(grid.rows.iter().enumerate().map(|(row, &id)| (id, row..row + 1, 0..columns)))
            .chain(grid.sections.iter().map(|(id, rows)| (*id, rows.clone(), 0..columns)))
            .chain(grid.column_boxes.iter().map(|(id, columns)| (*id, 0..rows, columns.clone())));
        // For each slot, the edge above it and the one to its left. Infinity stands for `hidden`.
        let mut edges = vec![[0.0_f32; 2]; (rows + 1) * (columns + 1)];
        let sides = |rows: &std::ops::Range<usize>, across: &std::ops::Range<usize>| {
            let level = |row| (row * (columns + 1) + across.start..row * (columns + 1) + across.end).step_by(1);
            let upright =
                |column| (rows.start * (columns + 1) + column..rows.end * (columns + 1) + column).step_by(columns + 1);
            [(level(rows.start), 0), (level(rows.end), 0), (upright(across.start), 1), (upright(across.end), 1)]
        };
        for (id, rows, across) in parts {
            let (widths, style) = (self[id].sizing.border, self[id].style.get_border());
            let own = [
                (widths.top, style.border_top_style),
                (widths.bottom, style.border_bottom_style),
                (widths.left, style.border_left_style),
                (widths.right, style.border_right_style),
            ];
            for ((slots, axis), (width, style)) in sides(&rows, &across).into_iter().zip(own) {
                let width = if style == BorderStyle::Hidden { f32::INFINITY } else { width };
                slots.for_each(|slot| edges[slot][axis] = edges[slot][axis].max(width));
            }
        }
        for (id, rows, across) in cells.chain([whole]) {
            let half = |(slots, axis): (std::iter::StepBy<std::ops::Range<usize>>, usize)| {
                slots.map(|slot| edges[slot][axis]).filter(|it| it.is_finite()).fold(0.0, f32::max) / 2.0
            };
            let [top, bottom, left, right] = sides(&rows, &across).map(half);
            self[id].sizing.border = Edges { left, right, top, bottom };
        }
        self[table].sizing.padding = self[table].sizing.padding.map(|_| LengthPercentage::length(0.0));
    }
}
