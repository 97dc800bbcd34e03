//! Many scenes on one engine.

use std::error::Error;

use acutance::{Batch, Engine, Output, Settings, UNWATCHED, compute};

#[test]
fn a_scene_that_needs_more_than_its_part_of_the_memory_gets_all_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let engine =
        Engine::new(Settings { threads: 4.try_into().unwrap(), memory: 1 << 30, ..Settings::default() });
    let needs: [usize; 4] = [100 << 20, 600 << 20, 2000 << 20, 100 << 20];
    let batch = Batch::new(Output::new(folder.path()), Some(needs.len())).unwrap();
    let outcomes = batch.run(&engine, &needs, UNWATCHED, |engine, needed, _| {
        let refusal: Box<dyn Error + Send + Sync> =
            acutance::Error::from(compute::Error::memory(*needed)).into();
        if *needed <= engine.settings().memory { Ok(engine.settings().memory >> 20) } else { Err(refusal) }
    });
    let given: Vec<_> = outcomes.unwrap().into_iter().map(Result::ok).collect();
    assert_eq!(given, [Some(256), Some(1024), None, Some(256)]);
}
