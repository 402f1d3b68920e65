//! The ad-hoc signature that Apple's linker writes: one code directory, which is a SHA-256 hash of each page.

use std::ops::Range;

use sha2::{Digest, Sha256};

use crate::Unexpected;
use crate::image::{big, field};

const EMBEDDED_SIGNATURE: usize = 0xfade_0cc0;
const CODE_DIRECTORY: usize = 0xfade_0c02;
const AD_HOC: usize = 0x2;
const SHA_256: u8 = 2;
const HASH: usize = 32;
/// Where the fields that are read here end.
const DIRECTORY_HEADER: usize = 40;

pub struct AdHoc {
    /// Where the page hashes start in the image.
    hashes: usize,
    page: usize,
    /// How many bytes of the image are signed.
    limit: usize,
}

impl AdHoc {
    /// Reads the signature at `range` and checks every page, so that signing again cannot bless a damaged file.
    pub fn verified(image: &[u8], range: Range<usize>) -> Result<Self, Unexpected> {
        let blob = image.get(range.clone()).ok_or(Unexpected::Damaged)?;
        let (magic, blobs, first_slot) = (big(blob, 0)?, big(blob, 8)?, big(blob, 12)?);
        if (magic, blobs, first_slot) != (EMBEDDED_SIGNATURE, 1, 0) {
            return Err(Unexpected::Signature);
        }
        let start = big(blob, 16)?;
        let directory = blob
            .get(start..start + big(blob, start + 4)?)
            .ok_or(Unexpected::Damaged)?;
        let (flags, hashes, special) = (
            big(directory, 12)?,
            big(directory, 16)?,
            big(directory, 24)?,
        );
        let (pages, limit) = (big(directory, 28)?, big(directory, 32)?);
        let [hash_size, SHA_256, _, page_bits @ (12 | 14)] = field(directory, 36)? else {
            return Err(Unexpected::Signature);
        };
        let page = 1 << page_bits;
        let known = big(directory, 0)? == CODE_DIRECTORY && flags & AD_HOC != 0 && special == 0;
        let whole = limit == range.start && pages == limit.div_ceil(page);
        let fits = usize::from(hash_size) == HASH
            && hashes >= DIRECTORY_HEADER
            && hashes + pages * HASH <= directory.len();
        if !(known && whole && fits) {
            return Err(Unexpected::Signature);
        }
        let signature = Self {
            hashes: range.start + start + hashes,
            page,
            limit,
        };
        let intact =
            (0..pages).all(|index| image[signature.slot(index)] == signature.hash(image, index));
        if intact {
            Ok(signature)
        } else {
            Err(Unexpected::Tampered)
        }
    }

    /// Hashes again each page that `changed` touches.
    pub fn renew(&self, image: &mut [u8], changed: Range<usize>) -> Result<(), Unexpected> {
        if changed.end > self.limit {
            return Err(Unexpected::Signature);
        }
        for index in changed.start / self.page..changed.end.div_ceil(self.page) {
            let hash = self.hash(image, index);
            image[self.slot(index)].copy_from_slice(&hash);
        }
        Ok(())
    }

    fn slot(&self, index: usize) -> Range<usize> {
        self.hashes + index * HASH..self.hashes + (index + 1) * HASH
    }

    fn hash(&self, image: &[u8], index: usize) -> [u8; HASH] {
        Sha256::digest(&image[index * self.page..self.limit.min((index + 1) * self.page)]).into()
    }
}
