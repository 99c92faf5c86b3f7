"""Times packed decoding against one `generate` call per prompt, and compares their replies.

Usage: python benchmarks/local_speed.py AGGREGATION_RELEASE
"""

import argparse
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from sentiforge.eval.models.base import ModelOptions, Request
from sentiforge.eval.models.local import LocalModel

QUESTIONS, LOOPED, NEW_TOKENS, TARGET = 50, 3, 20, 20


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, time.perf_counter() - wall, time.process_time() - cpu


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

    model = LocalModel(args.model, ModelOptions(device="cpu", dtype="float32"))
    warm_up = Request("warm-up", "", "Hello.", 2)  # loading is timed on neither side
    generate(warm_up)
    list(model.answer([warm_up]))

    looped = [requests[n * (QUESTIONS - 1) // (LOOPED - 1)] for n in range(LOOPED)]
    replies, wall, cpu = timed(lambda: {reply.id: reply for reply in model.answer(requests)})
    expected, loop_wall, loop_cpu = timed(lambda: [generate(request) for request in looped])
    loop_wall, loop_cpu = (seconds * QUESTIONS / LOOPED for seconds in (loop_wall, loop_cpu))
    same = sum(replies[r.id].prediction == text for r, text in zip(looped, expected, strict=True))

    counts = model.count_tokens(requests)
    written = sum(reply.usage["completion_tokens"] for reply in replies.values())
    print(f"{counts.prompt} prompt tokens, {counts.with_reuse} with reuse, {written} written")
    print(f"{torch.get_num_threads()} threads")
    print(f"loop ({LOOPED} prompts, scaled): {loop_wall:.1f} s wall, {loop_cpu:.1f} s CPU")
    print(f"packed: {wall:.1f} s wall, {cpu:.1f} s CPU")
    print(f"ratio: {loop_wall / wall:.1f} by wall time, {loop_cpu / cpu:.1f} by CPU time")
    print(f"equal replies: {same} of {LOOPED}")
    if same < LOOPED or loop_wall / wall < TARGET:
        sys.exit(f"Missed the target: equal replies, {TARGET} times as fast.")


if __name__ == "__main__":
    main()
