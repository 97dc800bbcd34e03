//! From a scene to its MTF, to a restored scene, to the evidence.

mod common;

use std::fs;

use common::Folder;

/// The demo's scene has an MTF of 0.1 at Nyquist.
fn with_scene() -> Folder {
    let folder = Folder::new();
    folder.run("demo . -q");
    folder
}

fn figure(value: &serde_json::Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_saved_mtf_restores_alike_as_json_and_as_csv() {
    let folder = with_scene();
    let found = folder.json("mtf before.tif -o mtf.json");
    assert!(["x", "y"].iter().all(|axis| (figure(&found[axis]["mtf"][50]) - 0.1).abs() < 0.005), "{found}");
    folder.run("mtf before.tif -o mtf.csv");
    folder.run("restore before.tif a.tif --mtf mtf.json");
    folder.run("restore before.tif b.tif --mtf mtf.csv");
    assert!(folder.pixels("a.tif") == folder.pixels("b.tif"));
}

#[test]
fn unaided_restoration_does_not_depend_on_threads_and_assess_confirms_it() {
    let folder = with_scene();
    let planned = folder.json("restore before.tif a.tif -j 5 --memory 64M");
    assert!(folder.pixels("a.tif") == folder.pixels("after.tif"));
    let assessed = folder.json("assess a.tif --before before.tif");
    for key in ["/noise_gain", "/before/nyquist/x", "/after/nyquist/y", "/after/rer/x"] {
        let [planned, assessed] =
            [&planned, &assessed].map(|summary| figure(summary["restored"][0].pointer(key).unwrap()));
        assert!((assessed / planned - 1.0).abs() < 0.06, "{key}: {assessed} for {planned}");
    }
}

#[test]
fn each_band_can_have_its_own_blur() {
    let folder = Folder::new();
    folder.scene("in.tif", [100, 100, 2], "");
    let summary = folder.json("restore in.tif out.tif --nyquist 0.2 --nyquist 0.4 --balance 0.01");
    let before = [0, 1].map(|band| figure(&summary["restored"][band]["before"]["nyquist"]["x"]));
    assert!((before[0] - 0.2).abs() + (before[1] - 0.4).abs() < 1e-9);
    folder.refuses("restore in.tif b.tif --nyquist 0.2 --nyquist 0.4 --nyquist 0.3", 1, "3 blurs for 2 band");
    folder.refuses("restore in.tif b.tif --sensor qb", 1, "1 or 4 bands");
}

#[test]
#[cfg(unix)]
fn a_report_is_self_contained_and_names_stay_text() {
    let (folder, name) = (with_scene(), "<img&src=x>.tif");
    fs::rename(folder.path("before.tif"), folder.path(name)).unwrap();
    folder.run(&format!("restore {name} out.tif --report r.html"));
    let page = fs::read_to_string(folder.path("r.html")).unwrap();
    assert!(page.contains("&lt;img&amp;src=x&gt;.tif") && !page.contains(name) && !page.contains("NaN,"));
    assert!(
        !page.contains("http")
            && page.matches("src=\"").count() == page.matches("src=\"data:image/png").count()
    );
    assert!(
        ["Edge spread", "Line spread", "Two-dimensional MTF", "type=\"range\"", "<rect"]
            .iter()
            .all(|part| page.contains(part))
    );
}

#[test]
fn no_output_replaces_a_part_of_the_input() {
    let folder = Folder::new();
    folder.scene("in.img", [64, 64, 1], "");
    for flag in ["-o", "--report"] {
        folder.refuses(&format!("mtf in.img {flag} in.hdr --overwrite"), 1, "in.hdr: is the input");
    }
}

#[test]
fn bad_input_gets_its_cause_and_changes_nothing() {
    let folder = Folder::new();
    folder.scene("noise.tif", [200, 200, 1], "");
    fs::write(folder.path("table.csv"), "0,1\n0.5,0.2\n").unwrap();
    for (arguments, status, cause) in [
        ("restore noise.tif out.tif --report r.html", 1, "noise.tif: no usable edge"),
        ("mtf noise.tif -o m.json --edge 100,100,40,40", 1, "not distinct from the noise"),
        ("mtf noise.tif --edge 190,0,40,40", 1, "not inside the image"),
        ("mtf noise.tif --edge 1,2,3", 2, "COL,ROW,WIDTH,HEIGHT"),
        ("mtf noise.tif --band 2", 1, "no band 2"),
        ("mtf noise.tif --line 0,0,40,40", 2, "--line-width"),
        ("mtf noise.tif -o table.csv", 1, "--overwrite"),
        ("mtf noise.tif -o noise.tif --overwrite", 1, "is the input"),
        ("restore noise.tif table.csv --overwrite --mtf table.csv", 1, "is the input"),
        ("restore noise.tif out.tif --nyquist 0.2 --report ./out.tif", 1, "is the output"),
        ("restore noise.tif out.tif --nyquist 0.2 --edge 0,0,40,40", 2, "cannot be used with"),
        ("restore noise.tif out.tif --nyquist 0.2 --sensor qb", 2, "cannot be used with"),
        ("restore noise.tif out.tif --nyquist 0.2 --iterations 3", 1, "does not iterate"),
        ("restore noise.tif out.tif --nyquist 0.2 --method tv --iterations 99999", 1, "from 1 to 1000"),
        ("restore noise.tif out.tif --sensor hubble", 2, "QuickBird"),
    ] {
        folder.refuses(arguments, status, cause);
    }
}
