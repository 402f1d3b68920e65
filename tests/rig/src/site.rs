//! A web site on loopback, whose routes are closures and which remembers its requests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::runtime::{Builder, Runtime};
use wiremock::{Mock, MockServer, matchers};
pub use wiremock::{Request, ResponseTemplate as Response};

type Route = Box<dyn Fn(&Request) -> Response + Send>;

pub fn html(body: &str) -> Response {
    Response::new(200).set_body_raw(body, "text/html; charset=utf-8")
}

pub fn redirect(to: &str) -> Response {
    Response::new(302).insert_header("location", to)
}

pub fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers.get(name)?.to_str().ok()
}

pub fn cookie<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    header(request, "cookie")?
        .split("; ")
        .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

pub struct Site {
    server: MockServer,
    runtime: Runtime,
    routes: Arc<Mutex<HashMap<String, Route>>>,
}

impl Site {
    pub fn start() -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let server = runtime.block_on(MockServer::builder().start());
        let routes = Arc::<Mutex<HashMap<String, Route>>>::default();
        let table = Arc::clone(&routes);
        let respond = move |request: &Request| {
            table
                .lock()
                .unwrap()
                .get(request.url.path())
                .map_or_else(|| Response::new(404), |route| route(request))
        };
        runtime.block_on(
            Mock::given(matchers::any())
                .respond_with(respond)
                .mount(&server),
        );
        Self {
            server,
            runtime,
            routes,
        }
    }

    /// Answers `path`, for any method and query. The closure must not block: use [`Response::set_delay`].
    pub fn route(
        &self,
        path: &str,
        respond: impl Fn(&Request) -> Response + Send + 'static,
    ) -> &Self {
        self.routes
            .lock()
            .unwrap()
            .insert(path.to_owned(), Box::new(respond));
        self
    }

    pub fn page(&self, path: &str, body: &str) -> &Self {
        let response = html(body);
        self.route(path, move |_| response.clone())
    }

    pub fn port(&self) -> u16 {
        self.server.address().port()
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.server.uri())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.runtime
            .block_on(self.server.received_requests())
            .unwrap()
    }

    pub fn requests_to(&self, path: &str) -> Vec<Request> {
        self.requests()
            .into_iter()
            .filter(|request| request.url.path() == path)
            .collect()
    }

    /// Waits for the first request to `path`.
    #[track_caller]
    pub fn wait_for(&self, path: &str) -> Request {
        crate::eventually_some(&format!("{path} is requested"), || {
            self.requests_to(path).into_iter().next()
        })
    }
}
