# Systems that run on a laptop's CPU, with no API key. docs/results.md has the results.
#
#   pip install -c constraints.txt '.[lexicon,local]'
#   sentiforge study studies/laptop.yaml --out laptop
#
# The first run downloads the corpora and about 3 GB of models. Raise the limit for narrower
# intervals: replies that are already stored are kept.

title: Systems that run on a laptop
limit: 100

# The filters spend the limit on the items that each headline metric covers.
releases:
  Negation: {build: negation, where: {subset: core}}
  Sentiment: {build: sentieval, datasets: [twitter], shots: 0}
  Emotion: {build: sentieval, datasets: [emotion], shots: 0}
  Counting:
    build: aggregation
    datasets: [te-sentiment]
    sizes: [10]
    samples: 8
    where: {answer_type: yes_no}

systems:
  VADER: {model: "lexicon:vader", group: Lexicons}
  TextBlob: {model: "lexicon:textblob", group: Lexicons}
  AFINN: {model: "lexicon:afinn", group: Lexicons}

  DistilBERT SST-2:
    model: classifier:distilbert/distilbert-base-uncased-finetuned-sst-2-english
    group: Classifiers
  BART zero-shot:
    model: classifier:facebook/bart-large-mnli
    group: Classifiers

  Flan-T5 small:
    model: hf:google/flan-t5-small
    group: Language models
    per_entry: true # Ten tweets and a question often exceed its 512 tokens.
  SmolLM2 135M:
    model: hf:HuggingFaceTB/SmolLM2-135M-Instruct
    group: Language models
  SmolLM2 360M:
    model: hf:HuggingFaceTB/SmolLM2-360M-Instruct
    group: Language models

  90% reader: {model: "baseline:reader/90", group: Simulated}
