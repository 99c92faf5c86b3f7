# The design of Shi, Ousidhoum and Camacho-Collados 2026 (arXiv 2605.21338): open-weights and closed
# models, asked about samples of 10 to 1,000 tweets. THIS STUDY HAS NOT BEEN RUN.
#
#   sentiforge study studies/text-analytics.yaml --dry-run
#   OPENROUTER_API_KEY=... sentiforge study studies/text-analytics.yaml --out text-analytics
#
# It is large. Give each model its `input_price` and `output_price`, and the dry run adds up the
# cost. A `limit` makes a cheap first pass, whose replies a full run keeps.

title: Text analytics by open-weights and closed models

releases:
  # The paper's 470 questions and its samples of seven sizes. `recompute: true` corrects the gold.
  Published questions: {import: text-analytics}
  # The import has one prompt, so prompts are compared on our questions, sampled as the paper's are.
  Prompt styles:
    build: aggregation
    mix: source
    sizes: [10, 50, 100, 250, 500, 750, 1000]
    prompt_style: [standard, no-instruction, one-shot, explain]

# These are among the models that the authors' code lists. Swap in any others. To run open weights
# on your own GPU, write an entry such as:
#   Qwen3 4B: {model: "hf:Qwen/Qwen3-4B-Instruct-2507", group: Open weights, quantize: nf4}
systems:
  Llama 3.1 8B:
    model: openai:meta-llama/llama-3.1-8b-instruct
    <<: &open
      group: Open weights
      base_url: https://openrouter.ai/api/v1
      api_key_env: OPENROUTER_API_KEY
      temperature: 0.01
      top_p: 0.9
  Llama 3.3 70B: {<<: *open, model: "openai:meta-llama/llama-3.3-70b-instruct"}
  Qwen3.5 9B:
    <<: *open
    model: openai:qwen/qwen3.5-9b
    extra_body: &no_reasoning {reasoning: {effort: none}}
  Gemma 4 31B: {<<: *open, model: "openai:google/gemma-4-31b-it", extra_body: *no_reasoning}

  GPT-5.4 mini:
    <<: &closed {<<: *open, group: Closed}
    model: openai:openai/gpt-5.4-mini
    extra_body: *no_reasoning
  Gemini 2.5 Flash:
    <<: *closed
    model: openai:google/gemini-2.5-flash
    extra_body: {reasoning: {max_tokens: 0}}
  Grok 4.1 Fast: {<<: *closed, model: "openai:x-ai/grok-4.1-fast", extra_body: *no_reasoning}

  The paper's baseline: {model: "baseline:paper", group: Baselines}
