//! The `rendered` field of a turn's actions.

use std::string::String;

use crate::render::{Rendered, Renderer};
use crate::{Action, Op, Outcome};

/// Gives the platform's own form of the text of each action of one turn.
#[derive(Debug)]
pub(super) struct Rendering {
    renderer: Renderer,
    /// The Markdown that the open stream is confirmed to hold.
    streamed: String,
    /// What the call in flight adds to it.
    pending: Option<(Op, String)>,
}

impl Rendering {
    /// For a turn that has made no call yet.
    pub fn new(renderer: Renderer) -> Self {
        Self { renderer, streamed: String::new(), pending: None }
    }

    /// The form of the text of `action`, if it has any.
    ///
    /// For a stream, it stands for `full` where there is one, and otherwise for `text`.
    pub fn of(&mut self, action: &Action) -> Option<Rendered> {
        let (op, text) = match action {
            Action::Send { text, plain, .. } | Action::Edit { text, plain, .. } => {
                let render = if *plain { Renderer::verbatim } else { Renderer::render };
                return Some(render(&self.renderer, text));
            }
            Action::StreamStart { op, text, .. } => {
                self.streamed.clear();
                (*op, text)
            }
            Action::StreamAppend(added) | Action::StreamStop(added) => match &added.full {
                Some(full) => return Some(self.renderer.streamed("", full)),
                None => (added.op, &added.text),
            },
            _ => return None,
        };
        self.pending = Some((op, text.clone()));
        Some(self.renderer.streamed(&self.streamed, text))
    }

    /// Takes each outcome, to learn what an open stream holds.
    pub fn observe(&mut self, op: Op, outcome: &Outcome<&str>) {
        if let Outcome::Ok { .. } = outcome {
            self.streamed.extend(self.pending.take_if(|(own, _)| *own == op).map(|(_, text)| text));
        }
    }
}
