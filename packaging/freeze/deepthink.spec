# PyInstaller's recipe, for all three systems. build.py runs it, and prepares the sandbox and icons first.
import sys
from importlib import metadata
from pathlib import Path

sys.path.insert(0, SPECPATH)
import contents
import notices

work = Path(workpath).parent

analysis = Analysis(
    ["entry.py"],
    hiddenimports=contents.hidden_imports(),
    excludes=list(contents.UNUSED),
    module_collection_mode=dict.fromkeys(contents.REPLACEABLE, "py"),
)
modules = analysis.pure
# Qt's hook would import Qt in every command and worker, and pass its paths on to other programs.
scripts = [script for script in analysis.scripts if script[0] != "pyi_rth_pyside6"]
binaries = list(filter(contents.is_wanted, analysis.binaries))
data = list(filter(contents.is_wanted, analysis.datas))

packages = contents.sources_of([*modules, *binaries, *data])
# The sandbox's image is named by the version of the tool that made it, and holds some of its code.
maker = metadata.distribution("componentize-py")
data += [each for each in contents.data_of([maker]) if ".dist-info" in each[0]]
data += [*contents.data_of(packages), *contents.own_files()]
data += [(f"deepthink/resources/sandbox/image/{each.name}", str(each), "DATA") for each in work.glob("sandbox/*.cwasm")]

others = [each for each in (*packages, maker) if each.name not in (contents.OWN, "pyinstaller")]
notices.refuse_copyleft(others, [name for name, _, _ in (*binaries, *data)])
carried = [
    source
    for name, source, kind in binaries
    if sys.platform == "linux" and kind == "BINARY" and contents.is_from_system(source) and "python" not in name
]
(work / "THIRD-PARTY-NOTICES.txt").write_text(notices.notices(others, carried), encoding="utf-8")

archive = PYZ(modules)
icon = {"win32": str(work / "icons/deepthink.ico"), "darwin": str(work / "icons/deepthink.icns")}.get(sys.platform)
# A Windows program either always opens a console, or can never print to one.
consoles = {"deepthink": True, "deepthink-window": False} if sys.platform == "win32" else {"deepthink": False}
programs = [
    EXE(archive, scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, binaries, data, name="deepthink")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Deepthink.app",
        icon=icon,
        bundle_identifier="deepthink-desktop",
        version=metadata.version(contents.OWN),
        info_plist={"NSHighResolutionCapable": True, "LSMinimumSystemVersion": "15.0"},
    )
