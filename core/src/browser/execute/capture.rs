//! Steps that leave a file: screenshots, PDFs, saved state and downloads.

use std::io::Cursor;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::imageops::FilterType;
use image::{DynamicImage, ImageFormat};

use super::Run;
use super::observe::Cause;
use crate::browser::command::{Capture, Destination, SCREENSHOTS, Screenshot, Window};
use crate::browser::daemon::{Action, Button};
use crate::browser::launcher::protocol::Request;
use crate::browser::page::facts::{Bounds, Viewport};
use crate::browser::page::{Node, Query, Ref};
use crate::browser::reply::{Event, Refusal, lines};
use crate::os::files;
use crate::tools::picture;

impl Run<'_> {
    pub(super) fn capture(&mut self, capture: &Capture) -> Result<()> {
        match capture {
            Capture::Screenshot(screenshot) => self.screenshot(screenshot),
            Capture::Pdf(to) => self.save(&to.path, &Action::Pdf(&to.path)),
            Capture::State(to) => self.save(&to.path, &Action::SaveState(&to.path)),
        }
    }

    fn save(&mut self, path: &Path, action: &Action) -> Result<()> {
        self.make_room(path)?;
        self.perform(action)?;
        fs_err::set_permissions(path, std::fs::Permissions::from_mode(0o600))?;
        self.report(Event::Saved(path.to_owned()));
        Ok(())
    }

    /// The file has the screen's pixels. The model's picture has the page's, so that a point in it can be clicked.
    fn screenshot(&mut self, screenshot: &Screenshot) -> Result<()> {
        let Screenshot {
            of,
            to,
            format,
            annotate,
            ..
        } = screenshot;
        let mut part = None;
        if let Some(target) = of {
            let element = self.resolve_first(target)?;
            self.query::<()>(Query::ScrollIntoView { element })?;
            part = Some(self.query::<Bounds>(Query::ReadBounds { element })?);
        }
        let viewport: Viewport = self.query(Query::Viewport)?;
        let overflows = |part: Bounds| {
            part.height > viewport.bounds.height || part.width > viewport.bounds.width
        };
        let whole_page = screenshot.whole_page || part.is_some_and(overflows);

        let marked: Vec<Node> = if *annotate {
            self.query(Query::DrawMarks { whole_page })?
        } else {
            Vec::new()
        };
        self.query::<()>(Query::Veil)?;
        let saved = self.save(
            &to.path,
            &Action::Screenshot {
                path: &to.path,
                format: *format,
                whole_page,
            },
        );
        self.query::<()>(Query::Unveil)?;
        if *annotate {
            self.query::<()>(Query::ClearMarks)?;
        }
        saved?;

        let mut bytes = fs_err::read(&to.path)?;
        let (width, height) = picture::size(&bytes)?;
        let density = if whole_page {
            viewport.pixel_ratio
        } else {
            f64::from(width) / viewport.bounds.width
        };
        let in_picture = match part {
            Some(part) if whole_page => Bounds {
                x: part.x + viewport.bounds.x,
                y: part.y + viewport.bounds.y,
                ..part
            },
            Some(part) => part,
            None if whole_page => viewport.page,
            None => Bounds {
                x: 0.0,
                y: 0.0,
                ..viewport.bounds
            },
        };
        let Bounds {
            x,
            y,
            width: wide,
            height: high,
        } = in_picture;
        let [x, y, across, down] = [x, y, wide, high].map(|side| pixels(side * density));
        // Fractions of a pixel are no reason to encode it again.
        if across + 2 < width || down + 2 < height {
            bytes = altered(&bytes, |whole| {
                whole.crop_imm(x, y, across.max(1), down.max(1))
            })?;
            files::write_atomic(&to.path, &bytes)?;
        }
        if (density - 1.0).abs() > f64::EPSILON {
            let [wide, high] = [wide, high].map(|side| pixels(side).max(1));
            bytes = altered(&bytes, |it| {
                it.resize_exact(wide, high, FilterType::Triangle)
            })?;
        }
        let (image, shrunk) = picture::fit(bytes)?;
        self.report(Event::Picture { image, shrunk });
        if *annotate {
            self.show(
                lines::tree(&marked, None, &self.session.secrets),
                &Window::FIRST,
            )?;
        }
        Ok(())
    }

    pub(super) fn download(&mut self, element: Ref, to: Option<&Destination>) -> Result<()> {
        if let Some(to) = to {
            self.make_room(&to.path)?;
        }
        self.click(element, Button::Left, 1)?;
        let file = self.await_download(self.settle_millis())?;
        if let Some(to) = to.filter(|to| to.path != file) {
            fs_err::copy(&file, &to.path)?;
            fs_err::remove_file(&file)?;
            self.report(Event::MovedTo(to.path.clone()));
        }
        Ok(())
    }

    /// The last action's download, which may have ended already.
    pub(super) fn await_download(&mut self, millis: u64) -> Result<PathBuf> {
        if self.view.downloaded.is_empty() && !self.view.has_lost_download {
            self.observe(Request::AwaitDownload { millis }, Cause::Expected)?;
        }
        match self.view.downloaded.last() {
            Some(file) => Ok(file.clone()),
            None if self.view.has_lost_download => Err(Refusal::DownloadFailed.into()),
            None => Err(Refusal::NoDownload.into()),
        }
    }

    /// A screenshot can be taken again, so one in the task's folder may be replaced. No other file is.
    fn make_room(&self, path: &Path) -> Result<()> {
        let is_screenshot =
            path.starts_with(self.call.task.folder(self.call.home).join(SCREENSHOTS));
        let is_free = is_screenshot || path.symlink_metadata().is_err();
        ensure!(
            is_free,
            Refusal::Exists(path.to_string_lossy().into_owned())
        );
        files::private_dir(path.parent().context("The path names no file.")?)
    }
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the cast saturates"
)]
fn pixels(length: f64) -> u32 {
    length.round() as u32
}

/// A picture after a change, in the format that it had.
fn altered(bytes: &[u8], change: impl FnOnce(DynamicImage) -> DynamicImage) -> Result<Vec<u8>> {
    let format: ImageFormat = image::guess_format(bytes)?;
    let mut encoded = Vec::new();
    change(image::load_from_memory(bytes)?).write_to(&mut Cursor::new(&mut encoded), format)?;
    Ok(encoded)
}
