"""The .vsix, which is a zip. It needs no source tree, npm or network."""

import json
import os
import re
import sys
from pathlib import Path
from xml.sax.saxutils import escape

from asm.misasim.dialect import OPERATIONS
from asm.standard.dialect import MARS
from harness.bundles.packed_files import Packed, as_zip
from harness.languages.assembly.puzzle import calls_of
from harness.model.rubric import FILE_NAME
from harness.parts.played.puzzle_source import BUNDLED, PuzzleSource
from harness.reports.view import Json
from harness.support.version import VERSION

EXTENSION_NAME = f"msweep-{VERSION}.vsix"

_FILES = Path(__file__).with_name("extension")
_CONTENT_TYPES = """\
<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<!-- msweep -->
<Default Extension=".js" ContentType="application/javascript"/>
<Default Extension=".json" ContentType="application/json"/>
<Default Extension=".md" ContentType="text/markdown"/>
<Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"""
_MANIFEST = """\
<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
<Metadata>
<Identity Language="en-US" Id="{name}" Version="{version}" Publisher="{publisher}"/>
<DisplayName>{displayName}</DisplayName>
<Description>{description}</Description>
</Metadata>
<Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
<Dependencies/>
<Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/></Assets>
</PackageManifest>
"""


def extension() -> bytes:
    files = {path.name: path.read_bytes() for path in sorted(_FILES.iterdir()) if not path.name.startswith(".")}
    package = json.loads(files["package.json"]) | {"version": VERSION}
    made = {"package.json": package, "grammar.json": _grammar(), "facts.json": _facts()}
    files |= {name: json.dumps(content, indent=1).encode() for name, content in made.items()}
    manifest = _MANIFEST.format_map({key: escape(str(value)) for key, value in package.items()})
    return as_zip(
        [
            # It never changes, so it comes first: an earlier bundle is known by its opening bytes.
            Packed("[Content_Types].xml", _CONTENT_TYPES.encode()),
            Packed("extension.vsixmanifest", manifest.encode()),
            *(Packed(f"extension/{name}", data) for name, data in files.items()),
        ]
    )


def _facts() -> Json:
    """What the extension must know before it has found msweep."""
    calls = (call for name in BUNDLED for call in calls_of(PuzzleSource(name).load()).values())
    # The extension may be handed to a class, so the path leaves out the name of its packer's home folder.
    python, home = Path(sys.executable), os.path.expanduser("~")
    shown = str("~" / python.relative_to(home) if python.is_relative_to(home) else python)
    return {"interrupts": sorted({call.number for call in calls}), "rubricFile": FILE_NAME, "python": shown}


def _grammar() -> Json:
    """For TextMate. It has the instructions of every dialect."""
    rows = {**MARS.operations, **OPERATIONS}
    # The longest first, or `add` would be found in `add.s`.
    names = sorted({*rows, *MARS.pseudo_instructions}, key=lambda name: (-len(name), name))
    jumps = [name for name in names if (rows[name].group in ("branch", "jump") if name in rows else name[0] == "b")]
    others = [re.escape(name) for name in names if name not in jumps]
    scopes = {
        "string.quoted.single": r"'(?:[^\\']|\\.)'",
        "string.quoted.double": r'"(?:[^\\"]|\\.)*"?',
        "comment.line.number-sign": "#.*",
        "entity.name.function": r"\b\w+(?=\s*:)",
        "variable.other.register": r"\$\w+",
        "storage.type": r"\.\w+",
        "keyword.control": rf"(?i)\b(?:{'|'.join(jumps)})\b",
        "keyword.other": rf"(?i)\b(?:{'|'.join(others)})\b",
        "constant.numeric": r"[-+]?\b(?:0[xX]\h+|\d+)\b",
    }
    patterns = [{"name": f"{scope}.msweep-mips", "match": pattern} for scope, pattern in scopes.items()]
    return {"scopeName": "source.msweep-mips", "patterns": patterns}
