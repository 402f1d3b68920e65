//! The ways in which a call's question reaches the person. No client is assumed to have asked them.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::Result;
use aus_core::os::budget::Cancel;
use aus_core::os::ids;
use aus_core::policy::approval::{Approver, Consent};
use serde_json::{Value, json};

use super::client::Client;

/// The name of our one question among a result's `inputRequests`.
const KEY: &str = "approval";
/// How many questions may wait for their call to come again. After that the oldest is asked afresh.
const MAX_PENDING: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// Our hook has seen this very call into the harness's own prompt, rules and modes, and it has come through.
    Harness,
    /// One of our adapters shows the harness's prompt.
    Adapter,
    /// An `elicitation/create` request.
    Elicitation,
    /// An `input_required` result, after which the client sends the call again with the answer.
    NextCall,
    Nobody,
}

/// A question with the call that asks it, so that an answer counts for nothing else.
#[derive(Debug, PartialEq, Eq)]
struct Question {
    call: String,
    text: String,
}

/// The questions that have gone out as results, by their `requestState`. Each can be answered once.
#[derive(Debug, Default, Clone)]
pub struct Pending(Arc<Mutex<VecDeque<(String, Question)>>>);

/// What a call that has come again says to the question that it was sent back with.
#[derive(Debug)]
pub struct GivenConsent(Question, Consent);

impl Pending {
    /// `state` and `responses` are the call's `requestState` and `inputResponses`.
    pub fn answer(&self, state: &Value, responses: &Value) -> Option<GivenConsent> {
        let mut questions = self.questions();
        let at = questions.iter().position(|(token, _)| state == token)?;
        let (_, question) = questions.remove(at)?;
        Some(GivenConsent(question, consent(responses.get(KEY)?)))
    }

    /// The result that carries a question.
    fn ask(&self, question: Question, tool: &str) -> Result<Value> {
        let token = ids::token()?;
        let request = json!({"method": "elicitation/create", "params": form(tool, &question.text)});
        let result = json!({"resultType": "input_required", "inputRequests": {KEY: request}, "requestState": token});
        let mut questions = self.questions();
        questions.push_front((token, question));
        questions.truncate(MAX_PENDING);
        Ok(result)
    }

    fn questions(&self) -> MutexGuard<'_, VecDeque<(String, Question)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The approver of one call.
pub struct Asker {
    pub route: Route,
    pub id: Value,
    pub tool: String,
    /// A digest of the call's owner, tool and arguments.
    pub call: String,
    pub answer: Option<GivenConsent>,
    pub cancel: Cancel,
    pub client: Client,
    pub pending: Pending,
    /// The result to send in place of the call's own, once it has asked by [`Route::NextCall`].
    pub input_required: OnceCell<Value>,
}

impl Approver for Asker {
    fn ask(&self, text: &str) -> Consent {
        match self.route {
            Route::Harness => Consent::Yes,
            Route::Adapter => {
                let answer = self.request("aus/approve", &json!({"question": text}));
                serde_json::from_value(answer).unwrap_or(Consent::No)
            }
            Route::Elicitation => {
                consent(&self.request("elicitation/create", &form(&self.tool, text)))
            }
            Route::NextCall => self.answered_or_ask(text),
            Route::Nobody => Consent::NobodyToAsk,
        }
    }

    fn is_pending(&self) -> bool {
        self.input_required.get().is_some()
    }
}

impl Asker {
    /// The time that the person takes is not the call's.
    fn request(&self, method: &str, params: &Value) -> Value {
        let began = Instant::now();
        let answer = self.client.request(&self.id, &self.cancel, method, params);
        self.cancel.postpone(began.elapsed());
        answer
    }

    fn answered_or_ask(&self, text: &str) -> Consent {
        let question = Question {
            call: self.call.clone(),
            text: text.to_owned(),
        };
        if let Some(GivenConsent(asked, consent)) = &self.answer
            && *asked == question
        {
            return *consent;
        }
        if let Ok(result) = self.pending.ask(question, &self.tool) {
            let _ = self.input_required.set(result);
        }
        Consent::NobodyToAsk
    }
}

/// A form with no fields, which a client shows as a question of yes or no.
fn form(tool: &str, question: &str) -> Value {
    json!({
        "message": format!("Allow {tool}?\n{question}"),
        "requestedSchema": {"type": "object", "properties": {}},
    })
}

/// A client with nobody at it answers `cancel`.
fn consent(result: &Value) -> Consent {
    match result["action"].as_str() {
        Some("accept") => Consent::Yes,
        Some("decline") => Consent::NoOrUnasked,
        _ => Consent::NobodyToAsk,
    }
}
