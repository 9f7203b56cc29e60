import csv
import io
import json
import re
import shutil
import subprocess
import warnings

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from scipy.stats import ttest_rel

import morphpose as mp
from morphpose._base.progress import watcher
from morphpose._cli.main import main
from morphpose.methods import Keyframes, Pad

PANDA = mp.samples.character()
CLIPS = {"walk": mp.samples.walk(), "run": mp.samples.run()}


def shifted(_model, train, seed):
    """A method whose position error is 1 cm for each training clip, and 1 mm more for each seed."""
    return lambda clip: mp.Clip(lambda t: clip(t).translate("hips", x=len(train) + seed / 10), 0, clip.end)


def untrainable(_model, _train, _seed):
    raise RuntimeError("no GPU")


def walks_only(_model, _train, _seed):
    warnings.warn("a draft", stacklevel=1)
    return lambda clip: clip if clip.duration > 0.8 else clip(0)


def test_each_cell_is_a_seed_on_a_clip():
    results = mp.experiment(PANDA, shifted, train=CLIPS["walk"], test=CLIPS, seeds=[0, 5])
    np.testing.assert_allclose(results["shifted"]["position"], [[0.01, 0.01], [0.015, 0.015]])
    assert list(results["shifted"]) == ["position", "rotation", "l2p", "l2q", "npss", "foot_slide", "jerk"]
    rows = list(csv.DictReader(io.StringIO(results.to_csv())))
    assert [(row["seed"], row["clip"]) for row in rows] == [(seed, clip) for seed in "05" for clip in CLIPS]
    assert float(rows[2]["position"]) == results.rows[2]["position"] == results["shifted"]["position"][1, 0]
    assert "| shifted | 12.5 ± 3.5 |" in results.to_markdown(["position"])


def test_a_failure_loses_only_its_own_cells():
    chosen = ["position", mp.metrics.jerk, lambda _model, motion, _truth: 1 / round(motion.duration - 0.9)]
    results = mp.experiment(PANDA, [untrainable, walks_only, shifted], test=CLIPS, metrics=chosen)
    is_lost = {name: np.isnan(list(results[name].values()))[:, 0].tolist() for name in results}
    assert is_lost["untrainable"] == [[True, True]] * 3
    assert is_lost["walks_only"][:2] == [[False, True]] * 2
    assert is_lost["shifted"] == [[False, False], [False, False], [True, True]]
    assert not results.ok
    for note in (
        "untrainable failed in 2 of 2 runs: RuntimeError: no GPU",
        "must be a Clip",
        "1 trial: a draft",
    ):
        assert note in str(results)


def test_an_executor_gives_the_same_numbers(executor):
    test = {"slow": mp.Clip(lambda t: CLIPS["walk"](t / 2), 0, 1)}
    methods = [Pad("thin-plate", keys=10, layout="fitted"), Keyframes("cubic"), untrainable]
    serial, spread = (
        mp.experiment(PANDA, methods, train=CLIPS, test=test, seeds=2, executor=one)
        for one in (None, executor)
    )
    assert serial.rows == spread.rows
    assert [row["error"] is None for row in serial.rows] == [True] * 4 + [False] * 2


def test_progress_counts_the_trials():
    seen = []
    token = watcher.set(lambda *count: seen.append(count))
    mp.experiment(PANDA, [Pad("nearest", keys=4), shifted], test=CLIPS, seeds=2, metrics="position")
    watcher.reset(token)
    assert seen == [(done, 4) for done in range(4)]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"methods": {"RBF": "heightfield"}}, TypeError, r"methods\.Pad"),
        ({"metrics": ["positon"]}, ValueError, "did you mean 'position'"),
        ({"metrics": {"seed": "position"}}, ValueError, "field"),
        ({"seeds": 0}, ValueError, "at least 1"),
        ({"seeds": [1, 1]}, ValueError, "repeat"),
        ({"test": mp.samples.swim()}, ValueError, "another rig"),
    ],
)
def test_wrong_arguments_are_refused_before_any_work(arguments, error, words):
    with pytest.raises(error, match=words):
        mp.experiment(PANDA, **{"methods": untrainable, "test": CLIPS} | arguments)


def test_ties_are_those_of_a_paired_t_test(rng):
    scores = dict(zip("abcdef", rng.normal(np.arange(6)[:, None] * 0.5 + 9, 1, (6, 5)), strict=True))

    def method(row):
        return lambda _model, _train, seed: lambda _clip: mp.Clip(CLIPS["walk"], 0, row[seed])

    methods = {name: method(row) for name, row in scores.items()}
    results = mp.experiment(
        PANDA, methods, test=CLIPS["walk"], seeds=5, metrics={"s": lambda _, clip: clip.end}
    )
    best, *others = sorted(scores, key=lambda name: scores[name].mean())
    tied = [best, *(name for name in others if ttest_rel(scores[name], scores[best]).pvalue > 0.05)]
    assert 1 < len(tied) < 6
    assert str(results).endswith(f"can't tell apart {', '.join(map(repr, tied))}.")


def test_tables_compile_with_latex(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex and booktabs")
    labels = [r"$\alpha=2$ & 5%", "[a]_b^c #{~}\\", "(µ) <x|y>", "*"]
    methods = dict(zip(labels, [shifted, Keyframes("cubic", every=2), untrainable, shifted], strict=True))
    results = mp.experiment(PANDA, methods, test=CLIPS, seeds=2)
    plain, typeset = results.to_latex(), results.to_latex(["position", "foot_slide"], math=True)
    assert r"\$\textbackslash{}alpha=2\$ \& 5\% &" in plain
    assert r"method & position (mm) & foot slide (cm/s) \\" in typeset
    assert re.search(r"\n\$\\alpha=2\$ \\& 5\\% & 20\.50* \$\\pm\$ 0\.7\d* &", typeset)
    assert typeset.splitlines()[5].split(" & ")[1].startswith(r"\textbf{")
    report = mp.compare(mp.samples.dance(), ["nearest", "cubic"], samples=9).to_latex("all")
    body = "\n".join([plain, typeset, report])
    paper = tmp_path / "paper.tex"
    paper.write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", paper], cwd=tmp_path, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stdout[-800:]


def test_the_plot_and_the_video_show_what_was_measured(tmp_path):
    offsets = iter([40, 0, 0, 0])  # training it again would give another result

    def drifting(_model, _train, _seed):
        offset = next(offsets)
        return lambda clip: mp.Clip(lambda t: clip(t).translate("hips", z=offset), 0, clip.end)

    results = mp.experiment(PANDA, [drifting, untrainable], test=CLIPS, seeds=2)
    assert results.plot("position", ax=Figure().add_subplot()).lines[0].get_xdata() == pytest.approx([400, 0])
    frame = np.array(
        Image.open(results.record(tmp_path / "run.gif", "run", fps=2, size=(60, 80))).convert("L")
    )
    tops = [np.flatnonzero((panel[16:] < 200).any(axis=1))[0] for panel in np.split(frame, 2, axis=1)]
    assert tops[0] < tops[1] - 8


def test_a_pad_puts_the_root_back():
    trip = mp.motion.travel(PANDA, CLIPS["walk"].looped().trim(0, 3))
    replay = Pad("heightfield")(PANDA, {"trip": trip}, 0)(trip)
    still = mp.motion.in_place(PANDA, trip)
    in_place = mp.metrics.position(PANDA, Pad("heightfield")(PANDA, {"trip": trip}, 0)(still), still)
    assert mp.metrics.position(PANDA, replay, trip) == pytest.approx(in_place, rel=0.1)
    assert in_place < 0.01 < 0.3 < mp.metrics.position(PANDA, still, trip)


def test_splines_beat_straight_lines_on_a_capture(corpus, capsys):
    path = corpus / "characters/bvh/cmu_01_01.bvh"
    assert main(["experiment", str(path), "--fps", "30", "--metric", "position", "--json"]) == 0
    errors = {row["method"]: row["position"] for row in json.loads(capsys.readouterr().out)}
    assert errors["cubic"] < 0.6 * errors["linear"]
    assert errors["monotone"] < 0.8 * errors["linear"]


def test_the_command_runs_folders_and_a_users_method(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for folder, (name, clip) in zip(("train", "test/more"), CLIPS.items(), strict=True):
        (tmp_path / folder).mkdir(parents=True)
        mp.export(PANDA, f"{folder}/{name}.bvh", clips={name: clip})
    (tmp_path / "network.py").write_text(
        "def echo(model, train, seed):\n    print(*train)\n    return lambda c: c"
    )
    words = "experiment test --train train --scheme cubic --keys 5 --curve cubic --method network:echo"
    assert main([*words.split(), "--seeds", "2", "--csv", "--record", "all.gif"]) == 0
    out, err = capsys.readouterr()
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [row["method"] for row in rows[::2]] == ["cubic pad", "cubic curve", "network:echo"]
    assert (rows[-1]["clip"], float(rows[-1]["position"]), err) == ("run", 0, "walk\nwalk\n")
    assert (tmp_path / "all.gif").exists()
    assert main(["experiment", "test", "--scheme", "nearest", "--keys", "99"]) == 1
    assert main(["experiment", "test", "--keys", "5"]) == 2
    assert "--keys needs --scheme" in capsys.readouterr().err
