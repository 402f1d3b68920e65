//! The page model of one tab: a question to one of its frames, and the frame that a ref is in.

use anyhow::{Result, anyhow};
use aus_core::browser::launcher::protocol::PageAnswer;
use aus_core::browser::launcher::report::{FrameId, TargetId};
use aus_core::browser::page::facts::{Bounds, Obstacle, Point};
use aus_core::browser::page::{Purpose, Ref};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::cdp::runtime::Evaluated;
use crate::scripts;
use crate::state::frames::{Context, Frame, Model};
use crate::state::{RefHome, State, Tab};

/// How many of a page's frames are asked, where all of them would be.
const MOST_FRAMES: usize = 40;

/// An obstacle, on its way up as an error.
#[derive(Debug, thiserror::Error)]
#[error("the page could not answer: {0:?}")]
pub struct Blocked(pub Obstacle);

pub struct PageModel<'a> {
    pub browser: &'a Browser,
    pub tab: TargetId,
    /// The arguments that tell a frame what no search may find. None leave it with what it knows.
    secrets: String,
}

impl<'a> PageModel<'a> {
    pub fn of(browser: &'a Browser, tab: TargetId) -> Self {
        Self {
            browser,
            tab,
            secrets: String::new(),
        }
    }

    pub fn of_driven_tab(browser: &'a Browser) -> Result<Self> {
        let tab = browser
            .state
            .borrow()
            .driven_tab()
            .map(|tab| tab.target.clone());
        Ok(Self::of(
            browser,
            tab.ok_or(Blocked(Obstacle::Interrupted))?,
        ))
    }

    #[must_use]
    pub fn concealing(self, secrets: Option<String>) -> Self {
        Self {
            secrets: Value::from(secrets).to_string(),
            ..self
        }
    }

    pub fn main_frame(&self) -> FrameId {
        FrameId(self.tab.0.clone())
    }

    pub fn frame(&self, id: &FrameId) -> Option<Frame> {
        self.browser
            .with_tab(&self.tab, |tab| tab.frames.get(id).cloned())?
    }

    pub fn frames_inside(&self, id: &FrameId) -> Vec<FrameId> {
        let mut inside = self
            .browser
            .with_tab(&self.tab, |tab| tab.frames.descendants(id))
            .unwrap_or_default();
        inside.truncate(MOST_FRAMES);
        inside
    }

    /// Each frame from this one outwards, with its parent.
    pub fn outwards(&self, id: &FrameId) -> Vec<(FrameId, FrameId)> {
        let with_parent = |id: &FrameId| Some((id.clone(), self.frame(id)?.parent?));
        std::iter::successors(with_parent(id), |(_, parent)| with_parent(parent)).collect()
    }

    pub fn frame_in_scope(&self) -> Result<FrameId> {
        let scope = self.browser.with_tab(&self.tab, |tab| {
            let gone = tab.scope.take_if(|frame| tab.frames.get(frame).is_none());
            gone.map_or(Ok(tab.scope.clone()), |_| Err(Blocked(Obstacle::FrameGone)))
        });
        Ok(scope
            .transpose()?
            .flatten()
            .unwrap_or_else(|| self.main_frame()))
    }

    pub fn frame_of(&self, element: Ref) -> Result<FrameId> {
        let state = self.browser.state.borrow();
        match state
            .refs
            .home_of(element)
            .filter(|home| is_alive(&state.tabs, home))
        {
            Some(home) if home.tab == self.tab => Ok(home.frame.clone()),
            Some(_) => Err(Blocked(Obstacle::OtherTab).into()),
            None => Err(Blocked(Obstacle::Stale).into()),
        }
    }

    pub fn with_model<T>(
        &self,
        frame: &FrameId,
        use_it: impl FnOnce(&mut Model) -> T,
    ) -> Option<T> {
        self.browser
            .with_tab(&self.tab, |tab| tab.frames.model_mut(frame).map(use_it))?
    }

    /// The world of a frame's page model. A frame that no document was loaded into has none until it is asked for.
    pub async fn context(&self, frame: &FrameId) -> Result<Context> {
        let known = || self.with_model(frame, |model| model.context.clone());
        if let Some(context) = known() {
            return Ok(context);
        }
        let session = self
            .frame(frame)
            .ok_or(Blocked(Obstacle::Interrupted))?
            .session;
        let params = json!({"frameId": frame, "worldName": scripts::WORLD});
        let made = self
            .browser
            .cdp
            .call(Some(&session), "Page.createIsolatedWorld", &params);
        self.browser.unless_stuck(&session, made).await;
        let context = known().ok_or(Blocked(Obstacle::Interrupted))?;
        self.run(&context, &scripts::MODEL).await?;
        Ok(context)
    }

    /// A script of ours that throws is an error, and never taken for an answer.
    async fn run(&self, context: &Context, expression: &str) -> Result<Value> {
        let params = json!({"expression": expression, "uniqueContextId": context.unique_id});
        let answer = self
            .browser
            .cdp
            .run(&context.session, "Runtime.evaluate", params);
        match self.browser.unless_stuck(&context.session, answer).await {
            Some(Ok(value)) => value.map_err(|thrown| anyhow!("The page model failed: {thrown}")),
            // Chrome refuses only where the document has gone.
            Some(Err(_)) | None => Err(Blocked(Obstacle::Interrupted).into()),
        }
    }

    /// An expression that first begins the action which waits for the frame's next question, if there is one.
    fn after_begin(&self, frame: &FrameId, expression: String) -> String {
        match self.with_model(frame, |it| it.begin.take()).flatten() {
            Some(begin) => format!("aus.ask({begin}).then(() => {expression})"),
            None => expression,
        }
    }

    async fn put(
        &self,
        frame: &FrameId,
        context: &Context,
        query: &str,
        numbering: &Value,
    ) -> Result<PageAnswer<Box<RawValue>>> {
        let expression = format!("aus.ask({query}, {numbering}, {})", self.secrets);
        let json = self
            .run(context, &self.after_begin(frame, expression))
            .await?;
        Ok(serde_json::from_str(json.as_str().unwrap_or_default())?)
    }

    /// A question whose answer may hold new refs. Only one is put at a time.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        query: &impl Serialize,
    ) -> Result<T> {
        let answer = self
            .ask_with_refs(frame, &serde_json::to_string(query)?)
            .await?;
        Ok(serde_json::from_str(answer.get())?)
    }

    async fn ask_with_refs(&self, frame: &FrameId, query: &str) -> Result<Box<RawValue>> {
        let context = self.context(frame).await?;
        let recorded = self.with_model(frame, |model| model.recorded_refs);
        let numbering =
            json!({"first": self.browser.state.borrow().refs.next, "recorded": recorded});
        let PageAnswer {
            answer,
            next_ref: Ref(next),
        } = self.put(frame, &context, query, &numbering).await?;
        self.with_model(frame, |model| model.recorded_refs = next);
        let State { refs, tabs, .. } = &mut *self.browser.state.borrow_mut();
        refs.record(
            next,
            RefHome {
                tab: self.tab.clone(),
                frame: frame.clone(),
                context: context.unique_id,
            },
        );
        refs.tidy(|home| is_alive(tabs, home));
        Ok(answer.map_err(Blocked)?)
    }

    /// A question whose answer holds no refs.
    pub async fn ask_plainly<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        query: &impl Serialize,
    ) -> Result<T> {
        let answer = self
            .ask_without_refs(frame, &serde_json::to_string(query)?)
            .await?;
        Ok(serde_json::from_str(answer.get())?)
    }

    async fn ask_without_refs(&self, frame: &FrameId, query: &str) -> Result<Box<RawValue>> {
        let context = self.context(frame).await?;
        Ok(self
            .put(frame, &context, query, &Value::Null)
            .await?
            .answer
            .map_err(Blocked)?)
    }

    /// Puts a query whose answer is not waited for.
    pub fn tell(&self, frame: &FrameId, query: &OwnQuery) {
        if let Some(context) = self.with_model(frame, |it| it.context.clone()) {
            let expression = self.after_begin(frame, format!("aus.ask({})", json!(query)));
            let params = json!({"expression": expression, "uniqueContextId": context.unique_id});
            self.browser
                .cdp
                .send(Some(&context.session), "Runtime.evaluate", &params);
        }
    }

    /// Chrome's handle on an element.
    pub async fn handle_of(&self, element: Ref) -> Result<(Context, String)> {
        let frame = self.frame_of(element)?;
        let context = self.context(&frame).await?;
        let expression = self.after_begin(&frame, format!("aus.elementOf({})", element.0));
        let params = json!({"expression": expression, "uniqueContextId": context.unique_id, "awaitPromise": true});
        let found: Evaluated = self
            .browser
            .cdp
            .call_for(Some(&context.session), "Runtime.evaluate", &params)
            .await?;
        let handle = found
            .result
            .object_id
            .filter(|_| found.result.subtype.as_deref() == Some("node"));
        Ok((context, handle.ok_or(Blocked(Obstacle::Stale))?))
    }
}

fn is_alive(tabs: &[Tab], home: &RefHome) -> bool {
    let model = tabs
        .iter()
        .find(|tab| tab.target == home.tab)
        .and_then(|tab| tab.frames.get(&home.frame)?.model.as_ref());
    model.is_some_and(|model| model.context.unique_id == home.context)
}

/// The questions that only the launcher puts.
#[derive(Debug, Serialize)]
#[serde(tag = "query", rename_all = "camelCase")]
pub enum OwnQuery<'a> {
    /// An action begins.
    Begin {
        watch: Option<u64>,
        target: Option<Ref>,
    },
    /// Answers when the action's timers and transitions are over.
    Settle {
        millis: u128,
        then_glance: bool,
    },
    End,
    /// What the frame is and holds.
    Glance,
    /// The same, and whether it is a login. It ends the action.
    Look,
    NextFrame,
    /// These three are about the element that holds a child frame.
    IsFrameShown {
        frame: &'a FrameId,
    },
    AimThrough {
        frame: &'a FrameId,
        point: Point,
        purpose: Purpose,
    },
    BoundsThrough {
        frame: &'a FrameId,
        bounds: Bounds,
    },
}
