//! Finds the executable images in an ELF, thin Mach-O or universal Mach-O file, and each one's signature.

use std::ops::Range;

use crate::{Cpu, Format, Layout, Unexpected};

const ELF_64_LITTLE: &[u8] = b"\x7fELF\x02\x01";
const MACH_O_64: &[u8] = b"\xcf\xfa\xed\xfe";
const UNIVERSAL: &[u8] = b"\xca\xfe\xba\xbe";
const LC_CODE_SIGNATURE: usize = 0x1d;

pub struct Slice {
    pub layout: Layout,
    /// Where the image is in the file.
    pub range: Range<usize>,
    /// Where the signature is in the image.
    pub signature: Option<Range<usize>>,
}

pub fn slices(file: &[u8]) -> Result<Vec<Slice>, Unexpected> {
    if file.starts_with(ELF_64_LITTLE) {
        Ok(vec![elf(file)?])
    } else if file.starts_with(UNIVERSAL) {
        universal(file)
    } else {
        Ok(vec![mach_o(file, 0..file.len())?])
    }
}

fn elf(file: &[u8]) -> Result<Slice, Unexpected> {
    let cpu = match u16::from_le_bytes(field(file, 18)?) {
        62 => Cpu::X64,
        183 => Cpu::Arm64,
        _ => return Err(Unexpected::Layout),
    };
    Ok(Slice {
        layout: Layout {
            format: Format::Elf,
            cpu,
            signed: false,
        },
        range: 0..file.len(),
        signature: None,
    })
}

fn universal(file: &[u8]) -> Result<Vec<Slice>, Unexpected> {
    let count @ 1..=4 = big(file, 4)? else {
        return Err(Unexpected::Layout);
    };
    let entries = 8..8 + 20 * count;
    let mut free = entries.end;
    let slice = |entry| {
        let start = big(file, entry + 8)?;
        if start < free {
            return Err(Unexpected::Damaged);
        }
        free = start + big(file, entry + 12)?;
        mach_o(file, start..free)
    };
    entries.step_by(20).map(slice).collect()
}

fn mach_o(file: &[u8], range: Range<usize>) -> Result<Slice, Unexpected> {
    let image = file.get(range.clone()).ok_or(Unexpected::Damaged)?;
    if !image.starts_with(MACH_O_64) {
        return Err(Unexpected::Format);
    }
    let cpu = match little(image, 4)? {
        0x0100_0007 => Cpu::X64,
        0x0100_000c => Cpu::Arm64,
        _ => return Err(Unexpected::Layout),
    };
    let mut commands = image
        .get(32..32 + little(image, 20)?)
        .ok_or(Unexpected::Damaged)?;
    let mut signature = None;
    for _ in 0..little(image, 16)? {
        let size = little(commands, 4)?;
        let (command, rest) = commands.split_at_checked(size).ok_or(Unexpected::Damaged)?;
        if little(command, 0)? == LC_CODE_SIGNATURE {
            let start = little(command, 8)?;
            if signature
                .replace(start..start + little(command, 12)?)
                .is_some()
            {
                return Err(Unexpected::Signature);
            }
        }
        commands = rest;
    }
    Ok(Slice {
        layout: Layout {
            format: Format::MachO,
            cpu,
            signed: signature.is_some(),
        },
        range,
        signature,
    })
}

pub fn field<const N: usize>(bytes: &[u8], at: usize) -> Result<[u8; N], Unexpected> {
    bytes
        .get(at..)
        .and_then(<[u8]>::first_chunk)
        .copied()
        .ok_or(Unexpected::Damaged)
}

pub fn big(bytes: &[u8], at: usize) -> Result<usize, Unexpected> {
    Ok(u32::from_be_bytes(field(bytes, at)?) as usize)
}

fn little(bytes: &[u8], at: usize) -> Result<usize, Unexpected> {
    Ok(u32::from_le_bytes(field(bytes, at)?) as usize)
}
