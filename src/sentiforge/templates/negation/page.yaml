pitch: >-
  Does a sentiment tool handle negation? The sentences are templated and model-labelled (after Naldi and Petroni 2023).
# The baselines that a build scores for the manifest and the card.
floors: {baselines: [prior], by: []}
# The report's page. `reports/layout.py` says what each key means.
leaderboard:
  metrics: [neutral_accuracy, balanced_accuracy, f1, negation_error_rate]
  baselines: [constant, random]
chart_baselines: [constant]
failures: {topic: phenomenon, text: text, gold: accepted}
sections:
  phenomenon:
    kind: heat
    by: phenomenon
    figure: true
    title: Phenomena
    note: Accuracy on each kind of negation.
  confusion:
    kind: confusion
    labels: [positive, negative, neutral]
    title: Confusion matrices
    note: Rows are the gold and columns the reply. Invalid includes missing. Neutral and invalid replies are errors.
