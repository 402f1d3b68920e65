//! One owner's use of the desktop: each call from the request to the reply.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use super::app::App;
use super::connection::Connection;
use super::input::{self, Input, ReadBack, linux, macos};
use super::request::{HELP, Request, STATE};
use super::screen::Screen;
use super::tree::Tree;
use super::{ACT, Browsers, NO_DETOUR, approval, guard, landing, reply, text};
use crate::os::platform::Mac;
use crate::policy::Class;
use crate::policy::audit::Outcome;
use crate::tools::client::ToolResult;
use crate::tools::{Call, Reply};

/// GTK 3 accepts a click on a disabled button, and no tree says which are disabled.
const UNCHANGED: &str =
    "The tree has not changed. If it should have, the element is disabled or the app is slow.";

pub struct Session {
    pub connection: Connection,
    screen: Screen,
    browsers: Browsers,
    /// The apps that the running sidecar has shown, by the lower-case name that they were asked for with.
    apps: HashMap<String, App>,
}

/// How far a call came, for the audit log.
pub struct Progress {
    pub class: Class,
    /// What an error would mean at this point.
    pub failure: Outcome,
}

/// What came of sending input to an app.
struct Sent {
    answer: ToolResult,
    read_back: Option<ReadBack>,
    remark: Option<&'static str>,
    /// The index, in the answer, of the field that was clicked or typed in.
    field: Option<usize>,
}

impl Session {
    pub fn start(call: &Call, browsers: Browsers) -> Result<Self> {
        Ok(Self {
            connection: Connection::start(call)?,
            screen: Screen::default(),
            browsers,
            apps: HashMap::new(),
        })
    }

    /// `through` is the suite's tool that the model called.
    pub fn run(
        &mut self,
        through: &str,
        mut request: Request,
        call: &Call,
        progress: &mut Progress,
    ) -> Result<Reply> {
        approval::admit(through, progress.class, call.policy)?;
        let name = request.text("app").map(str::to_lowercase);
        if let Some(name) = &name {
            guard::not_our_chrome(name, name.parse().ok(), &(self.browsers)(call.home))?;
        }
        if progress.class == Class::Observe {
            progress.failure = Outcome::Failed;
        }
        if self.connection.ensure_sidecar(call)? {
            self.apps.clear();
        }
        if request.tool == HELP {
            let help = request.help(&self.connection.tools, call.policy)?;
            return Ok(Reply::text(reply::paged(&help, &request, HELP, call)?));
        }
        request.check(&self.connection.tools)?;
        if cfg!(target_os = "linux") {
            input::not_garbled(&request, &self.connection.version)?;
        }
        let app = self.read_before(name.as_deref(), &request)?;
        if progress.class == Class::Observe
            && name.as_deref().is_some_and(|it| would_activate(it, call))
        {
            *progress = Progress {
                class: Class::Privileged,
                failure: Outcome::Denied,
            };
            ensure!(
                through == ACT,
                "That app has no window on the screen, so reading it would start it or bring it to the front. \
                 Use {ACT} for that, with its name or bundle id."
            );
        }
        if progress.class == Class::Observe && through == ACT {
            call.refuse_detour(super::LOOK)?;
        }

        let question = request.question();
        if let Some(app) = app {
            request.aim_at(app)?;
        }
        if progress.class != Class::Observe {
            approval::permit(
                &request,
                &question,
                app,
                &self.connection,
                &self.screen,
                call,
            )?;
        }
        let sent = if let Some(app) = app.filter(|_| progress.class != Class::Observe) {
            self.send(&request, app, call, progress)?
        } else {
            progress.failure = Outcome::Failed;
            let answer = self
                .connection
                .ask(&request.tool, &request.arguments, call)?;
            Sent {
                answer,
                read_back: None,
                remark: None,
                field: None,
            }
        };
        self.show(sent, name, &request, call, progress)
    }

    /// Any tool but the one that reads an app needs that app to have been read.
    fn read_before(&self, name: Option<&str>, request: &Request) -> Result<Option<&App>> {
        let find = |name| {
            self.apps.get(name).with_context(|| {
                format!("Read the app first, by this same name: {STATE} {{\"app\": {name:?}}}. Nothing ran.")
            })
        };
        name.filter(|_| request.tool != STATE).map(find).transpose()
    }

    /// Sends approved input to an app, and reads back what was typed.
    fn send(
        &self,
        request: &Request,
        app: &App,
        call: &Call,
        progress: &mut Progress,
    ) -> Result<Sent> {
        let fresh;
        let (input, before) = if cfg!(target_os = "linux") {
            fresh = self
                .read_again(request, app, app.limits.clone(), false, call)?
                .text;
            self.plan_on_linux(request, app, &fresh)?
        } else {
            let seen = Tree::parse(&app.tree);
            (
                macos::plan(request, &seen, request.find_tool(&self.connection.tools)?)?,
                seen,
            )
        };
        progress.failure = Outcome::Failed;
        let mut answer = self.connection.ask(&input.tool, &input.arguments, call)?;
        let check = |answer: &ToolResult| {
            Some(
                input
                    .expected
                    .as_ref()?
                    .check(&before, &Tree::parse(&answer.text)),
            )
        };
        let mut read_back = check(&answer);
        if let Some(ReadBack::Wrong(_)) = read_back {
            // A slow app may not have shown it yet.
            answer = self.read_again(request, app, Map::new(), true, call)?;
            read_back = check(&answer);
        }
        let field = input
            .field
            .and_then(|index| Tree::parse(&answer.text).index_of(&before, index));
        // Two fields can have one label, and then a tree does not show that the focus has moved.
        let is_press = request.tool == "click" && input.field.is_none();
        let is_unchanged = is_press && answer.text == before.text;
        Ok(Sent {
            remark: is_unchanged.then_some(UNCHANGED).or(input.remark),
            answer,
            read_back,
            field,
        })
    }

    /// Asks X only now, because answering the prompt has moved the keyboard and may have raised a window.
    fn plan_on_linux<'a>(
        &self,
        request: &Request,
        app: &'a App,
        fresh: &'a str,
    ) -> Result<(Input, Tree<'a>)> {
        let window = input::Window {
            seen: Tree::parse(&app.tree),
            now: Tree::parse(fresh),
            field: app.field,
        };
        guard::holds_no_terminal(app, &window.now)?;
        let windows = self.screen.windows();
        if request.needs_keyboard() {
            landing::keys_reach(app, &windows)?;
        }
        landing::same_window(app, &window.seen, &window.now, &windows)?;
        let input = linux::plan(request, &window, &self.connection.version)?;
        landing::pointer_reaches(app, &window.now, &input.pointer, &windows)?;
        Ok((input, window.now))
    }

    fn read_again(
        &self,
        request: &Request,
        app: &App,
        mut arguments: Map<String, Value>,
        with_screenshot: bool,
        call: &Call,
    ) -> Result<ToolResult> {
        arguments.insert("app".into(), request.exact("app").into());
        let state = self.connection.tools.iter().find(|tool| tool.name == STATE);
        if state.is_some_and(|tool| tool.takes("include_screenshot")) {
            arguments.insert("include_screenshot".into(), with_screenshot.into());
        }
        let answer = self.connection.ask(STATE, &arguments, call)?;
        // On Linux even a PID also matches the title of another app's window.
        ensure!(
            text::header(&answer.text).map(|(_, pid)| pid) == app.pid,
            "Open Computer Use takes {:.80} for another app now, so no more was sent. Tell the user. {NO_DETOUR}",
            app.name
        );
        Ok(answer)
    }

    /// Makes the reply, and remembers what it shows of an app.
    fn show(
        &mut self,
        sent: Sent,
        name: Option<String>,
        request: &Request,
        call: &Call,
        progress: &mut Progress,
    ) -> Result<Reply> {
        let Sent {
            answer,
            read_back,
            remark,
            field,
        } = sent;
        let chromes = (self.browsers)(call.home);
        let header = text::header(&answer.text);
        let Some(name) = name.filter(|_| header.is_some() || request.tool == STATE) else {
            return reply::plain(answer, request, call, &chromes);
        };
        let (title, pid) = header.map_or((name.as_str(), None), |(title, pid)| (title, Some(pid)));
        let earlier = self.apps.remove(&name);
        guard::not_our_chrome(title, pid, &chromes)
            .inspect_err(|_| progress.failure = Outcome::Denied)?;
        let earlier = earlier.filter(|app| app.pid == pid);
        ensure!(
            request.tool == STATE || earlier.is_some(),
            "That reached {title:.80}, which is not the app that was read. Tell the user. {NO_DETOUR}"
        );

        let mut app = earlier.unwrap_or_else(|| App::new(title, pid));
        // Looking does not move the focus.
        app.field = match app.field.filter(|_| request.tool == STATE) {
            Some(index) => Tree::parse(&answer.text).index_of(&Tree::parse(&app.tree), index),
            None => field,
        };
        let reply = reply::of_app(
            &mut app,
            answer,
            request,
            call,
            &self.screen.windows(),
            &chromes,
        );
        // The sidecar keeps one state for each app, under however many names.
        for same in self
            .apps
            .values_mut()
            .filter(|it| pid.is_some() && it.pid == pid)
        {
            same.clone_from(&app);
        }
        self.apps.insert(name, app);
        Ok(reply::with_read_back(
            reply::with_remark(reply?, remark),
            read_back,
        ))
    }
}

/// On macOS the sidecar starts, unhides and activates an app that has no window on the screen, in order to read it.
fn would_activate(name: &str, call: &Call) -> bool {
    Mac::native().is_some_and(|mac| {
        let shown = mac.is_on_screen(name, &super::connection::budget(call));
        !shown
            .inspect_err(|error| tracing::warn!("the apps on screen are not known: {error:#}"))
            .unwrap_or(false)
    })
}
