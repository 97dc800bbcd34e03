//! A calibration as a file that `numpy.load` opens: a ZIP of named arrays.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Cursor, Read, Seek, Write};
use std::path::Path;

use acutance_raster::{SampleType, Staged, Window};
use bytemuck::Pod;
use npyz::{AutoSerialize, NpyHeader, Order, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::calibration::{Dispersion, TERMS, Warps};
use super::{Calibration, Spectrum};
use crate::error::require;
use crate::{Chip, Error, Result, parallel};

const VERSION: i64 = 1;
/// The array whose presence says what the file is, and whose value is the version.
const MARK: &str = "acutance_calibration";
/// Deflate packs no more bytes than this into one.
const MOST_PACKING: u64 = 1032;

fn put<T: AutoSerialize>(
    (zip, compresses): &mut (ZipWriter<impl Write + Seek>, bool),
    name: &str,
    shape: &[usize],
    values: &[T],
) -> io::Result<()> {
    let method = if *compresses { CompressionMethod::Deflated } else { CompressionMethod::Stored };
    // Higher levels take several times as long over frames of noise, and gain a few percent.
    let options =
        SimpleFileOptions::default().compression_method(method).compression_level(compresses.then_some(2));
    zip.start_file(format!("{name}.npy"), options.large_file(size_of_val(values) >= 1 << 31))?;
    let (shape, mut buffered): (Vec<_>, _) =
        (shape.iter().map(|size| *size as u64).collect(), BufWriter::new(zip));
    let mut array = WriteOptions::new().default_dtype().shape(&shape).writer(&mut buffered).begin_nd()?;
    values.iter().try_for_each(|value| array.push(value))?;
    array.finish()?;
    buffered.flush()
}

struct Arrays<R>(ZipArchive<R>);

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the calibration is damaged: {cause}"))
}

impl<R: Read + Seek> Arrays<R> {
    fn new(contents: R) -> Result<Self> {
        let zip =
            ZipArchive::new(contents).ok().filter(|zip| zip.index_for_name(&format!("{MARK}.npy")).is_some());
        zip.map(Self).ok_or_else(|| {
            Error::Invalid("this is not a whole calibration that `spectra calibrate` saved".into())
        })
    }

    /// The array of this name, and its shape, which must be `expected` wherever that is not 0.
    fn get<T: AutoSerialize + Pod>(
        &mut self,
        name: &str,
        expected: &[usize],
    ) -> Result<(Vec<T>, Vec<usize>)> {
        let damaged = |cause: &dyn std::fmt::Display| damaged(format!("{name}: {cause}"));
        let mut entry = self.0.by_name(&format!("{name}.npy")).map_err(|error| damaged(&error))?;
        let most =
            entry.size().min(entry.compressed_size().saturating_mul(MOST_PACKING)) / size_of::<T>() as u64;
        let header = NpyHeader::from_reader(&mut entry).map_err(|error| damaged(&error))?;
        let shape: Vec<_> = header.shape().iter().map(|size| *size as usize).collect();
        let fits = shape.len() == expected.len()
            && shape.iter().zip(expected).all(|(size, expected)| *size > 0 && [0, *size].contains(expected));
        let is_plain =
            header.dtype() == T::default_dtype() && (header.order() == Order::C || shape.len() <= 1);
        if !fits || !is_plain || header.len() > most {
            return Err(damaged(&"its shape or its type is wrong"));
        }
        let mut values =
            bytemuck::try_zeroed_vec(header.len() as usize).map_err(|()| damaged(&"it is too large"))?;
        entry.read_exact(bytemuck::cast_slice_mut(&mut values)).map_err(|error| damaged(&error))?;
        // Its checksum is compared at its end.
        match entry.read(&mut [0]).map_err(|error| damaged(&error))? {
            0 => Ok((values, shape)),
            _ => Err(damaged(&"it goes on past its shape")),
        }
    }

    fn numbers<const N: usize>(&mut self, name: &str) -> Result<[f64; N]> {
        self.get(name, &[N]).map(|(values, _): (Vec<f64>, _)| std::array::from_fn(|at| values[at]))
    }

    fn pair(&mut self, name: &str) -> Result<[usize; 2]> {
        self.get(name, &[2])
            .map(|(values, _): (Vec<i64>, _)| [0, 1].map(|at| values[at].clamp(0, 1 << 24) as usize))
    }

    fn image(&mut self, name: &str) -> Result<Chip> {
        let (values, shape) = self.get(name, &[0, 0])?;
        Ok(Chip {
            window: Window { col: 0, row: 0, width: shape[1], height: shape[0] },
            values,
            sample: SampleType::F32,
        })
    }
}

impl Calibration {
    /// Writes it to `file`, and gives that its name.
    pub fn save(&self, file: Staged) -> Result<()> {
        self.write(file.file(), true)
            .map_err(|error| acutance_raster::Error { path: file.path().into(), problem: error.into() })?;
        Ok(file.commit()?)
    }

    /// The file's contents, uncompressed, to be sent to another process.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        self.write(&mut bytes, false).expect("memory takes any write");
        bytes.into_inner()
    }

    fn write(&self, to: impl Write + Seek, compresses: bool) -> io::Result<()> {
        let (mut zip, [width, height], window) =
            ((ZipWriter::new(BufWriter::new(to)), compresses), self.frame(), self.window);
        let ([rows, cols], Warps { centre, unit, cubics }) = (self.grid, &self.warps);
        put(&mut zip, MARK, &[], &[VERSION])?;
        put(&mut zip, "origin", &[2], &[window.col as i64, window.row as i64])?;
        put(&mut zip, "dark", &[height, width], &self.dark.values)?;
        put(&mut zip, "flat", &[height, width], &self.flat.values)?;
        put(&mut zip, "warp_frame", &[3], &[centre[0], centre[1], *unit])?;
        put(&mut zip, "warp", &[rows, cols, 2, TERMS], cubics.as_flattened().as_flattened())?;
        put(&mut zip, "sub_image_path", &[rows, cols], &self.sub_image_paths)?;
        put(&mut zip, "point_path", &[window.height, window.width], &self.point_paths)?;
        put(&mut zip, "lines", &[self.lines.len()], &self.lines)?;
        put(&mut zip, "dispersion", &[4], &self.dispersion.0)?;
        put(&mut zip, "polarity", &[1], &[self.polarity])?;
        put(&mut zip, "usable_range", &[2], &self.lit)?;
        if let Some(Spectrum { wavelengths, values }) = &self.response {
            put(&mut zip, "response", &[2, values.len()], &[&**wavelengths, values].concat())?;
        }
        zip.0.finish()?.flush()
    }

    /// Reads one that [`Calibration::save`] wrote.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let file = File::open(path)
                .map_err(|error| acutance_raster::Error { path: path.into(), problem: error.into() });
            Arrays::new(BufReader::new(file?))
        };
        Self::read(open).map_err(|error| error.in_file(path))
    }

    /// The same for the file's contents.
    pub fn from_bytes(contents: &[u8]) -> Result<Self> {
        Self::read(|| Arrays::new(Cursor::new(contents)))
    }

    fn read<R: Read + Seek>(open: impl Fn() -> Result<Arrays<R>> + Sync) -> Result<Self> {
        let mut arrays = open()?;
        let version = arrays.get::<i64>(MARK, &[])?.0[0];
        require!(
            version <= VERSION,
            "its format, version {version}, is newer than this program's\n  upgrade acutance"
        );
        // Unpacking the two frames is nearly all of the work.
        let frames = parallel::map(2, &["dark", "flat"], |name| open()?.image(name));
        let ([dark, flat], points) =
            (<[_; 2]>::try_from(frames).expect("they are two"), arrays.image("point_path")?);
        let (dark, flat) = (dark?, flat?);
        let (sub_image_paths, grid) = arrays.get("sub_image_path", &[0, 0])?;
        let cubics = arrays.get::<f64>("warp", &[grid[0], grid[1], 2, TERMS])?.0;
        let ([col, row], [x, y, unit]) = (arrays.pair("origin")?, arrays.numbers("warp_frame")?);
        let response = arrays
            .0
            .index_for_name("response.npy")
            .map(|_| arrays.get::<f64>("response", &[2, 0]))
            .transpose()?;
        let spectrum = |(both, shape): (Vec<f64>, Vec<usize>)| {
            Spectrum::new(both.iter().copied().zip(both[shape[1]..].iter().copied()).collect())
        };
        let calibration = Self {
            grid: [grid[0], grid[1]],
            window: Window { col, row, ..points.window },
            flat,
            dark,
            warps: Warps { centre: [x, y], unit, cubics: cubics.as_chunks().0.as_chunks().0.to_vec() },
            sub_image_paths,
            point_paths: points.values,
            lines: arrays.get("lines", &[0])?.0,
            dispersion: Dispersion(arrays.numbers("dispersion")?),
            polarity: arrays.numbers::<1>("polarity")?[0],
            lit: arrays.numbers("usable_range")?,
            response: response.map(spectrum).transpose()?,
        };
        let Self { window, dark, flat, lines, point_paths, .. } = &calibration;
        let is_sound = dark.window == flat.window
            && window.area() * grid[0] * grid[1] <= 2 * dark.window.area()
            && lines.iter().all(|line| super::calibrate::LINES.contains(line))
            && point_paths
                .iter()
                .all(|path| f64::from(path.abs()) < calibration.step() * (grid[0] * grid[1]) as f64);
        if is_sound { Ok(calibration) } else { Err(damaged("its numbers do not fit together")) }
    }
}
