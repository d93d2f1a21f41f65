//! HTTP/1.1 on 127.0.0.1, with a thread for each connection. Requests have no bodies here.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use crate::command::open::Serving;
use crate::command::server::{Question, Reply, Server};

/// A proxy passes on the cookies of its whole site.
const LARGEST_HEAD: u64 = 128 << 10;
const MOST_HEADERS: usize = 128;
/// A connection on which no request comes for this long is closed.
const PATIENCE: Duration = Duration::from_secs(60);

/// Returns an exit status if the port can't be used, and else never.
pub fn serve(serving: &Serving) -> u8 {
    let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, serving.port));
    let (port, listener) =
        match bound.and_then(|listener| Ok((listener.local_addr()?.port(), listener))) {
            Ok(listening) => listening,
            Err(error) => return serving.refuse_port(&error.to_string()),
        };
    serving.announce(port);
    thread::scope(|scope| {
        loop {
            let started = listener.accept().and_then(|(stream, _)| {
                let server = &serving.server;
                thread::Builder::new().spawn_scoped(scope, move || converse(server, &stream))
            });
            // The process is out of descriptors or threads until some connections end.
            if started.is_err() {
                thread::sleep(Duration::from_millis(100));
            }
        }
    })
}

fn converse(server: &Server, mut stream: &TcpStream) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    loop {
        let (question, is_last) = next_question(&mut reader)?;
        let Reply { status, headers, body } = server.answer(&question);
        let closing = is_last.then(|| ("connection", "close".to_owned()));
        let lines =
            headers.into_iter().chain(closing).map(|(name, value)| format!("{name}: {value}\r\n"));
        let reason =
            ureq::http::StatusCode::from_u16(status).ok().and_then(|own| own.canonical_reason());
        let head = format!(
            "HTTP/1.1 {status} {}\r\n{}\r\n",
            reason.unwrap_or_default(),
            String::from_iter(lines)
        );
        stream.write_all(head.as_bytes())?;
        for piece in body {
            stream.write_all(&piece?)?;
        }
        if is_last {
            return Ok(());
        }
    }
}

/// Also returns whether the connection ends after the answer.
fn next_question(reader: &mut impl BufRead) -> io::Result<(Question, bool)> {
    let (mut head, mut reader) = (Vec::new(), reader.take(LARGEST_HEAD));
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let headers = request.headers.iter();
    let question = Question {
        method: request.method.unwrap_or_default().to_owned(),
        target: request.path.unwrap_or_default().to_owned(),
        headers: headers
            .map(|own| (own.name.to_lowercase(), String::from_utf8_lossy(own.value).into()))
            .collect(),
    };
    // A body would be taken for the next request.
    let has_body = question.header("transfer-encoding").is_some()
        || question.header("content-length").is_some_and(|own| own != "0");
    let wants_end =
        question.header("connection").is_some_and(|own| own.eq_ignore_ascii_case("close"));
    Ok((question, has_body || wants_end || request.version != Some(1)))
}
