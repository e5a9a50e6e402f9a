//! Leads each of the protocol's requests to the query that answers it.

use std::any::Any;

use super::Engine;
use super::study::Opened;
use crate::cache::MemoKey;
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::{Backend, Reply, Request, Source, with_requests};

macro_rules! define_dispatch {
    ($($module:ident::$name:ident => $answer:ty,)*) => {
        fn compute(engine: &Engine, request: &Request, progress: &Progress) -> Result<Reply> {
            match request {
                $(Request::$name(query) => engine.get(&**query, progress).map(Reply::$name),)*
            }
        }

        fn look_up(engine: &Engine, request: &Request) -> Option<Reply> {
            match request {
                $(Request::$name(query) => engine.peek(&**query).map(Reply::$name),)*
            }
        }
    };
}
with_requests!(define_dispatch);

impl Backend for Engine {
    fn answer(&self, request: Request, progress: &Progress) -> Result<Reply> {
        compute(self, &request, progress)
    }

    fn peek(&self, request: Request) -> Option<Reply> {
        look_up(self, &request)
    }

    /// Forgets every answer but the opened runs themselves, since any other may hold on to a closed one. A run's
    /// memos are removed when it is dropped.
    fn close_all_but(&self, open: &[Source]) {
        self.previews.close_all_but(open);
        let is_open_run = |key: &dyn Any| {
            key.downcast_ref()
                .is_some_and(|Opened(source)| open.contains(source))
        };
        let closed = self
            .cache
            .retain(|key| is_open_run(key) || key.is::<MemoKey>());
        // Freeing a large run takes a while.
        crate::threads::in_background("close", move || drop(closed));
    }
}
