//! `gigashot batch`.

use std::{
    io::{self, Write},
    ops::ControlFlow,
    path::PathBuf,
};

use gigashot_image::Staging;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Failure, interrupt::Interrupt, terminal};
use crate::{
    Batch, BatchOptions, Error,
    batch::{Report, Status},
    options::require,
};

pub const EXAMPLES: &str = "\
Examples:
  Thumbnails                    gigashot batch models/ -o 'thumbs/{stem}.png' --size 256x256
  Only what has changed         gigashot batch assets/ -o 'thumbs/{dir}/{stem}.webp' --size 512 --update
  Three views of each           gigashot batch *.glb -o 'sheets/{stem}-{view}.png' --views front,right,top --ortho
  A turntable                   gigashot batch chair.glb -o 'spin/{frame}.jpg' --turntable 36 --size 800x800

--threads and --memory are shared by all the files in hand; --memory counts their scenes too (2GiB unless given).
Exit status: 0 done, 1 some file failed, 2 wrong usage.";

#[derive(clap::Args)]
pub struct Arguments {
    /// Scene files, and folders to search for them. Each file is a scene of its own
    #[arg(required = true, value_name = "FILE|FOLDER")]
    pub inputs: Vec<PathBuf>,

    /// Each picture's name, with {stem}, {ext} and {dir} for the parts of its scene's, and {view} and {frame}
    #[arg(short, long, value_name = "OUT", help_heading = "Batch")]
    output: PathBuf,

    /// Write what became of each file to this .json file
    #[arg(long, value_name = "FILE", help_heading = "Batch")]
    report: Option<PathBuf>,

    /// Print that report
    #[arg(long, help_heading = "Batch")]
    json: bool,

    /// List the pictures that would be written, and stop
    #[arg(long, conflicts_with_all = ["report", "json"], help_heading = "Batch")]
    dry_run: bool,

    #[command(flatten)]
    options: BatchOptions,
}

pub fn run(
    Arguments { inputs, output, report: report_path, json, dry_run, options }: &Arguments,
) -> Result<(), Failure> {
    if let Some(path) = report_path {
        // No scene and no picture ends so.
        require(path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")), "--report must end in .json")?;
        Staging::check(path).map_err(Error::from)?;
    }
    let batch = Batch::plan(inputs, output, options)?;
    if *dry_run {
        for (scene, output) in
            batch.pending().flat_map(|(scene, outputs)| outputs.iter().map(move |output| (scene, output)))
        {
            writeln!(io::stdout(), "{}", terminal::escaped(&format!("{} -> {}", scene.display(), output.display())))?;
        }
        return Ok(());
    }
    let report = watched(&batch)?;
    report_path.iter().try_for_each(|path| report.save(path))?;
    if *json {
        io::stdout().write_all(terminal::escaped_json(report.to_json()).as_bytes())?;
    }
    if report.failed > 0 { Err(Failure::Batch(report.failed, report.files.len())) } else { Ok(()) }
}

fn watched(batch: &Batch) -> Result<Report, Error> {
    let interrupt = Interrupt::catch();
    let style = ProgressStyle::with_template("{pos}/{len} {wide_bar} {elapsed} gone, {eta} left ");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is well formed"));
    let outcome = batch.run(&mut |progress| {
        if bar.length().is_none() {
            bar.set_length(progress.total as u64);
        }
        if let Some(file) = progress.file {
            if file.status != Status::Skipped && (file.error.is_some() || !file.warnings.is_empty()) {
                bar.suspend(|| {
                    file.warnings.iter().for_each(|warning| terminal::tell("warning", warning));
                    file.error.iter().for_each(|error| terminal::tell("error", error));
                });
            }
            bar.set_position(progress.done as u64);
        }
        if interrupt.has_come() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    bar.finish_and_clear();
    interrupt.pass_on();
    outcome
}
