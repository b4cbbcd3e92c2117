"""The manual describes every parameter that ompi_info lists, and every message of the help file."""

from __future__ import annotations

import os
import re
import unittest
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import harness
import jobs

SOURCE = Path(__file__).resolve().parents[2]
DOCS = SOURCE / "docs"
HELP = SOURCE / "ompi/mca/coll/torus/help-mpi-coll-torus.txt"
FRAMEWORKS = ("coll", "topo")

# Every collective has these choices too, and the manual says so once.
ALWAYS = ("auto", "fallback")

# ompi_info's words for the values that the manual gives as one would type them.
BOOLEANS = {"false": "0", "true": "1"}
UNITS = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30}

Rows = Iterable[tuple[str, str]]


@dataclass(frozen=True)
class Tables:
    defaults: dict[str, str]  # by parameter
    algorithms: dict[str, list[str]]  # by collective
    variables: dict[str, str]  # the class and type, by performance variable


def ompi_info(framework: str) -> str:
    folders = [str(harness.BUILD / f"ompi/mca/{name}/torus/.libs") for name in FRAMEWORKS]
    environment = {
        **jobs.ENVIRONMENT,
        "OMPI_MCA_mca_base_component_path": ":".join([*folders, "SYSTEM_DEFAULT"]),
        # A site's own values would pass for the defaults.
        "OMPI_MCA_mca_base_param_files": os.devnull,
    }
    words = f"--param {framework} torus --level 9 --parsable".split()
    result = harness.run(os.environ["OMPI_INFO"], *words, env=environment)
    if result.returncode != 0 or f":param:{framework}_torus_" not in result.stdout:
        raise AssertionError(f"ompi_info lists no {framework}/torus:\n{result.stderr}")
    return result.stdout


def registered() -> Tables:
    text = "".join(ompi_info(framework) for framework in FRAMEWORKS)

    def field(kind: str, key: str) -> list[tuple[str, str]]:
        return re.findall(rf"^mca:\w+:torus:{kind}:(\w+):{key}:(.*)$", text, re.MULTILINE)

    algorithms = defaultdict(list)
    for name, choice in field("param", r"enumerator:value:\d+"):
        if match := re.fullmatch(r"coll_torus_(\w+)_algorithm", name):
            algorithms[match[1]].append(choice)
    types = dict(field("pvar", "type"))
    return Tables(
        {name: BOOLEANS.get(value, value) for name, value in field("param", "value")},
        dict(algorithms),
        {name: f"{kind}, {types[name].replace('_', ' ')}" for name, kind in field("pvar", "class")},
    )


def without_unit(value: str) -> str:
    match = re.fullmatch(r"(\d+)([KMG])", value)
    return str(int(match[1]) * UNITS[match[2]]) if match else value


def spell_out(rows: Rows, algorithms: dict[str, list[str]]) -> dict[str, str]:
    """OP in a name stands for each collective, and ALGORITHM for each that its calls can run."""
    return {
        name.replace("OP", op).replace("ALGORITHM", choice): value
        for name, value in rows
        for op, choices in algorithms.items()
        for choice in choices
        if choice != "auto"
    }


def documented(parameters: Rows, lists: Rows, variables: Rows) -> Tables:
    algorithms = {
        op: [*ALWAYS, *re.findall(r"\w+", choices)]
        for ops, choices in lists
        for op in re.findall(r"\w+", ops)
    }
    defaults = [(name, without_unit(value)) for name, value in parameters]
    return Tables(spell_out(defaults, algorithms), algorithms, spell_out(variables, algorithms))


def read_markdown(text: str) -> Tables:
    def rows(heading: str) -> Rows:
        """The first two columns of all tables whose first column has this heading."""
        for body in re.findall(rf"^\| {heading} \|.*\n[-|]+\n((?:\|.*\n)+)", text, re.MULTILINE):
            for line in body.replace("`", "").splitlines():
                cells = line.split("|")
                yield cells[1].strip(), cells[2].strip()

    return documented(rows("Parameter"), rows("OP"), rows("Variable"))


def opening(message: str) -> str:
    """A pattern for a message's first words, with any word in place of a conversion."""
    words = re.escape(" ".join(message.split()[:6]).rstrip(":;"))
    return re.sub("%[dsu]", r"\\S+", words)


class Manual(unittest.TestCase):
    maxDiff = None

    def test_parameters(self) -> None:
        """In a failure, lines with - are ompi_info's and lines with + are the page's."""
        page = read_markdown((DOCS / "parameters.md").read_text("utf-8"))
        for table, facts in vars(registered()).items():
            with self.subTest(table):
                self.assertTrue(facts, "ompi_info lists none")
                claims = vars(page)[table]
                # Only what differs, since there are over a hundred variables.
                self.assertEqual(
                    {name: fact for name, fact in facts.items() if claims.get(name) != fact},
                    {name: claim for name, claim in claims.items() if facts.get(name) != claim},
                )

    def test_messages(self) -> None:
        page = " ".join((DOCS / "troubleshooting.md").read_text("utf-8").split())
        messages = re.findall(r"^\[.+\]\n(.+)$", HELP.read_text("utf-8"), re.MULTILINE)
        self.assertTrue(messages, "the help file has none")
        self.assertEqual([], [text for text in messages if not re.search(opening(text), page)])


if __name__ == "__main__":
    harness.main(needs_lab=False)
