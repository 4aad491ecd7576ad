"""What the recipes export, loaded by the runtime: Dewpoint's layout, the paper's model and a fine-tuned tagger."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from efir import EfirError, Punctuator
from efir.punctuation import bundle
from efir.punctuation.labels import Mark

torch = pytest.importorskip("torch", reason="needs the extra `train`")
pytest.importorskip("num2words", reason="needs the extra `train`")

from training.punctuation import export, finetune, paper, pruning  # noqa: E402

WORDS = "він сказав що приїде до києва завтра але ми йому не повірили".split()
ALWAYS_ASKS = [0, 0, 0, 30, 0]


def shipped():
    """The network, its tokenizer, and WORDS as a window."""
    network, tokenizer = export.read_member(bundle.SHIPPED, export.SHIPPED_MEMBER)
    return network, tokenizer, torch.tensor([tokenizer.encode(WORDS, is_pretokenized=True).ids])


@pytest.fixture(scope="module")
def dewpoint(tmp_path_factory):
    """Our network and its lowest layer under Dewpoint's names, classes and settings, and Python that must not run."""
    folder, (network, tokenizer, ids) = tmp_path_factory.mktemp("dewpoint"), shipped()
    for member in bundle.DEWPOINT_GRAPHS:
        export.write_member(folder, member, network, tokenizer, ids, as_dewpoint=True)
        (folder / member / bundle.MEMBER).write_text(json.dumps({"max_len": 128, "punct_bias": [0, 0, 0, 0, 30]}))
        del network.layers[1:]
    biases = {
        "punct_bias": [0] * 5,
        "punct_bias_per_lang": {"ar": ALWAYS_ASKS, "zh": ALWAYS_ASKS, "zh-tw": [0, 0, 30, 0, 0]},
    }
    (folder / bundle.ENSEMBLE).write_text(json.dumps({"weights": [4, 1], **biases}))
    (folder / bundle.GAZETTEER).write_text(json.dumps({"uk": {"києва": "КиЄва"}}))
    (folder / "dewpoint.py").write_text("raise SystemExit('ran')")
    return folder


def test_dewpoints_layout_loads_whole(dewpoint):
    punctuator = Punctuator(str(dewpoint))
    assert punctuator.restore(" ".join(WORDS), "uk").startswith("Він сказав, що приїде до КиЄва")
    assert not punctuator.predict(WORDS).posteriors.marks[:, Mark.COLON :].any()
    assert punctuator.restore("أين أنت", "ar") == "أين؟ أنت؟"
    assert punctuator.restore("كيف حالك اليوم") == "كيف؟ حالك؟ اليوم؟"
    assert [punctuator.restore("你好", code) for code in ("zh-CN", "zh-TW")] == ["你？好？", "你。好。"]


def test_an_ensemble_is_the_weighted_mean_of_its_members(dewpoint):
    whole, first, second = (
        Punctuator(str(dewpoint / member)).predict(WORDS).posteriors.marks for member in ["", *bundle.DEWPOINT_GRAPHS]
    )
    assert not np.allclose(first, second, atol=0.1)
    assert np.allclose(whole, 0.8 * first + 0.2 * second, atol=1e-5)


def test_a_member_alone_has_its_own_biases(dewpoint):
    assert Punctuator(str(dewpoint / "mmbert-base")).restore("він сказав") == "Він! Сказав!"


def test_dewpoint_loads_from_the_hubs_cache(dewpoint, efir, tmp_path, closed_hub):
    """There, each file is a link to a blob in another folder."""
    repository = tmp_path / "hub/models--valkayuh--dewpoint"
    (repository / "blobs").mkdir(parents=True)
    source = shutil.copytree(dewpoint, tmp_path / "source")
    for member, files in bundle.DEWPOINT_GRAPHS.items():
        path = source / "onnx" / member / "model.onnx"
        graph = export.onnx.load(path)
        export.onnx.save(graph, path, save_as_external_data=len(files) > 1, location=files[-1])
    for index, path in enumerate(path for path in source.rglob("*.*") if path.is_file()):
        link = repository / "snapshots" / bundle.DEWPOINT_REVISION / path.relative_to(source)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path.rename(repository / "blobs" / str(index)))
    hub = {"HF_ENDPOINT": closed_hub[0], "HF_HUB_CACHE": str(tmp_path / "hub")}
    assert efir("punctuate", "--model=dewpoint", stdin=" ".join(WORDS), **hub).stdout.startswith("Він сказав, що")
    refused = efir("punctuate", "--model=dewpoint", stdin="так", **hub | {"HF_HUB_CACHE": str(tmp_path / "empty")})
    assert refused.stderr.startswith("efir: cannot download valkayuh/dewpoint")


@pytest.mark.parametrize("settings", ["{", "[1]", '{"weights": [1]}', '{"weights": [1, 1], "punct_bias": "a"}'])
def test_broken_settings_give_one_line(dewpoint, tmp_path, settings):
    folder = shutil.copytree(dewpoint, tmp_path / "copy")
    (folder / bundle.ENSEMBLE).write_text(settings)
    with pytest.raises(EfirError, match="not valid"):
        Punctuator(str(folder))


def test_the_graph_computes_what_the_network_does(punctuator):
    network, _, ids = shipped()
    for logits, posteriors in zip(network.eval()(ids), punctuator.predict(WORDS).posteriors, strict=True):
        assert np.abs(logits[network.starts[ids]][1:-1].softmax(-1).detach().numpy() - posteriors).max() < 0.1


def test_pruning_keeps_the_marks_with_fewer_weights():
    network, _, ids = shipped()
    del network.layers[:-1]
    marks, cases, quotes = (logits.argmax(-1) for logits in network.eval()(ids))
    weights = sum(each.numel() for each in network.layers.parameters())
    pruning.prune(network, weights / 2, [(ids, torch.stack([marks, cases, quotes], -1))])
    pruned = pruning.Network.of(network.state_dict()).eval()
    assert sum(each.numel() for each in pruned.layers.parameters()) < 0.51 * weights
    assert torch.equal(pruned(ids)[0].argmax(-1), marks)


def test_the_papers_model_learns_and_loads_as_a_tagger(tmp_path):
    torch.manual_seed(0)
    written = paper.read("Було 5, а стало 17. Скільки буде? " * 40)
    tokenizer = paper.word_tokenizer([each.word.lower() for each in written])
    network, batches = (
        paper.PaperNetwork(tokenizer.get_vocab_size()),
        lambda seed: paper.windows(written, tokenizer, seed),
    )
    paper.fit(network, paper.Stage("", 15, 1e-2, 0), batches, [batches(0)()], tmp_path / "saved.pt", paper.plain_loss)
    paper.write_graph(network, export.start_member(tmp_path, "paper", tokenizer, {"max_len": paper.WORDS + 1}))
    restored = Punctuator(str(tmp_path / "paper")).restore("було 2024 а стало 3 скільки буде " * 12)
    assert restored.count("Було 2024, а стало 3. Скільки буде?") == 12


def test_fine_tuning_learns_a_newsrooms_habits(tmp_path, punctuator, monkeypatch):
    text = "Далі в ефірі: погода від МетеоПост. Не перемикайтеся, будь ласка.\r\n\r\n" * 110
    (tmp_path / "own.txt").write_text(text, "utf-16")
    command = [sys.executable, "-m", "training.punctuation.finetune", tmp_path / "own.txt", "-o", tmp_path / "own"]
    run = subprocess.run([*command, "--epochs=3"], cwd=Path(__file__).parents[1], capture_output=True, text=True)
    before, after = map(float, re.search(r"([\d.]+) before, ([\d.]+) with", run.stdout).groups())
    assert after > before
    assert "МетеоПост" in Punctuator(str(tmp_path / "own")).restore("погода від метеопост")
    monkeypatch.setattr(sys, "argv", list(map(str, command[2:])))
    with pytest.raises(SystemExit, match="exists already"):
        finetune.main()
