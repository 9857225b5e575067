// The little of Node that programs expect, and `program`, through which the app runs one.

const EXIT = Symbol("exit");
const AsyncFunction = (async () => {}).constructor;
const timers = new Map();
const printout = { pending: "", writes: 0 };
const state = { lines: [], linesAbove: 0, failure: null, ended: false, waiting: false, clock: 0, timerCount: 0 };

// A call to the app is slow, so a program that prints a great deal sends it in batches.
function write(text) {
  if (state.ended) return;
  printout.pending += text;
  if (++printout.writes <= 500 || printout.pending.length >= 500) flush();
}

function flush() {
  __write(printout.pending.toWellFormed());
  printout.pending = "";
}

function end(failure) {
  if (!state.ended) Object.assign(state, { failure, ended: true });
}

function fail(error) {
  // QuickJS throws null when it has no memory left for an error.
  if (error === null) return end("InternalError: out of memory");
  if (!(error instanceof Error)) return end(`Uncaught ${inspect(error)}`.slice(0, 300).toWellFormed());
  const line = /<input>:(\d+)/.exec(error.stack)?.[1] - state.linesAbove;
  const code = state.lines[line - 1]?.trim().slice(0, 100);
  end((String(error).slice(0, 300) + (code === undefined ? "" : ` (line ${line}: ${code})`)).toWellFormed());
}

function parses(Kind, source) {
  try {
    return Boolean(new Kind(source));
  } catch {
    return false;
  }
}

// eval gives the last value, so a failure of a closing `main()` is seen. Only a function can await or return.
function evaluate(source) {
  try {
    if (parses(Function, source) || !parses(AsyncFunction, source)) return (0, eval)(source);
  } catch (error) {
    if (!(error instanceof SyntaxError && error.message.includes("return not in a function"))) throw error;
  }
  state.linesAbove = 2;
  state.waiting = true;
  return new AsyncFunction(source)().finally(() => (state.waiting = false));
}

function attempt(action) {
  try {
    Promise.resolve(action()).catch(fail);
  } catch (error) {
    fail(error);
  }
}

// Timers fire in order, without the wait.
function schedule(repeats, action, delay, ...values) {
  const wait = Math.max(1, Number(delay) || 0);
  timers.set(++state.timerCount, { due: state.clock + wait, wait, repeats, action: () => action(...values) });
  return state.timerCount;
}

const program = {
  start(source) {
    state.lines = source.split("\n");
    attempt(() => evaluate(source));
  },
  fireTimer() {
    if (state.ended || !timers.size) return false;
    const [id, timer] = [...timers].reduce((first, next) => (next[1].due < first[1].due ? next : first));
    state.clock = timer.due;
    timer.due += timer.wait;
    if (!timer.repeats) timers.delete(id);
    attempt(timer.action);
    return true;
  },
  finish() {
    flush();
    if (state.waiting) end("Error: The program awaits a promise that never settles");
    return state.failure;
  },
};

const log = (...values) => write(`${format(values)}\n`);
const module = { exports: {} };
const require = (name) => {
  throw new Error(`Cannot find module '${name}'. Only the language itself and console are here`);
};
Object.assign(globalThis, {
  console: {
    ...Object.fromEntries(["log", "error", "warn", "info", "debug", "table"].map((name) => [name, log])),
    assert: (holds, ...values) => holds || log("Assertion failed", ...values),
  },
  process: {
    env: {},
    argv: [],
    stdout: { write },
    stderr: { write },
    exit(code) {
      end(code ? `The program exited with code ${code}.` : null);
      throw EXIT;
    },
  },
  module,
  require: Object.assign(require, { main: module }),
  queueMicrotask: (action) => attempt(() => Promise.resolve().then(action)),
  setTimeout: schedule.bind(null, false),
  setInterval: schedule.bind(null, true),
  clearTimeout: (id) => void timers.delete(id),
  clearInterval: (id) => void timers.delete(id),
});
