"""The local back end, against plain `generate` on tiny random models."""

# ruff: noqa: E402
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from sentiforge.core.errors import DataError, UsageError
from sentiforge.models.base import Request
from sentiforge.models.local import LocalModel
from sentiforge.models.local.architectures import PACKABLE
from sentiforge.models.local.cpu_kernels import attend_to_visible_keys, linear_by_onednn
from sentiforge.models.local.decoding import Job, Picker, read_reply
from sentiforge.models.local.prompts import PromptEncoder
from sentiforge.models.options import RunOptions

WORDS = ["the", "soup", "was", "warm", "cold", "good", "bad", "how", "many", "12", "é", "?", "\n"]
SPECIALS = ["<pad>", "<s>", "</s>", "<|im_end|>", "<unk>"]
TEMPLATE = (
    "<s>user\n{{ messages[0].content | trim }}<|im_end|>\nassistant\n"
    "{% if enable_thinking is not false %}<think>{% endif %}"
)
SHAPE = {
    "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4,
    "num_key_value_heads": 2, "head_dim": 8, "max_position_embeddings": 2048,
    "initializer_range": 0.3, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2,
}  # fmt: skip
EXPERTS = {"num_experts": 2, "num_experts_per_tok": 1, "moe_intermediate_size": 16}
EXTRA = {
    "mistral": {"sliding_window": None},
    "qwen2_moe": EXPERTS | {"shared_expert_intermediate_size": 16},
    "qwen3_moe": EXPERTS,
    "t5": {"d_ff": 32, "num_decoder_layers": 2, "decoder_start_token_id": 0},
}


def words(count, seed):
    return " ".join(random.Random(seed).choices(WORDS, k=count))


def make_tokenizer(kind="bytes", template=TEMPLATE):
    backend = Tokenizer(models.Unigram() if kind == "unigram" else models.BPE())
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    common = {"vocab_size": 300, "special_tokens": SPECIALS, "show_progress": False}
    if kind == "bytes":
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        backend.decoder = decoders.ByteLevel()
    else:
        split = kind == "unigram"
        backend.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=split)
        alphabet = [chr(code) for code in range(33, 127)]
    if kind == "unigram":
        trainer = trainers.UnigramTrainer(unk_token="<unk>", initial_alphabet=alphabet, **common)
    else:
        common["vocab_size"] = 300 if kind == "bytes" else 140
        trainer = trainers.BpeTrainer(initial_alphabet=alphabet, **common)
    backend.train_from_iterator([words(30, seed) for seed in range(20)], trainer)
    backend.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        bos_token="<s>",
        eos_token="</s>",
        pad_token="<pad>",
        chat_template=template,
    )


TOKENIZERS = {kind: make_tokenizer(kind) for kind in ("bytes", "unsplit", "unigram")}
TOKENIZER = TOKENIZERS["bytes"]


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def templated(text, tokenizer=TOKENIZER):
    return tokenizer.apply_chat_template(
        [{"role": "user", "content": text}], enable_thinking=False, return_dict=False
    )


def save(folder, kind, **changes):
    torch.manual_seed(0)
    shape = SHAPE | EXTRA.get(kind, {}) | changes
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(TOKENIZER), **shape)
    auto = transformers.AutoModelForSeq2SeqLM if kind == "t5" else transformers.AutoModelForCausalLM
    network = auto.from_config(config).eval()
    network.save_pretrained(folder)
    TOKENIZER.save_pretrained(folder)
    return network


def load(folder, **options):
    model = LocalModel(str(folder), RunOptions(device="cpu", **options))
    # Some model types would swap in their own family's tokenizer class.
    model.checkpoint.tokenizer = TOKENIZER
    return model


def generate(network, request, ends=(2, 3)):
    ids = torch.tensor([templated(request.context + request.query)])
    output = network.generate(
        ids, do_sample=False, max_new_tokens=request.max_tokens, eos_token_id=list(ends)
    )
    return output[0, 1 if network.config.is_encoder_decoder else ids.shape[1] :].tolist()


def questions(length=300):
    context = words(length, 0) + " wa"  # ends inside a word
    queries = ["rm how many", "s good", "s good", "s good ? bad", words(15, 1), ""]
    shared = [Request(f"q{n}", context, query, 4 + n % 3) for n, query in enumerate(queries)]
    return shared + [Request(f"a{n}", words(10 + n // 2, n + 5), "?", 5) for n in range(3)]


def texts(model, requests):
    replies = list(model.answer(requests))
    assert sorted(reply.id for reply in replies) == sorted(request.id for request in requests)
    return {reply.id: reply.prediction for reply in replies}


def expected(network, requests):
    return {
        r.id: TOKENIZER.decode(generate(network, r), skip_special_tokens=True) for r in requests
    }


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


@pytest.mark.parametrize("batch_size", [None, 2])
def test_several_chunks_and_packs(llama, batch_size):
    context = words(900, 0)
    requests = [Request(str(n), context, words(200, n + 1), 5) for n in range(5)]
    assert texts(load(llama[0], batch_size=batch_size), requests) == expected(llama[1], requests)


def test_attention_to_visible_keys_equals_the_formula():
    torch.manual_seed(0)
    query, (key, value) = torch.randn(1, 4, 40, 8), torch.randn(2, 1, 2, 90, 8)
    hidden = torch.rand(1, 1, 40, 90) < 0.5
    hidden[..., 20:50] = True
    mask = hidden * torch.finfo(torch.float32).min
    scores = query @ key.repeat_interleave(2, 1).transpose(2, 3) / 8**0.5 + mask
    formula = scores.softmax(-1) @ value.repeat_interleave(2, 1)
    output, _ = attend_to_visible_keys(None, query, key, value, mask)
    torch.testing.assert_close(output, formula.transpose(1, 2))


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
    Picker(RunOptions(temperature=1.0, top_p=0.8), []).extend(jobs, logits)
    drawn = [job.output[0] for job in jobs]
    assert 0 not in drawn
    assert drawn.count(1) / 2000 == pytest.approx(2 / 3, abs=0.04)


def test_the_budget_counts_toward_the_window(llama):
    model = load(llama[0], context_window=len(templated("good soup")) + 3)
    requests = [Request("fits", "good", " soup", 3), Request("over", "good", " soup", 4)]
    outcomes = {reply.id: reply.outcome for reply in model.answer(requests)}
    assert outcomes == {"fits": "answered", "over": "too_long"}
    assert model.count_tokens(requests).too_long == ["over"]


def test_counts_need_no_weights_and_agree_with_usage(tmp_path):
    save(tmp_path, "llama")
    usage = [reply.usage for reply in load(tmp_path).answer(questions())]
    (tmp_path / "model.safetensors").unlink()
    model = LocalModel(str(tmp_path), RunOptions())
    counts = model.count_tokens(questions())
    assert counts.prompt == sum(len(templated(r.context + r.query)) for r in questions())
    assert counts.with_reuse == sum(u["prompt_tokens"] - u["cached_tokens"] for u in usage)
    assert counts.with_reuse < counts.prompt / 3
    assert json.loads(json.dumps(model.settings()))["context_window"] == 2048
    with pytest.raises(DataError, match="Cannot load"):
        list(model.answer(questions()))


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
    reply = read_reply(Job(Request("a", "", "", len(output)), [1], output), TOKENIZER, tail)
    assert (reply.prediction, reply.outcome) == (prediction, "answered" if prediction else "failed")


@pytest.mark.parametrize("room", [40, 0])
def test_running_out_of_memory_halves_the_work(llama, room):
    def allocate(module, inputs):
        # In the second layer, so that the first has already written to the cache.
        if inputs[0].shape[0] * inputs[0].shape[1] > room:
            torch.empty(2**60, dtype=torch.uint8)

    model, requests = load(llama[0]), questions(80)
    model.checkpoint.network.model.layers[1].mlp.register_forward_pre_hook(allocate)
    wanted = expected(llama[1], requests) if room else {request.id: None for request in requests}
    assert texts(model, requests) == wanted


@pytest.mark.parametrize(
    "option",
    [{"device": "cuda:99"}, {"device": "x"}, {"dtype": "int3"}, {"quantize": "q"}, {"top_p": 0}],
)
def test_bad_options_are_refused(option):
    with pytest.raises(UsageError, match=next(iter(option)).replace("_", "-")):
        LocalModel("unused", RunOptions(**option))


def test_a_window_past_the_learned_positions_is_refused(tmp_path):
    save(tmp_path, "gpt2")
    with pytest.raises(UsageError, match="2048 positions"):
        list(load(tmp_path, context_window=4096).answer(questions()))


def test_a_model_with_its_own_code_needs_the_flag(tmp_path):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(UsageError, match="--trust-remote-code"):
        load(tmp_path).settings()
