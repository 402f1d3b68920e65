//! Screenshots within the limits that every harness passes on unchanged, so that the suite alone knows their scale.

use std::io::Cursor;

use anyhow::{Context, Result};
use image::{DynamicImage, ImageFormat};

use crate::tools::Image;

const MAX_SIDE: u32 = 2000;
const MAX_BYTES: usize = 7 << 19;

/// The screenshot, and how many times smaller it had to be made.
pub fn fit(bytes: Vec<u8>) -> Result<(Image, f64)> {
    let mime = image::guess_format(&bytes)
        .context("it is not an image")?
        .to_mime_type();
    let (width, height) = size(&bytes)?;
    let side = width.max(height);
    if side <= MAX_SIDE && bytes.len() <= MAX_BYTES {
        return Ok((Image { mime, bytes }, 1.0));
    }
    let whole = DynamicImage::from(image::load_from_memory(&bytes)?.into_rgb8());
    let mut target = side.min(MAX_SIDE);
    loop {
        let small = whole.thumbnail(target, target);
        // PNG keeps text sharp; JPEG is for a window full of photographs.
        for format in [ImageFormat::Png, ImageFormat::Jpeg] {
            let mut bytes = Vec::new();
            small.write_to(&mut Cursor::new(&mut bytes), format)?;
            if bytes.len() <= MAX_BYTES {
                return Ok((
                    Image {
                        mime: format.to_mime_type(),
                        bytes,
                    },
                    f64::from(side) / f64::from(target),
                ));
            }
        }
        target = target * 3 / 4;
    }
}

/// A picture's width and height in pixels.
pub fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    let size = imagesize::blob_size(bytes)?;
    Ok((size.width.try_into()?, size.height.try_into()?))
}

#[cfg(test)]
mod tests {
    use image::RgbImage;

    use super::*;

    fn png(picture: &RgbImage) -> Vec<u8> {
        let mut bytes = Vec::new();
        picture
            .write_to(&mut Cursor::new(&mut bytes), ImageFormat::Png)
            .unwrap();
        bytes
    }

    #[test]
    fn a_small_screenshot_is_passed_on_as_it_is() {
        let bytes = png(&RgbImage::new(2000, 10));
        let (image, scale) = fit(bytes.clone()).unwrap();
        assert_eq!((image.mime, image.bytes, scale), ("image/png", bytes, 1.0));
    }

    #[test]
    fn a_heavy_screenshot_keeps_its_size_as_a_jpeg() {
        let mut seed = 1_u32;
        let noise = png(&RgbImage::from_fn(1200, 1050, |_, _| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let [red, green, blue, _] = seed.to_be_bytes();
            [red, green, blue].into()
        }));
        assert!(noise.len() > MAX_BYTES);
        let (image, scale) = fit(noise).unwrap();
        assert_eq!(
            (image.mime, image.bytes.len() <= MAX_BYTES, scale),
            ("image/jpeg", true, 1.0)
        );
    }
}
