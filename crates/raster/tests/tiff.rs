//! Any layout round-trips, agrees with the `tiff` crate's own codecs, and is refused when damaged.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use acutance_raster::{Block, Existing, Problem, Role, SampleType, Shape, Sink, Source, Staged, Window};
use acutance_raster::{Dataset, Format, Header, Layout, Tags, Writer};
use fastrand::Rng;
use tempfile::{TempDir, tempdir};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

fn layout(shape: Shape, options: &str) -> Layout {
    Layout::plain(shape)
        .with(&options.split_whitespace().map(|option| option.parse().unwrap()).collect::<Vec<_>>())
        .unwrap()
}

/// Random bytes, with runs for the run-length coders to find.
fn pixels(shape: Shape, random: &mut Rng) -> Vec<u8> {
    let mut runs = std::iter::repeat_with(|| {
        vec![random.u8(..); if random.u8(..) < 3 { random.usize(..400) } else { 1 }]
    })
    .flatten();
    (&mut runs).take(shape.bytes()).collect()
}

fn part(shape: Shape, pixels: &[u8], block: &Block) -> Vec<u8> {
    let size = shape.sample.bytes();
    let rows = block.bands.clone().flat_map(|band| block.window.rows().map(move |row| (band, row)));
    let start = |band, row| ((band * shape.height + row) * shape.width + block.window.col) * size;
    rows.flat_map(|(band, row)| &pixels[start(band, row)..][..block.window.width * size]).copied().collect()
}

fn start(path: &Path, layout: Layout, tags: Tags) -> Writer {
    let order = [acutance_raster::CreationOption::BigEndian(layout.big_endian)];
    Writer::new(
        Staged::new(path, Existing::Replace).unwrap(),
        Format::GTiff,
        &order,
        Header::new(layout, tags),
    )
    .unwrap()
}

fn write(folder: &TempDir, layout: Layout, tags: Tags, pixels: &[u8]) -> PathBuf {
    let path = folder.path().join("影像 1.TIF");
    let writer = start(&path, layout, tags);
    writer.write(&layout.shape.block(), pixels).unwrap();
    writer.commit().unwrap();
    path
}

fn read(path: &Path) -> Result<Vec<u8>, acutance_raster::Error> {
    let reader = Dataset::open(path)?;
    let mut pixels = vec![0; reader.shape().bytes()];
    reader.read(&reader.shape().block(), &mut pixels).map(|()| pixels)
}

fn random_layout(random: &mut Rng) -> Layout {
    let sample = random.choice(SampleType::ALL).unwrap();
    let shape =
        Shape { width: random.usize(1..700), height: random.usize(1..90), bands: random.usize(1..5), sample };
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let options = [
        pick(&["", "", "compress=deflate", "COMPRESS=LZW", "Compress=Zstd", "COMPRESS=PACKBITS"]),
        pick(&["PREDICTOR=1", "PREDICTOR=2", ""]),
        pick(&[
            "",
            "BLOCKYSIZE=1",
            "BLOCKYSIZE=7",
            "BLOCKYSIZE=5000",
            "TILED=YES",
            "TILED=YES BLOCKXSIZE=48 BLOCKYSIZE=16",
        ]),
        pick(&["INTERLEAVE=PIXEL", "INTERLEAVE=BAND"]),
        pick(&["", "ENDIANNESS=BIG"]),
        pick(&["", "BIGTIFF=YES"]),
    ];
    layout(shape, &options.join(" "))
}

#[test]
fn any_layout_round_trips_in_any_blocks_with_any_memory() {
    let (folder, mut random) = (tempdir().unwrap(), Rng::with_seed(1));
    let path = folder.path().join("a.tif");
    for _ in 0..300 {
        let layout @ Layout { shape, .. } = random_layout(&mut random);
        let pixels = pixels(shape, &mut random);
        let (width, height) = (random.usize(20..800), random.usize(5..100));
        let corners = (0..shape.height)
            .step_by(height)
            .flat_map(|row| (0..shape.width).step_by(width).map(move |col| (col, row)));
        let windows =
            corners.map(|(col, row)| Window { col, row, width, height }.clipped_to(&shape.window()));
        let mut blocks: Vec<_> = windows.map(|window| Block { window, bands: 0..shape.bands }).collect();
        random.shuffle(&mut blocks);

        let writer = start(&path, layout, Tags::default());
        writer.allow(random.choice([0, 20_000, usize::MAX]).unwrap());
        std::thread::scope(|scope| {
            for blocks in blocks.chunks(blocks.len().div_ceil(3)) {
                scope.spawn(|| {
                    blocks.iter().for_each(|block| writer.write(block, &part(shape, &pixels, block)).unwrap())
                });
            }
        });
        writer.commit().unwrap();

        let reader = Dataset::open(&path).unwrap();
        assert_eq!(*reader.layout(), layout);
        reader.allow(random.choice([0, usize::MAX]).unwrap(), height);
        for Block { window, .. } in blocks.into_iter().take(8) {
            let block = Block { window, bands: random.usize(..shape.bands)..shape.bands };
            let mut found = vec![0; block.samples() * shape.sample.bytes()];
            reader.read(&block, &mut found).unwrap();
            assert!(found == part(shape, &pixels, &block), "{block:?} of {layout:?}");
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn another_decoder_reads_what_is_written() {
    let (folder, mut random) = (tempdir().unwrap(), Rng::with_seed(2));
    for sample in [SampleType::U16, SampleType::F32] {
        let shape = Shape { width: 150, height: 70, bands: 1, sample };
        let pixels = pixels(shape, &mut random);
        for packing in
            ["", "COMPRESS=LZW", "COMPRESS=LZW PREDICTOR=1", "COMPRESS=PACKBITS", "COMPRESS=DEFLATE"]
        {
            for storage in
                ["BLOCKYSIZE=9", "ENDIANNESS=BIG", "BIGTIFF=YES TILED=YES BLOCKXSIZE=64 BLOCKYSIZE=32"]
            {
                // That decoder loses its place in LZW's long runs when it skips a tile's padding.
                if packing.contains("LZW") && storage.contains("TILED") {
                    continue;
                }
                let path =
                    write(&folder, layout(shape, &format!("{packing} {storage}")), Tags::default(), &pixels);
                let mut decoded = DecodingResult::U8(Vec::new());
                Decoder::new(File::open(path).unwrap()).unwrap().read_image_to_buffer(&mut decoded).unwrap();
                assert!(decoded.as_buffer(0).as_bytes() == pixels, "{sample} {packing} {storage}");
            }
        }
    }
}

const METADATA: &str = r#"<GDALMetadata>
  <Item name="STATISTICS_MEAN" sample="0">12</Item>
  <Item name="SATELLITE">GF-1 &amp;lt;name="STATISTICS_"&amp;gt;</Item>
  <Item name="SCALE" sample="0" role="scale">2e-05</Item>
</GDALMetadata>"#;

/// An RGBA file from another encoder, with GeoTIFF's and GDAL's tags, and a second, smaller image.
fn foreign(path: &Path, second_side: u32) -> Vec<u16> {
    let samples: Vec<u16> = (0..4 * 30 * 20).collect();
    let mut encoder = TiffEncoder::new(File::create(path).unwrap())
        .unwrap()
        .with_compression(tiff::encoder::Compression::Lzw)
        .with_predictor(tiff::encoder::Predictor::Horizontal);
    let mut image = encoder.new_image::<colortype::RGBA16>(30, 20).unwrap();
    let directory = image.encoder();
    directory.write_tag(Tag::ExtraSamples, 2u16).unwrap();
    directory.write_tag(Tag::ModelPixelScaleTag, &[2.0, 2.0, 0.0][..]).unwrap();
    directory.write_tag(Tag::Unknown(42112), METADATA).unwrap();
    directory.write_tag(Tag::GdalNodata, " 7 ").unwrap();
    directory.write_tag(Tag::MaxSampleValue, 2399u16).unwrap();
    image.write_data(&samples).unwrap();
    encoder.write_image::<colortype::Gray8>(second_side, 20, &vec![0; 20 * second_side as usize]).unwrap();
    samples
}

#[test]
fn what_describes_a_raster_carries_over_and_statistics_do_not() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("foreign.tif");
    let samples = foreign(&path, 15);
    let reader = Dataset::open(&path).unwrap();
    let green: Vec<_> = samples[1..].iter().step_by(4).map(|sample| f32::from(*sample)).collect();
    assert_eq!(reader.read_f32(&Block { bands: 1..2, ..reader.shape().block() }).unwrap(), green);
    assert_eq!(
        (reader.nodata(), reader.role(2), reader.role(3)),
        (Some(7.0), Role::Measurement, Role::Alpha)
    );

    let copy = write(
        &folder,
        layout(reader.shape(), "ENDIANNESS=BIG"),
        reader.tags().clone(),
        &read(&path).unwrap(),
    );
    let mut decoder = Decoder::new(File::open(copy).unwrap()).unwrap();
    assert_eq!(decoder.get_tag_f64_vec(Tag::ModelPixelScaleTag).unwrap(), [2.0, 2.0, 0.0]);
    let without_mean = METADATA.replace(r#"<Item name="STATISTICS_MEAN" sample="0">12</Item>"#, "");
    assert_eq!(decoder.get_tag_ascii_string(Tag::Unknown(42112)).unwrap(), without_mean);
    assert!(decoder.find_tag(Tag::MaxSampleValue).unwrap().is_none() && !decoder.more_images());
    assert!(matches!(decoder.read_image().unwrap(), DecodingResult::U16(found) if found == samples));
}

#[test]
fn overviews_leave_out_what_the_last_alpha_band_hides() {
    let folder = tempdir().unwrap();
    let [path, cog] = ["alphas.tif", "cog.tif"].map(|name| folder.path().join(name));
    let mut encoder = TiffEncoder::new(File::create(&path).unwrap()).unwrap();
    let mut image = encoder.new_image::<colortype::RGBA8>(32, 32).unwrap();
    image.encoder().write_tag(Tag::PhotometricInterpretation, 1_u16).unwrap();
    image.encoder().write_tag(Tag::ExtraSamples, &[0_u16, 2, 2][..]).unwrap();
    image.write_data(&[10, 0, 255, 0, 30, 0, 0, 255].repeat(16 * 32)).unwrap();

    let reader = Dataset::open(&path).unwrap();
    let options = ["BLOCKSIZE=16", "COMPRESS=NONE"].map(|option| option.parse().unwrap());
    let (staged, header) =
        (Staged::new(&cog, Existing::Refuse).unwrap(), reader.header(SampleType::U8).unwrap());
    let writer = Writer::new(staged, Format::Cog, &options, header).unwrap();
    writer.write(&reader.shape().block(), &read(&path).unwrap()).unwrap();
    writer.commit().unwrap();

    let mut decoder = Decoder::new(File::open(&cog).unwrap()).unwrap();
    decoder.next_image().unwrap();
    let overview = decoder.get_tag_u64_vec(Tag::TileOffsets).unwrap()[0];
    assert_eq!(fs::read(&cog).unwrap()[overview as usize], 30);
}

#[test]
fn a_second_page_is_not_dropped_without_a_word() {
    let folder = tempdir().unwrap();
    foreign(&folder.path().join("pages.tif"), 30);
    assert!(read(&folder.path().join("pages.tif")).unwrap_err().to_string().contains("several images"));
}

#[test]
fn a_large_last_strip_may_be_padded_to_its_full_height() {
    let (folder, [width, rows]) = (tempdir().unwrap(), [4096, 5000]);
    let path = folder.path().join("padded.tif");
    let mut encoder = TiffEncoder::new(File::create(&path).unwrap())
        .unwrap()
        .with_compression(tiff::encoder::Compression::Lzw);
    let mut image = encoder.new_image::<colortype::Gray8>(width, 2 * rows).unwrap();
    image.rows_per_strip(rows).unwrap();
    image.encoder().write_tag(Tag::ImageLength, rows + 1).unwrap();
    image.write_data(&vec![7; (2 * rows * width) as usize]).unwrap();
    assert!(read(&path).unwrap() == vec![7; ((rows + 1) * width) as usize]);
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let (folder, mut random) = (tempdir().unwrap(), Rng::with_seed(3));
    for _ in 0..60 {
        let layout = random_layout(&mut random);
        let path = write(&folder, layout, Tags::default(), &pixels(layout.shape, &mut random));
        let whole = fs::read(&path).unwrap();
        for length in [random.usize(..whole.len()), random.usize(2..100), whole.len() - 1] {
            fs::write(&path, &whole[..length]).unwrap();
            assert!(matches!(read(&path).unwrap_err().problem, Problem::Truncated), "{length} of {layout:?}");
        }
    }
}

#[test]
fn damage_never_panics_and_is_caught_where_there_is_a_checksum() {
    let (folder, mut random) = (tempdir().unwrap(), Rng::with_seed(4));
    let mut refused = 0;
    for _ in 0..400 {
        let layout = random_layout(&mut random);
        let path = write(&folder, layout, Tags::default(), &pixels(layout.shape, &mut random));
        let mut bytes = fs::read(&path).unwrap();
        let reach = bytes.len().min(if random.bool() { 200 } else { usize::MAX });
        (0..3).for_each(|_| bytes[random.usize(..reach)] ^= random.u8(1..));
        fs::write(&path, bytes).unwrap();
        let is_small =
            |reader: Dataset| reader.shape().bytes().max(reader.grain().bytes_per_thread) < 1 << 26;
        refused += usize::from(Dataset::open(&path).map_or(true, is_small) && read(&path).is_err());
    }
    assert!(refused > 100, "only {refused} were refused");

    let shape = Shape { width: 100, height: 100, bands: 1, sample: SampleType::U8 };
    let path =
        write(&folder, layout(shape, "COMPRESS=DEFLATE"), Tags::default(), &pixels(shape, &mut random));
    let mut bytes = fs::read(&path).unwrap();
    bytes[1000] ^= 1;
    fs::write(&path, bytes).unwrap();
    assert!(matches!(read(&path).unwrap_err().problem, Problem::Corrupt(_)));
}
