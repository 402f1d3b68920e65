"""Outputs of the most common runners, build tools and services, and some that must stay exact."""

import zipfile

from corpus import NOUNS, TOOLS, Project, case, free_port, request

RUST_TEST = (r"^test \S+ \.\.\. FAILED", r"src/lib\.rs:\d+:\d+", r"(?:left|right): \d+", r"test result: .*")
PYTEST = (r"^E .*", r"^>.*", r"^\S+\.py:\d+", r"^FAILED \S+", r"\d+ failed, \d+ passed")


def rust_tests(p: Project, failing: range) -> bytes:
    p.write("Cargo.toml", '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n')
    tests = (f"#[test]\nfn {n}() {{ assert_eq!({i}, {i + 1000 * (i in failing)}); }}\n" for i, n in enumerate(p.names(400)))
    p.write("src/lib.rs", "".join(tests))
    return p.run("cargo", "test", "--offline")


@case("test", "cargo test", *RUST_TEST)
def cargo_test(p: Project) -> bytes:
    return rust_tests(p, range(217, 218))


@case("test", "cargo test", *RUST_TEST)
def cargo_test_25_failures(p: Project) -> bytes:
    return rust_tests(p, range(0, 400, 16))


@case("build", "cargo check -v --color always", r"error\[E\d+\].*", r"src/lib\.rs:\d+:\d+", r"expected .*", r"error: could.*")
def cargo_check(p: Project) -> bytes:
    names = p.names(40)
    for name in names:
        p.write(f"{name}/Cargo.toml", f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n')
        p.write(f"{name}/src/lib.rs", "pub fn f() {}\n")
    uses = "".join(f'{name} = {{ path = "{name}" }}\n' for name in names)
    p.write("Cargo.toml", f'[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n{uses}')
    p.write("src/lib.rs", 'pub fn total() -> u32 {\n    "12"\n}\n')
    return p.run("cargo", "check", "-v", "--offline", "--color", "always")


def python_tests(p: Project, failing: range) -> bytes:
    for i, name in enumerate(p.names(600)):
        file = p.root / f"test_{name.split('_')[1]}.py"
        with file.open("a") as out:
            out.write(f"def test_{name}():\n    total = {i}\n    assert total == {i + 1000 * (i in failing)}\n\n")
    return p.run("pytest", "-v", "--color=yes")


@case("test", "pytest -v", *PYTEST)
def pytest(p: Project) -> bytes:
    return python_tests(p, range(311, 312))


@case("test", "pytest -v", *PYTEST)
def pytest_30_failures(p: Project) -> bytes:
    return python_tests(p, range(0, 600, 20))


def node_tests(p: Project, reporter: str) -> bytes:
    tests = (
        f"test('{name.replace('_', ' ')}', () => assert.strictEqual({i}, {i + 1000 * (i in (40, 251))}));\n"
        for i, name in enumerate(p.names(400))
    )
    p.write("shop.test.mjs", "import test from 'node:test';\nimport assert from 'node:assert';\n" + "".join(tests))
    return p.run("node", "--test", f"--test-reporter={reporter}")


@case("test", "node --test", r"^not ok .*", r"shop\.test\.mjs:\d+:\d+", r"(?:expected|actual): \d+", r"# (?:pass|fail) \d+")
def node_tap(p: Project) -> bytes:
    return node_tests(p, "tap")


@case("test", "node --test", r"^✖ .*", r"shop\.test\.mjs:\d+:\d+", r"\d+ !== \d+", r"ℹ (?:pass|fail) \d+")
def node_spec(p: Project) -> bytes:
    return node_tests(p, "spec")


@case("test", "go test -v ./...", r"--- FAIL: \S+", r"shop_test\.go:\d+: .*", r"^FAIL\t.*", r"--- SKIP: \S+")
def go_test(p: Project) -> bytes:
    p.write("go.mod", "module shop\n\ngo 1.19\n")
    bodies = {90: 't.Errorf("Total() = %d, want %d", 41, 42)', 200: 't.Skip("needs a printer")'}
    tests = (f"func Test_{name}(t *testing.T) {{ {bodies.get(i, '')} }}\n" for i, name in enumerate(p.names(300)))
    p.write("shop_test.go", 'package shop\nimport "testing"\n' + "".join(tests))
    return p.run("go", "test", "-vet=off", "-v", "./...")


@case("test", "ruby shop_test.rb -v", r"shop_test\.rb:\d+", r"(?:Expected|Actual): \d+", r"^\d+ runs.*", r"#\w+ = [\d.]+ s = F")
def minitest(p: Project) -> bytes:
    tests = (f"  def test_{name}; assert_equal 41, {41 + (i == 99)}; end\n" for i, name in enumerate(p.names(400)))
    p.write("shop_test.rb", "require 'minitest/autorun'\nclass ShopTest < Minitest::Test\n" + "".join(tests) + "end\n")
    return p.run("ruby", "shop_test.rb", "-v")


def c_sources(p: Project, count: int) -> list[str]:
    """One has a warning and the last has an error."""
    names = p.names(count)
    bodies = {count // 3: "int spare; return 0;", count - 1: "return missing;"}
    for i, name in enumerate(names):
        p.write(f"src/{name}.c", f"int {name}(void) {{\n  {bodies.get(i, 'return 0;')}\n}}\n")
    return names


C_FACTS = (r"\w+\.c:\d+:\d+: (?:error|warning): .*", r"return missing;")


@case("build", "make", *C_FACTS, r"make: \*\*\* .*")
def make(p: Project) -> bytes:
    objects = " ".join(f"src/{name}.o" for name in c_sources(p, 150))
    p.write("Makefile", f"CFLAGS = -O0 -Wall -Werror=format -Iinclude -DNDEBUG\nall: {objects}\n")
    return p.run("make")


@case("build", "gcc -Wall -c shop.c", r"shop\.c:\d+:\d+: (?:error|warning): .*")
def gcc_warnings(p: Project) -> bytes:
    functions = "".join(f"int {name}(void) {{ int spare_{i}; return 0; }}\n" for i, name in enumerate(p.names(120)))
    p.write("shop.c", functions + "int last(void) { return missing; }\n")
    return p.run("gcc", "-Wall", "-fdiagnostics-color=always", "-c", "shop.c")


@case("test", "mvn test", r"expected:<\d+> but was:<\d+>", r"Test\.java:\d+", r"Tests run: \d+, Failures: [1-9].*", "BUILD FAILURE")
def maven(p: Project) -> bytes:
    plugins = (("resources", "3.3.0"), ("compiler", "3.10.1"), ("surefire", "2.22.3"))
    listed = "".join(f"<plugin><artifactId>maven-{n}-plugin</artifactId><version>{v}</version></plugin>" for n, v in plugins)
    p.write("pom.xml", f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>{listed}</plugins></build></project>""")
    for i, name in enumerate(p.names(200)):
        name = name.title().replace("_", "") + "Test"
        check = f"@org.junit.Test public void works() {{ org.junit.Assert.assertEquals(41, {41 + (i == 77)}); }}"
        p.write(f"src/test/java/shop/{name}.java", f"package shop;\npublic class {name} {{\n{check}\n}}\n")
    p.run("cp", "-rL", "/usr/share/maven-repo", "repository")
    return p.run("mvn", "-B", "-o", "-Dmaven.repo.local=repository", "test")


@case("build", "pip install -r requirements.txt", r"^Successfully installed .*")
def pip_install(p: Project) -> bytes:
    names = p.names(120)
    (p.root / "wheels").mkdir()
    for i, name in enumerate(names):
        with zipfile.ZipFile(p.root / f"wheels/{name}-1.{i}-py3-none-any.whl", "w") as wheel:
            info = f"{name}-1.{i}.dist-info"
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.{i}\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/RECORD", "")
    p.write("requirements.txt", "\n".join(names))
    return p.run("pip", "install", "--no-index", "-f", "wheels", "-t", "site", "-r", "requirements.txt")


@case("build", "npm install --loglevel silly", r"npm error .*", r"no compiler was found")
def npm_install(p: Project) -> bytes:
    names = p.names(120)
    for i, name in enumerate(names):
        script = ', "scripts": {"install": "node build.js"}' if i == 60 else ""
        p.write(f"{name}/package.json", f'{{"name": "{name}", "version": "1.{i}.0"{script}}}')
    p.write(f"{names[60]}/build.js", "console.error('no compiler was found'); process.exit(3);")
    uses = ", ".join(f'"{name}": "file:{name}"' for name in names)
    p.write("package.json", f'{{"name": "shop", "dependencies": {{{uses}}}}}')
    return p.run("npm", "install", "--offline", "--no-audit", "--no-update-notifier", "--install-links", "--loglevel", "silly")


@case("build", "apt-get install -s gnome-core", r"\d+ upgraded, \d+ newly installed.*")
def apt_install(p: Project) -> bytes:
    return p.run("apt-get", "install", "-s", "--no-install-recommends", "gnome-core")


@case("build", "python train.py", r"1500/1500", r"the loss is not finite at step \d+")
def tqdm(p: Project) -> bytes:
    p.write("train.py", """from tqdm import tqdm
for step in tqdm(range(1500), mininterval=0, miniters=1):
    if step == 911: tqdm.write(f"the loss is not finite at step {step}")
""")
    return p.run("python", "train.py")


@case("service", "python -m http.server", r'"GET /gone\S* HTTP/1.1" 404', r'"POST / HTTP/1.1" 501')
def http_server(p: Project) -> bytes:
    for noun in NOUNS:
        p.write(f"{noun}.html", noun)
    port = free_port()
    with p.serve(port, "python", "-m", "http.server", "-b", "127.0.0.1", str(port)) as log:
        for i in range(1200):
            request(port, f"/gone{i}" if i in (300, 801) else f"/{p.random.choice(NOUNS)}.html?page={i}")
            if i == 555:
                request(port, "/", b"{}")
    return log.read_bytes()


@case("service", "uvicorn shop:app", r"ZeroDivisionError.*", r'File "\S+", line \d+', r'"GET \S+ HTTP/1.1" 500')
def uvicorn(p: Project) -> bytes:
    p.write("shop.py", """from fastapi import FastAPI
app = FastAPI()
@app.get("/{kind}/{number}")
def share(kind: str, number: int) -> float:
    return 1 / (number % 700)
""")
    port = free_port()
    with p.serve(port, str(TOOLS / "headroom/bin/uvicorn"), "shop:app", "--port", str(port)) as log:
        for i in range(1, 1500):
            request(port, f"/{p.random.choice(NOUNS)}/{i}")
    return log.read_bytes()


@case("service", "python worker.py", r"Auftrag \d+ verworfen", r"主节点已切换到备用机房", r"Auftrag \d+ erledigt in 30011 ms")
def worker_in_german_and_chinese(p: Project) -> bytes:
    p.write("worker.py", """import logging, random
logging.basicConfig(level="INFO", format="%(asctime)s %(levelname)s %(name)s: %(message)s")
random.seed(7)
for n in range(900):
    took = 30011 if n == 123 else random.randint(5, 90)
    logging.info("Auftrag %d %s in %d ms", n, "verworfen" if n == 431 else "erledigt", took)
    logging.info("主节点已切换到备用机房" if n == 700 else f"已处理第{n}条记录，耗时{took % 97}毫秒")
""")
    return p.run("python", "worker.py")


ORDERS = """import csv, json, sqlite3, sys
db = sqlite3.connect(":memory:")
db.row_factory = sqlite3.Row
rows = [dict(row) for row in db.execute('''with recursive n(i) as (select 1 union all select i + 1 from n where i < 800)
    select 'ord_' || i id, i * 37 % 9000 cents, iif(i = 512, 'disputed', 'paid') status,
    strftime('%Y-%m-%dT%H:%M:%SZ', '2026-01-01', i || ' minutes') created from n''')]
if sys.argv[1] == "json":
    print(json.dumps({"orders": rows}, indent=2))
else:
    csv.writer(sys.stdout).writerows([rows[0], *(row.values() for row in rows)])
"""


@case("JSON", "python orders.py json", r"ord_\d+", "disputed", r"2026-[\d:T-]+Z")
def orders_json(p: Project) -> bytes:
    p.write("orders.py", ORDERS)
    return p.run("python", "orders.py", "json")


@case("JSON", "npm ls --all --json", r'(?<="version": ")[^"]+')
def npm_ls_json(p: Project) -> bytes:
    return p.run("npm", "ls", "--all", "--json", "--no-update-notifier", "--silent", "--prefix", str(TOOLS / "main"))


@case("exact", "python orders.py csv", r"^.+")
def orders_csv(p: Project) -> bytes:
    p.write("orders.py", ORDERS)
    return p.run("python", "orders.py", "csv")


@case("exact", "grep -rn 'raise ' django/db", r"^.+")
def grep(p: Project) -> bytes:
    return p.run("grep", "-rn", "--include=*.py", "raise ", *map(str, TOOLS.glob("django/lib/*/site-packages/django/db")))


@case("exact", "ls -lR /usr/include/linux", r"^.+")
def ls(p: Project) -> bytes:
    return p.run("ls", "-lR", "/usr/include/linux")
