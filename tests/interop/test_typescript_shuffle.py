"""The TypeScript shuffle gives the test vectors, which are read from the fairness page itself."""

import hashlib
import json
import re

import pytest

from tests.interop.programs import DIST, ROOT, run

pytestmark = pytest.mark.interop

PAGE = (ROOT / "docs/reference/fairness.md").read_text(encoding="utf-8")
VECTORS = PAGE.partition("### Test vectors")[2].partition("\n## ")[0]
SECRET, COMMITMENT, KEY = re.findall(r"`([0-9a-f]{64})`", VECTORS)
WORDS = [int(word) for word in re.search(r"words are (\d+), (\d+) and (\d+)", VECTORS).groups()]
ROWS = [line.split("|")[1:-1] for line in VECTORS.splitlines() if line.startswith("|")][2:]


def evaluate(expression):
    script = f"""
        import {{ deriveKey, rebuild, sha256, words }} from "{(DIST / "shuffle.js").as_uri()}";
        const secret = Buffer.from("{SECRET}", "hex");
        console.log(JSON.stringify({expression}));
    """
    result = run(["node", "--input-type=module", "--eval", script])
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_commitment_key_and_words_match_the_page():
    assert evaluate("sha256(secret).toString('hex')") == COMMITMENT
    assert evaluate("deriveKey(secret, []).toString('hex')") == KEY
    assert evaluate("(([a, b, c]) => [a, b, c])(words(deriveKey(secret, [])))") == WORDS


def test_the_page_has_shoes_to_check():
    assert len(ROWS) >= 6


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[-1].strip(" `"))
def test_shoe_matches_the_page(row):
    seeds, decks, stack, on_table, first_eight, digest = row
    recipe = {
        "seeds": re.findall("`(.+?)`", seeds),
        "decks": int(decks),
        "stack": stack.split(),
        "onTable": on_table.split(),
    }

    cards = evaluate(f"rebuild({{ secret, ...{json.dumps(recipe)} }})")

    assert cards[:8] == first_eight.split()
    assert hashlib.sha256("".join(cards).encode()).hexdigest().startswith(digest.strip(" `"))
