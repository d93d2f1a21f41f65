//! HTTP exchanges with a static host, with retries, and with errors that name the cause.

use std::io;
use std::time::Duration;

use crate::host::interface::{Http, NoResponse, Request, Response};
use crate::host::link::decoded;

const ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
/// In this header `callscope open` says why it refuses a request, encoded as `reason=TEXT`.
pub const REASON_HEADER: &str = "callscope-refusal";

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Absent,
    /// S3 answers 403 for a missing file, and some hosts send their front page.
    PerhapsAbsent,
    BrokeOff,
    /// Another attempt may work.
    Passing,
    Other,
}

#[derive(Clone)]
pub struct Failure {
    pub cause: Cause,
    /// It follows the file's name.
    pub message: String,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into() }
    }

    pub fn may_be_absent(&self) -> bool {
        matches!(self.cause, Cause::Absent | Cause::PerhapsAbsent)
    }
}

impl From<Failure> for io::Error {
    fn from(Failure { cause, message }: Failure) -> Self {
        let is_absent = cause == Cause::Absent;
        Self::new(if is_absent { io::ErrorKind::NotFound } else { io::ErrorKind::Other }, message)
    }
}

/// The part of a whole address between `//` and its path.
pub fn authority(url: &str) -> &str {
    url.split('/').nth(2).unwrap_or_default()
}

/// Each response has the status 200, 206 or 416.
pub fn transfer(http: &dyn Http, requests: &[Request]) -> Vec<Result<Response, Failure>> {
    let attempt = |requests: &[Request], pause| {
        let responses = http.fetch(requests, pause).into_iter().zip(requests);
        Vec::from_iter(responses.map(|(response, request)| checked(request, response)))
    };
    let mut outcomes = attempt(requests, Duration::ZERO);
    for retry in 0..ATTEMPTS - 1 {
        let may_pass =
            |failure: &Failure| matches!(failure.cause, Cause::BrokeOff | Cause::Passing);
        let (again, places): (Vec<_>, Vec<_>) = (requests.iter().cloned().zip(&mut outcomes))
            .filter(|(_, outcome)| outcome.as_ref().is_err_and(may_pass))
            .unzip();
        if again.is_empty() {
            break;
        }
        for (place, outcome) in places.into_iter().zip(attempt(&again, FIRST_PAUSE * (1 << retry)))
        {
            *place = outcome;
        }
    }
    outcomes
}

fn checked(request: &Request, response: Result<Response, NoResponse>) -> Result<Response, Failure> {
    let response = response.map_err(|how| unanswered(authority(&request.url), how))?;
    let reason = response.header(REASON_HEADER).and_then(|value| value.strip_prefix("reason="));
    let is_start =
        response.status == 200 || request.range.as_ref().is_none_or(|own| own.start == 0);
    let (cause, message) = match (response.status, reason) {
        (200 | 206, _) if is_start && is_web_page(&response.body) => (
            Cause::PerhapsAbsent,
            "the server sent a web page in place of data, perhaps a login page. Use the address \
             of the raw file, or download it."
                .to_owned(),
        ),
        (200 | 206 | 416, _) => return Ok(response),
        (_, Some(reason)) => (Cause::Other, decoded(&reason.replace('+', " "))),
        (status @ (404 | 410), _) => {
            (Cause::Absent, format!("it was not found ({status}). Check the address."))
        }
        (status @ (401 | 403), _) => (
            Cause::PerhapsAbsent,
            format!(
                "the server refuses to send it ({status}). Check the address and who may read it."
            ),
        ),
        (status @ (408 | 429 | 500..), _) => (
            Cause::Passing,
            format!("the server answered {status}. It did so several times: try later."),
        ),
        (status, _) => (Cause::Other, format!("the server answered {status}. Check the address.")),
    };
    Err(Failure { cause, message })
}

fn unanswered(host: &str, how: NoResponse) -> Failure {
    match how {
        NoResponse::Unreachable(why) => Failure::new(
            Cause::Passing,
            format!(
                "{host} doesn't answer, or drops the connection ({why}). Check the address and \
                 the network."
            ),
        ),
        NoResponse::BrokeOff => {
            Failure::new(Cause::BrokeOff, "the connection broke off, again and again. Try later.")
        }
        // The user has waited long enough to be told, so a stall is not tried again.
        NoResponse::Stalled => Failure::new(
            Cause::Other,
            format!(
                "{host} has sent nothing for {} s. Check the network, or try later.",
                Request::STALL.as_secs()
            ),
        ),
    }
}

fn is_web_page(body: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&body[..body.len().min(512)]);
    let page =
        r"(?is)^\x{feff}?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b";
    regex_lite::Regex::new(page).is_ok_and(|page| page.is_match(&start))
}
