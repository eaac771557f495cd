//! The viewport, the window, media, position, network, init scripts and the clock.

use crate::support::{Endpoint, Home, Site, assert_contains, eventually, processes, test_on};

/// `seen` is what the page's first script saw.
const PAGE: &str = "<script>
    const media = query => matchMedia(query).matches;
    seen = [window.early, devicePixelRatio, media('(prefers-color-scheme: dark)'), media('(prefers-reduced-motion)'),
        media('print'), new Date().toString().slice(4, 33)].join();
    position = () => new Promise(done => navigator.geolocation.getCurrentPosition(at => done(at.coords.latitude), done));
</script>";

#[test_on(bridge, chromedriver, firefox)]
fn settings_reach_later_tabs_and_a_recovered_browser_until_a_reset(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page(PAGE));
    let permission = "(await navigator.permissions.query({name: 'geolocation'})).state";
    let first_permission = home.ok(&["eval", &site.url("/"), permission]);
    assert_eq!(home.ok(&["viewport", "400", "400", "--dpr", "2"]), "Viewport set to 400x400 (DPR: 2.0)");
    home.ok(&["viewport", "375", "812"]);
    let dark_print = ["media", "--color-scheme", "dark", "--media", "print"];
    let media = !home.has_gap_in("media emulation", &dark_print);
    if media {
        assert_eq!(home.ok(&dark_print), "Media emulation applied: [media colorScheme]");
        home.ok(&["media", "--reduced-motion", "reduce"]);
    }
    assert_eq!(home.ok(&["geolocation", "-33.9", "151.2"]), "Geolocation set to (-33.900000, 151.200000)");
    home.ok(&["init-script", "window.early = new Date().getFullYear() // a comment"]);
    home.ok(&["clock", "set-timezone", "Asia/Tokyo"]);
    home.ok(&["clock", "pause-at", "2030-06-01T00:00:00Z"]);
    for (refused, words) in [
        (&["viewport", "0", "5"][..], "invalid width or height 0"),
        (&["viewport", "500"], "both width and height"),
        (&["media"], "at least one"),
        (&["geolocation", "91", "0"], "latitude is from -90 to 90"),
        (&["init-script", "1 +"], "SyntaxError"),
        (&["clock", "set-timezone", "Mars/Olympus"], "imezone"),
    ] {
        assert_contains(&home.fails(refused), words);
    }
    let check = |when: &str| {
        let seen = home.ok(&["eval", "`${seen} ${await position()}`"]);
        assert_eq!(
            seen,
            format!("2030,2,{media},{media},{media},Jun 01 2030 09:00:00 GMT+0900 -33.9"),
            "{when}"
        );
        assert_eq!(home.ok(&["viewport"]), r#"{"width":375,"height":812,"devicePixelRatio":2}"#, "{when}");
    };
    home.ok(&["go", &site.url("/")]);
    check("at first");
    home.ok(&["page", "new", &site.other_url("/")]);
    check("in a new tab");
    home.await_checkpoint("default", &site.other_url("/"));
    processes::signal(home.browser_pid("default"), processes::SIGKILL);
    check("after a crash");

    assert_eq!(home.ok(&["offline"]), "Offline mode on");
    let reach = "[navigator.onLine, await fetch('/').then(() => 'fetched', () => 'failed')].join()";
    assert_eq!(home.ok(&["eval", reach]), "false,failed");
    home.ok(&["offline", "off"]);
    assert_eq!(home.ok(&["eval", reach]), "true,fetched");

    home.ok(&["offline", "on"]);
    home.ok(&["reset"]);
    assert_eq!(home.ok(&["eval", "window.early"]), "null");
    let seen = home.ok(&["eval", &site.url("/"), "seen"]);
    assert!(seen.starts_with(",1,false,false,false,") && !seen.contains("Jun 01 2030"), "{seen}");
    assert_eq!(home.ok(&["eval", permission]), first_permission);
    assert_ne!(home.json(&["viewport"])["data"]["width"], 375);
}

#[test_on(bridge, chromedriver, firefox)]
fn the_window_is_moved_and_put_back(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let first_viewport = home.ok(&["viewport"]);
    let first = home.ok(&["window"]);
    assert_eq!(home.ok(&["window", "--state", "maximized"]), "Window state set to maximized");
    assert_eq!(home.ok(&["window", "900", "700", "5", "6"]), "Window set to 900x700 at (5, 6)");
    assert_eq!(home.ok(&["window"]), r#"{"state":"normal","x":5,"y":6,"width":900,"height":700}"#);
    assert_contains(&home.fails(&["window", "900"]), "both width and height");
    home.ok(&["reset"]);
    assert_eq!(home.ok(&["window"]), first);
    assert_eq!(home.ok(&["viewport"]), first_viewport);
}

#[test_on(bridge, chromedriver, firefox)]
fn the_clock_moves_timers_as_told(endpoint: Endpoint) {
    let page = "<script>
        fired = [];
        start = Date.now();
        const note = name => fired.push(name + (Date.now() - start));
        setInterval(note, 1000, 'i');
        clearTimeout(setTimeout(note, 10, 'never'));
        setTimeout(async () => { await 0; await 0; setTimeout(note, 100, 't') }, 1500);
    </script>";
    let (home, site) = (Home::on(endpoint), Site::page(page));
    let fired = || home.ok(&["eval", "fired.splice(0).join()"]);
    let now = || home.ok(&["eval", "Date.now()"]);
    assert_eq!(home.ok(&["clock", "install", "--time", "0"]), "Clock installed");
    assert_eq!(now(), "0");
    assert_eq!(home.ok(&["clock", "pause-at", "5000000"]), "Paused at 5000000");
    home.ok(&["go", &site.url("/")]);
    assert_eq!(home.ok(&["clock", "run-for", "2500"]), "Ran for 2500 ms");
    assert_eq!(fired(), "i1000,t1600,i2000");
    assert_eq!(home.ok(&["clock", "fast-forward", "1m"]), "Fast-forwarded 60000 ms");
    assert_eq!(fired(), "i62500");
    home.ok(&["reload"]);
    assert_eq!(now(), "5062500");
    let dates = "class Sub extends Date {}; [new Sub() instanceof Date, +new Sub(), +new Date(7), new Intl.DateTimeFormat('en', {year: 'numeric'}).format()].join()";
    assert_eq!(home.ok(&["eval", dates]), "true,5062500,7,1970");

    home.ok(&["clock", "set-system-time", "9000000"]);
    assert_eq!((now(), fired()), ("9000000".into(), String::new()));
    home.ok(&["clock", "set-fixed-time", "1234"]);
    home.ok(&["clock", "resume"]);
    eventually("timers run while the date stands", || !fired().is_empty());
    assert_eq!(now(), "1234");
}
