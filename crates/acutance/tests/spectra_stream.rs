//! What a stream holds while its frames wait.

#![cfg(target_os = "linux")]

use std::fs;

use acutance::Output;
use acutance::spectra::{Frames, Stream};

#[test]
fn files_of_several_frames_are_not_open_before_their_turn() {
    let folder = tempfile::tempdir().unwrap();
    let place = folder.path().canonicalize().unwrap();
    let header = format!("{:117}\n", "{'descr': '<u2', 'fortran_order': False, 'shape': (2, 1, 1)}");
    let paths = ["a.npy", "b.npy"].map(|name| place.join(name));
    for path in &paths {
        fs::write(path, [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &[0; 4]].concat()).unwrap();
    }
    let stream =
        Stream::new(Frames::Files(paths.into()), Output::new(place.join("cubes")), false, &[]).unwrap();
    let mut open =
        fs::read_dir("/proc/self/fd").unwrap().flatten().flat_map(|entry| entry.path().read_link());
    assert!(!open.any(|file| file.starts_with(&place)));
    assert_eq!(stream.frames(), Some(4));
}
