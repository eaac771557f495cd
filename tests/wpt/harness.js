// Stands in for the harness of web-platform-tests in a page. Each name or role that a test wants becomes a
// question, which names.js fetches with `nextQuestion` and puts to the product.

const cases = [];
const results = [];
let post;
let answer;
let lastAsked;

const ask = (what) => (element) =>
  new Promise((resolve) => {
    element.toggleAttribute("data-asked", true);
    answer = (text) => (element.toggleAttribute("data-asked", false), resolve(text));
    lastAsked = what;
    post({ what });
  });

function check(holds, got, wanted) {
  if (!holds) throw new Error(`${JSON.stringify(got)}, not ${JSON.stringify(wanted)}`);
}

async function runCases() {
  for (const { body, name } of cases) {
    const failure = await body({ add_cleanup() {} }).then(() => undefined, String);
    results.push({ name, what: lastAsked, failure });
  }
  post({ results });
}

Object.assign(globalThis, {
  setup() {},
  done() {},
  promise_test: (body, name) => cases.push({ body, name }),
  assert_equals: (got, wanted) => check(got === wanted, got, wanted),
  assert_not_equals: (got, other) => check(got !== other, got, "anything else"),
  assert_true: (got) => check(got === true, got, true),
  assert_false: (got, message) => check(got === false, message, false),
  test_driver: { get_computed_label: ask("label"), get_computed_role: ask("role") },
  /** Answers the last question, and gives the next, or the results. */
  nextQuestion: (text) =>
    new Promise((resolve) => {
      post = resolve;
      if (answer) answer(text);
      else runCases();
    }),
});
