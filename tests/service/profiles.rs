//! A profile that has gone bad.

use crate::support::{Home, assert_contains, login};

#[test]
fn a_profile_on_which_no_browser_lives_is_given_up_and_the_login_kept() {
    let (home, site) = (Home::new(), login::site());
    // On a profile that is marked, Chrome's pipe ends as the cookies are about to be restored.
    let browser = home.script(
        "browser",
        r#"for flag; do case $flag in --user-data-dir=*) profile=${flag#*=};; esac; done
        [ -e "$profile/marked" ] || exec chromium "$@"
        sed -uz /Storage.clearCookies/Q <&3 4>&- | chromium "$@" 3<&0"#,
    );
    let home = home.env("VIBIUM_ENGINE_PATH", &browser);
    login::log_in(&home, &site, "default");
    home.ok(&["service", "stop"]);
    std::fs::write(home.state("sessions/default/profile/marked"), "").unwrap();
    assert_contains(&home.run(&["url"]).stderr, "could not start on its profile and got a new one");
    home.ok(&["go", &site.url("/home")]);
    assert_eq!(login::whoami(&home, "default"), "default");
}
