// Load on every core.

import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";

/** The loops are threads of this process, so they cannot outlive it. */
export function keepCoresBusy() {
  for (let core = 0; core < availableParallelism(); core++) {
    new Worker("for (;;);", { eval: true }).unref();
  }
}
