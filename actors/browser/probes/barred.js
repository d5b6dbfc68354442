// Controls that are never tried, whatever a plan says.

import { isInForm } from "./fields.js";
import { hintsOf, writtenIn } from "./names.js";
import { isConsentNotice } from "./overlays.js";
import { nearest } from "./tree.js";

const word = (alternatives) => new RegExp(`(?<!\\p{L})(?:${alternatives})(?!\\p{L})`, "iu");

// Each row: why, the words on such a control, and the names developers give it.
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
      "cart|basket|bag|buy|purchase|order now|place order|pre-?order|check ?out|donate|book now" +
        "|pay(?! (?:monthly|annually|yearly|per|as))|upgrade|warenkorb|kaufen|kasse|panier|acheter" +
        "|commander|carrito|comprar|carrello|acquista|carrinho|خرید",
    ),
    /cart|basket|checkout|buy-?(?:now|button)|purchase/i,
  ],
  [
    "sign-in",
    word(
      "(?:sign|log)[ -]?(?:in|on|up|out|off)|register|create (?:an |my |your )?account|continue with" +
        "|get started|start (?:\\p{L}+ ){0,2}trial|anmelden|registrieren|connexion|se connecter" +
        "|iniciar sesión|accedi|entrar|ورود",
    ),
    /(?:sign|log)[-_]?(?:in|up|out)/i,
  ],
  [
    "submit",
    word(
      "submit|send|subscribe|unsubscribe|confirm|delete|remove|save(?! (?:up|\\p{Sc}|\\d))|apply|vote" +
        "|senden|absenden|abonnieren|envoyer|enviar|invia|ارسال",
    ),
    /submit|subscribe/i,
  ],
];
// Scripts without spaces between words.
const BARRED_UNSPACED =
  /同意|接受|カート|購入|购物车|购买|ログイン|登录|送信|提交|동의|장바구니|구매|로그인/;
const LONGEST_COMMAND = 40;

export function whyBarred(element, kind, text) {
  if (nearest(element, isConsentNotice)) return "consent";
  if (kind === "details") return null;
  if (isInForm(element) || element.getAttribute("type") === "submit") return "part of a form";
  const label = text || writtenIn(element, LONGEST_COMMAND);
  // "Can I pay by invoice?" opens an answer, and a tab called "Checkout" shows a panel.
  if (/[?？؟]\s*\S?$/.test(label) || ["tab", "radio", "select"].includes(kind)) return null;
  const hints = hintsOf(element);
  const commands = kind !== "disclosure" || label.length <= LONGEST_COMMAND / 2;
  const row = BARRED.find(
    ([, words, names]) => (commands && words.test(label)) || names.test(hints),
  );
  return (
    row?.[0] ??
    (commands && BARRED_UNSPACED.test(label) ? "consent, cart, sign-in or submit" : null)
  );
}
