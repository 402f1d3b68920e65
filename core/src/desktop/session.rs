//! One owner's use of the desktop: each call from the request to the reply.

use std::collections::HashMap;
use std::fmt::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Map, Value};

use super::guard::{self, App, POINTS};
use super::request::{HELP, LIST, Request, STATE};
use super::screen::Screen;
use super::sidecar::{Sidecar, ToolResult};
use super::turn::{self, Held, Keeper};
use super::{ACT, LOOK, health, tree};
use crate::browser;
use crate::os::budget::{Budget, Stopped};
use crate::os::text;
use crate::policy::audit::Outcome;
use crate::policy::{Approval, Class, Policy, approval};
use crate::state::owner;
use crate::state::setup::{Capability, Runtime};
use crate::tools::{Call, Reply, pager, picture};

const NO_DETOUR: &str = "It was not retried. Do not work around it through the browser or a shell.";
/// How long a person who has approved keys has to give the app the keyboard.
const SWITCH_SECONDS: u64 = 10;

pub struct Session {
    keeper: Keeper,
    screen: Screen,
    /// The apps that the running sidecar has shown, by the lower-case name that they were asked for with.
    apps: HashMap<String, App>,
    has_started: bool,
    /// Whether a sidecar has replaced another since the model was last told.
    pub restarted: bool,
}

/// How far a call came, for the audit log.
pub struct Progress {
    pub class: Class,
    /// What an error would mean at this point.
    pub failure: Outcome,
}

impl Session {
    pub fn start(call: &Call) -> Result<Self> {
        let keeper = Keeper::start(call.home, call.owner, idle(call))?;
        Ok(Self {
            keeper,
            screen: Screen::default(),
            apps: HashMap::new(),
            has_started: false,
            restarted: false,
        })
    }

    pub fn run(
        &mut self,
        through: &str,
        mut request: Request,
        call: &Call,
        progress: &mut Progress,
    ) -> Result<Reply> {
        admit(through, progress.class, call.policy)?;
        let name = request.text("app").map(str::to_lowercase);
        if let Some(name) = &name {
            guard::not_our_chrome(name, name.parse().ok(), &chromes(call))?;
        }

        if progress.class == Class::Observe {
            progress.failure = Outcome::Failed;
        }
        self.ensure_sidecar(call)?;
        if let Some(Sidecar { tools, version, .. }) = &self.keeper.held().sidecar {
            if request.tool == HELP {
                return Ok(Reply::text(paged(
                    &request.help(tools, call.policy)?,
                    &request,
                    HELP,
                    call,
                )?));
            }
            request.check(tools)?;
            if cfg!(target_os = "linux") {
                guard::not_garbled(&request, version)?;
            }
        }
        let app = name
            .as_ref()
            .and_then(|name| self.apps.get(name))
            .filter(|_| request.tool != STATE);
        if let Some(name) = name.as_ref().filter(|_| request.tool != STATE) {
            ensure!(
                app.is_some(),
                "Read the app first, by this same name: {STATE} {{\"app\": {name:?}}}. Nothing ran."
            );
        }
        if cfg!(target_os = "macos") && self.would_launch(&request, call)? {
            *progress = Progress {
                class: Class::Privileged,
                failure: Outcome::Denied,
            };
            ensure!(
                through == ACT,
                "That app is not running, and reading it would start it. Use {ACT} for that."
            );
        }

        let question = request.question();
        if let Some(app) = app {
            aim(&mut request, app)?;
        }
        if progress.class != Class::Observe {
            self.permit(&request, app, &question, call)?;
            progress.failure = Outcome::Failed;
        }
        let answer = self.ask(&request.tool, &request.arguments, call)?;
        if answer.is_error {
            let said = text::tail(&answer.text, 2000);
            bail!(
                "{}\n{}",
                said.trim(),
                health::cure(&answer.text).unwrap_or(NO_DETOUR)
            );
        }
        self.present(answer, name, &request, call, progress)
    }

    /// Everything that stands between a request and input, cheapest first, so that the person is not asked in vain.
    fn permit(
        &self,
        request: &Request,
        app: Option<&App>,
        question: &str,
        call: &Call,
    ) -> Result<()> {
        if let Some(app) = app {
            let hosts: Vec<_> = call.owner.process.ancestors().collect();
            guard::not_a_terminal(app, &hosts)?;
        }
        self.keeper.held().may_control(call.home)?;
        let on_x = app.filter(|_| cfg!(target_os = "linux"));
        let asks = approval::setting_for(call.policy, Capability::Desktop) == Approval::Ask;
        if let Some(app) = on_x.filter(|_| asks && guard::needs_keyboard(request)) {
            // The person answers in a window that then has the keyboard, so they need time to hand it back.
            let advice = format!(
                "After approving, switch to {:.80} within {SWITCH_SECONDS} seconds.",
                app.name
            );
            call.authorize(Capability::Desktop, &format!("{question}\n{advice}"))?;
            self.await_keyboard(app, request, call)?;
        } else {
            call.authorize(Capability::Desktop, question)?;
        }
        // Only now, because answering the prompt has moved the keyboard and may have raised a window.
        if let Some(app) = on_x {
            guard::lands_in(app, request, || self.screen.windows())?;
        }
        let mut held = self.keeper.held();
        held.until = Some(Instant::now() + idle(call));
        held.take_control(call.home, call.owner)
    }

    /// Waits for the person to switch to the app, if X shows it. Only a cancellation is an error.
    fn await_keyboard(&self, app: &App, request: &Request, call: &Call) -> Result<()> {
        let budget = call.cancel.budget(Duration::from_secs(SWITCH_SECONDS));
        while !app.places.is_empty()
            && guard::lands_in(app, request, || self.screen.windows()).is_err()
        {
            match budget.pause(Duration::from_millis(100)) {
                Err(Stopped::TimedOut) => break,
                paused => paused?,
            }
        }
        Ok(())
    }

    /// Whether this read would start an app, as it does on macOS.
    fn would_launch(&self, request: &Request, call: &Call) -> Result<bool> {
        let Some(name) = request.text("app").filter(|_| request.tool == STATE) else {
            return Ok(false);
        };
        let seen = self
            .apps
            .get(&name.to_lowercase())
            .and_then(|app| crate::os::process::Process::of(app.pid?));
        Ok(seen.is_none() && !tree::is_running(&self.ask(LIST, &Map::new(), call)?.text, name))
    }

    fn ensure_sidecar(&mut self, call: &Call) -> Result<()> {
        if self
            .keeper
            .held()
            .sidecar
            .as_ref()
            .and_then(Sidecar::process)
            .is_some()
        {
            return Ok(());
        }
        self.apps.clear();
        let program = call.setup.require(Runtime::ComputerUse)?;
        let sidecar = Sidecar::start(&program, &budget(call)).map_err(|error| {
            anyhow!("Open Computer Use did not start: {error:#}. Run `aus doctor`. {NO_DETOUR}")
        })?;
        if let Some(process) = sidecar.process() {
            turn::record(call.home, call.owner, process)?;
        }
        self.keeper.held().sidecar = Some(sidecar);
        self.restarted |= std::mem::replace(&mut self.has_started, true);
        Ok(())
    }

    /// Sends one call, once. A sidecar that fails it is ended, which also stops any input under way.
    fn ask(&self, tool: &str, arguments: &Map<String, Value>, call: &Call) -> Result<ToolResult> {
        let Held { sidecar, until, .. } = &mut *self.keeper.held();
        let answer = sidecar
            .as_mut()
            .context("Open Computer Use has stopped.")?
            .call(tool, arguments, &budget(call));
        *until = Some(Instant::now() + idle(call));
        answer.map_err(|error| {
            *sidecar = None;
            anyhow!("Open Computer Use failed during {tool}, which may have taken effect: {error:#}. {NO_DETOUR}")
        })
    }

    fn present(
        &mut self,
        answer: ToolResult,
        name: Option<String>,
        request: &Request,
        call: &Call,
        progress: &mut Progress,
    ) -> Result<Reply> {
        let ToolResult {
            mut text,
            screenshot,
            ..
        } = answer;
        let chromes = chromes(call);
        if request.tool == LIST {
            let is_shown =
                |line: &&str| guard::not_our_chrome(line, tree::listed_pid(line), &chromes).is_ok();
            text = text.lines().filter(is_shown).collect::<Vec<_>>().join("\n");
        }
        let header = tree::header(&text).filter(|_| name.is_some());
        let Some(name) = name.filter(|_| header.is_some() || request.tool == STATE) else {
            let images = screenshot
                .and_then(|bytes| picture::fit(bytes).ok())
                .map(|(image, _)| image);
            return Ok(Reply {
                images: images.into_iter().collect(),
                ..Reply::text(paged(&text, request, &request.tool, call)?)
            });
        };
        let (title, pid) = header.map_or((name.as_str(), None), |(title, pid)| (title, Some(pid)));
        let earlier = self.apps.remove(&name);
        guard::not_our_chrome(title, pid, &chromes)
            .inspect_err(|_| progress.failure = Outcome::Denied)?;
        ensure!(
            request.tool == STATE || earlier.as_ref().is_none_or(|app| app.pid == pid),
            "That reached {title:.80}, which is not the app that was read. Tell the user. {NO_DETOUR}"
        );

        let windows = self.screen.windows();
        let picture = screenshot.map(picture::fit);
        let scale = match &picture {
            Some(Ok((_, scale))) => *scale,
            _ => earlier.map_or(1.0, |app| app.scale),
        };
        let shown = paged(&tree::shrink_frames(&text, scale), request, STATE, call);
        let places = windows
            .iter()
            .filter(|window| window.pid == pid)
            .map(|window| window.rect)
            .collect();
        let app = App {
            name: title.to_owned(),
            pid,
            tree: text,
            places,
            scale,
        };
        // The sidecar keeps one state for each app, under however many names.
        self.apps
            .values_mut()
            .filter(|same| pid.is_some() && same.pid == pid)
            .for_each(|same| same.clone_from(&app));
        self.apps.insert(name, app);

        let mut reply = Reply::text(shown?);
        match picture.filter(|_| request.grep.is_none() && request.page == 1) {
            None => {}
            Some(Err(error)) => write!(reply.text, "\n[The screenshot is left out: {error}.]")?,
            Some(Ok(_)) if guard::is_under_chrome(pid, &windows, &chromes) => {
                reply.text +=
                    "\n[The screenshot is left out: the suite's browser covers this window.]";
            }
            Some(Ok((image, _))) => reply.images.push(image),
        }
        Ok(reply)
    }
}

/// Whether an action of this class may pass through this tool.
fn admit(through: &str, class: Class, policy: &Policy) -> Result<()> {
    match class {
        Class::Forbidden => {
            let mistake = policy
                .mistakes
                .first()
                .map(|it| format!(" It has a mistake: {it}"))
                .unwrap_or_default();
            bail!("Denied: the policy forbids this on the desktop, and nothing ran.{mistake}")
        }
        Class::Interact | Class::Privileged if through == LOOK => {
            bail!("{LOOK} only looks. Use {ACT} for this.")
        }
        _ => Ok(()),
    }
}

/// Turns the model's points into the sidecar's, and its name for the app into one that means only that app.
fn aim(request: &mut Request, app: &App) -> Result<()> {
    for name in POINTS.into_iter().flat_map(<[&str; 2]>::from) {
        if let Some(value) = request.arguments.get_mut(name) {
            *value = (value
                .as_f64()
                .with_context(|| format!("\"{name}\" must be a number."))?
                * app.scale)
                .into();
        }
    }
    // On Linux a name also matches window titles, so by now it may mean a terminal.
    if cfg!(target_os = "linux") {
        let pid = app
            .pid
            .context("Open Computer Use did not say which process that app is. Nothing ran.")?;
        request
            .arguments
            .insert("app".into(), pid.to_string().into());
    }
    Ok(())
}

/// The part of `text` that the request asks for. `again` is the tool that gives the other parts.
fn paged(text: &str, request: &Request, again: &str, call: &Call) -> Result<String> {
    let found = request
        .grep
        .as_deref()
        .map(|needle| pager::grep(text, needle));
    let page = pager::page(
        found.as_ref().map_or(text, |found| &found.text),
        request.page,
        call.policy.reply_bytes,
    )?;
    let mut shown = page.text.trim_end().to_owned();
    if let Some(found) = &found {
        write!(shown, "\n[Matching lines: {}.]", found.matches)?;
    }
    if page.count > 1 {
        let (number, count) = (request.page, page.count);
        write!(
            shown,
            "\n[Page {number} of {count}. For the rest, run {again} with \"page\": N or \"grep\": TEXT.]"
        )?;
    }
    Ok(shown)
}

/// The PIDs of every owner's Chrome.
fn chromes(call: &Call) -> Vec<u32> {
    let running =
        owner::records(call.home).filter_map(|record| browser::status(call.home, &record.owner));
    running.map(|status| status.chrome_pid).collect()
}

fn budget(call: &Call) -> Budget {
    call.cancel
        .budget(Duration::from_secs(call.policy.desktop.call_seconds))
}

fn idle(call: &Call) -> Duration {
    Duration::from_secs(call.policy.desktop.idle_seconds)
}
