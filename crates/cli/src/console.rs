//! What a command shows while it runs and when it ends.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use acutance::{Device, Engine, Progress, Settings};
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::flags::misuse;
use crate::signals;

#[derive(clap::Args)]
#[command(next_help_heading = "Messages")]
pub struct Messages {
    /// Print one JSON object instead of the summary
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// Show no progress and no summary
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
}

/// Who a command works for.
pub enum Console<'a> {
    Terminal(Messages),
    /// Another program, which keeps its engine from call to call, and takes the result as JSON.
    Embedded {
        engine: Arc<Engine>,
        progress: Progress<'a>,
        result: &'a OnceLock<String>,
    },
}

impl Console<'_> {
    pub fn engine(&self, settings: Settings) -> Result<Arc<Engine>> {
        ensure!(
            settings.device != Device::Cpu || settings.gpu_share.is_none_or(|share| share.get() == 0.0),
            misuse("--device cpu leaves no --gpu-share")
        );
        ensure!(
            !matches!(settings.device, Device::Wgpu(_))
                || settings.gpu_share.is_none_or(|share| share.get() == 1.0),
            misuse("--device wgpu never shares a job, so it takes no --gpu-share")
        );
        Ok(if let Self::Embedded { engine, .. } = self {
            Arc::clone(engine)
        } else {
            Engine::new(settings).into()
        })
    }

    /// Prints a command's result, as JSON or as `summary`.
    pub fn finish(&self, outcome: &impl Serialize, summary: &str) -> Result<()> {
        match self {
            Self::Terminal(Messages { json: true, .. }) => print(&serde_json::to_string_pretty(outcome)?)?,
            Self::Terminal(Messages { quiet: false, .. }) => print(summary.trim_end())?,
            Self::Terminal(_) => {}
            Self::Embedded { result, .. } => drop(result.set(serde_json::to_string(outcome)?)),
        }
        Ok(())
    }

    /// Tells of one input's failure, while the rest go on.
    pub fn tell_failure(&self, error: &impl Display) {
        writeln!(io::stderr(), "error: {error:#}").ok();
    }

    /// Runs `job` under a progress bar. Ctrl-C asks it to stop, so that it can clean up.
    pub fn watch<T>(&self, verb: &'static str, job: impl FnOnce(Progress) -> T) -> T {
        const STEPS: u64 = 1000;
        let bar = match self {
            Self::Embedded { progress, .. } => return job(progress),
            Self::Terminal(Messages { quiet: true, .. }) => ProgressBar::hidden(),
            Self::Terminal(_) => ProgressBar::new(STEPS),
        };
        signals::catch();

        let style = ProgressStyle::with_template("{msg} {bar:40} {percent:>3}%  {eta} left")
            .expect("the template is valid");
        let bar = bar.with_style(style).with_message(verb).with_finish(ProgressFinish::AndClear);
        job(&|done| {
            bar.set_position((done * STEPS as f64) as u64);
            if signals::has_come() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }
}

fn print(text: &str) -> io::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        // Whoever was reading has seen enough, and the work is done.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
