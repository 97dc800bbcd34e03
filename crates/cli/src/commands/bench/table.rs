//! The times that were found, as JSON and as text.

use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;

/// Seconds for each way to do the job.
#[derive(Serialize)]
pub struct Timings {
    pub method: &'static str,
    pub width: usize,
    pub height: usize,
    pub threads: usize,
    /// Surveying and planning, which the other times leave out.
    pub planning: f64,
    /// Of as many bytes as the result has.
    pub copy: f64,
    pub one_thread: f64,
    pub cpu: f64,
    #[serde(flatten)]
    pub gpu: Option<GpuTimings>,
}

#[derive(Serialize)]
pub struct GpuTimings {
    pub cuda: f64,
    pub resident: f64,
    /// The share that is best if a GPU `s` times as fast as one core works beside `m` cores: s/(s+m).
    pub formula_share: f64,
    pub shares: Vec<Split>,
    /// With every device taking from one queue.
    pub auto: Split,
}

#[derive(Serialize)]
pub struct Split {
    pub share: f64,
    pub seconds: f64,
    pub predicted: f64,
}

pub fn describe(
    Timings { method, width, height, threads, planning, copy, one_thread, cpu, gpu }: &Timings,
) -> Result<String> {
    let mut text = format!(
        "{method} on {width} × {height} uint16, array to array, after {:.2} ms of planning\n\n",
        1e3 * planning
    );
    let mut rows = vec![
        ("the limit: a copy".to_owned(), copy),
        ("cpu, 1 thread".to_owned(), one_thread),
        (format!("cpu, {threads} threads"), cpu),
    ];
    if let Some(GpuTimings { cuda, resident, auto, .. }) = gpu {
        rows.extend(
            [("cuda", cuda), ("cpu and cuda", &auto.seconds), ("cuda, resident", resident)]
                .map(|(name, seconds)| (name.to_owned(), seconds)),
        );
    }
    for (name, seconds) in rows {
        writeln!(
            text,
            "{name:18} {:9.2} ms {:9.0} Mpx/s",
            1e3 * seconds,
            (width * height) as f64 / seconds / 1e6
        )?;
    }
    let Some(GpuTimings { formula_share, shares, auto, .. }) = gpu else {
        return Ok(text + "\nNo GPU is in use, so there is no share to vary.");
    };

    writeln!(text, "\nGPU share    measured   predicted")?;
    let slowest = shares.iter().map(|split| split.seconds).fold(auto.seconds, f64::max);
    for (Split { share, seconds, predicted }, note) in
        shares.iter().map(|split| (split, "")).chain([(auto, " auto")])
    {
        let bar = "█".repeat((40.0 * seconds / slowest).round() as usize);
        writeln!(text, "{share:4.2}{note:5} {:8.2} ms {:8.2} ms  {bar}", 1e3 * seconds, 1e3 * predicted)?;
    }
    writeln!(
        text,
        "\nThe fixed share s/(s+m) would be {formula_share:.2}; from one queue, the GPU took {:.2}.",
        auto.share
    )?;
    Ok(text)
}
