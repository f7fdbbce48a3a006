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


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())]
    assert links and [link for link in links if not link.exists()] == []
