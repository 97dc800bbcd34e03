//! What release 0.1 saves as a calibration must open in every later one.

use std::f64::consts::TAU;
use std::io::Write;

use acutance::Engine;
use acutance::spectra::{Calibration, Reconstruct};

/// An ideal camera of 4 × 8 sub-images of 8 × 8 pixels, written out as format version 1 has it.
fn saved(version: i64, point_path: f64) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut zip = zip::ZipWriter::new(file.as_file());
    let mut put = |name: &str, kind: &str, shape: &str, values: &[f64]| {
        zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        let header = format!(
            "{:117}\n",
            format!("{{'descr': '<{kind}', 'fortran_order': False, 'shape': ({shape})}}")
        );
        let bytes = values.iter().flat_map(|value| match kind {
            "i8" => (*value as i64).to_le_bytes().to_vec(),
            "f4" => (*value as f32).to_le_bytes().to_vec(),
            _ => value.to_le_bytes().to_vec(),
        });
        zip.write_all(
            &[b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &bytes.collect::<Vec<_>>()].concat(),
        )
        .unwrap();
    };
    let along = |middle: u8, term: usize| {
        (0..10).map(move |at| if at == 0 { f64::from(8 * middle + 4) } else { f64::from(at == term) })
    };
    put("acutance_calibration", "i8", "", &[version as f64]);
    put("origin", "i8", "2,", &[34.0, 18.0]);
    put("dark", "f4", "32, 64", &[10.0; 2048]);
    put("flat", "f4", "32, 64", &[100.0; 2048]);
    put("warp_frame", "f8", "3,", &[36.0, 20.0, 1.0]);
    put(
        "warp",
        "f8",
        "4, 8, 2, 10",
        &(0..32).flat_map(|at| along(at % 8, 1).chain(along(at / 8, 2))).collect::<Vec<_>>(),
    );
    put("sub_image_path", "f8", "4, 8", &(0..32).map(path).collect::<Vec<_>>());
    put("point_path", "f4", "3, 4", &[point_path; 12]);
    put("lines", "f8", "1,", &[600.0]);
    put("dispersion", "f8", "4,", &[1.0, 0.0, 0.0, 0.0]);
    put("polarity", "f8", "1,", &[-1.0]);
    put("usable_range", "f8", "2,", &[500.0, 800.0]);
    put("response", "f8", "2, 2", &[500.0, 800.0, 0.5, 0.5]);
    zip.finish().unwrap();
    file
}

fn path(sub_image: usize) -> f64 {
    0.2 * (sub_image as f64 - 15.5)
}

#[test]
fn calibrations_of_format_version_1_open() {
    let (calibration, engine) = (Calibration::open(saved(1, 0.0).path()).unwrap(), Engine::default());
    let mut job = Reconstruct::default();
    (job.wavelengths, job.options.apodization) =
        (Some("600:600:1".parse().unwrap()), "hann".parse().unwrap());
    let frame: Vec<_> = (0..2048)
        .map(|at| (110.0 - 50.0 * (TAU * path(at / 512 * 8 + at % 64 / 8) / 0.6).cos()) as f32)
        .collect();
    let mut cube = [0.0; 12];
    job.prepare(&engine, &calibration).unwrap().frame(&frame, &mut cube).unwrap();
    // The fringes' amplitude, times the window's area, for each nanometre and over the response.
    let expected = 0.5 * 3.1 * 1000.0 / 600.0_f32.powi(2) / 0.5;
    assert!(cube.iter().all(|value| (value / expected - 1.0).abs() < 0.01), "{cube:?} is not {expected}");
    assert!(Calibration::open(saved(2, 0.0).path()).unwrap_err().to_string().contains("newer"));
}

#[test]
fn a_point_whose_path_is_beyond_those_of_all_the_sub_images_is_damage() {
    assert!(Calibration::open(saved(1, path(70)).path()).unwrap_err().to_string().contains("do not fit"));
}
