//! The heights of a table's rows, and the places of all its parts.

use greenroom_protocol::Rect;
use style::values::computed::table::CaptionSide;
use style::values::computed::{AlignmentBaseline, BaselineShift};
use style::values::generics::box_::BaselineShiftKeyword;
use style::values::specified::box_::DisplayInside;
use taffy::Size;

use super::{Cell, Grid};
use crate::boxes::{BoxId, LayoutBox, Level, Tree};
use crate::flow::{Height, Inside, Laid, Space, resolve};

#[derive(Clone, Copy, Default)]
struct Row {
    top: f32,
    height: f32,
    baseline: Option<f32>,
    /// Whether its height was written.
    is_fixed: bool,
    /// Whether a cell that spans rows starts in it.
    starts_span: bool,
}

/// The share of a cell's spare height that goes above its content. Nothing if it sits on the row's baseline.
fn share_above(cell: &LayoutBox) -> Option<f32> {
    match (&cell.style.get_box().baseline_shift, cell.style.get_box().alignment_baseline) {
        (BaselineShift::Keyword(BaselineShiftKeyword::Top), _) => Some(0.0),
        (BaselineShift::Keyword(BaselineShiftKeyword::Bottom), _) => Some(1.0),
        (_, AlignmentBaseline::Middle) => Some(0.5),
        _ => None,
    }
}

/// Rows with content and no written height grow first, in proportion to their heights.
fn grow(rows: &mut [Row], extra: f32) {
    let weights: [fn(&Row) -> f32; 4] =
        [|it| it.height * f32::from(!it.is_fixed), |it| f32::from(!it.is_fixed), |it| it.height, |_| 1.0];
    let totals = weights.map(|weight| (weight, rows.iter().map(weight).sum::<f32>()));
    if let Some((weight, total)) = totals.into_iter().find(|it| it.1 > 0.0 && extra > 0.0) {
        rows.iter_mut().for_each(|row| row.height += extra * weight(row) / total);
    }
}

impl Tree {
    pub fn lay_out_table(&mut self, table: BoxId, space: Space) -> Laid {
        let grid = self.table_grid(table);
        let (edges, is_rtl) = (self[table].edges(), self[table].style.is_rtl());
        let width = space.width - edges.horizontal_axis_sum();
        let columns = self.place_columns(table, &grid, width);
        let across = |range: &std::ops::Range<usize>| {
            let (start, end) = (
                columns.get(range.start).map_or(0.0, |it| it.0),
                range.end.checked_sub(1).map_or(width, |last| columns[last].1),
            );
            Rect { x: edges.left + if is_rtl { width - end } else { start }, width: end - start, ..Rect::default() }
        };
        let cell_space = |cell: &Cell, height| Space {
            width: across(&cell.columns).width,
            height,
            basis: Size { width: Some(width), height: None },
        };
        let contents: Vec<_> =
            grid.cells.iter().map(|cell| self.lay_out(cell.id, cell_space(cell, Height::Content))).collect();
        let mut rows = self.row_heights(&grid, &contents);

        let top = self.lay_out_captions(table, CaptionSide::Top, space.width, 0.0);
        let spacing = if grid.cells.is_empty() { 0.0 } else { grid.spacing.height };
        let gaps = (rows.len() + 1) as f32 * spacing;
        let natural = rows.iter().map(|it| it.height).sum::<f32>() + gaps + edges.vertical_axis_sum();
        let own = self[table].sizing.heights(space.basis);
        let height = natural.max(match space.height {
            Height::Own => own.clamp(own.preferred.unwrap_or_default()),
            Height::Content => 0.0,
            Height::Fixed(height) | Height::Loose(height) => {
                height - top - self.lay_out_captions(table, CaptionSide::Bottom, space.width, 0.0)
            }
        });
        let is_body = |id: BoxId| {
            !matches!(
                self[id].style.clone_display().inside(),
                DisplayInside::TableHeaderGroup | DisplayInside::TableFooterGroup
            )
        };
        let body = grid.sections.iter().filter(|it| is_body(it.0)).map(|it| it.1.clone()).reduce(|a, b| a.start..b.end);
        grow(&mut rows[body.filter(|it| !it.is_empty()).unwrap_or(0..grid.rows.len())], height - natural);

        let mut y = top + edges.top;
        for row in &mut rows {
            row.top = y + spacing;
            y = row.top + row.height;
        }
        let area = |down: &std::ops::Range<usize>, columns: &std::ops::Range<usize>| {
            let top = rows.get(down.start).map_or(y, |row| row.top);
            Rect {
                y: top,
                height: rows[down.clone()].last().map_or(0.0, |row| row.top + row.height - top),
                ..across(columns)
            }
        };
        let (all_rows, all_columns) = (0..rows.len(), 0..columns.len());
        grid.sections.iter().for_each(|(id, range)| self[*id].rect = area(range, &all_columns));
        grid.rows.iter().enumerate().for_each(|(row, &id)| self[id].rect = area(&(row..row + 1), &all_columns));
        grid.column_boxes.iter().for_each(|(id, range)| self[*id].rect = area(&all_rows, range));
        for (cell, content) in grid.cells.iter().zip(&contents) {
            let (rect, mut content) = (area(&cell.rows, &cell.columns), *content);
            let is_definite = own.preferred.is_some()
                || rows[cell.rows.start].is_fixed && !self[cell.id].sizing.size.height.is_auto();
            if is_definite && self[cell.id].has_relative_heights {
                content = self.lay_out(cell.id, cell_space(cell, Height::Fixed(rect.height)));
            }
            let it = &mut self[cell.id];
            let to_baseline =
                || rows[cell.rows.start].baseline.zip(content.first_baseline).map_or(0.0, |(row, own)| row - own);
            (it.shift.y, it.rect) =
                (share_above(it).map_or_else(to_baseline, |share| (rect.height - content.height) * share), rect);
        }
        let baseline = rows.first().map(|row| row.top + row.baseline.unwrap_or(row.height));
        let height = self.lay_out_captions(table, CaptionSide::Bottom, space.width, top + height);
        let height = self[table].guessed_height(height);
        Laid { height, first_baseline: baseline, last_baseline: baseline }
    }

    fn row_heights(&self, grid: &Grid, contents: &[Laid]) -> Vec<Row> {
        let written = |id: &BoxId| resolve(self[*id].sizing.size.height, None);
        let row = |height: Option<f32>| Row {
            height: height.unwrap_or_default(),
            is_fixed: height.is_some(),
            ..Row::default()
        };
        let mut rows: Vec<_> = grid.rows.iter().map(written).map(row).collect();
        let baseline_of = |cell: &Cell, content: &Laid| {
            let it = &self[cell.id];
            let is_aligned = share_above(it).is_none() && !it.children.is_empty();
            is_aligned.then(|| content.first_baseline.unwrap_or(content.height - it.edges().bottom))
        };
        let mut cells: Vec<_> = grid.cells.iter().zip(contents).collect();
        for (cell, content) in &cells {
            let row = &mut rows[cell.rows.start];
            row.starts_span |= cell.rows.len() > 1;
            row.baseline = [row.baseline, baseline_of(cell, content)].into_iter().flatten().reduce(f32::max);
        }
        cells.sort_by_key(|(cell, _)| cell.rows.len());
        for (cell, content) in cells {
            let spanned = &mut rows[cell.rows.clone()];
            let lowered = spanned[0].baseline.zip(baseline_of(cell, content)).map_or(0.0, |(row, own)| row - own);
            // Without a doctype, a cell's height is that of its border box.
            let written =
                if self.is_quirky { written(&cell.id) } else { self[cell.id].sizing.heights(Size::NONE).preferred };
            let have = spanned.iter().map(|it| it.height + grid.spacing.height).sum::<f32>() - grid.spacing.height;
            spanned[0].is_fixed |= written.is_some() && cell.rows.len() == 1;
            let lack = ((content.height + lowered).max(written.unwrap_or_default()) - have).max(0.0);
            // Rows in which other such cells start take it all, since those may need it too.
            match spanned[1..].iter().filter(|it| it.starts_span).count() {
                0 => grow(spanned, lack),
                count => {
                    spanned[1..].iter_mut().filter(|it| it.starts_span).for_each(|it| it.height += lack / count as f32)
                }
            }
        }
        rows
    }

    /// Returns where they end.
    fn lay_out_captions(&mut self, table: BoxId, side: CaptionSide, width: f32, mut y: f32) -> f32 {
        let inside = Inside { left: 0.0, top: 0.0, width, height: None };
        for id in self.children_where(table, |it| it.level == Level::Caption && it.style.clone_caption_side() == side) {
            let space = self.block_space(id, inside, width);
            let (x, height) = (self.left_in(id, space.width, inside), self.lay_out(id, space).height);
            let it = &mut self[id];
            it.rect = Rect { x, y: y + it.margin.top, width: space.width, height };
            y += height + it.margin.vertical_axis_sum();
        }
        y
    }
}
