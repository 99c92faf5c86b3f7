"""Times packed decoding against one `generate` call per prompt, and compares their replies.

Usage: python measurements/local_speed.py AGGREGATION_RELEASE
"""

import argparse
import sys
import time
from pathlib import Path
from statistics import mean

import pyarrow.parquet as pq
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from sentiforge.models.base import Request
from sentiforge.models.local import LocalModel
from sentiforge.models.options import RunOptions

QUESTIONS, LOOPED, NEW_TOKENS, TARGET = 50, 3, 20, 20


def timed(times, work, argument):
    start = time.perf_counter()
    result = work(argument)
    times.append(time.perf_counter() - start)
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--sample", default="te-sentiment-100-1")
    args = parser.parse_args()
    rows = pq.read_table(args.release / "data/items", filters=[("sample_id", "=", args.sample)])
    requests = [
        Request(row["id"], row["context"], row["query"], NEW_TOKENS)
        for row in rows.to_pylist()[:QUESTIONS]
    ]
    if len(requests) < QUESTIONS:
        sys.exit(f"{args.sample} has {len(requests)} questions, and {QUESTIONS} are needed.")

    tokenizer = AutoTokenizer.from_pretrained(args.model)
    plain = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.float32)

    def generate(request):
        message = {"role": "user", "content": request.context + request.query}
        inputs = tokenizer.apply_chat_template(
            [message], add_generation_prompt=True, return_tensors="pt"
        )
        output = plain.generate(**inputs, do_sample=False, max_new_tokens=NEW_TOKENS)
        return tokenizer.decode(output[0, inputs.input_ids.shape[1] :], skip_special_tokens=True)

    def answer(model):
        return {reply.id: reply for reply in model.answer(requests)}

    warm_up = Request("warm-up", "", "Hello.", 2)  # loading is timed on neither side
    generate(warm_up)
    model, stock = (LocalModel(args.model, RunOptions(device="cpu")) for _ in range(2))
    list(model.answer([warm_up]))
    # On AMD our linear layers are faster than the loop's. This copy shows packing alone.
    torch.backends.mkldnn.enabled = False
    list(stock.answer([warm_up]))
    torch.backends.mkldnn.enabled = True

    looped = [requests[n * (QUESTIONS - 1) // (LOOPED - 1)] for n in range(LOOPED)]
    # The sides take turns, so that a busy spell on the machine slows them alike.
    loop, packed, packing_alone, expected = [], [], [], []
    for request in looped:
        expected.append(timed(loop, generate, request))
        replies = timed(packed, answer, model)
        timed(packing_alone, answer, stock)
    same = sum(replies[r.id].prediction == text for r, text in zip(looped, expected, strict=True))

    counts = model.count_tokens(requests)
    written = sum(reply.usage["completion_tokens"] for reply in replies.values())
    print(f"{counts.prompt} prompt tokens, {counts.with_reuse} with reuse, {written} written")
    print(f"{torch.get_num_threads()} threads")
    loop_seconds = QUESTIONS * mean(loop)
    print(f"loop ({LOOPED} prompts, scaled): {loop_seconds:.1f} s")
    for name, times in (("packed", packed), ("with the loop's linear layers", packing_alone)):
        print(f"{name}: {mean(times):.1f} s, {loop_seconds / mean(times):.1f} times as fast")
    print(f"equal replies: {same} of {LOOPED}")
    if same < LOOPED or loop_seconds / mean(packed) < TARGET:
        sys.exit(f"Missed the target: equal replies, {TARGET} times as fast.")


if __name__ == "__main__":
    main()
