//! Reading MTFs however they were saved, and refusing what cannot be one.

use acutance::mtf::Mtf;

fn open(contents: impl AsRef<[u8]>, bands: usize) -> Result<Vec<Mtf>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    Mtf::open(file.path(), bands).map_err(|error| error.to_string())
}

const CLEAN: &str = "frequency,mtf\n0,1\n0.25,0.5\n0.5,0.125\n";

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf16: Vec<_> = "\u{feff}frequency\tmtf\r\n0\t1\r\n0.25\t0.5\r\n0.5\t0.125"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for table in [
        &utf16[..],
        "\u{feff}Frequency;MTF\r\n0;1\r\n0,25;0,5\r\n0,5;0,125\r\n".as_bytes(),
        b"Camera 3, 12 May 2015\n\nfrequency,mtf,\n0,1,\n\n,,\n0.25,0.5,\n0.5,0.125,\nend of table\n",
        b"\"0\",\"1\"\r\"0,25\",\"0,5\"\r\"0,5\",\"0,125\"\r",
        b"% sampling 0.996 0.249\n# f  SFR\n  0.000   1.0\n  2.5e-1  0.5\n  0.500   0.125\n",
        b"MTF (%),Frequency (cy/mm),Frequency (cy/px)\n12.5,100,0.5\n50,50,0.25\n",
        b"Frequency;MTF\ncycles/pixel;%\n0;100\n0.25;50\n0.5;12.5\n",
        b",freq,mtf,sigma\n0,0.0,100%,0\n1,0.25,50%,0.01\n2,0.5,12.5%,0.01\n",
    ] {
        assert_eq!(open(table, 1), open(CLEAN, 1), "{}", String::from_utf8_lossy(table));
    }
    assert_eq!(open(CLEAN, 3).unwrap()[0].y.mtf, [1.0, 0.5, 0.125]);
}

#[test]
fn columns_are_axes_or_bands() {
    let axes = open("f,MTF y,MTF x\n0,1,1\n0.5,0.2,0.3\n", 2).unwrap();
    assert_eq!((axes.len(), axes[0].x.at(0.5), axes[0].y.at(0.5)), (1, 0.3, 0.2));
    let colour = "%Efficiency\t67\t66\t68\t66\n% Frequency\tSFR-r\tSFR-g\tSFR-b\tLum\n0\t1\t1\t1\t1\n0.5\t0.1\t0.2\t0.3\t0.25\n";
    let at_nyquist =
        |bands| open(colour, bands).map(|all| all.iter().map(|mtf| mtf.x.at(0.5)).collect::<Vec<_>>());
    assert_eq!((at_nyquist(3), at_nyquist(1)), (Ok(vec![0.1, 0.2, 0.3]), Ok(vec![0.25])));
    assert!(at_nyquist(2).unwrap_err().contains("3 columns"));
}

#[test]
fn a_table_that_stops_at_nyquist_is_continued_to_the_corners() {
    let rows: String = (0..=10)
        .map(|at| f64::from(at) / 20.0)
        .map(|f| format!("{f},{}\n", (-(f / 0.33).powf(1.7)).exp()))
        .collect();
    assert!((open(rows, 1).unwrap()[0].x.at(0.7) - (-(0.7f64 / 0.33).powf(1.7)).exp()).abs() < 1e-3);
}

#[test]
fn what_cannot_be_an_mtf_is_refused_with_its_row_and_cause() {
    for (table, cause) in [
        ("", "no rows"),
        ("f,mtf\n0,100\n0.5,12\n", "row 2: an MTF cannot be 100\n  if it is in percent"),
        ("f,mtf\n0,1\n50,0.5\n100,0.1\n", "row 3: the frequency 50 is not in cycles per pixel"),
        ("frequency / Nyquist,mtf\n0,1\n1,0.1\n", "not in cycles per pixel"),
        ("f/Nyquist,MTF,notes\n0,1,\n1,0.1,\n", "not in cycles per pixel"),
        ("f,mtf_x,mtf_y\n0,1,\n0.5,0.1,\n", "row 2: \"\" is not a number"),
        ("f,mtf\n0,1\n\n0.2,n/a\n0.5,0.1\n", "row 4: \"n/a\" is not a number"),
        ("f,mtf\n0,1\n0.2,NaN\n0.5,0.1\n", "row 3"),
        ("f,mtf\n0,1\n0.2,0.5\n0.2,0.4\n0.5,0.1\n", "row 4: the frequency 0.2 has another value in row 3"),
        ("0,0.4\n0.5,0.1\n", "row 1: an MTF starts at 1"),
        ("0,1\n0.1,0.9\n", "short of Nyquist"),
        ("f,mtf\n0,0,1,0\n0,25,0,5\n0,5,0,125\n", "mark the decimals"),
        (r#"{"format": "acutance-mtf", "version": 2}"#, "newer"),
        (r#"{"x": 1}"#, "not an MTF"),
    ] {
        let error = open(table, 1).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

/// As version 1 saves it, without the parts that are not read back.
const VERSION_1: &str = r#"{"format": "acutance-mtf", "version": 1, "unmeasured": [], "targets": [],
    "x": {"frequency": [0.0, 0.5], "mtf": [1.0, 0.2], "sigma": [0.0, 0.01]},
    "y": {"frequency": [0.0, 0.5], "mtf": [1.0, 0.1], "sigma": [0.0, 0.02]},
    "diagonal": {"frequency": [0.0, 0.5], "mtf": [1.0, 0.3], "sigma": [0.0, 0.03]}}"#;

#[test]
fn version_1_opens_whole_and_its_csv_holds_the_same_curves() {
    let saved = open(VERSION_1, 1).unwrap().remove(0);
    let figures = |mtf: &Mtf| mtf.curves().map(|(name, curve)| (name, curve.at(0.5))).collect::<Vec<_>>();
    assert_eq!(
        (figures(&saved), saved.y.sigma_at(0.5)),
        (vec![("x", 0.2), ("y", 0.1), ("diagonal", 0.3)], 0.02)
    );
    assert_eq!(figures(&open(saved.to_csv(), 1).unwrap()[0]), figures(&saved));
}
