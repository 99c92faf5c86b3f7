# The wording of the report's page. `heat` adds how to read a heat map.
sections:
  phenomenon:
    title: Phenomena
    note: Accuracy on each kind of negation.
    heat: true
  confusion:
    title: Confusion matrices
    note: Rows are the gold and columns the reply. Invalid includes missing. Neutral and invalid replies are errors.
