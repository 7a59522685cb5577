//! The answer so far, as the pages of a draft.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Frame, display};
use crate::markdown::Source;
use crate::splitter::Cutter;
use crate::{SplitOptions, split};

/// Cuts a growing text where [`split`] will cut the whole of it. A frame costs time in proportion to
/// the pages that can still change, however long the text is.
#[derive(Clone, Debug, Default)]
pub(super) struct Pages {
    pub text: String,
    /// How much of the text may be shown. It only grows.
    visible: usize,
    cutter: Cutter,
    /// How many settled pages have been in a frame, and those that have not.
    sealed: usize,
    newly_sealed: Vec<String>,
    /// In `block` mode, cuts the steps by which the visible text grows.
    stepper: Cutter,
    /// The pages after the sealed ones in the last frame.
    open: Vec<String>,
}

impl Pages {
    pub fn has_shown(&self) -> bool {
        self.sealed > 0 || !self.open.is_empty()
    }

    /// Lets everything be seen that can be. With `step`, only whole chunks are.
    pub fn reveal(&mut self, step: Option<&(usize, SplitOptions)>) {
        match step {
            None => self.visible = self.visible.max(display::settled_lines(&self.text)),
            Some((min, options)) => {
                while let Some(piece) = self.stepper.ready(&self.text, options, Some(*min)) {
                    self.visible = self.visible.max(piece.source.end);
                }
            }
        }
    }

    pub fn reveal_all(&mut self) {
        self.visible = self.text.len();
    }

    /// The pages that have changed since the last frame, if any have. With `appends`, the last page is
    /// left as it stands, so that the next frame starts with this one.
    pub fn frame(&mut self, options: &SplitOptions, appends: bool) -> Option<Frame> {
        let text = &self.text[..self.visible];
        while let Some(piece) = self.cutter.ready(text, options, None) {
            self.newly_sealed.push(piece.into_message(text).into_owned());
        }

        // The rest is cut as if the text ended here, by a copy that is then thrown away. A second guess
        // would rest on the first, so with more than two pages the frame waits for a cut to be settled.
        let is_beyond_two_pages = (text.len() - self.cutter.position()) / 8 > options.max;
        let mut cutter = (!is_beyond_two_pages).then(|| self.cutter.provisional())?;
        let mut pieces: Vec<_> = core::iter::from_fn(|| {
            cutter.next(Source { text, complete: true }, options, None).ok()?
        })
        .take(3)
        .collect();
        if pieces.len() > 2 {
            return None;
        }
        let last = pieces.pop();
        let mut open: Vec<String> =
            pieces.into_iter().map(|piece| piece.into_message(text).into_owned()).collect();
        match last {
            Some(last) if appends => open.push(last.into_open_message(text)),
            Some(last) => {
                let page = last.into_message(text);
                let closed = display::close_spans(&page, text.ends_with(char::is_whitespace));
                // Where the closing markers do not fit, the page is about to be cut anyway.
                open.push(if options.fits(&closed) { closed } else { page.into_owned() });
            }
            None => {}
        }
        open.retain(|page| !page.is_empty());
        let (first, mut pages) = (self.sealed, core::mem::take(&mut self.newly_sealed));
        self.sealed += pages.len();
        if pages.is_empty() && (open == self.open || open.is_empty()) {
            return None;
        }
        pages.extend_from_slice(&open);
        self.open = open;
        Some(Frame::Draft { first, sealed: self.sealed, pages })
    }
}

impl Frame {
    /// The messages of a finished text.
    pub(crate) fn finished(text: &str, options: &SplitOptions) -> Self {
        Self::Final(split(text, options).into_iter().map(String::from).collect())
    }
}
