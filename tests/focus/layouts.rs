//! Small made-up executables: layouts that the real binaries do not have, and damaged ones.

use aus_runtime_patch::{Unexpected, changes, patch};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sha2::{Digest, Sha256};

const PAGE: usize = 4096;
/// Two pages and a bit.
const CODE: usize = 2 * PAGE + 160;
/// Where the code directory starts.
const DIRECTORY: usize = CODE + 20;

fn marker() -> &'static [u8] {
    changes().select_in_place.marker.as_bytes()
}

fn words(words: &[usize], encode: fn(u32) -> [u8; 4]) -> Vec<u8> {
    words
        .iter()
        .flat_map(|word| encode(u32::try_from(*word).unwrap()))
        .collect()
}

pub fn small_elf(content: &[u8]) -> Vec<u8> {
    [
        b"\x7fELF\x02\x01",
        &[0; 12][..],
        &[62, 0],
        &[0; 44],
        marker(),
        content,
    ]
    .concat()
}

/// A signed arm64 image with the marker at each of these offsets.
fn mach_o(markers: &[usize]) -> Vec<u8> {
    let directory = 44 + 3 * 32;
    let mut code = words(
        &[
            0xfeed_facf,
            0x0100_000c,
            0,
            2,
            1,
            16,
            0,
            0,
            0x1d,
            16,
            CODE,
            20 + directory,
        ],
        u32::to_le_bytes,
    );
    code.resize(CODE, b'.');
    for at in markers {
        code[*at..at + marker().len()].copy_from_slice(marker());
    }
    let embedded = [0xfade_0cc0, 20 + directory, 1, 0, 20];
    let header = [
        0xfade_0c02,
        directory,
        0x2_0001,
        0x2_0002,
        44,
        40,
        0,
        3,
        CODE,
        0x2002_000c,
        0,
    ];
    let hashes: Vec<_> = code.chunks(PAGE).flat_map(Sha256::digest).collect();
    [
        code,
        words(&embedded, u32::to_be_bytes),
        words(&header, u32::to_be_bytes),
        hashes,
    ]
    .concat()
}

pub fn universal(images: &[Vec<u8>]) -> Vec<u8> {
    let mut file = words(&[0xcafe_babe, images.len()], u32::to_be_bytes);
    file.resize(8 + 20 * images.len(), 0);
    for (index, image) in images.iter().enumerate() {
        file.resize(file.len().next_multiple_of(1 << 14), 0);
        let [cpu, subtype] =
            [4, 8].map(|at| u32::from_le_bytes(*image[at..].first_chunk().unwrap()) as usize);
        let entry = words(
            &[cpu, subtype, file.len(), image.len(), 14],
            u32::to_be_bytes,
        );
        file[8 + 20 * index..][..20].copy_from_slice(&entry);
        file.extend(image);
    }
    file
}

#[test]
fn the_replacement_is_as_long_as_the_marker() {
    assert_eq!(changes().select_in_place.replacement.len(), marker().len());
}

#[test]
fn a_marker_on_either_side_of_a_page_boundary_or_across_it_is_signed() {
    let length = marker().len();
    let places = [
        PAGE - length,
        PAGE - length + 1,
        PAGE - 1,
        PAGE,
        2 * PAGE - 5,
        CODE - length,
    ];
    for places in places.chunks(3) {
        let images: Vec<_> = places.iter().map(|at| mach_o(&[*at])).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, patch(universal(&images)).unwrap().bytes).unwrap();
        assert_eq!(
            crate::patch::signatures(file.path()),
            "valid valid valid",
            "{places:?}"
        );
    }
}

#[test]
fn unexpected_layouts_fail_closed() {
    let with = |at: usize, byte: u8| {
        let mut image = mach_o(&[100]);
        image[at] = byte;
        image
    };
    for (what, file, cause) in [
        ("empty", vec![], Unexpected::Format),
        ("no marker", mach_o(&[]), Unexpected::Markers(0)),
        ("two markers", small_elf(marker()), Unexpected::Markers(2)),
        (
            "a slice with no marker",
            universal(&[mach_o(&[100]), mach_o(&[])]),
            Unexpected::Markers(0),
        ),
        ("no slices", universal(&[]), Unexpected::Layout),
        ("another processor", with(4, 0x12), Unexpected::Layout),
        ("unsigned arm64", with(32, 0x1b), Unexpected::Layout),
        (
            "several signature blobs",
            with(CODE + 11, 3),
            Unexpected::Signature,
        ),
        (
            "a developer's signature",
            with(DIRECTORY + 15, 0),
            Unexpected::Signature,
        ),
        ("SHA-1", with(DIRECTORY + 37, 1), Unexpected::Signature),
        (
            "a marker beyond the signed part",
            [mach_o(&[]), marker().to_vec()].concat(),
            Unexpected::Signature,
        ),
        ("a changed page", with(PAGE + 1, 0), Unexpected::Tampered),
        (
            "cut short",
            mach_o(&[100])[..DIRECTORY].to_vec(),
            Unexpected::Damaged,
        ),
    ] {
        assert_eq!(patch(file).err(), Some(cause), "{what}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_headers_are_refused_or_patched_in_few_bytes(
        fat in any::<bool>(),
        damage in prop::collection::vec((0..3_usize, 0..64_usize, prop_oneof![Just(0), Just(0xff), any::<u8>()]), 1..4),
        cut in prop_oneof![4 => Just(usize::MAX), 1 => 0..3 * PAGE],
    ) {
        let mut file = if fat { universal(&[mach_o(&[PAGE - 3])]) } else { mach_o(&[PAGE - 3]) };
        let image = if fat { 1 << 14 } else { 0 };
        for (region, offset, byte) in damage {
            file[[0, image, image + CODE][region] + offset] = byte;
        }
        file.truncate(cut.saturating_add(image));
        if let Ok(patched) = patch(file.clone()) {
            prop_assert_eq!(patched.bytes.len(), file.len());
            prop_assert!(file.iter().zip(&patched.bytes).filter(|(old, new)| old != new).count() <= marker().len() + 64);
            prop_assert_eq!(patch(patched.bytes).err(), Some(Unexpected::Markers(0)));
        }
    }
}
