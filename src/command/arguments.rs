//! The subcommands and their flags. The comments on them are the text of `--help`.

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use serde::Deserialize;

use super::values::{byte_size, depth, one_of, percent, port};
use crate::analysis::{RunOptions, Scaling};
use crate::output::findings::{FindingsFormat, Gate};
use crate::output::summary::SummaryFormat;
use crate::output::{ExportFormat, ReportFormat, ReportOptions};
use crate::query::View;

const ABOUT: &str = "\
Callscope opens and explains the calling-context profiles of parallel programs.

An INPUT is a profile in one of the formats that `callscope formats` lists, a folder or an archive
of these, or the http or https address of one. - is standard input.";

const EXAMPLES: &str = "\
Examples:
  callscope open hpctoolkit-app-database
  callscope report hpctoolkit-app-database --hot-path
  callscope findings before after --fail-above 5
  callscope report --help";

#[derive(Parser)]
#[command(name = "callscope", about = ABOUT, after_help = EXAMPLES, args_override_self = true)]
pub struct Arguments {
    /// Print the version
    #[arg(long, short = 'V')]
    pub version: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the page and the inputs on 127.0.0.1, and print the address
    #[command(after_help = "\
Examples:
  callscope open hpctoolkit-app-database
  callscope open before after --compare
  callscope open run.perf --port 8123 --no-browser

Over ssh it prints the line that forwards the port. In JupyterHub and VS Code it prints the address
behind their proxy. Only who has the address, with its random path, can read the data.")]
    Open(OpenFlags),
    /// Print the rows of a view
    #[command(after_help = "\
Examples:
  callscope report hpctoolkit-app-database --hot-path
  callscope report run.perf --view bottom-up --stats
  callscope report before after --compare --format json
  callscope report database --per-source --depth 3 > ranks.csv
  perf script | callscope report - --hide 'std::*'")]
    Report(ReportFlags),
    /// Say where to look, and how far the data can be trusted
    #[command(after_help = "\
Examples:
  callscope findings hpctoolkit-app-database
  callscope findings before after --fail-above 5
  callscope findings main branch --repeats --fail-above 3 --format markdown
  callscope findings nightly --history
  callscope findings np4 np64 --scaling strong --format json")]
    Findings(FindingsFlags),
    /// Say where the time went, and how efficient the run was
    #[command(after_help = "\
Examples:
  callscope summary hpctoolkit-app-database
  callscope summary np4 np64 --compare --function solve
  callscope summary run --category 'io=save_*' --format json
  callscope summary run --state \"$LINK\" --format html > report.html")]
    Summary(SummaryFlags),
    /// Print the total, or a function's cost, over all runs
    #[command(after_help = "\
Examples:
  callscope study runs --group-by compiler
  callscope study runs --scaling strong
  callscope study runs --model ranks --predict 100000 --function MPI_Allreduce")]
    Study(StudyFlags),
    /// Write the profile, a table, a figure or an offline copy
    #[command(after_help = "\
Examples:
  callscope export database --to svg --out flame.svg
  callscope export database --to html --no-source --out profile.html
  callscope export ranks --to hpctoolkit --out database
  callscope export run.perf --to folded --whole-counts --out - | inferno-flamegraph
  callscope export --to html --out callscope.html    (the viewer alone)")]
    Export(ExportFlags),
    /// Write a static site that opens the inputs, or add them to one
    #[command(after_help = "\
Examples:
  callscope publish hpctoolkit-app-database --out site
  callscope publish run.perf --study nightly --name \"$COMMIT\" --label compiler=gcc --out site
  callscope publish before after --compare --name 'New solver' --no-source --out site")]
    Publish(PublishFlags),
    /// List, rename or remove the experiments of a published site
    #[command(
        override_usage = "\
callscope site DIR [list] [--format text|json]
       callscope site DIR rename EXPERIMENT NAME
       callscope site DIR remove EXPERIMENT...",
        after_help = "\
An EXPERIMENT is an id, a folder or a name. Removing deletes its files.

Examples:
  callscope site public list
  callscope site public rename 3fa9c2d1e0 'Before the fix'
  callscope site public remove 3fa9c2d1e0"
    )]
    Site(SiteFlags),
    /// List the formats that Callscope opens
    #[command(after_help = "Examples:\n  callscope formats")]
    Formats,
    /// Print a script that completes this command in a shell
    #[command(after_help = "\
Examples:
  source <(callscope completions bash)
  callscope completions zsh > ~/.zfunc/_callscope
  callscope completions fish > ~/.config/fish/completions/callscope.fish")]
    Completions { shell: clap_complete::Shell },
}

/// The flags that say how inputs become runs. Every command with inputs takes them.
#[derive(Args, Clone)]
pub struct InputFlags {
    /// Profiles, databases, folders, archives or addresses
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<String>,
    /// Make each INPUT a run with its own columns. In a lone one, its subfolders or files are
    #[arg(long, help_heading = "Runs")]
    pub compare: bool,
    /// Take labels from paths, as in 'np{ranks}/rank{rank}.perf'
    #[arg(long, help_heading = "Runs", value_name = "TEMPLATE")]
    pub labels: Option<String>,
    /// Keep only these runs. It may be repeated
    #[arg(long = "where", help_heading = "Runs", value_name = "LABEL=VALUE")]
    pub conditions: Vec<String>,
    /// Make each INPUT a configuration, and the runs in it its repeats
    #[arg(long, help_heading = "Studies")]
    pub repeats: bool,
    /// Make runs that agree on this label one configuration. It may be repeated
    #[arg(long, help_heading = "Studies", value_name = "LABEL")]
    pub group_by: Vec<String>,
    /// Take the runs or configurations for steps in time
    #[arg(long, help_heading = "Studies")]
    pub history: bool,
    /// Group by this label, and fit each row's cost per rank over it
    #[arg(long, help_heading = "Studies", value_name = "LABEL")]
    pub model: Option<String>,
    /// The value of that label for the metric `predicted`
    #[arg(long, help_heading = "Studies", value_name = "X")]
    pub predict: Option<f64>,
    /// Don't count this repeat. It may be repeated
    #[arg(long, help_heading = "Studies", value_name = "RUN")]
    pub leave_out: Vec<String>,
}

impl InputFlags {
    pub fn options(&self) -> ReportOptions {
        let Self {
            inputs: _,
            compare,
            labels,
            conditions,
            repeats,
            group_by,
            history,
            model,
            predict,
            leave_out,
        } = self.clone();
        ReportOptions {
            compare,
            labels,
            conditions,
            repeats,
            group_by,
            history,
            model,
            predict,
            leave_out,
            ..ReportOptions::default()
        }
    }

    pub fn run_options(&self) -> RunOptions {
        self.options().run_options()
    }
}

/// The flags of every command that works on a view.
#[derive(Args)]
pub struct DataFlags {
    #[command(flatten)]
    pub inputs: InputFlags,
    /// Compare, and add the scaling loss of the largest run against the smallest
    #[arg(long, help_heading = "Runs", value_name = "KIND", value_parser = one_of::<Scaling>(&["strong", "weak"]))]
    pub scaling: Option<Scaling>,
    /// The metric that leads: it sorts, prunes and is examined
    #[arg(long, help_heading = "Data", value_name = "NAME")]
    pub metric: Option<String>,
    /// Hide functions, and give their cost to their callers. It may be repeated
    #[arg(long, help_heading = "Data", value_name = "GLOB")]
    pub hide: Vec<String>,
    /// Count functions for a category of time, as in 'io=save_*'. It may be repeated
    #[arg(long = "category", help_heading = "Data", value_name = "RULE")]
    pub categories: Vec<String>,
    /// Start from the view of a link. Without INPUT, read its hosted data
    #[arg(long, help_heading = "Data", value_name = "LINK")]
    pub state: Option<String>,
}

#[derive(Args)]
pub struct ViewFlags {
    #[command(flatten)]
    pub data: DataFlags,
    /// Add a derived metric. It may be repeated
    #[arg(long, help_heading = "Data", value_name = "NAME=FORMULA")]
    pub derive: Vec<String>,
    /// Add the formulas that the page has saved
    #[arg(long, help_heading = "Data", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub formulas: Option<String>,
    /// Keep only the matches, with their callers and their subtrees
    #[arg(long, help_heading = "Data", value_name = "PATTERN")]
    pub query: Vec<String>,
    /// Remove each subtree below this share of the total
    #[arg(long, help_heading = "Data", value_name = "PERCENT", value_parser = percent)]
    pub prune: Option<f64>,
    /// The table whose rows are given
    #[arg(long, help_heading = "Rows", value_parser = one_of::<View>(&["top-down", "bottom-up", "flat", "inlining"]))]
    pub view: Option<View>,
    /// Stop N levels below the root
    #[arg(long, help_heading = "Rows", value_name = "N", value_parser = depth)]
    pub depth: Option<u32>,
    /// Give only the rows of the hot path
    #[arg(long, help_heading = "Rows")]
    pub hot_path: bool,
    /// Add statistics over the ranks and threads
    #[arg(long, help_heading = "Rows")]
    pub stats: bool,
    /// Give each row once for each rank or thread with cost in it, as CSV with ids and parents
    #[arg(long, help_heading = "Rows")]
    pub per_source: bool,
    /// With --per-source, also give the rows in which a rank or thread has no cost
    #[arg(long, help_heading = "Rows")]
    pub zeros: bool,
}

#[derive(Args)]
pub struct OpenFlags {
    /// Listen on this port. 0 picks a free one
    #[arg(long, value_name = "N", default_value = "0", value_parser = port)]
    pub port: u16,
    /// Only print the address
    #[arg(long)]
    pub no_browser: bool,
    #[command(flatten)]
    pub inputs: InputFlags,
}

#[derive(Args)]
pub struct ReportFlags {
    /// Text has one metric in readable units. JSON and CSV have all, unscaled
    #[arg(long, value_parser = one_of::<ReportFormat>(&["text", "json", "csv"]))]
    pub format: Option<ReportFormat>,
    #[command(flatten)]
    pub view: ViewFlags,
}

#[derive(Args)]
pub struct FindingsFlags {
    /// For people, for programs, or for a pull request
    #[arg(long, default_value = "text", value_parser = one_of::<FindingsFormat>(&["text", "json", "markdown"]))]
    pub format: FindingsFormat,
    /// For links in markdown: the address of the site that these inputs are published on
    #[arg(long, value_name = "ADDRESS")]
    pub site: Option<String>,
    /// Judge each run against the first, and exit with 3 on a larger regression
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub fail_above: Option<f64>,
    /// What that looks at: the total, or by default also each finding
    #[arg(long, value_parser = one_of::<Gate>(&["total", "any"]))]
    pub gate: Option<Gate>,
    #[command(flatten)]
    pub data: DataFlags,
}

#[derive(Args)]
pub struct SummaryFlags {
    /// markdown and html are a report, which also has the findings and the notes of --state
    #[arg(long, default_value = "text", value_parser = one_of::<SummaryFormat>(&["text", "json", "markdown", "html"]))]
    pub format: SummaryFormat,
    /// Summarise this function with what it calls, in place of all
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    #[command(flatten)]
    pub data: DataFlags,
}

#[derive(Args)]
pub struct StudyFlags {
    /// Text has the configurations, CSV the runs, and JSON both
    #[arg(long, default_value = "text", value_parser = one_of::<ReportFormat>(&["text", "json", "csv"]))]
    pub format: ReportFormat,
    /// Follow this function in place of the total
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Take its own cost, without what it calls
    #[arg(long)]
    pub exclusive: bool,
    #[command(flatten)]
    pub data: DataFlags,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// The offline copy.
    Html,
    #[serde(untagged)]
    Format(ExportFormat),
}

pub const TARGETS: &[&str] =
    &["svg", "csv", "dot", "html", "hpctoolkit", "xml", "hatchet", "pprof", "speedscope", "folded"];

#[derive(Args)]
pub struct ExportFlags {
    /// What to write. html is the viewer with the data and the view, in one file
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Target>(TARGETS))]
    pub to: Option<Target>,
    /// Where to write it: a file, or for hpctoolkit a new folder. - prints it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub out: Option<String>,
    /// Scale folded counts to whole numbers, for speedscope and inferno
    #[arg(long)]
    pub whole_counts: bool,
    /// Leave the source files that a database holds out of html
    #[arg(long)]
    pub no_source: bool,
    #[command(flatten)]
    pub view: ViewFlags,
}

#[derive(Args)]
pub struct PublishFlags {
    /// The site's folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<String>,
    /// The experiment's name in the site's list
    #[arg(long)]
    pub name: Option<String>,
    /// Also append it to the study of this name, as its latest step
    #[arg(long, value_name = "NAME")]
    pub study: Option<String>,
    /// A label of that step. It may be repeated
    #[arg(long, value_name = "LABEL=VALUE", requires = "study")]
    pub label: Vec<String>,
    /// Leave out the source files that a database holds
    #[arg(long)]
    pub no_source: bool,
    /// Split every file that is larger, as in 25MiB or 50MB
    #[arg(long, value_name = "SIZE", value_parser = byte_size)]
    pub part_size: Option<u64>,
    #[command(flatten)]
    pub inputs: InputFlags,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ListFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct SiteFlags {
    /// The site's folder
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub folder: Option<String>,
    /// list, rename or remove, and what that takes
    #[arg(value_name = "ACTION")]
    pub words: Vec<String>,
    /// The form of the list
    #[arg(long)]
    pub format: Option<ListFormat>,
}
