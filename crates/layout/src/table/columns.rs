//! The widths of a table's columns.

use style::computed_values::table_layout::T as TableLayout;
use taffy::Dimension;

use super::Grid;
use crate::boxes::{BoxId, Kind, Level, Tree};
use crate::flow::{Widths, is_percentage, resolve};

/// What a table is taken to want when percentages leave no room for its other columns.
const UNBOUNDED: f32 = 1_000_000.0;

/// What a column, or a cell, asks for.
#[derive(Clone, Copy, Default)]
struct Demand {
    min: f32,
    max: f32,
    /// As a fraction of the table.
    share: Option<f32>,
    /// Whether `max` was written as a width.
    is_fixed: bool,
    /// Whether any cell starts in the column. Others take no room and no spacing.
    is_used: bool,
}

impl Demand {
    fn include(&mut self, other: Self) {
        self.max = match (self.is_fixed, other.is_fixed) {
            (true, false) => self.max,
            (false, true) => other.max,
            _ => self.max.max(other.max),
        };
        self.min = self.min.max(other.min);
        self.max = self.max.max(self.min);
        self.share = [self.share, other.share].into_iter().flatten().reduce(f32::max);
        self.is_fixed |= other.is_fixed;
    }

    fn is_auto(&self) -> bool {
        self.is_used && !self.is_fixed && self.share.is_none()
    }
}

fn share_of(width: Dimension) -> Option<f32> {
    let share = resolve(width, Some(UNBOUNDED)).map(|it| it / UNBOUNDED);
    share.filter(|&share| share > 0.0 && is_percentage(width) && resolve(width, Some(0.0)) == Some(0.0))
}

/// Shares out `extra` in proportion to the first of the weights that is not zero throughout.
fn grow(widths: &mut [f32], columns: &[Demand], extra: f32, weights: &[&dyn Fn(&Demand) -> f32]) {
    let totals = weights.iter().map(|weight| (weight, columns.iter().map(weight).sum::<f32>()));
    if let Some((weight, total)) = totals.into_iter().find(|(_, total)| *total > 0.0) {
        widths.iter_mut().zip(columns).for_each(|(width, column)| *width += extra * weight(column) / total);
    }
}

/// Columns get their least widths, then their percentages, then their written widths, then what their content wants.
fn distribute(columns: &[Demand], target: f32) -> Vec<f32> {
    let at_stage = |stage: usize| -> Vec<f32> {
        let width = |it: &Demand| match it.share {
            Some(share) if stage >= 1 => it.min.max(share * target),
            None if stage >= 3 || stage == 2 && it.is_fixed => it.max,
            _ => it.min,
        };
        columns.iter().map(width).collect()
    };
    let mut widths = at_stage(0);
    for stage in 1..=3 {
        let (next, have) = (at_stage(stage), widths.iter().sum::<f32>());
        let want: f32 = next.iter().sum();
        if want >= target {
            let part = if want > have { ((target - have) / (want - have)).max(0.0) } else { 0.0 };
            return widths.iter().zip(next).map(|(from, to)| from + (to - from) * part).collect();
        }
        widths = next;
    }
    let extra = target - widths.iter().sum::<f32>();
    let weights: [&dyn Fn(&Demand) -> f32; 5] = [
        &|it| it.max * f32::from(it.is_auto()),
        &|it| f32::from(it.is_auto()),
        &|it| it.max * f32::from(it.share.is_none()),
        &|it| it.share.unwrap_or_default(),
        &|it| f32::from(it.is_used),
    ];
    grow(&mut widths, columns, extra, &weights);
    widths
}

/// Under `table-layout: fixed`: written widths, then percentages, and equal parts of the rest.
fn distribute_fixed(columns: &[Demand], target: f32) -> Vec<f32> {
    let mut widths: Vec<_> = columns.iter().map(|it| if it.is_fixed { it.max } else { 0.0 }).collect();
    let left = |widths: &[f32]| (target - widths.iter().sum::<f32>()).max(0.0);
    let written = |it: &Demand| it.share.map_or(0.0, |share| share * target + it.max);
    let shared = left(&widths).min(columns.iter().map(written).sum());
    grow(&mut widths, columns, shared, &[&written]);
    let extra = left(&widths);
    grow(
        &mut widths,
        columns,
        extra,
        &[&|it| f32::from(it.is_auto()), &|it| it.max * f32::from(it.is_fixed), &written, &|_| 1.0],
    );
    widths
}

impl Tree {
    fn is_fixed_table(&self, table: BoxId) -> bool {
        self[table].style.clone_table_layout() == TableLayout::Fixed && !self[table].sizing.size.width.is_auto()
    }

    fn cell_demand(&mut self, id: BoxId, is_fixed_table: bool) -> Demand {
        let sizing = self[id].sizing;
        let length = |length| sizing.outer(length, None, sizing.edges(None).horizontal_axis_sum());
        let (written, least, most) = (length(sizing.size.width), length(sizing.min.width), length(sizing.max.width));
        // In a fixed table, a percentage of the content box leaves the cell's edges to be added.
        let edges = length(Dimension::length(0.0)).filter(|_| !sizing.is_border_box).unwrap_or_default();
        let content = if is_fixed_table { Widths::both(edges) } else { self.content_widths(id, None, None) };
        let clamp = |width: f32| width.min(most.unwrap_or(width)).max(least.unwrap_or_default());
        let min = if is_fixed_table { 0.0 } else { clamp(content.min) };
        Demand {
            min,
            max: clamp(written.unwrap_or(content.max)).max(min),
            share: share_of(sizing.size.width),
            is_fixed: written.is_some(),
            is_used: true,
        }
    }

    fn demands(&mut self, table: BoxId, grid: &Grid) -> Vec<Demand> {
        let is_fixed = self.is_fixed_table(table);
        let mut columns = vec![Demand { is_used: is_fixed, ..Demand::default() }; grid.column_count];
        for (id, range) in grid.column_boxes.iter().filter(|it| !self[it.0].sizing.size.width.is_auto()) {
            let width = self[*id].sizing.size.width;
            let max = resolve(width, None);
            columns[range.clone()].fill(Demand {
                min: 0.0,
                max: max.unwrap_or_default(),
                share: share_of(width),
                is_fixed: max.is_some(),
                is_used: true,
            });
        }
        let mut cells: Vec<_> = grid.cells.iter().filter(|it| !is_fixed || it.rows.start == 0).collect();
        cells.iter().for_each(|cell| columns[cell.columns.start].is_used = true);
        cells.sort_by_key(|cell| cell.columns.len());
        for cell in cells {
            let (own, spanned) = (self.cell_demand(cell.id, is_fixed), &mut columns[cell.columns.clone()]);
            let count = spanned.iter().filter(|it| it.is_used).count() as f32;
            let gaps = (count - 1.0) * grid.spacing.width;
            if is_fixed {
                let each =
                    Demand { max: ((own.max - gaps) / count).max(0.0), share: own.share.map(|it| it / count), ..own };
                spanned.iter_mut().filter(|it| it.is_auto()).for_each(|column| *column = each);
            } else if let [column] = spanned {
                column.include(own);
            } else {
                let lacking = own.share.unwrap_or_default() - spanned.iter().filter_map(|it| it.share).sum::<f32>();
                let mut shares = vec![0.0; spanned.len()];
                let is_free = |it: &Demand| f32::from(it.is_used && it.share.is_none());
                grow(&mut shares, spanned, lacking.max(0.0), &[&|it| it.max * is_free(it), &is_free]);
                spanned
                    .iter_mut()
                    .zip(shares)
                    .filter(|it| it.1 > 0.0)
                    .for_each(|(column, share)| column.share = Some(share));
                let (mins, maxes) = (distribute(spanned, own.min - gaps), distribute(spanned, own.max - gaps));
                for (column, (min, max)) in spanned.iter_mut().zip(mins.into_iter().zip(maxes)) {
                    (column.min, column.max) = (column.min.max(min), column.max.max(max).max(min));
                }
            }
        }
        let mut left = 1.0_f32;
        for share in columns.iter_mut().filter(|_| !is_fixed).filter_map(|it| it.share.as_mut()) {
            *share = share.min(left);
            left -= *share;
        }
        columns
    }

    /// Inside its padding and border.
    pub fn table_widths(&mut self, table: BoxId) -> Widths {
        let grid = self.table_grid(table);
        let (columns, is_fixed) = (self.demands(table, &grid), self.is_fixed_table(table));
        let min: f32 = columns.iter().map(|it| if is_fixed && it.is_fixed { it.max } else { it.min }).sum();
        let mut max: f32 = columns.iter().map(|it| it.max).sum();
        let is_squeezed = |id: BoxId| matches!(self[id].kind, Kind::Flex | Kind::Grid | Kind::Row);
        if is_fixed && is_percentage(self[table].sizing.size.width) {
            max = UNBOUNDED;
        } else if columns.iter().any(|it| it.share.is_some()) && !self.ancestors(table).take(3).any(is_squeezed) {
            let rest = columns.iter().filter(|it| it.share.is_none()).map(|it| it.max).sum::<f32>();
            let unclaimed = 1.0 - columns.iter().filter_map(|it| it.share).sum::<f32>();
            let claims = columns.iter().filter_map(|it| Some((it.max, it.share?))).chain([(rest, unclaimed)]);
            max = claims
                .filter(|it| it.0 > 0.0)
                .map(|(width, share)| (width / share.max(0.0)).min(UNBOUNDED))
                .fold(max, f32::max);
        }
        let mut widths = Widths { min, max }.plus(spacing(&columns, &grid));
        let edges = self[table].sizing.edges(None).horizontal_axis_sum();
        for caption in self.children_where(table, |it| it.level == Level::Caption) {
            widths = widths.at_least(Widths::both(self.contribution(caption, None).min - edges));
        }
        widths
    }

    /// Where each column starts and ends, from the start of the table's content box.
    pub(super) fn place_columns(&mut self, table: BoxId, grid: &Grid, width: f32) -> Vec<(f32, f32)> {
        let columns = self.demands(table, grid);
        let target = width - spacing(&columns, grid);
        let widths =
            if self.is_fixed_table(table) { distribute_fixed(&columns, target) } else { distribute(&columns, target) };
        let mut end = 0.0;
        let place = |(width, column): (f32, &Demand)| {
            let start = end + if column.is_used { grid.spacing.width } else { 0.0 };
            end = start + width;
            (start, end)
        };
        widths.into_iter().zip(&columns).map(place).collect()
    }
}

fn spacing(columns: &[Demand], grid: &Grid) -> f32 {
    match columns.iter().filter(|it| it.is_used).count() {
        0 => 0.0,
        count => (count + 1) as f32 * grid.spacing.width,
    }
}
