// Stands for a service from before `service upgrade`: it tells its pid, and knows no other command.
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

const advice = "`vibium service restart` starts the client's version and keeps the sessions";
const unknown = { error: { code: "version_mismatch", message: `the running service (v1) does not know it; ${advice}` } };

mkdirSync("run", { mode: 0o700 });
createServer(async (client) => {
  for await (const line of createInterface(client)) {
    const isStatus = JSON.parse(line).command === "service status";
    client.write(`${JSON.stringify(isStatus ? { outcome: { text: "", data: { pid: process.pid } } } : unknown)}\n`);
  }
}).listen("run/vibium.sock");
