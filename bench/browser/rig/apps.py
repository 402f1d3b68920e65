"""Real applications on loopback: JupyterLab, Django's admin, Swagger UI, Datasette and Material for MkDocs."""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rig import programs
from rig.programs import REPOSITORY, TOOLS
from rig.site import Site, as_json, html


@dataclass(frozen=True)
class App:
    url: str
    folder: Path


def notebook() -> str:
    notes = {"cell_type": "markdown", "metadata": {}, "source": "# Sales\nTotals **by quarter**, in euros."}
    output = {"output_type": "stream", "name": "stdout", "text": "Quarter total 42\n"}
    code = {"cell_type": "code", "metadata": {}, "execution_count": 1, "source": 'print("Quarter total", 6 * 7)', "outputs": [output]}
    kernel = {"name": "python3", "display_name": "Python 3"}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}, "cells": [notes, code, code]})


@contextmanager
def jupyter() -> Iterator[App]:
    port = programs.free_port()
    with programs.folder() as home:
        files = home / "files"
        files.mkdir()
        (files / "sales.ipynb").write_text(notebook())
        (files / "notes.txt").write_text("Call the supplier.\n")
        settings = home / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false", "checkForUpdates": false}')
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token="]
        argv: programs.Argv = [TOOLS / "jupyter/bin/jupyter-lab", *options, "--LabApp.extension_manager=readonly", files]
        with programs.running(argv, home):
            yield App(programs.origin_once_listening(port), files)


# Every browser is signed in as REMOTE_USER, so that no job starts with a login.
DJANGO_SETTINGS = """
MIDDLEWARE.append("django.contrib.auth.middleware.RemoteUserMiddleware")
AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.RemoteUserBackend"]
"""

DJANGO_USERS = """
from django.contrib.auth.models import User
User.objects.create_superuser("admin")
for number in range(1, 41):
    User.objects.create_user(f"clerk{number:02}", f"clerk{number}@example.test")
"""


@contextmanager
def django() -> Iterator[App]:
    port = programs.free_port()
    python = TOOLS / "django/bin/python"
    with programs.folder() as home:
        programs.run([python, "-m", "django", "startproject", "shop", "."], home)
        with (home / "shop/settings.py").open("a") as settings:
            settings.write(DJANGO_SETTINGS)
        programs.run([python, "manage.py", "migrate"], home)
        programs.run([python, "manage.py", "shell", "-c", DJANGO_USERS], home)
        with programs.running([python, "manage.py", "runserver", "--noreload", str(port)], home, REMOTE_USER="admin"):
            yield App(programs.origin_once_listening(port), home)


def openapi() -> dict[str, object]:
    def operation(tag: str, summary: str) -> dict[str, object]:
        parameter = {"name": "name", "in": "query", "description": "Who is asking", "schema": {"type": "string"}}
        return {"tags": [tag], "summary": summary, "parameters": [parameter], "responses": {"200": {"description": "It worked"}}}

    paths = {"/save": {"get": operation("visits", "Note a visit")}}
    for things in ("orders", "customers", "invoices"):
        paths[f"/{things}"] = {method: operation(things, f"{method.title()} some {things}") for method in ("get", "post", "put", "delete")}
    return {"openapi": "3.0.0", "info": {"title": "Shop API", "version": "1"}, "paths": paths}


def swagger(site: Site) -> str:
    """Adds Swagger UI to the site, and returns its address."""
    site.folders.append(TOOLS / "web/node_modules/swagger-ui-dist")
    site.add("/openapi.json", as_json(openapi()))
    page = """<link rel=stylesheet href=swagger-ui.css><div id=app></div><script src=swagger-ui-bundle.js></script>
        <script>SwaggerUIBundle({url: "/openapi.json", dom_id: "#app", validatorUrl: null})</script>"""
    return site.add("/swagger", html("Swagger UI", page))


@contextmanager
def datasette() -> Iterator[App]:
    port = programs.free_port()
    with programs.folder() as home:
        orders = [(f"Order {number}", ("Peru", "Ghana", "Nepal")[number % 3]) for number in range(1, 41)]
        with closing(sqlite3.connect(home / "shop.db")) as database, database:
            database.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, name TEXT, country TEXT)")
            database.executemany("INSERT INTO orders (name, country) VALUES (?, ?)", orders)
        with programs.running([TOOLS / "sites/bin/datasette", "shop.db", "--port", str(port)], home):
            yield App(programs.origin_once_listening(port), home)


MKDOCS_SETTINGS = "{site_name: Manual, use_directory_urls: false, theme: {name: material, font: false, features: [content.code.copy]}}"


@contextmanager
def mkdocs(site: Site) -> Iterator[str]:
    """Adds this repository's manual to the site, and yields the address of one page."""
    with programs.folder() as home:
        shutil.copytree(REPOSITORY / "docs", home / "docs")
        (home / "mkdocs.yml").write_text(MKDOCS_SETTINGS)
        programs.run([TOOLS / "sites/bin/mkdocs", "build", "--quiet"], home, NO_MKDOCS_2_WARNING="1")
        site.folders.append(home / "site")
        yield f"{site.url}/browser.html"
