//! The server, and who may talk to it.

use std::{
    io::{self, Read},
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
    thread,
    time::Duration,
};

use tiny_http::{Header, Method, Request, Response};

use crate::Error;

/// Far above any list of flags.
const MOST_BODY_BYTES: usize = 1 << 20;

/// What answers the requests that pass the guards.
pub(crate) trait Site: Send + Sync {
    /// `path` is what follows the secret. `None` if there is no such thing.
    fn get(&self, path: &str) -> Result<Option<Reply>, Error>;

    fn post(&self, _path: &str, _body: &[u8]) -> Result<Option<Reply>, Error> {
        Ok(None)
    }

    /// Where its page may take scripts from, as a content security policy says it.
    fn scripts(&self) -> &'static str;

    /// Returns once nothing is half written.
    fn stop(&self) {}
}

pub(crate) struct Reply {
    kind: &'static str,
    bytes: Vec<u8>,
}

impl Reply {
    /// The content of a file with this extension.
    pub(super) fn new(extension: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let kind = match extension {
            "html" => "text/html; charset=utf-8",
            "css" => "text/css; charset=utf-8",
            "js" => "text/javascript; charset=utf-8",
            "txt" => "text/plain; charset=utf-8",
            "json" => "application/json",
            "png" => "image/png",
            "jpg" => "image/jpeg",
            "webp" => "image/webp",
            "svg" => "image/svg+xml",
            _ => "application/octet-stream",
        };
        Self { kind, bytes: bytes.into() }
    }

    pub(super) fn json(value: &serde_json::Value) -> Self {
        Self::new("json", value.to_string())
    }

    /// A line of JSON, and then bytes.
    pub(super) fn captioned(caption: &serde_json::Value, bytes: &[u8]) -> Self {
        Self::new("", [caption.to_string().as_bytes(), b"\n", bytes].concat())
    }
}

pub(crate) struct Server {
    listener: tiny_http::Server,
    port: u16,
    /// Starts every path. It keeps out the machine's other users, and pages that would only embed our pictures.
    secret: String,
}

impl Server {
    /// On the loopback interface. Port 0 is any free one.
    pub fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        // Connections inherit this. Without it, the end of a reply waits 40 ms for an acknowledgement.
        socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
        let (port, mut secret) = (listener.local_addr()?.port(), [0; 16]);
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let listener = tiny_http::Server::from_listener(listener, None).map_err(io::Error::other)?;
        Ok(Self { listener, port, secret: format!("{:032x}", u128::from_le_bytes(secret)) })
    }

    pub fn url(&self) -> String {
        format!("http://{}:{}/{}/", Ipv4Addr::LOCALHOST, self.port, self.secret)
    }

    /// Answers each request on a thread of its own, until told to stop.
    pub fn serve(&self, site: Arc<dyn Site>, must_stop: impl Fn() -> bool) -> io::Result<()> {
        let listen = || {
            while !must_stop() {
                let Some(request) = self.listener.recv_timeout(Duration::from_millis(100))? else { continue };
                let (path, site) = (self.admit(&request), site.clone());
                // Without a thread the request is dropped, which answers it with an error.
                _ = thread::Builder::new().stack_size(8 << 20).spawn(move || respond(&*site, path, request));
            }
            Ok(())
        };
        let outcome = listen();
        site.stop();
        outcome
    }

    /// The path after the secret, or why the request is refused.
    fn admit(&self, request: &Request) -> Result<String, &'static str> {
        let values = |name| {
            request.headers().iter().filter(move |header| header.field.equiv(name)).map(|header| header.value.as_str())
        };
        // Any port will do, for tunnels. Another name means that somebody's domain has been pointed here.
        let is_loopback = |host: &&str| {
            let name =
                host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(*host, |(name, _)| name);
            ["127.0.0.1", "localhost", "[::1]"].contains(&name)
        };
        let host = values("Host").next().filter(is_loopback).filter(|_| values("Host").count() == 1);
        let host = host.ok_or("this page is served only to 127.0.0.1 and localhost")?;
        if !values("Origin").all(|origin| origin.strip_prefix("http://") == Some(host)) {
            return Err("other sites may not use this page");
        }
        let url = request.url().split('?').next().unwrap_or_default();
        // Hashes compare in constant time.
        let is_secret = |given: &str| blake3::hash(given.as_bytes()) == blake3::hash(self.secret.as_bytes());
        let path = url.strip_prefix('/').and_then(|url| url.split_once('/')).filter(|(given, _)| is_secret(given));
        path.map(|(_, path)| path.into()).ok_or("open the whole address that `gigashot view` printed")
    }
}

fn respond(site: &dyn Site, path: Result<String, &str>, mut request: Request) {
    let text = |status: u16, text: &str| (status, Reply::new("txt", text));
    let (status, reply) = match path.map(|path| answer(site, &path, &mut request)) {
        Err(refusal) => text(403, refusal),
        Ok(Ok(Some(reply))) => (200, reply),
        Ok(Ok(None)) => text(404, "there is no such thing here"),
        Ok(Err(error @ Error::Cancelled)) => text(409, &error.to_string()),
        Ok(Err(error)) => text(400, &error.to_string()),
    };
    let policy = format!(
        "default-src 'none'; script-src {}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
        site.scripts()
    );
    let headers = [
        ("Content-Type", reply.kind),
        ("Content-Security-Policy", &policy),
        ("X-Content-Type-Options", "nosniff"),
        ("Cross-Origin-Resource-Policy", "same-origin"),
        ("Referrer-Policy", "same-origin"),
        ("Cache-Control", "no-store"),
    ];
    let response = Response::from_data(reply.bytes).with_status_code(status).with_chunked_threshold(usize::MAX);
    let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    // The browser may have lost interest.
    _ = request.respond(headers.fold(response, Response::with_header));
}

fn answer(site: &dyn Site, path: &str, request: &mut Request) -> Result<Option<Reply>, Error> {
    match request.method() {
        Method::Get | Method::Head => site.get(path),
        Method::Post => {
            let mut body = Vec::new();
            match request.as_reader().take(MOST_BODY_BYTES as u64 + 1).read_to_end(&mut body) {
                Ok(..=MOST_BODY_BYTES) => site.post(path, &body),
                _ => Err(Error::Usage("the request is cut short or too long".into())),
            }
        }
        _ => Ok(None),
    }
}

/// The numbers of a path such as `3/1/2`.
pub(super) fn numbers<const N: usize>(path: &str) -> Option<[u32; N]> {
    path.split('/').map(|part| part.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}
