/** Gathers the facts from which core decides whether a frame is a login, and finds the fields that hold secrets. */
export default function makeLogin() {
  const PAYMENT =
    /cc-|card.?(?:num|code|pin|verif|secur)|cvv|cvc|\bcsc\b|\bpay|checkout|invoice|donat|wallet|bitcoin|\bupi\b|\bpix\b|zahl|paiement|\bpag(?:o|ar|amento)|оплат|支付|付款|收款|決済|支払|결제/i;
  const SIGN_IN =
    /log[\s_-]?(?:in|on)|sign[\s_-]?in|link (?:a |with |your )?(?:device|phone)|anmeld|einlogg|connexion|connecter|iniciar sesi|entrar|acced[ie]|inlog|zaloguj|giriş|вход|войти|登录|登入|登錄|ログイン|로그인|đăng nhập|تسجيل الدخول/i;
  const CODE =
    /one.?time.?(?:code|pass|pin)|(?:^|[^a-z])(?:t?otp|mfa|2fa)(?:$|[^a-z])|two.?factor|passcode|(?:verif\w*|authenticat\w*|auth|sms).?code|验证码|驗證碼|認証コード|確認コード|인증\s?번호|bestätigungscode|code de vérification|código de verifica|код подтверждения/i;
  const CAPTCHA_FRAME =
    /recaptcha\/(?:api2|enterprise)\/(?:anchor|bframe)|hcaptcha|challenges\.cloudflare|arkoselabs|funcaptcha|captcha-delivery|geetest/i;
  const QR = /(?:^|[^a-z])qr|二维码|二維碼|扫码|掃碼/i;
  const TYPED = ["text", "tel", "number", "email"];
  const AROUND = "nav, header, footer, aside, [role=search], [role=navigation], search";

  /** A field stays secret when "show password" changes its type. */
  const secrets = new WeakSet();

  /** What an element's attributes call it, with `camelCase` split into words. @param {Element} element */
  const names = (element) =>
    ["name", "id", "autocomplete", "aria-label", "placeholder", "alt", "title", "data-testid"]
      .map((name) => element.getAttribute(name) ?? "")
      .join(" ")
      .replace(/([a-z])([A-Z])/g, "$1 $2");

  /** @param {HTMLInputElement} field */
  const labelled = (field) =>
    `${names(field)} ${[...(field.labels ?? [])].map((label) => label.textContent).join(" ")}`;

  /** @param {Element} element */
  const isVisible = (element) => {
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
    const box = element.getBoundingClientRect();
    return box.width > 4 && box.height > 4 && box.right + scrollX > 0 && box.bottom + scrollY > 0;
  };

  /** One of a row of boxes that take a character each. @param {HTMLInputElement} field */
  const isCodeBox = (field) => {
    const row = field.maxLength === 1 ? (field.parentElement?.parentElement ?? field.parentElement) : null;
    const boxes = row?.querySelectorAll('input[maxlength="1"]').length ?? 0;
    return boxes >= 4 && boxes <= 8;
  };

  /** @param {HTMLInputElement} field */
  const isCode = (field) => TYPED.includes(field.type) && (CODE.test(labelled(field)) || isCodeBox(field));

  /** @param {HTMLInputElement} field */
  const isPassword = (field) => field.type === "password" || field.autocomplete.endsWith("current-password");

  /** @param {HTMLInputElement} field */
  const isSecret = (field) =>
    secrets.has(field) || ((isPassword(field) || isCode(field)) && Boolean(secrets.add(field)));

  /** The elements that matter, through open shadow roots too. @param {Document | ShadowRoot} root @returns {Element[]} */
  const gather = (root) => {
    const found = [...root.querySelectorAll("input, iframe, img, canvas, svg")];
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const shadow = /** @type {Element} */ (node).shadowRoot;
      if (shadow) for (const inner of gather(shadow)) found.push(inner);
    }
    return found;
  };

  /** The names and words round a picture, from the smallest box that has a few. @param {Element} picture */
  const surroundings = (picture) => {
    let box = picture;
    let said = `${names(box)} ${box.classList}`;
    for (let up = 0; up < 4 && box.parentElement && (box.textContent ?? "").trim().length < 30; up++) {
      box = box.parentElement;
      said += ` ${names(box)} ${box.classList}`;
    }
    const text = (box.textContent ?? "").trim();
    return text.length < 400 ? `${said} ${text}` : said;
  };

  /** @param {Element} element */
  const isCaptcha = (element) => {
    if (element instanceof HTMLIFrameElement)
      return CAPTCHA_FRAME.test(element.src) && !/size=invisible|checkbox-invisible/.test(element.src);
    return element instanceof HTMLInputElement && element.type !== "hidden" && /captcha/i.test(names(element));
  };

  /** A short page whose main part has a field to fill or a choice to make. @param {HTMLInputElement[]} fields */
  const asks = (fields) => {
    if (!document.body || document.getElementsByTagName("*").length > 2000) return false;
    const length = new TextEncoder().encode(document.body.innerText).length;
    const inMain = (/** @type {Element} */ element) => !element.closest(AROUND) && isVisible(element);
    const isQuestion = (/** @type {HTMLInputElement} */ field) =>
      TYPED.includes(field.type) && !/search|newsletter|subscribe|\bq\b/i.test(names(field)) && inMain(field);
    if (length > 2000) return false;
    if (fields.some(isQuestion)) return true;
    const buttons = [...document.querySelectorAll("button, input[type=submit], [role=button]")].filter(inMain);
    const isChoice = (/** @type {Element} */ button) =>
      button.closest("form") || SIGN_IN.test(button.textContent ?? "") || length < 300;
    return length < 1000 && buttons.some(isChoice);
  };

  const survey = () => {
    const elements = gather(document);
    const fields = elements.filter((element) => element instanceof HTMLInputElement);
    const secret = fields.filter(isSecret);
    const asked = secret.filter(
      (field) => !field.disabled && !field.readOnly && !PAYMENT.test(labelled(field)) && isVisible(field),
    );
    const codes = elements
      .filter((element) => /^(?:img|canvas|svg)$/.test(element.localName) && element.clientWidth >= 80)
      .filter((picture) => Math.abs(picture.clientWidth - picture.clientHeight) < 8 && isVisible(picture))
      .map(
        (picture) =>
          `${surroundings(picture)} ${(picture.getAttribute("src") ?? "").slice(0, 200).replace(/^data:.*/, "")}`,
      )
      .filter((words) => QR.test(words) && !PAYMENT.test(words));
    return {
      secrets: secret.map((field) => field.value.toWellFormed()).filter(Boolean),
      facts: {
        password: asked.some((field) => !isCode(field)),
        code: asked.some(isCode),
        captcha: elements.some((element) => isCaptcha(element) && isVisible(element)),
        qr: codes.length > 0,
        qr_login: codes.some((words) => SIGN_IN.test(words)),
        asks: asks(fields),
      },
    };
  };

  return { isSecret, survey };
}
