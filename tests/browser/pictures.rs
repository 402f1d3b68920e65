//! A screenshot is in the page's own pixels, so that a point read from it can be clicked.

use std::os::unix::fs::PermissionsExt;

use aus_rig::{Sandbox, tools};
use image::RgbImage;
use serde_json::{Value, json};

use crate::{Browser, has};

const PAGE: &str = "<body style='margin:0;height:1500px'><button id=red onclick='hit(`red`)' \
    style='position:absolute;left:600px;top:400px;width:40px;height:20px;border:0;background:#f00'></button>";

fn picture(b: &mut Browser, command: Value) -> RgbImage {
    let reply = b.call(Value::Array(vec![command]));
    assert_eq!(reply.images.len(), 1, "{}", reply.text);
    image::load_from_memory(&reply.images[0].1)
        .unwrap()
        .into_rgb8()
}

/// A browser on a screen with so many pixels to each of the page's.
fn on_dense_screen(ratio: &str, runtime: std::path::PathBuf) -> Browser {
    let sandbox = Sandbox::new()
        .with_browser()
        .env("AUS_AGENT_BROWSER_PATH", runtime);
    let chrome = sandbox.project().join("dense-chrome");
    let script = format!(
        "#!/bin/sh\nexec '{}' --force-device-scale-factor={ratio} \"$@\"\n",
        tools::chromium().display()
    );
    std::fs::write(&chrome, script).unwrap();
    std::fs::set_permissions(&chrome, std::fs::Permissions::from_mode(0o755)).unwrap();
    Browser::with(sandbox.env("AUS_CHROME_PATH", chrome))
}

#[test]
fn a_point_in_the_picture_can_be_clicked_on_any_screen() {
    let pinned = ["1", "1.5", "2"].map(|ratio| (ratio, tools::agent_browser()));
    // The oldest runtime measures a whole page in device pixels.
    let oldest = ("2", tools::agent_browser_min());
    for (ratio, runtime) in pinned.into_iter().chain([oldest]) {
        let mut b = on_dense_screen(ratio, runtime);
        b.show_body(&format!("{PAGE}<script>hit(devicePixelRatio)</script>"));
        let whole = picture(&mut b, json!(["screenshot"]));
        assert_eq!(whole.dimensions(), (1024, 700), "at {ratio}");
        let (x, y, _) = whole
            .enumerate_pixels()
            .find(|(_, _, pixel)| pixel.0 == [255, 0, 0])
            .unwrap();
        b.ok(json!([
            ["mouse", "move", x + 2, y + 2],
            ["mouse", "down"],
            ["mouse", "up"],
            ["mouse", "move", 0, 0]
        ]));
        assert_eq!(b.hits(), format!("{ratio} red"));

        let part = picture(&mut b, json!(["screenshot", "#red"]));
        assert_eq!(
            (part.dimensions(), part.get_pixel(20, 10).0),
            ((40, 20), [255, 0, 0]),
            "at {ratio}"
        );
        let full = picture(&mut b, json!(["screenshot", "--full"]));
        assert_eq!(
            (full.height(), full.get_pixel(620, 410).0),
            (1500, [255, 0, 0]),
            "at {ratio}"
        );
    }
}

#[test]
fn an_annotated_picture_shows_our_refs() {
    let mut b = Browser::start();
    b.show_body("<p style='height:50px'></p><button>Save</button><iframe srcdoc='<button>Pay</button>'></iframe>");
    let reply = b.call(json!([["screenshot", "--annotate"]]));
    has(
        &reply.text,
        &["button \"Save\" [ref=e1]", "button \"Pay\" [ref="],
    );
    let has_marks = |picture: &RgbImage| picture.pixels().any(|pixel| pixel.0 == [0xdd, 0, 0]);
    assert!(has_marks(
        &image::load_from_memory(&reply.images[0].1)
            .unwrap()
            .into_rgb8()
    ));
    assert!(!has_marks(&picture(&mut b, json!(["screenshot"]))));
}

#[test]
fn a_password_that_the_page_reveals_is_not_in_the_picture() {
    let mut b = Browser::start();
    let page = "<input id=secret type=password><input id=plain><p id=echo></p><iframe></iframe>\
        <button onclick='secret.type = `text`; echo.append(secret.value); frames[0].document.body.append(secret.value)'>Show</button>";
    let mut after_showing = |password: &str, plain: &str| {
        b.show("/", page);
        b.ok(json!([
            ["fill", "#secret", password],
            ["fill", "#plain", plain],
            ["click", "button"]
        ]));
        picture(&mut b, json!(["screenshot"]))
    };
    let first = after_showing("correct7horse", "same");
    assert!(first == after_showing("WRONG-8-zebra", "same"));
    assert!(first != after_showing("correct7horse", "other"));
    crate::lacks(&b.ok(json!([["get", "html", "body"]])), "style");
}
