//! The rig's own promises, which other tests lean on.
#![allow(clippy::unwrap_used)]

use aus_core::os::process::Process;
use aus_rig::{Display, Sandbox, Site, WindowManager, site, tools};

#[test]
fn a_sandbox_finds_and_ends_its_own_processes_only() {
    let (ours, theirs) = (Sandbox::with_long_home(), Sandbox::new());
    let mut children = [&ours, &theirs].map(|it| {
        it.command(tools::system("sleep"))
            .arg("600")
            .spawn()
            .unwrap()
    });
    let [our_sleep, their_sleep] = children
        .each_ref()
        .map(|child| Process::of(child.id()).unwrap());
    aus_rig::eventually("sleep runs", || ours.processes_with("sleep") == [our_sleep]);
    std::fs::write(ours.home().join("note"), "a needle").unwrap();
    assert_eq!(ours.files_containing("needle"), [ours.home().join("note")]);
    drop(ours);
    assert!(!our_sleep.is_alive() && their_sleep.is_alive());
    drop(theirs);
    assert!(
        children
            .iter_mut()
            .all(|child| !child.wait().unwrap().success())
    );
}

#[test]
fn a_display_has_its_manager_and_no_windows() {
    for (manager, name) in [
        (WindowManager::Openbox, "Openbox"),
        (WindowManager::Icewm, "IceWM"),
    ] {
        let display = Display::with(manager, (800, 600));
        assert!(display.wmctrl(&["-m"]).contains(name));
        assert_eq!(display.xdotool(&["getdisplaygeometry"]), "800 600");
    }
}

#[test]
fn a_site_routes_and_records() {
    let site = Site::start();
    site.route("/who", |request| {
        site::html(site::cookie(request, "user").unwrap_or("nobody"))
    });
    let agent = ureq::Agent::config_builder()
        .proxy(None)
        .build()
        .new_agent();
    let mut response = agent
        .get(site.url("/who?x=1"))
        .header("cookie", "a=b; user=me")
        .call()
        .unwrap();
    assert_eq!(response.body_mut().read_to_string().unwrap(), "me");
    assert_eq!(site.wait_for("/who").url.query(), Some("x=1"));
}
