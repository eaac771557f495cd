// Opens /trace.zip of a test's web server in Playwright's trace viewer, and prints what it shows.
// Usage: node view-trace.js ORIGIN STEP, where STEP is the step whose snapshot is wanted.

import { launchChromium } from "./chromium.js";

const [origin, step] = process.argv.slice(2);
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
  page.setDefaultTimeout(60_000);
  await page.goto(`${origin}/node_modules/playwright-core/lib/vite/traceViewer/index.html?trace=${origin}/trace.zip`);
  const actions = page.getByRole("tree").first();
  await actions.getByRole("treeitem").first().waitFor();
  for (const group of await actions.locator(".codicon-chevron-right").all()) await group.click();
  await actions.getByText(step).click();
  const seen = { actions: await actions.innerText() };

  await page.getByRole("tab", { name: "Before" }).click();
  const snapshot = page.frameLocator("iframe.snapshot-visible[name=snapshot]");
  const inner = await snapshot.frameLocator("iframe").locator("i").innerText();
  seen.snapshot = [
    await snapshot.locator("h1").evaluate((h1) => `${h1.textContent} ${globalThis.getComputedStyle(h1).color}`),
    await snapshot.locator("img").evaluate((image) => image.decode().then(() => `image ${image.naturalWidth}`)),
    await snapshot.locator("input").first().inputValue(),
    await snapshot.locator("b").innerText(),
    inner,
  ].join("\n");

  for (const name of ["Errors", "Console", "Network"]) {
    await page.getByRole("tab", { name }).click();
    seen[name.toLowerCase()] = await page.getByRole("tabpanel", { name }).innerText();
  }
  await page.locator(".film-strip-frame").first().waitFor();
  seen.pictures = await page.locator(".film-strip-frame").count();
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
}
