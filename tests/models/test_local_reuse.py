"""Prefix reuse from copied caches, against plain `generate` on tiny random models."""

# ruff: noqa: E402
import json
import shutil

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from helpers import read_jsonl
from runs import release_of
from tiny_models import (
    SHAPE,
    TOKENIZER,
    expected,
    load,
    make_tokenizer,
    one_thread,  # noqa: F401
    questions,
    save,
    templated,
    texts,
    words,
)

import sentiforge
from sentiforge import DataError, UsageError
from sentiforge.models.base import Request
from sentiforge.models.local import LocalModel
from sentiforge.models.local.forking import CacheTrial, try_cache
from sentiforge.models.local.prompts import PromptEncoder
from sentiforge.models.options import RunOptions

WINDOWS = {"sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]}
LINEAR = {"layer_types": ["linear_attention", "full_attention"]}
EXPERTS = {"num_local_experts": 2, "num_experts_per_tok": 1}
MROPE = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]}
QWEN_VISION = {
    "depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32,
    "num_position_embeddings": 4, "patch_size": 2, "deepstack_visual_indexes": [],
}  # fmt: skip
VISION = {
    "qwen3_5": QWEN_VISION,
    "qwen3_vl": QWEN_VISION,
    "mistral3": {
        "model_type": "pixtral", "hidden_size": 16, "intermediate_size": 16, "image_size": 28,
        "num_hidden_layers": 1, "num_attention_heads": 2, "patch_size": 14,
    },
    "gemma4": None,
}  # fmt: skip


def long_rope(switch):
    factors = {"short_factor": [1.0] * 3, "long_factor": [2.0, 5.0, 9.0]}
    return {
        "original_max_position_embeddings": switch,
        "sliding_window": 262144,
        "rope_parameters": {"rope_type": "longrope", "partial_rotary_factor": 0.75, **factors},
    }


ARCHITECTURES = {
    "qwen3_5": LINEAR | {
        "linear_key_head_dim": 8, "linear_value_head_dim": 8, "linear_num_key_heads": 2,
        "linear_num_value_heads": 4, "rope_parameters": MROPE | {"partial_rotary_factor": 1.0},
    },
    "lfm2": {"layer_types": ["conv", "full_attention"], "block_multiple_of": 8},
    "granitemoehybrid": LINEAR | EXPERTS | {
        "mamba_n_heads": 4, "mamba_d_state": 8, "mamba_chunk_size": 16,
        "shared_intermediate_size": 16,
    },
    "gemma3_text": WINDOWS | {"tie_word_embeddings": False},
    "gemma4": WINDOWS | {
        "num_hidden_layers": 4, "layer_types": WINDOWS["layer_types"] * 2, "global_head_dim": 16,
        "num_kv_shared_layers": 2, "hidden_size_per_layer_input": 8,
        "vocab_size_per_layer_input": len(TOKENIZER),
    },
    "gpt_oss": WINDOWS | EXPERTS,
    "phi3": long_rope(1024),
    "mistral3": {"model_type": "mistral", "sliding_window": None},
    "qwen3_vl": {"rope_parameters": MROPE},
}  # fmt: skip


def build(folder, kind):
    if kind not in VISION:
        return save(folder, kind, **ARCHITECTURES[kind])
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind,
        text_config=SHAPE | ARCHITECTURES[kind] | {"vocab_size": len(TOKENIZER)},
        vision_config=VISION[kind],
        tie_word_embeddings=False,
    )
    network = transformers.AutoModelForImageTextToText.from_config(config).eval()
    network.save_pretrained(folder)
    TOKENIZER.save_pretrained(folder)
    return network


def watch(model):
    """The shape of each batch of tokens that reaches the network."""
    shapes = []
    model.checkpoint.network.register_forward_pre_hook(
        lambda _, __, given: shapes.append(given["input_ids"].shape), with_kwargs=True
    )
    return shapes


def asked(context, count, budget=4):
    return [Request(str(n), context, words(2 + n % 7, n), budget + n % 3) for n in range(count)]


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_fifty_questions_read_the_sample_once_and_match_generate(kind, tmp_path, caplog):
    network, model, requests = build(tmp_path, kind), load(tmp_path), asked(words(520, 0), 50)
    shapes = watch(model)
    replies, wanted = texts(model, requests), expected(network, requests[::13])
    assert {key: replies[key] for key in wanted} == wanted
    assert len(set(wanted.values())) > 2
    # This side also counts the trial, and the replies' tokens.
    read = sum(rows * width for rows, width in shapes)
    assert 15 * read <= sum(len(templated(r.context + r.query)) for r in requests)
    assert max(rows for rows, _ in shapes) == 50
    assert "slower path" not in caplog.text


@pytest.fixture(scope="module")
def hybrid(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hybrid")
    network = build(folder, "granitemoehybrid")
    return folder, expected(network, questions(80))


def test_later_batches_start_from_an_untouched_prefix(hybrid):
    model = load(hybrid[0], batch_size=2)
    replies = list(model.answer(questions(80)))
    assert {reply.id: reply.prediction for reply in replies} == hybrid[1]
    fresh = sum(r.usage["prompt_tokens"] - r.usage["cached_tokens"] for r in replies)
    assert fresh == model.count_tokens(questions(80)).with_reuse


def test_a_cache_half_written_when_memory_ran_out_is_dropped(hybrid):
    def allocate(module, inputs):
        if inputs[0].shape[0] * inputs[0].shape[1] > 50:
            torch.empty(2**60, dtype=torch.uint8)

    model = load(hybrid[0])
    texts(model, questions(80))  # The trial of its cache needs room too.
    model.checkpoint.network.model.layers[1].shared_mlp.register_forward_pre_hook(allocate)
    assert texts(model, questions(80)) == hybrid[1]


def test_a_cache_whose_copies_share_their_state_is_not_used(hybrid, caplog):
    def share(module, inputs, output):
        if (cache := output.get("cache")) is not None:
            layer = cache.layers[0]
            layer.__deepcopy__ = lambda _: layer

    model = load(hybrid[0])
    model.checkpoint.network.register_forward_hook(share)
    assert texts(model, questions(80)) == hybrid[1]
    assert "cannot go on from a copy of its cache" in caplog.text


def test_mamba_drops_its_state_unless_it_reads_a_token_at_a_time(tmp_path, caplog):
    network = save(tmp_path, "mamba")
    replies = list(load(tmp_path).answer(questions(80)))
    assert {reply.id: reply.prediction for reply in replies} == expected(network, questions(80))
    assert sum(reply.usage["cached_tokens"] > 0 for reply in replies) == 5
    assert "only a token at a time" in caplog.text


def test_a_dropped_state_is_found_though_it_moves_scores_no_more_than_rounding(tmp_path):
    network = save(tmp_path, "mamba", initializer_range=0.02).bfloat16()
    trial = try_cache(network, TOKENIZER)
    assert trial.stepwise and "ignored a part" in trial.fault


def test_a_cache_that_cannot_widen_serves_one_question_at_a_time(hybrid, caplog):
    def narrow(module, inputs, output):
        if output.get("cache") is not None:
            output["cache"].reorder_cache = None

    model = load(hybrid[0])
    model.checkpoint.network.register_forward_hook(narrow)
    replies = list(model.answer(questions(80)))
    assert {reply.id: reply.prediction for reply in replies} == hybrid[1]
    assert sum(reply.usage["cached_tokens"] > 0 for reply in replies) == 5
    assert "cannot be widened" in caplog.text


@pytest.mark.parametrize(("past_the_prefix", "crossed"), [(-20, False), (3, True), (14, True)])
def test_long_rope_reuses_a_prefix_only_on_one_side_of_its_switch(
    past_the_prefix, crossed, tmp_path, caplog
):
    context = words(900, 0)
    prefix = len(TOKENIZER.encode(context))
    assert prefix - 20 > 768  # so a first chunk of the usual size would end before the switch
    network = save(tmp_path, "phi3", **long_rope(prefix + past_the_prefix + 10))
    model, requests = load(tmp_path), asked(context, 3, budget=8)
    replies = list(model.answer(requests))
    assert {reply.id: reply.prediction for reply in replies} == expected(network, requests)
    assert ("cross the length" in caplog.text) == crossed
    assert all(reply.usage["cached_tokens"] for reply in replies[1:]) != crossed
    fresh = sum(r.usage["prompt_tokens"] - r.usage["cached_tokens"] for r in replies)
    assert fresh == model.count_tokens(requests).with_reuse


def test_eager_attention_reads_even_unshared_prompts_in_chunks(tmp_path):
    network, model = build(tmp_path, "gpt_oss"), load(tmp_path)
    requests = [Request("a", words(1100, 0), "?", 4)]
    shapes = watch(model)
    assert texts(model, requests) == expected(network, requests)
    assert max(rows * width for rows, width in shapes) <= 256


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_rounding_does_not_fail_the_trial(hybrid, dtype):
    checkpoint = load(hybrid[0], dtype=dtype).checkpoint
    assert try_cache(checkpoint.network, TOKENIZER) == CacheTrial(copies=True, widens=True)


def test_a_template_is_found_in_the_image_processors_file(tmp_path):
    build(tmp_path, "mistral3")
    (tmp_path / "chat_template.jinja").unlink()
    assert not LocalModel(str(tmp_path), RunOptions()).checkpoint.tokenizer.chat_template
    (tmp_path / "chat_template.json").write_text(json.dumps({"chat_template": "a template"}))
    tokenizer = LocalModel(str(tmp_path), RunOptions()).checkpoint.tokenizer
    assert tokenizer.chat_template == "a template"


@pytest.mark.parametrize(
    ("opening", "date"),
    [
        ("{{ strftime_now('%d %b %Y') if strftime_now is defined }}", "26 Jul 2024"),
        ("{% macro m() %}{{ 'on ' + strftime_now('%Y-%m-%d') }}{% endmacro %}{{ m() }}",
         "on 2024-07-26"),
        ("\n{% set form = '%B %-d, %Y' %}{{ strftime_now(form) }}", "\nJuly 26, 2024"),
    ],
)  # fmt: skip
def test_a_template_gets_a_fixed_date(opening, date):
    tokenizer = make_tokenizer(template=opening + " {{ messages[0].content }}")
    ids = PromptEncoder(tokenizer, False).encode("", "soup")
    assert tokenizer.decode(ids) == f"<s>{date} soup"


def test_reasoning_effort_reaches_the_template_and_the_settings(hybrid):
    plain, low, bad = (load(hybrid[0], reasoning_effort=level) for level in (None, "low", "x"))
    assert low.settings() == plain.settings() | {"reasoning_effort": "low"}
    assert "reasoning_effort" not in plain.settings()
    low.checkpoint.tokenizer = bad.checkpoint.tokenizer = make_tokenizer(
        template="{{ raise_exception('no such level') if reasoning_effort == 'x' }}"
        "{{ reasoning_effort }}: {{ messages[0].content }}"
    )
    request, shown = Request("a", "", "soup", 1), []
    low.checkpoint.network.get_input_embeddings().register_forward_pre_hook(
        lambda _, inputs: shown.append(TOKENIZER.decode(inputs[0][0]))
    )
    list(low.answer([request]))
    assert shown == ["<s>low: soup"]
    with pytest.raises(UsageError, match="no such level"):
        bad.count_tokens([request])
    assert load(hybrid[0], reasoning_effort="none").count_tokens([request]).prompt
    with pytest.raises(UsageError, match="takes no --reasoning-effort"):
        load(hybrid[0], reasoning_effort="low").count_tokens([request])


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    save(folder := tmp_path_factory.mktemp("llama"), "llama")
    return folder


@pytest.mark.parametrize(
    ("first", "moved_to", "then", "resumes"),
    [
        ("m/a", ".", "{}/m/a", True),
        ("{}/m/a", ".", "./m/a/", True),
        ("m/a", "m", "a", True),
        ("../m/a", "m/b", "{}/m/a", True),
        ("m/a", ".", "m/b", False),
        ("{}/m/b", "m", "a", False),
    ],
)
def test_a_folder_named_in_another_way_resumes(
    first, moved_to, then, resumes, llama, tmp_path, monkeypatch
):
    for name in "ab":  # with their times, so that only the name tells them apart
        shutil.copytree(llama, tmp_path / "m" / name)
    out = tmp_path / "run.jsonl"

    def run(count, name):
        model = f"hf:{name.format(tmp_path)}"
        sentiforge.run(release_of([{}] * count), model, out, max_tokens=1, device="cpu")

    monkeypatch.chdir(tmp_path / "m" if first.startswith("..") else tmp_path)
    run(1, first)
    monkeypatch.chdir(tmp_path / moved_to)
    if resumes:
        run(2, then)
        assert [row["id"] for row in read_jsonl(out)] == ["0", "1"]
        (tmp_path / "m/a/config.json").touch()
    with pytest.raises(DataError, match="another run"):
        run(3, then)
