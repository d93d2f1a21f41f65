//! The flame graph as an SVG file, with no script in it. The view of a finding has its sentence above
//! the graph, and its plot below.

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::circumstances::{cost_circumstances, title, wrapped};
use super::colour_key::{ColourKey, KeyEntry};
use super::colours::MATCHED;
use super::escaping::xml_text;
use super::job::{Output, SourceOutcome};
use super::{Caption, colours};
use crate::error::{Defect, Result};
use crate::profile::statistics::descending;
use crate::profile::{Kind, Side, Sorting, shortened};
use crate::query::{
    Cell, Colouring, FlameGraph, FlameQuery, LeadingMetric, Legend, Need, Plot, PlotQuery, Query,
    Row, ShadedBox, Wanted,
};
use crate::views::{FlameRequest, RowId, SharedRows};

/// All lengths are in pixels.
const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 10.0;
const HEADING: f64 = 32.0;
const LEVEL: f64 = 19.0;
const PLOT: f64 = 160.0;
/// A generous width for a letter of 12 pixels, since the reader's font is unknown.
const LETTER: f64 = 6.8;
const INK: &str = "#1b2029";
const MUTED: &str = "#5d6675";
const FADED: &str = "#eceef0";
/// So many letters fit in a line of text.
const LINE_LENGTH: usize = (WIDTH / LETTER / 1.1) as usize;
const MOST_MODULES: usize = 12;
const MOST_LEVELS: u32 = 2000;
const BRIEF_LEVELS: u32 = 8;
/// Boxes down to half a pixel are drawn, for those who zoom in.
const REQUEST: FlameRequest =
    FlameRequest { width: 2.0 * WIDTH, first_level: 0, level_count: MOST_LEVELS };

pub struct Figure {
    pub flame: FlameQuery,
    pub sentence: Option<String>,
    /// The text of the search, which the colour key quotes.
    pub search: String,
    /// The row whose cost on one side is plotted over the sources.
    pub plotted: Option<(SharedRows, RowId, Side)>,
    /// Whether it ends a little below the selection, so that several fit on a page.
    pub is_brief: bool,
}

impl Output for Figure {
    fn query(&self) -> &Query {
        &self.flame.query
    }

    fn needs(&mut self) -> Vec<Need> {
        let mut needs = FlameQuery::needs(&self.flame.query, &self.flame.settings);
        if !needs.is_empty() {
            // An inverted graph's rows are made as it is laid out, and the colours must cover them.
            self.flame.graph(REQUEST);
        }
        needs.extend(self.plot_query().map(|(plot, row)| plot.need(Wanted::Distribution(row))));
        needs
    }

    fn write(&mut self, _: &SourceOutcome<'_>, out: &mut dyn Write) -> Result<Vec<String>> {
        let mut graph = self.flame.graph(REQUEST);
        if self.is_brief {
            let selected = graph.boxes.iter().filter(|own| own.is_selected);
            let widest = selected.max_by(|a, b| a.layout.width.total_cmp(&b.layout.width));
            let count = widest.map_or(0, |own| own.layout.level + 2).max(BRIEF_LEVELS);
            graph.boxes.retain(|own| own.layout.level < count);
            self.is_brief = graph.level_count > count;
            graph.level_count = graph.level_count.min(count);
        }
        self.draw(&graph, out).map_err(Defect::Io)?;
        let is_cut = graph.level_count > MOST_LEVELS;
        Ok(Vec::from_iter(
            is_cut.then(|| format!("Only the first {MOST_LEVELS} levels are drawn.")),
        ))
    }
}

impl Figure {
    fn leading(&self) -> LeadingMetric<'_> {
        LeadingMetric::new(&self.flame.query, &self.flame.metric)
    }

    fn plot_query(&self) -> Option<(PlotQuery<'_>, RowId)> {
        let (rows, row, side) = self.plotted.clone()?;
        Some((PlotQuery::new(self.leading(), rows, side)?, row))
    }

    fn draw(&self, graph: &FlameGraph, out: &mut dyn Write) -> io::Result<()> {
        let sentence = wrapped(self.sentence.as_deref().unwrap_or_default(), LINE_LENGTH);
        let (notes, key) = (
            wrapped(&self.notes(graph), LINE_LENGTH),
            ColourKey::new(self.key(graph), WIDTH, LETTER),
        );
        let plot = self.plot_query().and_then(|(plot, row)| plot.plot(row));
        let plot = plot.filter(|plot| !plot.by_source.is_empty());
        let top = HEADING + (sentence.len() + notes.len()) as f64 * LEVEL;
        let key_top = top + f64::from(graph.level_count.min(MOST_LEVELS)) * LEVEL + MARGIN;
        let bottom = key_top + f64::from(key.line_count()) * LEVEL;
        let width = WIDTH + 2.0 * MARGIN;
        let height = bottom + if plot.is_some() { PLOT } else { 0.0 } + MARGIN;
        let title = xml_text(&title(self.leading()));
        writeln!(
            out,
            r##"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="{INK}">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{MARGIN}" y="21" font-size="14" font-weight="bold">{title}</text>"##
        )?;
        for (index, line) in sentence.iter().chain(&notes).enumerate() {
            let (y, line) = (HEADING + 8.0 + index as f64 * LEVEL, xml_text(line));
            let (size, fill) = if index < sentence.len() { (13, INK) } else { (12, MUTED) };
            writeln!(
                out,
                r#"<text x="{MARGIN}" y="{y}" font-size="{size}" fill="{fill}">{line}</text>"#
            )?;
        }
        graph.boxes.iter().try_for_each(|own| self.draw_box(graph, own, top, out))?;
        key.draw([MARGIN, key_top], LEVEL, out)?;
        if let Some((plot, (rows, row, _))) = plot.zip(self.plotted.as_ref()) {
            draw_plot(&plot, &Row::new(&rows.get(), *row).full_name(), bottom, out)?;
        }
        writeln!(out, "</svg>")
    }

    fn notes(&self, graph: &FlameGraph) -> String {
        let (FlameQuery { query, settings, zoom, .. }, leading) = (&self.flame, self.leading());
        let rows = query.rows(settings.shape());
        let rows = rows.get();
        let costs = leading.cost_cells(&rows, *zoom, self.flame.own_costs.as_deref());
        let exclusive = costs.as_ref().filter(|_| settings.inverted).map(|costs| &costs[1]);
        let mut notes = cost_circumstances(leading, &rows, *zoom, exclusive);
        if let Some(outlined) =
            graph.boxes.iter().find(|own| own.is_selected && own.layout.row != RowId::ROOT)
        {
            let name = Row::new(&rows, outlined.layout.row).name();
            notes.push(format!("The outline marks {}.", shortened(&name, LINE_LENGTH / 2)));
        }
        let widths = if settings.inverted {
            "exclusive cost, with the callers below"
        } else {
            "inclusive cost"
        };
        let is_of_both = settings.both_runs && leading.comparison().is_some();
        notes.push(format!(
            "Widths are {widths}{}.",
            if is_of_both { ", summed over both runs" } else { "" }
        ));
        notes.extend(self.is_brief.then(|| "Deeper levels are left out.".to_owned()));
        notes.join(" ")
    }

    fn key(&self, graph: &FlameGraph) -> Vec<KeyEntry> {
        let FlameQuery { query, settings, search, .. } = &self.flame;
        let entry = |fills: &[&str], text: &str| KeyEntry {
            fills: fills.iter().map(|&own| own.to_owned()).collect(),
            text: text.to_owned(),
        };
        if search.is_some() {
            return vec![
                entry(&[MATCHED], &format!("matches {}", self.search.trim())),
                entry(&[FADED], "does not"),
            ];
        }
        if let Some((column, Legend { low, high, signed, has_noise })) =
            settings.colour_column().zip(graph.legend.as_ref())
        {
            let shades = (if *signed { -8_i8 } else { 0 }..=8)
                .map(|step| colours::of_shade(f32::from(step) / 8.0));
            let side = column.side.name();
            let title = format!("{}, {side} {}", column.metric, column.measure.title());
            let noise = if *has_noise { "; grey is within the noise" } else { "" };
            let text = format!("from {low} to {high}: {}{noise}", title.trim());
            return vec![KeyEntry { fills: shades.collect(), text }];
        }
        let mut boxes = Vec::from_iter(graph.boxes.iter().filter(|own| !own.layout.is_above_zoom));
        boxes.order_by_key(|own| descending(own.layout.width));
        let captions = boxes.iter().map(|own| {
            Caption::new(query.tree().scopes(), own.scope, own.category, settings.colouring)
        });
        // The fills of each entry, by its text.
        let mut entries = IndexMap::<_, IndexSet<_, FxBuildHasher>, FxBuildHasher>::default();
        for caption in captions {
            let text = match (caption.kind, settings.colouring) {
                (Kind::Root, _) => continue,
                (_, Colouring::Category) => &caption.family,
                (Kind::Function, Colouring::Module) if entries.len() >= MOST_MODULES => continue,
                (Kind::Function, Colouring::Module) if caption.family.is_empty() => {
                    "unknown module"
                }
                (Kind::Function, Colouring::Module) => &caption.family,
                (Kind::Function, Colouring::Name) => "functions, by their names",
                (Kind::Inlined, _) => "inlined functions",
                (Kind::Loop, _) => "loops",
                (Kind::Line, _) => "lines",
                _ => continue,
            };
            entries.entry(text.to_owned()).or_default().insert(colours::of_caption(&caption));
        }
        entries
            .into_iter()
            .map(|(text, fills)| KeyEntry { fills: fills.into_iter().take(3).collect(), text })
            .collect()
    }

    fn draw_box(
        &self,
        graph: &FlameGraph,
        own: &ShadedBox,
        top: f64,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (FlameQuery { query, settings, search, .. }, layout) = (&self.flame, &own.layout);
        let (x, width) = (MARGIN + layout.left * WIDTH, layout.width * WIDTH);
        let y = top + f64::from(layout.level) * LEVEL;
        let caption =
            Caption::new(query.tree().scopes(), own.scope, own.category, settings.colouring);
        let fill = match own.shade {
            _ if own.is_match => MATCHED.to_owned(),
            _ if layout.is_above_zoom || search.is_some() => FADED.to_owned(),
            Some(shade) => colours::of_shade(shade),
            None => colours::of_caption(&caption),
        };
        let title = xml_text(&self.tooltip(layout.row));
        let (drawn, height) = (if width > 2.0 { width - 1.0 } else { width }, LEVEL - 1.0);
        write!(
            out,
            r#"<g><title>{title}</title><rect x="{x:.2}" y="{y}" width="{drawn:.2}" height="{height}" fill="{fill}""#
        )?;
        if own.is_selected && layout.row != RowId::ROOT {
            write!(out, r#" stroke="{INK}" stroke-width="2""#)?;
        }
        write!(out, "/>")?;
        let letters = ((width - 8.0) / LETTER) as usize;
        if letters >= 3 {
            let label = xml_text(&match graph.skipped_levels {
                count @ 1.. if layout.row == RowId::ROOT => {
                    format!("{} (levels left out below: {count})", caption.name)
                }
                _ => shortened(&caption.name, letters),
            });
            write!(out, r#"<text x="{:.1}" y="{}">{label}</text>"#, x + 4.0, y + 13.0)?;
        }
        writeln!(out, "</g>")
    }

    fn tooltip(&self, row: RowId) -> String {
        let rows = self.flame.query.rows(self.flame.settings.shape());
        let (rows, own_costs) = (rows.get(), self.flame.own_costs.as_deref());
        let name = Row::new(&rows, row).full_name();
        match self.leading().cost_cells(&rows, row, own_costs) {
            Some([Cell { text, percent, .. }, exclusive]) => {
                format!("{name}: inclusive {text} {percent}, exclusive {}", exclusive.text)
            }
            None => name,
        }
    }
}

/// A bar for each source, and their mean as a dashed line.
fn draw_plot(plot: &Plot, name: &str, top: f64, out: &mut dyn Write) -> io::Result<()> {
    let (bars, bottom) = (&plot.by_source, top + PLOT - LEVEL);
    let (step, full_height) = (WIDTH / bars.len() as f64, PLOT - HEADING - LEVEL);
    let figures =
        Vec::from_iter(plot.statistics.iter().map(|(name, value)| format!("{name} {value}")));
    let (name, figures) = (shortened(name, 50), figures.join(", "));
    let (noun, title) = (plot.noun, plot.title.trim());
    let heading = xml_text(&format!(
        "{name} over {noun}, {title}: {figures}. Bars start at 0, and the mean is dashed."
    ));
    writeln!(out, r#"<text x="{MARGIN}" y="{}">{heading}</text>"#, top + 22.0)?;
    let labels = bars.iter().map(|bar| bar.source.as_deref().unwrap_or_default());
    let longest = labels.clone().map(|label| label.chars().count()).max().unwrap_or(0);
    let stride = ((longest as f64 * LETTER / step).ceil() as usize).max(1);
    for (index, (bar, label)) in bars.iter().zip(labels).enumerate() {
        let (x, height) = (MARGIN + index as f64 * step, full_height * bar.high);
        let (y, width, title) = (bottom - height, 0.9 * step, xml_text(&bar.text));
        write!(
            out,
            r##"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="#8fb0ee"><title>{title}</title></rect>"##
        )?;
        if index % stride == 0 && index + stride <= bars.len() {
            let (y, label) = (bottom + 13.0, xml_text(label));
            write!(out, r#"<text x="{x:.1}" y="{y}" font-size="11">{label}</text>"#)?;
        }
        writeln!(out)?;
    }
    let y = bottom - full_height * plot.mean;
    writeln!(out, r#"<path d="M{MARGIN} {y:.1}h{WIDTH}" stroke="{INK}" stroke-dasharray="4 3"/>"#)
}
