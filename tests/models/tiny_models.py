"""Tiny random models and tokenizers, and what plain `generate` makes of a prompt."""

import random

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from sentiforge.models.base import Request
from sentiforge.models.local import LocalModel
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
