//! An instance together with a site, for tests that show many small pages.

use std::sync::{Arc, Mutex};

use super::{Endpoint, Home, Request, Response, Site, assert_contains};

/// Every method of [`Home`] can be called on it too.
pub struct Browser {
    home: Home,
    pub site: Site,
    pages: Arc<Mutex<Vec<String>>>,
}

impl std::ops::Deref for Browser {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Browser {
    pub fn on(endpoint: Endpoint) -> Self {
        Self::with(endpoint, |_| None)
    }

    /// The site answers with `routes` where no served page has the path.
    pub fn with(
        endpoint: Endpoint,
        routes: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static,
    ) -> Self {
        let pages = Arc::<Mutex<Vec<String>>>::default();
        let served = pages.clone();
        let site = Site::with(move |request| match request.path.strip_prefix("/page/") {
            Some(index) => {
                Some(Response::html(served.lock().unwrap().get(index.parse::<usize>().ok()?)?.as_str()))
            }
            None => routes(request),
        });
        Self { home: Home::on(endpoint), site, pages }
    }

    /// Serves `html` and returns its path. Its scripts can push to the array `log`.
    pub fn serve(&self, html: &str) -> String {
        let mut pages = self.pages.lock().unwrap();
        pages.push(format!("<!doctype html><link rel=icon href=data:,><script>log = []</script>{html}"));
        format!("/page/{}", pages.len() - 1)
    }

    /// Goes to a path of the site.
    #[track_caller]
    pub fn open(&self, path: &str) {
        self.ok(&["go", &self.site.url(path)]);
    }

    /// Serves `html` and goes to it.
    #[track_caller]
    pub fn show(&self, html: &str) {
        self.open(&self.serve(html));
    }

    #[track_caller]
    pub fn eval(&self, script: &str) -> String {
        self.ok(&["eval", script])
    }

    /// Empties the page's `log`, and returns its items with commas between.
    #[track_caller]
    pub fn take_log(&self) -> String {
        self.eval("log.splice(0).join()")
    }

    /// Runs a command that must fail with `code`, and with `words` in its message.
    #[track_caller]
    pub fn fails_with(&self, args: &[&str], code: &str, words: &str) {
        let answer = self.json(args);
        assert_eq!(answer["code"], code, "vibium {args:?}: {answer}");
        assert_contains(answer["error"].as_str().unwrap(), words);
    }

    /// The notices of a command that must succeed, as `kind: message` lines.
    #[track_caller]
    pub fn notices(&self, args: &[&str]) -> String {
        let answer = self.json(args);
        assert_eq!(answer["ok"], true, "vibium {args:?}: {answer}");
        let line = |notice: &serde_json::Value| {
            format!("{}: {}\n", notice["kind"].as_str().unwrap(), notice["message"].as_str().unwrap())
        };
        answer["notices"].as_array().into_iter().flatten().map(line).collect()
    }

    /// Maps the page, and returns the ref of the one line that holds `text`.
    #[track_caller]
    pub fn find_ref(&self, text: &str) -> String {
        let map = self.ok(&["map"]);
        let lines: Vec<_> = map.lines().filter(|line| line.contains(text)).collect();
        assert_eq!(lines.len(), 1, "{text:?} in:\n{map}");
        lines[0].split(' ').next().unwrap().into()
    }
}
