// Finding the button that declines in a cookie banner.

const ABOUT_COOKIES = /cookie|consent|gdpr|dsgvo|rgpd|einwillig|traceurs|ciastecz|kakor|eväste|куки|クッキー|쿠키/i;
const NAMED_BANNER = "[id*=cookie i], [class*=cookie i], [id*=consent i], [class*=consent i], [aria-label*=cookie i]";
const BUTTONS = "button, a, [role=button], input:is([type=button], [type=submit]), [onclick]";

const anyOf = (...parts) => new RegExp(parts.join("|"), "i");
const REFUSES = anyOf(
  "\\b(reject|decline|deny|refuse|disagree|disallow)\\b|\\b(do not|don['’]t) (accept|agree|consent|allow)",
  "without (accepting|agreeing)|^no,? thanks?|ablehnen|verweigern|nicht (zustimmen|akzeptieren|einverstanden)",
  "ohne (zustimmung|einwilligung|zu akzeptieren)|refuser|rejeter|sans accepter|rechaz|denegar|sin aceptar|no acepto",
  "rifiut|senza accettare|non accetto|rejeitar|recusar|sem aceitar|não aceito|weiger|afwijzen|odrzu|nie zgadzam",
  "avvisa|avböj|\\bneka\\b|\\bafvis|\\bavvis|avslå|hylkää|odmítn|reddet|отклон|отказ|拒绝|拒絕|拒否|同意しない|거부",
);
const ONLY = /\b(only|just|nur|uniquement|seulement|s[oó]lo|apenas|somente|alleen|tylko|endast|kun|vain)\b|только|仅|のみ/i;
const NECESSARY =
  /necess|essential|required|notwendig|erforderlich|essen[zt]iell|nécessaire|essentiel|necesari|esencial|essenzial|essencia|noodzakelijk|niezbędn|nödvändig|nødvendig|välttämät|необходим|必要|必須/i;
const COSTS_MONEY = /subscri|\bpay\b|abonn|\babo\b|suscri|pagar|abbona|[€$£]/i;

// 2 for a plain refusal, 1 for "necessary only", and 0 for anything else.
function declines(label) {
  if (label.length > 60 || COSTS_MONEY.test(label)) return 0;
  return REFUSES.test(label) ? 2 : Number(ONLY.test(label) && NECESSARY.test(label));
}

// A link to another page explains how to decline; it does not do it.
const leadsAway = (button) => webAddress(button) && button.pathname !== location.pathname && button.role !== "button";

function declineButton(banners) {
  const buttons = banners.flatMap((banner) => queryDeep(banner, BUTTONS).slice(0, 200));
  const usable = buttons.filter((button) => isVisible(button) && !leadsAway(button));
  return [2, 1].map((rank) => usable.find((button) => declines(nameOf(button)) === rank)).find(Boolean);
}

function deepText(element) {
  const hosts = [element, ...element.querySelectorAll("*")].filter((host) => host.shadowRoot);
  return element.innerText + hosts.flatMap((host) => [...host.shadowRoot.children].map(deepText)).join(" ");
}

api.chooseDecline = () => {
  const named = nearTheRoot().filter((element) => element !== document.body && matches(element, NAMED_BANNER));
  const isSmall = (element) => element.getElementsByTagName("*").length < 3000;
  const floating = overlays().filter(isSmall);
  const inFlow = named.filter(
    (element) => isSmall(element) && isVisible(element) && element.querySelector("button, iframe"),
  );
  const banners = [...floating, ...inFlow].filter((element) => ABOUT_COOKIES.test(deepText(element)));
  const button = declineButton(banners);
  if (button) choose(button);
  const holdsFrame = (element) => [element, ...queryDeep(element, "iframe")].some((one) => isFrame(one) && isVisible(one));
  return {
    label: button ? nameOf(button) : null,
    hasBanner: banners.some((banner) => queryDeep(banner, "button").some(isVisible)),
    hasFrame: [...floating, ...inFlow].some(holdsFrame),
  };
};

api.declineInFrame = () => {
  const button = document.body && ABOUT_COOKIES.test(deepText(document.body)) && declineButton([document.body]);
  return new Suspects().parcel(JSON.stringify(button ? { label: nameOf(button), id: idOf(button) } : null));
};
