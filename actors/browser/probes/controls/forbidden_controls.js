// Decides which controls are never used, whatever a plan says.

import { isInForm } from "../dom/form_fields.js";
import { hintsOf, labelledBy, writtenIn } from "../dom/names_and_landmarks.js";
import { is, nearest } from "../dom/tree.js";
import { isConsentNotice } from "../page/overlays.js";

const word = (alternatives) => new RegExp(`(?<!\\p{L})(?:${alternatives})(?!\\p{L})`, "iu");

// Each row has the reason, the words on such a control, and the names that developers give it.
const BARRED = [
  [
    "consent",
    word(
      "accept|agree|consent|allow|reject|decline|deny|got it|i understand|cookies?" +
        "|akzeptieren|zustimmen|ablehnen|accepter|j'accepte|refuser|aceptar|rechazar|accetta|aceitar",
    ),
    /consent|cookie|gdpr/i,
  ],
  [
    "cart or checkout",
    word(
      "add to \\p{L}+|(?:view |my |your )?(?:cart|basket|bag)|buy|purchase|(?:place |pre-?)?order" +
        "|check ?out|proceed|(?:to|make) payment|donate|book now|pay|warenkorb|kaufen|kasse|bestellen" +
        "|panier|acheter|commander|carrito|comprar|carrello|acquista|carrinho|خرید",
    ),
    /cart|basket|checkout|buy-?(?:now|button)|purchase/i,
  ],
  [
    "sign-in",
    word(
      "(?:sign|log)[ -]?(?:in|on|up|out|off)|register|create (?:an |my |your )?account|continue with" +
        "|get started|start (?:[\\p{L}\\d-]+ ){0,3}trial|anmelden|registrieren|connexion|se connecter" +
        "|iniciar sesión|accedi|entrar|ورود",
    ),
    /(?:sign|log)[-_]?(?:in|up|out)/i,
  ],
  [
    "submit",
    word("submit|send|subscribe|unsubscribe|senden|absenden|abonnieren|envoyer|enviar|invia|ارسال"),
    /submit|subscribe/i,
  ],
  // These languages put no spaces between words.
  [
    "consent, cart, sign-in or submit",
    /同意|接受|カート|購入|购物车|购买|ログイン|登录|送信|提交|동의|장바구니|구매|로그인/,
    /$^/,
  ],
];
// On a plain button these words are commands. Over a folded panel they name a topic, as in "Upgrade
// options".
const MAY_ACT = word("upgrade|apply|save(?! (?:up|\\p{Sc}|\\d))|confirm|delete|remove|vote|^add$");
const A_PERIOD = /^(?:(?:pay|billed|bill) )?(?:annual|year|month|quarter|per )/i;
const A_QUESTION =
  /^(?:how|what|why|when|where|who|which) |^(?:\S+ ){3,}.*[?？؟]\s*\S?$|[？؟]\s*\S?$/i;
const LONGEST_COMMAND = 20;
// Inside a form, only a choice of what to buy or how to be billed may be used.
const AN_OFFER = new RegExp(
  "bill(?:ed|ing)|month|annual|year|quarter|week|period|interval|frequency|plan\\b|tier|edition" +
    "|package|variant|size|colou?r|weight|material|quantity|seats|currency|\\p{Sc}|monat|jahr|jähr" +
    "|tarif|größe|farbe|mensu|annuel|anual|taille|couleur|talla|tamaño",
  "iu",
);
const PERSONAL = word(
  "birth(?:day)?|dob|expir\\p{L}*|exp|cc|card|address|payment|gender|salutation|newsletter|terms" +
    "|privacy|marketing|e-?mails?|updates|remember|accept|agree|consent",
);
const PROCEEDS = /^(?:start|choose|select|get|continue|upgrade|subscribe|join|go)\b/i;
const COOKIE_CATEGORY = word("marketing|statistics|analytics|advertising|targeting|functional");
const TYPED = `textarea, input:not([type=hidden], [type=radio], [type=checkbox], [type=number],
  [type=range], [type=submit], [type=button], [type=image])`;
const SUBMITS = "[type=submit], [type=reset], [type=image], form button:not([type=button])";

export function whyBarred(element, kind, text, group, hasPanel) {
  if (nearest(element, isConsentNotice) || isCookieCategory(element, text)) return "consent";
  if (kind === "details" || kind === "tooltip") return null;
  const isFree = !isInForm(element) || isChoiceOfOffer(element, kind, `${text} ${group}`);
  if (is(element, SUBMITS) || (element.form && element.type === "submit") || !isFree) {
    return "part of a form";
  }
  // "Can I pay by invoice?" opens an answer, "Pay annually" shows a price, and a tab shows a panel.
  if (A_QUESTION.test(text) || A_PERIOD.test(text) || /tab|radio|select/.test(kind)) return null;
  const isTopic = kind === "disclosure" || hasPanel;
  const labels = [text, labelledBy(element), element.getAttribute("title") ?? ""];
  const commands = (words) =>
    labels.some((label) => {
      const found = words.exec(label);
      return found && (!isTopic || found.index === 0 || label.length <= LONGEST_COMMAND);
    });
  const row = BARRED.find(([, words, names]) => commands(words) || names.test(namesOf(element)));
  return row?.[0] ?? (!isTopic && commands(MAY_ACT) ? "submit" : null);
}

// Tests whether a frame holds a consent notice, so that none of its controls may be used.
export function isConsentFrame(frame) {
  const isNamed = /consent|cookie|gdpr/i.test(`${frame.title} ${hintsOf(frame)}`);
  return (
    isNamed ||
    Boolean(nearest(frame, (at) => /consent|cookie|gdpr/i.test(hintsOf(at)) && isSmallPart(at)))
  );
}

function isSmallPart(element) {
  return !is(element, "html, body, :has(main, h1)");
}

function isCookieCategory(element, text) {
  if (!(is(element, "[type=checkbox], [role=switch]") && COOKIE_CATEGORY.test(text))) return false;
  const section = nearest(element, ":has(h1, h2, h3, h4, legend)");
  return /cookie/i.test(section?.querySelector("h1, h2, h3, h4, legend").textContent ?? "");
}

// Returns what developers call the element. An attribute such as `data-add-to-cart` counts too.
function namesOf(element) {
  const { action = "", testid = "" } = element.dataset ?? {};
  return [hintsOf(element), action, testid, ...element.getAttributeNames()].join(" ");
}

function isChoiceOfOffer(element, kind, labels) {
  const names = ["name", "id", "autocomplete"].map((name) => element.getAttribute(name) ?? "");
  const said = `${labels} ${names.join(" ").replace(/[_[\]-]/g, " ")}`;
  if (PERSONAL.test(said) || (!/^(?:radio|select)$/.test(kind) && PROCEEDS.test(labels)))
    return false;
  const options = [...(element.options ?? [])].slice(0, 4).map((option) => option.label);
  if (AN_OFFER.test(`${said} ${options.join(" ")}`)) return true;
  // A form in which nothing is typed and something is bought can only configure a product.
  const form = element.form ?? nearest(element, "form, [role=form], [role=search]");
  const sells = () => /cart|basket|\bbag\b|\bbuy\b|\p{Sc}/iu.test(writtenIn(form, 2000));
  return /^(?:radio|select|tab)$/.test(kind) && !form.querySelector(TYPED) && sells();
}
