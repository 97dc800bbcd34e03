//! `acutance spectra`, on files.

mod common;

use std::fs;
use std::io::Write;
use std::process::Stdio;

use acutance::raster::{Dataset, Source};
use common::Folder;

const SIZE: [usize; 2] = [480, 384];

/// With a simulated camera's frames, and `camera.cal`.
fn calibrated() -> Folder {
    let folder = Folder::new();
    let advice = folder.run("spectra simulate . --grid 6x8 --size 480x384");
    let command = advice.lines().find_map(|line| line.trim().strip_prefix("acutance ")).unwrap();
    assert!(
        folder
            .run(&format!("{command} --dark dark.tif --report camera.html"))
            .contains("known from the lamp")
    );
    folder
}

fn values(folder: &Folder, name: &str) -> Vec<u32> {
    let series = Dataset::open_frames(&folder.path(name)).unwrap();
    series.read_f32(&series.shape().block()).unwrap().into_iter().map(f32::to_bits).collect()
}

fn frame(folder: &Folder, name: &str) -> Vec<u16> {
    folder.pixels(name).into_iter().map(|value| value as u16).collect()
}

#[test]
fn a_cube_is_the_same_in_each_format_and_says_its_wavelengths() {
    let folder = calibrated();
    for name in [
        "cube.tif --report cube.html",
        "cube.img",
        "cube.npy",
        "packed.tif --co COMPRESS=ZSTD --co INTERLEAVE=PIXEL",
    ] {
        let result = folder.json(&format!(
            "spectra reconstruct chart.tif {name} --calibration camera.cal --wavelengths 500:700:100"
        ));
        assert_eq!(result["wavelength"], serde_json::json!([500.0, 600.0, 700.0]));
    }
    assert!(
        ["cube.img", "cube.npy", "packed.tif"]
            .iter()
            .all(|name| values(&folder, name) == values(&folder, "cube.tif"))
    );
    let text = |name: &str| String::from_utf8_lossy(&fs::read(folder.path(name)).unwrap()).into_owned();
    assert!(
        text("cube.hdr").contains("wavelength = {500, 600, 700}")
            && text("cube.tif").contains(r#""wavelength" sample="2">700<"#)
    );
    assert!(
        text("cube.html").contains(r#"data-wavelengths="[500.0, 600.0, 700.0]""#)
            && text("camera.html").contains("Registration residual")
    );

    let refuses = |arguments: &str, status, cause| {
        folder.refuses(&format!("spectra reconstruct {arguments} --calibration camera.cal"), status, cause)
    };
    refuses("chart.tif cube.tif", 1, "already exists");
    refuses("chart.tif chart.tif --overwrite", 1, "is the input");
    refuses("chart.tif camera.cal --overwrite", 1, "is the input");
    refuses("cube.img cube.dat --overwrite", 1, "folder");
    refuses("chart.tif out.png", 1, "ending");
    refuses("chart.tif white.tif dark.tif --overwrite", 1, "folder");
    refuses("chart.tif chart.tif cubes", 1, "would both become");
    refuses("chart.tif out.tif --wavelengths 300:700:10", 1, "outside what the camera resolves");
    refuses("chart.tif out.tif --wavelengths 700:500:10", 2, "rise");
    refuses("chart.tif out.tif --white-reference dark.tif", 1, "white reference");
    folder.write("small.tif", &[1_u16; 12], [4, 3], "");
    refuses("small.tif out.tif", 1, "the frame is 4 × 3, and the calibration's is 480 × 384");
}

#[test]
fn files_stacks_and_standard_input_give_the_same_cubes_and_a_bad_frame_stops_no_other() {
    let folder = calibrated();
    let both = [frame(&folder, "chart.tif"), frame(&folder, "white.tif")].concat();
    folder.write("stack.tif", &both, SIZE, "INTERLEAVE=BAND");
    folder.write("small.tif", &[1_u16; 12], [4, 3], "");
    fs::write(folder.path("broken.tif"), "nothing").unwrap();
    let batch = "spectra reconstruct chart.tif broken.tif stack.tif small.tif white.tif cubes --calibration camera.cal";
    let output = folder.command(batch).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1)
            && ["broken.tif", "small.tif", "2 of 6 frames"].iter().all(|part| message.contains(part)),
        "{message}"
    );

    let mut child = folder
        .command("spectra reconstruct - raw --calibration camera.cal --of npy -q")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(&[bytemuck::cast_slice(&both), &[0_u8; 100][..]].concat()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("frame 3 ends after 100")
    );
    for (name, number) in [("chart", 1), ("white", 2)] {
        let expected = values(&folder, &format!("cubes/{name}.tif"));
        assert!(
            [format!("cubes/stack-00000{number}.tif"), format!("raw/frame-00000{number}.npy")]
                .iter()
                .all(|name| values(&folder, name) == expected)
        );
    }
}

#[test]
#[cfg(unix)]
fn sigterm_ends_a_run_that_waits_on_standard_input() {
    let folder = calibrated();
    let mut command = folder.command("spectra reconstruct - cubes --calibration camera.cal");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // Signals are caught by the time that the folder is made.
    while !folder.path("cubes").exists() {
        assert!(child.try_wait().unwrap().is_none());
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    let has_ended = (0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        child.try_wait().unwrap().is_some()
    });
    let status = child.wait().unwrap();
    assert!(has_ended && status.code() == Some(1), "{status}");
}

#[test]
fn a_report_takes_no_fill_for_a_spectrum() {
    let folder = calibrated();
    let mut glaring = frame(&folder, "chart.tif");
    glaring[..30 * SIZE[0]].fill(4095);
    folder.write("glaring.tif", &glaring, SIZE, "");
    let spectra = |output: &str| {
        let flags = "--calibration camera.cal --wavelengths 500:700:100 --report r.html";
        folder.run(&format!("spectra reconstruct glaring.tif {output} {flags}"));
        let page = fs::read_to_string(folder.path("r.html")).unwrap();
        fs::remove_file(folder.path("r.html")).unwrap();
        page.lines().find(|line| line.contains("data-values=\"")).unwrap().to_owned()
    };
    let expected = spectra("a.tif");
    for name in ["b.tif", "c.npy"] {
        assert!(spectra(&format!("{name} --nodata -9999")) == expected, "{name}");
        assert!(values(&folder, name).contains(&(-9999.0_f32).to_bits()));
    }
}

#[test]
fn a_damaged_calibration_is_refused() {
    let folder = calibrated();
    let whole = fs::read(folder.path("camera.cal")).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 3] ^= 1;
    for (contents, cause) in
        [(&flipped[..], "damaged"), (&whole[..whole.len() / 2], "not a whole calibration")]
    {
        fs::write(folder.path("bad.cal"), contents).unwrap();
        folder.refuses("spectra reconstruct chart.tif out.tif --calibration bad.cal", 1, cause);
    }
}

#[test]
fn interferograms_are_read_from_each_format_with_a_step_or_a_table() {
    let folder = Folder::new();
    let sample = |at: usize, pixel: usize| {
        (1000.0
            + 500.0
                * (-((at as f64 - 32.0) / 4.0).powi(2)).exp()
                * ((at as f64 - 32.0) * (1.0 + 0.1 * pixel as f64)).cos()) as u16
    };
    let ordered = |place: &dyn Fn(usize) -> (usize, usize)| {
        (0..65 * 6).map(place).map(|(at, pixel)| sample(at, pixel)).collect::<Vec<_>>()
    };
    folder.write("in.tif", &ordered(&|index| (index / 6, index % 6)), [3, 2], "");
    let big_endian = |samples: Vec<u16>| samples.into_iter().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let head = "ENVI\r\ndescription = {a = b,\r\n c}\r\nSamples = 3\r\nlines  = 2\r\nbands=65\r\ndata type = 12\r\nbyte order = 1\r\ninterleave =";
    fs::write(
        folder.path("bil.dat"),
        big_endian(ordered(&|index| (index / 3 % 65, index / 195 * 3 + index % 3))),
    )
    .unwrap();
    fs::write(folder.path("bil.hdr"), format!("{head} BIL")).unwrap();
    fs::write(folder.path("bip"), big_endian(ordered(&|index| (index % 65, index / 65)))).unwrap();
    fs::write(folder.path("bip.hdr"), format!("{head} bip\r\n")).unwrap();
    let header = format!("{:117}\n", "{'descr': '>u2', 'fortran_order': True, 'shape': (65, 6)}");
    fs::write(
        folder.path("in.npy"),
        [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &fs::read(folder.path("bip")).unwrap()].concat(),
    )
    .unwrap();
    let rows: String = (0..65).map(|at| format!("{at};{},0\r\n", 500 * (at - 32))).collect();
    fs::write(folder.path("opd.csv"), format!("A sweep\r\nsample;OPD (nm)\r\n{rows}")).unwrap();

    let axis = folder.json("spectra transform in.tif out.tif --opd-step 0.5")["wavenumber"].clone();
    assert_eq!((axis.as_array().unwrap().len(), axis[128].as_f64()), (129, Some(10_000.0)));
    for arguments in [
        "bil.dat a.npy --opd-step 0.5",
        "bip b.img --opd-step 0.5 --zpd 32",
        "in.npy c.npy --opd-table opd.csv",
    ] {
        folder.run(&format!("spectra transform {arguments}"));
        assert!(
            values(&folder, arguments.split(' ').nth(1).unwrap()) == values(&folder, "out.tif"),
            "{arguments}"
        );
    }
    for (arguments, status, cause) in [
        ("bil.dat bil.img --opd-step 0.5 --overwrite", 1, "bil.hdr: is the input"),
        ("out.tif x.tif --opd-table opd.csv", 1, "65 path differences for 129 samples"),
        ("in.tif x.tif --opd-step 0.5 --zpd 65", 1, "--zpd"),
        ("in.tif x.tif --opd-step 0.5 --zpd 1 --phase mertz", 1, "each side"),
        ("in.tif x.tif --opd-step 0.5 --half-width 50", 1, "--half-width"),
        ("in.tif x.tif --opd-step -1", 1, "above 0"),
        ("in.tif x.tif", 2, "--opd-step"),
    ] {
        folder.refuses(&format!("spectra transform {arguments}"), status, cause);
    }
}
