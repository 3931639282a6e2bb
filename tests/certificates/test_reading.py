"""Files as strangers send them: malformed, oversized, costly, or saved another way."""

import json
import os
import pickle
import random
import shutil
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import pytest
from typer.testing import CliRunner

import exactlearn as el
from certificates.forging import claiming, is_true
from certificates.malformed import MALFORMED, TEXT, VALID, changed
from exactlearn.certificates import checker
from exactlearn.cli import app

FROZEN = (Path(__file__).parent / "format_1.jsonl").read_bytes().splitlines()


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "proof.json").write_bytes(data)
        return tmp_path / "proof.json"

    return save


def test_certificates_of_format_1_stay_valid(saved):
    documents = list(map(json.loads, FROZEN))
    assert [el.check(saved(data)).status for data in FROZEN] == ["proved"] * len(FROZEN)
    used = {lemma["rule"] for document in documents for side in checker.RULES for lemma in document[side]}
    assert used == {rule for rules in checker.RULES.values() for rule in rules} - {"image"}  # Of format 2.
    assert {document["measure"] for document in documents} == set(list(checker.GAMES)[:6])


@pytest.mark.parametrize(("data", "complaint"), MALFORMED, ids=[complaint for _, complaint in MALFORMED])
def test_a_rejection_names_the_place(data, complaint, saved):
    verdict = el.check(saved(data))
    assert verdict.status == "refuted"
    assert complaint in verdict.detail


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_file_saved_by_an_editor(encoding, saved):
    text = json.dumps(VALID | {"names": {"class": 'é[[[[[[\\"{{{{{{'}}, indent=2, ensure_ascii=False, sort_keys=True)
    assert el.check(saved(text.replace("\n", "\r\n").encode(encoding)))


def test_a_pipe_is_read_and_written(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=el.Certificate(VALID).save, args=[pipe], daemon=True).start()
    assert el.check(pipe)
    assert pipe.is_fifo()


def test_the_limit_of_size(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(checker, "MAX_BYTES", len(TEXT))
    assert el.check(saved(TEXT))
    assert "the file is larger than" in el.check(saved(TEXT + b" ")).detail
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[TEXT + b" "], daemon=True).start()
    assert "the certificate is larger than" in el.check(pipe).detail


def test_bad_arguments(tmp_path):
    for argument, message in (tmp_path / "absent", "No such file"), (tmp_path, "directory"), (3, "not a int"):
        with pytest.raises(el.InputError, match=message):
            el.check(argument)
    for limit in -1, float("nan"), "3":
        with pytest.raises(el.InputError, match="time limit"):
            el.check(VALID, time_limit=limit)


def test_a_document_that_is_not_json():
    cyclic = dict(VALID)
    cyclic["names"] = cyclic
    for document in cyclic, VALID | {"matrix": {1, 2}}, VALID | {"value": 10**5000}:
        assert "not JSON" in el.check(document).detail


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_fuzzed_documents():
    rng = random.Random(0)
    odd = [None, True, -1, 0, 1, 2, 10**30, 1.5, float("inf"), "", "mq", "1/2", "\ud800", [], [[]], [0], [[0, 1]], {}]
    for _ in range(1500):
        document = json.loads(rng.choice(FROZEN))
        for _ in range(rng.randint(1, 2)):
            parts = [document, document[rng.choice(list(document))]]
            spots = [spot for part in parts if isinstance(part, dict | list) for spot in places(part)]
            holder, key = rng.choice(rng.choice([spots, [spot for spot in spots if isinstance(spot[0], dict)]]))
            if rng.random() < 0.2:
                del holder[key]
            else:
                other, place = rng.choice(spots)
                holder[key] = json.loads(json.dumps(rng.choice([rng.choice(odd), other[place]])))
        assert el.Certificate(document).text(20).startswith(("proved", "rejected"))


def test_fuzzed_bytes():
    rng = random.Random(0)
    for _ in range(2000):
        data = bytearray(rng.choice(FROZEN[1:-1]))  # The two covers are slow by brute force.
        start = rng.randrange(len(data))
        data[start : start + rng.choice([0, 1, 1, 5, len(data)])] = rng.choices(
            b'[]{},:"\\-.e0123\x00\xff', k=start % 3
        )
        try:
            proof = checker.verify(bytes(data))
        except checker.Rejected:
            continue
        assert is_true(proof.document)


def tall(count, lemma, **fields):
    """A small file about many concepts, each with a label of its own."""
    document = {"format": 1, "measure": "mq", "matrix": [[row] for row in range(count)], "adversary": [lemma]}
    return claiming(document | fields, 0, 1)


def test_a_small_file_cannot_fill_the_memory():
    document = tall(60_000, {"rule": "packing", "set": [0, 1], "bound": 1}, measure="eq")
    tracemalloc.start()
    verdict, peak = el.check(document), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert verdict.status == "unknown"
    assert "adversary[0] of 1: the memory limit" in verdict.detail
    assert peak < 2**26


def test_a_time_limit_stops_a_long_check():
    rows = [[row >> x & 1 for x in range(15)] for row in range(2**15)]
    verdict = el.check(tall(0, {"rule": "counting", "set": [0, 1], "bound": 1}, matrix=rows, eps="1/9"), time_limit=0.5)
    assert verdict.status == "unknown"
    assert "the time limit of 0.5 s" in verdict.detail
    assert el.check(VALID, time_limit=0).status == "unknown"


def test_progress_and_the_default_time_limit(monkeypatch, capsys):
    clock = iter(range(10**6))
    monkeypatch.setattr(checker, "monotonic", lambda: next(clock))
    assert "the time limit of 10" in el.check(json.loads(FROZEN[1])).detail
    printed = capsys.readouterr()
    assert "[2 s] checking adversary[0] of 1" in printed.err
    assert not printed.out
    assert el.check(json.loads(FROZEN[1]), time_limit=float("inf"), progress=False)
    assert not capsys.readouterr().err


def test_save_and_load(saved, tmp_path):
    certificate = el.Certificate.load(saved(FROZEN[2]))
    certificate.save(tmp_path / "copy.json")
    assert el.Certificate.load(tmp_path / "copy.json") == certificate == pickle.loads(pickle.dumps(certificate))
    with pytest.raises(el.InputError, match="is not a certificate: format must be 1"):
        el.Certificate.load(saved(changed(format=3)))
    with pytest.raises(el.InputError, match="cannot write"):
        certificate.save(tmp_path / "absent" / "copy.json")


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    def fail_half_way(path, text, **_):
        path.write_bytes(text[:9].encode())
        raise OSError(28, "No space left on device")

    path = saved(b"old")
    monkeypatch.setattr(Path, "write_text", fail_half_way)
    with pytest.raises(el.InputError, match="No space left"):
        el.Certificate(VALID).save(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


OUTCOMES = [(TEXT, [], 0, "proved: "), (TEXT[:-1], [], 1, "rejected: "), (TEXT, ["--time-limit", "0"], 3, "unknown: ")]


@pytest.mark.parametrize(("data", "options", "status", "start"), OUTCOMES, ids=["proved", "rejected", "unknown"])
def test_the_command_and_the_copied_checker_agree(data, options, status, start, saved, tmp_path):
    arguments = [str(saved(data)), *options]
    copy = shutil.copy(checker.__file__, tmp_path)
    alone = subprocess.run([sys.executable, "-I", "-S", copy, *arguments], capture_output=True, text=True, timeout=60)
    command = CliRunner().invoke(app, ["check", *arguments])
    assert alone.returncode == command.exit_code == status
    assert alone.stdout == command.stdout
    assert alone.stdout.startswith(start)


def test_the_command(saved, tmp_path):
    printed = CliRunner().invoke(app, ["check", str(saved(TEXT)), "--json", "--explain"]).stdout
    assert json.loads(printed)["status"] == "proved"
    assert "ask 0" in json.loads(printed)["text"]
    absent = CliRunner().invoke(app, ["check", str(tmp_path / "absent")])
    assert absent.exit_code == 2
    assert "cannot read" in absent.stderr


def test_checking_imports_no_engine_and_no_model(saved):
    script = "import sys, exactlearn as el; assert el.check(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, saved(TEXT)], capture_output=True, text=True, check=True)
    heavy = ("numba", "numpy", "z3", "pysat", "exactlearn_solvers", "exactlearn.models", "exactlearn.measures")
    assert [module for module in loaded.stdout.split() if module.startswith(heavy)] == []
