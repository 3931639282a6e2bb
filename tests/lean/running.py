"""Many cases in one Lean process."""

import json
import os
import re
import subprocess
from bisect import bisect
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from exactlearn.certificates import checker
from exactlearn.certificates.lean import claims

STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}
IMPORT = re.compile(r"(?m)^import .*\n")


def translated(document, compiled=False, by_name=True):
    """A certificate's theorem and its proof as one text. Python checks nothing of the proof."""
    game = checker.read_game(document, checker.Meter(0, 600, progress=False), _game_of(document))
    theorem = claims.theorem(document, game, compiled, by_name)
    return theorem.proof + theorem.result.removeprefix("import Proof")


def _game_of(document):
    return None if document["measure"] in checker.GAMES else document.get("game", "mq")


def axioms(messages):
    return set(re.search(r"depends on axioms: \[(.*?)]", messages[-1], re.DOTALL)[1].replace(",", " ").split())


@dataclass
class Lean:
    library: Path

    def run(self, texts):
        """What Lean says about each text."""
        lines, starts = sorted({line for text in texts for line in IMPORT.findall(text)}), []
        for place, text in enumerate(texts):
            starts.append(len(lines) + 1)
            lines += [f"{line}\n" for line in f"namespace C{place}\n{IMPORT.sub('', text)}\nend C{place}".split("\n")]
        with TemporaryDirectory() as folder:
            file = Path(folder, "Cases.lean")
            file.write_text("".join(lines), encoding="utf-8")
            path = {"LEAN_PATH": str(self.library / ".lake/build/lib/lean")}
            command = ["lean", "--json", "-DmaxErrors=0", file]
            done = subprocess.run(command, cwd=self.library, env=os.environ | path, capture_output=True, timeout=900)
        assert done.returncode in (0, 1) and not done.stderr, done.stderr
        said = [[] for _ in texts]
        for message in map(json.loads, done.stdout.splitlines()):
            assert message["pos"]["line"] >= starts[0], message
            said[bisect(starts, message["pos"]["line"]) - 1].append(f"{message['severity']}: {message['data']}")
        return said

    def accepts(self, texts):
        for text, messages in zip(texts, self.run(texts)):
            assert len(messages) == 1, (text[-400:], [message[:600] for message in messages])
            assert axioms(messages) <= STANDARD_AXIOMS

    def rejects(self, texts):
        """A check must come out false. A slip in the syntax would prove nothing."""
        for text, messages in zip(texts, self.run(texts)):
            errors = [message for message in messages if message.startswith("error")]
            assert errors and all(error.rstrip().endswith("is false") for error in errors), (text[-400:], messages)
            assert "sorryAx" in axioms(messages)
