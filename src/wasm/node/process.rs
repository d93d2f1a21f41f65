//! Node's process, and its HTTP client.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::files::NodeFiles;
use crate::api::Page;
use crate::command::Host;
use crate::host::{FileSystem, Http, NoResponse, Request, Response};

#[wasm_bindgen(typescript_custom_section)]
const NODE_HOST: &str = r#"
/** Serves Callscope's own command, and may change in any release. Every call blocks. */
export interface NodeHost {
  readonly files: NodeFiles;
  /** The folder of the built page. */
  readonly pageFolder: string;
  resolve(address: string, base: string | undefined): string | undefined;
  fetch(requests: NodeRequest[]): NodeOutcome[];
  variable(name: string): string | undefined;
  sleep(milliseconds: number): void;
  random(): bigint;
  deferInterrupts(): void;
  isInterrupted(): boolean;
  showInBrowser(address: string): void;
}"#;

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct NodeRequest {
    url: String,
    /// The value of the header.
    range: Option<String>,
    /// Reading the body may stop once it has more bytes than this.
    most_bytes: f64,
    stall_ms: f64,
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
enum NodeOutcome {
    Response {
        status: u16,
        headers: Vec<(String, String)>,
        #[serde(with = "serde_wasm_bindgen::preserve")]
        body: js_sys::Uint8Array,
    },
    Unreachable(String),
    BrokeOff,
    Stalled,
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "NodeHost")]
    #[derive(Clone)]
    pub type NodeHost;

    #[wasm_bindgen(method, getter, js_name = files)]
    fn js_files(this: &NodeHost) -> NodeFiles;
    #[wasm_bindgen(method, getter, js_name = pageFolder)]
    fn page_folder(this: &NodeHost) -> String;
    #[wasm_bindgen(method, js_name = resolve)]
    fn js_resolve(this: &NodeHost, address: &str, base: Option<&str>) -> Option<String>;
    #[wasm_bindgen(method, js_name = fetch)]
    fn js_fetch(this: &NodeHost, requests: JsValue) -> Vec<JsValue>;
    #[wasm_bindgen(method, js_name = variable)]
    fn js_variable(this: &NodeHost, name: &str) -> Option<String>;
    #[wasm_bindgen(method, js_name = sleep)]
    fn js_sleep(this: &NodeHost, milliseconds: f64);
    #[wasm_bindgen(method, js_name = random)]
    fn js_random(this: &NodeHost) -> u64;
    #[wasm_bindgen(method, js_name = deferInterrupts)]
    fn js_defer_interrupts(this: &NodeHost);
    #[wasm_bindgen(method, js_name = isInterrupted)]
    fn js_is_interrupted(this: &NodeHost) -> bool;
    #[wasm_bindgen(method, js_name = showInBrowser)]
    fn js_show_in_browser(this: &NodeHost, address: &str);
}

impl Http for NodeHost {
    fn resolve(&self, address: &str, base: Option<&str>) -> Option<String> {
        self.js_resolve(address, base)
    }

    fn fetch(&self, requests: &[Request], pause: Duration) -> Vec<Result<Response, NoResponse>> {
        self.sleep(pause);
        let requests = requests.iter().map(|request| NodeRequest {
            url: request.url.clone(),
            range: request.range_header(),
            most_bytes: request.most_bytes as f64,
            stall_ms: Request::STALL.as_millis() as f64,
        });
        let requests = serde_wasm_bindgen::to_value(&Vec::from_iter(requests)).unwrap_throw();
        let outcome = |outcome| match serde_wasm_bindgen::from_value(outcome).unwrap_throw() {
            NodeOutcome::Response { status, headers, body } => {
                Ok(Response { status, headers, body: body.to_vec() })
            }
            NodeOutcome::Unreachable(why) => Err(NoResponse::Unreachable(why)),
            NodeOutcome::BrokeOff => Err(NoResponse::BrokeOff),
            NodeOutcome::Stalled => Err(NoResponse::Stalled),
        };
        self.js_fetch(requests).into_iter().map(outcome).collect()
    }
}

impl Host for NodeHost {
    fn files(&self) -> Arc<dyn FileSystem> {
        Arc::new(self.js_files())
    }

    fn http(&self) -> Arc<dyn Http> {
        Arc::new(self.clone())
    }

    fn page(&self) -> crate::error::Result<Page> {
        Page::in_folder(&self.js_files(), &self.page_folder().as_str().into())
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.js_variable(name).filter(|value| !value.is_empty())
    }

    fn now(&self) -> Duration {
        Duration::from_millis(js_sys::Date::now() as u64)
    }

    fn sleep(&self, time: Duration) {
        self.js_sleep(time.as_millis() as f64);
    }

    fn random(&self) -> u64 {
        self.js_random()
    }

    fn defer_interrupts(&self) {
        self.js_defer_interrupts();
    }

    fn is_interrupted(&self) -> bool {
        self.js_is_interrupted()
    }

    fn show_in_browser(&self, address: &str) {
        self.js_show_in_browser(address);
    }
}
