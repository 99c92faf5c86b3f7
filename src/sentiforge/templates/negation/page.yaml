pitch: >-
  Does a sentiment tool handle negation? The sentences are templated and model-labelled (after Naldi and Petroni 2023).
# The baselines that a build scores for the manifest and the card.
floors: {baselines: [prior], by: []}
# The wording of the report's page. `heat` adds how to read a heat map.
sections:
  phenomenon:
    title: Phenomena
    note: Accuracy on each kind of negation.
    heat: true
  confusion:
    title: Confusion matrices
    note: Rows are the gold and columns the reply. Invalid includes missing. Neutral and invalid replies are errors.
