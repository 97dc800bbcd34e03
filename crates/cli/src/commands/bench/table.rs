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
    pub cuda: Option<CudaTimings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wgpu: Option<f64>,
}

#[derive(Serialize)]
pub struct CudaTimings {
    pub cuda: f64,
    pub resident: f64,
    /// The share that is best if a GPU `s` times as fast as one core works beside `m` cores: s/(s+m).
    pub formula_share: f64,
    pub shares: Vec<Split>,
    /// With every device taking from one queue, as only `--device auto` has them do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auto: Option<Split>,
}

#[derive(Serialize)]
pub struct Split {
    pub share: f64,
    pub seconds: f64,
    pub predicted: f64,
}

pub fn describe(
    Timings { method, width, height, threads, planning, copy, one_thread, cpu, cuda, wgpu }: &Timings,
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
    rows.extend(wgpu.iter().map(|seconds| ("wgpu".to_owned(), seconds)));
    if let Some(CudaTimings { cuda, resident, auto, .. }) = cuda {
        rows.push(("cuda".to_owned(), cuda));
        rows.extend(auto.iter().map(|auto| ("cpu and cuda".to_owned(), &auto.seconds)));
        rows.push(("cuda, resident".to_owned(), resident));
    }
    for (name, seconds) in rows {
        writeln!(
            text,
            "{name:18} {:9.2} ms {:9.0} Mpx/s",
            1e3 * seconds,
            (width * height) as f64 / seconds / 1e6
        )?;
    }
    let Some(CudaTimings { formula_share, shares, auto, .. }) = cuda else {
        return Ok(text + "\nNo CUDA GPU is in use, so there is no share to vary.");
    };

    writeln!(text, "\nGPU share    measured   predicted")?;
    let slowest = shares.iter().chain(auto).map(|split| split.seconds).fold(0.0, f64::max);
    for (Split { share, seconds, predicted }, note) in
        shares.iter().map(|split| (split, "")).chain(auto.iter().map(|split| (split, " auto")))
    {
        let bar = "█".repeat((40.0 * seconds / slowest).round() as usize);
        writeln!(text, "{share:4.2}{note:5} {:8.2} ms {:8.2} ms  {bar}", 1e3 * seconds, 1e3 * predicted)?;
    }
    write!(text, "\nThe fixed share s/(s+m) would be {formula_share:.2}")?;
    if let Some(auto) = auto {
        write!(text, "; from one queue, the GPU took {:.2}", auto.share)?;
    }
    Ok(text + ".")
}
