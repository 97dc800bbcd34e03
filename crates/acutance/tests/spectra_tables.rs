//! Tables of path differences and of a lamp's spectrum, as people save them.

use std::path::Path;

use acutance::spectra::{Spectrum, read_paths};

fn read<T>(text: &str, read: impl Fn(&Path) -> acutance::Result<T>) -> Result<T, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), text).unwrap();
    read(file.path()).map_err(|error| error.to_string())
}

#[test]
fn path_differences_are_the_same_however_they_are_laid_out() {
    for text in [
        "-0.5\n0.25\n2\n",
        "Sweep 1\r\n-0,5\r\n0,25\r\n2\r\n",
        "0 -0.5\n1 0.25\n2 2\n",
        "gain,OPD [nm]\n7,-500\n3,250\n9,2000\n",
        "sample,OPD (nm),notes\n0,-500.0,\n1,250.0,\n2,2000.0,\n",
        "OPD;gain\nnm;\n-500;7\n250;3\n2000;9\n",
        "OPD (nm);gain\n-0 500;7\n250;3\n2 000;9\n",
        "sample OPD (nm)\n0 -500\n1 250\n2 2000\n",
        "sample OPD\n[-] [nm]\n0 -500\n1 250\n2 2000\n",
        "Sweep, in mm, of May\nsample,opd\n0,-0.5\n1,0.25\n2,2\n",
    ] {
        assert_eq!(read(text, read_paths), Ok(vec![-0.5, 0.25, 2.0]), "{text:?}");
    }
    for (text, cause) in [
        ("sample\n0\n1\n2\n", "count the samples"),
        ("sample,OPD (nm)\n0,\n1,\n2,\n", "row 2: \"\" is not a number"),
        ("opd\nn/a\n0.25\n2\n", "row 2: \"n/a\" is not a number"),
        ("sample path in nm\n0 -500\n1 250\n", "row 1: it is not clear which column"),
    ] {
        let error = read(text, read_paths).unwrap_err();
        assert!(error.contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn a_spectrum_is_the_same_however_it_is_laid_out_or_else_is_refused() {
    let expected = Spectrum::new(vec![(500.0, 0.5), (1000.0, 2.0)]).unwrap();
    for text in ["500,0.5\n1000,2\n", "power;Wavelength (µm)\n2;1\n0,5;0,5\n", "500;0,5\n1 000;2\n"] {
        assert_eq!(read(text, Spectrum::open).as_ref(), Ok(&expected), "{text:?}");
    }
    for (text, cause) in [
        ("500;0,5\n1.000;2\n", "thousands"),
        ("0.5 1\n0.9 2\n", "not in nanometres"),
        ("500 1\n500 2\n", "two values"),
    ] {
        assert!(read(text, Spectrum::open).unwrap_err().contains(cause), "{text:?}");
    }
}

#[test]
fn the_heading_tells_a_comma_between_whole_numbers_from_a_decimal_one() {
    for text in
        ["sample,opd (nm)\n0,0\n1,250\n2,500\n", "OPD, um\n0,00\n0,25\n0,50\n", "opd\n0,00\n0,25\n0,50\n"]
    {
        assert_eq!(read(text, read_paths), Ok(vec![0.0, 0.25, 0.5]), "{text:?}");
    }
}

#[test]
fn three_columns_of_whole_numbers_are_read_unless_commas_part_them() {
    let table = |separator| "sample,gain,opd (nm)\n0,7,0\n1,3,250\n2,9,500\n".replace(',', separator);
    for separator in ["\t", ";"] {
        assert_eq!(read(&table(separator), read_paths), Ok(vec![0.0, 0.25, 0.5]), "{separator:?}");
    }
    assert!(read(&table(","), read_paths).unwrap_err().contains("mark the decimals"));
}

#[test]
fn percentages_with_three_decimals_are_not_taken_for_thousands() {
    let spectrum = read("nm,power (%)\n500,100\n600,85.123\n700,50.456\n", Spectrum::open).unwrap();
    assert!((spectrum.at(600.0).unwrap() - 0.85123).abs() < 1e-9);
}
