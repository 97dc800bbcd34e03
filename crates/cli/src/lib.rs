//! The `acutance` command. The Python package runs the same commands, and parses its options with the same flags.
//!
//! Only the command line is stable: programs in Rust should use the `acutance` crate.
#![allow(missing_docs)]

mod commands;
mod console;
mod flags;
mod folder;
mod picture;
mod report;
mod signals;
mod stdin;
mod summary;

use std::ffi::OsString;
use std::io::Write;
use std::sync::Arc;

use acutance::{Engine, Progress};
use anyhow::Result;
use clap::{Parser, Subcommand};
use commands::{assess, bench, demo, devices, mtf, pansharpen, restore, spectra};
use console::{Console, Messages};
#[doc(hidden)]
pub use {
    flags::{BlurFlags, FusionFlags, InputFlags, RestoreFlags},
    report::Page,
};

/// Turns what an optical sensor recorded into the sharpest true image it can.
#[derive(Parser)]
#[command(name = "acutance", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    messages: Messages,
}

const EXAMPLES: &str = "\
Examples:
  acutance demo
  acutance restore scene.tif sharp.tif
  acutance mtf scene.tif --report scene-mtf.html
  acutance pansharpen pan.tif ms.tif sharp.tif
  acutance help restore";

#[derive(Subcommand)]
#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
enum Command {
    Restore(restore::Args),
    Mtf(mtf::Args),
    Pansharpen(pansharpen::Args),
    Spectra(spectra::Args),
    Assess(assess::Args),
    Demo(demo::Args),
    Devices(devices::Args),
    Bench(bench::Args),
}

impl Command {
    fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Restore(args) => args.run(console),
            Self::Mtf(args) => args.run(console),
            Self::Pansharpen(args) => args.run(console),
            Self::Spectra(args) => args.run(console),
            Self::Assess(args) => args.run(console),
            Self::Demo(args) => args.run(console),
            Self::Devices(args) => args.run(console),
            Self::Bench(args) => args.run(console),
        }
    }
}

/// Runs a command line, the program's name first, and returns the exit status.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    let run = || {
        let Cli { command, messages } = Cli::try_parse_from(args)?;
        command.run(&Console::Terminal(messages))
    };
    match run().map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(()) => 0,
        Err(Ok(usage)) => {
            usage.print().ok();
            usage.exit_code() as u8
        }
        Err(Err(error)) => {
            writeln!(std::io::stderr(), "error: {error:#}").ok();
            1
        }
    }
}

/// Runs a command line on `engine`, and returns what `--json` would print. It prints only the failures of a batch.
pub fn call(args: Vec<OsString>, engine: Arc<Engine>, progress: Progress) -> Result<String> {
    let result = std::sync::OnceLock::new();
    let Cli { command, .. } = Cli::try_parse_from(["acutance".into()].into_iter().chain(args))?;
    command.run(&Console::Embedded { engine, progress, result: &result })?;
    Ok(result.into_inner().unwrap_or_default())
}
