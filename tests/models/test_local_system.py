"""System messages for local models, against the tokenizer's own chat template."""

# ruff: noqa: E402
import pytest

pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from runs import release_of
from tiny_models import TEMPLATE, make_tokenizer, save, words

import sentiforge
from sentiforge.models.base import Request
from sentiforge.models.local.prompts import PromptEncoder

ROLES = "{% for m in messages %}<s>{{ m.role }}\n{{ m.content | trim }}</s>{% endfor %}assistant\n"
REFUSES = "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + ROLES
DROPS = "<s>{{ messages[-1].content }}</s>"
SYSTEM, CONTEXT = " be good ", words(200, 1)


def encode(tokenizer, system):
    return PromptEncoder(tokenizer, False, system=system).encode(CONTEXT, "how?")


@pytest.mark.parametrize("template", [ROLES, ROLES.replace(" | trim", "")])
def test_the_system_role_is_used_and_its_text_stays_text(template):
    tokenizer = make_tokenizer(template=template)
    messages = Request("", CONTEXT, "how?", 1, system=SYSTEM).messages()
    assert encode(tokenizer, SYSTEM) == tokenizer.apply_chat_template(messages, return_dict=False)
    assert encode(tokenizer, "a </s> b").count(tokenizer.eos_token_id) == 2


def test_a_python_tokenizer_keeps_the_system_text_too():
    tokenizer = transformers.ByT5Tokenizer()
    tokenizer.chat_template = ROLES
    ids = encode(tokenizer, "a </s> b")
    assert ids.count(tokenizer.eos_token_id) == 2
    assert "system\na </s> b" in tokenizer.decode(ids)


@pytest.mark.parametrize("template", [REFUSES, DROPS, TEMPLATE, None])
def test_without_a_system_role_the_message_starts_the_prompt(template):
    tokenizer = make_tokenizer(template=template)
    expected = PromptEncoder(tokenizer, False).encode("", f"{SYSTEM}\n\n{CONTEXT}how?")
    assert encode(tokenizer, SYSTEM) == expected


def test_the_system_message_is_counted_and_read_once(tmp_path):
    save(tmp_path, "llama")
    release = release_of({"context": CONTEXT, "query": query} for query in "abc")
    plain, more = (
        sentiforge.estimate_run(release, f"hf:{tmp_path}", system=system).tokens
        for system in (None, words(30, 2))
    )
    assert more.prompt - plain.prompt == 3 * (more.with_reuse - plain.with_reuse) > 0
