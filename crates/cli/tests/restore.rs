//! `acutance restore` from outside: what it leaves on disk, and what it says.

mod common;

use std::fs;

use acutance::raster::Compression;
use acutance::raster::Source;
use common::Folder;

const FIXED: &str = "--nyquist 0.15 --balance 0.02";

#[test]
fn the_pixels_never_depend_on_threads_memory_or_storage() {
    let folder = Folder::new();
    folder.scene("plain.tif", [3001, 700, 2], "");
    folder.scene("strips.tif", [3001, 700, 2], "COMPRESS=LZW INTERLEAVE=BAND");
    folder.scene("tiles.tif", [3001, 700, 2], "COMPRESS=ZSTD TILED=YES ENDIANNESS=BIG");
    folder.run(&format!("restore plain.tif expected.tif {FIXED}"));
    let expected = folder.pixels("expected.tif");
    assert!(expected != folder.pixels("plain.tif"));
    for input in ["plain.tif", "strips.tif", "tiles.tif"] {
        for options in [
            "-j 1",
            "-j 7 --co TILED=YES",
            "--memory 24M --co COMPRESS=DEFLATE --co TILED=NO",
            "--gpu-share 0.5",
        ] {
            folder.run(&format!("restore {input} out.tif --overwrite {FIXED} {options}"));
            assert!(folder.pixels("out.tif") == expected, "{input} {options}");
        }
    }
}

#[test]
fn the_output_is_stored_as_the_input_is_unless_told_otherwise() {
    let folder = Folder::new();
    folder.scene(
        "in.tif",
        [300, 200, 3],
        "COMPRESS=ZSTD TILED=YES BLOCKXSIZE=64 INTERLEAVE=BAND BIGTIFF=YES",
    );
    let summary = folder.json(&format!("restore in.tif a.tif {FIXED} --device cpu"));
    assert_eq!(folder.open("a.tif").layout(), folder.open("in.tif").layout());
    assert_eq!((&summary["bands"], &summary["work"][0]["share"]), (&3.into(), &1.0.into()));

    folder.run(&format!("restore in.tif b.tif {FIXED} --co compress=none --src-nodata 9"));
    assert_eq!(folder.open("b.tif").layout().compression, Compression::None);
    assert_eq!(folder.open("b.tif").nodata(), Some(9.0));
}

#[test]
fn sidecars_follow_the_raster_and_stale_ones_go() {
    let folder = Folder::new();
    folder.scene("in.tif", [64, 64, 1], "");
    let auxiliary = "<PAMDataset><SRS>EPSG:2154</SRS><NoDataValue>3.0E+00</NoDataValue><MDI key=\"STATISTICS_MEAN\">1</MDI></PAMDataset>";
    for (name, text) in [
        ("in.tfw", "2\n0\n0\n-2\n1\n1\n"),
        ("in.RPB", "rpc"),
        ("in.tif.aux.xml", auxiliary),
        ("out.tif.ovr", "old"),
    ] {
        fs::write(folder.path(name), text).unwrap();
    }
    assert_eq!(folder.json(&format!("restore in.tif out.tif --overwrite {FIXED}"))["fill"]["value"], 3.0);
    let made: Vec<_> = folder.names().into_iter().filter(|name| name.starts_with("out")).collect();
    assert_eq!(made, ["out.RPB", "out.tfw", "out.tif", "out.tif.aux.xml"]);
    assert_eq!(
        fs::read_to_string(folder.path("out.tif.aux.xml")).unwrap(),
        "<PAMDataset><SRS>EPSG:2154</SRS></PAMDataset>"
    );
    assert_eq!(folder.open("out.tif").nodata(), Some(3.0));
}

#[test]
fn a_report_shows_the_same_pictures_whatever_the_fill_becomes() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    let pixel = |at: usize| if at % 64 < 8 { -9999.0 } else { f32::from(random.u16(1000..1200)) };
    folder.write("in.tif", &(0..64 * 64).map(pixel).collect::<Vec<f32>>(), [64, 64], "");
    let pictures = |output: &str| {
        folder
            .run(&format!("restore in.tif {output} {FIXED} --src-nodata -9999 --report r.html --overwrite"));
        let page = fs::read_to_string(folder.path("r.html")).unwrap();
        page.lines().find(|line| line.contains("class=\"slider\"")).unwrap().to_owned()
    };
    let expected = pictures("a.tif --ot int16");
    for output in ["b.tif --ot uint16", "c.tif --ot int16 --nodata 32767", "d.npy --ot uint16 --nodata 65535"]
    {
        assert!(pictures(output) == expected, "{output}");
    }
}

#[test]
fn bad_input_gets_its_cause_and_changes_nothing() {
    let folder = Folder::new();
    folder.scene("in.tif", [900, 900, 1], "COMPRESS=DEFLATE");
    let mut whole = fs::read(folder.path("in.tif")).unwrap();
    fs::write(folder.path("cut.tif"), &whole[..whole.len() / 2]).unwrap();
    let middle = whole.len() / 2;
    whole[middle..middle + 40].fill(0);
    fs::write(folder.path("damaged.tif"), whole).unwrap();
    fs::write(folder.path("kept.tif"), "earlier work").unwrap();

    for (arguments, status, cause) in [
        ("none.tif out.tif", 1, "none.tif: "),
        ("kept.tif out.tif", 1, "not TIFF, ENVI, NPY or PNG"),
        ("cut.tif out.tif", 1, "cut short"),
        ("damaged.tif kept.tif --overwrite --src-nodata none", 1, "damaged.tif: the file is damaged"),
        ("in.tif kept.tif", 1, "--overwrite"),
        ("in.tif ./in.tif --overwrite", 1, "is the input"),
        ("in.tif . --overwrite", 1, "is the input"),
        ("in.tif nowhere/out.tif", 1, "nowhere/out.tif: "),
        ("in.tif out.tif --memory 1M", 1, "--memory"),
        ("in.tif out.tif --memory 64", 2, "such as 64M"),
        ("in.tif out.tif --device cuda:99", 1, "cannot use cuda:99"),
        ("in.tif out.tif --device cpu --gpu-share 1", 2, "--gpu-share"),
        ("in.tif out.tif --gpu-share 2", 2, "from 0 to 1"),
        ("in.tif out.tif -j 0", 2, "--threads"),
        ("in.tif out.tif --co COMPRESS=JPEG", 2, "DEFLATE"),
        ("in.tif out.tif --co PREDICTOR=3", 1, "PREDICTOR=2"),
        ("in.tif out.tif --src-nodata -1", 1, "uint16 pixels cannot be -1"),
        ("in.tif out.tif --bit-depth 17", 1, "--bit-depth"),
    ] {
        folder.refuses(&format!("restore {arguments} {FIXED}"), status, cause);
    }
    folder.refuses("restore in.tif out.tif --nyquist 15 --balance 0.02", 2, "write 0.15");
    folder.refuses("restore in.tif out.tif --nyquist 0.15 --balance nan", 2, "above 0");
    folder.refuses("restore in.tif out.tif --psf in.tif --balance 0.02", 1, "in.tif: a PSF may have up to");
}

#[test]
#[cfg(unix)]
fn ctrl_c_leaves_no_partial_file_and_the_earlier_output_whole() {
    let folder = Folder::new();
    folder.scene("in.tif", [4000, 4000, 1], "");
    fs::write(folder.path("out.tif"), "earlier work").unwrap();
    let slow = "-j 1 --co COMPRESS=ZSTD --co ZSTD_LEVEL=19";
    let mut child =
        folder.command(&format!("restore in.tif out.tif --overwrite {FIXED} {slow}")).spawn().unwrap();
    while folder.names().len() < 3 {
        assert!(child.try_wait().unwrap().is_none());
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(folder.names(), ["in.tif", "out.tif"]);
    assert_eq!(fs::read(folder.path("out.tif")).unwrap(), b"earlier work");
}
