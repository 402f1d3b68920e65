/** Gathers the facts from which core decides whether a frame is a login. */

import { ancestry, contains, queryAll } from "./dom.js";
import { attributeWords, fieldWords, isCode, isSecret, TYPED } from "./secrets.js";
import { isPerceptible } from "./visibility.js";

const PAYMENT =
  /cc-|card.?(?:num|code|pin|verif|secur)|cvv|cvc|\bcsc\b|\bpay|checkout|invoice|donat|wallet|bitcoin|\bupi\b|\bpix\b|zahl|paiement|\bpag(?:o|ar|amento)|оплат|支付|付款|收款|決済|支払|결제/i;
const SIGN_IN =
  /log[\s_-]?(?:in|on)|sign[\s_-]?in|link (?:a |with |your )?(?:device|phone)|anmeld|einlogg|connexion|connecter|iniciar sesi|entrar|acced[ie]|inlog|zaloguj|giriş|вход|войти|登录|登入|登錄|ログイン|로그인|đăng nhập|تسجيل الدخول/i;
const SIGN_OUT =
  /(?:log|sign)[\s_-]?(?:out|off)|abmeld|ausloggen|déconne|cerrar sesi|\bsair\b|\besci\b|uitloggen|wyloguj|çıkış|выйти|выход|退出|登出|ログアウト|로그아웃|đăng xuất|تسجيل الخروج/i;
/** A few words more than a label: "Sign in", but not "Require users to sign in to view pages". */
const LONGEST_LABEL = 30;
/** A registration asks for about this many things beside its password, and a page of settings for more. */
const MOST_OTHER_FIELDS = 4;
/** Each field that is judged costs a search of the page. */
const MOST_JUDGED = 8;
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
  // Not a box that turns CAPTCHAs on.
  const isAnswer = element instanceof HTMLInputElement && TYPED.includes(element.type);
  return isAnswer && /captcha/i.test(attributeWords(element));
}

/** @param {Element} element */
function isSquarePicture(element) {
  if (!/^(?:img|canvas|svg)$/.test(element.localName)) return false;
  return element.clientWidth >= 80 && Math.abs(element.clientWidth - element.clientHeight) < 8;
}

/** What a link or a button says, if that is short. @param {Element} control */
function label(control) {
  const text = (control instanceof HTMLInputElement ? control.value : control.textContent).trim();
  return text.length <= LONGEST_LABEL ? text : "";
}

/** Whether the page offers to sign out, even in a menu that is closed. */
function isSignedIn() {
  /** @param {Element} control */
  const signsOut = (control) => {
    const path = (control.getAttribute("href") ?? control.getAttribute("action") ?? "").split("?")[0];
    return SIGN_OUT.test(`${label(control)} ${path.slice(-LONGEST_LABEL)}`);
  };
  return queryAll("a, button, form, [role=menuitem]").some(signsOut);
}

/** The fields in which a person could give an answer. @param {Element} box */
function questionsIn(box) {
  return queryAll("input, textarea, select").filter(
    (field) =>
      !(field instanceof HTMLInputElement && ![...TYPED, "url", "password"].includes(field.type)) &&
      contains(box, field) &&
      !field.closest(AROUND) &&
      !/search|\bq\b/i.test(attributeWords(field)) &&
      isPerceptible(field),
  );
}

/**
 * Whether a secret field stands between the person and the site. One on a page of settings, for a new password or for
 * another service's token, does not.
 *
 * @param {HTMLInputElement} field
 */
function isGate(field) {
  const boxes = ancestry(field);
  const dialog = boxes.find((box) => box.matches("dialog, [role=dialog], [role=alertdialog]"));
  const whole = dialog ?? document.documentElement;
  const form = field.form ?? whole;
  /** @param {string} selector @param {Element} box */
  const saysSignIn = (selector, box) =>
    queryAll(selector).some((it) => contains(box, it) && SIGN_IN.test(label(it)) && isPerceptible(it));
  if (saysSignIn("button, input[type=submit], [role=button]", form)) return true;

  // An application of one page may hold its link to sign out from the start.
  const isSignedInAlready = isSignedIn() && !saysSignIn("h1, h2, legend", form.parentElement ?? form);
  const questions = questionsIn(isSignedInAlready ? whole : form);
  const others = questions.filter((it) => !isSecret(it)).length;
  const passwords = questions.filter((it) => it instanceof HTMLInputElement && isSecret(it) && !isCode(it)).length;
  // One who is signed in is stopped only by a page that asks for nothing else.
  return isSignedInAlready ? others === 0 && passwords <= 1 : others <= MOST_OTHER_FIELDS && passwords <= 2;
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
  // One who is signed in may be asked for consent, but not for who they are.
  if (isSignedIn() && questionsIn(document.body).length > 0) return false;
  if (fields.some(isQuestion)) return true;
  const isChoice = (/** @type {Element} */ button) =>
    inMain(button) && (button.closest("form") || SIGN_IN.test(button.textContent ?? "") || length < 300);
  return length < 1000 && [...document.querySelectorAll("button, input[type=submit], [role=button]")].some(isChoice);
}

export function surveyLogin() {
  const elements = queryAll("input, iframe, img, canvas, svg");
  const fields = elements.filter((element) => element instanceof HTMLInputElement);
  const asked = fields
    .filter(isSecret)
    .filter((field) => !field.disabled && !field.readOnly && !PAYMENT.test(fieldWords(field)) && isPerceptible(field))
    .slice(0, MOST_JUDGED)
    .filter(isGate);
  const codes = elements
    .filter((element) => isSquarePicture(element) && isPerceptible(element))
    .map(surroundings)
    .filter((words) => QR.test(words) && !PAYMENT.test(words));
  return {
    password: asked.some((field) => !isCode(field)),
    code: asked.some(isCode),
    captcha: elements.some((element) => isCaptcha(element) && isPerceptible(element)),
    qr: codes.length > 0,
    qr_login: codes.some((words) => SIGN_IN.test(words)),
    asks: asks(fields),
  };
}
