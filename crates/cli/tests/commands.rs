//! The commands that need no input.

mod common;

use common::Folder;

#[test]
fn the_demo_leaves_a_sharper_scene_and_a_picture() {
    let folder = Folder::new();
    let files = folder.json("demo");
    let steepest = |key: &str| {
        let pixels = folder.pixels(files[key].as_str().unwrap());
        pixels.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f32>()
    };
    assert!(steepest("after") > 1.5 * steepest("before"));
    assert!(std::fs::read(folder.path(files["picture"].as_str().unwrap())).unwrap().starts_with(b"\x89PNG"));
    folder.refuses("demo", 1, "--overwrite");
}

#[test]
fn devices_and_bench_report_on_any_machine() {
    let folder = Folder::new();
    assert!(folder.json("devices")["cpu"]["threads"].as_u64().unwrap() > 0);
    assert!(folder.json("bench --width 500 --height 300 --runs 1")["cpu"].as_f64().unwrap() > 0.0);
    assert_eq!(folder.run("devices -q"), "");
}

#[test]
fn bench_times_the_device_that_is_named() {
    let (folder, bench) = (Folder::new(), "bench --width 300 --height 200 --runs 1 --device wgpu");
    if folder.json("devices")["wgpu"].as_array().unwrap().is_empty() {
        return folder.refuses(bench, 1, "cannot use wgpu:0");
    }
    let timings = folder.json(bench);
    assert!(timings["wgpu"].as_f64().unwrap() > 0.0 && timings["cuda"].is_null(), "{timings}");
}
