"""The files in studies/ pass a dry run, with no API key."""

from pathlib import Path

import pytest

import sentiforge

STUDIES = Path(__file__).parents[1] / "studies"


@pytest.fixture
def dry_run(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENROUTER_API_KEY"):
        monkeypatch.delenv(name, raising=False)

    def run(name, sources=""):
        monkeypatch.setenv("SENTIFORGE_SOURCES", str(sources))
        found = sentiforge.study(STUDIES / f"{name}.yaml", dry_run=True)
        assert found.failures == {}
        return {(x.release, x.system): each for x, each in found.estimates.items()}

    return run


def test_the_text_analytics_study_asks_every_published_question(dry_run, sources):
    runs = dry_run("text-analytics", sources)
    published = [x for (release, _), x in runs.items() if release == "Published questions"]
    # 470 questions, on three samples of seven sizes.
    assert [x.items for x in published] == [470 * 3 * 7] * 8
    assert runs["Prompt styles", "GPT-5.4 mini"].items == 470 * 3 * 7 * 4


def test_the_negation_study_counts_the_installed_tools_and_names_the_others(dry_run, caplog):
    runs = dry_run("negation")
    assert {x.items for x in runs.values()} <= {288}
    assert len(runs) + caplog.text.count("Before the real run") == 8


def test_the_laptop_study_gives_each_system_the_items_that_it_can_take(dry_run, sources):
    pytest.importorskip("transformers")
    hub = pytest.importorskip("huggingface_hub")
    try:  # A dry run reads each model's config and tokenizer, but not its weights.
        hub.hf_hub_download("HuggingFaceTB/SmolLM2-360M-Instruct", "config.json")
    except OSError:
        pytest.skip("needs the Hugging Face Hub")
    runs = dry_run("laptop", sources)
    assert runs["Emotion", "VADER"] is runs["Emotion", "DistilBERT SST-2"] is None
    assert runs["Emotion", "BART zero-shot"].items == runs["Negation", "VADER"].items == 100
    assert not any(x.tokens.too_long for x in runs.values() if x)
