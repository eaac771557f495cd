import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import * as webauthn from "@simplewebauthn/server";
import { eventually, listen, run, sessions } from "../support/scripts.js";

const PAGE = `<button id=register>Register</button><button id=signIn>Sign in</button><p id=result></p><script>
  const post = (path, body) => fetch(path, { method: "POST", body: JSON.stringify(body ?? {}) }).then((it) => it.json());
  const show = (work) => () => (result.innerText = "", work().then((text) => (result.innerText = text), (error) => (result.innerText = error.name)));
  register.onclick = show(async () => {
    const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(await post("/register/options"));
    return post("/register", await navigator.credentials.create({ publicKey }));
  });
  signIn.onclick = show(async () => {
    const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(await post("/sign-in/options"));
    return post("/sign-in", await navigator.credentials.get({ publicKey }));
  });
</script>`;

/** A relying party with one account. The library also refuses a counter that has not risen. */
async function relyingParty(t) {
  let expectedChallenge, credential;
  const issue = (options) => ((expectedChallenge = options.challenge), options);
  const expected = () => ({ expectedChallenge, expectedOrigin: origin, expectedRPID: "localhost" });
  const routes = {
    "/register/options": async () =>
      issue(await webauthn.generateRegistrationOptions({ rpName: "Test", rpID: "localhost", userName: "ann", authenticatorSelection: { residentKey: "required" } })),
    "/register": async (response) => {
      ({ credential } = (await webauthn.verifyRegistrationResponse({ response, ...expected() })).registrationInfo);
      return "registered";
    },
    "/sign-in/options": async () => issue(await webauthn.generateAuthenticationOptions({ rpID: "localhost" })),
    "/sign-in": async (response) => {
      const { verified, authenticationInfo } = await webauthn.verifyAuthenticationResponse({ response, credential, ...expected() });
      credential.counter = authenticationInfo.newCounter;
      return verified ? "signed in" : "refused";
    },
  };
  const server = createServer(async (request, response) => {
    if (!routes[request.url]) return response.setHeader("Content-Type", "text/html").end(PAGE);
    response.end(JSON.stringify(await routes[request.url](await json(request)).catch(String)));
  });
  const origin = `http://localhost:${await listen(t, server)}`;
  return { origin, counter: () => credential.counter };
}

async function press(button, ...flags) {
  await run("click", button, ...flags);
  await run("wait", "fn", "result.innerText", ...flags);
  return run("text", "#result", ...flags);
}

test("a passkey is registered, and signs in from another tab, after a crash and in a fork", async (t) => {
  const { origin, counter } = await relyingParty(t);
  await run("batch", "passkey enable", `go ${origin}`, `page new ${origin}`);
  assert.equal(await press("#register"), "registered");
  assert.match(await run("passkey", "list"), /^localhost "ann" \S+$/);
  for (const index of ["0", "1"]) {
    await run("page", "switch", index);
    assert.equal(await press("#signIn"), "signed in");
  }

  const host = readdirSync("state").find((name) => name.startsWith("host-"));
  await eventually(() => readFileSync(`state/${host}/sessions/default/checkpoint.json`, "utf8").includes(`"signCount":${counter()}`));
  const [{ pid }] = sessions();
  process.kill(pid, "SIGKILL");
  await eventually(() => sessions()[0].pid !== pid);
  assert.equal(await press("#signIn"), "signed in");

  await run("go", origin, "--session", "fork", "--fork", "default", "--light");
  assert.equal(await press("#signIn", "--session", "fork"), "signed in");
  await run("batch", "reset", "passkey enable", `go ${origin}`);
  assert.equal(await press("#signIn"), "NotAllowedError");
});
