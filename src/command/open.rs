//! `callscope open`: serves the page and the inputs to the user's browser.

use super::arguments::OpenFlags;
use super::context::{Context, ERROR_STATUS};
use super::remote::Surroundings;
use super::server::Server;
use super::wording::printable_lines;
use crate::api::{Opening, SharedFile, SharedFolder, shared_files};
use crate::error::Result;
use crate::host::link::Link;
use crate::host::{Monitor, Reading};

/// A server that waits for its host to listen on 127.0.0.1.
pub struct Serving {
    pub server: Server,
    pub port: u16,
    context: Context,
    fragment: String,
    surroundings: Surroundings,
    shows_browser: bool,
}

impl Serving {
    pub fn new(context: &Context, flags: &OpenFlags) -> Result<Self> {
        let page = context.host.page()?.0.into_iter();
        let mut files = Vec::from_iter(page.map(|(path, content)| {
            (path.clone(), SharedFile::in_memory(path, content.into_owned()))
        }));
        let (inputs, mut fragment) = (&flags.inputs, String::new());
        if !inputs.inputs.is_empty() {
            let opening = Opening::find(&context.access(), &inputs.inputs, None, Reading::Freely)?;
            let labels = inputs.labels.as_deref().unwrap_or_default();
            let shared =
                shared_files(opening.files(), labels, &mut |notice| context.console.warn(&notice))?;
            let folder = SharedFolder::new(shared, opening.run_options(inputs.run_options())).0;
            files.extend(folder.into_iter().map(|(path, file)| (format!("data/{path}"), file)));
            fragment =
                Link { addresses: vec!["data/".to_owned()], state: opening.link.state }.fragment();
        }
        let surroundings = Surroundings::of(&*context.host);
        // Other users of a login node can reach its loopback too, but can't guess this.
        let prefix = format!("/{:016x}{:016x}/", context.host.random(), context.host.random());
        let server = Server {
            prefix,
            files: files.into_iter().collect(),
            has_proxy: surroundings.has_proxy(),
            console: context.console.clone(),
        };
        let shows_browser = !flags.no_browser && !surroundings.is_shared();
        Ok(Self {
            server,
            port: flags.port,
            context: context.clone(),
            fragment,
            surroundings,
            shows_browser,
        })
    }

    /// Tells the user where to go, now that the host listens on `port`.
    pub fn announce(&self, port: u16) {
        let (console, path) =
            (&self.context.console, format!("{}{}", self.server.prefix, self.fragment));
        let address = format!("http://127.0.0.1:{port}{path}");
        // The server is of use even if nobody reads its output.
        let _ = console.say(&address);
        console.tell(&printable_lines(&self.surroundings.advice(port, &path).unwrap_or_default()));
        console.tell("Callscope is at this address until you press Ctrl+C.\n");
        if self.shows_browser {
            self.context.host.show_in_browser(&address);
        }
    }

    /// Tells the user why the host can't listen, and returns the exit status.
    pub fn refuse_port(&self, cause: &str) -> u8 {
        let advice = "With --port 0, a free one is picked.";
        self.context.console.fail(&format!("Port {} can't be used ({cause}). {advice}", self.port));
        ERROR_STATUS
    }
}
