/** Gathers the facts from which core decides whether a frame is a login. */

import { queryAll } from "./dom.js";
import { attributeWords, fieldWords, isCode, isSecret, TYPED } from "./secrets.js";
import { isPerceptible } from "./visibility.js";

const PAYMENT =
  /cc-|card.?(?:num|code|pin|verif|secur)|cvv|cvc|\bcsc\b|\bpay|checkout|invoice|donat|wallet|bitcoin|\bupi\b|\bpix\b|zahl|paiement|\bpag(?:o|ar|amento)|оплат|支付|付款|收款|決済|支払|결제/i;
const SIGN_IN =
  /log[\s_-]?(?:in|on)|sign[\s_-]?in|link (?:a |with |your )?(?:device|phone)|anmeld|einlogg|connexion|connecter|iniciar sesi|entrar|acced[ie]|inlog|zaloguj|giriş|вход|войти|登录|登入|登錄|ログイン|로그인|đăng nhập|تسجيل الدخول/i;
const CAPTCHA_FRAME =
  /recaptcha\/(?:api2|enterprise)\/(?:anchor|bframe)|hcaptcha|challenges\.cloudflare|arkoselabs|funcaptcha|captcha-delivery|geetest/i;
const QR = /(?:^|[^a-z])qr|二维码|二維碼|扫码|掃碼/i;
const AROUND = "nav, header, footer, aside, [role=search], [role=navigation], search";

/** The names and words round a picture, from the smallest box that has a few. @param {Element} picture */
function surroundings(picture) {
  let box = picture;
  let said = `${attributeWords(box)} ${box.classList}`;
  for (let up = 0; up < 4 && box.parentElement && (box.textContent ?? "").trim().length < 30; up++) {
    box = box.parentElement;
    said += ` ${attributeWords(box)} ${box.classList}`;
  }
  const text = (box.textContent ?? "").trim();
  const source = (picture.getAttribute("src") ?? "").slice(0, 200).replace(/^data:.*/, "");
  return `${said} ${text.length < 400 ? text : ""} ${source}`;
}

/** @param {Element} element */
function isCaptcha(element) {
  if (element instanceof HTMLIFrameElement) {
    return CAPTCHA_FRAME.test(element.src) && !/size=invisible|checkbox-invisible/.test(element.src);
  }
  return element instanceof HTMLInputElement && element.type !== "hidden" && /captcha/i.test(attributeWords(element));
}

/** @param {Element} element */
function isSquarePicture(element) {
  if (!/^(?:img|canvas|svg)$/.test(element.localName)) return false;
  return element.clientWidth >= 80 && Math.abs(element.clientWidth - element.clientHeight) < 8;
}

/** A short page whose main part has a field to fill or a choice to make. @param {HTMLInputElement[]} fields */
function asks(fields) {
  const isLarge = document.getElementsByTagName("*").item(2000) !== null;
  if (!document.body || isLarge || (document.body.textContent ?? "").length > 1_000_000) return false;
  const length = new TextEncoder().encode(document.body.innerText).length;
  if (length > 2000) return false;
  const inMain = (/** @type {Element} */ element) => !element.closest(AROUND) && isPerceptible(element);
  const isQuestion = (/** @type {HTMLInputElement} */ field) =>
    TYPED.includes(field.type) && !/search|newsletter|subscribe|\bq\b/i.test(attributeWords(field)) && inMain(field);
  if (fields.some(isQuestion)) return true;
  const isChoice = (/** @type {Element} */ button) =>
    inMain(button) && (button.closest("form") || SIGN_IN.test(button.textContent ?? "") || length < 300);
  return length < 1000 && [...document.querySelectorAll("button, input[type=submit], [role=button]")].some(isChoice);
}

/** The facts, and what the secret fields hold. */
export function surveyLogin() {
  const elements = queryAll("input, iframe, img, canvas, svg");
  const fields = elements.filter((element) => element instanceof HTMLInputElement);
  const secret = fields.filter(isSecret);
  const asked = secret.filter(
    (field) => !field.disabled && !field.readOnly && !PAYMENT.test(fieldWords(field)) && isPerceptible(field),
  );
  const codes = elements
    .filter((element) => isSquarePicture(element) && isPerceptible(element))
    .map(surroundings)
    .filter((words) => QR.test(words) && !PAYMENT.test(words));
  return {
    secrets: secret.map((field) => field.value).filter(Boolean),
    facts: {
      password: asked.some((field) => !isCode(field)),
      code: asked.some(isCode),
      captcha: elements.some((element) => isCaptcha(element) && isPerceptible(element)),
      qr: codes.length > 0,
      qr_login: codes.some((words) => SIGN_IN.test(words)),
      asks: asks(fields),
    },
  };
}
