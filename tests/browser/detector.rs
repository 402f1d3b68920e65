//! Which pages are logins. The table is model-labelled.

use aus_core::browser::handoff::lease;
use serde_json::json;

use crate::Browser;

const QR: &str = "width=160 height=160 src=/pixel.svg";
const MENU: &str = "<div hidden><a href=/logout>Leave</a></div>";
const BOX: &str = "<input maxlength=1 size=1>";

/// Path and page; `@QR`, `@BOX`, `@MENU`, `@PROSE` and `@OTHER` (another site) are filled in.
const LOGINS: &[(&str, &str)] = &[
    (
        "/a",
        "<form><input name=user><input type=password><button>Sign in</button></form>",
    ),
    (
        "/b",
        "<label>パスワード<input type=password class=login-card__input></label>",
    ),
    (
        "/c",
        "<div dir=rtl><input type=password placeholder='كلمة المرور'></div>",
    ),
    ("/d", "<input type=text autocomplete=current-password>"),
    (
        "/e",
        "<x-a><template shadowrootmode=open><x-b><template shadowrootmode=open><input type=password></template></x-b></template></x-a>",
    ),
    ("/f", "<iframe src=/a></iframe>"),
    ("/g", "<iframe src=@OTHER/a></iframe>"),
    ("/h", "<iframe src=@OTHER/f width=500 height=300></iframe>"),
    ("/i", "<input autocomplete=one-time-code>"),
    ("/j", "<input name=totpToken inputmode=numeric>"),
    (
        "/k",
        "<p>Entrez le code</p><div>@BOX@BOX@BOX@BOX@BOX@BOX</div>",
    ),
    ("/l", "<input placeholder=请输入短信验证码>"),
    (
        "/m",
        "<iframe src='/recaptcha/api2/anchor?size=normal' width=304 height=78></iframe>",
    ),
    (
        "/n",
        "<iframe src=/hcaptcha/frame width=304 height=78></iframe>",
    ),
    ("/o", "<img src=/pixel.svg><input name=captcha_answer>"),
    ("/p", "<div><h2>微信扫码登录</h2><img @QR></div>"),
    (
        "/q",
        "<div class=qr-code><canvas width=200 height=200></canvas><p>Scan to log in</p></div>",
    ),
    (
        "/r",
        "<dialog><input type=password></dialog>@PROSE<script>document.querySelector('dialog').showModal()</script>",
    ),
    (
        "/s",
        "<script>setTimeout(() => document.body.innerHTML = '<input type=password>', 200)</script><body>Loading",
    ),
    (
        "/account/login",
        "<h1>Welcome back</h1><input type=email><button>Next</button>",
    ),
    ("/users/sign_in", "<h1>Anmelden</h1><input name=benutzer>"),
    (
        "/oauth/authorize",
        "<p>An app wants to read your calendar.</p><form><button>Allow</button><button>Deny</button></form>",
    ),
    (
        "/mfa/challenge",
        "<p>Approve the request on your phone.</p><button>Send again</button>",
    ),
    ("/app#/signin", "<input placeholder=Téléphone>"),
    ("/signin", "<img alt=QR @QR>"),
    (
        "/sudo",
        "@MENU<form>Confirm access <input type=password><button>Confirm</button></form>",
    ),
    (
        "/t",
        "@MENU<input name=title><dialog open><input type=password><button>OK</button></dialog>",
    ),
    (
        "/u",
        "@MENU<form><input name=user><input type=password><button>Log in</button></form>",
    ),
    (
        "/w",
        "@MENU<div><h1>Sign in</h1><form><input name=user><input type=password><button>Next</button></form></div>",
    ),
    ("/v", "@MENU<div>@BOX@BOX@BOX@BOX@BOX@BOX</div>"),
    (
        "/join",
        "<form><input type=email><input type=password><input type=password><button>Join</button></form>",
    ),
];

const OTHERS: &[(&str, &str)] = &[
    ("/1", "<h1>Welcome</h1><a href=/login>Log in</a>"),
    (
        "/docs/oauth",
        "<nav><input type=search></nav><article>@PROSE</article><button>Copy</button>",
    ),
    (
        "/blog/login",
        "<article>@PROSE</article><form><input type=email placeholder=Email><button>Join</button></form>",
    ),
    (
        "/blog/how-to-login-safely",
        "<input placeholder=Comment><button>Post</button>",
    ),
    (
        "/wiki/2fa",
        "<header><input name=q></header><p>二要素認証とは。</p>",
    ),
    (
        "/2",
        "<form style='display: none'><input type=password></form>",
    ),
    ("/3", "<input type=password style='visibility: hidden'>"),
    ("/4", "<div style='opacity: 0'><input type=password></div>"),
    (
        "/5",
        "<input type=password style='position: absolute; left: -9999px'>",
    ),
    (
        "/6",
        "<dialog><input type=password></dialog><details><summary>Sign in</summary><input type=password></details>",
    ),
    ("/7", "<iframe src=/a style='visibility: hidden'></iframe>"),
    (
        "/8",
        "<iframe src=@OTHER/a style='position: absolute; left: -9999px'></iframe>",
    ),
    (
        "/9",
        "<input name=message><iframe src='/recaptcha/api2/anchor?size=invisible' width=256 height=60></iframe>",
    ),
    (
        "/10",
        "<div style='visibility: hidden'><iframe src=/recaptcha/api2/bframe></iframe></div><input type=hidden name=captcha>",
    ),
    (
        "/11",
        "<div><h2>Scan to pay 12 €</h2><img alt='QR code' @QR></div><a href=/login>Log in</a>",
    ),
    ("/12", "<div><h2>扫码支付</h2><img class=qrcode @QR></div>"),
    (
        "/13",
        "<div><img alt='QR code' @QR><p>Get our app for your phone from the store</p></div><a href=/login>Log in</a>",
    ),
    (
        "/14",
        "<input autocomplete=cc-number><input type=password autocomplete=cc-csc>",
    ),
    (
        "/15",
        "<input name=promo_code placeholder='Promo code'><input name=zipcode><input name=footprint>\
             <input name=country autocomplete=new-password><input placeholder='One-time amount'>",
    ),
    (
        "/16",
        "<label>API key <input type=password readonly value=abc></label>",
    ),
    (
        "/17",
        "<pre>&lt;input type=password&gt;</pre><template><input type=password></template>",
    ),
    ("/18?next=/login", "<input name=title><button>Save</button>"),
    ("/authors", "<input name=filter><button>Filter</button>"),
    (
        "/admin/auth/group/add",
        "<form><input name=name><button>Save</button></form>",
    ),
    (
        "/login/done",
        "<p>You are signed in.</p><a href=/>Continue</a>",
    ),
    (
        "/19",
        "<div style='position: absolute; width: 1px; height: 1px; overflow: hidden'><input type=password></div>",
    ),
    (
        "/20",
        "<form><input type=password><input type=password><input type=password><button>Change</button></form>",
    ),
    (
        "/21",
        "@MENU<form><input type=url><label>Secret <input type=password></label><button>Add</button></form>",
    ),
    (
        "/22",
        "@MENU<input type=email><form><input type=password><button>Delete my account</button></form>",
    ),
    (
        "/23",
        "<label><input type=checkbox name=require-captcha> Ask visitors for a CAPTCHA</label>",
    ),
    (
        "/my/login",
        "@MENU<form><input type=password><input type=password><button>Change</button></form>",
    ),
    (
        "/settings/oauth2/1",
        "@MENU<form><input name=application><button>Save</button></form>",
    ),
];

#[test]
fn logins_are_told_from_other_pages() {
    let mut b = Browser::start();
    let prose =
        "<p>OAuth lets an app act for you without your password. A login page then asks for consent.</p>".repeat(40);
    let other = b.site.url("").replace("127.0.0.1", "localhost");
    for (path, html) in LOGINS.iter().chain(OTHERS) {
        let html = html
            .replace("@QR", QR)
            .replace("@BOX", BOX)
            .replace("@MENU", MENU)
            .replace("@PROSE", &prose)
            .replace("@OTHER", &other);
        b.site.page(path.split(['?', '#']).next().unwrap(), &html);
    }
    let square = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>";
    b.site.route("/pixel.svg", move |_| {
        aus_rig::site::Response::new(200).set_body_raw(square, "image/svg+xml")
    });

    let mut is_login = |path: &str| {
        b.ok(json!([["open", b.site.url(path)], ["wait", "--load"]]));
        lease::read(&b.sandbox.suite_home(), &b.record().plan.owner).is_some()
    };
    let missed: Vec<_> = LOGINS
        .iter()
        .map(|(path, _)| *path)
        .filter(|path| !is_login(path))
        .collect();
    let mistaken: Vec<_> = OTHERS
        .iter()
        .map(|(path, _)| *path)
        .filter(|path| is_login(path))
        .collect();
    assert_eq!((missed, mistaken), (vec![], vec![]));

    b.site.route("/basic", |_| {
        aus_rig::site::Response::new(401).insert_header("www-authenticate", "Basic realm=x")
    });
    crate::has(
        &b.call(json!([["open", b.site.url("/basic")]])).text,
        &["HTTP 401", "asks for a password"],
    );
}
