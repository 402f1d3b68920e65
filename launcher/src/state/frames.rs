//! A tab's frames, of any depth and site, and the worlds in which scripts run in each.

use aus_core::browser::launcher::report::FrameId;

use crate::cdp::SessionId;
use crate::cdp::events::{ContextDescription, NavigatedFrame};
use crate::scripts;

/// One world of one document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Context {
    pub session: SessionId,
    pub id: i64,
    /// Unlike `id`, no other process gives this out again.
    pub unique_id: String,
}

/// The page model of one document.
#[derive(Debug, Clone)]
pub struct Model {
    pub context: Context,
    /// The refs below this number that it has given out are all on record.
    pub recorded_refs: u64,
    /// The last watch that began in it.
    pub watch: Option<u64>,
    /// The query that begins an action on one of its elements. It goes with the first question, which saves a trip.
    pub begin: Option<serde_json::Value>,
    /// Whether an action has begun in it and not been ended.
    pub is_acting: bool,
    /// Whether its markup has been searched for closed shadow roots.
    pub is_searched: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Frame {
    pub id: FrameId,
    pub parent: Option<FrameId>,
    pub session: SessionId,
    /// The id of the request that brought its document.
    pub loader: String,
    pub model: Option<Model>,
    pub own_world: Option<Context>,
    /// The model, of its parent, that has been told which element holds it.
    pub linked_in: Option<Context>,
}

/// In the order they were made.
#[derive(Debug, Default)]
pub struct Frames {
    pub main: FrameId,
    all: Vec<Frame>,
}

impl Frames {
    pub(super) fn new(main: FrameId, session: &SessionId) -> Self {
        let mut frames = Self {
            main: main.clone(),
            all: Vec::new(),
        };
        frames.place(main, None, session);
        frames
    }

    pub fn get(&self, id: &FrameId) -> Option<&Frame> {
        self.all.iter().find(|frame| frame.id == *id)
    }

    pub fn get_mut(&mut self, id: &FrameId) -> Option<&mut Frame> {
        self.all.iter_mut().find(|frame| frame.id == *id)
    }

    pub fn model_mut(&mut self, id: &FrameId) -> Option<&mut Model> {
        self.get_mut(id)?.model.as_mut()
    }

    pub fn children<'a>(&'a self, id: &'a FrameId) -> impl Iterator<Item = &'a Frame> {
        self.all
            .iter()
            .filter(move |frame| frame.parent.as_ref() == Some(id))
    }

    /// The frames inside one, the nearest first.
    pub fn descendants(&self, id: &FrameId) -> Vec<FrameId> {
        let mut found = vec![id.clone()];
        let mut next = 0;
        while let Some(parent) = found.get(next).cloned() {
            found.extend(self.children(&parent).map(|child| child.id.clone()));
            next += 1;
        }
        found.split_off(1)
    }

    /// Notes a frame, and the session that now has it.
    pub(super) fn place(
        &mut self,
        id: FrameId,
        parent: Option<FrameId>,
        session: &SessionId,
    ) -> &mut Frame {
        let index = self
            .all
            .iter()
            .position(|frame| frame.id == id)
            .unwrap_or_else(|| {
                self.all.push(Frame {
                    id,
                    ..Frame::default()
                });
                self.all.len() - 1
            });
        let frame = &mut self.all[index];
        frame.parent = parent.or(frame.parent.take());
        frame.session = session.clone();
        frame
    }

    /// A new document has none of the old one's frames.
    pub(super) fn navigate(&mut self, frame: &NavigatedFrame, session: &SessionId) {
        self.remove_inside(&frame.id);
        self.place(frame.id.clone(), frame.parent_id.clone(), session)
            .loader
            .clone_from(&frame.loader_id);
    }

    pub(super) fn remove(&mut self, id: &FrameId) {
        self.remove_inside(id);
        self.all.retain(|frame| frame.id != *id);
    }

    fn remove_inside(&mut self, id: &FrameId) {
        let inside = self.descendants(id);
        self.all.retain(|frame| !inside.contains(&frame.id));
    }

    pub(super) fn add_context(&mut self, description: ContextDescription, session: &SessionId) {
        let ContextDescription {
            id,
            unique_id,
            name,
            aux_data,
        } = description;
        let context = Context {
            session: session.clone(),
            id,
            unique_id,
        };
        if aux_data.is_default {
            self.place(aux_data.frame_id, None, session).own_world = Some(context);
        } else if name == scripts::WORLD {
            let model = Model {
                context,
                recorded_refs: 0,
                watch: None,
                begin: None,
                is_acting: false,
                is_searched: false,
            };
            self.place(aux_data.frame_id, None, session).model = Some(model);
        }
    }

    pub(super) fn forget_context(&mut self, unique_id: &str) {
        self.forget(|context| context.unique_id == unique_id);
    }

    pub(super) fn forget_session(&mut self, session: &SessionId) {
        self.forget(|context| context.session == *session);
    }

    fn forget(&mut self, is_gone: impl Fn(&Context) -> bool) {
        for frame in &mut self.all {
            frame.model.take_if(|model| is_gone(&model.context));
            frame.own_world.take_if(|context| is_gone(context));
        }
    }
}
