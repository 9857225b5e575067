// The page's own search box, which is the only field that exploring types into.

const SEARCH_WORDS =
  /search|\bsuch(e|en|begriff)|suche\b|recherch|busca|búsqueda|\bcerca|ricerca|pesquis|zoek|szukaj|sök|søk|søg|поиск|搜索|搜尋|検索|검색/i;
const SEARCH_NAMES = /^(q|s|query|keywords?|term|wd)$/i;
const TEXT_FIELD = "input:is(:not([type]), [type=text], [type=search]), textarea";

function isSearchBox(field) {
  if (!matches(field, TEXT_FIELD) || field.disabled || field.readOnly || matches(field, SECRET)) return false;
  const others = [...(field.form ? fieldsOf(field.form) : [])].filter((other) => other !== field);
  const isPersonal = (other) => /^(password|email|tel|file|textarea)$/.test(other.type) && isVisible(other);
  const isMarked = field.type === "search" || field.role === "searchbox" || field.closest("search, [role=search]");
  if (others.some(isPersonal)) return false;
  if (isMarked) return true;
  const isGet = (field.form && attributeOf(field.form, "method"))?.toLowerCase() !== "post";
  if (field.localName === "textarea") return isGet && field.name === "q";
  const words = [field.name, field.id, field.placeholder, field.ariaLabel, field.title, field.labels[0]?.textContent];
  if (isGet) words.push(field.form && attributeOf(field.form, "action"));
  return SEARCH_WORDS.test(words.join(" ").replace(/research/gi, "")) || (isGet && SEARCH_NAMES.test(field.name));
}

api.chooseSearchBox = () => {
  const boxes = queryDeep(document, TEXT_FIELD).filter((field) => isSearchBox(field) && isVisible(field));
  const box = boxes.find((field) => overlap(boxOf(field), viewport())) ?? boxes[0];
  if (box) choose(box);
  return Boolean(box);
};

// A click may move the focus, as when a box opens a dialog with the real one.
api.isSearchFocused = () => {
  let focused = document.activeElement;
  for (let inner; (inner = focused && innerRootOf(focused)?.activeElement);) focused = inner;
  return Boolean(focused) && isSearchBox(focused);
};
