import re

import harness
from tests.harness.public_names import option_names
from tests.support import ROOT, msweep


def test_the_readmes_example_is_real():
    command, output = re.search(
        r"```console\n\$ msweep (.*?)\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL
    ).groups()
    assert msweep(*command.split()).stdout == output


def test_links_lead_to_files_and_headings():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                    page.name
                )


def test_the_page_of_commands_names_every_command_option_and_api_name():
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    words = {word for name in option_names() for word in name.split()[1:3]}
    options = {word for word in words if word.startswith("--")}
    commands = words - options - {"ARGUMENT", "msweep", "P-S-V"}
    # Only the kit's program, editors and bundles give these, and --help hides them.
    assert options - set(re.findall(r"--[a-z-]+", page)) == {"--kit", "--stdio", "--others-code", "--rubric-files"}
    assert commands <= set(re.findall(r"`msweep (\w+)", page))
    assert set(harness.__all__) <= set(re.findall(r"`(\w+)", page.partition("## Python API")[2]))
