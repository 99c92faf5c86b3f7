# What an entailment model is asked about each choice. The wording is model-written.
# An item gets the first kind whose `labels` hold all of its choices, and else the last.
# `labels` gives the words for each choice. `targeted` is for an item that has a target.

sentiment:
  labels:
    very negative: very negative
    negative: negative
    neutral: neutral
    mixed: mixed
    positive: positive
    very positive: very positive
  plain: The sentiment of this text is {label}.
  targeted: The sentiment toward {target} is {label}.

stance:
  labels:
    against: against
    favor: in favor of
    favour: in favor of
    neutral: neutral about
    none: neutral about
  plain: The writer is {label} this.
  targeted: The writer is {label} {target}.

emotion:
  labels:
    anger: anger
    anticipation: anticipation
    disgust: disgust
    fear: fear
    joy: joy
    love: love
    neutral: no emotion
    optimism: optimism
    pessimism: pessimism
    sadness: sadness
    surprise: surprise
    trust: trust
  plain: This text expresses {label}.
  targeted: This text expresses {label} about {target}.

comparison:
  labels: {better: better, worse: worse}
  plain: The first thing is {label} than the second.
  targeted: In {target}, the first is {label} than the second.

other:
  labels: {}
  plain: This example is {label}.
  targeted: Regarding {target}, this example is {label}.
