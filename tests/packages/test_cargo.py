"""Finding Rust crates, and the API that their source gives."""

import json
from pathlib import Path

import pytest

from local_websearch.deadline import Deadline
from local_websearch.errors import UsageError, WebToolError
from local_websearch.packages import cargo
from local_websearch.packages.cargo.api import declarations
from local_websearch.packages.files import PackageFiles
from local_websearch.packages.project import find_project
from tests.packages.projects import archive, search, write
from tests.support.product import tool

FIRE = "/// Fires it.\npub fn fire(heat: u32) -> bool { true }\n"
REGISTRY = "registry+https://registry.example/"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cargo")
    monkeypatch.setenv("CARGO_HOME", str(folder))
    write(".", {".git/HEAD": "", "Cargo.lock": "version = 4\n"})
    return folder


def lock(name, version="1.2.0", source=REGISTRY, dependencies=()):
    entry = f'[[package]]\nname = "{name}"\nversion = "{version}"\ndependencies = {json.dumps(dependencies)}\n'
    with Path("Cargo.lock").open("a") as file:
        file.write(entry + (f'source = "{source}"\n' if source else ""))


def crate(folder, name, files, version="1.2.0", manifest=""):
    write(folder, files | {"Cargo.toml": f'[package]\nname = "{name}"\nversion = "{version}"\n{manifest}'})


def install(home, name, files, version="1.2.0", manifest=""):
    lock(name, version)
    crate(home / f"registry/src/example-0/{name}-{version}", name, files, version, manifest)


def find(name):
    return cargo.find(find_project("."), name, Deadline())


def api(home, files, manifest=""):
    """Name or alias -> declaration."""
    install(home, "hot-kiln", files, manifest=manifest)
    package = find("hot_kiln")
    found = declarations(package, PackageFiles(package))
    return {name.removeprefix("hot_kiln::"): each for each in found for name in (each.name, *each.aliases)}


def test_a_path_returns_its_entry_with_the_version_and_line(home):
    install(home, "hot-kiln", {"src/lib.rs": f"{FIRE}pub fn cool() {{}}"})
    text = search("hot_kiln::fire", "hot-kiln").text
    assert "hot-kiln 1.2.0 (installed)" in text and "src/lib.rs:2\npub fn fire(heat: u32) -> bool\n" in text
    assert "cool" not in text


@pytest.mark.parametrize(
    "root",
    [
        "mod fire; pub use self::fire::fire;",
        "mod fire; pub use crate::fire::*;",
        "mod a { pub(crate) mod b { pub use super::super::fire::{self as c, fire}; } } mod fire; pub use a::{b::fire};",
        '#[path = "fire.rs"] mod other; pub use other::fire;',
        '#[cfg_attr(a, path = "absent.rs")] #[cfg_attr(b, path = "fire.rs")] mod sys; pub use sys::fire;',
        "mod nested; pub use nested::deep::fire;",
        "cfg_hot! { mod fire; cfg_hotter! { pub use fire::fire; } }",
        "cfg_if::cfg_if! { if #[cfg(unix)] { mod fire; } else { mod absent; } } pub use fire::fire;",
        "pub use warmth::*;",
        "extern crate warmth as other; pub use other::fire;",
    ],
)
def test_a_reexport_has_the_path_that_users_write(home, root):
    install(home, "heat", {"src/lib.rs": FIRE})
    files = {"src/lib.rs": root, "src/fire.rs": FIRE, "src/nested/mod.rs": "pub mod deep;", "src/nested/deep.rs": FIRE}
    found = api(home, files, '[dependencies.warmth]\npackage = "heat"')
    assert found.keys() == {"hot_kiln", "fire"}
    assert (found["fire"].comment, found["fire"].line) == ("Fires it.", 2)


def test_items_and_their_members(home):
    root = """
        //! All about kilns.
        pub mod prelude { pub use crate::ovens::Kiln; }
        pub mod ovens {
            #[derive(Clone)]
            pub struct Kiln {
                /// In kelvins.
                pub heat: u32,
                secret: u8,
            }
        }
        mod impls;
        pub enum Cone { Low(u8), High }
        pub trait Glaze { fn coat(&self); }
        #[doc(hidden)]
        pub fn internal() {}
        pub(crate) fn restricted() {}
        #[cfg(test)]
        pub fn tested() {}
    """
    impls = """
        use crate::ovens::Kiln;
        impl Kiln {
            #[doc = include_str!("../docs/new.md")]
            pub const fn new() -> Self { todo!() }
            fn leak(&self) {}
        }
        impl Default for Kiln { fn default() -> Self { todo!() } }
        macro_rules! documented { ($macro:item) => {
            /// Stacks them.
            #[macro_export]
            $macro
        }; }
        documented! { macro_rules! stack { (@inner) => {}; ($($pot:expr),*) => {}; } }
    """
    new = "Makes one.\n\n```\n# use a::b;\n#\n#[test]\nlet a = 1;\n```\n\n```toml\n# kept\n```\n\n[`Cone`]: crate::Cone"
    found = api(home, {"src/lib.rs": root, "src/impls.rs": impls, "docs/new.md": new})
    kiln = found["prelude::Kiln"]
    assert (kiln.name, kiln.members, kiln.comment) == ("hot_kiln::ovens::Kiln", ["new"], "Implements: Default")
    assert kiln.signature == "#[derive(Clone)]\npub struct Kiln {\n  pub heat: u32,\n}"
    assert found["ovens::Kiln::heat"].comment == "In kelvins." and found["hot_kiln"].comment == "All about kilns."
    assert found["ovens::Kiln::new"].comment == "Makes one.\n\n```\n#[test]\nlet a = 1;\n```\n\n```toml\n# kept\n```"
    assert found["stack"].signature == "macro_rules! stack {\n  ($($pot:expr),*) => { … };\n}"
    assert found["stack"].comment == "Stacks them." and {"Cone::Low", "Glaze::coat"} <= found.keys()
    assert found.keys().isdisjoint(["internal", "restricted", "tested", "impls", "ovens::Kiln::secret"])


def test_items_that_a_macro_of_the_file_declares(home):
    root = """
        macro_rules! cones {
            (@none) => {};
            ($visibility:vis $owner:ident: $( $(#[$docs:meta])* ($name:ident, $heat:expr) ),+ $(,)?) => {
                /// A scale.
                $visibility struct $owner;
                impl $owner { $( $(#[$docs])* pub const $name: Heat<$owner> = $heat; )+ }
            };
        }
        macro_rules! forever { ($($a:tt)*) => { pub mod m {} forever!($($a)* $($a)* $($a)*); }; }
        cones! {
            pub Cone:
            /// The "coolest".
            ///
            /// Of all.
            (LOW, f(600, 1)),
            (HIGH, 1300),
        }
        forever!();
        bitflags::bitflags! { pub struct Vents: u8 { const TOP = 1 << 1; } }
    """
    found = api(home, {"src/lib.rs": root})
    assert found["Vents::TOP"].signature == "pub const TOP: Self = 1 << 1"
    low, high = found["Cone::LOW"], found["Cone::HIGH"]
    assert (low.signature, low.line) == ("pub const LOW: Heat<Cone> = f(600, 1)", 11)
    assert (found["Cone"].comment, low.comment, high.comment) == ("A scale.", 'The "coolest".\n\nOf all.', "")


def test_of_several_versions_the_projects_own_is_used(home):
    for version in ("1.9.0", "1.10.0", "2.0.0"):
        install(home, "kiln", {}, version)
    assert find("kiln").version == "2.0.0"
    lock("app", source="", dependencies=["kiln 1.9.0"])
    assert find("kiln::Oven").version == "1.9.0" and list(cargo.direct_names(find_project("."))) == ["kiln"]


@pytest.mark.parametrize(
    "members", [{"app": ["kiln 2.0.0"], "old": ["kiln 1.9.0"]}, {"old": ["kiln 1.9.0", "kiln 2.0.0"]}]
)
def test_a_workspaces_other_version_is_named_and_can_be_searched_and_read(home, members):
    for version in ("0.5.0", "1.9.0", "2.0.0"):
        install(home, "kiln", {"src/lib.rs": FIRE}, version)
    for member, dependencies in members.items():
        lock(member, source="", dependencies=dependencies)
        crate(f"crates/{member}", member, {})
    result = search("kiln::fire", "kiln")
    assert "from kiln 2.0.0" in result.text
    assert result.details["notices"] == [
        'The folder "crates/old" uses kiln 1.9.0. For that, set docs to "cargo:kiln@1.9.0".'
    ]
    cited = search("kiln::fire", "cargo:kiln@1.9.0").details["passages"][0]["url"]
    assert "index of kiln 1.9.0" in tool("web_fetch", url=cited).text


def test_vendored_git_and_path_dependencies(home):
    commit = "abcdef0" + "1" * 33
    lock("ash")
    lock("clay", source=f"git+https://github.com/acme/clay.git?branch=main#{commit}")
    lock("slip", source="")
    published = {".cargo_vcs_info.json": json.dumps({"git": {"sha1": commit}, "path_in_vcs": "crates/ash"})}
    crate("vendor/ash", "ash", published, manifest='repository = "https://github.com/acme/ash/"')
    crate(home / "git/checkouts/clay-0/abcdef0/crates/clay", "clay", {})
    crate("libs/slip", "slip", {})
    ash, clay = find("ash"), find("clay")
    assert (ash.repository_url, ash.repository_folder) == ("https://github.com/acme/ash", "crates/ash")
    assert (clay.repository_url, clay.ref) == ("https://github.com/acme/clay", commit)
    assert find("slip").editable_folders == [Path("libs/slip").resolve()]


def test_a_crate_that_is_not_downloaded(home):
    lock("kiln")
    crate("vendor/kiln", "kiln", {}, "0.9.0")
    crate(".", "app", {}, manifest='[dependencies]\nash = "1"')
    for name in ("kiln", "ash"):
        with pytest.raises(UsageError, match="cargo fetch"):
            find(name)
    assert find("absent") is None


def test_nothing_leads_outside(home):
    write(home, {"outside.rs": FIRE, "outside.md": "Secret."})
    write(".", {"secret.txt": FIRE})
    root = f"""
        #[path = "{home}/outside.rs"] pub mod a;
        #[path = "{Path("secret.txt").resolve()}"] pub mod b;
        #[path = "lib.rs"] pub mod c;
        #[doc = include_str!("{home}/outside.md")]
        #[doc = include_str!("{Path("secret.txt").resolve()}")]
        pub fn d() {{}}
    """
    found = api(home, {"src/lib.rs": root})
    assert found.keys() == {"hot_kiln", "d"} and not {"Secret.", "Fires"} & set(found["d"].comment.split())
    lock("ash", source="")
    crate(home / "ash", "ash", {})
    Path("ash").symlink_to(home / "ash")
    with pytest.raises(UsageError, match="inside the project"):
        find("ash")


def test_a_vendored_link_does_not_open_an_ignored_folder():
    lock("ash")
    write(".", {".gitignore": "private/\n", "vendor/README": ""})
    crate("private", "ash", {"src/lib.rs": FIRE, "README.md": "# Fire\n\nA secret."})
    Path("vendor/ash").symlink_to("../private")
    with pytest.raises(WebToolError, match="no README or source"):
        search("fire", "ash")


@pytest.mark.parametrize(
    ("commit", "ref"), [("a" * 40, "a" * 40), ("b" * 40, "v1.2.0"), ("", "v1.2.0"), ("main", "v1.2.0")]
)
def test_the_manual_is_at_the_published_commit_or_else_the_tag(home, github, commit, ref):
    files = {"src/lib.rs": FIRE, ".cargo_vcs_info.json": json.dumps({"git": {"sha1": commit}})}
    install(home, "ash", files, manifest='repository = "https://github.com/acme/ash"')
    manual = {"guide/book.toml": "", "guide/src/glazes.md": "# Glazes\n\nCeladon needs a reducing atmosphere."}
    for served in ("a" * 40, "v1.2.0", "main"):
        github.add(f"/repos/acme/ash/tarball/{served}", archive(manual))
    assert f"https://github.com/acme/ash/blob/{ref}/guide/src/glazes.md" in search("celadon", "ash").text
