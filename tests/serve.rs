//! `vibium serve`: other BiDi tools on pooled browsers.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::stream::MaybeTlsStream;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::support::processes::{SIGKILL, SIGTERM, signal};
use crate::support::{
    Endpoint, Home, LOOPBACK_ONLY, Response, Running, Site, WAIT_LIMIT, as_root, assert_contains, checkout,
    each, eventually, test_on,
};

struct Server {
    process: Running,
    url: String,
}

impl Server {
    fn start(home: &Home) -> Self {
        let mut process = home.spawn(&["serve", "--port", "0", "--headless"]);
        let mut line = String::new();
        BufReader::new(process.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let url =
            line.trim().strip_prefix("Listening on ").unwrap_or_else(|| panic!("it said {line:?}")).into();
        Self { process, url }
    }

    fn port(&self) -> String {
        url::Url::parse(&self.url).unwrap().port().unwrap().to_string()
    }

    fn connect(&self) -> Client {
        let (socket, _) = tungstenite::connect(&self.url).unwrap();
        if let MaybeTlsStream::Plain(stream) = socket.get_ref() {
            stream.set_read_timeout(Some(WAIT_LIMIT)).unwrap();
        }
        Client { socket, events: Vec::new() }
    }
}

struct Client {
    socket: WebSocket<MaybeTlsStream<TcpStream>>,
    events: Vec<Value>,
}

impl Client {
    fn send(&mut self, text: &str) -> Value {
        self.socket.send(Message::text(text)).unwrap();
        loop {
            let message: Value = self.socket.read().unwrap().to_text().unwrap().parse().unwrap();
            if message["type"] != "event" {
                return message;
            }
            self.events.push(message);
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&format!("{:#}", json!({"id": 1, "method": method, "params": params})))
    }

    fn tab(&mut self) -> Value {
        self.request("browsingContext.getTree", json!({}))["result"]["contexts"][0]["context"].take()
    }

    fn eval(&mut self, expression: &str) -> Value {
        let params =
            json!({"expression": expression, "target": {"context": self.tab()}, "awaitPromise": true});
        self.request("script.evaluate", params)["result"]["result"]["value"].take()
    }

    fn take_events(&mut self) -> Vec<Value> {
        self.events.drain(..).map(|mut event| event["method"].take()).collect()
    }

    fn is_closed(&mut self) -> bool {
        self.socket.read().map_or(true, |message| message.is_close())
    }
}

fn sessions(home: &Home) -> Vec<Value> {
    home.json(&["sessions"])["data"].as_array().cloned().unwrap_or_default()
}

/// Runs a script of `tests/support` in which another tool works on the order form.
fn tour(home: &Home, script: &str) {
    let site = Site::with(|request| {
        (request.path == "/").then(|| Response::html(include_str!("pages/order-form.html")))
    });
    let server = Server::start(home);
    let mut node = home.program("node");
    node.arg(checkout("tests/support").join(script));
    node.args([server.url.clone(), site.url("/"), site.other_url("/")]);
    let output = Running::start(&mut node).wait();
    assert_eq!((output.code, output.stdout.as_str()), (0, "done"), "{}", output.stderr);
    eventually("the browser has gone with its client", || sessions(home).is_empty());
}

#[test_on(bridge, extended(chromedriver))]
fn puppeteer_does_its_ordinary_work(endpoint: Endpoint) {
    let mut home = Home::on(endpoint);
    if endpoint == Endpoint::Chromedriver {
        // It reports no load for a page that comes back from that cache, and Puppeteer waits for one.
        let flags = format!("{LOOPBACK_ONLY} --disable-features=BackForwardCache");
        home = home.env("VIBIUM_CHROME_ARGS", &flags);
    }
    tour(&home, "puppeteer-tour.js");
}

#[test_on(bridge)]
fn webdriverio_does_the_work_that_it_sends_over_bidi(endpoint: Endpoint) {
    tour(&Home::on(endpoint).env("WDIO_LOG_LEVEL", "silent"), "webdriverio-tour.js");
}

#[test_on(bridge, extended(chromedriver))]
fn each_connection_has_a_browser_for_as_long_as_it_lasts(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let mut server = Server::start(&home);
    let (mut first, mut second, mut third) = (server.connect(), server.connect(), server.connect());

    home.case("connections share nothing", || {
        first.eval("self.mine = 1");
        assert_eq!([second.eval("typeof mine"), third.eval("typeof mine")], ["undefined", "undefined"]);
        assert_eq!(sessions(&home).len(), 3);
    });

    home.case("session.end and a dropped connection each end their session", || {
        assert_eq!(first.request("session.end", json!({}))["type"], "success");
        assert!(first.is_closed());
        drop(second);
        eventually("two sessions have ended", || sessions(&home).len() == 1);
    });

    home.case("a crash of the browser closes its connection", || {
        signal(sessions(&home)[0]["pid"].as_i64().unwrap() as i32, SIGKILL);
        assert!(third.is_closed(), "a client must not be handed another browser in silence");
    });

    home.case("SIGTERM closes every connection and ends its session", || {
        let mut last = server.connect();
        assert_eq!(last.eval("1 + 1"), 2);
        signal(server.process.pid(), SIGTERM);
        assert!(last.is_closed());
        assert_eq!(server.process.wait().code, 0);
        eventually("no session is left", || sessions(&home).is_empty());
    });
}

#[test_on(bridge, chromedriver)]
fn a_client_has_a_bidi_session_of_its_own(endpoint: Endpoint) {
    let (home, site) =
        (Home::on(endpoint), Site::page("<script>localStorage.a = 1; console.log('hello')</script>"));
    let server = Server::start(&home);
    let mut client = server.connect();

    home.case("a faulty capability is refused, and begins no session", || {
        for wanted in [json!({"unhandledPromptBehavior": "acept"}), json!({"acceptInsecureCerts": "true"})] {
            let refusal = client.request("session.new", json!({"capabilities": {"firstMatch": [wanted]}}));
            assert_eq!(refusal["error"], "invalid argument", "{wanted}");
        }
    });

    home.case("session.new works once", || {
        assert_eq!(client.request("session.status", json!({}))["result"]["ready"], true);
        let begun = client.request("session.new", json!({"capabilities": {}}));
        assert!(
            begun["result"]["capabilities"]["browserVersion"].as_str().is_some_and(|it| it.contains('.')),
            "{begun}"
        );
        assert_eq!(
            client.request("session.new", json!({"capabilities": {}}))["error"],
            "session not created"
        );
    });

    home.case("a prompt that nobody answers is dismissed", || {
        assert_eq!(client.eval("confirm('unanswered prompts are dismissed')"), false);
    });

    home.case("a user context has its own rule for prompts", || {
        let rule = json!({"unhandledPromptBehavior": {"confirm": "accept"}});
        let user = client.request("browser.createUserContext", rule)["result"].take();
        let params = json!({"type": "tab", "userContext": user["userContext"]});
        let tab = client.request("browsingContext.create", params)["result"].take();
        let asked = json!({"expression": "confirm()", "target": tab, "awaitPromise": false});
        assert_eq!(client.request("script.evaluate", asked)["result"]["result"]["value"], true);
        client.request("browser.removeUserContext", user);
    });

    home.case("it gets only the events that it has subscribed to", || {
        let visit = json!({"context": client.tab(), "url": site.url("/"), "wait": "complete"});
        let events = ["browsingContext.contextCreated", "log", "script.message"];
        client.request("session.subscribe", json!({"events": events}));
        client.request("browsingContext.navigate", visit.clone());
        assert_eq!(client.take_events(), ["browsingContext.contextCreated", "log.entryAdded"]);
        client.request("session.unsubscribe", json!({"events": ["log.entryAdded"]}));
        client.request("browsingContext.navigate", visit);
        assert_eq!(client.take_events(), [""; 0]);
    });

    home.case("the service's own realms are not shown", || {
        let realms = client.request("script.getRealms", json!({}))["result"]["realms"].take();
        assert!(endpoint != Endpoint::Bridge || realms.as_array().unwrap().len() == 1, "{realms}");
    });

    home.case("a bad command is an error that leaves the session working", || {
        assert_eq!(
            client.request("session.subscribe", json!({"events": ["nothing"]}))["error"],
            "invalid argument"
        );
        each(["not JSON", "[]", r#"{"id": 2, "method": "session.status"}"#], |nonsense| {
            assert_eq!(client.send(nonsense)["error"], "invalid argument");
        });
        assert_eq!(client.eval("1 + 1"), 2);
    });
}

#[test_on(bridge, chromedriver)]
fn a_web_page_is_refused(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let server = Server::start(&home);
    let mut request = server.url.as_str().into_client_request().unwrap();
    request.headers_mut().insert("Origin", "http://localhost".parse().unwrap());
    assert_contains(&tungstenite::connect(request).unwrap_err().to_string(), "403");
    assert_eq!(sessions(&home).len(), 0);
}

#[test_on(bridge, chromedriver)]
fn another_user_is_refused(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let server = Server::start(&home);
    let handshake = "exec 3<>/dev/tcp/127.0.0.1/$0; \
        printf '%s\\r\\n' 'GET /session HTTP/1.1' 'Host: localhost' \
        'Connection: Upgrade' 'Upgrade: websocket' 'Sec-WebSocket-Version: 13' \
        'Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==' '' >&3; timeout 20 cat <&3";
    let mut nobody = as_root("setpriv");
    nobody.args([
        "--reuid=65534",
        "--regid=65534",
        "--clear-groups",
        "bash",
        "-c",
        handshake,
        &server.port(),
    ]);
    assert_contains(&Running::start(&mut nobody).wait().stdout, "only the user who runs `vibium serve`");
    assert_eq!(sessions(&home).len(), 0);
}

#[test_on(bridge)]
fn a_port_in_use_is_explained(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let server = Server::start(&home);
    assert_contains(&home.fails(&["serve", "--port", &server.port()]), "choose another with --port");
}

#[test_on(bridge)]
fn a_browser_that_does_not_start_is_explained(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let broken = home.script("chrome", "echo 'no luck today' >&2; exit 1");
    let home = home.env("VIBIUM_ENGINE_PATH", &broken).env("VIBIUM_ENGINE", "chrome");
    let server = Server::start(&home);
    let refusal = server.connect().request("session.new", json!({"capabilities": {}}));
    assert_eq!((&refusal["id"], &refusal["error"]), (&json!(1), &json!("session not created")));
    assert_contains(refusal["message"].as_str().unwrap(), "no luck today");
}
