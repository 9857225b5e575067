// The one script that runs in a page's own world, since only there can its timers be seen. It tells settle.js
// which were set and which run. A page that tampers with it can only change how its own changes are waited for.
(() => {
  let isWatched = false;
  const [dispatch, Report, { apply }] = [dispatchEvent.bind(window), CustomEvent, Reflect];
  const tell = (report) => isWatched && dispatch(new Report("timerreport", { detail: report }));
  addEventListener("timerwatch", (event) => (isWatched = event.detail));

  // Chromium cannot end a script that spends its time waiting on alerts, so an endless row of them is ended here.
  const later = setTimeout.bind(window);
  let alerts = 0;
  window.alert = new Proxy(alert, {
    apply(original, self, given) {
      if (++alerts === 1) later(() => (alerts = 0));
      if (alerts > 20) throw new Error("Too many alerts");
      return apply(original, self, given);
    },
  });

  // A timer that will open, send or download something is worth a longer wait than one that hides a message.
  const LEAVES = /\b(open|submit|click)\(|\blocation(\.href)?\s*=[^=]|\blocation\.(assign|replace|reload)\(/;
  const [{ toString }, { exec }] = [Function.prototype, RegExp.prototype];
  const leaves = (callback) => apply(exec, LEAVES, [apply(toString, callback, [])]);
  const natureOf = (set, callback) => (set === "setInterval" ? "repeats" : set === "setTimeout" && leaves(callback) ? "leaves" : "");

  for (const [kind, set, clear] of [
    ["timer", "setTimeout", "clearTimeout"],
    ["timer", "setInterval", "clearInterval"],
    ["frame", "requestAnimationFrame", "cancelAnimationFrame"],
  ]) {
    window[set] = new Proxy(window[set], {
      apply(original, self, [callback, ...rest]) {
        if (typeof callback !== "function") return apply(original, self, [callback, ...rest]);
        function reporting(...given) {
          tell(`run ${kind}${id}`);
          try {
            return apply(callback, this, given);
          } finally {
            tell(`ran ${kind}${id}`);
          }
        }
        const id = apply(original, self, [reporting, ...rest]);
        if (isWatched) tell(`set ${kind}${id} ${typeof rest[0] === "number" ? rest[0] : 0} ${natureOf(set, callback)}`);
        return id;
      },
    });
    window[clear] = new Proxy(window[clear], {
      apply(original, self, given) {
        if (typeof given[0] === "number") tell(`clear ${kind}${given[0]}`);
        return apply(original, self, given);
      },
    });
  }
})();
