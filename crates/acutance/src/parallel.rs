//! Spreading a survey's windows over threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use acutance_raster::Window;

use crate::Result;

/// Tiles between two reports of progress, for each thread.
const BATCH: usize = 16;

/// `job` of each of `items`, in their order, on up to `threads` threads.
pub(crate) fn map<T: Sync, R: Send>(threads: usize, items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        indexes.map_while(|index| Some((index, job(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(items.len()))
            .map_while(|_| thread::Builder::new().spawn_scoped(scope, work).ok())
            .collect();
        work()
            .into_iter()
            .chain(helpers.into_iter().flat_map(|helper| helper.join().unwrap()))
            .collect::<Vec<_>>()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// What `measure` gives for each of `tiles`, merged in their order.
pub(crate) fn total<T: Send>(
    threads: usize,
    tiles: &[Window],
    report: impl Fn(f64) -> Result<()>,
    measure: impl Fn(&Window) -> Result<T> + Sync,
    merge: impl Fn(T, T) -> T,
) -> Result<T> {
    let mut total = None;
    for (index, batch) in tiles.chunks(BATCH * threads).enumerate() {
        report((index * BATCH * threads) as f64 / tiles.len() as f64)?;
        let parts = map(threads, batch, &measure).into_iter().collect::<Result<Vec<_>>>()?;
        total = total.into_iter().chain(parts).reduce(&merge);
    }
    Ok(total.expect("no window is empty"))
}
