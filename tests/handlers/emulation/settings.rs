//! The viewport, media, position, locale, permissions, network and init scripts.

use crate::support::{Endpoint, Home, Site, assert_contains, each, eventually, processes, test_on};

/// `seen` is what the page's first script saw.
const PAGE: &str = "<script>
    const media = query => matchMedia(query).matches;
    seen = [window.early, devicePixelRatio, media('(prefers-color-scheme: dark)'), media('(prefers-reduced-motion)'),
        media('print'), new Date().toString().slice(4, 33)].join();
    language = `${navigator.language} ${(1234.5).toLocaleString()}`;
    permission = async (name) => (await navigator.permissions.query({name})).state;
    position = () => new Promise(done => navigator.geolocation.getCurrentPosition(at => done(at.coords.latitude), done));
</script>";

/// Sets one of everything. Returns whether that includes the media, which Firefox lacks.
fn emulate_everything(home: &Home) -> bool {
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
    media
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn settings_hold_until_a_reset(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page(PAGE));
    let permission = "(await navigator.permissions.query({name: 'geolocation'})).state";
    let first_permission = home.ok(&["eval", &site.url("/"), permission]);
    let media = emulate_everything(&home);
    assert_eq!(home.ok(&["locale", "de-DE"]), "Locale set to de-DE");
    assert_eq!(
        home.ok(&["permission", "notifications", "granted"]),
        format!("Permission notifications set to granted for {}", site.url(""))
    );
    home.ok(&["permission", "notifications", "denied", "--origin", &site.other_url("/a/path")]);
    let check = |when: &str| {
        let seen = home.ok(&["eval", "`${seen} ${await position()}`"]);
        assert_eq!(
            seen,
            format!("2030,2,{media},{media},{media},Jun 01 2030 09:00:00 GMT+0900 -33.9"),
            "{when}"
        );
        assert_eq!(home.ok(&["eval", "language"]), "de-DE 1.234,5", "{when}");
        assert!(site.requests("/").last().unwrap().header("accept-language").starts_with("de"), "{when}");
        let state = if home.ok(&["url"]) == site.url("/") { "granted" } else { "denied" };
        assert_eq!(home.ok(&["eval", "permission('notifications')"]), state, "{when}");
        assert_eq!(home.ok(&["viewport"]), r#"{"width":375,"height":812,"devicePixelRatio":2}"#, "{when}");
    };

    home.case("a bad value is refused", || {
        let rows = [
            (&["viewport", "0", "5"][..], "invalid width or height 0"),
            (&["viewport", "500"], "both width and height"),
            (&["media"], "at least one"),
            (&["geolocation", "91", "0"], "latitude is from -90 to 90"),
            (&["locale", "de_DE"], "invalid locale"),
            (&["locale", "de", "--reset"], "either"),
            (&["permission", "flying", "granted"], "failed to set permission"),
            (&["permission", "camera", "granted", "--origin", "about:blank"], "invalid origin"),
            (&["init-script", "1 +"], "SyntaxError"),
            (&["clock", "set-timezone", "Mars/Olympus"], "imezone"),
        ];
        each(rows, |(command, words)| {
            assert_contains(&home.fails(command), words);
        });
    });

    home.case("they reach the next page", || {
        home.ok(&["go", &site.url("/")]);
        check("at first");
    });

    home.case("they reach a new tab", || {
        home.ok(&["page", "new", &site.other_url("/")]);
        check("in a new tab");
    });

    home.case("they reach a recovered browser", || {
        home.await_checkpoint("default", &site.other_url("/"));
        processes::signal(home.browser_pid("default"), processes::SIGKILL);
        check("after a crash");
    });

    home.case("a denial counts before the grant that comes with a position", || {
        home.ok(&["permission", "geolocation", "denied"]);
        let output = home.run(&["geolocation", "1", "2"]);
        assert_eq!(output.code, 0, "{output:?}");
        assert_contains(&output.stderr, "still set to denied");
        assert_eq!(home.ok(&["eval", "permission('geolocation')"]), "denied");
    });

    home.case("push is a permission too", || {
        home.ok(&["permission", "push", "denied"]);
        let state = "(await navigator.permissions.query({name: 'push', userVisibleOnly: true})).state";
        assert_eq!(home.ok(&["eval", state]), "denied");
    });

    home.case("the locale can be taken back", || {
        assert_eq!(home.ok(&["locale", "--reset"]), "Locale override removed");
        assert_contains(&home.ok(&["eval", &site.url("/"), "language"]), " 1,234.5");
        home.ok(&["locale", "de-DE"]);
    });

    home.case("offline cuts the network until it is turned off", || {
        assert_eq!(home.ok(&["offline"]), "Offline mode on");
        let reach = "[navigator.onLine, await fetch('/').then(() => 'fetched', () => 'failed')].join()";
        assert_eq!(home.ok(&["eval", reach]), "false,failed");
        home.ok(&["offline", "off"]);
        assert_eq!(home.ok(&["eval", reach]), "true,fetched");
    });

    home.case("a device comes as a whole, outlives a crash, and goes as a whole", || {
        assert_contains(&home.ok(&["device", "list"]), "pixel-8 412x915 (DPR: 2.625)");
        assert_contains(&home.fails(&["device", "toaster"]), "use iphone-se, ");
        if home.has_gap_in("touch emulation", &["device", "iphone-15"]) {
            return;
        }
        let seen = "[innerWidth, devicePixelRatio, navigator.maxTouchPoints, media('(pointer: coarse)'), navigator.userAgent.includes('iPhone')].join()";
        assert_eq!(home.ok(&["device", "iPhone 15"]), "Device set to iphone-15: 393x852 (DPR: 3.0)");
        assert_eq!(home.ok(&["eval", &site.url("/"), seen]), "393,3,5,true,true");
        assert_contains(site.requests("/").last().unwrap().header("user-agent"), "iPhone");
        home.ok(&["device", "iphone-se", "--landscape"]);
        eventually("the device is saved", || home.checkpoint("default").replace(' ', "").contains(r#""width":667"#));
        processes::signal(home.browser_pid("default"), processes::SIGKILL);
        assert_eq!(home.ok(&["eval", seen]), "667,2,5,true,true");
        assert_eq!(home.ok(&["device", "--reset"]), "Device emulation removed");
        assert!(home.ok(&["eval", &site.url("/"), seen]).ends_with(",1,0,false,false"));
        home.ok(&["device", "iphone-15"]);
    });

    home.case("reset undoes them all", || {
        home.ok(&["offline", "on"]);
        home.ok(&["reset"]);
        assert_eq!(home.ok(&["eval", "window.early"]), "null");
        let seen = home.ok(&["eval", &site.url("/"), "seen"]);
        assert!(seen.starts_with(",1,false,false,false,") && !seen.contains("Jun 01 2030"), "{seen}");
        assert_eq!(home.ok(&["eval", permission]), first_permission);
        assert_eq!(
            home.ok(&["eval", "navigator.maxTouchPoints + navigator.userAgent.includes('iPhone')"]),
            "0"
        );
        assert_contains(&home.ok(&["eval", "language"]), " 1,234.5");
        assert_eq!(home.ok(&["eval", "permission('notifications')"]), "prompt");
        assert_ne!(home.json(&["viewport"])["data"]["width"], 375);
    });
}
