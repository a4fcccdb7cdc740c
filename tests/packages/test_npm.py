"""Finding npm packages, and the API that their types or JSDoc give."""

import json
from pathlib import Path

import pytest

from local_websearch.deadline import Deadline
from local_websearch.errors import UsageError
from local_websearch.packages import npm
from local_websearch.packages.files import PackageFiles
from local_websearch.packages.npm.api import declarations
from local_websearch.packages.project import find_project
from tests.packages.projects import search, write

FIRE = "/** Fires it. */\nexport declare function fire(heat: number): void;\n"


@pytest.fixture(autouse=True)
def repository():
    write(".", {".git/HEAD": "", "package.json": "{}"})


def install(name, files, folder=None, **manifest):
    manifest = json.dumps({"name": name, "version": "1.2.0"} | manifest)
    write(folder or f"node_modules/{name}", files | {"package.json": manifest})


def link(path, target):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).symlink_to(Path(target).absolute())


def find(name, folder="."):
    return npm.find(find_project(folder), name, Deadline())


def api(files=None, folder=".", **manifest):
    """Name or alias -> declaration."""
    if files:
        install("kiln", files, **manifest)
    package = find("kiln", folder)
    found = declarations(package, PackageFiles(package))
    return {name: each for each in found for name in (each.name, *each.aliases)}


def test_a_name_returns_its_entry_with_the_version_and_line():
    install("kiln", {"index.d.ts": f"{FIRE}export declare function cool(): void;", "README.md": "# Kiln\n\nBisque."})
    text = search("kiln.fire", "kiln").text
    assert "kiln 1.2.0 (installed)" in text and "index.d.ts:2\nfunction fire(heat: number): void\n" in text
    assert "Fires it." in text and "cool" not in text
    assert "Bisque." in search("bisque", "npm:kiln").text


@pytest.mark.parametrize(
    ("path", "manifest"),
    [
        ("t/a.d.ts", {"types": "t/a.d.ts"}),
        ("t/a.d.ts", {"typings": "./t/a"}),
        ("t/a.d.ts", {"main": "t/a.js"}),
        ("t/index.d.ts", {"main": "t"}),
        ("t/a.d.mts", {"exports": "./t/a.mjs"}),
        ("t/a.d.cts", {"exports": {"require": {"types": "./t/a.d.cts"}}}),
        ("t/a.d.ts", {"exports": {".": [{"types@<4": "./old.d.ts", "types": "./t/a.d.ts"}]}}),
        ("t/a.d.ts", {"types": "a.d.ts", "typesVersions": {"<4": {"*": ["old"]}, ">=4": {"*": ["t/*"]}}}),
        ("src/index.ts", {"types": "dist/unbuilt.d.ts"}),
        ("index.d.ts", {"types": 3, "exports": [None], "typesVersions": {"*": 1}, "repository": []}),
    ],
)
def test_the_manifest_leads_to_the_types(path, manifest):
    found = api({path: FIRE, "old.d.ts": "export function fire(): never;"}, **manifest)
    assert found["kiln.fire"].comment == "Fires it."


@pytest.mark.parametrize(
    "front",
    [
        'export * from "./core.js";',
        'export type * from "./core";',
        'export { fire } from "./core";',
        'import { fire as a } from "./core";\nexport { a as fire };',
        'import core = require("./core");\nexport = core;',
        'import * as core from "./core";\nexport import fire = core.fire;',
        'export * from "./index";\nexport * from "#core";',
        'export * from "@acme/heat";',
        'export const fire: typeof import ("./core").fire;',
        'import { fire } from "./core";\ndeclare namespace kiln { export { fire } }\nexport = kiln;',
        'export interface A<in T, out U> { a: import("x").B<T> }\n%% ??\nexport * from "./core";',
    ],
)
def test_a_reexport_has_the_name_that_users_import(front):
    install("@acme/heat", {"index.d.ts": FIRE})
    found = api({"index.d.ts": front, "core.d.ts": FIRE}, exports="./index.js", imports={"#core": "./core.js"})
    assert (found["kiln.fire"].name, found["kiln.fire"].comment, found["kiln.fire"].line) == (
        "kiln.fire",
        "Fires it.",
        2,
    )


def test_subpaths_and_namespaces():
    front = 'import * as k from "./core";\nexport * from "./core";\nexport { k };'
    files = {"index.d.ts": front, "core.d.ts": FIRE, "v1/index.d.ts": front, "v1/core.d.ts": FIRE}
    exports = {".": "./index.js", "./v1": "./v1/index.js", "./glazes/*": "./out/*.js"}
    found = api(files | {"out/ash.d.ts": "export default function (coats: number): void;"}, exports=exports)
    assert found["kiln.k.fire"] is found["kiln.fire"] is not found["kiln/v1.fire"]
    assert "kiln/v1.k.fire" not in found
    assert found["kiln/glazes/ash"].signature == "function (coats: number): void"


def test_types_packages_are_followed_and_their_files_merged():
    install("kiln", {"index.js": "exports.fire = function () {};"})
    front = """
        /// <reference path="./common/fire.d.ts" />
        import * as core from "kiln-core";
        export = kiln;
        declare const kiln: kiln.Static;
        declare namespace kiln { interface Static extends core.Base {} }
    """
    more = 'import "../index";\ndeclare module "../index" { interface Static {\n/** Fires it. */\nfire(): void } }'
    install("@types/kiln", {"index.d.ts": front, "common/fire.d.ts": more})
    install("@types/kiln-core", {"index.d.ts": "export interface Base { cool(): void }"})
    found = api()
    assert found["kiln.fire"].comment == "Fires it." and found["kiln.Static.cool"].name == "kiln.cool"


def test_ambient_modules_and_globals():
    found = api({"index.d.ts": 'declare module "kiln" { function fire(): void }\ndeclare var glow: number;'})
    assert (found["kiln.fire"].signature, found["glow"].signature) == ("function fire(): void", "var glow: number")


def test_members_overloads_and_options():
    found = api(
        {
            "index.d.ts": """
                declare class Oven { /** Opens it. */ open(): void; private secret; #hidden }
                export default class Kiln extends Oven {
                    /** Builds one. */
                    constructor(options?: Options);
                    /** By heat. */
                    fire(heat: number): void;
                    /** By cone.
                     * @example
                     * # kiln.fire("6")
                     */
                    fire(cone: string): void;
                }
                type Without<T, K> = Omit<T, K>;
                interface Options { vent?: { size?: number }; shelf: Shelf; [extra: string]: unknown }
                export interface Shelf { depth: number }
                export interface Shelf { width: number }
                export type Small = Omit<Options, "vent"> & { tiny: true };
                export type Wrapped = Without<Shelf, never>;
                export type Mapped = { [K in keyof Shelf<1>]?: boolean } & Options["vent"];
                export type Later = Promise<Shelf>;
                export declare enum Cone { Low = 1, High }
                export {};
            """
        }
    )
    kiln, fire = found["kiln.Kiln"], found["kiln.Kiln.fire"]
    assert "constructor(options?: Options)" in kiln.signature and kiln.comment == "Builds one."
    assert kiln.members == ["open"] and found["kiln.Kiln.open"].comment == "Opens it."
    assert fire.signature == "fire(heat: number): void\nfire(cone: string): void"
    assert fire.comment == 'By heat.\n\nBy cone.\n@example\n```js\n# kiln.fire("6")\n```'
    present = "Options.vent.size kiln.Small.shelf kiln.Small.tiny kiln.Small.shelf.width kiln.Wrapped.depth"
    assert {*present.split(), "kiln.Cone.High", "kiln.Mapped.depth", "kiln.Mapped.size"} <= found.keys()
    absent = "kiln.Kiln.secret kiln.Small.vent kiln.Later.depth kiln.Options Options.extra"
    assert found.keys().isdisjoint(absent.split())


def test_jsdoc_where_there_are_no_types():
    front = "const Kiln = require('./lib/kiln');\nconst { cool } = require('./lib/more');\nKiln.cool = cool;\n"
    kiln = """
        class Kiln {
          constructor() { this.heat = 20; }
          /** Fires it. */
          fire(heat = 900) { return 1; }
          /** @private */
          leak() {}
        }
        /** Opens it. */
        Kiln.prototype.open = function (wide) { return 1; };
        Object.defineProperty(Kiln, 'HOT', { value: 1 });
        module.exports = Kiln;
    """
    more = "/** Cools it. */\nfunction cool(to) { return 1; }\nmodule.exports = { cool };"
    found = api({"index.js": f"{front}module.exports = Kiln;", "lib/kiln.js": kiln, "lib/more.js": more})
    assert (found["kiln.Kiln.fire"].signature, found["kiln.cool"].comment) == ("fire(heat = 900)", "Cools it.")
    assert found["kiln.Kiln.open"].signature == "Kiln.prototype.open = function (wide)"
    assert {"kiln.Kiln.heat", "kiln.Kiln.HOT"} <= found.keys() and "kiln.Kiln.leak" not in found


def test_pnpms_links_and_store():
    store = "node_modules/.pnpm"
    install("kiln", {"index.d.ts": 'export * from "heat";'}, f"{store}/kiln@1.2.0/node_modules/kiln")
    install("heat", {"index.d.ts": FIRE}, f"{store}/heat@3.0.0/node_modules/heat", version="3.0.0")
    link(f"{store}/kiln@1.2.0/node_modules/heat", f"{store}/heat@3.0.0/node_modules/heat")
    link("apps/web/node_modules/kiln", f"{store}/kiln@1.2.0/node_modules/kiln")
    assert "kiln.fire" in api(folder="apps/web")
    assert find("heat", "apps/web").version == "3.0.0"


def test_the_nearest_copy_wins_and_nested_ones_are_found():
    install("kiln", {})
    install("kiln", {}, "app/node_modules/kiln", version="2.0.0")
    install("@acme/ash", {}, "node_modules/kiln/node_modules/@acme/ash")
    assert (find("kiln").version, find("Kiln/sub", "app").version) == ("1.2.0", "2.0.0")
    assert find("@acme/ash").name == "@acme/ash"
    assert [find(name) for name in ("absent", "../app", "@acme", "")] == [None] * 4


def test_an_alias_and_a_package_of_types_alone():
    write(".", {"package.json": '{"dependencies": {"oven": "npm:kiln@^1"}}'})
    install("kiln", {}, "node_modules/oven")
    install("@types/runtime", {})
    assert [find(name).name for name in ("oven", "kiln", "runtime")] == ["oven", "oven", "@types/runtime"]


@pytest.mark.parametrize(
    "listing", [{"package.json": '{"workspaces": ["libs/*"]}'}, {"pnpm-workspace.yaml": "packages: ['libs/**']"}]
)
def test_a_workspaces_member_is_read_again_when_it_changes(listing):
    write(".", listing)
    install("kiln", {"src/index.ts": "export function fire(heat = 900) {}"}, "libs/kiln", dependencies={"ash": "1"})
    assert "heat = 900" in search("kiln.fire", "kiln").text
    write("libs/kiln", {"src/index.ts": "export function fire(heat = 1200) {}"})
    assert "heat = 1200" in search("kiln.fire", "kiln").text
    assert list(npm.direct_names(find_project("."))) == ["ash"]


@pytest.mark.parametrize(("files", "advice"), [({}, "npm install"), ({".pnp.cjs": ""}, "nodeLinker")])
def test_a_declared_package_that_is_not_installed(files, advice):
    write(".", files | {"package.json": '\ufeff{"devDependencies": {"kiln": "1"}}'})
    with pytest.raises(UsageError, match=advice):
        find("kiln")


@pytest.mark.parametrize(
    ("written", "folder"),
    [
        ("acme/kiln", ""),
        ("github:acme/kiln#main", ""),
        ("git+https://github.com/acme/kiln.git", ""),
        ("git@github.com:acme/kiln.git", ""),
        ("https://github.com/acme/kiln/tree/main/libs/kiln", "libs/kiln"),
        ({"url": "git+ssh://git@github.com/acme/kiln.git", "directory": "./libs/kiln/"}, "libs/kiln"),
    ],
)
def test_the_repository(written, folder):
    install("kiln", {}, repository=written)
    assert (find("kiln").repository_url, find("kiln").repository_folder) == ("https://github.com/acme/kiln", folder)


def test_nothing_leads_out_of_the_project_or_to_its_secrets(tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    install("ash", {"index.d.ts": FIRE}, outside)
    write(".", {"secrets.txt": FIRE, "package.json": '{"dependencies": {"ash": "1"}, "workspaces": ["../*", "/*"]}'})
    link("node_modules/ash", outside)
    link("node_modules/kiln/out.d.ts", outside / "index.d.ts")
    link("node_modules/kiln/secret.d.ts", "secrets.txt")
    paths = ["./out", "./secret", "ash", "../../secrets.txt", f"{'../' * 20}{outside}/index", f"{outside}/index", "\0"]
    front = "".join(f'export * from "{path}";\n' for path in paths) + "export const safe: 1;"
    exports = {".": "./index.js", "./a": f"{outside}/index.d.ts", "./b/*": f"{outside}/*", "./c/*": "../../*"}
    assert api({"index.d.ts": front}, types=f"{outside}/index.d.ts", exports=exports).keys() == {"kiln", "kiln.safe"}
    with pytest.raises(UsageError, match="leads out of the project"):
        find("ash")


def test_circular_and_very_long_chains_end():
    chain = "".join(f"export interface A{n} extends A{n + 1} {{ m{n}: A0 }}\n" for n in range(40))
    aliases = "".join(f"import b{n} = b{n + 1};\n" for n in range(2000))
    found = api({"index.d.ts": f'{chain}{aliases}export {{ b0 }};\nexport * as self from "./index";'})
    assert "kiln.A0.m39" in found and len(found) < 3000


def test_a_workspace_gives_the_versions_that_its_members_use_and_not_a_hoisted_one():
    write(
        ".", {"package.json": '{"workspaces": ["apps/*"]}', "apps/web/package.json": '{"dependencies": {"kiln": "4"}}'}
    )
    install("kiln", {"index.d.ts": FIRE}, version="3.0.0")
    install("kiln", {"index.d.ts": FIRE}, "apps/web/node_modules/kiln", version="4.0.0")
    assert search("kiln.fire").text.startswith("1 definition from kiln 4.0.0 (installed).\n[")
    write(".", {"apps/admin/package.json": '{"dependencies": {"kiln": "3"}}'})
    assert 'The folder "apps/admin" uses kiln 3.0.0' in search("kiln.fire").text
    assert "from kiln 3.0.0" in search("kiln.fire", "kiln@3").text


def test_a_subfolder_s_packages_are_found_from_the_root():
    write("frontend", {"package.json": '{"dependencies": {"kiln": "1"}}', "package-lock.json": "{}"})
    install("kiln", {"index.d.ts": FIRE}, "frontend/node_modules/kiln")
    assert "Fires it." in search("kiln.fire").text


def test_a_module_of_node_names_its_types():
    install("@types/node", {"index.d.ts": 'declare module "node:fs" { /** Opens it. */ function open(): void }'})
    assert "Opens it." in search("fs.open", "node:fs").text


def test_a_miss_says_when_there_are_no_types():
    install("kiln", {"index.js": "export function fire() {}"})
    assert "No types are installed" in search("kiln.preheat", "kiln").text
    install("@types/kiln", {"index.d.ts": FIRE})
    assert "No types" not in search("kiln.preheat", "kiln").text
    assert "// @types/kiln/index.d.ts:2" in search("kiln.fire", "kiln").text
