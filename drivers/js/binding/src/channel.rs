//! A channel's settings, and what needs nothing else.

use std::sync::Arc;

use chatflume::protocol::{self, Start};
use chatflume::render::Renderer;
use chatflume::{Profile, Settings, Unit};
use wasm_bindgen::prelude::*;

use crate::to_json;

/// Settings that have been read and checked, which costs more than a short reply does.
#[wasm_bindgen]
pub struct Channel {
    pub(crate) settings: Settings,
}

#[wasm_bindgen]
impl Channel {
    /// Takes the fields of a `start` line. With none, it is UTF-16 text with no limit of its own.
    #[wasm_bindgen(constructor)]
    pub fn new(start: &str) -> Result<Self, JsError> {
        let start: Start = protocol::read(start)?;
        let settings = match start == Start::default() {
            true => Settings::new(Profile::new("", usize::MAX, Unit::Utf16)),
            false => start.settings()?,
        };

        Ok(Self { settings })
    }

    /// The messages of `text`. With `render`, their rendered form keeps the limit too.
    pub fn split(
        &self,
        text: &str,
        max: Option<usize>,
        render: bool,
    ) -> Result<Vec<JsValue>, JsError> {
        let mut settings = self.settings.clone();
        settings.text_limit = max.unwrap_or(settings.text_limit);
        let mut options = settings
            .split_options()
            .map_err(|error| JsError::new(&format!("`max` is too small: {error}")))?;
        if render {
            options = options.measure(Arc::new(self.renderer()));
        }
        Ok(chatflume::split(text, &options).iter().map(|text| JsValue::from_str(text)).collect())
    }

    /// One message in the platform's own form, as JSON.
    pub fn render(&self, markdown: &str) -> String {
        to_json(&self.renderer().render(markdown))
    }

    fn renderer(&self) -> Renderer {
        Renderer::for_settings(&self.settings)
    }
}
