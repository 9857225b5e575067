// Values as text, roughly as Node prints them, but always whole and on one line.

const DEEPEST = 6;

function inspect(value, parents = []) {
  if (typeof value === "string") return `'${JSON.stringify(value).slice(1, -1).replaceAll('\\"', '"')}'`;
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return value.name ? `[Function: ${value.name}]` : "[Function (anonymous)]";
  if (Object.is(value, -0)) return "-0";
  if (value === null || typeof value !== "object") return String(value);
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (value instanceof Error || value instanceof RegExp) return String(value);
  if (parents.includes(value)) return "[Circular]";
  if (parents.length > DEEPEST) return Array.isArray(value) ? "[Array]" : "[Object]";
  const within = [...parents, value];
  return inspectContainer(value, (part) => inspect(part, within));
}

function inspectContainer(value, show) {
  const list = (open, parts, close) => (parts.length ? `${open} ${parts.join(", ")} ${close}` : open + close);
  const kind = value.constructor?.name ?? "Object";
  if (Array.isArray(value)) return list("[", Array.from(value, show), "]");
  if (ArrayBuffer.isView(value)) return list(`${kind}(${value.length}) [`, Array.from(value, show), "]");
  if (value instanceof Set) return list(`Set(${value.size}) {`, Array.from(value, show), "}");
  if (value instanceof Map) {
    return list(`Map(${value.size}) {`, Array.from(value, (pair) => pair.map(show).join(" => ")), "}");
  }
  const name = (key) => (/^[A-Za-z_$][\w$]*$/.test(key) ? key : show(key));
  const fields = Object.entries(value).map(([key, field]) => `${name(key)}: ${show(field)}`);
  return list(kind === "Object" ? "{" : `${kind} {`, fields, "}");
}

function format(values) {
  const plain = (value) => (typeof value === "string" ? value : inspect(value));
  const [first, ...rest] = values;
  if (typeof first !== "string" || !rest.length) return values.map(plain).join(" ");
  const number = (convert) => (value) => inspect(typeof value === "bigint" ? value : convert(value));
  const fillers = { s: plain, d: number(Number), i: number(parseInt), f: number(parseFloat), j: JSON.stringify };
  const filled = first.replace(/%([sdifjoO%])/g, (whole, letter) => {
    if (letter === "%") return "%";
    return rest.length ? (fillers[letter] ?? inspect)(rest.shift()) : whole;
  });
  return [filled, ...rest.map(plain)].join(" ");
}
