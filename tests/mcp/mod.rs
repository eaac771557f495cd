//! An agent's view: the MCP server through the official SDK's client, and the skill.

use crate::support::{Endpoint, Home, Site, assert_contains, test_on};

#[test_on(bridge, chromedriver)]
fn the_protocol_and_the_list_of_tools(endpoint: Endpoint) {
    Home::on(endpoint).assert_script_passes("mcp/protocol.js", &Site::new());
}

#[test_on(bridge, chromedriver)]
fn every_tool_works(endpoint: Endpoint) {
    Home::on(endpoint).assert_script_passes("mcp/tools.js", &Site::new());
}

#[test_on(bridge, extended(chromedriver))]
fn results_are_bounded_and_save_turns(endpoint: Endpoint) {
    Home::on(endpoint).assert_script_passes("mcp/results.js", &Site::new());
}

#[test_on(bridge, extended(chromedriver))]
fn sessions_are_private_unless_named(endpoint: Endpoint) {
    Home::on(endpoint).assert_script_passes("mcp/sessions.js", &Site::new());
}

#[test]
fn a_server_without_the_logins_variables_reaches_the_same_service() {
    let home =
        Home::new().env("VIBIUM_HOME", "").env("VIBIUM_HEALTH_LISTEN", "off").env("VIBIUM_POOL_SPARE", "0");
    let runtime = home.dir().display().to_string();
    home.env("XDG_RUNTIME_DIR", &runtime).assert_script_passes("mcp/bare-environment.js", &Site::new());
}

#[test_on(bridge, chromedriver)]
fn the_skill_is_installed_and_teaches_real_commands(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let (skill, file) =
        (home.ok(&["add-skill", "--stdout"]), home.path(".claude/skills/vibe-check/SKILL.md"));
    assert!(skill.starts_with("---\nname: vibe-check\n") && !file.exists());
    assert_contains(&home.ok(&["add-skill"]), &format!("Files:\n  {}", file.display()));
    assert_eq!(std::fs::read_to_string(file).unwrap().trim_end(), skill);
    // With no browser to be found, a well-formed command gets as far as saying so.
    let home = home.env("VIBIUM_ENGINE_PATH", "/nonexistent/browser");
    for line in skill.lines().filter_map(|line| line.strip_prefix("vibium ")) {
        let words = shlex::split(line).unwrap();
        let answer = home.json(&words.iter().map(String::as_str).collect::<Vec<_>>());
        assert!(answer["ok"] == true || answer["code"] == "browser_not_found", "{line}: {answer}");
    }
}
