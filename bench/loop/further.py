"""Outputs of further runners, build tools and services."""

import socket

from corpus import NOUNS, TOOLS, Project, case, free_port, request
from everyday import C_FACTS, c_sources


@case("test", "python -m unittest -v", r"^(?:FAIL|ERROR): .*", r'File "\S+", line \d+', r"^\w+Error.*", r"^Ran \d+", r"^FAILED .*")
def unittest(p: Project) -> bytes:
    bodies = {70: "self.assertEqual([1, 2, 3], [1, 2, 4])", 300: "{}['price']"}
    tests = (f"    def test_{name}(self): {bodies.get(i, 'pass')}\n" for i, name in enumerate(p.names(400)))
    p.write("test_shop.py", "import unittest\nclass Shop(unittest.TestCase):\n" + "".join(tests))
    return p.run("python", "-m", "unittest", "-v")


@case("test", "prove -v", r"^not ok .*", r"t/\w+\.t line \d+", r"(?:got|expected): '\d+'", r"^Files=\d+, Tests=\d+", r"^Result: .*")
def prove(p: Project) -> bytes:
    for noun in NOUNS:
        tests = (f"is(41, {41 + (noun == 'paths' and i == 9)}, '{name}');\n" for i, name in enumerate(p.names(40)))
        p.write(f"t/{noun}.t", "use Test::More;\n" + "".join(tests) + "done_testing;\n")
    return p.run("prove", "-v")


@case("test", "./shop_test", r"shop_test\.cc:\d+", r"Which is: \d+", r"\[  FAILED  \] .*", r"\[  PASSED  \] .*")
def googletest(p: Project) -> bytes:
    tests = (f"TEST({name.split('_')[1]}, {name}) {{ EXPECT_EQ(40 + 1, {41 + (i == 60)}); }}\n" for i, name in enumerate(p.names(200)))
    p.write("shop_test.cc", "#include <gtest/gtest.h>\n" + "".join(tests))
    p.run("g++", "shop_test.cc", "-o", "shop_test", "-lgtest", "-lgtest_main")
    return p.run("./shop_test")


@case("test", "ctest --output-on-failure", r"\w+ \.*\*\*\*Failed", r"\d+% tests passed.*", r"\w+ \(Failed\)", "no-such-fixture.*")
def ctest(p: Project) -> bytes:
    tests = (f"add_test({name} {'cat no-such-fixture' if i == 120 else 'true'})\n" for i, name in enumerate(p.names(200)))
    p.write("CTestTestfile.cmake", "".join(tests))
    return p.run("ctest", "--output-on-failure")


@case("build", "cmake -G Ninja -B build && cmake --build build", *C_FACTS, r"^FAILED: .*", r"^ninja: build stopped.*")
def ninja(p: Project) -> bytes:
    sources = " ".join(f"src/{name}.c" for name in c_sources(p, 150))
    p.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.20)\nproject(shop C)\nadd_library(shop {sources})\n")
    return p.run("cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_C_FLAGS=-Wall") + p.run("cmake", "--build", "build", "--", "-k", "0")


@case("build", "javac -verbose -Xlint *.java", r"\w+\.java:\d+: (?:error|warning): .*", r"^\d+ errors?")
def javac(p: Project) -> bytes:
    names = [name.title().replace("_", "") for name in p.names(120)]
    bodies = {30: "java.util.List items;", 100: 'int total = "12";'}
    for i, name in enumerate(names):
        p.write(f"{name}.java", f"class {name} {{\n  {bodies.get(i, '')}\n}}\n")
    return p.run("javac", "-verbose", "-Xlint", *(f"{name}.java" for name in names))


@case("build", "python setup.py bdist_wheel", r"\w+DeprecationWarning: .*")
def wheel(p: Project) -> bytes:
    for name in [*p.names(150), "__init__"]:
        p.write(f"shop/{name}.py", "")
    p.write("setup.py", "from setuptools import setup\nsetup(name='shop', version='1', packages=['shop'])\n")
    return p.run("python", "setup.py", "bdist_wheel")


@case("build", "wget http://localhost/data.bin", r"‘data\.bin\.1’ saved \[\d+/\d+\]", "200 OK")
def wget(p: Project) -> bytes:
    p.write("data.bin", "0" * 20_000_000)
    port = free_port()
    with p.serve(port, "python", "-m", "http.server", "-b", "127.0.0.1", str(port)):
        return p.run("wget", f"http://127.0.0.1:{port}/data.bin")


@case("service", "django-admin runserver", r"KeyError: .*", r"shop\.py\", line \d+", r'"GET \S+ HTTP/1.1" (?:404|500)')
def django(p: Project) -> bytes:
    p.write("shop.py", """from django.http import HttpResponse
from django.urls import path
SECRET_KEY, DEBUG, ROOT_URLCONF = "bench", True, "shop"
def view(request, kind, number):
    return HttpResponse(kind * {True: 3}[number != 404])
urlpatterns = [path("<kind>/<int:number>", view)]
""")
    port, admin = free_port(), str(TOOLS / "django/bin/django-admin")
    with p.serve(port, admin, "runserver", str(port), "--noreload", "--settings=shop", "--pythonpath=.") as log:
        for i in range(800):
            request(port, "/nowhere" if i == 650 else f"/{p.random.choice(NOUNS)}/{i}")
    return log.read_bytes()


@case("service", "redis-server --loglevel verbose", r"DB saved on disk", r"Protocol error .*?\)", r"Ready to accept connections")
def redis(p: Project) -> bytes:
    port = free_port()
    with p.serve(port, "redis-server", "--bind", "127.0.0.1", "--port", str(port), "--loglevel", "verbose") as log:
        for i in range(400):
            with socket.create_connection(("127.0.0.1", port)) as client:
                client.sendall({150: b"SAVE\r\n", 290: b"*x\r\n"}.get(i, b"INCR visits\r\n"))
                client.recv(100)
    return log.read_bytes()


@case("build", "dpkg -i *.deb", r"dpkg: error processing .*", r"\S+ depends on absent.*", r"Errors were encountered.*")
def dpkg(p: Project) -> bytes:
    names = [name.replace("_", "-") for name in p.names(100)]
    for i, name in enumerate(names):
        fields = f"Package: {name}\nVersion: 1.{i}\nArchitecture: all\nMaintainer: bench\nDescription: empty\n"
        p.write(f"{name}/DEBIAN/control", fields + ("Depends: absent\n" if i == 40 else ""))
        p.run("dpkg-deb", "--build", name)
    p.write("root/var/lib/dpkg/status", "")
    options = (f"--root={p.root}/root", "--log=dpkg.log", "--force-not-root,bad-path,unsafe-io")
    return p.run("dpkg", *options, "-i", *(f"{name}.deb" for name in names), PATH="/usr/sbin:/usr/bin:/sbin:/bin")


@case("build", "python -m compileall shop", r"\*\*\* .*", r"SyntaxError: .*", r"def broken\(:")
def compileall(p: Project) -> bytes:
    for i, name in enumerate(p.names(300)):
        p.write(f"shop/{name.split('_')[1]}/{name}.py", "def broken(:\n" if i == 111 else "")
    return p.run("python", "-m", "compileall", "shop")


@case("build", "go build -x ./...", r"\w+\.go:\d+:\d+: .*")
def go_build(p: Project) -> bytes:
    p.write("go.mod", "module shop\n\ngo 1.19\n")
    for i, name in enumerate(p.names(80)):
        p.write(f"{name}/{name.split('_')[0]}.go", f"package {name}\nvar Total int = {'missing' if i == 50 else 1}\n")
    return p.run("go", "build", "-x", "./...")
