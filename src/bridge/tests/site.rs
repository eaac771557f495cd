//! A web server whose URLs say what it is to answer.

use std::collections::HashMap;
use std::convert::Infallible;

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use url::Url;

#[derive(Clone)]
pub struct Site {
    port: u16,
}

impl Site {
    pub async fn serve() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let server = hyper::server::conn::http1::Builder::new();
                tokio::spawn(async move {
                    server.serve_connection(TokioIo::new(stream), service_fn(answer)).await
                });
            }
        });
        Self { port }
    }

    pub fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// `body` and `status` make the response, and any other field is a header of it.
    pub fn url(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let url = Url::parse_with_params(&format!("{}{path}", self.origin()), fields).unwrap();
        url.as_str().trim_end_matches('?').into()
    }

    pub fn page(&self, html: &str) -> String {
        self.url("/", &[("body", html)])
    }

    /// A page of another site, which Chrome puts in another process.
    pub fn foreign_page(&self, html: &str) -> String {
        self.page(html).replacen("127.0.0.1", "localhost", 1)
    }
}

async fn answer(request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
    let (head, sent) = request.into_parts();
    let query = url::form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes());
    let mut fields: HashMap<String, String> = query.into_owned().collect();
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or("-");
    let mut status = fields.remove("status").map_or(200, |status| status.parse().unwrap());
    let body = match head.uri.path() {
        "/never" => std::future::pending().await,
        "/script" => fields.remove("body").unwrap_or_default(),
        "/language" => header("accept-language").into(),
        "/echo" => {
            let sent = sent.collect().await.unwrap().to_bytes();
            format!(
                "{} {} {} {}",
                head.method,
                header("x-test"),
                header("cookie"),
                String::from_utf8_lossy(&sent)
            )
        }
        "/private" if header("authorization") == "-" => {
            status = 401;
            fields.insert("www-authenticate".into(), "Basic realm=\"staff\"".into());
            "who are you".into()
        }
        "/private" => header("authorization").into(),
        _ => {
            format!("<!doctype html><link rel=icon href=data:,>{}", fields.remove("body").unwrap_or_default())
        }
    };
    fields.entry("content-type".into()).or_insert("text/html; charset=utf-8".into());
    let response =
        fields.iter().fold(Response::builder().status(status), |it, (name, value)| it.header(name, value));
    Ok(response.body(body.into()).unwrap())
}
