//! The fragment of a link: `#url=ADDRESS&url=ADDRESS&state=STATE`.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// What JavaScript's `encodeURIComponent` escapes, but for `/`.
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');
const IN_FRAGMENT: &AsciiSet = &IN_PATH.remove(b':');

pub fn encoded_path(path: &str) -> String {
    utf8_percent_encode(path, IN_PATH).to_string()
}

pub fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[derive(Default)]
pub struct Link {
    pub addresses: Vec<String>,
    pub state: Option<String>,
}

impl Link {
    /// Takes a whole link, its fragment, or the bare value of `state=`.
    pub fn read(text: &str) -> Self {
        if is_bare_state(text) {
            return Self { addresses: Vec::new(), state: Some(text.to_owned()) };
        }
        let fragment = text.split_once('#').map_or(text, |(_, fragment)| fragment);
        let values = |key: &'static str| {
            let fields = fragment.split('&').filter_map(|field| field.split_once('='));
            fields.filter(move |field| field.0 == key).map(|field| decoded(field.1))
        };
        let addresses = values("url").filter(|address| !address.is_empty()).collect();
        Self { addresses, state: values("state").next() }
    }

    pub fn has_data(&self) -> bool {
        !self.addresses.is_empty()
    }

    pub fn fragment(&self) -> String {
        let addresses = self.addresses.iter();
        let urls = addresses.map(|own| format!("url={}", utf8_percent_encode(own, IN_FRAGMENT)));
        let state = self.state.iter().map(|state| format!("state={state}"));
        format!("#{}", Vec::from_iter(urls.chain(state)).join("&"))
    }
}

fn is_bare_state(text: &str) -> bool {
    text.split_once('.').is_some_and(|(version, packed)| {
        version.parse::<u32>().is_ok()
            && packed.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    })
}
