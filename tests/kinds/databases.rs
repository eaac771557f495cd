//! A login that is kept in IndexedDB.

use crate::support::{Endpoint, Home, Site, assert_contains, each, test_on};

/// `store()` writes a database with every kind of value, and `describe()` tells what it holds.
const PAGE: &str = r#"<script>
const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
async function store(name = "auth", more = {}) {
  const request = indexedDB.open(name, 3);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("users", { keyPath: "id" }).createIndex("mail", "mail", { unique: true });
    request.result.createObjectStore("other");
  };
  const user = { id: "u", mail: "ann@", since: new Date(0), bytes: new Uint8Array([1, 2]), big: 5n, size: 5e6, ...more };
  user.self = user;
  const transaction = (await result(request)).transaction(["users", "other"], "readwrite");
  transaction.objectStore("users").put(user);
  for (let key = 0; key < 120; key++) transaction.objectStore("other").put(key, [key]);
  await new Promise((done) => (transaction.oncomplete = done));
  request.result.close();
}
async function describe() {
  const database = await result(indexedDB.open("auth"));
  const transaction = database.transaction(["users", "other"]);
  const [user, count] = await Promise.all(
    [transaction.objectStore("users").index("mail").get("ann@"), transaction.objectStore("other").count()].map(result));
  database.close();
  const rest = user.roles ? [...user.roles.get("a"), await user.photo.text(), user.key.algorithm.name] : [];
  return [database.version, user.since.getTime(), user.bytes, typeof user.big, user.self === user, count, ...rest].join();
}
const key = (extractable) => crypto.subtle.generateKey({ name: "AES-GCM", length: 128 }, extractable, ["encrypt"]);
</script>"#;

const STORE: &str = "await store('auth', {roles: new Map([['a', new Set(['admin'])]]), photo: new Blob(['face']), key: await key(true)})";

const WHOLE: &str = "3,0,1,2,bigint,true,120,admin,face,AES-GCM";

#[track_caller]
fn held(home: &Home, session: &str, site: &Site) -> String {
    home.of(session, &["go", &site.url("/")]);
    home.of(session, &["eval", "describe()"])
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn it_survives_the_crash_of_a_light_session(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page(PAGE));
    home.of("a", &["--light", "go", &site.url("/")]);
    home.of("a", &["eval", STORE]);
    home.of("a", &["go", &site.other_url("/")]);
    home.await_checkpoint("a", "AES-GCM");
    // The second time, the copy that was restored has to have been kept.
    home.crash(&["a"]);
    home.crash(&["a"]);
    assert_eq!(held(&home, "a", &site), WHOLE);
}

#[test]
fn a_logout_that_leaves_the_site_outlasts_a_restart() {
    let (home, site) = (Home::new(), Site::page(PAGE));
    home.of("a", &["--light", "go", &site.url("/")]);
    home.of("a", &["eval", STORE]);
    home.await_checkpoint("a", "AES-GCM");
    let elsewhere = site.other_url("/");
    home.of(
        "a",
        &[
            "eval",
            &format!("indexedDB.deleteDatabase('auth').onsuccess = () => (location = '{elsewhere}'), 0"),
        ],
    );
    home.of("a", &["wait", "url", &elsewhere]);
    home.ok(&["service", "restart"]);
    home.of("a", &["go", &site.url("/")]);
    assert_eq!(home.of("a", &["eval", "(await indexedDB.databases()).length"]), "0");
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn it_is_forked_and_goes_into_a_storage_file(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page(PAGE));
    home.of("base", &["go", &site.url("/")]);
    home.of("base", &["eval", STORE]);

    home.case("a fork has it, whether or not a tab shows the site", || {
        each(["shown", "left"], |fork| {
            home.of(fork, &["start", "--fork", "base", "--light"]);
            assert_eq!(held(&home, fork, &site), WHOLE);
            home.of("base", &["go", &site.other_url("/")]);
        });
        assert_eq!(home.of("base", &["pages"]).lines().count(), 1);
    });

    home.case("a storage file has it on request", || {
        assert!(!home.of("base", &["storage"]).contains("indexedDB"));
        home.of("base", &["storage", "--indexed-db", "-o", "state.json"]);
        home.of("filed", &["--light", "storage", "restore", "state.json"]);
        assert_eq!(held(&home, "filed", &site), WHOLE);
    });

    home.case("what cannot be copied is named", || {
        let more =
            "await store('sealed', {key: await key(false)}), await store('cache', {text: 'x'.repeat(3e6)})";
        home.of("base", &["eval", more]);
        let told = home.told("partial", &["start", "--fork", "base", "--light"]);
        for name in ["sealed", "cache"] {
            assert_contains(
                &told,
                &format!("the IndexedDB database \"{name}\" of {} is left out", site.other_url("")),
            );
        }
    });
}

#[test]
fn playwright_and_we_read_each_others_files() {
    let site = Site::page(PAGE);
    Home::new().assert_script_passes("kinds/playwright-state.js", &site);
}
