import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_the_reference_is_that_of_the_code():
    pytest.importorskip("pedbayes_ros.msg", reason="needs the built messages: `make test` builds them")
    fresh = subprocess.run([sys.executable, ROOT / "docs/reference.py"], capture_output=True, text=True, check=True)
    assert fresh.stdout == (ROOT / "docs/reference.md").read_text(), "run `make docs`"


def sections_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^-\w]", "", title.lower().replace(" ", "-")) for title in titles]


def test_every_link_leads_to_a_file_and_a_section():
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")):
        for file, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists() and (not section or section in sections_of(target)), (page.name, file, section)
