"""The local back end, against plain `generate` on tiny random models."""

# ruff: noqa: E402
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from runs import release_of, run_rows
from tiny_models import (
    TEMPLATE,
    TOKENIZER,
    TOKENIZERS,
    expected,
    generate,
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
from sentiforge.models.local.decoding import Job, TokenPicker, decode_reply
from sentiforge.models.local.limits import PACKABLE
from sentiforge.models.local.packing import attend_to_visible_keys, linear_by_onednn
from sentiforge.models.local.prompts import PromptEncoder
from sentiforge.models.options import RunOptions


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    return folder, save(folder, "llama")


@pytest.mark.parametrize("kind", sorted(PACKABLE))
def test_packing_matches_generate(kind, tmp_path, caplog):
    network = save(tmp_path, kind)
    assert texts(load(tmp_path), questions(80)) == expected(network, questions(80))
    assert "slower" not in caplog.text


@pytest.mark.parametrize(
    ("kind", "changes", "reason"),
    [
        ("mistral", {"sliding_window": 24}, "sliding"),
        ("gemma3_text", {"sliding_window": 24}, "sliding"),
        ("mamba", {}, "recurrent"),
        ("t5", {}, "encoder-decoder"),
        ("llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0}}, "position"),
    ],
)
def test_slower_paths_match_generate_and_say_so(kind, changes, reason, tmp_path, caplog):
    caplog.set_level("INFO", "sentiforge")
    network = save(tmp_path, kind, **changes)
    assert texts(load(tmp_path), questions()) == expected(network, questions())
    assert ("slower path" if kind == "t5" else "cannot pack") in caplog.text
    assert reason in caplog.text


@pytest.mark.parametrize("spoiled", [0.0, torch.nan])
def test_a_device_that_spoils_masked_attention_still_gives_plain_replies(llama, spoiled, caplog):
    def faulty_kernel(module, inputs, given, output):
        mask = given["attention_mask"]
        if mask is not None and mask.shape[-1] % 32 == 1:
            return torch.full_like(output[0], spoiled), None
        return output

    model, requests = load(llama[0]), questions(80)
    attention = model.checkpoint.network.model.layers[0].self_attn
    attention.register_forward_hook(faulty_kernel, with_kwargs=True)
    assert texts(model, requests) == expected(llama[1], requests)
    assert "packed attention differs from a plain pass" in caplog.text
    assert "from its cache only a token at a time" in caplog.text


def test_such_a_device_gets_no_padded_batch(tmp_path):
    def faulty_kernel(module, inputs, given, output):
        return output if given["attention_mask"] is None else (output[0] * 0, None)

    network = save(tmp_path, "mistral", sliding_window=512)
    model, requests = load(tmp_path), questions()[-3:]
    attention = model.checkpoint.network.model.layers[0].self_attn
    attention.register_forward_hook(faulty_kernel, with_kwargs=True)
    assert texts(model, requests) == expected(network, requests)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_rounding_does_not_stop_packing(llama, dtype, caplog):
    texts(load(llama[0], dtype=dtype), questions(80))
    assert "slower" not in caplog.text


@pytest.mark.parametrize("batch_size", [None, 2])
def test_several_chunks_and_packs(llama, batch_size):
    context = words(900, 0)
    requests = [Request(str(n), context, words(200, n + 1), 5) for n in range(5)]
    assert texts(load(llama[0], batch_size=batch_size), requests) == expected(llama[1], requests)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(
    ("batch", "key_heads", "queries", "shared", "rest"),
    [
        (1, 2, 1, 50, 0),
        (1, 2, 5, 50, 30),
        (1, 1, 300, 0, 300),
        (1, 2, 300, 70, 320),
        (3, 4, 40, 9, 40),
    ],
)
def test_a_shared_prefix_and_a_masked_rest_give_the_formula(
    batch, key_heads, queries, shared, rest, dtype
):
    torch.manual_seed(0)
    query = torch.randn(batch, queries, 4, 8).transpose(1, 2).to(dtype)
    key, value = torch.randn(2, batch, key_heads, 500, 8).to(dtype)[..., : shared + rest, :]
    sees = (torch.rand(batch, 1, queries, rest) < 0.3).tril(rest - queries)
    sees[..., :1, :] = False  # this query sees the prefix alone, or else one key
    sees[..., 3 : rest // 2] = False  # no query sees these
    sees[..., :1] |= not shared
    hidden = torch.nn.functional.pad(~sees, (shared, 0))
    mask = hidden.to(dtype) * torch.finfo(dtype).min
    keys, values = (x.double().repeat_interleave(4 // key_heads, 1) for x in (key, value))
    scores = (query.double() @ keys.transpose(2, 3) * 0.5).masked_fill(hidden, -torch.inf)
    formula = (scores.softmax(-1) @ values).transpose(1, 2)
    output, _ = attend_to_visible_keys(None, query, key, value, mask, scaling=0.5)
    error = 1e-5 if dtype == torch.float32 else 3e-2
    torch.testing.assert_close(output.double(), formula, atol=error, rtol=0)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch lacks oneDNN")
@pytest.mark.parametrize("shape", [(8,), (5, 8), (2, 5, 8), (0, 8)])
@pytest.mark.parametrize("bias", [True, False])
@torch.inference_mode()
def test_onednn_linear_equals_the_stock_one(shape, bias):
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(8, 3, bias=bias), torch.randn(*shape, 2)[..., 0]
    torch.testing.assert_close(linear_by_onednn(layer, inputs), layer(inputs))


def test_shipped_settings_are_ignored_but_every_end_token_counts(tmp_path):
    network, requests = save(tmp_path, "llama"), questions(80)
    ends = [2, 3, generate(network, requests[0])[2], generate(network, requests[-1])[1]]
    shipped = {"do_sample": True, "repetition_penalty": 9.0, "num_beams": 3, "eos_token_id": ends}
    (tmp_path / "generation_config.json").write_text(json.dumps(shipped))
    replies = {reply.id: reply for reply in load(tmp_path).answer(requests)}
    for request in requests:
        tokens = generate(network, request, ends)
        kept = [token for token in tokens if token not in ends]
        assert replies[request.id].prediction == TOKENIZER.decode(kept, skip_special_tokens=True)
        assert replies[request.id].usage["completion_tokens"] == len(tokens)


def test_sampling_depends_on_the_seed_and_not_on_company(llama):
    requests = questions(80)
    first = texts(load(llama[0], temperature=1.0), requests)
    assert first["q1"] != first["q2"]
    assert texts(load(llama[0], temperature=1.0, batch_size=1), requests[::-1]) == first
    assert texts(load(llama[0], temperature=1.0, seed=1), requests) != first
    narrow = load(llama[0], temperature=1.0, top_p=1e-6)
    assert texts(narrow, requests) == expected(llama[1], requests)


def test_draws_follow_the_nucleus():
    jobs = [Job(Request(str(n), "", "", 1), []) for n in range(2000)]
    logits = torch.tensor([0.1, 0.6, 0.3]).log().expand(2000, 3)
    TokenPicker(RunOptions(temperature=1.0, top_p=0.8), []).extend(jobs, logits)
    drawn = [job.output[0] for job in jobs]
    assert 0 not in drawn
    assert drawn.count(1) / 2000 == pytest.approx(2 / 3, abs=0.04)


def test_the_budget_counts_toward_the_window(llama):
    release, model = release_of([{"context": "good", "query": " soup"}]), f"hf:{llama[0]}"
    options = {"device": "cpu", "context_window": len(templated("good soup")) + 3}
    for budget, outcome, too_long in ((3, "answered", []), (4, "too_long", ["0"])):
        assert run_rows(release, model, max_tokens=budget, **options)[0]["outcome"] == outcome
        estimate = sentiforge.estimate_run(release, model, max_tokens=budget, **options)
        assert estimate.tokens.too_long == too_long


def test_counts_need_no_weights_and_agree_with_usage(tmp_path):
    save(tmp_path, "llama")
    release = release_of({"context": r.context, "query": r.query} for r in questions())
    rows = run_rows(release, f"hf:{tmp_path}", max_tokens=4, device="cpu")
    (tmp_path / "model.safetensors").unlink()
    counts = sentiforge.estimate_run(release, f"hf:{tmp_path}").tokens
    assert counts.prompt == sum(len(templated(r.context + r.query)) for r in questions())
    usage = [row["usage"] for row in rows]
    assert counts.with_reuse == sum(u["prompt_tokens"] - u["cached_tokens"] for u in usage)
    assert counts.with_reuse < counts.prompt / 3
    assert rows[0]["settings"]["context_window"] == 2048
    with pytest.raises(DataError, match="Cannot load"):
        run_rows(release, f"hf:{tmp_path}")


@pytest.mark.parametrize("kind", TOKENIZERS)
@settings(max_examples=40, deadline=None)
@given(st.text("aodg é1\n", max_size=80), st.text("aodg é1\n", max_size=20), st.integers(0, 150))
def test_a_context_read_once_gives_the_tokens_of_the_whole(kind, ending, query, length):
    tokenizer, context = TOKENIZERS[kind], words(length, length) + ending
    encoded = PromptEncoder(tokenizer, False).encode(context, query)
    assert encoded == templated(context + query, tokenizer)


@pytest.mark.parametrize("kind", TOKENIZERS)
@pytest.mark.parametrize("template", [TEMPLATE, TEMPLATE.removeprefix("<s>"), None])
def test_one_start_token_and_special_strings_stay_text(kind, template):
    ids = PromptEncoder(make_tokenizer(kind, template), False).encode("<s>a <|im_end|>", "b </s>")
    assert [token for token in ids if token < 4] == ([1, 3] if template else [1])


@pytest.mark.parametrize(
    ("tail", "text", "prediction"),
    [("", "<think>how", None), ("<think>\n", "how", None), ("", "<think>a</think>bad", "bad")],
)
def test_a_budget_spent_on_reasoning_fails(tail, text, prediction):
    output = TOKENIZER.encode(text, add_special_tokens=False)
    reply = decode_reply(Job(Request("a", "", "", len(output)), [1], output), TOKENIZER, tail)
    assert (reply.prediction, reply.outcome) == (prediction, "answered" if prediction else "failed")


@pytest.mark.parametrize("room", [40, 0])
def test_running_out_of_memory_halves_the_work(llama, room):
    def allocate(module, inputs):
        # In the second layer, so that the first has already written to the cache.
        if inputs[0].shape[0] * inputs[0].shape[1] > room:
            torch.empty(2**60, dtype=torch.uint8)

    model, requests = load(llama[0]), questions(80)
    texts(model, requests)  # The trial of its attention needs room too.
    model.checkpoint.network.model.layers[1].mlp.register_forward_pre_hook(allocate)
    wanted = expected(llama[1], requests) if room else {request.id: None for request in requests}
    assert texts(model, requests) == wanted


@pytest.mark.parametrize(
    "wording",
    [
        "DefaultCPUAllocator: not enough memory: you tried to allocate 9 bytes.",
        "Invalid buffer size: 24.00 GB",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
        "Some modules are dispatched on the CPU or the disk.",
    ],
)
def test_each_systems_wording_of_out_of_memory_halves_the_work(llama, wording):
    def allocate(module, inputs):
        if inputs[0].shape[0] * inputs[0].shape[1] > 100:
            raise RuntimeError(wording)

    model, requests = load(llama[0]), questions(80)[:2]
    model.checkpoint.network.model.layers[1].mlp.register_forward_pre_hook(allocate)
    assert texts(model, requests) == expected(llama[1], requests)


@pytest.mark.parametrize(
    "option",
    [{"device": "cuda:99"}, {"device": "x"}, {"dtype": "int3"}, {"quantize": "q"}, {"top_p": 0}],
)
def test_bad_options_are_refused(option, tmp_path):
    with pytest.raises(UsageError, match=next(iter(option)).replace("_", "-")):
        run_rows(release_of([{}]), f"hf:{tmp_path}", **option)


def test_a_window_past_the_learned_positions_is_refused(tmp_path):
    save(tmp_path, "gpt2")
    with pytest.raises(UsageError, match="2048 positions"):
        run_rows(release_of([{}]), f"hf:{tmp_path}", context_window=4096)


def test_a_model_with_its_own_code_needs_the_flag(tmp_path):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(UsageError, match="--trust-remote-code"):
        run_rows(release_of([{}]), f"hf:{tmp_path}")
