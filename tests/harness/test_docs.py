import re

from tests.support import ROOT, msweep


def test_the_readmes_session_is_real():
    command, output = re.search(
        r"```console\n\$ msweep (.*?)\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL
    ).groups()
    assert msweep(*command.split()).stdout == output


def test_links_lead_to_files_and_headings():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                    page.name
                )
