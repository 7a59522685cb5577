//! What a reply is made of.

use std::fmt::Display;

use chatflume::Event;
use chatflume::wire::model::{Decoder, Ending, Format};
use futures::{Stream, StreamExt, stream};

/// A piece of a reply. Text, an [`Event`], an [`Ending`] or a `Result` of any of them converts into
/// one.
///
/// An `Err` finishes the reply with the text so far and one fixed sentence. Its own words, which
/// can name keys and accounts, go only to [`Delivery::ending`](crate::Delivery::ending). For other
/// wording, map it to an [`Event::Finish`].
///
/// ```
/// use chatflume_client::{Ending, Item};
///
/// let item = Item::from(Err::<String, _>("quota exceeded"));
/// assert_eq!(item, Item::End(Ending::Failed("quota exceeded".into())));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// Something happened in the model's run. Media in an event is the host's, and is trusted.
    Event(Event),
    /// The run is over, as [`Ending::finish`] says.
    End(Ending),
}

impl From<Event> for Item {
    fn from(event: Event) -> Self {
        Self::Event(event)
    }
}

impl From<Ending> for Item {
    fn from(ending: Ending) -> Self {
        Self::End(ending)
    }
}

impl From<String> for Item {
    fn from(text: String) -> Self {
        Event::TextDelta { text }.into()
    }
}

impl From<&str> for Item {
    fn from(text: &str) -> Self {
        String::from(text).into()
    }
}

impl<T: Into<Self>, E: Display> From<Result<T, E>> for Item {
    fn from(result: Result<T, E>) -> Self {
        result.map_or_else(|error| Ending::Failed(error.to_string()).into(), T::into)
    }
}

/// Reads the body of one model response as a whole reply, as [`Decoder::bytes`] does. It ends with
/// the response, even if the connection stays open.
///
/// ```
/// use chatflume_client::{Ending, Format, Item, decode};
/// use futures::{StreamExt, stream};
///
/// let body = [std::io::Result::Ok("data: {\"choices\":[{\"delta\":{\"content\":\"Par\"}}]}\n\n")];
/// let items: Vec<Item> = smol::block_on(decode(Format::OpenAiChat, stream::iter(body)).collect());
/// assert_eq!(items, ["Par".into(), Ending::Interrupted.into()]);
/// ```
pub fn decode<B: AsRef<[u8]>, E: Display>(
    format: Format,
    body: impl Stream<Item = Result<B, E>>,
) -> impl Stream<Item = Item> {
    let start = Some((Box::pin(body), Decoder::new(format)));
    let batches = stream::unfold(start, |reading| async move {
        let (mut body, mut decoder) = reading?;
        let next = if decoder.is_over() { None } else { body.next().await };
        let ending = match next {
            Some(Ok(bytes)) => {
                let items = decoder.bytes(bytes.as_ref()).map(Item::Event).collect();
                return Some((items, Some((body, decoder))));
            }
            // A connection that breaks after the response has ended costs nothing.
            Some(Err(error)) => match decoder.end() {
                Ending::Interrupted => Ending::Failed(error.to_string()),
                ending => ending,
            },
            None => decoder.end(),
        };
        Some((vec![Item::End(ending)], None))
    });
    batches.flat_map(stream::iter)
}
