import gc
import weakref

import pytest

torch = pytest.importorskip("torch", reason="needs the local extra")

from helpers import read_jsonl  # noqa: E402
from tiny_models import one_thread, save  # noqa: E402, F401

import sentiforge  # noqa: E402

STUDY = """\
releases:
  one: {build: negation, per_template: 1}
  two: {build: negation, per_template: 1, seed: 1}
systems:
  A: {model: "hf:a", max_tokens: 2}
  B: {model: "hf:b", max_tokens: 2}
  A at length: {model: "hf:a", max_tokens: 3}
prompts: {plain: {}, short: {prompt_template: short.j2}}
limit: 2
"""


@pytest.mark.slow
def test_a_study_holds_one_network_at_a_time_and_loads_each_once(tmp_path):
    for name in "ab":
        save(tmp_path / name, "llama")
    (tmp_path / "study.yaml").write_text(STUDY)
    (tmp_path / "short.j2").write_text("{{ text }}")
    made, alive = [], []

    def watch(parent, name, child):
        if name == "lm_head":
            alive.append(sum(earlier() is not None for earlier in made))
            made.append(weakref.ref(parent))

    gc.disable()
    hook = torch.nn.modules.module.register_module_module_registration_hook(watch)
    try:
        for _ in range(2):
            assert not sentiforge.study(tmp_path / "study.yaml", tmp_path / "out").failures
    finally:
        hook.remove()
        gc.enable()
    assert alive == [0, 0]

    [last] = tmp_path.glob("out/runs/two/a-at-length-short-*.jsonl")
    release = sentiforge.build("negation", tmp_path, per_template=1, seed=1)
    options = {"max_tokens": 3, "limit": 2, "prompt_template": tmp_path / "short.j2"}
    alone = sentiforge.run(release, f"hf:{tmp_path / 'a'}", tmp_path / "alone.jsonl", **options)
    assert [x["prediction"] for x in read_jsonl(last)] == [
        x["prediction"] for x in read_jsonl(alone.path)
    ]
