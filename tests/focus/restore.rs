//! With the X filter off, Chrome takes the keyboard as it does on macOS, and the launcher must give it back.

use aus_rig::{Display, Sandbox, eventually};

use crate::person::Person;
use crate::walk::Agent;

fn unfiltered(display: &Display) -> Sandbox {
    Sandbox::new()
        .with_browser()
        .env("AUS_BROWSER_X_FILTER", "0")
        .on(display)
}

fn open_behind(agent: &mut Agent, person: &Person) {
    agent.open("/?first");
    person.sees("Page first");
    // Chrome ignores clicks on a page that it has not drawn yet.
    agent.run(&["screenshot"]);
    assert!(person.has_keyboard());
}

#[test]
fn after_a_popup_or_a_dialog_the_keyboard_comes_back() {
    let display = Display::start();
    let (person, sandbox) = (Person::sit_down(&display, 60), unfiltered(&display));
    let mut agent = Agent::start(&sandbox);
    open_behind(&mut agent, &person);
    for button in ["#popup", "#dialog"] {
        let tally = person.types_during(|| {
            agent.run(&["click", button]);
            if button == "#popup" {
                person.sees("Page popup");
            }
            person.wait_for_loss_and_return();
        });
        println!("{button}: {tally:?}");
    }
}

#[test]
fn a_click_of_the_persons_is_never_undone() {
    let display = Display::start();
    let (person, sandbox) = (Person::sit_down(&display, 60), unfiltered(&display));
    let mut agent = Agent::start(&sandbox);
    open_behind(&mut agent, &person);
    agent.run(&["click", "#popup"]);
    let popup = person.sees("Page popup");
    person.wait_for_loss_and_return();

    let window = popup.to_string();
    display.xdotool(&["mousemove", "--window", &window, "500", "250", "click", "1"]);
    eventually("the popup has the keyboard", || person.active() == popup);
    agent.run(&["click", "#dialog"]);
    agent.run(&["dialog", "accept"]);
    agent.run(&["screenshot"]);
    assert_eq!(person.active(), popup);
}

#[test]
fn with_no_popup_or_dialog_a_switch_to_chrome_stands() {
    let display = Display::start();
    let (person, sandbox) = (Person::sit_down(&display, 60), unfiltered(&display));
    let mut agent = Agent::start(&sandbox);
    open_behind(&mut agent, &person);
    agent.run(&["snapshot"]);
    let chrome = person.sees("Page first");
    display.wmctrl(&["-ia", &chrome.to_string()]);
    eventually("Chrome has the keyboard", || person.active() == chrome);
    agent.run(&["click", "#frame"]);
    agent.run(&["screenshot"]);
    assert_eq!(person.active(), chrome);
}
