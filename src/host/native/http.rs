//! HTTP and HTTPS, with the system's certificates and the proxy that the environment names.

use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

use crate::host::interface::{Http, NoResponse, Request, Response};

/// As many as a browser opens to one host.
const CONNECTIONS: usize = 6;

/// It holds the pool of connections, and the id of the process that has opened them.
#[derive(Default)]
pub struct NativeHttp(Mutex<Option<(u32, Agent)>>);

fn new_agent() -> Agent {
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .user_agent(concat!("callscope/", env!("CARGO_PKG_VERSION")))
        .max_idle_connections_per_host(CONNECTIONS)
        .timeout_connect(Some(Request::STALL))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
    config.build().into()
}

/// The head of a response comes first, and then the pieces of its body.
enum Arrival {
    Head(Response),
    Body(Vec<u8>),
}

type Arrivals = mpsc::Sender<Result<Arrival, NoResponse>>;

/// Ends early if nobody listens any more.
fn receive(agent: &Agent, request: &Request, arrivals: &Arrivals) -> Result<(), NoResponse> {
    let mut asking = agent.get(&request.url);
    if let Some(range) = request.range_header() {
        asking = asking.header("Range", range).header("Accept-Encoding", "identity");
    }
    // A proxy would look for this machine's servers on its own machine.
    if Url::parse(&request.url).is_ok_and(|url| is_loopback(&url)) {
        asking = asking.config().proxy(None).build();
    }
    let response = asking.call().map_err(|error| NoResponse::Unreachable(error.to_string()))?;
    let (head, body) = response.into_parts();
    let headers = head.headers.iter().map(|(name, value)| {
        (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    });
    let (status, headers) = (head.status.as_u16(), headers.collect());
    let mut arrival = Arrival::Head(Response { status, headers, body: Vec::new() });
    let (mut body, mut buffer) =
        (body.into_reader().take(request.most_bytes + 1), vec![0; 128 << 10]);
    while arrivals.send(Ok(arrival)).is_ok() {
        match body.read(&mut buffer).map_err(|_| NoResponse::BrokeOff)? {
            0 => break,
            count => arrival = Arrival::Body(buffer[..count].to_vec()),
        }
    }
    Ok(())
}

fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

impl NativeHttp {
    /// A forked process shares its parent's connections, and would get the answers meant for others.
    fn agent(&self) -> Agent {
        let (mut pool, process) =
            (self.0.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
        pool.take_if(|(owner, _)| *owner != process);
        pool.get_or_insert_with(|| (process, new_agent())).1.clone()
    }

    /// ureq can limit the time for a whole body, but not the silence within one. So a thread
    /// receives, and this one watches the clock.
    fn fetch_one(&self, request: &Request) -> Result<Response, NoResponse> {
        let (agent, request, (sender, arrivals)) = (self.agent(), request.clone(), mpsc::channel());
        thread::spawn(move || {
            receive(&agent, &request, &sender).map_err(|how| sender.send(Err(how)).ok())
        });
        let mut response = None;
        loop {
            match arrivals.recv_timeout(Request::STALL) {
                Ok(arrival) => match (arrival?, &mut response) {
                    (Arrival::Head(head), _) => response = Some(head),
                    (Arrival::Body(bytes), Some(response)) => response.body.extend(bytes),
                    (Arrival::Body(_), None) => {}
                },
                Err(mpsc::RecvTimeoutError::Timeout) => return Err(NoResponse::Stalled),
                Err(_) => return response.ok_or(NoResponse::BrokeOff),
            }
        }
    }
}

impl Http for NativeHttp {
    fn resolve(&self, address: &str, base: Option<&str>) -> Option<String> {
        let base = base.and_then(|base| Url::parse(base).ok());
        Url::options().base_url(base.as_ref()).parse(address).ok().map(String::from)
    }

    fn fetch(&self, requests: &[Request], pause: Duration) -> Vec<Result<Response, NoResponse>> {
        thread::sleep(pause);
        let (outcomes, next) =
            (Vec::from_iter(requests.iter().map(|_| OnceLock::new())), AtomicUsize::new(0));
        let work = || {
            while let index = next.fetch_add(1, Relaxed)
                && let Some(request) = requests.get(index)
            {
                // After one stall, the requests that still wait would each take as long again.
                if matches!(
                    outcomes[index].get_or_init(|| self.fetch_one(request)),
                    Err(NoResponse::Stalled)
                ) {
                    next.store(requests.len(), Relaxed);
                }
            }
        };
        thread::scope(|scope| {
            (0..CONNECTIONS.min(requests.len())).for_each(|_| drop(scope.spawn(work)))
        });
        outcomes
            .into_iter()
            .map(|own| own.into_inner().unwrap_or(Err(NoResponse::Stalled)))
            .collect()
    }
}
