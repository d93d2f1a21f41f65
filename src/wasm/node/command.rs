//! The command's exports. They serve `www/cli`, and may change in any release.

use std::sync::Arc;

use wasm_bindgen::prelude::*;

use super::process::NodeHost;
use crate::command::{Outcome, Question, Reply, Serving, run};
use crate::wasm::conversion::{from_js, to_js};

/// Returns the exit status, or a server for which the host must listen.
#[wasm_bindgen(js_name = runCommand, unchecked_return_type = "number | CommandServer")]
pub fn run_command(host: NodeHost, args: Vec<String>) -> JsValue {
    match run(Arc::new(host), args) {
        Outcome::Exit(status) => status.into(),
        Outcome::Serve(serving) => CommandServer(*serving).into(),
    }
}

#[wasm_bindgen]
pub struct CommandServer(Serving);

#[wasm_bindgen]
impl CommandServer {
    /// The port to listen on, at 127.0.0.1.
    pub fn port(&self) -> u16 {
        self.0.port
    }

    /// To be called with the real port, once the host listens.
    pub fn announce(&self, port: u16) {
        self.0.announce(port);
    }

    /// To be called if the host can't listen. Returns the exit status.
    #[wasm_bindgen(js_name = refusePort)]
    pub fn refuse_port(&self, cause: &str) -> u8 {
        self.0.refuse_port(cause)
    }

    pub fn answer(
        &self,
        method: String,
        target: String,
        #[wasm_bindgen(unchecked_param_type = "[string, string][]")] headers: JsValue,
    ) -> Result<CommandReply, JsError> {
        Ok(CommandReply(self.0.server.answer(&Question {
            method,
            target,
            headers: from_js(headers)?,
        })))
    }
}

#[wasm_bindgen]
pub struct CommandReply(Reply);

#[wasm_bindgen]
impl CommandReply {
    pub fn status(&self) -> u16 {
        self.0.status
    }

    #[wasm_bindgen(unchecked_return_type = "[string, string][]")]
    pub fn headers(&self) -> Result<JsValue, JsError> {
        to_js(&self.0.headers)
    }

    /// The next piece of the body. If it throws, the host closes the connection.
    pub fn piece(&mut self) -> Result<Option<Vec<u8>>, JsError> {
        Ok(self.0.body.next().transpose()?)
    }
}
