//! Commands that need no session.

use super::define::*;

commands! {
    enum Local {
        /// Stop the service; its sessions sleep until their next command
        ServiceStop {} = spec("service stop", Group::Sessions, Effect::Changes, "service stop");

        /// Stop the service and start it again; sessions come back on first use
        ServiceRestart {} = spec("service restart", Group::Sessions, Effect::Changes, "service restart");

        /// Move the running service to the installed version, while its browsers go on running
        ServiceUpgrade {
            /// The vibiumd to move to [default: the one beside this client]
            program: Option<String> = flag(),
        } = spec("service upgrade", Group::Sessions, Effect::Changes, "service upgrade");

        /// Put the service under this user's systemd or launchd
        ServiceInstall {} = spec("service install", Group::Sessions, Effect::Changes, "service install");

        /// Undo `service install`
        ServiceUninstall {} = spec("service uninstall", Group::Sessions, Effect::Changes, "service uninstall");

        /// Show the service's log
        ServiceLogs {
            /// How many of the last lines
            lines: usize = flag().short('n').default("100"),
            /// Go on printing as the log grows
            follow: bool = flag().short('f'),
        } = spec("service logs", Group::Sessions, Effect::Reads, "service logs -n 20");

        /// Offer WebDriver BiDi on a loopback WebSocket, with a browser for each connection
        Serve {
            /// The port to listen on; 0 takes a free one
            port: u16 = flag().short('p').default("9515"),
        } = spec("serve", Group::Tools, Effect::Changes, "serve --port 8080 --headless");

        /// Write a script that does again what a recording holds
        Codegen {
            /// The recording's ZIP
            input: String = flag().short('i'),
            /// The script's language [default: by the output's extension, or javascript]
            language: Option<String> = flag().short('l').choices(&["javascript", "python", "sh"]),
            /// Write it to this file instead of printing it
            output: Option<String> = flag().short('o').cli_only(),
        } = spec("codegen", Group::Debug, Effect::Saves, "codegen -i login.zip -l python -o login.py")
            .tool("browser_codegen");

        /// Watch the sessions in a web page on loopback, and take one over
        Watch {
            /// The session to open first
            name: Option<String> = positional(),
            /// Only print the page's address
            no_open: bool = flag(),
            /// The port to listen on; 0 takes a free one
            port: u16 = flag().short('p').default("0"),
        } = spec("watch", Group::People, Effect::Reads, "watch --no-open").quiet();

        /// Check the browser, driver, sandbox, socket, units and leftovers
        Doctor {
            /// Remove the processes and files that this program left behind
            fix: bool = flag(),
        } = spec("doctor", Group::Tools, Effect::Changes, "doctor --fix");

        /// Download Chrome for Testing, unless a browser is already there
        Install {
            /// Get the chromedriver of the same version too
            chromedriver: bool = flag(),
            /// Get the current version even if another browser is there
            force: bool = flag(),
        } = spec("install", Group::Tools, Effect::Changes, "install --chromedriver");

        /// Check that the settings are valid and a browser is installed, without launching it
        Ready {} = spec("ready", Group::Tools, Effect::Reads, "ready");

        /// Check the same for one engine
        ReadyBrowser {
            /// The engine [default: the one that a session would use]
            name: Option<String> = positional().choices(&["chrome", "firefox"]),
        } = spec("ready browser", Group::Tools, Effect::Reads, "ready browser firefox");

        /// Install a browser, unless one is there, and the skill
        Setup {
            /// Only this one
            part: Option<String> = positional().choices(&["browser", "skills"]),
        } = spec("setup", Group::Tools, Effect::Changes, "setup skills");

        /// Exit 0 if there is a browser to launch, else 1
        IsInstalled {} = spec("is-installed", Group::Tools, Effect::Reads, "is-installed").quiet();

        /// Show where the cache, the browser and its driver are
        Paths {} = spec("paths", Group::Tools, Effect::Reads, "paths");

        /// Show every setting, with its value and where that comes from
        Config {} = spec("config", Group::Tools, Effect::Reads, "config");

        /// Store a secret for `fill --secret`; the value comes from standard input, or a hidden prompt
        SecretSet {
            /// Its name: letters, digits, '-', '_' and '.'
            name: String = positional(),
            /// An origin into whose pages it may be entered; may be repeated
            origin: Vec<String> = flag(),
            /// It is a seed or an otpauth URI, and only its codes are ever entered
            totp: bool = flag(),
        } = spec("secret set", Group::State, Effect::Changes, "secret set github --origin https://github.com");

        /// List the secrets' names and origins
        SecretList {} = spec("secret list", Group::State, Effect::Reads, "secret list").tool("browser_list_secrets");

        /// Delete a secret
        SecretRemove {
            /// Its name
            name: String = positional(),
        } = spec("secret remove", Group::State, Effect::Changes, "secret remove github");

        /// Print a completion script for a shell
        Completion {
            /// The shell
            shell: String = positional().choices(&["bash", "zsh", "fish", "powershell"]),
        } = spec("completion", Group::Tools, Effect::Reads, "completion bash");

        /// Serve the commands as MCP tools, on standard input and output
        Mcp {} = spec("mcp", Group::Tools, Effect::Changes, "mcp --headless --tools core")
            .with(McpOptions::PARAMS).quiet();

        /// Speak the protocol of Vibium's client libraries, on standard input and output
        Pipe {} = spec("pipe", Group::Tools, Effect::Changes, "pipe --headless")
            .with(PipeOptions::PARAMS).quiet();

        /// Get the next part of a result that was cut
        More {
            /// From the cut result's last line
            cursor: String = tool_only(),
        } = spec("more", Group::Tools, Effect::Reads, "").tool_only("browser_more");

        /// Install a skill that teaches a coding agent this command line
        AddSkill {
            /// Which skill; there is one
            name: Option<String> = positional().choices(&["browser"]),
            /// Print it instead
            stdout: bool = flag(),
        } = spec("add-skill", Group::Tools, Effect::Changes, "add-skill --stdout");

        /// Show the version
        Version {} = spec("version", Group::Tools, Effect::Reads, "version");
    }
}

options! {
    struct PipeOptions {
        /// A flag for Chrome, added to VIBIUM_CHROME_ARGS; may be repeated
        browser_arg: Option<Vec<String>> = flag().dashes(),
        /// A JSON object of capabilities to ask the remote browser for
        connect_caps: Option<String> = flag(),
        /// Start no browser, and refuse the commands that need one
        no_browser: bool = flag(),
    }
}

options! {
    struct McpOptions {
        /// Which tools to list; core is enough for ordinary browsing, and all adds those that fake the network
        tools: String = flag().default("standard").choices(&["core", "standard", "all"]),
        /// Where named screenshots go; "" forbids saving them [default: ~/Pictures/Vibium]
        screenshot_dir: Option<String> = flag(),
        /// The most bytes in one result; 0 for no limit
        max_text: usize = flag().default("40000"),
    }
}
